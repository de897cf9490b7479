/* The disks that are found under a directory. Most of the stacks are real ones: each is a file in
 * tests/fixtures/stacks/, saved by "make capture-stacks" on Linux 6.1 and cut down to the lines
 * that matter. tests/stacks/guest/capture.sh describes the format. */
#include "../model/sim.h"

static void unescape(char *text)
{
    for (; (text = strchr(text, '\\')) != NULL; text++) {
        *text = (char)(text[1] == 'n' ? '\n' : text[1] == 't' ? '\t' : text[1]);
        memmove(text + 1, text + 2, strlen(text + 2) + 1);
    }
}

static dev_t parse_number(const char *text)
{
    char *rest;
    unsigned first = (unsigned)strtoul(text, &rest, 10);

    return makedev(first, (unsigned)strtoul(rest + 1, NULL, 10));
}

/* A capture has mountinfo, which says the same in another order. */
static void put_mounts(const char *lines)
{
    char table[WP_PATH_MAX] = "";
    char line[WP_LINE_MAX];
    char point[WP_NAME_MAX];
    char type[WP_NAME_MAX];
    char source[WP_NAME_MAX];
    char options[WP_LINE_MAX];

    while (wp_next_field(&lines, '\n', line, sizeof line)) {
        assert_int_equal(sscanf(line, "%*s %*s %*s %*s %99s", point), 1);
        assert_int_equal(sscanf(strstr(line, " - "), " - %99s %99s %499s", type, source, options),
                         3);
        WP_ADD(table, "%s %s %s %s 0 0\n", source, point, type, options);
    }
    sim_put("/proc/self/mounts", table);
}

/* As on devtmpfs, /dev has a node for each device in sysfs. */
static void put_entry(const char *path, const char *kind, const char *value)
{
    char node[WP_LINE_MAX];

    if (wp_is_same(kind, "link"))
        sim_link(path, value);
    else if (wp_is_same(kind, "st_dev"))
        sim_put_volume(path, parse_number(value), WP_GIB);
    else if (wp_is_same(path, "/proc/self/mountinfo"))
        put_mounts(value);
    else if (wp_is_same(kind, "dir"))
        sim_put_volume(path, 0, 0);
    else
        sim_put(path, value);
    if (wp_starts_with(path, "/sys/dev/block/")) {
        WP_SET(node, "/dev%s", strrchr(value, '/'));
        sim_put_device(node, parse_number(strrchr(path, '/') + 1));
    }
    /* The file of a loop device. */
    if (wp_is_same(kind, "st_dev") && !wp_is_same(path, "/mnt/dir")) {
        WP_SET(node, "%.*s", (int)(strrchr(path, '/') - path), path);
        sim_put_volume(node, parse_number(value), WP_GIB);
        sim_put(path, "");
    }
}

static void load_capture(const char *stack)
{
    const char *source = getenv("SRC");
    char line[WP_PATH_MAX];

    sim_put("/sys", NULL);
    sim_put("/dev", NULL);
    WP_SET(line, "%s/tests/fixtures/stacks/%s.capture", source != NULL ? source : ".", stack);
    /* The model has taken over fopen, but not this. */
    assert_non_null(freopen(line, "r", stdin));
    while (fgets(line, sizeof line, stdin) != NULL) {
        char *value = line;

        line[strcspn(line, "\n")] = '\0';
        const char *path = strsep(&value, "\t");
        const char *kind = strsep(&value, "\t");
        if (value != NULL && wp_is_same(kind, "file")) {
            unescape(value);
            value[strlen(value) - (value[0] != '\0')] = '\0';
        }
        put_entry(path, kind, value != NULL ? value : "");
    }
}

