/* The writes beside a race, as the modelled kernel sees them. */
#include "../model/kernel.h"

static struct sim *sim;

static struct {
    uint64_t end, largest, bytes;
    uint64_t burst, most_between_commits;
    unsigned drains;
    bool is_unsent; /* the latest was not handed to the disk */
} seen;

static bool is_background(const struct descriptor *file)
{
    return sim->run->background.fd >= 0 && file == descriptor_of(sim->run->background.fd);
}

static void watch_write(struct descriptor *file, const char *from, size_t size, uint64_t at)
{
    (void)from;
    if (!is_background(file)) {
        seen.burst = 0;
        return;
    }
    seen.is_unsent |= file->node->dirty_to > 0;
    seen.end = WP_MAX(seen.end, at + size);
    seen.largest = WP_MAX(seen.largest, size);
    seen.bytes += size;
    seen.burst += size;
    seen.most_between_commits = WP_MAX(seen.most_between_commits, seen.burst);
}

static int start(void **state)
{
    sim_start(state);
    sim = *state;
    sim->on_write = watch_write;
    sim_option(sim, "log", "postgresql");
    sim_option(sim, "sync-methods", "fdatasync,open_datasync");
    sim_option(sim, "write-method", "buffered");
    return 0;
}

static const struct wp_load *run_beside(const char *rate)
{
    memset(&seen, 0, sizeof seen);
    sim_option(sim, "background", rate);
    return &sim_run(sim)->load;
}

static void the_file_holds_four_seconds_of_the_load_if_that_fits(void **state)
{
    (void)state;
    run_beside("1M");
    assert_int_equal(sim->run->background.size, 4 * WP_MIB);
    run_beside("40M");
    assert_int_equal(sim->run->background.size, 64 * WP_MIB);
    sim->avail = 12 * WP_MIB;
    sim->settings.background = 0;
    sim_option(sim, "effort", "thorough");
    seen.end = 0;
    assert_true(sim_run(sim)->load.bytes_written > 6 * WP_MIB);
    assert_in_range(seen.end, 2 * WP_MIB, 3 * WP_MIB);
}

static void a_rate_is_kept_even_if_no_commit_lasts_for_a_page(void **state)
{
    uint64_t timed_bytes = 0;

    (void)state;
    sim->flush_time = WP_MILLISECOND;
    sim_option(sim, "commits", "8k");
    sim_option(sim, "segment-size", "16k");
    sim_option(sim, "effort", "thorough");
    run_beside("1M");
    for (unsigned i = 0; i < sim->report.timing_count; i++)
        if (sim->report.timings[i].workload == WP_LOADED)
            timed_bytes +=
                sim->report.timings[i].samples * (uint64_t)sim->report.timings[i].mean_us;
    assert_true(timed_bytes > 0);
    assert_in_range(seen.bytes, timed_bytes * 3 / 4, timed_bytes * 5 / 4);
    assert_false(seen.is_unsent);
}

static void a_backlog_goes_in_bursts_and_is_cut_short(void **state)
{
    (void)state;
    sim->flush_time = 400 * WP_MILLISECOND;
    sim_option(sim, "max-time", "200");
    run_beside("4M");
    assert_int_equal(seen.largest, WP_BURST);
    assert_in_range(seen.most_between_commits, WP_MIB - 4 * WP_KIB, WP_MIB);
}

/* The modelled disk takes 100 MB a second. */
static void the_rate_that_is_left_to_us_is_half_of_the_disks(void **state)
{
    (void)state;
    assert_in_range(run_beside("auto")->bytes_per_s, 45000000, 50000000);
    assert_int_equal(seen.largest, 2 * WP_MIB);
    assert_in_range(seen.most_between_commits, 63 * WP_MIB, 64 * WP_MIB);
}

static void its_bytes_have_a_limit_of_their_own(void **state)
{
    (void)state;
    sim->flush_time = 100 * WP_MILLISECOND;
    sim->byte_time = 0;
    sim_option(sim, "segment-size", "64k");
    sim_option(sim, "max-bytes", "2M");
    assert_int_equal(run_beside("1G")->byte_limit, 128 * WP_MIB);
    assert_in_range(seen.bytes, 127 * WP_MIB, 128 * WP_MIB);
    assert_int_equal(sim->report.load.bytes_written, seen.bytes);
    assert_contains(sim->report.choices[WP_SYNC].reason, "limit on bytes");
}

static int look_for_backlog(struct sim *modelled, const struct sim_call *call)
{
    seen.drains += wp_is_same(call->name, "fsync") && is_background(latest_descriptor) &&
                   modelled->backlog > 0;
    return 0;
}

/* It would otherwise meet what is left of the load in the drive's cache. */
static void an_idle_sample_waits_for_the_load_to_drain(void **state)
{
    (void)state;
    sim->drain_time = 150;
    sim->fua_time = sim->flush_time / 2;
    sim_put(SIM_DISK "/queue/fua", "1");
    sim_option(sim, "write-method", "direct");
    sim->hook = look_for_backlog;
    /* Something is left only after a commit by FUA, and the order of the entrants is random. */
    for (char seed[] = "1"; seed[0] <= '6'; seed[0]++) {
        sim_option(sim, "seed", seed);
        run_beside("16M");
        assert_in_range(wp_find_timing(&sim->report, WP_SYNC, WP_FDATASYNC, WP_LOG)->max_us, 8000,
                        11000);
    }
    assert_true(seen.drains > 0);
}

int main(void)
{
#define BACKGROUND_TEST(test) cmocka_unit_test_setup_teardown(test, start, sim_stop)
    const struct CMUnitTest tests[] = {
        BACKGROUND_TEST(the_file_holds_four_seconds_of_the_load_if_that_fits),
        BACKGROUND_TEST(a_rate_is_kept_even_if_no_commit_lasts_for_a_page),
        BACKGROUND_TEST(a_backlog_goes_in_bursts_and_is_cut_short),
        BACKGROUND_TEST(the_rate_that_is_left_to_us_is_half_of_the_disks),
        BACKGROUND_TEST(its_bytes_have_a_limit_of_their_own),
        BACKGROUND_TEST(an_idle_sample_waits_for_the_load_to_drain),
    };

    return RUN_AS_TAP(tests);
}
