/* The two races of commits. Sync methods share one track, as they would share a segment.
 * Preallocation methods each have their own, and pay for creating it and for its first pass. */
#include "measure.h"

struct commit_race {
    struct wp_session *session;
    struct wp_race *race;
    int sync_method;                            /* in the preallocation race; 0 in the sync race */
    struct wp_track tracks[WP_MAX_METHODS + 1]; /* by preallocation method; 0 is the shared one */
    struct wp_plan plan;
};

static int run_plan(struct commit_race *state, int method, int64_t deadline,
                    struct wp_sample *sample)
{
    if (state->sync_method == 0)
        return wp_track_run(&state->tracks[0], method, &state->plan, deadline, sample);
    return wp_track_run(&state->tracks[method], state->sync_method, &state->plan, deadline, sample);
}

static uint64_t commit_bytes(const struct wp_settings *settings, enum wp_workload workload)
{
    uint64_t any_seed = 0;
    struct wp_plan plan = wp_plan_workload(workload, &any_seed);

    return settings->block_size * plan.total_writes / plan.commits;
}

/* Noise only ever adds time, so of a few creations the quickest stands for them all. */
static double quickest_creation(const struct wp_track *track)
{
    double quickest = track->creation_us[0];

    for (unsigned i = 1; i < track->creations; i++)
        quickest = WP_MIN(quickest, track->creation_us[i]);
    return quickest;
}

/* A commit's share of a segment, if a track takes CREATION_US. Creation has a fixed part, paid once
 * a segment, and a part that grows with the length. The quickest of any method is the fixed part.
 */
static double creation_share(const struct commit_race *state, enum wp_workload workload,
                             double creation_us)
{
    const struct wp_settings *settings = state->session->settings;
    double fixed = creation_us;

    for (int method = 1; method <= WP_MAX_METHODS; method++)
        if (state->race->entered[method])
            fixed = WP_MIN(fixed, quickest_creation(&state->tracks[method]));
    return (double)commit_bytes(settings, workload) *
           (fixed / (double)settings->segment_size +
            (creation_us - fixed) / (double)state->tracks[state->race->incumbent].size);
}

/* A load makes its own file, and that counts in its sample. Where the first write to a block or a
 * page is slow by spells, zeros meet that in creation, and the other methods in their commits. */
static int sample_commits(struct wp_heat *heat, int method, struct wp_sample *sample)
{
    struct commit_race *state = heat->data;
    struct wp_track *track = &state->tracks[method];
    bool makes_file = state->sync_method != 0 && heat->workload == WP_LOAD;
    int result = makes_file ? wp_track_renew(track) : 0;

    if (result == 0)
        result = run_plan(state, method, heat->deadline, sample);
    if (result == 0 && makes_file)
        sample->time_us += creation_share(state, WP_LOAD, track->creation_us[track->creations - 1]);
    return result;
}

static void charge_creation(struct commit_race *state, int method)
{
    for (enum wp_workload workload = WP_COMMIT; workload < WP_LOAD; workload++)
        state->race->series[workload][method].surcharge_us =
            creation_share(state, workload, quickest_creation(&state->tracks[method]));
}

static void begin_commit_round(struct wp_heat *heat)
{
    struct commit_race *state = heat->data;

    state->plan = wp_plan_workload(heat->workload, &heat->session->random);
}

static int create_again(struct commit_race *state, int times)
{
    int result = 0;

    for (int time = 0; time < times; time++)
        for (int method = 1; result == 0 && method <= WP_MAX_METHODS; method++)
            if (state->race->entered[method])
                result = wp_track_renew(&state->tracks[method]);
    for (int method = 1; result == 0 && method <= WP_MAX_METHODS; method++)
        if (state->race->entered[method])
            charge_creation(state, method);
    return result;
}

