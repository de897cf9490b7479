/* Whole races on modelled machines. */
#include "../model/sim.h"

static const struct wp_timing *sync_timing(const struct sim *sim, int method, int workload)
{
    const struct wp_timing *timing = wp_find_timing(&sim->report, WP_SYNC, method, workload);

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
    assert_in_range(sync_timing(sim, WP_FDATASYNC, WP_COMMIT)->p50_us, 8080, 8090);
    assert_int_equal(sync_timing(sim, WP_FSYNC, WP_COMMIT)->flushes, 2);
    assert_int_equal(sync_timing(sim, WP_OPEN_DATASYNC, WP_MIXED)->flushes, 4);
    assert_int_equal(sync_timing(sim, WP_OPEN_DATASYNC, WP_BULK)->flushes, 32);
    /* Lost by their flushes in one round; the second is spared a sample of half a second. */
    assert_int_equal(sync_timing(sim, WP_OPEN_SYNC, WP_MIXED)->samples, 1);
    assert_null(wp_find_timing(&sim->report, WP_SYNC, WP_OPEN_SYNC, WP_BULK));
    /* The two checks of preallocation book what an emulation would write. */
    assert_in_range(sim->report.bytes_written, sim->written, sim->written + 512 * WP_KIB);
    assert_int_equal(sim->report.notes.count, 0);
}

static void slow_sync_calls_let_open_datasync_win(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 200 * WP_MICROSECOND;
    sim->call_delay = 30 * WP_MILLISECOND;
    sim->noise_percent = 50;
    assert_choice(sim_run(sim), SYNC, "open_datasync", "measured");
    assert_true(wp_is_fast(&sim->report, WP_SYNC, "open_datasync"));
    assert_contains(sim->report.notes.lines[0], "name the bulk workload");
    sim_option(sim, "sync-methods", "open_datasync");
    assert_false(wp_is_fast(sim_run(sim), WP_SYNC, "open_datasync"));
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
    assert_contains(sim->report.choices[WP_SYNC].reason, "2.60x on bulk");
    assert_int_equal(sim->report.notes.count, 0);
}

/* A disk on which writing zeros first doubles the time of a large commit. */
static void name_bulk(struct sim *sim)
{
    sim->flush_time = 200 * WP_MICROSECOND;
    sim_option(sim, "workload", "bulk");
}

static void naming_bulk_guards_with_a_long_load(void **state)
{
    struct sim *sim = *state;

    name_bulk(sim);
    sim->avail = 60 * WP_MIB;
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "default");
    assert_contains(sim->report.choices[WP_PREALLOC].reason, strerror(ENOSPC));
    sim->avail = 400 * WP_MIB;
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "measured");
    assert_contains(sim->report.choices[WP_PREALLOC].reason, "on load");
    /* Far ahead at 32 writes, and behind at 512. */
    sim->call_delay = 30 * WP_MILLISECOND;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    assert_int_equal(sync_timing(sim, WP_OPEN_DATASYNC, WP_LOAD)->flushes, 512);
}

static void creation_counts_and_sparse_is_not_raced_unasked(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 20 * WP_MICROSECOND;
    sim->unwritten_is_free = true;
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "measured");
    sim->allocation = SIM_REFUSES;
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "measured");
    assert_null(wp_find_timing(&sim->report, WP_PREALLOC, WP_SPARSE, WP_MIXED));
}

static void reserved_space_pays_for_the_block_that_each_commit_rewrites(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 20 * WP_MICROSECOND;
    sim->unwritten_is_free = true;
    sim_option(sim, "workload", "commit");
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "measured");
    sim->rewrite_time = 100 * WP_MICROSECOND;
    sim_mount("apfs", "rw");
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "measured");
}

static int stall_first_zeros(struct sim *sim, const struct sim_call *call)
{
    if (sim->run->step == WP_RACE && wp_is_same(call->name, "pwrite") && (call->flags & O_CREAT)) {
        sim->time += 200 * WP_MILLISECOND;
        sim->hook = NULL;
    }
    return 0;
}

