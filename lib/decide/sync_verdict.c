/* Does a sync method make data durable? What was seen to happen counts for more than what a call
 * claims. The data must leave the page cache, its metadata must follow, and flush.c must confirm
 * that every device was flushed. */
#include "decide.h"

enum page_finding { PAGES_UNKNOWN, PAGES_LEFT, PAGES_STAYED };

/* All that is found of one method. */
struct sync_findings {
    const struct wp_record *record;
    const struct wp_sync_evidence *seen;
    int method;
    struct wp_flush_finding flush;
    enum page_finding pages;
    enum wp_why metadata; /* WP_NO_REASON if it follows the data */
    struct wp_round_plan metadata_wants;
};

static bool skips_zfs_log(const struct wp_sync_evidence *seen)
{
    for (unsigned i = 0; i < seen->rounds; i++)
        if (seen->round[i].commit.zfs_counted && !seen->round[i].commit.zfs_committed)
            return true;
    return false;
}

/* A signal counts only if its control showed an unsynced page as dirty. */
static enum page_finding find_pages(const struct wp_evidence *evidence,
                                    const struct wp_sync_evidence *seen,
                                    const struct wp_flush_finding *flush)
{
    const struct wp_round_counts *counts = &flush->counts;
    bool by_charge = seen->charging && seen->charge.controls > 0;
    bool by_cache = seen->cache.controls > 0;

    if ((by_charge && seen->charge.cleaned < seen->charge.rounds) ||
        (by_cache && seen->cache.cleaned < seen->cache.rounds) || skips_zfs_log(seen))
        return PAGES_STAYED;
    /* ZFS has its own cache. It has sent a commit on if disks that are shown to be ours took it. */
    if (evidence->stack.on_zfs)
        return flush->value != WALPROBE_FLUSH_UNOBSERVED ? PAGES_LEFT : PAGES_UNKNOWN;
    if ((by_charge && seen->charge.rounds == seen->control_rounds) ||
        (by_cache && seen->cache.rounds == seen->rounds))
        return PAGES_LEFT;
    /* No page stays dirty under "mount -o sync", nor under data=journal on older kernels, where any
     * journal commit carries the data. There the disk's writes tell, against the idle periods. */
    if ((seen->charge.cleaned == seen->control_rounds || evidence->mount.journals_data) &&
        counts->wrote == seen->rounds && counts->idle == counts->rested &&
        2 * counts->idle_wrote < counts->rested)
        return PAGES_LEFT;
    return PAGES_UNKNOWN;
}

/* A commit that gives a file more size or space must write more than its data, and the surplus must
 * be ours. Where the data itself goes through a journal or is copied on write, the two are one. */
static enum wp_why find_metadata(struct sync_findings *found)
{
    const struct wp_evidence *evidence = &found->record->evidence;
    const struct wp_round_counts *counts = &found->flush.counts;
    const struct wp_round *end = found->seen->round + found->seen->rounds;
    bool may_miss_journal = evidence->stack.guessed || evidence->stack.partial;
    enum wp_proof proof;

    if (evidence->system.copy_on_write || evidence->stack.on_zfs)
        return WP_NO_REASON;
    for (const struct wp_round *round = found->seen->round; round < end; round++)
        if (round->grown_data > 0 && round->commit.bytes == round->grown_data)
            return may_miss_journal ? WP_METADATA_NOT_SEEN : WP_METADATA_LEFT_OUT;
    if (evidence->mount.journals_data || (counts->idle > 0 && counts->idle_wrote == 0))
        return WP_NO_REASON;
    proof = wp_prove_own_work(counts, counts->idle_wrote, WP_APPEND, &found->metadata_wants);
    return proof == WP_OTHERS_HIDE_IT ? WP_OTHERS_WRITE : WP_NO_REASON;
}

static struct sync_findings find_all(const struct wp_record *record,
                                     const struct wp_sync_evidence *seen, int method)
{
    struct sync_findings found = {record, seen, method,
                                  .flush = wp_find_flush(record, seen, method)};

    found.pages = find_pages(&record->evidence, seen, &found.flush);
    found.metadata = find_metadata(&found);
    return found;
}

