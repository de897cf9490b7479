/* The timing loop and the stopping rules on made-up times: who wins, in 100 seeded races of each
 * kind. */
#include "unit.h"
#include "sim.h"
#include "../../lib/measure/measure.h"
#include "../../lib/util/random.h"

enum { RACES = 100, QUICK_US = 400, SLOW_US = 20000 };

static double default_us = QUICK_US;

/* The challenger, fsync. Its times are in those of a commit with the default. */
struct challenger {
    double usual, stall;
    unsigned every; /* commits from one stall to the next; 0 for none */
    bool at_random;
};

struct made_up_race {
    struct sim *sim;
    struct challenger challenger;
    uint64_t random;
    unsigned commits;
};

/* Nearly normal, around 1, with a standard deviation of 20%. */
static double noise(uint64_t *random)
{
    double sum = 0;

    for (int i = 0; i < 12; i++)
        sum += wp_random_below(random, 1001) / 1e3;
    return 1 + 0.2 * (sum - 6);
}

static int make_up_sample(void *data, const struct wp_plan *plan, struct wp_series *series)
{
    struct made_up_race *race = data;
    const struct challenger *challenger = &race->challenger;
    double weighted = 0;
    double weights = 0;

    for (unsigned i = 0; i < plan->count; i++) {
        double time = noise(&race->random);

        if (series->method == WALPROBE_SYNC_FSYNC) {
            time *= challenger->usual;
            if (challenger->every > 0 &&
                (challenger->at_random ? wp_random_below(&race->random, challenger->every)
                                       : ++race->commits % challenger->every) == 0)
                time += challenger->stall;
        }
        race->sim->time += (int64_t)(time * default_us * 1e3);
        weighted += time * default_us * plan->commits[i].weight;
        weights += plan->commits[i].weight;
    }
    race->sim->record.bytes_written += plan->most_bytes;
    wp_add_sample(series, weighted / weights, 1);
    return 0;
}

/* Leaves the last race in the model's record. */
static unsigned count_wins(struct sim *sim, struct challenger challenger)
{
    static const struct wp_stopping_rules rules = {NULL, wp_needs_sample, wp_has_winner};
    struct wp_record *record = &sim->record;
    struct wp_race *race = &record->samples.races[WALPROBE_CHOICE_SYNC];
    struct wp_race planned;
    unsigned wins = 0;

    sim_option(sim, "sync-methods", "fdatasync,fsync");
    sim_run(sim);
    planned = *race;
    for (uint64_t seed = 1; seed <= RACES; seed++) {
        struct wp_workspace work = {&sim->os,          &rules,        &record->settings, record,
                                    &record->evidence, .random = seed};

        work.survey = (struct wp_survey){&sim->os, .stack = &record->evidence.stack};
        record->samples.count = 0;
        record->bytes_written = 0;
        *race = planned;
        wp_start_series(&work, race);
        assert_int_equal(
            wp_run_race(&work, race, make_up_sample,
                        &(struct made_up_race){sim, challenger, ~seed, (unsigned)seed}),
            0);
        wp_conclude(record, &sim->report);
        wins += sim->report.choices[WALPROBE_CHOICE_SYNC].value == WALPROBE_SYNC_FSYNC;
    }
    print_message("# usually %.2f, and %.0f more every %u commits%s: %u wins\n", challenger.usual,
                  challenger.stall, challenger.every, challenger.at_random ? " at random" : "",
                  wins);
    return wins;
}

static void the_mean_decides(struct sim *sim)
{
    static const struct challenger no_better[] = {
        {1, 0, 0, false},   {0.5, 20, 40, false}, {0.5, 20, 40, true},
        {0.7, 3, 10, true}, {0.5, 50, 100, true}, {0.1, 120, 40, false},
    };
    unsigned false_wins = 0;

    assert_in_range(count_wins(sim, (struct challenger){0.7, 0, 0, false}), 90, RACES);
    for (size_t i = 0; i < WP_COUNT(no_better); i++)
        false_wins += count_wins(sim, no_better[i]);
    assert_in_range(false_wins, 0, WP_COUNT(no_better) * RACES / 200);
    assert_contains(sim->report.choices[WALPROBE_CHOICE_SYNC].reason,
                    "fsync is usually faster, but it stalls");
}

static void the_mean_decides_the_usual_workloads(void **state)
{
    the_mean_decides(*state);
}

static void the_mean_decides_a_described_log(void **state)
{
    sim_option(*state, "log", "rocksdb");
    the_mean_decides(*state);
}

/* There the look for stalls ends after a few rounds, which may have put the lead in doubt. */
static void a_leader_on_a_slow_disk_outlives_a_bad_round(void **state)
{
    unsigned wins;
    unsigned false_wins;

    sim_option(*state, "log", "postgresql");
    default_us = SLOW_US;
    wins = count_wins(*state, (struct challenger){0.68, 0, 0, false});
    false_wins = count_wins(*state, (struct challenger){0.9, 0, 0, false}) +
                 count_wins(*state, (struct challenger){0.7, 3, 10, true});
    default_us = QUICK_US;
    assert_int_equal(wins, RACES);
    assert_in_range(false_wins, 0, 1);
}

static unsigned commits_timed(const struct sim *sim)
{
    const struct wp_series *series = wp_find_series(&sim->record.samples, WALPROBE_CHOICE_SYNC,
                                                    WALPROBE_SYNC_FDATASYNC, WP_MIXED);

    return (unsigned)series->commits;
}

static void only_a_method_that_is_ahead_is_watched_for_long(void **state)
{
    struct sim *sim = *state;

    count_wins(sim, (struct challenger){2, 0, 0, false});
    assert_in_range(commits_timed(sim), 6, 36);
    assert_int_equal(count_wins(sim, (struct challenger){0.5, 0, 0, false}), RACES);
    assert_in_range(commits_timed(sim), 450, 710);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(the_mean_decides_the_usual_workloads),
        SIM_TEST(the_mean_decides_a_described_log),
        SIM_TEST(a_leader_on_a_slow_disk_outlives_a_bad_round),
        SIM_TEST(only_a_method_that_is_ahead_is_watched_for_long),
    };

    return RUN_AS_TAP(tests);
}
