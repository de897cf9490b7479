/* Does a sync method make data durable? What was seen to happen counts for more than what a call
 * claims. The data must leave the page cache, its metadata must follow, and flush.c must find no
 * device left unflushed. */
#include "decide.h"

enum page_finding { PAGES_UNKNOWN, PAGES_LEFT, PAGES_STAYED };

/* ZFS has its own cache. It has sent a commit on if it committed its intent log, and disks that are
 * shown to be ours did the rest. */
static enum page_finding find_zfs_commits(const struct wp_sync_evidence *seen,
                                          const struct wp_flush_finding *flush)
{
    for (unsigned i = 0; i < seen->rounds; i++)
        if (seen->round[i].commit.zfs_counted && !seen->round[i].commit.zfs_committed)
            return PAGES_STAYED;
    return flush->value != WALPROBE_FLUSH_UNOBSERVED ? PAGES_LEFT : PAGES_UNKNOWN;
}

/* A signal counts only if its control showed an unsynced page as dirty. */
static enum page_finding find_pages(const struct wp_evidence *evidence,
                                    const struct wp_sync_evidence *seen,
                                    const struct wp_flush_finding *flush)
{
    bool by_charge = seen->charging && seen->charge.controls > 0;
    bool by_cache = seen->cache.controls > 0;

    if ((by_charge && seen->charge.cleaned < seen->charge.rounds) ||
        (by_cache && seen->cache.cleaned < seen->cache.rounds))
        return PAGES_STAYED;
    if (evidence->stack.on_zfs)
        return find_zfs_commits(seen, flush);
    if ((by_charge && seen->charge.rounds == seen->control_rounds) ||
        (by_cache && seen->cache.rounds == seen->rounds))
        return PAGES_LEFT;
    /* No page stays dirty under "mount -o sync", nor under data=journal on older kernels, where any
     * journal commit carries the data. There the disk's writes tell, against the idle periods. */
    if ((seen->charge.cleaned == seen->control_rounds || evidence->mount.journals_data) &&
        flush->wrote == seen->rounds && flush->idle == seen->rounds &&
        2 * flush->idle_wrote < seen->rounds)
        return PAGES_LEFT;
    return PAGES_UNKNOWN;
}

/* A commit that gives a file more size or space must write more than its data. A copy-on-write
 * filesystem may pack both into one block, and a journal that we did not find hides the rest. */
static bool leaves_out_metadata(const struct wp_evidence *evidence,
                                const struct wp_sync_evidence *seen)
{
    if (evidence->system.copy_on_write || evidence->stack.guessed || evidence->stack.partial)
        return false;
    for (const struct wp_round *round = seen->round; round < seen->round + seen->rounds; round++)
        if (round->grown_data > 0 && round->commit.bytes == round->grown_data)
            return true;
    return false;
}

/* NULL unless no sync of any kind can work here. */
static const char *why_all_fake(const struct wp_evidence *evidence)
{
    for (unsigned i = 0; i < evidence->stack.count; i++)
        if (evidence->stack.devices[i].cache == WP_CACHE_MEMORY)
            return "the filesystem lives in memory, in whole or in part";
    if (evidence->mount.in_memory)
        return "the filesystem lives in memory";
    return evidence->mount.is_volatile ? "the overlay is mounted volatile" : NULL;
}

/* NULL if nothing shows the method to be fake. */
static const char *why_fake(const struct wp_record *record, const struct wp_sync_evidence *seen,
                            int method, const struct wp_flush_finding *flush)
{
    const struct wp_evidence *evidence = &record->evidence;
    enum page_finding pages = find_pages(evidence, seen, flush);

    if (why_all_fake(evidence) != NULL)
        return why_all_fake(evidence);
    if (seen->data_lost)
        return "what was written did not read back";
    /* A direct write leaves no page behind whatever the sync does. */
    if (seen->stub && flush->value != WALPROBE_FLUSH_SEEN &&
        (pages != PAGES_LEFT || wp_is_direct(record, seen)))
        return wp_method_is(WALPROBE_CHOICE_SYNC, method, WP_BY_FLAG)
                   ? "open drops the flag, as under eatmydata"
                   : "the call is a stub that succeeds on anything, as under eatmydata";
    if (evidence->stack.on_zfs && find_zfs_commits(seen, flush) == PAGES_STAYED)
        return "ZFS does not commit its intent log, as with sync=disabled";
    if (pages == PAGES_STAYED)
        return "it returns with the data still in the page cache";
    if (flush->value == WALPROBE_FLUSH_MISSING)
        return flush->why;
    if (leaves_out_metadata(evidence, seen))
        return "it syncs the data of a growing file, but not its new size or space";
    if (record->platform.has[WP_HAS_FULL_FSYNC] && !evidence->mount.remote &&
        method != WALPROBE_SYNC_FSYNC_WRITETHROUGH)
        return "only F_FULLFSYNC flushes the drive here";
    return NULL;
}

