/* What a disk's attributes say of its cache, and what its counters say of its work. */
#include "rows.h"

static void cache(char *to)
{
    static const char *const words[] = {"absent", "believed absent", "unknown", "write back",
                                        "memory"};
    const struct wp_disk *disk = &run->storage.disks[run->storage.count - 1];

    wp_format(to, OUTCOME_MAX, "%s, %s", words[disk->cache],
              disk->counts_flushes ? "counted" : "uncounted");
}

static void verdict(char *to)
{
    wp_format(to, OUTCOME_MAX, "%s: %s", wp_word(WP_VERDICTS, report->verdicts[examined].value),
              report->verdicts[examined].reason);
}

static void believe(const char *disk, const char *belief)
{
    if (!wp_is_same(disk, "sda"))
        add_disk(disk, NULL);
    set(disk, "queue/write_cache", belief);
}

static void virtio_without_cache(void)
{
    add_disk("vda", NULL);
    no_cache("vda");
    commits(ALL, SECOND, NO_DISK);
}

#define SCSI_WORD "device/scsi_disk/0:0:0:0/cache_type"
#define NO_FLUSHES "0 0 0 0 0 0 9 0 0 0 0 0 0 0 0 0 0"
#define ONE_FLUSH "0 0 0 0 0 0 9 0 0 0 0 0 0 0 0 1 0"

/* clang-format off */
static void whose_word_counts(void **state)
{
    (void)state;
    table(NULL, cache);
    ROW("the kernel's, for a cache", AS_IT_IS, "write back, counted");
    ROW("not against one", believe("sda", "write through"), "believed absent");
    ROW("nor SCSI's", set("sda", SCSI_WORD, "write through"), "believed absent");
    ROW("but SCSI's for one",
        (believe("sda", "write through"), set("sda", SCSI_WORD, "write back, no read (daft)")),
        "write back");
    ROW("NVMe without FUA", believe("nvme0n1", "write through"), "absent");
    ROW("with it", (believe("nvme0n1", "write through"), set("nvme0n1", "queue/fua", "1")), "write back");
    ROW("a loop device always has one", believe("loop0", "write through"), "write back");
    ROW("no word", believe("sda", NULL), "unknown");
    ROW("but it has been flushed", (believe("sda", NULL), set("sda", "stat", ONE_FLUSH)), "write back");
    ROW("compressed memory", believe("zram0", "write back"), "memory");

    table(virtio_without_cache, verdict);
    ROW("virtio that offers a flush", AS_IT_IS, "real: *no write cache");
    ROW("that offers none", set("vda", "device/features", "1111111110111111"), "unverified: *vda offers no flush");
    ROW("that does not say", set("vda", "device/features", NULL), "unverified: *cannot be read");
}

static void who_counts_flushes(void **state)
{
    (void)state;
    table(NULL, cache);
    ROW("a disk with request queues", set("sda", "stat", NO_FLUSHES), "*, counted");
    ROW("not before Linux 5.5", counts_no_flushes("sda"), "*, uncounted");
    ROW("one without them", set("sda", "mq", NULL), "*, uncounted");
    ROW("unless it has done so", (set("sda", "mq", NULL), set("sda", "stat", ONE_FLUSH)), "*, counted");
}
/* clang-format on */

static void put_counts(const char *disk, unsigned sectors, unsigned flushes)
{
    char text[WP_NAME_MAX];

    WP_SET(text, "0 0 0 0 0 0 %u 0 0 0 0 0 0 0 0 %u 0", sectors, flushes);
    set(disk, "stat", text);
}

