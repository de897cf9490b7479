/* The words for each reason. A name in braces stands for what the reason or the report holds. */
#include "decide.h"

#define LEFT_CACHE "the data left the page cache"
#define NEEDS_QUIET "; a run while nothing else uses the disk would settle it"
#define NEEDS_POWER_CUT "; only a power cut would settle it"

/* clang-format off */
static const char *const reason_words[WP_REASONS_END] = {
    [WP_NO_REASON] = "",
    [WP_NOT_REACHED] = "could not be tested: {left}",
    [WP_NOT_TESTED] = "could not be tested: {error}",
    [WP_REFUSED] = "refused: {error}",
    [WP_CALL_FAILS] = "it fails: {error}",
    [WP_NOT_ON_THIS_SYSTEM] = "this system does not have it",

    [WP_FLUSHED_WHEN_QUIET] = LEFT_CACHE " and the disk flushed at every commit",
    [WP_FLUSHED_BEYOND_IMITATION] = LEFT_CACHE " and the disk flushed at every commit, for us and "
        "not only for the other programs that use it",
    [WP_NO_CACHE] = LEFT_CACHE " and the disk reports that it has no write cache",
    [WP_BY_FUA] = LEFT_CACHE " and the disk takes such overwrites past its cache (FUA)",

    [WP_TOLD_WRITE_THROUGH] = "the kernel was told that {device} writes through, so it never "
        "flushes the cache that is there",
    [WP_NO_BARRIERS] = "the filesystem is mounted without barriers, so the disk's cache is never "
        "flushed",
    [WP_NO_BARRIERS_BELOW_LOOP] = "the filesystem under the loop device is mounted without "
        "barriers, so the disk's cache is never flushed",
    [WP_RETURNS_EARLY] = "it returns before the disk has the data",
    [WP_LEFT_IN_CACHE] = "it leaves the data in the write cache of {device}",
    [WP_SOME_NOT_FLUSHED] = "some commits return without the disk's cache being flushed",

    [WP_DISK_NOT_FOUND] = "the disk could not be found to count its flushes; a run outside any "
        "container, with /sys and /proc, would settle it",
    [WP_DISK_MAY_BE_MISSED] = "a disk could not be found to count its flushes; a run outside any "
        "container, or while the machine's disks are idle, would settle it",
    [WP_CACHE_ONLY_BELIEVED] = "the kernel believes that {device} writes through and sends no "
        "flush, but the disk's own word on that cannot be read" NEEDS_POWER_CUT,
    [WP_FLUSHES_NOT_COUNTED] = "the disk's flushes could not be counted, which takes Linux 5.5 "
        "and the disk's statistics; else only a power cut would settle it",
    [WP_UNFLUSHED_WRITES] = "{device} took writes with no flush, which may be another program's"
        NEEDS_QUIET,
    [WP_UNUSED_DISK_CUT_OFF] = "{device} gets no flushes. It took none of our commits, but a log "
        "may grow onto it; switching its flushes on would settle it",
    [WP_OTHERS_FLUSH] = "other programs' flushes hide ours" NEEDS_QUIET,
    [WP_TOO_FEW_COMMITS] = "too few commits were timed to be sure of the flush; a longer time "
        "limit would settle it",
    [WP_FUA_WITHOUT_PLAIN_FLUSH] = "it relies on FUA, and no plain flush was seen" NEEDS_QUIET,

    [WP_IN_MEMORY] = "the filesystem lives in memory",
    [WP_PARTLY_IN_MEMORY] = "the filesystem lives in memory, in whole or in part",
    [WP_VOLATILE_OVERLAY] = "the overlay is mounted volatile",
    [WP_DATA_LOST] = "what was written did not read back",
    [WP_FLAG_DROPPED] = "open drops the flag, as under eatmydata",
    [WP_STUB] = "the call is a stub that succeeds on anything, as under eatmydata",
    [WP_ZFS_LOG_NOT_COMMITTED] = "ZFS does not commit its intent log, as with sync=disabled",
    [WP_STAYS_IN_PAGE_CACHE] = "it returns with the data still in the page cache",
    [WP_METADATA_LEFT_OUT] = "it syncs the data of a growing file, but not its new size or space",
    [WP_NEEDS_FULL_FSYNC] = "only F_FULLFSYNC flushes the drive here",
    [WP_ASKS_FOR_NO_FLUSH] = "on this system it does not flush the drive's cache; only "
        "fsync_range with FDISKSYNC does",

    [WP_ON_SERVER] = "what the server behind this mount does with a sync cannot be seen; run "
        "walprobe on the server, and cut its power to be sure",
    [WP_ZFS_DISKS_HIDDEN] = "the disks of this ZFS pool could not be told from other programs' "
        "work" NEEDS_QUIET,
    [WP_NO_PAGE_SIGNAL] = "nothing here tells a synced page from an unsynced one" NEEDS_POWER_CUT,
    [WP_CALL_REPLACED] = LEFT_CACHE ", but something stands in for the system call; a run without "
        "that wrapper would settle it",
    [WP_NO_DISK_WROTE] = LEFT_CACHE ", but no disk of this machine took it; a run outside any "
        "container would settle it",
    [WP_METADATA_NOT_SEEN] = "no disk that was found took a growing file's new size; a run outside "
        "any container would settle it",
    [WP_OTHERS_WRITE] = "other programs' writes hide whether a growing file's new size is synced"
        NEEDS_QUIET,
    [WP_DSYNC_IS_SYNC] = "it syncs, but O_DSYNC is only O_SYNC",

    [WP_ENTRIES_WRITTEN] = "the disk took each new directory entry",
    [WP_ENTRIES_NOT_WRITTEN] = "it succeeds, but the disk is not written",
    [WP_ENTRIES_NOT_SEEN] = "it succeeds, but what it does cannot be seen until fsync is shown to "
        "be real on an idle disk",

    [WP_SPACE_RESERVED] = "the filesystem reserved the whole length",
    [WP_LIBC_WRITES] = "the filesystem cannot reserve space, so libc writes to every block",
    [WP_BLOCKS_WRITTEN] = "it writes the blocks instead of reserving them",
    [WP_WRONG_CONTENTS] = "it succeeds but does not give the file its length in zeros",
    [WP_SPACE_NOT_RESERVED] = "it succeeds without reserving the space",
    [WP_SPACE_ON_SERVER] = "whether the server behind this {filesystem} mount reserved the space "
        "cannot be seen; a run on the server would settle it",
    [WP_NO_SPACE_SIGNAL] = "nothing here tells reserved space from a hole; only filling the disk "
        "would settle it",
};
/* clang-format on */

