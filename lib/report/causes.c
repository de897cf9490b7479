/* The core gives a verdict with a short reason. This names its cause, the disk that it lies with,
 * and its cure or what would settle it. */
#include "record.h"

#define LEFT_CACHE "the data left the page cache"
#define NEEDS_QUIET "; a run while nothing else uses the disk would settle it"
#define NEEDS_POWER_CUT "; only a power cut would settle it: see walprobe cut-write"
#define NEEDS_HOST "; a run outside any container would settle it"
#define NO_BARRIERS "mounted without barriers, so the disk's cache is never flushed"

/* In the words, {} stands for the disk or the other method that is to blame. */
struct cause {
    const char *words, *cure;
};

/* What a verdict is explained from. */
struct case_file {
    const struct wp_run *run;
    const struct wp_record *record;
    const struct wp_evidence *seen;
    int check, disk;
};

/* clang-format off */
static const struct cause usual_causes[WP_REASONS_END] = {
    [WP_WORK_WAS_SEEN] = {"the filesystem reserved the whole length", NULL},
    [WP_NO_CACHE] = {LEFT_CACHE " and the disk reports that it has no write cache", NULL},
    [WP_BY_FUA] = {LEFT_CACHE " and the disk takes such overwrites past its cache (FUA)", NULL},
    [WP_WORK_NOT_SEEN] = {"nothing here tells reserved space from a hole; only filling the disk "
        "would settle it", NULL},
    [WP_CALL_REPLACED] = {LEFT_CACHE ", but something stands in for the system call; a run without "
        "that wrapper would settle it", NULL},
    [WP_OTHERS_WRITE] = {"other programs' writes hide whether a growing file's new size is synced"
        NEEDS_QUIET, NULL},
    [WP_OTHERS_FLUSH] = {"other programs' flushes hide ours" NEEDS_QUIET, NULL},
    [WP_FUA_WITHOUT_FLUSH] = {"it relies on FUA, and no plain flush was seen" NEEDS_QUIET, NULL},
    [WP_UNUSED_DISK_CUT_OFF] = {"{} gets no flushes. It took none of our commits, but a log may "
        "grow onto it; switching its flushes on would settle it", NULL},
    [WP_FLUSHES_NOT_COUNTED] = {"the disk's flushes could not be counted, which takes Linux 5.5 "
        "and the disk's statistics; else only a power cut would settle it: see walprobe cut-write", NULL},
    [WP_UNFLUSHED_WRITES] = {"{} took writes with no flush, which may be another program's"
        NEEDS_QUIET, NULL},
    [WP_LAYER_KEEPS_JOURNAL] = {"dm-integrity or a RAID's write journal is in use, and the disks' "
        "counters do not show what such a journal keeps" NEEDS_POWER_CUT, NULL},
    [WP_FEATURES_HIDDEN] = {"/proc/fs is hidden, so it cannot be seen whether ext4's fast_commit is "
        "on, which can lose commits; a run with all of /proc would settle it", NULL},
    [WP_CACHE_ONLY_BELIEVED] = {"the kernel believes that {} writes through and sends no flush, "
        "but the disk's own word on that cannot be read" NEEDS_POWER_CUT, NULL},
    [WP_DISK_NOT_FOUND] = {"a disk could not be found to count its flushes; a run outside any "
        "container, or while the machine's disks are idle, would settle it", NULL},
    [WP_NO_PAGE_SIGNAL] = {"nothing here tells a synced page from an unsynced one" NEEDS_POWER_CUT, NULL},
    [WP_ON_SERVER] = {"what the server behind this mount does with a sync cannot be seen; run "
        "walprobe on the server, and to be sure cut its power during walprobe cut-write", NULL},
    [WP_GROWTH_IS_UNSAFE] = {"this log grows as it is written, and on ext4 without a journal, or "
        "with inline_data, power cuts have lost such a log's commits; add a journal with tune2fs "
        "-j, or make the filesystem without inline_data", NULL},
    [WP_ANOTHER_MISSES_SOME] = {"{} misses a flush now and then here, so any method may"
        NEEDS_POWER_CUT, NULL},
    [WP_FAST_COMMIT] = {"ext4's fast_commit is on, and with it power cuts have lost commits, "
        "whatever the sync method; unmount the filesystem and run tune2fs -O ^fast_commit on its "
        "device. To see whether this kernel loses them: walprobe crash-test --fs=ext4 "
        "--mkfs-options='-O fast_commit'", NULL},
    [WP_ASYNC_NOT_SYNCED] = {"on a disk with FUA, btrfs before Linux 6.12 has lost direct O_DSYNC "
        "writes that were made by io_submit or io_uring. To see whether this kernel does: walprobe "
        "crash-test --disk=nbd --test='btrfs/open_datasync.direct.io_*.create'", NULL},
    [WP_WORK_NOT_DONE] = {"it succeeds without reserving the whole length in zeros", NULL},
    [WP_METADATA_LEFT_OUT] = {"it syncs the data of a growing file, but not its new size or space", NULL},
    [WP_LEFT_IN_CACHE] = {"it leaves the data in the write cache of {}",
        "Look for nobarrier on the filesystem below, in a container on its host, and for a device "
        "that was told to write through."},
    [WP_TOLD_WRITE_THROUGH] = {"the kernel was told that {} writes through, so it never flushes "
        "the cache that is there",
        "As root, write 'write back' to that device's queue/write_cache in /sys/block, and find "
        "what changed it."},
    [WP_NO_BARRIERS] = {"the filesystem is " NO_BARRIERS,
        "Mount it without nobarrier or barrier=0; tune2fs can set those too."},
    [WP_STAYS_IN_PAGE_CACHE] = {"it returns with the data still in the page cache", NULL},
    [WP_STUB] = {"the call is a stub that succeeds on anything, as under eatmydata",
        "Run the database without eatmydata, or the sandbox that answers for the kernel."},
    [WP_SYNCS_SWITCHED_OFF] = {"the overlay is mounted volatile",
        "Put the log on a volume, or mount the overlay without volatile."},
    [WP_IN_MEMORY] = {"the filesystem lives in memory", "Put the log on a disk."},
};
/* clang-format on */

