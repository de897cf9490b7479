/* What the devices' counters say of a flush. */
#include "rows.h"

static void finding(char *to)
{
    enum wp_reason flush = wp_judge_flush(run, seen);
    const char *word = wp_is_fake(flush) ? "missing" : "unobserved";

    if (wp_works(flush) && wp_works(WP_MAX(flush, run->storage.flaw)))
        word = flush == WP_FLUSHED ? "seen" : "not_needed";
    wp_format(to, OUTCOME_MAX, "%s: %s", word, report->verdicts[examined].reason);
}

/* clang-format off */
static void one_disk(void **state)
{
    (void)state;
    table(NULL, finding);
    ROW("six commits that flush, and quiet in between", AS_IT_IS, "seen");
    ROW("five are too few", rounds(5), "unobserved: too few");
    ROW("a rest that was not watched", uncounted_rests(1), "unobserved: too few");
    ROW("one stray flush in 10 rounds", (rounds(10), rests(1, FIRST, FIRST)), "unobserved: other");
    ROW("one in 11", (rounds(11), rests(1, FIRST, FIRST)), "seen");
    ROW("two in 15", (rounds(15), rests(2, FIRST, FIRST)), "unobserved: other");
    ROW("two in 16", (rounds(16), rests(2, FIRST, FIRST)), "seen");
    ROW("three in any number", (rounds(24), rests(3, FIRST, FIRST)), "unobserved: other");

    ROW("one commit with no flush", commits(1, FIRST, NO_DISK), "missing: *write cache of sda");
    ROW("one with no write", commits(1, NO_DISK, FIRST), "missing: it returns before");
    ROW("a timed commit with no flush", seen->timed_without_flush = true, "missing: some commits");
    ROW("counters that never move", commits(ALL, NO_DISK, NO_DISK), "unobserved");
    ROW("a kernel that counts no flushes",
        (counts_no_flushes("sda"), commits(ALL, FIRST, NO_DISK)),
        "unobserved: *could not be counted");
    ROW("there, a commit with no write proves nothing either",
        (counts_no_flushes("sda"), commits(1, NO_DISK, NO_DISK)), "unobserved");
    ROW("no disk was found", hide_disks(), "unobserved: the disk could not be found");
    ROW("one may be left out", miss_a_disk(), "unobserved: a disk could not");
    ROW("that one may have flushed",
        (miss_a_disk(), commits(1, FIRST, NO_DISK)), "unobserved");
}

static void others_flush(void)
{
    rests(ALL, FIRST, FIRST);
}

static void a_busy_disk(void **state)
{
    (void)state;
    table(others_flush, finding);
    ROW("counters alone", AS_IT_IS, "unobserved: other programs' flushes hide ours; a run");
    ROW("12 commits beat their imitations", trials(WP_OVERWRITE, 12, 0), "seen");
    ROW("though the disk has FUA", (trials(WP_OVERWRITE, 12, 0), set("sda", "queue/fua", "1")), "seen");
    ROW("9 may be luck", trials(WP_OVERWRITE, 9, 0), "unobserved");
    ROW("so may 25 of 40", trials(WP_OVERWRITE, 25, 15), "unobserved");
    ROW("34 of 40 are not", trials(WP_OVERWRITE, 34, 6), "seen");
    ROW("appends say nothing of the flush", trials(WP_APPEND, 12, 0), "unobserved");
    ROW("a wait shows no flush here",
        (trials(WP_OVERWRITE, 12, 0), run->storage.hides_waits = true), "unobserved");
    ROW("under a tracer", seen->is_traced = true, "unobserved: *a run without the tracer");
    ROW("a wait may be for another disk",
        (trials(WP_OVERWRITE, 12, 0), second_disk()), "unobserved");
    ROW("one commit has no flush at all",
        (trials(WP_OVERWRITE, 12, 0), commits(1, FIRST, NO_DISK)), "missing");
}

