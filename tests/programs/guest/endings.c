/* Every way to end, each after 100 faults in the region "work" and while two threads run markers.
 */
#include "guest.h"

#include <assert.h>
#include <limits.h>
#include <stdatomic.h>

static char *const shell[] = {"sh", "-c", "echo $0 $WORD; exit 7", "next", NULL};
static atomic_bool stop;
static pthread_barrier_t all_started;

static void *mark(void *unused)
{
    pthread_barrier_wait(&all_started);
    while (!stop) {
        pmc_begin("busy");
        pmc_end("busy");
        sched_yield();
    }
    return unused;
}

__attribute__((constructor)) static void work(void)
{
    fault_in("work", 100);
    pthread_barrier_init(&all_started, NULL, 3);
    start_thread(mark, NULL);
    start_thread(mark, NULL);
    pthread_barrier_wait(&all_started);
}

static void *exit_with_7(void *unused)
{
    (void)unused;
    exit(7);
}

static void exit_from_thread(void)
{
    pthread_join(start_thread(exit_with_7, NULL), NULL);
}

static void exit_on_smallest_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK_EQUAL(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN), 0);
    CHECK_EQUAL(pthread_create(&thread, &attributes, exit_with_7, NULL), 0);
    pthread_join(thread, NULL);
}

static void *exit_at_barrier(void *barrier)
{
    pthread_barrier_wait(barrier);
    _exit(7);
}

static void exit_from_many(void)
{
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 3; i++)
        start_thread(exit_at_barrier, &barrier);
    exit_at_barrier(&barrier);
}

static void exit_directly(void)
{
    _Exit(256 + 7);
}

static void late_work(void)
{
    fault_in("late", 10);
}

static void exit_quickly(void)
{
    at_quick_exit(late_work);
    quick_exit(7);
}

static void exit_with_handler(void)
{
    atexit(late_work);
    exit(7);
}

static void *outlive(void *main_thread)
{
    pthread_join(*(pthread_t *)main_thread, NULL);
    late_work();
    stop = true;
    return NULL;
}

static void exit_main_thread(void)
{
    static pthread_t self;
    self = pthread_self();
    start_thread(outlive, &self);
    pthread_exit(NULL);
}

static void exit_on_signal(int number)
{
    (void)number;
    _exit(7);
}

/* The kernel's frame, and 2 kB for the handler. */
static void exit_on_small_signal_stack(void)
{
    size_t size = sysconf(_SC_MINSIGSTKSZ) + 2048, page = getpagesize();
    char *guard = mmap(NULL, page + size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK_EQUAL(mprotect(guard, page, PROT_NONE), 0);
    CHECK_EQUAL(sigaltstack(&(stack_t){.ss_sp = guard + page, .ss_size = size}, NULL), 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = exit_on_signal, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
}

static void exec_by(void)
{
    char *const environment[] = {"WORD=given", NULL};
    const char *way = case_arguments[0];
    setenv("WORD", "inherited", 1);
    unsetenv("LD_PRELOAD");
    if (strcmp(way, "execl") == 0)
        execl("/bin/sh", shell[0], shell[1], shell[2], shell[3], NULL);
    if (strcmp(way, "execlp") == 0)
        execlp("sh", shell[0], shell[1], shell[2], shell[3], NULL);
    if (strcmp(way, "execle") == 0)
        execle("/bin/sh", shell[0], shell[1], shell[2], shell[3], NULL, environment);
    if (strcmp(way, "execv") == 0)
        execv("/bin/sh", shell);
    if (strcmp(way, "execvp") == 0)
        execvp("sh", shell);
    if (strcmp(way, "execve") == 0)
        execve("/bin/sh", shell, environment);
    if (strcmp(way, "execvpe") == 0)
        execvpe("sh", shell, environment);
    if (strcmp(way, "fexecve") == 0)
        fexecve(open("/bin/sh", O_PATH), shell, environment);
    if (strcmp(way, "execveat") == 0)
        execveat(open("/bin", O_PATH), "sh", shell, environment, 0);
}

static void exec_in_vain(void)
{
    pmc_begin("attempt");
    CHECK(execv(case_arguments[0], shell) < 0);
    printf("%s\n", strerrorname_np(errno));
    pmc_end("attempt");
    CHECK(execvp("no-such-program", shell) < 0 && errno == ENOENT);
    late_work();
}

static void die_by_kill(void)
{
    kill(getpid(), atoi(case_arguments[0]));
    sleep(10);
}

static void *kill_soon(void *unused)
{
    usleep(2000);
    die_by_kill();
    return unused;
}

static void die_while_resetting(void)
{
    start_thread(kill_soon, NULL);
    for (int number = atoi(case_arguments[0]);;) {
        signal(number, SIG_DFL);
        handle_signal(number, SIG_DFL);
    }
}

static void die_while_suspended(void)
{
    sigset_t set;
    sigfillset(&set);
    sigprocmask(SIG_BLOCK, &set, NULL);
    raise(SIGTERM);
    sigemptyset(&set);
    sigsuspend(&set);
}

static void die_by_closed_pipe(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0);
    CHECK(write(ends[1], "x", 1) < 0);
}

static void die_by_assertion(void)
{
    assert(!case_arguments);
}

static void die_by_crash(void)
{
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static int recurse(const volatile char *outer)
{
    volatile char frame[256] = {*outer};
    return stop ? 0 : recurse(frame) + frame[1];
}

static void die_by_overflow(void)
{
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    recurse("");
}

static void say_handled(int number)
{
    (void)number;
    CHECK(write(STDOUT_FILENO, "handled\n", 8) == 8);
}

static void die_after_abort_handler(void)
{
    handle_signal(SIGABRT, say_handled);
    raise(SIGABRT);
    late_work();
    abort();
}

static void reset_and_raise(int number)
{
    say_handled(number);
    signal(number, SIG_DFL);
    raise(number);
}

static void die_after_handler(void)
{
    handle_signal(SIGTERM, reset_and_raise);
    raise(SIGTERM);
}

static void die_after_one_shot_handler(void)
{
    sysv_signal(SIGTERM, say_handled);
    raise(SIGTERM);
    raise(SIGTERM);
}

/* Ends by SIGKILL once the file that it is given exists. */
static void die_unannounced(void)
{
    while (access(case_arguments[0], F_OK) != 0)
        usleep(1000);
    raise(SIGKILL);
}

MAIN(CASE(exit_from_thread), CASE(exit_on_smallest_stack), CASE(exit_from_many),
     CASE(exit_directly), CASE(exit_quickly), CASE(exit_with_handler), CASE(exit_main_thread),
     CASE(exit_on_small_signal_stack), CASE(exec_by), CASE(exec_in_vain), CASE(die_by_kill),
     CASE(die_while_resetting), CASE(die_while_suspended), CASE(die_by_closed_pipe),
     CASE(die_by_assertion), CASE(die_by_crash), CASE(die_by_overflow),
     CASE(die_after_abort_handler), CASE(die_after_handler), CASE(die_after_one_shot_handler),
     CASE(die_unannounced))