static void a_stall_while_writing_zeros_is_no_win_for_posix_fallocate(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 500 * WP_MICROSECOND;
    sim->byte_time = 1;
    sim_option(sim, "sync-method", "fdatasync");
    sim->hook = stall_first_zeros;
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "measured");
    assert_true(wp_find_timing(&sim->report, WP_PREALLOC, WP_ZEROS, WP_CREATE)->samples >= 4);
}

static void on_a_thin_disk_both_methods_pay_for_new_blocks(void **state)
{
    struct sim *sim = *state;

    name_bulk(sim);
    sim->thin_from = 0;
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "measured");
}

/* The stall falls on each step of a round in turn. */
static void one_stall_does_not_decide_a_load(void **state)
{
    struct sim *sim = *state;

    name_bulk(sim);
    sim_option(sim, "sync-method", "fdatasync");
    for (uint64_t from = 2; from <= 60; from += 3) {
        sim->slow_bytes_from = sim->written + from * WP_MIB;
        sim->slow_bytes_to = sim->slow_bytes_from + 16 * WP_KIB;
        assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "measured");
    }
}

static void a_quick_run_has_the_rounds_to_win_a_load(void **state)
{
    struct sim *sim = *state;

    name_bulk(sim);
    sim_option(sim, "effort", "quick");
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "measured");
}

static void a_pinned_method_is_used_in_the_other_race(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "sync-method", "open_datasync");
    assert_choice(sim_run(sim), SYNC, "open_datasync", "pinned");
    assert_false(wp_is_fast(&sim->report, WP_SYNC, "open_datasync"));
    assert_int_equal(wp_find_timing(&sim->report, WP_PREALLOC, WP_ZEROS, WP_BULK)->flushes, 32);
    sim->flags = SIM_IDLE;
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "default");
    assert_contains(sim->report.warnings.lines[0], "pinned sync_method open_datasync is fake");

    sim->settings = WP_USUAL_SETTINGS;
    sim_option(sim, "prealloc-method", "posix_fallocate");
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "pinned");
    assert_int_equal(sync_timing(sim, WP_FDATASYNC, WP_COMMIT)->flushes, 2);
}

static void compression_keeps_posix_fallocate_from_data_files(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    sim_mount("btrfs", "rw,compress=zstd:3");
    assert_choice(sim_run(sim), EXTEND, "write_zeros", "measured");
    sim_mount("btrfs", "rw,compress-force=lzo");
    assert_choice(sim_run(sim), EXTEND, "write_zeros", "measured");
    sim_mount("btrfs", "rw");
    assert_choice(sim_run(sim), EXTEND, "posix_fallocate", "default");
}

static void limits_give_the_default_and_a_reason(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "max-time", "900ms");
    assert_choice(sim_run(sim), SYNC, "fdatasync", "default");
    assert_contains(sim->report.choices[WP_SYNC].reason, "time limit");
    assert_true(sim->report.elapsed_s < 1);

    sim->settings = WP_USUAL_SETTINGS;
    sim_option(sim, "max-bytes", "1M");
    sim->written = 0;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "default");
    assert_contains(sim->report.choices[WP_SYNC].reason, "limit on bytes");
    assert_true(sim->written <= WP_MIB);
}

static const struct wp_timing *log_timing(const struct sim *sim, int choice, const char *method)
{
    return wp_find_timing(&sim->report, choice, wp_word_value(choice, method), WP_LOG);
}

static void later_words_override_a_named_log(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "log", "postgresql");
    sim_option(sim, "log", "rocksdb");
    sim_option(sim, "prealloc-methods", "sparse,none");
    sim_option(sim, "commits", "5000");
    sim_option(sim, "sync-method", "open_datasync");
    assert_choice(sim_run(sim), PREALLOC, "none", "measured");
    assert_choice(&sim->report, SYNC, "open_datasync", "pinned");
    assert_int_equal(log_timing(sim, WP_PREALLOC, "sparse")->bytes, 5000);
    assert_int_equal(wp_choice_count(&sim->report.settings), WP_CHOICES - 1);
}

