/* The methods themselves. The library's hosts call this code too, so they get what was timed. */
#include "settings.h"

int wp_sync_open_flags(int method)
{
    if (method == WP_OPEN_DATASYNC)
        return O_DSYNC;
    return method == WP_OPEN_SYNC ? O_SYNC : 0;
}

int wp_sync(int fd, int method)
{
    if (method == WP_FDATASYNC)
        return wp_result(fdatasync(fd));
    if (method == WP_FSYNC)
        return wp_result(fsync(fd));
    return method == WP_FSYNC_WRITETHROUGH ? wp_full_fsync(fd) : 0;
}

int wp_sync_fully(int fd)
{
#if FDISKSYNC
    /* NetBSD gives EBADF unless FD is open for writing. */
    if (fsync_range(fd, FFILESYNC | FDISKSYNC, 0, 0) == 0)
        return 0;
    if (errno != EBADF && !wp_error_is_refusal(-errno))
        return -errno;
#endif
    int result = wp_sync(fd, WP_FULL_SYNC);

    /* Only after a refusal: after an I/O error, fsync could report success for lost data. */
    if (WP_HAS_F_FULLFSYNC && wp_error_is_refusal(result))
        return wp_sync(fd, WP_FSYNC);
    return result;
}

static int write_zeros(int fd, uint64_t at, uint64_t size)
{
    size_t step = (size_t)WP_MIN(size - at, 256 * WP_KIB);
    void *zeros = NULL;
    int result = -posix_memalign(&zeros, 64 * WP_KIB, step);

    if (result == 0)
        memset(zeros, 0, step);
    while (at < size && (result >= 0 || result == -EINTR)) {
        result = wp_result(pwrite(fd, zeros, (size_t)WP_MIN(size - at, step), (off_t)at));
        at += (uint64_t)WP_MAX(result, 0);
        if (result == 0)
            result = -ENOSPC;
    }
    free(zeros);
    return WP_MIN(result, 0);
}

int wp_allocate(int fd, uint64_t at, uint64_t size, int method)
{
    enum { WRITE_ZEROES = 0x80 }; /* of fallocate, from Linux 6.17 */

    if (wp_method_is(WP_PREALLOC, method, WP_WRITES))
        return write_zeros(fd, at, size);
    if (!wp_method_is(WP_PREALLOC, method, WP_RESERVES))
        return method == WP_SPARSE ? wp_result(ftruncate(fd, (off_t)size)) : 0;
    if (method == WP_RESERVE && !WP_HAS_LINUX)
        return -posix_fallocate(fd, (off_t)at, (off_t)(size - at));
    /* This passes glibc by, which would write a byte to each block if the kernel refused. */
    return WP_ON_LINUX(
        fallocate(fd, method == WP_RESERVE ? 0 : WRITE_ZEROES, (off_t)at, (off_t)(size - at)));
}
