/* When is a challenger clearly faster? Round by round, on published timings, and in seeded noise.
 */
#include "made_up.h"

static const char *const standings[] = {[WP_OPEN] = "open",
                                        [WP_WON] = "won",
                                        [WP_LEADS] = "leads",
                                        [WP_LOST] = "lost",
                                        [WP_STALLS] = "stalls"};

/* The rounds of one workload, between the default and one challenger. After them the time is up. */
static struct script {
    int workload;
    unsigned rounds;
    double ours[WP_MAX_ROUNDS], theirs[WP_MAX_ROUNDS];
    struct sample sample; /* of the challenger, but for its time */
    double their_flushes;
} script;

static bool follow_script(const struct wp_entrant *entrant, int workload, struct sample *sample)
{
    unsigned round = entrant->series[workload].count;
    bool is_default = entrant == LOG_RACE->entrants;

    if (workload != script.workload)
        return true;
    *sample = script.sample;
    sample->time_us = is_default ? script.theirs[round] : script.ours[round];
    if (is_default)
        sample->flushes = script.their_flushes;
    return round < script.rounds;
}

static void against(unsigned rounds, double ours, double theirs)
{
    for (; rounds > 0; rounds--) {
        script.ours[script.rounds] = ours;
        script.theirs[script.rounds++] = theirs;
    }
}

static void at(unsigned rounds, double ours)
{
    against(rounds, ours, 100);
}

static void start_script(int workload, const char *words)
{
    script = (struct script){workload, .sample = {0, 1, WP_USUAL_BLOCK, 10}, .their_flushes = 1};
    made_up.change = follow_script;
    options(words);
}

#define ONLY_FSYNC "sync-methods=fdatasync,fsync prealloc-method=write_zeros"

static void on_mixed(void)
{
    start_script(WP_MIXED, ONLY_FSYNC);
}

static void on_commit(void)
{
    start_script(WP_COMMIT, ONLY_FSYNC);
    takes_on(WP_MIXED, "fsync", 50);
}

static void of_segments(void)
{
    start_script(WP_MIXED, "sync-method=fdatasync workload=mixed");
}

static void standing(char *to)
{
    const struct wp_entrant *challenger = &LOG_RACE->entrants[1];

    wp_format(to, OUTCOME_MAX, "%s after %u.", standings[challenger->standing],
              challenger->series[script.workload].count);
}

static void mixed_rounds(char *to)
{
    wp_format(to, OUTCOME_MAX, "%u.", LOG_RACE->entrants[1].series[WP_MIXED].count);
}

/* In 11 rounds of one commit. */
static void lead_by(double total_us)
{
    script.sample.commits = 1;
    against(11, 100, 100 + total_us / 11);
}

/* In a race of 100 rounds. */
static void stall(unsigned rounds, double time_us)
{
    script.sample.commits = 3;
    at(rounds, time_us);
    at(100 - rounds, 50);
}

static void stall_default(unsigned times, unsigned every, double ours, double their_stall)
{
    for (; times > 0; times--) {
        against(1, ours, their_stall);
        at(every - 1, ours);
    }
}

static void win_two_in_three(double their_us)
{
    for (int times = 0; times < 100; times++) {
        against(2, their_us / 2, their_us);
        against(1, their_us, their_us);
    }
}

static void flush(double ours, double theirs)
{
    script.sample.flushes = ours;
    script.their_flushes = theirs;
}

/* clang-format off */
static void a_win_takes_15_percent_at_odds_of_500(void **state)
{
    (void)state;
    table(on_mixed, standing);
    ROW("15% faster in 11 rounds", at(11, 84.9), "won");
    ROW("10 rounds are too few", at(10, 50), "open");
    ROW("14% faster", at(11, 85.1), "lost after 4.");
    ROW("one loss in 16", (at(1, 100), at(15, 50)), "open");
    ROW("one in 17", (at(1, 100), at(16, 50)), "won");
    ROW("far behind", at(11, 1000), "lost after 4.");
    ROW("its best round would have done", (at(1, 84), at(20, 100)), "lost after 12.");
    ROW("it only looked so, in a bad round of the default's",
        (against(1, 90, 150), at(20, 90)), "lost after 9.");
    ROW("one that leads after 48 rounds may go on", win_two_in_three(100), "won");
    ROW("for a second", win_two_in_three(5000), "leads after 59.");
}

