/* The timing stage of a sweep. Apart from run.c, since the probe in configure does without it. */
#include "../../lib/run/run.h"
#include "crossover.h"
#include "../../lib/decide/policy.h"
#include "../../lib/measure/measure.h"

const char *wp_run_sweep(struct wp_session *session)
{
    int failed_sync;
    int result;

    wp_progress(session, "sweeping", 30);
    result = wp_sweep(session, &failed_sync);
    if (result < 0)
        wp_remark(&session->report->warnings, "the sweep ended early: %s.", wp_error_text(result));
    wp_audit(session->report, failed_sync, result);
    wp_note_crossovers(session->report);
    return "a sweep chooses nothing";
}
