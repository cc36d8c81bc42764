/* A program instrumented with LIKWID's markers. Prints what each call gives back. */
#define LIKWID_PERFMON
#include <likwid-marker.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define SHOW(call) printf("%s %d\n", #call, call)

static void touch_100_pages(void)
{
    size_t page = getpagesize();
    char *memory = mmap(NULL, 100 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    LIKWID_MARKER_START("touch");
    for (size_t i = 0; i < 100; i++)
        ((volatile char *)memory)[i * page] = 1;
    LIKWID_MARKER_STOP("touch");
}

static void show_region(const char *name, int capacity)
{
    double counts[4] = {-1, -1, -1, -1}, seconds = -1;
    int calls = -1;
    LIKWID_MARKER_GET(name, &capacity, counts, &seconds, &calls);
    printf("%s: %d calls, %s time, %d events, first %.0f, next %s\n", name, calls,
           seconds > 0 && seconds < 100 ? "some" : "no", capacity, counts[0],
           counts[1] < 0 ? "untouched" : "set");
}

int main(void)
{
    LIKWID_MARKER_INIT;
    LIKWID_MARKER_THREADINIT;
    SHOW(LIKWID_MARKER_REGISTER("touch"));
    show_region("touch", 4);
    SHOW(LIKWID_MARKER_RESET("touch"));
    touch_100_pages();
    SHOW(LIKWID_MARKER_RESET("touch"));
    touch_100_pages();
    LIKWID_MARKER_SWITCH;
    touch_100_pages();
    show_region("touch", 4);
    show_region("touch", 1);
    SHOW(LIKWID_MARKER_START("open"));
    SHOW(LIKWID_MARKER_RESET("open"));
    SHOW(LIKWID_MARKER_STOP("open"));
    SHOW(LIKWID_MARKER_STOP("open"));
    LIKWID_MARKER_CLOSE;
    return 0;
}
