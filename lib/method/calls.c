#include "calls.h"

#include <sys/file.h>

#ifndef SYS_statx
#define SYS_statx (-1)
#endif

int wp_open_at(int dir, const char *name, int flags, unsigned mode)
{
    int fd;

    WP_RETRY(fd, openat(dir, name, flags | O_CLOEXEC, mode));
    return fd;
}

int wp_close_after(int fd, int result)
{
    int closed = fd >= 0 ? wp_result(close(fd)) : 0;

    return result >= 0 && closed < 0 ? closed : result;
}

struct wp_statx wp_statx(int fd, int flags, unsigned wanted)
{
    struct wp_statx status = {0};

    (void)WP_ON_LINUX(syscall(SYS_statx, fd, "", AT_EMPTY_PATH | flags, wanted, &status));
    return status;
}

int wp_stat_at(int dir, const char *name, int flags, struct stat *status)
{
    enum { FORCE_SYNC = 0x2000 };
    int result;

    if (name == NULL)
        (void)wp_statx(dir, FORCE_SYNC, WP_STATX_BASICS);
    WP_RETRY(result, name == NULL ? fstat(dir, status) : fstatat(dir, name, status, flags));
    return result;
}

int wp_remove_at(int dir, const char *name)
{
    int result;

    WP_RETRY(result, unlinkat(dir, name, 0));
    return result;
}

int wp_set_size(int fd, uint64_t size)
{
    int result;

    WP_RETRY(result, ftruncate(fd, (off_t)size));
    return result;
}

/* The lock is flock's, since a POSIX lock would not tell two threads of one process apart. */
int wp_try_lock(int fd)
{
    int result;

    WP_RETRY(result, flock(fd, LOCK_EX | LOCK_NB));
    return result;
}

int wp_write_all(int fd, const void *from, size_t size, uint64_t at)
{
    for (size_t done = 0; done < size;) {
        const char *next = (const char *)from + done;
        size_t part = (size_t)WP_MIN(size - done, WP_GIB);
        int count;

        WP_RETRY(count, at == WP_AT_OFFSET ? write(fd, next, part)
                                           : pwrite(fd, next, part, (off_t)(at + done)));
        if (count <= 0)
            return count < 0 ? count : -ENOSPC;
        done += (size_t)count;
    }
    return 0;
}
