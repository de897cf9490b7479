/* Loop devices that clear themselves. */
#include "disk.h"

#include <fcntl.h>
#include <linux/loop.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Another program may take the free device first. */
enum { MOST_TRIES = 64 };

static int attach_to_free(int control, int file, char *device)
{
    struct loop_config config = {.fd = (uint32_t)file, .info.lo_flags = LO_FLAGS_AUTOCLEAR};
    int number = ioctl(control, LOOP_CTL_GET_FREE);
    int error;
    int loop;

    if (number < 0)
        return -errno;
    wp_format(device, WP_NAME_MAX, "/dev/loop%d", number);
    loop = open(device, O_RDWR | O_CLOEXEC);
    if (loop < 0)
        return -errno;
    if (ioctl(loop, LOOP_CONFIGURE, &config) == 0)
        return loop;
    error = -errno;
    close(loop);
    return error;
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