/* Is there a reason why no sync of any kind can work here? */
static enum wp_why why_all_fake(const struct wp_evidence *evidence)
{
    for (unsigned i = 0; i < evidence->stack.count; i++)
        if (evidence->stack.devices[i].cache == WP_CACHE_MEMORY)
            return WP_PARTLY_IN_MEMORY;
    if (evidence->mount.in_memory)
        return WP_IN_MEMORY;
    if (evidence->mount.spares_server)
        return WP_SERVER_NOT_ASKED;
    return evidence->mount.is_volatile ? WP_VOLATILE_OVERLAY : WP_NO_REASON;
}

/* On some systems the usual calls are known to stop short of the drive's cache. */
static enum wp_why why_platform_falls_short(const struct wp_record *record, int method)
{
    const struct wp_attempt *full = &record->evidence.sync[WP_FSYNC_WRITETHROUGH].attempt;

    if (record->evidence.mount.remote || method == WALPROBE_SYNC_FSYNC_WRITETHROUGH)
        return WP_NO_REASON;
    if (record->platform.leaves_drive_cache)
        return WP_ASKS_FOR_NO_FLUSH;
    if (full->call_failed && wp_error_is_refusal(full->error))
        return WP_NO_REASON;
    return record->platform.has[WP_HAS_FULL_FSYNC] ? WP_NEEDS_FULL_FSYNC : WP_NO_REASON;
}

static enum wp_why why_fake(const struct sync_findings *found)
{
    const struct wp_sync_evidence *seen = found->seen;

    if (why_all_fake(&found->record->evidence) != WP_NO_REASON)
        return why_all_fake(&found->record->evidence);
    if (seen->data_lost)
        return WP_DATA_LOST;
    /* A direct write leaves no page behind whatever the sync does. */
    if (seen->stub && found->flush.value != WALPROBE_FLUSH_SEEN &&
        (found->pages != PAGES_LEFT || wp_is_direct(found->record, seen)))
        return wp_method_is(WALPROBE_CHOICE_SYNC, found->method, WP_BY_FLAG) ? WP_FLAG_DROPPED
                                                                             : WP_STUB;
    if (found->pages == PAGES_STAYED)
        return skips_zfs_log(seen) ? WP_ZFS_LOG_NOT_COMMITTED : WP_STAYS_IN_PAGE_CACHE;
    if (found->flush.value == WALPROBE_FLUSH_MISSING)
        return found->flush.cause.why;
    if (found->metadata == WP_METADATA_LEFT_OUT)
        return WP_METADATA_LEFT_OUT;
    return why_platform_falls_short(found->record, found->method);
}

/* On a busy disk a tracer is why our work cannot be told from that of others. */
static enum wp_why blame_tracer(const struct wp_sync_evidence *seen, enum wp_why why)
{
    bool is_hidden = why == WP_OTHERS_FLUSH || why == WP_OTHERS_WRITE;

    for (unsigned i = 0; is_hidden && i < seen->rounds; i++)
        if (seen->round[i].imitated && seen->round[i].commit.traced)
            return WP_TRACED;
    return why;
}

/* What keeps a method that is not fake from being real. */
static enum wp_why why_unverified(const struct sync_findings *found)
{
    const struct wp_evidence *evidence = &found->record->evidence;

    if (evidence->stack.lossy_feature != NULL)
        return WP_LOSSY_FEATURE;
    if (evidence->mount.remote || evidence->stack.on_server)
        return WP_ON_SERVER;
    if (found->pages == PAGES_UNKNOWN)
        return evidence->stack.on_zfs ? WP_ZFS_DISKS_HIDDEN : WP_NO_PAGE_SIGNAL;
    if (found->seen->stub && found->flush.value != WALPROBE_FLUSH_SEEN)
        return WP_CALL_REPLACED;
    if (evidence->stack.silent)
        return WP_NO_DISK_WROTE;
    if (found->flush.value == WALPROBE_FLUSH_UNOBSERVED)
        return found->flush.cause.why;
    return found->metadata;
}

struct wp_round_plan wp_wants_round(const struct wp_record *record,
                                    const struct wp_sync_evidence *seen, int method)
{
    const struct sync_findings found = find_all(record, seen, method);
    struct wp_round_plan wanted = {WP_NO_WRITE, .imitated = false};

    if (found.flush.value == WALPROBE_FLUSH_UNOBSERVED)
        wanted = found.flush.wanted;
    else if (why_fake(&found) == WP_NO_REASON)
        wanted = found.metadata_wants;
    if (wanted.imitated && found.pages == PAGES_STAYED)
        wanted.kind = WP_NO_WRITE;
    if (seen->rounds < WP_LEAST_ROUNDS && (wanted.kind == WP_NO_WRITE || wanted.imitated))
        wanted = (struct wp_round_plan){WP_OVERWRITE, .imitated = false};
    return wanted;
}

