/* Prints what a program can see of its signals and its errno, to compare with and without us. */
#include "guest.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static volatile int calls, sent_value;

static void count(int number)
{
    calls += number;
}

static void count_with_info(int number, siginfo_t *info, void *context)
{
    calls += context ? number : 0;
    sent_value = info->si_value.sival_int;
}

static const char *name_of(sighandler_t handler)
{
    if (handler == SIG_DFL || handler == SIG_IGN)
        return handler == SIG_DFL ? "default" : "ignored";
    return handler == count || (void *)handler == (void *)count_with_info ? "own" : "foreign";
}

static void show(const char *step, int number)
{
    struct sigaction action = {0};
    sigset_t blocked;
    int result = sigaction(number, NULL, &action), error = errno;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    printf("%s %d: %d %s flags %x masks %d blocked %d calls %d value %d errno %d\n", step, number,
           result, name_of(action.sa_handler), action.sa_flags,
           sigismember(&action.sa_mask, SIGUSR2), sigismember(&blocked, number), calls, sent_value,
           error);
    errno = EDOM;
}

static void change_in_every_way(int number)
{
    static __typeof__(signal) *const setters[] = {signal, sysv_signal, sigset, ssignal};
    for (size_t i = 0; i < sizeof setters / sizeof *setters; i++) {
        show(name_of(setters[i](number, count)), number);
        raise(number);
        show("raised", number);
        show(name_of(setters[i](number, SIG_IGN)), number);
        show(name_of(setters[i](number, SIG_DFL)), number);
    }
    struct sigaction action = {.sa_sigaction = count_with_info,
                               .sa_flags = SA_SIGINFO | SA_RESETHAND};
    sigaddset(&action.sa_mask, SIGUSR2);
    sigaction(number, &action, &action);
    show(name_of(action.sa_handler), number);
    sigqueue(getpid(), number, (union sigval){.sival_int = 10 * number});
    show("queued", number);
}

int main(void)
{
    printf("errno at start %d\n", errno);
    stack_t stack;
    sigaltstack(NULL, &stack);
    printf("signal stack %p %zu %d\n", stack.ss_sp, stack.ss_size, stack.ss_flags);
    for (int number = 0; number <= NSIG; number++)
        show("at start", number);
    change_in_every_way(SIGINT);
    change_in_every_way(SIGABRT);
    change_in_every_way(SIGSEGV);
    change_in_every_way(SIGWINCH);
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        show("in child", SIGINT);
        exit(0);
    }
    show("in parent", wait_for(child) + SIGINT);
    closefrom(3);
    show("after closefrom", SIGINT);
    printf("first descriptor %d\n", open("/", O_PATH));
    return 0;
}
