/* Making a commit durable. */
#include "method.h"

int wp_sync_open_flags(const struct wp_os *os, int method)
{
    const struct wp_method *row = wp_method(WALPROBE_CHOICE_SYNC, method);

    if (row == NULL)
        return -EINVAL;
    if (!wp_method_exists(&os->traits, row))
        return -ENOSYS;
    if (method == WALPROBE_SYNC_OPEN_DATASYNC)
        return os->traits.o_dsync;
    return method == WALPROBE_SYNC_OPEN_SYNC ? os->traits.o_sync : 0;
}

int wp_sync(const struct wp_os *os, int fd, int method)
{
    switch (method) {
    case WALPROBE_SYNC_FDATASYNC:
        return os->sync_data(os, fd);
    case WALPROBE_SYNC_FSYNC:
        return os->sync_all(os, fd);
    case WALPROBE_SYNC_FSYNC_WRITETHROUGH:
        return os->sync_through(os, fd);
    case WALPROBE_SYNC_OPEN_DATASYNC:
    case WALPROBE_SYNC_OPEN_SYNC:
        return 0; /* each write has synced itself */
    default:
        return -EINVAL;
    }
}

int wp_full_sync_method(const struct wp_os *os)
{
    return os->traits.has_full_fsync ? WALPROBE_SYNC_FSYNC_WRITETHROUGH : WALPROBE_SYNC_FSYNC;
}

int wp_sync_fully(const struct wp_os *os, int fd)
{
    return wp_sync(os, fd, wp_full_sync_method(os));
}
