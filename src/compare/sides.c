#include "sides.h"
#include "../latency/latency.h"

static int verdict_weight(const struct wp_verdict *verdict)
{
    static const int weights[] = {[WALPROBE_VERDICT_UNVERIFIED] = 0,
                                  [WALPROBE_VERDICT_REAL] = 2,
                                  [WALPROBE_VERDICT_EMULATED] = 4,
                                  [WALPROBE_VERDICT_UNSUPPORTED] = 6,
                                  [WALPROBE_VERDICT_FAKE] = 8};

    if (verdict->fails)
        return weights[WALPROBE_VERDICT_FAKE] - 1;
    return weights[verdict->value] + (verdict->flush != WALPROBE_FLUSH_UNOBSERVED);
}

const struct wp_verdict *wp_batch_verdict(const struct wp_batch *batch, int check)
{
    const struct wp_verdict *worst = &batch->reports[0].verdicts[check];

    for (unsigned i = 1; i < batch->count; i++)
        if (verdict_weight(&batch->reports[i].verdicts[check]) > verdict_weight(worst))
            worst = &batch->reports[i].verdicts[check];
    return worst;
}

bool wp_batch_is_busy(const struct wp_batch *batch)
{
    for (unsigned i = 0; i < batch->count; i++)
        if (!batch->reports[i].system.busy)
            return false;
    return true;
}

/* The machine as a whole can look quiet while our own processor is contended, as under taskset or a
 * quota. Our thread's time in the queue shows that, also in the reports of earlier releases. */
static bool is_noisy(const struct wp_latency *latency)
{
    const double most_queued = 0.5;
    enum wp_processors processors = latency->conditions.processors;

    if (processors == WP_PROCESSORS_CONTENDED || processors == WP_PROCESSORS_EMULATED)
        return true;
    if (latency->whole.commits == 0 || latency->traffic.alone)
        return false;
    return latency->costs[WP_COST_QUEUED] > most_queued * latency->whole.p50_us;
}

bool wp_batch_is_noisy(const struct wp_batch *batch)
{
    unsigned noisy = 0;

    for (unsigned i = 0; i < batch->count; i++)
        noisy += is_noisy(&batch->reports[i].latency);
    return 2 * noisy >= batch->count;
}

bool wp_work_differs(const struct wp_verdict *old, const struct wp_verdict *new)
{
    if (wp_does_sync(old) && new->value == WALPROBE_VERDICT_UNVERIFIED)
        return false;
    return old->value != new->value;
}

bool wp_syncs_file_time(int sync_method)
{
    return sync_method == WALPROBE_SYNC_FSYNC || sync_method == WALPROBE_SYNC_OPEN_SYNC;
}
