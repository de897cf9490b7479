/* Whole races on modelled machines. */
#include "unit.h"
#include "sim.h"

static const struct wp_timing *sync_timing(const struct sim *sim, int method, int workload)
{
    const struct wp_timing *timing =
        wp_find_timing(&sim->report, WALPROBE_CHOICE_SYNC, method, workload);

    assert_non_null(timing);
    return timing;
}

static void an_ordinary_disk_confirms_the_defaults(void **state)
{
    struct sim *sim = *state;

    sim_run(sim);
    assert_choice(&sim->report, SYNC, "fdatasync", "measured");
    assert_choice(&sim->report, PREALLOC, "write_zeros", "measured");
    assert_choice(&sim->report, EXTEND, "posix_fallocate", "measured");
    assert_choice(&sim->report, TREE_SYNC, "hinted", "default");
    assert_in_range(sync_timing(sim, WALPROBE_SYNC_FDATASYNC, WP_COMMIT)->p50_us, 8080, 8090);
    assert_int_equal(sync_timing(sim, WALPROBE_SYNC_FSYNC, WP_COMMIT)->flushes, 2);
    assert_int_equal(sync_timing(sim, WALPROBE_SYNC_OPEN_DATASYNC, WP_MIXED)->flushes, 4);
    assert_int_equal(sync_timing(sim, WALPROBE_SYNC_OPEN_DATASYNC, WP_BULK)->flushes, 32);
    /* Lost by their flushes in one round; the second is spared a sample of half a second. */
    assert_int_equal(sync_timing(sim, WALPROBE_SYNC_OPEN_SYNC, WP_MIXED)->samples, 1);
    assert_null(
        wp_find_timing(&sim->report, WALPROBE_CHOICE_SYNC, WALPROBE_SYNC_OPEN_SYNC, WP_BULK));
    assert_int_equal(sim->report.bytes_written, sim->written);
    assert_int_equal(sim->report.notes.count, 0);
}

/* A compressing filesystem would store the pair as one. */
static void no_block_repeats_its_neighbour(void **state)
{
    struct sim *sim = *state;

    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "measured");
    assert_int_equal(sim->repeats, 0);
}

static void slow_sync_calls_let_open_datasync_win(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 200 * WP_MICROSECOND;
    sim->call_delay = 30 * WP_MILLISECOND;
    sim->noise_percent = 50;
    assert_choice(sim_run(sim), SYNC, "open_datasync", "measured");
    assert_true(wp_is_fast(&sim->report, WALPROBE_CHOICE_SYNC, "open_datasync"));
    assert_contains(sim->report.notes.lines[0], "name the bulk workload");
    sim_option(sim, "sync-methods", "open_datasync");
    assert_false(wp_is_fast(sim_run(sim), WALPROBE_CHOICE_SYNC, "open_datasync"));
    sim_option(sim, "sync-methods", "fdatasync,open_sync");
    assert_choice(sim_run(sim), SYNC, "open_sync", "measured");
}

static void a_win_that_loses_in_bulk_needs_its_workload_named(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 500 * WP_MICROSECOND;
    sim->call_delay = 4 * WP_MILLISECOND;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    sim_option(sim, "workload", "commit");
    assert_choice(sim_run(sim), SYNC, "open_datasync", "measured");
    assert_contains(sim->report.choices[WALPROBE_CHOICE_SYNC].reason, "2.60x on bulk");
    assert_int_equal(sim->report.notes.count, 0);
}

static void naming_bulk_judges_by_a_long_load(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "workload", "bulk");
    sim->avail = 200 * WP_MIB;
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "default");
    assert_contains(sim->report.choices[WALPROBE_CHOICE_PREALLOC].reason, strerror(ENOSPC));
    sim->avail = 400 * WP_MIB;
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "measured");
    assert_contains(sim->report.choices[WALPROBE_CHOICE_PREALLOC].reason, "on load");
    assert_null(
        wp_find_timing(&sim->report, WALPROBE_CHOICE_SYNC, WALPROBE_SYNC_OPEN_SYNC, WP_LOAD));
    /* Far ahead at 32 writes, and behind at 512. */
    sim->flush_time = 200 * WP_MICROSECOND;
    sim->call_delay = 30 * WP_MILLISECOND;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    assert_int_equal(sync_timing(sim, WALPROBE_SYNC_OPEN_DATASYNC, WP_LOAD)->flushes, 512);
}

static void creation_counts_and_sparse_is_not_raced_unasked(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 20 * WP_MICROSECOND;
    sim->unwritten_is_free = true;
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "measured");
    sim->allocation = SIM_REFUSES;
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "measured");
    assert_null(
        wp_find_timing(&sim->report, WALPROBE_CHOICE_PREALLOC, WALPROBE_PREALLOC_SPARSE, WP_MIXED));
}

static void reserved_space_pays_for_the_block_that_each_commit_rewrites(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 20 * WP_MICROSECOND;
    sim->unwritten_is_free = true;
    sim_option(sim, "workload", "commit");
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "measured");
    sim->rewrite_time = 100 * WP_MICROSECOND;
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "measured");
}

