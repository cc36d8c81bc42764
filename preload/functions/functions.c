#include "functions/functions.h"

#include "base/lock.h"
#include "base/out.h"
#include "functions/hooked.h"
#include "functions/ledger.h"
#include "functions/machine.h"
#include "functions/openmp.h"
#include "functions/search.h"
#include "functions/tools.h"
#include "functions/workshop.h"

#include <gnu/lib-names.h>
#include <sys/auxv.h>
#include <sys/single_threaded.h>

static call_tap tap_loader;

#define NO_LONGJMP "a region that a longjmp leaves will end late"
#define NO_CALLER "a hooked function that jumps to it will pass for libpmcinject"
#define NO_OPENMP "OpenMP constructs that start with it are not measured"

#define TAP(name, function, what)                           \
    {                                                       \
        .symbol = (name), .run = (function), .loss = (what) \
    }

static const struct tap loader_taps[] = {
    TAP("_dl_catch_exception", tap_loader, "libraries that are loaded later will not be searched"),
    {0},
};

/* For the sake of calls that return through the thunk. */
static const struct tap return_taps[] = {
    TAP("longjmp", calls_tap_longjmp, NO_LONGJMP),
    TAP("__longjmp_chk", calls_tap_longjmp, NO_LONGJMP),
    TAP("dlopen", calls_tap_real_caller, NO_CALLER),
    TAP("dlmopen", calls_tap_real_caller, NO_CALLER),
    TAP("dlsym", calls_tap_real_caller, NO_CALLER),
    TAP("dlvsym", calls_tap_real_caller, NO_CALLER),
    {0},
};

static const struct tap openmp_taps[] = {
    TAP("GOMP_parallel", openmp_tap_gomp, NO_OPENMP),
    TAP("GOMP_parallel_[lrs]*", openmp_tap_gomp, NO_OPENMP), /* all but GOMP_parallel_end */
    TAP("__kmpc_fork_call", openmp_tap_kmpc, NO_OPENMP),
    TAP("__kmpc_fork_call_if", openmp_tap_kmpc, NO_OPENMP),
    {0},
};

static struct wanted wanted;
static bool wants_openmp;
static const char *failure;            /* why nothing at all can be hooked */
static const char *_Atomic unreadable; /* a module that could not be searched, and why */
static atomic_bool is_started, has_seen_load;
static function_probe *probe;

static void visit(const struct module *module)
{
    char text[NAME_SIZE];
    if (module_segment_at(module, (uintptr_t)visit) ||
        module_segment_at(module, getauxval(AT_SYSINFO_EHDR)))
        return;
    /* Later modules are hooked before any of their code runs. */
    bool may_be_running = !is_started && !__libc_single_threaded;
    const char *cause = search_module(module, &wanted, may_be_running);
    if (cause)
        unreadable = ledger_keep(
            format_into(text, sizeof text, " (%s could not be read: %s)", module->path, cause));
}

static void search_new_modules(void *unused)
{
    (void)unused;
    hooked_forget_unloaded();
    modules_visit_new(visit);
    openmp_note_load();
}

/*
 * glibc runs a new library's constructors through _dl_catch_exception(NULL, ...), once it has been
 * relocated. That is in libc up to 2.36, then in the dynamic linker. Wrapping dlopen would miss the
 * constructors and change the caller, whose search path it uses. The hook for debuggers comes
 * before relocation, and holds their breakpoint.
 */
static void tap_loader(const struct call_entry *call)
{
    if (call->arguments[0])
        return;
    has_seen_load = true;
    if (is_started && !lock_any_held()) /* a search may load the demangler */
        workshop_run(search_new_modules, NULL);
}

static void parse_patterns(const char *const *texts, struct arena *arena)
{
    size_t count = 0;
    while (texts && texts[count])
        count++;
    wanted.patterns = ARENA_NEW(arena, struct pattern, count);
    wanted.pattern_count = wanted.patterns ? count : 0;
    for (size_t i = 0; i < wanted.pattern_count; i++)
        pattern_parse(&wanted.patterns[i], arena, texts[i]);
}

