/* What a tester expects of a report. */
#include "rows.h"

static const char *expected;

static void outcome(char *to)
{
    static const char *const words[] = {"fine", "cannot tell", "failed"};
    struct wp_expectations expectations = {{0}};
    enum wp_outcome worst = WP_FINE;

    if (wp_expect(&expectations, expected, to) < 0)
        return;
    for (int answer = 0; answer < WP_ANSWERS; answer++)
        worst = WP_MAX(worst, wp_judge_answer(&report, answer, expectations.values[answer]));
    wp_format(to, OUTCOME_MAX, "%s", words[worst]);
}

static void check_nothing(void)
{
    memset(evidence->sync, 0, sizeof evidence->sync);
}

static void expect_fsync(void)
{
    expected = "sync_method=fsync";
}

/* clang-format off */
void test_expect(void **state)
{
    (void)state;
    table(NULL, outcome);
    ROW("all is met", expected = "fsync=real,sync_method=fdatasync,fsync=real", "fine");
    ROW("another verdict", expected = "fdatasync=real,fsync=fake", "failed");
    ROW("no verdict", (expected = "fsync=real", make_unverified(WP_FSYNC)), "cannot tell");
    ROW("nothing was probed", (expected = "extend_method=write_zeros", check_nothing()), "cannot");
    ROW("a choice that has no race", expected = "tree_sync_method=deferred", "failed");
    ROW("an unknown name", expected = "fsink=real", "invalid *with a name of fdatasync, fsync");
    ROW("no value", expected = "fsync", "invalid *takes one value of real, emulated");
    ROW("an unknown one", expected = "sync_method=real", "invalid *takes one value of fdatasync");
    ROW("two", expected = "fsync=real,fsync=fake", "invalid --expect 'fsync=fake'");

    table(expect_fsync, outcome);
    ROW("the race was not run", AS_IT_IS, "cannot tell");
    ROW("it was", (run_race(WALPROBE_CHOICE_SYNC), takes(WP_FDATASYNC, 1), takes(WP_FSYNC, 2)), "failed");
    ROW("it was not asked for", record.settings.no_timing = true, "failed");
    ROW("every method is fake", evidence->mount.in_memory = true, "failed");
}
/* clang-format on */
