/* Comparing what a commit costs apart from the device, which is steady, and the tail of its times.
 */
#include "figures.h"
#include "../latency/latency.h"

/* The figures of a latency, after its costs. */
enum { COMMITS = WP_COSTS, MEDIAN, MEAN, P99, TAIL, LONGEST, PER_SECOND, FIGURES };

/* Each figure is the median of the reports that have it, or negative. */
struct side {
    double figures[FIGURES];
    bool busy, unverified;
};

/* The median and the mean are set against the costs and the tail, so like those they count a stall
 * once, and not for each commit that it held up. */
static double figure_of(const struct wp_latency *latency, int figure)
{
    const struct wp_slice *syncs =
        latency->per_sync.commits > 0 ? &latency->per_sync : &latency->whole;
    const double others[] = {
        (double)latency->whole.commits, syncs->p50_us,    syncs->mean_us,
        latency->whole.p99_us,          latency->tail_us, latency->whole.max_us,
        latency->commits_per_s};

    return figure < WP_COSTS ? latency->costs[figure] : others[figure - WP_COSTS];
}

static bool is_same_traffic(const struct wp_traffic *a, const struct wp_traffic *b)
{
    return WP_MAX(a->clients, 1) == WP_MAX(b->clients, 1) && a->rate == b->rate &&
           a->checkpoint == b->checkpoint && a->alone == b->alone;
}

/* Were the commits of A made in the same way as those of B, an old report? */
static bool is_alike(const struct wp_report *a, const struct wp_report *b)
{
    int sync = a->choices[WALPROBE_CHOICE_SYNC].value;

    return is_same_traffic(&a->latency.traffic, &b->latency.traffic) &&
           sync == b->choices[WALPROBE_CHOICE_SYNC].value &&
           !wp_work_differs(&b->verdicts[sync], &a->verdicts[sync]) &&
           a->choices[WALPROBE_CHOICE_PREALLOC].value ==
               b->choices[WALPROBE_CHOICE_PREALLOC].value &&
           a->choices[WALPROBE_CHOICE_WRITE].value == b->choices[WALPROBE_CHOICE_WRITE].value;
}

static struct side summarise_side(const struct wp_batch *batch, const struct wp_report *model)
{
    struct side side = {{0}, wp_batch_is_busy(batch), false};

    for (int figure = 0; figure < FIGURES; figure++) {
        double values[WP_MAX_BATCH];
        unsigned count = 0;

        for (const struct wp_report *report = batch->reports;
             report < batch->reports + batch->count; report++) {
            if (report->latency.whole.commits == 0 || !is_alike(report, model) ||
                report->system.busy != side.busy)
                continue;
            values[count] = figure_of(&report->latency, figure);
            count += values[count] >= 0;
            side.unverified |=
                report->verdicts[report->choices[WALPROBE_CHOICE_SYNC].value].value ==
                WALPROBE_VERDICT_UNVERIFIED;
        }
        wp_sort(values, count);
        side.figures[figure] = count > 0 ? wp_quantile(values, count, 0.5) : -1;
    }
    return side;
}

struct pair {
    struct wp_comparison *comparison;
    const double *old, *new;
    bool unverified;
    const char *doubt; /* why a figure that is worse may not be a regression, or NULL */
};

static bool both_have(const struct pair *pair, int figure)
{
    return pair->old[figure] >= 0 && pair->new[figure] >= 0;
}

/* 0 unless both sides have the figure. */
static double growth(const struct pair *pair, int figure)
{
    return both_have(pair, figure) ? pair->new[figure] - pair->old[figure] : 0;
}

static const char *describe_figure(char *to, int figure, double value)
{
    if (figure == WP_COST_WAITS || figure == WP_COST_FLUSHES || figure == WP_COST_REQUESTS)
        return wp_fixed(to, value, figure != WP_COST_WAITS);
    return figure == WP_COST_WRITTEN ? wp_size(to, (uint64_t)value) : wp_duration(to, value);
}

