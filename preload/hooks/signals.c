#include "hooks/signals.h"

#include "base/lock.h"
#include "base/macros.h"
#include "base/sys.h"
#include "hooks/next.h"
#include "hooks/reporting.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* sigset is obsolete, but a host that calls it must not see our handler either. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

DEFINE_NEXT(sigaction)
DEFINE_NEXT(sigaltstack)
DEFINE_NEXT(signal)
DEFINE_NEXT(sysv_signal)
DEFINE_NEXT(sigset)
DEFINE_NEXT(abort)

/* libc's own, past our hook and past the sanitizers, which would delay our handlers. */
int __sigaction(int number, const struct sigaction *action, struct sigaction *previous);

#define BIT(number) (1U << (number))
#define FAULTS (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGILL) | BIT(SIGFPE) | BIT(SIGTRAP) | BIT(SIGSYS))
#define FATAL                                                                          \
    (FAULTS | BIT(SIGHUP) | BIT(SIGINT) | BIT(SIGQUIT) | BIT(SIGABRT) | BIT(SIGUSR1) | \
     BIT(SIGUSR2) | BIT(SIGPIPE) | BIT(SIGALRM) | BIT(SIGTERM) | BIT(SIGXCPU) | BIT(SIGXFSZ))

enum {
    CLASSIC_SIGNALS = 32,
    SPARE_STACK_SIZE = 512 << 10,
    /* How far up the stack abort's frame can be from raise's, and how far into abort the call. */
    ABORT_STACK_WORDS = 64,
    ABORT_CODE_SIZE = 512,
};

typedef void handler(int number, siginfo_t *info, void *context);

static struct lock lock;
/* What the host believes to be installed, wherever one of our handlers is. */
static struct sigaction host_actions[CLASSIC_SIGNALS];
static handler *_Atomic relayed[CLASSIC_SIGNALS];
static void *spare_stack;

static void stand_in(int number);

static bool is_fatal(int number)
{
    return number > 0 && number < CLASSIC_SIGNALS && FATAL & BIT(number);
}

/* The kernel drops all but faults for the first process of a container. */
static bool is_immune(int number)
{
    return !(FAULTS & BIT(number)) && sys_call(SYS_getpid) == 1;
}

/* The signal strikes again on return, so a core dump shows the host's registers and its cause. */
static void die(int number, siginfo_t *info, void *context)
{
    if (is_immune(number))
        return;
    reporting_death(number);
    __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    uint64_t all_others = ~(1ULL << (number - 1));
    memcpy(&((ucontext_t *)context)->uc_sigmask, &all_others, sizeof all_others);
    long pid = sys_call(SYS_getpid), tid = sys_call(SYS_gettid);
    if (sys_call(SYS_rt_tgsigqueueinfo, pid, tid, number, info) < 0)
        sys_call(SYS_tgkill, pid, tid, number);
}

/* Stands for the default from the host's change until stand_in: another thread may take the signal
 * in between. It has the host's flags, and so no more arguments. */
static void die_meanwhile(int number)
{
    reporting_death(number);
    __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sys_call(SYS_tgkill, sys_call(SYS_getpid), sys_call(SYS_gettid), number);
}

/* Only a return address on the stack tells abort from a raise that the host will survive. */
__attribute__((no_sanitize("address"))) static bool is_from_abort(const siginfo_t *info,
                                                                  const ucontext_t *context)
{
    if (info->si_code != SI_TKILL || info->si_pid != sys_call(SYS_getpid))
        return false;
#ifdef __x86_64__
    const uintptr_t *stack = (const uintptr_t *)context->uc_mcontext.gregs[REG_RSP];
#else
    const uintptr_t *stack = (const uintptr_t *)context->uc_mcontext.sp;
#endif
    for (int i = 0; i < ABORT_STACK_WORDS; i++) {
        /* The high bits may hold a signature, and the very start is a pointer to the function. */
        uintptr_t offset = (stack[i] - (uintptr_t)next_abort()) & ((1ULL << 48) - 1);
        if (offset > 0 && offset < ABORT_CODE_SIZE)
            return true;
    }
    return false;
}

/* Runs a handler of the host's after which the default comes back where no hook sees it: the kernel
 * does that for SA_RESETHAND, and abort when the handler returns. */
static void relay(int number, siginfo_t *info, void *context)
{
    handler *host_handler = relayed[number];
    if (reporting_is_on() && !lock_any_held()) {
        lock_acquire(&lock);
        int host_flags = host_actions[number].sa_flags;
        if (host_flags & SA_RESETHAND) {
            stand_in(number);
            host_actions[number].sa_flags = host_flags;
        }
        lock_release(&lock);
    }
    host_handler(number, info, context);
    if (number == SIGABRT && is_from_abort(info, context))
        reporting_death(number);
}

