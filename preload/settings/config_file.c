#include "settings/config_file.h"

#include "base/out.h"
#include "base/sys.h"
#include "base/warnings.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIZE_LIMIT = 1 << 20 };

/* A relative folder is ignored, as XDG asks: it would let the working folder choose settings. */
static const char *default_path(struct arena *arena)
{
    const char *config = secure_getenv("XDG_CONFIG_HOME"), *home = secure_getenv("HOME");
    if (config && config[0] == '/')
        return arena_format(arena, "%s/pmcinject/pmcinject.ini", config);
    if (home && home[0] == '/')
        return arena_format(arena, "%s/.config/pmcinject/pmcinject.ini", home);
    return NULL;
}

/* Text that is pasted from a web page brings no-break spaces along. Returns the new length. */
static size_t plain_spaces(char *text, size_t length)
{
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        bool is_space = text[i] == '\xc2' && i + 1 < length && text[i + 1] == '\xa0';
        text[kept++] = is_space ? ' ' : text[i];
        i += is_space;
    }
    return kept;
}

/* Returns NULL, or why the file is of no use. */
static const char *read_text(struct arena *arena, int fd, struct span *text)
{
    struct stat status;
    long result = sys_call(SYS_fstat, fd, &status);
    if (result < 0)
        return sys_error_text(result);
    if (S_ISCHR(status.st_mode)) /* /dev/null, to switch the default file off */
        return NULL;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "it is a folder; name the file in it"
                                       : "it is a pipe, and every process must read it; use a file";
    if (status.st_size > SIZE_LIMIT)
        return "it is larger than the limit of 1 MB";
    char *data = arena_alloc(arena, status.st_size);
    if (!data)
        return sys_error_text(ENOMEM);
    result = sys_call(SYS_read, fd, data, status.st_size);
    if (result < 0)
        return sys_error_text(result);
    if (memchr(data, '\0', result))
        return "it is UTF-16 or not text; save it as UTF-8";
    *text = (struct span){data, plain_spaces(data, result)};
    return NULL;
}

/* Lets descendants find the file from any working folder. Not setenv, which allocates. */
static void make_absolute(const char *relative)
{
    static char variable[PATH_MAX] = "";
    const size_t prefix = strlen(format_into(variable, sizeof variable, "PMC_CONFIG="));
    long size = sys_call(SYS_getcwd, variable + prefix, sizeof variable - prefix);
    if (size <= 0 || prefix + size + strlen(relative) >= sizeof variable)
        return;
    format_into(variable + prefix + size - 1, strlen(relative) + 2, "/%s", relative);
    for (char **entry = environ; *entry; entry++)
        if (*entry + prefix == relative)
            *entry = variable;
}

struct config_file config_file_load(struct arena *arena)
{
    const char *named = secure_getenv("PMC_CONFIG");
    bool is_named = named && named[0];
    struct config_file file = {.path = is_named ? named : default_path(arena)};
    if (!file.path)
        return file;
    long fd =
        sys_call(SYS_openat, AT_FDCWD, file.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    /* After su or setpriv, HOME may well be a folder that this user cannot enter. */
    if (fd < 0 && !is_named &&
        (fd == -ENOENT || sys_call(SYS_faccessat, AT_FDCWD, file.path, F_OK) < 0))
        return file;
    if (fd >= 0 && file.path[0] != '/')
        make_absolute(file.path);
    struct span text = {0};
    const char *problem = fd < 0 ? sys_error_text(fd) : read_text(arena, (int)fd, &text);
    if (fd >= 0)
        sys_call(SYS_close, fd);
    if (problem)
        warning_add("the settings file %s is ignored: %s", file.path, problem);
    else if (text.length)
        file.entries = ini_text_parse(arena, text, file.path);
    return file;
}
