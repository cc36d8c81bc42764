/* The limits of --fail-over. */
#include "cli.h"
#include "diff/compare.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

/* So that growth by exactly the limit passes, whatever the rounding. */
#define ROUNDING 1e-9
#define JITTER_SHARE 0.001

struct limit limit_parse(struct arena *arena, const char *text)
{
    /* The last one, since an event's name can have some too. */
    const char *equals = strrchr(text, '=');
    char *end = NULL;
    double percent = equals ? strtod(equals + 1, &end) : NAN;
    if (!isfinite(percent) || equals == text || end == equals + 1 ||
        (*end && strcmp(end, "%") != 0))
        cli_fail("--fail-over %s: write a limit as EVENT=PERCENT%%, such as instructions=2.5%%",
                 text);
    return (struct limit){text, arena_format(arena, "%.*s", (int)(equals - text), text), percent};
}

/* A thread with a note lost its counters; one without was merely never given a turn. */
static bool has_gaps(const struct merged *merged, size_t event)
{
    for (const struct report_thread *row = merged->report.threads; row; row = row->next)
        if (row->note && !row->counts[event].known)
            return true;
    return merged->is_partial[event];
}

static const struct event_label *label_to_check(const struct side *side, const struct limit *limit,
                                                const char *name)
{
    const struct report *report = &side->merged->report;
    size_t measure = measure_named(report, name);
    for (const struct dropped *dropped = report->dropped; dropped; dropped = dropped->next)
        if (measure == NO_MEASURE && strcmp(dropped->name, name) == 0)
            cli_fail("cannot check %s: %s was dropped in %s: %s", limit->text, name, side->path,
                     dropped->reason);
    if (measure == NO_MEASURE)
        cli_fail("cannot check %s: the event %s is missing from %s", limit->text, name, side->path);
    if (measure && has_gaps(side->merged, measure - 1))
        cli_fail("cannot check %s: %s is missing from some threads or processes of %s", limit->text,
                 name, side->path);
    return measure_label(report, measure);
}

/* Returns the event's position among a pair's changes. */
static size_t change_to_check(const struct comparison *comparison, const struct limit *limit,
                              const char *name)
{
    const struct side *before = &comparison->sides[BEFORE], *after = &comparison->sides[AFTER];
    const struct event_label *old = label_to_check(before, limit, name);
    const struct event_label *new = label_to_check(after, limit, name);
    if (old->source != new->source)
        cli_fail(
            "cannot check %s: it comes from %s in %s but from %s in %s, which count differently",
            limit->text, source_names[old->source], before->path, source_names[new->source],
            after->path);
    return measure_named(&before->merged->report, name);
}

/* A report that was filtered may have a region only as a part of another's path. */
static bool is_measured(const struct report_region *region)
{
    return region && (region->calls || region->wall.total.known);
}

static bool covers(const char *pattern, const struct pair *pair)
{
    if (!pattern)
        return pair->is_total ||
               (is_measured(pair->regions[BEFORE]) && is_measured(pair->regions[AFTER]));
    if (pair->is_total)
        return !*pattern;
    return *pattern && (strcmp(pattern, pair->path) == 0 || fnmatch(pattern, pair->path, 0) == 0);
}

/* A region of a few microseconds varies by more than any limit from one run to the next. */
static bool is_jitter(const struct change *change, const struct change *total)
{
    return strcmp(change->label->unit, "ns") == 0 && change != total && change->runs[BEFORE] &&
           change->runs[AFTER] &&
           fabs(change->runs[AFTER]->mean - change->runs[BEFORE]->mean) <
               JITTER_SHARE * total->runs[BEFORE]->mean;
}

static size_t apply_to(const struct comparison *comparison, const struct limit *limit,
                       struct pair *pair, struct change *change)
{
    for (int i = BEFORE; i <= AFTER; i++)
        if (!change->runs[i])
            cli_fail("cannot check %s: %s has no count of %s for %s%s", limit->text,
                     comparison->sides[i].path, change->label->name,
                     pair->is_total ? "the total" : "the region ", pair->path);
    if (change->exceeded || change_percent(change) <= limit->percent + ROUNDING)
        return 0;
    change->exceeded = limit;
    pair->is_over = true;
    return 1;
}

static size_t apply(struct comparison *comparison, const struct limit *limit)
{
    const char *at = strchrnul(limit->subject, '@'), *pattern = *at ? at + 1 : NULL;
    const char *name =
        arena_format(&comparison->arena, "%.*s", (int)(at - limit->subject), limit->subject);
    size_t position = change_to_check(comparison, limit, name), covered = 0, over = 0;
    const struct change *total = &comparison->pairs[0].changes[position];
    for (size_t i = 0; i < comparison->pair_count; i++) {
        struct pair *pair = &comparison->pairs[i];
        if (!covers(pattern, pair) || (!pattern && is_jitter(&pair->changes[position], total)))
            continue;
        covered++;
        over += apply_to(comparison, limit, pair, &pair->changes[position]);
    }
    if (!covered)
        cli_fail(
            "cannot check %s: no region has that path; write it from the top, as in outer/inner",
            limit->text);
    return over;
}

size_t limits_apply(struct comparison *comparison)
{
    size_t over = 0;
    for (size_t i = 0; i < comparison->limit_count; i++)
        over += apply(comparison, &comparison->limits[i]);
    return over;
}
