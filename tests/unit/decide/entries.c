/* What is worth timing. */
#include "rows.h"

static struct wp_preference *const sync_preference =
    &record.settings.preferences[WALPROBE_CHOICE_SYNC];
static int raced;

static void why_not(char *to)
{
    enum wp_why code = wp_why_not_time(&record, &report);
    const char *why = code != WP_NO_REASON ? wp_reason_words(code) : NULL;

    wp_format(to, OUTCOME_MAX, "%s", why != NULL ? why : "timed");
}

/* "fdatasync against fsync open_sync." */
static void entrants(char *to)
{
    const struct wp_race *race = run_race(raced);

    wp_format(to, OUTCOME_MAX, "%s against", wp_method(raced, race->default_method)->name);
    for (int method = 1; method <= WP_MAX_METHODS; method++)
        if (race->entered[method] && method != race->default_method)
            wp_append(to, OUTCOME_MAX, " %s", wp_method(raced, method)->name);
    wp_append(to, OUTCOME_MAX, ".");
}

static void roles(char *to)
{
    static const char *const verbs[] = {"", "is shown", "guards", "decides"};
    const struct wp_race *race = run_race(raced);

    for (int workload = 1; workload < WP_WORKLOADS_END; workload++)
        if (race->roles[workload] != WP_NOT_RUN)
            wp_append(to, OUTCOME_MAX, "%s%s %s", to[0] != '\0' ? ", " : "",
                      wp_workload(workload)->name, verbs[race->roles[workload]]);
    wp_append(to, OUTCOME_MAX, ".");
}

static void race_syncs(void)
{
    raced = WALPROBE_CHOICE_SYNC;
}

static void race_preallocation(void)
{
    raced = WALPROBE_CHOICE_PREALLOC;
}

/* clang-format off */
void test_entries(void **state)
{
    (void)state;
    table(NULL, why_not);
    ROW("an honest machine", AS_IT_IS, "timed");
    ROW("an unverified default", make_unverified(WP_FDATASYNC), "timed");
    ROW("one that could not be tested",
        seen->attempt.finished = false, "the default sync method was not shown");
    ROW("every method is fake", evidence->mount.in_memory = true, "the default sync method was not");
    ROW("--no-timing", record.settings.no_timing = true, "not timed, as asked");
    ROW("O_DIRECT is ignored",
        record.settings.direct = evidence->system.direct_ignored = true, "not timed, since O_DIRECT");
    ROW("the clock stands still", evidence->clock_step = 0, "the clock");

    table(race_syncs, entrants);
    ROW("all are real", AS_IT_IS, "fdatasync against fsync open_datasync open_sync.");
    ROW("one is fake", make_fake(WP_FSYNC), "fdatasync against open_datasync open_sync.");
    ROW("one is emulated",
        evidence->sync[WP_OPEN_DATASYNC].full_sync = true, "fdatasync against fsync open_sync.");
    ROW("one is unverified", make_unverified(WP_FSYNC), "fdatasync against open_datasync open_sync.");
    ROW("as is the default",
        (make_unverified(WP_FSYNC), make_unverified(WP_FDATASYNC)), "fdatasync against fsync ");
    ROW("the host has only two",
        (sync_preference->offered[0] = WP_FDATASYNC, sync_preference->offered[1] = WP_OPEN_SYNC),
        "fdatasync against open_sync.");
    ROW("a fake default gives way", make_fake(WP_FDATASYNC), "fsync against open_datasync open_sync.");

    table(race_preallocation, entrants);
    ROW("only what needs no offer", AS_IT_IS, "write_zeros against posix_fallocate.");
    ROW("an emulation does not",
        evidence->posix_fallocate.kernel_refuses = true, "write_zeros against.");

    table(race_syncs, roles);
    ROW("no workload is named", AS_IT_IS, "commit guards, mixed decides, bulk guards.");
    ROW("commit is",
        record.settings.workload = WP_COMMIT, "commit decides, mixed is shown, bulk is shown.");
    ROW("bulk is", record.settings.workload = WP_BULK,
        "commit is shown, mixed is shown, bulk decides, load guards.");
    ROW("and the default is an open flag",
        (record.settings.workload = WP_BULK, sync_preference->default_method = WP_OPEN_DATASYNC),
        "commit is shown, mixed is shown, bulk decides.");

    table(race_preallocation, roles);
    ROW("no workload is named", AS_IT_IS, "commit guards, mixed decides, bulk guards.");
    ROW("bulk is", record.settings.workload = WP_BULK,
        "commit is shown, mixed is shown, bulk is shown, load decides.");
}
/* clang-format on */
