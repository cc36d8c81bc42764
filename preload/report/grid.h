/* An aligned table for a terminal. Cells may hold any bytes. */
#pragma once

#include "report/writer.h"

enum { GRID_WIDTH = 120, GRID_CELL_WIDTH = 48 };

struct grid {
    struct writer *writer;
    size_t column_count;
    uint64_t left_aligned; /* a bit for each of the first columns; at first, only column 0 */
    /* The rest is private. */
    struct grid_row *first, *last;
    size_t filled; /* cells in the last row */
};

/* `headings` ends with NULL, and `more_columns` follow them. Without headings, pass NULL. */
struct grid grid_new(struct writer *writer, const char *const *headings, size_t more_columns);

/* Fills the next cell, row by row. The text is not copied. */
void grid_add(struct grid *grid, const char *text);

/* Shows the cell that was added last with that SGR code, such as "31", if the writer has colour. */
void grid_paint(struct grid *grid, const char *code);

/*
 * Writes a blank line and the rows. A column with nothing under its heading is left out. If they
 * do not fit, headings take two lines, and then columns continue in another block below, which
 * repeats the first one.
 */
void grid_write(struct grid *grid);

/* Something to be put in order of size. */
struct ranked {
    uint64_t size;
    size_t position; /* decides between equal sizes */
    const void *item;
};

/* Puts the largest first, without the malloc that qsort may call. */
void rank_by_size(struct ranked *items, size_t count);
