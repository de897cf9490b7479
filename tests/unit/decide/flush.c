/* What the devices' counters say of a flush. */
#include "rows.h"

static void finding(char *to)
{
    wp_format(to, OUTCOME_MAX, "%s: %s",
              wp_word(WP_FLUSHES, wp_find_flush(&record, seen, examined).value),
              report.verdicts[examined].reason);
}

/* clang-format off */
static void one_disk(void)
{
    table(NULL, finding);
    ROW("six commits that flush, and quiet in between", AS_IT_IS, "seen");
    ROW("five are too few", rounds(5), "unobserved: too few");
    ROW("an idle period that was not watched", uncounted_idles(1), "unobserved: too few");
    ROW("one stray flush in 10 rounds", (rounds(10), idles(1, FIRST, FIRST)), "unobserved: other");
    ROW("one in 11", (rounds(11), idles(1, FIRST, FIRST)), "seen");
    ROW("two in 15", (rounds(15), idles(2, FIRST, FIRST)), "unobserved: other");
    ROW("two in 16", (rounds(16), idles(2, FIRST, FIRST)), "seen");
    ROW("three in any number", (rounds(24), idles(3, FIRST, FIRST)), "unobserved: other");

    ROW("one commit with no flush", commits(1, FIRST, NO_DISK), "missing: *write cache of sda");
    ROW("one with no write", commits(1, NO_DISK, FIRST), "missing: it returns before");
    ROW("a timed commit with no flush", seen->timed_without_flush = true, "missing: some commits");
    ROW("counters that never move", commits(ALL, NO_DISK, NO_DISK), "unobserved");
    ROW("a kernel that counts no flushes",
        (devices[0].counts_flushes = false, commits(ALL, FIRST, NO_DISK)),
        "unobserved: *could not be counted");
    ROW("there, a commit with no write proves nothing either",
        (devices[0].counts_flushes = false, commits(1, NO_DISK, NO_DISK)), "unobserved");
    ROW("no disk was found", evidence->stack.count = 0, "unobserved: the disk could not be found");
    ROW("one may be left out", evidence->stack.partial = true, "unobserved: a disk could not");
    ROW("that one may have flushed",
        (evidence->stack.partial = true, commits(1, FIRST, NO_DISK)), "unobserved");
}

static void others_flush(void)
{
    idles(ALL, FIRST, FIRST);
}

static void sync_a_clean_file(unsigned flushed, unsigned waited)
{
    trials(WP_OVERWRITE, 12, 0);
    evidence->bare_flushes = (struct wp_bare_flushes){8, flushed, waited};
}

static void a_busy_disk(void)
{
    table(others_flush, finding);
    ROW("counters alone", AS_IT_IS, "unobserved: other programs' flushes hide ours; a run");
    ROW("12 commits beat their imitations", trials(WP_OVERWRITE, 12, 0), "seen");
    ROW("9 may be luck", trials(WP_OVERWRITE, 9, 0), "unobserved");
    ROW("so may 25 of 40", trials(WP_OVERWRITE, 25, 15), "unobserved");
    ROW("34 of 40 are not", trials(WP_OVERWRITE, 34, 6), "seen");
    ROW("appends say nothing of the flush", trials(WP_APPEND, 12, 0), "unobserved");
    ROW("a clean file's sync flushes and waits", sync_a_clean_file(8, 3), "seen");
    ROW("it seldom waits", sync_a_clean_file(8, 2), "unobserved");
    ROW("once it has no flush", sync_a_clean_file(7, 8), "unobserved");
    ROW("a wait may be for another disk",
        (trials(WP_OVERWRITE, 12, 0), second_disk(WP_CACHE_VOLATILE)), "unobserved");
    ROW("one commit has no flush at all",
        (trials(WP_OVERWRITE, 12, 0), commits(1, FIRST, NO_DISK)), "missing");
}

static void guess_the_disk(void)
{
    evidence->stack.guessed = true;
}

static void a_disk_that_was_searched_for(void)
{
    table(guess_the_disk, finding);
    ROW("it can confirm a flush", AS_IT_IS, "seen");
    ROW("it never flushes, whoever else writes",
        (commits(ALL, FIRST, NO_DISK), idles(ALL, FIRST, NO_DISK)), "missing: *write cache of sda");
    ROW("a commit with no flush", commits(1, FIRST, NO_DISK), "unobserved: *could not be counted");
    ROW("one with no write", commits(1, NO_DISK, FIRST), "unobserved");
    ROW("a timed commit with no flush", seen->timed_without_flush = true, "seen");
}

