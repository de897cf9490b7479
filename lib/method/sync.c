/* Making a commit durable. */
#include "method.h"

static int call_fdatasync(WP_OS, int fd)
{
    return os->sync_data(os, fd);
}

static int call_fsync(WP_OS, int fd)
{
    return os->sync_all(os, fd);
}

static int call_full_fsync(WP_OS, int fd)
{
    return os->sync_through(os, fd);
}

static const struct {
    enum wp_open_flag flag;
    int (*call)(WP_OS, int fd); /* NULL if each write has synced itself */
} sync_table[WP_SYNC_METHODS + 1] = {
    [WALPROBE_SYNC_FDATASYNC] = {.call = call_fdatasync},
    [WALPROBE_SYNC_FSYNC] = {.call = call_fsync},
    [WALPROBE_SYNC_OPEN_DATASYNC] = {.flag = WP_O_DSYNC},
    [WALPROBE_SYNC_OPEN_SYNC] = {.flag = WP_O_SYNC},
    [WALPROBE_SYNC_FSYNC_WRITETHROUGH] = {.call = call_full_fsync},
};

int wp_sync_open_flags(const struct wp_os *os, int method)
{
    const struct wp_method *row = wp_method(WALPROBE_CHOICE_SYNC, method);

    if (row == NULL)
        return -EINVAL;
    return os->platform.has[row->needs] ? os->platform.flags[sync_table[method].flag] : -ENOSYS;
}

int wp_sync(const struct wp_os *os, int fd, int method)
{
    return sync_table[method].call != NULL ? sync_table[method].call(os, fd) : 0;
}

int wp_sync_fully(const struct wp_os *os, int fd)
{
    int result = os->sync_through(os, fd);

    /* Only a refusal: after an I/O error, fsync could report success for data that is lost. */
    return wp_error_is_refusal(result) ? os->sync_all(os, fd) : result;
}

int wp_start_writing(const struct wp_os *os, int fd)
{
    int result = os->start_writeback(os, fd);

    if (wp_error_is_refusal(result))
        result = os->drop_cache(os, fd);
    return wp_error_is_refusal(result) ? 0 : result;
}
