/* What a sample is made of, as the modelled kernel sees it: probes/samples.c and segment.c. */
#include "../model/kernel.h"

static struct sim *sim;

/* What the log's race did. */
static struct {
    char syncs[WP_LINE_MAX]; /* "d" for each fdatasync, "f" for each fsync */
    unsigned writes;         /* since the last sync */
    bool commit_sizes[513];  /* by the writes that an fdatasync came after */
    unsigned rewinds;        /* writes that went back by more than a block, in unfilled space */
    unsigned zero_blocks;    /* commits' writes that begin with zeros */
    unsigned rewrites;       /* those that began within the one before */
    uint64_t align, largest, end;
    bool has_gap, dropped_cache;
} race;

static bool is_racing(void)
{
    return sim->run->step == WP_RACE && sim->run->races[WP_EXTEND].count == 0;
}

static void watch_write(struct descriptor *file, const char *from, size_t size, uint64_t at)
{
    static const char zeros[32];

    if (!is_racing() || (file->flags & O_CREAT) != 0)
        return;
    race.writes++;
    race.zero_blocks += size >= sizeof zeros && memcmp(from, zeros, sizeof zeros) == 0;
    race.rewinds += file->node->unwritten && at + sim->settings.block_size < file->node->data_end;
    race.rewrites += at > 0 && at < race.end;
    race.has_gap |= at > race.end || at % race.align != 0 || size % race.align != 0;
    race.largest = WP_MAX(race.largest, size);
    race.end = at + size;
}

static int watch_call(struct sim *modelled, const struct sim_call *call)
{
    bool is_fdatasync = wp_is_same(call->name, "fdatasync");

    (void)modelled;
    if (!is_racing())
        return 0;
    race.dropped_cache |= wp_is_same(call->name, "posix_fadvise");
    if (race.writes > 0 && (is_fdatasync || wp_is_same(call->name, "fsync"))) {
        WP_ADD(race.syncs, is_fdatasync ? "d" : "f");
        race.commit_sizes[WP_MIN(race.writes, 512)] |= is_fdatasync;
        race.writes = 0;
    }
    return 0;
}

static int start(void **state)
{
    sim_start(state);
    sim = *state;
    sim->on_write = watch_write;
    sim->hook = watch_call;
    memset(&race, 0, sizeof race);
    race.align = 1;
    return 0;
}

static const struct wp_timing *timing_of(int choice, int method, int workload)
{
    const struct wp_timing *timing = wp_find_timing(&sim->report, choice, method, workload);

    assert_non_null(timing);
    return timing;
}

static void race_only_syncs(const char *methods)
{
    sim_option(sim, "sync-methods", methods);
    sim_option(sim, "prealloc-method", "write_zeros");
}

static void a_commit_is_1_to_3_writes_or_7_to_10_or_32_or_512(void **state)
{
    char sizes[WP_LINE_MAX] = "";

    (void)state;
    race_only_syncs("fdatasync");
    sim_option(sim, "workload", "bulk");
    sim_option(sim, "effort", "thorough");
    sim->flush_time = sim->byte_time = 1;
    for (sim->settings.seed = 1; sim->settings.seed <= 2; sim->settings.seed++)
        sim_run(sim);
    for (unsigned size = 0; size < WP_COUNT(race.commit_sizes); size++)
        if (race.commit_sizes[size])
            WP_ADD(sizes, "%u ", size);
    assert_string_equal(sizes, "1 2 3 7 8 9 10 32 512 ");
    assert_int_equal(timing_of(WP_SYNC, WP_FDATASYNC, WP_COMMIT)->bytes, 8 * WP_KIB);
    assert_int_equal(timing_of(WP_SYNC, WP_FDATASYNC, WP_MIXED)->bytes, 32 * WP_KIB);
    assert_int_equal(timing_of(WP_SYNC, WP_FDATASYNC, WP_LOAD)->bytes, 4 * WP_MIB);
}