const char *wp_fast_commit_words(void)
{
    return usual_causes[WP_FAST_COMMIT].words;
}

static struct cause only_words(const char *words)
{
    return (struct cause){words, NULL};
}

/* These three give a cause that is more exact than the usual one, or no words. */

static struct cause cause_of_fake(const struct case_file *file, enum wp_reason reason)
{
    const struct wp_storage *storage = &file->run->storage;

    if (reason == WP_IN_MEMORY && storage->mount.flaw != reason)
        return (struct cause){"the filesystem lives in memory, in whole or in part",
                              usual_causes[reason].cure};
    if (reason == WP_SYNCS_SWITCHED_OFF && wp_is_among("nostrictsync", storage->mount.options))
        return (struct cause){
            "the share is mounted nostrictsync, so its server is never asked to flush",
            "Mount it without nostrictsync."};
    if (reason == WP_STUB && wp_sync_open_flags(wp_method_of(file->check)) != 0)
        return (struct cause){"open drops the flag, as under eatmydata",
                              "Run the database without eatmydata, or whatever LD_PRELOAD names."};
    if (reason == WP_STAYS_IN_PAGE_CACHE && storage->on_zfs && file->seen->fault == reason)
        return (struct cause){"ZFS does not commit its intent log, as with sync=disabled",
                              "Run zfs set sync=standard on the dataset."};
    if (reason == WP_NO_BARRIERS && file->disk >= 0 && storage->disks[file->disk].under_loop)
        return (struct cause){
            "the filesystem under the loop device is " NO_BARRIERS,
            "Mount the filesystem that holds the loop device's file with barriers."};
    if (reason == WP_LEFT_IN_CACHE && file->seen->timed_without_flush && file->seen->exposed == 0)
        return only_words("some commits return without the disk's cache being flushed");
    if (reason == WP_ASKS_FOR_NO_FLUSH && WP_HAS_F_FULLFSYNC)
        return (struct cause){"only F_FULLFSYNC flushes the drive here",
                              "Commit with fsync_writethrough."};
    if (reason == WP_WORK_NOT_DONE && file->check == WP_DIRECTORY_SYNC)
        return only_words("it succeeds, but the disk is not written");
    return only_words(NULL);
}

static struct cause cause_of_doubt(const struct case_file *file, enum wp_reason reason)
{
    const struct wp_storage *storage = &file->run->storage;
    bool is_hidden = reason == WP_OTHERS_FLUSH || reason == WP_OTHERS_WRITE;
    bool is_of_space = file->check == WP_POSIX_FALLOCATE || file->check == WP_FALLOCATE_ZEROES;

