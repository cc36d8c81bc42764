#include "functions/machine.h"

#include "base/out.h"
#include "functions/thunk.h"
#include "functions/tools.h"

#include <Zydis/Zydis.h>
#include <cpuid.h>

enum { JUMP = 0xe9, SHORT_JUMP = 0xeb, CALL = 0xe8, SHORT_BRANCH = 0x70, LONG_BRANCH = 0x80 };

const struct machine machine = {
    .alignment = 1,
    .jump_size = 5,
    .jump_reach = INT32_MAX,
    .short_jump_size = 2,
    .short_jump_reach = INT8_MAX,
};

static ZydisDecoder decoder;
static __typeof__(ZydisDecoderDecodeInstruction) *zydis_decode;

/* See thunk.S for the bits. */
static uint32_t vector_features(void)
{
    enum { SHOULD_ASK = 0x01, AVX = 0x04, AVX512 = 0xe0, XGETBV_1 = 0x04 };
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0, enabled = 0;
    __cpuid(1, eax, ebx, ecx, edx);
    if (!(ecx & bit_OSXSAVE))
        return 0;
    __asm__("xgetbv" : "=a"(enabled), "=d"(edx) : "c"(0));
    __cpuid_count(7, 0, eax, ebx, ecx, edx);
    enabled &= ebx & bit_AVX512BW ? AVX | AVX512 : AVX;
    __cpuid_count(13, 1, eax, ebx, ecx, edx);
    bool can_ask = eax & XGETBV_1;
    /* Asking takes 14 ns on Zen 5. Intel's CPUs may slow down at any 512-bit instruction. */
    __cpuid(0, eax, ebx, ecx, edx);
    return can_ask && ebx != signature_AMD_ebx ? enabled | SHOULD_ASK : enabled;
}

const char *machine_start(struct arena *arena)
{
    int major = ZYDIS_VERSION_MAJOR(ZYDIS_VERSION), minor = ZYDIS_VERSION_MINOR(ZYDIS_VERSION);
    void *zydis = tools_open(arena_format(arena, "libZydis.so.%d.%d", major, minor));
    if (!zydis)
        return tools_failure(arena, "Zydis", arena_format(arena, "libzydis%d.%d", major, minor));
    TOOL(zydis, ZydisDecoderInit)(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    zydis_decode = TOOL(zydis, ZydisDecoderDecodeInstruction);
    thunk_features = vector_features();
    return NULL;
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
    bool is_direct = decoded->raw.imm[0].is_relative;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return is_direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
    case ZYDIS_MNEMONIC_RET:
        return FLOW_RETURN;
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_INT3:
        return FLOW_PADDING;
    default:
        return is_direct ? FLOW_BRANCH : FLOW_NEXT;
    }
}

bool machine_decode(struct instruction *instruction, const uint8_t *bytes, size_t available,
                    uintptr_t address)
{
    ZydisDecodedInstruction decoded;
    if (!ZYAN_SUCCESS(zydis_decode(&decoder, NULL, bytes, available, &decoded)))
        return false;
    *instruction = (struct instruction){bytes, address, decoded.length, flow_of(&decoded), 0};
    if (decoded.raw.imm[0].is_relative)
        instruction->target = address + decoded.length + decoded.raw.imm[0].value.s;
    return true;
}

