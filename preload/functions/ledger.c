#include "functions/ledger.h"

#include "base/out.h"
#include "base/table.h"

static struct arena arena;
static struct table texts, drops;
static struct dropped *_Atomic dropped;

const char *ledger_keep(const char *text)
{
    uint64_t hash = hash_text(0, text);
    const char *kept = table_find(&texts, hash, table_is_same_text, text);
    if (!kept) {
        kept = arena_format(&arena, "%s", text);
        table_add(&texts, &arena, hash, (void *)kept);
    }
    return kept;
}

static bool is_same_drop(const void *item, const void *key)
{
    const struct dropped *one = item, *other = key;
    return one->name == other->name && one->reason == other->reason;
}

void ledger_drop(const char *name, const char *reason)
{
    struct dropped drop = {ledger_keep(name), ledger_keep(reason), dropped};
    uint64_t hash = hash_text(0, name);
    if (table_find(&drops, hash, is_same_drop, &drop))
        return;
    struct dropped *kept = ARENA_NEW(&arena, struct dropped, 1);
    if (!kept)
        return;
    *kept = drop;
    table_add(&drops, &arena, hash, kept);
    dropped = kept;
}

const struct dropped *ledger_dropped(void)
{
    return dropped;
}
