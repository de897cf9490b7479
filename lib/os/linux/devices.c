/* Which devices lie under the filesystem? Linux tells through sysfs. The list of devices is also
 * the queue of work: each new one is looked under in its turn. */
#include "linux.h"

/* Where the devices that are being added belong. */
struct device_place {
    struct wp_survey *survey;
    int above;
    bool no_barrier;
    char name[WP_NAME_MAX]; /* what a listing looks for, or has found */
};

static const char *read_attribute(char *to, const struct wp_os *os, const char *disk,
                                  const char *name)
{
    char path[2 * WP_NAME_MAX];

    WP_SET(path, "/sys/block/%s/%s", disk, name);
    (void)wp_read_text(os, path, to, WP_NAME_MAX);
    return to;
}
#define ATTRIBUTE(os, disk, name) read_attribute((char[WP_NAME_MAX]){0}, os, disk, name)

/* These two take a path in three parts. */
static bool path_exists(const struct wp_os *os, const char *head, const char *name,
                        const char *tail)
{
    char path[2 * WP_NAME_MAX];

    WP_SET(path, "%s%s%s", head, name, tail);
    return os->stat_at(os, AT_FDCWD, path, 0, &(struct wp_stat){0}) == 0;
}

static int list_path(struct device_place *place, const char *head, const char *name,
                     const char *tail, wp_entry_fn *each)
{
    const struct wp_os *os = place->survey->os;
    char path[2 * WP_NAME_MAX];
    int dir = WP_SET(path, "%s%s%s", head, name, tail)
                  ? os->open_path(os, path, O_RDONLY | O_DIRECTORY)
                  : -ENOENT;
    int result = dir < 0 ? dir : os->list(os, dir, each, place);

    wp_close(os, &dir);
    /* A device that is missed must not pass for one that is not there. */
    place->survey->stack->partial |= result < 0 && result != -ENOENT;
    return result;
}

/* The name of the block device that sysfs links to from HEAD and NAME, in TO of WP_NAME_MAX bytes;
 * with WHOLE, that of a partition's disk, since flushes are counted for whole disks only. */
static bool resolve_device(const struct wp_os *os, const char *head, const char *name, bool whole,
                           char *to)
{
    char link[2 * WP_NAME_MAX];
    char path[WP_PATH_MAX];

    WP_SET(link, "%s%s", head, name);
    if (os->real_path(os, link, path) < 0)
        return false;
    if (whole && path_exists(os, link, "", "/partition"))
        *strrchr(path, '/') = '\0';
    return wp_format(to, WP_NAME_MAX, "%s", strrchr(path, '/') + 1);
}

static bool add_linked_device(const struct device_place *place, const char *head, const char *name)
{
    char disk[WP_NAME_MAX];
    struct wp_device *device;

    if (!resolve_device(place->survey->os, head, name, true, disk))
        return false;
    device = wp_add_device(place->survey->stack, disk, place->above);
    if (device != NULL) {
        device->no_barrier = place->no_barrier;
        WP_SET(device->volume, "%s", name);
    }
    return true;
}

static int add_named_device(void *data, const char *name)
{
    const struct device_place *place = data;

    place->survey->stack->partial |= !add_linked_device(place, "/sys/class/block/", name);
    return 0;
}

/* The paths of nvme1n3 are hidden disks named nvme1c2n3. */
static int add_if_nvme_path(void *data, const char *name)
{
    const struct device_place *place = data;
    const char *head = place->survey->stack->devices[place->above].name;
    size_t length = (size_t)(strrchr(head, 'n') - head);

    if (strncmp(name, head, length) == 0 && name[length] == 'c' &&
        strcmp(strrchr(name, 'n'), head + length) == 0)
        wp_add_device(place->survey->stack, name, place->above);
    return 0;
}

static int add_if_our_btrfs(void *data, const char *uuid)
{
    struct device_place *place = data;

    return path_exists(place->survey->os, "/sys/fs/btrfs/", uuid, place->name) &&
           list_path(place, "/sys/fs/btrfs/", uuid, "/devices", add_named_device) == 0;
}

static int take_first_name(void *data, const char *name)
{
    return WP_SET(((struct device_place *)data)->name, "%s", name);
}

/* The name of the device node at PATH. A container often has no such node. */
static bool name_device_node(const struct wp_os *os, const char *path, char *to)
{
    struct wp_stat node;

    return os->stat_at(os, AT_FDCWD, path, 0, &node) == 0 && node.kind == WP_FILE_BLOCK_DEVICE &&
           wp_format(to, WP_NAME_MAX, "%u:%u", node.major, node.minor) &&
           resolve_device(os, "/sys/dev/block/", to, false, to);
}

