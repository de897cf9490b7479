/* The public functions that perform the methods, on this platform's table. */
#include "../method/method.h"

static const struct wp_os *native(struct wp_os *os)
{
    wp_os_native(os);
    return os;
}

const char *walprobe_method_name(int choice, int method)
{
    const struct wp_method *row = wp_method(choice, method);

    return row != NULL ? row->name : NULL;
}

int walprobe_method_value(int choice, const char *name)
{
    int method = name != NULL ? wp_method_named(choice, name) : 0;

    return method != 0 ? method : -EINVAL;
}

int walprobe_sync_open_flags(int sync_method)
{
    struct wp_os os;

    return wp_sync_open_flags(native(&os), sync_method);
}

int walprobe_sync(int fd, int sync_method)
{
    struct wp_os os;
    int flags = wp_sync_open_flags(native(&os), sync_method);
    int opened = flags > 0 ? os.status_flags(&os, fd) : 0;

    if (flags < 0 || opened < 0)
        return WP_MIN(flags, opened);
    /* Without the flag nothing has been synced yet, and bare success would lose commits. */
    if ((opened & flags) != flags || sync_method == wp_full_sync_method(&os.platform))
        return wp_sync_fully(&os, fd);
    return wp_sync(&os, fd, sync_method);
}

int walprobe_segment_create_at(int dir, const char *path, uint64_t size, unsigned mode,
                               int prealloc_method)
{
    struct wp_os os;

    if (path == NULL || wp_method(WALPROBE_CHOICE_PREALLOC, prealloc_method) == NULL)
        return -EINVAL;
    return wp_segment_create(native(&os), dir, path, size, mode, prealloc_method);
}

int walprobe_segment_create(const char *path, uint64_t size, unsigned mode, int prealloc_method)
{
    return walprobe_segment_create_at(AT_FDCWD, path, size, mode, prealloc_method);
}

/* O_DIRECT refuses zeros that are not aligned, so those go through the page cache. */
static int extend_buffered(const struct wp_os *os, int fd, int flags, uint64_t size, int method)
{
    int result = os->set_status_flags(os, fd, flags & ~os->platform.flags[WP_O_DIRECT]);
    int used = result < 0 ? result : wp_grow(os, fd, size, WALPROBE_CHOICE_EXTEND, method);

    if (result == 0)
        result = os->set_status_flags(os, fd, flags);
    return used < 0 || result == 0 ? used : result;
}

int walprobe_file_extend(int fd, uint64_t size, int extend_method)
{
    struct wp_os os;
    const int *flag = native(&os)->platform.flags;
    int opened = os.status_flags(&os, fd);
    int result;
    int used;

    if (wp_method(WALPROBE_CHOICE_EXTEND, extend_method) == NULL)
        return -EINVAL;
    used = opened < 0 ? opened : wp_grow(&os, fd, size, WALPROBE_CHOICE_EXTEND, extend_method);
    if (used == -EINVAL && (opened & flag[WP_O_DIRECT]) != 0)
        used = extend_buffered(&os, fd, opened, size, extend_method);
    if (used < 0 || (opened & (flag[WP_O_DSYNC] | flag[WP_O_SYNC])) == 0)
        return used;
    /* With such a flag walprobe_sync makes no call, but the flag need only cover writes. */
    result = wp_sync_fully(&os, fd);
    return result < 0 ? result : used;
}

int walprobe_tree_note_file(int fd, int tree_sync_method)
{
    struct wp_os os;

    return wp_tree_note_file(native(&os), fd, tree_sync_method);
}

int walprobe_tree_sync(const char *directory, int tree_sync_method, unsigned flags)
{
    struct wp_os os;
    int result;
    int dir;

    if (directory == NULL ||
        (flags & ~(WALPROBE_TREE_FILES_NOTED | WALPROBE_TREE_FOLLOW_LINKS)) != 0)
        return -EINVAL;
    dir = native(&os)->open_path(&os, directory, O_RDONLY | O_DIRECTORY);
    if (dir < 0)
        return dir;
    result = wp_tree_sync(&os, dir, tree_sync_method, flags);
    return wp_close_after(&os, dir, result);
}
