/* From a workload to the commits of one sample. */
#include "measure.h"
#include "../util/random.h"

/* The smallest block by which filesystems give a file its space. */
enum { FILESYSTEM_BLOCK = 4096 };

/* A sample has every kind of commit, weighted by how often it occurs, so that rare commits count in
 * each. A commit that reaches a new block can cost twice as much as one that does not, so a kind
 * that is smaller than a block is timed both ways. The second way is taken from 1 to 3 times, or a
 * stall that comes at regular intervals could always fall on the commit of least weight. */
static void plan_log(struct wp_plan *plan, const struct wp_settings *settings, uint64_t *random)
{
    uint64_t block = plan->block = WP_MAX(settings->align, FILESYSTEM_BLOCK);

    for (const struct wp_commit *kind = settings->commits; kind->weight > 0; kind++) {
        uint64_t fitting = (block - 1) / kind->bytes;
        uint64_t times = 1 + wp_random_below(random, (unsigned)WP_MAX(1, WP_MIN(fitting, 3)));
        double reaching = fitting > 0 ? (double)kind->bytes / (double)block : 0;

        if (fitting > 0)
            plan->commits[plan->count++] =
                (struct wp_commit){kind->bytes, kind->writes, kind->weight * reaching, true};
        for (uint64_t i = 0; i < times; i++)
            plan->commits[plan->count++] = (struct wp_commit){
                kind->bytes, kind->writes, kind->weight * (1 - reaching) / (double)times, false};
    }
}

static void plan_blocks(struct wp_plan *plan, const struct wp_workload *row, uint64_t block_size,
                        uint64_t *random)
{
    int writes[WP_MAX_SMALL_COMMITS + 1];
    int rest = (int)row->writes;

    for (; plan->count < WP_MAX_SMALL_COMMITS && row->small_commits[plan->count] > 0; plan->count++)
        rest -= writes[plan->count] =
            1 + (int)wp_random_below(random, row->small_commits[plan->count]);
    writes[plan->count++] = rest;
    wp_random_shuffle(random, writes, plan->count);
    for (unsigned i = 0; i < plan->count; i++)
        plan->commits[i] = (struct wp_commit){(unsigned)writes[i] * block_size +
                                                  (uint64_t)row->files * row->file_size,
                                              (unsigned)writes[i], 1, false};
}

struct wp_plan wp_draw_plan(const struct wp_settings *settings, int workload, uint64_t *random)
{
    struct wp_plan plan = {0};
    double weighted = 0;
    double weights = 0;
    double squares = 0;

    if (workload == WP_LOG)
        plan_log(&plan, settings, random);
    else
        plan_blocks(&plan, wp_workload(workload), settings->block_size, random);
    for (const struct wp_commit *commit = plan.commits; commit < plan.commits + plan.count;
         commit++) {
        plan.most_bytes += commit->reaches_block ? plan.block : commit->bytes;
        weighted += commit->weight * (double)commit->bytes;
        weights += commit->weight;
        squares += commit->weight * commit->weight;
    }
    plan.mean_bytes = (uint64_t)(weighted / weights + 0.5);
    plan.worth = WP_MAX(weights * weights / squares, wp_workload(workload)->files);
    return plan;
}
