#include "run/launch.h"

#include "base/sys.h"
#include "cli.h"
#include "run/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
static const int other_signals[] = {SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGPIPE, SIGCHLD};

static sigset_t awaited, ending;
/* What we were started with, which the program must get too. */
static sigset_t original_mask;
static sighandler_t original_child_action;
static bool had_children; /* as a shell's >(...) is, so those that remain tell nothing */

static void block_signals(void)
{
    for (size_t i = 0; i < LENGTH_OF(ending_signals); i++) {
        struct sigaction action;
        sigaction(ending_signals[i], NULL, &action);
        sigaddset(&awaited, ending_signals[i]);
        if (action.sa_handler != SIG_IGN) /* as it is under nohup */
            sigaddset(&ending, ending_signals[i]);
    }
    for (size_t i = 0; i < LENGTH_OF(other_signals); i++)
        sigaddset(&awaited, other_signals[i]);
    sigprocmask(SIG_BLOCK, &awaited, &original_mask);
    original_child_action = signal(SIGCHLD, SIG_DFL);
}

static bool has_children(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void prepare_once(void)
{
    if (sigismember(&awaited, SIGCHLD))
        return;
    block_signals();
    had_children = has_children();
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* to see which descendants outlive the program */
}

/* Collects all children that have ended. True if the program is one of them. */
static bool reap(struct outcome *outcome)
{
    bool has_ended = false;
    struct rusage usage;
    for (int pid, status; (pid = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
        if (pid == outcome->pid) {
            outcome->wait_status = status;
            outcome->usage = usage;
            has_ended = true;
        }
    }
    return has_ended;
}

static noreturn void become(char *const *command, const char *const *variables, int error_pipe)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that we cannot pass on */
    for (; *variables; variables += 2)
        setenv(variables[0], variables[1], true);
    signal(SIGCHLD, original_child_action);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    execvp(command[0], command);
    int error = errno;
    sys_call(SYS_write, error_pipe, &error, sizeof error);
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}

/* What was sent to our group has reached the program, unless that has left it, as timeout does. */
static bool should_pass_on(const siginfo_t *info, int program, const struct witness *witness)
{
    bool has_it = witness_has_had(witness, info->si_signo) && getpgid(program) == getpgrp();
    return !has_it && info->si_pid != getpid() && info->si_pid != program;
}

static void await(struct outcome *outcome, const struct witness *witness)
{
    while (!reap(outcome)) {
        siginfo_t info;
        if (sigwaitinfo(&awaited, &info) < 0)
            continue;
        outcome->interrupted |= sigismember(&ending, info.si_signo);
        if (info.si_signo != SIGCHLD && should_pass_on(&info, outcome->pid, witness))
            kill(outcome->pid, info.si_signo);
    }
    sigset_t pending;
    sigpending(&pending);
    sigandset(&pending, &pending, &ending);
    outcome->interrupted |= !sigisemptyset(&pending);
    outcome->left_processes = !had_children && has_children();
}

/* Returns 0 once the program has been executed, else the errno of the step that failed. */
static int start(struct outcome *outcome, char *const *command, const char *const *variables)
{
    int ends[2], error = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    outcome->pid = fork();
    if (outcome->pid == 0)
        become(command, variables, ends[1]);
    if (outcome->pid < 0)
        error = errno;
    close(ends[1]);
    sys_call(SYS_read, ends[0], &error, sizeof error);
    close(ends[0]);
    return error;
}

bool launch(struct outcome *outcome, char *const *command, const char *const *variables)
{
    *outcome = (struct outcome){.wait_status = W_EXITCODE(EXIT_RUN_FAILED, 0)};
    prepare_once();
    struct witness witness;
    if (!witness_start(&witness)) {
        cli_error("cannot start a process: %s", strerror(errno));
        return false;
    }
    uint64_t start_ns = sys_clock_ns(CLOCK_MONOTONIC);
    int error = start(outcome, command, variables);
    if (outcome->pid > 0)
        await(outcome, &witness);
    outcome->wall_ns = sys_clock_ns(CLOCK_MONOTONIC) - start_ns;
    witness_stop(&witness);
    bool is_here = error == ENOENT && !strchr(command[0], '/') && access(command[0], X_OK) == 0;
    if (error)
        cli_error("cannot run %s: %s%s", command[0], strerror(error),
                  is_here ? "; put ./ before a program in the working folder" : "");
    return !error;
}

static uint64_t timeval_ns(struct timeval time)
{
    return time.tv_sec * NS_PER_SECOND + time.tv_usec * 1000;
}

uint64_t outcome_cpu_ns(const struct outcome *outcome)
{
    return timeval_ns(outcome->usage.ru_utime) + timeval_ns(outcome->usage.ru_stime);
}

void outcome_describe_ending(const struct outcome *outcome, struct report_process *process)
{
    int status = outcome->wait_status;
    process->ended = WIFEXITED(status) ? ENDED_EXIT : ENDED_SIGNAL;
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
}

void outcome_exit(const struct outcome *outcome)
{
    if (WIFEXITED(outcome->wait_status))
        exit(WEXITSTATUS(outcome->wait_status));
    int number = WTERMSIG(outcome->wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* our core would overwrite the program's */
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    exit(128 + number);
}
