#include "functions/patch.h"

#include "base/macros.h"

#include <string.h>
#include <sys/mman.h>

#define REBUILD "; rebuild it with -fpatchable-function-entry=5, or name its caller"
#define OUT_OF_REACH \
    "no memory is free within a jump's reach of it; name a caller in another library"

enum { MOVED_LIMIT = 400, PADDING_ALIGNMENT = 8 };

struct patch {
    const struct layout *layout;
    uintptr_t start, end; /* of the function */
    uintptr_t next_start; /* up to here, there may be padding */
    size_t jump_size;
    uintptr_t moved_end;
    bool has_jump_table;
    /* The place of the real jump when only a short one fits into the function; or 0. */
    uintptr_t hop;
};

/* Stops at the end, or where the code cannot be decoded. */
#define FOR_EACH_INSTRUCTION(instruction, layout, start, end)   \
    for (struct instruction instruction = {.address = (start)}; \
         instruction.address + instruction.length < (end) &&    \
         layout_decode(layout, &instruction, instruction.address + instruction.length);)

static uintptr_t end_of(const struct instruction *instruction)
{
    return instruction->address + instruction->length;
}

static bool is_call(const struct instruction *instruction)
{
    return instruction->flow == FLOW_CALL || instruction->flow == FLOW_INDIRECT_CALL;
}

static bool goes_into_moved(const struct patch *patch, const struct instruction *instruction)
{
    return !is_call(instruction) && instruction->target >= patch->start &&
           instruction->target < patch->moved_end;
}

static const char *cover_jump(struct patch *patch)
{
    patch->moved_end = patch->start;
    FOR_EACH_INSTRUCTION(instruction, patch->layout, patch->start, patch->start + patch->jump_size)
    {
        if (end_of(&instruction) > patch->next_start ||
            (instruction.address >= patch->end && instruction.flow != FLOW_PADDING))
            break;
        patch->moved_end = end_of(&instruction);
    }
    if (patch->moved_end < patch->start + patch->jump_size)
        return "it is too short to hold a jump" REBUILD;
    return NULL;
}

/* A loop that leads back into the moved instructions has to move with them. */
static const char *cover_loops(struct patch *patch)
{
    uintptr_t least = patch->moved_end, before, decoded = patch->start;
    do {
        before = patch->moved_end;
        FOR_EACH_INSTRUCTION(instruction, patch->layout, patch->start, patch->end)
        {
            decoded = end_of(&instruction);
            patch->has_jump_table |= instruction.flow == FLOW_INDIRECT_JUMP;
            if (goes_into_moved(patch, &instruction))
                patch->moved_end = MAX(patch->moved_end, decoded);
        }
    } while (patch->moved_end != before && patch->moved_end - patch->start <= MOVED_LIMIT);
    if (decoded < patch->end)
        return "its code cannot be decoded; name its caller";
    if (patch->moved_end != least &&
        (patch->has_jump_table || patch->moved_end - patch->start > MOVED_LIMIT))
        return "a loop leads back into its first instructions" REBUILD;
    return NULL;
}

/* A call returns into the original code, which alone has unwind information. */
static const char *check_calls(const struct patch *patch)
{
    FOR_EACH_INSTRUCTION(instruction, patch->layout, patch->start, patch->moved_end)
    {
        if (is_call(&instruction) && end_of(&instruction) < patch->moved_end)
            return "a loop or a call leads back into its first instructions" REBUILD;
    }
    return NULL;
}

static const char *plan_move(struct patch *patch, const struct layout *layout, uintptr_t function,
                             size_t size, size_t jump_size)
{
    uintptr_t next_start = layout_next_start(layout, function);
    *patch = (struct patch){.layout = layout,
                            .start = function,
                            .end = size ? MIN(function + size, next_start) : next_start,
                            .next_start = next_start,
                            .jump_size = jump_size};
    return cover_jump(patch) ?: cover_loops(patch) ?: check_calls(patch);
}

static bool plan_short_move(struct patch *patch, const struct layout *layout, uintptr_t function,
                            size_t size)
{
    return machine.short_jump_size &&
           !plan_move(patch, layout, function, size, machine.short_jump_size);
}

