/* Syncing a whole filesystem: where syncfs can be trusted, and where a tree needs it. Linux only.
 */
#include "method.h"

#include <sys/utsname.h>

enum { EXT4 = 0xef53, XFS = 0x58465342 };
#define BTRFS UINT32_C(0x9123683e)

/* 0 if it is unknown. */
static uint32_t magic_of(int dir)
{
#ifdef __linux__
    struct statfs status;

    if (fstatfs(dir, &status) == 0)
        return (uint32_t)status.f_type;
#endif
    return 0;
}

/* syncfs does nothing on FUSE, FAT, CIFS and 9p, and before Linux 5.17 it could hide write errors.
 * So it is used only on later kernels, and on filesystems where it has passed our power cuts. */
int wp_check_syncfs(int dir)
{
    uint32_t magic = magic_of(dir);
    struct utsname system;
    char *rest;
    long version;

    if ((magic != EXT4 && magic != XFS && magic != BTRFS) || uname(&system) < 0)
        return 1;
    version = 1000 * strtol(system.release, &rest, 10);
    version += strtol(rest + (*rest == '.'), NULL, 10);
    return version < 5017;
}

int wp_sync_filesystem(int dir)
{
    return wp_check_syncfs(dir) == 0 ? WP_SYNCFS_OF(dir) : 1;
}

static bool has_journal(int dir, dev_t device)
{
    char link[WP_NAME_MAX];
    char path[WP_PATH_MAX] = "";
    const char *task;

    if (magic_of(dir) == XFS || magic_of(dir) == BTRFS)
        return true;
    WP_SET(link, "/sys/dev/block/%u:%u", (unsigned)major(device), (unsigned)minor(device));
    if (readlink(link, path, sizeof path - 1) < 0 || strchr(path, '/') == NULL)
        return false;
    task = WP_TEXT("/sys/fs/ext4", strrchr(path, '/'), "/journal_task");
    return task[0] != '\0' && !wp_is_same(task, "<none>");
}

int wp_sync_links(int dir, dev_t device)
{
    return !WP_HAS_LINUX || has_journal(dir, device) ? 0 : WP_SYNCFS_OF(dir);
}
