#include "support.h"

#include "read/parse.h"

#include <assert.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

static void walk(struct cursor *cursor, const json_t *expected);

static void walk_compound(struct cursor *cursor, const json_t *expected)
{
    size_t count = 0;
    if (json_is_array(expected))
        for (cursor_enter(cursor, '['); cursor_next_element(cursor); count++)
            walk(cursor, json_array_get(expected, count));
    struct key key;
    if (json_is_object(expected))
        for (cursor_enter(cursor, '{'); cursor_next_member(cursor, &key); count++)
            walk(cursor, json_object_getn(expected, key.text, key.length));
    assert(count == json_array_size(expected) + json_object_size(expected));
}

/* Whatever jansson reads, the cursor reads alike. */
static void walk(struct cursor *cursor, const json_t *expected)
{
    double number = json_number_value(expected);
    assert(expected);
    if (json_is_array(expected) || json_is_object(expected))
        walk_compound(cursor, expected);
    else if (json_is_string(expected))
        assert(strcmp(cursor_text(cursor), json_string_value(expected)) == 0);
    else if (json_is_integer(expected) && number >= 0)
        assert(cursor_count(cursor) == (uint64_t)json_integer_value(expected));
    else if (json_is_real(expected) && number >= 0 && number < 0x1p64)
        assert(fabs(cursor_real(cursor) - number) <= 1e-15 * number);
    else
        cursor_skip(cursor);
    assert(!cursor->problem);
}

static bool parse(void *arena, const struct document *found)
{
    struct document document = *found;
    struct cursor cursor = {.arena = arena};
    struct report report = {0};
    assert(document_reload(&document, arena)); /* into memory of just its size */
    parse_identity(&cursor, &document, &report);
    struct event_map map = parse_events(&cursor, &document, &report);
    parse_body(&cursor, &document, &map, &report);
    return document_check(&document, &cursor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = fuzz_arena(NULL, 0);
    const char *text = (const char *)data;
    json_t *expected = json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL);
    if (expected && !memchr(text, '\0', size)) /* jansson overlooks a zero after a number */
        walk(&(struct cursor){.at = text, .end = text + size, .arena = &arena}, expected);
    json_decref(expected);

    char path[32];
    int fd = memfd_create("report", 0);
    assert(write(fd, data, size) == (ssize_t)size);
    documents_scan(format_into(path, sizeof path, "/proc/self/fd/%d", fd), &(struct scan){0}, parse,
                   &arena);
    close(fd);
    arena_release(&arena);
    return 0;
}
