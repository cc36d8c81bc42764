/* Region scenarios whose page faults are known exactly. */
#include "support.h"

#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>

static void faulting(const char *name, size_t faults)
{
    PMC_SCOPE(name);
    fault(faults);
}

static void nested(void)
{
    for (int i = 0; i < 10; i++) {
        PMC_SCOPE("outer");
        fault(1);
        faulting("inner", 10);
        faulting("inner", 20);
        faulting("quiet", 0);
    }
    faulting("inner", 7);
}

static void overlapping(void)
{
    pmc_begin("A");
    fault(1);
    pmc_begin("B");
    fault(10);
    pmc_end("A");
    fault(100);
    pmc_end("B");
}

static void pipelined(void)
{
    pmc_begin("A");
    for (int i = 0; i < 100000; i++) {
        pmc_begin("B");
        pmc_end("A");
        pmc_begin("A");
        pmc_end("B");
    }
    pmc_end("A");
}

static void ping(int depth);

static void pong(int depth)
{
    PMC_SCOPE("pong");
    fault(10);
    ping(depth - 1);
}

static void ping(int depth)
{
    PMC_SCOPE("ping");
    fault(1);
    if (depth)
        pong(depth);
}

static void recursive(void)
{
    ping(5);
}

static void reused_buffer(void)
{
    char name[64];
    for (int i = 0; i < 300; i++) {
        snprintf(name, sizeof name, "%s%d", i % 2 ? "a rather long name, step " : "s", i % 3);
        pmc_begin(name);
        fault(i % 3);
        pmc_end(name);
    }
}

/* Names that end on the last byte before a hole, at every length. */
static void page_edge(void)
{
    size_t page = (size_t)getpagesize();
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED && munmap(memory + page, page) == 0);
    memset(memory, 'x', page - 1);
    for (int round = 0; round < 3; round++)
        for (int length = 0; length < 40; length++)
            faulting(memory + page - 1 - (round == 1 ? 39 - length : length), 0);
}

static void many_names(void)
{
    char name[32];
    PMC_SCOPE("outer");
    for (int i = 0; i < 20000; i++) {
        snprintf(name, sizeof name, "%s%d", "r", i % 2000);
        pmc_begin(name);
        spin(i % 7 * 100ULL);
        pmc_end(name);
    }
}

static void spread(void)
{
    for (int i = 1; i <= 200; i++)
        faulting("spread", i);
}

static void mistakes(void)
{
    pmc_begin("good");
    pmc_end("never begun");
    pmc_begin(NULL);
    fault(3);
    pmc_end(NULL);
    pmc_end("good");
    pmc_end("good");
    pmc_begin("forgotten");
    faulting("child", 5);
    fault(20);
}

static void keeps_errno(void)
{
    uint64_t values[8];
    for (int i = 0; i < 100; i++) {
        errno = EDOM;
        pmc_begin("errno");
        fault(i % 2);
        pmc_read(values, 8);
        pmc_end("errno");
        CHECK_EQUAL(errno, EDOM);
    }
}

static void nest_deeply(int depth, int limit)
{
    char name[32];
    snprintf(name, sizeof name, "%s%d", "d", depth);
    PMC_SCOPE(name);
    if (depth < limit)
        nest_deeply(depth + 1, limit);
    else
        fault(5);
}

static void too_deep(void)
{
    nest_deeply(1, 1200);
    faulting("after", 2);
}

static void deep_recursion(void)
{
    for (int i = 0; i < 200000; i++)
        pmc_begin("again");
    fault(5);
    for (int i = 0; i < 200000; i++)
        pmc_end("again");
    faulting("after", 2);
}

static void too_many(void)
{
    char name[32];
    PMC_SCOPE("outer");
    for (int i = 0; i < 200100; i++) {
        snprintf(name, sizeof name, "%s%d", "r", i);
        faulting(name, i >= 200090);
    }
}

static void too_long(void)
{
    static char name[10000];
    memset(name, 'n', sizeof name - 1);
    faulting(name, 2);
    faulting(name, 2);
}

static volatile sig_atomic_t signals_handled;

static void mark_in_handler(int signal)
{
    (void)signal;
    pmc_begin("handler");
    pmc_end("handler");
    signals_handled++;
}

static void signals(void)
{
    signal(SIGALRM, mark_in_handler);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL) == 0);
    long calls = 0;
    for (; signals_handled < 500; calls++)
        faulting("loop", 0);
    signal(SIGALRM, SIG_IGN);
    printf("%ld %d\n", calls, signals_handled);
}

/* A fork makes all of the parent's private pages fault again, unless they are wiped in the child.
 */
static void after_fork(void)
{
    char name[32];
    for (int round = 0; round < 2; round++) {
        if (round && fork() == 0)
            _exit(0);
        wait(NULL);
        settle();
        errno = 0;
        PMC_SCOPE(round ? "outer" : "first");
        for (int i = 0; i < 500; i++) {
            snprintf(name, sizeof name, "%s%d", "r", i);
            faulting(name, 0);
        }
    }
}

static volatile sig_atomic_t forks, is_child;

static void fork_in_handler(int signal)
{
    (void)signal;
    int status = 0;
    if (is_child || (is_child = fork() == 0))
        return;
    wait(&status);
    if (status != 0)
        _exit(1);
    forks++;
}

/* Each child returns into the marker that the signal interrupted. */
static void forks_in_markers(void)
{
    signal(SIGALRM, fork_in_handler);
    for (int started = 0; forks < 100;) {
        if (started == forks && ++started)
            ualarm(200, 0);
        faulting("loop", 0);
        if (is_child)
            _exit(0);
    }
}

static void interrupted(void)
{
    pmc_begin("main");
    fault(1000);
    ualarm(5000, 0);
    for (;;)
        faulting("step", 0);
}

MAIN(SCENARIO(interrupted), SCENARIO(forks_in_markers), SCENARIO(nested), SCENARIO(overlapping),
     SCENARIO(pipelined), SCENARIO(recursive), SCENARIO(reused_buffer), SCENARIO(page_edge),
     SCENARIO(many_names), SCENARIO(spread), SCENARIO(mistakes), SCENARIO(keeps_errno),
     SCENARIO(too_deep), SCENARIO(deep_recursion), SCENARIO(too_many), SCENARIO(too_long),
     SCENARIO(signals), SCENARIO(after_fork))