static void a_disk_that_was_searched_for(void **state)
{
    (void)state;
    table(guess_the_disk, finding);
    ROW("it can confirm a flush", AS_IT_IS, "seen");
    ROW("it never flushes, whoever else writes",
        (commits(ALL, FIRST, NO_DISK), rests(ALL, FIRST, NO_DISK)), "missing: *write cache of sda");
    ROW("five commits are too few for that",
        (rounds(5), commits(ALL, FIRST, NO_DISK), rests(ALL, FIRST, NO_DISK)), "unobserved");
    ROW("one of two may be another program's",
        (second_disk(), commits(ALL, BOTH, FIRST), rests(ALL, SECOND, NO_DISK)), "unobserved");
    ROW("its overwrites may go by FUA",
        (set("sda", "queue/fua", "1"), seen->may_use_fua = true, commits(ALL, FIRST, NO_DISK),
         rests(ALL, FIRST, NO_DISK)), "unobserved");
    ROW("a journal holds its data, but nothing flushed",
        (run->storage.behind_journal = FIRST, commits(1, FIRST, NO_DISK)), "unobserved");
    ROW("unless it misses another method's commits, and so is not ours",
        (commits(ALL, FIRST, NO_DISK), rests(ALL, FIRST, NO_DISK), run->evidence[WP_FSYNC].counted = 20),
        "unobserved: a disk could not be found");
    ROW("a commit with no flush", commits(1, FIRST, NO_DISK), "unobserved: sda took writes");
    ROW("one with no write", commits(1, NO_DISK, FIRST), "unobserved");
    ROW("a timed commit with no flush", seen->timed_without_flush = true, "unobserved");
}

static void write_nothing(int method)
{
    (void)method;
    commits(ALL, NO_DISK, NO_DISK);
}

static void believe_in_no_cache(void)
{
    set("sda", "queue/write_cache", "write through");
}

static void caches_and_barriers(void **state)
{
    (void)state;
    table(NULL, finding);
    ROW("no cache",
        (no_cache("sda"), commits(ALL, FIRST, NO_DISK)), "not_needed");
    ROW("no cache, and busy",
        (no_cache("sda"), rests(ALL, FIRST, FIRST)), "not_needed");
    ROW("no cache, and no barriers",
        (no_cache("sda"), mount_with("nobarrier")), "not_needed");
    ROW("no word on a cache", set("sda", "queue/write_cache", NULL), "unobserved");
    ROW("only the kernel says that there is none",
        believe_in_no_cache(), "unobserved: the kernel believes");
    ROW("the kernel says so against the disk",
        told_write_through("sda"), "missing: the kernel was told that sda");
    ROW("no barriers", mount_with("nobarrier"), "missing: the filesystem is mounted without");
    ROW("no barriers, and no word on a cache",
        (mount_with("nobarrier"), set("sda", "queue/write_cache", NULL)), "missing");
    ROW("no barriers, and no counters",
        (mount_with("nobarrier"), uncounted_commits(ALL)), "missing");
    ROW("no barriers, and counters that never move",
        (mount_with("nobarrier"), for_all(write_nothing)), "missing: the filesystem");
    ROW("no barriers, and no disk found",
        (mount_with("nobarrier"), hide_disks()), "missing");
}

static void layers(void **state)
{
    (void)state;
    table(mapping, finding);
    ROW("a mapping's own counters do not count", AS_IT_IS, "seen");
    ROW("it drops the flushes", told_write_through("dm-0"), "missing: *told that dm-0");
    ROW("the highest layer is named",
        (told_write_through("dm-0"), told_write_through("sda")), "missing: *told that dm-0");
}

static void loop_on_sda(void)
{
    loop_device("rw");
}

static void under_a_loop(void **state)
{
    (void)state;
    table(loop_on_sda, finding);
    ROW("others may use the disk under it", rests(ALL, SECOND, SECOND), "seen");
    ROW("their writes are not ours", commits(1, SECOND, BOTH), "missing: it returns before");
    ROW("that disk must flush too", commits(1, BOTH, FIRST), "unobserved: sda took writes");
    ROW("no barriers there", loop_device("rw,nobarrier"), "missing: *under the loop device");
}

static void two_disks(void)
{
    second_disk();
}

