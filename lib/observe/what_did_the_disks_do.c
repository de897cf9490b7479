/* What have the disks done so far? Their counters count every process, so others can only add. */
#include "observe.h"

/* Reading the count of waits is no reason to wait, unless a tracer stops us at each system call. */
static void read_own_waits(const struct wp_os *os, struct wp_counters *counters)
{
    uint64_t earlier = 0;
    bool known = os->waits(os, &earlier) == 0 && os->waits(os, &counters->waits) == 0;

    counters->traced = known && counters->waits > earlier;
    if (!known || counters->traced)
        counters->waits = UINT64_MAX;
}

void wp_read_counters(const struct wp_workspace *work, struct wp_counters *counters)
{
    counters->valid = counters->has_zfs_commits = false;
    if (work->os->storage->read_counters != NULL)
        work->os->storage->read_counters(&work->survey, counters);
    /* Last, since reading the devices' counters can make the thread wait too. */
    read_own_waits(work->os, counters);
}

struct wp_activity wp_activity_since(const struct wp_workspace *work,
                                     const struct wp_counters *before)
{
    const struct wp_stack *stack = &work->evidence->stack;
    struct wp_activity activity = {.traced = before->traced};
    struct wp_counters after;

    if (work->os->waits(work->os, &after.waits) == 0 && after.waits > before->waits)
        activity.waits = after.waits - before->waits;
    wp_read_counters(work, &after);
    activity.counted = before->valid && after.valid;
    activity.zfs_counted = before->has_zfs_commits && after.has_zfs_commits;
    activity.zfs_committed = activity.zfs_counted && after.zfs_commits > before->zfs_commits;
    for (unsigned i = 0; activity.counted && i < stack->count; i++) {
        const struct wp_device *device = &stack->devices[i];
        uint64_t sectors = after.disks[i].sectors - before->disks[i].sectors;
        uint64_t flushes = after.disks[i].flushes - before->disks[i].flushes;

        activity.wrote |= (wp_device_set)(sectors > 0) << i;
        activity.flushed |= (wp_device_set)(flushes > 0) << i;
        activity.bytes += device->above < 0 ? 512 * sectors : 0;
        activity.flushes += device->watched && !device->under_loop ? flushes : 0;
    }
    return activity;
}

struct wp_activity wp_watch_idle_disks(const struct wp_workspace *work, int64_t length)
{
    struct wp_counters before;

    wp_read_counters(work, &before);
    before.valid = before.valid && work->os->pause(work->os, length) == 0;
    return wp_activity_since(work, &before);
}