/* A compressing filesystem would not write zeros, and would store a pair as one. */
static void no_block_is_zeros_or_repeats_its_neighbour(void **state)
{
    (void)state;
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "measured");
    assert_int_equal(race.zero_blocks, 0);
    assert_int_equal(sim->repeats, 0);
}

static void methods_take_turns_in_shuffled_order(void **state)
{
    (void)state;
    race_only_syncs("fdatasync,fsync");
    sim_option(sim, "workload", "commit");
    sim->flush_time = 20 * WP_MICROSECOND;
    sim_run(sim);
    race.syncs[40] = '\0';
    assert_contains(race.syncs + 4, "dd");
    assert_null(strstr(race.syncs + 4, "dddd"));
}

static void a_short_file_stands_for_the_segment(void **state)
{
    uint64_t usual = sim_run(sim)->bytes_written;

    (void)state;
    assert_int_equal(timing_of(WP_PREALLOC, WP_ZEROS, WP_CREATE)->bytes, 2 * WP_MIB);
    sim_option(sim, "segment-size", "1GiB");
    assert_int_equal(sim_run(sim)->bytes_written, usual);
    sim_option(sim, "segment-size", "1MiB");
    sim_run(sim);
    assert_int_equal(timing_of(WP_PREALLOC, WP_ZEROS, WP_CREATE)->bytes, WP_MIB);
    sim->size_limit = 512 * WP_KIB;
    sim_run(sim);
    assert_int_equal(timing_of(WP_PREALLOC, WP_ZEROS, WP_CREATE)->bytes, 512 * WP_KIB);
}

static void a_commit_must_last_ten_steps_of_the_clock(void **state)
{
    (void)state;
    race_only_syncs("fdatasync,fsync");
    sim_option(sim, "workload", "commit");
    sim->clock_step = WP_MILLISECOND;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "default");
    assert_contains(sim->report.choices[WP_SYNC].reason, "clock");
    sim->flush_time = 11 * WP_MILLISECOND;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
}

static void reserved_space_is_written_once_and_zeros_again_and_again(void **state)
{
    (void)state;
    sim_option(sim, "sync-method", "fdatasync");
    sim_option(sim, "workload", "bulk");
    sim_option(sim, "segment-size", "1M");
    sim_run(sim);
    assert_int_equal(timing_of(WP_PREALLOC, WP_RESERVE, WP_LOAD)->bytes, 4 * WP_MIB);
    assert_int_equal(race.rewinds, 0);
    assert_true(timing_of(WP_PREALLOC, WP_RESERVE, WP_CREATE)->samples >=
                timing_of(WP_PREALLOC, WP_RESERVE, WP_LOAD)->samples);
    assert_in_range(timing_of(WP_PREALLOC, WP_ZEROS, WP_CREATE)->samples, 1, 5);
}

static void describe_log(const char *commits, const char *align, uint64_t multiple)
{
    memset(&race, 0, sizeof race);
    race.align = multiple;
    sim_option(sim, "recycled", NULL);
    sim_option(sim, "commits", commits);
    sim_option(sim, "align", align);
    sim_run(sim);
    assert_false(race.has_gap);
}

static void writes_are_padded_as_described(void **state)
{
    (void)state;
    describe_log("6000", "1", 1);
    assert_int_equal(race.largest, 6000);
    assert_int_equal(race.rewrites, 0);
    describe_log("20000", "8k", 8192);
    assert_int_equal(race.largest, 32768);
    assert_true(race.rewrites > 0);
    describe_log("100x4", "512", 512);
    assert_int_equal(race.largest, 1536);
    assert_true(race.commit_sizes[4] && !race.commit_sizes[1]);
    describe_log("1500k", "1000", 1000);
    assert_int_equal(race.largest, 1536000);
    assert_false(race.dropped_cache);
    sim_option(sim, "direct", NULL);
    describe_log("300", "1", 4096);
    assert_true(race.rewrites > 0);
    assert_true(race.dropped_cache);
}

