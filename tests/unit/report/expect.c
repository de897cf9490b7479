/* What a tester expects of a report-> */
#include "../probes/rows.h"
#include "../../../lib/model/expect.h"

static const char *expected;

static void outcome(char *to)
{
    static const char *const words[] = {"fine", "cannot tell", "failed"};
    struct wp_expectations expectations = {.values = {0}};
    enum wp_outcome worst = WP_FINE;

    if (wp_expect(&expectations, expected, to) < 0)
        return;
    for (int answer = 0; answer < WP_ANSWERS; answer++)
        worst = WP_MAX(worst, wp_judge_answer(report, answer, expectations.values[answer]));
    wp_format(to, OUTCOME_MAX, "%s", words[worst]);
}

static void expect_fsync(void)
{
    expected = "sync_method=fsync";
}

/* clang-format off */
static void what_is_expected(void **state)
{
    (void)state;
    table(NULL, outcome);
    ROW("all is met", expected = "fsync=real,sync_method=fdatasync,fsync=real", "fine");
    ROW("another verdict", expected = "fdatasync=real,fsync=fake", "failed");
    ROW("no verdict", (expected = "fsync=real", make_unverified(WP_FSYNC)), "cannot tell");
    ROW("nothing was probed", (expected = "extend_method=write_zeros", for_all(leave_unchecked)), "cannot");
    ROW("a choice that has no race", expected = "tree_sync_method=deferred", "failed");
    ROW("an unknown name", expected = "fsink=real", "invalid *with a name of fdatasync, fsync");
    ROW("no value", expected = "fsync", "invalid *takes one value of real, emulated");
    ROW("an unknown one", expected = "sync_method=real", "invalid *takes one value of fdatasync");
    ROW("two", expected = "fsync=real,fsync=fake", "invalid --expect 'fsync=fake'");

    table(expect_fsync, outcome);
    ROW("the race was not run", AS_IT_IS, "cannot tell");
    ROW("it was", (takes(WP_FDATASYNC, 1), takes(WP_FSYNC, 2)), "failed");
    ROW("it was not asked for", run->request.settings.no_timing = run->settings.no_timing = true, "failed");
    ROW("every method is fake", mount_as("tmpfs"), "failed");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        TABLES(what_is_expected),
    };

    return RUN_AS_TAP(tests);
}
