/* The search for disks that nothing names, on the model with a scripted /proc/diskstats. */
#include "../model/sim.h"

/* Bit N of a mask stands for round N of the searches, of which there may be three. */
enum { ROUNDS = 8, ALWAYS = 0xff, TWICE = 0xffff, MOST_DISKS = 3 };

struct disk {
    const char *name;
    unsigned writes, flushes, stray_writes;
    bool vanishes; /* halfway */
};

static struct sim *sim;
static const struct disk *disks; /* if NULL, the model's own sda is listed */
static unsigned commits, rests;

static unsigned count_within(unsigned mask, unsigned rounds)
{
    unsigned count = 0;

    for (unsigned round = 0; round < WP_MIN(rounds, 3 * ROUNDS); round++)
        count += mask >> round & 1;
    return count;
}

static void list_disk(char *text, const char *name, uint64_t sectors, uint64_t flushes)
{
    wp_append(text, WP_LINE_MAX, "%s 8 0 %s 0 0 0 0 0 0 %" PRIu64 " 0 0 0 0 0 0 0 0 %" PRIu64 " 0",
              text[0] != '\0' ? "\n" : "", name, sectors, flushes);
}

static void list_disks(char *text)
{
    if (disks == NULL)
        list_disk(text, "sda", sim->sectors, sim->flushes);
    for (int i = 0; disks != NULL && i < MOST_DISKS && disks[i].name != NULL; i++)
        if (!disks[i].vanishes || commits < ROUNDS / 2)
            list_disk(text, disks[i].name,
                      count_within(disks[i].writes, commits) +
                          count_within(disks[i].stray_writes, rests),
                      count_within(disks[i].flushes, commits));
}

/* Brings a file of counters up to date as it is opened. A script ends with the search. */
static int follow_script(struct sim *machine, const struct sim_call *call)
{
    char text[WP_LINE_MAX] = "";

    commits += wp_is_same(call->name, "fsync");
    rests += wp_is_same(call->name, "nanosleep");
    if (wp_is_same(call->path, "/proc/diskstats"))
        list_disks(text);
    if (wp_is_same(call->path, "/proc/spl/kstat/zfs/zil"))
        WP_SET(text, "name type data\nzil_commit_count 4 %u", commits);
    if (text[0] != '\0' && (disks == NULL || machine->run->step == WP_SEARCH))
        sim_put(call->path, text);
    return 0;
}

static int start(void **state)
{
    sim_start(state);
    sim = *state;
    disks = NULL;
    sim->hook = follow_script;
    sim_option(sim, "no-timing", NULL);
    sim_mount("overlay", "rw");
    sim_put("/sys/dev/block/8:0", NULL);
    return 0;
}

/* Runs, and names the disks that were found and the doubts that remain. */
static const char *search(void)
{
    static char found[WP_LINE_MAX];

    commits = rests = 0;
    sim_run(sim);
    const struct wp_storage *storage = &sim->run->storage;
    WP_SET(found, "%s", storage->count == 0 ? "none" : "");
    for (int i = 0; i < storage->count; i++)
        WP_ADD(found, "%s%s%s", i > 0 ? " " : "", storage->disks[i].name,
               storage->disks[i].cache == WP_UNKNOWN_CACHE ? "?" : "");
    WP_ADD(found, "%s%s%s", storage->is_guessed ? ", guessed" : "",
           storage->flaw == WP_DISK_NOT_FOUND ? ", partial" : "",
           storage->flaw == WP_IN_MEMORY ? ", in memory" : "");
    return found;
}

struct row {
    const char *name;
    struct disk disks[MOST_DISKS];
    const char *found;
};

static void check_rows(const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        const char *found;

        disks = row->disks;
        found = search();
        if (strcmp(found, row->found) != 0)
            fail_msg("%s: expected '%s', got '%s'", row->name, row->found, found);
    }
}

/* clang-format off */
#define DISK(name, writes, flushes, stray_writes) {name, writes, flushes, stray_writes, false}
#define OURS(name) DISK(name, ALWAYS, ALWAYS, 0)

