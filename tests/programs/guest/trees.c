/* Ways to make children. The parent takes 1,000 faults in "before" and 300 in "after". */
#include "guest.h"

#include <sched.h>
#include <spawn.h>
#include <stdatomic.h>

static char *const true_command[] = {"/bin/true", NULL};
static atomic_bool stop;

static void around(pid_t (*make_child)(void))
{
    fault_in("before", 1000);
    CHECK_EQUAL(wait_for(make_child()), 0);
    fault_in("after", 300);
}

static pid_t work_in_child(pid_t child)
{
    if (child != 0)
        return child;
    fault_in("child", 50);
    exit(0);
}

static pid_t by_fork(void)
{
    return work_in_child(fork());
}

static pid_t by_bare_fork(void)
{
    return work_in_child(_Fork());
}

static pid_t by_raw_clone(void)
{
    return work_in_child(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
}

// NOLINTBEGIN(clang-analyzer-unix.Vfork): Python's subprocess does all this after vfork
static pid_t by_vfork(void)
{
    pid_t child = vfork();
    if (child == 0) {
        signal(SIGTERM, SIG_IGN);
        closefrom(3);
        execv("/no/such/program", true_command);
        execv(true_command[0], true_command);
        _exit(1);
    }
    return child;
}

static pid_t by_vfork_and_exit(void)
{
    pid_t child = vfork();
    if (child == 0)
        _exit(0);
    return child;
}
// NOLINTEND(clang-analyzer-unix.Vfork)

static pid_t by_spawn(void)
{
    pid_t child;
    CHECK_EQUAL(posix_spawn(&child, true_command[0], NULL, NULL, true_command, environ), 0);
    return child;
}

static void child_by(void)
{
    static const struct {
        const char *name;
        pid_t (*make_child)(void);
    } ways[] = {CASE(by_fork),  CASE(by_bare_fork),      CASE(by_raw_clone),
                CASE(by_vfork), CASE(by_vfork_and_exit), CASE(by_spawn)};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (strcmp(ways[i].name + strlen("by_"), case_arguments[0]) == 0)
            around(ways[i].make_child);
}

static void *idle(void *unused)
{
    return unused;
}

static void *churn(void *unused)
{
    while (!stop)
        pthread_join(start_thread(idle, NULL), NULL);
    return unused;
}

static void *fork_in_region(void *unused)
{
    for (int i = 0; i < 20; i++) {
        pmc_begin("outer");
        fault_in("before", 500);
        pid_t child = fork();
        if (child == 0)
            fault_in("child", 50);
        pmc_end("outer");
        if (child == 0)
            exit(0);
        CHECK_EQUAL(wait_for(child), 0);
    }
    return unused;
}

static void fork_during_churn(void)
{
    pthread_t churner = start_thread(churn, NULL);
    pthread_join(start_thread(fork_in_region, NULL), NULL);
    stop = true;
    pthread_join(churner, NULL);
}

static void kill_at_once(void)
{
    pid_t child = fork();
    if (child == 0)
        pause();
    kill(child, SIGTERM);
    CHECK_EQUAL(wait_for(child), 128 + SIGTERM);
}

/* Lives until the file "release" exists, or for a minute. */
static void linger(void)
{
    for (int i = 0; i < 6000 && access("release", F_OK) != 0; i++)
        usleep(10000);
    exit(access("release", F_OK) != 0);
}

static void detach_by_daemon(void)
{
    CHECK_EQUAL(daemon(1, 0), 0);
    linger();
}

static void detach_in_place(void)
{
    CHECK(setsid() > 0);
    CHECK(freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr));
    linger();
}

static void detach_by_closing(void)
{
    closefrom(0);
    linger();
}

/* Each child's report is several times what a pipe takes at once. */
static void report_together(void)
{
    for (int child = 0; child < 8; child++) {
        if (fork() != 0)
            continue;
        for (int i = 0; i < 200; i++) {
            char name[32];
            snprintf(name, sizeof name, "child%d-region%d", child, i);
            fault_in(name, 1);
        }
        exit(0);
    }
    while (wait(NULL) > 0)
        continue;
}

MAIN(CASE(child_by), CASE(fork_during_churn), CASE(kill_at_once), CASE(detach_by_daemon),
     CASE(detach_in_place), CASE(detach_by_closing), CASE(report_together))
