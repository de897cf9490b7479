/* The devices' counters, from sysfs or else from /proc/diskstats. */
#include "linux.h"

/* Reads a device's stat file, or with a NAME of WP_NAME_MAX bytes, a line of /proc/diskstats. */
static const char *parse_disk_counts(const char *text, char *name, struct wp_disk_counts *counts)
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

static bool read_disk_counts(const struct wp_survey *survey, unsigned index, const char *diskstats,
                             struct wp_disk_counts *counts)
{
    char text[WP_LINE_MAX];
    int length;

    for (const char *line = diskstats; line != NULL; line = wp_next_line(line))
        if (strcmp(parse_disk_counts(line, text, counts), survey->stack->devices[index].name) == 0)
            return true;
    if (index >= survey->counter_count)
        return false;
    length = survey->os->read_at(survey->os, survey->counter_fds[index], text, sizeof text, 0);
    if (length > 0 && text[length - 1] == '\n')
        parse_disk_counts(text, NULL, counts);
    return length > 0 && text[length - 1] == '\n';
}

void wp_open_counters(struct wp_survey *survey, unsigned index)
{
    struct wp_device *device = &survey->stack->devices[index];
    struct wp_disk_counts counts;
    char path[WP_NAME_MAX];

    WP_SET(path, "/sys/block/%s/stat", device->name);
    while (survey->counter_count <= index)
        survey->counter_fds[survey->counter_count++] = -1;
    survey->counter_fds[index] = survey->os->open_path(survey->os, path, O_RDONLY);
    if (device->counts_flushes)
        device->counts_flushes =
            read_disk_counts(survey, index, NULL, &counts) && counts.has_flushes;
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

/* Paths lead to one disk, so a flush by any of them covers a write by any other. A write may be
 * counted on its path, at the HEAD, or at both, and must count once. */
static void merge_paths(const struct wp_stack *stack, int head, struct wp_counters *counters)
{
    struct wp_disk_counts *merged = &counters->disks[head];
    uint64_t path_sectors = 0;

    for (unsigned i = 0; i < stack->count; i++) {
        if (stack->devices[i].above != head)
            continue;
        path_sectors += counters->disks[i].sectors;
        merged->flushes += counters->disks[i].flushes;
    }
    if (merged->sectors == 0)
        merged->sectors = path_sectors;
}

void wp_read_disk_counters(const struct wp_survey *survey, struct wp_counters *counters)
{
    const struct wp_stack *stack = survey->stack;
    char *diskstats = stack->undescribed ? wp_read_file(survey->os, "/proc/diskstats") : NULL;

    counters->valid = stack->count > 0;
    counters->has_zfs_commits =
        stack->on_zfs && read_zfs_commits(survey->os, &counters->zfs_commits);
    for (unsigned i = 0; i < stack->count; i++) {
        const struct wp_device *device = &stack->devices[i];
        struct wp_disk_counts *counts = &counters->disks[i];

        *counts = (struct wp_disk_counts){0, 0, false};
        if (device->cache != WP_CACHE_MEMORY && !read_disk_counts(survey, i, diskstats, counts))
            counters->valid = false;
    }
    for (unsigned i = 0; i < stack->count; i++)
        if (stack->devices[i].is_multipath)
            merge_paths(stack, (int)i, counters);
    free(diskstats);
}

static enum wp_disk_kind kind_of_disk(const char *name)
{
    if (wp_starts_with(name, "loop"))
        return WP_LOOP_DEVICE;
    if (wp_starts_with(name, "dm-") || wp_starts_with(name, "md"))
        return WP_MAPPING;
    return wp_starts_with(name, "zram") ? WP_MEMORY_DISK : WP_PLAIN_DISK;
}

void wp_list_disks(const struct wp_survey *survey, wp_disk_fn *each, void *data)
{
    char *table = wp_read_file(survey->os, "/proc/diskstats");

    for (const char *line = table; line != NULL; line = wp_next_line(line)) {
        struct wp_listed_disk disk;

        disk.kind = kind_of_disk(parse_disk_counts(line, disk.name, &disk.counts));
        each(data, &disk);
    }
    free(table);
}
