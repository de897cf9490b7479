/* What have the disks done? Their counters count every process, so others can only add. */
#include "storage.h"

static void parse_disk_counts(const char *text, struct wp_disk_counts *counts)
{
    enum { SECTORS_WRITTEN = 6, FLUSHES = 15 };
    uint64_t fields[FLUSHES + 1] = {0};
    char *end = NULL;

    for (int field = 0; field <= FLUSHES; field++) {
        fields[field] = strtoull(text, &end, 10);
        *counts =
            (struct wp_disk_counts){512 * fields[SECTORS_WRITTEN], fields[FLUSHES], end != text};
        text = end;
    }
}

bool wp_next_disk(FILE **table, char *name, struct wp_disk_counts *counts)
{
    char line[WP_LINE_MAX];

    if (*table == NULL)
        return false;
    if (fgets(line, sizeof line, *table) == NULL) {
        fclose(*table);
        return false;
    }
    const char *rest = line + strspn(line, " 0123456789");
    wp_next_field(&rest, ' ', name, WP_DISK_NAME_MAX);
    parse_disk_counts(rest != NULL ? rest : "", counts);
    return true;
}

/* From sysfs, or else from /proc. */
static bool read_disk_counts(struct wp_disk *disk)
{
    char text[WP_LINE_MAX];
    bool found = wp_read_text(text, sizeof text, "/sys/block/", disk->name, "/stat")[0] != '\0';
    FILE *table = found ? NULL : fopen("/proc/diskstats", "re");
    struct wp_disk_counts counts;

    parse_disk_counts(text, &disk->counts);
    while (wp_next_disk(&table, text, &counts)) {
        if (wp_is_same(text, disk->name)) {
            disk->counts = counts;
            found = true;
        }
    }
    return found;
}

/* ZFS keeps its data out of the page cache, but counts the commits of its intent log. */
static bool skips_zfs_log(struct wp_storage *storage)
{
    char text[WP_LINE_MAX];
    char *row = strstr(wp_read_text(text, sizeof text, "/proc/spl/kstat/zfs/zil", "", ""),
                       "\nzil_commit_count ");
    uint64_t before = storage->zfs_commits;

    if (row == NULL)
        return false;
    (void)strtoul(strchr(row, ' '), &row, 10); /* the column of its type */
    storage->zfs_commits = strtoull(row, NULL, 10);
    return storage->zfs_commits == before;
}

struct wp_activity wp_poll(struct wp_storage *storage)
{
    struct wp_activity activity = {wp_clock() - storage->time, .is_counted = storage->was_counted};

    activity.waits = wp_thread_usage().waits - storage->waits;
    activity.skips_zfs_log = storage->on_zfs && skips_zfs_log(storage);
    storage->was_counted = storage->count > 0;
    for (int index = 0; index < storage->count; index++) {
        struct wp_disk *disk = &storage->disks[index];
        const struct wp_disk_counts before = disk->counts;
        /* A flush by any path covers a write by any other. A write must count only once. */
        int drive = disk->is_path ? disk->above : index;
        bool counts_bytes = !disk->is_path || storage->disks[drive].counts.bytes == 0;

        storage->was_counted &= read_disk_counts(disk);
        if (disk->counts.flushes > before.flushes)
            activity.flushed |= WP_DISK(drive);
        if (disk->counts.bytes > before.bytes)
            activity.wrote |= WP_DISK(drive);
        if (counts_bytes && storage->disks[drive].above < 0)
            activity.bytes += disk->counts.bytes - before.bytes;
        if ((storage->nearest & WP_DISK(drive)) != 0)
            activity.flushes += disk->counts.flushes - before.flushes;
    }
    if (!activity.is_counted || !storage->was_counted)
        activity = (struct wp_activity){activity.time, activity.waits,
                                        .skips_zfs_log = activity.skips_zfs_log};
    /* Last, since reading the counters takes time, and can make the thread wait too. */
    storage->waits = wp_thread_usage().waits;
    storage->time = wp_clock();
    return activity;
}
