/* What happens on each call of a hooked function: its region opens, and closes however it ends. */
#pragma once

#include "functions/code.h"

#include <stdatomic.h>

/* A call that is about to run. */
struct call_entry {
    uintptr_t *arguments; /* the first six integer ones */
    uintptr_t *return_address;
    uintptr_t stack;
};

/* Sees a call before it runs, and may change it. */
typedef void call_tap(const struct call_entry *call);

struct hook {
    /* If set, calls jump straight here and the rest is unused. */
    void (*replacement)(void);
    uintptr_t target;    /* what to run in the function's place */
    const char *region;  /* must never be freed; NULL for none */
    call_tap *tap;       /* or NULL */
    atomic_bool *called; /* set by the first call that opens the region; or NULL */
    bool is_utility;     /* this library calls it for its own needs, never on the host's behalf */
    bool is_probe;       /* the markers call it, to measure the thunk */
};

/* A function whose calls we need to see for our own ends. */
struct tap {
    const char *symbol; /* a glob */
    call_tap *run;
    const char *loss;          /* what the user loses if it cannot be hooked */
    void (*replacement)(void); /* runs in the function's place; then `run` is NULL */
};

struct taps {
    const char *name;       /* as in PMC_MARKERS; NULL if the user has not asked for them */
    const struct tap *list; /* ends with a zeroed entry */
    atomic_bool was_found;  /* any of them */
    struct taps *next;
};

struct region_markers {
    void (*begin)(const char *name);
    void (*end)(const char *name);
};

/* Call it before the first hook is in place. */
void calls_start(struct region_markers markers);

/* The address of new code that runs the hook's target as a hooked call, or 0. */
uintptr_t calls_make_stub(const struct hook *hook, struct code_pool *pool, struct arena *arena);

/* The tap for longjmp, which ends the calls that it leaves. */
call_tap calls_tap_longjmp;

/* The tap for functions that must see their real caller, even when a hooked one jumps to them. */
call_tap calls_tap_real_caller;

/* The thunk calls the rest. `stack` is the caller's stack pointer, which identifies a call. */
struct route {
    uintptr_t target;
    const void *site; /* that calls the target; NULL to jump there, never to come back */
};
struct route calls_enter(const struct hook *hook, uintptr_t *arguments, uintptr_t *return_address,
                         uintptr_t stack);
void calls_leave(uintptr_t stack);

/* The return sites' personality routine: an exception or a thread's end is passing through. */
int calls_unwind(int version, int actions);
