#include "read/document.h"

#include "cli.h"
#include "report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_WINDOW = 256 << 10, LARGEST_WINDOW = 1 << 30 };

static const char *const part_names[PART_COUNT] = {
    "schema", "run",         "sequence", "process", "events",  "formulas", "dropped", "warnings",
    "advice", "marker_cost", "counts",   "metrics", "regions", "threads",  "merged"};

/* How each report that we write begins. Nothing inside one reads like this, so it shows where the
 * next one starts after a line that was cut. */
static const char opening[] = "{\"schema\":1,\"run\":";
static const char byte_order_mark[] = "\xef\xbb\xbf";

/* The part of the file that is in memory: `size` bytes at `text`, from the scan's offset on. */
struct window {
    const char *path;
    int fd;
    bool is_copy, is_at_end;
    struct scan *scan;
    char *buffer;
    const char *text;
    size_t size, capacity;
    size_t searched; /* no later report opens within this much of `text` */
};

static uint64_t count_lines(const char *text, const char *end)
{
    uint64_t count = 0;
    for (; (text = memchr(text, '\n', end - text)); text++)
        count++;
    return count;
}

static void advance(struct window *window, const char *to)
{
    window->scan->lines += count_lines(window->text, to);
    window->scan->offset += to - window->text;
    window->size -= to - window->text;
    window->searched -= MIN(window->searched, (size_t)(to - window->text));
    window->text = to;
}

static bool read_more(struct window *window)
{
    if (window->size >= LARGEST_WINDOW) {
        cli_error("%s: one report may have 1 GiB at most; measure fewer regions", window->path);
        return false;
    }
    if (window->size)
        memmove(window->buffer, window->text, window->size);
    if (2 * window->size >= window->capacity) {
        window->capacity = MAX(2 * window->capacity, (size_t)FIRST_WINDOW);
        window->buffer = cli_need(realloc(window->buffer, window->capacity));
    }
    window->text = window->buffer;
    size_t room = window->capacity - window->size;
    ssize_t size =
        pread(window->fd, window->buffer + window->size, room, window->scan->offset + window->size);
    if (size < 0) {
        cli_error("cannot read %s: %s", window->path, strerror(errno));
        return false;
    }
    window->size += size;
    window->is_at_end = (size_t)size < room;
    return true;
}

/* Zeros are what a machine that went down leaves in a file. */
static bool is_filler(char character)
{
    return !character || strchr(" \t\r\n", character);
}

static bool starts_with(const struct window *window, const char *text)
{
    return window->size >= strlen(text) && memcmp(window->text, text, strlen(text)) == 0;
}

static void pass_filler(struct window *window)
{
    if (starts_with(window, byte_order_mark))
        advance(window, window->text + strlen(byte_order_mark));
    const char *at = window->text;
    while (at < window->text + window->size && is_filler(*at))
        at++;
    advance(window, at);
}

static bool reject_foreign(const struct window *window)
{
    static const struct {
        const char *start, *cause;
    } kinds[] = {
        {"pmcinject:", "this is a text report; measure with PMC_FORMAT=json or a .json output"},
        {"run,sequence,", "this is a CSV report; measure with PMC_FORMAT=json or a .json output"},
        {"\x1f\x8b", "this file is compressed; unpack it with gunzip"},
        {"\xff\xfe", "this file is in UTF-16; convert it with iconv -f utf-16 -t utf-8"},
        {"\xfe\xff", "this file is in UTF-16; convert it with iconv -f utf-16 -t utf-8"},
        {"[",
         "a JSON list is not a pmcinject report; if it holds reports, unpack it with jq '.[]'"},
    };
    const char *cause = "not a pmcinject report, which is a JSON object";
    for (size_t i = 0; i < LENGTH_OF(kinds); i++)
        if (starts_with(window, kinds[i].start))
            cause = kinds[i].cause;
    cli_error("%s:%lu: %s", window->path, window->scan->lines + 1, cause);
    return false;
}

static void find_parts(struct document *document, struct cursor *cursor)
{
    struct key key;
    for (cursor_enter(cursor, '{'); cursor_next_member(cursor, &key);) {
        cursor_peek(cursor);
        const char *start = cursor->at;
        cursor_skip(cursor);
        for (size_t i = 0; i < PART_COUNT; i++)
            if (key_is(key, part_names[i])) {
                document->parts[i].start = start - document->text;
                document->parts[i].size = cursor->at - start;
            }
    }
    document->size = cursor->at - document->text;
}

static bool has_our_schema(const struct document *document, struct cursor *cursor)
{
    static const enum part needed[] = {PART_RUN, PART_PROCESS, PART_EVENTS, PART_COUNTS};
    uint64_t schema = document_seek(document, PART_SCHEMA, cursor) ? cursor_count(cursor) : 0;
    if (schema > REPORT_SCHEMA) {
        cli_error("%s: its schema %lu is newer than schema %d, which pmcinject " PMC_VERSION
                  " reads; upgrade pmcinject",
                  document->path, schema, REPORT_SCHEMA);
        return false;
    }
    const char *missing = schema ? NULL : part_names[PART_SCHEMA];
    for (size_t i = 0; i < LENGTH_OF(needed) && !missing; i++)
        if (!document_seek(document, needed[i], cursor))
            missing = part_names[needed[i]];
    if (missing)
        cli_error("%s:%lu: not a pmcinject report: it has no valid \"%s\"", document->path,
                  document->line, missing);
    return !missing;
}

