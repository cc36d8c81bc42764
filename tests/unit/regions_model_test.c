/*
 * Drives the region tree with random begins, ends and counts, and holds it against a model that is
 * too plain to be wrong: a list of open regions, each charged for everything as it happens.
 */
#include "check.h"
#include "regions/regions.h"

#include <string.h>

enum { NAMES = 6, STEPS = 400, MOST_PATHS = STEPS, PATH_SIZE = 64, SEEDS = 1500 };
/* What is checked: wall time, CPU time, a software count and a grouped count. */
enum { WALL, CPU, SOFTWARE, GROUPED, KINDS };

static const char *const names[NAMES] = {"a",         "ab", "12345678",
                                         "123456789", "",   "a long name of several words"};
static size_t channel_of[KINDS];

struct model_region {
    char path[PATH_SIZE]; /* one letter for each name */
    uint64_t calls, total[KINDS], self[KINDS], min[KINDS], max[KINDS], samples;
};

static struct model {
    struct model_region regions[MOST_PATHS];
    struct model_open {
        struct model_region *region;
        int name;
        bool is_reentry;
        uint64_t counted[KINDS];
    } open[STEPS];
    size_t region_count, open_count;
    bool unmatched[NAMES];
} model;

static struct model_region *model_region(const char *path)
{
    for (size_t i = 0; i < model.region_count; i++)
        if (strcmp(model.regions[i].path, path) == 0)
            return &model.regions[i];
    return NULL;
}

static struct model_open *model_newest(int name)
{
    for (size_t i = model.open_count; i--;)
        if (model.open[i].name == name)
            return &model.open[i];
    return NULL;
}

static const char *model_parent_path(void)
{
    return model.open_count ? model.open[model.open_count - 1].region->path : "";
}

static void model_begin(int name)
{
    struct model_open *same = model_newest(name);
    char path[PATH_SIZE + 1];
    snprintf(path, sizeof path, "%s%c", model_parent_path(), 'A' + name);
    struct model_region *region = same ? same->region : model_region(path);
    if (!region) {
        region = &model.regions[model.region_count++];
        strcpy(region->path, path);
    }
    model.open[model.open_count++] = (struct model_open){region, name, same != NULL, {0}};
}

static void model_end(int name)
{
    struct model_open *open = model_newest(name);
    model.unmatched[name] |= !open;
    if (!open)
        return;
    struct model_region *region = open->region;
    region->calls++;
    for (int k = 0; k < KINDS && !open->is_reentry; k++) {
        region->total[k] += open->counted[k];
        region->min[k] = region->samples ? MIN(region->min[k], open->counted[k]) : open->counted[k];
        region->max[k] = MAX(region->max[k], open->counted[k]);
    }
    region->samples += !open->is_reentry;
    memmove(open, open + 1, (&model.open[--model.open_count] - open) * sizeof *open);
}

static void pass_time(struct regions *regions, uint64_t *ticks)
{
    bool is_noisy = random() % 5 == 0;
    uint64_t wall = random() % 1000, off_cpu = is_noisy ? random() % (wall + 1) : 0;
    uint64_t counted[KINDS] = {wall, wall - off_cpu, is_noisy ? random() % 9 : 0, random() % 5000};
    for (size_t i = 0; i < model.open_count; i++) {
        for (int k = 0; k < KINDS; k++) {
            model.open[i].counted[k] += counted[k];
            model.open[i].region->self[k] += i + 1 == model.open_count ? counted[k] : 0;
        }
    }
    int64_t changes[8] = {[CHANNEL_CPU] = -(int64_t)off_cpu};
    changes[channel_of[SOFTWARE]] = (int64_t)counted[SOFTWARE];
    regions_advance_clock(regions, *ticks += wall);
    if (is_noisy)
        regions_advance_lazy(regions, changes);
    regions_advance_channel(regions, channel_of[GROUPED], (int64_t)counted[GROUPED]);
    regions_skip_clock(regions, *ticks += random() % 100);
}

