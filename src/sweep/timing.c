/* Time per commit against writes per commit, for each real sync method and for no sync at all. */
#include "sweep.h"

enum { SWEEP_STEPS = 9, LEAST_PASSES = 2, LEAST_CLOCK_STEPS = 10 };

struct sweep {
    struct wp_run *work;
    struct wp_record *record;
    struct wp_segment segment;
    int methods[WP_SYNC_METHODS + 1]; /* 0 is the floor */
    unsigned method_count, steps;
    int64_t spent[SWEEP_STEPS];
};

static void time_point(struct sweep *sweep, int method, struct wp_commit commit)
{
    struct wp_run *work = sweep->work;
    int fd = wp_open_segment(work, &sweep->segment, method, commit.bytes);
    struct wp_activity activity;

    wp_poll(&work->storage);
    wp_write_commit(work, &sweep->segment, fd, commit);
    if (method != 0)
        wp_end_commit(work, method, fd);
    activity = wp_poll(&work->storage);
    /* Or the next method would pay for the floor's writes. */
    if (method == 0)
        WP_DO(work, wp_sync_fully(fd));
    wp_close(&fd);
    if (method != 0 && activity.time <= LEAST_CLOCK_STEPS * work->clock_step)
        wp_take_result(work, -WP_ECLOCK);
    if (work->error < 0)
        return;
    work->evidence[method].timed_without_flush |= activity.is_counted && activity.flushes == 0;
    wp_add_sample(wp_point_for(sweep->record, method, commit.bytes),
                  (double)activity.time / WP_MICROSECOND,
                  wp_counts_flushes(&work->storage, activity) ? (double)activity.flushes : -1);
}

static void run_sweep_step(struct sweep *sweep, unsigned step)
{
    struct wp_run *work = sweep->work;
    const struct wp_commit commit = {work->settings.block_size << step, 1U << step, 1};
    int64_t start = wp_clock();

    wp_random_shuffle(&work->random, sweep->methods, sweep->method_count);
    for (unsigned i = 0; i < sweep->method_count; i++)
        time_point(sweep, sweep->methods[i], commit);
    sweep->spent[step] += wp_clock() - start;
}

/* Every pass covers all the steps, so that drift bends no curve. A costly step stops early. */
static void run_sweep_passes(struct sweep *sweep)
{
    static const unsigned passes[] = {[WP_QUICK] = 3, [WP_NORMAL] = 9, [WP_THOROUGH] = 21};
    int effort = sweep->work->settings.effort;
    int64_t slice = (int64_t)passes[effort] * 100 * WP_MILLISECOND;

    for (unsigned pass = 0; pass < passes[effort]; pass++)
        for (unsigned step = 0; sweep->work->error == 0 && step < sweep->steps; step++)
            if (pass < LEAST_PASSES || sweep->spent[step] < slice)
                run_sweep_step(sweep, step);
}

int wp_sweep_writes_per_commit(struct wp_run *work, struct wp_record *record,
                               const struct wp_report *report)
{
    const struct wp_settings *settings = &work->settings;
    struct sweep sweep = {
        work, record, {report->choices[WP_PREALLOC].value, .direct = settings->direct}, .steps = 1};
    uint64_t longest = WP_MIN(settings->segment_size, work->size_limit);
    int fd;

    while (sweep.steps < SWEEP_STEPS && settings->block_size << sweep.steps <= longest)
        sweep.steps++;
    for (int method = 0; method <= WP_SYNC_METHODS; method++) {
        if (method != 0 &&
            (!wp_may_time(&report->verdicts[method]) || !wp_is_offered(settings, WP_SYNC, method)))
            continue;
        sweep.methods[sweep.method_count++] = method;
        /* The report lists points as they were started, so each curve's stay together. */
        for (unsigned step = 0; step < sweep.steps; step++)
            wp_point_for(record, method, settings->block_size << step);
    }
    if (settings->recycled)
        sweep.segment.prealloc_method = WP_RECYCLE;
    fd = wp_open_segment(work, &sweep.segment, 0, settings->block_size << (sweep.steps - 1));
    wp_close(&fd);
    run_sweep_passes(&sweep);
    return work->error;
}
