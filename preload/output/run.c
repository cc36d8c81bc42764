#include "output/run.h"

#include "base/out.h"
#include "base/sys.h"
#include "base/table.h"
#include "output/mpi.h"
#include "output/run_variable.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { FACT_COUNT = sizeof(struct run_facts) / sizeof(uint64_t), STAT_START_FIELD = 22 };

/* The variable reads "id,fact,...,fact,folder". */
static void parse(struct run *run, struct arena *arena, const char *text)
{
    const char *next = strchrnul(text, ',');
    run->id = arena_copy_text(arena, text, next - text);
    uint64_t facts[FACT_COUNT];
    for (size_t i = 0; i < FACT_COUNT && *next == ','; i++)
        facts[i] = strtoull(next + 1, (char **)&next, 16);
    if (*next != ',')
        return;
    memcpy(&run->facts, facts, sizeof facts);
    run->folder = arena_format(arena, "%s", next + 1);
}

static const char *new_id(struct arena *arena, int rank, uint64_t now_ns)
{
    uint64_t id = rank >= 0 ? mpi_job_hash() : 0;
    if (!id)
        id = hash_word(hash_word(0, now_ns), sys_call(SYS_getpid));
    return arena_format(arena, "%lx", id | 1UL << 63);
}

/* When this process was forked, by the boot clock; 0 if unknown. */
static uint64_t birth_ns(void)
{
    char stat[512];
    if (sys_read_file("/proc/self/stat", stat, sizeof stat) <= 0)
        return 0;
    const char *field = strrchr(stat, ')');
    for (int i = 2; field && i < STAT_START_FIELD; i++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) * (NS_PER_SECOND / getauxval(AT_CLKTCK)) : 0;
}

static const char *working_folder(struct arena *arena)
{
    char path[PATH_MAX];
    bool is_known = sys_call(SYS_getcwd, path, sizeof path) > 0 && path[0] == '/';
    return is_known ? arena_format(arena, "%s", path) : "";
}

static void become_leader(struct run *run, uint64_t pid, bool is_first)
{
    run->is_leader = true;
    run->facts.leader_pid = pid;
    run->facts.leader_seen_ns = sys_clock_ns(CLOCK_BOOTTIME);
    run->facts.leader_is_first = is_first;
}

void run_join(struct run *run, struct arena *arena, const char *output)
{
    *run = (struct run){.rank = mpi_rank()};
    struct run_facts *facts = &run->facts;
    const char *inherited = secure_getenv(RUN_VARIABLE);
    if (inherited && *inherited)
        parse(run, arena, inherited);

    uint64_t pid = sys_call(SYS_getpid), output_hash = output ? hash_text(0, output) : 0;
    bool has_new_rank = run->rank >= 0 && facts->rank_plus_one != run->rank + 1UL;
    bool has_new_output = !run->folder || facts->output_hash != output_hash;
    run->is_leader = facts->leader_pid == pid && birth_ns() <= facts->leader_seen_ns;
    run->owns_error = !run->folder || has_new_rank || (run->is_leader && facts->error_pid == pid);
    if (!run->is_leader && (has_new_rank || has_new_output))
        become_leader(run, pid, !run->id);
    if (has_new_output)
        run->folder = output && *output != '/' ? working_folder(arena) : "";
    if (!run->id) {
        facts->started_ns = sys_clock_ns(CLOCK_REALTIME);
        run->id = new_id(arena, run->rank, facts->started_ns);
    }
    facts->rank_plus_one = run->rank + 1;
    facts->output_hash = output_hash;
}

/* Not setenv: that allocates, and bash replaces it with one that is not ready this early. */
static void put_in_environment(struct arena *arena, char *entry)
{
    size_t count = 0;
    for (; environ && environ[count]; count++) {
        if (strncmp(environ[count], entry, sizeof RUN_VARIABLE) == 0) {
            environ[count] = entry;
            return;
        }
    }
    char **longer = ARENA_NEW(arena, char *, count + 2);
    if (!longer)
        return;
    for (size_t i = 0; i < count; i++)
        longer[i] = environ[i];
    longer[count] = entry;
    environ = longer;
}

void run_publish(const struct run *run, struct arena *arena)
{
    if (!run->is_leader)
        return;
    uint64_t facts[FACT_COUNT];
    memcpy(facts, &run->facts, sizeof facts);
    char list[FACT_COUNT * sizeof ",ffffffffffffffff"] = "";
    struct out out = {.data = list, .capacity = sizeof list - 1};
    for (size_t i = 0; i < FACT_COUNT; i++)
        out_format(&out, ",%lx", facts[i]);
    const char *entry = arena_format(arena, RUN_VARIABLE "=%s%s,%s", run->id, list, run->folder);
    if (!arena->exhausted)
        put_in_environment(arena, (char *)entry);
}