/* Each disk, as ABOVE/NAME(LABEL). One whose counters are watched has =CACHE after that. */
static void describe_disks(char *to, const struct wp_storage *storage,
                           const struct wp_record *record)
{
    static const char *const caches[] = {[WP_ABSENT] = "none",
                                         [WP_BELIEVED_ABSENT] = "believed_none",
                                         [WP_UNKNOWN_CACHE] = "unknown",
                                         [WP_WRITE_BACK] = "volatile",
                                         [WP_ONLY_MEMORY] = "memory"};

    for (int index = 0; index < storage->count; index++) {
        const struct wp_disk *disk = &storage->disks[index];
        bool is_watched = !disk->is_mapping && !disk->is_path;

        wp_append(to, WP_LINE_MAX, "%s%s%s%s", index > 0 ? " " : "",
                  disk->above >= 0 ? storage->disks[disk->above].name : "",
                  disk->above >= 0 ? "/" : "", disk->name);
        if (record->devices[index].label[0] != '\0')
            wp_append(to, WP_LINE_MAX, "(%s)", record->devices[index].label);
        if (is_watched)
            wp_append(to, WP_LINE_MAX, "=%s", caches[disk->cache]);
        /* On these kernels and disks, every cache comes with a count of its flushes. */
        if (is_watched && disk->cache == WP_WRITE_BACK && !disk->counts_flushes)
            wp_append(to, WP_LINE_MAX, ",uncounted");
    }
    if (record->devices[WP_MAX_DISKS].name[0] != '\0')
        wp_append(to, WP_LINE_MAX, " %s/%s=memory", storage->disks[record->memory_under].name,
                  record->devices[WP_MAX_DISKS].name);
}

static struct expected {
    const char *stack;
    const char *cut; /* the layer that drops flushes */
    const char *disks;
    bool needs_search; /* it has a disk that nothing names */
} stacks[] = {
    {"virtio-nocache", "", "vde=none", false},
    {"virtio-flushes-off", "vda", "vda=volatile", false},
    {"scsi-flushes-off", "sda", "sda=volatile", false},
    {"nvme-flushes-off", "nvme0n1", "nvme0n1=volatile", false},
    {"tune2fs-nobarrier", "vda", "vda=volatile", false},
    {"nvme-multipath", "", "nvme1n1=volatile nvme1n1/nvme1c1n1 nvme1n1/nvme1c2n1", false},
    {"multipath-two-paths", "", "dm-0(paths)=volatile dm-0/sda dm-0/sdb", false},
    {"lvm-stripe", "", "dm-0(vg-lv) dm-0/vda=volatile dm-0/vdb=volatile", false},
    {"lvm-thin", "",
     "dm-4(vg-lv) dm-4/dm-2(vg-pool-tpool) dm-2/dm-0(vg-pool_tmeta) dm-2/dm-1(vg-pool_tdata) "
     "dm-0/vda=volatile",
     false},
    {"lvm-on-crypt", "", "dm-1(lv) dm-1/dm-0(crypt) dm-0/vda=volatile", false},
    {"md-raid1-one-leg-off", "vdb", "md0(raid1) md0/vda=volatile md0/vdb=volatile", false},
    {"md-device-flushes-off", "md0", "md0(raid1) md0/vda=volatile md0/vdb=volatile", false},
    {"md-raid10-on-partitions", "",
     "md0(raid10) md0/vda=volatile md0/vdb=volatile md0/vdc=volatile md0/vdd=volatile", false},
    {"lvm-on-ram", "", "dm-0(vg-lv) dm-0/ram0=memory", false},
    {"md-on-zram", "", "md0(raid1) md0/zram0=memory md0/zram1=memory", false},
    {"loop-on-tmpfs", "", "loop0=volatile loop0/tmpfs=memory", false},
    {"loop-on-nobarrier", "vda", "loop0=volatile loop0/vda=volatile", false},
    {"loop-on-lvm-on-raid1", "",
     "loop0=volatile loop0/dm-0(vg-lv) dm-0/md0(raid1) md0/vda=volatile md0/vdb=volatile", false},
    {"btrfs-second-disk-off", "vdb", "vda=volatile vdb=volatile", false},
    {"ext4-extjournal", "", "vda=volatile", true},
    {"ext4-extjournal-data", "", "vda=volatile", true},
    {"xfs-extlog-flushes-off", "vdb", "vda=volatile vdb=volatile", false},
    {"xfs-realtime", "", "vda=volatile vdb=volatile", false},
};

