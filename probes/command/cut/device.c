/* The sizes that the disk under a directory states. Only Linux tells them. */
#include "cut.h"

static uint64_t stated_size(const struct wp_os *os, const char *disk, const char *name)
{
    char path[2 * WP_NAME_MAX];
    char text[WP_NUMBER_MAX];

    WP_SET(path, "/sys/block/%s/queue/%s", disk, name);
    (void)wp_read_text(os, path, text, sizeof text);
    return strtoull(text, NULL, 10);
}

void cut_describe_device(const struct wp_os *os, int dir, struct cut_device *device)
{
    struct wp_mount mount = {.remote = false};
    struct wp_stack stack = {0};
    struct wp_survey survey = {os, &mount, .stack = &stack};

    os->storage->what_lies_under(&survey, dir);
    wp_end_survey(&survey);
    if (stack.count == 0)
        return;
    WP_SET(device->name, "%s", stack.devices[0].name);
    device->logical = stated_size(os, device->name, "logical_block_size");
    device->physical = stated_size(os, device->name, "physical_block_size");
    device->atomic = stated_size(os, device->name, "atomic_write_unit_max_bytes");
}
