/* Timing one sample, and counting its flushes. */
#include "measure.h"

void wp_start_stopwatch(struct wp_workspace *work, struct wp_sample *sample)
{
    sample->before = wp_read_counters(work);
    sample->start = wp_now(work);
}

void wp_stop_stopwatch(struct wp_workspace *work, struct wp_sample *sample)
{
    struct wp_counters after;

    sample->time_us += (double)(wp_now(work) - sample->start) / 1e3;
    after = wp_read_counters(work);
    sample->uncounted |= !sample->before.has_flushes || !after.has_flushes;
    sample->flushes += after.flushes - sample->before.flushes;
}

int wp_keep_sample(struct wp_workspace *work, const struct wp_sample *sample, unsigned commits,
                   int sync_method, struct wp_series *series)
{
    const double least_clock_steps = 10;
    double time_us = sample->time_us / commits;

    if (series->method != 0 &&
        time_us <= least_clock_steps * (double)work->evidence->clock_step / 1e3)
        return -WP_ECLOCK;
    if (sync_method != 0 && !sample->uncounted && sample->flushes < commits)
        work->evidence->sync[sync_method].timed_without_flush = true;
    wp_add_sample(series, time_us, sample->uncounted ? -1 : (double)sample->flushes / commits);
    return 0;
}
