/* A hostile machine: every call failing in turn, no room, no clock. */
#include "../model/sim.h"

struct fault {
    unsigned long calls, target;
    int error;
    bool is_lasting;  /* every later call of the same kind fails too */
    const char *call; /* that it struck, or empty */
};

static int inject(struct sim *sim, const struct sim_call *call)
{
    struct fault *fault = sim->hook_data;
    bool removes = wp_is_same(call->name, "unlinkat");

    /* It fails always or never, and the first is a kernel that does no accounting. */
    if (wp_is_same(call->name, "getrusage"))
        return 0;
    if (fault->is_lasting && !removes && wp_is_same(call->name, fault->call)) {
        /* A call that is interrupted for ever must reach the time limit. */
        sim->time += fault->error == EINTR ? WP_SECOND : 0;
        return wp_is_same(call->name, "nanosleep") ? 0 : fault->error;
    }
    if (fault->calls++ != fault->target)
        return 0;
    fault->call = call->name;
    /* Nothing comes after these two that could make up for them. */
    if (removes && (wp_is_same(call->path, "lock") || wp_starts_with(call->path, "walprobe-")))
        return 0;
    return fault->error;
}

static struct fault run_with(struct sim *sim, struct fault fault)
{
    fault.call = "";
    sim->hook = inject;
    sim->hook_data = &fault;
    sim->size_limit = 64 * WP_KIB; /* small files keep the many runs quick */
    assert_int_equal(sim_try(sim), 0);
    sim->hook = NULL;
    sim->hook_data = NULL;
    sim_assert_tidy();
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        assert_true(wp_is_method(choice, sim->report.choices[choice].value));
    return fault;
}

static unsigned long count_calls(struct sim *sim)
{
    return run_with(sim, (struct fault){.target = (unsigned long)-1}).calls;
}

static bool is(const struct sim *sim, int check, int verdict)
{
    return sim->report.verdicts[check].value == verdict;
}

#define assert_despite(fault, condition)                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("with call %lu, %s, failing%s by %s: not %s", (fault).target, (fault).call,   \
                     (fault).is_lasting ? " for good" : "", strerror((fault).error), #condition);  \
    } while (0)

/* The model's open flags lie, and the rest is honest. */
static void judge_checks(const struct sim *sim, struct fault fault)
{
    assert_despite(fault, !is(sim, WP_OPEN_DATASYNC, WP_REAL) && !is(sim, WP_OPEN_SYNC, WP_REAL));
    assert_despite(fault, !is(sim, WP_FDATASYNC, WP_FAKE) && !is(sim, WP_FSYNC, WP_FAKE));
    assert_despite(fault, !is(sim, WP_POSIX_FALLOCATE, WP_FAKE));
    assert_despite(fault, !is(sim, WP_DIRECTORY_SYNC, WP_FAKE));
    if (wp_is_same(fault.call, "posix_fallocate") && fault.error != EINTR)
        assert_despite(fault, !is(sim, WP_POSIX_FALLOCATE, WP_REAL));
    if (wp_is_same(fault.call, "fdatasync") && fault.is_lasting)
        assert_despite(fault, !is(sim, WP_FDATASYNC, WP_REAL));
    if (fault.error != EPERM && fault.error != ENOSYS) {
        assert_despite(fault, !is(sim, WP_FDATASYNC, WP_UNSUPPORTED));
        assert_despite(fault, !is(sim, WP_POSIX_FALLOCATE, WP_UNSUPPORTED));
    }
}

static const int fault_errors[] = {ENOSPC, EDQUOT, EIO, EINTR, EPERM, ENOSYS};

/* Each call meets one error, or with ALL_FAULTS in the environment each error. */
static void every_call_of_the_checks_fails_in_turn(void **state)
{
    enum { VARIANTS = 2 * WP_COUNT(fault_errors) };
    struct sim *sim = *state;
    unsigned tries = getenv("ALL_FAULTS") != NULL ? VARIANTS : 1;
    uint64_t random = 1;

    sim->flags = SIM_IDLE;
    sim->call_delay = WP_MILLISECOND;
    sim_option(sim, "no-timing", NULL);
    unsigned long calls = count_calls(sim);
    assert_true(calls > 500);
    for (unsigned long target = 0; target < calls; target++) {
        unsigned first = wp_random_below(&random, VARIANTS);

        for (unsigned variant = first; variant < first + tries; variant++) {
            struct fault fault = {.target = target, .error = fault_errors[variant % VARIANTS / 2]};

            fault.is_lasting = variant % 2 == 0;
            judge_checks(sim, run_with(sim, fault));
        }
    }
}

