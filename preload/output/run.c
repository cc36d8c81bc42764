#include "output/run.h"

#include "base/out.h"
#include "base/proc.h"
#include "base/sys.h"
#include "base/table.h"
#include "output/mpi.h"
#include "output/names.h"
#include "output/run_variable.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#define RUN_PREFIX RUN_VARIABLE "="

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
    uint64_t ticks;
    if (sys_read_file("/proc/self/stat", stat, sizeof stat) <= 0 ||
        !proc_stat_field(stat, STAT_START_FIELD, &ticks))
        return 0;
    return ticks * (NS_PER_SECOND / getauxval(AT_CLKTCK));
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

static int wanted_outlet(const char *output)
{
    int fd = output ? name_as_descriptor(output) : -1;
    long flags = fd < 0 ? -1 : sys_call(SYS_fcntl, fd, F_GETFL);
    return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? STDERR_FILENO : fd;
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
    uint64_t outlet_number = wanted_outlet(output);
    run->owns_outlet = !run->folder || has_new_rank ||
                       (run->is_leader && facts->outlet_pid == pid) ||
                       (has_new_output && outlet_number != facts->outlet_number);
    if (run->owns_outlet && outlet_number != facts->outlet_number) {
        facts->outlet_number = outlet_number;
        facts->outlet_pid = 0;
    }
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

/* The position of the entry that starts with `prefix`, or else of the NULL at the end. */
static size_t find_entry(char *const *environment, const char *prefix)
{
    size_t i = 0;
    while (environment[i] && strncmp(environment[i], prefix, strlen(prefix)) != 0)
        i++;
    return i;
}

bool run_is_missing_from(const struct run *run, char *const *environment)
{
    if (!run->variable || !environment || environment[find_entry(environment, RUN_PREFIX)])
        return false;
    return strstr(environment[find_entry(environment, "LD_PRELOAD=")] ?: "", run->library);
}

size_t run_size_added_to(char *const *environment)
{
    return (find_entry(environment, RUN_PREFIX) + 2) * sizeof *environment;
}

char **run_add_to(const struct run *run, char *const *environment, char **room)
{
    size_t count = find_entry(environment, RUN_PREFIX);
    memcpy(room, environment, count * sizeof *room);
    room[count] = (char *)run->variable;
    room[count + 1] = NULL;
    return room;
}

/* Not setenv: that allocates, and bash replaces it with one that is not ready this early. */
static void put_in_environment(const struct run *run, struct arena *arena)
{
    char **environment = environ ?: (char *[]){NULL}, **room;
    char **entry = &environment[find_entry(environment, RUN_PREFIX)];
    if (*entry)
        *entry = (char *)run->variable;
    else if ((room = arena_alloc(arena, run_size_added_to(environment))))
        environ = run_add_to(run, environment, room);
}

void run_publish(struct run *run, struct arena *arena)
{
    uint64_t facts[FACT_COUNT];
    memcpy(facts, &run->facts, sizeof facts);
    char list[FACT_COUNT * sizeof ",ffffffffffffffff"] = "";
    struct out out = {.data = list, .capacity = sizeof list - 1};
    for (size_t i = 0; i < FACT_COUNT; i++)
        out_format(&out, ",%lx", facts[i]);
    const char *entry = arena_format(arena, RUN_PREFIX "%s%s,%s", run->id, list, run->folder);
    Dl_info self;
    if (arena->exhausted || !dladdr(run_publish, &self))
        return;
    run->library = basename(self.dli_fname);
    run->variable = entry;
    if (run->is_leader)
        put_in_environment(run, arena);
}
