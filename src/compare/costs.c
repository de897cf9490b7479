/* Comparing what a commit costs apart from the device, which is steady. */
#include "pair.h"

/* How far the count of whole milliseconds can put a side's time per commit out. */
static double rounding(const double *figures)
{
    return WP_MIN(figures[WP_COST_DEVICE], 1e3) / WP_MAX(figures[COMMITS], 1);
}

/* The growth of the time above the device, or 0 if it is within the noise. The processor's own
 * speed drifts, and so does sleep that the device's count misses. A new sleep in each commit does
 * not. */
static double added_above(const struct wp_pair *pair, double commit)
{
    const double processor_drift = 0.5;
    const double processor_noise = 0.15;
    const double sleep_noise = 0.2;
    double rounded = WP_MAX(rounding(pair->old), rounding(pair->new));
    double working = wp_growth(pair, WP_COST_CPU);
    double asleep =
        wp_both_have(pair, WP_COST_ABOVE) ? wp_growth(pair, WP_COST_ABOVE) - working : 0;

    if (wp_growth(pair, WP_COST_WAITS) >= 1
            ? asleep + working > rounded && wp_both_have(pair, WP_COST_ABOVE)
            : asleep > 2 * rounded + sleep_noise * commit)
        return asleep + working;
    /* More requests take more work, and btrfs makes more as its log grows during a run. */
    working -= pair->old[WP_COST_CPU] * WP_MAX(wp_growth(pair, WP_COST_REQUESTS), 0) /
               WP_MAX(pair->old[WP_COST_REQUESTS], 1);
    return working > WP_MAX(processor_drift * pair->old[WP_COST_CPU],
                            processor_noise * (commit - working))
               ? working
               : 0;
}

/* Where requests overlap, as on btrfs, the device's count is more than the whole sleep, and hides
 * the length of a new one. Then the number of sleeps is judged, unless they have become short. */
static bool has_hidden_sleep(const struct wp_pair *pair)
{
    const double overlap = 1.15;
    double threshold = pair->comparison->cost_threshold;

    return wp_growth(pair, WP_COST_WAITS) >= 1 && wp_both_have(pair, WP_COST_ASLEEP) &&
           (pair->old[WP_COST_DEVICE] > overlap * pair->old[WP_COST_ASLEEP] ||
            pair->new[WP_COST_DEVICE] > overlap * pair->new[WP_COST_ASLEEP]) &&
           wp_growth(pair, WP_COST_ASLEEP) >
               (threshold > WP_DEFAULT_COST_THRESHOLD ? threshold : -0.25) * pair->old[MEDIAN];
}

/* A processor's caches cool while a slow device works, so the growth is held to the slower side's
 * commit. */
static void compare_above(const struct wp_pair *pair)
{
    double added = added_above(pair, WP_MAX(pair->old[MEDIAN], pair->new[MEDIAN]));
    double commit = WP_MAX(WP_MAX(pair->old[MEDIAN], pair->new[MEDIAN] - added), 1);
    bool slower = added > pair->comparison->cost_threshold * commit;
    bool asleep = wp_growth(pair, WP_COST_WAITS) >= 1 || 2 * wp_growth(pair, WP_COST_CPU) < added;
    char remark[WP_LINE_MAX];

    WP_SET(remark, "%s%% of a commit more, which the kernel or libc spends %s",
           WP_FIXED(100 * added / commit, 0), asleep ? "asleep" : "on the processor");
    wp_add_figure(pair, WP_COST_ABOVE, "above the device", slower, remark);
    wp_add_figure(pair, WP_COST_CPU, "on the processor",
                  slower && !wp_both_have(pair, WP_COST_ABOVE), remark);
    wp_add_figure(pair, WP_COST_WAITS, "sleeps", !slower && has_hidden_sleep(pair),
                  "the time goes above the device, in a sleep that each commit now has; requests "
                  "overlap here, so its length cannot be told");
}

static const char *describe_device_change(const struct wp_pair *pair)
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

static bool has_grown(const struct wp_pair *pair, int figure, double by)
{
    return wp_growth(pair, figure) >
           WP_MAX(by, pair->comparison->cost_threshold) * pair->old[figure];
}

/* The shares by which the device's work may grow. They are wide, since btrfs merges more or fewer
 * of its requests from run to run. */