static void do_nothing(void)
{
}

static const char *make_probe(struct arena *arena)
{
    static atomic_bool called;
    static struct hook hook = {.region = "probe", .called = &called, .is_probe = true};
    static struct code_pool pool;
    hook.target = (uintptr_t)do_nothing;
    probe = (function_probe *)calls_make_stub(&hook, &pool, arena);
    return probe ? NULL : CODE_IS_FORBIDDEN;
}

/* The tap depends on how glibc works inside, so try it: on a library of glibc's that is empty. */
static void check_loader_tap(void)
{
    if (!tools_open(LIBDL_SO))
        dlerror(); /* or the host would find it */
    else if (!has_seen_load)
        ledger_drop("libraries that are loaded later",
                    "dlopen cannot be watched in this process, so they are not searched; add them "
                    "to LD_PRELOAD");
}

void functions_want(struct taps *taps)
{
    taps->next = wanted.taps;
    wanted.taps = taps;
}

static void want_own_taps(bool has_calls)
{
    static struct taps loader = {.list = loader_taps}, returns = {.list = return_taps},
                       openmp = {.list = openmp_taps};
    functions_want(&loader);
    if (has_calls)
        functions_want(&returns);
    if (wants_openmp)
        functions_want(&openmp);
}

function_probe *functions_start(const struct settings *settings, struct arena *arena,
                                struct region_markers markers)
{
    wants_openmp = settings->markers & MARKERS_OPENMP;
    bool has_calls = settings->functions || wants_openmp;
    if (!has_calls && !wanted.taps)
        return NULL;
    parse_patterns(settings->functions, arena);
    want_own_taps(has_calls);
    failure = tools_load(arena) ?: machine_start(arena) ?: make_probe(arena);
    if (!failure && !workshop_start())
        failure = "out of memory";
    if (failure)
        return NULL;
    if (wants_openmp)
        tools_load_demangler(); /* constructs are named as they start, outside any dlopen */
    calls_start(markers);
    workshop_run(search_new_modules, NULL);
    check_loader_tap();
    is_started = true;
    return has_calls ? probe : NULL;
}

static const struct dropped *prepend(struct arena *arena, const char *name, const char *reason,
                                     const struct dropped *rest)
{
    struct dropped *dropped = reason ? ARENA_NEW(arena, struct dropped, 1) : NULL;
    if (!dropped)
        return rest;
    *dropped = (struct dropped){name, reason, (struct dropped *)rest};
    return dropped;
}

/* Why the pattern has no region, unless the ledger says so or it has one. */
static const char *explain(struct arena *arena, const struct pattern *pattern)
{
    if (failure)
        return failure;
    if (!pattern->matched)
        return arena_format(arena,
                            "no function of this name is in %s%s; check it with nm -C: a function "
                            "that was inlined or stripped has no symbol",
                            pattern->library ? "a loaded file of that name"
                                             : "the program or its libraries",
                            unreadable ?: "");
    if (pattern->hooked && !pattern->called)
        return "it was hooked but never called; if its calls were inlined, build it with "
               "-fno-inline";
    return NULL;
}

const struct dropped *functions_dropped(struct arena *arena, const struct dropped *rest)
{
    for (const struct dropped *dropped = ledger_dropped(); dropped; dropped = dropped->next)
        rest = prepend(arena, dropped->name, dropped->reason, rest);
    for (const struct taps *taps = wanted.taps; taps; taps = taps->next)
        if (taps->name && !taps->was_found)
            rest = prepend(
                arena, taps->name,
                failure
                    ?: arena_format(
                           arena,
                           "none of its marker functions is in the program or its libraries%s; if "
                           "it was linked statically, do not strip the program",
                           unreadable ?: ""),
                rest);
    if (wants_openmp && !openmp_was_used())
        rest = prepend(arena, "openmp",
                       failure ?: "no parallel construct has run through libgomp or libomp", rest);
    for (size_t i = wanted.pattern_count; i-- > 0;)
        rest = prepend(arena, wanted.patterns[i].text, explain(arena, &wanted.patterns[i]), rest);
    return rest;
}
