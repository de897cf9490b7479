/* Whole runs on modelled machines. */
#include "../model/sim.h"

static void an_honest_disk_is_real(void **state)
{
    const struct wp_report *report = sim_run(*state);

    for (int check = WP_FDATASYNC; check <= WP_OPEN_SYNC; check++) {
        assert_verdict(report, check, "real");
        assert_flush(report, check, "seen");
    }
    assert_verdict(report, WP_FSYNC_WRITETHROUGH, "unsupported");
    assert_verdict(report, WP_POSIX_FALLOCATE, "real");
    assert_verdict(report, WP_FALLOCATE_ZEROES, "unsupported");
    assert_verdict(report, WP_DIRECTORY_SYNC, "real");
    assert_string_equal(report->system.device, "sda");
    assert_string_equal(report->system.lowest_layer, "block device");
    assert_int_equal(report->warnings.count, 0);
}

static void each_kind_of_lie_is_fake(void **state)
{
    static const struct {
        enum sim_sync lie;
        const char *reason;
    } cases[] = {
        {SIM_STUB, "eatmydata"},
        {SIM_IDLE, "still in the page cache"},
        {SIM_NO_FLUSH, "write cache"},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        sim->calls = sim->flags = cases[i].lie;
        sim_run(sim);
        for (int check = WP_FDATASYNC; check <= WP_OPEN_SYNC; check++) {
            assert_verdict(&sim->report, check, "fake");
            assert_contains(sim->report.verdicts[check].reason, cases[i].reason);
        }
        assert_int_equal(wp_report_status(&sim->report), WALPROBE_RUN_FAKE);
        assert_int_equal(sim->report.warnings.count, 1);
        assert_int_equal(sim->report.timing_count, 0);
        assert_verdict(&sim->report, WP_DIRECTORY_SYNC, "fake");
        assert_choice(&sim->report, EXTEND, "posix_fallocate", "default");
    }
}

static void a_sync_that_leaves_out_a_new_size_is_fake(void **state)
{
    struct sim *sim = *state;

    sim->calls = SIM_DATA_ONLY;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
    assert_contains(sim->report.verdicts[WP_FDATASYNC].reason, "new size");
    assert_verdict(&sim->report, WP_FSYNC, "real");
    /* A journal on a disk that the search missed may have taken it. */
    sim_mount("f2fs", "rw");
    sim_put("/sys/dev/block/8:0", NULL);
    sim_put_counters("/proc/diskstats", "8 0 sda");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_contains(sim->report.verdicts[WP_FDATASYNC].reason, "new size");
    /* Copy-on-write may pack both in a block. */
    sim_mount("btrfs", "rw");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
}

static void a_disk_that_swallows_writes_is_fake(void **state)
{
    struct sim *sim = *state;

    sim->loses_writes = true;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
    assert_contains(sim->report.verdicts[WP_FDATASYNC].reason, "did not read back");
}

static int count_fast_commit(struct sim *sim, const struct sim_call *call)
{
    (void)sim;
    if (wp_is_same(call->name, "fdatasync"))
        sim_put("/proc/fs/ext4/sda/fc_info", "fc stats:\n1 commits");
    return 0;
}

static void fast_commit_shows_only_once_it_has_been_used(void **state)
{
    struct sim *sim = *state;

    sim->hook = count_fast_commit;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_verdict(&sim->report, WP_OPEN_SYNC, "unverified");
    assert_choice(&sim->report, SYNC, "fdatasync", "default");
}

static void fua_stands_for_a_flush_only_where_the_kernel_uses_it(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    sim_put(SIM_DISK "/queue/fua", "1");
    sim->flags = SIM_FUA;
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "fake");
    sim_option(sim, "direct", NULL);
    assert_flush(sim_run(sim), WP_OPEN_DATASYNC, "not_needed");
    assert_verdict(&sim->report, WP_OPEN_SYNC, "fake");
    sim_mount("xfs", "rw");
    assert_flush(sim_run(sim), WP_OPEN_DATASYNC, "not_needed");
    sim->ignores_direct = true;
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "fake");
    sim->ignores_direct = false;
    sim_mount("jfs", "rw");
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "fake");
}

