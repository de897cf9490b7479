/* Making many new files durable.
 *
 * One walk serves every method. It goes on through a filesystem that syncfs has covered, since
 * another may be mounted further down. Its levels are on the heap, to spare the caller's stack.
 *
 * A walk can miss a file that is renamed meanwhile. So each walk sums up the names that it met, and
 * a second one, which syncs nothing, must come to the same sum. */
#include "method.h"
#include "../util/random.h"
#include "../util/text.h"

enum {
    TREE_MAX_DEPTH = 128,
    TREE_TRIES = 4 /* each may sync every file, so a tree that never rests is soon given up */
};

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
    uint64_t sum;          /* of all that syncfs has not covered */
    uint64_t links_device; /* the last whose links were made durable, plus 1 */
};

/* syncfs does nothing on FUSE, FAT, CIFS and 9p, and before Linux 5.17 it could hide write errors.
 * So it is used only on later kernels, and on filesystems where it has passed our power cuts.
 * Returns 0 there, and 1 elsewhere. */
static int check_syncfs(const struct wp_os *os, int dir)
{
    struct wp_identity identity;
    struct wp_volume volume;
    char *rest;
    long version;

    if (os->volume(os, dir, &volume) < 0 || os->identity(os, &identity) < 0 ||
        (strcmp(volume.type, "ext4") != 0 && strcmp(volume.type, "xfs") != 0 &&
         strcmp(volume.type, "btrfs") != 0))
        return 1;
    version = 1000 * strtol(identity.kernel + strcspn(identity.kernel, " "), &rest, 10);
    version += strtol(rest + (*rest == '.'), NULL, 10);
    return version < 5017;
}

static int sync_filesystem(const struct wp_os *os, int dir)
{
    return check_syncfs(os, dir) == 0 ? os->sync_volume(os, dir) : 1;
}

/* A link or a special file cannot be opened and synced, so without a journal it takes syncfs. */
static int sync_links(struct tree_walk *walk, const struct tree_level *level)
{
    const struct wp_os *os = walk->os;
    uint64_t device = ((uint64_t)level->status.major << 32 | level->status.minor) + 1;

    if (!walk->sync_directories || level->covered || walk->links_device == device ||
        os->storage->may_lack_journal == NULL)
        return 0;
    walk->links_device = device;
    return os->storage->may_lack_journal(os, level->dir) ? os->sync_volume(os, level->dir) : 0;
}

/* The order in which a directory lists its entries makes no difference to the sum. */
static void add_to_sum(struct tree_walk *walk, uint64_t place, const char *name, uint64_t value)
{
    for (; *name != '\0'; name++)
        place = wp_random(&(uint64_t){place + (unsigned char)*name});
    value += wp_random(&place);
    walk->sum += wp_random(&value);
}

static const struct {
    int (*on_new_file)(const struct wp_os *os, int fd);
    int (*all_at_once)(const struct wp_os *os,
                       int dir); /* unless it gives 0, each file is synced */
} tree_table[WP_MAX_METHODS + 1] = {
    [WALPROBE_TREE_SYNC_HINTED] = {.on_new_file = wp_start_writing},
    [WALPROBE_TREE_SYNC_FSYNC_EACH] = {.on_new_file = wp_sync_fully},
    [WALPROBE_TREE_SYNC_DEFERRED] = {.on_new_file = NULL},
    [WALPROBE_TREE_SYNC_SYNCFS] = {.all_at_once = sync_filesystem},
};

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
    if (wp_error_is_refusal(result))
        walk->all_at_once = NULL;
    else if (result < 0)
        return result;
    /* Its ctime gives away a file that was moved out and back again. */
    if (!level->covered)
        add_to_sum(walk, status->inode, "", status->changed);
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

/* An entry that the caller cannot have written, such as root's lost+found, is passed over. */
static int visit_entry(struct tree_walk *walk, struct tree_level *level, const char *name)
{
    const struct wp_os *os = walk->os;
    int flags = O_RDONLY | O_NONBLOCK | (walk->follow_links ? 0 : O_NOFOLLOW);
    struct wp_stat entry = level->status;
    int result = os->stat_at(os, level->dir, name, AT_SYMLINK_NOFOLLOW, &entry);

    level->next += strlen(name) + 1;
    if (result == 0 && entry.kind != WP_FILE_DIRECTORY && entry.kind != WP_FILE_REGULAR) {
        result = sync_links(walk, level);
        if (result == 0 && walk->follow_links)
            result = os->stat_at(os, level->dir, name, 0, &entry);
    }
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
    if (!is_covered(level, &entry))
        add_to_sum(walk, level->status.inode, name, result == -ENOENT ? 0 : entry.inode);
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
    struct tree_walk look = {walk->os, .follow_links = walk->follow_links, .levels = walk->levels};
    int result;

    walk->sum = 0;
    result = walk_tree(walk);
    if (walk->all_at_once != NULL)
        look.all_at_once = check_syncfs;
    if (result == 0)
        result = walk_tree(&look);
    return result < 0 ? result : look.sum != walk->sum;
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
    bool noted = (flags & WALPROBE_TREE_FILES_NOTED) != 0;
    int result = 0;

    if (wp_method(WALPROBE_CHOICE_TREE_SYNC, method) == NULL)
        return -EINVAL;
    walk.levels = calloc(TREE_MAX_DEPTH + 3, sizeof *walk.levels);
    if (walk.levels == NULL)
        return -ENOMEM;
    walk.levels[0].dir = dir;
    /* A first walk gives the hints that wp_tree_note_file would have given. */
    walk.on_file = tree_table[method].on_new_file;
    if (walk.on_file == wp_start_writing && !noted)
        result = walk_tree(&walk);
    walk.on_file = walk.on_file == wp_sync_fully && noted ? NULL : wp_sync_fully;
    walk.all_at_once = tree_table[method].all_at_once;
    walk.sync_directories = true;
    if (result == 0)
        result = sync_and_compare(&walk);
    /* No renaming can hide a file from syncfs, so every method turns to it where it may. */
    for (int tries = 1; result > 0 && tries < TREE_TRIES; tries++) {
        walk.all_at_once = sync_filesystem;
        result = sync_and_compare(&walk);
    }
    free(walk.levels);
    return result > 0 ? -EAGAIN : result;
}
