/* Timing one sample, and counting its flushes. */
#include "measure.h"

void wp_start_stopwatch(struct wp_workspace *work, struct wp_sample *sample)
{
    wp_read_counters(work, &sample->before);
    sample->start = wp_now(work);
}

void wp_stop_stopwatch(struct wp_workspace *work, struct wp_sample *sample)
{
    const struct wp_stack *stack = &work->evidence->stack;
    struct wp_activity activity;
    bool counts_flushes = false;

    sample->time_us += (double)(wp_now(work) - sample->start) / 1e3;
    activity = wp_activity_since(work, &sample->before);
    for (unsigned i = 0; i < stack->count; i++)
        counts_flushes |= stack->devices[i].counts_flushes;
    sample->uncounted |= !activity.counted || !counts_flushes;
    sample->flushes += activity.flushes;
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
