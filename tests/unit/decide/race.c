/* How fsync stands in a race against fdatasync, which takes 100 us in every round. */
#include "rows.h"

static struct wp_race *race;

static void start_race(void)
{
    race = run_race(WALPROBE_CHOICE_SYNC);
}

static void at(int workload, unsigned count, double time_us)
{
    samples(WP_FDATASYNC, workload, count, 100);
    samples(WP_FSYNC, workload, count, time_us);
}

static void only_mixed_is_open(void)
{
    start_race();
    at(WP_COMMIT, 7, 100);
    at(WP_BULK, 7, 100);
}

static void only_commit_is_open(void)
{
    start_race();
    at(WP_MIXED, 11, 50);
    at(WP_BULK, 7, 100);
}

static struct wp_series *fsync_series(void)
{
    return samples(WP_FSYNC, WP_MIXED, 0, 0);
}

/* Gained in ten commits. */
static void lead(double total_us)
{
    samples(WP_FDATASYNC, WP_MIXED, 11, 100 + total_us / 10);
    samples(WP_FSYNC, WP_MIXED, 11, 100)->commits = 10;
}

static void creation(int method, double time_us)
{
    samples(method, WP_MIXED, 0, 0)->creation_us = time_us;
}

static void standing(char *to)
{
    static const char *const words[] = {"open", "won", "lost", "stalls"};
    enum wp_standing found = wp_standing(&record.samples, WALPROBE_CHOICE_SYNC, WP_FSYNC);

    assert_int_equal(wp_has_winner(&record.samples, WALPROBE_CHOICE_SYNC), found == WP_WON);
    wp_format(to, OUTCOME_MAX, "%s", words[found]);
}

static void wants_mixed(char *to)
{
    unsigned wanted =
        wp_needs_sample(&record.samples, WALPROBE_CHOICE_SYNC, WP_FSYNC, WP_MIXED) & WP_TO_SETTLE;

    wp_format(to, OUTCOME_MAX, "%s", wanted ? "goes on" : "stops");
}

static void leave_no_other_challenger(void)
{
    race->entered[WP_OPEN_DATASYNC] = race->entered[WP_OPEN_SYNC] = false;
}

/* clang-format off */
void test_race(void **state)
{
    (void)state;
    table(only_mixed_is_open, standing);
    ROW("15% faster in 11 rounds", at(WP_MIXED, 11, 84.9), "won");
    ROW("14% faster", at(WP_MIXED, 11, 85.1), "lost");
    ROW("10 rounds are not odds of 500 to 1", at(WP_MIXED, 10, 50), "open");
    ROW("one loss in 16", (at(WP_MIXED, 1, 100), at(WP_MIXED, 15, 50)), "open");
    ROW("one in 17", (at(WP_MIXED, 1, 100), at(WP_MIXED, 16, 50)), "won");
    ROW("three losses", at(WP_MIXED, 3, 100), "open");
    ROW("four", at(WP_MIXED, 4, 100), "lost");
    ROW("far behind in one round", at(WP_MIXED, 1, 1000), "open");
    ROW("over half as slow again in two", at(WP_MIXED, 2, 151), "lost");
    ROW("not quite", at(WP_MIXED, 2, 149), "open");
    ROW("not in every round", (at(WP_MIXED, 1, 50), at(WP_MIXED, 2, 1000)), "open");
    ROW("its creation counts", (at(WP_MIXED, 11, 50), creation(WP_FSYNC, 50)), "lost");
    ROW("so does the default's", (at(WP_MIXED, 11, 100), creation(WP_FDATASYNC, 50)), "won");
    ROW("far behind in one round, by its flushes",
        (at(WP_MIXED, 1, 151), fsync_series()->flushes = 1.6), "lost");
    ROW("not quite by them", (at(WP_MIXED, 1, 151), fsync_series()->flushes = 1.5), "open");
    ROW("99 commits could hide a stall", (at(WP_MIXED, 11, 50), fsync_series()->commits = 99), "open");
    ROW("100 cannot", (at(WP_MIXED, 11, 50), fsync_series()->commits = 100), "won");
    ROW("12 MiB will do for them",
        (at(WP_MIXED, 12, 50), fsync_series()->commits = 12, fsync_series()->bytes = WP_MIB), "won");
    ROW("11 will not",
        (at(WP_MIXED, 11, 50), fsync_series()->commits = 11, fsync_series()->bytes = WP_MIB), "open");
    ROW("so will a lead of 1.5 s", lead(1.51e6), "won");
    ROW("but not less", lead(1.49e6), "open");
    ROW("a stall that fits 8.5 times into its gain", (at(WP_MIXED, 99, 50), at(WP_MIXED, 1, 630)), "won");
    ROW("a longer one", (at(WP_MIXED, 99, 50), at(WP_MIXED, 1, 660)), "stalls");
    ROW("a shorter one, where its creation takes half of the gain",
        (at(WP_MIXED, 99, 50), at(WP_MIXED, 1, 630), creation(WP_FSYNC, 25)), "stalls");
    ROW("the default's stalls are no risk",
        (samples(WP_FDATASYNC, WP_MIXED, 1, 1e6), samples(WP_FSYNC, WP_MIXED, 1, 50),
         at(WP_MIXED, 10, 50)), "won");
    ROW("creation was not timed again", (at(WP_MIXED, 11, 50), race->unconfirmed = true), "open");

    table(only_commit_is_open, standing);
    ROW("within 5% in 7 rounds", at(WP_COMMIT, 7, 104.9), "won");
    ROW("just outside", at(WP_COMMIT, 7, 105.1), "lost");
    ROW("6 rounds are not odds of 30 to 1", at(WP_COMMIT, 6, 100), "open");
    ROW("a workload that is only shown",
        (at(WP_COMMIT, 7, 1000), race->roles[WP_COMMIT] = WP_SHOWN), "won");

    table(start_race, standing);
    ROW("a loss on one workload ends it", at(WP_COMMIT, 4, 110), "lost");

    table(only_mixed_is_open, wants_mixed);
    ROW("undecided", at(WP_MIXED, 3, 50), "goes on");
    ROW("it has lost", at(WP_MIXED, 4, 100), "stops");
    ROW("it has won", (at(WP_MIXED, 11, 50), leave_no_other_challenger()), "stops");
    ROW("but another may yet win", at(WP_MIXED, 11, 50), "goes on");
}
/* clang-format on */
