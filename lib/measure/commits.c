/* The races of commits. Sync methods share one test segment, as they would share a log. Methods of
 * writing each have their own. So do preallocation methods, which pay for creating it and for its
 * first pass. */
#include "measure.h"

struct commit_race {
    struct wp_workspace *work;
    struct wp_race *race;
    int64_t deadline;
    struct wp_segment segments[WP_MAX_METHODS + 1]; /* by method; sync methods share number 0 */
};

static struct wp_segment *segment_of(struct commit_race *state, int method)
{
    return &state->segments[state->race->choice == WALPROBE_CHOICE_SYNC ? 0 : method];
}

static int commit_with(struct commit_race *state, int method, const struct wp_plan *plan,
                       struct wp_sample *sample)
{
    const struct wp_race *race = state->race;

    return wp_segment_commit(segment_of(state, method),
                             race->choice == WALPROBE_CHOICE_SYNC ? method : race->sync_method,
                             plan, state->deadline, sample);
}

/* The share of BYTES in creating a whole segment, if a test segment takes CREATION_US. Creation has
 * a fixed part, taken to be the quickest of any method, and a part that grows with the length. */
static double creation_share(const struct commit_race *state, uint64_t bytes, double creation_us)
{
    double fixed = creation_us;

    for (int method = 1; method <= WP_MAX_METHODS; method++)
        if (state->segments[method].creations != NULL)
            fixed = WP_MIN(fixed, state->segments[method].quickest_creation_us);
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
    const struct wp_series *made = segment->creations;
    bool pays = made != NULL && wp_workload(series->workload)->makes_segment;
    double earlier_us = pays ? made->total_us : 0;
    unsigned earlier = pays ? made->count : 0;
    struct wp_sample sample = {0};
    int result = pays ? wp_segment_renew(segment) : 0;

    if (result == 0)
        result = commit_with(state, series->method, plan, &sample);
    if (result == 0 && pays)
        sample.time_us += creation_share(state, plan->most_bytes,
                                         (made->total_us - earlier_us) / (made->count - earlier));
    return result < 0 ? result : wp_keep_sample(state->work, &sample, series);
}

/* Creates each method's segment TIMES more, and gives each series its share of that. */
static int time_creation(struct commit_race *state, int times)
{
    struct wp_samples *samples = &state->work->record->samples;
    int result = 0;

    for (int time = 0; time < times; time++)
        for (int method = 1; result == 0 && method <= WP_MAX_METHODS; method++)
            if (state->segments[method].creations != NULL)
                result = wp_segment_renew(&state->segments[method]);
    for (struct wp_series *series = samples->series; series < samples->series + samples->count;
         series++)
        if (series->choice == WALPROBE_CHOICE_PREALLOC && series->workload != WP_CREATE)
            series->creation_us =
                wp_workload(series->workload)->makes_segment
                    ? 0
                    : creation_share(state, series->bytes,
                                     state->segments[series->method].quickest_creation_us);
    return result;
}

/* Makes the segments, and warms each method up with one commit. */
static int prepare_race(struct commit_race *state)
{
    const struct wp_race *race = state->race;
    const struct wp_settings *settings = state->work->settings;
    uint64_t block = settings->workload == WP_LOG ? settings->align : settings->block_size;
    const struct wp_plan one_write = {1, {{block, 1, 1, false}}, .most_bytes = block};
    bool is_raced = race->choice == WALPROBE_CHOICE_PREALLOC;
    uint64_t most_bytes = wp_start_series(state->work, race);
    int result = 0;

    for (int method = 1; result == 0 && method <= WP_MAX_METHODS; method++) {
        if (!race->entered[method] || segment_of(state, method)->work != NULL)
            continue;
        *segment_of(state, method) = (struct wp_segment){
            state->work, is_raced ? method : race->prealloc_method, .is_raced = is_raced,
            .direct = race->choice == WALPROBE_CHOICE_WRITE ? method == WALPROBE_WRITE_DIRECT
                                                            : state->work->settings->direct};
        result = wp_segment_open(segment_of(state, method), most_bytes);
    }
    if (result == 0 && is_raced)
        result = time_creation(state, 1);
    for (int method = 1; result == 0 && method <= WP_MAX_METHODS; method++)
        if (race->entered[method])
            result = commit_with(state, method, &one_write, &(struct wp_sample){0});
    return result == -EINTR ? 0 : result;
}

void wp_race_commits(struct wp_workspace *work, struct wp_race *race, int64_t deadline)
{
    struct commit_race state = {work, race, .deadline = deadline};
    int result = prepare_race(&state);

    if (result == 0)
        result = wp_run_race(work, race, sample_commits, &state);
    /* One figure for creation goes into every round, so a stall in it would count as many wins. */
    if (race->choice == WALPROBE_CHOICE_PREALLOC && !wp_workload(race->deciding)->makes_segment &&
        work->rules->has_winner(&work->record->samples, race->choice)) {
        result = result < 0 ? result : time_creation(&state, 3);
        race->unconfirmed = result < 0;
    }
    race->obstacle = result;
    for (size_t i = 0; i < WP_COUNT(state.segments); i++)
        wp_segment_close(&state.segments[i]);
    wp_remove_files(work);
}
