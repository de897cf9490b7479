/* Commits against their imitations, on a disk that never rests. */
#include "../model/sim.h"

static void waits_flushes_and_bytes_vote(void **state)
{
    /* The imitation waited twice, and saw 2 flushes and 2 bytes. */
    static const struct {
        uint64_t waits, flushes, bytes;
        bool wins_overwrite, wins_append;
    } cases[] = {
        {2, 2, 2, false, false}, {3, 2, 2, true, true},   {2, 3, 2, true, true},
        {2, 2, 3, true, true},   {2, 3, 1, false, false}, {3, 1, 1, true, false},
        {1, 3, 3, false, true}, /* as on RAID 1, where a bare flush takes two waits */
    };
    struct wp_activity imitation = {.is_counted = true, .waits = 2, .flushes = 2, .bytes = 2};
    struct wp_activity commit = imitation;

    (void)state;
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        commit.waits = cases[i].waits;
        commit.flushes = cases[i].flushes;
        commit.bytes = cases[i].bytes;
        assert_int_equal(wp_beats_imitation(WP_OVERWRITE, commit, imitation),
                         cases[i].wins_overwrite);
        assert_int_equal(wp_beats_imitation(WP_APPEND, commit, imitation), cases[i].wins_append);
    }
    /* One wait only writes the data back. */
    imitation = (struct wp_activity){.is_counted = true};
    commit = (struct wp_activity){.is_counted = true, .waits = 1};
    assert_false(wp_beats_imitation(WP_OVERWRITE, commit, imitation));
    commit.waits = 2;
    imitation.is_counted = false;
    assert_false(wp_beats_imitation(WP_OVERWRITE, commit, imitation));
    imitation.is_counted = true;
    commit.is_counted = false;
    assert_false(wp_beats_imitation(WP_OVERWRITE, commit, imitation));
}

static int start(void **state)
{
    sim_start(state);
    ((struct sim *)*state)->busy_neighbours = true;
    sim_option(*state, "no-timing", NULL);
    return 0;
}

static void other_programs_flushes_are_not_taken_for_ours(void **state)
{
    static const enum sim_sync lies[] = {SIM_NO_FLUSH, SIM_DATA_ONLY, SIM_IDLE};
    struct sim *sim = *state;

    for (size_t i = 0; i < WP_COUNT(lies); i++) {
        sim->flags = lies[i];
        assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
        assert_flush(&sim->report, WP_FDATASYNC, "seen");
        assert_false(wp_does_sync(&sim->report.verdicts[WP_OPEN_DATASYNC]));
        assert_true(sim->report.system.busy);
    }
    assert_contains(sim->report.verdicts[WP_FDATASYNC].reason, "for us and not only");
    assert_contains(sim->report.verdicts[WP_FDATASYNC].evidence, "did more than an imitation");
    sim->flags = SIM_HONEST;
    sim->no_barriers = true;
    assert_false(wp_does_sync(&sim_run(sim)->verdicts[WP_FDATASYNC]));
    assert_false(wp_does_sync(&sim->report.verdicts[WP_FSYNC]));
    sim->no_barriers = false;
    sim->hides_waits = true;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_contains(sim->report.verdicts[WP_FDATASYNC].reason, "would settle it");
}

static int sleep_in_sync(struct sim *sim, const struct sim_call *call)
{
    sim->waits += wp_is_same(call->name, "fdatasync");
    sim->waits += wp_is_among(call->name, "write,pwrite") && (call->flags & O_DSYNC) != 0;
    /* To write the data back takes an imitation as long as it takes the liar. */
    if (wp_is_same(call->name, "ioctl") && sim->run->step == WP_IMITATION)
        sim_pass_time(200 * WP_MICROSECOND);
    return 0;
}

static void a_sleep_as_long_as_a_flush_is_no_flush(void **state)
{
    struct sim *sim = *state;

    sim->calls = sim->flags = SIM_NO_FLUSH;
    sim->call_delay = sim->flush_time;
    sim->hook = sleep_in_sync;
    assert_false(wp_does_sync(&sim_run(sim)->verdicts[WP_FDATASYNC]));
    assert_int_equal(sim->run->evidence[WP_FDATASYNC].trials[WP_OVERWRITE].won, 0);
    assert_int_equal(sim->run->evidence[WP_OPEN_DATASYNC].trials[WP_OVERWRITE].won, 0);
}

