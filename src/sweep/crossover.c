#include "sweep.h"

#include <inttypes.h>

unsigned wp_sweep_curve(const struct wp_report *report, int method, const struct wp_timing **points)
{
    unsigned count = 0;

    for (const struct wp_timing *timing = report->timings;
         timing < report->timings + report->timing_count; timing++)
        if (timing->workload == WP_SWEEP && timing->choice == WALPROBE_CHOICE_SYNC &&
            timing->method == method)
            points[count++] = timing;
    return count;
}

bool wp_is_by_clients(const struct wp_report *report)
{
    return report->timing_count > 0 && report->timings[0].clients > 0;
}

static bool beats(const struct wp_timing *a, const struct wp_timing *b)
{
    return a->p50_us <= WP_CLEARLY_FASTER * b->p50_us && a->p75_us < b->p25_us;
}

static void note_crossover(struct wp_report *report, int method, int default_method)
{
    const struct wp_timing *ours[WP_MAX_TIMINGS];
    const struct wp_timing *theirs[WP_MAX_TIMINGS];
    unsigned our_count = wp_sweep_curve(report, method, ours);
    unsigned their_count = wp_sweep_curve(report, default_method, theirs);
    unsigned count = WP_MIN(our_count, their_count);
    const char *rival = wp_word(WALPROBE_CHOICE_SYNC, default_method);
    unsigned last_win = count;
    unsigned first_loss = count;
    char line[WP_LINE_MAX];

    if (count == 0)
        return;
    for (unsigned i = 0; i < count && first_loss == count; i++) {
        if (beats(ours[i], theirs[i]))
            last_win = i;
        else if (beats(theirs[i], ours[i]))
            first_loss = i;
    }
    WP_SET(line, "%s ", wp_timing_name(ours[0]));
    if (first_loss == 0) {
        wp_remark(&report->notes, "%sloses to %s already at 1 write per commit.", line, rival);
        return;
    }
    if (last_win < count)
        WP_ADD(line, "wins up to %" PRIu64 " write%s per commit",
               wp_sweep_writes(report, ours[last_win]),
               wp_plural(wp_sweep_writes(report, ours[last_win])));
    else
        WP_ADD(line, "%s", first_loss < count ? "at best ties" : "has no clear win");
    if (first_loss < count)
        WP_ADD(line, "; %s is faster from %" PRIu64 " writes", rival,
               wp_sweep_writes(report, ours[first_loss]));
    else
        WP_ADD(line, "; %s is not clearly faster up to %" PRIu64 " write%s", rival,
               wp_sweep_writes(report, ours[count - 1]),
               wp_plural(wp_sweep_writes(report, ours[count - 1])));
    wp_remark(&report->notes, "%s.", line);
}

void wp_note_crossovers(struct wp_report *report)
{
    int default_method = report->settings.preferences[WALPROBE_CHOICE_SYNC].default_method;

    /* The question that people come with goes first. */
    if (default_method != WALPROBE_SYNC_OPEN_DATASYNC)
        note_crossover(report, WALPROBE_SYNC_OPEN_DATASYNC, default_method);
    for (int method = 1; method <= WP_SYNC_METHODS; method++)
        if (method != default_method && method != WALPROBE_SYNC_OPEN_DATASYNC)
            note_crossover(report, method, default_method);
}