static void old_btrfs_is_doubted_for_direct_o_dsync_with_fua(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    sim_put(SIM_DISK "/queue/fua", "1");
    sim_put("/proc/sys/kernel/osrelease", "6.1.195");
    sim_put_counters("/proc/diskstats", "8 0 sda");
    sim_mount("btrfs", "rw");
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "real");
    sim_option(sim, "direct", NULL);
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "unverified");
    assert_contains(sim->report.verdicts[WP_OPEN_DATASYNC].reason, "io_submit");
    assert_verdict(&sim->report, WP_FDATASYNC, "real");
    sim_put("/proc/sys/kernel/osrelease", "6.12.0");
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "real");
    sim_put("/proc/sys/kernel/osrelease", "5.15.0");
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "unverified");
    sim_put(SIM_DISK "/queue/fua", "0");
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "real");
}

static int refuse_direct(struct sim *sim, const struct sim_call *call)
{
    (void)sim;
    return wp_is_same(call->name, "pwrite") && (call->flags & O_DIRECT) != 0 ? EINVAL : 0;
}

static int refuse_statx(struct sim *sim, const struct sim_call *call)
{
    (void)sim;
    return wp_is_same(call->name, "statx") ? ENOSYS : 0;
}

static void o_direct_may_be_ignored_or_refused(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    sim_option(sim, "write-methods", "direct,buffered");
    assert_false(sim_run(sim)->system.direct_ignored);
    sim->no_accounting = true;
    assert_false(sim_run(sim)->system.direct_ignored);
    sim_mount("tmpfs", "rw");
    assert_true(sim_run(sim)->system.direct_ignored);
    sim_mount("ext4", "rw");
    sim->ignores_direct = true;
    assert_false(sim_run(sim)->system.direct_ignored);
    sim->no_accounting = false;
    assert_true(sim_run(sim)->system.direct_ignored);
    sim->ignores_direct = false;
    sim->direct_alignment = 0;
    assert_true(sim_run(sim)->system.direct_ignored);
    sim->hook = refuse_statx;
    assert_false(sim_run(sim)->system.direct_ignored);
    sim->direct_alignment = 16384;
    sim->hook = refuse_direct;
    sim_option(sim, "direct", NULL);
    assert_choice(sim_run(sim), WRITE, "buffered", "default");
    assert_true(sim->report.system.direct_ignored);
    assert_verdict(&sim->report, WP_FDATASYNC, "real");
    sim_option(sim, "write-method", "direct");
    assert_int_equal(sim_try(sim), -EINVAL);
    assert_contains(sim->error, "a multiple of 16384");
}

static void a_directory_that_is_not_there_is_refused(void **state)
{
    struct sim *sim = *state;

    sim->directory = "/nowhere";
    assert_int_equal(sim_try(sim), -ENOENT);
    sim->directory = "/proc/self/mounts";
    assert_int_equal(sim_try(sim), -ENOTDIR);
    assert_contains(sim->error, "cannot probe '/proc/self/mounts'");
}

static void a_named_log_is_followed_to_its_own_place(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    sim_option(sim, "log", "postgresql");
    sim_link("/base/pg_wal", SIM_DIRECTORY);
    sim->directory = "/base";
    assert_string_equal(sim_run(sim)->system.directory, SIM_DIRECTORY);
    assert_string_equal(sim->report.system.followed_from, "/base");
    sim->directory = SIM_DIRECTORY;
    assert_string_equal(sim_run(sim)->system.followed_from, "");
    /* It may be a link to a file. */
    sim_put(SIM_DIRECTORY "/log", "");
    sim_link("/base/pg_wal", SIM_DIRECTORY "/log");
    sim->directory = "/base";
    assert_string_equal(sim_run(sim)->system.directory, SIM_DIRECTORY);
    sim_put(SIM_DIRECTORY "/log", NULL);
}

