/* The races of commits. Methods that create and write a segment alike share one, as sync methods
 * would share a log. Where they differ in creating it, each pays for that, and for its first pass.
 */
#include "measure.h"

struct commit_race {
    struct wp_workspace *work;
    struct wp_race *race;
    int64_t deadline;
    struct wp_segment segments[WP_MAX_ENTRANTS + 1]; /* under the first method that uses each */
    struct wp_background background;
    /* How far behind the load was when each method's last sample ended. So each meets the load that
     * its own commits let build up, whoever ran in between. */
    int64_t backlogs[WP_MAX_ENTRANTS + 1];
};

static struct wp_segment *segment_of(struct commit_race *state, int method)
{
    struct wp_setup ours = state->race->setups[method];

    for (int first = 1;; first++) {
        const struct wp_setup *theirs = &state->race->setups[first];

        ours.methods[WALPROBE_CHOICE_SYNC] = theirs->methods[WALPROBE_CHOICE_SYNC];
        if (first == method || (state->race->entered[first] && wp_is_same_setup(&ours, theirs)))
            return &state->segments[first];
    }
}

static int commit_with(struct commit_race *state, int method, const struct wp_plan *plan,
                       bool loaded, struct wp_sample *sample)
{
    struct wp_segment *segment = segment_of(state, method);
    struct wp_background *background = &state->background;
    int result = loaded ? 0 : wp_background_settle(background);

    segment->background = loaded ? background : NULL;
    background->since = wp_now(state->work) - state->backlogs[method];
    if (result == 0)
        result =
            wp_segment_commit(segment, state->race->setups[method].methods[WALPROBE_CHOICE_SYNC],
                              plan, state->deadline, sample);
    if (loaded || state->backlogs[method] == 0)
        state->backlogs[method] = wp_now(state->work) - background->since;
    return result;
}

/* The share of BYTES in creating a whole segment, if a test segment takes CREATION_US. Creation has
 * a fixed part, taken to be the quickest of any method, and a part that grows with the length. */
static double creation_share(struct commit_race *state, uint64_t bytes, double creation_us)
{
    double fixed = creation_us;

    for (int method = 1; method <= WP_MAX_ENTRANTS; method++)
        if (state->segments[method].creations != NULL)
            fixed = WP_MIN(fixed, state->segments[method].quickest_creation_us);
    return (double)bytes *
           (fixed / (double)state->work->settings->segment_size +
            (creation_us - fixed) / (double)segment_of(state, state->race->default_method)->size);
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
        result = commit_with(state, series->method, plan, series->workload == WP_LOADED, &sample);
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
        for (int method = 1; result == 0 && method <= WP_MAX_ENTRANTS; method++)
            if (state->segments[method].creations != NULL)
                result = wp_segment_renew(&state->segments[method]);
    for (struct wp_series *series = samples->series; series < samples->series + samples->count;
         series++)
        if (series->choice == state->race->choice && series->workload != WP_CREATE)
            series->creation_us =
                wp_workload(series->workload)->makes_segment
                    ? 0
                    : creation_share(state, series->bytes,
                                     segment_of(state, series->method)->quickest_creation_us);
    return result;
}

/* Makes the segments, and warms each method up with one commit. */
static int prepare_race(struct commit_race *state)
{
    const struct wp_race *race = state->race;
    const struct wp_settings *settings = state->work->settings;
    uint64_t block = settings->workload == WP_LOG ? settings->align : settings->block_size;
    const struct wp_plan one_write = {1, {{block, 1, 1, false}}, .most_bytes = block};
    uint64_t most_bytes = wp_start_series(state->work, race);
    int result = race->under_load != 0 ? wp_background_open(&state->background, state->work) : 0;

    for (int method = 1; result == 0 && method <= WP_MAX_ENTRANTS; method++) {
        const int *methods = race->setups[method].methods;

        if (!race->entered[method] || segment_of(state, method)->work != NULL)
            continue;
        *segment_of(state, method) = (struct wp_segment){
            state->work, methods[WALPROBE_CHOICE_PREALLOC], .is_raced = race->times_creation,
            .direct = methods[WALPROBE_CHOICE_WRITE] == WALPROBE_WRITE_DIRECT};
        result = wp_segment_open(segment_of(state, method), most_bytes);
    }
    if (result == 0 && race->times_creation)
        result = time_creation(state, 1);
    for (int method = 1; result == 0 && method <= WP_MAX_ENTRANTS; method++)
        if (race->entered[method])
            result = commit_with(state, method, &one_write, false, &(struct wp_sample){0});
    return result == -EINTR ? 0 : result;
}

void wp_race_commits(struct wp_workspace *work, struct wp_race *race, int64_t deadline)
{
    struct commit_race state = {work, race, .deadline = deadline};
    int result = prepare_race(&state);

    if (result == 0)
        result = wp_run_race(work, race, sample_commits, &state);
    /* One figure for creation goes into every round, so a stall in it would count as many wins. */
    if (race->times_creation && !wp_workload(race->deciding)->makes_segment &&
        work->rules->has_winner(&work->record->samples, race->choice)) {
        result = result < 0 ? result : time_creation(&state, 3);
        race->unconfirmed = result < 0;
    }
    race->obstacle = result;
    for (size_t i = 0; i < WP_COUNT(state.segments); i++)
        wp_segment_close(&state.segments[i]);
    wp_background_close(&state.background);
    wp_remove_files(work);
}