static void nothing_is_ever_written(void)
{
    for (int method = WP_OPEN_SYNC; method >= WP_FDATASYNC; method--) {
        examine(method);
        commits(ALL, NO_DISK, NO_DISK);
    }
}

static void caches_and_barriers(void)
{
    table(NULL, finding);
    ROW("no cache",
        (devices[0].cache = WP_CACHE_NONE, commits(ALL, FIRST, NO_DISK)), "not_needed");
    ROW("no cache, and busy",
        (devices[0].cache = WP_CACHE_NONE, idles(ALL, FIRST, FIRST)), "not_needed");
    ROW("no cache, and no barriers",
        (devices[0].cache = WP_CACHE_NONE, devices[0].no_barrier = true,
         evidence->mount.no_barrier = true), "not_needed");
    ROW("no word on a cache", devices[0].cache = WP_CACHE_UNKNOWN, "unobserved");
    ROW("only the kernel says that there is none",
        (devices[0].cache = WP_CACHE_TOLD_NONE, devices[0].gets_no_flush = true),
        "unobserved: the kernel believes");
    ROW("the kernel says so against the disk",
        devices[0].gets_no_flush = true, "missing: the kernel was told that sda");
    ROW("no barriers", devices[0].no_barrier = true, "missing: the filesystem is mounted without");
    ROW("no barriers, and no counters",
        (devices[0].no_barrier = true, uncounted_commits(ALL)), "missing");
    ROW("no barriers, and counters that never move",
        (devices[0].no_barrier = true, nothing_is_ever_written()), "missing: the filesystem");
    ROW("no barriers, and no disk found",
        (evidence->mount.no_barrier = true, evidence->stack.count = 0), "missing");
}

static void layers(void)
{
    table(mapping, finding);
    ROW("a mapping's own counters do not count", AS_IT_IS, "seen");
    ROW("it drops the flushes", devices[0].gets_no_flush = true, "missing: *told that dm-0");
    ROW("the highest layer is named",
        devices[0].gets_no_flush = devices[1].gets_no_flush = true, "missing: *told that dm-0");
}

static void loop_device(void)
{
    mapping();
    WP_SET(devices[0].name, "loop0");
    devices[0].watched = devices[0].counts_flushes = devices[1].under_loop = true;
    for (int method = WP_OPEN_SYNC; method >= WP_FDATASYNC; method--) {
        examine(method);
        commits(ALL, BOTH, BOTH);
    }
}

static void under_a_loop(void)
{
    table(loop_device, finding);
    ROW("others may use the disk under it", idles(ALL, SECOND, SECOND), "seen");
    ROW("that disk must flush too", commits(1, BOTH, FIRST), "unobserved: sda took writes");
    ROW("no barriers there", devices[1].no_barrier = true, "missing: *under the loop device");
}

static void two_disks(void)
{
    second_disk(WP_CACHE_VOLATILE);
}

static void several_disks(void)
{
    table(two_disks, finding);
    ROW("one that takes no data needs no flush", AS_IT_IS, "seen");
    ROW("but the log may grow onto it", devices[1].gets_no_flush = true, "unobserved: sdb gets no");
    ROW("both flush", commits(ALL, BOTH, BOTH), "seen");
    ROW("one is never flushed", commits(ALL, BOTH, FIRST), "missing: *write cache of sdb");
    ROW("one is unflushed in 8 commits",
        (rounds(20), commits(8, BOTH, FIRST)), "unobserved: sdb took writes");
    ROW("in 10", (rounds(20), commits(10, BOTH, FIRST)), "unobserved: sdb took writes");
    ROW("in 11", (rounds(20), commits(11, BOTH, FIRST)), "missing: *write cache of sdb");
    ROW("in 11, and it is written in an idle period",
        (rounds(20), commits(11, BOTH, FIRST), idles(1, SECOND, NO_DISK)), "unobserved");
    ROW("in 11, and an idle period was not watched",
        (rounds(20), commits(11, BOTH, FIRST), uncounted_idles(1)), "unobserved");
    ROW("another method shows that it gets no flush",
        (examine(WP_FSYNC), commits(ALL, BOTH, FIRST), examine(WP_FDATASYNC)), "missing: *sdb");
    ROW("a journal on the other holds its data",
        (devices[0].behind_journal = true, commits(ALL, BOTH, SECOND)), "seen");
    ROW("only one without a cache takes data",
        (devices[1].cache = WP_CACHE_NONE, commits(ALL, SECOND, NO_DISK)), "not_needed");
    ROW("a timed commit may have gone to that one",
        (devices[1].cache = WP_CACHE_NONE, seen->timed_without_flush = true), "seen");
}