static void a_limit_on_a_cgroup_above_ours_is_named(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    sim_put(SIM_DISK "/dev", "8:0");
    sim_put("/proc/self/cgroup", "0::/pod/database");
    sim_put("/sys/fs/cgroup/pod/database/io.max", "8:16 rbps=max wbps=5 riops=max wiops=max");
    assert_string_equal(sim_run(sim)->system.io_limit, "");
    sim_put("/sys/fs/cgroup/pod/io.max", "8:0 rbps=7 wbps=max riops=max wiops=20");
    assert_string_equal(sim_run(sim)->system.io_limit,
                        "wiops=20 on sda, in /sys/fs/cgroup/pod/io.max");
    assert_contains(sim->report.notes.lines[0], "wiops=20");
}

static void a_fake_default_gives_way_unless_it_is_a_stub(void **state)
{
    struct sim *sim = *state;

    sim->calls = SIM_NO_FLUSH;
    assert_choice(sim_run(sim), SYNC, "open_datasync", "measured");
    assert_int_equal(wp_report_status(&sim->report), WALPROBE_RUN_OK);
    assert_false(wp_is_fast(&sim->report, WP_SYNC, "open_datasync"));
    assert_choice(&sim->report, PREALLOC, "write_zeros", "measured");
    sim->calls = SIM_STUB;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "default");
    assert_contains(sim->report.warnings.lines[0], "open_datasync works here");
    assert_int_equal(wp_report_status(&sim->report), WALPROBE_RUN_FAKE);
}

static void unverified_syncs_are_timed_and_change_no_default(void **state)
{
    struct sim *sim = *state;

    sim_mount("nfs4", "rw");
    sim->allocation = SIM_LIBC_WRITES;
    sim->flush_time = 200 * WP_MICROSECOND;
    sim->call_delay = 30 * WP_MILLISECOND;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "default");
    assert_contains(sim->report.choices[WP_SYNC].reason, "open_datasync is faster");
    assert_choice(&sim->report, EXTEND, "write_zeros", "measured");
    assert_true(wp_find_timing(&sim->report, WP_SYNC, WP_FSYNC, WP_MIXED)->unverified);
}

static void a_lie_that_begins_after_the_check_is_caught_in_the_race(void **state)
{
    struct sim *sim = *state;

    sim->calls = SIM_SKIPS_LATER;
    sim_run(sim);
    assert_verdict(&sim->report, WP_FDATASYNC, "fake");
    assert_contains(sim->report.verdicts[WP_FDATASYNC].reason, "some commits");
    assert_verdict(&sim->report, WP_OPEN_DATASYNC, "unverified");
    assert_choice(&sim->report, SYNC, "fdatasync", "default");
    /* Pinned, it is timed only in the preallocation race. */
    sim->syncs = 0;
    sim_option(sim, "sync-method", "fdatasync");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
}

static void a_winner_that_is_caught_later_is_not_chosen(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 200 * WP_MICROSECOND;
    sim->call_delay = 30 * WP_MILLISECOND;
    sim->flags_skip_reserved = true;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "default");
    assert_verdict(&sim->report, WP_OPEN_DATASYNC, "fake");
    assert_contains(sim->report.warnings.lines[0], "open_datasync misses a flush now and then");
}

static void either_page_signal_is_enough_and_none_is_unverified(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    sim->flags = SIM_IDLE;
    for (int missing = 1; missing <= 2; missing++) {
        sim->no_accounting = missing == 1;
        sim->no_cachestat = missing == 2;
        sim_run(sim);
        assert_verdict(&sim->report, WP_FDATASYNC, "real");
        assert_verdict(&sim->report, WP_OPEN_DATASYNC, "fake");
    }
    sim->no_accounting = true;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_int_equal(wp_report_status(&sim->report), WALPROBE_RUN_OK);
    assert_int_equal(sim->report.warnings.count, 1);
    sim_mount("ext4", "rw,data=journal");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    assert_verdict(&sim->report, WP_OPEN_DATASYNC, "unverified");
}

