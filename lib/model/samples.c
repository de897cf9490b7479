#include "samples.h"

bool wp_is_same_setup(const struct wp_setup *one, const struct wp_setup *other)
{
    return memcmp(one->methods, other->methods, sizeof one->methods) == 0;
}

static bool is_series(const struct wp_series *series, int choice, int method, int workload)
{
    return series->choice == choice && series->method == method && series->workload == workload;
}

const struct wp_series *wp_find_series(const struct wp_samples *samples, int choice, int method,
                                       int workload)
{
    static const struct wp_series none;

    for (unsigned i = 0; i < samples->count; i++)
        if (is_series(&samples->series[i], choice, method, workload))
            return &samples->series[i];
    return &none;
}

struct wp_series *wp_series_for(struct wp_samples *samples, int choice, int method, int workload,
                                uint64_t bytes)
{
    struct wp_series *series = samples->series;

    for (; series < samples->series + samples->count; series++)
        if (is_series(series, choice, method, workload) && series->bytes == bytes)
            return series;
    *series = (struct wp_series){choice, method, workload, bytes, .creation_us = -1};
    samples->count++;
    return series;
}

void wp_add_sample(struct wp_series *series, double time_us, double flushes)
{
    if (series->count == WP_MAX_ROUNDS)
        return;
    if (series->count == 0 || flushes < series->flushes)
        series->flushes = flushes;
    series->total_us += series->time_us[series->count++] = time_us;
    series->longest_us = WP_MAX(series->longest_us, time_us);
}

double wp_sample_time(const struct wp_series *series, unsigned index)
{
    return series->time_us[index] + WP_MAX(series->creation_us, 0);
}
