#include "output/names.h"

#include <limits.h>
#include <unistd.h>

static bool has_field(const char *pattern, char field)
{
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == field)
            return true;
    return false;
}

/* False if there is no such field. */
static bool put_field(struct out *out, char field, const struct report_process *process)
{
    if (field == 'p')
        out_u64(out, process->pid);
    else if (field == 'e')
        out_text(out, basename(process->command[0] ?: ""));
    else if (field == 'h')
        out_text(out, process->host);
    else if (field == 'r' && process->rank >= 0)
        out_u64(out, process->rank);
    else if (field == 'r')
        out_text(out, "none");
    else if (field == '%')
        out_char(out, '%');
    else
        return false;
    return true;
}

const char *name_expand(struct arena *arena, const char *pattern, const struct run *run,
                        const struct report_process *process)
{
    char path[PATH_MAX]; /* a name that fills it is too long for the kernel, as it should be */
    struct out out = {.data = path, .capacity = sizeof path};
    if (*run->folder)
        out_format(&out, "%s/", strcmp(run->folder, "/") ? run->folder : "");
    for (const char *at = pattern; *at; at++) {
        if (*at == '%' && put_field(&out, at[1], process))
            at++;
        else
            out_char(&out, *at);
    }
    return arena_format(arena, "%.*s", (int)out.used, path);
}

const char *name_for_report(struct arena *arena, const char *pattern, const char *expanded,
                            const struct report_process *process)
{
    char label[64] = "";
    struct out out = {.data = label, .capacity = sizeof label - 1};
    bool is_exec = process->ended == ENDED_EXEC, has_pid = has_field(pattern, 'p');
    if (process->rank >= 0 && !has_pid && !has_field(pattern, 'r'))
        out_format(&out, ".rank%d", process->rank);
    if (process->is_secondary && !has_pid)
        out_format(&out, ".%d", process->pid);
    if (is_exec)
        out_text(&out, ".exec");
    return name_with_label(arena, expanded, label);
}

int name_as_descriptor(const char *path)
{
    static const char folders[][16] = {"/dev/fd/", "/proc/self/fd/"};
    if (strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    const char *digit = basename(path);
    size_t length = strlen(digit);
    if (length == 0 || length > 9 || strspn(digit, "0123456789") != length)
        return -1;
    int number = 0;
    for (; *digit; digit++)
        number = 10 * number + (*digit - '0');
    for (size_t i = 0; i < LENGTH_OF(folders); i++)
        if (strncmp(path, folders[i], strlen(folders[i])) == 0)
            return number;
    return -1;
}

const char *name_with_label(struct arena *arena, const char *path, const char *label)
{
    const char *name = basename(path), *ending = strrchr(name, '.');
    if (!ending || ending == name)
        ending = strchr(name, '\0');
    return arena_format(arena, "%.*s%s%s", (int)(ending - path), path, label, ending);
}
