/* Notes where each report is and whose it is, and loads one when its turn comes. */
#include "cli.h"
#include "merge/state.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

const char *merge_copy_text(struct merge *merge, const char *text)
{
    return text ? cli_need(arena_copy_text(&merge->arena, text, strlen(text))) : NULL;
}

struct merge *merge_new(void)
{
    struct merge *merge = cli_need(calloc(1, sizeof *merge));
    merge->arena.wants_huge_pages = true;
    return merge;
}

size_t merge_image_count(const struct merge *merge)
{
    return merge->entries_by_image.count;
}

static struct entry *add_entry(struct merge *merge, const struct image *image)
{
    struct entry *entry = CLI_NEW(&merge->arena, struct entry, 1);
    *entry = (struct entry){.image = *image, .position = merge->entry_count};
    merge->entries = array_grow(merge->entries, merge->entry_count, sizeof *merge->entries);
    return merge->entries[merge->entry_count++] = entry;
}

static bool is_entry_of(const void *entry, const void *image)
{
    return image_is_same(&((const struct entry *)entry)->image, image);
}

static struct entry *entry_of(struct merge *merge, const struct image *image)
{
    uint64_t hash = image_hash(image);
    struct entry *entry = table_find(&merge->entries_by_image, hash, is_entry_of, image);
    if (!entry)
        table_add(&merge->entries_by_image, &merge->arena, hash, entry = add_entry(merge, image));
    return entry;
}

static bool refuse_twice(const char *merged_path, const char *other_path)
{
    cli_error("%s is a merged report that already holds a process of %s; give only one of them",
              merged_path, other_path);
    return false;
}

static bool add_record(struct merge *merge, const char *run, struct record *record)
{
    /* Inside a Slurm job even the launcher has a rank variable. */
    if (record->process.rank >= 0 && process_is_launcher(&record->process))
        record->process.rank = -1;
    struct entry *entry = entry_of(merge, &(struct image){.run = run, .process = record->process});
    if (entry->listed_in)
        return refuse_twice(entry->listed_in, record->document.path);
    struct record *best = entry->record;
    if (best && best->sequence == record->sequence) {
        merge_warn(merge, "%s repeats a report of %s, which is counted once", record->document.path,
                   best->document.path);
        return true;
    }
    struct record **link =
        best && best->sequence > record->sequence ? &best->earlier : &entry->record;
    record->earlier = *link;
    *link = record;
    entry->record_count++;
    entry->image.process = entry->record->process;
    return true;
}

static bool add_listed_image(struct merge *merge, struct cursor *cursor, const char *path)
{
    json_t *object = cursor_json(cursor);
    struct image image = {.run = member_text(cursor, object, "run", "")};
    parse_process(cursor, object, &image.process);
    json_decref(object);
    if (cursor->problem)
        return true;
    struct entry *entry = entry_of(merge, &image);
    if (entry->listed_in || entry->record)
        return refuse_twice(path, entry->listed_in ?: entry->record->document.path);
    entry->listed_in = path;
    return true;
}

static bool add_merged_record(struct merge *merge, struct cursor *cursor, const char *run,
                              struct record *record)
{
    struct entry *entry = add_entry(merge, &(struct image){.run = run, .process = record->process});
    entry->record = record;
    entry->image.process.rank = -1;
    entry->record_count = entry->run_count = 1;
    struct key key;
    for (cursor_enter(cursor, '{'); cursor_next_member(cursor, &key);)
        if (key_is(key, "runs")) {
            entry->run_count = cursor_count(cursor) ?: 1;
        } else if (key_is(key, "cut_reports")) {
            merge->cut_count += cursor_count(cursor);
        } else if (key_is(key, "processes")) {
            for (cursor_enter(cursor, '['); cursor_next_element(cursor);)
                if (!add_listed_image(merge, cursor, record->document.path))
                    return false;
        } else {
            cursor_skip(cursor);
        }
    for (size_t i = entry->position + 1; i < merge->entry_count; i++)
        merge->entries[i]->is_in_repeats = entry->run_count > 1;
    return true;
}

