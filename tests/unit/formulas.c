#include "check.h"
#include "events/metric.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static const char *const names[] = {"cycles", "cycles:u", "page-faults",          "minor-faults",
                                    "lost",   "msr/tsc/", "cpu/event=1,umask=2/", "my name"};
static const double counts[] = {100, 60, 10, 7, NAN, 1000, 5, 3};
static struct arena arena;

static const char *compile(struct metric *metric, const char *formula)
{
    *metric = (struct metric){.formula = formula};
    return metric_compile(metric, &arena, names, sizeof names / sizeof *names);
}

static double value_of(const char *formula)
{
    struct metric metric;
    const char *mistake = compile(&metric, formula);
    if (mistake)
        fprintf(stderr, "%s: %s\n", formula, mistake);
    CHECK(!mistake);
    return metric_evaluate(&metric, &(struct metric_inputs){counts, .calls = 4, .wall_ns = 50});
}

static bool fails_with(const char *formula, const char *start)
{
    struct metric metric;
    const char *mistake = compile(&metric, formula);
    return mistake && strncmp(mistake, start, strlen(start)) == 0;
}

static void check_values(void)
{
    CHECK(value_of("1 + 2 * 3 - 8 / 4 / 2") == 6);
    CHECK(value_of("-(1 - 3) * -2") == -4);
    CHECK(value_of("1.5e3 + .25 + 25E-2") == 1500.5);
    CHECK(value_of("min(cycles, 7) + max(calls, wall_ns)") == 57);
    CHECK(value_of("Cycles:u/cycles") == 0.6);
    CHECK(value_of("page-faults-minor-faults-1") == 2);
    CHECK(value_of("cycles/calls/wall_ns") == 0.5);
    CHECK(value_of("msr/tsc/ / cpu/event=1,umask=2/") == 200);
    CHECK(value_of("\"msr/tsc/\"/'cycles'\n+ 'my name'") == 13);
}

static void check_unknown_values(void)
{
    static const char *const formulas[] = {
        "lost",         "0 * lost",       "max(1, lost)",     "min(lost, 1)",  "instructions",
        "cycles:k",     "msr/aperf/ / 2", "1 / (1 / 0)",      "0 / 0",         "1e308 * 10",
        "cache-misses", "\"calls\"",      "cpu/event=2/ * 2", "cycles/none/2", "1e999"};
    for (size_t i = 0; i < sizeof formulas / sizeof *formulas; i++)
        CHECK(isnan(value_of(formulas[i])));
    /* A host may have made these trap. */
    feclearexcept(FE_ALL_EXCEPT);
    CHECK(isnan(value_of("max(1, lost)")) && isnan(value_of("1 / 0")) && isnan(value_of("0 / 0")));
    CHECK(!fetestexcept(FE_DIVBYZERO | FE_INVALID));
}

static void check_mistakes(void)
{
    CHECK(fails_with("", "column 1: expected a number"));
    CHECK(fails_with("cycles /", "column 9: expected a number"));
    CHECK(fails_with("cycles calls", "column 8: expected +"));
    CHECK(fails_with("2 * (1 + 2", "column 11: expected an operator or )"));
    CHECK(fails_with("1 + 2)", "column 6"));
    CHECK(fails_with("1,5 * cycles", "column 2"));
    CHECK(fails_with("1 + sqrt(2)", "column 5: the only functions"));
    CHECK(fails_with("max(1)", "column 6: expected a comma"));
    CHECK(fails_with("1 + \"cycles", "column 5: this quote"));
    char deep[1000] = "";
    CHECK(fails_with(memset(deep, '(', sizeof deep - 1), "column 33: the formula is nested"));
}

int main(void)
{
    check_values();
    check_unknown_values();
    check_mistakes();
}
