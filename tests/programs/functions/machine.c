/*
 * Functions in assembly, with the first instructions that are hard to move, and a caller that
 * expects every register to survive. Each odd_ function maps 5 to 42; each hopeless_ one too.
 */
#include "subject.h"

#include <stdint.h>

long stored = 37;

SUBJECT long add_37(long value)
{
    return value + 37;
}
long (*add_37_pointer)(long) = add_37;

/* Every register goes in from `in` and out to `out`: the general ones, then the vectors. */
enum { GENERAL_SIZE = 256, STATE_SIZE = GENERAL_SIZE + 34 * 256 };
void round_trip(const void *in, void *out, long width);
#define LOW "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
#define ALL LOW ", 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31"

#ifdef __x86_64__
FUNCTION(odd_data, "mov stored(%rip), %rax; add %rdi, %rax; ret");
FUNCTION(odd_data_and_constant, "cmpq $37, stored(%rip); jne 1f; lea 37(%rdi), %rax; 1: ret");
FUNCTION(odd_branch, "test %edi, %edi; jnz 1f; ud2; 1: mov $42, %eax; ret");
FUNCTION(odd_jump, "jmp add_37");
FUNCTION(odd_call, "push %rax; call add_37; pop %rcx; ret");
FUNCTION(odd_indirect_call, "push %rax; call *add_37_pointer(%rip); pop %rcx; ret");
FUNCTION(odd_loop, "1: inc %edi; cmp $42, %edi; jne 1b; mov %edi, %eax; ret");
FUNCTION(odd_short, "push $42; pop %rax; ret");
FUNCTION(odd_loop_with_call, "push %rbx; mov %edi, %ebx; 1: call nothing; inc %ebx; cmp $42, %ebx;"
                             "jne 1b; mov %ebx, %eax; pop %rbx; ret; .p2align 5");
FUNCTION(odd_shared, "mov %rdi, %rax; .Lshared: add $37, %rax; ret");
FUNCTION(joins_shared, "mov $5, %eax; jmp .Lshared");
FUNCTION(hopeless_loop,
         "1: push %rdi; call nothing; pop %rax; lea 1(%rax), %edi; cmp $42, %eax; jne 1b; ret");
FUNCTION(hopeless_shared, "nop; .Lhopeless: lea 37(%rdi), %rax; ret");
FUNCTION(joins_hopeless, "jmp .Lhopeless");
FUNCTION(nothing, "ret");
FUNCTION(keeps_registers, "ret");

__asm__(".macro move instruction, is_store, register, memory:vararg\n"
        "   .if \\is_store; \\instruction \\register, \\memory\n"
        "   .else; \\instruction \\memory, \\register; .endif\n"
        ".endm\n"
        ".macro vectors instruction, is_store, base, kind, size, at, numbers:vararg\n"
        "   .irp n, \\numbers\n"
        "   move \\instruction, \\is_store, %\\kind\\n, \\at + \\size * \\n(\\base)\n"
        "   .endr\n"
        ".endm\n"
        ".macro registers is_store, base\n"
        "   .set at, 0\n"
        "   .irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
        "   move mov, \\is_store, %\\name, at(\\base); .set at, at + 8\n"
        "   .endr\n"
        "   cmp $32, %r13; ja 2f; je 1f\n"
        "   vectors movups, \\is_store, \\base, xmm, 64, 256, " LOW "; jmp 3f\n"
        "1: vectors vmovups, \\is_store, \\base, ymm, 64, 256, " LOW "; jmp 3f\n"
        "2: vectors vmovups, \\is_store, \\base, zmm, 64, 256, " ALL "\n"
        "   vectors kmovq, \\is_store, \\base, k, 8, 128, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "3:\n"
        ".endm\n"
        ".text\n"
        ".p2align 4\n"
        "round_trip: push %rbx; push %r12; push %r13\n"
        "   mov %rdi, %rbx; mov %rsi, %r12; mov %rdx, %r13\n"
        "   registers 0, %rbx\n"
        "   cmpl $0, is_calling(%rip); je 4f; call keeps_registers\n"
        "4: registers 1, %r12\n"
        "   pop %r13; pop %r12; pop %rbx; ret");

static long widest_vector(void)
{
    return __builtin_cpu_supports("avx512bw") ? 64 : __builtin_cpu_supports("avx") ? 32 : 16;
}
#else
#include <sys/auxv.h>

