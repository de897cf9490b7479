/* What a long run comes to, in words, and whether it is within its limit. */
#include "latency.h"

#include <inttypes.h>

bool wp_latency_is_shown(const struct wp_report *report)
{
    const struct wp_latency *latency = &report->latency;

    return latency->duration_s > 0 || latency->limit_us > 0 ||
           (latency->whole.commits > 0 && report->settings.effort == WP_THOROUGH);
}

/* Reports before 0.4.0 have only the waits. */
static double median_commit(const struct wp_slice *slice)
{
    return slice->sync_p50_us > 0 ? slice->sync_p50_us : slice->p50_us;
}

/* Adds a sentence to WORDS if the median has doubled by the end. We cannot see why, so it names no
 * cause. Beside our own checkpoints the slices are not alike, and it says nothing. */
static void describe_fall(const struct wp_latency *latency, char *words)
{
    const struct wp_slice *first = latency->slices;
    const struct wp_slice *last = first + WP_MAX(latency->slice_count, 1) - 1;
    const struct wp_slice *fallen = last;
    double doubled = 2 * median_commit(first);

    if (latency->duration_s <= 0 || latency->traffic.checkpoint > 0)
        return;
    if (last == first || median_commit(last) <= doubled)
        return;
    while (median_commit(fallen - 1) > doubled)
        fallen--;
    wp_append(words, WP_LINE_MAX, ". Commits slowed from %s to %s after %s s",
              WP_DURATION(median_commit(first)), WP_DURATION(median_commit(last)),
              WP_FIXED(fallen[-1].end_s, 0));
}

/* Adds a sentence to WORDS if the longest commit was a stall that walprobe's own work explains. */
static void describe_stall(const struct wp_latency *latency, char *words)
{
    const struct wp_slice *syncs = &latency->per_sync;

    if (latency->longest_met == WP_NO_OWN_WORK || syncs->max_us < WP_STALL_IN_WAITS * syncs->p50_us)
        return;
    wp_append(words, WP_LINE_MAX, ". The longest commit took %s, ", WP_DURATION(syncs->max_us));
    if (latency->longest_met == WP_OWN_CHECKPOINT)
        wp_append(words, WP_LINE_MAX, "during one of walprobe's own checkpoints");
    else
        wp_append(words, WP_LINE_MAX, "most of it to make the next log segment");
}

/* With --duration, that of the worst slice. Negative if there were too few commits. */
static double judged_p99(const struct wp_latency *latency)
{
    double p99_us = latency->whole.commits > 0 ? latency->whole.p99_us : -1;

    for (unsigned i = 0; latency->duration_s > 0 && i < latency->slice_count; i++)
        p99_us = WP_MAX(p99_us, latency->slices[i].p99_us);
    return p99_us;
}

static bool lacks_checkpoint(const struct wp_latency *latency)
{
    return latency->traffic.checkpoint > 0 && latency->checkpoints == 0;
}

/* Our clients take turns at a single writer. SQLite's own retry after a sleep, and some starve. */
static bool is_fairer_than_engine(const struct wp_report *report)
{
    const struct wp_engine *engine = wp_engine_of_log(report->settings.log);
    const struct wp_traffic *traffic = &report->latency.traffic;

    return traffic->clients > 1 &&
           (traffic->has_one_writer || (engine != NULL && engine->has_one_writer));
}

/* A p99 within the limit passes only if the commits were durable, and all that were planned. */
static enum wp_outcome judge_limit(const struct wp_report *report, bool is_safe, char *words)
{
    const struct wp_latency *latency = &report->latency;
    bool by_slice = latency->duration_s > 0 && latency->slice_count > 1;
    double p99_us = judged_p99(latency);
    enum wp_outcome outcome = WP_FINE;

    if (p99_us < 0) {
        wp_format(words, WP_LINE_MAX, "A p99 takes %d commits, and there were %" PRIu64,
                  WP_P99_COMMITS, latency->whole.commits);
        return WP_CANNOT_TELL;
    }
    if (p99_us > latency->limit_us)
        outcome = WP_FAILED;
    else if (latency->broken || latency->stopped[0] != '\0' || !is_safe ||
             lacks_checkpoint(latency) || is_fairer_than_engine(report))
        outcome = WP_CANNOT_TELL;
    wp_format(words, WP_LINE_MAX, "%s p99%s is %s, %s the limit of %s",
              outcome == WP_CANNOT_TELL ? "Cannot tell: the" : "The",
              by_slice ? " of the worst slice" : "", WP_DURATION(p99_us),
              outcome == WP_FAILED ? "above" : "within", WP_DURATION(latency->limit_us));
    return outcome;
}

