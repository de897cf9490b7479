/* Making many new files durable.
 *
 * One walk serves every method. It goes on through a filesystem that syncfs has covered, since
 * another may be mounted further down. Its levels are on the heap, to spare the caller's stack.
 *
 * A walk can miss a file that is renamed meanwhile. So each walk sums up the names that it met, and
 * a second one, which syncs nothing, must come to the same sum. */
#include "method.h"
#include "../util/random.h"

#include <dirent.h>

#if defined(__APPLE__) && defined(__MACH__)
#define st_ctim st_ctimespec
#endif

enum {
    TREE_MAX_DEPTH = 128,
    TREE_TRIES = 4 /* each may sync every file, so a tree that never rests is soon given up */
};

struct tree_level {
    int dir;
    struct stat status;
    bool covered;         /* its whole filesystem has been synced */
    struct wp_text names; /* of its entries, each with its null byte */
    size_t next;
};

struct tree_walk {
    int (*on_file)(int fd); /* NULL to pass files over */
    int (*all_at_once)(int dir);
    bool sync_directories, follow_links;
    struct tree_level *levels; /* the first stands above the tree, and has "." as its one entry */
    unsigned depth;
    uint64_t sum;          /* of all that syncfs has not covered */
    uint64_t links_device; /* the last whose links were made durable, plus 1 */
};

static int sync_links(struct tree_walk *walk, const struct tree_level *level)
{
    uint64_t device = (uint64_t)level->status.st_dev + 1;

    if (!walk->sync_directories || level->covered || walk->links_device == device)
        return 0;
    walk->links_device = device;
    return wp_sync_links(level->dir, level->status.st_dev);
}

/* The order in which a directory lists its entries makes no difference to the sum. */
static void add_to_sum(struct tree_walk *walk, uint64_t place, const char *name, uint64_t value)
{
    for (; *name != '\0'; name++)
        place = wp_random(&(uint64_t){place + (unsigned char)*name});
    value += wp_random(&place);
    walk->sum += wp_random(&value);
}

/* Unlike a sync, a hint may be given again. */
static int give_hint(int fd)
{
    int result;

    WP_REPEAT(result, wp_start_writing(fd));
    return result;
}

static const struct {
    int (*on_new_file)(int fd);
    int (*all_at_once)(int dir); /* unless it gives 0, each file is synced */
} tree_table[WP_MAX_METHODS + 1] = {
    [WALPROBE_TREE_SYNC_HINTED] = {.on_new_file = give_hint},
    [WALPROBE_TREE_SYNC_FSYNC_EACH] = {.on_new_file = wp_sync_fully},
    [WALPROBE_TREE_SYNC_DEFERRED] = {.on_new_file = NULL},
    [WALPROBE_TREE_SYNC_SYNCFS] = {.all_at_once = wp_sync_filesystem},
};

static bool is_covered(const struct tree_level *level, const struct stat *entry)
{
    return level->covered && level->status.st_dev == entry->st_dev;
}

/* Leaves DIR as it was. */
static int list_names(int dir, struct wp_text *names)
{
    int fd = wp_open_at(dir, ".", O_RDONLY | O_DIRECTORY, 0);
    DIR *stream = fd < 0 ? NULL : fdopendir(fd);
    int result = 0;

    if (stream == NULL)
        return fd < 0 ? fd : wp_close_after(fd, wp_result(-1));
    for (const struct dirent *entry = NULL; result == 0 && !names->failed;) {
        errno = 0;
        entry = readdir(stream);
        if (entry == NULL) {
            result = -errno;
            break;
        }
        if (!wp_is_among(entry->d_name, ".,.."))
            wp_put_bytes(names, entry->d_name, strlen(entry->d_name) + 1);
    }
    closedir(stream);
    return names->failed ? -ENOMEM : result;
}

/* Does another user own it, while we may not write the file or enter the directory? */
static bool is_foreign(int dir, const char *name)
{
    struct stat status;
    int result;

    if (wp_stat_at(dir, name, 0, &status) < 0 || status.st_uid == geteuid())
        return false;
    WP_RETRY(result, faccessat(dir, name, S_ISDIR(status.st_mode) ? X_OK : W_OK, AT_EACCESS));
    return result == -EACCES || result == -EROFS;
}

/* The new level owns DIR even if this fails. */
static int enter_directory(struct tree_walk *walk, int dir, const struct stat *status)
{
    struct tree_level *level = &walk->levels[++walk->depth];
    int result = walk->depth > TREE_MAX_DEPTH + 1 ? -ELOOP : 0;

    *level = (struct tree_level){dir, *status, .covered = is_covered(level - 1, status)};
    if (result == 0 && !level->covered && walk->all_at_once != NULL)
        level->covered = (result = walk->all_at_once(dir)) == 0;
    if (wp_error_is_refusal(result))
        walk->all_at_once = NULL;
    else if (result < 0)
        return result;
    /* Its ctime gives away a file that was moved out and back again. */
    if (!level->covered)
        add_to_sum(walk, status->st_ino, "",
                   (uint64_t)status->st_ctim.tv_sec * WP_SECOND +
                       (uint64_t)status->st_ctim.tv_nsec);
    return list_names(dir, &level->names);
}

