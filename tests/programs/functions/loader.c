/* loader ROUNDS LIBRARY...: opens, uses and closes each in turn. Prints the mappings' number.
 */
#include "subject.h"

#include <dlfcn.h>

/* Set if the program is linked with the library. */
__attribute__((weak)) int plugin_work(int value);

static int count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    CHECK(maps);
    for (int character; (character = getc(maps)) != EOF;)
        count += character == '\n';
    fclose(maps);
    return count;
}

/* Compiles to a jump, so dlopen takes its caller from our return address. */
SUBJECT static void *load(const char *name)
{
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL);
}

static void use(const char *name)
{
    void *library = load(name);
    CHECK(library && !dlerror());
    int (*work)(int) = dlsym(library, "plugin_work");
    int (*chosen)(int) = dlsym(library, "plugin_chosen");
    CHECK_EQUAL(work(1), 5);
    CHECK_EQUAL(chosen(1), 0);
    CHECK(!dlopen("/no/such/library.so", RTLD_NOW) && dlerror());
    dlclose(library);
}

int main(int count, char **words)
{
    if (plugin_work)
        CHECK_EQUAL(plugin_work(2), 7);
    for (int round = 0; round < atoi(words[1]); round++)
        for (int i = 2; i < count; i++)
            use(words[i]);
    printf("%d\n", count_mappings());
}
