/* Images are large files that are nearly all holes. */
#include "disk.h"

static int copy_page(int from, int to, off_t at)
{
    static const char zeros[DISK_PAGE_BYTES];
    char page[DISK_PAGE_BYTES];
    ssize_t count = pread(from, page, sizeof page, at);

    if (count < 0)
        return -errno;
    if (memcmp(page, zeros, (size_t)count) == 0)
        return 0;
    return disk_write_image(to, page, (size_t)count, (size_t)at);
}

int disk_write_image(int image, const char *from, size_t size, size_t at)
{
    ssize_t count = pwrite(image, from, size, (off_t)at);

    if (count < 0)
        return -errno;
    return (size_t)count < size ? -ENOSPC : 0;
}

int disk_copy_image(int from, int to)
{
    struct stat status;
    off_t at = 0;

    if (fstat(from, &status) < 0 || ftruncate(to, 0) < 0 || ftruncate(to, status.st_size) < 0)
        return -errno;
    while ((at = lseek(from, at, SEEK_DATA)) >= 0) {
        int result = copy_page(from, to, at);

        if (result < 0)
            return result;
        at += DISK_PAGE_BYTES;
    }
    return errno == ENXIO ? 0 : -errno;
}
