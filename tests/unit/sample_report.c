/*
 * sample_report FORMAT [KEY=NUMBER...] [name=NAME...]: writes a report whose figures are known.
 * Thread t (from 1) calls each region 100 times; call c takes t * c microseconds and counts c of
 * every event. The regions are "outer" and "outer/inner", or the names, or `regions` numbered ones.
 * The writer runs on a small stack, and fails the program if it uses much of it.
 */
#include "check.h"
#include "report/report.h"

#include <ucontext.h>

enum { CALLS = 100, STACK_BUDGET = 2048, UNTOUCHED = 0x5a };

static struct arena arena;
static struct report report;
static enum report_format format;
static char buffer[1 << 16];
static struct out out = {.data = buffer, .capacity = sizeof buffer};
static char **arguments;

static long option(const char *key, long otherwise)
{
    for (char **word = arguments; *word; word++)
        if (strncmp(*word, key, strlen(key)) == 0 && (*word)[strlen(key)] == '=')
            return strtol(*word + strlen(key) + 1, NULL, 10);
    return otherwise;
}

/* The event "cycles" is an estimate, and "never" was never on a counter. */
static struct count count_of(size_t event, uint64_t value)
{
    return (struct count){event != 3, event != 3 ? value : 0, 1000, event == 2 ? 500 : 1000};
}

static void add_calls(struct stats *stats, size_t event, uint64_t step)
{
    for (uint64_t call = 1; call <= CALLS; call++) {
        uint64_t value = step * call;
        struct stats one = {.total = count_of(event, value),
                            .self = value,
                            .min = value,
                            .max = value,
                            .mean = (double)value};
        one.samples = one.total.known;
        stats_add(stats, &arena, &one);
        histogram_add(&stats->histogram, &arena, value, one.samples);
    }
}

static struct report_region *add_region(struct report_tree *tree, struct report_region *parent,
                                        const char *name, uint64_t step)
{
    struct report_region *region = report_tree_region(tree, &arena, parent, name);
    region->calls = CALLS;
    add_calls(&region->wall, 0, step);
    for (size_t i = 0; i < tree->event_count; i++)
        add_calls(&region->events[i], i, 1);
    return region;
}

static void add_regions(struct report_tree *tree, uint64_t step)
{
    for (char **word = arguments; *word; word++)
        if (strncmp(*word, "name=", 5) == 0)
            add_region(tree, NULL, *word + 5, step);
    struct report_region *parent = NULL;
    for (long i = 0; i < option("depth", 0); i++)
        parent = add_region(tree, parent, "deep", step);
    for (long i = 0; i < option("regions", 0); i++)
        add_region(tree, NULL, arena_format(&arena, "region %ld", i), step + i);
    if (!tree->first)
        add_region(tree, add_region(tree, NULL, "outer", step), "inner", step / 2);
}

static void add_thread(int number, bool is_idle)
{
    struct report_thread *thread = ARENA_NEW(&arena, struct report_thread, 1);
    uint64_t cpu_ns = is_idle ? 1000 : 10000000ULL * number;
    *thread = (struct report_thread){
        .tid = 1000 + number,
        .name = arena_format(&arena, "%s-%d", is_idle ? "idle" : "worker", number),
        .thread_count = 1,
        .cpu_ns = cpu_ns,
        .wall_ns = report.process.wall_ns,
        .note = number == option("noted", 0) ? "no descriptor was left for it" : NULL,
        .counts = ARENA_NEW(&arena, struct count, report.event_count),
        .regions.event_count = report.event_count,
        .next = report.threads};
    for (size_t i = 0; i < report.event_count; i++) {
        thread->counts[i] = count_of(i, i ? 10000ULL * option("scale", 1) : cpu_ns);
        count_add(&report.counts[i], &thread->counts[i]);
    }
    if (!is_idle)
        add_regions(&thread->regions, 1000 * number * option("scale", 1));
    report_tree_add(&report.regions, &arena, &thread->regions);
    report.process.cpu_ns += cpu_ns;
    report.threads = thread;
}

