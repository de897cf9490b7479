/* What have the disks done so far? Their counters count every process, so others can only add. */
#include "observe.h"

const char *wp_parse_disk_counts(const char *text, char *name, struct wp_disk_counts *counts)
{
    enum { SECTORS_WRITTEN = 7, FLUSHES = 16 };
    char *end = NULL;

    if (name != NULL) {
        text += strspn(text, " 0123456789");
        wp_next_field(&text, ' ', name, WP_NAME_MAX);
    }
    *counts = (struct wp_disk_counts){0, 0, false};
    for (int field = 1; text != NULL && *text != '\n' && *text != '\0' && field <= FLUSHES;
         field++, text = end) {
        uint64_t value = strtoull(text, &end, 10);

        counts->sectors = field == SECTORS_WRITTEN ? value : counts->sectors;
        counts->flushes = value;
        counts->has_flushes = field == FLUSHES; /* from Linux 5.5 */
    }
    counts->flushes *= counts->has_flushes;
    return name;
}

static bool read_disk_counts(const struct wp_workspace *work, unsigned index, const char *diskstats,
                             struct wp_disk_counts *counts)
{
    char text[WP_LINE_MAX];
    int length;

    for (const char *line = diskstats; line != NULL; line = wp_next_line(line))
        if (strcmp(wp_parse_disk_counts(line, text, counts),
                   work->evidence->stack.devices[index].name) == 0)
            return true;
    length = work->os->read_at(work->os, work->counter_fds[index], text, sizeof text, 0);
    if (length > 0 && text[length - 1] == '\n')
        wp_parse_disk_counts(text, NULL, counts);
    return length > 0 && text[length - 1] == '\n';
}

void wp_open_counters(struct wp_workspace *work, unsigned index)
{
    struct wp_device *device = &work->evidence->stack.devices[index];
    struct wp_disk_counts counts;
    char path[WP_NAME_MAX];

    WP_SET(path, "/sys/block/%s/stat", device->name);
    work->counter_fds[index] = work->os->open_path(work->os, path, O_RDONLY);
    if (device->counts_flushes)
        device->counts_flushes = read_disk_counts(work, index, NULL, &counts) && counts.has_flushes;
}

/* ZFS keeps its data out of the page cache, but counts the commits of its intent log. */
static bool read_zfs_commits(const struct wp_os *os, uint64_t *commits)
{
    char text[WP_LINE_MAX];
    char *row;

    (void)wp_read_text(os, "/proc/spl/kstat/zfs/zil", text, sizeof text);
    if ((row = strstr(text, "\nzil_commit_count ")) == NULL)
        return false;
    (void)strtoul(row + strlen("\nzil_commit_count "), &row, 10); /* the column of its type */
    *commits = strtoull(row, NULL, 10);
    return true;
}

void wp_read_counters(const struct wp_workspace *work, struct wp_counters *counters)
{
    const struct wp_stack *stack = &work->evidence->stack;
    char *diskstats = stack->without_sysfs ? wp_read_file(work->os, "/proc/diskstats") : NULL;

    counters->valid = stack->count > 0;
    counters->has_zfs_commits = stack->on_zfs && read_zfs_commits(work->os, &counters->zfs_commits);
    for (unsigned i = 0; i < stack->count; i++) {
        const struct wp_device *device = &stack->devices[i];
        struct wp_disk_counts *counts = &counters->disks[i];

        *counts = (struct wp_disk_counts){0, 0, false};
        if (device->cache != WP_CACHE_MEMORY && !read_disk_counts(work, i, diskstats, counts))
            counters->valid = false;
        /* Paths lead to one disk: a flush by any of them covers a write by any other. */
        if (device->above >= 0 && stack->devices[device->above].is_multipath) {
            counters->disks[device->above].sectors += counts->sectors;
            counters->disks[device->above].flushes += counts->flushes;
        }
    }
    free(diskstats);
    /* Last, since reading the devices' counters can make the thread wait too. */
    if (work->os->waits(work->os, &counters->waits) < 0)
        counters->waits = UINT64_MAX;
}

struct wp_activity wp_activity_since(const struct wp_workspace *work,
                                     const struct wp_counters *before)
{
    const struct wp_stack *stack = &work->evidence->stack;
    struct wp_activity activity = {0};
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