/* Shows a figure if both sides have it. WORSE makes it a regression, unless it is in doubt. */
static void add_figure(const struct pair *pair, int figure, const char *name, bool worse,
                       const char *remark)
{
    char number[WP_NUMBER_MAX];
    struct wp_finding *finding;

    if (!both_have(pair, figure))
        return;
    finding = wp_add_finding(pair->comparison, figure < WP_COSTS ? WP_COST : WP_TAIL, name);
    finding->changed = true;
    finding->unverified = pair->unverified;
    WP_SET(finding->before, "%s", describe_figure(number, figure, pair->old[figure]));
    WP_SET(finding->after, "%s", describe_figure(number, figure, pair->new[figure]));
    if (worse && pair->doubt != NULL) {
        finding->outcome = WP_CANNOT_TELL;
        WP_SET(finding->remark, "not judged: %s", pair->doubt);
        return;
    }
    if (worse || figure == WP_COST_DEVICE)
        WP_SET(finding->remark, "%s", remark);
    finding->outcome = worse ? WP_FAILED : WP_FINE;
}

/* How far the count of whole milliseconds can put a side's time per commit out. */
static double rounding(const double *figures)
{
    return WP_MIN(figures[WP_COST_DEVICE], 1e3) / WP_MAX(figures[COMMITS], 1);
}

/* The growth of the time above the device, or 0 if it is within the noise. The processor's own
 * speed drifts, and so does sleep that the device's count misses. A new sleep in each commit does
 * not. */
static double added_above(const struct pair *pair, double commit)
{
    const double processor_drift = 0.5;
    const double processor_noise = 0.15;
    const double sleep_noise = 0.2;
    double rounded = WP_MAX(rounding(pair->old), rounding(pair->new));
    double working = growth(pair, WP_COST_CPU);
    double asleep = both_have(pair, WP_COST_ABOVE) ? growth(pair, WP_COST_ABOVE) - working : 0;

    if (growth(pair, WP_COST_WAITS) >= 1
            ? asleep + working > rounded && both_have(pair, WP_COST_ABOVE)
            : asleep > 2 * rounded + sleep_noise * commit)
        return asleep + working;
    /* More requests take more work, and btrfs makes more as its log grows during a run. */
    working -= pair->old[WP_COST_CPU] * WP_MAX(growth(pair, WP_COST_REQUESTS), 0) /
               WP_MAX(pair->old[WP_COST_REQUESTS], 1);
    return working > WP_MAX(processor_drift * pair->old[WP_COST_CPU],
                            processor_noise * (commit - working))
               ? working
               : 0;
}

/* Where requests overlap, as on btrfs, the device's count is more than the whole sleep, and hides
 * the length of a new one. Then the number of sleeps is judged, unless they have become short. */
static bool has_hidden_sleep(const struct pair *pair)
{
    const double overlap = 1.15;
    double threshold = pair->comparison->cost_threshold;

    return growth(pair, WP_COST_WAITS) >= 1 && both_have(pair, WP_COST_ASLEEP) &&
           (pair->old[WP_COST_DEVICE] > overlap * pair->old[WP_COST_ASLEEP] ||
            pair->new[WP_COST_DEVICE] > overlap * pair->new[WP_COST_ASLEEP]) &&
           growth(pair, WP_COST_ASLEEP) >
               (threshold > WP_DEFAULT_COST_THRESHOLD ? threshold : -0.25) * pair->old[MEDIAN];
}

/* A processor's caches cool while a slow device works, so the growth is held to the slower side's
 * commit. */
