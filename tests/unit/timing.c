/* How methods are timed, as the modelled kernel and the report see it. */
#include "unit.h"
#include "sim.h"

static struct sim *sim;
static struct wp_os model;

/* What the races did. */
static struct {
    bool begun;
    char syncs[WP_LINE_MAX]; /* "d" for each fdatasync, "f" for each fsync */
    unsigned writes;         /* since the last sync */
    uint64_t commit_sizes;   /* bit N: an fdatasync came after N writes */
    unsigned rewinds;        /* writes that went back by more than a block, in unfilled space */
    unsigned reservations;
    unsigned zero_blocks; /* writes of one block that is all zeros */
} races;

static int watch_write(WP_OS, int fd, const void *from, size_t size, uint64_t at)
{
    static const char zeros[WP_DEFAULT_BLOCK_SIZE];
    const struct sim_file *file = sim->fd_files[fd];

    races.writes++;
    races.zero_blocks += size == sizeof zeros && memcmp(from, zeros, size) == 0;
    races.rewinds += file->unwritten && at + sim->settings.block_size < file->data_end;
    return model.write_at(os, fd, from, size, at);
}

static int watch_fdatasync(WP_OS, int fd)
{
    WP_ADD(races.syncs, "d");
    races.commit_sizes |= (uint64_t)1 << WP_MIN(races.writes, 63);
    races.writes = 0;
    return model.sync_data(os, fd);
}

static int watch_fsync(WP_OS, int fd)
{
    WP_ADD(races.syncs, "f");
    races.writes = 0;
    return model.sync_all(os, fd);
}

static void watch_races(const struct wp_request *request, struct wp_workspace *work,
                        struct wp_report *report)
{
    memset(&races, 0, sizeof races);
    races.begun = true;
    wp_run_races(request, work, report);
}

static int start(void **state)
{
    sim_start(state);
    sim = *state;
    model = sim->os;
    races.begun = false;
    sim->timing = watch_races;
    sim->os.write_at = watch_write;
    sim->os.sync_data = watch_fdatasync;
    sim->os.sync_all = watch_fsync;
    return 0;
}

static const struct wp_timing *timing_of(int choice, int method, int workload)
{
    const struct wp_timing *timing = wp_find_timing(&sim->report, choice, method, workload);

    assert_non_null(timing);
    return timing;
}
#define SYNC_TIMING(method, workload)                                                              \
    timing_of(WALPROBE_CHOICE_SYNC, WALPROBE_SYNC_##method, workload)
#define PREALLOC_TIMING(method, workload)                                                          \
    timing_of(WALPROBE_CHOICE_PREALLOC, WALPROBE_PREALLOC_##method, workload)

static void race_only_syncs(const char *methods)
{
    sim_option(sim, "sync-methods", methods);
    sim_option(sim, "prealloc-method", "write_zeros");
}

static void a_commit_is_1_to_3_writes_or_7_to_10_or_32(void **state)
{
    char sizes[WP_LINE_MAX] = "";

    (void)state;
    race_only_syncs("fdatasync");
    sim->flush_time = sim->byte_time = 1;
    sim_run(sim);
    for (unsigned size = 0; size < 64; size++)
        if (races.commit_sizes >> size & 1)
            WP_ADD(sizes, "%u ", size);
    assert_string_equal(sizes, "1 2 3 7 8 9 10 32 ");
    assert_int_equal(SYNC_TIMING(FDATASYNC, WP_COMMIT)->bytes, 8 * WP_KIB);
}

/* A compressing filesystem would not write them. */
static void commits_are_not_zeros(void **state)
{
    (void)state;
    race_only_syncs("fdatasync");
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    assert_int_equal(races.zero_blocks, 0);
}

static void the_first_commit_is_not_timed(void **state)
{
    (void)state;
    race_only_syncs("fdatasync");
    sim_run(sim);
    assert_true(strlen(strchr(races.syncs, 'd')) >
                SYNC_TIMING(FDATASYNC, WP_COMMIT)->samples +
                    3 * SYNC_TIMING(FDATASYNC, WP_MIXED)->samples +
                    SYNC_TIMING(FDATASYNC, WP_BULK)->samples);
}

static void methods_take_turns_in_shuffled_order(void **state)
{
    (void)state;
    race_only_syncs("fdatasync,fsync");
    sim_option(sim, "workload", "commit");
    sim->flush_time = 20 * WP_MICROSECOND;
    sim_run(sim);
    races.syncs[40] = '\0';
    assert_contains(races.syncs, "dd");
    assert_null(strstr(races.syncs, "ddd"));
}

static void a_loser_drops_out_and_a_short_file_stands_for_the_segment(void **state)
{
    (void)state;
    sim_run(sim);
    assert_in_range(SYNC_TIMING(OPEN_SYNC, WP_MIXED)->samples, 1, 2);
    assert_int_equal(PREALLOC_TIMING(WRITE_ZEROS, WP_CREATE)->bytes, 2 * WP_MIB);
}

static void a_commit_must_last_ten_steps_of_the_clock(void **state)
{
    (void)state;
    race_only_syncs("fdatasync,fsync");
    sim_option(sim, "workload", "commit");
    sim->clock_step = WP_MILLISECOND;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "default");
    assert_contains(sim->report.choices[WALPROBE_CHOICE_SYNC].reason, "clock");
    sim->flush_time = 11 * WP_MILLISECOND;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
}

static void race_a_load(void)
{
    sim_option(sim, "sync-method", "fdatasync");
    sim_option(sim, "prealloc-methods", "write_zeros,posix_fallocate");
    sim_option(sim, "workload", "bulk");
}

static void a_load_larger_than_a_segment_makes_new_segments(void **state)
{
    const struct wp_timing *load;

    (void)state;
    race_a_load();
    sim_option(sim, "segment-size", "1M");
    sim_run(sim);
    load = PREALLOC_TIMING(POSIX_FALLOCATE, WP_LOAD);
    assert_int_equal(load->bytes, 4 * WP_MIB);
    assert_int_equal(races.rewinds, 0);
    assert_true(PREALLOC_TIMING(POSIX_FALLOCATE, WP_CREATE)->samples >= 4 * load->samples);
    assert_true(PREALLOC_TIMING(WRITE_ZEROS, WP_CREATE)->samples >= 4 * load->samples);
}

static int stall_every_third_reservation(WP_OS, int fd, uint64_t at, uint64_t size)
{
    if (races.begun && ++races.reservations % 3 == 0)
        sim->time += 100 * WP_MILLISECOND;
    return model.allocate_raw(os, fd, at, size);
}

/* Each sample pays for its own file, so the challenger loses one round in three. */
static void an_undecided_load_ends_after_17_rounds(void **state)
{
    (void)state;
    race_a_load();
    sim_option(sim, "block-size", "512");
    sim_option(sim, "segment-size", "256k");
    sim->flush_time = 20 * WP_MICROSECOND;
    sim->os.allocate_raw = stall_every_third_reservation;
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "measured");
    assert_int_equal(PREALLOC_TIMING(POSIX_FALLOCATE, WP_LOAD)->samples, 17);
}

