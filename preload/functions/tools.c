#include "functions/tools.h"

#include "base/out.h"

struct libelf libelf;

static Lmid_t namespace = LM_ID_NEWLM;
static char *(*demangle)(const char *symbol, char *buffer, size_t *size, int *status);
static void (*free_demangled)(void *text);

void *tools_open(const char *file)
{
    void *library = dlmopen(namespace, file, RTLD_NOW);
    if (library)
        dlinfo(library, RTLD_DI_LMID, &namespace);
    return library;
}

const char *tools_failure(struct arena *arena, const char *product)
{
    return arena_format(arena, "%s is needed to hook functions; install it (%s)", product,
                        dlerror());
}

const char *tools_load(struct arena *arena)
{
    void *library = tools_open("libelf.so.1");
    if (!library)
        return tools_failure(arena, "libelf");
#define LOAD(function) libelf.function = TOOL(library, function);
    TOOLS_LIBELF(LOAD)
    TOOL(library, elf_version)(EV_CURRENT);

    library = tools_open("libstdc++.so.6");
    if (!library)
        return tools_failure(arena, "libstdc++");
    demangle = dlsym(library, "__cxa_demangle");
    free_demangled = dlsym(library, "free");
    return NULL;
}

bool tools_demangle(const char *symbol, char *text, size_t size)
{
    char *demangled = strncmp(symbol, "_Z", 2) == 0 ? demangle(symbol, NULL, NULL, NULL) : NULL;
    if (!demangled)
        return false;
    bool fits = memccpy(text, demangled, '\0', size);
    free_demangled(demangled);
    return fits;
}
