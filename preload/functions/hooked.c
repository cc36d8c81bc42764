#include "functions/hooked.h"

#include "functions/machine.h"

#include <string.h>

static struct hooked *all;

struct hooked *hooked_open(const struct module *module)
{
    struct arena arena = {0};
    struct hooked *hooked = ARENA_NEW(&arena, struct hooked, 1);
    if (hooked)
        *hooked = (struct hooked){arena, .identity = module_identity(module)};
    return hooked;
}

void hooked_note_patch(struct hooked *hooked, const struct image *image, uintptr_t function)
{
    hooked->witness = function;
    memcpy(hooked->original, image_code_at(image, function), machine.jump_size);
}

static void release(struct hooked *hooked)
{
    code_pool_release(&hooked->pool);
    arena_release(&hooked->arena);
}

void hooked_close(struct hooked *hooked)
{
    if (!hooked->witness) {
        release(hooked);
        return;
    }
    hooked->next = all;
    all = hooked;
}

bool hooked_has_module(const struct module *module)
{
    for (const struct hooked *hooked = all; hooked; hooked = hooked->next)
        if (module_segment_at(module, hooked->witness))
            return true;
    return false;
}

static bool is_loaded(const struct hooked *hooked)
{
    struct module module;
    return module_at(&module, hooked->witness) && module_identity(&module) == hooked->identity &&
           memcmp((const void *)hooked->witness, hooked->original, machine.jump_size) != 0;
}

void hooked_forget_unloaded(void)
{
    for (struct hooked **link = &all; *link;) {
        struct hooked *hooked = *link;
        if (is_loaded(hooked)) {
            link = &hooked->next;
        } else {
            *link = hooked->next;
            release(hooked);
        }
    }
}
