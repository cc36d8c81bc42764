#include "functions/search.h"

#include "base/out.h"
#include "base/table.h"
#include "functions/hooked.h"
#include "functions/ledger.h"
#include "functions/patch.h"
#include "functions/unsafe.h"

#include <fnmatch.h>
#include <gnu/lib-names.h>
#include <sys/auxv.h>

/* A function to hook. Several symbols may stand for it. */
struct target {
    uintptr_t address;
    size_t size;
    const char *region;      /* NULL if only a tap wants it */
    struct pattern *pattern; /* that gave it this name */
    const struct tap *tap;
    const char *refusal;  /* why it must not be a region; a tap is still safe */
    const char *obstacle; /* why it cannot be patched */
    bool is_utility, is_cramped, is_hooked;
    struct target *next;
};

struct search {
    const struct wanted *wanted;
    struct image image;
    struct arena scratch;
    struct pattern **patterns; /* those for this module; ends with NULL */
    struct table targets_by_address;
    struct target *targets;
    struct names names;
};

static bool has_address(const void *target, const void *address)
{
    return ((const struct target *)target)->address == *(const uintptr_t *)address;
}

static struct target *target_of(struct search *search, const struct symbol *symbol)
{
    uintptr_t address = symbol->address;
    if (symbol->is_resolver)
        address = ((uintptr_t(*)(unsigned long, void *))address)(getauxval(AT_HWCAP), NULL);
    uint64_t hash = hash_word(0, address);
    struct target *target = table_find(&search->targets_by_address, hash, has_address, &address);
    if (target || !(target = ARENA_NEW(&search->scratch, struct target, 1)))
        return target;
    *target =
        (struct target){address, symbol->is_resolver ? 0 : symbol->size, .next = search->targets};
    table_add(&search->targets_by_address, &search->scratch, hash, target);
    return search->targets = target;
}

/* Among aliases: one that the user spelt out, the first such, else the least ornate. */
static bool is_better_name(const struct target *target, const struct pattern *pattern,
                           const char *region)
{
    if (pattern->is_glob != target->pattern->is_glob)
        return !pattern->is_glob;
    if (pattern != target->pattern)
        return pattern < target->pattern;
    size_t underscores = strspn(region, "_"), others = strspn(target->region, "_");
    return underscores != others ? underscores < others : strlen(region) < strlen(target->region);
}

/* What base/sys.h allows the library to call anywhere. */
static bool is_utility(const struct search *search)
{
    static const char *const globs[] = {"mem*", "str*", "syscall", "clock_gettime",
                                        "__errno_location"};
    for (size_t i = 0; i < LENGTH_OF(globs); i++)
        if (fnmatch(globs[i], search->names.symbol, 0) == 0)
            return strcmp(module_name(search->image.module), LIBC_SO) == 0;
    return false;
}

static void name_target(const struct search *search, struct target *target, struct pattern *pattern,
                        const char *region)
{
    target->refusal = target->refusal ?: unsafe_reason(search->image.module, search->names.symbol);
    target->is_utility |= is_utility(search);
    if (!target->region || is_better_name(target, pattern, region)) {
        target->region = region;
        target->pattern = pattern;
    }
}

/* Calls `found` for each pattern that the symbol matches. */
static void match_patterns(struct search *search, const struct symbol *symbol,
                           void (*found)(const struct search *, struct target *, struct pattern *,
                                         const char *region))
{
    for (struct pattern **pattern = search->patterns; *pattern; pattern++) {
        struct target *target;
        char region[NAME_SIZE];
        if (!pattern_matches(*pattern, &search->names) || !(target = target_of(search, symbol)))
            continue;
        (*pattern)->matched = true;
        found(search, target, *pattern, ledger_keep(names_region(&search->names, region)));
    }
}

static void match_taps(struct search *search, const struct symbol *symbol, struct taps *taps)
{
    for (const struct tap *tap = taps->list; tap->symbol; tap++) {
        struct target *target;
        if (tap->symbol[0] != symbol->name[0] ||
            fnmatch(tap->symbol, search->names.symbol, 0) != 0 ||
            !(target = target_of(search, symbol)))
            continue;
        target->tap = tap;
        taps->was_found = true;
    }
}

static void find_targets(void *context, const struct symbol *symbol)
{
    struct search *search = context;
    if (!names_set(&search->names, symbol->name))
        return;
    match_patterns(search, symbol, name_target);
    for (struct taps *taps = search->wanted->taps; taps; taps = taps->next)
        match_taps(search, symbol, taps);
}

static bool is_measured(const struct target *target)
{
    return target->is_hooked && target->region && !target->refusal;
}

