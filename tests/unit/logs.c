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
        assert_contains(sim->report.advice.lines[sim->report.advice.count - 1],
                        "No method was shown");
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
    assert_contains(sim->report.advice.lines[0], "No method was shown");
}

static void innodb_is_buffered_where_it_finds_no_block_size(void **state)
{
    struct sim *sim = *state;

    sim_put(sim, "/sys/block/sda/queue/physical_block_size", "");
    sim_option(sim, "log", "innodb");
    assert_choice(sim_run(sim), WRITE, "buffered", "default");
    assert_false(sim->report.settings.direct);
    assert_contains(sim->report.choices[WALPROBE_CHOICE_WRITE].reason, "this engine writes");
    assert_contains(sim->report.advice.lines[0], "No method was shown");
    sim_option(sim, "write-methods", "direct,buffered");
    assert_choice(sim_run(sim), WRITE, "direct", "measured");
}

/* What the races write: a run's bytes, less those of one that only checks. */
static uint64_t bytes_raced(struct sim *sim)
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
    struct sim *sim = *state;
    uint64_t with_large_blocks;

    sim_option(sim, "log", "innodb");
    sim_option(sim, "write-method", "buffered");
    with_large_blocks = bytes_raced(sim);
    sim_put(sim, "/sys/block/sda/queue/physical_block_size", "512");
    assert_true(bytes_raced(sim) < with_large_blocks);
    sim_option(sim, "align", "4k");
    assert_int_equal(bytes_raced(sim), with_large_blocks);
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

static void remove_feature(struct sim *sim, enum wp_feature feature)
{
    sim->os.platform.has[feature] = false;
    if (feature == WP_HAS_DIRECT_FLAG)
        sim->os.platform.flags[WP_O_DIRECT] = 0;
}

static void become_macos(struct sim *sim)
{
    remove_feature(sim, WP_HAS_LINUX);
    remove_feature(sim, WP_HAS_FDATASYNC);
    remove_feature(sim, WP_HAS_DIRECT_FLAG);
    remove_feature(sim, WP_HAS_POSIX_FALLOCATE);
    sim->os.platform.has[WP_HAS_FULL_FSYNC] = true;
    sim->kernel = "Darwin 24";
}

struct expected_log {
    const char *log, *sync, *prealloc, *first_advice;
};

static void assert_defaults(struct sim *sim, const struct expected_log *row)
{
    const struct wp_preference *preferences = sim->report.settings.preferences;

    sim_option(sim, "log", row->log);
    sim_run(sim);
    assert_string_equal(wp_chosen_name(&sim->report, WALPROBE_CHOICE_SYNC), row->sync);
    assert_int_equal(preferences[WALPROBE_CHOICE_SYNC].default_method,
                     wp_method_named(WALPROBE_CHOICE_SYNC, row->sync));
    assert_int_equal(preferences[WALPROBE_CHOICE_PREALLOC].default_method,
                     wp_method_named(WALPROBE_CHOICE_PREALLOC, row->prealloc));
    assert_false(sim->report.settings.direct);
    assert_contains(sim->report.advice.lines[0], row->first_advice);
}

static void on_macos_every_log_flushes_the_drive(void **state)
{
    static const struct expected_log rows[] = {
        {"postgresql", "fsync_writethrough", "write_zeros", "Set wal_sync_method = fsync_write"},
        {"innodb", "fsync_writethrough", "write_zeros", "a power cut can lose them"},
        {"sqlite-wal", "fsync_writethrough", "none", "Set PRAGMA fullfsync = ON;"},
        {"rocksdb", "fsync_writethrough", "none", "recycle"},
        {"redis-aof", "fsync_writethrough", "none", "the defaults of"},
        {"etcd", "fsync_writethrough", "sparse", "the defaults of"},
    };

    become_macos(*state);
    for (size_t i = 0; i < WP_COUNT(rows); i++)
        assert_defaults(*state, &rows[i]);
}

static void on_the_bsds_each_log_has_its_engines_defaults(void **state)
{
    static const struct expected_log rows[] = {
        {"postgresql", "fdatasync", "write_zeros", "Set wal_sync_method = fdatasync"},
        {"innodb", "fdatasync", "posix_fallocate", "the defaults of"},
        {"sqlite-wal", "fdatasync", "none", "the defaults of"},
        {"rocksdb", "fsync", "none", "the defaults of"},
        {"redis-aof", "fsync", "none", "the defaults of"},
        {"etcd", "fsync", "sparse", "the defaults of"},
    };
    static const struct expected_log on_openbsd = {"innodb", "fdatasync", "write_zeros",
                                                   "the defaults of"};
    struct sim *sim = *state;

    remove_feature(sim, WP_HAS_LINUX);
    sim->kernel = "NetBSD 10";
    for (size_t i = 0; i < WP_COUNT(rows); i++)
        assert_defaults(sim, &rows[i]);
    remove_feature(sim, WP_HAS_DIRECT_FLAG);
    remove_feature(sim, WP_HAS_POSIX_FALLOCATE);
    assert_defaults(sim, &on_openbsd);
    assert_int_equal(sim->report.advice.count, 1);
}

static void a_hosts_own_list_holds_on_every_system(void **state)
{
    struct sim *sim = *state;

    become_macos(sim);
    sim_option(sim, "log", "etcd");
    sim_option(sim, "prealloc-methods", "posix_fallocate,none");
    assert_string_equal(wp_chosen_name(sim_run(sim), WALPROBE_CHOICE_PREALLOC), "none");
    assert_string_equal(wp_chosen_name(&sim->report, WALPROBE_CHOICE_SYNC), "fsync_writethrough");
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
    assert_string_equal(sim->report.advice.lines[0],
                        "No methods were timed against the defaults of etcd.");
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
        SIM_TEST(innodb_is_buffered_where_it_finds_no_block_size),
        SIM_TEST(innodb_pads_to_the_disks_block_unless_told_otherwise),
        SIM_TEST(advice_follows_pins_and_releases),
        SIM_TEST(a_fake_method_is_never_advised),
        SIM_TEST(a_risky_setting_comes_with_its_risk),
        SIM_TEST(on_macos_every_log_flushes_the_drive),
        SIM_TEST(on_the_bsds_each_log_has_its_engines_defaults),
        SIM_TEST(a_hosts_own_list_holds_on_every_system),
        SIM_TEST(another_workload_foretells_nothing_for_the_engine),
        cmocka_unit_test(a_wrong_description_is_refused),
    };

    return RUN_AS_TAP(tests);
}
