/* The verdicts on a sync method, and on syncing a directory. */
#include "rows.h"

static void verdict(char *to)
{
    const struct wp_verdict *given = &report->verdicts[examined];

    wp_format(to, OUTCOME_MAX, "%s/%s: %s", wp_word(WP_VERDICTS, given->value),
              wp_word(WP_FLUSHES, given->flush), given->reason);
}

static void hide_cachestat(void)
{
    seen->by_cache = (struct wp_score){0, 0};
    seen->cache_can_tell = false;
}

static void hide_charge(void)
{
    seen->by_charge = (struct wp_score){0, 3};
    seen->is_charged = seen->charge_can_tell = false;
}

/* clang-format off */
static void pages(void **state)
{
    (void)state;
    table(NULL, verdict);
    ROW("every signal agrees", AS_IT_IS, "real/seen");
    ROW("data that does not read back", make_fake(examined), "fake/*did not read back");
    ROW("the charge alone", hide_cachestat(), "real/seen");
    ROW("cachestat alone", hide_charge(), "real/seen");
    ROW("neither", make_unverified(examined), "unverified/unobserved: nothing here tells");
    ROW("one rewrite is not charged", seen->by_charge.lost++, "fake/*still in the page cache");
    ROW("one commit leaves dirty pages", seen->by_cache.lost++, "fake/*still in the page cache");
    ROW("the charge fails its control", (seen->by_charge.lost = 3, seen->charge_can_tell = false), "real");
    ROW("cachestat fails its control", (seen->by_cache.lost = 6, seen->cache_can_tell = false), "real");
    ROW("cachestat alone, with a round unread", (hide_charge(), seen->by_cache.won--), "unverified");
    ROW("mount -o sync leaves no page dirty",
        seen->charge_can_tell = seen->cache_can_tell = false, "real/seen");
}

static void journal_the_data(void)
{
    make_unverified(examined);
    mount_with("data=journal");
}

static void the_disk_in_place_of_the_pages(void **state)
{
    (void)state;
    table(journal_the_data, verdict);
    ROW("it writes in every commit", AS_IT_IS, "real/seen");
    ROW("and in under half of the rests", rests(2, FIRST, NO_DISK), "real");
    ROW("and in half of them", rests(3, FIRST, NO_DISK), "unverified/*nothing here tells");
    ROW("a rest was not watched", uncounted_rests(1), "unverified");
    ROW("a commit was not", uncounted_commits(1), "unverified/*nothing here tells");
}

static void others_write(void)
{
    rests(ALL, FIRST, NO_DISK);
}

static void metadata_on_a_busy_disk(void **state)
{
    (void)state;
    table(others_write, verdict);
    ROW("the surplus may be another's", AS_IT_IS, "unverified/unobserved: other programs' writes");
    ROW("appends beat their imitations", trials(WP_APPEND, 12, 0), "real/seen");
    ROW("they do not", trials(WP_APPEND, 6, 6), "unverified");
    ROW("the charge alone shows the pages", (trials(WP_APPEND, 12, 0), hide_cachestat()), "real");
    ROW("only overwrites do", trials(WP_OVERWRITE, 12, 0), "unverified");
    ROW("one stray write takes further rounds", (rounds(10), rests(1, FIRST, NO_DISK)), "unverified");
    ROW("copy-on-write sends both together", mount_as("bcachefs"), "real");
    ROW("so does a journal of the data", mount_with("data=journal"), "real");
    ROW("and ZFS", (mount_as("zfs"), mount_with("nodatacow")), "real");
}

static void places(void **state)
{
    (void)state;
    table(NULL, verdict);
    ROW("tmpfs", mount_as("tmpfs"), "fake/*lives in memory");
    ROW("a RAM disk among the devices", add_disk("ram0", NULL), "fake/*in whole or in part");
    ROW("a volatile overlay", mount_with("volatile"), "fake/*mounted volatile");
    ROW("a server", mount_as("nfs4"), "unverified/unobserved: what the server");
    ROW("a server that is shown to lie",
        (mount_as("nfs4"), seen->by_cache.lost++), "fake");
    ROW("a disk may be left out", miss_a_disk(), "unverified/*a disk could not be found");
    ROW("a missing flush", commits(1, FIRST, NO_DISK), "fake/missing: *write cache");
    ROW("a hidden one", hide_flush(examined), "unverified/unobserved: too few commits");
    ROW("no cache", no_cache("sda"), "real/not_needed");
    ROW("a fake that made no flush at all",
        (make_fake(examined), commits(ALL, NO_DISK, NO_DISK)), "fake/missing");
}

static void stand_in_for_the_call(void)
{
    seen->is_stub = true;
    hide_flush(examined);
}

static void stubs(void **state)
{
    (void)state;
    table(stand_in_for_the_call, verdict);
    ROW("with no other signal", make_unverified(examined), "fake/*the call is a stub");
    ROW("the pages left all the same", AS_IT_IS, "unverified");
    ROW("to a disk with no cache", (rests(ALL, NO_DISK, NO_DISK), no_cache("sda")), "unverified/*stands in for");
    ROW("but no flush follows", commits(ALL, FIRST, NO_DISK), "fake/*stub");
    ROW("the flush was seen all the same",
        rests(ALL, NO_DISK, NO_DISK), "real/seen");
    ROW("and only the pages are hidden",
        (rests(ALL, NO_DISK, NO_DISK), make_unverified(examined)), "unverified/*nothing here tells");
    ROW("an open flag",
        (examine(WP_OPEN_SYNC), stand_in_for_the_call(), make_unverified(examined)),
        "fake/*open drops the flag");
}

