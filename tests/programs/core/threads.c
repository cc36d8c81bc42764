/* Threads that start and end in every way, each with a known number of page faults. */
#include "support.h"

#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <threads.h>

static sem_t ready;

static void work(const char *name, size_t faults)
{
    prctl(PR_SET_NAME, "not final");
    pmc_begin("work");
    fault(faults);
    pmc_end("work");
    prctl(PR_SET_NAME, name);
}

static void *returns(void *value)
{
    work("returns", 1000);
    return value;
}

static void *exits(void *value)
{
    work("exits", 2000);
    pthread_exit(value);
}

static void *waits(void *name)
{
    work(name, 3000);
    sem_post(&ready);
    for (;;)
        pause();
}

static int c11(void *unused)
{
    work("c11", 4000);
    return unused ? 0 : -42;
}

static void endings(void)
{
    void *value;
    CHECK(pthread_join(start_thread(returns, &ready), &value) == 0 && value == &ready);
    CHECK(pthread_join(start_thread(exits, &ready), &value) == 0 && value == &ready);
    pthread_t cancelled = start_thread(waits, (void *)"cancelled");
    sem_wait(&ready);
    CHECK(pthread_cancel(cancelled) == 0 && pthread_join(cancelled, &value) == 0 &&
          value == PTHREAD_CANCELED);
    start_thread(waits, (void *)"a) live\n\"one\"");
    sem_wait(&ready);
    thrd_t thread;
    int result;
    CHECK(thrd_create(&thread, c11, NULL) == thrd_success &&
          thrd_join(thread, &result) == thrd_success && result == -42);
}

static void *marks_for_ever(void *unused)
{
    settle();
    for (int i = 0;; i++) {
        PMC_SCOPE("outer");
        for (int calm = 0; calm < 100; calm++) {
            PMC_SCOPE("calm");
        }
        pmc_begin("one fault");
        fault(1);
        pmc_end("one fault");
        if (i == 100)
            sem_post(&ready);
    }
    return unused;
}

static void reports_under_markers(void)
{
    for (int i = 0; i < 3; i++) {
        start_thread(marks_for_ever, NULL);
        sem_wait(&ready);
    }
    for (int i = 0; i < 30; i++)
        CHECK(pmc_report());
}

static void mark_in_destructor(void *unused)
{
    (void)unused;
    work("destructor", 50);
}

static void *sets_key(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, key);
    return NULL;
}

static void destructor(void)
{
    pthread_key_t key;
    CHECK(pthread_key_create(&key, mark_in_destructor) == 0);
    pthread_join(start_thread(sets_key, &key), NULL);
}

static void *is_short(void *number)
{
    char name[16];
    snprintf(name, sizeof name, "short-%ld", (long)number % 2 ? (long)number : 0);
    work(name, 2);
    return NULL;
}

static void *is_busy(void *unused)
{
    prctl(PR_SET_NAME, "busy");
    burn_cpu(120000000);
    return unused;
}

static void churn(void)
{
    for (long i = 0; i < 6000; i++)
        pthread_join(start_thread(is_short, (void *)i), NULL);
    pthread_join(start_thread(is_busy, NULL), NULL);
}

/* glibc starts the thread of a SIGEV_THREAD timer without going through pthread_create. */
static void run_unseen(void (*routine)(union sigval))
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = routine};
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
    sem_wait(&ready);
}

static void unseen_marks(union sigval unused)
{
    (void)unused;
    waits((void *)"marks");
}

static void unseen_stays(union sigval unused)
{
    (void)unused;
    prctl(PR_SET_NAME, "stays");
    fault(500);
    burn_cpu(30000000);
    sem_post(&ready);
    pause();
}

static void unseen_ends(union sigval unused)
{
    (void)unused;
    burn_cpu(60000000);
    sem_post(&ready);
}

static void unseen(void)
{
    run_unseen(unseen_ends);
    run_unseen(unseen_marks);
    run_unseen(unseen_stays);
    usleep(50000);
}

static void stopped_by_prctl(void)
{
    CHECK(prctl(PR_TASK_PERF_EVENTS_DISABLE) == 0);
    pmc_begin("work");
    fault(500);
    burn_cpu(5000000);
    pmc_end("work");
}

static void stopped_by_system_call(void)
{
    burn_cpu(50000000);
    CHECK(syscall(SYS_prctl, PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0) == 0);
    work("stopped", 500);
    burn_cpu(5000000);
}

static void mark_in_handler(int signal)
{
    (void)signal;
    pmc_begin("handler");
    pmc_end("handler");
}

/* The signal is waiting when the thread starts, so the handler runs before the start routine. */
static void signalled_at_birth(void)
{
    sigset_t none, one;
    pthread_attr_t attributes;
    pthread_t thread;
    sigemptyset(&none);
    sigemptyset(&one);
    sigaddset(&one, SIGUSR1);
    signal(SIGUSR1, mark_in_handler);
    CHECK(sigprocmask(SIG_BLOCK, &one, NULL) == 0 && kill(getpid(), SIGUSR1) == 0);
    CHECK(pthread_attr_init(&attributes) == 0 &&
          pthread_attr_setsigmask_np(&attributes, &none) == 0);
    CHECK(pthread_create(&thread, &attributes, returns, NULL) == 0 &&
          pthread_join(thread, NULL) == 0);
}

static void *waits_in_region(void *unused)
{
    PMC_SCOPE("open");
    sem_post(&ready);
    pause();
    return unused;
}

static void without_proc(void)
{
    start_thread(waits_in_region, NULL);
    sem_wait(&ready);
    fault(2000);
    CHECK(chroot(".") == 0);
}

MAIN(SCENARIO(signalled_at_birth), SCENARIO(without_proc), SCENARIO(stopped_by_system_call),
     SCENARIO(endings), SCENARIO(reports_under_markers), SCENARIO(destructor), SCENARIO(churn),
     SCENARIO(unseen), SCENARIO(stopped_by_prctl))