static void every_named_log_is_timed_with_its_own_defaults(void **state)
{
    static const char *const rows[][3] = {
        {"postgresql", "write_zeros", "buffered"}, {"innodb", "posix_fallocate", "direct"},
        {"sqlite-wal", "none", "buffered"},        {"redis-aof", "none", "buffered"},
        {"etcd", "posix_fallocate", "buffered"},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < WP_COUNT(rows); i++) {
        sim_option(sim, "log", rows[i][0]);
        assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
        assert_string_equal(wp_chosen_name(&sim->report, WP_PREALLOC), rows[i][1]);
        assert_string_equal(wp_chosen_name(&sim->report, WP_WRITE), rows[i][2]);
        assert_non_null(log_timing(sim, WP_SYNC, "fdatasync"));
        assert_contains(sim->report.advice.lines[sim->report.advice.count - 1],
                        "No method was shown");
    }
}

static void sparse_wins_only_where_it_is_offered_and_zeros_reserve_nothing(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 20 * WP_MICROSECOND;
    sim->unwritten_is_free = true;
    sim_option(sim, "prealloc-methods", "write_zeros,sparse");
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "measured");
    assert_contains(sim->report.choices[WP_PREALLOC].reason, "a full disk");
    sim_mount("apfs", "rw");
    assert_choice(sim_run(sim), PREALLOC, "sparse", "measured");
}

/* Buffered commits pay for a slow sync call, and direct ones are let off. */
static int sync_by_mode(struct sim *sim, const struct sim_call *call)
{
    bool direct = (call->flags & O_DIRECT) != 0;

    sim->calls = direct ? *(enum sim_sync *)sim->hook_data : SIM_HONEST;
    if (!direct && wp_is_same(call->name, "fdatasync"))
        sim->time += sim->flush_time;
    return 0;
}

static void direct_writes_win_only_if_their_sync_is_real(void **state)
{
    struct sim *sim = *state;
    enum sim_sync direct_calls = SIM_HONEST;

    sim->hook = sync_by_mode;
    sim->hook_data = &direct_calls;
    sim->flush_time = WP_MILLISECOND;
    sim_option(sim, "log", "postgresql");
    sim_option(sim, "sync-method", "fdatasync");
    assert_choice(sim_run(sim), WRITE, "direct", "measured");
    assert_non_null(log_timing(sim, WP_WRITE, "buffered"));
    direct_calls = SIM_NO_FLUSH;
    assert_choice(sim_run(sim), WRITE, "buffered", "measured");
    assert_contains(sim->report.choices[WP_WRITE].reason, "fake");
    assert_null(log_timing(sim, WP_WRITE, "direct"));
    assert_verdict(&sim->report, WP_FDATASYNC, "real");
}

static void a_pair_wins_that_gains_nothing_apart(void **state)
{
    struct sim *sim = *state;

    sim->fua_time = sim->flush_time / 2;
    sim_put(SIM_DISK "/queue/fua", "1");
    sim_option(sim, "log", "postgresql");
    assert_choice(sim_run(sim), SYNC, "open_datasync", "measured");
    assert_choice(&sim->report, WRITE, "direct", "measured");
    assert_contains(sim->report.choices[WP_WRITE].reason,
                    "in combination: open_datasync with direct takes 0.51x");
    /* On a disk without FUA, a commit that gets no flush is lost. */
    sim_put(SIM_DISK "/queue/fua", "0");
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    assert_choice(&sim->report, WRITE, "buffered", "measured");
}

static void a_direct_log_falls_back_where_the_flag_is_ignored(void **state)
{
    struct sim *sim = *state;

    sim->ignores_direct = true;
    sim_option(sim, "log", "innodb");
    assert_choice(sim_run(sim), WRITE, "buffered", "default");
    assert_choice(&sim->report, SYNC, "fdatasync", "measured");
    assert_int_equal(sim->report.warnings.count, 0);
    assert_contains(sim->report.advice.lines[0], "No method was shown");
}

static void innodb_is_buffered_where_it_finds_no_block_size(void **state)
{
    struct sim *sim = *state;

    sim_put("/sys/block/sda/queue/physical_block_size", "");
    sim_option(sim, "log", "innodb");
    assert_choice(sim_run(sim), WRITE, "buffered", "default");
    assert_false(sim->report.settings.direct);
    assert_contains(sim->report.choices[WP_WRITE].reason, "this engine writes");
    assert_contains(sim->report.advice.lines[0], "No method was shown");
    sim_option(sim, "write-methods", "direct,buffered");
    assert_choice(sim_run(sim), WRITE, "direct", "measured");
}