static void a_disk_is_ours_if_it_moves_with_our_commits(void **state)
{
    static const struct row rows[] = {
        {"in all eight", {OURS("vdb"), DISK("vdc", 0x0f, 0, 0)}, "vdb, guessed"},
        {"in seven", {DISK("vdb", 0x7f, ALWAYS, 0)}, "none, guessed, partial"},
        {"and in one rest", {DISK("vdb", ALWAYS, ALWAYS, 0x01)}, "vdb, guessed"},
        {"and in two", {DISK("vdb", TWICE, TWICE, 0x0303)}, "none, guessed"},
        {"busy, and once unflushed", {DISK("vdb", TWICE, 0xfefe, 0x0303)}, "none, guessed, partial"},
        {"busy, and never flushed", {DISK("vdb", TWICE, 0, 0x0303)}, "none, guessed"},
        {"quiet, and never flushed", {DISK("vdb", ALWAYS, 0, 0)}, "vdb?, guessed"},
        {"a partition", {OURS("vdb"), OURS("vdb1")}, "vdb, guessed"},
        {"only a longer name", {DISK("vdb", 0, 0, 0), OURS("vdba")}, "vdba, guessed"},
        {"a partition of a numbered disk", {OURS("nvme0n1"), OURS("nvme0n1p1")}, "nvme0n1, guessed"},
        {"only a longer number", {DISK("nvme0n1", 0, 0, 0), OURS("nvme0n11")}, "nvme0n11, guessed"},
        {"mappings", {OURS("vdb"), OURS("md0"), OURS("dm-0")}, "vdb, guessed"},
        {"a loop device comes first", {OURS("loop0"), OURS("vdb")}, "loop0 vdb, guessed"},
        {"compressed memory", {OURS("zram0")}, "zram0, guessed, in memory"},
        {"another goes away", {{"loop0", .vanishes = true}, OURS("vdb")}, "vdb, guessed"},
    };

    (void)state;
    check_rows(rows, WP_COUNT(rows));
}

static void zfs_spreads_its_commits(void **state)
{
    static const struct row rows[] = {
        {"two and six", {DISK("vdb", 0x03, 0x03, 0), DISK("vdc", 0xfc, 0xfc, 0)}, "vdc vdb, guessed"},
        {"one is too few", {DISK("vdb", 0x01, 0x01, 0), OURS("vdc")}, "vdc, guessed"},
        {"written when idle in all three searches",
         {DISK("vdb", 0x030303, 0x030303, 0x010101), DISK("vdc", 0xffffff, 0xffffff, 0)}, "vdc, guessed"},
        {"in the first two alone",
         {DISK("vdb", 0x030303, 0x030303, 0x000101), DISK("vdc", 0xffffff, 0xffffff, 0)}, "vdc vdb, guessed"},
        {"swap", {DISK("zram0", 0x03, 0, 0), OURS("vdc")}, "vdc, guessed"},
    };

    (void)state;
    sim_mount("zfs", "rw");
    check_rows(rows, WP_COUNT(rows));
}
/* clang-format on */

/* Here fsync commits the intent log, and fdatasync does not. */
static void zfs_must_commit_its_intent_log(void **state)
{
    (void)state;
    sim_mount("zfs", "rw");
    assert_verdict(sim_run(sim), WP_FSYNC, "real");
    assert_contains(sim->report.verdicts[WP_FDATASYNC].reason, "intent log");
}

static int interrupt_second_commit(struct sim *machine, const struct sim_call *call)
{
    follow_script(machine, call);
    return commits == 2 && wp_is_same(call->name, "fsync") ? EINTR : 0;
}

static void one_way_to_sync_is_enough(void **state)
{
    (void)state;
    sim->calls = SIM_STUB;
    assert_string_equal(search(), "sda, guessed");
    sim->calls = SIM_HONEST;
    sim->flags = SIM_STUB;
    assert_string_equal(search(), "sda, guessed");
    sim->hook = interrupt_second_commit;
    assert_string_equal(search(), "sda, guessed");
}

static void diskstats_alone_can_show_a_flush(void **state)
{
    (void)state;
    sim_put("/sys/block/sda/stat", NULL);
    assert_flush(sim_run(sim), WP_FDATASYNC, "seen");
    sim_mount("ext4", "rw,nobarrier");
    assert_flush(sim_run(sim), WP_FDATASYNC, "missing");
}

