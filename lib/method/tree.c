/* Making many new files durable. */
#include "method.h"

enum { TREE_MAX_DEPTH = 128 };

struct tree_walk {
    const struct wp_os *os;
    int dir;
    int (*on_file)(const struct wp_os *os, int fd); /* NULL to pass files over */
    bool sync_directories;
    unsigned depth;
};

/* A refused hint costs only time; an I/O error is passed on, since it may not come again. */
static int hint_writeback(const struct wp_os *os, int fd)
{
    int result = os->start_writeback(os, fd);

    if (wp_error_is_refusal(result))
        result = os->drop_cache(os, fd);
    return wp_error_is_refusal(result) ? 0 : result;
}

static int sync_filesystem(const struct wp_os *os, int dir)
{
    return os->sync_volume(os, dir);
}

static const struct {
    int (*on_new_file)(const struct wp_os *os, int fd);
    int (*all_at_once)(const struct wp_os *os, int dir); /* if it is refused, each file is synced */
} tree_table[] = {WP_TREE_SYNC_ROWS(WP_FUNCTIONS_OF)};

static int walk_directory(struct tree_walk *walk);

/* Links are not followed; syncing its directory makes a link itself durable. */
static int walk_entry(void *data, const char *name)
{
    const struct tree_walk *walk = data;
    const struct wp_os *os = walk->os;
    struct tree_walk inner = *walk;
    struct wp_stat status;
    int result = os->stat_at(os, walk->dir, name, AT_SYMLINK_NOFOLLOW, &status);

    if (result < 0 || !(status.kind == WP_FILE_DIRECTORY ||
                        (status.kind == WP_FILE_REGULAR && walk->on_file != NULL)))
        return result;
    inner.dir = os->open_at(os, walk->dir, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
    if (inner.dir < 0)
        return inner.dir;
    inner.depth++;
    result =
        status.kind == WP_FILE_DIRECTORY ? walk_directory(&inner) : walk->on_file(os, inner.dir);
    wp_close(os, &inner.dir);
    return result;
}

static int walk_directory(struct tree_walk *walk)
{
    int result = walk->depth > TREE_MAX_DEPTH
                     ? -ELOOP
                     : walk->os->list(walk->os, walk->dir, walk_entry, walk);

    return result == 0 && walk->sync_directories ? wp_sync_fully(walk->os, walk->dir) : result;
}

static int sync_parent(const struct wp_os *os, int dir)
{
    int parent = os->open_at(os, dir, "..", O_RDONLY | O_DIRECTORY, 0);
    int result = parent < 0 ? parent : wp_sync_fully(os, parent);

    wp_close(os, &parent);
    return result;
}

int wp_tree_note_file(const struct wp_os *os, int fd, int method)
{
    if (wp_method(WALPROBE_CHOICE_TREE_SYNC, method) == NULL)
        return -EINVAL;
    return tree_table[method].on_new_file != NULL ? tree_table[method].on_new_file(os, fd) : 0;
}

int wp_tree_sync(const struct wp_os *os, int dir, int method, bool files_noted)
{
    struct tree_walk noting = {os, dir, NULL, false, 0};
    struct tree_walk syncing = {os, dir, wp_sync_fully, true, 0};
    int result;

    if (wp_method(WALPROBE_CHOICE_TREE_SYNC, method) == NULL)
        return -EINVAL;
    if (tree_table[method].all_at_once != NULL &&
        !wp_error_is_refusal(result = tree_table[method].all_at_once(os, dir)))
        return result;
    noting.on_file = tree_table[method].on_new_file;
    if (noting.on_file == wp_sync_fully)
        syncing.on_file = NULL;
    result = noting.on_file != NULL && !files_noted ? walk_directory(&noting) : 0;
    if (result == 0)
        result = walk_directory(&syncing);
    return result < 0 ? result : sync_parent(os, dir);
}
