#include "threads/registry.h"

#include "base/warnings.h"
#include "threads/threads.h"

#include <limits.h>
#include <pthread.h>

/* In wipe-on-fork memory, so that no kind of fork can take the parent's threads for its own. */
static struct registry *current;

static struct arena layout_arena;
static pthread_key_t ending_key;

struct registry *registry_of_process(void)
{
    return current && current->pid ? current : NULL;
}

static void keep_spare(struct registry *registry, struct thread *thread)
{
    thread->next = registry->spare;
    registry->spare = thread;
}

struct thread *registry_new_thread(void)
{
    struct registry *registry = registry_of_process();
    if (!registry)
        return NULL;
    lock_acquire(&registry->lock);
    struct thread *spare = registry->spare;
    registry->spare = spare ? spare->next : NULL;
    lock_release(&registry->lock);
    struct thread *thread = thread_new(spare);
    if (!thread)
        warning_add("out of memory: some threads were not counted");
    return thread;
}

void registry_give_back(struct thread *thread)
{
    lock_acquire(&current->lock);
    keep_spare(current, thread);
    lock_release(&current->lock);
}

void registry_attach(struct thread *thread, bool is_new)
{
    /* Whatever we call may be a hooked function, and a signal handler may run a marker. One that
     * came before the thread's first instruction has attached it already. */
    struct thread *before =
        __atomic_exchange_n(&this_thread, &thread_not_counted, __ATOMIC_RELAXED);
    if (thread_gate(before) & GATE_COUNTED) {
        this_thread = before;
        registry_give_back(thread);
        return;
    }
    pthread_setspecific(ending_key, thread);
    counters_open(&thread->counters, thread->descriptors, is_new);
    thread->started_ns = sys_clock_ns(CLOCK_MONOTONIC_RAW);
    thread->gate = GATE_COUNTED | GATE_OWN_WORK;
    lock_acquire(&current->lock);
    thread->link = current->live_end;
    *thread->link = thread;
    current->live_end = &thread->next;
    this_thread = thread;
    lock_release(&current->lock);
    thread->gate &= ~GATE_OWN_WORK;
}

void registry_attach_unseen(void)
{
    this_thread = &thread_not_counted;
    struct thread *thread = registry_new_thread();
    if (thread)
        registry_attach(thread, false);
}

void threads_leave_out_self(void)
{
    this_thread = &thread_not_counted;
    if (current)
        current->own_tid = (int)sys_call(SYS_gettid);
}

bool threads_own_work_begin(void)
{
    struct thread *thread = this_thread;
    if ((thread_gate(thread) & (GATE_COUNTED | GATE_OWN_WORK | GATE_FORKING)) != GATE_COUNTED ||
        thread_is_busy(thread))
        return false;
    thread_stop(thread, GATE_OWN_WORK);
    if (thread_gate(thread) & GATE_HELD) { /* the report has the lock until it has read us */
        lock_acquire(&current->lock);
        lock_release(&current->lock);
    }
    return true;
}

void threads_own_work_end(bool began)
{
    /* After a fork, the child's thread is a new one that never began. */
    if (began && this_thread != &thread_not_counted && thread_gate(this_thread) & GATE_OWN_WORK)
        thread_restart(this_thread, GATE_OWN_WORK);
}

static void unlink_thread(struct registry *registry, struct thread *thread)
{
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    else
        registry->live_end = thread->link;
}

static void end_thread(void *value)
{
    struct thread *thread = value;
    if (!(thread_gate(thread) & GATE_COUNTED))
        return;
    /* The host's own destructors may run markers, so we wait for as late a round as we can. The
     * very last is left to sanitizers, which end their view of the thread in it. */
    if (++thread->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        pthread_setspecific(ending_key, thread);
        return;
    }
    threads_own_work_begin();
    lock_acquire(&current->lock);
    ended_add(&current->ended, thread, thread->counters.tid == current->pid);
    this_thread = &thread_not_counted;
    unlink_thread(current, thread);
    counters_close(&thread->counters);
    thread_retire(thread);
    keep_spare(current, thread);
    lock_release(&current->lock);
}

static void start_registry(void)
{
    this_thread = &thread_not_counted;
    struct arena arena = {.wipe_on_fork = true};
    struct registry *registry = ARENA_NEW(&arena, struct registry, 1);
    current = NULL;
    if (!registry)
        return;
    *registry = (struct registry){
        .arena = arena,
        .live_end = &registry->live,
        .pid = (pid_t)sys_call(SYS_getpid),
    };
    if (!ended_init(&registry->ended, &registry->arena))
        return;
    current = registry;
    registry_attach_unseen();
    bool began = threads_own_work_begin();
    /* Only now: opening an event that nobody else counts can take milliseconds. */
    registry->started_ns = sys_clock_ns(CLOCK_MONOTONIC_RAW);
    registry->first_cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    threads_own_work_end(began);
}

void threads_start(const struct plan *plan, const struct settings *settings)
{
    if (channels_build(&layout_arena, plan, settings->read) &&
        pthread_key_create(&ending_key, end_thread) == 0)
        start_registry();
}

void registry_restart(void)
{
    if (current)
        start_registry();
}
