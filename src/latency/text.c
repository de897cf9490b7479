/* The report for a person or as TAP, with the latency after it. */
#include "latency.h"

#include <inttypes.h>

enum { BAR_COLUMNS = 24 };

static void put_bar(struct wp_text *out, double value, double most)
{
    int columns = value > 0 ? WP_MAX(1, (int)(value / most * BAR_COLUMNS + 0.5)) : 0;

    wp_put(out, "%s%.*s\n", columns > 0 ? "  " : "", columns, "########################");
}

static void put_slice(struct wp_text *out, const char *name, const struct wp_slice *slice)
{
    wp_put(out, "  %8s%8" PRIu64 "%9s%9s%9s%9s", name, slice->commits, WP_DURATION(slice->p50_us),
           WP_DURATION(slice->mean_us), slice->p99_us < 0 ? "-" : WP_DURATION(slice->p99_us),
           WP_DURATION(slice->max_us));
}

static void put_slices(struct wp_text *out, const struct wp_latency *latency)
{
    unsigned count = latency->duration_s > 0 && latency->slice_count > 1 ? latency->slice_count : 0;
    double slowest = 0;

    wp_put(out, "\n  %8s%8s%9s%9s%9s%9s%s\n", count > 0 ? "up to" : "", "commits", "median", "mean",
           "p99", "longest", count > 0 ? "  mean" : "");
    for (unsigned i = 0; i < count; i++)
        slowest = WP_MAX(slowest, latency->slices[i].mean_us);
    for (unsigned i = 0; i < count; i++) {
        char end[WP_NAME_MAX];

        WP_SET(end, "%s s", WP_FIXED(latency->slices[i].end_s, latency->whole.end_s < 1000));
        put_slice(out, end, &latency->slices[i]);
        put_bar(out, latency->slices[i].mean_us, slowest);
    }
    put_slice(out, "all", &latency->whole);
    wp_put(out, "\n");
    if (latency->per_sync.commits == 0)
        return;
    put_slice(out, "per sync", &latency->per_sync);
    wp_put(out, "\n");
}

static void put_histogram(struct wp_text *out, const uint64_t *counts)
{
    unsigned first = WP_DOUBLINGS;
    unsigned end = 0;
    uint64_t most = 0;

    for (unsigned i = 0; i < WP_DOUBLINGS; i++) {
        first = counts[i] > 0 ? WP_MIN(first, i) : first;
        end = counts[i] > 0 ? i + 1 : end;
        most = WP_MAX(most, counts[i]);
    }
    wp_put(out, "\n  %8s%10s\n", "under", "commits");
    for (unsigned i = first; i < end; i++) {
        wp_put(out, "  %8s%10" PRIu64, WP_DURATION((double)(UINT64_C(2) << i)), counts[i]);
        put_bar(out, (double)counts[i], (double)most);
    }
}

static bool is_asked_for(const struct wp_latency *latency)
{
    return latency->duration_s > 0 || latency->limit_us > 0;
}

void wp_write_latency_text(struct wp_text *out, const struct wp_report *report,
                           const struct wp_style *style)
{
    const struct wp_latency *latency = &report->latency;
    const struct wp_setup setup = wp_timed_setup(report, &latency->traffic);
    bool direct = setup.methods[WP_WRITE] == WP_DIRECT;
    struct wp_style fuller = *style;
    char first_line[WP_LINE_MAX];
    char speed[WP_LINE_MAX];
    char words[WP_LINE_MAX];
    bool is_short = wp_judge_latency(report, words) == WP_FINE && latency->duration_s <= 0;

    if (is_asked_for(latency) && wp_judge_safety(report, first_line) != WP_FAILED)
        fuller.outcome = words;
    if ((wp_latency_is_shown(report) || latency->with_second_file) && latency->whole.commits > 0)
        fuller.speed = wp_describe_speed(report, speed);
    wp_write_text(out, report, &fuller);
    if (!style->verbose || !wp_latency_is_shown(report))
        return;
    wp_put(out, style->colour ? "\n\033[1m%s\033[0m\n" : "\n%s\n", "How long does a commit take?");
    wp_put_wrapped(out, "  ", "  ", "Synced with %s; preallocation %s%s.",
                   wp_word(WP_SYNC, setup.methods[WP_SYNC]),
                   wp_word(WP_PREALLOC, setup.methods[WP_PREALLOC]),
                   direct ? "; direct writes" : "");
    wp_put_wrapped(out, "  ", "  ", "%s.", words);
    if (is_short)
        wp_put(out, "  A disk with burst credit may slow down later; --duration shows that.\n");
    if (latency->whole.commits == 0)
        return;
    put_slices(out, latency);
    put_histogram(out, latency->histogram);
}

void wp_write_latency_tap(struct wp_text *out, const struct wp_report *report,
                          const struct wp_style *style)
{
    struct wp_style longer = *style;
    char words[WP_LINE_MAX];
    enum wp_outcome outcome = wp_judge_latency(report, words);

    longer.more_points = is_asked_for(&report->latency);
    wp_write_tap(out, report, &longer);
    if (longer.more_points == 0)
        return;
    /* The words may come from a stored report, so they go in a comment. */
    wp_put_test_point(out, (unsigned)wp_tap_points(report, style) + 1, outcome,
                      report->latency.limit_us > 0
                          ? "the p99 of durable commits is within its limit"
                          : "the commits went on without an error");
    WP_PUT_COMMENT(out, "%s", words);
    if (report->latency.whole.commits > 0)
        WP_PUT_COMMENT(out, "%s", wp_describe_speed(report, words));
}