static int do_nothing(WP_OS, int fd)
{
    (void)os, (void)fd;
    return 0;
}

static int fail_to_sync(WP_OS, int fd)
{
    (void)os, (void)fd;
    return -EIO;
}

static void a_stub_or_failure_of_syncfs_is_not_held_against_fsync(void **state)
{
    const struct wp_timing *tree;

    (void)state;
    sim_option(sim, "effort", "thorough");
    sim_option(sim, "sync-method", "fsync");
    sim_option(sim, "prealloc-method", "write_zeros");
    sim->os.sync_volume = do_nothing;
    assert_verdict(sim_run(sim), WP_FSYNC, "real");
    assert_int_equal(sim->report.warnings.count, 0);
    tree = timing_of(WALPROBE_CHOICE_TREE_SYNC, WALPROBE_TREE_SYNC_SYNCFS, WP_TREE);
    assert_int_equal(tree->flushes, 2 * 2); /* of the directory and its parent, but of no file */
    assert_int_equal(tree->bytes, 32 * (24 * WP_KIB));
    sim->os.sync_volume = fail_to_sync;
    assert_verdict(sim_run(sim), WP_FSYNC, "real");
}

/* On btrfs every write takes new space. The model fails a file that grows past the size limit. */
static void races_keep_to_half_of_the_free_space_and_to_the_size_limit(void **state)
{
    (void)state;
    sim_mount(sim, "btrfs", "rw");
    sim->avail = 8 * WP_MIB;
    sim->size_limit = WP_MIB;
    sim_run(sim);
    assert_in_range(sim->written, 2 * WP_MIB, 4 * WP_MIB);
}

int main(void)
{
#define TIMING_TEST(test) cmocka_unit_test_setup_teardown(test, start, sim_stop)
    const struct CMUnitTest tests[] = {
        TIMING_TEST(a_commit_is_1_to_3_writes_or_7_to_10_or_32),
        TIMING_TEST(commits_are_not_zeros),
        TIMING_TEST(the_first_commit_is_not_timed),
        TIMING_TEST(methods_take_turns_in_shuffled_order),
        TIMING_TEST(a_loser_drops_out_and_a_short_file_stands_for_the_segment),
        TIMING_TEST(a_commit_must_last_ten_steps_of_the_clock),
        TIMING_TEST(races_keep_to_half_of_the_free_space_and_to_the_size_limit),
        TIMING_TEST(a_stub_or_failure_of_syncfs_is_not_held_against_fsync),
        TIMING_TEST(an_undecided_load_ends_after_17_rounds),
        TIMING_TEST(a_load_larger_than_a_segment_makes_new_segments),
    };

    return RUN_AS_TAP(tests);
}
