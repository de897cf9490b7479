/* What the clients of a long run commit, when they come, and when they have done. */
#include "clients.h"

struct wp_commit wp_draw_commit(struct wp_long_run *run)
{
    const struct wp_settings *settings = run->work->settings;
    uint64_t *random = &run->random;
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

int wp_is_run_over(struct wp_long_run *run)
{
    struct wp_tally *tally = run->tally;
    int64_t elapsed = wp_now(run->work) - run->start;
    int result = wp_count_side_writes(&run->checkpointer, &tally->checkpoints);

    if (result == 0)
        result = wp_count_side_writes(&run->steady_writer, &(uint64_t){0});
    if (result < 0)
        return result;
    if (wp_tally_is_full(tally, elapsed, run->time_for_costs))
        return 1;
    if (tally->purpose != WP_FOR_COSTS)
        wp_progress(run->request, "committing with the chosen methods",
                    percent_done(tally, elapsed));
    return wp_must_stop(run->work, run->work->deadline);
}

/* Zeros are written over again, but any other log moves on to a new file. The full ones go, and
 * the directory is synced so that no commit pays for freeing them. */
void wp_remove_full_segments(struct wp_workspace *work)
{
    if (work->files_removed + 1 >= work->files)
        return;
    work->files--;
    wp_remove_files(work);
    work->files++;
    (void)wp_sync_fully(work->os, work->dir);
}
