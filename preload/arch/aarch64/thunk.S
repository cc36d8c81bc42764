/* See functions/thunk.h. Only x16 and x17 are ours, as they are the linker's on any call. */
#include "arch/dwarf.h"
#include "functions/thunk.h"

    .arch_extension sve

/* The frame, from x29 up: the frame record, x0 to x15, and x18. */
#define ARGUMENTS 16
#define FRAME 160

#define X16 16
#define X30 30
#define SP 31
/* x30 points into the site, and may carry a signature in its top bits. */
#define SITE_START BREG(X30), 0, CONST_64, 0xf0, 0xff, 0xff, 0xff, 0xff, 0xff, 0, 0, AND

#define PREDICATES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define VECTORS PREDICATES, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

.macro general_registers move
    \move x0, x1, [sp, 16]
    \move x2, x3, [sp, 32]
    \move x4, x5, [sp, 48]
    \move x6, x7, [sp, 64]
    \move x8, x9, [sp, 80]
    \move x10, x11, [sp, 96]
    \move x12, x13, [sp, 112]
    \move x14, x15, [sp, 128]
.endm

/* Each moves its registers to or from the stack, starting at sp. */
.macro neon_registers move
    mov x9, sp
    \move {v0.2d - v3.2d}, [x9], 64
    \move {v4.2d - v7.2d}, [x9], 64
    \move {v8.2d - v11.2d}, [x9], 64
    \move {v12.2d - v15.2d}, [x9], 64
    \move {v16.2d - v19.2d}, [x9], 64
    \move {v20.2d - v23.2d}, [x9], 64
    \move {v24.2d - v27.2d}, [x9], 64
    \move {v28.2d - v31.2d}, [x9], 64
.endm

.macro sve_registers move
    .irp n, PREDICATES
    \move p\n, [sp, \n, mul vl]
    .endr
    .irp n, VECTORS
    \move z\n, [sp, 2 + \n, mul vl]
    .endr
.endm

.macro branch_if_sve label
    adrp x9, thunk_features
    ldr w9, [x9, :lo12:thunk_features]
    cbnz w9, \label
.endm

.macro save
    stp x29, x30, [sp, -FRAME]!
    .cfi_def_cfa_offset FRAME
    .cfi_offset x29, -FRAME
    .cfi_offset x30, 8 - FRAME
    mov x29, sp
    .cfi_def_cfa_register x29
    general_registers stp
    str x18, [sp, 144]
.endm

.macro call_c function
#ifdef THUNK_ALWAYS_SAVES_VECTORS
    adrp x4, \function
    add x4, x4, :lo12:\function
    bl thunk_call
#else
    bl \function
#endif
.endm

.macro restore
    .cfi_def_cfa_register sp
    ldr x18, [sp, 144]
    general_registers ldp
    ldp x29, x30, [sp], FRAME
    .cfi_restore x29
    .cfi_restore x30
    .cfi_def_cfa_offset 0
.endm

.macro shared name, type
    .globl \name
    .hidden \name
    .type \name, \type
\name:
.endm

    .text
    .p2align 4
shared thunk_call, %function
    .cfi_startproc
    stp x29, x30, [sp, -32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset x30, -24
    mov x29, sp
    .cfi_def_cfa_register x29
    mrs x9, fpsr
    str x9, [sp, 16]
    branch_if_sve 1f
    sub sp, sp, 512
    neon_registers st1
    blr x4
    neon_registers ld1
    b 2f
1:  addvl sp, sp, -32
    addvl sp, sp, -2
    sve_registers str
    blr x4
    sve_registers ldr
2:  mov sp, x29
    .cfi_def_cfa_register sp
    ldr x9, [sp, 16]
    msr fpsr, x9
    ldp x29, x30, [sp], 32
    .cfi_restore x29
    .cfi_restore x30
    .cfi_def_cfa_offset 0
    ret
    .cfi_endproc
    .size thunk_call, . - thunk_call

    .p2align 4
shared thunk_enter, %function
    .cfi_startproc
    save
    mov x0, x16 /* the stub has loaded the hook */
    add x1, x29, ARGUMENTS
    add x2, x29, 8
    add x3, x29, FRAME
    call_c calls_enter
    mov x16, x0
    mov x17, x1
    restore
    cbz x17, 1f
    mov x30, x17
    br x17
1:  br x16
    .cfi_endproc
    .size thunk_enter, . - thunk_enter

    .p2align 4
shared thunk_sites, %function
    .cfi_startproc
    .cfi_def_cfa_offset 2
    .cfi_escape VAL_EXPRESSION, SP, 2, ADD(4)
    /* x16 is where the last word points, and x30 just before where the branch goes. */
    .cfi_escape EXPRESSION, X16, 18, SITE_START, ADD(12), DUP, LOAD_32, PLUS
    .cfi_escape VAL_EXPRESSION, X30, 28, SITE_START, DUP, ADD(8), LOAD_32
    .cfi_escape CONST_32, 0xff, 0xff, 0xff, 0x01, AND, LIT(2), SHL, PLUS, ADD(4)
    .set .Lindex, 0
    .rept THUNK_SITE_COUNT
    blr x16
    adr x30, . + 8
    b thunk_leave
    .word thunk_returns + 8 * .Lindex - .
    .set .Lindex, .Lindex + 1
    .endr
    .cfi_endproc
    .size thunk_sites, . - thunk_sites

    .type thunk_caller, %function
thunk_caller:
    .cfi_startproc
    .cfi_personality 0x1b, calls_unwind
    .cfi_escape DEF_CFA_EXPRESSION, 2, BREG(SP), MINUS_2
    .cfi_escape VAL_EXPRESSION, SP, 2, LIT(4), MINUS
    .cfi_register x30, x16
    .fill 4, 4, 0
    .cfi_endproc
    .size thunk_caller, . - thunk_caller

    .type thunk_leave, %function
thunk_leave:
    .cfi_startproc
    .cfi_undefined x30 /* it points at the site's last word */
    ldr w16, [x30]
    ldr x30, [x30, x16]
    .cfi_restore x30
    save
    add x0, x29, FRAME
    call_c calls_leave
    restore
    ret
    .cfi_endproc
    .size thunk_leave, . - thunk_leave

    .bss
    .p2align 6
shared thunk_features, %object
    .skip 64
shared thunk_returns, %object
    .skip 8 * THUNK_SITE_COUNT

    .section .note.GNU-stack, "", %progbits