static const struct wp_timing *log_timing(int choice, const char *method)
{
    return wp_find_timing(&sim->report, choice, wp_word_value(choice, method), WP_LOG);
}

static void each_kind_of_commit_counts_by_its_weight(void **state)
{
    (void)state;
    const struct wp_timing *timing;

    sim_option(sim, "commits", "8k:9,88kx11");
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    timing = log_timing(WP_SYNC, "open_datasync");
    assert_int_equal(timing->bytes, 16 * 1024);
    assert_int_equal(100 * timing->flushes, 200);
    assert_in_range(timing->mean_us, 16000, 16400);
    assert_in_range(timing->max_us, 88000, 90000);
    const struct wp_series *series = &sim->run->races[WP_SYNC].entrants[0].series[WP_LOG];
    assert_int_equal(82 * series->commits + 0.5, 100 * series->count);
    assert_null(wp_find_timing(&sim->report, WP_SYNC, WP_FDATASYNC, WP_MIXED));
}

/* The model charges a journal commit for each page that is new to the file. */
static void a_small_commit_pays_its_share_of_new_blocks(void **state)
{
    (void)state;

    sim->journals_pages_only = true;
    sim_option(sim, "commits", "1k");
    sim_option(sim, "align", "1");
    sim_run(sim);
    assert_int_equal(100 * log_timing(WP_PREALLOC, "posix_fallocate")->flushes + 0.5, 125);
}

static void a_recycled_segment_pays_for_no_first_pass(void **state)
{
    (void)state;

    sim_option(sim, "log", "etcd");
    sim_run(sim);
    assert_int_equal(log_timing(WP_SYNC, "fdatasync")->flushes, 2);
    sim_option(sim, "recycled", NULL);
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "default");
    assert_int_equal(log_timing(WP_SYNC, "fdatasync")->flushes, 1);
}

/* What the races write: a run's bytes, less those of one that only checks. */
static uint64_t bytes_raced(void)
{
    uint64_t whole = sim_run(sim)->bytes_written;
    uint64_t checks;

    sim_option(sim, "no-timing", "yes");
    checks = sim_run(sim)->bytes_written;
    sim_option(sim, "no-timing", "no");
    return whole - checks;
}

static void innodb_pads_to_the_disks_block_unless_told_otherwise(void **state)
{
    (void)state;
    uint64_t with_large_blocks;

    sim_option(sim, "log", "innodb");
    sim_option(sim, "write-method", "buffered");
    with_large_blocks = bytes_raced();
    sim_put("/sys/block/sda/queue/physical_block_size", "512");
    assert_true(bytes_raced() < with_large_blocks);
    sim_option(sim, "align", "4k");
    assert_int_equal(bytes_raced(), with_large_blocks);
}

/* Each fsync is twice as quick as an fdatasync, but every second one stalls. */
static int stall_every_second_fsync(struct sim *modelled, const struct sim_call *call)
{
    static unsigned count;

    if (wp_is_same(call->name, "fdatasync"))
        modelled->time += 2 * WP_MILLISECOND;
    if (wp_is_same(call->name, "fsync") && is_racing() &&
        ++count % 2 == *(unsigned *)modelled->hook_data)
        modelled->time += 4 * WP_MILLISECOND;
    return 0;
}

static void a_regular_stall_cannot_hide_in_the_commit_of_least_weight(void **state)
{
    (void)state;
    race_only_syncs("fdatasync,fsync");
    sim_option(sim, "commits", "40");
    sim->flush_time = 100 * WP_MICROSECOND;
    sim->hook = stall_every_second_fsync;
    for (unsigned phase = 0; phase < 2; phase++) {
        sim->hook_data = &phase;
        assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    }
}

static void a_timed_commit_without_a_flush_counts_against_its_method(void **state)
{
    (void)state;
    sim->flags_skip_reserved = true;
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "fake");
    assert_string_equal(wp_chosen_name(&sim->report, WP_SYNC), "fdatasync");
}

