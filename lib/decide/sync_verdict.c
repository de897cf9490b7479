/* Does a sync method make data durable? Weighs the evidence; what was seen to happen counts for
 * more than what a call or an option claims. */
#include "decide.h"

enum {
    /* Other programs' flushes land in all of 6 commits and none of 6 idle periods less than once
     * in 4000 runs, whatever their rate. Each flush in an idle period costs further rounds. */
    ROUNDS_TO_SEE_FLUSH = 6,
    ROUNDS_PER_STRAY_FLUSH = 5,
    MAX_STRAY_FLUSHES = 2
};

/* Could more rounds rule out other programs' flushes? */
static bool flush_may_be_ours(const struct wp_sync_evidence *evidence)
{
    return evidence->flushed == evidence->rounds && evidence->idle_rounds == evidence->rounds &&
           evidence->idle_flushed <= MAX_STRAY_FLUSHES;
}

static bool flush_is_ours(const struct wp_sync_evidence *evidence)
{
    return flush_may_be_ours(evidence) &&
           evidence->rounds >=
               ROUNDS_TO_SEE_FLUSH + ROUNDS_PER_STRAY_FLUSH * evidence->idle_flushed;
}

bool wp_wants_round(const struct wp_sync_evidence *evidence)
{
    return evidence->rounds < ROUNDS_TO_SEE_FLUSH ||
           (flush_may_be_ours(evidence) && !flush_is_ours(evidence));
}

enum page_finding { PAGES_UNKNOWN, PAGES_LEFT, PAGES_STAYED };

/* A signal counts only if its control showed an unsynced page as dirty. */
static enum page_finding find_pages(const struct wp_record *record,
                                    const struct wp_sync_evidence *evidence)
{
    bool by_charge = evidence->charging && evidence->charge.controls > 0;
    bool by_cache = evidence->cache.controls > 0;

    if ((by_charge && evidence->charge.cleaned < evidence->charge.rounds) ||
        (by_cache && evidence->cache.cleaned < evidence->cache.rounds))
        return PAGES_STAYED;
    if ((by_charge && evidence->charge.rounds == evidence->rounds) ||
        (by_cache && evidence->cache.rounds == evidence->rounds))
        return PAGES_LEFT;
    /* No page stays dirty under "mount -o sync", nor under data=journal on older kernels, where any
     * journal commit carries the data. There the disk's writes tell, against the idle periods. */
    if ((evidence->charge.cleaned == evidence->rounds || record->evidence.mount.journals_data) &&
        evidence->device_wrote == evidence->rounds && evidence->idle_rounds == evidence->rounds &&
        2 * evidence->idle_wrote < evidence->rounds)
        return PAGES_LEFT;
    return PAGES_UNKNOWN;
}

/* Other programs can only add to the device's counters, so a commit during which one stood still
 * is proof, provided that they are the counters of our own device. */
static int find_flush(const struct wp_record *record, const struct wp_sync_evidence *evidence,
                      int method)
{
    const struct wp_device *device = &record->evidence.device;
    bool always_wrote = evidence->device_wrote == evidence->rounds;

    if (evidence->device_wrote > 0 && evidence->device_wrote < evidence->device_rounds &&
        device->counts_flushes && !device->stacked)
        return WALPROBE_FLUSH_MISSING;
    if (device->write_through)
        return always_wrote ? WALPROBE_FLUSH_NOT_NEEDED : WALPROBE_FLUSH_UNOBSERVED;
    if (record->evidence.mount.no_barrier)
        return WALPROBE_FLUSH_MISSING;
    if (!always_wrote)
        return WALPROBE_FLUSH_UNOBSERVED;
    if (flush_is_ours(evidence) && !evidence->timed_without_flush)
        return WALPROBE_FLUSH_SEEN;
    if (wp_method_is(WALPROBE_CHOICE_SYNC, method, WP_BY_FLAG) && record->settings.direct &&
        !record->evidence.system.direct_ignored && record->evidence.system.fua)
        return WALPROBE_FLUSH_NOT_NEEDED;
    if (flush_is_ours(evidence))
        return WALPROBE_FLUSH_MISSING;
    if (record->evidence.system.write_cache[0] != '\0' &&
        evidence->flushed < evidence->flush_rounds)
        return WALPROBE_FLUSH_MISSING;
    return WALPROBE_FLUSH_UNOBSERVED;
}

