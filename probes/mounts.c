/* Which filesystem holds a file, and what do its options promise? */
#include "storage.h"

#include <sys/statvfs.h>

/* Behind these, a server or daemon decides what a sync means. Each is the start of a type. */
static const char remote_types[] =
    "fuse,macfuse,nfs,cifs,smb,9p,ceph,afs,lustre,gpfs,virtiofs,vboxsf,beegfs,pvfs2,coda,hostfs";

#ifdef __linux__
/* An overlay's paths do not, nor the flags that belong to a mount and not to its filesystem. */
static bool bears_on_syncs(const char *option)
{
    return strstr(option, "dir=") == NULL && strstr(option, "dir+=") == NULL &&
           !wp_is_among(option, "nosuid,nodev,noexec,noatime,nodiratime,relatime");
}

/* A later mount covers an earlier one. The root does not, since /run is mounted before it. */
static void read_mount_table(struct wp_mount *mount, const char *path)
{
    enum { LONGEST_LINE = 65536 };
    char *line = malloc(LONGEST_LINE);
    FILE *table = line != NULL ? setmntent("/proc/self/mounts", "re") : NULL;
    char point[WP_PATH_MAX] = "/";
    struct mntent entry;
    struct stat status;

    while (table != NULL && getmntent_r(table, &entry, line, LONGEST_LINE) != NULL) {
        size_t length = strlen(entry.mnt_dir);

        if (!wp_starts_with(path, entry.mnt_dir) ||
            (length > 1 ? strchr("/", path[length]) == NULL : point[1] != '\0'))
            continue;
        memset(mount, 0, sizeof *mount);
        WP_SET(point, "%s", entry.mnt_dir);
        WP_SET(mount->type, "%s", entry.mnt_type);
        WP_SET(mount->source, "%s", entry.mnt_fsname);
        while (entry.mnt_opts != NULL) {
            const char *option = strsep(&entry.mnt_opts, ",");

            if (wp_starts_with(option, "upperdir="))
                WP_SET(mount->upper, "%s", option + strlen("upperdir="));
            else if (bears_on_syncs(option))
                WP_ADD(mount->options, "%s%s", mount->options[0] != '\0' ? "," : "", option);
        }
    }
    if (table != NULL)
        endmntent(table);
    free(line);
    if (stat(path, &status) == 0 || stat(point, &status) == 0)
        mount->number = status.st_dev;
}

/* For a chroot, which has no line in the mount table. */
static void ask_for_type(struct wp_mount *mount, const char *path)
{
    static const struct {
        uint32_t magic;
        const char *type;
    } known[] = {{0xef53, "ext4"},      {0x58465342, "xfs"},  {0x9123683e, "btrfs"},
                 {0x01021994, "tmpfs"}, {0x65735546, "fuse"}, {0x6969, "nfs"}};
    struct statfs status = {0};

    (void)statfs(path, &status);
    for (size_t i = 0; i < WP_COUNT(known); i++)
        if (known[i].magic == (uint32_t)status.f_type)
            WP_SET(mount->type, "%s", known[i].type);
}
#endif

void wp_find_mount(struct wp_mount *mount, const char *path)
{
    char word[WP_NAME_MAX];

    memset(mount, 0, sizeof *mount);
#if defined(__linux__)
    read_mount_table(mount, path);
    if (mount->type[0] == '\0')
        ask_for_type(mount, path);
#elif defined(MFSNAMELEN) && !defined(__NetBSD__)
    struct statfs status = {0};
    (void)statfs(path, &status);
    WP_SET(mount->type, "%s", status.f_fstypename);
#endif
    wp_note(&mount->flaw, WP_IN_MEMORY,
            wp_is_among(mount->type, "tmpfs,ramfs,devtmpfs,rootfs,mfs"));
    for (const char *rest = remote_types; wp_next_field(&rest, ',', word, sizeof word);)
        wp_note(&mount->flaw, WP_ON_SERVER, wp_starts_with(mount->type, word));
    for (const char *rest = mount->options; wp_next_field(&rest, ',', word, sizeof word);) {
        wp_note(&mount->flaw, WP_SYNCS_SWITCHED_OFF,
                wp_is_among(word, "volatile,fsync=volatile,nostrictsync"));
        mount->no_barrier |=
            wp_is_among(word, "nobarrier,barrier=0,barrier=none,fsync_mode=nobarrier");
        mount->journals_data |= wp_is_same(word, "data=journal");
    }
}

void wp_find_filesystem(struct wp_storage *storage, int dir, const char *path)
{
    enum { COMPRESSED = 0x4, NO_COPY_ON_WRITE = 0x800000 }; /* of chattr */
    struct wp_mount *mount = &storage->mount;
    const char *upper = storage->outer.upper;
    struct statvfs above;
    struct statvfs below;

    wp_find_mount(&storage->outer, path);
    *mount = storage->outer;
    /* An overlay's upper layer was named in the mounter's namespace. The name is believed only if
     * it leads to a filesystem of the size that the overlay reports, which is its upper layer's. */
    if (upper[0] == '/' && statvfs(path, &above) == 0 && statvfs(upper, &below) == 0 &&
        above.f_blocks == below.f_blocks)
        wp_find_mount(mount, upper);
    wp_note(&mount->flaw, storage->outer.flaw, true);
    storage->flaw = mount->flaw;
    if (!wp_is_among(mount->type, "btrfs,zfs,apfs,bcachefs") ||
        wp_is_among("nodatacow", mount->options))
        return;
    int flags = wp_file_flags(dir);
    storage->copies_on_write = (flags & NO_COPY_ON_WRITE) == 0;
    storage->compresses = storage->copies_on_write && ((flags & COMPRESSED) != 0 ||
                                                       strstr(mount->options, ",compress") != NULL);
}