static int hide_counters_from_the_race(struct sim *modelled, const struct sim_call *call)
{
    return modelled->run->step == WP_RACE && wp_is_same(call->path, SIM_DISK "/stat") ? EIO : 0;
}

static void a_flush_that_was_not_counted_is_not_missing(void **state)
{
    (void)state;
    sim->hook = hide_counters_from_the_race;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    assert_true(timing_of(WP_SYNC, WP_FDATASYNC, WP_MIXED)->flushes < 0);
}

static int count_tree_calls(struct sim *modelled, const struct sim_call *call)
{
    if (wp_is_same(call->name, "sync_file_range"))
        ++*(unsigned *)modelled->hook_data;
    return 0;
}

static void a_tree_is_32_files_and_their_directory(void **state)
{
    unsigned hints = 0;

    (void)state;
    race_only_syncs("fdatasync");
    sim_option(sim, "effort", "thorough");
    sim->hook = count_tree_calls;
    sim->hook_data = &hints;
    sim_run(sim);
    assert_int_equal(timing_of(WP_TREE_SYNC, WP_HINTED, WP_TREE)->bytes, 32 * (24 * WP_KIB));
    assert_int_equal(hints, 32 * timing_of(WP_TREE_SYNC, WP_HINTED, WP_TREE)->samples);
    const struct wp_series *series = &sim->run->races[WP_TREE_SYNC].entrants[0].series[WP_TREE];
    assert_int_equal(series->commits, 32 * series->count);
    /* The model flushes twice for each full sync. */
    for (int method = WP_HINTED; method <= WP_DEFERRED; method++)
        assert_int_equal(timing_of(WP_TREE_SYNC, method, WP_TREE)->flushes, 2 * 33);
    assert_int_equal(timing_of(WP_TREE_SYNC, WP_SYNCFS, WP_TREE)->flushes, 2 * 2);
}

static int fail_syncfs(struct sim *modelled, const struct sim_call *call)
{
    (void)modelled;
    return wp_is_same(call->name, "syncfs") ? EIO : 0;
}

static void a_failure_of_syncfs_is_not_held_against_fsync(void **state)
{
    (void)state;
    race_only_syncs("fsync");
    sim_option(sim, "effort", "thorough");
    sim->hook = fail_syncfs;
    assert_verdict(sim_run(sim), WP_FSYNC, "real");
    assert_int_equal(sim->report.warnings.count, 0);
}

int main(void)
{
#define SAMPLES_TEST(test) cmocka_unit_test_setup_teardown(test, start, sim_stop)
    const struct CMUnitTest tests[] = {
        SAMPLES_TEST(a_commit_is_1_to_3_writes_or_7_to_10_or_32_or_512),
        SAMPLES_TEST(no_block_is_zeros_or_repeats_its_neighbour),
        SAMPLES_TEST(methods_take_turns_in_shuffled_order),
        SAMPLES_TEST(a_short_file_stands_for_the_segment),
        SAMPLES_TEST(a_commit_must_last_ten_steps_of_the_clock),
        SAMPLES_TEST(reserved_space_is_written_once_and_zeros_again_and_again),
        SAMPLES_TEST(writes_are_padded_as_described),
        SAMPLES_TEST(each_kind_of_commit_counts_by_its_weight),
        SAMPLES_TEST(a_small_commit_pays_its_share_of_new_blocks),
        SAMPLES_TEST(a_recycled_segment_pays_for_no_first_pass),
        SAMPLES_TEST(innodb_pads_to_the_disks_block_unless_told_otherwise),
        SAMPLES_TEST(a_regular_stall_cannot_hide_in_the_commit_of_least_weight),
        SAMPLES_TEST(a_timed_commit_without_a_flush_counts_against_its_method),
        SAMPLES_TEST(a_flush_that_was_not_counted_is_not_missing),
        SAMPLES_TEST(a_tree_is_32_files_and_their_directory),
        SAMPLES_TEST(a_failure_of_syncfs_is_not_held_against_fsync),
    };

    return RUN_AS_TAP(tests);
}