/* NULL if nothing shows the method to be fake. */
static const char *why_fake(const struct wp_record *record, const struct wp_sync_evidence *evidence,
                            bool by_open_flag, int flush)
{
    enum page_finding pages = find_pages(record, evidence);

    if (record->evidence.mount.in_memory)
        return "the filesystem lives in memory";
    if (record->evidence.mount.is_volatile)
        return "the overlay is mounted volatile";
    if (evidence->data_lost)
        return "what was written did not read back";
    /* A direct write leaves no page behind whatever the sync does. */
    if (evidence->stub && flush != WALPROBE_FLUSH_SEEN &&
        (pages != PAGES_LEFT || record->settings.direct))
        return by_open_flag ? "open drops the flag, as under eatmydata"
                            : "the call is a stub that succeeds on anything, as under eatmydata";
    if (pages == PAGES_STAYED)
        return "it returns with the data still in the page cache";
    if (flush != WALPROBE_FLUSH_MISSING)
        return NULL;
    if (record->evidence.mount.no_barrier)
        return "the filesystem is mounted without barriers, so the disk's cache is never flushed";
    if (flush_is_ours(evidence))
        return "some commits return without the disk's cache being flushed";
    return evidence->device_wrote < evidence->device_rounds
               ? "it returns before the disk has the data"
               : "it leaves the data in the disk's write cache";
}

static const char *flush_in_words(const struct wp_record *record,
                                  const struct wp_sync_evidence *evidence, int flush)
{
    if (flush == WALPROBE_FLUSH_SEEN)
        return "the disk flushed at every commit";
    if (flush == WALPROBE_FLUSH_NOT_NEEDED)
        return record->evidence.device.write_through
                   ? "the disk has no write cache"
                   : "the disk takes such writes past its cache (FUA)";
    if (record->evidence.system.device[0] == '\0')
        return "the disk could not be found to count its flushes";
    if (evidence->idle_flushed > 0)
        return "other programs' flushes hide ours";
    return evidence->flushed == evidence->rounds
               ? "too few commits were timed to be sure of the flush"
               : "the disk's flushes could not be counted";
}

static void weigh_sync(const struct wp_record *record, const struct wp_sync_evidence *evidence,
                       int method, struct wp_verdict *verdict)
{
    const struct wp_platform *platform = &record->platform;
    bool by_open_flag = wp_method_is(WALPROBE_CHOICE_SYNC, method, WP_BY_FLAG);
    int flush = find_flush(record, evidence, method);
    const char *fake = why_fake(record, evidence, by_open_flag, flush);

    if (fake != NULL) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE, "%s", fake);
        if (flush == WALPROBE_FLUSH_MISSING ||
            (evidence->flushed < evidence->flush_rounds && !record->evidence.device.write_through))
            verdict->flush = WALPROBE_FLUSH_MISSING;
    } else if (record->evidence.mount.remote) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED,
                       "what the server behind this %s mount does with a sync cannot be seen",
                       record->evidence.system.filesystem);
    } else if (platform->has[WP_HAS_FULL_FSYNC] && method != WALPROBE_SYNC_FSYNC_WRITETHROUGH) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE, "only F_FULLFSYNC flushes the drive here");
        verdict->flush = WALPROBE_FLUSH_MISSING;
    } else if (find_pages(record, evidence) == PAGES_UNKNOWN) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED,
                       "nothing here tells a synced page from an unsynced one");
    } else if (evidence->stub && flush != WALPROBE_FLUSH_SEEN) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED,
                       "the data left the page cache, but something stands in for the system call");
    } else if (method == WALPROBE_SYNC_OPEN_DATASYNC &&
               (platform->flags[WP_O_DSYNC] == platform->flags[WP_O_SYNC] || evidence->full_sync)) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_EMULATED, "it syncs, but O_DSYNC is only O_SYNC");
        verdict->flush = flush;
    } else {
        wp_verdict_set(verdict, WALPROBE_VERDICT_REAL, "the data left the page cache%s %s",
                       flush == WALPROBE_FLUSH_UNOBSERVED ? ", but" : " and",
                       flush_in_words(record, evidence, flush));
        verdict->flush = flush;
    }
}

static void describe_sync_evidence(const struct wp_sync_evidence *seen, struct wp_verdict *verdict)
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
    if (seen->device_rounds > 0)
        WP_ADD(verdict->evidence,
               "; disk wrote in %u and flushed in %u of %u (%u and %u in %u idle)",
               seen->device_wrote, seen->flushed, seen->device_rounds, seen->idle_wrote,
               seen->idle_flushed, seen->idle_rounds);
}

void wp_judge_sync(const struct wp_record *record, const struct wp_sync_evidence *seen, int method,
                   struct wp_verdict *verdict)
{
    verdict->flush = WALPROBE_FLUSH_UNOBSERVED;
    if (!wp_judge_attempt(record, &seen->attempt, verdict))
        return;
    if (seen->timed_error != 0)
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED, "it failed while it was timed: %s",
                       WP_ERROR_TEXT(seen->timed_error));
    else
        weigh_sync(record, seen, method, verdict);
    describe_sync_evidence(seen, verdict);
}
