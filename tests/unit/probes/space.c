/* The verdict on a preallocation call, from the file that it leaves and a control's. */
#include "../model/kernel.h"

#include <fnmatch.h>

/* What the call does otherwise than it should. */
enum flaw {
    NONE,
    SHORT,
    OLD_DATA,
    FEW_BLOCKS,
    STALE_COUNT, /* of blocks, until the file is synced */
    HALF,
    UNDER_HALF,
    DIRTIES_HALF,
    DIRTIES_LESS,
    HAS_DATA
};

static const struct row {
    const char *name, *expected;
    enum flaw flaw;
    enum sim_allocation allocation;
    const char *hidden;    /* the calls that fail */
    bool control_is_alike; /* in that flaw, or else in having blocks */
    bool map_is_empty, only_control_has_map, is_remote;
} rows[] = {
    /* clang-format off */
    {"every signal agrees", "real: the filesystem reserved", .flaw = NONE},
    {"the file is short", "fake: *length in zeros", .flaw = SHORT},
    {"it holds old data", "fake: *length in zeros", .flaw = OLD_DATA},
    {"st_blocks is a little short", "fake: *without reserving", FEW_BLOCKS, .hidden = "ioctl"},
    {"the map is", "fake: *without reserving", .map_is_empty = true},
    {"st_blocks alone", "real", .hidden = "ioctl"},
    {"a hole passes for space in both", "unverified: nothing here tells", .control_is_alike = true},
    {"the control's map alone", "unverified", .control_is_alike = true, .only_control_has_map = true},
    {"a server", "unverified: whether the server", .is_remote = true},
    {"a server that is shown to lie", "fake", FEW_BLOCKS, .is_remote = true},
    {"a client whose count is stale", "unverified", STALE_COUNT, .is_remote = true},
    {"the bare call is refused", "emulated", .allocation = SIM_LIBC_WRITES, .hidden = "getrusage,lseek"},
    {"libc's writes leave half of the blocks", "emulated", HALF, .allocation = SIM_LIBC_WRITES},
    {"fewer", "fake", UNDER_HALF, .allocation = SIM_LIBC_WRITES},
    {"they leave old data", "fake", OLD_DATA, .allocation = SIM_LIBC_WRITES},
    {"the kernel writes", "emulated: it writes", .allocation = SIM_KERNEL_WRITES},
    {"it dirties half of the pages", "emulated: it writes", .flaw = DIRTIES_HALF},
    {"fewer", "real", .flaw = DIRTIES_LESS},
    {"the file has data", "emulated: it writes", .flaw = HAS_DATA},
    {"so has the control", "real", HAS_DATA, .control_is_alike = true},
    {"SEEK_DATA fails", "real", HAS_DATA, .hidden = "lseek"},
    {"it is refused", "unsupported", .allocation = SIM_REFUSES},
    {"it fails, and so does writing zeros", "unverified: could not be", .hidden = "posix_fallocate,pwrite"},
    {"it fails with room to spare", "unverified: it fails", .hidden = "posix_fallocate"},
    {"the control cannot be made", "unverified: could not be", .hidden = "ftruncate"},
    /* clang-format on */
};

static void spoil(struct node *file, enum flaw flaw)
{
    if (flaw == SHORT)
        file->size++;
    if (flaw == OLD_DATA)
        write_file(&(struct descriptor){file, .flags = 0}, "x", 1, file->size - 1);
    if (flaw == FEW_BLOCKS || flaw == STALE_COUNT)
        file->allocated -= 512;
    if (flaw == HALF || flaw == UNDER_HALF)
        file->allocated = file->size / 2 - (flaw == HALF ? 0 : 512);
    if (flaw == DIRTIES_HALF || flaw == DIRTIES_LESS)
        machine->charged += file->size / 2 - (flaw == DIRTIES_HALF ? 0 : 512);
    if (flaw == HAS_DATA)
        file->data_end = 1;
}

static const struct row *row;

/* It acts on the newest file, at the first call after the one that gave it its length. */
static int follow_row(struct sim *sim, const struct sim_call *call)
{
    static const char *last = "";
    static ino_t subject;
    const char *before = last;

    last = call->name;
    if (sim->run->step != WP_POSIX_FALLOCATE)
        return 0;
    struct node *file = find_node(root, SIM_DIRECTORY, true)->children->children;
    if (wp_is_same(before, "posix_fallocate")) {
        subject = file->inode;
        spoil(file, row->flaw);
    }
    if (wp_is_same(before, "ftruncate") && row->control_is_alike) {
        spoil(file, row->flaw);
        file->allocated = row->flaw == NONE ? file->size : 0;
    }
    if (wp_is_same(call->name, "ioctl") && file->inode == subject && row->map_is_empty)
        file->allocated -= 512;
    if (wp_is_same(call->name, "fsync") && file->inode == subject && row->flaw == STALE_COUNT)
        file->allocated = file->size;
    if (wp_is_same(call->name, "ioctl") && row->only_control_has_map) {
        file->allocated = 0;
        return file->inode == subject ? EIO : 0;
    }
    return wp_is_among(call->name, row->hidden) ? EIO : 0;
}

static void each_signal_is_set_against_a_control(void **state)
{
    struct sim *sim = *state;
    char outcome[WP_PATH_MAX];
    char pattern[WP_LINE_MAX];

    sim_option(sim, "no-timing", NULL);
    sim->hook = follow_row;
    for (row = rows; row < rows + WP_COUNT(rows); row++) {
        const struct wp_verdict *verdict = &sim->report.verdicts[WP_POSIX_FALLOCATE];

        sim_mount(row->is_remote ? "nfs4" : "ext4", "rw");
        sim->allocation = row->allocation;
        sim_run(sim);
        WP_SET(outcome, "%s: %s", wp_word(WP_VERDICTS, verdict->value), verdict->reason);
        WP_SET(pattern, "%s*", row->expected);
        if (fnmatch(pattern, outcome, 0) != 0)
            fail_msg("%s: expected '%s', got '%s'", row->name, row->expected, outcome);
    }
}

static void fallocate_zeroes_is_meant_to_write(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    sim->can_write_zeroes = true;
    sim->allocation = SIM_KERNEL_WRITES;
    assert_verdict(sim_run(sim), WP_FALLOCATE_ZEROES, "real");
    sim->allocation = SIM_ONLY_GROWS;
    assert_verdict(sim_run(sim), WP_FALLOCATE_ZEROES, "fake");
}

static void its_refusal_is_the_kernels_or_the_disks(void **state)
{
    static const char *const cases[][2] = {
        {NULL, "by the kernel"}, {"0", "the disk, sda"}, {"4096", "by the filesystem"}};
    struct sim *sim = *state;

    sim_option(sim, "no-timing", NULL);
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        sim_put(SIM_DISK "/queue/write_zeroes_unmap_max_bytes", cases[i][0]);
        assert_contains(sim_run(sim)->verdicts[WP_FALLOCATE_ZEROES].reason, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(each_signal_is_set_against_a_control),
        SIM_TEST(fallocate_zeroes_is_meant_to_write),
        SIM_TEST(its_refusal_is_the_kernels_or_the_disks),
    };

    return RUN_AS_TAP(tests);
}
