/* Hosts that run markers in unusual places, or use the libraries that we use. */
#include "guest.h"

#include <dlfcn.h>
#include <ini.h>
#include <perfmon/pfmlib_perf_event.h>
#include <semaphore.h>
#include <time.h>

static void *allocate(void *unused)
{
    for (int i = 0; i < 1000; i++) {
        void *volatile block = malloc(1 + i * 97);
        free(block);
    }
    fault_in("thread", 10);
    return unused;
}

/* A little of everything. */
static void ordinary(void)
{
    CHECK(signal(SIGINT, SIG_DFL) != SIG_ERR);
    pthread_join(start_thread(allocate, NULL), NULL);
    fault_in("main", 10);
    CHECK(execl("/no/such/program", "", NULL) < 0 && errno == ENOENT);
    pid_t child = fork();
    allocate(NULL);
    if (child == 0)
        _exit(0);
    CHECK_EQUAL(wait_for(child), 0);
    puts("done");
}

static void mark_in_handler(int number)
{
    fault_in("handler", number);
}

static void mark_in_destructor(void *unused)
{
    (void)unused;
    fault_in("destructor", 10);
}

static void *set_key(void *value)
{
    pthread_key_t key;
    pthread_key_create(&key, mark_in_destructor);
    pthread_setspecific(key, value);
    return NULL;
}

static void mark_in_timer(union sigval done)
{
    fault_in("timer", 10);
    sem_post(done.sival_ptr);
}

static void unusual_places(void)
{
    handle_signal(SIGUSR1, mark_in_handler);
    raise(SIGUSR1);
    pthread_join(start_thread(set_key, "value"), NULL);
    static sem_t done;
    sem_init(&done, 0, 0);
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = mark_in_timer,
                             .sigev_value.sival_ptr = &done};
    CHECK_EQUAL(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    sem_wait(&done);
}

static int print_entry(void *user, const char *section, const char *name, const char *value)
{
    (void)user;
    return printf("%s.%s=%s\n", section, name, value);
}

static void same_libraries(void)
{
    const int *longest_line = dlsym(RTLD_DEFAULT, "ini_max_line");
    printf("%d\n", longest_line ? *longest_line : 0);
    printf("%d\n", ini_parse_string("[a]\nb = c\n  d\n", print_entry, NULL));
    struct perf_event_attr attributes = {.size = sizeof attributes};
    pfm_perf_encode_arg_t encoding = {.attr = &attributes, .size = sizeof encoding};
    printf("%d\n", pfm_initialize());
    printf("%d\n", pfm_get_os_event_encoding("perf::PERF_COUNT_SW_PAGE_FAULTS", PFM_PLM3,
                                             PFM_OS_PERF_EVENT, &encoding));
    printf("%u %llu\n", attributes.type, (unsigned long long)attributes.config);
    pfm_terminate();
    pthread_join(start_thread(allocate, NULL), NULL);
}

static void print_environment(void)
{
    printf("uid %d, run %s\n", geteuid(), getenv("PMC_RUN") ?: "unset");
}

MAIN(CASE(ordinary), CASE(unusual_places), CASE(same_libraries), CASE(print_environment))
