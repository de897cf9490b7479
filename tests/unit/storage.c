/* The questions about storage: another system's answers, what Linux's miss, and the causes that
 * they name. */
#include "unit.h"
#include "sim.h"

static struct wp_os model;

static int start(void **state)
{
    sim_start(state);
    model = ((struct sim *)*state)->os;
    sim_option(*state, "no-timing", NULL);
    return 0;
}

/* All that a new system's folder must supply, for the verdicts to be as good as on Linux. */
static void name_one_disk(struct wp_survey *survey, int dir)
{
    struct wp_device *disk = wp_add_device(survey->stack, "ada0", -1);

    wp_portable_storage.what_lies_under(survey, dir);
    disk->cache = WP_CACHE_VOLATILE;
    disk->counts_flushes = true;
}

static void count_one_disk(const struct wp_survey *survey, struct wp_counters *counters)
{
    const struct sim *sim = sim_of(survey->os);

    counters->valid = true;
    counters->disks[0] = (struct wp_disk_counts){sim->sectors, sim->flushes, true};
}

static int have_no_proc(WP_OS, const char *path, int flags)
{
    assert_false(wp_starts_with(path, "/proc") || wp_starts_with(path, "/sys"));
    return model.open_path(os, path, flags);
}

static void another_system_needs_only_its_own_answers(void **state)
{
    static const struct wp_storage_questions other = {name_one_disk,
                                                      .read_counters = count_one_disk};
    struct sim *sim = *state;

    sim->filesystem = "ufs";
    sim->os.open_path = have_no_proc;
    sim->flags = SIM_NO_FLUSH;
    sim->os.storage = &wp_portable_storage;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    sim->os.storage = &other;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
    assert_verdict(&sim->report, WP_OPEN_DATASYNC, "fake");
    assert_string_equal(sim->report.system.device, "ada0");
}

/* sda becomes a mapping, whose COUNT disks all share its counters. */
static void map_disks(const struct sim *sim, int count)
{
    for (int i = 0; i < count; i++) {
        char path[WP_NAME_MAX];
        char disk[WP_NAME_MAX];

        WP_SET(disk, "/sys/block/sd%d", i);
        WP_SET(path, "%s/mq", disk);
        sim_put(sim, path, "");
        WP_SET(path, "/sys/block/sda/slaves/sd%d", i);
        sim_link(sim, path, disk);
        WP_SET(path, "/sys/class/block/sd%d", i);
        sim_link(sim, path, disk);
    }
}

static void more_devices_than_fit_leave_the_stack_partial(void **state)
{
    struct sim *sim = *state;

    map_disks(sim, WP_MAX_DEVICES - 1);
    sim_run(sim);
    assert_false(sim->record.evidence.stack.partial);
    map_disks(sim, WP_MAX_DEVICES);
    sim_run(sim);
    assert_true(sim->record.evidence.stack.partial);
}

static int refuse_slaves(WP_OS, const char *path, int flags)
{
    return strstr(path, "/slaves") != NULL ? -EMFILE : model.open_path(os, path, flags);
}

static void so_does_a_listing_that_fails(void **state)
{
    struct sim *sim = *state;

    sim->os.open_path = refuse_slaves;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_true(sim->record.evidence.stack.partial);
}

static void a_loop_device_on_nfs_is_not_local(void **state)
{
    struct sim *sim = *state;

    sim_put(sim, "/proc/self/mountinfo",
            "2 1 8:0 / /a rw - ext4 /dev/loop0 rw\n"
            "3 1 0:9 / /proc/net rw - nfs4 server:/ rw");
    sim_put(sim, "/proc/net/image", "");
    sim_put(sim, "/sys/block/loop0/loop/backing_file", "/proc/net/image");
    sim_link(sim, "/sys/dev/block/8:0", "/sys/block/loop0");
    sim_link(sim, "/sys/class/block/loop0", "/sys/block/loop0");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "unverified");
    assert_contains(sim->report.verdicts[WP_FDATASYNC].reason, "the server behind this mount");
}

static void a_limit_on_a_cgroup_above_ours_is_named(void **state)
{
    struct sim *sim = *state;

    sim_put(sim, "/sys/block/sda/dev", "8:0");
    sim_put(sim, "/proc/self/cgroup", "0::/pod/database");
    sim_put(sim, "/sys/fs/cgroup/pod/database/io.max", "8:16 rbps=max wbps=5 riops=max wiops=max");
    assert_string_equal(sim_run(sim)->system.io_limit, "");
    sim_put(sim, "/sys/fs/cgroup/pod/io.max", "8:0 rbps=7 wbps=max riops=max wiops=20");
    assert_string_equal(sim_run(sim)->system.io_limit,
                        "wiops=20 on sda, in /sys/fs/cgroup/pod/io.max");
    assert_contains(sim->report.notes.lines[0], "wiops=20");
}

static int refuse_direct_append(WP_OS, const char *path, int flags)
{
    if ((flags & O_APPEND) != 0 && (flags & os->platform.flags[WP_O_DIRECT]) != 0)
        return -EINVAL;
    return model.open_path(os, path, flags);
}

static void a_network_mount_is_tested_and_its_risks_are_named(void **state)
{
    struct sim *sim = *state;

    sim->os.open_path = refuse_direct_append;
    sim_mount(sim, "nfs4", "rw,soft");
    sim_option(sim, "direct", NULL);
    assert_false(sim_run(sim)->verdicts[WP_OPEN_DATASYNC].untested);
    assert_contains(sim->report.warnings.lines[1], "Mount it hard");
    assert_contains(sim->report.notes.lines[0], "exportfs -v");
    sim_mount(sim, "cifs", "rw,nostrictsync");
    assert_verdict(sim_run(sim), WP_FDATASYNC, "fake");
    assert_contains(sim->report.cure, "without nostrictsync");
}

static void a_refusal_is_the_kernels_or_the_disks(void **state)
{
    static const char *const cases[][2] = {
        {NULL, "by the kernel"}, {"0", "the disk, sda"}, {"4096", "by the filesystem"}};
    struct sim *sim = *state;

    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        sim_put(sim, "/sys/block/sda/queue/write_zeroes_unmap_max_bytes", cases[i][0]);
        assert_contains(sim_run(sim)->verdicts[WP_FALLOCATE_ZEROES].reason, cases[i][1]);
    }
}

int main(void)
{
#define STORAGE_TEST(test) cmocka_unit_test_setup_teardown(test, start, sim_stop)
    const struct CMUnitTest tests[] = {
        STORAGE_TEST(another_system_needs_only_its_own_answers),
        STORAGE_TEST(more_devices_than_fit_leave_the_stack_partial),
        STORAGE_TEST(so_does_a_listing_that_fails),
        STORAGE_TEST(a_loop_device_on_nfs_is_not_local),
        STORAGE_TEST(a_limit_on_a_cgroup_above_ours_is_named),
        STORAGE_TEST(a_network_mount_is_tested_and_its_risks_are_named),
        STORAGE_TEST(a_refusal_is_the_kernels_or_the_disks),
    };

    return RUN_AS_TAP(tests);
}
