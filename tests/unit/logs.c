/* Described logs on modelled machines: what is written, what it costs, and what is advised. */
#include "unit.h"
#include "sim.h"

static const struct wp_timing *log_timing(const struct sim *sim, int choice, const char *method)
{
    return wp_find_timing(&sim->report, choice, wp_method_named(choice, method), WP_LOG);
}

/* The writes that go to a test segment, seen on their way to the model. */
static struct {
    int (*write_at)(WP_OS, int fd, const void *from, size_t size, uint64_t at);
    uint64_t align, rewrites, largest, end;
} watched;

static int watch_write(WP_OS, int fd, const void *from, size_t size, uint64_t at)
{
    const struct sim *sim = sim_of(os);

    if (sim->record.samples.count > 0 && (sim->fd_flags[fd] & O_CREAT) == 0) {
        assert_int_equal(at % watched.align, 0);
        assert_int_equal(size % watched.align, 0);
        assert_true(at <= watched.end);
        watched.rewrites += at > 0 && at < watched.end;
        watched.largest = WP_MAX(watched.largest, size);
        watched.end = at + size;
    }
    return watched.write_at(os, fd, from, size, at);
}

static void watch_run(struct sim *sim, const char *commits, const char *align, uint64_t multiple)
{
    if (sim->os.write_at != watch_write)
        watched.write_at = sim->os.write_at;
    sim->os.write_at = watch_write;
    watched.align = multiple;
    watched.rewrites = watched.largest = watched.end = 0;
    sim_option(sim, "recycled", NULL);
    sim_option(sim, "commits", commits);
    sim_option(sim, "align", align);
    sim_run(sim);
}

static void writes_are_padded_as_described(void **state)
{
    struct sim *sim = *state;

    watch_run(sim, "6000", "1", 1);
    assert_int_equal(watched.largest, 6000);
    assert_int_equal(watched.rewrites, 0);
    watch_run(sim, "20000", "8k", 8192);
    assert_int_equal(watched.largest, 32768);
    assert_true(watched.rewrites > 0);
    watch_run(sim, "5M", "1000", 1000);
    assert_in_range(watched.largest, WP_MIB, 2 * WP_MIB + 2000);
    sim_option(sim, "direct", NULL);
    watch_run(sim, "300", "1", 512);
    assert_true(watched.rewrites > 0);
}

static void each_kind_of_commit_counts_by_its_weight(void **state)
{
    struct sim *sim = *state;
    const struct wp_timing *timing;

    sim_option(sim, "commits", "8k:9,88kx11");
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    timing = log_timing(sim, WALPROBE_CHOICE_SYNC, "open_datasync");
    assert_int_equal(timing->bytes, 16 * 1024);
    assert_int_equal(100 * timing->flushes, 200);
    assert_in_range(timing->mean_us, 16000, 16400);
    assert_in_range(timing->max_us, 88000, 90000);
    assert_null(
        wp_find_timing(&sim->report, WALPROBE_CHOICE_SYNC, WALPROBE_SYNC_FDATASYNC, WP_MIXED));
}

/* The model charges a journal commit for each page that is new to the file. */
static void a_small_commit_pays_its_share_of_new_blocks(void **state)
{
    struct sim *sim = *state;

    sim->journals_pages_only = true;
    sim_option(sim, "commits", "1k");
    sim_option(sim, "align", "1");
    sim_run(sim);
    assert_int_equal(
        100 * log_timing(sim, WALPROBE_CHOICE_PREALLOC, "posix_fallocate")->flushes + 0.5, 125);
}

static void appending_loses_to_a_recycled_segment(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "log", "rocksdb");
    assert_choice(sim_run(sim), PREALLOC, "recycle", "measured");
    assert_int_equal(log_timing(sim, WALPROBE_CHOICE_PREALLOC, "none")->flushes, 2);
    assert_int_equal(log_timing(sim, WALPROBE_CHOICE_PREALLOC, "recycle")->creation_us, 0);
    assert_null(log_timing(sim, WALPROBE_CHOICE_PREALLOC, "write_zeros"));
    assert_int_equal(sim->report.advice.count, 3);
    assert_string_equal(sim->report.advice.lines[0], "Keep use_fsync = false.");
    assert_contains(sim->report.advice.lines[1], "Set recycle_log_file_num = 4");
    assert_contains(sim->report.advice.lines[2], "Expect 2.0 times");
    sim->unwritten_is_free = true;
    assert_choice(sim_run(sim), PREALLOC, "none", "measured");
    assert_contains(sim->report.advice.lines[2], "No change");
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
    assert_int_equal(log_timing(sim, WALPROBE_CHOICE_PREALLOC, "sparse")->bytes, 5000);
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
        assert_string_equal(wp_chosen_name(&sim->report, WALPROBE_CHOICE_PREALLOC), rows[i][1]);
        assert_string_equal(wp_chosen_name(&sim->report, WALPROBE_CHOICE_WRITE), rows[i][2]);
        assert_non_null(log_timing(sim, WALPROBE_CHOICE_SYNC, "fdatasync"));
        assert_contains(sim->report.advice.lines[sim->report.advice.count - 1], "No change");
    }
}

static void a_recycled_segment_pays_for_no_first_pass(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "log", "etcd");
    sim_run(sim);
    assert_int_equal(log_timing(sim, WALPROBE_CHOICE_SYNC, "fdatasync")->flushes, 2);
    sim_option(sim, "recycled", NULL);
    assert_choice(sim_run(sim), PREALLOC, "posix_fallocate", "default");
    assert_int_equal(log_timing(sim, WALPROBE_CHOICE_SYNC, "fdatasync")->flushes, 1);
}

