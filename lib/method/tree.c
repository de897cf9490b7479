/* Making many new files durable.
 *
 * One walk serves every method. It goes on through a filesystem that syncfs has covered, since
 * another may be mounted further down. Its levels are on the heap, to spare the caller's stack. */
#include "method.h"
#include "../util/text.h"

enum { TREE_MAX_DEPTH = 128 };

struct tree_level {
    int dir;
    struct wp_stat status;
    bool covered;         /* its whole filesystem has been synced */
    struct wp_text names; /* of its entries, each with its null byte */
    size_t next;
};

struct tree_walk {
    const struct wp_os *os;
    int (*on_file)(const struct wp_os *os, int fd); /* NULL to pass files over */
    int (*all_at_once)(const struct wp_os *os, int dir);
    bool sync_directories, follow_links;
    struct tree_level *levels; /* the first stands above the tree, and has "." as its one entry */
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

/* syncfs does nothing on FUSE, FAT, CIFS and 9p, and before Linux 5.17 it could hide write errors.
 * So it is used only on later kernels, and on filesystems where it has passed our power cuts. */
static int sync_filesystem(const struct wp_os *os, int dir)
{
    struct wp_identity identity;
    struct wp_volume volume;
    char *rest;
    long version;

    if (os->volume(os, dir, &volume) < 0 || os->identity(os, &identity) < 0 ||
        (strcmp(volume.type, "ext4") != 0 && strcmp(volume.type, "xfs") != 0 &&
         strcmp(volume.type, "btrfs") != 0))
        return -EOPNOTSUPP;
    version = 1000 * strtol(identity.kernel + strcspn(identity.kernel, " "), &rest, 10);
    version += strtol(rest + (*rest == '.'), NULL, 10);
    return version >= 5017 ? os->sync_volume(os, dir) : -EOPNOTSUPP;
}

static const struct {
    int (*on_new_file)(const struct wp_os *os, int fd);
    int (*all_at_once)(const struct wp_os *os, int dir); /* if it is refused, each file is synced */
} tree_table[] = {WP_TREE_SYNC_ROWS(WP_FUNCTIONS_OF)};

static bool is_covered(const struct tree_level *level, const struct wp_stat *entry)
{
    return level->covered && level->status.major == entry->major &&
           level->status.minor == entry->minor;
}

static int keep_name(void *names, const char *name)
{
    wp_put_bytes(names, name, strlen(name) + 1);
    return ((struct wp_text *)names)->failed ? -ENOMEM : 0;
}

/* The new level owns DIR even if this fails. */
static int enter_directory(struct tree_walk *walk, int dir, const struct wp_stat *status)
{
    struct tree_level *level = &walk->levels[++walk->depth];
    int result = walk->depth > TREE_MAX_DEPTH + 1 ? -ELOOP : 0;

    *level = (struct tree_level){dir, *status, .covered = is_covered(level - 1, status)};
    if (result == 0 && !level->covered && walk->all_at_once != NULL)
        level->covered = (result = walk->all_at_once(walk->os, dir)) == 0;
    if (result < 0 && !wp_error_is_refusal(result))
        return result;
    return walk->os->list(walk->os, dir, keep_name, &level->names);
}

/* Even after syncfs, a filesystem's top directory is synced: ext4 without a journal needs that last
 * flush. The parent is synced where it may be outside the walk: above the tree or a link's end. */
static int leave_directory(struct tree_walk *walk, int result)
{
    struct tree_level *level = &walk->levels[walk->depth--];

    if (result == 0 && walk->sync_directories && !is_covered(level - 1, &level->status)) {
        result = wp_sync_directory(walk->os, level->dir, ".");
        if (result >= 0 && (walk->depth == 0 || walk->follow_links))
            result = wp_sync_directory(walk->os, level->dir, "..");
    }
    free(level->names.data);
    return wp_close_after(walk->os, level->dir, result == -ENOENT ? 0 : WP_MIN(result, 0));
}

/* A link or a special file needs only its directory synced. An entry that has gone, or that the
 * caller cannot have written, such as root's lost+found, holds nothing of the caller's. */
static int visit_entry(struct tree_walk *walk, struct tree_level *level, const char *name)
{
    const struct wp_os *os = walk->os;
    int flags = O_RDONLY | O_NONBLOCK | (walk->follow_links ? 0 : O_NOFOLLOW);
    struct wp_stat entry;
    int result =
        os->stat_at(os, level->dir, name, walk->follow_links ? 0 : AT_SYMLINK_NOFOLLOW, &entry);

    level->next += strlen(name) + 1;
    if (result == 0 && entry.kind == WP_FILE_DIRECTORY) {
        if (os->is_foreign(os, level->dir, name) != 1 &&
            (result = os->open_at(os, level->dir, name, flags | O_DIRECTORY, 0)) >= 0)
            result = enter_directory(walk, result, &entry);
    } else if (result == 0 && entry.kind == WP_FILE_REGULAR && walk->on_file != NULL &&
               !is_covered(level, &entry)) {
        int fd = os->open_at(os, level->dir, name, flags, 0);

        result = fd < 0 ? fd : wp_close_after(os, fd, walk->on_file(os, fd));
        if ((result == -EACCES || result == -EINVAL) && os->is_foreign(os, level->dir, name) == 1)
            result = 0;
    }
    return result == -ENOENT ? 0 : result;
}

static int walk_tree(struct tree_walk *walk)
{
    int result = visit_entry(walk, walk->levels, ".");

    while (walk->depth > 0) {
        struct tree_level *level = &walk->levels[walk->depth];

        result = result == 0 && level->next < level->names.length
                     ? visit_entry(walk, level, level->names.data + level->next)
                     : leave_directory(walk, result);
    }
    return result;
}

int wp_tree_note_file(const struct wp_os *os, int fd, int method)
{
    if (wp_method(WALPROBE_CHOICE_TREE_SYNC, method) == NULL)
        return -EINVAL;
    return tree_table[method].on_new_file != NULL ? tree_table[method].on_new_file(os, fd) : 0;
}

int wp_tree_sync(const struct wp_os *os, int dir, int method, unsigned flags)
{
    struct tree_walk walk = {os, .follow_links = (flags & WALPROBE_TREE_FOLLOW_LINKS) != 0};
    int result = 0;

    if (wp_method(WALPROBE_CHOICE_TREE_SYNC, method) == NULL)
        return -EINVAL;
    walk.levels = calloc(TREE_MAX_DEPTH + 3, sizeof *walk.levels);
    if (walk.levels == NULL)
        return -ENOMEM;
    walk.levels[0].dir = dir;
    /* A first walk stands in for wp_tree_note_file. If that syncs a file, the second need not. */
    walk.on_file = tree_table[method].on_new_file;
    if (walk.on_file != NULL && (flags & WALPROBE_TREE_FILES_NOTED) == 0)
        result = walk_tree(&walk);
    walk.on_file = walk.on_file == wp_sync_fully ? NULL : wp_sync_fully;
    walk.all_at_once = tree_table[method].all_at_once;
    walk.sync_directories = true;
    result = result < 0 ? result : walk_tree(&walk);
    free(walk.levels);
    return result;
}