static void what_was_not_found_may_matter(void **state)
{
    static const struct disk loop_alone[MOST_DISKS] = {OURS("loop0")};

    (void)state;
    sim->hook = NULL;
    assert_string_equal(search(), "none, guessed, partial");
    sim->hook = follow_script;
    sim_put("/sys/block/loop0/stat", "");
    sim_link("/sys/dev/block/8:0", "/sys/block/loop0");
    disks = loop_alone;
    assert_string_equal(search(), "loop0, guessed, partial");
}

/* Beside sda, another program's disk is written all the time, but little. */
static int list_busy_disks(struct sim *machine, const struct sim_call *call)
{
    char text[WP_LINE_MAX] = "";

    if (!wp_is_same(call->path, "/proc/diskstats"))
        return 0;
    list_disk(text, "sda", machine->sectors, machine->flushes);
    commits++;
    list_disk(text, "sdb", 64 * (uint64_t)commits, commits);
    sim_put(call->path, text);
    return 0;
}

static void of_busy_disks_ours_takes_all_of_a_large_commit(void **state)
{
    (void)state;
    sim->busy_neighbours = true;
    sim->hook = list_busy_disks;
    assert_string_equal(search(), "sda, guessed");
    assert_verdict(&sim->report, WP_FDATASYNC, "real");
    sim_mount("zfs", "rw");
    assert_string_equal(search(), "none, guessed");
}

static int list_loop_and_disk(struct sim *machine, const struct sim_call *call)
{
    char text[WP_LINE_MAX] = "";

    if (!wp_is_same(call->path, "/proc/diskstats"))
        return 0;
    list_disk(text, "sda", machine->sectors, machine->flushes);
    list_disk(text, "loop0", machine->sectors, machine->flushes);
    sim_put(call->path, text);
    return 0;
}

static void what_lies_under_a_busy_loop_device_is_not_guessed_at(void **state)
{
    (void)state;
    sim->busy_neighbours = true;
    sim->hook = list_loop_and_disk;
    assert_string_equal(search(), "loop0, guessed, partial");
}

static int list_too_many(struct sim *machine, const struct sim_call *call)
{
    static char text[5000 * 16 + WP_LINE_MAX];

    if (!wp_is_same(call->path, "/proc/diskstats"))
        return 0;
    text[0] = '\0';
    list_disk(text, "sda", machine->sectors, machine->flushes);
    size_t length = strlen(text);
    for (int i = 0; i < 4100; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "\n9 0 x%d 0", i);
    sim_put(call->path, text);
    return 0;
}

static void more_disks_than_fit_leave_a_doubt(void **state)
{
    (void)state;
    sim->hook = list_too_many;
    assert_string_equal(search(), "sda, guessed, partial");
}

static void a_search_that_cannot_run_finds_nothing(void **state)
{
    (void)state;
    sim->forbidden = WP_SEARCH;
    assert_string_equal(search(), "none, guessed, partial");
    sim->forbidden = 0;
    sim->clock_step = 0;
    assert_string_equal(search(), "none, guessed, partial");
}

int main(void)
{
#define SEARCH_TEST(test) cmocka_unit_test_setup_teardown(test, start, sim_stop)
    const struct CMUnitTest tests[] = {
        SEARCH_TEST(a_disk_is_ours_if_it_moves_with_our_commits),
        SEARCH_TEST(zfs_spreads_its_commits),
        SEARCH_TEST(zfs_must_commit_its_intent_log),
        SEARCH_TEST(one_way_to_sync_is_enough),
        SEARCH_TEST(diskstats_alone_can_show_a_flush),
        SEARCH_TEST(what_was_not_found_may_matter),
        SEARCH_TEST(of_busy_disks_ours_takes_all_of_a_large_commit),
        SEARCH_TEST(what_lies_under_a_busy_loop_device_is_not_guessed_at),
        SEARCH_TEST(more_disks_than_fit_leave_a_doubt),
        SEARCH_TEST(a_search_that_cannot_run_finds_nothing),
    };

    return RUN_AS_TAP(tests);
}
