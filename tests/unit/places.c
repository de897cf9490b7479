/* The way from a directory to its mount and its disk, on the model. */
#include "unit.h"
#include "sim.h"

static struct wp_os model;

static int start(void **state)
{
    struct sim *sim;

    sim_start(state);
    sim = *state;
    model = sim->os;
    sim_option(sim, "no-timing", NULL);
    return 0;
}

/* As for a btrfs subvolume, the directory's device number is in no line of the table. */
static void a_mount_is_known_by_its_id(void **state)
{
    struct sim *sim = *state;
    char path[WP_NAME_MAX];

    sim_put(sim, "/proc/self/mountinfo",
            "7 1 0:40 /data /bound rw - xfs /dev/sda rw,noquota\n"
            "8 1 0:40 / /whole rw - xfs /dev/sda rw,quota");
    for (int fd = 0; fd < SIM_FDS; fd++) {
        WP_SET(path, "/proc/self/fdinfo/%d", fd);
        sim_put(sim, path, "pos:\t0\nmnt_id:\t7");
    }
    assert_string_equal(sim_run(sim)->system.mount_options, "rw,noquota");
}

static int stat_device_node(WP_OS, int dir, const char *name, int flags, struct wp_stat *out)
{
    if (strcmp(name, "/dev/sda") != 0)
        return model.stat_at(os, dir, name, flags, out);
    *out = (struct wp_stat){.kind = WP_FILE_BLOCK_DEVICE, .major = 8};
    return 0;
}

static void btrfs_lists_its_devices(void **state)
{
    struct sim *sim = *state;

    sim->os.stat_at = stat_device_node;
    sim_mount(sim, "btrfs", "rw");
    sim_put(sim, "/sys/fs/btrfs/uuid/devices/sda", "");
    sim_put(sim, "/sys/fs/btrfs/uuid/devices/sdb", "");
    sim_put(sim, "/sys/block/sdb/stat", "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0");
    sim_link(sim, "/sys/class/block/sdb", "/sys/block/sdb");
    assert_flush(sim_run(sim), WP_FDATASYNC, "seen");
    assert_int_equal(sim->report.device_count, 2);
    /* Now the only btrfs that sysfs lists is another one. */
    sim_put(sim, "/sys/fs/btrfs/uuid/devices/sda", NULL);
    assert_int_equal(sim_run(sim)->device_count, 0);
}

static uint64_t upper_inode;
static uint64_t upper_size;

static bool is_upper(const struct wp_os *os, int fd)
{
    struct wp_stat status;

    return model.stat_fd(os, fd, &status) == 0 && status.inode == upper_inode;
}

static int stat_upper_layer(WP_OS, int fd, struct wp_stat *out)
{
    int result = model.stat_fd(os, fd, out);

    out->minor = is_upper(os, fd);
    return result;
}

static int describe_upper_layer(WP_OS, int fd, struct wp_volume *out)
{
    int result = model.volume(os, fd, out);

    out->total = is_upper(os, fd) ? upper_size : 100 * WP_GIB;
    return result;
}

static void an_overlay_is_followed_to_an_upper_layer_of_its_size(void **state)
{
    struct sim *sim = *state;
    struct wp_stat upper;

    sim_put(sim, "/proc/upper/file", "");
    assert_int_equal(model.stat_at(&sim->os, AT_FDCWD, "/proc/upper", 0, &upper), 0);
    upper_inode = upper.inode;
    sim->os.stat_fd = stat_upper_layer;
    sim->os.volume = describe_upper_layer;
    sim_put(sim, "/proc/self/mountinfo",
            "1 1 8:1 / / rw - ext4 /dev/sda rw,nobarrier\n"
            "2 1 8:0 / /merged rw - overlay overlay rw,upperdir=/proc/upper");
    sim_link(sim, "/sys/dev/block/8:1", "/sys/block/sda");
    sim_put(sim, "/sys/dev/block/8:0", NULL);
    upper_size = 100 * WP_GIB;
    assert_flush(sim_run(sim), WP_FDATASYNC, "missing");
    assert_string_equal(sim->report.system.device, "sda");
    upper_size = WP_GIB;
    assert_flush(sim_run(sim), WP_FDATASYNC, "unobserved");
}

int main(void)
{
#define PLACE_TEST(test) cmocka_unit_test_setup_teardown(test, start, sim_stop)
    const struct CMUnitTest tests[] = {
        PLACE_TEST(a_mount_is_known_by_its_id),
        PLACE_TEST(btrfs_lists_its_devices),
        PLACE_TEST(an_overlay_is_followed_to_an_upper_layer_of_its_size),
    };

    return RUN_AS_TAP(tests);
}