/* The lowest and the highest address that its short jump can reach. */
static uintptr_t lowest_hop(const struct patch *patch)
{
    return MAX(patch->start + patch->jump_size - machine.short_jump_reach,
               patch->layout->image->start);
}

static uintptr_t highest_hop(const struct patch *patch)
{
    return MIN(patch->start + patch->jump_size + machine.short_jump_reach,
               patch->layout->image->end);
}

bool patch_prepare(const struct patcher *patcher, uintptr_t function, size_t size)
{
    struct patch patch;
    if (!plan_move(&patch, patcher->layout, function, size, machine.jump_size)) {
        layout_watch(patcher->layout, function + machine.alignment, patch.moved_end);
        return false;
    }
    if (!plan_short_move(&patch, patcher->layout, function, size))
        return false;
    layout_watch(patcher->layout, lowest_hop(&patch), highest_hop(&patch) + MOVED_LIMIT);
    return true;
}

static bool is_untouched(const struct layout *layout, uintptr_t start, uintptr_t end)
{
    return memcmp((const void *)start, image_code_at(layout->image, start), end - start) == 0;
}

static const char *check_entry(const struct patch *patch, bool may_be_running)
{
    struct instruction first;
    layout_decode(patch->layout, &first, patch->start);
    if (!is_untouched(patch->layout, patch->start, patch->moved_end))
        return "a debugger or another tool has changed its first instructions; run without it";
    if (layout_is_entered(patch->layout, patch->start + 1, patch->moved_end))
        return "another function jumps into its first instructions; name its caller";
    if (may_be_running && (patch->moved_end != end_of(&first) ||
                           !code_is_written_at_once(patch->start, patch->jump_size)))
        return "a thread that started before libpmcinject might be running it; start that thread "
               "later, or name its caller";
    return NULL;
}

/* Whether nothing ever runs the padding from here on, and it can hold a jump. */
static bool is_dead_padding(const struct patch *patch, uintptr_t start)
{
    const struct layout *layout = patch->layout;
    uintptr_t end = start;
    if (!image_holds(layout->image, start) || layout_function_start(layout, start) == start ||
        (start >= patch->start && start < patch->moved_end))
        return false;
    FOR_EACH_INSTRUCTION(instruction, layout, start, layout_next_start(layout, start))
    {
        if (instruction.flow != FLOW_PADDING)
            break;
        end = end_of(&instruction);
    }
    /* No-ops that align nothing are there for another reason, and may be a branch's target. */
    return end - start >= machine.jump_size && end % PADDING_ALIGNMENT == 0 &&
           is_untouched(layout, start, end);
}

static bool find_padding(struct patch *patch)
{
    const struct layout *layout = patch->layout;
    uintptr_t low = lowest_hop(patch), high = highest_hop(patch);
    for (uintptr_t function = layout_function_start(layout, low), next; function < high;
         function = next) {
        next = layout_next_start(layout, function);
        FOR_EACH_INSTRUCTION(instruction, layout, function, MIN(next, high))
        {
            enum flow flow = instruction.flow;
            patch->hop = end_of(&instruction);
            if ((flow == FLOW_RETURN || flow == FLOW_JUMP || flow == FLOW_INDIRECT_JUMP) &&
                patch->hop >= low && patch->hop <= high && is_dead_padding(patch, patch->hop))
                return true;
        }
    }
    return false;
}

/* The first pass learns where each instruction goes, for the branches among them. */
static void move_instructions(const struct patch *patch, struct code *code)
{
    uint16_t offsets[MOVED_LIMIT] = {0};
    size_t first = code->size;
    for (int pass = 0; pass < 2; pass++) {
        code->size = first;
        FOR_EACH_INSTRUCTION(instruction, patch->layout, patch->start, patch->moved_end)
        {
            offsets[instruction.address - patch->start] = code->size;
            if (goes_into_moved(patch, &instruction)) {
                size_t offset = offsets[instruction.target - patch->start];
                code->failed |= pass > 0 && !offset; /* into the middle of an instruction */
                instruction.target = code->address + offset;
            }
            machine_move(code, &instruction);
        }
    }
    machine_jump(code, patch->moved_end);
}