FUNCTION(odd_data, "adrp x1, stored; ldr x1, [x1, :lo12:stored]; add x0, x0, x1; ret");
FUNCTION(odd_address, "adr x1, 1f; ldr x0, [x1]; ret; 1: .quad 42");
FUNCTION(odd_literal, "ldr x0, 1f; ret; 1: .quad 42");
FUNCTION(odd_vector_literal, "ldr d0, 1f; fmov x0, d0; ret; 1: .quad 42");
FUNCTION(odd_branch, "cbnz x0, 1f; brk 0; 1: mov x0, 42; ret");
FUNCTION(odd_bit_branch, "tbnz x0, 1, 1f; mov x0, 42; 1: ret");
FUNCTION(odd_jump, "b add_37");
FUNCTION(odd_loop, "1: add x0, x0, 1; cmp x0, 42; b.ne 1b; ret");
FUNCTION(odd_signed,
         "hint 25; stp x29, x30, [sp, -16]!; bl add_37; ldp x29, x30, [sp], 16; hint 29; ret");
FUNCTION(odd_shared, "mov x1, x0; .Lshared: add x0, x1, 37; ret");
FUNCTION(joins_shared, "mov x1, 5; b .Lshared");
FUNCTION(hopeless_loop,
         "1: mov x9, x30; bl nothing; mov x30, x9; add x0, x0, 1; cmp x0, 42; b.ne 1b; ret");
FUNCTION(hopeless_shared, "1: add x0, x0, 1; .Lhopeless: cmp x0, 42; b.ne 1b; ret");
FUNCTION(joins_hopeless, "b .Lhopeless");
FUNCTION(nothing, "ret");
FUNCTION(keeps_registers, "ret");

__asm__(".arch_extension sve\n"
        ".macro registers move, base\n"
        "   .irp n, " LOW ", 18; \\move x\\n, [\\base, 8 * \\n]; .endr\n"
        "   add x16, \\base, 256; cmp x21, 16; b.hi 1f\n"
        "   .irp n, " ALL "; \\move q\\n, [x16, 16 * \\n]; .endr; b 2f\n"
        "1: .irp n, " ALL "; \\move z\\n, [x16, 2 + \\n, mul vl]; .endr\n"
        "   .irp n, " LOW "; \\move p\\n, [x16, \\n, mul vl]; .endr\n"
        "2:\n"
        ".endm\n"
        ".macro callee_saved move\n"
        "   .irp n, 8, 9, 10, 11, 12, 13, 14, 15; \\move d\\n, [sp, 8 * \\n - 32]; .endr\n"
        ".endm\n"
        ".text\n"
        "round_trip: stp x19, x20, [sp, -96]!; stp x21, x30, [sp, 16]\n"
        "   callee_saved str\n"
        "   mov x19, x0; mov x20, x1; mov x21, x2\n"
        "   registers ldr, x19\n"
        "   adrp x16, is_calling; ldr w16, [x16, :lo12:is_calling]; cbz w16, 3f\n"
        "   bl keeps_registers\n"
        "3: registers str, x20\n"
        "   callee_saved ldr\n"
        "   ldp x21, x30, [sp, 16]; ldp x19, x20, [sp], 96; ret");

static long widest_vector(void)
{
    return getauxval(AT_HWCAP) & HWCAP_SVE ? 32 : 16;
}
#endif

int is_calling;

static void check_registers(long width)
{
    static _Alignas(64) uint8_t in[STATE_SIZE], expected[STATE_SIZE], out[STATE_SIZE];
    for (size_t i = 0; i < sizeof in; i++)
        in[i] = i % 251 + 1;
    is_calling = 0;
    round_trip(in, expected, width);
    CHECK(expected[0] == in[0] && expected[GENERAL_SIZE] == in[GENERAL_SIZE]);
    is_calling = 1;
    for (int i = 0; i < 100; i++) {
        if (i % 40 == 0)
            cause_faults(1); /* for the markers' slow path */
        round_trip(in, out, width);
        CHECK(memcmp(out, expected, sizeof out) == 0);
    }
}

int main(void)
{
    long (*const functions[])(long) = {
        odd_data,
        odd_branch,
        odd_jump,
        odd_loop,
        odd_shared,
        joins_shared,
        hopeless_loop,
        hopeless_shared,
        joins_hopeless,
#ifdef __x86_64__
        odd_data_and_constant,
        odd_call,
        odd_indirect_call,
        odd_short,
        odd_loop_with_call,
#else
        odd_address,  odd_literal,   odd_vector_literal, odd_bit_branch, odd_signed,
#endif
    };
    /* The widest first, since the first call takes the library's slowest paths. */
    for (long width = widest_vector(); width >= 16; width /= 2)
        check_registers(width);
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        CHECK_EQUAL(functions[i](5), 42);
    printf("%zu %ld\n", sizeof functions / sizeof *functions - 5, widest_vector());
}
