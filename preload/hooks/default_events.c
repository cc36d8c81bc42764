#include "hooks/default_events.h"

#include "base/macros.h"

#include <link.h>
#include <string.h>

static const char OWNER[] = "pmcinject";
enum { EVENTS_NOTE_TYPE = 1 };

static const char *find_in_notes(const char *notes, size_t size, size_t alignment)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t text_at = roundup(at + sizeof *note + note->n_namesz, alignment);
        size_t end = text_at + note->n_descsz;
        if (end <= size && note->n_type == EVENTS_NOTE_TYPE && note->n_namesz == sizeof OWNER &&
            memcmp(note + 1, OWNER, sizeof OWNER) == 0 && note->n_descsz && notes[end - 1] == '\0')
            return notes + text_at;
        at = roundup(end, alignment);
    }
    return NULL;
}

static int find_in_object(struct dl_phdr_info *object, size_t size, void *result)
{
    (void)size;
    const char **events = result;
    for (int i = 0; i < object->dlpi_phnum && !*events; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            *events = find_in_notes((const char *)(object->dlpi_addr + segment->p_vaddr),
                                    segment->p_memsz, segment->p_align == 8 ? 8 : 4);
    }
    return *events != NULL;
}

const char *default_events_find(void)
{
    const char *events = NULL;
    dl_iterate_phdr(find_in_object, &events);
    return events;
}
