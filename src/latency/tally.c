/* From the times of commits to slices and a histogram. Each figure is rounded as JSON
 * stores it, so that a stored report prints as the original did. */
#include "latency.h"

/* The usual wait is a mean of about so many of the latest. */
enum { USUAL_OF_SYNCS = 64, LEAST_CHECKPOINTS = 2 };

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

static struct wp_tally_slice *current_slice(struct wp_tally *tally, int64_t elapsed)
{
    int64_t slices = WP_MAX(1, WP_MIN(tally->duration / WP_SECOND, WP_MAX_SLICES));

    if (tally->purpose == WP_FOR_DURATION)
        return &tally->slices[WP_MIN(elapsed / (tally->duration / slices), slices - 1)];
    return &tally->slices[WP_MIN((tally->syncs - 1) / WP_SLICE_COMMITS, WP_MAX_SLICES - 1)];
}

static void add_time(struct wp_times *times, double time_us, uint64_t count)
{
    times->buckets[bucket_of(time_us)] += count;
    times->count += count;
    times->total_us += time_us * (double)count;
    times->max_us = WP_MAX(times->max_us, time_us);
}

void wp_tally_sync(struct wp_tally *tally, double time_us, int64_t elapsed)
{
    if (tally->syncs == 0 || time_us < tally->least_us)
        tally->least_us = time_us;
    tally->syncs++;
    add_time(&current_slice(tally, elapsed)->syncs, time_us, 1);
}

/* A client that is stuck in a stall sends nothing more, but those of a real server go on coming at
 * the usual pace. Each waits for the rest of the stall. */
static void add_held_up(struct wp_tally *tally, struct wp_times *waits, double stall_us,
                        uint64_t count)
{
    for (uint64_t later = 1; (double)(later + 1) * tally->usual_us <= stall_us; later++) {
        double wait_us = stall_us - (double)later * tally->usual_us;

        add_time(waits, wait_us, count);
        tally->held_up += count;
        tally->held_up_over_limit += wait_us * 1e3 > (double)tally->limit ? count : 0;
    }
}

void wp_tally_waits(struct wp_tally *tally, double wait_us, uint64_t count, int64_t elapsed)
{
    struct wp_tally_slice *slice = current_slice(tally, elapsed);
    double weight = 1.0 / (double)WP_MIN(tally->syncs, USUAL_OF_SYNCS);
    bool stalled = tally->usual_us > 0 && wait_us > WP_STALL_IN_WAITS * tally->usual_us;

    add_time(&slice->waits, wait_us, count);
    slice->commits += count;
    slice->end_s = (double)elapsed / 1e9;
    tally->commits += count;
    tally->over_limit += wait_us * 1e3 > (double)tally->limit ? count : 0;
    if (tally->traffic.rate > 0)
        return;
    if (stalled)
        add_held_up(tally, &slice->waits, wait_us, count);
    /* A stall adds little to the usual time, so only a lasting change becomes usual. */
    tally->usual_us += weight * ((stalled ? 2 * tally->usual_us : wait_us) - tally->usual_us);
}

/* Each has waited at least since it arrived. A long queue is counted in parts. */
void wp_tally_queue(struct wp_tally *tally, int64_t elapsed)
{
    enum { MOST_PARTS = 1000 };
    double interval_us = 1e6 / (double)tally->traffic.rate;
    uint64_t arrived = (uint64_t)((double)elapsed / 1e3 / interval_us);
    uint64_t queued = arrived - WP_MIN(tally->commits, arrived);
    uint64_t part = queued / MOST_PARTS + 1;

    for (uint64_t place = part; place <= queued; place += part)
        add_time(&current_slice(tally, elapsed)->waits, (double)place * interval_us, part);
}

/* Is the count of waits over the limit three standard deviations away from 1 in 100? One early
 * stall must not fail a disk, so those that it held up fail it only if no later commits could make
 * up for them. A pass must have met some checkpoints. */
static bool limit_is_settled(const struct wp_tally *tally)
{
    const double variances = 3 * 3;
    double expected = (double)tally->syncs / 100;
    double in_syncs = (double)tally->syncs / (double)WP_MAX(tally->commits, 1);
    double excess = (double)tally->over_limit * in_syncs - expected;
    double with_stalls =
        excess + ((double)tally->held_up_over_limit - (double)tally->held_up / 100) * in_syncs;
    double scatter = variances * WP_MAX(expected, 10);

    if (tally->commits < WP_P99_COMMITS)
        return false;
    if ((excess > 0 && excess * excess > scatter) ||
        with_stalls + expected > WP_MOST_LIMIT_COMMITS / 100.0)
        return true;
    if (tally->traffic.checkpoint > 0 && tally->checkpoints < LEAST_CHECKPOINTS)
        return false;
    return tally->syncs >= WP_MOST_LIMIT_COMMITS ||
           (with_stalls < 0 && with_stalls * with_stalls > scatter);
}

/* On a noisy machine compare goes by the quickest commit, and it takes many to meet one that
 * nothing held up. Even steady ones may all be held up: on contended processors each can wait for
 * the scheduler's next tick. */
static bool needs_quicker_commit(const struct wp_tally *tally, int64_t elapsed)
{
    const double scatter = 1.25;
    double mean_us = tally->slices[0].syncs.total_us / (double)WP_MAX(tally->syncs, 1);

    if (elapsed >= WP_SECOND)
        return false;
    if (tally->is_contended)
        return tally->commits < WP_SLICE_COMMITS;
    return tally->syncs < WP_P99_COMMITS && mean_us > scatter * tally->least_us;
}

