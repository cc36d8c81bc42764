#include "cli.h"

#include "base/sys.h"
#include "report/escape.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int write_all(void *fd, const char *data, size_t size)
{
    while (size) {
        ssize_t written = write(*(int *)fd, data, size);
        if (written < 0 && errno != EINTR)
            return -errno;
        data += MAX(written, 0);
        size -= MAX(written, 0);
    }
    return 0;
}

PRINTF_LIKE(1, 0) static void put_error(const char *format, va_list arguments)
{
    char text[4096], buffer[sizeof text];
    int fd = STDERR_FILENO;
    struct out out = {.data = buffer, .capacity = sizeof buffer, .sink = write_all, .context = &fd};
    vsnprintf(text, sizeof text, format, arguments);
    out_text(&out, cli_has_colour(fd) ? "\033[1;31mpmcinject:\033[m " : "pmcinject: ");
    escape_terminal(&out, text, SIZE_MAX);
    out_char(&out, '\n');
    out_flush(&out);
}

void cli_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_error(format, arguments);
    va_end(arguments);
}

void cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_error(format, arguments);
    va_end(arguments);
    exit(EXIT_TROUBLE);
}

void cli_fail_usage(const char *command, const char *problem)
{
    cli_fail("%s%ssee 'pmcinject %s%s--help'", problem ?: "", problem ? "; " : "", command,
             *command ? " " : "");
}

void cli_help(const char *text)
{
    fputs(text, stdout);
    exit(EXIT_SUCCESS);
}

void *cli_need(void *memory)
{
    if (!memory)
        cli_fail("out of memory");
    return memory;
}

void *array_grow(void *array, size_t count, size_t item_size)
{
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? cli_need(reallocarray(array, MAX(2 * count, 1), item_size)) : array;
}

bool cli_has_colour(int fd)
{
    return isatty(fd) && !*(getenv("NO_COLOR") ?: "") && strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

bool destination_open(struct destination *destination, const char *path, int fd)
{
    destination->path = path && strcmp(path, "-") != 0 ? path : NULL;
    if (destination->path &&
        (fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) < 0) {
        cli_error("cannot write %s: %s", path, strerror(errno));
        return false;
    }
    struct winsize size = {0};
    ioctl(fd, TIOCGWINSZ, &size);
    destination->fd = fd;
    destination->colour = cli_has_colour(fd);
    destination->width = size.ws_col;
    destination->height = size.ws_row;
    destination->out = (struct out){.data = destination->buffer,
                                    .capacity = sizeof destination->buffer,
                                    .sink = write_all,
                                    .context = &destination->fd};
    return true;
}

bool destination_close(struct destination *destination)
{
    int error = out_flush(&destination->out);
    if (destination->path && close(destination->fd) != 0)
        error = error ?: -errno;
    if (error)
        cli_error("cannot write %s: %s", destination->path ?: "the output", sys_error_text(error));
    return !error;
}

void destination_start_writer(struct destination *destination, struct writer *writer,
                              struct arena *scratch, const struct report *report)
{
    if (!writer_start(writer, &destination->out, scratch, report))
        cli_need(NULL);
    writer->colour = destination->colour;
    writer->width = destination->width;
}
