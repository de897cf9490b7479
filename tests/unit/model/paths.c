/* libc's calls that take a path. */
#include "kernel.h"

#include <sys/statvfs.h>

#define OWN_FDS "/proc/self/fd/"

/* Where a relative path starts. NULL, with errno set, if the CALL fails. */
static struct node *start_of(const char *call, int dir, const char *path, int flags)
{
    if (is_refused(call, path, flags))
        return NULL;
    if (dir == AT_FDCWD)
        return root;
    return descriptor_of(dir) != NULL ? descriptor_of(dir)->node : NULL;
}

static struct node *look_up(const char *call, int dir, const char *path, bool follows)
{
    struct node *start = start_of(call, dir, path, 0);

    return start != NULL ? find_node(start, path, follows) : NULL;
}

static struct node *create(struct node *start, const char *path, mode_t kind)
{
    const char *name;
    struct node *parent = find_parent(start, path, &name);

    if (parent != NULL && find_node(parent, name, false) == NULL)
        return new_node(parent, name, kind);
    errno = parent != NULL ? EEXIST : errno;
    return NULL;
}

static int open_at(const char *call, int dir, const char *path, int flags)
{
    struct node *start = start_of(call, dir, path, flags);
    struct node *node;

    if (start == NULL)
        return -1;
    if (wp_starts_with(path, OWN_FDS)) {
        struct descriptor *file = descriptor_of((int)strtol(path + strlen(OWN_FDS), NULL, 10));

        node = file != NULL ? file->node : NULL;
    } else {
        node = (flags & O_EXCL) != 0 ? NULL : find_node(start, path, (flags & O_NOFOLLOW) == 0);
    }
    if (node == NULL && (flags & O_CREAT) != 0)
        node = create(start, path, S_IFREG);
    if (node == NULL)
        return -1;
    if (S_ISLNK(node->kind))
        return fail_with(ELOOP);
    if ((flags & O_DIRECTORY) != 0 && !S_ISDIR(node->kind))
        return fail_with(ENOTDIR);
    if (machine->dsync_is_sync && (flags & O_DSYNC) != 0)
        flags |= O_SYNC;
    return open_node(node, machine->flags == SIM_STUB ? flags & ~O_SYNC : flags);
}

LIBC int open(const char *path, int flags, ...)
{
    return open_at("open", AT_FDCWD, path, flags);
}

LIBC int openat(int dir, const char *path, int flags, ...)
{
    return open_at("openat", dir, path, flags);
}

LIBC int mkdirat(int dir, const char *path, mode_t mode)
{
    struct node *start = start_of("mkdirat", dir, path, 0);

    return start != NULL && create(start, path, S_IFDIR | (mode & 0777)) != NULL ? 0 : -1;
}

LIBC int unlinkat(int dir, const char *path, int flags)
{
    struct node *node = look_up("unlinkat", dir, path, false);

    if (node == NULL)
        return -1;
    if (S_ISDIR(node->kind) != (flags == AT_REMOVEDIR))
        return fail_with(S_ISDIR(node->kind) ? EISDIR : ENOTDIR);
    if (node->children != NULL)
        return fail_with(ENOTEMPTY);
    remove_node(node);
    return 0;
}

/* Only to a new name in the same directory. */
LIBC int renameat(int dir, const char *path, int new_dir, const char *name)
{
    struct node *node = look_up("renameat", dir, path, false);

    assert_int_equal(dir, new_dir);
    if (node == NULL)
        return -1;
    assert_null(find_node(node->parent, name, false));
    WP_SET(node->name, "%s", name);
    return 0;
}

LIBC int faccessat(int dir, const char *path, int mode, int flags)
{
    (void)mode;
    return look_up("faccessat", dir, path, (flags & AT_SYMLINK_NOFOLLOW) == 0) != NULL ? 0 : -1;
}

LIBC int access(const char *path, int mode)
{
    (void)mode;
    return look_up("access", AT_FDCWD, path, true) != NULL ? 0 : -1;
}

LIBC int stat(const char *path, struct stat *status)
{
    return describe_node(look_up("stat", AT_FDCWD, path, true), status);
}

LIBC int lstat(const char *path, struct stat *status)
{
    return describe_node(look_up("lstat", AT_FDCWD, path, false), status);
}

LIBC int fstatat(int dir, const char *path, struct stat *status, int flags)
{
    return describe_node(look_up("fstatat", dir, path, (flags & AT_SYMLINK_NOFOLLOW) == 0), status);
}

static void write_path(const struct node *node, char *to) /* NOLINT(misc-no-recursion) */
{
    if (node->parent != root)
        write_path(node->parent, to);
    wp_append(to, WP_PATH_MAX, "/%s", node->name);
}

LIBC char *realpath(const char *path, char *to)
{
    struct node *node = look_up("realpath", AT_FDCWD, path, true);

    if (node == NULL)
        return NULL;
    wp_format(to, WP_PATH_MAX, "%s", node == root ? "/" : "");
    if (node != root)
        write_path(node, to);
    return to;
}

static int describe_volume(const struct node *node, struct statvfs *volume)
{
    if (node == NULL)
        return -1;
    *volume = (struct statvfs){.f_bsize = PAGE, .f_frsize = 512};
    volume->f_blocks = node->volume_size / 512;
    volume->f_bavail = machine->avail / 512;
    return 0;
}

LIBC int statvfs(const char *path, struct statvfs *volume)
{
    return describe_volume(look_up("statvfs", AT_FDCWD, path, true), volume);
}

LIBC int fstatvfs(int fd, struct statvfs *volume)
{
    struct descriptor *file = begin_call("fstatvfs", fd);

    return describe_volume(file != NULL ? file->node : NULL, volume);
}

LIBC int statfs(const char *path, struct statfs *volume)
{
    if (look_up("statfs", AT_FDCWD, path, true) == NULL)
        return -1;
    *volume = (struct statfs){.f_type = machine->magic};
    return 0;
}
