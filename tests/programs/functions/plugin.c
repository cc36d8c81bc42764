/* A library with a constructor, calls from within, an IFUNC, an alias and a clone. */
#include "subject.h"

int plugin_work(int value);
int plugin_chosen(int value);

SUBJECT static int plugin_inner(int value)
{
    return value + 1;
}

/* Under the name that gcc would give a specialised copy. */
static int plugin_cloned(int value) __asm__("plugin_cloned.constprop.0.isra.0");
SUBJECT static int plugin_cloned(int value)
{
    return value * 2;
}

SUBJECT int plugin_work(int value)
{
    return plugin_cloned(plugin_inner(value)) + 1;
}
int plugin_alias(int value) __attribute__((alias("plugin_work")));

static int variant(int value)
{
    return value - 1;
}

static int (*volatile choice)(int) = variant; /* valid only after relocation */

__attribute__((used)) static int (*choose(void))(int)
{
    return choice;
}
int plugin_chosen(int value) __attribute__((ifunc("choose")));

__attribute__((constructor)) static void construct(void)
{
    CHECK_EQUAL(plugin_work(0), 3);
}
