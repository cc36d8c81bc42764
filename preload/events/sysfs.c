#include "events/sysfs.h"

#include "base/out.h"
#include "base/sys.h"
#include "settings/spelling.h"

#include <fcntl.h>
#include <unistd.h>

enum { TEXT_SIZE = 256 };

struct encoder {
    struct arena *arena;
    const char *pmu;
    struct perf_event_attr *attr;
    struct event_label *label;
};

static bool exists(const char *pmu, const char *folder, const char *name)
{
    char path[PATH_SIZE];
    format_into(path, sizeof path, PMU_FOLDER "/%s/%s%s", pmu, folder, name);
    return sys_call(SYS_faccessat, AT_FDCWD, path, F_OK) == 0;
}

static bool read_entry(const char *pmu, const char *folder, struct span name, const char *ending,
                       char text[TEXT_SIZE])
{
    char path[PATH_SIZE];
    format_into(path, sizeof path, PMU_FOLDER "/%s/%s/%.*s%s", pmu, folder, SPAN_ARGUMENTS(name),
                ending);
    return sys_read_file(path, text, TEXT_SIZE) > 0;
}

/* Which of the attribute's fields the name stands for, or -1. */
static int config_number(struct span name)
{
    static const char fields[][8] = {"config", "config1", "config2"};
    int number = LENGTH_OF(fields) - 1;
    while (number >= 0 && !span_is(name, fields[number]))
        number--;
    return number;
}

static __u64 *config_field(struct perf_event_attr *attr, int number)
{
    return number == 0 ? &attr->config : number == 1 ? &attr->config1 : &attr->config2;
}

/* Spreads `value` over the bits that a format such as config:0-7,32-35 names, if it fits. */
static bool deposit(struct perf_event_attr *attr, struct span format, uint64_t value)
{
    int number = config_number(span_take(&format, ":"));
    __u64 *field = config_field(attr, number);
    while (number >= 0 && format.length) {
        struct span range = span_take(&format, ",");
        uint64_t first, last;
        if (!span_to_u64(span_take(&range, "-"), 10, &first))
            return false;
        if (!span_to_u64(range, 10, &last))
            last = first;
        for (uint64_t bit = first; bit <= last && bit < 64; bit++, value >>= 1)
            *field = (*field & ~(1ULL << bit)) | (value & 1) << bit;
    }
    return value == 0;
}

static void offer_name(void *spelling, const char *name)
{
    spelling_offer(spelling, name);
}

static const char *explain_unknown(struct arena *arena, const char *what, const char *folder,
                                   struct spelling *spelling)
{
    folder_visit(folder, offer_name, spelling);
    if (spelling->nearest[0])
        return arena_format(arena, "there is no %s '%s'; did you mean '%s'?", what, spelling->typed,
                            spelling->nearest);
    return arena_format(arena, "there is no %s '%s'; see %s", what, spelling->typed, folder);
}

static const char *explain_unknown_term(struct encoder *encoder, struct span key, bool has_value)
{
    char path[PATH_SIZE];
    struct spelling spelling = {.typed = span_copy(key, encoder->arena)};
    format_into(path, sizeof path, PMU_FOLDER "/%s/%s", encoder->pmu,
                has_value ? "format" : "events");
    return explain_unknown(encoder->arena, has_value ? "term" : "event", path, &spelling);
}

static const char *encode_terms(struct encoder *encoder, struct span terms, bool allows_events);

/* Counts stay raw, so a scale goes into the description and not into the unit. */
static const char *encode_named(struct encoder *encoder, struct span name, const char *terms)
{
    char scale[TEXT_SIZE];
    if (read_entry(encoder->pmu, "events", name, ".scale", scale))
        encoder->label->description = arena_format(
            encoder->arena, "Raw count of %s; perf multiplies it by %s", encoder->pmu, scale);
    return encode_terms(encoder, span_of(terms), false);
}

