/* Reading and writing machine code. Each folder under arch/ has its own version. */
#pragma once

#include "functions/code.h"

#include <setjmp.h>

/* Where control goes after an instruction. */
enum flow {
    FLOW_NEXT,
    FLOW_PADDING, /* a no-op or trap of the kind that fills the gaps between code */
    FLOW_BRANCH,  /* conditional */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_INDIRECT_JUMP,
    FLOW_INDIRECT_CALL,
    FLOW_RETURN,
};

struct instruction {
    const uint8_t *bytes;
    uintptr_t address;
    size_t length;
    enum flow flow;
    uintptr_t target; /* of a direct branch, jump or call; else 0 */
};

extern const struct machine {
    size_t alignment; /* of instructions */
    size_t jump_size, jump_reach;
    size_t short_jump_size, short_jump_reach; /* 0 if there is no shorter jump */
} machine;

/* Call it first, and after tools_load. Returns NULL, or why functions cannot be hooked. */
const char *machine_start(struct arena *arena);

/* False if the bytes are no instruction. `address` is where they are in the running program. */
bool machine_decode(struct instruction *instruction, const uint8_t *bytes, size_t available,
                    uintptr_t address);

/*
 * Quickly: where a direct branch, jump or call would go if its opcode were here; else 0. Reads up
 * to six bytes.
 */
uintptr_t machine_guess_target(const uint8_t *bytes, uintptr_t address);

/*
 * Adds code with the instruction's effect, of one size for all targets within the code.
 * A call returns to where the original would have.
 */
void machine_move(struct code *code, const struct instruction *instruction);

void machine_jump(struct code *code, uintptr_t target);
void machine_short_jump(struct code *code, uintptr_t target);

/* Reaches any address, but only from a function's entry: it may use a scratch register. */
void machine_far_jump(struct code *code, uintptr_t target);

/* Adds code that enters the thunk with this hook. It works at any address. */
void machine_stub(struct code *code, const void *hook);

/* The stack pointer that a longjmp to this buffer restores. */
uintptr_t machine_longjmp_stack(const struct __jmp_buf_tag *buffer);
