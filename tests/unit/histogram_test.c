/* Quantiles against sorted samples, also after the rescaling and merging that a report does. */
#include "base/histogram.h"
#include "check.h"

#include <math.h>

enum { SAMPLES = 5000 };

static int rising(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void check_quantiles(int bits, double scale)
{
    static uint64_t samples[SAMPLES];
    struct arena arena = {0};
    struct histogram halves[2] = {0}, merged = {0};
    for (int i = 0; i < SAMPLES; i++) {
        samples[i] = 100 + (uint64_t)exp2(drand48() * bits);
        histogram_add(&halves[i % 2], &arena, samples[i], 1);
    }
    histogram_merge(&merged, &arena, &halves[0], scale);
    histogram_merge(&merged, &arena, &halves[1], scale);
    qsort(samples, SAMPLES, sizeof *samples, rising);
    static struct histogram_bin bins[HISTOGRAM_MAX_BINS];
    size_t count = histogram_bins(&merged, bins);
    for (int percent = 1; percent <= 100; percent++) {
        size_t rank = (size_t)ceil(percent / 100.0 * SAMPLES);
        double exact = (double)samples[rank - 1] * scale;
        CHECK(fabs((double)histogram_quantile(bins, count, percent / 100.0) - exact) <=
              0.035 * exact);
    }
    arena_release(&arena);
}

static void check_extremes(void)
{
    struct arena arena = {0};
    struct histogram histogram = {0};
    struct histogram_bin bins[66];
    CHECK_EQUAL(histogram_quantile(bins, histogram_bins(&histogram, bins), 0.5), 0);
    histogram_add(&histogram, &arena, UINT64_MAX, 1);
    for (uint64_t value = 64; value--;)
        histogram_add(&histogram, &arena, value, 5000000000 + value);
    CHECK_EQUAL(histogram_bins(&histogram, bins), 65);
    for (uint64_t value = 0; value < 64; value++)
        CHECK(bins[value].value == value && bins[value].count == 5000000000 + value);
    CHECK(bins[64].value > UINT64_MAX - UINT64_MAX / 60);
    arena_release(&arena);
}

int main(void)
{
    for (int bits = 4; bits <= 60; bits += 4) {
        check_quantiles(bits, 1);
        check_quantiles(bits, 0.385);
    }
    check_extremes();
    return 0;
}
