/* Which disk lies under the filesystem, and what has it done so far? Linux tells through sysfs. */
#include "observe.h"
#include "../util/quantity.h"

enum { STAT_SECTORS_WRITTEN = 7, STAT_FLUSHES = 16, MAX_STACKED_DEVICES = 8 };

struct device_below {
    unsigned count;
    char name[WP_NAME_MAX];
};

static bool attribute_is(const struct wp_os *os, const char *disk, const char *name,
                         const char *wanted)
{
    char path[WP_PATH_MAX];
    char value[WP_NAME_MAX];

    WP_SET(path, "%s/%s", disk, name);
    return wp_read_text(os, path, value, sizeof value) == 0 && strcmp(value, wanted) == 0;
}

static bool has_entry(const struct wp_os *os, const char *disk, const char *name)
{
    char path[WP_PATH_MAX];
    struct wp_stat status;

    WP_SET(path, "%s/%s", disk, name);
    return os->stat_at(os, AT_FDCWD, path, 0, &status) == 0;
}

/* Flushes are counted for whole disks only, so a partition gives way to its parent. */
static bool resolve_disk(const struct wp_os *os, const char *link, char *disk)
{
    if (os->real_path(os, link, disk) < 0 || strchr(disk, '/') == NULL)
        return false;
    if (has_entry(os, disk, "partition"))
        *strrchr(disk, '/') = '\0';
    return true;
}

static int note_device_below(void *data, const char *name)
{
    struct device_below *below = data;

    below->count++;
    WP_SET(below->name, "%s", name);
    return 0;
}

/* Device-mapper and md count no flushes. Follows a mapping that rests on a single device. */
static bool descend(const struct wp_os *os, char *disk)
{
    struct device_below below = {0, ""};
    char path[WP_PATH_MAX];
    char lower[WP_PATH_MAX];
    int dir;

    WP_SET(path, "%s/slaves", disk);
    dir = os->open_path(os, path, O_RDONLY | O_DIRECTORY);
    if (dir < 0 || os->list(os, dir, note_device_below, &below) < 0)
        below.count = 0;
    wp_close(os, &dir);
    WP_ADD(path, "/%s", below.name);
    return below.count == 1 && resolve_disk(os, path, lower) &&
           wp_format(disk, WP_PATH_MAX, "%s", lower);
}

void wp_which_device(struct wp_workspace *work)
{
    const struct wp_os *os = work->os;
    struct wp_system *system = &work->evidence->system;
    struct wp_device *device = &work->evidence->device;
    char path[WP_PATH_MAX];
    char disk[WP_PATH_MAX];

    WP_SET(path, "/sys/dev/block/%u:%u", work->evidence->mount.major, work->evidence->mount.minor);
    if (work->evidence->mount.major == 0 || !resolve_disk(os, path, disk))
        return;
    /* The top of a stack says whether flushes are passed down at all. */
    device->write_through = attribute_is(os, disk, "queue/write_cache", "write through");
    for (int depth = 0; depth < MAX_STACKED_DEVICES && descend(os, disk); depth++) {
        device->stacked = true;
        device->write_through &= attribute_is(os, disk, "queue/write_cache", "write through");
    }
    device->counts_flushes = has_entry(os, disk, "mq");
    WP_SET(system->device, "%s", strrchr(disk, '/') + 1);
    if (device->write_through || attribute_is(os, disk, "queue/write_cache", "write back"))
        WP_SET(system->write_cache, "write %s", device->write_through ? "through" : "back");
    system->rotational = attribute_is(os, disk, "queue/rotational", "1");
    system->fua = attribute_is(os, disk, "queue/fua", "1");
    work->evidence->mount.in_memory |=
        wp_starts_with(system->device, "zram") || wp_starts_with(system->device, "ram");
    WP_SET(path, "%s/stat", disk);
    work->counters_fd = os->open_path(os, path, O_RDONLY);
}

struct wp_counters wp_read_counters(const struct wp_workspace *work)
{
    struct wp_counters counters = {false, false, 0, 0};
    char line[WP_LINE_MAX];
    char field[WP_NUMBER_MAX];
    const char *cursor = line;
    int length = -1;
    int number = 0;

    if (work->counters_fd >= 0)
        length = work->os->read_at(work->os, work->counters_fd, line, sizeof line, 0);
    if (length <= 0 || line[length - 1] != '\n')
        return counters;
    line[length - 1] = '\0';
    while (wp_next_field(&cursor, ' ', field, sizeof field)) {
        if (field[0] == '\0')
            continue;
        if (++number == STAT_SECTORS_WRITTEN)
            counters.valid = wp_parse_count(field, &counters.sectors_written);
        else if (number == STAT_FLUSHES && work->evidence->device.counts_flushes)
            counters.has_flushes = wp_parse_count(field, &counters.flushes);
    }
    return counters;
}
