/* Running a function on another stack. Each architecture has its own stack.S. */
#pragma once

/*
 * `top` is the stack's end, aligned to 16. Block signals first: a host's handler must not find
 * itself there. (swapcontext would do, but AddressSanitizer prints a warning when it is used.)
 */
void stack_call(void *argument, void (*function)(void *), void *top);