static void a_stall_while_writing_zeros_is_no_win_for_posix_fallocate(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 500 * WP_MICROSECOND;
    sim->byte_time = 1;
    sim_option(sim, "sync-method", "fdatasync");
    sim_option(sim, "no-timing", "yes");
    sim->slow_bytes_from = 2 * sim_run(sim)->bytes_written;
    sim->slow_bytes_to = sim->slow_bytes_from + 4 * WP_MIB;
    sim_option(sim, "no-timing", "no");
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "measured");
    assert_true(wp_find_timing(&sim->report, WALPROBE_CHOICE_PREALLOC,
                               WALPROBE_PREALLOC_WRITE_ZEROS, WP_CREATE)
                    ->samples >= 5);
}

/* The first files fall on blocks that were in use before, and are quick to create. */
static void on_a_thin_disk_both_methods_pay_for_new_blocks(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "sync-method", "fdatasync");
    sim_option(sim, "workload", "bulk");
    for (uint64_t used = 12; used <= 108; used += 32) {
        sim->thin_from = sim->written + used * WP_MIB;
        assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "measured");
    }
}

/* The stall falls on each step of a round in turn. */
static void one_stall_does_not_decide_a_load(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "sync-method", "fdatasync");
    sim_option(sim, "workload", "bulk");
    for (uint64_t from = 48; from <= 60; from += 4) {
        sim->slow_bytes_from = sim->written + from * WP_MIB;
        sim->slow_bytes_to = sim->slow_bytes_from + 260 * WP_KIB;
        assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "measured");
    }
}

static void a_quick_run_has_the_rounds_to_win_a_load(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "workload", "bulk");
    sim_option(sim, "effort", "quick");
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "measured");
}

static void a_pinned_method_is_used_in_the_other_race(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "sync-method", "open_datasync");
    assert_choice(sim_run(sim), SYNC, "open_datasync", "pinned");
    assert_false(wp_is_fast(&sim->report, WALPROBE_CHOICE_SYNC, "open_datasync"));
    assert_int_equal(wp_find_timing(&sim->report, WALPROBE_CHOICE_PREALLOC,
                                    WALPROBE_PREALLOC_WRITE_ZEROS, WP_BULK)
                         ->flushes,
                     32);
    sim->flags = SIM_IDLE;
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "default");
    assert_contains(sim->report.warnings.lines[0], "pinned sync_method open_datasync is fake");

    wp_settings_init(&sim->settings);
    sim_option(sim, "prealloc-method", "posix_fallocate");
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "pinned");
    assert_int_equal(sync_timing(sim, WALPROBE_SYNC_FDATASYNC, WP_COMMIT)->flushes, 2);
}

static void compression_keeps_posix_fallocate_from_data_files(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    sim_mount(sim, "btrfs", "rw,compress=zstd:3");
    assert_choice(sim_run(sim), EXTEND, "write_zeros", "measured");
    sim_mount(sim, "btrfs", "rw,compress-force=lzo");
    assert_choice(sim_run(sim), EXTEND, "write_zeros", "measured");
    sim_mount(sim, "btrfs", "rw,compress=no");
    assert_choice(sim_run(sim), EXTEND, "posix_fallocate", "measured");
}

static void limits_give_the_default_and_a_reason(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "max-time", "900ms");
    assert_choice(sim_run(sim), SYNC, "fdatasync", "default");
    assert_contains(sim->report.choices[WALPROBE_CHOICE_SYNC].reason, "time limit");
    assert_true(sim->report.elapsed_s < 1);

    wp_settings_init(&sim->settings);
    sim_option(sim, "max-bytes", "1M");
    sim->written = 0;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "default");
    assert_contains(sim->report.choices[WALPROBE_CHOICE_SYNC].reason, "limit on bytes");
    assert_true(sim->written <= WP_MIB);
}

static void a_larger_segment_writes_no_more(void **state)
{
    struct sim *sim = *state;
    uint64_t usual = sim_run(sim)->bytes_written;

    sim_option(sim, "segment-size", "1GiB");
    assert_int_equal(sim_run(sim)->bytes_written, usual);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(an_ordinary_disk_confirms_the_defaults),
        SIM_TEST(no_block_repeats_its_neighbour),
        SIM_TEST(slow_sync_calls_let_open_datasync_win),
        SIM_TEST(a_win_that_loses_in_bulk_needs_its_workload_named),
        SIM_TEST(naming_bulk_judges_by_a_long_load),
        SIM_TEST(creation_counts_and_sparse_is_not_raced_unasked),
        SIM_TEST(reserved_space_pays_for_the_block_that_each_commit_rewrites),
        SIM_TEST(a_stall_while_writing_zeros_is_no_win_for_posix_fallocate),
        SIM_TEST(on_a_thin_disk_both_methods_pay_for_new_blocks),
        SIM_TEST(one_stall_does_not_decide_a_load),
        SIM_TEST(a_quick_run_has_the_rounds_to_win_a_load),
        SIM_TEST(a_pinned_method_is_used_in_the_other_race),
        SIM_TEST(compression_keeps_posix_fallocate_from_data_files),
        SIM_TEST(limits_give_the_default_and_a_reason),
        SIM_TEST(a_larger_segment_writes_no_more),
    };

    return RUN_AS_TAP(tests);
}
