/* What the system says of a directory, its filesystem and its disk. */
#include "cut.h"
#include "../probing.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

#ifdef __linux__
#include <linux/fs.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

static uint64_t read_number(const char *directory, const char *name)
{
    return strtoull(WP_TEXT(directory, "/", name), NULL, 10);
}

/* The device that was mounted over PATH, or 0. A file on btrfs has a number that names none. */
static dev_t mounted_device(const char *path)
{
    FILE *mounts = setmntent("/proc/self/mounts", "r");
    const struct mntent *mount;
    size_t longest = 0;
    dev_t device = 0;

    if (mounts == NULL)
        return 0;
    while ((mount = getmntent(mounts)) != NULL) {
        size_t length = strcmp(mount->mnt_dir, "/") == 0 ? 0 : strlen(mount->mnt_dir);
        struct stat source;

        if (length < longest || strncmp(path, mount->mnt_dir, length) != 0 ||
            (path[length] != '/' && path[length] != '\0'))
            continue;
        longest = length;
        device = 0;
        if (stat(mount->mnt_fsname, &source) == 0 && S_ISBLK(source.st_mode))
            device = source.st_rdev;
    }
    endmntent(mounts);
    return device;
}

/* Puts the directory in sysfs of the device under PATH in TO, of WP_PATH_MAX bytes. */
static bool find_in_sysfs(const char *path, char *to)
{
    char link[WP_NAME_MAX];
    struct stat status;
    dev_t device;

    if (stat(path, &status) < 0)
        return false;
    device = major(status.st_dev) != 0 ? status.st_dev : mounted_device(path);
    WP_SET(link, "/sys/dev/block/%u:%u", major(device), minor(device));
    return realpath(link, to) != NULL;
}

void cut_describe_device(const char *path, struct cut_device *device)
{
    char disk[WP_PATH_MAX];

    if (!find_in_sysfs(path, disk))
        return;
    if (read_number(disk, "partition") > 0)
        *strrchr(disk, '/') = '\0';
    WP_SET(device->name, "%s", strrchr(disk, '/') + 1);
    device->logical_block = read_number(disk, "queue/logical_block_size");
    device->physical_block = read_number(disk, "queue/physical_block_size");
    device->atomic_write = read_number(disk, "queue/atomic_write_unit_max_bytes");
}

/* That which takes the writes, also under an overlay. Zeroed if there is no memory. */
static struct wp_mount find_filesystem(const char *path, int dir)
{
    struct wp_storage *storage = calloc(1, sizeof *storage);
    struct wp_mount mount = {.flaw = WP_NO_REASON};

    if (storage == NULL)
        return mount;
    wp_find_filesystem(storage, dir, path);
    /* This also reads the options that are stored in the filesystem itself. */
    wp_find_disks(storage);
    mount = storage->mount;
    free(storage);
    return mount;
}

/* Where every write is saved along with the commits, so is the control. */
#define LOOKS_UNCUT ", so a cut would look like a clean shutdown; "

const char *cut_obstacle(const char *path, int dir)
{
    const struct wp_mount mount = find_filesystem(path, dir);
    struct statfs volume;
    long attributes = 0;

    if (fstatfs(dir, &volume) < 0)
        return NULL;
    if (mount.flaw == WP_IN_MEMORY)
        return "its files are kept in memory, and no cut leaves any; name a directory on a disk";
    if ((volume.f_flags & ST_SYNCHRONOUS) != 0)
        return "this mount syncs every write" LOOKS_UNCUT "mount it without sync for the test";
    if (mount.journals_data)
        return "with data=journal a commit saves every file's writes" LOOKS_UNCUT
               "mount it with data=ordered for the test";
    if (wp_is_among("notreelog", mount.options) && wp_is_among("flushoncommit", mount.options))
        return "with notreelog and flushoncommit a commit saves every file's writes" LOOKS_UNCUT
               "mount it without one of them for the test";
    if (ioctl(dir, FS_IOC_GETFLAGS, &attributes) == 0 &&
        (attributes & (FS_SYNC_FL | FS_JOURNAL_DATA_FL)) != 0)
        return "with the attribute S or j every write here is saved" LOOKS_UNCUT
               "clear it with chattr for the test";
    return NULL;
}

/* XFS gives its device's number as its ID, and that may change at boot. This is the layout of its
 * XFS_IOC_FSGEOMETRY_V4, which has the UUID. */
struct xfs_geometry {
    char before[64], uuid[16], after[32];
};

static uint64_t volume_identity(int dir, const struct statvfs *volume)
{
    struct xfs_geometry geometry;
    struct statfs kind;

    if (fstatfs(dir, &kind) < 0)
        return 0;
    if (kind.f_type == XFS_SUPER_MAGIC &&
        ioctl(dir, _IOR('X', 124, struct xfs_geometry), &geometry) == 0)
        return cut_checksum(geometry.uuid, sizeof geometry.uuid);
    return (uint64_t)volume->f_fsid + (uint32_t)kind.f_type;
}

#else
void cut_describe_device(const char *path, struct cut_device *device)
{
    (void)path;
    (void)device;
}

const char *cut_obstacle(const char *path, int dir)
{
    (void)path;
    (void)dir;
    return NULL;
}

static uint64_t volume_identity(int dir, const struct statvfs *volume)
{
    (void)dir;
    return (uint64_t)volume->f_fsid;
}
#endif

uint64_t cut_identity(int dir)
{
    struct statvfs volume;
    struct stat status;
    char text[WP_NAME_MAX];

    if (fstatvfs(dir, &volume) < 0 || fstat(dir, &status) < 0)
        return 0;
    WP_SET(text, "%" PRIu64 " %" PRIu64, volume_identity(dir, &volume), (uint64_t)status.st_ino);
    return cut_checksum(text, strlen(text));
}

uint64_t cut_last_change(int dir)
{
    struct stat status;

    if (fstat(dir, &status) < 0)
        return UINT64_MAX;
    return (uint64_t)status.st_mtim.tv_sec * 1000 + (uint64_t)status.st_mtim.tv_nsec / 1000000;
}

int cut_list(int dir, void (*visit)(void *data, const char *name), void *data)
{
    int fd = openat(dir, ".", O_RDONLY | O_DIRECTORY);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    const struct dirent *entry;
    int result;

    if (listing == NULL) {
        result = -errno;
        if (fd >= 0)
            close(fd);
        return result;
    }
    for (errno = 0; (entry = readdir(listing)) != NULL; errno = 0)
        visit(data, entry->d_name);
    result = -errno;
    closedir(listing);
    return result;
}