    if (is_hidden && file->seen->is_traced)
        return only_words(
            "other programs use the disk, and under a tracer their work cannot be told "
            "from ours; a run without the tracer, or on an idle disk, would settle it");
    if (is_hidden && file->seen->rests_wrote + file->seen->rests_flushed == 0)
        return only_words("too few commits were timed to be sure of the flush; a longer time limit "
                          "would settle it");
    if (reason == WP_DISK_NOT_FOUND && storage->on_zfs)
        return only_words(
            "the disks of this ZFS pool could not be told from other programs' work" NEEDS_QUIET);
    if (reason == WP_DISK_NOT_FOUND && storage->count == 0)
        return only_words("the disk could not be found to count its flushes; a run outside any "
                          "container, with /sys and /proc, would settle it");
    if (reason == WP_DISK_NOT_FOUND && file->seen->fault == reason)
        return only_words("no disk that was found took a growing file's new size" NEEDS_HOST);
    if (reason == WP_CACHE_ONLY_BELIEVED && file->disk >= 0 &&
        WP_ATTRIBUTE(storage->disks[file->disk].name, "/device/features")[0] != '\0')
        return only_words(
            "the virtio disk {} offers no flush, so its hypervisor has not promised to "
            "store anything; have it offer one (in Firecracker, cache_type Writeback), "
            "or cut the host's power during walprobe cut-write");
    if (reason == WP_ON_SERVER && is_of_space)
        return only_words("whether the server behind this mount reserved the space cannot be seen; "
                          "a run on the server would settle it");
    if (reason == WP_WORK_NOT_SEEN && !is_of_space)
        return only_words("it succeeds, but what it does cannot be seen until fsync is shown to be "
                          "real on an idle disk");
    return only_words(NULL);
}

static struct cause other_cause(const struct case_file *file, enum wp_reason reason)
{
    const char *zeroing_limit = file->record->zeroing_limit;

    if (reason == WP_FLUSHED && file->seen->trials[WP_OVERWRITE].won > 0)
        return only_words(LEFT_CACHE
                          " and the disk flushed at every commit, for us and not only for "
                          "the other programs that use it");
    if (reason == WP_WORK_WAS_SEEN && file->check == WP_DIRECTORY_SYNC)
        return only_words("the disk took each new directory entry");
    /* Zeroing takes a recent kernel, a disk that can do it, and a filesystem that asks it to. */
    if (reason != WP_REFUSED || file->check != WP_FALLOCATE_ZEROES ||
        file->seen->error != -EOPNOTSUPP || file->disk < 0)
        return only_words(NULL);
    if (zeroing_limit[0] == '\0')
        return only_words("refused by the kernel, which has it from Linux 6.17");
    if (wp_is_same(zeroing_limit, "0"))
        return only_words("refused since the disk, {}, cannot write zeros by itself");
    return only_words("refused by the filesystem, though the kernel and the disk have it");
}

/* The highest layer that drops the flushes of disk number INDEX. */
static int find_cut(const struct wp_storage *storage, int index)
{
    const struct wp_disk *disks = storage->disks;

    while (disks[index].above >= 0 && disks[disks[index].above].cut_off == disks[index].cut_off)
        index = disks[index].above;
    return index;
}

int wp_disk_to_blame(const struct wp_run *run, int check)
{
    const struct wp_storage *storage = &run->storage;
    enum wp_reason reason = wp_judge(run, check);
    bool is_unflushed =
        reason == WP_LEFT_IN_CACHE || reason == WP_RETURNS_EARLY || reason == WP_UNFLUSHED_WRITES;
    wp_disk_set unflushed = run->evidence[check].unflushed;

    /* The finding may be another method's. */
    for (int method = 1; unflushed == 0 && reason == WP_LEFT_IN_CACHE && method <= WP_SYNC_METHODS;
         method++)
        unflushed = run->evidence[method].unflushed;
    for (int index = 0; index < storage->count; index++) {
        enum wp_reason flaw = storage->disks[index].flaw;

        if (wp_is_fake(flaw) && (flaw == reason || reason == WP_UNUSED_DISK_CUT_OFF))
            return find_cut(storage, index);
        if (flaw == reason || reason == WP_REFUSED ||
            (is_unflushed && (unflushed & WP_DISK(index)) != 0))
            return index;
    }
    return -1;
}

static void describe_trials(struct wp_verdict *verdict, const char *kind, struct wp_score trials)
{
    if (trials.won + trials.lost > 0)
        WP_ADD(verdict->evidence, "; did more than an imitation in %u of %u %s", trials.won,
               trials.won + trials.lost, kind);
}

