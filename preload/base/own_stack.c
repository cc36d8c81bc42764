#include "base/own_stack.h"

/* In arch/. swapcontext would do, but AddressSanitizer prints a warning when it is used. */
void stack_call(void *argument, void (*function)(void *), void *top);

/* Present when the host is built with AddressSanitizer. */
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *memory, size_t size);

void own_stack_call_on(char *stack, size_t size, void (*function)(void *), void *argument)
{
    if (__asan_unpoison_memory_region) /* a fork may have left another thread's frames behind */
        __asan_unpoison_memory_region(stack, size);
    stack_call(argument, function, stack + size);
}

void own_stack_call(void (*function)(void *), void *argument)
{
    static _Alignas(16) char stack[64 << 10];
    own_stack_call_on(stack, sizeof stack, function, argument);
}
