/* A stored report with its member "latency"; doc/report-format.md describes it. */
#include "conditions.h"
#include "latency.h"

#include <inttypes.h>

const char *wp_cost_key(enum wp_cost cost)
{
    static const char *const keys[WP_COSTS] = {
        [WP_COST_LOGGED] = "bytes_logged",   [WP_COST_DEVICE] = "device_us",
        [WP_COST_ABOVE] = "above_device_us", [WP_COST_CPU] = "cpu_us",
        [WP_COST_ASLEEP] = "asleep_us",      [WP_COST_FLUSHES] = "flushes",
        [WP_COST_WAITS] = "waits",           [WP_COST_QUEUED] = "queued_us",
        [WP_COST_REQUESTS] = "requests",     [WP_COST_WRITTEN] = "bytes_written",
        [WP_COST_LEAST_CPU] = "least_cpu_us"};

    return keys[cost];
}

const char *wp_own_work_word(enum wp_own_work work)
{
    static const char *const words[] = {
        "", [WP_OWN_CHECKPOINT] = "checkpoint", [WP_OWN_SEGMENT] = "segment"};

    return words[work];
}

static void put_json_slice(struct wp_text *out, const char *before, const struct wp_slice *slice)
{
    wp_put(out, "%s\"commits\": %" PRIu64, before, slice->commits);
    if (slice->commits == 0)
        return;
    wp_put_json_figure(out, "end_s", slice->end_s, 3);
    wp_put_json_figure(out, "mean_us", slice->mean_us, 1);
    wp_put_json_figure(out, "p50_us", slice->p50_us, 1);
    wp_put_json_figure(out, "p99_us", slice->p99_us, 1);
    wp_put_json_figure(out, "max_us", slice->max_us, 1);
    if (slice->sync_p50_us > 0)
        wp_put_json_figure(out, "sync_p50_us", slice->sync_p50_us, 1);
}

static void put_json_traffic(struct wp_text *out, const struct wp_latency *latency)
{
    const struct wp_traffic *traffic = &latency->traffic;

    if (traffic->clients > 0)
        wp_put(out, ", \"clients\": %u", traffic->clients);
    if (traffic->alone)
        wp_put(out, ", \"group_commit\": false");
    if (traffic->has_one_writer)
        wp_put(out, ", \"one_writer\": true");
    if (traffic->keeps_defaults)
        wp_put(out, ", \"keeps_defaults\": true");
    if (latency->with_second_file)
        wp_put(out, ", \"second_file\": true");
    if (traffic->rate > 0)
        wp_put(out, ", \"rate\": %" PRIu64, traffic->rate);
    if (traffic->checkpoint > 0)
        wp_put(out, ", \"checkpoint\": %" PRIu64 ", \"checkpoints\": %" PRIu64, traffic->checkpoint,
               latency->checkpoints);
}

static void put_json_conditions(struct wp_text *out, const struct wp_conditions *conditions)
{
    if (conditions->processors != WP_PROCESSORS_UNKNOWN)
        wp_put_json_member(out, ", ", "processors", wp_processors_words[conditions->processors]);
    if (conditions->direct_path != WP_DIRECT_PATH_UNKNOWN)
        wp_put_json_member(out, ", ", "direct_path", wp_direct_path_words[conditions->direct_path]);
    if (conditions->file_bytes > 0)
        wp_put(out, ", \"file_bytes\": %" PRIu64, conditions->file_bytes);
}

static void put_json_latency(struct wp_text *out, const struct wp_latency *latency)
{
    unsigned doublings = WP_DOUBLINGS;

    put_json_slice(out, ",\n  \"latency\": {\n    ", &latency->whole);
    wp_put_json_figure(out, "commits_per_s", latency->commits_per_s, 1);
    put_json_traffic(out, latency);
    wp_put_json_figure(out, "least_us", latency->least_us > 0 ? latency->least_us : -1, 1);
    if (latency->longest_met != WP_NO_OWN_WORK)
        wp_put_json_member(out, ", ", "longest_met", wp_own_work_word(latency->longest_met));
    wp_put_json_figure(out, "tail_us", latency->tail_us, 1);
    wp_put_json_figure(out, "duration_s", latency->duration_s > 0 ? latency->duration_s : -1, 3);
    wp_put_json_figure(out, "limit_us", latency->limit_us > 0 ? latency->limit_us : -1, 1);
    wp_put_json_member(out, ",\n    ", "stopped", latency->stopped);
    wp_put(out, ", \"broken\": %s", latency->broken ? "true" : "false");
    put_json_conditions(out, &latency->conditions);
    if (latency->per_sync.commits > 0) {
        put_json_slice(out, ",\n    \"per_sync\": {", &latency->per_sync);
        wp_put(out, "}");
    }
    wp_put(out, ",\n    \"per_commit\": {");
    for (int cost = 0, written = 0; cost < WP_COSTS; cost++)
        if (latency->costs[cost] >= 0)
            wp_put(out, "%s\"%s\": %s", written++ > 0 ? ", " : "", wp_cost_key((enum wp_cost)cost),
                   WP_FIXED(latency->costs[cost], 2));
    wp_put(out, "},\n    \"histogram\": [");
    while (doublings > 0 && latency->histogram[doublings - 1] == 0)
        doublings--;
    for (unsigned i = 0; i < doublings; i++)
        wp_put(out, "%s%" PRIu64, i > 0 ? ", " : "", latency->histogram[i]);
    wp_put(out, "],\n    \"slices\": [");
    for (unsigned i = 0; i < latency->slice_count; i++) {
        put_json_slice(out, i > 0 ? ",\n      {" : "\n      {", &latency->slices[i]);
        wp_put(out, "}");
    }
    wp_put(out, "]\n  }");
}

void wp_write_latency_json(struct wp_text *out, const struct wp_report *report,
                           const struct wp_style *style)
{
    static const char end[] = "\n}\n";

    wp_write_json(out, report, style);
    if (out->failed || (report->latency.whole.commits == 0 && !wp_latency_is_shown(report)))
        return;
    out->length -= strlen(end);
    put_json_latency(out, &report->latency);
    wp_put(out, "%s", end);
}
