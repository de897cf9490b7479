/* Commits with the chosen methods, in their natural order and proportion, each timed by itself. */
#include "latency.h"

/* A short run cannot afford to fill a long file. */
#define SHORT_SEGMENT (256 * WP_KIB)
/* A virtual machine is often held up for some milliseconds, which must not be most of the run. */
#define LEAST_TIME_FOR_COSTS (60 * WP_MILLISECOND)

struct latency_run {
    const struct wp_request *request;
    struct wp_workspace *work;
    struct wp_tally *tally;
    struct wp_segment segment;
    struct wp_meter meter;
    int method;
    uint64_t random; /* its own, so that two runs make the same commits whatever their races did */
};

static struct wp_commit draw_commit(const struct wp_settings *settings, uint64_t *random)
{
    const struct wp_commit *kind = settings->commits;
    unsigned weights = 0;
    struct wp_plan plan;

    if (settings->workload != WP_LOG) {
        plan = wp_draw_plan(settings, WP_MAX(settings->workload, WP_COMMIT), random);
        return plan.commits[wp_random_below(random, plan.count)];
    }
    for (; kind->weight > 0; kind++)
        weights += (unsigned)kind->weight;
    weights = wp_random_below(random, weights);
    for (kind = settings->commits; weights >= (unsigned)kind->weight; kind++)
        weights -= (unsigned)kind->weight;
    return (struct wp_commit){kind->bytes, kind->writes, 1, false};
}

/* Zeros are written over again, but any other log moves on to a new file. The full ones go, and
 * the directory is synced so that no commit pays for freeing them. */
static void remove_full_segments(struct wp_workspace *work)
{
    if (work->files_removed + 1 >= work->files)
        return;
    work->files--;
    wp_remove_files(work);
    work->files++;
    (void)wp_sync_fully(work->os, work->dir);
}

static int commit_once(struct latency_run *run, double *time_us)
{
    struct wp_workspace *work = run->work;
    struct wp_commit commit = draw_commit(work->settings, &run->random);
    const struct wp_plan plan = {1, {commit}, .most_bytes = commit.bytes};
    uint64_t room = work->room;
    int result = -EINTR;

    for (int tries = 0; result == -EINTR && tries < WP_MOST_INTERRUPTED; tries++) {
        struct wp_sample sample = {.watch = wp_meter_watch, .watch_data = &run->meter};

        result = wp_segment_commit(&run->segment, run->method, &plan, work->deadline, &sample);
        *time_us = sample.time_us;
        wp_meter_commit(&run->meter, &sample, result == 0 ? commit.bytes : 0);
    }
    remove_full_segments(work);
    work->room = room; /* what a commit takes, the file or block that it replaces gives back */
    return result;
}

static int percent_done(const struct wp_tally *tally, int64_t elapsed)
{
    double done = tally->purpose == WP_FOR_DURATION ? (double)elapsed / (double)tally->duration
                                                    : (double)tally->commits / WP_TAIL_COMMITS;

    return (int)WP_MIN(100 * done, 99);
}

static int commit_until_full(struct latency_run *run, int64_t costs_until)
{
    struct wp_tally *tally = run->tally;
    double time_us = 0;
    int result = commit_once(run, &time_us); /* to warm up */
    int64_t start = wp_now(run->work);
    int64_t for_costs = WP_MAX(costs_until - start, LEAST_TIME_FOR_COSTS);
    int64_t elapsed = 0;

    run->meter.count = 0;
    while (result == 0 && !wp_tally_is_full(tally, elapsed, for_costs)) {
        if (tally->purpose != WP_FOR_COSTS)
            wp_progress(run->request, "committing with the chosen methods",
                        percent_done(tally, elapsed));
        result = commit_once(run, &time_us);
        elapsed = wp_now(run->work) - start;
        if (result == 0)
            wp_tally_commit(tally, time_us, elapsed);
    }
    return result;
}

void wp_time_latency(const struct wp_request *request, struct wp_workspace *work,
                     const struct wp_report *report, struct wp_tally *tally, int64_t begun)
{
    const struct wp_settings *settings = work->settings;
    int64_t costs_until = wp_now(work) + (wp_now(work) - begun) / 25;
    struct latency_run run = {
        request,
        work,
        tally,
        {work, report->choices[WALPROBE_CHOICE_PREALLOC].value,
         .direct = report->choices[WALPROBE_CHOICE_WRITE].value == WALPROBE_WRITE_DIRECT},
        .method = report->choices[WALPROBE_CHOICE_SYNC].value,
        .random = settings->seed};
    int result;

    if (!wp_does_sync(&report->verdicts[run.method]) &&
        !wp_may_time(report, &report->verdicts[run.method]))
        return;
    tally->began = true;
    if (tally->lifts_byte_limit)
        work->record->settings.max_bytes = UINT64_MAX;
    /* There are two segments at once for a moment, and a copy-on-write filesystem doubles them. */
    work->size_limit = WP_MIN(work->size_limit, work->room / 4);
    work->size_limit =
        WP_MIN(work->size_limit, (settings->max_bytes - work->record->bytes_written) / 4);
    if (tally->purpose == WP_FOR_COSTS)
        work->size_limit = WP_MIN(work->size_limit, WP_MAX(SHORT_SEGMENT, 4 * settings->align));
    wp_meter_open(&run.meter, work);
    result = wp_segment_open(&run.segment, settings->segment_size);
    if (result == -EFBIG && settings->max_bytes - work->record->bytes_written < WP_MIB)
        result = -WP_EBYTELIMIT;
    tally->obstacle = result < 0 ? result : commit_until_full(&run, costs_until);
    wp_meter_close(&run.meter, tally->costs);
    wp_segment_close(&run.segment);
    tally->ended = true;
}
