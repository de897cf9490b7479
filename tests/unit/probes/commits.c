/* The rounds in which a sync method is checked, on the model with one call changed or watched. */
#include "../model/kernel.h"

#define FAR_BLOCK (4 * WP_MIB)
#define SEEN (&sim->run->evidence[WP_FDATASYNC])

static struct sim *sim;
static char trace[WP_LINE_MAX];
static bool is_positioned;
static struct node *written; /* the file of the latest write */

static void note_file(struct descriptor *file, const char *from, size_t size, uint64_t at)
{
    (void)from, (void)size, (void)at;
    written = file->node;
}

static int start(void **state)
{
    sim_start(state);
    sim = *state;
    sim->unwritten_is_free = true;
    sim->on_write = note_file;
    sim_option(sim, "no-timing", NULL);
    return 0;
}

static void trace_write(struct descriptor *file, const char *from, size_t size, uint64_t at)
{
    (void)from;
    if (sim->run->step == WP_FDATASYNC && is_positioned)
        WP_ADD(trace, "%zu at %" PRIu64 ", ", size, at);
    else if (sim->run->step == WP_FDATASYNC)
        WP_ADD(trace, "%zu at %s, ", size, file->flags & O_APPEND ? "the end" : "the offset");
}

static int trace_call(struct sim *modelled, const struct sim_call *call)
{
    (void)modelled;
    is_positioned = wp_is_same(call->name, "pwrite");
    if (wp_is_same(call->name, "fdatasync") && !wp_is_same(call->path, "pipe"))
        WP_ADD(trace, "sync; ");
    return 0;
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
    sim->on_write = trace_write;
    sim->hook = trace_call;
    assert_trace_begins("8320 at the end, sync; 128 at the end, sync; 128 at the end, sync; "
                        "8192 at the offset, 8192 at the offset, sync; "
                        "16384 at 0, 16384 at 0, " /* the control */
                        "8192 at the offset, 8192 at the offset, sync; "
                        "16384 at 16384, 16384 at 16384, "
                        "8192 at 4194304, 8192 at 0, sync; ");
    sim_option(sim, "direct", NULL);
    assert_trace_begins("16384 at the end, sync; 8192 at the end, sync; 8192 at the end, sync; "
                        "8192 at the offset, 8192 at the offset, sync; ");
}

/* One released kernel left the file position where it was after a direct, synced write. */
static void write_and_stay(struct descriptor *file, const char *from, size_t size, uint64_t at)
{
    (void)from;
    if ((file->flags & (O_APPEND | O_DSYNC)) == O_DSYNC && at == file->position)
        file->position -= size;
}

static void plain_writes_must_follow_each_other(void **state)
{
    (void)state;
    sim->on_write = write_and_stay;
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "fake");
    assert_contains(sim->report.verdicts[WP_OPEN_DATASYNC].reason, "did not read back");
    assert_verdict(&sim->report, WP_FDATASYNC, "real");
}

static void there_are_6_to_24_rounds_and_fewer_rests_if_time_is_short(void **state)
{
    (void)state;
    sim_run(sim);
    assert_int_equal(SEEN->commits, 6);
    sim->flush_time = 20 * WP_MICROSECOND;
    sim->byte_time = 1;
    sim_run(sim);
    assert_int_equal(SEEN->commits, 24);
    sim->flush_time = 200 * WP_MILLISECOND;
    sim_option(sim, "max-time", "2.8");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_int_equal(SEEN->commits, 6);
    assert_in_range(SEEN->rests, 0, 3);
}

/* Nothing but a rest takes time between two calls that are no sync. */
static int trace_rests(struct sim *modelled, const struct sim_call *call)
{
    static int64_t last;
    static bool was_sync;

    if (modelled->run->step == WP_FDATASYNC && SEEN->commits > 0 && !was_sync &&
        modelled->time - last > WP_MILLISECOND)
        WP_ADD(trace, "%d ms, ", (int)((modelled->time - last) / WP_MILLISECOND));
    last = modelled->time;
    was_sync = wp_is_same(call->name, "fdatasync");
    return 0;
}

