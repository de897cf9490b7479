/* The public functions that perform the methods. */
#include "../method/method.h"

const char *walprobe_method_name(int choice, int method)
{
    return wp_is_method(choice, method) ? wp_word(choice, method) : NULL;
}

int walprobe_method_value(int choice, const char *name)
{
    int method = name != NULL && wp_is_method(choice, 1) ? wp_word_value(choice, name) : 0;

    return method != 0 ? method : -EINVAL;
}

int walprobe_sync_open_flags(int sync_method)
{
    if (!wp_is_method(WP_SYNC, sync_method))
        return -EINVAL;
    return wp_method_is(WP_SYNC, sync_method, WP_EXISTS) ? wp_sync_open_flags(sync_method)
                                                         : -ENOSYS;
}

int walprobe_write_open_flags(int write_method)
{
    if (!wp_is_method(WALPROBE_CHOICE_WRITE, write_method))
        return -EINVAL;
    if (write_method == WALPROBE_WRITE_BUFFERED)
        return 0;
    return WP_HAS_O_DIRECT ? O_DIRECT : -ENOSYS;
}

int walprobe_write_alignment(int fd)
{
    enum { USUAL_ALIGNMENT = 4096 };
    struct wp_statx status = wp_statx(fd, 0, WP_STATX_ALIGNMENT);
    int opened = wp_result(fcntl(fd, F_GETFL));

    if (opened < 0)
        return opened;
    if ((opened & O_DIRECT) == 0)
        return 1;
    if (status.direct_alignment == 0)
        return USUAL_ALIGNMENT;
    return (int)WP_MAX(status.direct_alignment, status.memory_alignment);
}

int walprobe_sync(int fd, int sync_method)
{
    int flags = walprobe_sync_open_flags(sync_method);
    int opened = flags > 0 ? wp_result(fcntl(fd, F_GETFL)) : 0;

    if (flags < 0 || opened < 0)
        return WP_MIN(flags, opened);
    /* Without the flag nothing has been synced yet, and bare success would lose commits. */
    if ((opened & flags) != flags || sync_method == WP_FULL_SYNC)
        return wp_sync_fully(fd);
    return wp_sync(fd, sync_method);
}

int walprobe_segment_create_at(int dir, const char *path, uint64_t size, unsigned mode,
                               int prealloc_method)
{
    if (path == NULL || !wp_is_method(WP_PREALLOC, prealloc_method))
        return -EINVAL;
    return wp_segment_create(dir, path, size, mode, prealloc_method);
}

int walprobe_segment_create(const char *path, uint64_t size, unsigned mode, int prealloc_method)
{
    return walprobe_segment_create_at(AT_FDCWD, path, size, mode, prealloc_method);
}

int walprobe_segment_recycle_at(int dir, const char *old_path, const char *path)
{
    return old_path != NULL && path != NULL ? wp_segment_recycle(dir, old_path, path) : -EINVAL;
}

/* O_DIRECT refuses zeros that are not aligned, so those go through the page cache. */
static int grow_buffered(int fd, int flags, uint64_t size, int method)
{
    int result = wp_result(fcntl(fd, F_SETFL, flags & ~O_DIRECT));
    int used = result < 0 ? result : wp_grow(fd, size, method, true);

    if (result == 0)
        result = wp_result(fcntl(fd, F_SETFL, flags));
    return used < 0 || result == 0 ? used : result;
}

int walprobe_file_extend(int fd, uint64_t size, int extend_method)
{
    int method = extend_method == WALPROBE_EXTEND_WRITE_ZEROS ? WP_ZEROS : WP_RESERVE;
    int opened = wp_result(fcntl(fd, F_GETFL));
    int result = 0;
    int used;

    if (!wp_is_method(WP_EXTEND, extend_method))
        return -EINVAL;
    used = opened < 0 ? opened : wp_grow(fd, size, method, true);
    if (used == -EINVAL && (opened & O_DIRECT) != 0)
        used = grow_buffered(fd, opened, size, method);
    if (used < 0)
        return used;
    /* With such a flag walprobe_sync makes no call, but the flag need only cover writes. */
    if ((opened & (O_DSYNC | O_SYNC)) != 0)
        result = wp_sync_fully(fd);
    if (result < 0)
        return result;
    return used == WP_ZEROS ? WALPROBE_EXTEND_WRITE_ZEROS : WALPROBE_EXTEND_POSIX_FALLOCATE;
}

int walprobe_tree_note_file(int fd, int tree_sync_method)
{
    return wp_tree_note_file(fd, tree_sync_method);
}

int walprobe_tree_sync(const char *directory, int tree_sync_method, unsigned flags)
{
    int dir;

    if (directory == NULL ||
        (flags & ~(WALPROBE_TREE_FILES_NOTED | WALPROBE_TREE_FOLLOW_LINKS)) != 0)
        return -EINVAL;
    dir = wp_open_at(AT_FDCWD, directory, O_RDONLY | O_DIRECTORY, 0);
    if (dir < 0)
        return dir;
    return wp_close_after(dir, wp_tree_sync(dir, tree_sync_method, flags));
}
