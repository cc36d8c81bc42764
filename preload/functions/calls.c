/* What calls_enter and calls_leave run may leave this file only by THUNK_CALL or the markers. */
#include "functions/calls.h"

#include "base/macros.h"
#include "base/sys.h"
#include "base/table.h"
#include "base/warnings.h"
#include "functions/machine.h"
#include "functions/thunk.h"
#include "threads/thread.h"
#include "threads/threads.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

enum { FIRST_CAPACITY = 8, GROWTH = 32, SITE_SEARCH_LIMIT = 128 };

/* Beyond this depth, recursion through up to so many functions opens no more regions. */
enum { DEEP = OPEN_REGIONS_LIMIT / 2, CYCLE_LIMIT = 256 };

/* The linker's bounds of this library's code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

struct call {
    uintptr_t stack;
    const char *region;
};

/* A thread's open calls, oldest first. They only say which regions to end: returning needs none. */
static __thread struct {
    /* While the thread is in this file, the stack of the call that brought it here; else 0. The
     * markers use functions that may be hooked themselves. */
    uintptr_t busy;
    size_t depth, capacity;
    /* The first is a sentinel, so that a call runs the same instructions at any depth. */
    struct call *calls;
    /* libc still calls functions after a thread's destructors, when no memory could be freed. */
    struct call first[FIRST_CAPACITY];
} self;

static struct region_markers markers;
static pthread_key_t ending_key;

static void set_busy(uintptr_t stack)
{
    COMPILER_BARRIER();
    self.busy = stack;
    COMPILER_BARRIER();
}

static void end_calls_from(size_t index)
{
    while (self.depth > index)
        markers.end(self.calls[--self.depth].region);
}

static void use_memory(struct call *calls, size_t capacity)
{
    if (self.capacity > FIRST_CAPACITY)
        sys_unmap(self.calls, self.capacity * sizeof *calls);
    self.calls = calls;
    self.capacity = capacity;
}

static void end_thread(void *unused)
{
    (void)unused;
    set_busy(UINTPTR_MAX);
    end_calls_from(1); /* pthread_exit stops unwinding at the thread's first function */
    use_memory(self.first, FIRST_CAPACITY);
    set_busy(0);
}

static void grow(void)
{
    if (!self.calls) {
        use_memory(self.first, FIRST_CAPACITY);
        self.calls[self.depth++].stack = UINTPTR_MAX;
        pthread_setspecific(ending_key, &self);
        return;
    }
    bool began = threads_own_work_begin();
    size_t capacity = self.capacity * (self.calls == self.first ? GROWTH : 2);
    struct call *calls = sys_map(capacity * sizeof *calls);
    if (calls) {
        memset(calls, 0, capacity * sizeof *calls); /* takes the page faults now */
        use_memory(memcpy(calls, self.calls, self.depth * sizeof *calls), capacity);
        pthread_setspecific(ending_key, &self);
    } else {
        warning_add("out of memory: calls of hooked functions were left out");
    }
    threads_own_work_end(began);
}

static bool make_room(void)
{
    if (LIKELY(self.depth < self.capacity))
        return true;
    THUNK_CALL(grow);
    return self.depth < self.capacity;
}

/* Where the run of calls with this stack that ends at `from` starts. */
static size_t chain_start(size_t from, uintptr_t stack)
{
    while (self.calls[from - 1].stack == stack)
        from--;
    return from;
}

/* A call from the same place on the stack as an open one shows that that one is long gone. */
static void end_replaced_calls(uintptr_t stack)
{
    size_t index = self.depth;
    while (self.calls[index - 1].stack < stack)
        index--;
    if (UNLIKELY(self.calls[index - 1].stack == stack))
        end_calls_from(chain_start(index, stack));
}

static bool is_site(uintptr_t address)
{
    return address - (uintptr_t)thunk_sites < sizeof thunk_sites;
}

static void warn_of_no_site(void)
{
    static atomic_bool warned;
    if (!atomic_exchange(&warned, true))
        warning_add("hooked functions are called from about %d places, which is the limit: calls "
                    "from further places were left out; name fewer functions in PMC_FUNCTIONS",
                    THUNK_SITE_COUNT);
}

static const void *site_for(uintptr_t return_address)
{
    size_t first = hash_word(0, return_address);
    for (size_t i = 0; i < SITE_SEARCH_LIMIT; i++) {
        size_t index = (first + i) % THUNK_SITE_COUNT;
        uintptr_t owner = thunk_returns[index];
        if (LIKELY(owner == return_address) ||
            (!owner &&
             atomic_compare_exchange_strong(&thunk_returns[index], &owner, return_address)) ||
            owner == return_address)
            return thunk_sites[index];
    }
    THUNK_CALL(warn_of_no_site);
    return NULL;
}

static void begin_call(const struct hook *hook, uintptr_t stack)
{
    if (UNLIKELY(hook->called && !*hook->called) && !(thread_gate(this_thread) & GATE_OWN_WORK))
        *hook->called = true;
    self.calls[self.depth++] = (struct call){stack, hook->region};
    markers.begin(hook->region);
}

