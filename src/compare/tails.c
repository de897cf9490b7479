/* Comparing the tail of the commits' times, and their throughput. */
#include "pair.h"

/* Where the growth of the mean went, as the end of a sentence; "" if the counters do not tell. */
static const char *place_of_growth(const struct wp_pair *pair)
{
    double share = wp_growth(pair, WP_COST_DEVICE) / WP_MAX(wp_growth(pair, MEAN), 1);

    if (!wp_both_have(pair, WP_COST_DEVICE) || wp_growth(pair, MEAN) <= 0 ||
        (share > 0.1 && share < 0.5))
        return "";
    return share >= 0.5 ? "; the time goes in the device" : "; the time goes above the device";
}

/* A disk that is slower throughout has a longer tail too, which is left to the times to judge. */
void wp_compare_tails(const struct wp_pair *pair)
{
    double threshold = pair->comparison->threshold;
    double drift = WP_MAX(pair->new[MEDIAN] / WP_MAX(pair->old[MEDIAN], 1), 1);
    bool stalls = pair->new[TAIL] > WP_STALL * pair->new[MEDIAN] &&
                  pair->new[TAIL] > (1 + WP_MAX(threshold, 1)) * drift * pair->old[TAIL];
    char remark[WP_LINE_MAX];

    if (!wp_both_have(pair, TAIL) ||
        WP_MIN(pair->old[COMMITS], pair->new[COMMITS]) <= WP_SLICE_COMMITS)
        wp_remark(&pair->comparison->unseen,
                  "tails and rare stalls, which take --effort=thorough on both sides");
    /* The short run for the costs has at most one slice. */
    if (WP_MIN(pair->old[COMMITS], pair->new[COMMITS]) <= WP_SLICE_COMMITS)
        return;
    WP_SET(remark, "commits stall for %s times the median, all through the run%s",
           WP_FIXED(pair->new[TAIL] / WP_MAX(pair->new[MEDIAN], 1), 0), place_of_growth(pair));
    wp_add_figure(pair, TAIL, "slowest 1 in 200", stalls, remark);
    wp_add_figure(pair, MEDIAN, "median", false, "");
    WP_SET(remark, "throughput falls with it%s", place_of_growth(pair));
    wp_add_figure(pair, MEAN, "mean", wp_growth(pair, MEAN) > threshold * pair->old[MEAN], remark);
    wp_add_figure(pair, P99, "p99", false, "");
    wp_add_figure(pair, LONGEST, "longest", false, "");
}

/* One stall, as any virtual machine has, can be most of a run that nobody asked to be long. */
static double throughput_without_longest(const double *figures)
{
    double rest_s = figures[COMMITS] / figures[PER_SECOND] - figures[LONGEST] / 1e6;

    return rest_s > 0 ? (figures[COMMITS] - 1) / rest_s : figures[PER_SECOND];
}

void wp_compare_throughput(const struct wp_pair *pair, bool is_long_run)
{
    double judged = is_long_run ? pair->new[PER_SECOND] : throughput_without_longest(pair->new);
    struct wp_finding *finding;

    if (!wp_both_have(pair, PER_SECOND))
        return;
    finding = wp_add_finding(pair->comparison, WP_TAIL, "commits a second");
    WP_SET(finding->before, "%s", WP_FIXED(pair->old[PER_SECOND], 0));
    WP_SET(finding->after, "%s", WP_FIXED(pair->new[PER_SECOND], 0));
    finding->unverified = pair->unverified;
    finding->changed = true;
    if (judged * (1 + pair->comparison->threshold) >= pair->old[PER_SECOND])
        return;
    finding->outcome = pair->doubt != NULL ? WP_CANNOT_TELL : WP_FAILED;
    WP_SET(finding->remark, "%s", pair->doubt != NULL ? pair->doubt : "far fewer");
}
