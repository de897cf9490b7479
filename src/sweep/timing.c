/* Time per commit against writes per commit, for each real sync method and for no sync at all. */
#include "sweep.h"

enum { SWEEP_STEPS = 9, SWEEP_MOST_WRITES = 1 << (SWEEP_STEPS - 1), LEAST_PASSES = 2 };

struct sweep {
    struct wp_workspace *work;
    struct wp_segment segment;
    int methods[WP_SYNC_METHODS + 1]; /* 0 is the floor */
    unsigned method_count;
    int64_t spent[SWEEP_STEPS];
};

static struct wp_series *sweep_series(const struct sweep *sweep, int method, unsigned step)
{
    return wp_series_for(&sweep->work->record->samples, WALPROBE_CHOICE_SYNC, method, WP_SWEEP,
                         sweep->work->settings->block_size << step);
}

static int run_sweep_step(struct sweep *sweep, unsigned step)
{
    struct wp_workspace *work = sweep->work;
    uint64_t bytes = work->settings->block_size << step;
    const struct wp_plan plan = {1, {{bytes, 1U << step, 1, false}}, .most_bytes = bytes};
    int64_t start = wp_now(work);
    int result = 0;

    wp_random_shuffle(&work->random, sweep->methods, sweep->method_count);
    for (unsigned i = 0; result == 0 && i < sweep->method_count; i++) {
        int method = sweep->methods[i];
        struct wp_sample sample = {0};

        result = wp_segment_commit(&sweep->segment, method, &plan, work->deadline, &sample);
        /* Or the next method would pay for the floor's writes. */
        if (result == 0 && method == 0)
            result = wp_sync_fully(work->os, sweep->segment.fds[0]);
        if (result == 0)
            result = wp_keep_sample(work, &sample, sweep_series(sweep, method, step));
    }
    sweep->spent[step] += wp_now(work) - start;
    return result;
}

/* Every pass covers all the steps, so that drift bends no curve. A costly step stops early. */
static int run_sweep_passes(struct sweep *sweep)
{
    static const unsigned passes[] = {[WP_QUICK] = 3, [WP_NORMAL] = 9, [WP_THOROUGH] = 21};
    const struct wp_settings *settings = sweep->work->settings;
    int64_t slice = (int64_t)passes[settings->effort] * 100 * WP_MILLISECOND;
    int result = 0;

    for (unsigned pass = 0; pass < passes[settings->effort]; pass++)
        for (unsigned i = 0;
             result == 0 && i < SWEEP_STEPS && settings->block_size << i <= sweep->segment.size;
             i++)
            if (pass < LEAST_PASSES || sweep->spent[i] < slice)
                result = run_sweep_step(sweep, i);
    return result;
}

int wp_sweep_writes_per_commit(struct wp_workspace *work, const struct wp_report *report)
{
    struct sweep sweep = {work, .segment = {work, report->choices[WALPROBE_CHOICE_PREALLOC].value,
                                            .direct = work->settings->direct}};
    int result;

    for (int method = 0; method <= WP_SYNC_METHODS; method++) {
        if (method != 0 && (!wp_may_time(report, &report->verdicts[method]) ||
                            !wp_is_offered(work->settings, WALPROBE_CHOICE_SYNC, method)))
            continue;
        sweep.methods[sweep.method_count++] = method;
        /* The report lists series as they were started, so each curve's points stay together. */
        for (unsigned step = 0; step < SWEEP_STEPS; step++)
            sweep_series(&sweep, method, step);
    }
    result = wp_segment_open(&sweep.segment, SWEEP_MOST_WRITES * work->settings->block_size);
    if (result == 0)
        result = run_sweep_passes(&sweep);
    wp_segment_close(&sweep.segment);
    return result;
}
