/* What the clients of a long run commit, when they come, and when they have done. */
#include "clients.h"

/* With no workload named, a commit is of one block. */
static struct wp_commit draw_blocks(const struct wp_settings *settings, uint64_t *random)
{
    unsigned writes[WP_MOST_BLOCK_COMMITS];
    unsigned count =
        wp_draw_writes(WP_MAX(settings->workload, WP_COMMIT), wp_random(random), writes);
    unsigned drawn = writes[wp_random_below(random, count)];

    return (struct wp_commit){drawn * settings->block_size, drawn, 1};
}

struct wp_commit wp_draw_commit(struct wp_long_run *run)
{
    const struct wp_settings *settings = &run->work->settings;
    uint64_t *random = &run->random;
    const struct wp_commit *kind = settings->commits;
    unsigned weights = 0;

    if (settings->workload != WP_LOG)
        return draw_blocks(settings, random);
    for (; kind->weight > 0; kind++)
        weights += (unsigned)kind->weight;
    weights = wp_random_below(random, WP_MAX(weights, 1));
    for (kind = settings->commits; weights >= (unsigned)kind->weight; kind++)
        weights -= (unsigned)kind->weight;
    return (struct wp_commit){kind->bytes, kind->writes, 1};
}

int64_t wp_arrival(const struct wp_long_run *run, uint64_t number)
{
    return run->start + (int64_t)((double)number * WP_SECOND / (double)run->tally->traffic.rate);
}

static int percent_done(const struct wp_tally *tally, int64_t elapsed)
{
    double done = tally->purpose == WP_FOR_DURATION ? (double)elapsed / (double)tally->duration
                                                    : (double)tally->commits / WP_TAIL_COMMITS;

    return (int)WP_MIN(100 * done, 99);
}

struct wp_mark wp_mark_commit(struct wp_long_run *run)
{
    return (struct wp_mark){wp_side_progress_of(&run->checkpointer).ended, run->creation_us};
}

void wp_count_commit(struct wp_long_run *run, struct wp_mark mark, double time_us)
{
    struct wp_tally *tally = run->tally;
    uint64_t begun = wp_side_progress_of(&run->checkpointer).begun;
    bool met_checkpoint = begun > mark.checkpoints_ended;

    wp_tally_sync(tally, time_us, wp_clock() - run->start);
    if (met_checkpoint) {
        run->checkpoints_met += begun - WP_MAX(mark.checkpoints_ended, run->latest_met);
        run->latest_met = begun;
    }
    if (time_us <= tally->longest_us)
        return;
    tally->longest_us = time_us;
    if (met_checkpoint)
        tally->longest_met = WP_OWN_CHECKPOINT;
    else if (run->creation_us - mark.creation_us > time_us / 2)
        tally->longest_met = WP_OWN_SEGMENT;
    else
        tally->longest_met = WP_NO_OWN_WORK;
}

/* Checkpoints begin once some commits have shown the usual wait, without which a stall would not be
 * known for one. Clients that come at a fixed rate need no usual wait. */
static int tend_checkpoints(struct wp_long_run *run)
{
    struct wp_tally *tally = run->tally;
    struct wp_side_progress progress = wp_side_progress_of(&run->checkpointer);
    bool latest_goes_on = run->latest_met > progress.ended;

    tally->checkpoints = run->checkpoints_met - latest_goes_on;
    if (tally->traffic.checkpoint == 0 || run->checkpointer.started)
        return progress.error;
    if (tally->traffic.rate == 0 && tally->syncs < WP_LEAST_COMMITS)
        return 0;
    return wp_start_side_writer(&run->checkpointer);
}

/* Asking about the processors takes time, so that waits until the run would end. */
static bool has_enough(const struct wp_long_run *run, int64_t elapsed)
{
    struct wp_tally *tally = run->tally;

    if (!wp_tally_is_full(tally, elapsed, run->time_for_costs))
        return false;
    tally->is_contended |= wp_judge_processors(run->processors) == WP_PROCESSORS_CONTENDED;
    return wp_tally_is_full(tally, elapsed, run->time_for_costs);
}

static int is_over_after(struct wp_long_run *run, int64_t elapsed)
{
    struct wp_tally *tally = run->tally;
    int result = tend_checkpoints(run);

    if (result == 0)
        result = wp_side_progress_of(&run->steady_writer).error;
    if (result < 0)
        return result;
    if (has_enough(run, elapsed))
        return 1;
    if (tally->purpose != WP_FOR_COSTS)
        wp_progress(run->record, "committing with the chosen methods",
                    percent_done(tally, elapsed));
    return wp_goes_on(run->work) ? 0 : run->work->error;
}

int wp_is_run_over(struct wp_long_run *run)
{
    int64_t elapsed = wp_clock() - run->start;
    int result = is_over_after(run, elapsed);

    if (result != 0)
        run->length = elapsed;
    return result;
}