static void every_call_of_the_races_fails_in_turn(void **state)
{
    struct sim *sim = *state;
    unsigned long stride = getenv("ALL_FAULTS") != NULL ? 1 : 13;

    sim_option(sim, "block-size", "512");
    sim_option(sim, "effort", "quick");
    sim_option(sim, "no-timing", "yes");
    unsigned long checks = count_calls(sim);
    sim_option(sim, "no-timing", "no");
    unsigned long whole = count_calls(sim);
    assert_true(whole > checks + 500);
    for (unsigned long target = checks; target < whole; target += stride) {
        int error = fault_errors[target % WP_COUNT(fault_errors)];
        struct fault fault = run_with(sim, (struct fault){.target = target, .error = error});

        /* The default gives way only if its own call has failed. */
        if (!wp_is_unsound(&sim->report.verdicts[WP_FDATASYNC]))
            assert_despite(fault, sim->report.choices[WP_SYNC].value == WP_FDATASYNC);
        assert_despite(fault, !is(sim, WP_FDATASYNC, WP_FAKE));
        assert_despite(fault, sim->report.choices[WP_PREALLOC].value == WP_ZEROS);
        if (wp_is_same(fault.call, "fdatasync"))
            assert_despite(fault, is(sim, WP_FDATASYNC, WP_REAL) ==
                                      (error == EINTR || error == ENOSPC || error == EDQUOT));
        if (!wp_is_same(fault.call, "pwrite"))
            assert_despite(fault, is(sim, WP_OPEN_DATASYNC, WP_REAL));
    }
}

struct failing {
    const char *call;
    int flags, error;
    unsigned spared; /* so many succeed first */
};

static int fail_one_call(struct sim *sim, const struct sim_call *call)
{
    struct failing *failing = sim->hook_data;

    if (!wp_is_same(call->name, failing->call) || (call->flags & O_SYNC) != failing->flags)
        return 0;
    if (failing->spared == 0)
        return failing->error;
    failing->spared--;
    return 0;
}

static void only_its_own_error_counts_against_a_method(void **state)
{
    static const struct {
        struct failing failing;
        int check;
        const char *reason;
    } cases[] = {
        {{"fdatasync", 0, EPERM, 0}, WP_FDATASYNC, "refused: "},
        {{"fdatasync", 0, EIO, 0}, WP_FDATASYNC, "it fails: "},
        {{"fdatasync", 0, ENOSPC, 0}, WP_FDATASYNC, "could not be tested: "},
        {{"fdatasync", 0, EDQUOT, 0}, WP_FDATASYNC, "could not be tested: "},
        {{"ftruncate", 0, EPERM, 0}, WP_FDATASYNC, "could not be tested: "},
        {{"pwrite", 0, EIO, 0}, WP_FDATASYNC, "could not be tested: "},
        {{"write", O_DSYNC, EIO, 0}, WP_OPEN_DATASYNC, "it fails: "},
        {{"write", O_DSYNC, EPERM, 0}, WP_OPEN_DATASYNC, "could not be tested: "},
        /* These begin in the race. */
        {{"fdatasync", 0, EIO, 7}, WP_FDATASYNC, "it fails: "},
        {{"fdatasync", 0, EIO, 7}, WP_OPEN_DATASYNC, "the disk flushed"},
        {{"fdatasync", 0, EIO, 7}, WP_OPEN_SYNC, "the disk flushed"},
    };
    struct sim *sim = *state;
    static struct failing failing;

    sim->hook = fail_one_call;
    sim->hook_data = &failing;
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        failing = cases[i].failing;
        assert_contains(sim_run(sim)->verdicts[cases[i].check].reason, cases[i].reason);
    }
}

static int write_slowly(struct sim *sim, const struct sim_call *call)
{
    sim->time += wp_is_same(call->name, "write") ? 20 * WP_SECOND : 0;
    return 0;
}

static void nor_does_a_time_limit_that_comes_before_the_sync(void **state)
{
    struct sim *sim = *state;

    sim->hook = write_slowly;
    assert_contains(sim_run(sim)->verdicts[WP_FDATASYNC].reason, "could not be tested: the time");
}

static int cancel_later(void *calls)
{
    return ++*(unsigned *)calls > 100;
}

static void a_cancelled_run_stops_writing(void **state)
{
    struct sim *sim = *state;
    unsigned calls = 0;

    sim->hooks = (struct wp_hooks){.cancel = cancel_later, .cancel_data = &calls};
    assert_verdict(sim_run(sim), WP_OPEN_SYNC, "unverified");
    assert_false(sim->report.verdicts[WP_FDATASYNC].fails);
    assert_in_range(sim->written, 1, WP_MIB);
}