static void compare_above(const struct pair *pair)
{
    double added = added_above(pair, WP_MAX(pair->old[MEDIAN], pair->new[MEDIAN]));
    double commit = WP_MAX(WP_MAX(pair->old[MEDIAN], pair->new[MEDIAN] - added), 1);
    bool slower = added > pair->comparison->cost_threshold * commit;
    bool asleep = growth(pair, WP_COST_WAITS) >= 1 || 2 * growth(pair, WP_COST_CPU) < added;
    char remark[WP_LINE_MAX];

    WP_SET(remark, "%s%% of a commit more, which the kernel or libc spends %s",
           WP_FIXED(100 * added / commit, 0), asleep ? "asleep" : "on the processor");
    add_figure(pair, WP_COST_ABOVE, "above the device", slower, remark);
    add_figure(pair, WP_COST_CPU, "on the processor", slower && !both_have(pair, WP_COST_ABOVE),
               remark);
    add_figure(pair, WP_COST_WAITS, "sleeps", !slower && has_hidden_sleep(pair),
               "the time goes above the device, in a sleep that each commit now has; requests "
               "overlap here, so its length cannot be told");
}

static const char *describe_device_change(const struct pair *pair)
{
    double old = pair->old[WP_COST_DEVICE] / WP_MAX(pair->old[WP_COST_REQUESTS], 1);
    double new = pair->new[WP_COST_DEVICE] / WP_MAX(pair->new[WP_COST_REQUESTS], 1);

    if (new > (1 + WP_DEFAULT_THRESHOLD) * old)
        return "the device itself is much slower: it is another disk, is throttled or shared, or "
               "has ceased to ignore flushes";
    if (old > (1 + WP_DEFAULT_THRESHOLD) * new)
        return "the device itself is much faster: it is another disk, is less loaded, or has begun "
               "to ignore flushes, which only a power cut can show";
    return "";
}

static bool has_grown(const struct pair *pair, int figure, double by)
{
    return growth(pair, figure) > WP_MAX(by, pair->comparison->cost_threshold) * pair->old[figure];
}

static bool is_same_work(const struct pair *pair, int sync_method)
{
    /* A short run of a log with rare large commits may have had more of them on one side. */
    const double most_logged = 1.25;
    /* The clock's ticks decide how many commits also write the file's time. */
    const double most_added_requests = 0.1;

    if (!both_have(pair, WP_COST_LOGGED) ||
        pair->new[WP_COST_LOGGED] >= most_logged * pair->old[WP_COST_LOGGED])
        return false;
    return !wp_syncs_file_time(sync_method) ||
           growth(pair, WP_COST_REQUESTS) <= most_added_requests * pair->old[WP_COST_REQUESTS];
}

/* The shares by which the device's work may grow. They are wide, since btrfs merges more or fewer
 * of its requests from run to run. */
#define MOST_ADDED_FLUSHES 0.45
#define MOST_ADDED_REQUESTS 0.9
#define MOST_ADDED_BYTES 1.5
/* A flush that is part of the path is in most commits. */
#define LEAST_NEW_FLUSHES 0.75

static void compare_costs(const struct pair *pair)
{
    struct wp_comparison *comparison = pair->comparison;
    bool more_flushes = has_grown(pair, WP_COST_FLUSHES, MOST_ADDED_FLUSHES) &&
                        growth(pair, WP_COST_FLUSHES) > LEAST_NEW_FLUSHES;
    bool more_requests = has_grown(pair, WP_COST_REQUESTS, MOST_ADDED_REQUESTS);
    bool more_bytes = has_grown(pair, WP_COST_WRITTEN, MOST_ADDED_BYTES);

    compare_above(pair);
    add_figure(pair, WP_COST_FLUSHES, "flushes", more_flushes,
               "the time goes in more requests to the device");
    add_figure(pair, WP_COST_REQUESTS, "requests", more_requests,
               "the time goes in more requests to the device");
    add_figure(pair, WP_COST_WRITTEN, "bytes written", more_bytes,
               "the time goes in larger requests to the device");
    add_figure(pair, WP_COST_DEVICE, "in the device", false, describe_device_change(pair));
    if (!both_have(pair, WP_COST_ABOVE)) {
        wp_remark(&comparison->unseen, "the time above the device, for want of its counters");
        return;
    }
    if (growth(pair, MEDIAN) > 0)
        comparison->where = growth(pair, WP_COST_ABOVE) > growth(pair, WP_COST_DEVICE)
                                ? "above the device"
                            : more_flushes || more_requests || more_bytes ? "in more requests"
                                                                          : "in the device itself";
}