static void more_flushes_lose_at_once_on_a_quiet_disk(void **state)
{
    (void)state;
    table(on_mixed, standing);
    ROW("over half as many again, and as slow", (at(4, 151), flush(1.51, 1)), "lost after 1.");
    ROW("not quite as many", (at(4, 151), flush(1.5, 1)), "lost after 4.");
    ROW("not quite as slow", (at(4, 149), flush(2, 1)), "lost after 4.");
    ROW("the default's were not counted", (at(4, 151), flush(2, -1)), "lost after 4.");
    ROW("they may be another program's",
        (at(4, 151), flush(2, 1), made_up.run.evidence[WP_FDATASYNC].rests_flushed = 1),
        "lost after 4.");
}

static void a_winner_keeps_within_5_percent_on_the_guards(void **state)
{
    (void)state;
    table(on_commit, standing);
    ROW("in 7 rounds", at(7, 104.9), "won");
    ROW("6 are not odds of 30", at(6, 100), "open");
    ROW("just outside", at(7, 105.1), "lost after 4.");
    ROW("its best round would have done", (at(1, 104), at(20, 110)), "lost after 12.");
    ROW("the default's stalls excuse nothing there", stall_default(20, 2, 110, 1000), "open");
    ROW("a workload that does not count", (at(7, 1000), options("workload=mixed")), "won after 0.");
    table(on_commit, mixed_rounds);
    ROW("one round of single commits comes first", (at(4, 200), flush(2, 1)), "0.");
    ROW("and the deciding ones then go on", at(7, 100), "[1-9]");
}

static void each_pays_for_creating_its_segment(void **state)
{
    (void)state;
    table(of_segments, standing);
    ROW("the challenger", (at(11, 50), made_up.creation_us[WP_RESERVE] = 36), "lost");
    ROW("a little less", (at(11, 50), made_up.creation_us[WP_RESERVE] = 34), "won");
    ROW("the default", (at(11, 100), made_up.creation_us[WP_ZEROS] = 18), "won");
    ROW("a little less", (at(11, 100), made_up.creation_us[WP_ZEROS] = 17), "lost");
    ROW("three creations are too few", (at(11, 50), made_up.creations = 3), "open");
    ROW("a recycled segment is not created",
        (options("prealloc-methods=write_zeros,recycle"), at(11, 50),
         made_up.creation_us[WP_RECYCLE] = 100), "won");
    ROW("a stall, where creation takes half of the gain",
        (stall(1, 500), made_up.creation_us[WP_RESERVE] = 25), "stalls");
    table(on_mixed, standing);
    ROW("unless both create it alike",
        (at(11, 50), made_up.creations = 1, made_up.creation_us[WP_ZEROS] = 1000), "won");
}

static void a_leader_is_watched_for_stalls(void **state)
{
    (void)state;
    table(on_mixed, standing);
    ROW("99 commits could hide one", (at(11, 50), script.sample.commits = 9), "open");
    ROW("100 cannot", (at(20, 50), script.sample.commits = 5), "won");
    ROW("12 MiB will do for them",
        (at(12, 50), script.sample.commits = 1, script.sample.bytes = WP_MIB), "won");
    ROW("11 will not", (at(11, 50), script.sample.commits = 1, script.sample.bytes = WP_MIB), "open");
    ROW("so will a lead of 1.5 s", lead_by(1.51e6), "won");
    ROW("but not less", lead_by(1.49e6), "open");
    ROW("a stall that fits six times into its gain", stall(1, 920), "won");
    ROW("a longer one", stall(1, 930), "stalls");
    ROW("one that outlasts the time limit", (at(12, 50), script.ours[script.rounds] = 5000), "open");
    ROW("two count together", stall(2, 520), "stalls");
    ROW("what hit the default too is noise", (against(1, 50, 2000), stall(1, 2000)), "won");
    ROW("one that uses up the time", (at(11, 50), script.ours[11] = 201), "open");
    ROW("a shorter round that does", (at(11, 50), script.ours[11] = 199), "won");
    ROW("it goes on to 700 commits", at(200, 50), "won after 70.");
    ROW("or for a second", against(200, 10000, 20000), "won after 15.");
    ROW("a quarter of one", (against(200, 1000, 2000), options("effort=quick")), "won after 20.");
    ROW("or ten", (against(200, 10000, 20000), options("effort=thorough")), "won after 45.");
    ROW("and leaves a quarter of the bytes", (at(200, 50), options("max-bytes=8M")), "won after 37.");
    ROW("one that stalls goes on for longer", (at(1, 1000), at(200, 50)), "won after 110.");
}