/* NULL if the evidence is enough to call a method that is not fake real. */
static const char *why_unverified(const struct wp_evidence *evidence,
                                  const struct wp_sync_evidence *seen,
                                  const struct wp_flush_finding *flush)
{
    if (evidence->mount.remote || evidence->stack.on_server)
        return "what the server behind this mount does with a sync cannot be seen";
    if (find_pages(evidence, seen, flush) == PAGES_UNKNOWN)
        return evidence->stack.on_zfs
                   ? "the disks of this ZFS pool could not be told from other programs' work"
                   : "nothing here tells a synced page from an unsynced one";
    if (seen->stub && flush->value != WALPROBE_FLUSH_SEEN)
        return "the data left the page cache, but something stands in for the system call";
    return evidence->stack.silent
               ? "the data left the page cache, but no disk of this machine took it"
               : NULL;
}

static void describe_sync_evidence(const struct wp_sync_evidence *seen,
                                   const struct wp_flush_finding *flush, struct wp_verdict *verdict)
{
    WP_SET(verdict->evidence, "%u commits; stub: %s; read back: %s", seen->rounds,
           seen->stub ? "yes" : "no", seen->data_lost ? "no" : "yes");
    if (seen->charging)
        WP_ADD(verdict->evidence,
               "; pages dirtied anew after %u of %u (still dirty in %u controls)",
               seen->charge.cleaned, seen->charge.rounds, seen->charge.controls);
    if (seen->cache.rounds > 0)
        WP_ADD(verdict->evidence, "; cache clean after %u of %u (dirty in %u controls)",
               seen->cache.cleaned, seen->cache.rounds, seen->cache.controls);
    if (flush->counted > 0)
        WP_ADD(verdict->evidence,
               "; disk wrote in %u and flushed in %u of %u (%u and %u in %u idle)", flush->wrote,
               flush->flushed, flush->counted, flush->idle_wrote, flush->idle_flushed, flush->idle);
}

void wp_judge_sync(const struct wp_record *record, const struct wp_sync_evidence *seen, int method,
                   struct wp_verdict *verdict)
{
    const struct wp_flush_finding flush = wp_find_flush(record, seen, method);
    const int *flags = record->platform.flags;
    const char *why;

    verdict->flush = WALPROBE_FLUSH_UNOBSERVED;
    if (!wp_judge_attempt(record, &seen->attempt, verdict))
        return;
    describe_sync_evidence(seen, &flush, verdict);
    if ((why = why_fake(record, seen, method, &flush)) != NULL) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE, "%s", why);
        if (flush.value == WALPROBE_FLUSH_MISSING || flush.bare > 0)
            verdict->flush = WALPROBE_FLUSH_MISSING;
    } else if (seen->timed_error != 0) {
        wp_judge_attempt(record, &(struct wp_attempt){true, seen->timed_error, true}, verdict);
    } else if ((why = why_unverified(&record->evidence, seen, &flush)) != NULL) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED, "%s", why);
    } else if (method == WALPROBE_SYNC_OPEN_DATASYNC &&
               (flags[WP_O_DSYNC] == flags[WP_O_SYNC] || seen->full_sync)) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_EMULATED, "it syncs, but O_DSYNC is only O_SYNC");
        verdict->flush = flush.value;
    } else {
        wp_verdict_set(verdict, WALPROBE_VERDICT_REAL, "the data left the page cache%s %s",
                       flush.value == WALPROBE_FLUSH_UNOBSERVED ? ", but" : " and", flush.why);
        verdict->flush = flush.value;
    }
}

/* Its few rounds show that the disks react to it; that their flushes are ours is taken from FULL,
 * the verdict on the same call for a file. */
void wp_judge_directory_sync(const struct wp_record *record, const struct wp_verdict *full,
                             struct wp_verdict *verdict)
{
    const struct wp_evidence *evidence = &record->evidence;
    const struct wp_flush_finding flush = wp_find_flush(record, &evidence->directory, 0);

    if (!wp_judge_attempt(record, &evidence->directory.attempt, verdict))
        return;
    if (full->value == WALPROBE_VERDICT_FAKE && flush.wrote < evidence->directory.rounds)
        wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE, "%s", full->reason);
    else if (flush.value == WALPROBE_FLUSH_MISSING || why_all_fake(evidence) != NULL)
        wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE, "%s",
                       flush.value == WALPROBE_FLUSH_MISSING ? flush.why : full->reason);
    else if (wp_is_flush_confirmed(full) && flush.counted > 0 && flush.wrote == 0 &&
             !evidence->stack.guessed)
        wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE, "it succeeds, but the disk is not written");
    else if (wp_does_sync(full) && flush.wrote == evidence->directory.rounds && flush.exposed == 0)
        wp_verdict_set(verdict, WALPROBE_VERDICT_REAL, "the disk took each new directory entry");
    else
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED,
                       "it succeeds, but what it does cannot be seen");
}
