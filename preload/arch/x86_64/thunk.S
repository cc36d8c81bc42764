/* See functions/thunk.h. The x87 registers need no saving, since the library never touches them. */
#include "arch/dwarf.h"
#include "functions/thunk.h"

/* Bits of thunk_features. All but the last are numbered as in XCR0. */
#define YMM_UPPER 0x04
#define MASKS 0x20
#define ZMM_UPPER 0x40
#define ZMM_HIGH 0x80
#define SHOULD_ASK 0x01 /* xgetbv tells which of them are in use, faster than saving them all */

/* The frame. Above %rbp: two words of ours, then the return address. */
#define SITE 8(%rbp)
#define HOOK 16(%rbp)
#define TARGET HOOK
#define RETURN_ADDRESS 24(%rbp)
#define CALLER_STACK 32(%rbp)
#define ARGUMENTS -80(%rbp)

/* thunk_call's frame, from %rsp up. The vector registers come first. */
#define MASKS_AT 2048
#define MXCSR_AT 2112
#define VECTOR_AREA 2120

#define RSP 7
#define R11 11
#define RIP 16
#define SITE_START BREG(RIP), 0, CONST_8_SIGNED, 0xf0, AND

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

/* Each sets the zero flag if no register has a bit set above its lowest 128. They overwrite some. */
.macro test_ymm_uppers
    .irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    vorps %ymm\n, %ymm0, %ymm0
    .endr
    vextractf128 $1, %ymm0, %xmm0
    vptest %xmm0, %xmm0
.endm

.macro test_zmm_uppers
    vpternlogd $0xfe, %zmm1, %zmm2, %zmm0
    vpternlogd $0xfe, %zmm4, %zmm5, %zmm3
    vpternlogd $0xfe, %zmm7, %zmm8, %zmm6
    vpternlogd $0xfe, %zmm10, %zmm11, %zmm9
    vpternlogd $0xfe, %zmm13, %zmm14, %zmm12
    vpternlogd $0xfe, %zmm3, %zmm6, %zmm0
    vpternlogd $0xfe, %zmm12, %zmm15, %zmm9
    vpord %zmm9, %zmm0, %zmm0
    vptestmd %zmm0, %zmm0, %k0
    kmovw %k0, %eax
    test $0xfff0, %eax
.endm

/*
 * Leaves the register sets to restore in %ebx. Upper halves are among them only if they are in use:
 * loading them would make the host's SSE code slower.
 */
.macro save_vectors
    mov thunk_features(%rip), %ebx
    test $SHOULD_ASK, %bl
    jz 1f
    mov %rcx, %r10
    mov %rdx, %r11
    mov $1, %ecx
    xgetbv
    and %eax, %ebx
    mov %r10, %rcx
    mov %r11, %rdx
1:  stmxcsr MXCSR_AT(%rsp)
    test $ZMM_HIGH, %bl
    jz 2f
    store vmovaps, zmm, 64, 0, HIGH
2:  test $MASKS, %bl
    jz 3f
    store kmovq, k, 8, MASKS_AT, 0, 1, 2, 3, 4, 5, 6, 7
3:  test $(YMM_UPPER | ZMM_UPPER), %bl
    jnz 4f
    store movaps, xmm, 64, 0, LOW
    jmp 8f
4:  test $ZMM_UPPER, %bl
    jnz 5f
    store vmovaps, ymm, 64, 0, LOW
    test_ymm_uppers
    jmp 6f
5:  store vmovaps, zmm, 64, 0, LOW
    test_zmm_uppers
6:  jnz 7f
    and $~(YMM_UPPER | ZMM_UPPER), %ebx
7:  vzeroupper
8:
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
    load movaps, xmm, 64, 0, LOW
    jmp 5f
3:  test $ZMM_UPPER, %bl
    jnz 4f
    load vmovaps, ymm, 64, 0, LOW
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
    and $-16, %rsp
.endm

.macro call_c function
#ifdef THUNK_ALWAYS_SAVES_VECTORS
    lea \function(%rip), %r8
    call thunk_call
#else
    call \function
#endif
.endm

.macro restore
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
    .p2align 4
shared thunk_call, @function
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    push %rbx
    .cfi_offset %rbx, -24
    sub $VECTOR_AREA, %rsp
    and $-64, %rsp
    save_vectors
    call *%r8
    restore_vectors
    mov -8(%rbp), %rbx
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size thunk_call, . - thunk_call

    .p2align 6
shared thunk_enter, @function
    .cfi_startproc
    .cfi_def_cfa_offset 16 /* the stub has pushed the hook */
    push %rax
    .cfi_def_cfa_offset 24
    save
    mov HOOK, %rdi
    lea ARGUMENTS, %rsi
    lea RETURN_ADDRESS, %rdx
    lea CALLER_STACK, %rcx
    call_c calls_enter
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

    .p2align 4
shared thunk_sites, @function
    .cfi_startproc
    /* CFA = %rsp + 2, and 8 more after the push: ((%rip & 15) >= 10) << 3. */
    .cfi_escape DEF_CFA_EXPRESSION, 11, BREG(RSP), 2, BREG(RIP), 0, LIT(15), AND, LIT(10), GE
    .cfi_escape LIT(3), SHL, PLUS
    .cfi_escape VAL_EXPRESSION, RSP, 2, ADD(4)
    /* %r11 is where the push reads, and %rip just before where the jump goes. */
    .cfi_escape EXPRESSION, R11, 13, SITE_START, DUP, ADD(6), LOAD_32, PLUS, ADD(10)
    .cfi_escape VAL_EXPRESSION, RIP, 13, SITE_START, DUP, ADD(11), LOAD_32, PLUS, ADD(14)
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

    .type thunk_caller, @function
thunk_caller:
    .cfi_startproc
    .cfi_personality 0x1b, calls_unwind
    .cfi_escape DEF_CFA_EXPRESSION, 2, BREG(RSP), MINUS_2
    .cfi_escape VAL_EXPRESSION, RSP, 2, LIT(4), MINUS
    .cfi_register %rip, %r11
    .fill 16, 1, 0xcc
    .cfi_endproc
    .size thunk_caller, . - thunk_caller

    .type thunk_leave, @function
thunk_leave:
    .cfi_startproc
    sub $16, %rsp
    .cfi_def_cfa_offset 24
    save
    lea CALLER_STACK, %rdi
    call_c calls_leave
    restore
    add $16, %rsp
    .cfi_def_cfa_offset 8
    ret
    .cfi_endproc
    .size thunk_leave, . - thunk_leave

    .bss
    .p2align 6
shared thunk_features, @object
    .skip 64
shared thunk_returns, @object
    .skip 8 * THUNK_SITE_COUNT

    .section .note.GNU-stack, "", @progbits