static void describe_evidence(const struct wp_evidence *seen, struct wp_verdict *verdict)
{
    unsigned flushed = seen->flushed[WP_APPEND].won + seen->flushed[WP_FILL_HOLE].won +
                       seen->flushed[WP_OVERWRITE].won;

    WP_SET(verdict->evidence, "%u commits; stub: %s; read back: %s", seen->commits,
           seen->is_stub ? "yes" : "no", seen->fault == WP_DATA_LOST ? "no" : "yes");
    if (seen->is_charged)
        WP_ADD(verdict->evidence, "; pages dirtied anew after %u of %u%s", seen->by_charge.won,
               seen->by_charge.won + seen->by_charge.lost,
               seen->charge_can_tell ? "" : " (but in the controls too)");
    if (seen->by_cache.won + seen->by_cache.lost > 0)
        WP_ADD(verdict->evidence, "; cache clean after %u of %u%s", seen->by_cache.won,
               seen->by_cache.won + seen->by_cache.lost,
               seen->cache_can_tell ? "" : " (but in the controls too)");
    if (seen->counted > 0)
        WP_ADD(verdict->evidence,
               "; disk wrote in %u and flushed in %u of %u (%u and %u in %u idle)", seen->wrote,
               flushed, seen->counted, seen->rests_wrote, seen->rests_flushed, seen->rests);
    describe_trials(verdict, "overwrites", seen->trials[WP_OVERWRITE]);
    describe_trials(verdict, "appends", seen->trials[WP_APPEND]);
}

static int flush_of(const struct wp_run *run, int check, enum wp_reason reason)
{
    enum wp_reason flush = wp_judge_flush(run, &run->evidence[check]);

    if (wp_works(reason))
        return flush == WP_FLUSHED ? WALPROBE_FLUSH_SEEN : WALPROBE_FLUSH_NOT_NEEDED;
    if (wp_is_fake(reason) && (wp_is_fake(flush) || run->evidence[check].bare > 0))
        return WALPROBE_FLUSH_MISSING;
    return WALPROBE_FLUSH_UNOBSERVED;
}

static struct cause find_cause(const struct case_file *file, enum wp_reason reason)
{
    struct cause cause = other_cause(file, reason);

    if (wp_is_fake(reason))
        cause = cause_of_fake(file, reason);
    else if (wp_value_of(reason) == WP_UNVERIFIED)
        cause = cause_of_doubt(file, reason);
    if (cause.words == NULL)
        cause = usual_causes[reason];
    return cause.words != NULL ? cause : only_words(wp_short_words(reason));
}

static const char *name_of_culprit(const struct case_file *file, enum wp_reason reason)
{
    const struct wp_run *run = file->run;

    if (reason != WP_ANOTHER_MISSES_SOME)
        return file->disk >= 0 ? run->storage.disks[file->disk].name : "the disk";
    for (int method = 1; method <= WP_SYNC_METHODS; method++)
        if (wp_is_fake(wp_judge_own_flush(&run->storage, &run->evidence[method])))
            return wp_check_name(method);
    return "another method";
}

void wp_explain_verdict(const struct wp_run *run, const struct wp_record *record, int check,
                        struct wp_verdict *verdict)
{
    const struct case_file file = {run, record, &run->evidence[check], check,
                                   wp_disk_to_blame(run, check)};
    enum wp_reason reason = wp_judge(run, check);
    const struct cause cause = find_cause(&file, reason);
    const char *error = wp_error_text(file.seen->error != 0 ? file.seen->error : run->obstacle);
    int gap = (int)strcspn(cause.words, "{");

    *verdict = (struct wp_verdict){wp_value_of(reason), .cure = cause.cure};
    verdict->fails = reason == WP_CALL_FAILS;
    verdict->untested = verdict->fails || reason >= WP_NOT_TESTED;
    WP_SET(verdict->reason, "%.*s", gap, cause.words);
    if (cause.words[gap] != '\0')
        WP_ADD(verdict->reason, "%s%s", name_of_culprit(&file, reason),
               cause.words + gap + strlen("{}"));
    else if (cause.words[gap - 1] == ' ')
        WP_ADD(verdict->reason, "%s", error);
    if (verdict->fails)
        WP_SET(verdict->error, "%s", error);
    if (check > WP_SYNC_METHODS && check < WP_SECOND_DESCRIPTOR)
        return;
    verdict->flush = flush_of(run, check, reason);
    if (!verdict->untested)
        describe_evidence(file.seen, verdict);
}