static void several_disks(void **state)
{
    (void)state;
    table(two_disks, finding);
    ROW("one that takes no data needs no flush", AS_IT_IS, "seen");
    ROW("but the log may grow onto it", told_write_through("sdb"), "unobserved: sdb gets no");
    ROW("both flush", commits(ALL, BOTH, BOTH), "seen");
    ROW("one is never flushed", commits(ALL, BOTH, FIRST), "missing: *write cache of sdb");
    ROW("one is unflushed in 8 commits",
        (rounds(20), commits(8, BOTH, FIRST)), "unobserved: sdb took writes");
    ROW("in 10", (rounds(20), commits(10, BOTH, FIRST)), "unobserved: sdb took writes");
    ROW("in 11", (rounds(20), commits(11, BOTH, FIRST)), "missing: *write cache of sdb");
    ROW("in 11, and it is written in a rest",
        (rounds(20), commits(11, BOTH, FIRST), rests(1, SECOND, NO_DISK)), "unobserved");
    ROW("in 11, but only 10 rests were watched",
        (rounds(20), commits(11, BOTH, FIRST), uncounted_rests(10)), "unobserved");
    ROW("another method shows that it gets no flush",
        (examine(WP_FSYNC), commits(ALL, BOTH, FIRST), examine(WP_FDATASYNC)), "missing: *sdb");
    ROW("a journal on the other holds its data",
        (run->storage.behind_journal = FIRST, commits(ALL, BOTH, SECOND)), "seen");
    ROW("only one without a cache takes data",
        (no_cache("sdb"), commits(ALL, SECOND, NO_DISK)), "not_needed");
    ROW("a timed commit may have gone to that one",
        (no_cache("sdb"), seen->timed_without_flush = true), "seen");
}

/* The last three commits are the overwrites. */
static void direct_overwrites_do_not_flush(void)
{
    set("sda", "queue/fua", "1");
    examine(WP_OPEN_DATASYNC);
    seen->may_use_fua = true;
    commits(3, FIRST, NO_DISK);
}

static void forced_unit_access(void **state)
{
    (void)state;
    table(direct_overwrites_do_not_flush, finding);
    ROW("on ext4", AS_IT_IS, "not_needed: *(FUA)");
    ROW("timed commits need no flush either", seen->timed_without_flush = true, "not_needed");
    ROW("the kernel would not use it here", seen->may_use_fua = false, "missing");
    ROW("the disk has no FUA", set("sda", "queue/fua", "0"), "missing");
    ROW("filling a hole needs a flush", commits(4, FIRST, NO_DISK), "missing");
    ROW("without FUA a timed commit needs one",
        (set("sda", "queue/fua", "0"), commits(ALL, FIRST, FIRST), seen->timed_without_flush = true),
        "missing");
    ROW("on a busy disk, appends show that the flag is honoured",
        (rests(ALL, FIRST, FIRST), commits(ALL, FIRST, FIRST), trials(WP_APPEND, 12, 0)), "not_needed");
    ROW("but only if the disk has FUA",
        (rests(ALL, FIRST, FIRST), commits(ALL, FIRST, FIRST), trials(WP_APPEND, 12, 0),
         set("sda", "queue/fua", "0")), "unobserved");
    ROW("fdatasync lacks a flush",
        run->evidence[WP_FDATASYNC].timed_without_flush = true, "unobserved: fdatasync misses");
    ROW("its flush was not seen", hide_flush(WP_FDATASYNC), "unobserved: it relies on FUA");
}

static void fsync_misses(unsigned count)
{
    examine(WP_FSYNC);
    rounds(7);
    commits(count, FIRST, NO_DISK);
    examine(WP_FDATASYNC);
}

static void another_misses_its_flush(int check)
{
    examine(check);
    rounds(6);
    commits(1, FIRST, NO_DISK);
    examine(WP_FDATASYNC);
}

static void never_flushes(int method)
{
    examine(method);
    commits(ALL, FIRST, NO_DISK);
    examine(WP_FDATASYNC);
}

static void what_other_methods_show(void **state)
{
    (void)state;
    table(NULL, finding);
    ROW("one misses half of its overwrites", fsync_misses(2), "unobserved: fsync misses a flush now");
    ROW("one that misses more has a fault of its own", fsync_misses(3), "seen");
    ROW("as has one that fails only its appends",
        (examine(WP_FSYNC), commit_number(0)->flushed = commit_number(1)->flushed = NO_DISK,
         examine(WP_FDATASYNC)), "seen");
    ROW("one misses a timed commit",
        run->evidence[WP_OPEN_SYNC].timed_without_flush = true, "unobserved: open_sync misses");
    ROW("or a direct one", another_misses_its_flush(WP_OTHER_WRITE + WP_FSYNC), "unobserved: *misses");
    ROW("a directory's sync says nothing of files", another_misses_its_flush(WP_DIRECTORY_SYNC), "seen");
    ROW("nor does a second descriptor's", another_misses_its_flush(WP_SECOND_DESCRIPTOR), "seen");
    ROW("a call and a flag never flush, and ours is seen",
        (never_flushes(WP_FSYNC), never_flushes(WP_OPEN_SYNC)), "seen");
    ROW("ours is hidden",
        (never_flushes(WP_FSYNC), never_flushes(WP_OPEN_SYNC), hide_flush(examined)), "missing: *sda");
    ROW("only a call never does", (never_flushes(WP_FSYNC), hide_flush(examined)), "unobserved");
    ROW("only a flag", (never_flushes(WP_OPEN_SYNC), hide_flush(examined)), "unobserved");
}

