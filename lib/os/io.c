/* The result of a call, and whole transfers on top of the table. */
#include "os.h"
#include "../util/text.h"

int wp_os_result(long result)
{
    if (result >= 0)
        return (int)result;
    return errno > 0 ? -errno : -EIO;
}

/* A call that is interrupted a thousand times in a row will never get through. */
bool wp_os_may_repeat(enum wp_call call, int tries)
{
    return tries < 1000 && call != WP_CALL_close && call != WP_CALL_list &&
           call != WP_CALL_sync_all && call != WP_CALL_sync_data && call != WP_CALL_sync_through &&
           call != WP_CALL_sync_volume && call != WP_CALL_sync_in_kernel;
}

int wp_write_all(const struct wp_os *os, int fd, const void *from, size_t size, uint64_t at)
{
    for (size_t done = 0; done < size;) {
        const char *next = (const char *)from + done;
        size_t part = (size_t)WP_MIN(size - done, WP_GIB);
        int count = at == WP_AT_OFFSET ? os->write_next(os, fd, next, part)
                                       : os->write_at(os, fd, next, part, at + done);

        if (count <= 0)
            return count < 0 ? count : -ENOSPC;
        done += (size_t)count;
    }
    return 0;
}

int wp_read_all(const struct wp_os *os, int fd, void *to, size_t size, uint64_t at)
{
    size_t done = 0;
    int count = 0;

    while (done < size &&
           (count = os->read_at(os, fd, (char *)to + done, size - done, at + done)) > 0)
        done += (size_t)count;
    return count < 0 ? count : (int)done;
}

int wp_stat_afresh(const struct wp_os *os, int fd, struct wp_stat *out)
{
    (void)os->refresh(os, fd);
    return os->stat_fd(os, fd, out);
}

void wp_close(const struct wp_os *os, int *fd)
{
    if (*fd >= 0)
        (void)os->close(os, *fd);
    *fd = -1;
}

int wp_close_after(const struct wp_os *os, int fd, int result)
{
    int closed = fd >= 0 ? os->close(os, fd) : 0;

    return result >= 0 && closed < 0 ? closed : result;
}

void *wp_aligned(size_t size)
{
    void *memory = NULL;

    if (posix_memalign(&memory, 64 * WP_KIB, size) != 0)
        return NULL;
    return memset(memory, 0, size);
}
