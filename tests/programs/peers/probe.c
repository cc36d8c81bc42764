/* Uses PAPI and LIKWID if it finds them: linked, global, or in the libraries that it is given. */
#include <dlfcn.h>
#include <stdio.h>

extern int PAPI_hl_region_begin(const char *name) __attribute__((weak));

static void mark(void *library, const char *begin_symbol, const char *end_symbol)
{
    int (*begin)(const char *) = (int (*)(const char *))dlsym(library, begin_symbol);
    int (*end)(const char *) = (int (*)(const char *))dlsym(library, end_symbol);
    if (!begin || !end)
        return;
    int begun = begin(begin_symbol);
    printf("%s %d %d\n", begin_symbol, begun, end(begin_symbol));
}

static void mark_with_both(void *library)
{
    mark(library, "PAPI_hl_region_begin", "PAPI_hl_region_end");
    mark(library, "likwid_markerStartRegion", "likwid_markerStopRegion");
}

int main(int argc, char **argv)
{
    puts(PAPI_hl_region_begin ? "weak symbol found" : "no weak symbol");
    mark_with_both(RTLD_DEFAULT);
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        if (!library)
            return 1;
        mark_with_both(library);
        dlclose(library);
    }
    return 0;
}
