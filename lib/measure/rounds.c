/* One workload of a race: interleaved rounds, until it is won or lost. */
#include "measure.h"
#include "../observe/observe.h"
#include "../util/random.h"

/* Spare rounds only make the reported figures steadier, and end with their slice of time. */
struct heat_limits {
    unsigned incumbent_least, spare, most;
};

static const struct heat_limits normal_limits[] = {
    [WP_COMMIT] = {8, 100, 128},          [WP_MIXED] = {2, 12, 48}, [WP_BULK] = {1, 5, 24},
    [WP_LOAD] = {1, 0, WP_ENOUGH_ROUNDS}, [WP_TREE] = {1, 3, 12},
};

static struct heat_limits limits_for(const struct wp_heat *heat, int64_t *slice)
{
    struct heat_limits limits = normal_limits[heat->label];

    *slice = 50 * WP_MILLISECOND;
    if (heat->session->settings->effort == WP_QUICK) {
        limits.incumbent_least = WP_MIN(limits.incumbent_least, 3);
        limits.most = WP_MAX(limits.most / 2, WP_ENOUGH_ROUNDS);
        *slice = 0;
    } else if (heat->session->settings->effort == WP_THOROUGH) {
        limits =
            (struct heat_limits){2 * limits.incumbent_least, 2 * limits.spare, 2 * limits.most};
        *slice = WP_SECOND;
    }
    return limits;
}

static bool is_contender(const struct wp_race *race, int method)
{
    return wp_is_challenger(race, method) && wp_standing(race, method) != WP_LOST;
}

/* Drops the methods that need no more samples; false once nobody runs. Contenders stay as long as
 * one of them is undecided, so that they can be compared with each other. */
static bool update_field(const struct wp_heat *heat, bool *running, unsigned round,
                         unsigned incumbent_least)
{
    const struct wp_race *race = heat->race;
    bool undecided = false;

    for (int method = 1; method <= WP_MAX_METHODS; method++)
        undecided |= running[method] && is_contender(race, method) &&
                     wp_heat_standing(race, method, heat->workload) == WP_OPEN;
    for (int method = 1; method <= WP_MAX_METHODS; method++)
        if (method != race->incumbent)
            running[method] = running[method] && undecided && is_contender(race, method);
    return undecided || round < incumbent_least;
}

static int run_round(struct wp_heat *heat, const bool *running, double *fewest_flushes)
{
    struct wp_session *session = heat->session;
    int order[WP_MAX_METHODS];
    unsigned count = 0;

    for (int method = 1; method <= WP_MAX_METHODS; method++)
        if (running[method])
            order[count++] = method;
    wp_random_shuffle(&session->random, order, count);
    if (heat->begin_round != NULL)
        heat->begin_round(heat);
    for (unsigned i = 0; i < count; i++) {
        struct wp_series *series = &heat->race->series[heat->workload][order[i]];
        double *fewest = &fewest_flushes[order[i]];
        struct wp_sample sample;
        int result = heat->take_sample(heat, order[i], &sample);

        if (result < 0)
            return result;
        if (!wp_is_measurable(session, &sample))
            return -ERANGE;
        if (series->count == 0 || sample.flushes < *fewest)
            *fewest = sample.flushes;
        series->time_us[series->count++] = sample.time_us;
    }
    return 0;
}

/* A neighbour may have started since the checks. */
static void look_for_neighbours(const struct wp_heat *heat)
{
    struct wp_session *session = heat->session;
    const struct wp_series *series = &heat->race->series[heat->workload][heat->race->incumbent];
    int64_t length = (int64_t)(2e3 * series->time_us[series->count - 1]);
    unsigned moved = 0;

    session->heats +=
        wp_watch_idle_disk(session, WP_MIN(length, 20 * WP_MILLISECOND), &moved, &moved);
    session->disturbed_heats += moved > 0;
    wp_note_idle_spells(session, session->heats, session->disturbed_heats);
}

static void record_heat(const struct wp_heat *heat, const double *flushes)
{
    for (int method = 1; method <= WP_MAX_METHODS; method++) {
        const struct wp_series *series = &heat->race->series[heat->workload][method];
        struct wp_timing *timing;

        if (series->count == 0)
            continue;
        timing = wp_record_timing(heat->session->report, heat->race->choice, method, heat->label,
                                  series->time_us, series->count);
        timing->bytes = heat->bytes;
        timing->flushes = flushes[method];
    }
}

int wp_run_heat(struct wp_heat *heat)
{
    struct wp_session *session = heat->session;
    const struct wp_race *race = heat->race;
    int64_t slice;
    struct heat_limits limits = limits_for(heat, &slice);
    int64_t start = wp_now(session);
    bool running[WP_MAX_METHODS + 1];
    /* Other programs can only add flushes, so the least of any sample is ours. */
    double fewest_flushes[WP_MAX_METHODS + 1] = {0};
    int result = 0;

    memcpy(running, race->entered, sizeof running);
    for (unsigned round = 0; result == 0 && round < limits.most; round++) {
        /* Everyone gets a first round, but for a load, which could take a loser many seconds. */
        bool spare = heat->label != WP_LOAD &&
                     (round == 0 || (round < limits.spare && wp_now(session) - start < slice));

        if (!spare && !update_field(heat, running, round, limits.incumbent_least))
            break;
        result = run_round(heat, running, fewest_flushes);
    }
    if (result == 0)
        look_for_neighbours(heat);
    record_heat(heat, fewest_flushes);
    return result;
}
