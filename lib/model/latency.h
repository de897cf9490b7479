/* A run of commits with the chosen methods, each timed by itself. Only the walprobe command makes
 * one; probes/command/latency/ has the rest. Negative is "unknown". */
#ifndef WP_MODEL_LATENCY_H
#define WP_MODEL_LATENCY_H

#include "../util/base.h"

enum { WP_MAX_SLICES = 30, WP_DOUBLINGS = 36, WP_COSTS = 10 };

struct wp_slice {
    uint64_t commits;
    double end_s, mean_us, p50_us, p99_us, max_us;
};

struct wp_latency {
    double duration_s, limit_us; /* from --duration and --max-p99, or 0 */
    char stopped[WP_NAME_MAX];   /* why it ended early, if it did */
    bool broken;                 /* and that was no limit of the user's */
    struct wp_slice whole, slices[WP_MAX_SLICES];
    unsigned slice_count;
    uint64_t histogram[WP_DOUBLINGS]; /* item N counts the commits of 2^N us up to twice that */
    double tail_us, costs[WP_COSTS];
};

#endif
