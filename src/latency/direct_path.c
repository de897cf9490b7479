/* Does a direct write go through the page cache after all?
 *
 * A filesystem that falls back copies the data into the cache, writes it out and drops the page,
 * which leaves no trace. But it cannot drop a page that is mapped, whereas a true direct write
 * unmaps and evicts it. */
#include "conditions.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

const char *const wp_direct_path_words[] = {"unknown", "direct", "cached", NULL};

#ifdef __linux__
/* 1 or 0, or negative if unknown. */
static int is_cached(void *map, size_t size)
{
    unsigned char resident = 0;

    if (mincore(map, size, &resident) < 0)
        return -1;
    return resident & 1;
}

static enum wp_direct_path write_under_mapping(int fd, const void *page, size_t size)
{
    void *map = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
    int cached = -1;

    if (map == MAP_FAILED)
        return WP_DIRECT_PATH_UNKNOWN;
    /* With DAX there is no cache, yet a page looks resident for as long as it is mapped. */
    if (is_cached(map, size) == 1 && pwrite(fd, page, size, 0) == (ssize_t)size &&
        madvise(map, size, MADV_DONTNEED) == 0)
        cached = is_cached(map, size);
    munmap(map, size);
    if (cached < 0)
        return WP_DIRECT_PATH_UNKNOWN;
    return cached ? WP_DIRECT_PATH_CACHED : WP_DIRECT_PATH_DIRECT;
}

static enum wp_direct_path try_direct_write(int dir)
{
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    enum wp_direct_path path = WP_DIRECT_PATH_UNKNOWN;
    int fd = openat(dir, ".", O_TMPFILE | O_RDWR | O_DIRECT, 0600);
    void *page = NULL;

    if (fd < 0)
        return path;
    if (posix_memalign(&page, size, size) == 0) {
        memset(page, 'd', size);
        if (pwrite(fd, page, size, 0) == (ssize_t)size)
            path = write_under_mapping(fd, page, size);
    }
    free(page);
    close(fd);
    return path;
}
#else
static enum wp_direct_path try_direct_write(int dir)
{
    (void)dir;
    return WP_DIRECT_PATH_UNKNOWN;
}
#endif

/* Another filesystem might use the cache only because the page is mapped. */
static bool evicts_mapped_pages(const char *filesystem)
{
    return strcmp(filesystem, "ext4") == 0 || strcmp(filesystem, "xfs") == 0 ||
           strcmp(filesystem, "btrfs") == 0;
}

bool wp_writes_directly(const struct wp_report *report)
{
    for (unsigned i = 0; i < report->timing_count; i++)
        if (report->timings[i].choice == WALPROBE_CHOICE_WRITE)
            return true;
    return report->choices[WALPROBE_CHOICE_WRITE].value == WALPROBE_WRITE_DIRECT;
}

enum wp_direct_path wp_find_direct_path(int dir, const struct wp_report *report)
{
    if (!wp_writes_directly(report) || !evicts_mapped_pages(report->system.filesystem))
        return WP_DIRECT_PATH_UNKNOWN;
    return try_direct_write(dir);
}

void wp_warn_of_direct_path(struct wp_report *report)
{
    const char *cure = "";

    if (report->latency.conditions.direct_path != WP_DIRECT_PATH_CACHED)
        return;
    if (strcmp(report->system.filesystem, "btrfs") == 0)
        cure = "; btrfs does that for files with checksums, which chattr +C on the directory "
               "turns off for new files";
    wp_remark(&report->warnings,
              "O_DIRECT is not direct here: the data is copied through the page cache%s", cure);
}
