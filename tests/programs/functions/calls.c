/* calls SCENARIO: calls functions in every way there is, and checks what they get and give. */
#include "subject.h"

#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <pmcinject.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

static volatile int one = 1;

SUBJECT static void leaf(void)
{
    KEEP();
}

SUBJECT static void faulting(void)
{
    cause_faults(100);
    leaf();
    KEEP();
}

static void nesting(void)
{
    for (int i = 0; i < 3; i++) {
        pmc_begin("marked");
        faulting();
        pmc_end("marked");
    }
    leaf();
}

struct big {
    long values[5];
};

SUBJECT static long pass_integers(long a, long b, long c, long d, long e, long f, long g, long h,
                                  long i, long j)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}

SUBJECT static double pass_variadic(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    double sum = 0;
    for (int i = 1; i <= count; i++)
        sum += i * va_arg(arguments, double);
    va_end(arguments);
    return sum;
}

SUBJECT static long double complex pass_long_double(long double real, long double imaginary)
{
    return real / 3 + imaginary * I;
}

SUBJECT static struct big pass_struct(struct big big)
{
    big.values[4] += big.values[0];
    return big;
}

SUBJECT static __int128 pass_pair(__int128 value)
{
    return value * 3;
}

SUBJECT static int pass_errno(int next)
{
    int found = errno;
    errno = next;
    return found;
}

static void arguments(void)
{
    for (int i = 0; i < 100; i++) {
        CHECK_EQUAL(pass_integers(one, 2, 3, 4, 5, 6, 7, 8, 9, 10), 385);
        CHECK(pass_variadic(10, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.) == 385);
        CHECK(pass_long_double(one, 2) == 1.0L / 3 + 2 * I);
        CHECK_EQUAL(pass_struct((struct big){{one, 2, 3, 4, 5}}).values[4], 6);
        CHECK(pass_pair((__int128)one << 70 | 1) == ((__int128)3 << 70 | 3));
        feclearexcept(FE_ALL_EXCEPT);
        errno = EDOM;
        CHECK_EQUAL(pass_errno(ERANGE), EDOM);
        CHECK_EQUAL(errno, ERANGE);
        CHECK_EQUAL(fetestexcept(FE_ALL_EXCEPT), 0);
    }
}

SUBJECT static int recurse(int depth)
{
    int below = depth > 1 ? recurse(depth - 1) : 0;
    KEEP();
    return below + 1;
}

static void recursion(void)
{
    CHECK_EQUAL(recurse(140000), 140000);
}

SUBJECT static int is_odd(int number);

SUBJECT static int is_even(int number)
{
    return number == 0 ? 1 : is_odd(number - 1);
}

SUBJECT static int is_odd(int number)
{
    return number == 0 ? 0 : is_even(number - 1);
}

static void tail_calls(void)
{
    CHECK(is_even(200000 * one));
    leaf();
}

static sigjmp_buf escape;

SUBJECT static void jump_inner(void)
{
    if (one)
        siglongjmp(escape, 1);
}

static void jump_from_handler(int number)
{
    (void)number;
    jump_inner();
    KEEP();
}

SUBJECT static void jump_outer(int by_signal)
{
    if (by_signal)
        raise(SIGUSR1);
    jump_inner();
    KEEP();
}

static void jumps(void)
{
    char stack[1 << 16]; /* above the calls that the handler interrupts */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = jump_from_handler, .sa_flags = SA_ONSTACK},
              NULL);
    for (volatile int i = 0; i < 10; i++) {
        if (!sigsetjmp(escape, 1))
            jump_outer(i % 2);
        cause_faults(100);
    }
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    leaf();
}

SUBJECT static void *exiting(void *result)
{
    recurse(50);
    if (one)
        pthread_exit(result);
    return NULL;
}

static int count_pages(void)
{
    FILE *statm = fopen("/proc/self/statm", "r");
    char line[128];
    CHECK(statm && fgets(line, sizeof line, statm));
    fclose(statm);
    return atoi(line);
}

static void thread_exits(void)
{
    int pages = 0;
    for (int i = 0; i < 200; i++) {
        pthread_t thread;
        void *result;
        CHECK_EQUAL(pthread_create(&thread, NULL, exiting, &thread), 0);
        pthread_join(thread, &result);
        CHECK(result == &thread);
        if (i == 0)
            pages = count_pages();
    }
    printf("%d\n", count_pages() - pages);
}

SUBJECT static pid_t forking(void)
{
    pid_t child = fork();
    leaf();
    KEEP();
    return child;
}

static void forks(void)
{
    int status;
    if (forking() == 0) {
        leaf();
        exit(7);
    }
    wait(&status);
    CHECK_EQUAL(WEXITSTATUS(status), 7);
}

static ucontext_t scheduler, coroutines[2];
static int steps;

SUBJECT static int yielding(int which)
{
    swapcontext(&coroutines[which], &scheduler);
    return which;
}

static void coroutine(int which)
{
    for (;; steps++)
        CHECK_EQUAL(yielding(which), which);
}

static void *resume_both(void *unused)
{
    for (int i = 0; i < 4; i++)
        swapcontext(&scheduler, &coroutines[i % 2]);
    return unused;
}

/* Their calls return out of order, and on another thread, after the one that made them has ended.
 */
static void switch_stacks(void)
{
    static char stacks[2][1 << 16];
    for (int i = 0; i < 2; i++) {
        getcontext(&coroutines[i]);
        coroutines[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
        makecontext(&coroutines[i], (void (*)(void))coroutine, 1, i);
    }
    for (int i = 0; i < 5; i++) {
        pthread_t thread;
        CHECK_EQUAL(pthread_create(&thread, NULL, resume_both, NULL), 0);
        pthread_join(thread, NULL);
    }
    CHECK_EQUAL(steps, 18);
}

static volatile sig_atomic_t ticks;

static void tick(int number)
{
    (void)number;
    ticks += recurse(20) == 20;
}

static void signals(void)
{
    long calls = 0;
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (; ticks < 300; calls++)
        CHECK_EQUAL(pass_integers(one, 2, 3, 4, 5, 6, 7, 8, 9, 10), 385);
    signal(SIGALRM, SIG_IGN);
    printf("%ld %d\n", calls, 20 * ticks);
}

static void libc(void)
{
    static void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    static void *(*volatile copy_to_end)(void *, const void *, size_t) = mempcpy;
    static size_t (*volatile length)(const char *) = strlen;
    pmc_begin("libc");
    for (int i = 0; i < 1000; i++) {
        char *volatile text = malloc(16);
        CHECK(copy(text, "abc", 4) == text);
        CHECK(copy_to_end(text + 3, "def", 4) == text + 7);
        CHECK_EQUAL(length(text), 6);
        free(text);
    }
    pmc_end("libc");
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"nesting", nesting},     {"arguments", arguments},
                     {"recursion", recursion}, {"tail-calls", tail_calls},
                     {"jumps", jumps},         {"thread-exits", thread_exits},
                     {"forks", forks},         {"coroutines", switch_stacks},
                     {"signals", signals},     {"libc", libc}};
    for (size_t i = 0; count == 2 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(words[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