static void the_stack_is_seen_as_it_was_built(void **state)
{
    const struct expected *expected = *state;
    char disks[WP_LINE_MAX] = "";
    void *started;

    sim_start(&started);
    struct sim *sim = started;
    struct wp_run *run = sim->run = calloc(1, sizeof *run);
    load_capture(expected->stack);
    wp_find_filesystem(&run->storage, -1, "/mnt/dir");
    wp_find_disks(&run->storage);
    wp_sort_disks(&run->storage);
    wp_describe_devices(&run->storage, &sim->record);
    describe_disks(disks, &run->storage, &sim->record);
    assert_string_equal(disks, expected->disks);
    assert_int_equal(run->storage.needs_search, expected->needs_search);
    assert_int_equal(run->storage.flaw, strstr(disks, "memory") ? WP_IN_MEMORY : WP_NO_REASON);
    assert_int_equal(run->storage.behind_journal,
                     wp_is_same(expected->stack, "ext4-extjournal-data"));
    if (wp_starts_with(expected->stack, "loop"))
        assert_int_equal(run->storage.nearest, WP_DISK(0));
    run->evidence[WP_FSYNC].is_finished = true;
    int cut = wp_is_fake(wp_judge(run, WP_FSYNC)) ? wp_disk_to_blame(run, WP_FSYNC) : -1;
    assert_string_equal(cut >= 0 ? run->storage.disks[cut].name : "", expected->cut);
    sim_stop(&started);
}

static int start(void **state)
{
    sim_start(state);
    sim_option(*state, "no-timing", NULL);
    return 0;
}

#define NO_COUNTS "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0"

static void a_mapped_partition_is_followed_to_its_disk(void **state)
{
    struct sim *sim = *state;

    sim_put(SIM_DISK "/sda1/partition", "1");
    sim_link("/sys/block/dm-0/slaves/sda1", SIM_DISK "/sda1");
    sim_put("/sys/block/dm-0/stat", NO_COUNTS);
    sim_link("/sys/dev/block/8:0", "/sys/block/dm-0");
    sim->flags = SIM_NO_FLUSH;
    assert_flush(sim_run(sim), WP_FDATASYNC, "seen");
    assert_string_equal(sim->report.system.device, "sda");
    assert_verdict(&sim->report, WP_OPEN_DATASYNC, "fake");
    /* Its data goes through a journal on another disk. */
    sim_put("/proc/fs/ext4/dm-0/options", "rw\ndata=journal");
    sim_run(sim);
    assert_int_equal(sim->run->storage.behind_journal, WP_DISK(0) | WP_DISK(1));
}

static void btrfs_lists_its_disks(void **state)
{
    struct sim *sim = *state;

    sim_mount("btrfs", "rw");
    sim_put_volume(SIM_DIRECTORY, makedev(0, 40), WP_GIB);
    sim_put("/sys/block/sdb/stat", NO_COUNTS);
    sim_link("/sys/fs/btrfs/uuid/devices/sda", SIM_DISK);
    sim_link("/sys/fs/btrfs/uuid/devices/sdb", "/sys/block/sdb");
    assert_flush(sim_run(sim), WP_FDATASYNC, "seen");
    assert_int_equal(sim->report.device_count, 2);
    /* Now the only btrfs that sysfs lists is another one. */
    sim_put("/sys/fs/btrfs/uuid/devices/sda", NULL);
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_int_equal(sim->report.device_count, 1);
}

static void some_filesystems_do_not_name_all_their_disks(void **state)
{
    struct sim *sim = *state;

    sim_mount("f2fs", "rw");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    sim_mount("xfs", "rw,logdev=/dev/not-in-this-container");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    sim_put_counters("/proc/diskstats", "8 0 sda");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    /* The disk that is not named may be the one that a wait is for. */
    assert_true(sim->run->storage.hides_waits);
}

static void ext4_tells_of_options_that_are_in_no_table(void **state)
{
    struct sim *sim = *state;

    sim->no_accounting = sim->no_cachestat = true;
    sim_put("/proc/fs/jbd2/sda-8", "");
    sim_put("/proc/fs/ext4/sda/options", "rw\ndata=ordered");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    sim_put("/proc/fs/ext4/sda/options", "rw\ndata=journal");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
}

/* sda becomes a mapping, whose COUNT disks all share its counters. */
static void map_disks(int count)
{
    for (int i = 0; i < count; i++) {
        char path[WP_NAME_MAX];
        char disk[WP_NAME_MAX];

        WP_SET(disk, "/sys/block/sd%d", i);
        WP_SET(path, "%s/stat", disk);
        sim_put_counters(path, "");
        WP_SET(path, SIM_DISK "/slaves/sd%d", i);
        sim_link(path, disk);
    }
    sim_put(SIM_DISK "/mq", NULL);
}