static void add_field(char *to, const char *field, const struct wp_record *record,
                      const struct wp_reason *reason)
{
    const char *words = "the disk";

    if (wp_starts_with(field, "{left}"))
        words = record->left_because;
    else if (wp_starts_with(field, "{filesystem}"))
        words = record->evidence.system.filesystem;
    else if (wp_starts_with(field, "{device}") && reason->device >= 0)
        words = record->evidence.stack.devices[reason->device].name;
    wp_append(to, WP_LINE_MAX, "%s",
              wp_starts_with(field, "{error}") ? WP_ERROR_TEXT(reason->error) : words);
}

static void add_reason(char *to, const struct wp_record *record, const struct wp_reason *reason)
{
    const char *text = reason_words[reason->why];

    for (const char *field; (field = strchr(text, '{')) != NULL; text = strchr(field, '}') + 1) {
        wp_append(to, WP_LINE_MAX, "%.*s", (int)(field - text), text);
        add_field(to, field, record, reason);
    }
    wp_append(to, WP_LINE_MAX, "%s", text);
}

static void explain_verdict(const struct wp_record *record, struct wp_verdict *verdict)
{
    add_reason(verdict->reason, record, &verdict->cause);
    if (verdict->cause.why == WP_CALL_FAILS)
        WP_SET(verdict->error, "%s", WP_ERROR_TEXT(verdict->cause.error));
}

