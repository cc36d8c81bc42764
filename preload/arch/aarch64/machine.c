/* Instructions have one size here and few depend on their address, so it needs no disassembler. */
#include "functions/machine.h"

#include "base/macros.h"
#include "functions/thunk.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

#define B 0x14000000U
#define BL 0x94000000U
#define BLR 0xd63f0000U
#define BR 0xd61f0000U
#define NOP 0xd503201fU
#define LDR_LITERAL 0x58000000U

enum { X16 = 16, X17 = 17, LINK_REGISTER = 30, REGISTER_MASK = 31 };

const struct machine machine = {.alignment = 4, .jump_size = 4, .jump_reach = (128 << 20) - 4};

/* The instructions that change the flow. A direct one has its distance, in words, in a field. */
static const struct branch {
    uint32_t mask, value;
    enum flow flow;
    int field_at, field_bits;
} branches[] = {
    {0xfc000000, B, FLOW_JUMP, 0, 26},
    {0xfc000000, BL, FLOW_CALL, 0, 26},
    {0xff000000, 0x54000000, FLOW_BRANCH, 5, 19}, /* b.cond */
    {0x7e000000, 0x34000000, FLOW_BRANCH, 5, 19}, /* cbz, cbnz */
    {0x7e000000, 0x36000000, FLOW_BRANCH, 5, 14}, /* tbz, tbnz */
    {0xfeff0000, BR, FLOW_INDIRECT_JUMP, 0, 0},
    {0xfeff0000, BLR, FLOW_INDIRECT_CALL, 0, 0},
    {0xffff0000, 0xd65f0000, FLOW_RETURN, 0, 0},
};

static const uintptr_t *pointer_guard;

const char *machine_start(struct arena *arena)
{
    enum { HAS_SVE = 1 << 22 };
    (void)arena;
    thunk_features = getauxval(AT_HWCAP) & HAS_SVE;
    pointer_guard = dlsym(RTLD_DEFAULT, "__pointer_chk_guard");
    return pointer_guard ? NULL : "this C library is not glibc";
}

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static intptr_t signed_field(uint32_t word, int at, int bits)
{
    return (int32_t)(word << (32 - at - bits)) >> (32 - bits);
}

static const struct branch *branch_of(uint32_t word)
{
    for (size_t i = 0; i < LENGTH_OF(branches); i++)
        if ((word & branches[i].mask) == branches[i].value)
            return &branches[i];
    return NULL;
}

uintptr_t machine_guess_target(const uint8_t *bytes, uintptr_t address)
{
    const struct branch *branch = branch_of(word_at(bytes));
    if (!branch || !branch->field_bits)
        return 0;
    return address + 4 * signed_field(word_at(bytes), branch->field_at, branch->field_bits);
}

bool machine_decode(struct instruction *instruction, const uint8_t *bytes, size_t available,
                    uintptr_t address)
{
    if (available < 4)
        return false;
    const struct branch *branch = branch_of(word_at(bytes));
    *instruction = (struct instruction){bytes, address, 4, branch ? branch->flow : FLOW_NEXT,
                                        machine_guess_target(bytes, address)};
    return true;
}

void machine_jump(struct code *code, uintptr_t target)
{
    intptr_t words = (intptr_t)(target - code_end(code)) / 4;
    uint32_t jump = B | (words & 0x03ffffff);
    code->failed |= signed_field(jump, 0, 26) != words;
    CODE_ADD(code, uint32_t, jump);
}

void machine_short_jump(struct code *code, uintptr_t target)
{
    machine_jump(code, target);
}

static void load_constant(struct code *code, uint32_t destination, uintptr_t value)
{
    CODE_ADD(code, uint32_t, LDR_LITERAL | 2 << 5 | destination, B | 3);
    CODE_ADD(code, uintptr_t, value);
}

static void move_branch(struct code *code, uint32_t word, uintptr_t target)
{
    int bits = branch_of(word)->field_bits;
    uint32_t field = ((1U << bits) - 1) << 5;
    intptr_t words = (intptr_t)(target - code_end(code)) / 4;
    uint32_t direct = (word & ~field) | ((uint32_t)words << 5 & field);
    if (signed_field(direct, 5, bits) == words) {
        CODE_ADD(code, uint32_t, direct);
        return;
    }
    /* The same condition skips a jump that skips the jump to the target. */
    CODE_ADD(code, uint32_t, (word & ~field) | 2 << 5, B | 2);
    machine_jump(code, target);
}

static void move_address(struct code *code, uint32_t word, uintptr_t address)
{
    intptr_t distance = signed_field(word, 5, 19) * 4 + (word >> 29 & 3);
    bool is_page = word >> 31;
    load_constant(code, word & REGISTER_MASK,
                  is_page ? (address & ~0xfffUL) + distance * 4096 : address + distance);
}

/* Only a function's first instruction may use x17 freely, and such a load is rare anywhere else. */
static void move_literal_load(struct code *code, uint32_t word, uintptr_t address)
{
    /* ldr w, ldr x, ldrsw and prfm; then ldr s, d and q. All from [xN]. */
    static const uint32_t loads[2][4] = {{0xb9400000, 0xf9400000, 0xb9800000, 0xf9800000},
                                         {0xbd400000, 0xfd400000, 0x3dc00000, 0}};
    uint32_t is_vector = word >> 26 & 1, kind = word >> 30, destination = word & REGISTER_MASK;
    uint32_t base = is_vector || kind == 3 || destination == REGISTER_MASK ? X17 : destination;
    load_constant(code, base, address + 4 * signed_field(word, 5, 19));
    CODE_ADD(code, uint32_t, loads[is_vector][kind] | base << 5 | destination);
}

void machine_move(struct code *code, const struct instruction *instruction)
{
    uint32_t word = word_at(instruction->bytes);
    enum flow flow = instruction->flow;
    if (flow == FLOW_CALL)
        load_constant(code, LINK_REGISTER, instruction->address + 4);
    if (flow == FLOW_CALL || flow == FLOW_JUMP)
        machine_jump(code, instruction->target);
    else if (flow == FLOW_BRANCH)
        move_branch(code, word, instruction->target);
    else if (flow == FLOW_INDIRECT_CALL)
        code->failed = true;
    else if ((word & 0x1f000000) == 0x10000000)
        move_address(code, word, instruction->address);
    else if ((word & 0x3b000000) == 0x18000000)
        move_literal_load(code, word, instruction->address);
    else
        CODE_ADD(code, uint32_t, word);
}

void machine_far_jump(struct code *code, uintptr_t target)
{
    CODE_ADD(code, uint32_t, LDR_LITERAL | 2 << 5 | X17, BR | X17 << 5);
    CODE_ADD(code, uintptr_t, target);
}

void machine_stub(struct code *code, const void *hook)
{
    CODE_ADD(code, uint32_t, LDR_LITERAL | 4 << 5 | X16, LDR_LITERAL | 5 << 5 | X17, BR | X17 << 5,
             NOP);
    CODE_ADD(code, uintptr_t, (uintptr_t)hook, (uintptr_t)thunk_enter);
}

uintptr_t machine_longjmp_stack(const struct __jmp_buf_tag *buffer)
{
    /* glibc stores it xored with the process's pointer guard. */
    enum { STACK_POINTER_AT = 13 * sizeof(uintptr_t) };
    uintptr_t stored;
    memcpy(&stored, (const char *)buffer + STACK_POINTER_AT, sizeof stored);
    return stored ^ *pointer_guard;
}
