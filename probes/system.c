/* Linux's structures are declared here, since musl and old sysroots lack them. */
#include "system.h"

#include <glob.h>
#include <sys/resource.h>
#include <time.h>

/* Before 2.17 glibc keeps this in librt, and the probe links with libc alone. */
#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 17
#define clock_gettime(clock, now) syscall(SYS_clock_gettime, clock, now)
#endif

#define WP_FIEMAP _IOWR('f', 11, uint64_t[4])
struct extent_request {
    uint64_t start, length;
    uint32_t flags, found, room, reserved;
    uint64_t extent_start, extent_physical, extent_length, extent_rest[4];
};

int wp_result(long result)
{
    return result >= 0 ? (int)result : -WP_MAX(errno, 1);
}

int64_t wp_clock(void)
{
    struct timespec now = {0, 0};

    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * WP_SECOND + now.tv_nsec;
}

void wp_pause(int64_t time)
{
    struct timespec span = {(time_t)(time / WP_SECOND), (long)(time % WP_SECOND)};

    while (wp_result(nanosleep(&span, &span)) == -EINTR)
        continue;
}

void wp_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

char *wp_read_text(char *to, size_t size, const char *head, const char *name, const char *tail)
{
    char path[WP_LINE_MAX];

    WP_SET(path, "%s%s%s", head, name, tail);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, to, size - 1);
    if (length > 0 && to[length - 1] == '\n')
        length--;
    to[WP_MAX(length, 0)] = '\0';
    wp_close(&fd);
    return to;
}

bool wp_find_path(char *to, const char *head, const char *name, const char *tail)
{
    glob_t paths = {0};

    wp_format(to, WP_LINE_MAX, "%s%s%s", head, name, tail);
    bool found = glob(to, 0, NULL, &paths) == 0;
    if (found)
        wp_format(to, WP_LINE_MAX, "%s", paths.gl_pathv[0]);
    globfree(&paths);
    return found;
}

struct wp_usage wp_thread_usage(void)
{
    struct rusage usage = {.ru_nvcsw = 0};

    (void)WP_ON_LINUX(getrusage(RUSAGE_THREAD, &usage));
    return (struct wp_usage){(uint64_t)usage.ru_oublock * 512, (uint64_t)usage.ru_nvcsw};
}

int wp_is_dirty(int fd, uint64_t at, uint64_t size)
{
    /* The kernel may be newer than its headers. MIPS answers this number with ENOSYS. */
    enum { CACHESTAT = 451, DIRTY = 1, IN_WRITEBACK = 2 };
    uint64_t range[2] = {at, size};
    uint64_t pages[5] = {0};
    int result = WP_ON_LINUX(syscall(CACHESTAT, fd, range, pages, 0));

    return result < 0 ? result : pages[DIRTY] + pages[IN_WRITEBACK] > 0;
}

int wp_is_mapped(int fd, uint64_t size)
{
    for (uint64_t at = 0; at < size;) {
        struct extent_request map = {at, size - at, .room = 1};
        int result = WP_ON_LINUX(syscall(SYS_ioctl, fd, WP_FIEMAP, &map));

        if (result < 0 || map.found == 0 || map.extent_start > at)
            return result;
        at = WP_MAX(at + 1, map.extent_start + map.extent_length);
    }
    return 1;
}

int wp_file_flags(int fd)
{
    int flags[2] = {0, 0}; /* the request says long, but the kernel stores an int */

    (void)WP_ON_LINUX(syscall(SYS_ioctl, fd, _IOR('f', 1, long), flags));
    return flags[0];
}

int wp_write_back(int fd)
{
    /* sync_file_range does nothing through an overlay, but a request for the file's map does. */
    struct extent_request map = {.length = 1, .flags = 1 /* FIEMAP_FLAG_SYNC */};

    if (WP_ON_LINUX(syscall(SYS_ioctl, fd, WP_FIEMAP, &map)) == 0)
        return 0;
    return WP_ON_LINUX(
        sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER));
}

int wp_start_writing(int fd)
{
    int result = WP_ON_LINUX(sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE));

    if (!wp_error_is_refusal(result))
        return result;
    wp_drop_cache(fd);
    return 0;
}