/* Even after syncfs, a filesystem's top directory is synced: ext4 without a journal needs that last
 * flush. The parent is synced where it may be outside the walk: above the tree or a link's end. */
static int leave_directory(struct tree_walk *walk, int result)
{
    struct tree_level *level = &walk->levels[walk->depth--];

    if (result == 0 && walk->sync_directories && !is_covered(level - 1, &level->status)) {
        result = wp_sync_directory(level->dir, ".");
        if (result >= 0 && (walk->depth == 0 || walk->follow_links))
            result = wp_sync_directory(level->dir, "..");
    }
    free(level->names.data);
    return wp_close_after(level->dir, result == -ENOENT ? 0 : WP_MIN(result, 0));
}

/* An entry that the caller cannot have written, such as root's lost+found, is passed over. */
static int visit_entry(struct tree_walk *walk, struct tree_level *level, const char *name)
{
    int flags = O_RDONLY | O_NONBLOCK | (walk->follow_links ? 0 : O_NOFOLLOW);
    struct stat entry = level->status;
    int result = wp_stat_at(level->dir, name, AT_SYMLINK_NOFOLLOW, &entry);

    level->next += strlen(name) + 1;
    if (result == 0 && !S_ISDIR(entry.st_mode) && !S_ISREG(entry.st_mode)) {
        result = sync_links(walk, level);
        if (result == 0 && walk->follow_links)
            result = wp_stat_at(level->dir, name, 0, &entry);
    }
    if (result == 0 && S_ISDIR(entry.st_mode)) {
        if (!is_foreign(level->dir, name) &&
            (result = wp_open_at(level->dir, name, flags | O_DIRECTORY, 0)) >= 0)
            result = enter_directory(walk, result, &entry);
    } else if (result == 0 && S_ISREG(entry.st_mode) && walk->on_file != NULL &&
               !is_covered(level, &entry)) {
        int fd = wp_open_at(level->dir, name, flags, 0);

        result = fd < 0 ? fd : wp_close_after(fd, walk->on_file(fd));
        if ((result == -EACCES || result == -EINVAL) && is_foreign(level->dir, name))
            result = 0;
    }
    if (!is_covered(level, &entry))
        add_to_sum(walk, level->status.st_ino, name, result == -ENOENT ? 0 : entry.st_ino);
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

/* Returns 1 if the tree changed, so that something may have been missed. */
static int sync_and_compare(struct tree_walk *walk)
{
    struct tree_walk look = {.follow_links = walk->follow_links, .levels = walk->levels};
    int result;

    walk->sum = 0;
    result = walk_tree(walk);
    if (walk->all_at_once != NULL)
        look.all_at_once = wp_check_syncfs;
    if (result == 0)
        result = walk_tree(&look);
    return result < 0 ? result : look.sum != walk->sum;
}

int wp_tree_note_file(int fd, int method)
{
    if (!wp_is_method(WALPROBE_CHOICE_TREE_SYNC, method))
        return -EINVAL;
    return tree_table[method].on_new_file != NULL ? tree_table[method].on_new_file(fd) : 0;
}

int wp_tree_sync(int dir, int method, unsigned flags)
{
    struct tree_walk walk = {.follow_links = (flags & WALPROBE_TREE_FOLLOW_LINKS) != 0};
    bool noted = (flags & WALPROBE_TREE_FILES_NOTED) != 0;
    int result = 0;

    if (!wp_is_method(WALPROBE_CHOICE_TREE_SYNC, method))
        return -EINVAL;
    walk.levels = calloc(TREE_MAX_DEPTH + 3, sizeof *walk.levels);
    if (walk.levels == NULL)
        return -ENOMEM;
    walk.levels[0].dir = dir;
    /* A first walk gives the hints that wp_tree_note_file would have given. */
    walk.on_file = tree_table[method].on_new_file;
    if (walk.on_file == give_hint && !noted)
        result = walk_tree(&walk);
    walk.on_file = walk.on_file == wp_sync_fully && noted ? NULL : wp_sync_fully;
    walk.all_at_once = tree_table[method].all_at_once;
    walk.sync_directories = true;
    if (result == 0)
        result = sync_and_compare(&walk);
    /* No renaming can hide a file from syncfs, so every method turns to it where it may. */
    for (int tries = 1; result > 0 && tries < TREE_TRIES; tries++) {
        walk.all_at_once = wp_sync_filesystem;
        result = sync_and_compare(&walk);
    }
    free(walk.levels);
    return result > 0 ? -EAGAIN : result;
}