static void every_third_rest_outlasts_two_commits(void **state)
{
    (void)state;
    sim->hook = trace_rests;
    assert_trace_begins("8 ms, 8 ms, 20 ms, 8 ms, 8 ms, 20 ms, ");
    /* A commit that the clock cannot see may have taken a whole step of it. */
    sim->flush_time = sim->byte_time = 0;
    sim->clock_step = 4 * WP_MILLISECOND;
    assert_trace_begins("4 ms, 4 ms, 10 ms, ");
}

static int show_no_new_space(struct sim *modelled, const struct sim_call *call)
{
    if (wp_is_same(call->name, "fstat") && modelled->run->step == WP_FDATASYNC &&
        modelled->written > 0)
        written->allocated = 0;
    return 0;
}

/* Only commits that fill a hole leave their metadata out. */
static int sync_size_but_not_space(struct sim *modelled, const struct sim_call *call)
{
    if (wp_is_same(call->name, "fdatasync"))
        modelled->calls = call->flags & O_APPEND ? SIM_HONEST : SIM_DATA_ONLY;
    return 0;
}

static void a_file_grows_by_size_or_by_space(void **state)
{
    (void)state;
    sim->calls = SIM_DATA_ONLY;
    sim->hook = show_no_new_space;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
    assert_int_equal(SEEN->fault, WP_METADATA_LEFT_OUT);
    sim->hook = sync_size_but_not_space;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
    assert_int_equal(SEEN->fault, WP_METADATA_LEFT_OUT);
}

/* cachestat sees no dirty page, and the thread is charged for that many more bytes each time. */
static int mislead(struct sim *modelled, const struct sim_call *call)
{
    if (wp_is_same(call->name, "cachestat") &&
        SEEN->is_finished + modelled->run->step == WP_FDATASYNC)
        written->dirty_to = 0;
    if (wp_is_same(call->name, "getrusage"))
        modelled->charged += *(uint64_t *)modelled->hook_data;
    return 0;
}

static void a_misleading_signal_does_not_save_a_liar(void **state)
{
    uint64_t more = 4 * WP_KIB; /* for metadata */

    (void)state;
    sim->calls = SIM_IDLE;
    sim->hook = mislead;
    sim->hook_data = &more;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
    more = WP_MIB; /* for every write */
    sim_run(sim);
    assert_int_equal(wp_judge_pages(&sim->run->storage, SEEN), WP_NO_PAGE_SIGNAL);
    assert_false(wp_does_sync(&sim->report.verdicts[WP_FDATASYNC]));
}

static int leave_the_far_block_dirty(struct sim *modelled, const struct sim_call *call)
{
    if (wp_is_same(call->name, "cachestat") && modelled->run->step == WP_FDATASYNC) {
        written->pages[FAR_BLOCK / PAGE].is_dirty = true;
        written->dirty_from = 0;
        written->dirty_to = written->page_count;
    }
    return 0;
}

static void a_call_must_finish_with_the_whole_file(void **state)
{
    (void)state;
    sim->no_accounting = true;
    sim->hook = leave_the_far_block_dirty;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
    assert_int_equal(SEEN->by_cache.won, 0);
}

static int change_the_far_block(struct sim *modelled, const struct sim_call *call)
{
    if (wp_is_same(call->name, "pread") && modelled->run->step == WP_FDATASYNC)
        written->pages[FAR_BLOCK / PAGE + 1].bytes[PAGE - 1] ^= 1;
    return 0;
}

static int cut_the_file_short(struct sim *modelled, const struct sim_call *call)
{
    if (wp_is_same(call->name, "pread") && modelled->run->step == WP_FDATASYNC &&
        SEEN->commits == 1)
        written->size--;
    return 0;
}

static void data_must_read_back(void **state)
{
    (void)state;
    sim->hook = change_the_far_block;
    assert_contains(sim_run(sim)->verdicts[WP_FDATASYNC].reason, "did not read back");
    sim->hook = cut_the_file_short;
    assert_contains(sim_run(sim)->verdicts[WP_FDATASYNC].reason, "did not read back");
    sim->hook = NULL;
    sim->loses_writes = true;
    assert_contains(sim_run(sim)->verdicts[WP_FDATASYNC].reason, "did not read back");
}