static void one_that_keeps_up_wins_if_the_default_stalls(void **state)
{
    (void)state;
    table(on_mixed, standing);
    ROW("11 times", stall_default(11, 3, 100, 1000), "won");
    ROW("10 are too few", stall_default(10, 3, 100, 1000), "open");
    ROW("it is not dropped meanwhile", (against(2, 100, 1000), at(20, 100)), "open after 22.");
    ROW("one stall may be an accident", (against(1, 100, 1000), at(20, 100)), "lost after 9.");
    ROW("a stall is twice as long", stall_default(11, 3, 100, 201), "won");
    ROW("and not less", stall_default(11, 3, 100, 199), "open");
    ROW("the mean must gain 15%", stall_default(11, 4, 104, 209), "won");
    ROW("which this does not", (at(2, 100), stall_default(11, 8, 100, 201)), "lost");
    ROW("it must keep up in between", stall_default(11, 3, 110, 1000), "open");
    ROW("and not stall itself",
        (against(3, 100, 1000), at(1, 201), at(30, 100)), "lost");
}
/* clang-format on */

static bool win_every_other_round(const struct wp_entrant *entrant, int workload,
                                  struct sample *sample)
{
    bool is_default = entrant == made_up.run.races[WP_SYNC].entrants ||
                      entrant == made_up.run.races[WP_EXTEND].entrants ||
                      entrant == made_up.run.races[WP_TREE_SYNC].entrants;

    if (!is_default)
        sample->time_us =
            workload == script.workload && entrant->series[workload].count % 2 ? 110 : 60;
    return true;
}

static void undecided_on(int workload, const char *words)
{
    script.workload = workload;
    made_up.change = win_every_other_round;
    options(words);
}

static void most_rounds(char *to)
{
    int first = script.workload == WP_EXTENSION ? WP_EXTEND : WP_TREE_SYNC;
    const struct wp_race *race =
        &made_up.run.races[script.workload < WP_EXTENSION ? WP_SYNC : first];

    wp_format(to, OUTCOME_MAX, "%s after %u.", standings[race->entrants[1].standing],
              race->entrants[1].series[script.workload].count);
}

static void an_undecided_challenger_loses_in_the_end(void **state)
{
    (void)state;
    table(NULL, most_rounds);
    ROW("commit", undecided_on(WP_COMMIT, ONLY_FSYNC), "lost after 128.");
    ROW("mixed", undecided_on(WP_MIXED, ONLY_FSYNC), "lost after 48.");
    ROW("bulk", undecided_on(WP_BULK, ONLY_FSYNC), "lost after 24.");
    ROW("load", undecided_on(WP_LOAD, ONLY_FSYNC " workload=bulk"), "lost after 17.");
    ROW("log", undecided_on(WP_LOG, ONLY_FSYNC " commits=1k"), "lost after 128.");
    ROW("extend", undecided_on(WP_EXTENSION, ONLY_FSYNC), "lost after 24.");
    ROW("tree", undecided_on(WP_TREE, ONLY_FSYNC " effort=thorough"), "lost after 24.");
    ROW("quick", undecided_on(WP_MIXED, ONLY_FSYNC " effort=quick"), "lost after 24.");
    ROW("but with room for a stall", undecided_on(WP_BULK, ONLY_FSYNC " effort=quick"),
        "lost after 17.");
}