/* As the markers do it, from a buffer with rubbish after the name. */
static void mark(struct regions *regions, int name, bool is_begin)
{
    char buffer[64];
    memset(buffer, (int)random(), sizeof buffer);
    const char *text = strcpy(buffer + random() % 8, names[name]);
    if (is_begin) {
        model_begin(name);
        if (!regions_try_begin(regions, text, true))
            regions_begin(regions, text, false);
    } else {
        model_end(name);
        if (!regions_try_end(regions, text, true))
            regions_end(regions, text);
    }
}

static void path_of(const struct region *region, char *path)
{
    path[region->depth] = '\0';
    for (; region->parent; region = region->parent)
        for (int name = 0; name < NAMES; name++)
            if (strcmp(name_text(region->name), names[name]) == 0)
                path[region->depth - 1] = (char)('A' + name);
}

static void compare(struct region *region, struct arena *arena)
{
    char path[PATH_SIZE];
    path_of(region, path);
    const struct model_region *expected = model_region(path);
    CHECK(expected);
    CHECK_EQUAL(region_calls(region), expected->calls);
    int64_t total[8] = {0}, self[8] = {0};
    region_add_totals_to(region, total);
    region_add_self_to(region, self);
    region_settle_repeats(&region->channels[channel_of[GROUPED]], arena);
    for (int k = 0; k < KINDS; k++) {
        const struct tally *noisy = &region->channels[channel_of[k]].tally, *quiet = &region->quiet;
        uint64_t quiet_min = k <= CPU                          ? quiet->min
                             : k == SOFTWARE && quiet->samples ? 0
                                                               : UINT64_MAX;
        CHECK_EQUAL(total[channel_of[k]], expected->total[k]);
        CHECK_EQUAL(self[channel_of[k]], expected->self[k]);
        CHECK_EQUAL(MIN(noisy->min, quiet_min), expected->min[k]);
        CHECK_EQUAL(MAX(noisy->max, k <= CPU ? quiet->max : 0), expected->max[k]);
        CHECK_EQUAL(noisy->samples + (k == GROUPED ? 0 : quiet->samples), expected->samples);
    }
}

static void run_seed(unsigned seed)
{
    struct arena arena = {0};
    struct regions regions;
    uint64_t ticks = 0;
    srandom(seed);
    memset(&model, 0, sizeof model);
    CHECK(regions_init(&regions, &arena));
    for (int step = 0; step < STEPS || model.open_count; step++) {
        /* Short of the depth at which paths that repeat a name are folded. */
        bool is_begin = step < STEPS && strlen(model_parent_path()) < 15 && random() % 100 < 48;
        bool ends_newest = !is_begin && model.open_count && random() % 10 >= seed % 10;
        mark(&regions,
             ends_newest ? model.open[model.open_count - 1].name : (int)(random() % NAMES),
             is_begin);
        pass_time(&regions, &ticks);
    }
    CHECK_EQUAL(regions.newest->number, model.region_count);
    for (struct region *region = regions.root->next; region; region = region->next)
        compare(region, &arena);
    for (int name = 0; name < NAMES; name++) {
        const struct name *found = names_find(&regions.names, names[name]);
        CHECK_EQUAL(found && found->was_unmatched, model.unmatched[name]);
    }
    arena_release(&arena);
}

int main(void)
{
    struct arena arena = {0};
    struct event events[] = {{.kind = EVENT_SWITCHES}, {.kind = EVENT_GROUPED}};
    struct event_group group = {.members = (size_t[]){1}, .member_count = 1, .variant_count = 1};
    struct plan plan = {.events = events, .event_count = 2, .groups = &group, .group_count = 1};
    CHECK(channels_build(&arena, &plan, READ_CHOICE_AUTO));
    memcpy(channel_of,
           (size_t[]){CHANNEL_WALL, CHANNEL_CPU, channels.of_event[0], channels.of_event[1]},
           sizeof channel_of);
    for (unsigned seed = 0; seed < SEEDS; seed++)
        run_seed(seed);
    return 0;
}