static void explain_alias(const struct search *search, struct target *target,
                          struct pattern *pattern, const char *region)
{
    char reason[NAME_SIZE];
    (void)search;
    if (pattern != target->pattern)
        pattern->called = true; /* its calls are noted for the other pattern, so claim nothing */
    if (region != target->region && !pattern->is_glob && is_measured(target))
        ledger_drop(region,
                    format_into(reason, sizeof reason,
                                "it is the same code as %s, and its calls are counted there",
                                target->region));
}

static void find_aliases(void *context, const struct symbol *symbol)
{
    struct search *search = context;
    if (names_set(&search->names, symbol->name))
        match_patterns(search, symbol, explain_alias);
}

static const char *obstacle_of(const struct layout *layout, const struct target *target)
{
    const struct image *image = layout->image;
    if (target->address == getauxval(AT_ENTRY))
        return "it is not called like a function";
    if (image->has_go_code && !layout_has_unwind_entry(layout, target->address))
        return "it is Go code, whose runtime moves stacks and checks return addresses";
    return target->tap ? NULL : target->refusal;
}

static const char *hook_target(const struct patcher *patcher, const struct target *target)
{
    struct hook *hook = ARENA_NEW(&patcher->hooked->arena, struct hook, 1);
    if (!hook)
        return "out of memory";
    *hook = (struct hook){.region = target->refusal ? NULL : target->region,
                          .is_utility = target->is_utility,
                          .tap = target->tap ? target->tap->run : NULL,
                          .called = target->pattern ? &target->pattern->called : NULL};
    hook->replacement = target->tap ? target->tap->replacement : NULL;
    return patch_apply(patcher, target->address, target->size, hook);
}

static void hook_those(const struct search *search, const struct patcher *patcher, bool are_cramped)
{
    for (struct target *target = search->targets; target; target = target->next) {
        if (!image_holds(&search->image, target->address) || target->obstacle ||
            target->is_cramped != are_cramped)
            continue;
        target->obstacle = hook_target(patcher, target);
        target->is_hooked = !target->obstacle;
    }
}

static void hook_selected_code(const struct search *search, struct hooked *hooked,
                               bool may_be_running)
{
    const struct image *image = &search->image;
    struct layout layout;
    struct patcher patcher = {&layout, hooked, may_be_running};
    if (!layout_open(&layout, image))
        return;
    for (struct target *target = search->targets; target; target = target->next)
        if (image_holds(image, target->address) &&
            !(target->obstacle = obstacle_of(&layout, target)))
            target->is_cramped = patch_prepare(&patcher, target->address, target->size);
    layout_search_entrances(&layout);
    hook_those(search, &patcher, true);
    hook_those(search, &patcher, false);
    layout_close(&layout);
}

static void record(const struct target *target)
{
    char text[NAME_SIZE];
    const char *obstacle =
        target->obstacle
            ?: "its code is not in its file, but in the kernel's vDSO or the like; name its caller";
    if (is_measured(target))
        target->pattern->hooked = true;
    else if (target->region)
        ledger_drop(target->region, target->refusal ?: obstacle);
    if (target->tap && !target->is_hooked)
        ledger_drop(target->tap->symbol,
                    format_into(text, sizeof text, "%s: %s", target->tap->loss, obstacle));
}

static void hook_targets(struct search *search, bool may_be_running)
{
    const struct module *module = search->image.module;
    struct hooked *hooked = hooked_open(module);
    if (!hooked)
        return;
    for (size_t i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_flags & PF_X &&
            image_select_code(&search->image, &module->segments[i]))
            hook_selected_code(search, hooked, may_be_running);
    hooked_close(hooked);
    for (struct target *target = search->targets; target; target = target->next)
        record(target);
}

static void search_image(struct search *search, bool may_be_running)
{
    const struct wanted *wanted = search->wanted;
    search->patterns = ARENA_NEW(&search->scratch, struct pattern *, wanted->pattern_count + 1);
    if (!search->patterns)
        return;
    for (size_t i = 0, count = 0; i < wanted->pattern_count; i++)
        if (pattern_matches_library(&wanted->patterns[i], search->image.module->path))
            search->patterns[count++] = &wanted->patterns[i];
    image_visit_symbols(&search->image, find_targets, search);
    if (!search->targets)
        return;
    hook_targets(search, may_be_running);
    if (wanted->pattern_count > 1)
        image_visit_symbols(&search->image, find_aliases, search);
}

const char *search_module(const struct module *module, const struct wanted *wanted,
                          bool may_be_running)
{
    if (hooked_has_module(module))
        return NULL;
    struct search search = {.wanted = wanted};
    const char *failure = image_open(&search.image, module);
    if (failure)
        return failure;
    search_image(&search, may_be_running);
    image_close(&search.image);
    arena_release(&search.scratch);
    return NULL;
}
