/* Calls a function on another stack: see base/own_stack.c. */
#include <cet.h>

    .text
    .globl stack_call
    .hidden stack_call
    .type stack_call, @function
stack_call:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size stack_call, . - stack_call

    .section .note.GNU-stack, "", @progbits
