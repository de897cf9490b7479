/* The verdicts on a sync method, and on syncing a directory. */
#include "rows.h"

static void verdict(char *to)
{
    const struct wp_verdict *given = &report.verdicts[examined];

    wp_format(to, OUTCOME_MAX, "%s/%s: %s", wp_word(WP_VERDICTS, given->value),
              wp_word(WP_FLUSHES, given->flush), given->reason);
}

static void hide(struct wp_page_signal *signal)
{
    *signal = (struct wp_page_signal){0, 0, 0};
}

/* clang-format off */
static void pages(void)
{
    table(NULL, verdict);
    ROW("every signal agrees", AS_IT_IS, "real/seen");
    ROW("data that does not read back", seen->data_lost = true, "fake/*did not read back");
    ROW("the charge alone", hide(&seen->cache), "real/seen");
    ROW("cachestat alone", hide(&seen->charge), "real/seen");
    ROW("neither", make_unverified(examined), "unverified/unobserved: nothing here tells");
    ROW("one rewrite is not charged", seen->charge.cleaned--, "fake/*still in the page cache");
    ROW("one commit leaves dirty pages", seen->cache.cleaned--, "fake/*still in the page cache");
    ROW("the charge fails its control", seen->charge.cleaned = seen->charge.controls = 0, "real");
    ROW("nothing is ever charged", (seen->charge.cleaned = 0, seen->charging = false), "real");
    ROW("cachestat fails its control", seen->cache.cleaned = seen->cache.controls = 0, "real");
    ROW("the charge alone, with a round unread",
        (hide(&seen->cache), seen->charge.rounds--, seen->charge.cleaned--), "unverified");
    ROW("cachestat alone, with a round unread",
        (hide(&seen->charge), seen->cache.rounds--, seen->cache.cleaned--), "unverified");
    ROW("mount -o sync leaves no page dirty",
        seen->charge.controls = seen->cache.controls = 0, "real/seen");
}

static void journal_the_data(void)
{
    make_unverified(examined);
    evidence->mount.journals_data = true;
}

static void the_disk_in_place_of_the_pages(void)
{
    table(journal_the_data, verdict);
    ROW("it writes in every commit", AS_IT_IS, "real/seen");
    ROW("and in under half of the idle periods", idles(2, FIRST, NO_DISK), "real");
    ROW("and in half of them", idles(3, FIRST, NO_DISK), "unverified/*nothing here tells");
    ROW("an idle period was not watched", uncounted_idles(1), "unverified/*nothing here tells");
    ROW("a commit was not", uncounted_commits(1), "unverified/*nothing here tells");
}

static void write_only_the_data(void)
{
    seen->round[1].commit.bytes = seen->round[1].grown_data;
}

static void metadata(void)
{
    table(write_only_the_data, verdict);
    ROW("a file grows, and only its data is written", AS_IT_IS, "fake/*not its new size");
    ROW("copy-on-write may pack both in a block", evidence->system.copy_on_write = true, "real");
    ROW("the disk was searched for", evidence->stack.guessed = true, "unverified/*new size");
    ROW("a disk may be left out", evidence->stack.partial = true, "unverified/unobserved");
    ROW("the file did not grow",
        seen->round[1].commit.bytes = seen->round[1].grown_data = 0, "real");
}

static void others_write(void)
{
    idles(ALL, FIRST, NO_DISK);
}

/* As on RAID 1, where a bare flush takes two waits. */
static void more_work_in_fewer_waits(enum wp_write_kind kind)
{
    trials(kind, 0, 12);
    for (struct wp_round *round = &seen->round[seen->rounds - 12]; round < &seen->round[seen->rounds]; round++) {
        round->imitation.waits++;
        round->commit.flushes++;
        round->commit.bytes *= 2;
    }
}

static void metadata_on_a_busy_disk(void)
{
    table(others_write, verdict);
    ROW("the surplus may be another's", AS_IT_IS, "unverified/unobserved: other programs' writes");
    ROW("appends beat their imitations", trials(WP_APPEND, 12, 0), "real/seen");
    ROW("they do not", trials(WP_APPEND, 6, 6), "unverified");
    ROW("only overwrites do", trials(WP_OVERWRITE, 12, 0), "unverified");
    ROW("appends that write and flush more, in fewer waits", more_work_in_fewer_waits(WP_APPEND), "real/seen");
    ROW("which shows no flush of an overwrite",
        (idles(ALL, FIRST, FIRST), trials(WP_APPEND, 12, 0), more_work_in_fewer_waits(WP_OVERWRITE)),
        "unverified/unobserved: other programs' flushes");
}

static void places(void)
{
    table(NULL, verdict);
    ROW("tmpfs", evidence->mount.in_memory = true, "fake/*lives in memory");
    ROW("a RAM disk among the devices", second_disk(WP_CACHE_MEMORY), "fake/*in whole or in part");
    ROW("a volatile overlay", evidence->mount.is_volatile = true, "fake/*mounted volatile");
    ROW("a server under a loop device", evidence->stack.on_server = true, "unverified");
    ROW("a server", evidence->mount.remote = true, "unverified/unobserved: what the server");
    ROW("a server that is shown to lie",
        (evidence->mount.remote = true, seen->cache.cleaned--), "fake");
    ROW("no disk took the data", evidence->stack.silent = true, "unverified/*no disk");
    ROW("a missing flush", commits(1, FIRST, NO_DISK), "fake/missing: *write cache");
    ROW("a hidden one", hide_flush(examined), "unverified/unobserved: too few commits");
    ROW("no cache", devices[0].cache = WP_CACHE_NONE, "real/not_needed");
    ROW("a fake that made no flush at all",
        (make_fake(examined), commits(ALL, NO_DISK, NO_DISK)), "fake/missing");
}