/* Does a commit write only over its own blocks? Any other also waits for a journal or a log tree
 * that it shares with other programs. */
static bool overwrites_in_place(const struct wp_report *report)
{
    int prealloc = report->choices[WALPROBE_CHOICE_PREALLOC].value;

    if (report->system.copy_on_write ||
        wp_syncs_file_time(report->choices[WALPROBE_CHOICE_SYNC].value))
        return false;
    return report->settings.recycled || prealloc == WALPROBE_PREALLOC_WRITE_ZEROS ||
           prealloc == WALPROBE_PREALLOC_RECYCLE;
}

/* On a busy disk the device's counters hold everyone's work, and only our thread's figures are
 * ours. Other programs make each of its sleeps longer, but add none to a commit that overwrites in
 * place. They also cool the processor's caches, which can double its time there. */
static void compare_own_costs(struct pair pair, const struct wp_report *model)
{
    double delay = WP_MAX(WP_BUSY_THRESHOLD, pair.comparison->cost_threshold) * pair.old[MEDIAN];
    double working = growth(&pair, WP_COST_CPU);

    add_figure(&pair, WP_COST_CPU, "on the processor",
               working > WP_MAX(delay, WP_DEFAULT_THRESHOLD * pair.old[WP_COST_CPU]),
               "the kernel or libc works that long in our own thread, whoever else uses the disk");
    if (pair.doubt == NULL && !overwrites_in_place(model))
        pair.doubt = "these commits also wait for other programs' changes to the filesystem";
    add_figure(&pair, WP_COST_WAITS, "sleeps",
               growth(&pair, WP_COST_WAITS) >= 1 && growth(&pair, MEDIAN) > delay,
               "each commit is much slower and sleeps more often, which other programs on the "
               "disk do not cause");
}

/* Where the growth of the mean went, as the end of a sentence; "" if the counters do not tell. */
static const char *place_of_growth(const struct pair *pair)
{
    double share = growth(pair, WP_COST_DEVICE) / WP_MAX(growth(pair, MEAN), 1);

    if (!both_have(pair, WP_COST_DEVICE) || growth(pair, MEAN) <= 0 || (share > 0.1 && share < 0.5))
        return "";
    return share >= 0.5 ? "; the time goes in the device" : "; the time goes above the device";
}

/* A disk that is slower throughout has a longer tail too, which is left to the times to judge. */
static void compare_tails(const struct pair *pair)
{
    double threshold = pair->comparison->threshold;
    double drift = WP_MAX(pair->new[MEDIAN] / WP_MAX(pair->old[MEDIAN], 1), 1);
    bool stalls = pair->new[TAIL] > WP_STALL * pair->new[MEDIAN] &&
                  pair->new[TAIL] > (1 + WP_MAX(threshold, 1)) * drift * pair->old[TAIL];
    char remark[WP_LINE_MAX];

    if (!both_have(pair, TAIL) ||
        WP_MIN(pair->old[COMMITS], pair->new[COMMITS]) <= WP_SLICE_COMMITS)
        wp_remark(&pair->comparison->unseen,
                  "tails and rare stalls, which take --effort=thorough on both sides");
    /* The short run for the costs has at most one slice. */
    if (WP_MIN(pair->old[COMMITS], pair->new[COMMITS]) <= WP_SLICE_COMMITS)
        return;
    WP_SET(remark, "commits stall for %s times the median, all through the run%s",
           WP_FIXED(pair->new[TAIL] / WP_MAX(pair->new[MEDIAN], 1), 0), place_of_growth(pair));
    add_figure(pair, TAIL, "slowest 1 in 200", stalls, remark);
    add_figure(pair, MEDIAN, "median", false, "");
    WP_SET(remark, "throughput falls with it%s", place_of_growth(pair));
    add_figure(pair, MEAN, "mean", growth(pair, MEAN) > threshold * pair->old[MEAN], remark);
    add_figure(pair, P99, "p99", false, "");
    add_figure(pair, LONGEST, "longest", false, "");
}

