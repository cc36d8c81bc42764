#include "functions/module.h"

#include "base/macros.h"
#include "base/sys.h"
#include "base/table.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>

enum { HEAD_SIZE = 1024 };

static const char *program_path(void)
{
    static char path[PATH_MAX];
    /* Without an interpreter, the dynamic linker was run with the program as an argument. */
    if (!getauxval(AT_BASE))
        return (const char *)getauxval(AT_EXECFN);
    if (!path[0])
        sys_call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
    return path[0] ? path : (const char *)getauxval(AT_EXECFN);
}

static struct module module_from(const struct dl_phdr_info *info)
{
    bool is_program = !info->dlpi_name[0];
    return (struct module){is_program ? program_path() : info->dlpi_name, info->dlpi_addr,
                           info->dlpi_phdr, info->dlpi_phnum, is_program};
}

struct census {
    size_t count;
    unsigned long long loads; /* ever, also of modules that are gone */
    struct module *modules;   /* NULL: only count */
    size_t capacity;
};

static int count_module(struct dl_phdr_info *info, size_t size, void *context)
{
    struct census *census = context;
    (void)size;
    if (census->count < census->capacity)
        census->modules[census->count] = module_from(info);
    census->count++;
    census->loads = info->dlpi_adds;
    return 0;
}

/* New modules are last in the dynamic linker's list. They are visited outside its lock. */
void modules_visit_new(void (*visit)(const struct module *module))
{
    static unsigned long long loads_seen;
    struct census first = {0};
    dl_iterate_phdr(count_module, &first);
    if (first.loads == loads_seen)
        return;
    struct arena scratch = {0};
    struct census census = {.modules = ARENA_NEW(&scratch, struct module, first.count)};
    census.capacity = census.modules ? first.count : 0;
    dl_iterate_phdr(count_module, &census);
    size_t count = MIN(census.count, census.capacity);
    for (size_t i = count - MIN(first.loads - loads_seen, count); i < count; i++)
        visit(&census.modules[i]);
    loads_seen = first.loads;
    arena_release(&scratch);
}

const Elf64_Phdr *module_segment_at(const struct module *module, uintptr_t address)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        if (segment->p_type == PT_LOAD &&
            address - module->bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

struct search {
    struct module *module;
    uintptr_t address;
};

static int holds_address(struct dl_phdr_info *info, size_t size, void *context)
{
    const struct search *search = context;
    (void)size;
    *search->module = module_from(info);
    return module_segment_at(search->module, search->address) != NULL;
}

bool module_at(struct module *module, uintptr_t address)
{
    return dl_iterate_phdr(holds_address, &(struct search){module, address});
}

size_t module_head(const struct module *module, const void **head)
{
    *head = "";
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_offset == 0)
            *head = (const void *)(module->bias + segment->p_vaddr);
    }
    if (!*(const char *)*head)
        return 0;
    /* It ends with the last header or note: code may follow, which patches change. */
    size_t size = sizeof(Elf64_Ehdr) + module->segment_count * sizeof(Elf64_Phdr);
    for (size_t i = 0; i < module->segment_count; i++) {
        size_t end = module->segments[i].p_offset + module->segments[i].p_filesz;
        if (module->segments[i].p_type == PT_NOTE && end <= HEAD_SIZE)
            size = MAX(size, end);
    }
    return MIN(size, (size_t)HEAD_SIZE);
}

uint64_t module_identity(const struct module *module)
{
    const void *head;
    size_t size = module_head(module, &head);
    uint64_t hash = hash_text(module->bias, module->path);
    for (size_t i = 0; i < size; i++)
        hash = hash_word(hash, ((const uint8_t *)head)[i]);
    return hash;
}

const char *module_name(const struct module *module)
{
    return basename(module->path);
}
