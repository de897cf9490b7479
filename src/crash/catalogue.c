/* The filesystems, and the tests that are run on them. */
#include "crash.h"

#include <fnmatch.h>
#include <sys/mman.h>

/* A loss that comes in one try of four is then missed once in 300 runs. */
enum { TRIES_WITH_THREADS = 20 };

/* As on a large disk, but with nothing left for the kernel to write in the background. */
#define MKFS_EXT4 "mkfs.ext4 -q -F -T default -b 4096 -E lazy_itable_init=0,lazy_journal_init=0"

/* A small journal makes for a quick recovery. XFS and btrfs have the least size that mkfs allows.
 */
static const struct crash_filesystem filesystems[CRASH_FILESYSTEMS] = {
    {.name = "ext4",
     .type = "ext4",
     .mkfs = MKFS_EXT4,
     .mount_options = "noinit_itable",
     .mib = 96,
     .syncs_reservation_by_flag = true,
     .fsync_keeps_new_name = true},
    /* As a file gets its fifth extent, the inode may reach the disk before the block that it now
     * points to. Older commits are then lost. */
    {.name = "ext4-no-journal",
     .type = "ext4",
     .mkfs = MKFS_EXT4 " -O ^has_journal",
     .mount_options = "noinit_itable",
     .fsck = "e2fsck -f -y",
     .mib = 96,
     .known_failures = "*.ahead.*"},
    {.name = "xfs",
     .type = "xfs",
     .mkfs = "mkfs.xfs -q -f",
     .mib = 320,
     .syncs_reservation_by_flag = true,
     .fsync_keeps_new_name = true},
    {.name = "xfs-external-log",
     .type = "xfs",
     .mkfs = "mkfs.xfs -q -f",
     .mib = 320,
     .log_mib = 64,
     .syncs_reservation_by_flag = true,
     .fsync_keeps_new_name = true},
    {.name = "btrfs",
     .type = "btrfs",
     .mkfs = "mkfs.btrfs -q -f",
     .mib = 256,
     .fsync_keeps_new_name = true},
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
    "f*sync.buffered.pwrite.reserved_twice.create",
    "open_*.buffered.pwrite.reserved_by_flag.create",
    "*datasync.direct.write.zeros.create",
    "open_datasync.*.write.end.create",
    "fdatasync.*.append.end.create",
    "open_datasync.buffered.append.end.create",
    "open_*.direct.pwritev2.zeros.create",
    "open_datasync.buffered.pwritev2.end.create",
    "*.direct.io_submit.zeros.create",
    "*datasync.direct.io_submit.reserved.create",
    "open_datasync.*.io_submit.end.create",
    "open_datasync.direct.io_submit.hole.create",
    "*datasync.*.io_uring.zeros.create",
    "open_datasync.direct.io_uring.reserved.create",
    "open_datasync.direct.io_uring.hole.create",
    "fsync.*.io_uring.end.create",
    "*.msync.zeros.create",
    "*.msync.hole.create",
    "*.msync.reserved.create",
    "fdatasync.*.mmap.hole.create",
    "*.buffered.two_syncs.end.create",
    "*.direct.two_syncs.zeros.create",
    "*datasync.*.pwrite.zeros.syncfs",
    "fdatasync.buffered.pwrite.end.syncfs",
    "fdatasync.*.pwrite.reserved.syncfs",
    "fsync.buffered.pwrite.keep_size.syncfs",
    "fdatasync.buffered.pwrite.zeros.recycle",
    "open_datasync.direct.pwrite.reserved.recycle",
    "fsync.buffered.pwrite.end.create_fsync",
    "fdatasync.buffered.pwrite.end.rename",
    "fdatasync.buffered.pwrite.reserved.rename",
    "fsync.buffered.pwrite.end.rename_fsync",
    "fsync.buffered.pwrite.end.link",
    "fdatasync.buffered.append.end.rotate",
    "fdatasync.buffered.pwrite.zeros.create.3_writers",
    "fdatasync.buffered.append.end.create.3_writers",
    "fsync.buffered.pwrite.end.create.3_writers",
    "open_datasync.direct.pwrite.reserved.create.3_writers",
    "*datasync.buffered.pwrite.end.create.beside_files",
    "open_datasync.direct.pwrite.reserved.create.beside_files",
    "fsync.buffered.pwrite.end.create_fsync.among_files",
};