static bool note_document(void *context, const struct document *document)
{
    struct merge *merge = context;
    struct cursor cursor = {.arena = &merge->arena};
    struct report report = {0};
    parse_identity(&cursor, document, &report);
    struct record *record = CLI_NEW(&merge->arena, struct record, 1);
    *record = (struct record){*document, union_map(merge, &cursor, document), report.sequence,
                              report.process, NULL};
    record->document.text = NULL;
    if (!document_check(document, &cursor))
        return false;
    if (!document_seek(document, PART_MERGED, &cursor))
        return add_record(merge, report.run, record);
    return add_merged_record(merge, &cursor, report.run, record) &&
           document_check(document, &cursor);
}

static bool add_file(struct merge *merge, const char *path)
{
    struct scan scan = {0};
    if (!documents_scan(merge_copy_text(merge, path), &scan, note_document, merge))
        return false;
    if (scan.cut_count) {
        const char *text = arena_format(
            &merge->arena, "%s is truncated: only its %zu whole reports of %zu are used", path,
            scan.whole_count, scan.whole_count + scan.cut_count);
        cli_error("%s", text);
        merge_warn(merge, "%s", text);
    }
    merge->cut_count += scan.cut_count;
    return true;
}

static int is_report_name(const struct dirent *file)
{
    return fnmatch("*.json?(l)", file->d_name, FNM_EXTMATCH | FNM_PERIOD | FNM_CASEFOLD) == 0;
}

static bool add_folder(struct merge *merge, const char *path)
{
    struct dirent **files;
    int count = scandir(path, &files, is_report_name, versionsort);
    if (count < 0) {
        cli_error("cannot read %s: %s", path, strerror(errno));
        return false;
    }
    if (count == 0)
        cli_error("%s: this folder has no .json or .jsonl file", path);
    bool all_added = count > 0;
    for (int i = 0; i < count; i++) {
        all_added &= add_file(merge, arena_format(&merge->arena, "%s/%s", path, files[i]->d_name));
        free(files[i]);
    }
    free(files);
    return all_added;
}

bool merge_add(struct merge *merge, const char *path)
{
    struct stat file;
    return (stat(path, &file) == 0 && S_ISDIR(file.st_mode) ? add_folder : add_file)(merge, path);
}

static void read_partial(struct cursor *cursor, const struct event_map *map, bool *is_partial)
{
    for (cursor_enter(cursor, '['); cursor_next_element(cursor);) {
        const char *name = cursor_text(cursor);
        for (size_t i = 0; i < map->count; i++)
            is_partial[event_map_slot(map, i)] |= strcmp(map->events[i].name, name) == 0;
    }
}

static void read_merged_part(struct cursor *cursor, const struct event_map *map,
                             struct merged *loaded)
{
    struct key key;
    for (cursor_enter(cursor, '{'); cursor_next_member(cursor, &key);)
        if (cursor_null(cursor))
            continue;
        else if (key_is(key, "programs"))
            loaded->programs = rows_read_threads(cursor, map, loaded->report.event_count);
        else if (key_is(key, "ranks"))
            rows_read_spread(cursor, map, loaded->ranks.totals, &loaded->ranks.regions);
        else if (key_is(key, "repeats"))
            rows_read_spread(cursor, map, loaded->repeats.totals, &loaded->repeats.regions);
        else if (key_is(key, "partial"))
            read_partial(cursor, map, loaded->is_partial);
        else
            cursor_skip(cursor);
}

bool record_load(const struct merge *merge, const struct record *record, struct arena *arena,
                 struct merged *loaded)
{
    size_t event_count = merge->all.event_count;
    *loaded = (struct merged){.report = {.process = record->process, .event_count = event_count},
                              .ranks = spread_new(arena, event_count),
                              .repeats = spread_new(arena, event_count),
                              .is_partial = CLI_NEW(arena, bool, event_count)};
    struct document document = record->document;
    struct cursor cursor = {.arena = arena};
    if (!document_reload(&document, arena))
        return false;
    parse_body(&cursor, &document, record->map, &loaded->report);
    if (document_seek(&document, PART_MERGED, &cursor))
        read_merged_part(&cursor, record->map, loaded);
    if (arena->exhausted)
        cli_need(NULL);
    return document_check(&document, &cursor);
}
