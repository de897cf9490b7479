/* A stand-in for a network filesystem: it serves a directory through FUSE.
 * usage: netfs DIRECTORY MOUNTPOINT [QUIRK]
 *
 *   no_fallocate       the server cannot reserve space
 *   no_directory_sync  fsync of a directory gives EINVAL, as on CIFS
 *   cached_attributes  the kernel keeps attributes for an hour, and the client counts a file's
 *                      blocks afresh only when the file is synced
 */
#include "../../lib/util/base.h"

#define FUSE_USE_VERSION 31
#include <dirent.h>
#include <fuse.h>
#include <stdio.h>
#include <unistd.h>

enum quirk { NO_QUIRK, NO_FALLOCATE, NO_DIRECTORY_SYNC, CACHED_ATTRIBUTES, QUIRKS };
static const char *const quirk_names[QUIRKS] = {"none", "no_fallocate", "no_directory_sync",
                                                "cached_attributes"};
static enum quirk quirk;

/* The file that was last given space, as it was before that. */
static struct stat remembered;

static int answer(long result)
{
    return result < 0 ? -errno : (int)result;
}

/* The served directory is the current one. */
static const char *served(const char *path)
{
    return path[1] != '\0' ? path + 1 : ".";
}

static void *net_init(struct fuse_conn_info *connection, struct fuse_config *config)
{
    (void)connection;
    config->attr_timeout = quirk == CACHED_ATTRIBUTES ? 3600 : 0;
    return NULL;
}

static int net_getattr(const char *path, struct stat *status, struct fuse_file_info *file)
{
    int result = answer(file != NULL ? fstat((int)file->fh, status) : lstat(served(path), status));

    if (result == 0 && status->st_ino == remembered.st_ino)
        status->st_blocks = remembered.st_blocks;
    return result;
}

static int net_mkdir(const char *path, mode_t mode)
{
    return answer(mkdir(served(path), mode));
}

static int net_remove(const char *path)
{
    return answer(remove(served(path)));
}

static int net_rename(const char *from, const char *to, unsigned flags)
{
    return flags != 0 ? -EINVAL : answer(rename(served(from), served(to)));
}

static int net_link(const char *from, const char *to)
{
    return answer(link(served(from), served(to)));
}

static int net_chmod(const char *path, mode_t mode, struct fuse_file_info *file)
{
    (void)file;
    return answer(chmod(served(path), mode));
}

static int net_chown(const char *path, uid_t user, gid_t group, struct fuse_file_info *file)
{
    (void)file;
    return answer(lchown(served(path), user, group));
}

/* The kernel follows a write under O_DSYNC with an fsync, and gives each append its offset. */
static int net_create(const char *path, mode_t mode, struct fuse_file_info *file)
{
    int fd = open(served(path), file->flags & (O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC), mode);

    file->fh = (uint64_t)fd;
    return fd < 0 ? -errno : 0;
}

static int net_open(const char *path, struct fuse_file_info *file)
{
    return net_create(path, 0, file);
}

static int net_release(const char *path, struct fuse_file_info *file)
{
    (void)path;
    return answer(close((int)file->fh));
}

static int net_read(const char *path, char *to, size_t size, off_t at, struct fuse_file_info *file)
{
    (void)path;
    return answer(pread((int)file->fh, to, size, at));
}

static int net_write(const char *path, const char *from, size_t size, off_t at,
                     struct fuse_file_info *file)
{
    (void)path;
    return answer(pwrite((int)file->fh, from, size, at));
}

static int net_truncate(const char *path, off_t size, struct fuse_file_info *file)
{
    return answer(file != NULL ? ftruncate((int)file->fh, size) : truncate(served(path), size));
}

static int net_fallocate(const char *path, int mode, off_t at, off_t size,
                         struct fuse_file_info *file)
{
    (void)path;
    if (mode != 0 || quirk == NO_FALLOCATE)
        return -EOPNOTSUPP;
    if (quirk == CACHED_ATTRIBUTES && fstat((int)file->fh, &remembered) < 0)
        return -errno;
    return -posix_fallocate((int)file->fh, at, size);
}

static int net_fsync(const char *path, int data_only, struct fuse_file_info *file)
{
    (void)path;
    remembered.st_ino = 0;
    return answer(data_only ? fdatasync((int)file->fh) : fsync((int)file->fh));
}

static int net_fsyncdir(const char *path, int data_only, struct fuse_file_info *file)
{
    (void)path, (void)data_only;
    return quirk == NO_DIRECTORY_SYNC ? -EINVAL : answer(fsync((int)file->fh));
}

static int net_readdir(const char *path, void *listing, fuse_fill_dir_t add, off_t at,
                       struct fuse_file_info *file, enum fuse_readdir_flags flags)
{
    DIR *dir = opendir(served(path));

    (void)at, (void)file, (void)flags;
    if (dir == NULL)
        return -errno;
    for (const struct dirent *entry = readdir(dir); entry != NULL; entry = readdir(dir))
        add(listing, entry->d_name, NULL, 0, 0);
    return answer(closedir(dir));
}

static int net_statfs(const char *path, struct statvfs *status)
{
    return answer(statvfs(served(path), status));
}

int main(int argc, char **argv)
{
    static const struct fuse_operations operations = {.init = net_init,
                                                      .getattr = net_getattr,
                                                      .mkdir = net_mkdir,
                                                      .unlink = net_remove,
                                                      .rmdir = net_remove,
                                                      .rename = net_rename,
                                                      .link = net_link,
                                                      .chmod = net_chmod,
                                                      .chown = net_chown,
                                                      .opendir = net_open,
                                                      .releasedir = net_release,
                                                      .create = net_create,
                                                      .open = net_open,
                                                      .release = net_release,
                                                      .read = net_read,
                                                      .write = net_write,
                                                      .truncate = net_truncate,
                                                      .fallocate = net_fallocate,
                                                      .fsync = net_fsync,
                                                      .fsyncdir = net_fsyncdir,
                                                      .readdir = net_readdir,
                                                      .statfs = net_statfs};
    char options[] = "-oallow_other";
    char *arguments[] = {argv[0], options};
    struct fuse_args parsed = FUSE_ARGS_INIT(2, arguments);
    struct fuse *fuse;

    while (argc == 4 && quirk < QUIRKS && strcmp(quirk_names[quirk], argv[3]) != 0)
        quirk++;
    if (argc < 3 || argc > 4 || quirk == QUIRKS) {
        fprintf(stderr, "usage: netfs DIRECTORY MOUNTPOINT [QUIRK]\n");
        return 2;
    }
    fuse = fuse_new(&parsed, &operations, sizeof operations, NULL);
    return fuse == NULL || fuse_mount(fuse, argv[2]) != 0 || chdir(argv[1]) != 0 ||
           fuse_loop(fuse) != 0;
}
