/* From the options to a plan that can pass, in the space that there is. */
#include "cut.h"

#include <time.h>
#include <unistd.h>

static uint64_t round_up(uint64_t size, uint64_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* Never a method that a probe chose: that would steer round the very one that is broken. */
static int method_to_test(const struct wp_settings *settings, int choice)
{
    const struct wp_preference *preference = &settings->preferences[choice];

    return preference->pinned != 0 ? preference->pinned : preference->default_method;
}

static uint64_t new_run(void)
{
    struct timespec now = {0, 0};
    char seed[WP_NAME_MAX];

    clock_gettime(CLOCK_REALTIME, &now);
    WP_SET(seed, "%lld %ld %ld", (long long)now.tv_sec, now.tv_nsec, (long)getpid());
    return cut_checksum(seed, strlen(seed)) | 1;
}

static uint64_t largest_commit(const struct cut_plan *plan)
{
    uint64_t largest = 1;

    for (const struct wp_commit *kind = plan->commits; kind->weight > 0; kind++)
        largest = WP_MAX(largest, kind->bytes);
    return largest;
}

/* Enough segments are kept for ample commits, even while the newest is empty. */
static void set_segment_size(struct cut_plan *plan, uint64_t size)
{
    uint64_t commits_each;
    uint64_t full_segments;

    plan->segment_size = WP_MAX(size / plan->align, 1) * plan->align;
    commits_each = WP_MAX(plan->segment_size / largest_commit(plan), 1);
    full_segments = round_up(CUT_AMPLE_COMMITS, commits_each) / commits_each;
    plan->live_segments = WP_MAX(full_segments + 1, CUT_LEAST_LIVE_SEGMENTS);
}

struct cut_plan cut_make_plan(const struct wp_settings *settings)
{
    struct cut_plan plan = {.run = new_run(),
                            .sync = method_to_test(settings, WALPROBE_CHOICE_SYNC),
                            .prealloc = method_to_test(settings, WALPROBE_CHOICE_PREALLOC),
                            .write = method_to_test(settings, WALPROBE_CHOICE_WRITE),
                            .recycling = settings->workload == WP_LOG ? CUT_NEVER : CUT_EVERY_OTHER,
                            .align = WP_MIN(settings->align, CUT_MOST_SEGMENT_BYTES)};

    memcpy(plan.commits, settings->commits, sizeof plan.commits);
    plan.commits[0].bytes = WP_MIN(plan.commits[0].bytes, 64 * WP_MIB);
    if (settings->recycled || plan.prealloc == WALPROBE_PREALLOC_RECYCLE)
        plan.recycling = CUT_ALWAYS;
    if (plan.write == WALPROBE_WRITE_DIRECT && settings->workload == WP_LOG)
        plan.align = round_up(plan.align, CUT_PAGE_BYTES);
    set_segment_size(&plan, WP_MIN(settings->segment_size, CUT_MOST_SEGMENT_BYTES));
    return plan;
}

/* The commits begin a block, stay within it, run on from it into the next, and span many. The last
 * direct one has whole blocks, since only those take a filesystem's quickest path. Where writes are
 * in flight together, the third has two, which meet within a new block. Elsewhere the sync of a
 * second write would make up for the first. */
void cut_plan_sequence(struct cut_plan *plan, uint64_t sector)
{
    static const struct wp_commit buffered[] = {
        {100, 1, 1}, {300, 1, 1}, {4096, 1, 1}, {48 * WP_KIB, 2, 1}};
    static const struct wp_commit direct[] = {
        {512, 1, 1}, {512, 1, 1}, {7168, 1, 1}, {48 * WP_KIB, 2, 1}};
    bool is_direct = plan->write == WALPROBE_WRITE_DIRECT;

    plan->run = new_run();
    plan->prealloc = WALPROBE_PREALLOC_NONE;
    plan->recycling = plan->naming == CUT_RECYCLE ? CUT_ALWAYS : CUT_NEVER;
    plan->align = is_direct ? sector : 1;
    plan->segment_size = 96 * WP_KIB;
    plan->live_segments = CUT_AMPLE_COMMITS / CUT_SEQUENCE_COMMITS + 1;
    memset(plan->commits, 0, sizeof plan->commits);
    for (int i = 0; i < CUT_SEQUENCE_COMMITS; i++) {
        plan->commits[i] = is_direct ? direct[i] : buffered[i];
        plan->commits[i].bytes = round_up(plan->commits[i].bytes, plan->align);
    }
    if (cut_is_queued(plan))
        plan->commits[2].writes = 2;
}

/* A new segment is made before the oldest goes. The directory, the plan and the control take a few
 * pages more. */
uint64_t cut_space_needed(const struct cut_plan *plan)
{
    uint64_t segment = round_up(plan->segment_size, CUT_PAGE_BYTES);

    return (plan->live_segments + 1) * segment + UINT64_C(8) * CUT_PAGE_BYTES;
}

bool cut_fit_plan(struct cut_plan *plan, uint64_t room)
{
    uint64_t least = round_up(largest_commit(plan), plan->align);
    struct cut_plan smaller = *plan;

    while (cut_space_needed(&smaller) > room) {
        if (cut_is_sequence(plan) || smaller.segment_size / 2 < least)
            return false;
        set_segment_size(&smaller, smaller.segment_size / 2);
    }
    *plan = smaller;
    return true;
}
