/* The rounds in which a sync method is checked, on the model with one call changed or watched. */
#include "unit.h"
#include "sim.h"

#include <inttypes.h>
#include <stdio.h>

#define FAR_BLOCK (4 * WP_MIB)

static struct sim *sim;
static struct wp_os model;
static const struct wp_sync_evidence *seen; /* of fdatasync */
static unsigned calls;
static char trace[WP_LINE_MAX];

static int start(void **state)
{
    sim_start(state);
    sim = *state;
    model = sim->os;
    seen = &sim->record.evidence.sync[WP_FDATASYNC];
    calls = 0;
    trace[0] = '\0';
    sim->unwritten_is_free = true;
    sim_option(sim, "no-timing", NULL);
    return 0;
}

static int trace_pwrite(WP_OS, int fd, const void *from, size_t size, uint64_t at)
{
    if (seen->rounds > 0)
        WP_ADD(trace, "%zu at %" PRIu64 ", ", size, at);
    return model.write_at(os, fd, from, size, at);
}

static int trace_write(WP_OS, int fd, const void *from, size_t size)
{
    WP_ADD(trace, "%zu at %s, ", size, sim->fd_flags[fd] & O_APPEND ? "the end" : "the offset");
    return model.write_next(os, fd, from, size);
}

static int trace_sync(WP_OS, int fd)
{
    if (sim->fd_files[fd] != NULL)
        WP_ADD(trace, "sync; ");
    return model.sync_data(os, fd);
}

static void assert_trace_begins(const char *expected)
{
    trace[0] = '\0';
    sim_run(sim);
    trace[strlen(expected)] = '\0';
    assert_string_equal(trace, expected);
}

static void commits_append_fill_a_hole_and_overwrite(void **state)
{
    (void)state;
    sim->os.write_at = trace_pwrite;
    sim->os.write_next = trace_write;
    sim->os.sync_data = trace_sync;
    assert_trace_begins("8320 at the end, sync; 128 at the end, sync; 128 at the end, sync; "
                        "8192 at the offset, 8192 at the offset, sync; "
                        "16384 at 0, 16384 at 0, " /* the control */
                        "8192 at the offset, 8192 at the offset, sync; "
                        "16384 at 16384, 16384 at 16384, "
                        "8192 at 4194304, 8192 at 0, sync; ");
    sim_option(sim, "direct", NULL);
    assert_trace_begins("8192 at the end, sync; 8192 at the end, sync; 8192 at the end, sync; "
                        "8192 at the offset, 8192 at the offset, sync; ");
}

/* One released kernel left the file position where it was after a direct, synced write. */
static int write_and_stay(WP_OS, int fd, const void *from, size_t size)
{
    if ((sim->fd_flags[fd] & O_APPEND) != 0 ||
        (sim->fd_flags[fd] & os->platform.flags[WP_O_DSYNC]) == 0)
        return model.write_next(os, fd, from, size);
    return model.write_at(os, fd, from, size, 0);
}

static void plain_writes_must_follow_each_other(void **state)
{
    (void)state;
    sim->os.write_next = write_and_stay;
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "fake");
    assert_contains(sim->report.verdicts[WP_OPEN_DATASYNC].reason, "did not read back");
    assert_verdict(&sim->report, WP_FDATASYNC, "real");
}

static void there_are_6_to_24_rounds_or_5_if_time_is_short(void **state)
{
    (void)state;
    sim_run(sim);
    assert_int_equal(seen->rounds, 6);
    sim->flush_time = 20 * WP_MICROSECOND;
    sim->byte_time = 1;
    sim_run(sim);
    assert_int_equal(seen->rounds, 24);
    sim->flush_time = 200 * WP_MILLISECOND;
    sim_option(sim, "max-time", "2.8");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_int_equal(seen->rounds, 5);
    assert_false(seen->round[3].idle.counted);
}

static int trace_pause(WP_OS, int64_t time)
{
    if (seen->cache.rounds > 0)
        WP_ADD(trace, "%d ms, ", (int)(time / WP_MILLISECOND));
    return model.pause(os, time);
}