static const struct crash_company companies[] = {
    {.suffix = "", .writers = 1},
    {.suffix = ".3_writers", .writers = CRASH_MOST_WRITERS},
    {.suffix = ".beside_files", .writers = 1, .new_files = 48},
    {.suffix = ".among_files", .writers = 1, .earlier_files = 48},
    {.suffix = ".as_files_arrive", .writers = 1, .later_files = 16},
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
    if (plan->naming == CUT_RENAME_FSYNC || plan->naming == CUT_ROTATE)
        return filesystem->fsync_keeps_new_name;
    return true;
}

static bool is_usual(const struct crash_filesystem *filesystem, const char *name)
{
    if (filesystem->known_failures != NULL && fnmatch(filesystem->known_failures, name, 0) == 0)
        return false;
    for (size_t i = 0; i < WP_COUNT(usual_tests); i++)
        if (fnmatch(usual_tests[i], name, 0) == 0)
            return true;
    return false;
}

static bool is_wanted(const struct crash_filesystem *filesystem, const char *name,
                      const char *patterns)
{
    char pattern[WP_LINE_MAX];
    char whole_name[WP_LINE_MAX];

    if (patterns == NULL)
        return is_usual(filesystem, name);
    WP_SET(whole_name, "%s/%s", filesystem->name, name);
    while (wp_next_field(&patterns, ',', pattern, sizeof pattern))
        if (fnmatch(pattern, strchr(pattern, '/') != NULL ? whole_name : name, 0) == 0)
            return true;
    return false;
}

/* What threads lose depends on how they happen to meet. Whoever names such a test in full is
 * repeating a failure, or bisecting, and one lucky try would mislead them. */
static unsigned count_tries(const struct crash_run *run, const struct crash_test *test,
                            const char *patterns)
{
    bool has_threads = test->company->writers > 1 || test->plan.call == CUT_TWO_SYNCS;
    char whole_name[WP_LINE_MAX];

    if (!has_threads || patterns == NULL)
        return 1;
    WP_SET(whole_name, "%s/%s", run->filesystem->name, test->name);
    if (wp_is_among(test->name, patterns) || wp_is_among(whole_name, patterns))
        return TRIES_WITH_THREADS;
    return 1;
}

static void add_tests(struct crash_run *run, const char *patterns,
                      const struct crash_company *company)
{
    struct cut_plan plan = {0};
    char name[WP_NAME_MAX];

    for (unsigned cursor = 0; cut_next_sequence(&cursor, &plan);) {
        struct crash_test *test = &run->tests[run->count];

        cut_sequence_name(name, &plan);
        WP_ADD(name, "%s", company->suffix);
        if (!is_promised(run->filesystem, &plan) || !is_wanted(run->filesystem, name, patterns))
            continue;
        WP_SET(test->name, "%s", name);
        WP_SET(test->found, "it was not run");
        test->company = company;
        test->plan = plan;
        cut_plan_sequence(&test->plan, CUT_SECTOR_BYTES);
        test->plan.run = cut_checksum(name, strlen(name));
        test->plan.live_segments = 2;
        test->tries = count_tries(run, test, patterns);
        run->count++;
    }
}

bool crash_has_test(const struct crash_run *run, const char *pattern)
{
    for (size_t i = 0; i < run->count; i++)
        if (is_wanted(run->filesystem, run->tests[i].name, pattern))
            return true;
    return false;
}

static size_t run_size(void)
{
    struct cut_plan plan = {0};
    size_t sequences = 0;

    for (unsigned cursor = 0; cut_next_sequence(&cursor, &plan);)
        sequences++;
    return sizeof(struct crash_run) + WP_COUNT(companies) * sequences * sizeof(struct crash_test);
}

struct crash_run *crash_new_run(const struct crash_filesystem *filesystem, const char *patterns)
{
    struct crash_run *run =
        mmap(NULL, run_size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (run == MAP_FAILED)
        return NULL;
    run->filesystem = filesystem;
    for (size_t i = 0; i < WP_COUNT(companies); i++)
        add_tests(run, patterns, &companies[i]);
    return run;
}

void crash_free_run(struct crash_run *run)
{
    munmap(run, run_size());
}
