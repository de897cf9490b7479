/* What is advised for a named log, from runs on modelled machines. */
#include "../model/sim.h"

static const struct wp_timing *log_timing(const struct sim *sim, int choice, const char *method)
{
    return wp_find_timing(&sim->report, choice, wp_word_value(choice, method), WP_LOG);
}

static void appending_loses_to_a_recycled_segment(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "log", "rocksdb");
    assert_choice(sim_run(sim), PREALLOC, "recycle", "measured");
    assert_int_equal(log_timing(sim, WP_PREALLOC, "none")->flushes, 2);
    assert_int_equal(log_timing(sim, WP_PREALLOC, "recycle")->creation_us, 0);
    assert_null(log_timing(sim, WP_PREALLOC, "write_zeros"));
    assert_int_equal(sim->report.advice.count, 4);
    assert_string_equal(sim->report.advice.lines[0],
                        "Set recycle_log_file_num=4, but only from release 9.3");
    assert_contains(sim->report.advice.lines[1], "Expect 2.0 times");
    assert_contains(sim->report.advice.lines[2], "Never change wal_recovery_mode");
    assert_contains(sim->report.advice.lines[3], "a write with disableWAL fails");
    sim->settings.engine_version = WP_RELEASE(9, 3, 0);
    assert_string_equal(sim_run(sim)->advice.lines[0], "Set recycle_log_file_num=4");
    sim->settings.engine_version = WP_RELEASE(9, 2, 9);
    assert_int_equal(sim_run(sim)->advice.count, 1);
    assert_contains(sim->report.advice.lines[0], "has no safe setting for recycle");
    sim->unwritten_is_free = true;
    assert_choice(sim_run(sim), PREALLOC, "none", "measured");
    assert_contains(sim->report.advice.lines[0], "No method was shown");
}

static void advice_follows_pins_and_releases(void **state)
{
    struct sim *sim = *state;
    const struct wp_remarks *advice = &sim->report.advice;

    sim_option(sim, "log", "innodb");
    sim_option(sim, "sync-method", "open_datasync");
    sim_option(sim, "prealloc-method", "sparse");
    sim_option(sim, "write-method", "buffered");
    sim_run(sim);
    assert_string_equal(advice->lines[0],
                        "Set innodb_flush_method = O_DSYNC, but only before release 11");
    assert_string_equal(advice->lines[1],
                        "Set innodb_log_file_write_through = ON, but only from release 11");
    assert_contains(advice->lines[2],
                    "innodb_log_file_buffering = ON, but only from release 10.9.2");
    assert_string_equal(advice->lines[3], "MariaDB's InnoDB has no safe setting for sparse.");
    sim->settings.engine_version = WP_RELEASE(11, 4, 0);
    sim_run(sim);
    assert_string_equal(advice->lines[0], "Set innodb_log_file_write_through = ON");
    assert_string_equal(advice->lines[1], "Set innodb_log_file_buffering = ON");
}

static void a_fake_method_is_never_advised(void **state)
{
    struct sim *sim = *state;

    sim->calls = SIM_NO_FLUSH;
    sim_option(sim, "log", "postgresql");
    sim_option(sim, "sync-method", "fsync");
    assert_int_equal(sim_run(sim)->advice.count, 0);
}

static void a_risky_setting_comes_with_its_risk(void **state)
{
    struct sim *sim = *state;
    const struct wp_remarks *advice = &sim->report.advice;

    sim_option(sim, "log", "postgresql");
    sim_option(sim, "prealloc-method", "sparse");
    sim_option(sim, "write-method", "direct");
    sim_run(sim);
    assert_string_equal(advice->lines[0], "Set wal_init_zero = off");
    assert_contains(advice->lines[1], "only on a test server");
    assert_contains(advice->lines[2], "a full disk stops the server");
}

static void another_workload_foretells_nothing_for_the_engine(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "log", "etcd");
    sim_option(sim, "workload", "commit");
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    assert_string_equal(sim->report.choices[WP_SYNC].reason, "no other method was offered");
    assert_int_equal(sim->report.advice.count, 1);
    assert_string_equal(sim->report.advice.lines[0],
                        "No methods were timed against the defaults of etcd.");
}

/* The report of a run that kept the defaults, as it would read from another system. */
static const char *first_advice_on(struct sim *sim, const char *kernel, const char *log, int sync)
{
    struct wp_report *report = &sim->report;

    sim_option(sim, "log", log);
    sim_option(sim, "no-timing", NULL);
    assert_int_equal(sim_try(sim), 0);
    WP_SET(report->system.identity.kernel, "%s", kernel);
    report->verdicts[sync] = report->verdicts[WP_FSYNC];
    report->choices[WP_SYNC].value = report->settings.preferences[WP_SYNC].default_method = sync;
    wp_advise(report);
    return report->advice.lines[0];
}

static void other_systems_get_their_own_settings(void **state)
{
    static const struct {
        const char *kernel, *log;
        int sync;
        const char *advice;
    } rows[] = {
        {"Darwin 24", "postgresql", WP_FSYNC_WRITETHROUGH, "Set wal_sync_method = fsync_write"},
        {"Darwin 24", "innodb", WP_FSYNC_WRITETHROUGH, "a power cut can lose them"},
        {"Darwin 24", "sqlite-wal", WP_FSYNC_WRITETHROUGH, "Set PRAGMA fullfsync = ON;"},
        {"Darwin 24", "redis-aof", WP_FSYNC_WRITETHROUGH, "the defaults of"},
        {"Darwin 24", "etcd", WP_FSYNC_WRITETHROUGH, "the defaults of"},
        {"NetBSD 10", "postgresql", WP_FDATASYNC, "Set wal_sync_method = fdatasync"},
        {"NetBSD 10", "innodb", WP_FDATASYNC, "the defaults of"},
        {"NetBSD 10", "rocksdb", WP_FSYNC, "the defaults of"},
        {"Linux 6.1", "postgresql", WP_FDATASYNC, "the defaults of"},
    };

    for (size_t i = 0; i < WP_COUNT(rows); i++) {
        const char *advice = first_advice_on(*state, rows[i].kernel, rows[i].log, rows[i].sync);

        assert_contains(advice, rows[i].advice);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(appending_loses_to_a_recycled_segment),
        SIM_TEST(advice_follows_pins_and_releases),
        SIM_TEST(a_fake_method_is_never_advised),
        SIM_TEST(a_risky_setting_comes_with_its_risk),
        SIM_TEST(another_workload_foretells_nothing_for_the_engine),
        SIM_TEST(other_systems_get_their_own_settings),
    };

    return RUN_AS_TAP(tests);
}
