/* Features of a filesystem that power cuts have shown to lose commits, though the disk is written
 * and flushed. No counter shows that loss, so a sync on one is unverified at best. */
#include "linux.h"

/* ext4 does not list the feature among its options, but counts the fast commits that it makes. */
static bool makes_fast_commits(const struct wp_os *os, const char *volume)
{
    char path[2 * WP_NAME_MAX];
    char text[WP_LINE_MAX];
    const char *second_line;

    WP_SET(path, "/proc/fs/ext4/%s/fc_info", volume);
    (void)wp_read_text(os, path, text, sizeof text);
    second_line = wp_next_line(text);
    return second_line != NULL && strtoul(second_line, NULL, 10) > 0;
}

static const struct {
    struct wp_lossy_feature feature;
    const char *volumes; /* the directory that lists the filesystems which may have it */
    bool (*is_in_use)(const struct wp_os *os, const char *volume);
} lossy_features[] = {
    {{"ext4's fast_commit", "unmount the filesystem and run tune2fs -O ^fast_commit on its device",
      "walprobe crash-test --fs=ext4 --mkfs-options='-O fast_commit'"},
     "/proc/fs/ext4",
     makes_fast_commits},
};

struct feature_search {
    const struct wp_survey *survey;
    size_t row;
};

/* As sda1 is of sda, and nvme0n1p1 of nvme0n1. */
static bool is_on_disk(const char *volume, const char *disk)
{
    size_t length = strlen(disk);
    const char *partition_starts = "123456789";

    if (!wp_starts_with(volume, disk))
        return false;
    if (strchr("0123456789", disk[length - 1]) != NULL)
        partition_starts = "p";
    return volume[length] == '\0' || strchr(partition_starts, volume[length]) != NULL;
}

/* A search finds the disk, but may mistake the partition. */
static bool may_be_ours(const struct wp_stack *stack, const char *volume)
{
    for (unsigned i = 0; i < stack->count; i++) {
        const struct wp_device *device = &stack->devices[i];

        if (strcmp(volume, device->volume) == 0 ||
            (stack->guessed && is_on_disk(volume, device->name)))
            return true;
    }
    return false;
}

static int has_feature(void *data, const char *volume)
{
    const struct feature_search *search = data;

    return may_be_ours(search->survey->stack, volume) &&
           lossy_features[search->row].is_in_use(search->survey->os, volume);
}

void wp_find_lossy_feature(struct wp_survey *survey)
{
    const struct wp_os *os = survey->os;

    for (size_t row = 0; row < WP_COUNT(lossy_features); row++) {
        struct feature_search search = {survey, row};
        int dir = os->open_path(os, lossy_features[row].volumes, O_RDONLY | O_DIRECTORY);

        if (dir >= 0 && os->list(os, dir, has_feature, &search) > 0)
            survey->stack->lossy_feature = &lossy_features[row].feature;
        wp_close(os, &dir);
    }
}