static void a_race_ends_when_its_series_are_full(void **state)
{
    (void)state;
    start_afresh();
    options(ONLY_FSYNC " workload=commit");
    takes("fsync", 50);
    assert_string_equal(chosen(WP_SYNC), "fsync");
    assert_int_equal(LOG_RACE->entrants[1].series[WP_COMMIT].commits, WP_MAX_ROUNDS);
}

/* Seconds, from the pgsql-performance list in 2004 and 2010. Two writes stand for "mixed". */
static void published_tables_are_read_rightly(void **state)
{
    static const struct {
        double one_write[4], two_writes[4]; /* by method; 0 is "not run" */
        const char *for_commit;
    } machines[] = {
        {{55.36, 166.85, 57.00, 168.65}, {57.34, 166.85, 113.34, 339.07}, "fdatasync"},
        {{7.21, 7.21, 0, 6.81}, {7.58, 7.80, 0, 13.12}, "fdatasync"},
        {{28.67, 29.33, 8.75, 8.78}, {0}, "open_datasync"},
        {{52.59, 73.95, 13.88, 34.41}, {0}, "open_datasync"},
        {{56.63, 57.80, 1.98, 2.36}, {0}, "open_datasync"},
        {{75.06, 74.85, 74.75, 73.87}, {0}, "fdatasync"},
    };

    (void)state;
    for (size_t i = 0; i < 2 * WP_COUNT(machines); i++) {
        bool names_commit = i % 2 == 1;

        start_afresh();
        options(names_commit ? "workload=commit" : "seed=1");
        for (int method = 1; method <= WP_OPEN_SYNC; method++) {
            const char *name = wp_word(WP_SYNC, method);

            takes(name, WP_MAX(machines[i / 2].two_writes[method - 1], 1));
            takes_on(WP_COMMIT, name, machines[i / 2].one_write[method - 1]);
            if (machines[i / 2].one_write[method - 1] <= 0)
                found(name, WP_REFUSED);
        }
        assert_string_equal(chosen(WP_SYNC),
                            names_commit ? machines[i / 2].for_commit : "fdatasync");
    }
}

/* What happens to each commit in a seeded race. Its usual time varies by 20%. */
struct weather {
    double default_us;
    double stall;   /* of fsync, in commits of the default */
    unsigned every; /* commits from one such to the next; 0 for none */
    bool at_random;
    unsigned delayed; /* one in so many of everyone's commits waits up to 6 ms; 0 for none */
};
static struct weather weather;
static unsigned fsyncs;

/* Nearly normal. */
static double noise(uint64_t *random)
{
    double sum = 0;

    for (int i = 0; i < 12; i++)
        sum += wp_random_below(random, 1001) / 1e3;
    return 1 + 0.2 * (sum - 6);
}

static bool add_weather(const struct wp_entrant *entrant, int workload, struct sample *sample)
{
    uint64_t *random = &made_up.run.random;
    bool stalls = weather.every > 0 && entrant->setup.methods[WP_SYNC] == WP_FSYNC;
    double total_us = 0;

    for (unsigned i = 0; i < sample->commits; i++) {
        total_us += sample->time_us / 100 * weather.default_us * noise(random);
        if (stalls && (weather.at_random ? wp_random(random) : ++fsyncs) % weather.every == 0)
            total_us += weather.stall * weather.default_us;
        if (weather.delayed > 0 && wp_random_below(random, weather.delayed) == 0)
            total_us += wp_random_below(random, 6000);
    }
    sample->time_us = total_us / sample->commits;
    return workload != WP_EXTENSION;
}

enum { RACES = 100, QUICK_US = 400, SLOW_US = 20000 };

