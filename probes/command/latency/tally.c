/* From the times of commits to slices, a histogram and a judgement. Each figure is rounded as JSON
 * stores it, so that a stored report prints as the original did. */
#include "latency.h"

#include <inttypes.h>

/* Times are counted in tenths of a microsecond, of which a bucket keeps the first seven bits. So a
 * percentile is right to within 1%. */
static unsigned bucket_of(double time_us)
{
    uint64_t tenths = (uint64_t)(time_us * 10);
    unsigned dropped = 0;

    while (tenths >> dropped >= 2 * (uint64_t)WP_BUCKETS_PER_DOUBLING)
        dropped++;
    return WP_MIN(dropped * WP_BUCKETS_PER_DOUBLING + (unsigned)(tenths >> dropped),
                  WP_BUCKETS - 1);
}

static double middle_of(unsigned bucket)
{
    unsigned dropped = WP_MAX(bucket / WP_BUCKETS_PER_DOUBLING, 1) - 1;

    return (bucket - dropped * WP_BUCKETS_PER_DOUBLING + 0.5) * (double)(UINT64_C(1) << dropped) /
           10;
}

void wp_tally_commit(struct wp_tally *tally, double time_us, int64_t elapsed)
{
    int64_t slices = WP_MAX(1, WP_MIN(tally->duration / WP_SECOND, WP_MAX_SLICES));
    uint64_t index = tally->purpose == WP_FOR_DURATION
                         ? (uint64_t)WP_MIN(elapsed / (tally->duration / slices), slices - 1)
                         : WP_MIN(tally->commits / WP_SLICE_COMMITS, WP_MAX_SLICES - 1);
    struct wp_tally_slice *slice = &tally->slices[index];

    slice->buckets[bucket_of(time_us)]++;
    slice->commits++;
    slice->end_s = (double)elapsed / 1e9;
    slice->total_us += time_us;
    slice->max_us = WP_MAX(slice->max_us, time_us);
    tally->commits++;
    tally->over_limit += time_us * 1e3 > (double)tally->limit;
}

/* Is the count of commits over the limit three standard deviations away from 1 in 100? */
static bool limit_is_settled(const struct wp_tally *tally)
{
    double expected = (double)tally->commits / 100;
    double excess = (double)tally->over_limit - expected;

    return tally->commits >= WP_MOST_LIMIT_COMMITS ||
           (tally->commits >= WP_P99_COMMITS && excess * excess > 9 * WP_MAX(expected, 10));
}

bool wp_tally_is_full(const struct wp_tally *tally, int64_t elapsed, int64_t allowed)
{
    switch (tally->purpose) {
    case WP_FOR_COSTS:
        return (elapsed >= allowed && tally->commits >= WP_LEAST_COMMITS) ||
               tally->commits >= WP_SLICE_COMMITS;
    case WP_FOR_TAIL:
        return tally->commits >= WP_TAIL_COMMITS;
    case WP_FOR_LIMIT:
        return limit_is_settled(tally);
    default:
        return elapsed >= tally->duration;
    }
}

static void add_slice(struct wp_tally_slice *to, const struct wp_tally_slice *slice)
{
    for (unsigned i = 0; slice->commits > 0 && i < WP_BUCKETS; i++)
        to->buckets[i] += slice->buckets[i];
    to->commits += slice->commits;
    to->total_us += slice->total_us;
    to->end_s = WP_MAX(to->end_s, slice->end_s);
    to->max_us = WP_MAX(to->max_us, slice->max_us);
}

/* The time of the commit that has LONGER others above it. */
static double time_below(const struct wp_tally_slice *slice, uint64_t longer)
{
    unsigned bucket = WP_BUCKETS - 1;

    for (uint64_t seen = 0; bucket > 0 && (seen += slice->buckets[bucket]) <= longer;)
        bucket--;
    return wp_rounded(WP_MIN(middle_of(bucket), slice->max_us), 10);
}

static struct wp_slice summarise_slice(const struct wp_tally_slice *slice)
{
    return (struct wp_slice){
        .commits = slice->commits,
        .end_s = wp_rounded(slice->end_s, 1000),
        .mean_us = wp_rounded(slice->total_us / (double)slice->commits, 10),
        .p50_us = time_below(slice, slice->commits / 2),
        .p99_us = slice->commits >= WP_P99_COMMITS ? time_below(slice, slice->commits / 100) : -1,
        .max_us = wp_rounded(slice->max_us, 10),
    };
}

/* A slice with too few commits for a p99 is joined to its neighbour. The tail is the time that one
 * commit in 200 reaches in the median slice, so that one bad moment does not make it. */