static void compare_throughput(const struct pair *pair)
{
    struct wp_finding *finding;

    if (!both_have(pair, PER_SECOND))
        return;
    finding = wp_add_finding(pair->comparison, WP_TAIL, "commits a second");
    WP_SET(finding->before, "%s", WP_FIXED(pair->old[PER_SECOND], 0));
    WP_SET(finding->after, "%s", WP_FIXED(pair->new[PER_SECOND], 0));
    finding->unverified = pair->unverified;
    finding->changed = true;
    if (pair->new[PER_SECOND] * (1 + pair->comparison->threshold) >= pair->old[PER_SECOND])
        return;
    finding->outcome = pair->doubt != NULL ? WP_CANNOT_TELL : WP_FAILED;
    WP_SET(finding->remark, "%s", pair->doubt != NULL ? pair->doubt : "far fewer");
}

static const struct wp_report *first_with_latency(const struct wp_batch *batch)
{
    bool busy = wp_batch_is_busy(batch);

    for (unsigned i = 0; i < batch->count; i++)
        if (batch->reports[i].latency.whole.commits > 0 && batch->reports[i].system.busy == busy)
            return &batch->reports[i];
    return NULL;
}

/* An error or a hang that ends the commits leaves only the good ones in the figures. */
static void note_broken_commits(struct wp_comparison *comparison, const struct wp_batch *new)
{
    for (unsigned i = 0; i < new->count; i++) {
        const struct wp_latency *latency = &new->reports[i].latency;

        if (latency->broken) {
            wp_add_timing_gap(comparison, "the new side's commits ended early: %s",
                              latency->stopped);
            return;
        }
    }
}

void wp_compare_latency(struct wp_comparison *comparison, const struct wp_batch *old,
                        const struct wp_batch *new)
{
    const struct wp_report *model = first_with_latency(old);
    struct side before;
    struct side after;
    struct pair pair = {comparison, before.figures, after.figures, false, NULL};

    note_broken_commits(comparison, new);
    if (model == NULL || first_with_latency(new) == NULL) {
        if (comparison->wants_timing)
            wp_remark(&comparison->unseen,
                      "tails and the cost of a commit, which the %s side lacks",
                      model == NULL ? "old" : "new");
        return;
    }
    before = summarise_side(old, model);
    after = summarise_side(new, model);
    pair.unverified = before.unverified || after.unverified;
    if (!both_have(&pair, COMMITS)) {
        wp_add_timing_gap(comparison,
                          "costs and tails were not compared, since the sides did not commit "
                          "alike; give both the same clients, and pin the methods with "
                          "--sync-method and --prealloc-method");
        return;
    }
    comparison->where_method = model->choices[WALPROBE_CHOICE_SYNC].value;
    pair.doubt = after.busy ? "other programs were using the disk" : NULL;
    /* The headline is the first finding, and a stall says more than the throughput that it costs.
     */
    compare_tails(&pair);
    compare_throughput(&pair);
    if (model->latency.traffic.alone || model->latency.traffic.checkpoint > 0 ||
        model->settings.background != 0) {
        wp_remark(&comparison->unseen,
                  "the cost of a commit, which other threads' work would hide");
        return;
    }
    if (!both_have(&pair, WP_COST_LOGGED)) {
        wp_add_timing_gap(comparison, "a side made too few commits to tell their cost; raise "
                                      "--max-time or --max-bytes");
        return;
    }
    pair.doubt =
        is_same_work(&pair, comparison->where_method) ? NULL : "the new commits had more to write";
    if (before.busy || after.busy)
        compare_own_costs(pair, model);
    else
        compare_costs(&pair);
}