static enum wp_outcome judge_duration(const struct wp_latency *latency, char *words)
{
    wp_format(words, WP_LINE_MAX, "%" PRIu64 " commit%s in %s s", latency->whole.commits,
              wp_plural(latency->whole.commits), WP_FIXED(latency->whole.end_s, 1));
    return latency->broken || latency->whole.commits == 0 ? WP_CANNOT_TELL : WP_FINE;
}

enum wp_outcome wp_judge_latency(const struct wp_report *report, char *words)
{
    const struct wp_latency *latency = &report->latency;
    const struct wp_setup setup = wp_timed_setup(report, &latency->traffic);
    const struct wp_verdict *timed = &report->verdicts[setup.methods[WP_SYNC]];
    bool has_limit = latency->limit_us > 0;
    enum wp_outcome safety = wp_judge_safety(report, words);
    enum wp_outcome outcome;

    if (safety == WP_FAILED && (has_limit || latency->whole.commits == 0)) {
        wp_format(words, WP_LINE_MAX, "Commits are NOT durable here, however quick they are: %s",
                  wp_judged_verdict(report)->reason);
        return has_limit ? WP_FAILED : WP_CANNOT_TELL;
    }
    if (has_limit)
        outcome = judge_limit(report, safety == WP_FINE && wp_does_sync(timed), words);
    else
        outcome = judge_duration(latency, words);
    if (latency->whole.commits > 0 && timed->value == WALPROBE_VERDICT_UNVERIFIED)
        wp_append(words, WP_LINE_MAX, ", with unverified syncs (%s)", timed->reason);
    else if (has_limit && safety != WP_FINE)
        wp_append(words, WP_LINE_MAX, "; commits were not shown to be safe");
    if (latency->stopped[0] != '\0')
        wp_append(words, WP_LINE_MAX, "; the run ended early: %s", latency->stopped);
    if (latency->whole.commits > 0 && lacks_checkpoint(latency))
        wp_append(words, WP_LINE_MAX,
                  "; no commits met a whole checkpoint, so give a longer --duration");
    if (latency->whole.commits > 0 && is_fairer_than_engine(report))
        wp_append(words, WP_LINE_MAX,
                  ". Our clients take turns; under a lock such as SQLite's, some wait far longer");
    describe_fall(latency, words);
    describe_stall(latency, words);
    return outcome;
}

const char *wp_describe_traffic(const struct wp_traffic *traffic, char *words)
{
    unsigned clients = WP_MAX(traffic->clients, 1);

    if (traffic->rate > 0 && traffic->clients == 0)
        wp_format(words, WP_LINE_MAX, "any number of clients");
    else
        wp_format(words, WP_LINE_MAX, "%u client%s", clients, wp_plural(clients));
    if (traffic->rate > 0)
        wp_append(words, WP_LINE_MAX, " sending %" PRIu64 " a second", traffic->rate);
    if (traffic->alone)
        wp_append(words, WP_LINE_MAX, ", with no group commit");
    if (traffic->checkpoint > 0)
        wp_append(words, WP_LINE_MAX, ", beside checkpoints of %s", WP_SIZE(traffic->checkpoint));
    return words;
}

const char *wp_describe_speed(const struct wp_report *report, char *words)
{
    const struct wp_latency *latency = &report->latency;
    const struct wp_slice *whole = &latency->whole;
    char traffic[WP_LINE_MAX];

    words[0] = '\0';
    if (latency->commits_per_s >= 0)
        wp_format(words, WP_LINE_MAX, "%s commits a second from %s%s. ",
                  WP_FIXED(latency->commits_per_s, 0),
                  wp_describe_traffic(&latency->traffic, traffic),
                  wp_counting_caveat(report, latency->with_second_file));
    if (latency->per_sync.commits < WP_FEW_SAMPLES && latency->least_us > 0) {
        wp_append(words, WP_LINE_MAX, "That rests on only %" PRIu64 " commit%s, of %s to %s",
                  latency->per_sync.commits, wp_plural(latency->per_sync.commits),
                  WP_DURATION(latency->least_us), WP_DURATION(latency->per_sync.max_us));
        return words;
    }
    wp_append(words, WP_LINE_MAX, "The median wait is %s, ", WP_DURATION(whole->p50_us));
    if (whole->p99_us >= 0)
        wp_append(words, WP_LINE_MAX, "the p99 %s, ", WP_DURATION(whole->p99_us));
    wp_append(words, WP_LINE_MAX, "the longest %s", WP_DURATION(whole->max_us));
    return words;
}