/* In how many races CHOICE leaves its default, if METHODS usually take PERCENT of that's time. */
static unsigned count_changes(int choice, const char *words, const char *methods, double percent)
{
    unsigned changes = 0;

    for (unsigned seed = 1; seed <= RACES; seed++) {
        start_afresh();
        made_up.run.random = fsyncs = seed;
        made_up.change = add_weather;
        options(words);
        takes(methods, percent);
        run_races();
        changes += wp_word_value(choice, chosen(choice)) !=
                   made_up.run.settings.preferences[choice].default_method;
    }
    print_message("# %s at %.0f%%, %s: %u changes\n", methods, percent, words, changes);
    return changes;
}

static void the_mean_decides(void **state)
{
    static const struct {
        double percent;
        struct weather weather;
    } no_better[] = {{100, {QUICK_US, 0, 0, false, 0}},  {50, {QUICK_US, 20, 40, false, 0}},
                     {50, {QUICK_US, 20, 40, true, 0}},  {70, {QUICK_US, 3, 10, true, 0}},
                     {50, {QUICK_US, 50, 100, true, 0}}, {10, {QUICK_US, 120, 40, false, 0}}};
    unsigned false_wins = 0;

    (void)state;
    weather = no_better[0].weather;
    assert_in_range(count_changes(WP_SYNC, ONLY_FSYNC, "fsync", 70), 90, RACES);
    for (size_t i = 0; i < WP_COUNT(no_better); i++) {
        weather = no_better[i].weather;
        false_wins += count_changes(WP_SYNC, ONLY_FSYNC, "fsync", no_better[i].percent);
    }
    assert_in_range(false_wins, 0, WP_COUNT(no_better) * RACES / 200);
}

/* There the look for stalls ends after a few rounds, which may have put the lead in doubt. */
static void a_leader_on_a_slow_disk_outlives_a_bad_round(void **state)
{
    (void)state;
    weather = (struct weather){.default_us = SLOW_US};
    assert_in_range(count_changes(WP_SYNC, ONLY_FSYNC " log=postgresql", "fsync", 68), 97, RACES);
    assert_int_equal(count_changes(WP_SYNC, ONLY_FSYNC " log=postgresql", "fsync", 90), 0);
    weather = (struct weather){SLOW_US, 3, 10, true, 0};
    assert_in_range(count_changes(WP_SYNC, ONLY_FSYNC " log=postgresql", "fsync", 70), 0, 1);
}

static void a_parallel_build_makes_no_winner_and_hides_no_clear_one(void **state)
{
    (void)state;
    weather = (struct weather){QUICK_US, .delayed = 10};
    assert_int_equal(count_changes(WP_SYNC, "workload=mixed", "fsync", 100), 0);
    assert_in_range(count_changes(WP_SYNC, ONLY_FSYNC, "fsync", 50), 95, RACES);
    assert_in_range(count_changes(WP_PREALLOC, "log=rocksdb", "recycle", 50), 98, RACES);
}

/* There the method that gains often loses by itself, and would win with another by luck. */
static void noise_changes_no_second_default(void **state)
{
    (void)state;
    weather = (struct weather){QUICK_US, .delayed = 10};
    assert_in_range(count_changes(WP_PREALLOC, "sync-methods=fdatasync,fsync", "fsync", 77), 0, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TABLES_TEST(a_win_takes_15_percent_at_odds_of_500),
        TABLES_TEST(more_flushes_lose_at_once_on_a_quiet_disk),
        TABLES_TEST(a_winner_keeps_within_5_percent_on_the_guards),
        TABLES_TEST(each_pays_for_creating_its_segment),
        TABLES_TEST(a_leader_is_watched_for_stalls),
        TABLES_TEST(one_that_keeps_up_wins_if_the_default_stalls),
        TABLES_TEST(an_undecided_challenger_loses_in_the_end),
        cmocka_unit_test(a_race_ends_when_its_series_are_full),
        cmocka_unit_test(published_tables_are_read_rightly),
        cmocka_unit_test(the_mean_decides),
        cmocka_unit_test(a_leader_on_a_slow_disk_outlives_a_bad_round),
        cmocka_unit_test(a_parallel_build_makes_no_winner_and_hides_no_clear_one),
        cmocka_unit_test(noise_changes_no_second_default),
    };

    return RUN_AS_TAP(tests);
}
