/* Which disks lie under the filesystem? Linux tells through sysfs. The list of disks is also the
 * queue of work: each new one is looked under in its turn. */
#include "storage.h"

#include <glob.h>
#include <libgen.h>

struct wp_disk *wp_disk_named(struct wp_storage *storage, const char *name)
{
    for (int index = 0; index < storage->count; index++)
        if (wp_is_same(storage->disks[index].name, name))
            return &storage->disks[index];
    return NULL;
}

static void add_disk(struct wp_storage *storage, int above, const char *name, const char *volume)
{
    struct wp_disk *disk = storage->disks + storage->count;

    wp_note(&storage->flaw, WP_DISK_NOT_FOUND, storage->count == WP_MAX_DISKS);
    if (storage->count == WP_MAX_DISKS || wp_disk_named(storage, name) != NULL)
        return;
    WP_SET(disk->name, "%s", name);
    WP_SET(disk->volume, "%s", volume);
    disk->above = above;
    storage->count++;
}

/* Adds the disks that the sysfs paths which match HEAD NAME TAIL lead to; false if none matches.
 * Flushes are counted for whole disks only, so a partition gives its disk. */
static bool add_disks(struct wp_storage *storage, int above, const char *head, const char *name,
                      const char *tail)
{
    char path[WP_PATH_MAX];
    glob_t paths = {0};

    WP_SET(path, "%s%s%s", head, name, tail);
    bool found = glob(path, 0, NULL, &paths) == 0;
    for (size_t i = 0; found && i < paths.gl_pathc; i++) {
        found = realpath(paths.gl_pathv[i], path) != NULL;
        wp_note(&storage->flaw, WP_DISK_NOT_FOUND, !found);
        char *volume = strrchr(path, '/') + 1;
        if (wp_exists(path, "", "/partition"))
            volume[-1] = '\0';
        add_disk(storage, above, strrchr(path, '/') + 1, volume);
    }
    globfree(&paths);
    return found;
}

static bool add_numbered(struct wp_storage *storage, int above, dev_t number)
{
    char name[WP_NAME_MAX];

    WP_SET(name, "%u:%u", (unsigned)major(number), (unsigned)minor(number));
    return add_disks(storage, above, "/sys/dev/block/", name, "");
}

/* Adds the disk of the device node at PATH. A container often has no such node. */
static bool add_node(struct wp_storage *storage, int above, const char *path)
{
    struct stat node;

    return stat(path, &node) == 0 && S_ISBLK(node.st_mode) &&
           add_numbered(storage, above, node.st_rdev);
}

/* Adds the disks that a filesystem names. False if it may have others. */
static bool add_filesystem(struct wp_storage *storage, int above, struct wp_mount *mount)
{
    struct wp_disk *first = storage->disks + storage->count;
    bool is_btrfs = wp_is_same(mount->type, "btrfs");
    bool names_all = !wp_is_among(mount->type, "f2fs,bcachefs");
    char text[2 * WP_LINE_MAX];

    storage->on_zfs |= wp_is_same(mount->type, "zfs");
    if (mount->flaw != WP_NO_REASON || storage->count == WP_MAX_DISKS)
        return true;
    /* btrfs names one of its disks as the mount's source, and lists the others beside that one. */
    if (is_btrfs ? !add_node(storage, above, mount->source)
                 : !add_numbered(storage, above, mount->number))
        return false;
    if (is_btrfs)
        names_all = wp_find_path(text, "/sys/fs/btrfs/*/devices/", first->volume, "") &&
                    add_disks(storage, above, dirname(text), "", "/*");
    /* ext4 lists here also the options that tune2fs has set. Its journal may be on another disk. */
    wp_read_text(text, sizeof text, "/proc/fs/ext4/", first->volume, "/options");
    mount->no_barrier |= strstr(text, "\nnobarrier") != NULL;
    mount->journals_data |= strstr(text, "\ndata=journal") != NULL;
    if (strstr(text, "\ndata=") != NULL && !wp_exists("/proc/fs/jbd2/", first->volume, "-8")) {
        storage->behind_journal |= mount->journals_data ? WP_DISK(first - storage->disks) : 0;
        names_all = false;
    }
    for (const char *rest = mount->options; wp_next_field(&rest, ',', text, sizeof text);)
        if (wp_starts_with(text, "logdev=") || wp_starts_with(text, "rtdev="))
            names_all &= add_node(storage, above, strchr(text, '=') + 1);
    for (struct wp_disk *disk = first; disk < storage->disks + storage->count; disk++)
        wp_note(&disk->cut_off, WP_NO_BARRIERS, mount->no_barrier);
    return names_all;
}

/* False if its file was deleted, is in another mount namespace, or does not name all its disks. */
static bool look_under_loop(struct wp_storage *storage, int loop)
{
    char path[WP_PATH_MAX];
    struct wp_mount mount;

    wp_read_text(path, sizeof path, "/sys/block/", storage->disks[loop].name, "/loop/backing_file");
    if (wp_result(access(path, F_OK)) == -ENOENT)
        return false;
    if (add_node(storage, loop, path))
        return true;
    wp_find_mount(&mount, path);
    /* A FUSE daemon is handed each flush, as a disk is. */
    wp_note(&storage->flaw, mount.flaw, !wp_starts_with(mount.type, "fuse"));
    return add_filesystem(storage, loop, &mount);
}

static void look_under(struct wp_storage *storage, int index)
{
    struct wp_disk *disk = &storage->disks[index];
    const char *name = disk->name;
    /* Only a disk with request queues counts flushes; device-mapper and md pass them down. */
    bool has_queues = wp_exists("/sys/block/", name, "/mq");
    char paths[WP_NAME_MAX];

    disk->is_path = disk->above >= 0 && storage->disks[disk->above].has_paths;
    if (disk->is_path)
        return;
    if (wp_starts_with(name, "loop")) {
        disk->is_opaque = !look_under_loop(storage, index);
    } else if (wp_starts_with(name, "zd")) { /* a ZFS volume */
        storage->on_zfs = disk->is_opaque = disk->is_mapping = true;
    } else if (wp_starts_with(name, "nvme") && !has_queues) {
        /* The paths of nvme1n3 are hidden disks named like nvme1c2n3. */
        WP_SET(paths, "%.*sc*%s", (int)(strrchr(name, 'n') - name), name, strrchr(name, 'n'));
        disk->has_paths = add_disks(storage, index, "/sys/block/", paths, "");
    } else if (add_disks(storage, index, "/sys/block/", name, "/slaves/*")) {
        disk->has_paths = has_queues || wp_starts_with(WP_ATTRIBUTE(name, "/dm/uuid"), "mpath-");
        disk->is_mapping = !disk->has_paths;
    }
    storage->needs_search |= disk->is_opaque;
}

void wp_find_disks(struct wp_storage *storage)
{
    storage->needs_search = !add_filesystem(storage, -1, &storage->mount);
    storage->hides_waits = storage->needs_search && storage->count > 0;
    for (int index = 0; index < storage->count; index++)
        look_under(storage, index);
}

void wp_adopt_disk(struct wp_storage *storage, const char *name, const char *volume)
{
    int first = storage->count;
    int above = first - 1;

    /* It is taken to lie under the last disk that hides what it rests on. */
    while (above >= 0 && !storage->disks[above].is_opaque)
        above--;
    add_disk(storage, above, name, volume);
    for (int index = first; index < storage->count; index++) {
        storage->is_guessed = true;
        wp_note(&storage->disks[index].cut_off, WP_NO_BARRIERS,
                above < 0 && storage->mount.no_barrier);
        look_under(storage, index);
    }
}