static bool is_open_from(size_t index, const char *region)
{
    while (index < self.depth && self.calls[index].region != region)
        index++;
    return index < self.depth;
}

/* For a function that is open already, where keeping each call would take too much. */
static void only_count_call(const struct hook *hook, uintptr_t stack)
{
    begin_call(hook, stack);
    end_calls_from(self.depth - 1);
}

/* A hooked function has jumped to another, so both end with one return. That can go on for ever. */
static void begin_tail_call(const struct hook *hook, uintptr_t stack)
{
    if (is_open_from(chain_start(self.depth, stack), hook->region))
        only_count_call(hook, stack);
    else
        begin_call(hook, stack);
}

/* Returns the site to call it from, if it needs one. */
static const void *open_call(const struct hook *hook, uintptr_t return_address, uintptr_t stack)
{
    if (is_site(return_address)) {
        begin_tail_call(hook, stack);
        return NULL;
    }
    end_replaced_calls(stack);
    if (UNLIKELY(self.depth > DEEP) && is_open_from(self.depth - CYCLE_LIMIT, hook->region)) {
        only_count_call(hook, stack);
        return NULL;
    }
    const void *site = site_for(return_address);
    if (LIKELY(site))
        begin_call(hook, stack);
    return site;
}

static bool is_own_code(uintptr_t address)
{
    return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)__etext && !is_site(address);
}

static void warn_of_interruption(void)
{
    static atomic_bool warned;
    if (!atomic_exchange(&warned, true))
        warning_add("a signal handler called a hooked function while its thread was entering or "
                    "leaving one: such calls were left out");
}

static bool is_measured(const struct hook *hook, uintptr_t return_address)
{
    /* Without a branch, so that the probe runs the same instructions as any call. */
    if (UNLIKELY((self.busy != 0) > hook->is_probe)) {
        if (hook->region && !is_own_code(return_address))
            THUNK_CALL(warn_of_interruption);
        return false;
    }
    return hook->region && !(hook->is_utility && is_own_code(return_address));
}

struct route calls_enter(const struct hook *hook, uintptr_t *arguments, uintptr_t *return_address,
                         uintptr_t stack)
{
    struct route route = {hook->target, NULL};
    if (UNLIKELY(hook->tap))
        THUNK_CALL(hook->tap, (&(struct call_entry){arguments, return_address, stack}));
    if (UNLIKELY(!is_measured(hook, *return_address)))
        return route;
    uintptr_t was_busy = self.busy;
    set_busy(stack);
    if (make_room())
        route.site = open_call(hook, *return_address, stack);
    set_busy(was_busy);
    return route;
}

/* Newer calls end too: they are gone, or wait in a coroutine. This one may have ended that way. */
void calls_leave(uintptr_t stack)
{
    uintptr_t was_busy = self.busy;
    set_busy(stack);
    size_t index = self.depth;
    while (index > 0 && self.calls[index - 1].stack != stack)
        index--;
    if (LIKELY(index > 0))
        end_calls_from(chain_start(index, stack));
    set_busy(was_busy);
}

int calls_unwind(int version, int actions)
{
    (void)version;
    if (actions & _UA_CLEANUP_PHASE && self.depth > 1)
        calls_leave(self.calls[self.depth - 1].stack);
    return _URC_CONTINUE_UNWIND;
}

void calls_tap_longjmp(const struct call_entry *call)
{
    uintptr_t target = machine_longjmp_stack((const struct __jmp_buf_tag *)call->arguments[0]);
    if (self.busy > target)
        return; /* a signal has interrupted this file, and the jump stays within its handler */
    /* A handler's own stack may lie above the target, and then so do its calls. */
    bool is_on_other_stack = call->stack > target;
    size_t oldest = self.depth;
    for (size_t i = self.depth; i > 0; i--) {
        if (self.calls[i - 1].stack <= target)
            oldest = i - 1;
        else if (!is_on_other_stack)
            break;
    }
    set_busy(target);
    end_calls_from(oldest);
    set_busy(0);
}

void calls_tap_real_caller(const struct call_entry *call)
{
    if (!is_site(*call->return_address))
        return;
    *call->return_address =
        thunk_returns[(*call->return_address - (uintptr_t)thunk_sites) / THUNK_SITE_SIZE];
    const char *region = self.depth > 1 ? self.calls[self.depth - 1].region : "";
    calls_leave(call->stack);
    bool began = threads_own_work_begin();
    warning_add("\"%s\" ends with a jump to dlopen or dlsym, which is not counted in it", region);
    threads_own_work_end(began);
}

uintptr_t calls_make_stub(const struct hook *hook, struct code_pool *pool, struct arena *arena)
{
    struct code code = {.address = code_pool_next(pool, arena, 0, 0)};
    machine_stub(&code, hook);
    return code.address && code_pool_add(pool, &code) == 0 ? code.address : 0;
}

void calls_start(struct region_markers region_markers)
{
    markers = region_markers;
    pthread_key_create(&ending_key, end_thread);
    /* Take the sites' page faults now rather than inside someone's region. */
    for (size_t i = 0; i < THUNK_SITE_COUNT; i += getpagesize() / sizeof *thunk_returns)
        thunk_returns[i] = 0;
}