static void summarise_slices(const struct wp_tally *tally, struct wp_latency *latency)
{
    struct wp_tally_slice joined = {0};
    uint64_t left = latency->whole.commits;
    double tails[WP_MAX_SLICES];
    unsigned tail_count = 0;

    for (unsigned i = 0; i < WP_MAX_SLICES && left > 0; i++) {
        add_slice(&joined, &tally->slices[i]);
        left -= tally->slices[i].commits;
        if (left > 0 && WP_MIN(joined.commits, left) < WP_P99_COMMITS)
            continue;
        latency->slices[latency->slice_count++] = summarise_slice(&joined);
        if (joined.commits >= 200)
            tails[tail_count++] = time_below(&joined, joined.commits / 200 - 1);
        memset(&joined, 0, sizeof joined);
    }
    wp_sort(tails, tail_count);
    latency->tail_us = tail_count >= 3 ? tails[tail_count / 2] : -1;
}

void wp_summarise_tally(const struct wp_tally *tally, struct wp_latency *latency)
{
    struct wp_tally_slice whole = {0};
    int obstacle = tally->obstacle;

    *latency = (struct wp_latency){.duration_s = wp_rounded((double)tally->duration / 1e9, 1000),
                                   .limit_us = wp_rounded((double)tally->limit / 1e3, 10),
                                   .tail_us = -1};
    latency->broken = !tally->ended ||
                      (obstacle != 0 && obstacle != -WP_ETIMELIMIT && obstacle != -WP_EBYTELIMIT);
    WP_SET(latency->stopped, "%s",
           !tally->began            ? "no sync method could be timed"
           : !tally->ended          ? "a commit did not return"
           : obstacle == -ECANCELED ? "it was interrupted"
           : obstacle != 0          ? WP_ERROR_TEXT(obstacle)
                                    : "");
    for (int cost = 0; cost < WP_COSTS; cost++)
        latency->costs[cost] = tally->ended ? wp_rounded(tally->costs[cost], 100) : -1;
    for (unsigned i = 0; i < WP_MAX_SLICES; i++)
        add_slice(&whole, &tally->slices[i]);
    if (whole.commits == 0)
        return;
    latency->whole = summarise_slice(&whole);
    summarise_slices(tally, latency);
    for (unsigned bucket = 0, doubling = 0; bucket < WP_BUCKETS; bucket++) {
        while (doubling + 1 < WP_DOUBLINGS &&
               middle_of(bucket) >= (double)(UINT64_C(2) << doubling))
            doubling++;
        latency->histogram[doubling] += whole.buckets[bucket];
    }
}

bool wp_latency_is_shown(const struct wp_report *report)
{
    const struct wp_latency *latency = &report->latency;

    return latency->duration_s > 0 || latency->limit_us > 0 ||
           (latency->whole.commits > 0 && report->settings.effort == WP_THOROUGH);
}

/* Adds a sentence to WORDS if the median has doubled by the end. */
static void describe_fall(const struct wp_latency *latency, char *words)
{
    const struct wp_slice *first = latency->slices;
    const struct wp_slice *last = first + WP_MAX(latency->slice_count, 1) - 1;
    const struct wp_slice *fallen = last;

    while (fallen > first && fallen[-1].mean_us > 2 * first->mean_us)
        fallen--;
    if (latency->duration_s > 0 && fallen > first && last->p50_us > 2 * first->p50_us)
        wp_append(words, WP_LINE_MAX,
                  ". Commits slowed from %s to %s after %s s, as when burst credit runs out",
                  WP_DURATION(first->p50_us), WP_DURATION(last->p50_us),
                  WP_FIXED(fallen[-1].end_s, 0));
}

/* With --duration, that of the worst slice. Negative if there were too few commits. */
static double judged_p99(const struct wp_latency *latency)
{
    double p99_us = latency->whole.commits > 0 ? latency->whole.p99_us : -1;

    for (unsigned i = 0; latency->duration_s > 0 && i < latency->slice_count; i++)
        p99_us = WP_MAX(p99_us, latency->slices[i].p99_us);
    return p99_us;
}

/* A p99 within the limit passes only if the commits were durable, and all that were planned. */
static enum wp_outcome judge_limit(const struct wp_latency *latency, const struct wp_verdict *sync,
                                   char *words)
{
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
    else if (latency->broken || latency->stopped[0] != '\0' || !wp_does_sync(sync))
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
    const struct wp_verdict *sync = &report->verdicts[report->choices[WALPROBE_CHOICE_SYNC].value];
    bool has_limit = latency->limit_us > 0;
    enum wp_outcome outcome;

    if (wp_report_status(report) == WALPROBE_RUN_FAKE)
        sync = wp_default_sync_verdict(report);
    if (sync->value == WALPROBE_VERDICT_FAKE) {
        wp_format(words, WP_LINE_MAX, "Commits are NOT durable here, however quick they are: %s",
                  sync->reason);
        return has_limit ? WP_FAILED : WP_CANNOT_TELL;
    }
    outcome = has_limit ? judge_limit(latency, sync, words) : judge_duration(latency, words);
    if (latency->whole.commits > 0 && sync->value == WALPROBE_VERDICT_UNVERIFIED)
        wp_append(words, WP_LINE_MAX, ", with unverified syncs (%s)", sync->reason);
    if (latency->stopped[0] != '\0')
        wp_append(words, WP_LINE_MAX, "; the run ended early: %s", latency->stopped);
    describe_fall(latency, words);
    return outcome;
}
