/* A host that counts its own page faults with PAPI's low-level calls, around a region of ours. */
#include "guest.h"

#include <papi.h>

#define SHOW(call) printf("%s %d\n", #call, call)

int main(void)
{
    int set = PAPI_NULL;
    long long faults = 0;
    fault_in("before", 100);
    SHOW(PAPI_library_init(PAPI_VER_CURRENT));
    SHOW(PAPI_create_eventset(&set));
    SHOW(PAPI_add_named_event(set, "perf::PAGE-FAULTS"));
    SHOW(PAPI_start(set));
    fault_in("during", 1000);
    SHOW(PAPI_stop(set, &faults));
    printf("%lld hundred faults\n", faults / 100);
    PAPI_shutdown();
    fault_in("after", 100);
}