void wp_judge_sync(const struct wp_record *record, const struct wp_sync_evidence *seen, int method,
                   struct wp_verdict *verdict)
{
    const struct sync_findings found = find_all(record, seen, method);
    const int *flags = record->platform.flags;
    enum wp_why fake = why_fake(&found);
    enum wp_why doubt = blame_tracer(seen, why_unverified(&found));

    verdict->flush = WALPROBE_FLUSH_UNOBSERVED;
    verdict->counts = found.flush.counts;
    if (!wp_judge_attempt(&seen->attempt, verdict))
        return;
    verdict->cause = found.flush.cause;
    verdict->left_page_cache = found.pages == PAGES_LEFT && fake == WP_NO_REASON;
    if (fake != WP_NO_REASON) {
        wp_give(verdict, WALPROBE_VERDICT_FAKE, fake);
        if (found.flush.value == WALPROBE_FLUSH_MISSING || verdict->counts.bare > 0)
            verdict->flush = WALPROBE_FLUSH_MISSING;
        if (found.flush.value != WALPROBE_FLUSH_MISSING)
            verdict->cause.device = -1;
    } else if (seen->timed_error != 0) {
        wp_judge_attempt(&(struct wp_attempt){true, seen->timed_error, true}, verdict);
    } else if (doubt != WP_NO_REASON) {
        wp_give(verdict, WALPROBE_VERDICT_UNVERIFIED, doubt);
    } else {
        verdict->value = WALPROBE_VERDICT_REAL;
        verdict->flush = found.flush.value;
        if (method == WALPROBE_SYNC_OPEN_DATASYNC &&
            (flags[WP_O_DSYNC] == flags[WP_O_SYNC] || seen->full_sync))
            wp_give(verdict, WALPROBE_VERDICT_EMULATED, WP_DSYNC_IS_SYNC);
    }
}

/* On a disk that others write, only our own thread's wait shows that a write was for us. */
static bool took_each_entry(const struct wp_sync_evidence *seen,
                            const struct wp_round_counts *counts, const struct wp_verdict *full)
{
    bool is_quiet = full->counts.idle_wrote == 0;

    for (unsigned i = 0; i < seen->rounds; i++)
        if (!is_quiet && seen->round[i].commit.waits == 0)
            return false;
    return counts->wrote == seen->rounds && counts->exposed == 0;
}

/* Its few rounds show that the disks react to it; that their flushes are ours is taken from FULL,
 * the verdict on the same call for a file. */
void wp_judge_directory_sync(const struct wp_record *record, const struct wp_verdict *full,
                             struct wp_verdict *verdict)
{
    const struct wp_evidence *evidence = &record->evidence;
    const struct wp_sync_evidence *seen = &evidence->directory;
    const struct wp_flush_finding flush = wp_find_flush(record, seen, 0);
    bool fails_as_files_do =
        full->value == WALPROBE_VERDICT_FAKE &&
        (flush.counts.wrote < seen->rounds || why_all_fake(evidence) != WP_NO_REASON);

    if (!wp_judge_attempt(&seen->attempt, verdict))
        return;
    if (fails_as_files_do || flush.value == WALPROBE_FLUSH_MISSING) {
        verdict->value = WALPROBE_VERDICT_FAKE;
        verdict->cause = fails_as_files_do ? full->cause : flush.cause;
    } else if (wp_does_sync(full) && flush.counts.counted > 0 && flush.counts.wrote == 0 &&
               !evidence->stack.guessed) {
        wp_give(verdict, WALPROBE_VERDICT_FAKE, WP_ENTRIES_NOT_WRITTEN);
    } else if (wp_does_sync(full) && took_each_entry(seen, &flush.counts, full)) {
        wp_give(verdict, WALPROBE_VERDICT_REAL, WP_ENTRIES_WRITTEN);
    } else {
        wp_give(verdict, WALPROBE_VERDICT_UNVERIFIED, WP_ENTRIES_NOT_SEEN);
    }
}