static int protection_at(const struct layout *layout, uintptr_t address)
{
    bool is_writable = module_segment_at(layout->image->module, address)->p_flags & PF_W;
    return PROT_READ | PROT_EXEC | (is_writable ? PROT_WRITE : 0);
}

/* The function's own jump goes in last, when everything that it leads to is there. */
static const char *write_jumps(const struct patch *patch, struct code *code, uintptr_t stub)
{
    int protection = protection_at(patch->layout, patch->start);
    *code = (struct code){.address = patch->hop ?: patch->start};
    machine_jump(code, stub);
    if (code->failed)
        return OUT_OF_REACH;
    if (code_write(code, protection) < 0)
        return CODE_IS_FORBIDDEN;
    if (!patch->hop)
        return NULL;
    *code = (struct code){.address = patch->start};
    machine_short_jump(code, patch->hop);
    return code_write(code, protection) < 0 ? CODE_IS_FORBIDDEN : NULL;
}

/* Memory that is within a jump's reach of all the module's code, and of data a little beyond. */
static uintptr_t next_code(const struct patcher *patcher)
{
    const struct image *image = patcher->layout->image;
    size_t size = image->end - image->start;
    if (size >= machine.jump_reach)
        return 0;
    return code_pool_next(&patcher->hooked->pool, &patcher->hooked->arena, image->start,
                          MIN(machine.jump_reach - size, machine.jump_reach / 4));
}

/* Makes the function jump to the hook's stub, if there is a hook, then to the moved instructions.
 */
static const char *install(const struct patcher *patcher, const struct patch *patch,
                           struct hook *hook)
{
    struct code code = {.address = next_code(patcher)};
    if (!code.address)
        return OUT_OF_REACH;
    if (hook) {
        if (hook->replacement)
            machine_far_jump(&code, (uintptr_t)hook->replacement);
        else
            machine_stub(&code, hook);
        hook->target = code_end(&code);
    }
    if (layout_is_displaced(patcher->layout, patch->start))
        machine_jump(&code, machine_guess_target((const uint8_t *)patch->start, patch->start));
    else
        move_instructions(patch, &code);
    if (code.failed)
        return "one of its first instructions cannot be moved" REBUILD;
    if (code_pool_add(&patcher->hooked->pool, &code) < 0)
        return CODE_IS_FORBIDDEN;
    const char *failure = write_jumps(patch, &code, code.address);
    if (!failure)
        hooked_note_patch(patcher->hooked, patcher->layout->image, patch->start);
    return failure;
}

/* Moves two jumps' worth of a function's instructions away. It needs only the first itself. */
static bool displace(const struct patcher *patcher, uintptr_t function)
{
    struct patch patch;
    if (!layout_is_ordinary(patcher->layout, function) ||
        plan_move(&patch, patcher->layout, function, 0, 2 * machine.jump_size) ||
        patch.has_jump_table || check_entry(&patch, patcher->may_be_running) ||
        install(patcher, &patch, NULL))
        return false;
    layout_note_displaced(patcher->layout, function);
    return true;
}

/* Code that is built with -O1 or -Os has no padding. */
static bool displace_neighbour(const struct patcher *patcher, struct patch *patch)
{
    for (uintptr_t function = lowest_hop(patch); function + machine.jump_size <= highest_hop(patch);
         function = layout_next_start(patcher->layout, function)) {
        patch->hop = function + machine.jump_size;
        if (function != patch->start && displace(patcher, function))
            return true;
    }
    return false;
}

static const char *plan(struct patch *patch, const struct patcher *patcher, uintptr_t function,
                        size_t size)
{
    const char *cramped = plan_move(patch, patcher->layout, function, size, machine.jump_size);
    if (layout_is_displaced(patcher->layout, function))
        return NULL;
    const char *obstacle = cramped ?: check_entry(patch, patcher->may_be_running);
    if (obstacle && plan_short_move(patch, patcher->layout, function, size) &&
        !check_entry(patch, patcher->may_be_running) &&
        (find_padding(patch) || (cramped && displace_neighbour(patcher, patch))))
        return NULL;
    return obstacle;
}

const char *patch_apply(const struct patcher *patcher, uintptr_t function, size_t size,
                        struct hook *hook)
{
    struct patch patch;
    return plan(&patch, patcher, function, size) ?: install(patcher, &patch, hook);
}
