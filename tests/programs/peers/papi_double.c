/* Has PAPI's calls of its own, which only fail: there is no real PAPI on the emulated machine. */
#define REAL_CALL __attribute__((noinline, weak))

REAL_CALL int PAPI_hl_region_begin(const char *name)
{
    return name ? -1 : -2;
}

REAL_CALL int PAPI_hl_region_end(const char *name)
{
    return name ? -3 : -4;
}

int main(void)
{
    int failures = 0;
    for (int i = 0; i < 100; i++) {
        failures |= PAPI_hl_region_begin("empty");
        failures |= PAPI_hl_region_end("empty");
    }
    return failures != 0;
}
