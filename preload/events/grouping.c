#include "events/grouping.h"

#include "base/macros.h"
#include "base/warnings.h"
#include "events/probe.h"

/* Trying only the newest groups keeps the number of probes linear in the number of events. */
enum { GROUPS_TRIED = 4 };

/* Events start as groups of one, which are then joined. A group is a list headed by its leader. */
struct node {
    struct candidate *candidate;
    struct node *leader, *next;
};

struct packer {
    struct machine *machine;
    struct node *nodes, *end;
};

/* Events can share a group only if this is the same. */
static uint64_t family_of(const struct node *node)
{
    uint32_t type = candidate_attr(node->candidate)->type;
    if (node->candidate->cores)
        return (uint64_t)node->candidate->cores << 32;
    return type == PERF_TYPE_TRACEPOINT ? PERF_TYPE_SOFTWARE : type;
}

static bool is_grouped(const struct node *node)
{
    return node->candidate->event.kind == EVENT_GROUPED;
}

static bool is_leader(const struct node *node)
{
    return is_grouped(node) && node->leader == node;
}

/* Adds a group's events to `members`. Returns the new count, which may exceed what is stored. */
static size_t gather(struct candidate **members, size_t count, const struct node *leader)
{
    for (; leader; leader = leader->next, count++)
        if (count < MAX_GROUP_SIZE)
            members[count] = leader->candidate;
    return count;
}

static bool fits(struct packer *packer, const struct node *leader, struct candidate **members,
                 size_t count)
{
    return count <= MAX_GROUP_SIZE && (count == 1 || family_of(leader) == PERF_TYPE_SOFTWARE ||
                                       probe_group(packer->machine, members, count));
}

static void join(struct node *leader, struct node *other)
{
    struct node *last = leader;
    while (last->next)
        last = last->next;
    for (last->next = other; other; other = other->next)
        other->leader = leader;
}

/* Joins the groups of two events of one family if they fit. The earlier leader stays one. */
static bool try_join(struct packer *packer, struct node *a, struct node *b)
{
    struct node *first = MIN(a->leader, b->leader), *second = MAX(a->leader, b->leader);
    struct candidate *members[MAX_GROUP_SIZE];
    if (first == second)
        return true;
    if (!fits(packer, first, members, gather(members, gather(members, 0, first), second)))
        return false;
    join(first, second);
    return true;
}

static bool can_share(const struct node *a, const struct node *b)
{
    return is_grouped(a) && is_grouped(b) && family_of(a) == family_of(b);
}

static bool is_slots(const struct node *node)
{
    const struct perf_event_attr *attr = candidate_attr(node->candidate);
    return attr->type == PERF_TYPE_RAW && attr->config == INTEL_SLOTS_CONFIG;
}

static bool has_topdown_shares(const struct node *leader)
{
    while (leader && !candidate_needs_slots(leader->candidate))
        leader = leader->next;
    return leader;
}

/* `slots` must stay their leader, so nothing else joins this group afterwards. */
static void join_topdown_shares(struct packer *packer)
{
    struct node *slots = NULL;
    for (struct node *node = packer->nodes; node < packer->end; node++) {
        if (is_slots(node))
            slots = node;
        else if (slots && candidate_needs_slots(node->candidate))
            try_join(packer, slots, node);
    }
}

static bool can_join(const struct node *a, const struct node *b)
{
    return can_share(a, b) && !has_topdown_shares(a->leader) && !has_topdown_shares(b->leader);
}

/* The usual case takes one probe: all hardware events fit together. */
static void join_all_hardware(struct packer *packer)
{
    struct candidate *members[MAX_GROUP_SIZE];
    struct node *first = packer->nodes;
    size_t count = 0;
    while (first < packer->end && !first->candidate->cores)
        first++;
    for (struct node *node = first; node < packer->end; node++)
        if (can_join(first, node))
            count = gather(members, count, node);
    if (count < 2 || !fits(packer, first, members, count))
        return;
    for (struct node *node = first + 1; node < packer->end; node++)
        if (can_join(first, node))
            join(first, node);
}

static void join_braces(struct packer *packer)
{
    unsigned highest = 0;
    for (struct node *node = packer->nodes; node < packer->end; node++)
        highest = MAX(highest, node->candidate->braces);
    struct node **latest = ARENA_NEW(packer->machine->arena, struct node *, highest + 1);
    for (struct node *node = packer->nodes; latest && node < packer->end; node++) {
        if (!node->candidate->braces || !node->candidate->cores)
            continue;
        struct node *previous = latest[node->candidate->braces];
        if (previous && can_join(previous, node) && !try_join(packer, previous, node))
            warning_add("%s does not fit on the counters with the events before it in its {...}, "
                        "so they take turns; put fewer events in the braces",
                        node->candidate->event.label.name);
        latest[node->candidate->braces] = node;
    }
}

static void join_inputs(struct packer *packer, const struct metric *metric)
{
    struct node *previous = NULL;
    for (struct node *node = packer->nodes; node < packer->end; node++) {
        if (!node->candidate->cores || !metric_uses(metric, node - packer->nodes))
            continue;
        if (previous && can_join(previous, node))
            try_join(packer, previous, node);
        previous = node;
    }
}

static void join_the_rest(struct packer *packer)
{
    for (struct node *node = packer->nodes; node < packer->end; node++) {
        int tried = 0;
        for (struct node *other = node; other > packer->nodes && is_leader(node);) {
            other--;
            if (is_leader(other) && can_join(other, node) && !try_join(packer, other, node) &&
                ++tried == GROUPS_TRIED)
                break;
        }
    }
}

static struct event_group describe(struct packer *packer, const struct node *leader,
                                   size_t *members)
{
    unsigned cores = leader->candidate->cores;
    struct event_group group = {
        .members = members,
        .variant_count = cores ? __builtin_popcount(cores) : 1,
        /* In user space, the shares read as packed fractions and not as counts. */
        .on_core_pmu = cores && !has_topdown_shares(leader),
        .on_some_cores_only = leader->candidate->is_partial};
    for (const struct node *node = leader; node; node = node->next)
        members[group.member_count++] = node - packer->nodes;
    return group;
}

void grouping_build(struct plan *plan, struct machine *machine, struct candidate *const *candidates)
{
    struct node *nodes = ARENA_NEW(machine->arena, struct node, plan->event_count);
    size_t *members = ARENA_NEW(machine->arena, size_t, plan->event_count);
    plan->groups = ARENA_NEW(machine->arena, struct event_group, plan->event_count);
    if (!nodes || !members || !plan->groups)
        return;
    struct packer packer = {machine, nodes, nodes + plan->event_count};
    for (size_t i = 0; i < plan->event_count; i++)
        nodes[i] = (struct node){.candidate = candidates[i], .leader = &nodes[i]};
    join_topdown_shares(&packer);
    join_all_hardware(&packer);
    join_braces(&packer);
    for (size_t i = 0; i < plan->metric_count; i++)
        join_inputs(&packer, &plan->metrics[i]);
    join_the_rest(&packer);
    for (struct node *node = nodes; node < packer.end; node++) {
        if (is_leader(node)) {
            plan->groups[plan->group_count] = describe(&packer, node, members);
            members += plan->groups[plan->group_count++].member_count;
        }
    }
}