static int forbid_cachestat(struct sim *sim, const struct sim_call *call)
{
    (void)sim;
    assert_string_not_equal(call->name, "cachestat");
    return 0;
}

static void a_step_that_a_sandbox_kills_is_left_out(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    sim->forbidden = WP_FSYNC;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    assert_contains(sim->report.verdicts[WP_FSYNC].reason, "a sandbox kills");
    sim->forbidden = WP_CACHESTAT;
    sim->hook = forbid_cachestat;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
}

static void the_limit_on_bytes_is_kept(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "max-bytes", "1M");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    assert_in_range(sim->written, 1, WP_MIB);
}

static void short_writes_change_nothing(void **state)
{
    struct sim *sim = *state;

    sim->short_writes = true;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "measured");
    assert_verdict(&sim->report, WP_OPEN_DATASYNC, "real");
}

static void a_full_disk_is_unverified_and_a_small_one_is_not_filled(void **state)
{
    struct sim *sim = *state;

    sim->avail = WP_MIB;
    assert_verdict(sim_run(sim), WP_POSIX_FALLOCATE, "unverified");
    assert_contains(sim->report.warnings.lines[0], strerror(ENOSPC));
    assert_int_equal(wp_report_status(&sim->report), WALPROBE_RUN_UNTESTED);
    assert_int_equal(sim->written, 0);
    sim->avail = 8 * WP_MIB;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    assert_choice(&sim->report, PREALLOC, "write_zeros", "default");
    assert_contains(sim->report.choices[WP_PREALLOC].reason, strerror(ENOSPC));
    sim_mount("btrfs", "rw");
    sim->written = 0;
    sim_run(sim);
    assert_true(sim->written <= 4 * WP_MIB);
}

/* The model fails the test if a file grows past the limit. */
static void the_file_size_limit_is_never_met(void **state)
{
    struct sim *sim = *state;

    for (sim->size_limit = 0; sim->size_limit < 8 * WP_MIB;
         sim->size_limit = 3 * sim->size_limit + 512)
        assert_verdict(sim_run(sim), WP_FDATASYNC,
                       sim->size_limit < 32 * WP_KIB ? "unverified" : "real");
}

static void a_coarse_or_frozen_clock_gives_verdicts_and_defaults(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 200 * WP_MICROSECOND;
    sim->call_delay = 30 * WP_MILLISECOND;
    for (sim->clock_step = 0; sim->clock_step <= 10 * WP_MILLISECOND;
         sim->clock_step += 10 * WP_MILLISECOND) {
        assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "real");
        assert_choice(&sim->report, SYNC, "fdatasync", "default");
        assert_contains(sim->report.choices[WP_SYNC].reason, "clock");
    }
}

static void a_very_slow_honest_disk_is_real_given_time(void **state)
{
    struct sim *sim = *state;

    sim->flush_time = 250 * WP_MILLISECOND;
    assert_verdict(sim_run(sim), WP_OPEN_SYNC, "unverified");
    assert_contains(sim->report.verdicts[WP_OPEN_SYNC].reason, "time limit");
    sim_option(sim, "max-time", "60");
    sim_run(sim);
    for (int check = WP_FDATASYNC; check <= WP_OPEN_SYNC; check++)
        assert_verdict(&sim->report, check, "real");
    /* The default has its turn first. */
    sim_option(sim, "max-time", "25");
    assert_verdict(sim_run(sim), WP_OPEN_SYNC, "unverified");
    sim_option(sim, "default-sync-method", "open_sync");
    assert_verdict(sim_run(sim), WP_OPEN_SYNC, "real");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(only_its_own_error_counts_against_a_method),
        SIM_TEST(nor_does_a_time_limit_that_comes_before_the_sync),
        SIM_TEST(a_cancelled_run_stops_writing),
        SIM_TEST(a_step_that_a_sandbox_kills_is_left_out),
        SIM_TEST(the_limit_on_bytes_is_kept),
        SIM_TEST(short_writes_change_nothing),
        SIM_TEST(a_full_disk_is_unverified_and_a_small_one_is_not_filled),
        SIM_TEST(the_file_size_limit_is_never_met),
        SIM_TEST(a_coarse_or_frozen_clock_gives_verdicts_and_defaults),
        SIM_TEST(a_very_slow_honest_disk_is_real_given_time),
        SIM_TEST(every_call_of_the_checks_fails_in_turn),
        SIM_TEST(every_call_of_the_races_fails_in_turn),
    };

    return RUN_AS_TAP(tests);
}
