#include "report/grid.h"

#include "report/escape.h"

enum { GAP = 2 };

struct grid_row {
    struct grid_row *next;
    bool is_heading;
    struct cell {
        const char *text, *colour;
    } cells[];
};

static struct grid_row *new_row(const struct grid *grid)
{
    return writer_alloc(grid->writer,
                        sizeof(struct grid_row) + grid->column_count * sizeof(struct cell));
}

struct grid grid_new(struct writer *writer, const char *const *headings, size_t more_columns)
{
    size_t count = 0;
    while (headings && headings[count])
        count++;
    struct grid grid = {.writer = writer, .column_count = count + more_columns, .left_aligned = 1};
    for (size_t i = 0; i < count; i++)
        grid_add(&grid, headings[i]);
    if (grid.first)
        grid.first->is_heading = true;
    return grid;
}

void grid_add(struct grid *grid, const char *text)
{
    if (!grid->last || grid->filled == grid->column_count) {
        struct grid_row *row = new_row(grid);
        if (!row)
            return;
        LIST_APPEND(grid->first, grid->last, row);
        grid->filled = 0;
    }
    grid->last->cells[grid->filled++].text = text;
}

void grid_paint(struct grid *grid, const char *code)
{
    if (grid->last && grid->writer->colour)
        grid->last->cells[grid->filled - 1].colour = code;
}

/* 0 for a column that is left out. */
static size_t column_width(const struct grid *grid, size_t column)
{
    size_t heading = 0, body = 0;
    for (const struct grid_row *row = grid->first; row; row = row->next) {
        size_t *widest = row->is_heading ? &heading : &body;
        size_t width = terminal_width(row->cells[column].text ?: "");
        *widest = MAX(*widest, width);
    }
    size_t limit = grid->writer->unabridged ? SIZE_MAX : GRID_CELL_WIDTH;
    return body || column == 0 ? MIN(MAX(heading, body), limit) : 0;
}

/* Returns the width of all columns together. */
static size_t measure_columns(const struct grid *grid, size_t *widths)
{
    size_t total = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        widths[i] = column_width(grid, i);
        total += widths[i] ? GAP + widths[i] : 0;
    }
    return total;
}

/* The length of the first line if the name is broken near its middle; 0 if it has no joint. */
static size_t best_break(const char *name)
{
    size_t length = strlen(name), best = 0;
    for (size_t at = 2; at + 2 < length; at++)
        if (strchr("-_:.", name[at - 1]) && MAX(at, length - at) < MAX(best, length - best))
            best = at;
    return best;
}

/* Events' names are mostly wider than their figures. */
static void break_headings(struct grid *grid)
{
    struct grid_row *upper = new_row(grid), *lower = grid->first;
    for (size_t i = 0; upper && i < grid->column_count; i++) {
        const char *name = lower->cells[i].text ?: "";
        size_t length = best_break(name);
        if (!length)
            continue;
        upper->cells[i].text = arena_copy_text(grid->writer->scratch, name, length);
        lower->cells[i].text = name + length;
        upper->is_heading = true;
        upper->next = lower;
        grid->first = upper;
    }
}

/* `pending` is padding not written yet, so that no line ends in spaces. Returns the new amount. */
static size_t put_cell(struct out *out, struct cell cell, size_t width, bool left, size_t pending)
{
    if (!cell.text || !*cell.text)
        return pending + width;
    size_t full_width = terminal_width(cell.text);
    for (pending += left ? 0 : width - MIN(full_width, width); pending; pending--)
        out_char(out, ' ');
    if (cell.colour)
        out_format(out, "\033[%sm", cell.colour);
    size_t used = escape_terminal(out, cell.text, width);
    if (cell.colour)
        out_text(out, "\033[m");
    return left || full_width > width ? width - used : 0;
}

static void put_block(const struct grid *grid, const size_t *widths, size_t from, size_t to)
{
    struct out *out = grid->writer->out;
    out_char(out, '\n');
    for (const struct grid_row *row = grid->first; row; row = row->next) {
        size_t pending = 0, blank = 0;
        for (size_t i = 0; i < to; i = i ? i + 1 : from) {
            struct cell cell = row->cells[i];
            if (row->is_heading && grid->writer->colour)
                cell.colour = "1";
            bool left = i < 64 && grid->left_aligned >> i & 1;
            if (widths[i])
                pending = put_cell(out, cell, widths[i], left, pending + GAP);
            blank += widths[i] ? GAP + widths[i] : 0;
        }
        if (pending < blank) /* the upper line of headings may have nothing in this block */
            out_char(out, '\n');
    }
}

void grid_write(struct grid *grid)
{
    size_t *widths = writer_alloc(grid->writer, grid->column_count * sizeof *widths);
    if (!widths || !grid->first)
        return;
    size_t limit = grid->writer->width ?: GRID_WIDTH, from = 1, used = 0;
    if (measure_columns(grid, widths) > limit && grid->first->is_heading) {
        break_headings(grid);
        measure_columns(grid, widths);
    }
    for (size_t i = 1; i < grid->column_count && grid->first->is_heading; i++) {
        if (!widths[i])
            continue;
        if (used && GAP + widths[0] + used + GAP + widths[i] > limit) {
            put_block(grid, widths, from, i);
            from = i;
            used = 0;
        }
        used += GAP + widths[i];
    }
    put_block(grid, widths, from, grid->column_count);
}

static bool goes_after(const struct ranked *a, const struct ranked *b)
{
    return a->size != b->size ? a->size < b->size : a->position > b->position;
}

/* Puts `item` into the heap whose place `at` is free. */
static void sift_down(struct ranked *heap, size_t count, size_t at, struct ranked item)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && goes_after(&heap[child + 1], &heap[child]);
        if (!goes_after(&heap[child], &item))
            break;
        heap[at] = heap[child];
    }
    heap[at] = item;
}

void rank_by_size(struct ranked *items, size_t count)
{
    for (size_t i = count / 2; i--;)
        sift_down(items, count, i, items[i]);
    while (count-- > 1) {
        struct ranked displaced = items[count];
        items[count] = items[0];
        sift_down(items, count, 0, displaced);
    }
}