static void add_events(size_t count)
{
    static const char *const names[] = {"task-clock", "page-faults", "cycles", "never"};
    static struct metric metrics[] = {{.name = "per-call", .formula = "cycles / calls", .unit = ""},
                                      {.name = "missing", .formula = "never * 2", .unit = "%"},
                                      {.name = "tiny", .formula = "1 / wall_ns", .unit = ""}};
    struct event_label *events = ARENA_NEW(&arena, struct event_label, count);
    for (size_t i = 0; i < count; i++)
        events[i] = (struct event_label){
            i < LENGTH_OF(names) ? names[i] : arena_format(&arena, "event-number-%zu", i),
            i ? "" : "ns", "a description", i == 1 ? SOURCE_RUSAGE : SOURCE_PERF,
            i == 2 ? option("scope", SCOPE_USER) : SCOPE_ALL};
    report.events = events;
    report.event_count = report.regions.event_count = count;
    report.counts = ARENA_NEW(&arena, struct count, count);
    report.metrics = metrics;
    report.metric_count = count < LENGTH_OF(names) ? 0 : LENGTH_OF(metrics);
    for (size_t i = 0; i < report.metric_count; i++)
        CHECK(!metric_compile(&metrics[i], &arena, names, LENGTH_OF(names)));
}

static void build(void)
{
    static const char *const command[] = {"./sample", "--flag", NULL};
    static const char *const warnings[] = {"region \"left\" was still open at the end"};
    static struct dropped second = {"branches", "no PMU", NULL},
                          first = {"instructions", "no PMU", &second};
    report = (struct report){.run = arena_format(&arena, "run-%ld", option("run", 1)),
                             .sequence = option("sequence", 0),
                             .process = {.pid = option("pid", 1001),
                                         .ppid = option("ppid", 1),
                                         .host = "host",
                                         .rank = option("rank", -1),
                                         .command = command,
                                         .start_ns = option("start", 1000),
                                         .wall_ns = option("wall", 20000000),
                                         .ended = option("ended", ENDED_EXIT),
                                         .status = option("status", 0),
                                         .unaccounted_cpu_ns = option("unaccounted", 0)},
                             .dropped = &first,
                             .warnings = warnings,
                             .warning_count = 1,
                             .advice = "ask for more",
                             .marker_cost = {"tripwire", 25.5, NULL}};
    add_events(option("events", 4));
    for (long i = 1, busy = option("threads", 2); i <= busy + option("idle", 0); i++)
        add_thread(i, i > busy);
}

static int to_standard_output(void *context, const char *data, size_t size)
{
    return fwrite(data, 1, size, context) != size;
}

static void write_report(void)
{
    report_write(&out, &arena, &report, format, 0);
}

static size_t stack_used_by_writer(void)
{
    static char stack[1 << 16];
    static ucontext_t caller, callee;
    memset(stack, UNTOUCHED, sizeof stack);
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, write_report, 0);
    swapcontext(&caller, &callee);
    size_t untouched = 0;
    while (stack[untouched] == UNTOUCHED)
        untouched++;
    return sizeof stack - untouched;
}

int main(int count, char **words)
{
    static const char *const formats[] = {"text", "json", "jsonl", "csv"};
    CHECK(count > 1);
    while (strcmp(words[1], formats[format]) != 0)
        CHECK(++format < LENGTH_OF(formats));
    arguments = words + 2;
    build();
    out.sink = to_standard_output;
    out.context = stdout;
    write_report();
    CHECK_EQUAL(out_flush(&out), 0);
    /* Again, now that the dynamic linker has nothing left to bind, and without stdio's stack. */
    out.sink = NULL;
    CHECK(!option("check-stack", 0) || stack_used_by_writer() < STACK_BUDGET);
    return 0;
}
