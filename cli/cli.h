/* What the subcommands share: messages, memory, and where output goes. */
#pragma once

#include "report/writer.h"

#include <stdnoreturn.h>

/* A mistake in the arguments, or input that cannot be used. */
enum { EXIT_TROUBLE = 2 };

/* One line on standard error, after "pmcinject: ". Whatever the arguments hold stays text. */
void cli_error(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same, and exits with EXIT_TROUBLE. */
noreturn void cli_fail(const char *format, ...) PRINTF_LIKE(1, 2);

/* Points to the command's --help and exits with EXIT_TROUBLE. `problem` is NULL after getopt's. */
noreturn void cli_fail_usage(const char *command, const char *problem);

/* Prints a command's help and exits. */
noreturn void cli_help(const char *text);

/* Returns `memory`, or exits if it is NULL. */
void *cli_need(void *memory) __attribute__((returns_nonnull));
#define CLI_NEW(arena, type, count) ((type *)cli_need(ARENA_NEW(arena, type, count)))

/* Makes room for item number `count` of a malloc'ed array that grows one by one. */
void *array_grow(void *array, size_t count, size_t item_size);

/* True on a terminal, unless NO_COLOR is set or TERM is "dumb". */
bool cli_has_colour(int fd);

/* A buffered file or stream. It must not move while it is open. */
struct destination {
    struct out out;
    int fd;
    const char *path; /* NULL for a stream */
    bool colour;
    size_t width, height; /* 0 unless it is a terminal */
    char buffer[1 << 16];
};

/* Opens the file `path`, or takes `fd` if that is NULL or "-". Both say why they return false. */
bool destination_open(struct destination *destination, const char *path, int fd);
bool destination_close(struct destination *destination);

/* Starts a writer with the destination's colour and width. */
void destination_start_writer(struct destination *destination, struct writer *writer,
                              struct arena *scratch, const struct report *report);