#define MOST_ADDED_FLUSHES 0.45
#define MOST_ADDED_REQUESTS 0.9
#define MOST_ADDED_BYTES 1.5
/* A flush that is part of the path is in most commits. */
#define LEAST_NEW_FLUSHES 0.75

bool wp_compare_counts(const struct wp_pair *pair)
{
    bool fewer_flushes =
        wp_growth(pair, WP_COST_FLUSHES) < -LEAST_NEW_FLUSHES &&
        pair->old[WP_COST_FLUSHES] > (1 + MOST_ADDED_FLUSHES) * pair->new[WP_COST_FLUSHES];
    bool more_flushes = has_grown(pair, WP_COST_FLUSHES, MOST_ADDED_FLUSHES) &&
                        wp_growth(pair, WP_COST_FLUSHES) > LEAST_NEW_FLUSHES;
    bool more_requests = has_grown(pair, WP_COST_REQUESTS, MOST_ADDED_REQUESTS);
    bool more_bytes = has_grown(pair, WP_COST_WRITTEN, MOST_ADDED_BYTES);

    wp_add_figure(pair, WP_COST_FLUSHES, "flushes", more_flushes,
                  "the time goes in more requests to the device");
    wp_add_figure(pair, WP_COST_REQUESTS, "requests", more_requests,
                  "the time goes in more requests to the device");
    wp_add_figure(pair, WP_COST_WRITTEN, "bytes written", more_bytes,
                  "the time goes in larger requests to the device");
    if (fewer_flushes && pair->doubt == NULL)
        wp_note_fewer_flushes(pair->comparison, "the chosen methods", pair->old[WP_COST_FLUSHES],
                              pair->new[WP_COST_FLUSHES]);
    return more_flushes || more_requests || more_bytes;
}

void wp_compare_costs(const struct wp_pair *pair)
{
    struct wp_comparison *comparison = pair->comparison;
    bool more_work;

    compare_above(pair);
    more_work = wp_compare_counts(pair);
    wp_add_figure(pair, WP_COST_DEVICE, "in the device", false, describe_device_change(pair));
    if (!wp_both_have(pair, WP_COST_ABOVE)) {
        wp_remark(&comparison->unseen, "the time above the device, for want of its counters");
        return;
    }
    if (wp_growth(pair, MEDIAN) > 0)
        comparison->where = wp_growth(pair, WP_COST_ABOVE) > wp_growth(pair, WP_COST_DEVICE)
                                ? "above the device"
                            : more_work ? "in more requests"
                                        : "in the device itself";
}

/* Does a commit write only over its own blocks? Any other also waits for a journal or a log tree
 * that it shares with other programs. */
static bool overwrites_in_place(const struct wp_report *report)
{
    const struct wp_setup setup = wp_timed_setup(report, &report->latency.traffic);
    int prealloc = setup.methods[WP_PREALLOC];

    if (report->system.copy_on_write || wp_syncs_file_time(setup.methods[WP_SYNC]))
        return false;
    return report->settings.recycled || prealloc == WALPROBE_PREALLOC_WRITE_ZEROS ||
           prealloc == WALPROBE_PREALLOC_RECYCLE;
}

/* On a busy disk the device's counters hold everyone's work, and only our thread's figures are
 * ours. Other programs make each of its sleeps longer, but add none to a commit that overwrites in
 * place. They also cool the processor's caches, which can double its time there. */
void wp_compare_own_costs(struct wp_pair pair, const struct wp_report *model)
{
    double delay = WP_MAX(WP_BUSY_THRESHOLD, pair.comparison->cost_threshold) * pair.old[MEDIAN];
    double working = wp_growth(&pair, WP_COST_CPU);

    wp_add_figure(
        &pair, WP_COST_CPU, "on the processor",
        working > WP_MAX(delay, WP_DEFAULT_THRESHOLD * pair.old[WP_COST_CPU]),
        "the kernel or libc works that long in our own thread, whoever else uses the disk");
    if (pair.doubt == NULL && !overwrites_in_place(model))
        pair.doubt = "these commits also wait for other programs' changes to the filesystem";
    wp_add_figure(&pair, WP_COST_WAITS, "sleeps",
                  wp_growth(&pair, WP_COST_WAITS) >= 1 && wp_growth(&pair, MEDIAN) > delay,
                  "each commit is much slower and sleeps more often, which other programs on the "
                  "disk do not cause");
}
