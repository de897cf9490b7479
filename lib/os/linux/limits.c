/* Does our cgroup, or one above it, limit how fast we may write? */
#include "linux.h"

/* Where each version of cgroups keeps such a limit. Every line of these files begins with a
 * device's number. */
static const struct limit_file {
    const char *controller; /* as /proc/self/cgroup names it, before our path */
    const char *root, *name;
} limit_files[] = {
    {"0::", "/sys/fs/cgroup", "io.max"},
    {":blkio:", "/sys/fs/cgroup/blkio", "blkio.throttle.write_iops_device"},
    {":blkio:", "/sys/fs/cgroup/blkio", "blkio.throttle.write_bps_device"},
};

/* The name of the device of our stack that has this NUMBER, such as "8:0"; or NULL. */
static const char *device_numbered(const struct wp_survey *survey, const char *number)
{
    for (unsigned i = 0; i < survey->stack->count; i++) {
        char path[WP_NAME_MAX];
        char ours[WP_NAME_MAX];

        WP_SET(path, "/sys/block/%s/dev", survey->stack->devices[i].name);
        if (wp_read_text(survey->os, path, ours, sizeof ours) == 0 && strcmp(ours, number) == 0)
            return survey->stack->devices[i].name;
    }
    return NULL;
}

/* LINE is "8:0 20", or "8:0 rbps=max wbps=max riops=max wiops=20". */
static void note_limits(struct wp_survey *survey, const char *line, const char *path)
{
    char word[WP_NAME_MAX];
    const char *device;

    wp_next_field(&line, ' ', word, sizeof word);
    device = device_numbered(survey, word);
    while (device != NULL && wp_next_field(&line, ' ', word, sizeof word))
        if (word[0] != 'r' && strstr(word, "max") == NULL)
            WP_ADD(survey->io_limit, "%s%s on %s, in %s", survey->io_limit[0] != '\0' ? "; " : "",
                   word, device, path);
}

static void read_limits(struct wp_survey *survey, const struct limit_file *file, const char *group)
{
    char path[WP_PATH_MAX];
    char line[WP_NAME_MAX];
    char *text;

    WP_SET(path, "%s%s/%s", file->root, group, file->name);
    text = wp_read_file(survey->os, path);
    for (const char *rest = text; wp_next_field(&rest, '\n', line, sizeof line);)
        note_limits(survey, line, path);
    free(text);
}

void wp_find_io_limit(struct wp_survey *survey)
{
    char *groups = wp_read_file(survey->os, "/proc/self/cgroup");

    for (size_t i = 0; groups != NULL && i < WP_COUNT(limit_files); i++) {
        const char *ours = strstr(groups, limit_files[i].controller);
        char group[WP_LINE_MAX];

        if (ours == NULL)
            continue;
        ours += strlen(limit_files[i].controller);
        wp_next_field(&ours, '\n', group, sizeof group);
        if (strcmp(group, "/") != 0)
            WP_ADD(group, "/");
        for (char *slash; (slash = strrchr(group, '/')) != NULL;) {
            *slash = '\0';
            read_limits(survey, &limit_files[i], group);
        }
    }
    free(groups);
}