/* ext4 lists here also the options that tune2fs set. True if its journal is on another device. */
static bool read_ext4_options(const struct wp_os *os, const char *device,
                              struct wp_filesystem *found)
{
    char path[2 * WP_NAME_MAX];

    WP_SET(path, "/proc/fs/ext4/%s/options", device);
    (void)wp_read_text(os, path, found->text, sizeof found->text);
    found->mount.no_barrier |= strstr(found->text, "\nnobarrier") != NULL;
    found->mount.journals_data |= strstr(found->text, "\ndata=journal") != NULL;
    return strstr(found->text, "\ndata=") != NULL &&
           !path_exists(os, "/proc/fs/jbd2/", device, "-8");
}

/* Adds the devices that a filesystem names. False if it has others, which must be searched for. */
static bool add_filesystem(struct wp_survey *survey, struct wp_filesystem *found, int above)
{
    static const char *const device_options[] = {"logdev", "rtdev"};
    const struct wp_os *os = survey->os;
    struct wp_stack *stack = survey->stack;
    struct device_place place = {survey, above, found->mount.no_barrier, ""};
    char name[WP_NAME_MAX];
    bool whole =
        strcmp(found->mount.type, "f2fs") != 0 && strcmp(found->mount.type, "bcachefs") != 0;

    stack->on_zfs |= strcmp(found->mount.type, "zfs") == 0;
    if (found->mount.remote || found->mount.in_memory || found->mount.is_volatile)
        return true;
    /* btrfs numbers itself anonymously, and names one of its devices as the mount's source. */
    if (strcmp(found->mount.type, "btrfs") == 0)
        return name_device_node(os, found->source, name) &&
               WP_SET(place.name, "/devices/%s", name) &&
               list_path(&place, "/sys/fs/btrfs", "", "", add_if_our_btrfs) > 0;
    if (!resolve_device(os, "/sys/dev/block/", found->device, false, name))
        return false;
    if (wp_starts_with(found->mount.type, "ext") && read_ext4_options(os, name, found))
        whole = false;
    place.no_barrier = found->mount.no_barrier;
    add_named_device(&place, name);
    if (!whole && found->mount.journals_data && stack->count > 0)
        stack->devices[stack->count - 1].behind_journal = true;
    for (size_t i = 0; i < WP_COUNT(device_options); i++) {
        const char *path = wp_mount_option(found->options, device_options[i], found->text);

        if (path != NULL)
            whole &= name_device_node(os, path, name) && add_named_device(&place, name) == 0;
    }
    return whole;
}

/* A path that does not exist was deleted, or belongs to another mount namespace. */
static void look_under_loop(struct wp_survey *survey, int loop)
{
    struct wp_stack *stack = survey->stack;
    struct wp_filesystem *found = calloc(1, sizeof *found);
    struct wp_device *memory;
    char path[WP_NAME_MAX];
    char *file;
    bool whole;

    WP_SET(path, "/sys/block/%s/loop/backing_file", stack->devices[loop].name);
    file = wp_read_file(survey->os, path);
    whole = found != NULL && file != NULL &&
            survey->os->stat_at(survey->os, AT_FDCWD, file, 0, &(struct wp_stat){0}) != -ENOENT;
    if (whole && name_device_node(survey->os, file, path)) {
        add_named_device(&(struct device_place){survey, loop, false, ""}, path);
    } else if (whole) {
        wp_which_filesystem_holds(survey, file, found);
        whole = add_filesystem(survey, found, loop);
        /* A FUSE daemon is handed each flush, as a disk is. */
        if (wp_starts_with(found->mount.type, "fuse"))
            stack->devices[loop].server = WP_FUSE_SERVER;
        else
            stack->on_server |= found->mount.remote;
        if ((found->mount.in_memory || found->mount.is_volatile) &&
            (memory = wp_add_device(stack, found->mount.type, loop)) != NULL)
            memory->cache = WP_CACHE_MEMORY;
    }
    /* The search can look under only one device. */
    stack->partial |= !whole && stack->unnamed_under != 0;
    if (!whole)
        stack->unnamed_under = loop + 1;
    stack->has_unnamed |= !whole;
    free(file);
    free(found);
}

/* A virtio disk lists its features as a row of 0 and 1. */
static bool offers_virtio_flush(const struct wp_os *os, const char *name)
{
    enum { FLUSH_FEATURE = 9 };

    return ATTRIBUTE(os, name, "device/features")[FLUSH_FEATURE] == '1';
}

