/* The verdict on a check that did not run to its end. */
#include "decide.h"

void wp_give(struct wp_verdict *verdict, int value, enum wp_why why)
{
    verdict->value = value;
    verdict->cause.why = why;
    verdict->fails = why == WP_CALL_FAILS;
}

/* These say nothing against the call that met them. */
static bool is_passing_error(int error)
{
    return error == -EINTR || error == -ENOSPC || error == -EDQUOT;
}

bool wp_judge_attempt(const struct wp_attempt *attempt, struct wp_verdict *verdict)
{
    int error = attempt->error;

    if (!attempt->finished)
        wp_give(verdict, WALPROBE_VERDICT_UNVERIFIED, WP_NOT_REACHED);
    else if (attempt->call_failed && wp_error_is_refusal(error))
        wp_give(verdict, WALPROBE_VERDICT_UNSUPPORTED, WP_REFUSED);
    else if (attempt->call_failed && !is_passing_error(error))
        wp_give(verdict, WALPROBE_VERDICT_UNVERIFIED, WP_CALL_FAILS);
    else if (error != 0)
        wp_give(verdict, WALPROBE_VERDICT_UNVERIFIED, WP_NOT_TESTED);
    verdict->cause.error = error;
    verdict->untested = !attempt->finished || error != 0;
    return !verdict->untested;
}