static int slow_down(struct sim *sim, const struct sim_call *call)
{
    if (wp_is_same(call->name, sim->hook_data))
        sim->time += 10 * WP_MILLISECOND;
    return 0;
}

static void the_way_to_extend_a_file_is_timed(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "default-extend-method", "write_zeros");
    sim_option(sim, "sync-method", "fdatasync");
    sim_option(sim, "prealloc-method", "write_zeros");
    assert_choice(sim_run(sim), EXTEND, "write_zeros", "measured");
    assert_int_equal(
        wp_find_timing(&sim->report, WP_EXTEND, WALPROBE_EXTEND_POSIX_FALLOCATE, WP_EXTENSION)
            ->bytes,
        256 * WP_KIB);
    sim->hook = slow_down;
    sim->hook_data = (char[]){"pwrite"};
    assert_choice(sim_run(sim), EXTEND, "posix_fallocate", "measured");
    sim->hook_data = (char[]){"fallocate"};
    sim_option(sim, "default-extend-method", "posix_fallocate");
    assert_choice(sim_run(sim), EXTEND, "write_zeros", "measured");
    sim_option(sim, "no-timing", NULL);
    assert_choice(sim_run(sim), EXTEND, "posix_fallocate", "default");
}

static int start_a_neighbour_in_the_race(struct sim *sim, const struct sim_call *call)
{
    (void)call;
    sim->busy_neighbours = sim->run->step == WP_RACE;
    return 0;
}

static void a_neighbour_that_starts_after_the_checks_is_noticed(void **state)
{
    struct sim *sim = *state;

    assert_false(sim_run(sim)->system.busy);
    sim->hook = start_a_neighbour_in_the_race;
    assert_true(sim_run(sim)->system.busy);
    assert_choice(&sim->report, SYNC, "fdatasync", "measured");
}

/* On btrfs every write takes new space. The model fails a file that grows past the size limit. */
static void races_keep_to_half_of_the_free_space_and_to_the_size_limit(void **state)
{
    struct sim *sim = *state;

    sim_mount("btrfs", "rw");
    sim->avail = 8 * WP_MIB;
    sim->size_limit = WP_MIB;
    sim_run(sim);
    assert_in_range(sim->written, WP_MIB, 4 * WP_MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(an_ordinary_disk_confirms_the_defaults),
        SIM_TEST(slow_sync_calls_let_open_datasync_win),
        SIM_TEST(a_win_that_loses_in_bulk_needs_its_workload_named),
        SIM_TEST(naming_bulk_guards_with_a_long_load),
        SIM_TEST(creation_counts_and_sparse_is_not_raced_unasked),
        SIM_TEST(reserved_space_pays_for_the_block_that_each_commit_rewrites),
        SIM_TEST(a_stall_while_writing_zeros_is_no_win_for_posix_fallocate),
        SIM_TEST(on_a_thin_disk_both_methods_pay_for_new_blocks),
        SIM_TEST(one_stall_does_not_decide_a_load),
        SIM_TEST(a_quick_run_has_the_rounds_to_win_a_load),
        SIM_TEST(a_pinned_method_is_used_in_the_other_race),
        SIM_TEST(compression_keeps_posix_fallocate_from_data_files),
        SIM_TEST(limits_give_the_default_and_a_reason),
        SIM_TEST(later_words_override_a_named_log),
        SIM_TEST(every_named_log_is_timed_with_its_own_defaults),
        SIM_TEST(sparse_wins_only_where_it_is_offered_and_zeros_reserve_nothing),
        SIM_TEST(direct_writes_win_only_if_their_sync_is_real),
        SIM_TEST(a_pair_wins_that_gains_nothing_apart),
        SIM_TEST(a_direct_log_falls_back_where_the_flag_is_ignored),
        SIM_TEST(innodb_is_buffered_where_it_finds_no_block_size),
        SIM_TEST(the_way_to_extend_a_file_is_timed),
        SIM_TEST(a_neighbour_that_starts_after_the_checks_is_noticed),
        SIM_TEST(races_keep_to_half_of_the_free_space_and_to_the_size_limit),
    };

    return RUN_AS_TAP(tests);
}
