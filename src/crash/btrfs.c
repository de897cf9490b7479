/* Before Linux 6.2, btrfs remembers a device after it is unmounted, and refuses another device that
 * holds an older state of the same filesystem. */
#include "rig.h"

#include <linux/btrfs.h>
#include <sys/ioctl.h>

/* If this fails and mattered, the next mount fails too, and is reported. */
void crash_forget_btrfs(const struct crash_device *device)
{
    struct btrfs_ioctl_vol_args arguments = {0};
    int control = open("/dev/btrfs-control", O_RDWR | O_CLOEXEC);

    if (control < 0)
        return;
    WP_SET(arguments.name, "%s", device->path);
    ioctl(control, BTRFS_IOC_FORGET_DEV, &arguments);
    close(control);
}
