/* Loop devices that clear themselves. */
#include "disk.h"

#include <fcntl.h>
#include <linux/loop.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Another program may take the free device first. */
enum { MOST_TRIES = 64 };

/* Setting it up takes a writable descriptor, but some kernels refuse to mount a device that has
 * one. */
static int attach_to_free(int control, int file, char *device)
{
    struct loop_config config = {.fd = (uint32_t)file, .info.lo_flags = LO_FLAGS_AUTOCLEAR};
    int number = ioctl(control, LOOP_CTL_GET_FREE);
    int writable;
    int result;

    if (number < 0)
        return -errno;
    wp_format(device, WP_NAME_MAX, "/dev/loop%d", number);
    writable = open(device, O_RDWR | O_CLOEXEC);
    if (writable < 0)
        return -errno;
    result = ioctl(writable, LOOP_CONFIGURE, &config);
    if (result == 0)
        result = open(device, O_RDONLY | O_CLOEXEC);
    if (result < 0)
        result = -errno;
    close(writable);
    return result;
}

static int attach_file(int file, char *device)
{
    int control = open("/dev/loop-control", O_RDWR | O_CLOEXEC);
    int result = -EBUSY;

    if (control < 0)
        return -errno;
    for (int i = 0; i < MOST_TRIES && result == -EBUSY; i++)
        result = attach_to_free(control, file, device);
    close(control);
    return result;
}

int disk_attach_loop(const char *path, char *device)
{
    int file = open(path, O_RDWR | O_CLOEXEC);
    int result;

    if (file < 0)
        return -errno;
    result = attach_file(file, device);
    close(file);
    return result;
}
