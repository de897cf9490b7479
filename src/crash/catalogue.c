/* The filesystems, and the tests that are run on them. */
#include "crash.h"

#include <fnmatch.h>
#include <sys/mman.h>

/* As on a large disk, but with nothing left for the kernel to write in the background. */
#define MKFS_EXT4 "mkfs.ext4 -q -F -T default -b 4096 -E lazy_itable_init=0,lazy_journal_init=0"

/* A small journal makes for a quick recovery. XFS and btrfs have the least size that mkfs allows.
 */
static const struct crash_filesystem filesystems[CRASH_FILESYSTEMS] = {
    {"ext4", "ext4", MKFS_EXT4, "noinit_itable", NULL, 96, 0, true, true},
    {"ext4-no-journal", "ext4", MKFS_EXT4 " -O ^has_journal", "noinit_itable", "e2fsck -f -y", 96,
     0, false, false},
    {"xfs", "xfs", "mkfs.xfs -q -f", "", NULL, 320, 0, true, true},
    {"xfs-external-log", "xfs", "mkfs.xfs -q -f", "", NULL, 320, 64, true, true},
    {"btrfs", "btrfs", "mkfs.btrfs -q -f", "", NULL, 256, 0, false, true},
};

/* All sequences would take many minutes. These have each sync and write method in each common kind
 * of space, and each other word beside the methods whose path through the kernel it changes. */
static const char *const usual_tests[] = {
    "*.pwrite.zeros.create",
    "*.pwrite.end.create",
    "*.pwrite.reserved.create",
    "*datasync.*.pwrite.hole.create",
    "*datasync.*.pwrite.keep_size.create",
    "fsync.buffered.pwrite.hole.create",
    "f*sync.buffered.pwrite.ahead.create",
    "fdatasync.*.pwrite.zero_range.create",
    "open_*.buffered.pwrite.reserved_by_flag.create",
    "*datasync.direct.write.zeros.create",
    "open_datasync.*.write.end.create",
    "fdatasync.*.append.end.create",
    "open_*.direct.pwritev2.zeros.create",
    "open_datasync.buffered.pwritev2.end.create",
    "*.direct.io_submit.zeros.create",
    "*datasync.direct.io_submit.reserved.create",
    "open_datasync.*.io_submit.end.create",
    "*datasync.*.io_uring.zeros.create",
    "open_datasync.direct.io_uring.reserved.create",
    "open_datasync.direct.io_uring.hole.create",
    "fsync.*.io_uring.end.create",
    "*.msync.zeros.create",
    "*.msync.hole.create",
    "*.msync.reserved.create",
    "fdatasync.*.mmap.hole.create",
    "*datasync.*.pwrite.zeros.syncfs",
    "fdatasync.buffered.pwrite.end.syncfs",
    "fdatasync.*.pwrite.reserved.syncfs",
    "fsync.buffered.pwrite.keep_size.syncfs",
    "fdatasync.buffered.pwrite.zeros.recycle",
    "fsync.buffered.pwrite.end.create_fsync",
    "fdatasync.buffered.pwrite.end.rename",
    "fdatasync.buffered.pwrite.reserved.rename",
    "fsync.buffered.pwrite.end.rename_fsync",
    "fsync.buffered.pwrite.end.link",
    "fdatasync.buffered.pwrite.zeros.create.3_writers",
    "fdatasync.buffered.append.end.create.3_writers",
    "fsync.buffered.pwrite.end.create.3_writers",
    "open_datasync.direct.pwrite.reserved.create.3_writers",
};

const struct crash_filesystem *crash_filesystem(size_t index)
{
    return index < WP_COUNT(filesystems) ? &filesystems[index] : NULL;
}

const char *crash_disk_name(enum crash_disk_kind kind)
{
    static const char *const names[] = {
        [CRASH_ANY_DISK] = "none", [CRASH_NBD] = "nbd", [CRASH_LOOP] = "loop"};

    return names[kind];
}

static bool is_promised(const struct crash_filesystem *filesystem, const struct cut_plan *plan)
{
    if (plan->space == CUT_RESERVED_BY_FLAG)
        return filesystem->syncs_reservation_by_flag;
    return plan->naming != CUT_RENAME_FSYNC || filesystem->fsync_keeps_new_name;
}

static bool is_wanted(const char *name, const char *patterns)
{
    char pattern[WP_LINE_MAX];

    for (size_t i = 0; patterns == NULL && i < WP_COUNT(usual_tests); i++)
        if (fnmatch(usual_tests[i], name, 0) == 0)
            return true;
    while (wp_next_field(&patterns, ',', pattern, sizeof pattern))
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}

static void add_tests(struct crash_run *run, const char *patterns, unsigned writers)
{
    struct cut_plan plan = {0};
    char name[WP_NAME_MAX];

    for (unsigned cursor = 0; cut_next_sequence(&cursor, &plan);) {
        struct crash_test *test = &run->tests[run->count];

        cut_sequence_name(name, &plan);
        if (writers > 1)
            WP_ADD(name, ".%u_writers", writers);
        if (!is_promised(run->filesystem, &plan) || !is_wanted(name, patterns))
            continue;
        WP_SET(test->name, "%s", name);
        WP_SET(test->found, "it was not run");
        test->writers = writers;
        test->plan = plan;
        cut_plan_sequence(&test->plan, CUT_SECTOR_BYTES);
        test->plan.run = cut_checksum(name, strlen(name));
        test->plan.live_segments = 2;
        run->count++;
    }
}

static size_t run_size(void)
{
    struct cut_plan plan = {0};
    size_t sequences = 0;

    for (unsigned cursor = 0; cut_next_sequence(&cursor, &plan);)
        sequences++;
    return sizeof(struct crash_run) + 2 * sequences * sizeof(struct crash_test);
}

struct crash_run *crash_new_run(const struct crash_filesystem *filesystem, const char *patterns)
{
    struct crash_run *run =
        mmap(NULL, run_size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (run == MAP_FAILED)
        return NULL;
    run->filesystem = filesystem;
    add_tests(run, patterns, 1);
    add_tests(run, patterns, CRASH_MOST_WRITERS);
    return run;
}

void crash_free_run(struct crash_run *run)
{
    munmap(run, run_size());
}
