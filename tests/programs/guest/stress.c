/*
 * stress SEED: threads that mark, start threads, fork, signal each other and close descriptors at
 * random, until one of them ends the process. Each process prints "pid ending status"
 * before it ends, and checks that its children ended as they meant to.
 */
#include "guest.h"

#include <stdatomic.h>

enum { WORKERS = 3, STEPS = 60 };

static const struct ending {
    const char *kind;
    int status;
} endings[] = {{"exit", 3},         {"exit", 4},         {"exit", 5},
               {"signal", SIGTERM}, {"signal", SIGABRT}, {"signal", SIGINT}};

static pthread_rwlock_t children_alive = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static const struct ending *choose_ending(unsigned *seed)
{
    return &endings[rand_r(seed) % (sizeof endings / sizeof *endings)];
}

static void end_by(const struct ending *ending)
{
    char line[64];
    int length = snprintf(line, sizeof line, "%d %s %d\n", getpid(), ending->kind, ending->status);
    CHECK_EQUAL(write(STDOUT_FILENO, line, length), length);
    if (ending == &endings[0])
        exit(ending->status);
    if (ending == &endings[1])
        _exit(ending->status);
    if (ending == &endings[2])
        quick_exit(ending->status);
    if (ending->status == SIGABRT)
        abort();
#ifdef __SANITIZE_THREAD__ /* an instrumented handler cannot run on a thread that is ending */
    raise(ending->status);
#else
    kill(getpid(), ending->status);
#endif
    for (;;)
        pause();
}

static void mark_in_handler(int number)
{
    int outer_errno = errno;
    errno = number;
    pmc_begin("handler");
    pmc_end("handler");
    CHECK_EQUAL(errno, number);
    errno = outer_errno;
}

static void *brief(void *unused)
{
    fault_in("brief", 2);
    return unused;
}

static void fork_child(unsigned *seed)
{
    const struct ending *ending = choose_ending(seed);
    pthread_rwlock_rdlock(&children_alive);
    pid_t child = fork();
    if (child == 0) {
        fault_in("child", 3);
        end_by(ending);
    }
    CHECK_EQUAL(wait_for(child), ending->status + (*ending->kind == 's' ? 128 : 0));
    pthread_rwlock_unlock(&children_alive);
}

static void step(unsigned *seed)
{
    int choice = rand_r(seed) % 40;
    if (choice < 1)
        fork_child(seed);
    else if (choice < 10)
        pthread_join(start_thread(brief, NULL), NULL);
    else if (choice < 18)
        kill(getpid(), SIGUSR1);
    else if (choice < 20)
        close(1024 + rand_r(seed) % 8);
    else if (choice < 22)
        signal(SIGTERM, SIG_DFL);
    else if (choice < 23)
        pmc_report();
    else
        fault_in("step", 1 + choice % 3);
}

static void *work(void *argument)
{
    static atomic_flag is_ending = ATOMIC_FLAG_INIT;
    unsigned seed = (uintptr_t)argument;
    for (int i = 0;; i++) {
        pmc_begin("outer");
        step(&seed);
        pmc_end("outer");
        if (i >= STEPS && !atomic_flag_test_and_set(&is_ending)) {
            pthread_rwlock_wrlock(&children_alive);
            end_by(choose_ending(&seed));
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK_EQUAL(argc, 2);
    uintptr_t seed = strtoul(argv[1], NULL, 10) * 100;
    handle_signal(SIGUSR1, mark_in_handler);
    for (int i = 1; i < WORKERS; i++)
        start_thread(work, (void *)(seed + i));
    work((void *)seed);
}
