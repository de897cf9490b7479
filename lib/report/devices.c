/* The machine and its devices, as a report describes them. */
#include "record.h"

#include <sys/utsname.h>
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

void wp_find_identity(struct wp_identity *identity)
{
    struct utsname name = {.sysname = ""};

    if (uname(&name) < 0)
        return;
    WP_SET(identity->kernel, "%s %s", name.sysname, name.release);
    WP_SET(identity->machine, "%s", name.machine);
    WP_SET(identity->libc, "%s", name.sysname);
#if defined(__BIONIC__)
    WP_SET(identity->libc, "bionic");
#elif defined(__DEFINED_size_t) /* musl has no macro of its own, but only it has this guard */
    WP_SET(identity->libc, "musl");
#endif
    WP_SET(identity->libc_built, "%s", identity->libc);
#ifdef __GLIBC__
    WP_SET(identity->libc, "glibc %s", gnu_get_libc_version());
    WP_SET(identity->libc_built, "glibc %d.%d", __GLIBC__, __GLIBC_MINOR__);
#endif
}

/* Who answers for a device that rests on no other, from the nearest to the farthest. */
enum server { ITSELF, HYPERVISOR, NBD_SERVER, FUSE_SERVER };

static enum server ask_about_server(const char *name, const struct wp_mount *backing)
{
    static const char *const virtual_models[] = {"QEMU",           "Virtual",       "VBOX",
                                                 "PersistentDisk", "Elastic Block", "nvme_card"};
    const char *model = WP_ATTRIBUTE(name, "/device/model");

    if (wp_starts_with(backing->type, "fuse"))
        return FUSE_SERVER;
    if (wp_starts_with(name, "nbd"))
        return NBD_SERVER;
    if (wp_starts_with(name, "vd") || wp_starts_with(name, "xvd"))
        return HYPERVISOR;
    for (size_t i = 0; i < WP_COUNT(virtual_models); i++)
        if (strstr(model, virtual_models[i]) != NULL)
            return HYPERVISOR;
    return ITSELF;
}

/* The filesystem that holds a loop device's file. Its type is empty for any other device. */
static void find_backing(const char *name, struct wp_mount *backing)
{
    char path[WP_PATH_MAX];
    struct stat file;

    backing->type[0] = '\0';
    wp_read_text(path, sizeof path, "/sys/block/", name, "/loop/backing_file");
    if (stat(path, &file) == 0 ? S_ISREG(file.st_mode) : errno != ENOENT)
        wp_find_mount(backing, path);
}

static void describe_write_units(const char *name, struct wp_system *system)
{
    uint64_t logical = strtoull(WP_ATTRIBUTE(name, "/queue/logical_block_size"), NULL, 10);
    uint64_t physical = strtoull(WP_ATTRIBUTE(name, "/queue/physical_block_size"), NULL, 10);
    /* The attribute came with Linux 6.11. */
    uint64_t atomic = strtoull(WP_ATTRIBUTE(name, "/queue/atomic_write_unit_max_bytes"), NULL, 10);

    if (logical == 0)
        return;
    WP_SET(system->write_units, "sectors of %s", WP_SIZE(logical));
    if (physical > logical)
        WP_ADD(system->write_units, " (physical %s)", WP_SIZE(physical));
    if (atomic > logical)
        WP_ADD(system->write_units, " and atomic writes of up to %s", WP_SIZE(atomic));
    else
        WP_ADD(system->write_units, " and no larger atomic write");
}

static void describe_device(const struct wp_disk *disk, struct wp_device_line *line,
                            struct wp_system *system)
{
    static const char *const cache_words[] = {[WP_ABSENT] = "write through",
                                              [WP_BELIEVED_ABSENT] = "told write through",
                                              [WP_UNKNOWN_CACHE] = "",
                                              [WP_WRITE_BACK] = "write back",
                                              [WP_ONLY_MEMORY] = "memory"};
    bool gets_no_flush =
        wp_is_same(WP_ATTRIBUTE(disk->name, "/queue/write_cache"), "write through");
    bool is_watched = !disk->is_mapping && !disk->is_path;

    WP_SET(line->name, "%s", disk->name);
    WP_SET(line->label, "%s%s", WP_ATTRIBUTE(disk->name, "/dm/name"),
           WP_ATTRIBUTE(disk->name, "/md/level"));
    WP_SET(line->cache, "%s",
           cache_words[disk->is_mapping && gets_no_flush ? WP_ABSENT : disk->cache]);
    line->counts_flushes = disk->counts_flushes && is_watched;
    line->at_fault = disk->cache == WP_ONLY_MEMORY;
    if (!is_watched || system->device[0] != '\0')
        return;
    WP_SET(system->device, "%s", disk->name);
    WP_SET(system->write_cache, "%s", gets_no_flush ? "write through" : line->cache);
    describe_write_units(disk->name, system);
    system->fua = wp_is_same(WP_ATTRIBUTE(disk->name, "/queue/fua"), "1");
    system->rotational = wp_is_same(WP_ATTRIBUTE(disk->name, "/queue/rotational"), "1");
}

void wp_describe_devices(const struct wp_storage *storage, struct wp_record *record)
{
    static const char *const servers[] = {"disk", "hypervisor", "NBD server", "FUSE server"};
    struct wp_device_line *memory = &record->devices[WP_MAX_DISKS];
    enum server farthest = ITSELF;
    struct wp_mount backing;

    for (int index = 0; index < storage->count; index++) {
        const char *name = storage->disks[index].name;

        describe_device(&storage->disks[index], &record->devices[index], &record->system);
        find_backing(name, &backing);
        farthest = WP_MAX(farthest, ask_about_server(name, &backing));
        if (backing.type[0] == '\0' || !wp_is_fake(backing.flaw))
            continue;
        *memory = (struct wp_device_line){.cache = "memory", .at_fault = true};
        WP_SET(memory->name, "%s", backing.type);
        record->memory_under = index;
    }
    WP_SET(record->ends_at, "%s", servers[farthest]);
    /* The attribute came with the call, in Linux 6.17. */
    WP_SET(record->zeroing_limit, "%s",
           WP_ATTRIBUTE(storage->disks[0].name, "/queue/write_zeroes_unmap_max_bytes"));
    wp_find_io_limit(storage, record->system.io_limit);
    record->has_devices = true;
}

static void add_line(struct wp_report *report, struct wp_device_line line, unsigned depth)
{
    line.depth = depth;
    if (report->device_count < WP_MAX_DEVICES)
        report->devices[report->device_count++] = line;
}

void wp_list_devices(const struct wp_run *run, const struct wp_record *record, wp_disk_set at_fault,
                     struct wp_report *report)
{
    const struct wp_storage *storage = &run->storage;
    const struct wp_device_line *memory = &record->devices[WP_MAX_DISKS];
    unsigned depth = 0;
    int above = -1;

    for (int next = 0; record->has_devices && (next < storage->count || above >= 0); next++) {
        if (next == storage->count) {
            next = above;
            above = storage->disks[above].above;
            depth--;
        } else if (storage->disks[next].above == above) {
            struct wp_device_line line = record->devices[next];

            line.at_fault |= (at_fault & WP_DISK(next)) != 0;
            add_line(report, line, depth++);
            if (memory->name[0] != '\0' && record->memory_under == next)
                add_line(report, *memory, depth);
            above = next;
        }
    }
}
