/* The policy alone: published timings, and seeded properties. */
#include "unit.h"
#include "../../lib/decide/decide.h"
#include "../../lib/util/stats.h"
#include "../../lib/util/random.h"

enum { FDATASYNC = 1, FSYNC, OPEN_DATASYNC, OPEN_SYNC, METHODS = 4, ROUNDS = 48 };

struct contest {
    struct wp_record record;
    struct wp_report report;
};

/* Four sync methods that are real, and a race among them that has no sample yet. */
static void set_up(struct contest *contest, int named)
{
    struct wp_record *record = memset(&contest->record, 0, sizeof contest->record);
    struct wp_race *race = &record->samples.races[WALPROBE_CHOICE_SYNC];
    char error[WP_LINE_MAX];

    record->platform = (struct wp_platform){.has = {true, true, true}, .flags = {0, 1, 3, 4}};
    record->evidence.clock_step = 1;
    wp_settings_init(&record->settings);
    record->settings.workload = named;
    assert_int_equal(wp_settings_complete(&record->settings, &record->platform, error), 0);
    contest->report = (struct wp_report){.settings = record->settings};
    for (int method = 1; method <= METHODS; method++)
        contest->report.verdicts[method] =
            (struct wp_verdict){WALPROBE_VERDICT_REAL, WALPROBE_FLUSH_SEEN, .reason = ""};
    wp_choose(record, &contest->report);
    assert_true(wp_plan_race(record, &contest->report, WALPROBE_CHOICE_SYNC, race));
    race->finished = true;
}

static void add_sample(struct contest *contest, int workload, int method, double time)
{
    struct wp_series *series =
        wp_series_for(&contest->record.samples, WALPROBE_CHOICE_SYNC, method, workload, 0);

    series->commits += 3;
    wp_add_sample(series, time, 1);
}

/* TIMES are by method from fdatasync on; 0 is "not run". */
static void fill(struct contest *contest, int workload, const double *times)
{
    for (int method = 1; method <= METHODS; method++)
        for (int round = 0; round < ROUNDS && times[method - 1] > 0; round++)
            add_sample(contest, workload, method, times[method - 1]);
}

static int choose(struct contest *contest)
{
    wp_choose(&contest->record, &contest->report);
    return contest->report.choices[WALPROBE_CHOICE_SYNC].value;
}

static int choose_on(const double *commit, const double *mixed, const double *bulk)
{
    static struct contest contest;

    set_up(&contest, WP_ANY_WORKLOAD);
    fill(&contest, WP_COMMIT, commit);
    fill(&contest, WP_MIXED, mixed);
    fill(&contest, WP_BULK, bulk);
    return choose(&contest);
}

/* Seconds, from the pgsql-performance list in 2004 and 2010. Two writes stand for "mixed". */
static void published_tables_are_read_rightly(void **state)
{
    static const struct {
        double one_write[METHODS], two_writes[METHODS];
        int unnamed, for_commit;
    } machines[] = {
        {{55.36, 166.85, 57.00, 168.65}, {57.34, 166.85, 113.34, 339.07}, FDATASYNC, FDATASYNC},
        {{7.21, 7.21, 0, 6.81}, {7.58, 7.80, 0, 13.12}, FDATASYNC, FDATASYNC},
        {{28.67, 29.33, 8.75, 8.78}, {0}, FDATASYNC, OPEN_DATASYNC},
        {{52.59, 73.95, 13.88, 34.41}, {0}, FDATASYNC, OPEN_DATASYNC},
        {{56.63, 57.80, 1.98, 2.36}, {0}, FDATASYNC, OPEN_DATASYNC},
        {{75.06, 74.85, 74.75, 73.87}, {0}, FDATASYNC, FDATASYNC},
    };
    static struct contest contest;

    (void)state;
    for (size_t i = 0; i < WP_COUNT(machines); i++) {
        assert_int_equal(
            choose_on(machines[i].one_write, machines[i].two_writes, machines[i].two_writes),
            machines[i].unnamed);
        set_up(&contest, WP_COMMIT);
        fill(&contest, WP_COMMIT, machines[i].one_write);
        assert_int_equal(choose(&contest), machines[i].for_commit);
    }
}

