#include "run/program.h"

#include "base/out.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start; /* this command's own, from the linker */

static bool is_executable(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && access(path, X_OK) == 0;
}

static bool find(const char *name, char path[PATH_MAX], struct stat *status)
{
    if (strchr(name, '/'))
        return is_executable(format_into(path, PATH_MAX, "%s", name), status);
    for (const char *folder = getenv("PATH") ?: "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        format_into(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name);
        if (is_executable(path, status))
            return true;
        folder += length;
        if (!*folder)
            return false;
    }
}

static bool gains_privileges(const char *path, const struct stat *status)
{
    struct statvfs mount;
    if (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID)
        return false;
    return (status->st_mode & S_ISUID && status->st_uid != getuid()) ||
           (status->st_mode & S_ISGID && status->st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool read_at(int fd, void *into, size_t size, uint64_t offset)
{
    return pread(fd, into, size, (off_t)offset) == (ssize_t)size;
}

/* Go's linker always writes this section, and strip keeps it. */
static bool is_go(int fd, const ElfW(Ehdr) * file)
{
    ElfW(Shdr) names, section;
    char name[sizeof ".go.buildinfo"];
    if (!read_at(fd, &names, sizeof names, file->e_shoff + file->e_shstrndx * sizeof names))
        return false;
    for (size_t i = 0; i < file->e_shnum; i++)
        if (read_at(fd, &section, sizeof section, file->e_shoff + i * sizeof section) &&
            read_at(fd, name, sizeof name, names.sh_offset + section.sh_name) &&
            memcmp(name, ".go.buildinfo", sizeof name) == 0)
            return true;
    return false;
}

/* The dynamic linker has no interpreter either, but a soname; as a command, it does preload. */
static bool has_soname(int fd, const ElfW(Phdr) * dynamic)
{
    ElfW(Dyn) entry;
    for (size_t at = 0; read_at(fd, &entry, sizeof entry, dynamic->p_offset + at) && entry.d_tag;
         at += sizeof entry)
        if (entry.d_tag == DT_SONAME)
            return true;
    return false;
}

static bool is_static(int fd, const ElfW(Ehdr) * file)
{
    ElfW(Phdr) segment;
    for (size_t i = 0; i < file->e_phnum; i++)
        if (!read_at(fd, &segment, sizeof segment, file->e_phoff + i * sizeof segment) ||
            segment.p_type == PT_INTERP ||
            (segment.p_type == PT_DYNAMIC && has_soname(fd, &segment)))
            return false;
    return true;
}

static const char *obstacle_in_elf(int fd)
{
    ElfW(Ehdr) file;
    if (!read_at(fd, &file, sizeof file, 0) || memcmp(file.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (file.e_machine != __ehdr_start.e_machine ||
        file.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS])
        return "is built for another architecture";
    if (is_go(fd, &file))
        return "is a Go program, which ends without calling the C library";
    return is_static(fd, &file) ? "is statically linked" : NULL;
}

struct program program_inspect(const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    if (!find(name, path, &status))
        return (struct program){0};
    if (gains_privileges(path, &status))
        return (struct program){.obstacle = "gains privileges", .is_privileged = true};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (struct program){0};
    struct program program = {.obstacle = obstacle_in_elf(fd)};
    close(fd);
    return program;
}
