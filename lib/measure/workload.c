/* How many writes come between two syncs. */
#include "measure.h"
#include "../util/random.h"

struct wp_plan wp_plan_workload(enum wp_workload workload, uint64_t *random)
{
    enum { MIXED_WRITES = 12, FEW = 3 };
    struct wp_plan plan = {1, {1, 0, 0}, 1};

    if (workload == WP_BULK)
        plan = (struct wp_plan){1, {WP_BULK_WRITES, 0, 0}, WP_BULK_WRITES};
    if (workload == WP_LOAD)
        plan = (struct wp_plan){1, {WP_LOAD_WRITES, 0, 0}, WP_LOAD_WRITES};
    if (workload != WP_MIXED)
        return plan;
    /* Two small commits and a larger one. The total is fixed, so that a sample's time does not
     * depend on the draw and the large commits weigh as they do in a server's throughput. */
    plan.commits = WP_MAX_COMMITS;
    plan.total_writes = MIXED_WRITES;
    plan.writes[0] = 1 + (int)wp_random_below(random, FEW - 1);
    plan.writes[1] = 1 + (int)wp_random_below(random, FEW);
    plan.writes[2] = MIXED_WRITES - plan.writes[0] - plan.writes[1];
    wp_random_shuffle(random, plan.writes, plan.commits);
    return plan;
}