/* The last three commits are the overwrites. */
static void direct_overwrites_do_not_flush(void)
{
    record.settings.direct = devices[0].fua = true;
    examine(WP_OPEN_DATASYNC);
    commits(3, FIRST, NO_DISK);
}

static void forced_unit_access(void)
{
    table(direct_overwrites_do_not_flush, finding);
    ROW("on ext4", AS_IT_IS, "not_needed: *(FUA)");
    ROW("on XFS", WP_SET(evidence->mount.type, "xfs"), "not_needed");
    ROW("timed commits need no flush either", seen->timed_without_flush = true, "not_needed");
    ROW("on JFS", WP_SET(evidence->mount.type, "jfs"), "missing");
    ROW("the disk has no FUA", devices[0].fua = false, "missing");
    ROW("filling a hole needs a flush", commits(4, FIRST, NO_DISK), "missing");
    ROW("so does O_SYNC", (examine(WP_OPEN_SYNC), commits(3, FIRST, NO_DISK)), "missing");
    ROW("and a buffered write", record.settings.direct = false, "missing");
    ROW("O_DIRECT is ignored", evidence->system.direct_ignored = true, "missing");
    ROW("fdatasync lacks a flush",
        evidence->sync[WP_FDATASYNC].timed_without_flush = true, "missing");
    ROW("its flush was not seen", hide_flush(WP_FDATASYNC), "unobserved: it relies on FUA");
}

static void next_round(char *to)
{
    static const char *const kinds[] = {"none", "append", "fill a hole", "overwrite"};

    struct wp_round_plan plan = wp_wants_round(&record, seen, examined);

    wp_format(to, OUTCOME_MAX, "%s%s", plan.imitated && plan.kind != WP_NO_WRITE ? "imitated " : "",
              kinds[plan.kind]);
}

static void when_another_round_is_wanted(void)
{
    table(two_disks, next_round);
    ROW("the flush is seen", AS_IT_IS, "none");
    ROW("a stray flush", idles(1, FIRST, FIRST), "overwrite");
    ROW("too many, on one of two disks", idles(3, FIRST, FIRST), "none");
    ROW("no time for idle periods", uncounted_idles(1), "none");
    ROW("six rounds even with no counters", (rounds(5), uncounted_commits(ALL)), "overwrite");
    ROW("an append left a disk unflushed", seen->round[0].commit.wrote = BOTH, "append");
    ROW("but others write to that disk",
        (seen->round[0].commit.wrote = BOTH, idles(1, SECOND, NO_DISK)), "none");

    table(others_flush, next_round);
    ROW("a busy disk", AS_IT_IS, "imitated overwrite");
    ROW("its flush is shown", trials(WP_OVERWRITE, 12, 0), "imitated append");
    ROW("and its metadata", (trials(WP_OVERWRITE, 12, 0), trials(WP_APPEND, 12, 0)), "none");
    ROW("the trials can no longer be won", trials(WP_OVERWRITE, 0, 20), "none");
    ROW("appends may lose more", (trials(WP_OVERWRITE, 12, 0), trials(WP_APPEND, 0, 20)), "imitated append");
    ROW("but not half", (trials(WP_OVERWRITE, 12, 0), trials(WP_APPEND, 40, 40)), "none");
}
/* clang-format on */

void test_flush(void **state)
{
    (void)state;
    one_disk();
    a_busy_disk();
    a_disk_that_was_searched_for();
    caches_and_barriers();
    layers();
    under_a_loop();
    several_disks();
    forced_unit_access();
    when_another_round_is_wanted();
}