static int fail_to_write(struct sim *modelled, const struct sim_call *call)
{
    (void)modelled;
    return wp_is_same(call->name, "write") ? EIO : 0;
}

static void a_failed_write_counts_against_an_open_flag(void **state)
{
    (void)state;
    sim->hook = fail_to_write;
    assert_contains(sim_run(sim)->verdicts[WP_OPEN_SYNC].reason, "it fails");
    assert_contains(sim->report.verdicts[WP_FSYNC].reason, "could not be tested");
}

static int interrupt_every_other_sync(struct sim *modelled, const struct sim_call *call)
{
    static unsigned syncs;

    (void)modelled;
    return wp_is_same(call->name, "fdatasync") && syncs++ % 2 == 1 ? EINTR : 0;
}

static void an_interrupted_sync_is_made_again(void **state)
{
    (void)state;
    sim->hook = interrupt_every_other_sync;
    assert_flush(sim_run(sim), WP_FDATASYNC, "seen");
}

static void o_dsync_that_comes_back_as_o_sync_is_emulated(void **state)
{
    (void)state;
    sim->dsync_is_sync = true;
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "emulated");
}

static int add_o_direct_to_sync_flags(struct sim *modelled, const struct sim_call *call)
{
    (void)modelled;
    if (wp_is_same(call->name, "fcntl") && (call->flags & O_SYNC) != 0)
        latest_descriptor->flags |= O_DIRECT;
    return 0;
}

static void expect_whole_blocks(struct descriptor *file, const char *from, size_t size, uint64_t at)
{
    (void)from;
    assert_true((file->flags & O_SYNC) == 0 || (size % PAGE == 0 && at % PAGE == 0));
}

static void o_direct_that_was_not_asked_for_gets_whole_blocks(void **state)
{
    (void)state;
    sim->hook = add_o_direct_to_sync_flags;
    sim->on_write = expect_whole_blocks;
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

static int show_the_counters_of_linux_5_4(struct sim *modelled, const struct sim_call *call)
{
    char text[WP_LINE_MAX];

    WP_SET(text, "1 0 0 0 1 0 %" PRIu64 " 0 0 0 0 0 0 0 0", modelled->sectors);
    if (wp_is_same(call->name, "open") && wp_is_same(call->path, SIM_DISK "/stat"))
        sim_put(SIM_DISK "/stat", text);
    return 0;
}

static void a_kernel_that_counts_no_flushes_condemns_nothing(void **state)
{
    (void)state;
    sim->hook = show_the_counters_of_linux_5_4;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_flush(&sim->report, WP_FDATASYNC, "unobserved");
}

int main(void)
{
#define COMMITS_TEST(test) cmocka_unit_test_setup_teardown(test, start, sim_stop)
    const struct CMUnitTest tests[] = {
        COMMITS_TEST(commits_append_fill_a_hole_and_overwrite),
        COMMITS_TEST(plain_writes_must_follow_each_other),
        COMMITS_TEST(there_are_6_to_24_rounds_and_fewer_rests_if_time_is_short),
        COMMITS_TEST(every_third_rest_outlasts_two_commits),
        COMMITS_TEST(a_file_grows_by_size_or_by_space),
        COMMITS_TEST(a_misleading_signal_does_not_save_a_liar),
        COMMITS_TEST(a_call_must_finish_with_the_whole_file),
        COMMITS_TEST(data_must_read_back),
        COMMITS_TEST(a_failed_write_counts_against_an_open_flag),
        COMMITS_TEST(an_interrupted_sync_is_made_again),
        COMMITS_TEST(o_dsync_that_comes_back_as_o_sync_is_emulated),
        COMMITS_TEST(o_direct_that_was_not_asked_for_gets_whole_blocks),
        COMMITS_TEST(a_second_descriptor_is_checked_when_thorough),
        COMMITS_TEST(a_kernel_that_counts_no_flushes_condemns_nothing),
    };

    return RUN_AS_TAP(tests);
}