static void stand_in_for_the_call(void)
{
    seen->stub = true;
    hide_flush(examined);
}

static void stubs(void)
{
    table(stand_in_for_the_call, verdict);
    ROW("with no other signal", make_unverified(examined), "fake/*the call is a stub");
    ROW("the pages left all the same", AS_IT_IS, "unverified/*stands in for the system call");
    ROW("as they do after any direct write", record.settings.direct = true, "fake/*stub");
    ROW("the flush was seen all the same",
        (idles(ALL, NO_DISK, NO_DISK), record.settings.direct = true), "real/seen");
    ROW("an open flag",
        (examine(WP_OPEN_SYNC), stand_in_for_the_call(), make_unverified(examined)),
        "fake/*open drops the flag");
}

static void become_zfs(void)
{
    evidence->stack.on_zfs = true;
    make_unverified(examined);
    for (unsigned i = 0; i < seen->rounds; i++)
        seen->round[i].commit.zfs_counted = seen->round[i].commit.zfs_committed = true;
}

static void zfs(void)
{
    table(become_zfs, verdict);
    ROW("it commits its log, and the disk flushes", AS_IT_IS, "real/seen");
    ROW("once it does not", seen->round[4].commit.zfs_committed = false, "fake/*sync=disabled");
    ROW("its count cannot be read", commits(ALL, FIRST, FIRST), "real/seen");
    ROW("the flush is hidden", hide_flush(examined), "unverified/*ZFS pool");
}

static void platforms(void)
{
    bool *has_full_fsync = &record.platform.has[WP_HAS_FULL_FSYNC];
    int *flags = record.platform.flags;

    table(NULL, verdict);
    ROW("O_DSYNC is defined as O_SYNC",
        (examine(WP_OPEN_DATASYNC), flags[WP_O_DSYNC] = flags[WP_O_SYNC]), "emulated/seen");
    ROW("it comes back as O_SYNC", (examine(WP_OPEN_DATASYNC), seen->full_sync = true), "emulated");
    ROW("as O_SYNC itself should", (examine(WP_OPEN_SYNC), seen->full_sync = true), "real");
    ROW("there is an F_FULLFSYNC", *has_full_fsync = true, "fake/*only F_FULLFSYNC");
    ROW("which this filesystem refuses",
        (*has_full_fsync = true, make_unsupported(WP_FSYNC_WRITETHROUGH)), "real");
    ROW("NetBSD's calls ask for no flush",
        record.platform.leaves_drive_cache = true, "fake/*FDISKSYNC");
    ROW("but no drive", *has_full_fsync = evidence->mount.remote = true, "unverified");
    ROW("F_FULLFSYNC itself",
        (*has_full_fsync = true, examine(WP_FSYNC_WRITETHROUGH), rounds(6)), "real");
    ROW("where there is none", examine(WP_FSYNC_WRITETHROUGH), "unsupported/*does not have it");
}

static void ends_with(int error, bool call_failed)
{
    seen->attempt = (struct wp_attempt){true, -error, call_failed};
}

static void errors(void)
{
    table(NULL, verdict);
    ROW("the check did not finish", seen->attempt.finished = false, "unverified/*not reached");
    ROW("the call is refused", ends_with(EPERM, true), "unsupported/*refused: *not permitted");
    ROW("another call is", ends_with(EPERM, false), "unverified/*could not be tested");
    ROW("the call fails", ends_with(EIO, true), "unverified/*it fails: *error");
    ROW("it is interrupted", ends_with(EINTR, true), "unverified/*could not be tested");
    ROW("the disk is full", ends_with(ENOSPC, true), "unverified/*could not be tested");
    ROW("the quota is", ends_with(EDQUOT, true), "unverified/*could not be tested");
    ROW("it fails when it is timed", seen->timed_error = -EIO, "unverified/*it fails");
}

static void examine_the_directory(void)
{
    examined = WP_DIRECTORY_SYNC;
    seen = &evidence->directory;
}

static void directories(void)
{
    table(examine_the_directory, verdict);
    ROW("the disk takes each entry", AS_IT_IS, "real");
    ROW("it takes one of two", commits(1, NO_DISK, NO_DISK), "fake/*returns before");
    ROW("so does one that was searched for",
        (commits(1, NO_DISK, NO_DISK), evidence->stack.guessed = true), "unverified");
    ROW("it takes none", commits(ALL, NO_DISK, NO_DISK), "fake/*the disk is not written");
    ROW("but it was searched for",
        (commits(ALL, NO_DISK, NO_DISK), evidence->stack.guessed = true), "unverified");
    ROW("but it is not known to be ours",
        (commits(ALL, NO_DISK, NO_DISK), hide_flush(WP_FSYNC)), "unverified");
    ROW("no counters", uncounted_commits(ALL), "unverified");
    ROW("a missing flush", commits(1, FIRST, NO_DISK), "fake/*write cache");
    ROW("one that may be missing",
        (commits(1, FIRST, NO_DISK), evidence->stack.guessed = true), "unverified");
    ROW("fsync is fake", (make_fake(WP_FSYNC), uncounted_commits(ALL)), "fake/*did not read back");
    ROW("but the disk is written", make_fake(WP_FSYNC), "unverified");
    ROW("fsync is unverified", make_unverified(WP_FSYNC), "unverified");
    ROW("a RAM disk is written", second_disk(WP_CACHE_MEMORY), "fake/*lives in memory");
    ROW("it is refused", ends_with(EINVAL, true), "unsupported");
}
/* clang-format on */

void test_sync_verdict(void **state)
{
    (void)state;
    pages();
    the_disk_in_place_of_the_pages();
    metadata();
    metadata_on_a_busy_disk();
    places();
    stubs();
    zfs();
    platforms();
    errors();
    directories();
}
