/* Time per commit against writes per commit, for each real sync method and for no sync at all. */
#include "../../lib/measure/measure.h"
#include "../../lib/method/method.h"
#include "../../lib/util/random.h"

enum {
    SWEEP_STEPS = 9,
    SWEEP_MOST_WRITES = 1 << (SWEEP_STEPS - 1),
    LEAST_PASSES = 2,
    MOST_PASSES = 21
};

struct sweep_step {
    int64_t spent;
    unsigned passes;
    double time_us[WP_MAX_METHODS + 1][MOST_PASSES];
    double flushes[WP_MAX_METHODS + 1];
};

struct sweep {
    struct wp_session *session;
    struct wp_track track;
    int methods[WP_MAX_METHODS + 1]; /* 0 is the floor */
    unsigned method_count;
    struct sweep_step steps[SWEEP_STEPS];
};

static int run_sweep_step(struct sweep *sweep, struct sweep_step *step, unsigned writes)
{
    struct wp_session *session = sweep->session;
    const struct wp_plan plan = {1, {(int)writes, 0, 0}, writes};
    int64_t start = wp_now(session);

    wp_random_shuffle(&session->random, sweep->methods, sweep->method_count);
    for (unsigned i = 0; i < sweep->method_count; i++) {
        int method = sweep->methods[i];
        struct wp_sample sample;
        int result = wp_track_run(&sweep->track, method, &plan, session->deadline, &sample);

        /* Or the next method would pay for the floor's writes. */
        if (result == 0 && method == 0)
            result = wp_sync_fully(session->os, sweep->track.fds[0]);
        if (result < 0)
            return result;
        if (method != 0 && !wp_is_measurable(session, &sample))
            return -ERANGE;
        step->time_us[method][step->passes] = sample.time_us;
        if (step->passes == 0 || sample.flushes < step->flushes[method])
            step->flushes[method] = sample.flushes;
    }
    step->passes++;
    step->spent += wp_now(session) - start;
    return 0;
}

/* Every pass covers all the steps, so that drift bends no curve. A costly step stops early. */
static int run_sweep_passes(struct sweep *sweep)
{
    static const unsigned passes[] = {[WP_QUICK] = 3, [WP_NORMAL] = 9, [WP_THOROUGH] = MOST_PASSES};
    const struct wp_settings *settings = sweep->session->settings;
    int64_t slice = (int64_t)passes[settings->effort] * 100 * WP_MILLISECOND;
    int result = 0;

    for (unsigned pass = 0; pass < passes[settings->effort]; pass++)
        for (unsigned i = 0;
             result == 0 && i < SWEEP_STEPS && settings->block_size << i <= sweep->track.size; i++)
            if (pass < LEAST_PASSES || sweep->steps[i].spent < slice)
                result = run_sweep_step(sweep, &sweep->steps[i], 1U << i);
    return result;
}

static void record_sweep(const struct sweep *sweep, int method)
{
    for (unsigned i = 0; i < SWEEP_STEPS && sweep->steps[i].passes > 0; i++) {
        const struct sweep_step *step = &sweep->steps[i];
        struct wp_timing *timing =
            wp_record_timing(sweep->session->report, WALPROBE_CHOICE_SYNC, method, WP_SWEEP,
                             step->time_us[method], step->passes);

        timing->bytes = sweep->session->settings->block_size << i;
        timing->flushes = step->flushes[method];
    }
}

static bool is_swept(const struct wp_session *session, int method)
{
    return method == 0 ||
           (wp_sync_verdict(session->report, method)->value == WALPROBE_VERDICT_REAL &&
            wp_is_offered(session->settings, WALPROBE_CHOICE_SYNC, method));
}

int wp_sweep(struct wp_session *session, int *failed_sync)
{
    struct sweep sweep = {.session = session};
    int result;

    for (int method = 0; method <= WP_MAX_METHODS; method++)
        if (is_swept(session, method))
            sweep.methods[sweep.method_count++] = method;
    result = wp_track_open_shared(&sweep.track, session, SWEEP_MOST_WRITES);
    if (result == 0)
        result = run_sweep_passes(&sweep);
    wp_track_close(&sweep.track);
    for (int method = 0; method <= WP_MAX_METHODS; method++)
        if (is_swept(session, method))
            record_sweep(&sweep, method);
    *failed_sync = sweep.track.failed_sync;
    return result;
}
