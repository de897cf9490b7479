/* From syncs to transactions. LMDB syncs its pages and then its header; SQLite with a rollback
 * journal syncs four times. Such a program goes through the same steps again and again.
 *
 * Two logs that take turns look like that too, so one of the steps must rewrite the head of a file.
 * Only one transaction at a time can do that. */
#include "learn.h"

/* A new step takes the place of the rarest. */
static struct learn_step *step_for(struct learn_cycle *cycle, struct learn_log *log,
                                   const struct learn_commit *commit)
{
    struct learn_step *rarest = cycle->steps;

    for (struct learn_step *step = cycle->steps; step < cycle->steps + LEARN_MAX_STEPS; step++) {
        if (step->log == log && step->sync == commit->sync && step->is_header == commit->is_header)
            return step;
        if (step->total.count < rarest->total.count)
            rarest = step;
    }
    *rarest = (struct learn_step){.log = log, .sync = commit->sync, .is_header = commit->is_header};
    return rarest;
}

void learn_count_step(struct learn_cycle *cycle, struct learn_log *log,
                      const struct learn_commit *commit)
{
    struct learn_step *step = step_for(cycle, log, commit);

    step->total.count++;
    step->total.bytes += (double)commit->written;
    step->total.writes += (double)commit->writes;
    step->edges |= commit->edges;
    step->continuing += commit->continues;
    step->at_head += commit->at_head;
    step->direct += commit->direct;
    step->open_seen += commit->open_seen;
    cycle->syncs++;
    for (int back = LEARN_LONGEST_CYCLE; back > 0; back--) {
        cycle->repeats[back] += cycle->recent[back - 1] == step;
        cycle->recent[back - 1] = back > 1 ? cycle->recent[back - 2] : step;
    }
}

/* 0 if the syncs follow no cycle. A log with a checkpoint after every few commits does not. */
static unsigned length_of(const struct learn_cycle *cycle)
{
    if (!learn_is_most((double)(cycle->syncs - cycle->repeats[1]), (double)cycle->syncs))
        return 0;
    for (unsigned length = 2; length <= LEARN_LONGEST_CYCLE; length++)
        if (cycle->syncs >= LEARN_LEAST_COMMITS * length &&
            learn_is_most((double)cycle->repeats[length], (double)(cycle->syncs - length)))
            return length;
    return 0;
}

const struct learn_step *learn_find_cycle(struct learn_cycle *cycle)
{
    unsigned length = length_of(cycle);
    const struct learn_step *largest = NULL;
    bool rewrites_head = false;
    double bytes = 0;

    if (length == 0)
        return NULL;
    for (const struct learn_step *step = cycle->steps; step < cycle->steps + LEARN_MAX_STEPS;
         step++) {
        if (step->log == NULL || 2 * step->total.count * length < (double)cycle->syncs)
            continue;
        rewrites_head |= learn_is_most((double)step->at_head, step->total.count);
        bytes += step->total.bytes;
        if (largest == NULL || step->total.bytes > largest->total.bytes)
            largest = step;
    }
    if (!rewrites_head)
        return NULL;
    /* Checkpoints repeat too, and rewrite the head of the log. */
    if (learn_syncs_rarely(largest->log))
        return NULL;
    cycle->log = largest->log;
    cycle->other_syncs = length - 1;
    cycle->other_bytes =
        (uint64_t)((bytes - largest->total.bytes) / largest->total.count / cycle->other_syncs);
    return largest;
}
