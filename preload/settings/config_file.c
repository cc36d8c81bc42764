#include "settings/config_file.h"

#include "base/out.h"
#include "base/sys.h"
#include "base/warnings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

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
    result = data ? sys_call(SYS_read, fd, data, status.st_size) : -ENOMEM;
    if (result < 0)
        return sys_error_text(result);
    if (data && memchr(data, '\0', result))
        return "it is UTF-16 or not text; save it as UTF-8";
    *text = (struct span){data, result};
    return NULL;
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