static void become_zfs(void)
{
    mount_as("zfs");
    make_unverified(examined);
}

static void zfs(void **state)
{
    (void)state;
    table(become_zfs, verdict);
    ROW("it commits its log, and the disk flushes", AS_IT_IS, "real/seen");
    ROW("once it does not", commit_number(4)->skips_zfs_log = true, "fake/*sync=disabled");
    ROW("the flush is hidden", hide_flush(examined), "unverified/*too few");
    ROW("its disks are", hide_disks(), "unverified/*ZFS pool");
    ROW("a wait may be for any of them",
        (rests(ALL, FIRST, FIRST), trials(WP_OVERWRITE, 12, 0)), "unverified");
}

static void fast_commits_made(const char *text)
{
    sim_put("/proc/fs/ext4/sda/fc_info", text);
}

static void use_fast_commit(void)
{
    fast_commits_made("fc stats:\n7 commits\n0 ineligible");
}

static void hide_ext4_in_proc(void)
{
    fast_commits_made(NULL);
    sim_put("/proc/fs/ext4/sda", NULL);
    sim_put("/sys/fs/ext4/sda/journal_task", "99");
}

static void fast_commit(void **state)
{
    (void)state;
    table(use_fast_commit, verdict);
    ROW("it is in use", AS_IT_IS, "unverified/unobserved: *tune2fs -O ^fast_commit*crash-test");
    ROW("it is not", fast_commits_made("fc stats:\n0 commits\n9 ineligible"), "real");
    ROW("under a loop device", loop_device("rw"), "unverified/*fast_commit");
    ROW("it cannot be seen", hide_ext4_in_proc(), "unverified/*/proc/fs is hidden");
    ROW("a fake stays fake", commits(1, FIRST, NO_DISK), "fake/missing");
}

static void errors(void **state)
{
    (void)state;
    table(NULL, verdict);
    ROW("the check was not reached",
        (leave_unchecked(examined), run->obstacle = -EROFS), "unverified/*not be tested: Read-only");
    ROW("the call is refused", make_unsupported(examined), "unsupported/*refused: *not implemented");
    ROW("the call fails", make_fail(examined), "unverified/*it fails: *error");
    ROW("the system lacks it", examine(WP_FSYNC_WRITETHROUGH), "unsupported/*does not have it");
}

static void make_busy(int method)
{
    examine(method);
    rests(ALL, FIRST, NO_DISK);
    trials(WP_APPEND, 12, 0);
    examine(WP_DIRECTORY_SYNC);
}

static void examine_the_directory(void)
{
    examine(WP_DIRECTORY_SYNC);
}

static void directories(void **state)
{
    (void)state;
    table(examine_the_directory, verdict);
    ROW("the disk takes each entry", AS_IT_IS, "real");
    ROW("it takes one of two", commits(1, NO_DISK, NO_DISK), "fake/*returns before");
    ROW("so does one that was searched for",
        (commits(1, NO_DISK, NO_DISK), guess_the_disk()), "unverified");
    ROW("it takes none", commits(ALL, NO_DISK, NO_DISK), "fake/*the disk is not written");
    ROW("but it was searched for",
        (commits(ALL, NO_DISK, NO_DISK), guess_the_disk()), "unverified");
    ROW("but it is not known to be ours",
        (commits(ALL, NO_DISK, NO_DISK), hide_flush(WP_FSYNC)), "unverified");
    ROW("no counters", uncounted_commits(ALL), "unverified");
    ROW("a missing flush", commits(1, FIRST, NO_DISK), "fake/*write cache");
    ROW("one that may be missing",
        (commits(1, FIRST, NO_DISK), guess_the_disk()), "unverified");
    ROW("fsync is fake", (make_fake(WP_FSYNC), uncounted_commits(ALL)), "fake/*did not read back");
    ROW("but the disk is written", make_fake(WP_FSYNC), "unverified");
    ROW("fsync is unverified", make_unverified(WP_FSYNC), "unverified");
    ROW("a RAM disk is written", add_disk("ram0", NULL), "fake/*lives in memory");
    ROW("others write, and we do not wait",
        (make_busy(WP_FSYNC), commit_number(0)->waits = 1), "unverified");
    ROW("we wait each time",
        (make_busy(WP_FSYNC), commit_number(0)->waits = commit_number(1)->waits = 1), "real");
    ROW("it is refused", make_unsupported(examined), "unsupported");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        TABLES(pages),
        TABLES(the_disk_in_place_of_the_pages),
        TABLES(metadata_on_a_busy_disk),
        TABLES(places),
        TABLES(stubs),
        TABLES(zfs),
        TABLES(fast_commit),
        TABLES(errors),
        TABLES(directories),
    };

    return RUN_AS_TAP(tests);
}
