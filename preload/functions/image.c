#include "functions/image.h"

#include "base/macros.h"
#include "base/sys.h"

#include <fcntl.h>
#include <string.h>

#define FOR_EACH_SECTION(section, image) \
    for (Elf_Scn *section = NULL; (section = libelf.elf_nextscn((image)->elf, section));)

static void add_code(struct image *image, const Elf64_Shdr *header, const Elf64_Phdr *segment)
{
    size_t size = 0;
    const uint8_t *file = (const uint8_t *)libelf.elf_rawfile(image->elf, &size);
    uintptr_t address = image->module->bias + header->sh_addr;
    if (header->sh_type != SHT_PROGBITS || !(header->sh_flags & SHF_EXECINSTR) ||
        header->sh_offset > size || header->sh_size > size - header->sh_offset ||
        module_segment_at(image->module, address) != segment)
        return;
    if (!image->end || address < image->start) {
        image->code = file + header->sh_offset;
        image->start = address;
    }
    image->end = MAX(image->end, address + header->sh_size);
}

bool image_select_code(struct image *image, const Elf64_Phdr *segment)
{
    image->start = image->end = 0;
    FOR_EACH_SECTION(section, image)
    add_code(image, libelf.elf64_getshdr(section), segment);
    return image->start < image->end;
}

static const char *read_sections(struct image *image)
{
    const void *head;
    size_t size = 0, names = 0, head_size = module_head(image->module, &head);
    const uint8_t *file = (const uint8_t *)libelf.elf_rawfile(image->elf, &size);
    if (!file || size < head_size || memcmp(file, head, head_size) != 0)
        return "it has changed since it was loaded";
    if (libelf.elf_getshdrstrndx(image->elf, &names) != 0 || names == SHN_UNDEF)
        return "it has no section headers";
    FOR_EACH_SECTION(section, image)
    {
        const Elf64_Shdr *header = libelf.elf64_getshdr(section);
        if (!header)
            return "its section headers are damaged";
        const char *name = libelf.elf_strptr(image->elf, names, header->sh_name);
        image->has_go_code |= name && strcmp(name, ".go.buildinfo") == 0;
    }
    return NULL;
}

const char *image_open(struct image *image, const struct module *module)
{
    *image = (struct image){.module = module};
    long fd = sys_call(SYS_openat, AT_FDCWD, module->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && module->is_program)
        fd = sys_call(SYS_openat, AT_FDCWD, "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return sys_error_text(fd);
    image->elf = libelf.elf_begin((int)fd, ELF_C_READ_MMAP, NULL);
    const char *failure = image->elf ? read_sections(image) : "it is no ELF file";
    sys_call(SYS_close, fd);
    if (failure)
        image_close(image);
    return failure;
}

void image_close(struct image *image)
{
    libelf.elf_end(image->elf);
}

static void visit_table(const struct image *image, Elf_Scn *section, symbol_visitor *visit,
                        void *context)
{
    size_t names = libelf.elf64_getshdr(section)->sh_link;
    const Elf_Data *data = libelf.elf_getdata(section, NULL);
    for (size_t i = 0; data && i < data->d_size / sizeof(Elf64_Sym); i++) {
        const Elf64_Sym *entry = (const Elf64_Sym *)data->d_buf + i;
        int type = ELF64_ST_TYPE(entry->st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry->st_shndx == SHN_UNDEF)
            continue;
        struct symbol symbol = {libelf.elf_strptr(image->elf, names, entry->st_name),
                                image->module->bias + entry->st_value, entry->st_size,
                                type == STT_GNU_IFUNC};
        if (symbol.name)
            visit(context, &symbol);
    }
}

void image_visit_symbols(const struct image *image, symbol_visitor *visit, void *context)
{
    FOR_EACH_SECTION(section, image)
    {
        uint32_t type = libelf.elf64_getshdr(section)->sh_type;
        if (type == SHT_SYMTAB || type == SHT_DYNSYM)
            visit_table(image, section, visit, context);
    }
}

/* .eh_frame_hdr, in the one encoding that linkers write. */
struct unwind_index {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t function, frame;
    } table[];
};

void image_visit_unwind_entries(const struct image *image, symbol_visitor *visit, void *context)
{
    enum { UNSIGNED_32 = 0x03, SIGNED_32_FROM_INDEX = 0x3b };
    for (size_t i = 0; i < image->module->segment_count; i++) {
        const Elf64_Phdr *segment = &image->module->segments[i];
        uintptr_t address = image->module->bias + segment->p_vaddr;
        const struct unwind_index *index = (const struct unwind_index *)address;
        if (segment->p_type != PT_GNU_EH_FRAME || segment->p_memsz < sizeof *index ||
            index->count_encoding != UNSIGNED_32 || index->table_encoding != SIGNED_32_FROM_INDEX)
            continue;
        for (size_t j = 0; j < index->count; j++)
            visit(context, &(struct symbol){.address = address + index->table[j].function});
    }
}
