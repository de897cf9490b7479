/* A working database on the modelled kernel: background writes, and methods in combination. */
#include "../model/sim.h"

/* A drive whose cache drains at 20 MB/s, and whose FUA takes that many times as long as its flush.
 */
static struct sim *with_drive(void **state, int fua_in_flushes)
{
    struct sim *sim = *state;

    sim->drain_time = 50;
    sim->fua_time = fua_in_flushes * sim->flush_time;
    sim_put("/sys/block/sda/queue/fua", "1");
    sim_option(sim, "log", "postgresql");
    return sim;
}

static const char *conf_line(const struct sim *sim, const char *setting, char *line)
{
    struct wp_text out = {0};
    const char *found;

    wp_write_conf(&out, &sim->report, NULL);
    assert_non_null(found = strstr(out.data, setting));
    found -= found[-1] == '#';
    wp_next_field(&found, '\n', line, WP_LINE_MAX);
    free(out.data);
    return line;
}

/* The time of direct O_DSYNC writes under load, in percent of the default's. */
static int percent_of_pair(const struct wp_report *report)
{
    int number = 1;

    while (number < WP_MAX_COMBINATIONS &&
           (report->combinations[number].methods[WP_SYNC] != WP_OPEN_DATASYNC ||
            report->combinations[number].methods[WP_WRITE] != WP_DIRECT))
        number++;
    return (int)(100 * wp_find_timing(report, WP_COMBINED, number, WP_LOADED)->mean_us /
                 wp_find_timing(report, WP_SYNC, WP_FDATASYNC, WP_LOADED)->mean_us);
}

static void under_load_direct_writes_and_o_dsync_win_together(void **state)
{
    struct sim *sim = with_drive(state, 1);
    char line[WP_LINE_MAX];

    sim_option(sim, "background", "14M/s");
    assert_choice(sim_run(sim), SYNC, "open_datasync", "measured");
    assert_choice(&sim->report, WRITE, "direct", "measured");
    assert_contains(sim->report.choices[WP_SYNC].reason,
                    "in combination: open_datasync with direct takes 0.");
    assert_int_equal(sim->report.load.bytes_per_s, 14 * WP_MIB);
    assert_in_range(sim->report.load.bytes_written, WP_MIB, sim->report.load.byte_limit);
    assert_true(sim->report.bytes_written < sim->report.load.bytes_written);
    /* Alone it gains nothing, and its partner is a developer's setting. */
    assert_string_equal(conf_line(sim, "wal_sync_method =", line),
                        "#wal_sync_method = open_datasync");
    assert_string_equal(conf_line(sim, "debug_io_direct =", line), "#debug_io_direct = 'wal'");
}

/* A flush waits for the burst before it, which takes this drive 13 ms, but not for earlier ones. */
static void the_gain_under_load_is_that_of_one_burst(void **state)
{
    struct sim *sim = with_drive(state, 1);

    sim->fua_time = sim->flush_time = 20 * WP_MILLISECOND;
    sim_option(sim, "background", "16M");
    assert_in_range(percent_of_pair(sim_run(sim)), 60, 70);
}

static void an_idle_run_keeps_the_default_and_names_the_command(void **state)
{
    struct sim *sim = with_drive(state, 1);

    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    assert_choice(&sim->report, WRITE, "buffered", "measured");
    assert_true(sim->report.combined_count > 0);
    assert_contains(sim->report.notes.lines[0], "--background=auto --log=postgresql");
}

static void a_thorough_run_of_a_named_log_finds_its_own_load(void **state)
{
    struct sim *sim = with_drive(state, 1);

    sim_option(sim, "effort", "thorough");
    assert_choice(sim_run(sim), SYNC, "open_datasync", "measured");
    assert_in_range(sim->report.load.bytes_per_s, 7000000, 10000000);
}

static void a_winner_under_load_must_not_lose_without_it(void **state)
{
    struct sim *sim = with_drive(state, 1);

    sim->fua_time = 11 * WP_MILLISECOND;
    sim_option(sim, "background", "17M");
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    assert_choice(&sim->report, WRITE, "buffered", "measured");
    assert_in_range(percent_of_pair(&sim->report), 50, 70);
}

static void a_load_that_does_not_fit_is_refused(void **state)
{
    struct sim *sim = *state;

    sim->avail = 100 * WP_MIB;
    sim_option(sim, "background", "1G");
    assert_int_equal(sim_try(sim), -EINVAL);
    assert_contains(sim->error, "needs a file of 64 MiB");
    assert_int_equal(sim->written, 0);
    assert_int_equal(wp_settings_set(&sim->settings, "background", "0", sim->error), -EINVAL);
    assert_int_equal(wp_settings_set(&sim->settings, "background", "5M/h", sim->error), -EINVAL);
}

static void a_ratio_in_a_reason_is_that_of_the_table(void **state)
{
    struct sim *sim = *state;
    char words[WP_LINE_MAX];

    sim->noise_percent = 300;
    sim_option(sim, "sync-methods", "fdatasync,fsync");
    for (sim->settings.seed = 1; sim->settings.seed <= 10; sim->settings.seed++) {
        const struct wp_report *report = sim_run(sim);

        WP_SET(words, "takes %sx the time",
               WP_FIXED(wp_find_timing(report, WP_SYNC, WP_FSYNC, WP_MIXED)->p50_us /
                            wp_find_timing(report, WP_SYNC, WP_FDATASYNC, WP_MIXED)->p50_us,
                        2));
        assert_contains(report->choices[WP_SYNC].reason, words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(under_load_direct_writes_and_o_dsync_win_together),
        SIM_TEST(the_gain_under_load_is_that_of_one_burst),
        SIM_TEST(an_idle_run_keeps_the_default_and_names_the_command),
        SIM_TEST(a_thorough_run_of_a_named_log_finds_its_own_load),
        SIM_TEST(a_winner_under_load_must_not_lose_without_it),
        SIM_TEST(a_load_that_does_not_fit_is_refused),
        SIM_TEST(a_ratio_in_a_reason_is_that_of_the_table),
    };

    return RUN_AS_TAP(tests);
}
