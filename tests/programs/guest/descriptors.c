/* Hosts that are rough with descriptors, between 100 faults in "before" and 100 in "after". */
#include "guest.h"

#include <dirent.h>
#include <semaphore.h>
#include <spawn.h>

enum { HIGHEST = 1500 };

static sem_t started;

static bool is_open(int fd)
{
    return fcntl(fd, F_GETFD) >= 0;
}

static void between_regions(void (*act)(void))
{
    fault_in("before", 100);
    act();
    fault_in("after", 100);
}

static void close_in_loop(void)
{
    for (int fd = 3; fd < HIGHEST; fd++)
        CHECK(close(fd) < 0 ? errno == EBADF : fd < 768);
}

static void close_as_listed(void)
{
    DIR *list = opendir("/proc/self/fd");
    CHECK(list);
    for (const struct dirent *entry; (entry = readdir(list));) {
        int fd = atoi(entry->d_name);
        CHECK(fd < 3 || fd == dirfd(list) || (is_open(fd) && close(fd) == 0));
    }
    closedir(list);
}

static void close_from(void)
{
    closefrom(3);
}

static void close_as_range(void)
{
    CHECK_EQUAL(close_range(3, ~0U, 0), 0);
}

static void close_by_system_call(void)
{
    for (int fd = 3; fd < HIGHEST; fd++)
        syscall(SYS_close, fd);
}

/* Puts the file "own" at every number, and after the region checks that nothing has touched it. */
static void take_every_number(void)
{
    int own = open("own", O_RDWR);
    for (int fd = own + 1; fd < HIGHEST; fd++)
        CHECK_EQUAL(dup2(own, fd), fd);
    fault_in("taken", 100);
    for (int fd = own; fd < HIGHEST; fd++)
        CHECK_EQUAL(lseek(fd, 0, SEEK_CUR), 0);
}

static void *work(void *unused)
{
    fault_in("thread", 10);
    return unused;
}

static void take_after_system_call(void)
{
    close_by_system_call();
    take_every_number();
    pid_t child = fork();
    for (int fd = 3; fd < HIGHEST; fd++)
        CHECK(is_open(fd));
    if (child == 0)
        _exit(0);
    CHECK_EQUAL(wait_for(child), 0);
}

static void reuse_after_system_call(void)
{
    close_by_system_call();
    pthread_join(start_thread(work, NULL), NULL);
}

static void fill_table(void)
{
    while (open("/", O_PATH) >= 0)
        continue;
    CHECK_EQUAL(errno, EMFILE);
}

static void act_by(void)
{
    static const struct test_case acts[] = {
        CASE(close_in_loop),        CASE(close_from),        CASE(close_as_range),
        CASE(close_by_system_call), CASE(take_every_number), CASE(take_after_system_call),
        CASE(close_as_listed),      CASE(fill_table),        CASE(reuse_after_system_call)};
    for (size_t i = 0; i < sizeof acts / sizeof *acts; i++)
        if (strcmp(acts[i].name, case_arguments[0]) == 0)
            between_regions(acts[i].run);
}

static void *work_and_stay(void *unused)
{
    work(NULL);
    sem_post(&started);
    pause();
    return unused;
}

static void start_threads(int count)
{
    sem_init(&started, 0, 0);
    for (int i = 0; i < count; i++)
        start_thread(work_and_stay, NULL);
    for (int i = 0; i < count; i++)
        sem_wait(&started);
}

/* Prints how many consecutive low numbers the host can still open. */
static void crowd_then_open(void)
{
    closefrom(3);
    start_threads(256);
    int fd = 3;
    while (open("/", O_PATH) == fd)
        fd++;
    printf("%d\n", fd);
    closefrom(3);
}

/* Each program prints its limit, then its descriptors. */
static void crowd_then_start_programs(void)
{
    char *const command[] = {"/bin/sh", "-c", "ulimit -n; cd /proc/$$/fd && echo ???*", NULL};
    closefrom(3);
    start_threads(256);
    unsetenv("LD_PRELOAD");
    CHECK_EQUAL(system(command[2]), 0);
    CHECK_EQUAL(pclose(popen(command[2], "w")), 0);
    pid_t child;
    CHECK_EQUAL(posix_spawn(&child, command[0], NULL, NULL, command, environ), 0);
    CHECK_EQUAL(wait_for(child), 0);
    child = fork();
    if (child != 0)
        CHECK_EQUAL(wait_for(child), 0);
    execv(command[0], command);
}

static void *run_command(void *unused)
{
    CHECK_EQUAL(system(": >running; until [ -e crowded ]; do sleep 0.01; done"), 0);
    return unused;
}

/* Prints the soft limit as each way of asking gives it. */
static void crowd_during_system(void)
{
    unsetenv("LD_PRELOAD");
    start_threads(128);
    pthread_t caller = start_thread(run_command, NULL);
    while (access("running", F_OK) < 0)
        usleep(1000);
    start_threads(128);
    close(creat("crowded", 0666));
    pthread_join(caller, NULL);
    struct rlimit limits[2];
    getrlimit(RLIMIT_NOFILE, &limits[0]);
    prlimit(0, RLIMIT_NOFILE, NULL, &limits[1]);
    printf("%lu %lu %ld %d\n", limits[0].rlim_cur, limits[1].rlim_cur, sysconf(_SC_OPEN_MAX),
           getdtablesize());
}

MAIN(CASE(act_by), CASE(crowd_then_open), CASE(crowd_then_start_programs),
     CASE(crowd_during_system))
