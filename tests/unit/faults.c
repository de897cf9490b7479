/* A hostile machine: every call failing in turn, no room, no clock. */
#include "unit.h"
#include "sim.h"

struct fault {
    unsigned long calls, target;
    int error;
    bool lasting; /* every later call of the same kind fails too */
    bool struck;
    enum wp_call kind;
    struct sim *sim;
};

static int error_for(struct fault *fault, enum wp_call call)
{
    if (fault->calls++ == fault->target) {
        fault->struck = true;
        fault->kind = call;
        if (call == WP_CALL_size_limit)
            fault->sim->size_limit = UINT64_MAX;
        return -fault->error;
    }
    return fault->lasting && fault->struck && call == fault->kind && call != WP_CALL_remove_at
               ? -fault->error
               : 0;
}

static int inject(void *data, enum wp_call call)
{
    struct fault *fault = data;

    return sim_fail(fault->sim, call, error_for(fault, call));
}

static void run_with_fault(struct sim *sim, struct fault *fault)
{
    struct wp_interceptor interceptor;

    fault->sim = sim;
    sim->size_limit = 64 * WP_KIB; /* small files keep the thousands of runs quick */
    wp_intercept(&interceptor, &sim->os, inject, fault);
    assert_int_equal(sim_try(sim, &interceptor.os), 0);
    sim_assert_tidy(sim);
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        assert_non_null(wp_method(choice, sim->report.choices[choice].value));
}

static bool is_real(const struct sim *sim, int check)
{
    return sim->report.verdicts[check].value == WALPROBE_VERDICT_REAL;
}

/* The model's open flags lie, and the rest is honest. */
static void judge_checks(const struct sim *sim, const struct fault *fault)
{
    assert_false(is_real(sim, WP_OPEN_DATASYNC) || is_real(sim, WP_OPEN_SYNC));
    assert_int_not_equal(sim->report.verdicts[WP_FDATASYNC].value, WALPROBE_VERDICT_FAKE);
    assert_int_not_equal(sim->report.verdicts[WP_POSIX_FALLOCATE].value, WALPROBE_VERDICT_FAKE);
    if (fault->kind == WP_CALL_allocate_libc)
        assert_false(is_real(sim, WP_POSIX_FALLOCATE));
    if (fault->kind == WP_CALL_sync_data && fault->lasting)
        assert_false(is_real(sim, WP_FDATASYNC));
    if (fault->error != EPERM && fault->error != ENOSYS) {
        assert_int_not_equal(sim->report.verdicts[WP_FDATASYNC].value,
                             WALPROBE_VERDICT_UNSUPPORTED);
        assert_int_not_equal(sim->report.verdicts[WP_POSIX_FALLOCATE].value,
                             WALPROBE_VERDICT_UNSUPPORTED);
    }
}

static const int fault_errors[] = {ENOSPC, EDQUOT, EIO, EINTR, EPERM, ENOSYS};

static void every_call_of_the_checks_fails_in_turn(void **state)
{
    struct sim *sim = *state;
    struct fault count = {.target = (unsigned long)-1};

    sim->flags = SIM_IDLE;
    sim_option(sim, "no-timing", NULL);
    run_with_fault(sim, &count);
    assert_true(count.calls > 500);
    for (unsigned long target = 0; target < count.calls; target++) {
        for (size_t i = 0; i < WP_COUNT(fault_errors); i++) {
            struct fault fault = {
                .target = target, .error = fault_errors[i], .lasting = (target + i) % 2 == 0};

            run_with_fault(sim, &fault);
            judge_checks(sim, &fault);
        }
    }
}

static void every_call_of_the_races_fails_in_turn(void **state)
{
    struct sim *sim = *state;
    struct fault checks = {.target = (unsigned long)-1};
    struct fault whole = checks;

    sim_option(sim, "block-size", "512");
    sim_option(sim, "effort", "quick");
    sim_option(sim, "no-timing", "yes");
    run_with_fault(sim, &checks);
    sim_option(sim, "no-timing", "no");
    run_with_fault(sim, &whole);
    assert_true(whole.calls > checks.calls + 500);
    for (unsigned long target = checks.calls; target < whole.calls; target++) {
        struct fault fault = {.target = target,
                              .error = fault_errors[target % WP_COUNT(fault_errors)]};

        run_with_fault(sim, &fault);
        /* The default gives way only if its own call has failed. */
        if (!wp_is_unsound(&sim->report.verdicts[WP_FDATASYNC]))
            assert_string_equal(wp_chosen_name(&sim->report, WALPROBE_CHOICE_SYNC), "fdatasync");
        assert_int_not_equal(sim->report.verdicts[WP_FDATASYNC].value, WALPROBE_VERDICT_FAKE);
        assert_string_equal(wp_chosen_name(&sim->report, WALPROBE_CHOICE_PREALLOC), "write_zeros");
        if (fault.kind == WP_CALL_sync_data)
            assert_int_equal(is_real(sim, WP_FDATASYNC), fault.error == EINTR);
    }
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
    assert_contains(sim->report.choices[WALPROBE_CHOICE_PREALLOC].reason, strerror(ENOSPC));
    sim_mount(sim, "btrfs", "rw");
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
        assert_contains(sim->report.choices[WALPROBE_CHOICE_SYNC].reason, "clock");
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
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(every_call_of_the_checks_fails_in_turn),
        SIM_TEST(every_call_of_the_races_fails_in_turn),
        SIM_TEST(short_writes_change_nothing),
        SIM_TEST(a_full_disk_is_unverified_and_a_small_one_is_not_filled),
        SIM_TEST(the_file_size_limit_is_never_met),
        SIM_TEST(a_coarse_or_frozen_clock_gives_verdicts_and_defaults),
        SIM_TEST(a_very_slow_honest_disk_is_real_given_time),
    };

    return RUN_AS_TAP(tests);
}
