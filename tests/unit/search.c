/* The search for disks that nothing names, on the model with a scripted /proc/diskstats. */
#include "unit.h"
#include "sim.h"

#include <inttypes.h>

/* Bit N of a mask stands for round N of the searches, of which there may be three. */
enum { ROUNDS = 8, ALWAYS = 0xff, MOST_DISKS = 3 };

struct disk {
    const char *name;
    unsigned writes, flushes, idle_writes;
    bool vanishes; /* halfway */
};

static struct sim *sim;
static struct wp_os model;
static const struct disk *disks; /* if NULL, the model's own sda is listed */
static unsigned commits, idle_periods;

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
                          count_within(disks[i].idle_writes, idle_periods),
                      count_within(disks[i].flushes, commits));
}

/* Brings a file of counters up to date as it is opened. A script ends with the search. */
static int open_afresh(WP_OS, const char *path, int flags)
{
    char text[WP_LINE_MAX] = "";

    if (strcmp(path, "/proc/diskstats") == 0)
        list_disks(text);
    if (strcmp(path, "/proc/spl/kstat/zfs/zil") == 0)
        WP_SET(text, "name type data\nzil_commit_count 4 %u", commits);
    if (text[0] != '\0' && (disks == NULL || commits <= 3 * ROUNDS))
        sim_put(sim, path, text);
    return model.open_path(os, path, flags);
}

static int count_commit(WP_OS, int fd)
{
    commits++;
    return model.sync_all(os, fd);
}

static int count_idle_period(WP_OS, int64_t time)
{
    idle_periods++;
    return model.pause(os, time);
}

static int start(void **state)
{
    sim_start(state);
    sim = *state;
    model = sim->os;
    disks = NULL;
    sim->os.open_path = open_afresh;
    sim->os.sync_all = count_commit;
    sim->os.pause = count_idle_period;
    sim_option(sim, "no-timing", NULL);
    sim_mount(sim, "overlay", "rw");
    sim_put(sim, "/sys/dev/block/8:0", NULL);
    return 0;
}

/* Runs, and names the devices that were found and the doubts that remain. */
static const char *search(void)
{
    static const char *const caches[WP_CACHE_MEMORY + 1] = {
        [WP_CACHE_UNKNOWN] = "?", [WP_CACHE_VOLATILE] = "", [WP_CACHE_MEMORY] = " in memory"};
    static char found[WP_LINE_MAX];
    const struct wp_stack *stack = &sim->record.evidence.stack;

    commits = idle_periods = 0;
    sim_run(sim);
    WP_SET(found, "%s", stack->count == 0 ? "none" : "");
    for (unsigned i = 0; i < stack->count; i++)
        WP_ADD(found, "%s%s%s", i > 0 ? " " : "", stack->devices[i].name,
               caches[stack->devices[i].cache]);
    WP_ADD(found, "%s%s%s", stack->guessed ? ", guessed" : "", stack->partial ? ", partial" : "",
           stack->silent ? ", silent" : "");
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
#define DISK(name, writes, flushes, idle_writes) {name, writes, flushes, idle_writes, false}
#define OURS(name) DISK(name, ALWAYS, ALWAYS, 0)

static void a_disk_is_ours_if_it_moves_with_our_commits(void **state)
{
    static const struct row rows[] = {
        {"in all eight", {OURS("vdb"), DISK("vdc", 0x0f, 0, 0)}, "vdb, guessed"},
        {"in seven", {DISK("vdb", 0x7f, ALWAYS, 0)}, "none, silent"},
        {"and in one idle period", {DISK("vdb", ALWAYS, ALWAYS, 0x01)}, "vdb, guessed"},
        {"and in two", {DISK("vdb", ALWAYS, ALWAYS, 0x03)}, "none, guessed"},
        {"busy, and once unflushed", {DISK("vdb", ALWAYS, 0xfe, 0x03)}, "none, guessed, partial"},
        {"busy, and never flushed", {DISK("vdb", ALWAYS, 0, 0x03)}, "none, guessed"},
        {"quiet, and never flushed", {DISK("vdb", ALWAYS, 0, 0)}, "vdb?, guessed"},
        {"a partition", {OURS("vdb"), OURS("vdb1")}, "vdb, guessed"},
        {"only a longer name", {DISK("vdb", 0, 0, 0), OURS("vdba")}, "vdba, guessed"},
        {"mappings", {OURS("vdb"), OURS("md0"), OURS("dm-0")}, "vdb, guessed"},
        {"compressed memory", {OURS("zram0")}, "zram0 in memory, guessed"},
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
    sim_mount(sim, "zfs", "rw");
    check_rows(rows, WP_COUNT(rows));
}
/* clang-format on */

/* Here fsync commits the intent log, and fdatasync does not. */
static void zfs_must_commit_its_intent_log(void **state)
{
    (void)state;
    sim_mount(sim, "zfs", "rw");
    assert_verdict(sim_run(sim), WP_FSYNC, "real");
    assert_contains(sim->report.verdicts[WP_FDATASYNC].reason, "intent log");
}

static int sync_and_be_interrupted(WP_OS, int fd)
{
    int result = count_commit(os, fd);

    return commits == 2 ? -EINTR : result;
}

static void one_way_to_sync_is_enough(void **state)
{
    (void)state;
    sim->calls = SIM_STUB;
    assert_string_equal(search(), "sda, guessed");
    sim->calls = SIM_HONEST;
    sim->flags = SIM_STUB;
    assert_string_equal(search(), "sda, guessed");
    sim->os.sync_all = sync_and_be_interrupted;
    assert_string_equal(search(), "sda, guessed");
}

static void diskstats_alone_can_show_a_flush(void **state)
{
    (void)state;
    sim->os.read_at = sim->real.read_at;
    sim_put(sim, "/sys/class/block/sda", NULL);
    sim_put(sim, "/sys/block/sda/stat", NULL);
    assert_flush(sim_run(sim), WP_FDATASYNC, "seen");
    sim_mount(sim, "ext4", "rw,nobarrier");
    assert_flush(sim_run(sim), WP_FDATASYNC, "missing");
}

static void what_was_not_found_may_matter(void **state)
{
    static const struct disk loop_alone[MOST_DISKS] = {OURS("loop0")};

    (void)state;
    sim->os.open_path = model.open_path;
    assert_string_equal(search(), "none, guessed, partial");
    sim->os.open_path = open_afresh;
    sim_put(sim, "/sys/block/loop0/stat", "");
    sim_link(sim, "/sys/dev/block/8:0", "/sys/block/loop0");
    sim_link(sim, "/sys/class/block/loop0", "/sys/block/loop0");
    disks = loop_alone;
    assert_string_equal(search(), "loop0, partial");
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
    };

    return RUN_AS_TAP(tests);
}
