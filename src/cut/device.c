/* The sizes that the disk under a directory states. */
#include "cut.h"

void cut_describe_device(const struct wp_os *os, int dir, struct cut_device *device)
{
    struct wp_mount mount = {.remote = false};
    struct wp_stack stack = {0};
    struct wp_survey survey = {os, &mount, .stack = &stack};

    os->storage->what_lies_under(&survey, dir);
    wp_end_survey(&survey);
    if (stack.count == 0 || os->storage->block_sizes == NULL)
        return;
    WP_SET(device->name, "%s", stack.devices[0].name);
    device->sizes = os->storage->block_sizes(os, device->name);
}
