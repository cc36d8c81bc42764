#include "functions/openmp.h"

#include "base/out.h"
#include "base/table.h"
#include "functions/image.h"
#include "functions/ledger.h"
#include "functions/machine.h"
#include "functions/names.h"
#include "functions/workshop.h"

enum { BUCKET_COUNT = 1024 };

struct construct {
    struct hook hook;  /* its target is the body */
    uintptr_t stub;    /* the body itself if no stub could be made */
    uint64_t identity; /* of the body's module */
    atomic_uint loads_checked;
    struct construct *next;
};

/* LLVM's ident_t. */
struct location {
    int32_t reserved[4];
    const char *source; /* ";file;function;line;column;;", with "unknown" unless built with -g */
};

/* What is known about a construct when it starts. */
struct start {
    uintptr_t body, return_address;
    const struct location *location;
};

/* Read without a lock; constructs are only ever added, at the front. */
static struct construct *_Atomic buckets[BUCKET_COUNT];
static atomic_uint loads;
static atomic_bool was_used;
static struct arena arena;
static struct code_pool pool;

struct symbols {
    const struct start *start;
    uintptr_t called; /* by the instruction before the return address, or 0 */
    const char *body, *caller;
    const char *jumper; /* was called, and has ended with a jump to the runtime */
};

static void note_symbol(void *context, const struct symbol *symbol)
{
    struct symbols *symbols = context;
    if (symbol->address == symbols->start->body)
        symbols->body = symbol->name;
    if (symbols->start->return_address - 1 - symbol->address < symbol->size)
        symbols->caller = symbol->name;
    if (symbol->address == symbols->called && !strstr(symbol->name, "__kmpc_") &&
        !strstr(symbol->name, "GOMP_"))
        symbols->jumper = symbol->name;
}

/* Bodies are called f._omp_fn.N by gcc, and f.omp_outlined.N or just .omp_outlined..N by clang. */
static void find_enclosing(const struct symbols *symbols, char name[NAME_SIZE])
{
    const char *suffix =
        strstr(symbols->body, "._omp_fn") ?: strstr(symbols->body, ".omp_outlined");
    const struct location *location = symbols->start->location;
    const char *file = location && location->source ? strchr(location->source, ';') : NULL;
    const char *function = file ? strchr(file + 1, ';') : NULL;
    if (suffix && suffix > symbols->body)
        format_into(name, NAME_SIZE, "%.*s", (int)(suffix - symbols->body), symbols->body);
    else if (function && strncmp(function, ";unknown;", 9) != 0)
        format_into(name, NAME_SIZE, "%.*s", (int)strcspn(function + 1, ";"), function + 1);
    else
        format_into(name, NAME_SIZE, "%s", symbols->jumper ?: symbols->caller);
}

/* The number tells a function's constructs apart, and is the same in every run. */
static const char *name_from(const struct symbols *symbols, const struct module *module)
{
    struct names names;
    char enclosing[NAME_SIZE], text[NAME_SIZE];
    find_enclosing(symbols, enclosing);
    if (!enclosing[0] || !names_set(&names, enclosing))
        format_into(text, sizeof text, "%s", module_name(module));
    else
        names_region(&names, text);
    const char *number = strrchr(symbols->body, '.');
    if (number)
        format_into(enclosing, NAME_SIZE, "%s [omp %s]", text,
                    strspn(number + 1, "0123456789") ? number + 1 : "0");
    else
        format_into(enclosing, NAME_SIZE, "%s [omp 0x%lx]", text,
                    symbols->start->body - module->bias);
    return ledger_keep(enclosing);
}

static const char *name_of(const struct start *start, const struct module *module)
{
    struct symbols symbols = {.start = start, .body = "", .caller = ""};
    uintptr_t call = start->return_address - machine.jump_size;
    if (module_segment_at(module, call))
        symbols.called = machine_guess_target((const uint8_t *)call, call);
    struct image image;
    if (image_open(&image, module))
        return name_from(&symbols, module);
    image_visit_symbols(&image, note_symbol, &symbols);
    const char *name = name_from(&symbols, module);
    image_close(&image);
    return name;
}

static struct construct *_Atomic *bucket_of(uintptr_t body)
{
    return &buckets[hash_word(0, body) % BUCKET_COUNT];
}

static struct construct *find(uintptr_t body)
{
    struct construct *construct = *bucket_of(body);
    while (construct && construct->hook.target != body)
        construct = construct->next;
    return construct;
}

static struct construct *add(uintptr_t body, const char *region, uint64_t identity)
{
    struct construct *construct = ARENA_NEW(&arena, struct construct, 1);
    if (!construct)
        return NULL;
    *construct = (struct construct){
        {.target = body, .region = region}, .identity = identity, .next = *bucket_of(body)};
    construct->stub = calls_make_stub(&construct->hook, &pool, &arena);
    if (!construct->stub) {
        construct->stub = body;
        ledger_drop(region, CODE_IS_FORBIDDEN);
    }
    *bucket_of(body) = construct;
    was_used = true;
    return construct;
}

static void find_slowly(void *context)
{
    const struct start *start = context;
    struct module module;
    /* A body in no module is a stub, passed on from one entry point to another. */
    if (!module_at(&module, start->body))
        return;
    uint64_t identity = module_identity(&module);
    struct construct *construct = find(start->body);
    if (!construct || construct->identity != identity)
        construct = add(start->body, name_of(start, &module), identity);
    if (construct)
        construct->loads_checked = loads;
}

static void replace_body(const struct call_entry *call, size_t position,
                         const struct location *location)
{
    struct start start = {call->arguments[position], *call->return_address, location};
    const struct construct *construct = find(start.body);
    if (UNLIKELY(!construct || construct->loads_checked != loads)) {
        workshop_run(find_slowly, &start);
        construct = find(start.body);
    }
    if (construct)
        call->arguments[position] = construct->stub;
}

void openmp_tap_gomp(const struct call_entry *call)
{
    replace_body(call, 0, NULL);
}

void openmp_tap_kmpc(const struct call_entry *call)
{
    replace_body(call, 2, (const struct location *)call->arguments[0]);
}

void openmp_note_load(void)
{
    loads++;
}

bool openmp_was_used(void)
{
    return was_used;
}