static int32_t int32_at(const uint8_t *bytes)
{
    int32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

uintptr_t machine_guess_target(const uint8_t *bytes, uintptr_t address)
{
    enum { LOOPS_AND_JRCXZ = 0xe0 };
    if (bytes[0] == JUMP || bytes[0] == CALL)
        return address + 5 + int32_at(bytes + 1);
    if (bytes[0] == SHORT_JUMP || (bytes[0] & 0xf0) == SHORT_BRANCH ||
        (bytes[0] & 0xfc) == LOOPS_AND_JRCXZ)
        return address + 2 + (int8_t)bytes[1];
    if (bytes[0] == 0x0f && (bytes[1] & 0xf0) == LONG_BRANCH)
        return address + 6 + int32_at(bytes + 2);
    return 0;
}

/* Adds the distance to the target from the end of an instruction that has `rest` bytes to come. */
static void add_distance(struct code *code, uintptr_t target, size_t rest)
{
    intptr_t distance = (intptr_t)(target - (code_end(code) + 4 + rest));
    code->failed |= distance != (int32_t)distance;
    CODE_ADD(code, int32_t, (int32_t)distance);
}

void machine_jump(struct code *code, uintptr_t target)
{
    CODE_ADD(code, uint8_t, JUMP);
    add_distance(code, target, 0);
}

void machine_short_jump(struct code *code, uintptr_t target)
{
    intptr_t distance = (intptr_t)(target - (code_end(code) + 2));
    code->failed |= distance != (int8_t)distance;
    CODE_ADD(code, uint8_t, SHORT_JUMP, (uint8_t)distance);
}

static void move_branch(struct code *code, const ZydisDecodedInstruction *decoded, uintptr_t target)
{
    /* jrcxz, loop and xbegin have no long form. */
    int family = decoded->opcode & 0xf0;
    code->failed |= family != SHORT_BRANCH && family != LONG_BRANCH;
    CODE_ADD(code, uint8_t, 0x0f, LONG_BRANCH | (decoded->opcode & 0x0f));
    add_distance(code, target, 0);
}

static void copy(struct code *code, const struct instruction *instruction,
                 const ZydisDecodedInstruction *decoded)
{
    if (!(decoded->attributes & ZYDIS_ATTRIB_IS_RELATIVE)) {
        code_add(code, instruction->bytes, instruction->length);
        return;
    }
    size_t at = decoded->raw.disp.offset, rest = instruction->length - at - 4;
    code_add(code, instruction->bytes, at);
    add_distance(code, instruction->address + instruction->length + decoded->raw.disp.value, rest);
    code_add(code, instruction->bytes + at + 4, rest);
}

static void push_return_address(struct code *code, const struct instruction *call)
{
    uintptr_t address = call->address + call->length;
    CODE_ADD(code, uint8_t, 0x68); /* push $low */
    CODE_ADD(code, uint32_t, (uint32_t)address);
    CODE_ADD(code, uint8_t, 0xc7, 0x44, 0x24, 4); /* movl $high, 4(%rsp) */
    CODE_ADD(code, uint32_t, address >> 32);
}

static void move_indirect_call(struct code *code, struct instruction call,
                               const ZydisDecodedInstruction *decoded)
{
    enum { RSP = 4, NEAR_CALL = 2, NEAR_JUMP = 4 };
    /* The push would move an operand that is on the stack. */
    code->failed |= decoded->raw.modrm.reg != NEAR_CALL ||
                    (decoded->attributes & ZYDIS_ATTRIB_HAS_SIB && decoded->raw.sib.base == RSP &&
                     !decoded->raw.rex.B);
    uint8_t jump[ZYDIS_MAX_INSTRUCTION_LENGTH];
    call.bytes = memcpy(jump, call.bytes, call.length);
    jump[decoded->raw.modrm.offset] ^= (NEAR_CALL ^ NEAR_JUMP) << 3;
    push_return_address(code, &call);
    copy(code, &call, decoded);
}

void machine_move(struct code *code, const struct instruction *instruction)
{
    ZydisDecodedInstruction decoded;
    zydis_decode(&decoder, NULL, instruction->bytes, instruction->length, &decoded);
    if (instruction->flow == FLOW_CALL)
        push_return_address(code, instruction);
    if (instruction->flow == FLOW_CALL || instruction->flow == FLOW_JUMP)
        machine_jump(code, instruction->target);
    else if (instruction->flow == FLOW_BRANCH)
        move_branch(code, &decoded, instruction->target);
    else if (instruction->flow == FLOW_INDIRECT_CALL)
        move_indirect_call(code, *instruction, &decoded);
    else
        copy(code, instruction, &decoded);
}

void machine_far_jump(struct code *code, uintptr_t target)
{
    CODE_ADD(code, uint8_t, 0xff, 0x25, 2, 0, 0, 0, 0, 0); /* jmp *target(%rip) */
    CODE_ADD(code, uintptr_t, target);
}

void machine_stub(struct code *code, const void *hook)
{
    CODE_ADD(code, uint8_t, 0xff, 0x35, 10, 0, 0, 0); /* push hook(%rip) */
    CODE_ADD(code, uint8_t, 0xff, 0x25, 12, 0, 0, 0); /* jmp *thunk(%rip) */
    CODE_ADD(code, uint32_t, 0);
    CODE_ADD(code, uintptr_t, (uintptr_t)hook, (uintptr_t)thunk_enter);
}

uintptr_t machine_longjmp_stack(const struct __jmp_buf_tag *buffer)
{
    /* glibc stores it xored with the thread's pointer guard, then rotated. */
    uintptr_t stored = buffer->__jmpbuf[6], guard;
    __asm__("mov %%fs:0x30, %0" : "=r"(guard));
    return (stored >> 17 | stored << 47) ^ guard;
}