static void every_third_idle_period_outlasts_two_commits(void **state)
{
    (void)state;
    sim->os.pause = trace_pause;
    assert_trace_begins("8 ms, 8 ms, 20 ms, 8 ms, 8 ms, 20 ms, ");
    /* A commit that the clock cannot see may have taken a whole step of it. */
    sim->flush_time = sim->byte_time = 0;
    sim->clock_step = 4 * WP_MILLISECOND;
    assert_trace_begins("4 ms, 4 ms, 10 ms, ");
}

static int stat_with_no_new_space(WP_OS, int fd, struct wp_stat *out)
{
    int result = model.stat_fd(os, fd, out);

    out->allocated = 0;
    return result;
}

static int stat_with_space_for_each_write(WP_OS, int fd, struct wp_stat *out)
{
    int result = model.stat_fd(os, fd, out);

    out->allocated = sim->written;
    return result;
}

static void a_file_grows_by_size_or_by_space(void **state)
{
    (void)state;
    sim->os.stat_fd = stat_with_no_new_space;
    sim_run(sim);
    assert_int_equal(seen->round[0].grown_data, 12 * WP_KIB);
    assert_int_equal(seen->round[1].grown_data, 4 * WP_KIB);
    assert_int_equal(seen->round[3].grown_data, 0);
    sim->os.stat_fd = stat_with_space_for_each_write;
    sim_run(sim);
    assert_int_equal(seen->round[3].grown_data, 16 * WP_KIB);
}

static int charge_for_metadata_too(WP_OS, uint64_t *bytes)
{
    (void)os;
    *bytes = sim->charged + 4 * WP_KIB * calls++;
    return 0;
}

static int charge_for_every_write(WP_OS, uint64_t *bytes)
{
    (void)os;
    *bytes = sim->written;
    return 0;
}

static int see_no_page(WP_OS, int fd, uint64_t at, uint64_t size, struct wp_cached *out)
{
    (void)os, (void)fd, (void)at, (void)size;
    *out = (struct wp_cached){0, 0, 0};
    return 0;
}

static void a_misleading_signal_does_not_save_a_liar(void **state)
{
    (void)state;
    sim->calls = SIM_IDLE;
    sim->os.cached = see_no_page;
    sim->os.charged = charge_for_metadata_too;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
    sim->os.charged = charge_for_every_write;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_false(sim->report.verdicts[WP_FDATASYNC].left_page_cache);
}

static int see_writeback(WP_OS, int fd, uint64_t at, uint64_t size, struct wp_cached *out)
{
    int result = model.cached(os, fd, at, size, out);

    out->in_writeback = 1;
    return result;
}

static int sync_all_but_the_far_block(WP_OS, int fd)
{
    int result = model.sync_data(os, fd);

    if (result == 0)
        sim->fd_files[fd]->dirty[FAR_BLOCK / 4096] = true;
    return result;
}

static void a_call_must_finish_with_the_whole_file(void **state)
{
    (void)state;
    sim->no_accounting = true;
    sim->os.cached = see_writeback;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
    sim->os = model;
    sim->os.sync_data = sync_all_but_the_far_block;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
}

static int read_other_data(WP_OS, int fd, void *to, size_t size, uint64_t at)
{
    int count = model.read_at(os, fd, to, size, at);

    if (at == FAR_BLOCK && count > 0)
        ((unsigned char *)to)[count - 1] ^= 1U;
    return count;
}

static int read_a_short_file(WP_OS, int fd, void *to, size_t size, uint64_t at)
{
    int count = model.read_at(os, fd, to, size, at);

    return at == FAR_BLOCK ? 0 : count;
}

static void data_must_read_back(void **state)
{
    (void)state;
    sim->os.read_at = read_other_data;
    assert_contains(sim_run(sim)->verdicts[WP_FDATASYNC].reason, "did not read back");
    sim->os.read_at = read_a_short_file;
    assert_contains(sim_run(sim)->verdicts[WP_FDATASYNC].reason, "did not read back");
}

static int fail_to_write(WP_OS, int fd, const void *from, size_t size)
{
    (void)os, (void)fd, (void)from, (void)size;
    return -EIO;
}

