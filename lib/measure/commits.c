/* The two races of commits. Sync methods share one test segment, as they would share a log.
 * Preallocation methods each have their own, and pay for creating it and for its first pass. */
#include "measure.h"

struct commit_race {
    struct wp_workspace *work;
    struct wp_race *race;
    int64_t deadline;
    struct wp_segment segments[WP_MAX_METHODS + 1]; /* by preallocation method; 0 is shared */
};

static struct wp_segment *segment_of(struct commit_race *state, int method)
{
    return &state->segments[state->race->choice == WALPROBE_CHOICE_PREALLOC ? method : 0];
}

static int sync_method_of(const struct commit_race *state, int method)
{
    return state->race->choice == WALPROBE_CHOICE_SYNC ? method : state->race->sync_method;
}

/* Noise only ever adds time, so of a few creations the quickest stands for them all. */
static double quickest_creation(const struct wp_segment *segment)
{
    double quickest = segment->creations->time_us[0];

    for (unsigned i = 1; i < segment->creations->count; i++)
        quickest = WP_MIN(quickest, segment->creations->time_us[i]);
    return quickest;
}

/* The share of BYTES in creating a whole segment, if a test segment takes CREATION_US. Creation has
 * a fixed part, taken to be the quickest of any method, and a part that grows with the length. */
static double creation_share(const struct commit_race *state, uint64_t bytes, double creation_us)
{
    double fixed = creation_us;

    for (int method = 1; method <= WP_MAX_METHODS; method++)
        if (state->race->entered[method])
            fixed = WP_MIN(fixed, quickest_creation(&state->segments[method]));
    return (double)bytes *
           (fixed / (double)state->work->settings->segment_size +
            (creation_us - fixed) / (double)state->segments[state->race->default_method].size);
}

/* A sample that makes its own files pays for those. Where the first write to a block is slow for
 * a while, as on a thin disk, zeros meet that in creation, and the other methods in their commits.
 */
static int sample_commits(void *data, const struct wp_plan *plan, struct wp_series *series)
{
    struct commit_race *state = data;
    struct wp_segment *segment = segment_of(state, series->method);
    const struct wp_segment before = *segment;
    int sync_method = sync_method_of(state, series->method);
    bool makes_segment = segment->creations != NULL && wp_workload(series->workload)->makes_segment;
    struct wp_sample sample = {0};
    int result = makes_segment ? wp_segment_renew(segment) : 0;

    if (result == 0)
        result = wp_segment_commit(segment, sync_method, plan, state->deadline, &sample);
    if (result == 0 && makes_segment)
        sample.time_us += creation_share(state, series->bytes * plan->commits,
                                         (segment->creation_total_us - before.creation_total_us) /
                                             (segment->files_made - before.files_made));
    return result < 0 ? result
                      : wp_keep_sample(state->work, &sample, plan->commits, sync_method, series);
}

/* Creates each method's segment TIMES more, and gives each series its share of that. */
static int time_creation(struct commit_race *state, int times)
{
    const struct wp_race *race = state->race;
    int result = 0;

    for (int time = 0; time < times; time++)
        for (int method = 1; result == 0 && method <= WP_MAX_METHODS; method++)
            if (race->entered[method])
                result = wp_segment_renew(&state->segments[method]);
    for (int workload = 1; result == 0 && workload < WP_WORKLOADS_END; workload++) {
        uint64_t bytes = wp_workload_bytes(state->work->settings, workload);

        for (int method = 1; method <= WP_MAX_METHODS; method++)
            if (race->entered[method] && race->roles[workload] != WP_NOT_RUN)
                wp_series_for(&state->work->record->samples, race->choice, method, workload, bytes)
                    ->creation_us =
                    wp_workload(workload)->makes_segment
                        ? 0
                        : creation_share(state, bytes, quickest_creation(&state->segments[method]));
    }
    return result;
}

/* Makes the segments, and warms each method up with one commit. */
static int prepare_race(struct commit_race *state)
{
    const struct wp_race *race = state->race;
    const struct wp_plan one_write = {1, 1, {1}};
    unsigned most_writes = 0;
    int result = 0;

    for (int workload = 1; workload < WP_WORKLOADS_END; workload++)
        if (race->roles[workload] != WP_NOT_RUN)
            most_writes = WP_MAX(most_writes, wp_workload(workload)->writes);
    for (int method = 1; result == 0 && method <= WP_MAX_METHODS; method++)
        if (race->entered[method] && segment_of(state, method)->work == NULL)
            result =
                wp_segment_open(segment_of(state, method), state->work,
                                race->choice == WALPROBE_CHOICE_PREALLOC ? method : 0, most_writes);
    if (result == 0 && race->choice == WALPROBE_CHOICE_PREALLOC)
        result = time_creation(state, 1);
    for (int method = 1; result == 0 && method <= WP_MAX_METHODS; method++)
        if (race->entered[method])
            result = wp_segment_commit(segment_of(state, method), sync_method_of(state, method),
                                       &one_write, state->deadline, &(struct wp_sample){0});
    return result;
}

void wp_race_commits(struct wp_workspace *work, struct wp_race *race, int64_t deadline)
{
    struct commit_race state = {work, race, .deadline = deadline};
    int result = prepare_race(&state);

    /* The deciding workload goes first, so that its losers need only a glance at the others. */
    if (result == 0)
        result = wp_run_rounds(work, race, race->deciding, sample_commits, &state);
    for (int workload = 1; result == 0 && workload < WP_WORKLOADS_END; workload++)
        if (workload != race->deciding && race->roles[workload] != WP_NOT_RUN)
            result = wp_run_rounds(work, race, workload, sample_commits, &state);
    /* One figure for creation goes into every round, so a stall in it would count as many wins. */
    if (race->choice == WALPROBE_CHOICE_PREALLOC && !wp_workload(race->deciding)->makes_segment &&
        work->referee->has_winner(&work->record->samples, race->choice)) {
        result = result < 0 ? result : time_creation(&state, 3);
        race->unconfirmed = result < 0;
    }
    race->obstacle = result;
    for (size_t i = 0; i < WP_COUNT(state.segments); i++)
        wp_segment_close(&state.segments[i]);
    wp_remove_files(work);
}