static void only_its_own_word_spares_a_disk_the_flush(void **state)
{
    struct sim *sim = *state;

    sim_put("/sys/block/sda/queue/write_cache", "write through");
    sim_mount("ext4", "rw,nobarrier");
    sim->calls = sim->flags = SIM_NO_FLUSH;
    assert_flush(sim_run(sim), WP_FDATASYNC, "unobserved");
    assert_contains(sim->report.verdicts[WP_FDATASYNC].reason, "the kernel believes");
    sim_put("/sys/block/sda/cache_type", "write back");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
    sim_put("/sys/block/sda/cache_type", "write through");
    sim_put("/sys/block/sda/device/features", "0010001001110110");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    assert_flush(&sim->report, WP_FDATASYNC, "not_needed");
}

static void o_dsync_that_is_o_sync_is_emulated(void **state)
{
    struct sim *sim = *state;

    sim->dsync_is_sync = true;
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "emulated");
    assert_null(wp_find_timing(&sim->report, WP_SYNC, WP_OPEN_DATASYNC, WP_MIXED));
}

static void preallocation_has_every_verdict(void **state)
{
    static const struct {
        enum sim_allocation allocation;
        int refusal;
        const char *verdict, *extend, *origin;
    } cases[] = {
        {SIM_LIBC_WRITES, EOPNOTSUPP, "emulated", "write_zeros", "measured"},
        {SIM_ONLY_GROWS, 0, "fake", "write_zeros", "measured"},
        {SIM_REFUSES, EOPNOTSUPP, "unsupported", "write_zeros", "measured"},
        {SIM_REFUSES, EINVAL, "unsupported", "write_zeros", "measured"},
        {SIM_REFUSES, ENOSPC, "unverified", "write_zeros", "measured"},
        {SIM_REFUSES, EIO, "unverified", "write_zeros", "measured"},
        {SIM_REFUSES, EINTR, "unverified", "posix_fallocate", "default"},
    };
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        sim->allocation = cases[i].allocation;
        sim->refusal = cases[i].refusal;
        assert_verdict(sim_run(sim), WP_POSIX_FALLOCATE, cases[i].verdict);
        assert_choice(&sim->report, EXTEND, cases[i].extend, cases[i].origin);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(an_honest_disk_is_real),
        SIM_TEST(each_kind_of_lie_is_fake),
        SIM_TEST(a_sync_that_leaves_out_a_new_size_is_fake),
        SIM_TEST(a_disk_that_swallows_writes_is_fake),
        SIM_TEST(fast_commit_shows_only_once_it_has_been_used),
        SIM_TEST(fua_stands_for_a_flush_only_where_the_kernel_uses_it),
        SIM_TEST(old_btrfs_is_doubted_for_direct_o_dsync_with_fua),
        SIM_TEST(o_direct_may_be_ignored_or_refused),
        SIM_TEST(a_directory_that_is_not_there_is_refused),
        SIM_TEST(a_named_log_is_followed_to_its_own_place),
        SIM_TEST(a_limit_on_a_cgroup_above_ours_is_named),
        SIM_TEST(a_fake_default_gives_way_unless_it_is_a_stub),
        SIM_TEST(unverified_syncs_are_timed_and_change_no_default),
        SIM_TEST(a_lie_that_begins_after_the_check_is_caught_in_the_race),
        SIM_TEST(a_winner_that_is_caught_later_is_not_chosen),
        SIM_TEST(either_page_signal_is_enough_and_none_is_unverified),
        SIM_TEST(only_its_own_word_spares_a_disk_the_flush),
        SIM_TEST(o_dsync_that_is_o_sync_is_emulated),
        SIM_TEST(preallocation_has_every_verdict),
    };

    return RUN_AS_TAP(tests);
}