/* Another writer's report is known by its first key at the start of a line. */
static const char *next_opening(struct window *window)
{
    const char *at = window->text + MAX(window->searched, 1), *end = window->text + window->size;
    for (; (at = memmem(at, end - at, opening, strlen("{\"schema\":"))); at++)
        if (at[-1] == '\n' ||
            ((size_t)(end - at) >= strlen(opening) && memcmp(at, opening, strlen(opening)) == 0))
            return at;
    window->searched = window->size - MIN(window->size, strlen(opening));
    return NULL;
}

enum outcome { TAKEN, UNFINISHED, REJECTED };

static enum outcome take_document(struct window *window, struct arena *arena,
                                  document_visitor *visit, void *context)
{
    const char *next = next_opening(window);
    /* Ours ends where the next begins, so there is no need to look through a part of it. */
    if (!next && !window->is_at_end && starts_with(window, opening) &&
        window->size < LARGEST_WINDOW)
        return UNFINISHED;
    const char *limit = next ?: window->text + window->size;
    struct document document = {.path = window->path,
                                .fd = window->is_copy ? window->fd : -1,
                                .offset = window->scan->offset,
                                .line = window->scan->lines + 1,
                                .text = window->text};
    struct cursor cursor = {.at = window->text, .end = limit, .arena = arena};
    while (is_filler(cursor.end[-1]))
        cursor.end--;
    find_parts(&document, &cursor);
    if (cursor.problem_at == cursor.end) {
        if (!next && (!window->is_at_end || window->scan->is_growing))
            return UNFINISHED;
        window->scan->cut_count++;
        advance(window, limit);
        return TAKEN;
    }
    if (!document_check(&document, &cursor) || !has_our_schema(&document, &cursor) ||
        !visit(context, &document))
        return REJECTED;
    window->scan->whole_count++;
    advance(window, window->text + document.size);
    return TAKEN;
}

static bool scan_window(struct window *window, document_visitor *visit, void *context)
{
    for (bool needs_more = true; !needs_more || !window->is_at_end;) {
        if (needs_more && !read_more(window))
            return false;
        pass_filler(window);
        needs_more = window->size == 0 || (window->size < sizeof opening && !window->is_at_end);
        if (needs_more)
            continue;
        if (*window->text != '{')
            return reject_foreign(window);
        struct arena arena = {0};
        enum outcome outcome = take_document(window, &arena, visit, context);
        arena_release(&arena);
        if (outcome == REJECTED)
            return false;
        needs_more = outcome == UNFINISHED;
    }
    return true;
}

/* Merging reads each report twice, which a pipe does not allow. Returns the copy, or -1. */
static int copy_of_stream(int stream)
{
    static char buffer[1 << 16];
    FILE *copy = tmpfile();
    if (!copy)
        return -1;
    ssize_t size;
    while ((size = read(stream, buffer, sizeof buffer)) > 0 && fwrite(buffer, size, 1, copy))
        continue;
    int fd = size == 0 && fflush(copy) == 0 ? dup(fileno(copy)) : -1;
    fclose(copy);
    return fd;
}

static bool open_window(struct window *window)
{
    bool is_input = strcmp(window->path, "-") == 0;
    int fd = is_input ? dup(STDIN_FILENO) : open(window->path, O_RDONLY | O_CLOEXEC);
    struct stat file = {0};
    if (fd >= 0 && !is_input && fstat(fd, &file) == 0 && !S_ISREG(file.st_mode) &&
        !S_ISFIFO(file.st_mode)) {
        cli_error("%s: not a report: it is neither a regular file nor a pipe", window->path);
        close(fd);
        return false;
    }
    window->is_copy = fd >= 0 && !S_ISREG(file.st_mode);
    window->fd = window->is_copy ? copy_of_stream(fd) : fd;
    if (window->fd < 0)
        cli_error("cannot read %s: %s", window->path, strerror(errno));
    if (window->is_copy)
        close(fd);
    return window->fd >= 0;
}

bool documents_scan(const char *path, struct scan *scan, document_visitor *visit, void *context)
{
    struct window window = {.path = path, .scan = scan};
    if (!open_window(&window))
        return false;
    bool is_read = scan_window(&window, visit, context);
    free(window.buffer);
    if (!window.is_copy)
        close(window.fd);
    if (!is_read || scan->whole_count || scan->is_growing)
        return is_read;
    cli_error("%s: %s", path,
              scan->cut_count ? "the file is truncated: it ends in the middle of its report"
                              : "the file is empty: no report was written to it");
    return false;
}

bool document_reload(struct document *document, struct arena *arena)
{
    char *text = CLI_NEW(arena, char, document->size);
    int fd = document->fd >= 0 ? document->fd : open(document->path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : pread(fd, text, document->size, document->offset);
    bool is_same = size == document->size && text[0] == '{' && text[size - 1] == '}';
    if (!is_same)
        cli_error("cannot read %s: %s", document->path,
                  size < 0 ? strerror(errno) : "it changed while it was being read; try again");
    if (fd >= 0 && fd != document->fd)
        close(fd);
    document->text = text;
    return is_same;
}

bool document_seek(const struct document *document, enum part part, struct cursor *cursor)
{
    if (cursor->problem || !document->parts[part].size)
        return false;
    cursor->at = document->text + document->parts[part].start;
    cursor->end = cursor->at + document->parts[part].size;
    return !cursor_null(cursor);
}

bool document_check(const struct document *document, const struct cursor *cursor)
{
    if (cursor->problem)
        cli_error("%s:%lu: not a valid report: %s", document->path,
                  document->line + count_lines(document->text, cursor->problem_at),
                  cursor->problem);
    return !cursor->problem;
}
