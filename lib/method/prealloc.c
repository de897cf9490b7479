/* Giving a file its space before the data comes. The core makes the call; here it is checked, and
 * zeros are written where it is refused or does nothing.
 *
 * A draft is ours alone. Any other file is "shared": a second thread may grow it and commit to the
 * new part at any moment. So there we neither write zeros at an offset nor truncate, if Linux lets
 * us do without. */
#include "method.h"

#include <sys/resource.h>
#include <sys/uio.h>

#ifndef SYS_pwritev2
#define SYS_pwritev2 (-1)
#endif

/* macOS has no posix_fallocate. Its own call may give less than was asked, and sets no size. */
static int allocate(int fd, uint64_t at, uint64_t size, int method)
{
    int result;

#ifdef F_PREALLOCATE
    if (method == WP_RESERVE) {
        fstore_t request = {F_ALLOCATEALL, F_PEOFPOSMODE, 0, (off_t)(size - at), 0};

        WP_RETRY(result, fcntl(fd, F_PREALLOCATE, &request));
        if (result < 0)
            return result;
        return (uint64_t)request.fst_bytesalloc < size - at ? -EOPNOTSUPP : wp_set_size(fd, size);
    }
#endif
    WP_REPEAT(result, wp_allocate(fd, at, size, method));
    return result;
}

/* The kernel puts each write at the file's end, wherever that is by then. */
static int append_zeros(int fd, uint64_t at, uint64_t size)
{
    enum { APPEND = 0x10 };
    size_t step = (size_t)WP_MIN(size - at, 256 * WP_KIB);
    struct iovec zeros = {NULL, 0};
    int result = -posix_memalign(&zeros.iov_base, 64 * WP_KIB, step);

    if (result == 0)
        memset(zeros.iov_base, 0, step);
    while (result >= 0 && at < size) {
        zeros.iov_len = (size_t)WP_MIN(size - at, step);
        WP_REPEAT(result, WP_ON_LINUX(syscall(SYS_pwritev2, fd, &zeros, 1L, (long)at,
                                              (long)(at >> 32), APPEND)));
        if (result == 0)
            result = -ENOSPC;
        uint64_t end = wp_statx(fd, 0, WP_STATX_SIZE).size;
        at = WP_MAX(at + (uint64_t)WP_MAX(result, 0), end);
    }
    free(zeros.iov_base);
    return WP_MIN(result, 0);
}

/* Checks a call that reported success: ZFS on Linux and some sandboxes reserve nothing. Has all of
 * the file got space, or has a sparse one gained as much as it grows? */
static bool has_space(const struct stat *before, const struct stat *after, uint64_t size)
{
    /* Less than this may fit in the file's last block. */
    const uint64_t largest_block = 64 * WP_KIB;
    uint64_t growth = size - (uint64_t)before->st_size;
    uint64_t allocated = (uint64_t)after->st_blocks * 512;

    return allocated >= size ||
           (before->st_size > 0 &&
            allocated + largest_block >= (uint64_t)before->st_blocks * 512 + growth);
}

/* Reserves past the file's end, which leaves nothing to undo. Returns 1 if that was a pretence. */
static int reserve_ahead(int fd, const struct stat *before, uint64_t size)
{
    enum { KEEP_SIZE = 1 };
    struct stat after = {.st_size = 0};
    int result;

    WP_REPEAT(result, WP_ON_LINUX(fallocate(fd, KEEP_SIZE, before->st_size,
                                            (off_t)size - before->st_size)));
    if (result == 0)
        result = wp_stat_at(fd, NULL, 0, &after);
    return result < 0 ? result : !has_space(before, &after, size);
}

static int grow_without_writing(int fd, const struct stat *before, uint64_t size, int method,
                                bool is_shared)
{
    int ahead = is_shared ? reserve_ahead(fd, before, size) : -ENOSYS;
    struct stat after = {.st_size = 0};
    int result;

    if (ahead > 0)
        return -EOPNOTSUPP;
    if (ahead < 0 && !wp_error_is_refusal(ahead))
        return ahead;
    result = allocate(fd, (uint64_t)before->st_size, size, method);
    if (result == 0)
        result = wp_stat_at(fd, NULL, 0, &after);
    if (result < 0)
        return result;
    if ((uint64_t)after.st_size < size)
        return -EOPNOTSUPP;
    if (ahead == 0 || method == WP_SPARSE || has_space(before, &after, size))
        return 0;
    /* Back to the old size, or appended zeros would follow the new one. */
    result = wp_set_size(fd, (uint64_t)before->st_size);
    return result < 0 ? result : -EOPNOTSUPP;
}

int wp_grow(int fd, uint64_t size, int method, bool is_shared)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    struct stat before;
    int result = wp_stat_at(fd, NULL, 0, &before);

    if (result < 0)
        return result;
    if (!S_ISREG(before.st_mode))
        return -EINVAL;
    if ((uint64_t)before.st_size >= size || method == WP_NO_PREALLOC)
        return method;
    /* Past the limit the kernel would send SIGXFSZ, which kills by default. */
    (void)getrlimit(RLIMIT_FSIZE, &limit);
    if (size > INT64_MAX || (limit.rlim_cur != RLIM_INFINITY && size > (uint64_t)limit.rlim_cur))
        return -EFBIG;
    if (!wp_method_is(WP_PREALLOC, method, WP_WRITES)) {
        result = grow_without_writing(fd, &before, size, method, is_shared);
        if (!wp_error_is_refusal(result))
            return result < 0 ? result : method;
        method = WP_ZEROS;
    }
    result = is_shared ? append_zeros(fd, (uint64_t)before.st_size, size) : -ENOSYS;
    /* EINVAL is no refusal here, but O_DIRECT's answer to a write that is not aligned. */
    if (result != -EINVAL && wp_error_is_refusal(result))
        result = allocate(fd, (uint64_t)before.st_size, size, method);
    return result < 0 ? result : method;
}

int wp_segment_create(int dir, const char *path, uint64_t size, unsigned mode, int method)
{
    struct wp_draft draft = {dir, path, .replaces = false};
    int result = wp_draft_open(&draft, mode);

    if (result == 0)
        result = wp_grow(draft.fd, size, method, false);
    return wp_draft_finish(&draft, result);
}