/* queue/write_cache is only the kernel's belief, which root can overwrite. So is a SCSI disk's
 * cache_type, though a cache that it names is there. A virtio disk says for itself, if it
 * offers a flush; one that offers none has promised nothing. NVMe says for itself too,
 * since only a disk with a cache is given FUA; and a loop device always has its file's pages. */
static enum wp_cache ask_about_cache(struct device_place *place, const struct wp_device *device)
{
    const struct wp_os *os = place->survey->os;
    const char *name = device->name;
    char word[WP_NAME_MAX] = "cache_type";
    bool is_scsi = list_path(place, "/sys/block/", name, "/device/scsi_disk", take_first_name) > 0;

    if (wp_starts_with(name, "ram") || wp_starts_with(name, "zram"))
        return WP_CACHE_MEMORY;
    if (is_scsi)
        WP_SET(word, "device/scsi_disk/%s/cache_type", place->name);
    if (wp_starts_with(read_attribute(word, os, name, word), "write back"))
        return WP_CACHE_VOLATILE;
    if (word[0] != '\0' && is_scsi)
        return WP_CACHE_TOLD_NONE;
    if (word[0] != '\0')
        return offers_virtio_flush(os, name) ? WP_CACHE_NONE : WP_CACHE_TOLD_NONE;
    if (device->fua || device->is_loop ||
        strcmp(ATTRIBUTE(os, name, "queue/write_cache"), "write back") == 0)
        return WP_CACHE_VOLATILE;
    return !device->gets_no_flush         ? WP_CACHE_UNKNOWN
           : wp_starts_with(name, "nvme") ? WP_CACHE_NONE
                                          : WP_CACHE_TOLD_NONE;
}

static enum wp_server ask_about_server(const struct wp_os *os, const char *name)
{
    static const char *const virtual_models[] = {"QEMU",           "Virtual",       "VBOX",
                                                 "PersistentDisk", "Elastic Block", "nvme_card"};
    const char *model = ATTRIBUTE(os, name, "device/model");

    if (wp_starts_with(name, "nbd"))
        return WP_NBD_SERVER;
    if (wp_starts_with(name, "vd") || wp_starts_with(name, "xvd"))
        return WP_HYPERVISOR;
    for (size_t i = 0; i < WP_COUNT(virtual_models); i++)
        if (strstr(model, virtual_models[i]) != NULL)
            return WP_HYPERVISOR;
    return WP_ITSELF;
}

/* The attribute came with the call, in Linux 6.17. */
static enum wp_zeroing ask_about_zeroing(const struct wp_os *os, const char *name)
{
    const char *most = ATTRIBUTE(os, name, "queue/write_zeroes_unmap_max_bytes");

    if (most[0] == '\0')
        return WP_KERNEL_CANNOT_ZERO;
    return strcmp(most, "0") == 0 ? WP_DEVICE_CANNOT_ZERO : WP_CAN_ZERO;
}

/* Only root can ask for a mapping's type. So while dm-integrity is in use, any may be of that. */
static bool may_keep_journal(const struct wp_os *os, const char *name)
{
    char users[WP_NAME_MAX];

    if (!wp_starts_with(name, "dm-"))
        return strcmp(ATTRIBUTE(os, name, "md/consistency_policy"), "journal") == 0;
    (void)wp_read_text(os, "/sys/module/dm_integrity/refcnt", users, sizeof users);
    return strtoul(users, NULL, 10) > 0;
}

