#include "run/workspace.h"

#include "cli.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY_NAME "libpmcinject.so"

static char folder[PATH_MAX];
static bool is_kept;

/* Beside the command in a build tree, else where `make install` and packages put it. */
static const char *find_library(struct arena *arena)
{
    char command[PATH_MAX], path[PATH_MAX];
    if (!realpath("/proc/self/exe", command))
        cli_fail("cannot find " LIBRARY_NAME " without /proc: %s", strerror(errno));
    const char *home = dirname(command);
    const char *multiarch =
        arena_format(arena, "../lib/%s-linux-gnu", (char *)getauxval(AT_PLATFORM));
    const char *places[] = {".", multiarch, "../lib64", "../lib"};
    for (size_t i = 0; i < LENGTH_OF(places); i++)
        if (realpath(arena_format(arena, "%s/%s/" LIBRARY_NAME, home, places[i]), path))
            return arena_format(arena, "%s", path);
    cli_fail("cannot find " LIBRARY_NAME
             " in %s or in ../lib from there; copy it beside the command",
             home);
}

static void make_folder(struct arena *arena)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *made = mkdtemp((char *)arena_format(arena, "%s/pmcinject-XXXXXX", parent));
    if (!made || !realpath(made, folder))
        cli_fail("cannot make a folder in %s: %s; set TMPDIR to another", parent, strerror(errno));
    atexit(workspace_close);
    if (strpbrk(folder, "%\n"))
        cli_fail("PMC_OUTPUT cannot name a file in %s; set TMPDIR to a folder without %%", parent);
}

/* LD_PRELOAD is split at spaces and colons, and has no way to quote them. */
static const char *preloadable(const char *library, struct arena *arena)
{
    if (!strpbrk(library, " :"))
        return library;
    const char *link = arena_format(arena, "%s/" LIBRARY_NAME, folder);
    if (strpbrk(link, " :") || symlink(library, link) != 0)
        cli_fail("LD_PRELOAD cannot name %s; move it to a path without spaces or colons", library);
    return link;
}

void workspace_open(struct workspace *workspace, struct arena *arena)
{
    workspace->library = find_library(arena);
    make_folder(arena);
    workspace->folder = folder;
    const char *ours = preloadable(workspace->library, arena), *theirs = getenv("LD_PRELOAD");
    /* Last, since a sanitizer's runtime insists on being first. A second copy would count twice. */
    workspace->preload = !theirs || !*theirs ? ours
                         : strstr(theirs, LIBRARY_NAME)
                             ? theirs
                             : arena_format(arena, "%s:%s", theirs, ours);
}

const char *workspace_new_file(const char *id, struct arena *arena)
{
    const char *path = arena_format(arena, "%s/%s.jsonl", folder, id);
    if (mknod(path, S_IFREG, 0) != 0 || chmod(path, DEFFILEMODE) != 0 ||
        chmod(folder, S_IRWXU | S_IXGRP | S_IXOTH) != 0)
        cli_fail("cannot make %s: %s; set TMPDIR to another folder", path, strerror(errno));
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void workspace_keep(void)
{
    is_kept = true;
}

void workspace_close(void)
{
    if (*folder && !is_kept)
        nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    *folder = '\0';
}
