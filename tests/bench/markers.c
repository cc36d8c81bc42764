/* markers CASE [ARGUMENT...]: prints the nanoseconds that one repetition of the case takes. */
#include "arch/cpu.h"
#include "baseline.h"

enum { BATCHES = 15, NAMES = 1000, DEPTH = 50, ORDER = 1 << 16 };

static int group[GROUP_SIZE];
static char names[NAMES][24];
static uint16_t order[ORDER];

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double values[BATCHES])
{
    qsort(values, BATCHES, sizeof *values, rising);
    return values[BATCHES / 2];
}

/* The median batch's time for one run of the statement, in which `i` counts. */
#define TIME(repetitions, statement)                                                    \
    ({                                                                                  \
        double times[BATCHES];                                                          \
        for (int batch = 0; batch < BATCHES; batch++) {                                 \
            uint64_t start = clock_ns(CLOCK_MONOTONIC);                                 \
            for (unsigned i = 0; i < (repetitions); i++) {                              \
                statement;                                                              \
            }                                                                           \
            times[batch] = (double)(clock_ns(CLOCK_MONOTONIC) - start) / (repetitions); \
        }                                                                               \
        median(times);                                                                  \
    })

ALWAYS_INLINE void pair(const char *name)
{
    pmc_begin(name);
    pmc_end(name);
}

static double simple(void)
{
    return TIME(200000, pair("region"));
}

static double long_name(void)
{
    return TIME(200000, pair("solver::assemble_stiffness_matrix<double, 3>"));
}

static double names_in_turn(void)
{
    return TIME(200000, pair(names[i % NAMES]));
}

static double names_at_random(void)
{
    return TIME(200000, pair(names[order[i % ORDER]]));
}

/* One buffer, rewritten before each pair. */
static double built_names(void)
{
    char name[] = "iteration 00";
    return TIME(200000, (name[10] = '0' + i / 8 % 8, name[11] = '0' + i % 8, pair(name)));
}

static void descend(void)
{
    for (int level = 0; level < DEPTH; level++)
        pmc_begin(names[level]);
    for (int level = DEPTH; level--;)
        pmc_end(names[level]);
}

static double deep(void)
{
    return TIME(4000, descend()) / DEPTH;
}

static void *mark_for_ever(void *unused)
{
    for (;;)
        pair("region");
    return unused;
}

static double all_cores(void)
{
    for (long others = sysconf(_SC_NPROCESSORS_ONLN) - 1; others > 0; others--)
        start_thread(mark_for_ever, NULL);
    return simple();
}

static double live_read(void)
{
    uint64_t values[GROUP_SIZE];
    return TIME(200000, pmc_read(values, GROUP_SIZE));
}

static double timestamps(void)
{
    return TIME(200000, (cpu_ticks(), cpu_ticks()));
}

static double kernel_read(void)
{
    group_open(group);
    return TIME(5000, group_read(group[0]));
}

/* Work between markers: ours, or markers that simply read(). */
static struct {
    bool by_read, sleeps;
    int faults, calm_pairs;
    uint64_t in_markers;
} trial;

ALWAYS_INLINE void mark(bool is_begin)
{
    cpu_fence();
    uint64_t before = cpu_ticks();
    if (trial.by_read)
        group_read(group[0]);
    else if (is_begin)
        pmc_begin("work");
    else
        pmc_end("work");
    cpu_fence();
    trial.in_markers += cpu_ticks() - before;
}

static void one_round(volatile char *memory, size_t page)
{
    for (int i = 0; i < 2 * trial.calm_pairs; i++)
        mark(i % 2 == 0);
    mark(true);
    for (int i = 0; i < trial.faults; i++)
        memory[i * page] = 1;
    if (trial.sleeps)
        usleep(1);
    mark(false);
    if (trial.faults)
        madvise((void *)memory, trial.faults * page, MADV_DONTNEED);
}

/* work ours|read FAULTS|sleep CALM_PAIRS markers|whole: the time in the markers, or all of it. */
static double work(char **arguments)
{
    trial.by_read = strcmp(arguments[0], "read") == 0;
    trial.sleeps = strcmp(arguments[1], "sleep") == 0;
    trial.faults = atoi(arguments[1]);
    trial.calm_pairs = atoi(arguments[2]);
    if (trial.by_read)
        group_open(group);
    size_t page = (size_t)getpagesize(), size = (trial.faults + 1) * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (int i = 0; i < 20; i++)
        one_round(memory, page);
    unsigned rounds = trial.sleeps ? 100 : 5000 / (trial.faults + trial.calm_pairs + 2) + 1;
    if (strcmp(arguments[3], "whole") == 0)
        return TIME(rounds, one_round(memory, page));
    double in_markers[BATCHES];
    uint64_t ticks = cpu_ticks(), ns = clock_ns(CLOCK_MONOTONIC);
    for (int batch = 0; batch < BATCHES; batch++) {
        trial.in_markers = 0;
        for (unsigned i = 0; i < rounds; i++)
            one_round(memory, page);
        in_markers[batch] = (double)trial.in_markers / rounds;
    }
    return median(in_markers) * (double)(clock_ns(CLOCK_MONOTONIC) - ns) /
           (double)(cpu_ticks() - ticks);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        double (*run)(void);
    } cases[] = {SCENARIO(simple),          SCENARIO(long_name),   SCENARIO(names_in_turn),
                 SCENARIO(names_at_random), SCENARIO(built_names), SCENARIO(deep),
                 SCENARIO(all_cores),       SCENARIO(live_read),   SCENARIO(timestamps),
                 SCENARIO(kernel_read)};
    for (int i = 0; i < NAMES; i++)
        snprintf(names[i], sizeof names[i], "kernel_%d", i);
    for (int i = 0; i < ORDER; i++)
        order[i] = random() % NAMES;
    if (argc == 6)
        return printf("%f\n", work(argv + 2)) < 0;
    for (size_t i = 0; argc == 2 && i < LENGTH_OF(cases); i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return printf("%f\n", cases[i].run()) < 0;
    return 2;
}
