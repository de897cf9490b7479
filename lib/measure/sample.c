/* Taking one sample, and summing many up. */
#include "measure.h"
#include "../observe/observe.h"
#include "../util/stats.h"

void wp_stopwatch_start(struct wp_session *session, struct wp_stopwatch *watch)
{
    struct wp_counters counters = wp_read_counters(session);

    watch->counting = counters.has_flushes;
    watch->flushes = counters.flushes;
    watch->start = wp_now(session);
}

void wp_stopwatch_stop(struct wp_session *session, const struct wp_stopwatch *watch,
                       unsigned commits, struct wp_sample *sample)
{
    struct wp_counters counters;

    sample->time_us = (double)(wp_now(session) - watch->start) / 1e3 / commits;
    counters = wp_read_counters(session);
    sample->flushes = watch->counting && counters.has_flushes
                          ? (double)(counters.flushes - watch->flushes) / commits
                          : -1;
}

bool wp_is_measurable(const struct wp_session *session, const struct wp_sample *sample)
{
    const double least_steps = 10;

    return sample->time_us > least_steps * (double)session->clock_step / 1e3;
}

double wp_as_stored(double time_us)
{
    return (double)(uint64_t)(time_us * 10 + 0.5) / 10;
}

struct wp_timing *wp_record_timing(struct wp_report *report, int choice, int method,
                                   enum wp_workload workload, const double *times_us,
                                   unsigned count)
{
    enum { SAMPLES_FOR_P99 = 100 };
    struct wp_timing *timing = &report->timings[report->timing_count++];
    double sorted[WP_MAX_ROUNDS];

    memcpy(sorted, times_us, count * sizeof *sorted);
    wp_sort(sorted, count);
    *timing = (struct wp_timing){
        .choice = choice,
        .method = method,
        .workload = workload,
        .samples = count,
        .p25_us = wp_as_stored(wp_quantile(sorted, count, 0.25)),
        .p50_us = wp_as_stored(wp_quantile(sorted, count, 0.5)),
        .p75_us = wp_as_stored(wp_quantile(sorted, count, 0.75)),
        .p99_us = count >= SAMPLES_FOR_P99 ? wp_as_stored(wp_quantile(sorted, count, 0.99)) : -1,
        .creation_us = -1,
        .flushes = -1,
    };
    return timing;
}
