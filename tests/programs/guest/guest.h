/* What the hosts in this folder share. Each takes the name of a case as its first argument. */
#pragma once

#include "../../unit/check.h"

#include <errno.h>
#include <fcntl.h>
#include <pmcinject.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Argument lists for exec are string literals, which the linter takes to be const. */
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wincompatible-pointer-types-discards-qualifiers"

struct test_case {
    const char *name;
    void (*run)(void);
};

/* What follows the case's name on the command line. */
static char **case_arguments;

#define CASE(function)      \
    {                       \
#function, function \
    }
#define MAIN(...)                                                                           \
    int main(int argc, char **argv)                                                         \
    {                                                                                       \
        return run_case((const struct test_case[]){__VA_ARGS__, {NULL, NULL}}, argc, argv); \
    }

static inline int run_case(const struct test_case *cases, int argc, char **argv)
{
    CHECK(argc > 1);
    case_arguments = argv + 2;
    alarm(60); /* so that a broken library fails a test rather than hanging it */
    while (cases->name && strcmp(cases->name, argv[1]) != 0)
        cases++;
    CHECK(cases->run);
    cases->run();
    return 0;
}

/* Takes exactly `pages` page faults inside a region. */
static inline void fault_in(const char *region, size_t pages)
{
    size_t page = getpagesize();
    char *memory = mmap(NULL, pages * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, pages * page, MADV_NOHUGEPAGE);
    pmc_begin(region);
    for (size_t i = 0; i < pages; i++)
        ((volatile char *)memory)[i * page] = 1;
    pmc_end(region);
    munmap(memory, pages * page);
}

static inline pthread_t start_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, function, argument), 0);
    return thread;
}

static inline void handle_signal(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    CHECK_EQUAL(sigaction(number, &action, NULL), 0);
}

/* The child's exit status, or 128 plus the signal that killed it. */
static inline int wait_for(pid_t child)
{
    int status;
    CHECK(child > 0);
    while (waitpid(child, &status, 0) < 0)
        CHECK_EQUAL(errno, EINTR);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
