/* Does our cgroup, or one above it, limit how fast we may write? */
#include "record.h"

/* Where each version of cgroups keeps such a limit. Every line of these files begins with a
 * device's number. */
static const struct limit_file {
    const char *controller; /* as /proc/self/cgroup names it, before our path */
    const char *root, *name;
} limit_files[] = {
    {"0::", "/sys/fs/cgroup", "/io.max"},
    {":blkio:", "/sys/fs/cgroup/blkio", "/blkio.throttle.write_iops_device"},
    {":blkio:", "/sys/fs/cgroup/blkio", "/blkio.throttle.write_bps_device"},
};

/* The name of the disk of ours that has this NUMBER, such as "8:0"; or NULL. */
static const char *disk_numbered(const struct wp_storage *storage, const char *number)
{
    for (int index = 0; index < storage->count; index++)
        if (number[0] != '\0' &&
            wp_is_same(WP_ATTRIBUTE(storage->disks[index].name, "/dev"), number))
            return storage->disks[index].name;
    return NULL;
}

/* A line is "8:0 20", or "8:0 rbps=max wbps=max riops=max wiops=20". */
static void read_limits(const struct wp_storage *storage, const struct limit_file *file,
                        const char *group, char *to)
{
    char text[WP_PATH_MAX];
    char line[WP_NAME_MAX];
    char word[WP_NAME_MAX];
    const char *lines = wp_read_text(text, sizeof text, file->root, group, file->name);

    while (wp_next_field(&lines, '\n', line, sizeof line)) {
        const char *words = line;
        const char *disk;

        wp_next_field(&words, ' ', word, sizeof word);
        disk = disk_numbered(storage, word);
        while (disk != NULL && wp_next_field(&words, ' ', word, sizeof word))
            if (word[0] != 'r' && strstr(word, "max") == NULL)
                wp_append(to, WP_LINE_MAX, "%s%s on %s, in %s%s%s", to[0] != '\0' ? "; " : "", word,
                          disk, file->root, group, file->name);
    }
}

void wp_find_io_limit(const struct wp_storage *storage, char *to)
{
    char groups[WP_PATH_MAX];

    to[0] = '\0';
    wp_read_text(groups, sizeof groups, "/proc/self/cgroup", "", "");
    for (size_t i = 0; i < WP_COUNT(limit_files); i++) {
        const char *ours = strstr(groups, limit_files[i].controller);
        char group[WP_LINE_MAX];

        if (ours == NULL)
            continue;
        ours += strlen(limit_files[i].controller);
        wp_next_field(&ours, '\n', group, sizeof group);
        if (!wp_is_same(group, "/"))
            WP_ADD(group, "/");
        for (char *slash = strrchr(group, '/'); slash != NULL; slash = strrchr(group, '/')) {
            *slash = '\0';
            read_limits(storage, &limit_files[i], group, to);
        }
    }
}
