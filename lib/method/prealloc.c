/* Giving a file its space before the data comes. The core makes the call; here it is checked, and
 * zeros are written where it is refused or does nothing. */
#include "method.h"

#include <sys/resource.h>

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

/* Checks a call that reported success: ZFS on Linux and some sandboxes reserve nothing. */
static int confirm_growth(int fd, const struct stat *before, uint64_t size, bool reserves)
{
    /* Less than this may fit in the file's last block. */
    const uint64_t largest_block = 64 * WP_KIB;
    uint64_t growth = size - (uint64_t)before->st_size;
    uint64_t allocated;
    struct stat after;
    int result = wp_stat_at(fd, NULL, 0, &after);

    if (result < 0)
        return result;
    if ((uint64_t)after.st_size < size)
        return -EOPNOTSUPP;
    allocated = (uint64_t)after.st_blocks * 512;
    /* All of the file has space, or a sparse one has gained as much as it grew. */
    if (!reserves || allocated >= size ||
        (before->st_size > 0 &&
         allocated + largest_block >= (uint64_t)before->st_blocks * 512 + growth))
        return 0;
    /* Back to the old size, or under O_APPEND the zeros would follow the new one. */
    result = wp_set_size(fd, (uint64_t)before->st_size);
    return result < 0 ? result : -EOPNOTSUPP;
}

int wp_grow(int fd, uint64_t size, int method)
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
        result = allocate(fd, (uint64_t)before.st_size, size, method);
        if (result == 0)
            result =
                confirm_growth(fd, &before, size, wp_method_is(WP_PREALLOC, method, WP_RESERVES));
        if (!wp_error_is_refusal(result))
            return result < 0 ? result : method;
        method = WP_ZEROS;
    }
    result = allocate(fd, (uint64_t)before.st_size, size, method);
    return result < 0 ? result : method;
}

int wp_segment_create(int dir, const char *path, uint64_t size, unsigned mode, int method)
{
    struct wp_draft draft = {dir, path, .replaces = false};
    int result = wp_draft_open(&draft, mode);

    if (result == 0)
        result = wp_grow(draft.fd, size, method);
    return wp_draft_finish(&draft, result);
}
