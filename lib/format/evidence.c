/* The counts behind each verdict, as a line for a log or a report. */
#include "formats.h"

static void describe_trials(struct wp_verdict *verdict, const char *kind, struct wp_trials trials)
{
    if (trials.won + trials.lost > 0)
        WP_ADD(verdict->evidence, "; did more than an imitation in %u of %u %s", trials.won,
               trials.won + trials.lost, kind);
}

static void describe_sync(const struct wp_sync_evidence *seen, struct wp_verdict *verdict)
{
    const struct wp_round_counts *counts = &verdict->counts;

    if (!seen->attempt.finished || seen->attempt.error != 0)
        return;
    WP_SET(verdict->evidence, "%u commits; stub: %s; read back: %s", seen->rounds,
           seen->stub ? "yes" : "no", seen->data_lost ? "no" : "yes");
    if (seen->charging)
        WP_ADD(verdict->evidence,
               "; pages dirtied anew after %u of %u (still dirty in %u controls)",
               seen->charge.cleaned, seen->charge.rounds, seen->charge.controls);
    if (seen->cache.rounds > 0)
        WP_ADD(verdict->evidence, "; cache clean after %u of %u (dirty in %u controls)",
               seen->cache.cleaned, seen->cache.rounds, seen->cache.controls);
    if (counts->counted > 0)
        WP_ADD(verdict->evidence,
               "; disk wrote in %u and flushed in %u of %u (%u and %u in %u idle)", counts->wrote,
               counts->flushed, counts->counted, counts->idle_wrote, counts->idle_flushed,
               counts->idle);
    describe_trials(verdict, "overwrites", counts->overwrites);
    describe_trials(verdict, "appends", counts->appends);
}

static void describe_signals(struct wp_verdict *verdict, const char *label,
                             const struct wp_space_signals *signals)
{
    WP_ADD(verdict->evidence, "; %s: %s allocated, %s mapped, %s dirtied", label,
           WP_SIZE(signals->allocated), signals->has_map ? WP_SIZE(signals->mapped) : "?",
           WP_SIZE(signals->dirtied));
}

static void describe_space(const struct wp_space_evidence *seen, struct wp_verdict *verdict)
{
    if (verdict->untested)
        return;
    WP_SET(verdict->evidence, "asked for %s%s", WP_SIZE(seen->length),
           seen->kernel_refuses ? ", which the bare system call refuses" : "");
    describe_signals(verdict, "got", &seen->got);
    describe_signals(verdict, "control", &seen->control);
}

void wp_describe_evidence(const struct wp_evidence *evidence, struct wp_report *report)
{
    const struct wp_bare_flushes *bare = &evidence->bare_flushes;

    for (int method = 1; method <= WP_SYNC_METHODS; method++) {
        struct wp_verdict *verdict = &report->verdicts[method];

        describe_sync(&evidence->sync[method], verdict);
        if (bare->tried > 0 && !verdict->untested)
            WP_ADD(verdict->evidence, "; of %u syncs of a clean file, %u flushed and %u waited",
                   bare->tried, bare->flushed, bare->waited);
    }
    describe_sync(&evidence->second_descriptor, &report->second_descriptor);
    describe_space(&evidence->posix_fallocate, &report->verdicts[WP_POSIX_FALLOCATE]);
    describe_space(&evidence->fallocate_zeroes, &report->verdicts[WP_FALLOCATE_ZEROES]);
}
