#include "workloads.h"

static const struct wp_workload workload_table[WP_WORKLOADS_END] = {
    [WP_COMMIT] = {.name = "commit",
                   .nameable = true,
                   .writes = 1,
                   .rounds = {5, 100, 128},
                   .roles = {WP_GUARDS, WP_GUARDS}},
    /* Its total is fixed, so that a sample's time does not depend on the draw. */
    [WP_MIXED] = {.name = "mixed",
                  .nameable = true,
                  .writes = 12,
                  .small_commits = {2, 3},
                  .rounds = {1, 12, 48},
                  .roles = {WP_DECIDES, WP_DECIDES}},
    [WP_BULK] = {.name = "bulk",
                 .nameable = true,
                 .writes = 32,
                 .rounds = {1, 5, 24},
                 .roles = {WP_GUARDS, WP_GUARDS}},
    /* A server that loads data syncs far more rarely than "bulk" does, which favours a sync call
     * over an open flag, and a segment that is quick to create. Its 17 rounds are the fewest in
     * which a challenger can win though a stall cost it one. */
    [WP_LOAD] = {.name = "load",
                 .writes = 512,
                 .rounds = {1, 0, 17},
                 .roles = {WP_GUARDS, WP_DECIDES},
                 .comes_with = WP_BULK,
                 .makes_segment = true},
    /* It takes its commits from the settings. */
    [WP_LOG] = {.name = "log",
                .rounds = {5, 100, 128},
                .roles = {WP_DECIDES, WP_DECIDES},
                .comes_with = WP_LOG},
    /* The deciding workload again, beside background writes. */
    [WP_LOADED] = {.name = "loaded", .rounds = {5, 12, 64}},
    [WP_TREE] = {.name = "tree",
                 .files = 32,
                 .file_size = 24 * 1024,
                 .rounds = {1, 3, 12},
                 .roles[WP_TREES] = WP_DECIDES},
    /* These two only label timings. */
    [WP_CREATE] = {.name = "create"},
    [WP_SWEEP] = {.name = "sweep"},
};

const struct wp_workload *wp_workload(int workload)
{
    return &workload_table[workload];
}