static void describe_trials(struct wp_verdict *verdict, const char *kind, struct wp_trials trials)
{
    if (trials.won + trials.lost > 0)
        WP_ADD(verdict->evidence, "; did more than an imitation in %u of %u %s", trials.won,
               trials.won + trials.lost, kind);
}

static void describe_sync(const struct wp_sync_evidence *seen, struct wp_verdict *verdict)
{
    const struct wp_round_counts *counts = &verdict->counts;

    if (!seen->attempt.finished || seen->attempt.error != 0)
        return;
    WP_SET(verdict->evidence, "%u commits; stub: %s; read back: %s", seen->rounds,
           seen->stub ? "yes" : "no", seen->data_lost ? "no" : "yes");
    if (seen->charging)
        WP_ADD(verdict->evidence,
               "; pages dirtied anew after %u of %u (still dirty in %u controls)",
               seen->charge.cleaned, seen->charge.rounds, seen->charge.controls);
    if (seen->cache.rounds > 0)
        WP_ADD(verdict->evidence, "; cache clean after %u of %u (dirty in %u controls)",
               seen->cache.cleaned, seen->cache.rounds, seen->cache.controls);
    if (counts->counted > 0)
        WP_ADD(verdict->evidence,
               "; disk wrote in %u and flushed in %u of %u (%u and %u in %u idle)", counts->wrote,
               counts->flushed, counts->counted, counts->idle_wrote, counts->idle_flushed,
               counts->idle);
    describe_trials(verdict, "overwrites", counts->overwrites);
    describe_trials(verdict, "appends", counts->appends);
}

static void describe_signals(struct wp_verdict *verdict, const char *label,
                             const struct wp_space_signals *signals)
{
    WP_ADD(verdict->evidence, "; %s: %s allocated, %s mapped, %s dirtied", label,
           WP_SIZE(signals->allocated), signals->has_map ? WP_SIZE(signals->mapped) : "?",
           WP_SIZE(signals->dirtied));
}

static void describe_space(const struct wp_space_evidence *seen, struct wp_verdict *verdict)
{
    if (verdict->untested)
        return;
    WP_SET(verdict->evidence, "asked for %s%s", WP_SIZE(seen->length),
           seen->kernel_refuses ? ", which the bare system call refuses" : "");
    describe_signals(verdict, "got", &seen->got);
    describe_signals(verdict, "control", &seen->control);
}

void wp_explain_verdicts(const struct wp_record *record, struct wp_report *report)
{
    const struct wp_evidence *evidence = &record->evidence;
    const struct wp_bare_flushes *bare = &evidence->bare_flushes;

    for (int check = 1; check < WP_CHECKS_END; check++)
        explain_verdict(record, &report->verdicts[check]);
    explain_verdict(record, &report->second_descriptor);
    explain_verdict(record, &report->other_write_method);
    for (int method = 1; method <= WP_SYNC_METHODS; method++) {
        struct wp_verdict *verdict = &report->verdicts[method];

        describe_sync(&evidence->sync[method], verdict);
        if (bare->tried > 0 && !verdict->untested)
            WP_ADD(verdict->evidence, "; of %u syncs of a clean file, %u flushed and %u waited",
                   bare->tried, bare->flushed, bare->waited);
    }
    describe_sync(&evidence->second_descriptor, &report->second_descriptor);
    describe_sync(&evidence->other_write_method, &report->other_write_method);
    describe_space(&evidence->posix_fallocate, &report->verdicts[WP_POSIX_FALLOCATE]);
    describe_space(&evidence->fallocate_zeroes, &report->verdicts[WP_FALLOCATE_ZEROES]);
}
