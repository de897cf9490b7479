/* Comparing the single commits that follow the races: which of them are alike, and by which rules
 * the conditions of the runs let them be judged. */
#include "figures.h"
#include "pair.h"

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
    const double others[] = {latency->least_us > 0 ? latency->least_us : -1,
                             (double)latency->whole.commits,
                             syncs->p50_us,
                             syncs->mean_us,
                             latency->whole.p99_us,
                             latency->tail_us,
                             latency->whole.max_us,
                             latency->commits_per_s};

    return figure < WP_COSTS ? latency->costs[figure] : others[figure - WP_COSTS];
}

static bool is_same_traffic(const struct wp_latency *one, const struct wp_latency *other)
{
    const struct wp_traffic *a = &one->traffic;
    const struct wp_traffic *b = &other->traffic;

    return WP_MAX(a->clients, 1) == WP_MAX(b->clients, 1) && a->rate == b->rate &&
           a->checkpoint == b->checkpoint && a->alone == b->alone &&
           a->has_one_writer == b->has_one_writer &&
           one->with_second_file == other->with_second_file;
}

static struct wp_setup setup_of(const struct wp_report *report)
{
    return wp_timed_setup(report, &report->latency.traffic);
}

/* Were the commits of A made in the same way as those of B, an old report? */
static bool is_alike(const struct wp_report *a, const struct wp_report *b)
{
    const struct wp_setup ours = setup_of(a);
    const struct wp_setup theirs = setup_of(b);
    int sync = ours.methods[WP_SYNC];

    return is_same_traffic(&a->latency, &b->latency) && sync == theirs.methods[WP_SYNC] &&
           !wp_work_differs(&b->verdicts[sync], &a->verdicts[sync]) &&
           ours.methods[WP_PREALLOC] == theirs.methods[WP_PREALLOC] &&
           ours.methods[WP_WRITE] == theirs.methods[WP_WRITE];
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
            side.unverified |= report->verdicts[setup_of(report).methods[WP_SYNC]].value ==
                               WALPROBE_VERDICT_UNVERIFIED;
        }
        wp_sort(values, count);
        side.figures[figure] = count > 0 ? wp_quantile(values, count, 0.5) : -1;
    }
    return side;
}

static bool is_same_work(const struct wp_pair *pair, int sync_method)
{
    /* A short run of a log with rare large commits may have had more of them on one side. */
    const double most_logged = 1.25;
    /* The clock's ticks decide how many commits also write the file's time. */
    const double most_added_requests = 0.1;

    if (!wp_both_have(pair, WP_COST_LOGGED) ||
        pair->new[WP_COST_LOGGED] >= most_logged * pair->old[WP_COST_LOGGED])
        return false;
    return !wp_syncs_file_time(sync_method) ||
           wp_growth(pair, WP_COST_REQUESTS) <= most_added_requests * pair->old[WP_COST_REQUESTS];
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

static void compare_cost_of_a_commit(struct wp_pair pair, const struct wp_report *model, bool busy)
{
    struct wp_comparison *comparison = pair.comparison;

    if (!wp_both_have(&pair, WP_COST_LOGGED)) {
        wp_add_timing_gap(comparison, "a side made too few commits to tell their cost; raise "
                                      "--max-time or --max-bytes");
        return;
    }
    pair.doubt =
        is_same_work(&pair, comparison->where_method) ? NULL : "the new commits had more to write";
    if (busy) {
        wp_compare_own_costs(pair, model);
    } else if (!comparison->noisy) {
        wp_compare_costs(&pair);
    } else {
        if (wp_both_have(&pair, QUICKEST))
            wp_compare_quickest(pair,
                                model->latency.conditions.processors == WP_PROCESSORS_EMULATED);
        else
            wp_add_timing_gap(comparison,
                              "the processors were contended or emulated, and a report of an "
                              "earlier release lacks the figure for that; make it again");
        wp_compare_counts(&pair);
    }
}

void wp_compare_latency(struct wp_comparison *comparison, const struct wp_batch *old,
                        const struct wp_batch *new)
{
    const struct wp_report *model = first_with_latency(old);
    struct side before;
    struct side after;
    struct wp_pair pair = {comparison, before.figures, after.figures, false, NULL};

    note_broken_commits(comparison, new);
    if (model == NULL || first_with_latency(new) == NULL) {
        if (comparison->noisy && wp_report_status(old->reports) != WALPROBE_RUN_FAKE)
            wp_add_timing_gap(comparison,
                              "the %s side timed no single commits, and on these processors "
                              "nothing else can be judged; raise --max-time",
                              model == NULL ? "old" : "new");
        else if (comparison->wants_timing)
            wp_remark(&comparison->unseen,
                      "tails and the cost of a commit, which the %s side lacks",
                      model == NULL ? "old" : "new");
        return;
    }
    before = summarise_side(old, model);
    after = summarise_side(new, model);
    pair.unverified = before.unverified || after.unverified;
    if (!wp_both_have(&pair, COMMITS)) {
        wp_add_timing_gap(
            comparison,
            "costs and tails were not compared, since the sides did not commit "
            "alike; give both the same clients and size of checkpoint, and pin the methods with "
            "--sync-method and --prealloc-method");
        return;
    }
    comparison->where_method = setup_of(model).methods[WP_SYNC];
    pair.doubt = after.busy ? "other programs were using the disk" : NULL;
    /* Whoever asked for a long run is waiting for these figures, so they cannot pass unjudged. */
    if (comparison->noisy)
        pair.doubt = "the processors were contended or emulated";
    /* The headline is the first finding, and a stall says more than the throughput that it costs.
     */
    wp_compare_tails(&pair);
    if (!comparison->noisy || wp_latency_is_shown(model))
        wp_compare_throughput(&pair, wp_latency_is_shown(model));
    if (model->latency.traffic.alone || model->latency.traffic.checkpoint > 0 ||
        model->settings.background != 0) {
        wp_remark(&comparison->unseen,
                  "the cost of a commit, which other threads' work would hide");
        if (comparison->noisy && !wp_latency_is_shown(model))
            wp_add_timing_gap(comparison, "on these processors, no time can be judged beside a "
                                          "load; leave out --background");
        return;
    }
    compare_cost_of_a_commit(pair, model, before.busy || after.busy);
}
