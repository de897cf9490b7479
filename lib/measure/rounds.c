/* The timing loop: each workload of a race, in rounds in which the methods take turns. */
#include "measure.h"
#include "../util/random.h"

/* How long spare rounds may go on for each workload, and the look for a winner's stalls. */
static const int64_t spare_times[] = {[WP_NORMAL] = 15 * WP_MILLISECOND, [WP_THOROUGH] = WP_SECOND};
static const int64_t look_times[] = {
    [WP_QUICK] = WP_SECOND / 4, [WP_NORMAL] = WP_SECOND, [WP_THOROUGH] = 10 * WP_SECOND};

struct timing_loop {
    struct wp_workspace *work;
    const struct wp_race *race;
    wp_sample_fn *take_sample;
    void *data;
};

static struct wp_plan draw_plan(const struct wp_workspace *work, const struct wp_race *race,
                                int workload, uint64_t *random)
{
    return wp_draw_plan(work->settings, workload == WP_LOADED ? race->under_load : workload,
                        random);
}

uint64_t wp_start_series(struct wp_workspace *work, const struct wp_race *race)
{
    uint64_t most_bytes = 0;

    for (int workload = 1; workload < WP_WORKLOADS_END; workload++) {
        struct wp_plan plan;

        if (race->roles[workload] == WP_NOT_RUN)
            continue;
        plan = draw_plan(work, race, workload, &(uint64_t){0});
        most_bytes = WP_MAX(most_bytes, plan.most_bytes);
        for (int method = 1; method <= WP_MAX_ENTRANTS; method++)
            if (race->entered[method])
                wp_series_for(&work->record->samples, race->choice, method, workload,
                              plan.mean_bytes);
    }
    return most_bytes;
}

static struct wp_rounds rounds_for(int workload, int effort)
{
    struct wp_rounds rounds = wp_workload(workload)->rounds;

    if (effort == WP_QUICK)
        return (struct wp_rounds){WP_MIN(rounds.least, 3), rounds.spare,
                                  WP_MAX(rounds.most / 2, wp_workload(WP_LOAD)->rounds.most)};
    if (effort == WP_THOROUGH)
        return (struct wp_rounds){2 * rounds.least, 2 * rounds.spare, 2 * rounds.most};
    return rounds;
}

/* Lists in ORDER the default, and the methods that have one of these NEEDS of a sample. One that
 * has missed a round stays out. */
static unsigned methods_for_round(const struct timing_loop *loop, int workload, unsigned needs,
                                  int *order)
{
    const struct wp_samples *samples = &loop->work->record->samples;
    const struct wp_race *race = loop->race;
    unsigned round = wp_find_series(samples, race->choice, race->default_method, workload)->count;
    unsigned count = 0;

    for (int method = 1; method <= WP_MAX_ENTRANTS; method++)
        if (race->entered[method] &&
            wp_find_series(samples, race->choice, method, workload)->count == round &&
            (method == race->default_method ||
             (loop->work->rules->needs_sample(samples, race->choice, method, workload) & needs) !=
                 0))
            order[count++] = method;
    return count;
}

/* A sync is never retried, but a signal says nothing of a method: a new sample takes its place. */
static int run_round(const struct timing_loop *loop, int workload, int *order, unsigned count)
{
    struct wp_workspace *work = loop->work;
    struct wp_plan plan;
    int result = 0;

    wp_random_shuffle(&work->random, order, count);
    plan = draw_plan(work, loop->race, workload, &work->random);
    for (unsigned i = 0; result == 0 && i < count; i++) {
        struct wp_series *series = wp_series_for(&work->record->samples, loop->race->choice,
                                                 order[i], workload, plan.mean_bytes);

        result = -EINTR;
        for (int tries = 0; result == -EINTR && tries < WP_MOST_INTERRUPTED; tries++)
            result = loop->take_sample(loop->data, &plan, series);
        series->commits += result == 0 ? plan.worth : 0;
    }
    return result;
}

/* Another program may have started to use the disk since the checks. */
static void look_for_neighbours(struct wp_workspace *work, const struct wp_series *latest)
{
    int64_t length = (int64_t)(2e3 * latest->time_us[latest->count - 1]);
    struct wp_activity idle = wp_watch_idle_disks(work, WP_MIN(length, 20 * WP_MILLISECOND));

    work->evidence->race_idle_periods += idle.counted;
    work->evidence->race_disturbed += idle.bytes > 0 || idle.flushes > 0;
}

static int run_workload(const struct timing_loop *loop, int workload)
{
    struct wp_workspace *work = loop->work;
    struct wp_rounds rounds = rounds_for(workload, work->settings->effort);
    int64_t spare_until = wp_now(work) + spare_times[work->settings->effort];
    int result = 0;

    for (unsigned round = 0; result == 0 && round < rounds.most; round++) {
        bool spare = round < rounds.spare && (round == 0 || wp_now(work) < spare_until);
        int order[WP_MAX_ENTRANTS];
        unsigned count =
            methods_for_round(loop, workload, spare ? WP_TO_SHOW : WP_TO_SETTLE, order);

        if (!spare && count == 1 && round >= rounds.least)
            break;
        result = run_round(loop, workload, order, count);
    }
    if (result == 0 && loop->race->under_load == 0 &&
        (workload == loop->race->deciding || work->evidence->race_disturbed > 0))
        look_for_neighbours(work, wp_find_series(&work->record->samples, loop->race->choice,
                                                 loop->race->default_method, workload));
    return result;
}

/* Whoever is ahead goes on against the default, for a stall to show. Beyond what a win requires,
 * that takes a short time, and at most half of the bytes that are left. If a bad round here puts
 * the lead in doubt, it has the rest of the workload's rounds to settle that. */
static int look_for_stalls(const struct timing_loop *loop)
{
    struct wp_workspace *work = loop->work;
    const struct wp_race *race = loop->race;
    const struct wp_series *usual =
        wp_find_series(&work->record->samples, race->choice, race->default_method, race->deciding);
    const uint64_t *written = &work->record->bytes_written;
    uint64_t most_written = *written + (work->settings->max_bytes - *written) / 2;
    int64_t until = wp_now(work) + look_times[work->settings->effort];
    int result = 0;

    while (result == 0 && usual->count < WP_MAX_ROUNDS) {
        bool cheap = wp_now(work) < until && *written < most_written;
        unsigned needs = cheap ? WP_TO_BE_SURE : WP_TO_SEE_STALLS;
        int order[WP_MAX_ENTRANTS];
        unsigned count;

        if (usual->count < rounds_for(race->deciding, work->settings->effort).most)
            needs |= WP_TO_SETTLE;
        if ((count = methods_for_round(loop, race->deciding, needs, order)) == 1)
            break;
        result = run_round(loop, race->deciding, order, count);
    }
    return result;
}

/* The deciding workload goes first, so that its losers need only one sample of each other. */
int wp_run_race(struct wp_workspace *work, const struct wp_race *race, wp_sample_fn *take_sample,
                void *data)
{
    const struct timing_loop loop = {work, race, take_sample, data};
    int result = run_workload(&loop, race->deciding);

    for (int workload = 1; result == 0 && workload < WP_WORKLOADS_END; workload++)
        if (workload != race->deciding && race->roles[workload] != WP_NOT_RUN)
            result = run_workload(&loop, workload);
    return result < 0 ? result : look_for_stalls(&loop);
}
