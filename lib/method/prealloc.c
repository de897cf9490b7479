/* Giving a file its space before the data comes. */
#include "method.h"

enum { ZEROS_PER_WRITE = 256 * 1024 };

static int grow_with_zeros(const struct wp_os *os, int fd, uint64_t at, uint64_t size)
{
    void *zeros = wp_aligned(ZEROS_PER_WRITE);
    int result = zeros == NULL ? -ENOMEM : 0;

    for (; result == 0 && at < size; at += ZEROS_PER_WRITE)
        result = wp_write_all(os, fd, zeros, (size_t)WP_MIN(size - at, ZEROS_PER_WRITE), at);
    free(zeros);
    return result;
}

/* Reserves without libc's help. Where the filesystem refuses, glibc's posix_fallocate writes a byte
 * per block: a sync each under O_DSYNC, and EBADF under O_APPEND or O_WRONLY. */
static int grow_by_reserving(const struct wp_os *os, int fd, uint64_t at, uint64_t size)
{
    uint64_t got = 0;
    int result;

    if (os->platform.has[WP_HAS_LINUX])
        return os->allocate_raw(os, fd, at, size - at);
    if (os->platform.has[WP_HAS_POSIX_FALLOCATE])
        return os->allocate_libc(os, fd, at, size - at);
    /* macOS's F_PREALLOCATE may give less than was asked, and does not set the size. */
    result = os->allocate_some(os, fd, size - at, &got);
    if (result < 0)
        return result;
    return got < size - at ? -EOPNOTSUPP : os->set_size(os, fd, size);
}

static int grow_by_zeroing(const struct wp_os *os, int fd, uint64_t at, uint64_t size)
{
    return os->allocate_zeroes(os, fd, at, size - at);
}

static int grow_with_hole(const struct wp_os *os, int fd, uint64_t at, uint64_t size)
{
    (void)at;
    return os->set_size(os, fd, size);
}

static const struct {
    int (*grow)(const struct wp_os *os, int fd, uint64_t at, uint64_t size);
} growth_table[][WP_MAX_METHODS + 1] = {
    [WALPROBE_CHOICE_PREALLOC][WALPROBE_PREALLOC_WRITE_ZEROS] = {grow_with_zeros},
    [WALPROBE_CHOICE_PREALLOC][WALPROBE_PREALLOC_POSIX_FALLOCATE] = {grow_by_reserving},
    [WALPROBE_CHOICE_PREALLOC][WALPROBE_PREALLOC_FALLOCATE_ZEROES] = {grow_by_zeroing},
    [WALPROBE_CHOICE_PREALLOC][WALPROBE_PREALLOC_SPARSE] = {grow_with_hole},
    [WALPROBE_CHOICE_PREALLOC][WALPROBE_PREALLOC_NONE] = {NULL},
    [WALPROBE_CHOICE_PREALLOC][WALPROBE_PREALLOC_RECYCLE] = {grow_with_zeros},
    [WALPROBE_CHOICE_EXTEND][WALPROBE_EXTEND_POSIX_FALLOCATE] = {grow_by_reserving},
    [WALPROBE_CHOICE_EXTEND][WALPROBE_EXTEND_WRITE_ZEROS] = {grow_with_zeros},
};

/* Checks a call that reported success: ZFS on Linux and some sandboxes reserve nothing. */
static int confirm_growth(const struct wp_os *os, int fd, const struct wp_stat *before,
                          uint64_t size, bool reserves)
{
    /* Less than this may fit in the file's last block. */
    const uint64_t largest_block = 64 * WP_KIB;
    struct wp_stat after;
    int result = wp_stat_afresh(os, fd, &after);

    if (result < 0)
        return result;
    if (after.size < size)
        return -EOPNOTSUPP;
    /* All of the file has space, or a sparse one has gained as much as it grew. */
    if (!reserves || after.allocated >= size ||
        (before->size > 0 &&
         after.allocated + largest_block >= before->allocated + (size - before->size)))
        return 0;
    /* Back to the old size, or under O_APPEND the zeros would follow the new one. */
    result = os->set_size(os, fd, before->size);
    return result < 0 ? result : -EOPNOTSUPP;
}

int wp_grow(const struct wp_os *os, int fd, uint64_t size, int choice, int method)
{
    struct wp_stat before;
    uint64_t limit = UINT64_MAX;
    int result = wp_stat_afresh(os, fd, &before);

    if (result < 0)
        return result;
    if (wp_method(choice, method) == NULL || before.kind != WP_FILE_REGULAR)
        return -EINVAL;
    if (before.size >= size || growth_table[choice][method].grow == NULL)
        return method;
    /* Past the limit the kernel would send SIGXFSZ, which kills by default. */
    if (size > INT64_MAX || (os->size_limit(os, &limit) == 0 && size > limit))
        return -EFBIG;
    if (!wp_method_is(choice, method, WP_WRITES)) {
        result = growth_table[choice][method].grow(os, fd, before.size, size);
        if (result == 0)
            result =
                confirm_growth(os, fd, &before, size, wp_method_is(choice, method, WP_RESERVES));
        if (!wp_error_is_refusal(result))
            return result < 0 ? result : method;
        method = wp_method_named(choice, "write_zeros");
    }
    result = growth_table[choice][method].grow(os, fd, before.size, size);
    return result < 0 ? result : method;
}

int wp_segment_create(const struct wp_os *os, int dir, const char *path, uint64_t size,
                      unsigned mode, int method)
{
    struct wp_draft draft = {dir, path, .replaces = false};
    int result = wp_draft_open(os, &draft, mode);

    result = result < 0 ? result : wp_grow(os, draft.fd, size, WALPROBE_CHOICE_PREALLOC, method);
    return wp_draft_finish(os, &draft, result);
}