static void look_at_device(struct wp_survey *survey, int index)
{
    const struct wp_os *os = survey->os;
    struct wp_stack *stack = survey->stack;
    struct wp_device *device = &stack->devices[index];
    struct wp_device *above = device->above >= 0 ? &stack->devices[device->above] : NULL;
    struct device_place place = {survey, index, false, ""};
    const char *name = device->name;
    /* Only a device with request queues counts flushes; device-mapper and md pass them down. */
    bool has_queues = path_exists(os, "/sys/block/", name, "/mq");
    bool is_nvme_head = !has_queues && wp_starts_with(name, "nvme");

    WP_SET(device->label, "%s%s", ATTRIBUTE(os, name, "dm/name"), ATTRIBUTE(os, name, "md/level"));
    device->gets_no_flush = strcmp(ATTRIBUTE(os, name, "queue/write_cache"), "write through") == 0;
    device->fua = strcmp(ATTRIBUTE(os, name, "queue/fua"), "1") == 0;
    device->rotational = strcmp(ATTRIBUTE(os, name, "queue/rotational"), "1") == 0;
    device->is_loop = wp_starts_with(name, "loop");
    device->cache = ask_about_cache(&place, device);
    device->offers_no_flush =
        device->cache == WP_CACHE_TOLD_NONE && ATTRIBUTE(os, name, "cache_type")[0] != '\0';
    device->zeroing = ask_about_zeroing(os, name);
    device->server = ask_about_server(os, name);
    device->counts_flushes = has_queues;
    stack->journalled |= may_keep_journal(os, name);
    device->behind_journal |= above != NULL && above->behind_journal;
    if (above != NULL && above->is_multipath) {
        device->watched = false;
        above->cache = WP_MAX(above->cache, device->cache);
        above->counts_flushes |= has_queues;
        return;
    }
    if (device->is_loop) {
        look_under_loop(survey, index);
    } else if (wp_starts_with(name, "zd")) { /* a ZFS volume */
        stack->on_zfs = stack->has_unnamed = true;
        stack->unnamed_under = index + 1;
        device->watched = false;
    } else if (is_nvme_head ||
               list_path(&place, "/sys/block/", name, "/slaves", take_first_name) > 0) {
        device->is_multipath = device->watched =
            has_queues || is_nvme_head || wp_starts_with(ATTRIBUTE(os, name, "dm/uuid"), "mpath-");
        device->cache =
            device->gets_no_flush || device->is_multipath ? WP_CACHE_NONE : WP_CACHE_VOLATILE;
        list_path(&place, "/sys/block/", is_nvme_head ? "" : name, is_nvme_head ? "" : "/slaves",
                  is_nvme_head ? add_if_nvme_path : add_named_device);
    }
}

static void look_at_new_devices(struct wp_survey *survey, unsigned first)
{
    const struct wp_stack *stack = survey->stack;

    for (unsigned i = first; i < stack->count; i++) {
        if (stack->devices[i].cache != WP_CACHE_MEMORY)
            look_at_device(survey, (int)i);
        wp_open_counters(survey, i);
    }
}

bool wp_adopt_device(struct wp_survey *survey, const char *name)
{
    const struct wp_stack *stack = survey->stack;
    struct device_place place = {survey, stack->unnamed_under - 1,
                                 stack->unnamed_under == 0 && survey->mount->no_barrier, ""};
    unsigned first = stack->count;
    bool in_sysfs = add_linked_device(&place, "/sys/class/block/", name);

    look_at_new_devices(survey, first);
    return in_sysfs;
}

/* The name of the device whose number the open file FD bears, as resolve_device gives it. */
static bool name_device_of(const struct wp_os *os, int fd, bool whole, char *to)
{
    struct wp_stat status;

    return os->stat_fd(os, fd, &status) == 0 &&
           wp_format(to, WP_NAME_MAX, "%u:%u", status.major, status.minor) &&
           resolve_device(os, "/sys/dev/block/", to, whole, to);
}

struct wp_block_sizes wp_read_block_sizes(const struct wp_os *os, const char *disk)
{
    return (struct wp_block_sizes){
        .logical = strtoull(ATTRIBUTE(os, disk, "queue/logical_block_size"), NULL, 10),
        .physical = strtoull(ATTRIBUTE(os, disk, "queue/physical_block_size"), NULL, 10),
        .atomic = strtoull(ATTRIBUTE(os, disk, "queue/atomic_write_unit_max_bytes"), NULL, 10)};
}

bool wp_may_lack_journal(const struct wp_os *os, int dir)
{
    struct wp_volume volume;
    char path[2 * WP_NAME_MAX];
    char word[WP_NAME_MAX];

    if (os->volume(os, dir, &volume) == 0 &&
        (strcmp(volume.type, "xfs") == 0 || strcmp(volume.type, "btrfs") == 0))
        return false;
    if (!name_device_of(os, dir, false, word))
        return true;
    WP_SET(path, "/sys/fs/ext4/%s/journal_task", word);
    return wp_read_text(os, path, word, sizeof word) < 0 || strcmp(word, "<none>") == 0;
}

void wp_what_lies_under(struct wp_survey *survey, int dir)
{
    struct wp_stack *stack = survey->stack;
    struct wp_filesystem *found = calloc(1, sizeof *found);
    char disk[WP_NAME_MAX];

    if (found == NULL)
        return;
    if (name_device_of(survey->os, dir, true, disk))
        found->mount.physical_block =
            (unsigned)strtoul(ATTRIBUTE(survey->os, disk, "queue/physical_block_size"), NULL, 10);
    wp_which_filesystem_is(survey, dir, found);
    stack->has_unnamed = !add_filesystem(survey, found, -1);
    stack->spread = stack->has_unnamed && stack->count > 0;
    look_at_new_devices(survey, 0);
    *survey->mount = found->mount;
    free(found);
}
