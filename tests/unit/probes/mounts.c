/* The way from a directory to its filesystem, and what the options of that promise. */
#include "../model/sim.h"

static int start(void **state)
{
    sim_start(state);
    sim_option(*state, "no-timing", NULL);
    return 0;
}

static void types_and_options_count(void **state)
{
    static const char *const cases[][3] = {
        {"ext4", "rw,nobarrier", "fake"},
        {"ext3", "rw,barrier=0", "fake"},
        {"ext4", "rw,barrier=1", "real"},
        {"f2fs", "rw,fsync_mode=nobarrier", "fake"},
        {"overlay", "rw,volatile", "fake"},
        {"overlay", "rw,fsync=volatile", "fake"},
        {"overlay", "lowerdir=/nobarrier", "real"},
        {"reiserfs", "rw,barrier=none", "fake"},
        {"tmpfs", "rw", "fake"},
        {"ramfs", "rw", "fake"},
        {"nfs4", "rw", "unverified"},
        {"fuse.sshfs", "rw", "unverified"},
        {"cifs", "rw,nostrictsync", "fake"},
    };
    struct sim *sim = *state;

    sim_put_counters("/proc/diskstats", "8 0 sda");
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        sim_mount(cases[i][0], cases[i][1]);
        assert_verdict(sim_run(sim), WP_FDATASYNC, cases[i][2]);
        assert_string_equal(sim->report.system.filesystem, cases[i][0]);
    }
    assert_contains(sim->report.cure, "without nostrictsync");
}

static void the_line_is_that_of_the_mount_which_holds_the_directory(void **state)
{
    static const char *const cases[][3] = {
        {"/a/b", "x / ext4 rw\nx /a xfs rw\nx /c jfs rw", "xfs"},
        {"/a", "x / ext4 rw\nx /a xfs rw", "xfs"},
        {"/ab", "x / ext4 rw\nx /a xfs rw", "ext4"},
        {"/a b/c", "x / ext4 rw\nx /a\\040b xfs rw", "xfs"},
        /* A later mount covers an earlier one. */
        {"/a", "x / ext4 rw\nx /a xfs rw\nx /a jfs rw", "jfs"},
        {"/a/b", "x / ext4 rw\nx /a/b xfs rw\nx /a jfs rw", "jfs"},
        {"/a", "rootfs / rootfs rw\nx / ext4 rw", "ext4"},
        /* An initramfs mounts this before the root, and moves it there. */
        {"/run/a", "x /run tmpfs rw\nx / ext4 rw", "tmpfs"},
    };
    struct wp_mount mount;

    (void)state;
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        sim_put("/proc/self/mounts", cases[i][1]);
        wp_find_mount(&mount, cases[i][0]);
        assert_string_equal(mount.type, cases[i][2]);
    }
    /* A file that we may not look at is on the device of its mount. */
    sim_put("/proc/self/mounts", "x / ext4 rw\nx /data xfs rw");
    wp_find_mount(&mount, "/data/private/image");
    assert_int_equal(mount.number, makedev(8, 0));
}

static void a_chroot_has_no_line(void **state)
{
    struct sim *sim = *state;

    sim_put("/proc/self/mounts", "proc /proc proc rw");
    sim->magic = 0xef53;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    assert_string_equal(sim->report.system.filesystem, "ext4");
    sim->magic = 0x01021994;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
}

static void an_overlay_is_followed_to_an_upper_layer_of_its_size(void **state)
{
    struct sim *sim = *state;

    sim_put("/proc/self/mounts", "/dev/sda / ext4 rw,nobarrier\n"
                                 "overlay /data overlay rw,lowerdir=/lower,upperdir=/upper");
    sim_link("/sys/dev/block/8:1", SIM_DISK);
    sim_put("/sys/dev/block/8:0", NULL);
    sim_put_volume("/upper", makedev(8, 1), 100 * WP_GIB);
    assert_flush(sim_run(sim), WP_FDATASYNC, "missing");
    assert_string_equal(sim->report.system.device, "sda");
    assert_string_equal(sim->report.system.mount_options, "rw; on ext4: rw,nobarrier");
    sim_put_volume("/upper", makedev(8, 1), WP_GIB);
    assert_flush(sim_run(sim), WP_FDATASYNC, "unobserved");
    sim_put_volume("/upper", makedev(8, 1), 100 * WP_GIB);
    sim_put("/proc/self/mounts", "x / ext4 rw\nx /data overlay rw,upperdir=/upper,volatile");
    assert_contains(sim_run(sim)->verdicts[WP_FDATASYNC].reason, "volatile");
}

static void copying_and_compression_follow_options_and_attributes(void **state)
{
    enum { COMPRESSED = 0x4, NO_COPY_ON_WRITE = 0x800000 };
    static const struct {
        const char *type, *options;
        int attributes;
        bool copies, compresses;
    } cases[] = {
        {"ext4", "rw", COMPRESSED, false, false},
        {"btrfs", "rw", 0, true, false},
        {"btrfs", "rw,nodatacow", 0, false, false},
        {"btrfs", "rw,compress-force=zstd:3", 0, true, true},
        {"btrfs", "rw", COMPRESSED, true, true},
        {"btrfs", "rw,compress=lzo", NO_COPY_ON_WRITE, false, false},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        sim_mount(cases[i].type, cases[i].options);
        sim->attributes = cases[i].attributes;
        assert_int_equal(sim_run(sim)->system.copy_on_write, cases[i].copies);
        assert_int_equal(sim->report.system.compressed, cases[i].compresses);
    }
}

static int refuse_direct_append(struct sim *sim, const struct sim_call *call)
{
    (void)sim;
    return (call->flags & (O_APPEND | O_DIRECT)) == (O_APPEND | O_DIRECT) ? EINVAL : 0;
}

static void a_network_mount_is_tested_and_its_risks_are_named(void **state)
{
    struct sim *sim = *state;

    sim->hook = refuse_direct_append;
    sim_mount("nfs4", "rw,soft");
    sim_option(sim, "direct", NULL);
    assert_false(sim_run(sim)->verdicts[WP_OPEN_DATASYNC].untested);
    assert_contains(sim->report.warnings.lines[1], "Mount it hard");
    assert_contains(sim->report.notes.lines[0], "exportfs -v");
}

int main(void)
{
#define MOUNT_TEST(test) cmocka_unit_test_setup_teardown(test, start, sim_stop)
    const struct CMUnitTest tests[] = {
        MOUNT_TEST(types_and_options_count),
        MOUNT_TEST(the_line_is_that_of_the_mount_which_holds_the_directory),
        MOUNT_TEST(a_chroot_has_no_line),
        MOUNT_TEST(an_overlay_is_followed_to_an_upper_layer_of_its_size),
        MOUNT_TEST(copying_and_compression_follow_options_and_attributes),
        MOUNT_TEST(a_network_mount_is_tested_and_its_risks_are_named),
    };

    return RUN_AS_TAP(tests);
}