static void the_margins_are_fifteen_and_five_percent(void **state)
{
#define FSYNC_AT(time) ((const double[METHODS]){100, time, 0, 0})
    (void)state;
    assert_int_equal(choose_on(FSYNC_AT(104), FSYNC_AT(84), FSYNC_AT(104)), FSYNC);
    assert_int_equal(choose_on(FSYNC_AT(100), FSYNC_AT(86), FSYNC_AT(100)), FDATASYNC);
    assert_int_equal(choose_on(FSYNC_AT(106), FSYNC_AT(50), FSYNC_AT(100)), FDATASYNC);
    assert_int_equal(choose_on(FSYNC_AT(100), FSYNC_AT(50), FSYNC_AT(106)), FDATASYNC);
    assert_int_equal(choose_on(FSYNC_AT(100), FSYNC_AT(50), FSYNC_AT(0)), FDATASYNC);
}

static void close_winners_go_in_table_order(void **state)
{
    const double close[] = {100, 100, 50, 45};
    const double apart[] = {100, 100, 50, 40};

    (void)state;
    assert_int_equal(choose_on(close, close, close), OPEN_DATASYNC);
    assert_int_equal(choose_on(apart, apart, apart), OPEN_SYNC);
}

static double noise(uint64_t *random)
{
    double time = 100 + wp_random_below(random, 100);

    return wp_random_below(random, 10) == 0 ? 20 * time : time;
}

static void only_a_real_method_displaces_the_default(void **state)
{
    static struct contest contest;
    const double times[] = {100, 100, 1, 100};

    (void)state;
    for (int value = 1; value <= WALPROBE_VERDICT_UNVERIFIED; value++) {
        set_up(&contest, WP_MIXED);
        contest.report.verdicts[WP_OPEN_DATASYNC].value = value;
        fill(&contest, WP_MIXED, times);
        assert_int_equal(choose(&contest),
                         value == WALPROBE_VERDICT_REAL ? OPEN_DATASYNC : FDATASYNC);
    }
}

static void pure_noise_keeps_the_default_at_every_round(void **state)
{
    static struct contest contest;

    (void)state;
    for (uint64_t seed = 1; seed <= 300; seed++) {
        uint64_t random = seed;

        set_up(&contest, WP_MIXED);
        for (int round = 0; round < ROUNDS; round++) {
            for (int method = 1; method <= METHODS; method++)
                add_sample(&contest, WP_MIXED, method, noise(&random));
            assert_int_equal(choose(&contest), FDATASYNC);
        }
    }
}

/* The same samples, dealt to the challengers in any order and with the rounds in any order. */
static void the_order_of_candidates_and_rounds_does_not_matter(void **state)
{
    static const double speeds[] = {1, 0.1, 0.4, 1.1};
    static struct contest contest;

    (void)state;
    for (uint64_t seed = 1; seed <= 200; seed++) {
        uint64_t random = seed;
        int methods[] = {FDATASYNC, FSYNC, OPEN_DATASYNC, OPEN_SYNC};
        int rounds[ROUNDS];

        for (int round = 0; round < ROUNDS; round++)
            rounds[round] = round;
        wp_random_shuffle(&random, methods + 1, METHODS - 1);
        wp_random_shuffle(&random, rounds, ROUNDS);
        set_up(&contest, WP_MIXED);
        for (int round = 0; round < ROUNDS; round++) {
            uint64_t samples = (uint64_t)rounds[round];

            for (int i = 0; i < METHODS; i++)
                add_sample(&contest, WP_MIXED, methods[i], speeds[i] * noise(&samples));
        }
        assert_int_equal(choose(&contest), methods[1]);
    }
}

static void quantiles_interpolate(void **state)
{
    double values[] = {40, 10, 30, 20};

    (void)state;
    wp_sort(values, 4);
    assert_int_equal(wp_quantile(values, 4, 0.5), 25);
    assert_int_equal(wp_quantile(values, 4, 1), 40);
    assert_int_equal(wp_quantile(values, 1, 0.99), 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(published_tables_are_read_rightly),
        cmocka_unit_test(the_margins_are_fifteen_and_five_percent),
        cmocka_unit_test(close_winners_go_in_table_order),
        cmocka_unit_test(only_a_real_method_displaces_the_default),
        cmocka_unit_test(pure_noise_keeps_the_default_at_every_round),
        cmocka_unit_test(the_order_of_candidates_and_rounds_does_not_matter),
        cmocka_unit_test(quantiles_interpolate),
    };

    return RUN_AS_TAP(tests);
}
