/* The public functions that perform the methods, on this platform's table. */
#include "../method/method.h"
#include "../util/text.h"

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
    return (opened & flags) == flags ? wp_sync(&os, fd, sync_method) : wp_sync_fully(&os, fd);
}

int walprobe_segment_create(const char *path, uint64_t size, unsigned mode, int prealloc_method)
{
    const char *slash = path != NULL ? strrchr(path, '/') : NULL;
    char parent[WP_PATH_MAX] = ".";
    struct wp_os os;
    int result;
    int dir;

    if (path == NULL || wp_method(WALPROBE_CHOICE_PREALLOC, prealloc_method) == NULL)
        return -EINVAL;
    if (slash != NULL && !WP_SET(parent, "%.*s", (int)(slash + 1 - path), path))
        return -ENAMETOOLONG;
    dir = native(&os)->open_path(&os, parent, O_RDONLY | O_DIRECTORY);
    if (dir < 0)
        return dir;
    result =
        wp_segment_create(&os, dir, slash != NULL ? slash + 1 : path, size, mode, prealloc_method);
    wp_close(&os, &dir);
    return result;
}

int walprobe_file_extend(int fd, uint64_t size, int extend_method)
{
    struct wp_os os;

    if (wp_method(WALPROBE_CHOICE_EXTEND, extend_method) == NULL)
        return -EINVAL;
    return wp_grow(native(&os), fd, size, WALPROBE_CHOICE_EXTEND, extend_method);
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

    if (directory == NULL || (flags & ~WALPROBE_TREE_FILES_NOTED) != 0)
        return -EINVAL;
    dir = native(&os)->open_path(&os, directory, O_RDONLY | O_DIRECTORY);
    if (dir < 0)
        return dir;
    result = wp_tree_sync(&os, dir, tree_sync_method, flags == WALPROBE_TREE_FILES_NOTED);
    wp_close(&os, &dir);
    return result;
}