static bool is_ours(sighandler_t function)
{
    return function == die_meanwhile || (void *)function == (void *)die ||
           (void *)function == (void *)relay;
}

/* Puts one of our handlers in place of what is installed now, if that needs one. */
static void stand_in(int number)
{
    struct sigaction action = {0};
    if (__sigaction(number, NULL, &action) < 0)
        return;
    if (action.sa_handler == die_meanwhile)
        action.sa_handler = SIG_DFL;
    if (action.sa_handler == SIG_IGN || is_ours(action.sa_handler))
        return;
    host_actions[number] = action;
    if (action.sa_handler == SIG_DFL) {
        if (is_immune(number))
            return;
        action.sa_sigaction = die;
        action.sa_flags = SA_SIGINFO | SA_RESTART | (number == SIGSEGV ? SA_ONSTACK : 0);
        sigfillset(&action.sa_mask);
    } else {
        if (!(action.sa_flags & SA_RESETHAND) && number != SIGABRT)
            return;
        relayed[number] = action.sa_sigaction;
        action.sa_sigaction = relay;
        action.sa_flags |= SA_SIGINFO;
    }
    __sigaction(number, &action, NULL);
}

/* It must stay for good: Go finds it by a raw system call, and then relies on it. */
static void add_spare_stack(void)
{
    stack_t stack;
    if (sys_call(SYS_sigaltstack, NULL, &stack) < 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    spare_stack = sys_map(SPARE_STACK_SIZE);
    if (!spare_stack)
        return;
    sys_call(SYS_mprotect, spare_stack, 1, PROT_NONE); /* a guard page */
    stack = (stack_t){.ss_sp = spare_stack, .ss_size = SPARE_STACK_SIZE};
    sys_call(SYS_sigaltstack, &stack, NULL);
}

void signals_watch(void)
{
    lock_acquire(&lock);
    add_spare_stack();
    for (int number = 1; number < CLASSIC_SIGNALS; number++)
        if (is_fatal(number))
            stand_in(number);
    lock_release(&lock);
}

void signals_restart_in_child(void)
{
    lock = (struct lock){0};
}

/* These two bracket a change that the host makes. False where there is nothing for us to do. */
static bool change_begin(int number)
{
    /* Another library's `signal` may be built on `sigaction`, and so come back here. */
    if (!is_fatal(number) || lock_any_held() || !reporting_is_on())
        return false;
    reporting_yield_to_death(); /* or the change could take the signal's default away again */
    lock_acquire(&lock);
    return true;
}

static void change_end(int number, bool is_watched)
{
    if (!is_watched)
        return;
    stand_in(number);
    lock_release(&lock);
}

/* A library between us and libc, such as a sanitizer, would take die_meanwhile for the host's. */
static bool needs_cover(int number, sighandler_t function)
{
    return function == SIG_DFL && next_sigaction() == __sigaction && !is_immune(number);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    bool is_watched = action && change_begin(number);
    struct sigaction covered;
    if (is_watched && needs_cover(number, action->sa_handler)) {
        covered = *action;
        covered.sa_handler = die_meanwhile;
        action = &covered;
    }
    int result = next_sigaction()(number, action, previous);
    if (result == 0 && previous && is_ours(previous->sa_handler) && is_fatal(number))
        *previous = host_actions[number];
    change_end(number, is_watched);
    return result;
}

static sighandler_t as_host_set_it(int number, sighandler_t function)
{
    return is_ours(function) && is_fatal(number) ? host_actions[number].sa_handler : function;
}

static sighandler_t change_with(__typeof__(signal) *setter, int number, sighandler_t function)
{
    bool is_watched = change_begin(number);
    if (is_watched && needs_cover(number, function))
        function = die_meanwhile;
    sighandler_t previous = as_host_set_it(number, setter(number, function));
    change_end(number, is_watched);
    return previous;
}

EXPORT sighandler_t signal(int number, sighandler_t function)
{
    return change_with(next_signal(), number, function);
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t function)
{
    return change_with(next_sysv_signal(), number, function);
}

/* What `signal` is called under other feature macros. */
EXPORT __typeof__(signal) bsd_signal __THROW __attribute__((alias("signal")));
EXPORT __typeof__(signal) ssignal __attribute__((alias("signal")));
EXPORT __typeof__(signal) __sysv_signal __attribute__((alias("sysv_signal")));

/* It reads and changes the signal mask, so it cannot run under the lock. */
EXPORT sighandler_t sigset(int number, sighandler_t function)
{
    sighandler_t previous = as_host_set_it(number, next_sigset()(number, function));
    change_end(number, change_begin(number));
    return previous;
}

EXPORT int sigaltstack(const stack_t *stack, stack_t *previous)
{
    int result = next_sigaltstack()(stack, previous);
    if (result == 0 && previous && spare_stack && previous->ss_sp == spare_stack)
        *previous = (stack_t){.ss_flags = SS_DISABLE};
    return result;
}