bool wp_tally_is_full(const struct wp_tally *tally, int64_t elapsed, int64_t allowed)
{
    switch (tally->purpose) {
    case WP_FOR_COSTS:
        if (needs_quicker_commit(tally, elapsed))
            return false;
        return (elapsed >= allowed && tally->commits >= WP_LEAST_COMMITS) ||
               tally->commits >= WP_SLICE_COMMITS;
    case WP_FOR_TAIL:
        return tally->commits >= WP_TAIL_COMMITS;
    case WP_FOR_LIMIT:
        return limit_is_settled(tally);
    default:
        if (tally->awaits_checkpoint && tally->checkpoints == 0)
            return false;
        return elapsed >= tally->duration;
    }
}

static void add_times(struct wp_times *to, const struct wp_times *times)
{
    for (unsigned i = 0; times->count > 0 && i < WP_BUCKETS; i++)
        to->buckets[i] += times->buckets[i];
    to->count += times->count;
    to->total_us += times->total_us;
    to->max_us = WP_MAX(to->max_us, times->max_us);
}

static void add_slice(struct wp_tally_slice *to, const struct wp_tally_slice *slice)
{
    add_times(&to->waits, &slice->waits);
    add_times(&to->syncs, &slice->syncs);
    to->commits += slice->commits;
    to->end_s = WP_MAX(to->end_s, slice->end_s);
}

/* The time that has LONGER others above it. */
static double time_below(const struct wp_times *times, uint64_t longer)
{
    unsigned bucket = WP_BUCKETS - 1;

    for (uint64_t seen = 0; bucket > 0 && (seen += times->buckets[bucket]) <= longer;)
        bucket--;
    return wp_rounded(WP_MIN(middle_of(bucket), times->max_us), 10);
}

static struct wp_slice summarise_times(const struct wp_times *times, uint64_t commits, double end_s)
{
    return (struct wp_slice){
        .commits = commits,
        .end_s = wp_rounded(end_s, 1000),
        .mean_us = wp_rounded(times->total_us / (double)times->count, 10),
        .p50_us = time_below(times, times->count / 2),
        .p99_us = commits >= WP_P99_COMMITS ? time_below(times, times->count / 100) : -1,
        .max_us = wp_rounded(times->max_us, 10),
    };
}

/* A slice with too few commits for a p99 is joined to its neighbour. The tail is the time that one
 * sync in 200 reaches in the median slice, so that one bad moment does not make it. */
static void summarise_slices(const struct wp_tally *tally, struct wp_latency *latency)
{
    struct wp_tally_slice joined = {0};
    uint64_t left = latency->whole.commits;
    double tails[WP_MAX_SLICES];
    unsigned tail_count = 0;

    for (unsigned i = 0; i < WP_MAX_SLICES && left > 0; i++) {
        struct wp_slice *slice;

        add_slice(&joined, &tally->slices[i]);
        left -= tally->slices[i].commits;
        if (left > 0 && WP_MIN(joined.commits, left) < WP_P99_COMMITS)
            continue;
        slice = &latency->slices[latency->slice_count++];
        *slice = summarise_times(&joined.waits, joined.commits, joined.end_s);
        slice->sync_p50_us = time_below(&joined.syncs, joined.syncs.count / 2);
        if (joined.syncs.count >= 200)
            tails[tail_count++] = time_below(&joined.syncs, joined.syncs.count / 200 - 1);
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
                                   .tail_us = -1,
                                   .traffic = tally->traffic,
                                   .commits_per_s = -1,
                                   .checkpoints = tally->checkpoints,
                                   .longest_met = tally->longest_met};
    latency->conditions = tally->conditions;
    latency->with_second_file = tally->with_second_file;
    latency->broken = !tally->ended ||
                      (obstacle != 0 && obstacle != -WP_ETIMELIMIT && obstacle != -WP_EBYTELIMIT);
    WP_SET(latency->stopped, "%s",
           !tally->began            ? "no sync method could be timed"
           : !tally->ended          ? "a commit did not return"
           : obstacle == -ECANCELED ? "it was interrupted"
           : obstacle != 0          ? wp_error_text(obstacle)
                                    : "");
    for (int cost = 0; cost < WP_COSTS; cost++)
        latency->costs[cost] = tally->ended ? wp_rounded(tally->costs[cost], 100) : -1;
    for (unsigned i = 0; i < WP_MAX_SLICES; i++)
        add_slice(&whole, &tally->slices[i]);
    if (whole.commits == 0)
        return;
    latency->whole = summarise_times(&whole.waits, whole.commits, whole.end_s);
    latency->per_sync = summarise_times(&whole.syncs, whole.syncs.count, whole.end_s);
    latency->least_us = wp_rounded(tally->least_us, 10);
    latency->commits_per_s =
        whole.end_s > 0 ? wp_rounded((double)whole.commits / whole.end_s, 10) : -1;
    summarise_slices(tally, latency);
    for (unsigned bucket = 0, doubling = 0; bucket < WP_BUCKETS; bucket++) {
        while (doubling + 1 < WP_DOUBLINGS &&
               middle_of(bucket) >= (double)(UINT64_C(2) << doubling))
            doubling++;
        latency->histogram[doubling] += whole.waits.buckets[bucket];
    }
}
