/* The text report's region tree. */
#include "report/figures.h"
#include "report/text.h"

enum { REGION_LIMIT = 30 };

/* A region, in a list that has parents before their children. */
struct candidate {
    const struct report_region *region;
    struct candidate *parent;
    bool is_chosen;
};

static void list_candidates(const struct report_tree *tree, struct candidate *candidates,
                            struct ranked *ranking)
{
    struct candidate *parent = NULL;
    size_t i = 0;
    report_tree_foreach (region, tree) {
        while (parent && parent->region != region->parent)
            parent = parent->parent;
        candidates[i] = (struct candidate){.region = region, .parent = parent};
        ranking[i] = (struct ranked){region->wall.total.value, i, NULL};
        parent = &candidates[i++];
    }
}

/* Chooses it with its ancestors, if there is room for all. Returns how many that added. */
static size_t choose(struct candidate *candidate, size_t room)
{
    size_t needed = 0;
    for (struct candidate *up = candidate; up && !up->is_chosen; up = up->parent)
        if (++needed > room)
            return 0;
    for (struct candidate *up = candidate; up && !up->is_chosen; up = up->parent)
        up->is_chosen = true;
    return needed;
}

size_t text_choose_regions(struct writer *writer, const struct report_tree *tree, size_t limit,
                           const struct report_region ***chosen)
{
    size_t total = tree->region_count, count = 0;
    struct candidate *candidates = writer_alloc(writer, total * sizeof *candidates);
    struct ranked *ranking = writer_alloc(writer, total * sizeof *ranking);
    *chosen = writer_alloc(writer, MIN(total, limit) * sizeof **chosen);
    if (!candidates || !ranking || !*chosen)
        return 0;
    list_candidates(tree, candidates, ranking);
    rank_by_size(ranking, total);
    for (size_t i = 0; i < total && count < limit; i++)
        count += choose(&candidates[ranking[i].position], limit - count);
    for (size_t i = 0, next = 0; i < total; i++)
        if (candidates[i].is_chosen)
            (*chosen)[next++] = candidates[i].region;
    return count;
}

static const struct report_region *find_path(const struct report_tree *tree,
                                             const char *const *path, size_t depth)
{
    const struct report_region *region = NULL;
    for (size_t i = 0; i <= depth && (region || i == 0); i++)
        region = report_tree_find(tree, region, path[i]);
    return region;
}

/* How many threads ran the region, and the wall time of the slowest over their mean. */
static void add_imbalance(struct grid *grid, const struct report_region *region)
{
    struct writer *writer = grid->writer;
    const char *const *path = writer_path(writer, region);
    uint64_t threads = 0, sum = 0, slowest = 0;
    bool is_known = true;
    for (const struct report_thread *row = writer->report->threads; row && path; row = row->next) {
        const struct report_region *own =
            row->regions.first ? find_path(&row->regions, path, region->depth) : NULL;
        if (!own)
            continue;
        is_known &= row->thread_count <= 1; /* a folded row has lost who did what */
        threads++;
        sum += own->wall.total.value;
        slowest = MAX(slowest, own->wall.total.value);
    }
    bool is_shown = is_known && threads > 1 && sum;
    grid_add(grid, is_shown ? figure_exact(writer, threads) : "");
    grid_add(grid, is_shown ? arena_format(writer->scratch, "%.2fx",
                                           (double)slowest * (double)threads / (double)sum)
                            : "");
}

static void add_region(struct grid *grid, const struct report_region *region, bool show_self)
{
    struct writer *writer = grid->writer;
    const struct stats *wall = &region->wall;
    struct distribution calls = writer_distribution(writer, wall);
    bool has_spread = wall->samples > 1;
    grid_add(grid, figure_region_name(writer, region));
    grid_add(grid, figure_amount(writer, (double)region->calls, ""));
    grid_add(grid, figure_count(writer, &wall->total, "ns"));
    grid_add(grid,
             show_self && wall->total.known ? figure_amount(writer, (double)wall->self, "ns") : "");
    grid_add(grid, has_spread ? figure_amount(writer, wall->mean, "ns") : "");
    grid_add(grid, has_spread && calls.has_percentiles
                       ? figure_amount(writer, (double)calls.p99, "ns")
                       : "");
    add_imbalance(grid, region);
    figures_add_region(grid, region);
}

void text_write_regions(struct writer *writer)
{
    static const char *const headings[] = {"region", "calls",   "wall",      "self", "mean",
                                           "p99",    "threads", "imbalance", NULL};
    const struct report *report = writer->report;
    if (!report->regions.first)
        return;
    const struct report_region **chosen;
    size_t count = text_choose_regions(writer, &report->regions,
                                       text_row_limit(writer, REGION_LIMIT), &chosen);
    struct grid grid = figures_new_grid(writer, headings);
    bool any_nest = false;
    for (size_t i = 0; i < count; i++)
        any_nest |= chosen[i]->first_child != NULL;
    for (size_t i = 0; i < count; i++)
        add_region(&grid, chosen[i], any_nest);
    grid_write(&grid);
    text_write_left_out(writer, report->regions.region_count - count, "shorter region");
}