static int open_tracks(struct commit_race *state)
{
    unsigned most_writes =
        state->session->settings->workload == WP_BULK ? WP_LOAD_WRITES : WP_BULK_WRITES;
    int result = 0;

    if (state->sync_method == 0)
        return wp_track_open_shared(&state->tracks[0], state->session, most_writes);
    for (int method = 1; result == 0 && method <= WP_MAX_METHODS; method++)
        if (state->race->entered[method])
            result =
                wp_track_open(&state->tracks[method], state->session, method, true, most_writes);
    return result < 0 ? result : create_again(state, 1);
}

/* One figure for creation goes into every round, so a stall in it would count as many wins. A win
 * stands only once creation has been timed again; if it cannot be, the race stays open. */
static int confirm_creation(struct commit_race *state, int result)
{
    struct wp_race *race = state->race;
    bool has_winner = false;

    for (int method = 1; method <= WP_MAX_METHODS; method++)
        has_winner |= wp_is_challenger(race, method) && wp_standing(race, method) == WP_WON;
    if (has_winner && result == 0)
        result = create_again(state, 3);
    if (has_winner && result < 0)
        race->series[race->deciding][race->incumbent].count = 0;
    return result;
}

static int warm_up(struct commit_race *state, int64_t deadline)
{
    struct wp_sample ignored;
    int result = 0;

    state->plan = wp_plan_workload(WP_COMMIT, &state->session->random);
    for (int method = 1; result == 0 && method <= WP_MAX_METHODS; method++)
        if (state->race->entered[method])
            result = run_plan(state, method, deadline, &ignored);
    return result;
}

static int run_commit_heat(struct commit_race *state, enum wp_workload workload, int64_t deadline)
{
    struct wp_heat heat = {state->session, state->race,        workload,      workload, deadline, 0,
                           state,          begin_commit_round, sample_commits};

    heat.bytes = commit_bytes(state->session->settings, workload);
    return wp_run_heat(&heat);
}

static void record_creations(const struct commit_race *state)
{
    struct wp_report *report = state->session->report;

    for (struct wp_timing *timing = report->timings;
         timing < report->timings + report->timing_count; timing++)
        if (timing->choice == WALPROBE_CHOICE_PREALLOC)
            timing->creation_us =
                wp_as_stored(state->race->series[timing->workload][timing->method].surcharge_us);
    for (int method = 1; method <= WP_MAX_METHODS; method++) {
        const struct wp_track *track = &state->tracks[method];

        if (track->creations > 0)
            wp_record_timing(state->session->report, WALPROBE_CHOICE_PREALLOC, method, WP_CREATE,
                             track->creation_us, track->creations)
                ->bytes = track->size;
    }
}

void wp_race_commits(struct wp_session *session, struct wp_race *race, int64_t deadline)
{
    struct commit_race state = {.session = session, .race = race};
    enum wp_workload deciding = race->deciding;
    int result;

    if (race->choice == WALPROBE_CHOICE_PREALLOC)
        state.sync_method = session->report->choices[WALPROBE_CHOICE_SYNC].value;
    result = open_tracks(&state);
    if (result == 0)
        result = warm_up(&state, deadline);
    /* The deciding workload goes first, so that its losers need only a glance at the others. */
    if (result == 0)
        result = run_commit_heat(&state, deciding, deadline);
    for (enum wp_workload workload = WP_COMMIT; workload <= WP_LAST_RACED; workload++)
        if (result == 0 && workload != deciding && (workload != WP_LOAD || race->guards[workload]))
            result = run_commit_heat(&state, workload, deadline);
    if (race->choice == WALPROBE_CHOICE_PREALLOC) {
        /* A load has timed creation afresh in every round. */
        if (deciding != WP_LOAD)
            result = confirm_creation(&state, result);
        record_creations(&state);
    }
    race->obstacle = result;
    for (size_t i = 0; i < WP_COUNT(state.tracks); i++) {
        race->failed_sync = WP_MAX(race->failed_sync, state.tracks[i].failed_sync);
        wp_track_close(&state.tracks[i]);
    }
    wp_scratch_empty(&session->scratch);
}