static void raid_with_journal(void)
{
    mapping();
    set("dm-0", "md/consistency_policy", "journal");
}

static void integrity_is_used(const char *count)
{
    sim_put("/sys/module/dm_integrity/refcnt", count);
}

static void a_layer_with_a_journal(void **state)
{
    (void)state;
    table(raid_with_journal, finding);
    ROW("flushes settle nothing", AS_IT_IS, "unobserved: *write journal");
    ROW("nor does their lack", commits(ALL, BOTH, NO_DISK), "unobserved: *write journal");
    ROW("a commit that wrote nothing does", commits(1, NO_DISK, NO_DISK), "missing: it returns before");
    ROW("and so does a setting", mount_with("nobarrier"), "missing: *without barriers");
    ROW("a bitmap is no journal", set("dm-0", "md/consistency_policy", "bitmap"), "seen");

    table(NULL, finding);
    ROW("any mapping may be dm-integrity", (mapping(), integrity_is_used("1")), "unobserved: dm-integrity");
    ROW("unless that is only loaded", (mapping(), integrity_is_used("0")), "seen");
    ROW("a disk is not", integrity_is_used("1"), "seen");
}

static void next_round(char *to)
{
    static const char *const kinds[] = {"none", "append", "fill a hole", "overwrite"};
    bool is_imitated = false;
    enum wp_write_kind kind = wp_wanted_commit(run, examined, &is_imitated);

    wp_format(to, OUTCOME_MAX, "%s%s", is_imitated ? "imitated " : "", kinds[kind]);
}

static void when_another_round_is_wanted(void **state)
{
    (void)state;
    table(two_disks, next_round);
    ROW("the flush is seen", AS_IT_IS, "none");
    ROW("a stray flush", rests(1, FIRST, FIRST), "overwrite");
    ROW("too many, on one of two disks", rests(3, FIRST, FIRST), "none");
    ROW("the clock allows no rest", uncounted_rests(ALL), "none");
    ROW("an append left a disk unflushed", commit_number(0)->wrote = BOTH, "append");
    ROW("but others write to that disk",
        (commit_number(0)->wrote = BOTH, rests(1, SECOND, NO_DISK)), "none");
    ROW("or it is known to be fake", (commit_number(0)->wrote = BOTH, make_fake(examined)), "none");
    ROW("or no count would settle it",
        (commit_number(0)->wrote = BOTH, set("sda", "md/consistency_policy", "journal")), "none");

    table(others_flush, next_round);
    ROW("a busy disk", AS_IT_IS, "imitated overwrite");
    ROW("its flush is shown", trials(WP_OVERWRITE, 12, 0), "imitated append");
    ROW("and its metadata", (trials(WP_OVERWRITE, 12, 0), trials(WP_APPEND, 12, 0)), "none");
    ROW("the trials can no longer be won", trials(WP_OVERWRITE, 0, 20), "none");
    ROW("appends may lose more", (trials(WP_OVERWRITE, 12, 0), trials(WP_APPEND, 0, 20)), "imitated append");
    ROW("but not half", (trials(WP_OVERWRITE, 12, 0), trials(WP_APPEND, 40, 40)), "none");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        TABLES(one_disk),
        TABLES(a_busy_disk),
        TABLES(a_disk_that_was_searched_for),
        TABLES(caches_and_barriers),
        TABLES(layers),
        TABLES(under_a_loop),
        TABLES(several_disks),
        TABLES(forced_unit_access),
        TABLES(what_other_methods_show),
        TABLES(a_layer_with_a_journal),
        TABLES(when_another_round_is_wanted),
    };

    return RUN_AS_TAP(tests);
}
