/*
 * The code that runs around a hooked function; arch/ has it in assembly.
 *
 * The function must return to us, yet find its stack arguments where they were. So its return
 * address is replaced by that of a return site: a few instructions that stand for one place that
 * calls come from, and lead back to it. Their unwind information does the same. As a site depends
 * on nothing but the address it stands for, a call can return late, twice, on another thread or
 * never, and nothing needs freeing.
 *
 * A site has no stack frame, which each unwinder trips over in its own way. So it unwinds through
 * one more frame, thunk_caller, that never runs. With S for the real stack pointer:
 *
 *                    its CFA        the stack pointer that it gives the next frame
 *   site             S + 2          CFA + 4
 *   thunk_caller     its sp - 2     CFA - 4
 *
 * libgcc follows both columns, and needs every CFA to differ. LLVM's libunwind needs the frame with
 * a personality routine to have a stack pointer of its own. nongnu libunwind ignores the second
 * column and takes the CFA. All three arrive at S.
 *
 * Every register is kept, not just arguments and results: a caller that the compiler has shown the
 * callee to (-fipa-ra) leaves values in any that the callee does not use. But the thunk saves only
 * the general ones. The files that a common call runs are compiled to use no others, and reach all
 * other code, libc's above all, through THUNK_CALL.
 */
#pragma once

#define THUNK_SITE_COUNT 16384
#define THUNK_SITE_SIZE 16

/* In these builds, the compiler adds calls of its own. */
#if !defined __OPTIMIZE__ || defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define THUNK_ALWAYS_SAVES_VECTORS
#endif

#ifndef __ASSEMBLER__
#include <stdatomic.h>
#include <stdint.h>

/* Not callable from C: a stub jumps here with its hook. It keeps every register for the callee. */
void thunk_enter(void);

/* THUNK_CALL(function, arguments...) keeps the vector registers and the floating-point flags. */
#define THUNK_CALL(...) THUNK_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0)
#define THUNK_CALL_PADDED(function, a, b, c, ...) \
    thunk_call((uintptr_t)(a), (uintptr_t)(b), (uintptr_t)(c), 0, (void (*)(void))(function))
void thunk_call(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, void (*function)(void));

/* The sites' code, and the address that each returns to, or 0 while it is free. */
extern const char thunk_sites[THUNK_SITE_COUNT][THUNK_SITE_SIZE];
extern atomic_uintptr_t thunk_returns[THUNK_SITE_COUNT];

/* Which optional registers this CPU has, in the architecture's own terms. See machine_start. */
extern uint32_t thunk_features;
#endif
