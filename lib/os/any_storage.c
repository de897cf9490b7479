/* What holds for storage on every system. */
#include "os.h"
#include "../util/text.h"

static const char *const memory_filesystems[] = {"tmpfs", "ramfs", "devtmpfs", "rootfs", "mfs"};
/* By prefix. Behind these, a server or daemon decides what a sync means. */
static const char *const remote_filesystems[] = {
    "fuse",   "macfuse", "nfs",      "cifs",   "smb",    "9p",    "ceph", "afs",
    "lustre", "gpfs",    "virtiofs", "vboxsf", "beegfs", "pvfs2", "coda", "hostfs",
};

void wp_know_filesystem(struct wp_mount *mount)
{
    for (size_t i = 0; i < WP_COUNT(memory_filesystems); i++)
        mount->in_memory |= strcmp(mount->type, memory_filesystems[i]) == 0;
    for (size_t i = 0; i < WP_COUNT(remote_filesystems); i++)
        mount->remote |= wp_starts_with(mount->type, remote_filesystems[i]);
}

bool wp_is_copy_on_write(const char *type)
{
    return strcmp(type, "zfs") == 0 || strcmp(type, "apfs") == 0 || strcmp(type, "bcachefs") == 0;
}

const struct wp_device *wp_find_device(const struct wp_stack *stack, const char *name)
{
    for (unsigned i = 0; i < stack->count; i++)
        if (strcmp(stack->devices[i].name, name) == 0)
            return &stack->devices[i];
    return NULL;
}

struct wp_device *wp_add_device(struct wp_stack *stack, const char *name, int above)
{
    struct wp_device *device = stack->devices + stack->count;

    if (wp_find_device(stack, name) != NULL)
        return NULL;
    stack->partial |= stack->count == WP_MAX_DEVICES;
    if (stack->count == WP_MAX_DEVICES)
        return NULL;
    *device = (struct wp_device){.above = above, .watched = true};
    WP_SET(device->name, "%s", name);
    device->under_loop =
        above >= 0 && (stack->devices[above].under_loop || stack->devices[above].is_loop);
    stack->count++;
    return device;
}

void wp_end_survey(struct wp_survey *survey)
{
    while (survey->counter_count > 0)
        wp_close(survey->os, &survey->counter_fds[--survey->counter_count]);
    free(survey->mount_table);
    survey->mount_table = NULL;
}

static void name_filesystem(struct wp_survey *survey, int dir)
{
    struct wp_volume volume;

    if (survey->os->volume(survey->os, dir, &volume) < 0)
        return;
    WP_SET(survey->filesystem, "%s", volume.type);
    WP_SET(survey->mount->type, "%s", volume.type);
    wp_know_filesystem(survey->mount);
    survey->copy_on_write = wp_is_copy_on_write(volume.type);
}

const struct wp_storage_questions wp_portable_storage = {.what_lies_under = name_filesystem};
