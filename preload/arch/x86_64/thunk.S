/*
 * See functions/thunk.h. Every register is kept, not just arguments and results: a caller that the
 * compiler has shown the callee to (-fipa-ra) leaves values in any that the callee does not use.
 * The x87 registers need no saving, since the library never touches them.
 */
#include "functions/thunk.h"

/* Bits of thunk_features. All but the last are numbered as in XCR0. */
#define YMM_UPPER 0x04
#define MASKS 0x20
#define ZMM_UPPER 0x40
#define ZMM_HIGH 0x80
#define CAN_ASK 0x01 /* xgetbv tells which of them are in use */

/* The frame. Above %rbp: two words of ours, then the return address. */
#define SITE 8(%rbp)
#define HOOK 16(%rbp)
#define TARGET HOOK
#define RETURN_ADDRESS 24(%rbp)
#define CALLER_STACK 32(%rbp)
#define ARGUMENTS -80(%rbp)
#define MASKS_AT 2048
#define MXCSR_AT 2112
#define VECTOR_AREA 2120

#define LOW 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define HIGH 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

.macro store move, register, size, at, numbers:vararg
    .irp n, \numbers
    \move %\register\n, \at + \n * \size(%rsp)
    .endr
.endm

.macro load move, register, size, at, numbers:vararg
    .irp n, \numbers
    \move \at + \n * \size(%rsp), %\register\n
    .endr
.endm

/*
 * Leaves the register sets that are in use in %ebx. Wide registers are moved only then: touching
 * them makes later SSE code slower, and lowers some CPUs' clock.
 */
.macro save_vectors
    mov thunk_features(%rip), %ebx
    test $CAN_ASK, %bl
    jz 1f
    mov $1, %ecx
    xgetbv
    and %eax, %ebx
1:  stmxcsr MXCSR_AT(%rsp)
    test $ZMM_HIGH, %bl
    jz 2f
    store vmovaps, zmm, 64, 0, HIGH
2:  test $MASKS, %bl
    jz 3f
    store kmovq, k, 8, MASKS_AT, 0, 1, 2, 3, 4, 5, 6, 7
3:  test $(YMM_UPPER | ZMM_UPPER), %bl
    jnz 4f
    store movaps, xmm, 16, 0, LOW
    jmp 7f
4:  test $ZMM_UPPER, %bl
    jnz 5f
    store vmovaps, ymm, 32, 0, LOW
    jmp 6f
5:  store vmovaps, zmm, 64, 0, LOW
6:  vzeroupper
7:
.endm

.macro restore_vectors
    ldmxcsr MXCSR_AT(%rsp)
    test $ZMM_HIGH, %bl
    jz 1f
    load vmovaps, zmm, 64, 0, HIGH
1:  test $MASKS, %bl
    jz 2f
    load kmovq, k, 8, MASKS_AT, 0, 1, 2, 3, 4, 5, 6, 7
2:  test $(YMM_UPPER | ZMM_UPPER), %bl
    jnz 3f
    load movaps, xmm, 16, 0, LOW
    jmp 5f
3:  test $ZMM_UPPER, %bl
    jnz 4f
    load vmovaps, ymm, 32, 0, LOW
    jmp 5f
4:  load vmovaps, zmm, 64, 0, LOW
5:
.endm

/* Expects the two words and the return address on the stack, whatever its alignment. */
.macro save
    push %rbp
    .cfi_def_cfa_offset 32
    .cfi_offset %rbp, -32
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    push %rbx
    .cfi_offset %rbx, -40
    .irp register, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi
    push %\register
    .endr
    sub $VECTOR_AREA, %rsp
    and $-64, %rsp
    save_vectors
.endm

.macro restore
    restore_vectors
    lea ARGUMENTS, %rsp
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11, rbx
    pop %\register
    .endr
    .cfi_restore %rbx
    pop %rbp
    .cfi_restore %rbp
    .cfi_def_cfa %rsp, 24
.endm

.macro shared name, type
    .globl \name
    .hidden \name
    .type \name, \type
\name:
.endm

    .text
    .p2align 6
shared thunk_enter, @function
    .cfi_startproc
    .cfi_def_cfa_offset 16 /* the stub has pushed the hook */
    push %rax
    .cfi_def_cfa_offset 24
    save
    mov HOOK, %rdi
    lea ARGUMENTS, %rsi
    mov RETURN_ADDRESS, %rdx
    lea CALLER_STACK, %rcx
    call calls_enter
    mov %rax, TARGET
    mov %rdx, SITE
    restore
    /* No register is free, so both jumps go through the red zone. */
    cmpq $0, (%rsp)
    je 1f
    add $24, %rsp
    .cfi_def_cfa_offset 0
    jmp *-24(%rsp)
    .cfi_def_cfa_offset 24
1:  add $16, %rsp
    .cfi_def_cfa_offset 8
    jmp *-8(%rsp)
    .cfi_endproc
    .size thunk_enter, . - thunk_enter

    .p2align 6
    .type thunk_leave, @function
thunk_leave:
    .cfi_startproc
    sub $16, %rsp
    .cfi_def_cfa_offset 24
    save
    lea CALLER_STACK, %rdi
    call calls_leave
    restore
    add $16, %rsp
    .cfi_def_cfa_offset 8
    ret
    .cfi_endproc
    .size thunk_leave, . - thunk_leave

    .p2align 4
shared thunk_sites, @function
    .cfi_startproc
    .cfi_personality 0x1b, calls_unwind
    /*
     * A site has no frame, but unwinders tell frames apart by their CFA, so it claims 4 bytes.
     * CFA = %rsp + 4, and 8 more after the push: ((%rip & 15) >= 10) << 3.
     */
    .cfi_escape 0x0f, 11, 0x77, 4, 0x80, 0, 0x3f, 0x1a, 0x3a, 0x2a, 0x33, 0x24, 0x22
    /* The caller's %rsp = CFA - 4. */
    .cfi_escape 0x16, 7, 2, 0x34, 0x1c
    /* Its %rip is where the push reads: with site = %rip & -16, at site + 10 + *(u32 *)(site + 6). */
    .cfi_escape 0x10, 16, 13, 0x80, 0, 0x09, 0xf0, 0x1a, 0x12, 0x23, 6, 0x94, 4, 0x22, 0x23, 10
    .set .Lindex, 0
    .rept THUNK_SITE_COUNT
    call *-16(%rsp)
    push thunk_returns + 8 * .Lindex(%rip)
    .byte 0xe9 /* jmp, always in its long form */
    .long thunk_leave - . - 4
    int3
    .set .Lindex, .Lindex + 1
    .endr
    .cfi_endproc
    .size thunk_sites, . - thunk_sites

    .bss
    .p2align 6
shared thunk_features, @object
    .skip 64
shared thunk_returns, @object
    .skip 8 * THUNK_SITE_COUNT

    .section .note.GNU-stack, "", @progbits