static const char *encode_term(struct encoder *encoder, struct span term, bool allows_events)
{
    char text[TEXT_SIZE];
    struct span value_text = term, key = span_trim(span_take(&value_text, "="));
    bool has_value = memchr(term.start, '=', term.length);
    uint64_t value = 1;
    if (has_value && span_is(key, "name")) {
        struct span name = span_unquote(value_text);
        encoder->label->name = name.length ? span_copy(name, encoder->arena) : encoder->label->name;
        return NULL;
    }
    if (has_value && !span_to_u64(span_trim(value_text), 10, &value))
        return arena_format(encoder->arena, "'%.*s' needs a number, such as 60 or 0x3c",
                            SPAN_ARGUMENTS(key));
    if (span_is(key, "period") || span_is(key, "freq")) /* they are for sampling */
        return NULL;
    if (config_number(key) >= 0) {
        *config_field(encoder->attr, config_number(key)) = value;
        return NULL;
    }
    if (read_entry(encoder->pmu, "format", key, "", text))
        return deposit(encoder->attr, span_of(text), value)
                   ? NULL
                   : arena_format(encoder->arena, "%.*s does not fit its bits (%s)",
                                  SPAN_ARGUMENTS(term), text);
    if (!has_value && allows_events && read_entry(encoder->pmu, "events", key, "", text))
        return encode_named(encoder, key, text);
    if (!has_value && key.start[0] == 'r' &&
        span_to_u64((struct span){key.start + 1, key.length - 1}, 16, &value)) {
        encoder->attr->config = value;
        return NULL;
    }
    return explain_unknown_term(encoder, key, has_value);
}

static const char *encode_terms(struct encoder *encoder, struct span terms, bool allows_events)
{
    const char *problem = NULL;
    while (terms.length && !problem) {
        struct span term = span_trim(span_take(&terms, ","));
        problem = term.length ? encode_term(encoder, term, allows_events) : NULL;
    }
    return problem;
}

const char *sysfs_encode(struct arena *arena, const char *pmu, struct span terms,
                         struct perf_event_attr *attr, struct event_label *label)
{
    uint64_t type;
    if (!pmu_read_type(pmu, &type))
        return explain_unknown(arena, "PMU", PMU_FOLDER, &(struct spelling){.typed = pmu});
    if (span_trim(terms).length == 0)
        return "name an event or terms between the slashes";
    attr->type = type;
    return encode_terms(&(struct encoder){arena, pmu, attr, label}, terms, true);
}

bool sysfs_has_event(const char *pmu, const char *event)
{
    return event[0] && !strpbrk(event, "./") && exists(pmu, "events/", event);
}

struct search {
    struct arena *arena;
    const char *event;
    uint32_t type;
    const char *found;
};

static void match_pmu(void *context, const char *pmu)
{
    struct search *search = context;
    uint64_t type;
    if (!search->found && (search->event ? sysfs_has_event(pmu, search->event)
                                         : pmu_read_type(pmu, &type) && type == search->type))
        search->found = span_copy(span_of(pmu), search->arena);
}

const char *sysfs_find_pmu(struct arena *arena, const char *event)
{
    struct search search = {.arena = arena, .event = event};
    folder_visit(PMU_FOLDER, match_pmu, &search);
    return search.found;
}

const char *sysfs_pmu_of_type(struct arena *arena, uint32_t type)
{
    struct search search = {.arena = arena, .type = type};
    folder_visit(PMU_FOLDER, match_pmu, &search);
    return search.found;
}

const char *sysfs_pmu_obstacle(struct arena *arena, const char *pmu)
{
    static const char samplers[][10] = {"intel_pt", "intel_bts", "ibs_", "arm_spe", "cs_etm"};
    for (size_t i = 0; i < LENGTH_OF(samplers); i++)
        if (strncmp(pmu, samplers[i], strlen(samplers[i])) == 0)
            return arena_format(arena, "%s samples or traces and does not count; use `perf record`",
                                pmu);
    if (exists(pmu, "", "cpumask"))
        return arena_format(
            arena, "%s counts for a whole core or socket, not for a thread; use `perf stat -a`",
            pmu);
    return NULL;
}

struct walk {
    sysfs_visitor *visit;
    void *context;
    const char *pmu;
};

static void walk_event(void *context, const char *event)
{
    struct walk *walk = context;
    if (!strchr(event, '.')) /* not its .scale or .unit */
        walk->visit(walk->context, walk->pmu, event);
}

static void walk_pmu(void *context, const char *pmu)
{
    char path[PATH_SIZE];
    struct walk *walk = context;
    walk->pmu = pmu;
    folder_visit(format_into(path, sizeof path, PMU_FOLDER "/%s/events", pmu), walk_event, walk);
}

void sysfs_visit_events(sysfs_visitor *visit, void *context)
{
    folder_visit(PMU_FOLDER, walk_pmu, &(struct walk){visit, context, NULL});
}