static void more_disks_than_fit_leave_a_doubt(void **state)
{
    struct sim *sim = *state;

    sim->flushes = 1;
    map_disks(WP_MAX_DISKS - 1);
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    map_disks(WP_MAX_DISKS);
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
}

static int refuse_slaves(struct sim *sim, const struct sim_call *call)
{
    return strstr(call->path, "/slaves") != NULL && wp_is_same(call->name, sim->hook_data) ? EMFILE
                                                                                           : 0;
}

static void so_does_a_listing_that_fails(void **state)
{
    static char calls[][WP_NAME_MAX] = {"glob", "realpath"};
    struct sim *sim = *state;

    sim->flushes = 1;
    map_disks(1);
    sim_put(SIM_DISK "/stat", NO_COUNTS);
    sim->hook = refuse_slaves;
    for (size_t i = 0; i < WP_COUNT(calls); i++) {
        sim->hook_data = calls[i];
        assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    }
    assert_int_equal(sim->run->storage.flaw, WP_DISK_NOT_FOUND);
}

static void make_loop_device(const char *file)
{
    sim_put_counters("/sys/block/loop0/stat", "");
    sim_put("/sys/block/loop0/mq", "");
    sim_put("/sys/block/loop0/loop/backing_file", file);
    sim_link("/sys/dev/block/8:0", "/sys/block/loop0");
    sim_link("/sys/dev/block/8:16", SIM_DISK);
    sim_put_device("/dev/sda", makedev(8, 16));
}

static void a_loop_device_is_followed_to_what_holds_its_file(void **state)
{
    struct sim *sim = *state;

    make_loop_device("/net/image");
    sim_put("/net/image", "");
    sim_put("/proc/self/mounts", "/dev/loop0 / ext4 rw\nserver:/ /net nfs4 rw");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_contains(sim->report.verdicts[WP_FDATASYNC].reason, "the server behind this mount");
    sim_put("/proc/self/mounts", "/dev/loop0 / ext4 rw\ndaemon /net fuse.disk rw");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    assert_string_equal(sim->report.system.ends_at, "FUSE server");
    sim_put("/net/image", NULL);
    sim_put_counters("/proc/diskstats", "7 0 loop0");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    make_loop_device("/dev/sda");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    assert_int_equal(sim->report.device_count, 2);
}

static void what_lies_under_a_zfs_volume_must_be_searched_for(void **state)
{
    struct sim *sim = *state;

    sim_put_counters("/sys/block/zd0/stat", "");
    sim_link("/sys/dev/block/8:0", "/sys/block/zd0");
    assert_contains(sim_run(sim)->verdicts[WP_FDATASYNC].reason, "ZFS pool");
    sim_put_counters("/proc/diskstats", "8 0 sda");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    assert_int_equal(sim->report.devices[1].depth, 1);
    /* ZFS may pack a file's data and its size together. */
    sim->calls = SIM_DATA_ONLY;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
}

int main(void)
{
#define DISK_TEST(test) cmocka_unit_test_setup_teardown(test, start, sim_stop)
    enum { MADE_UP = 8 };
    struct CMUnitTest tests[MADE_UP + WP_COUNT(stacks)] = {
        DISK_TEST(a_mapped_partition_is_followed_to_its_disk),
        DISK_TEST(btrfs_lists_its_disks),
        DISK_TEST(some_filesystems_do_not_name_all_their_disks),
        DISK_TEST(ext4_tells_of_options_that_are_in_no_table),
        DISK_TEST(more_disks_than_fit_leave_a_doubt),
        DISK_TEST(so_does_a_listing_that_fails),
        DISK_TEST(a_loop_device_is_followed_to_what_holds_its_file),
        DISK_TEST(what_lies_under_a_zfs_volume_must_be_searched_for),
    };

    for (size_t i = 0; i < WP_COUNT(stacks); i++)
        tests[MADE_UP + i] = (struct CMUnitTest){stacks[i].stack, the_stack_is_seen_as_it_was_built,
                                                 .initial_state = &stacks[i]};
    return RUN_AS_TAP(tests);
}