static void under_a_tracer_only_a_quiet_disk_tells(void **state)
{
    struct sim *sim = *state;

    sim->is_traced = true;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_contains(sim->report.verdicts[WP_FDATASYNC].reason, "tracer");
    sim->busy_neighbours = false;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
}

static int hide_counters_after_rest(struct sim *sim, const struct sim_call *call)
{
    static bool has_rested;
    bool hides = has_rested && wp_is_same(call->path, SIM_DISK "/stat");

    (void)sim;
    has_rested = (has_rested && !hides) || wp_is_same(call->name, "nanosleep");
    return hides ? EIO : 0;
}

static void a_rest_counts_only_if_it_was_watched_and_timed(void **state)
{
    struct sim *sim = *state;

    sim_run(sim);
    assert_int_equal(sim->run->evidence[WP_FSYNC].rests, WP_LEAST_CHECKED);
    assert_int_equal(sim->run->evidence[WP_FSYNC].rests_exposed, WP_LEAST_CHECKED);
    sim->flags = SIM_NO_FLUSH;
    sim->clock_step = 0;
    assert_false(wp_does_sync(&sim_run(sim)->verdicts[WP_OPEN_DATASYNC]));
    sim->clock_step = 1;
    sim->hook = hide_counters_after_rest;
    assert_false(wp_does_sync(&sim_run(sim)->verdicts[WP_OPEN_DATASYNC]));
}

static struct clean_syncs {
    unsigned made, unflushed, unwaited;
    bool waits_in_memory;
} clean;

/* The first is the one that makes the file clean, and eight more are looked at. */
static int spoil_clean_syncs(struct sim *sim, const struct sim_call *call)
{
    if (!wp_is_same(call->name, "sys_fdatasync"))
        return 0;
    if (wp_is_same(call->path, "memfd")) {
        sim->waits += clean.waits_in_memory;
        return 0;
    }
    if (clean.made >= 1 && clean.made <= clean.unflushed)
        sim->flushes -= 2; /* ours, and the neighbours' */
    if (clean.made >= 1 && clean.made <= clean.unwaited)
        sim->waits--;
    clean.made++;
    return 0;
}

static void syncing_a_clean_file_must_flush_and_wait(void **state)
{
    struct sim *sim = *state;

    sim->hook = spoil_clean_syncs;
    clean = (struct clean_syncs){.unwaited = 5};
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    clean = (struct clean_syncs){.unwaited = 6};
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    clean = (struct clean_syncs){.waits_in_memory = true};
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    clean = (struct clean_syncs){.unflushed = 1};
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
}

static int refuse_memory(struct sim *sim, const struct sim_call *call)
{
    (void)sim;
    return wp_is_same(call->name, "memfd_create") ? ENOSYS : 0;
}

static void an_imitation_that_fails_proves_nothing(void **state)
{
    struct sim *sim = *state;

    sim->forbidden = WP_IMITATION;
    assert_contains(sim_run(sim)->verdicts[WP_FDATASYNC].reason, "other programs'");
    sim->forbidden = 0;
    sim->hook = refuse_memory;
    assert_contains(sim_run(sim)->verdicts[WP_FDATASYNC].reason, "other programs'");
    /* Here only appends are imitated. */
    sim_put(SIM_DISK "/cache_type", "write through");
    sim_put(SIM_DISK "/device/features", "0000000001");
    assert_contains(sim_run(sim)->verdicts[WP_FDATASYNC].reason, "other programs' writes");
}

int main(void)
{
#define BUSY_TEST(test) cmocka_unit_test_setup_teardown(test, start, sim_stop)
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_flushes_and_bytes_vote),
        BUSY_TEST(other_programs_flushes_are_not_taken_for_ours),
        BUSY_TEST(a_sleep_as_long_as_a_flush_is_no_flush),
        BUSY_TEST(under_a_tracer_only_a_quiet_disk_tells),
        BUSY_TEST(a_rest_counts_only_if_it_was_watched_and_timed),
        BUSY_TEST(syncing_a_clean_file_must_flush_and_wait),
        BUSY_TEST(an_imitation_that_fails_proves_nothing),
    };

    return RUN_AS_TAP(tests);
}
