/* A program instrumented with PAPI's high-level calls. Prints each call's return value. */
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define SHOW(call) printf("%s %d\n", #call, call)

static void *touch_100_pages(void *unused)
{
    size_t page = getpagesize();
    char *memory = mmap(NULL, 100 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    PAPI_hl_region_begin("touch");
    for (size_t i = 1; i <= 100; i++) {
        ((volatile char *)memory)[(i - 1) * page] = 1;
        if (i % 5 == 0)
            PAPI_hl_read("touch");
    }
    PAPI_hl_region_end("touch");
    return unused;
}

int main(void)
{
    pthread_t thread;
    SHOW(PAPI_hl_stop());
    SHOW(PAPI_hl_region_begin("outer"));
    SHOW(PAPI_hl_read("outer"));
    SHOW(PAPI_hl_read("other"));
    SHOW(PAPI_hl_region_end("other"));
    touch_100_pages(NULL);
    SHOW(PAPI_hl_region_end("outer"));
    SHOW(PAPI_hl_region_end("outer"));
    SHOW(PAPI_hl_stop());
    SHOW(PAPI_hl_stop());
    pthread_create(&thread, NULL, touch_100_pages, NULL);
    return pthread_join(thread, NULL);
}