/* dm-0 has two paths, sda and sdb. */
static void find_two_paths(struct wp_storage *storage, unsigned sectors_of_head)
{
    put_counts("dm-0", sectors_of_head, 0);
    put_counts("sda", 100, 1);
    put_counts("sdb", 100, 1);
    set("dm-0", "dm/uuid", "mpath-1");
    sim_link("/sys/block/dm-0/slaves/sda", SIM_DISK);
    sim_link("/sys/block/dm-0/slaves/sdb", "/sys/block/sdb");
    sim_link("/sys/dev/block/8:0", "/sys/block/dm-0");
    memset(storage, 0, sizeof *storage);
    wp_find_filesystem(storage, -1, SIM_DIRECTORY);
    wp_find_disks(storage);
    wp_sort_disks(storage);
}

static void a_write_by_several_paths_counts_once(void **state)
{
    static struct wp_storage storage;

    (void)state;
    for (unsigned head = 0; head <= 1; head++) {
        find_two_paths(&storage, 200 * head);
        put_counts("dm-0", 216 * head, 0);
        put_counts("sda", 116, 1);
        put_counts("sdb", 100, 2);
        struct wp_activity activity = wp_poll(&storage);
        assert_int_equal(activity.bytes, 16 * 512);
        assert_int_equal(activity.flushes, 1);
        assert_int_equal(activity.wrote, FIRST);
        assert_int_equal(activity.flushed, FIRST);
        assert_int_equal(storage.cached, FIRST);
    }
}

static void a_drive_has_a_cache_if_any_path_says_so(void **state)
{
    static struct wp_storage storage;

    (void)state;
    set("dm-0", "queue/write_cache", "write back");
    no_cache("sdb");
    find_two_paths(&storage, 200);
    assert_int_equal(storage.cached, FIRST);
    no_cache("sda");
    find_two_paths(&storage, 200);
    assert_int_equal(storage.uncached, FIRST);
}

static void work_under_a_loop_device_is_not_added_to_its_own(void **state)
{
    static struct wp_storage storage;

    (void)state;
    set("loop0", "loop/backing_file", "/dev/sda");
    put_counts("loop0", 0, 0);
    sim_link("/sys/dev/block/7:0", "/sys/block/loop0");
    sim_put_volume("/mnt", makedev(7, 0), WP_GIB);
    wp_find_filesystem(&storage, -1, "/mnt");
    wp_find_disks(&storage);
    wp_sort_disks(&storage);
    put_counts("loop0", 8, 1);
    put_counts("sda", 100, 5);
    struct wp_activity activity = wp_poll(&storage);
    assert_int_equal(activity.bytes, 8 * 512);
    assert_int_equal(activity.flushes, 1);
    assert_int_equal(activity.flushed, BOTH);
}

static void activity_needs_both_readings_of_every_disk(void **state)
{
    static struct wp_storage storage;

    (void)state;
    find_two_paths(&storage, 200);
    set("sda", "stat", NULL);
    put_counts("sdb", 116, 2);
    assert_false(wp_poll(&storage).is_counted);
    put_counts("sda", 100, 1);
    struct wp_activity activity = wp_poll(&storage);
    assert_false(activity.is_counted);
    assert_int_equal(activity.wrote | activity.flushed | activity.flushes, 0);
    assert_true(wp_poll(&storage).is_counted);
}

static void a_believed_cache_is_timed_and_moves_no_default(void **state)
{
    struct sim *sim = *state;

    set("sda", "queue/write_cache", "write through");
    sim->no_barriers = true;
    sim->call_delay = 30 * WP_MILLISECOND;
    assert_choice(sim_run(sim), SYNC, "fdatasync", "default");
    assert_true(wp_find_timing(&sim->report, WP_SYNC, WP_OPEN_DATASYNC, WP_MIXED)->unverified);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TABLES(whose_word_counts),
        TABLES(who_counts_flushes),
        SIM_TEST(a_write_by_several_paths_counts_once),
        SIM_TEST(a_drive_has_a_cache_if_any_path_says_so),
        SIM_TEST(work_under_a_loop_device_is_not_added_to_its_own),
        SIM_TEST(activity_needs_both_readings_of_every_disk),
        SIM_TEST(a_believed_cache_is_timed_and_moves_no_default),
    };

    return RUN_AS_TAP(tests);
}