static void sparse_wins_only_where_it_is_offered_and_zeros_reserve_nothing(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 20 * WP_MICROSECOND;
    sim->unwritten_is_free = true;
    sim_option(sim, "prealloc-methods", "write_zeros,sparse");
    assert_choice(sim_run(sim), PREALLOC, "write_zeros", "measured");
    assert_contains(sim->report.choices[WALPROBE_CHOICE_PREALLOC].reason, "a full disk");
    sim_mount(sim, "apfs", "rw");
    assert_choice(sim_run(sim), PREALLOC, "sparse", "measured");
}

/* Buffered commits pay for a slow sync call, and direct ones are let off. */
static int (*model_sync_data)(WP_OS, int fd);
static enum sim_sync direct_calls;

static int sync_by_mode(WP_OS, int fd)
{
    struct sim *sim = sim_of(os);
    bool direct = (sim->fd_flags[fd] & os->platform.flags[WP_O_DIRECT]) != 0;
    int result;

    sim->calls = direct ? direct_calls : SIM_HONEST;
    sim->time += direct ? 0 : sim->flush_time;
    result = model_sync_data(os, fd);
    sim->calls = SIM_HONEST;
    return result;
}

static void direct_writes_win_only_if_their_sync_is_real(void **state)
{
    struct sim *sim = *state;

    model_sync_data = sim->os.sync_data;
    sim->os.sync_data = sync_by_mode;
    sim->flush_time = WP_MILLISECOND;
    sim_option(sim, "log", "postgresql");
    sim_option(sim, "sync-method", "fdatasync");
    direct_calls = SIM_HONEST;
    assert_choice(sim_run(sim), WRITE, "direct", "measured");
    assert_non_null(log_timing(sim, WALPROBE_CHOICE_WRITE, "buffered"));
    direct_calls = SIM_NO_FLUSH;
    assert_choice(sim_run(sim), WRITE, "buffered", "default");
    assert_contains(sim->report.choices[WALPROBE_CHOICE_WRITE].reason, "fake");
    assert_verdict(&sim->report, WP_FDATASYNC, "real");
}

static int cannot_do_direct(WP_OS, int fd)
{
    (void)os, (void)fd;
    return 0;
}

static void a_direct_log_falls_back_where_the_flag_is_ignored(void **state)
{
    struct sim *sim = *state;

    sim->os.direct_alignment = cannot_do_direct;
    sim_option(sim, "log", "innodb");
    assert_choice(sim_run(sim), WRITE, "buffered", "default");
    assert_choice(&sim->report, SYNC, "fdatasync", "measured");
    assert_int_equal(sim->report.warnings.count, 0);
}

static void advice_follows_pins_and_tells_of_a_restart(void **state)
{
    struct sim *sim = *state;
    const struct wp_remarks *advice = &sim->report.advice;

    sim_option(sim, "log", "innodb");
    sim_option(sim, "sync-method", "open_datasync");
    sim_option(sim, "prealloc-method", "sparse");
    sim_option(sim, "write-method", "buffered");
    sim_run(sim);
    assert_int_equal(advice->count, 3);
    assert_string_equal(
        advice->lines[0],
        "To match this run, set innodb_flush_method = O_DSYNC, and restart MariaDB.");
    assert_string_equal(advice->lines[1], "MariaDB's InnoDB has no setting for sparse.");
    assert_contains(advice->lines[2], "innodb_log_file_buffering = ON, and restart MariaDB.");
}

static void another_workload_foretells_nothing_for_the_engine(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "log", "etcd");
    sim_option(sim, "workload", "commit");
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    assert_string_equal(sim->report.choices[WALPROBE_CHOICE_SYNC].reason,
                        "no other method was offered");
    assert_int_equal(sim->report.advice.count, 1);
    assert_string_equal(sim->report.advice.lines[0], "etcd has no setting for these methods.");
}

static void a_wrong_description_is_refused(void **state)
{
    static const char *const wrong[] = {"",
                                        "0",
                                        "400,",
                                        "400x0",
                                        "400x401",
                                        "400:0",
                                        "400:2x3",
                                        "65M",
                                        "1Mx4097",
                                        "400:1000001",
                                        "400x",
                                        "4 hundred",
                                        "1,2,3,4,5,6,7,8,9"};
    struct wp_settings settings;
    char text[WP_LINE_MAX];

    (void)state;
    wp_settings_init(&settings);
    assert_int_equal(wp_settings_set(&settings, "commits", "400:90,6k:9,4Mx512", text), 0);
    for (size_t i = 0; i < WP_COUNT(wrong); i++)
        assert_int_equal(wp_settings_set(&settings, "commits", wrong[i], text), -EINVAL);
    assert_string_equal(wp_describe_commits(text, &settings), "400x1:90,6144x1:9,4194304x512:1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(writes_are_padded_as_described),
        SIM_TEST(each_kind_of_commit_counts_by_its_weight),
        SIM_TEST(a_small_commit_pays_its_share_of_new_blocks),
        SIM_TEST(appending_loses_to_a_recycled_segment),
        SIM_TEST(later_words_override_a_named_log),
        SIM_TEST(every_named_log_is_timed_with_its_own_defaults),
        SIM_TEST(a_recycled_segment_pays_for_no_first_pass),
        SIM_TEST(sparse_wins_only_where_it_is_offered_and_zeros_reserve_nothing),
        SIM_TEST(direct_writes_win_only_if_their_sync_is_real),
        SIM_TEST(a_direct_log_falls_back_where_the_flag_is_ignored),
        SIM_TEST(advice_follows_pins_and_tells_of_a_restart),
        SIM_TEST(another_workload_foretells_nothing_for_the_engine),
        cmocka_unit_test(a_wrong_description_is_refused),
    };

    return RUN_AS_TAP(tests);
}
