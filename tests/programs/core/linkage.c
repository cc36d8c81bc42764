/* The smallest marked code, valid as C89, C and C++: a program, or with -DPLUGIN a library. */
#include <dlfcn.h>
#include <pmcinject.h>

#ifdef PLUGIN
static __attribute__((constructor)) void plugin(void)
{
    PMC_SCOPE("plugin");
}
#else
PMC_DEFAULT_EVENTS("minor-faults");

int main(int argc, char **argv)
{
    PMC_SCOPE("main");
    pmc_begin("inner");
    pmc_end("inner");
    return argc > 1 && !dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
}
#endif
