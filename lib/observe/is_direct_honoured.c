/* Does O_DIRECT bypass the page cache? tmpfs and ext4 with data=journal accept it and do not. */
#include "observe.h"

/* 1 if a block written through FD is in the page cache afterwards, 0 if not, negative if unknown.
 * A direct write is charged every time; a cached one only while the page is clean. */
static int lands_in_cache(const struct wp_os *os, int fd, const void *block, size_t size)
{
    struct wp_cached cached;
    uint64_t charged[3] = {0, 0, 0};
    bool charging = os->charged(os, &charged[0]) == 0;

    for (int i = 1; i <= 2; i++) {
        int result = wp_write_all(os, fd, block, size, 0);

        if (result < 0)
            return result;
        charging = charging && os->charged(os, &charged[i]) == 0;
    }
    if (os->cached(os, fd, 0, 0, &cached) == 0 && cached.present > 0)
        return 1;
    return charging && charged[1] > charged[0] ? charged[2] - charged[1] < size : -ENOSYS;
}

static int refuse_direct(char *error, const struct wp_workspace *work, int alignment)
{
    if (alignment > 0)
        wp_format(error, WP_LINE_MAX, "--direct here needs a --block-size that is a multiple of %d",
                  alignment);
    else
        wp_format(error, WP_LINE_MAX, "--direct: this filesystem refuses O_DIRECT writes of %s",
                  WP_SIZE(work->settings->block_size));
    return -EINVAL;
}

int wp_is_direct_honoured(struct wp_workspace *work, char *error)
{
    const struct wp_os *os = work->os;
    uint64_t block_size = work->settings->block_size;
    /* No larger, but just as awkwardly aligned. */
    size_t size =
        (size_t)(block_size % (64 * WP_KIB) != 0 ? block_size % (64 * WP_KIB) : 64 * WP_KIB);
    char name[WP_NAME_MAX];
    void *block = wp_aligned(size);
    int plain = wp_new_file(work, name);
    int fd = plain < 0 ? plain : wp_open_for_commits(work, name, 0, true, 0);
    int alignment = fd < 0 ? fd : os->direct_alignment(os, fd);
    int cached = -ENOSYS;

    if (fd >= 0 && block != NULL && size <= work->size_limit &&
        wp_spend(work, 2 * size, 2 * size) == 0)
        cached = lands_in_cache(os, fd, block, size);
    work->direct_alignment = alignment > 0 ? (unsigned)alignment : 4 * WP_KIB;
    work->evidence->system.direct_ignored =
        alignment == 0 || cached == 1 || work->evidence->mount.in_memory;
    wp_close(os, &plain);
    free(block);
    if (fd == -EINVAL)
        return refuse_direct(error, work, 0);
    wp_close(os, &fd);
    if (cached == -EINVAL || (alignment > 0 && block_size % (unsigned)alignment != 0))
        return refuse_direct(error, work, alignment);
    return 0;
}
