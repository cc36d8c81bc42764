#include "functions/tools.h"

#include "base/out.h"
#include "functions/ledger.h"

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

const char *tools_failure(struct arena *arena, const char *product, const char *package)
{
    return arena_format(
        arena, "hooking needs %s, which cannot be loaded; install it, on Debian as %s (%s)",
        product, package, dlerror());
}

const char *tools_load(struct arena *arena)
{
    void *library = tools_open("libelf.so.1");
    if (!library)
        return tools_failure(arena, "libelf", "libelf1");
#define LOAD(function) libelf.function = TOOL(library, function);
    TOOLS_LIBELF(LOAD)
    TOOL(library, elf_version)(EV_CURRENT);
    return NULL;
}

void tools_load_demangler(void)
{
    static bool was_tried;
    if (was_tried)
        return;
    was_tried = true;
    void *library = tools_open("libstdc++.so.6");
    if (!library) {
        dlerror(); /* or the host would find it */
        return;
    }
    demangle = dlsym(library, "__cxa_demangle");
    free_demangled = dlsym(library, "free");
}

bool tools_demangle(const char *symbol, char *text, size_t size)
{
    if (strncmp(symbol, "_Z", 2) != 0)
        return false;
    tools_load_demangler();
    if (!demangle) {
        ledger_drop("C++ names", "they stay mangled, because libstdc++.so.6 cannot be loaded; "
                                 "install it, on Debian as libstdc++6");
        return false;
    }
    char *demangled = demangle(symbol, NULL, NULL, NULL);
    bool fits = demangled && memccpy(text, demangled, '\0', size);
    free_demangled(demangled);
    return fits;
}