static void a_failed_write_counts_against_an_open_flag(void **state)
{
    (void)state;
    sim->os.write_next = fail_to_write;
    assert_contains(sim_run(sim)->verdicts[WP_OPEN_SYNC].reason, "it fails");
    assert_contains(sim->report.verdicts[WP_FSYNC].reason, "could not be tested");
}

static int interrupt_every_other_sync(WP_OS, int fd)
{
    return calls++ % 2 == 1 ? -EINTR : model.sync_data(os, fd);
}

static void an_interrupted_commit_is_replaced(void **state)
{
    (void)state;
    sim->os.sync_data = interrupt_every_other_sync;
    assert_flush(sim_run(sim), WP_FDATASYNC, "seen");
}

static int widen_o_dsync(WP_OS, int fd)
{
    return model.status_flags(os, fd) | os->platform.flags[WP_O_SYNC];
}

static void o_dsync_that_comes_back_as_o_sync_is_emulated(void **state)
{
    (void)state;
    sim->os.status_flags = widen_o_dsync;
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "emulated");
}

static int add_o_direct_to_sync_flags(WP_OS, const char *path, int flags)
{
    const int *values = os->platform.flags;

    return model.open_path(os, path, flags | (flags & values[WP_O_SYNC] ? values[WP_O_DIRECT] : 0));
}

static int refuse_unaligned(WP_OS, int fd, const void *from, size_t size)
{
    bool direct = (sim->fd_flags[fd] & os->platform.flags[WP_O_DIRECT]) != 0;

    return direct && size % 4096 != 0 ? -EINVAL : model.write_next(os, fd, from, size);
}

static void o_direct_that_was_not_asked_for_gets_whole_blocks(void **state)
{
    (void)state;
    sim->os.open_path = add_o_direct_to_sync_flags;
    sim->os.write_next = refuse_unaligned;
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "real");
}

static void a_second_descriptor_is_checked_when_thorough(void **state)
{
    (void)state;
    sim_option(sim, "effort", "thorough");
    sim->syncs_own_writes_only = true;
    assert_int_equal(sim_run(sim)->second_descriptor.value, WALPROBE_VERDICT_FAKE);
    assert_verdict(&sim->report, WP_FSYNC, "real");
}

static int read_the_counters_of_linux_5_4(WP_OS, int fd, void *to, size_t size, uint64_t at)
{
    if (fd != sim->stat_fd)
        return model.read_at(os, fd, to, size, at);
    return snprintf(to, size, "1 0 0 0 1 0 %" PRIu64 " 0 0 0 0 0 0 0 0\n", sim->sectors);
}

static void a_kernel_that_counts_no_flushes_condemns_nothing(void **state)
{
    (void)state;
    sim->os.read_at = read_the_counters_of_linux_5_4;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_flush(&sim->report, WP_FDATASYNC, "unobserved");
}

int main(void)
{
#define ROUNDS_TEST(test) cmocka_unit_test_setup_teardown(test, start, sim_stop)
    const struct CMUnitTest tests[] = {
        ROUNDS_TEST(commits_append_fill_a_hole_and_overwrite),
        ROUNDS_TEST(plain_writes_must_follow_each_other),
        ROUNDS_TEST(there_are_6_to_24_rounds_or_5_if_time_is_short),
        ROUNDS_TEST(every_third_idle_period_outlasts_two_commits),
        ROUNDS_TEST(a_file_grows_by_size_or_by_space),
        ROUNDS_TEST(a_misleading_signal_does_not_save_a_liar),
        ROUNDS_TEST(a_call_must_finish_with_the_whole_file),
        ROUNDS_TEST(data_must_read_back),
        ROUNDS_TEST(a_failed_write_counts_against_an_open_flag),
        ROUNDS_TEST(an_interrupted_commit_is_replaced),
        ROUNDS_TEST(o_dsync_that_comes_back_as_o_sync_is_emulated),
        ROUNDS_TEST(o_direct_that_was_not_asked_for_gets_whole_blocks),
        ROUNDS_TEST(a_second_descriptor_is_checked_when_thorough),
        ROUNDS_TEST(a_kernel_that_counts_no_flushes_condemns_nothing),
    };

    return RUN_AS_TAP(tests);
}
