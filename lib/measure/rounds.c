/* The timing loop: one workload of a race, in rounds in which the methods take turns. */
#include "measure.h"
#include "../util/random.h"

static struct wp_plan draw_plan(const struct wp_workload *workload, uint64_t *random)
{
    struct wp_plan plan = {0, workload->writes, {0}};
    int rest = (int)workload->writes;

    for (size_t i = 0; i < WP_MAX_SMALL_COMMITS && workload->small_commits[i] > 0; i++) {
        plan.writes[plan.commits] = 1 + (int)wp_random_below(random, workload->small_commits[i]);
        rest -= plan.writes[plan.commits++];
    }
    plan.writes[plan.commits++] = rest;
    wp_random_shuffle(random, plan.writes, plan.commits);
    return plan;
}

uint64_t wp_workload_bytes(const struct wp_settings *settings, int workload)
{
    const struct wp_workload *row = wp_workload(workload);
    uint64_t any_seed = 0;

    return settings->block_size * row->writes / draw_plan(row, &any_seed).commits +
           (uint64_t)row->files * row->file_size;
}

/* The rounds at the run's effort, and in *SPARE_TIME how long the spare ones may go on. */
static struct wp_rounds rounds_for(int workload, int effort, int64_t *spare_time)
{
    struct wp_rounds rounds = wp_workload(workload)->rounds;

    *spare_time = effort == WP_QUICK ? 0 : effort == WP_THOROUGH ? WP_SECOND : 50 * WP_MILLISECOND;
    if (effort == WP_QUICK)
        return (struct wp_rounds){WP_MIN(rounds.least, 3), rounds.spare,
                                  WP_MAX(rounds.most / 2, wp_workload(WP_LOAD)->rounds.most)};
    if (effort == WP_THOROUGH)
        return (struct wp_rounds){2 * rounds.least, 2 * rounds.spare, 2 * rounds.most};
    return rounds;
}

/* Lists in ORDER the methods that run in this round; one that has missed a round stays out. */
static unsigned line_up(struct wp_workspace *work, const struct wp_race *race, int workload,
                        unsigned round, bool spare, int *order)
{
    const struct wp_samples *samples = &work->record->samples;
    unsigned count = 0;

    for (int method = 1; method <= WP_MAX_METHODS; method++)
        if (race->entered[method] &&
            wp_find_series(samples, race->choice, method, workload)->count == round &&
            (spare || method == race->default_method ||
             work->referee->wants_sample(samples, race->choice, method, workload)))
            order[count++] = method;
    return count;
}

/* Another program may have started to use the disk since the checks. */
static void look_for_neighbours(struct wp_workspace *work, const struct wp_series *latest)
{
    int64_t length = (int64_t)(2e3 * latest->time_us[latest->count - 1]);
    struct wp_activity idle = wp_watch_idle_disks(work, WP_MIN(length, 20 * WP_MILLISECOND));

    work->evidence->race_idle_periods += idle.counted;
    work->evidence->race_disturbed += idle.bytes > 0 || idle.flushes > 0;
}

/* A sync is never retried, but a signal says nothing of a method: a new sample takes its place. */
static int sample_whole(wp_sample_fn *take_sample, void *data, const struct wp_plan *plan,
                        struct wp_series *series)
{
    int result = -EINTR;

    for (int tries = 0; result == -EINTR && tries < WP_MOST_INTERRUPTED; tries++)
        result = take_sample(data, plan, series);
    return result;
}

int wp_run_rounds(struct wp_workspace *work, const struct wp_race *race, int workload,
                  wp_sample_fn *take_sample, void *data)
{
    struct wp_series *series[WP_MAX_METHODS + 1];
    int64_t spare_time;
    struct wp_rounds rounds = rounds_for(workload, work->settings->effort, &spare_time);
    int64_t start = wp_now(work);
    int result = 0;

    for (int method = 1; method <= WP_MAX_METHODS; method++)
        if (race->entered[method])
            series[method] = wp_series_for(&work->record->samples, race->choice, method, workload,
                                           wp_workload_bytes(work->settings, workload));
    for (unsigned round = 0; result == 0 && round < rounds.most; round++) {
        bool spare = round < rounds.spare && (round == 0 || wp_now(work) - start < spare_time);
        int order[WP_MAX_METHODS];
        unsigned count = line_up(work, race, workload, round, spare, order);
        struct wp_plan plan;

        if (!spare && count == 1 && round >= rounds.least)
            break;
        wp_random_shuffle(&work->random, order, count);
        plan = draw_plan(wp_workload(workload), &work->random);
        for (unsigned i = 0; result == 0 && i < count; i++)
            result = sample_whole(take_sample, data, &plan, series[order[i]]);
    }
    if (result == 0)
        look_for_neighbours(work, wp_find_series(&work->record->samples, race->choice,
                                                 race->default_method, workload));
    return result;
}
