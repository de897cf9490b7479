/* Timing the commits of one sample, and counting their flushes. */
#include "measure.h"

void wp_start_stopwatch(struct wp_workspace *work, struct wp_sample *sample)
{
    wp_read_counters(work, &sample->before);
    if (sample->watch != NULL)
        sample->watch(sample->watch_data, true);
    sample->start = wp_now(work);
}

void wp_stop_stopwatch(struct wp_workspace *work, struct wp_sample *sample, double weight)
{
    const struct wp_stack *stack = &work->evidence->stack;
    struct wp_activity activity;
    bool counts_flushes = false;

    sample->commit_us += (double)(wp_now(work) - sample->start) / 1e3;
    if (sample->watch != NULL)
        sample->watch(sample->watch_data, false);
    activity = wp_activity_since(work, &sample->before);
    for (unsigned i = 0; i < stack->count; i++)
        counts_flushes |= stack->devices[i].counts_flushes;
    sample->uncounted |= !activity.counted || !counts_flushes;
    sample->commit_flushes += activity.flushes;
    if (weight <= 0)
        return;
    sample->weight += weight;
    sample->time_us += weight * sample->commit_us;
    sample->flushes += weight * (double)sample->commit_flushes;
    sample->longest_us = WP_MAX(sample->longest_us, sample->commit_us);
    sample->unflushed |= sample->commit_flushes == 0;
    sample->commit_us = 0;
    sample->commit_flushes = 0;
}

int wp_keep_sample(struct wp_workspace *work, const struct wp_sample *sample,
                   struct wp_series *series)
{
    const double least_clock_steps = 10;
    double time_us = sample->time_us / sample->weight;

    if (series->method != 0 &&
        time_us <= least_clock_steps * (double)work->evidence->clock_step / 1e3)
        return -WP_ECLOCK;
    sample->seen->timed_without_flush |= sample->unflushed && !sample->uncounted;
    series->longest_us = WP_MAX(series->longest_us, sample->longest_us);
    wp_add_sample(series, time_us, sample->uncounted ? -1 : sample->flushes / sample->weight);
    return 0;
}
