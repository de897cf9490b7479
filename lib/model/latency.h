/* A run of commits with the chosen methods, each timed by itself. Only the walprobe command makes
 * one; src/latency/ has the rest. Negative is "unknown". */
#ifndef WP_MODEL_LATENCY_H
#define WP_MODEL_LATENCY_H

#include "../util/base.h"

enum { WP_MAX_SLICES = 30, WP_DOUBLINGS = 36, WP_COSTS = 11 };

enum { WP_MOST_CLIENTS = 1024, WP_MOST_RATE = 10000000, WP_MOST_SECOND_BYTES = 64 * 1024 };

/* Who commits, and beside what. A member that is 0 was not asked for. */
struct wp_traffic {
    unsigned clients;
    uint64_t rate;       /* commits that arrive each second, whether or not the log keeps up */
    uint64_t checkpoint; /* bytes that are dirtied and then synced at once, again and again */
    bool alone;          /* each client syncs for itself */
    /* What an engine's row would say: each commit also writes over a second file, and syncs it. */
    unsigned second_bytes, second_syncs;
    bool has_one_writer;
    bool keeps_defaults; /* it commits as the user does now, though another method has won */
};

/* The times are what clients wait. */
struct wp_slice {
    uint64_t commits;
    double end_s, mean_us, p50_us, p99_us, max_us;
    double sync_p50_us; /* the median commit itself, with no time in a queue or a stall */
};

enum wp_processors {
    WP_PROCESSORS_UNKNOWN,
    WP_PROCESSORS_QUIET,
    WP_PROCESSORS_CONTENDED,
    WP_PROCESSORS_EMULATED
};

enum wp_direct_path { WP_DIRECT_PATH_UNKNOWN, WP_DIRECT_PATH_DIRECT, WP_DIRECT_PATH_CACHED };

/* What the figures were measured under. Here 0 is "unknown". */
struct wp_conditions {
    enum wp_processors processors;
    enum wp_direct_path direct_path;
    uint64_t file_bytes; /* the size of the segment that the commits went to */
};

/* What walprobe itself was doing while a commit took its time. */
enum wp_own_work { WP_NO_OWN_WORK, WP_OWN_CHECKPOINT, WP_OWN_SEGMENT };

struct wp_latency {
    struct wp_conditions conditions;
    double duration_s, limit_us; /* from --duration and --max-p99, or 0 */
    char stopped[WP_NAME_MAX];   /* why it ended early, if it did */
    bool broken;                 /* and that was no limit of the user's */
    struct wp_slice whole, slices[WP_MAX_SLICES];
    unsigned slice_count;
    struct wp_slice per_sync; /* each sync counts once here, with the time of its own commit */
    struct wp_traffic traffic;
    bool with_second_file; /* the commits synced all that the engine does */
    double commits_per_s;
    double least_us;                  /* of the quickest sync's commit; 0 if unknown */
    uint64_t checkpoints;             /* that commits met, and that were completed */
    enum wp_own_work longest_met;     /* by the longest commit */
    uint64_t histogram[WP_DOUBLINGS]; /* item N counts the commits of 2^N us up to twice that */
    double tail_us, costs[WP_COSTS];
};

#endif
