/* Whole transfers on top of the table. */
#include "os.h"

/* A call that is interrupted this often in a row will never get through. */
enum { IO_MAX_INTERRUPTS = 1000 };

int wp_write_all(const struct wp_os *os, int fd, const void *from, size_t size, uint64_t at)
{
    size_t done = 0;

    for (int interrupts = 0; done < size;) {
        int count =
            os->write_at(os, fd, (const char *)from + done, WP_MIN(size - done, WP_GIB), at + done);

        if (count == -EINTR && ++interrupts < IO_MAX_INTERRUPTS)
            continue;
        if (count <= 0)
            return count < 0 ? count : -ENOSPC;
        done += (size_t)count;
        interrupts = 0;
    }
    return 0;
}

int wp_read_all(const struct wp_os *os, int fd, void *to, size_t size, uint64_t at)
{
    size_t done = 0;

    for (int interrupts = 0; done < size;) {
        int count = os->read_at(os, fd, (char *)to + done, size - done, at + done);

        if (count == -EINTR && ++interrupts < IO_MAX_INTERRUPTS)
            continue;
        if (count < 0)
            return count;
        if (count == 0)
            break;
        done += (size_t)count;
    }
    return (int)done;
}

int wp_read_text(const struct wp_os *os, const char *path, char *to, size_t size)
{
    int fd = os->open_path(os, path, O_RDONLY);
    int count = fd < 0 ? fd : wp_read_all(os, fd, to, size - 1, 0);

    wp_close(os, &fd);
    if (count > 0 && to[count - 1] == '\n')
        count--;
    to[count > 0 ? count : 0] = '\0';
    return count < 0 ? count : 0;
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
