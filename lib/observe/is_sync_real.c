/* Does a sync method make data durable? Weighs the evidence; what was seen to happen counts for
 * more than what a call or an option claims. */
#include "observe.h"
#include "../method/method.h"

enum page_finding { PAGES_UNKNOWN, PAGES_LEFT, PAGES_STAYED };

/* A signal counts only if its control showed an unsynced page as dirty. */
static enum page_finding find_pages(const struct wp_session *session,
                                    const struct wp_sync_evidence *evidence)
{
    bool by_charge = evidence->charging && evidence->charge_controls > 0;
    bool by_cache = evidence->cache_controls > 0;

    if ((by_charge && evidence->charge_cleaned < evidence->charge_rounds) ||
        (by_cache && evidence->cache_cleaned < evidence->cache_rounds))
        return PAGES_STAYED;
    if ((by_charge && evidence->charge_rounds == evidence->rounds) ||
        (by_cache && evidence->cache_rounds == evidence->rounds))
        return PAGES_LEFT;
    /* No page stays dirty under "mount -o sync", nor under data=journal on older kernels, where any
     * journal commit carries the data. There the disk's writes tell, against the idle spells. */
    if ((evidence->charge_cleaned == evidence->rounds || session->place.journals_data) &&
        evidence->device_wrote == evidence->rounds && evidence->idle_rounds == evidence->rounds &&
        2 * evidence->idle_wrote < evidence->rounds)
        return PAGES_LEFT;
    return PAGES_UNKNOWN;
}

/* Other programs can only add to the device's counters, so a commit during which one stood still
 * is proof, provided that they are the counters of our own device. */
static int find_flush(const struct wp_session *session, const struct wp_sync_evidence *evidence,
                      int method)
{
    const struct wp_device *device = &session->device;
    bool always_wrote = evidence->device_wrote == evidence->rounds;

    if (evidence->device_wrote > 0 && evidence->device_wrote < evidence->device_rounds &&
        device->counts_flushes && !device->stacked)
        return WALPROBE_FLUSH_MISSING;
    if (device->write_through)
        return always_wrote ? WALPROBE_FLUSH_NOT_NEEDED : WALPROBE_FLUSH_UNOBSERVED;
    if (session->place.no_barrier)
        return WALPROBE_FLUSH_MISSING;
    if (!always_wrote)
        return WALPROBE_FLUSH_UNOBSERVED;
    if (wp_flush_is_ours(evidence))
        return WALPROBE_FLUSH_SEEN;
    if (wp_may_use_fua(session->report, method))
        return WALPROBE_FLUSH_NOT_NEEDED;
    if (session->report->system.write_cache[0] != '\0' &&
        evidence->flushed < evidence->flush_rounds)
        return WALPROBE_FLUSH_MISSING;
    return WALPROBE_FLUSH_UNOBSERVED;
}

/* NULL if nothing shows the method to be fake. */
static const char *why_fake(const struct wp_session *session,
                            const struct wp_sync_evidence *evidence, bool by_open_flag, int flush)
{
    enum page_finding pages = find_pages(session, evidence);

    if (session->place.in_memory)
        return "the filesystem lives in memory";
    if (session->place.is_volatile)
        return "the overlay is mounted volatile";
    if (evidence->data_lost)
        return "what was written did not read back";
    /* A direct write leaves no page behind whatever the sync does. */
    if (evidence->stub && flush != WALPROBE_FLUSH_SEEN &&
        (pages != PAGES_LEFT || session->settings->direct))
        return by_open_flag ? "open drops the flag, as under eatmydata"
                            : "the call is a stub that succeeds on anything, as under eatmydata";
    if (pages == PAGES_STAYED)
        return "it returns with the data still in the page cache";
    if (flush != WALPROBE_FLUSH_MISSING)
        return NULL;
    if (session->place.no_barrier)
        return "the filesystem is mounted without barriers, so the disk's cache is never flushed";
    return evidence->device_wrote < evidence->device_rounds
               ? "it returns before the disk has the data"
               : "it leaves the data in the disk's write cache";
}

static const char *flush_in_words(const struct wp_session *session,
                                  const struct wp_sync_evidence *evidence, int flush)
{
    if (flush == WALPROBE_FLUSH_SEEN)
        return "the disk flushed at every commit";
    if (flush == WALPROBE_FLUSH_NOT_NEEDED)
        return session->device.write_through ? "the disk has no write cache"
                                             : "the disk takes such writes past its cache (FUA)";
    if (session->report->system.device[0] == '\0')
        return "the disk could not be found to count its flushes";
    if (evidence->idle_flushed > 0)
        return "other programs' flushes hide ours";
    return evidence->flushed == evidence->rounds
               ? "too few commits were timed to be sure of the flush"
               : "the disk's flushes could not be counted";
}

static void weigh_sync(const struct wp_session *session, const struct wp_sync_evidence *evidence,
                       int method, struct wp_verdict *verdict)
{
    const struct wp_traits *traits = &session->os->traits;
    bool by_open_flag = wp_sync_open_flags(session->os, method) != 0;
    int flush = find_flush(session, evidence, method);
    const char *fake = why_fake(session, evidence, by_open_flag, flush);

    if (fake != NULL) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE, "%s", fake);
        if (flush == WALPROBE_FLUSH_MISSING ||
            (evidence->flushed < evidence->flush_rounds && !session->device.write_through))
            verdict->flush = WALPROBE_FLUSH_MISSING;
    } else if (session->place.remote) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED,
                       "what the server behind this %s mount does with a sync cannot be seen",
                       session->report->system.filesystem);
    } else if (traits->has_full_fsync && method != WALPROBE_SYNC_FSYNC_WRITETHROUGH) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE, "only F_FULLFSYNC flushes the drive here");
        verdict->flush = WALPROBE_FLUSH_MISSING;
    } else if (find_pages(session, evidence) == PAGES_UNKNOWN) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED,
                       "nothing here tells a synced page from an unsynced one");
    } else if (evidence->stub && flush != WALPROBE_FLUSH_SEEN) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED,
                       "the data left the page cache, but something stands in for the system call");
    } else if (method == WALPROBE_SYNC_OPEN_DATASYNC &&
               (traits->o_dsync == traits->o_sync || evidence->full_sync)) {
        wp_verdict_set(verdict, WALPROBE_VERDICT_EMULATED, "it syncs, but O_DSYNC is only O_SYNC");
        verdict->flush = flush;
    } else {
        wp_verdict_set(verdict, WALPROBE_VERDICT_REAL, "the data left the page cache%s %s",
                       flush == WALPROBE_FLUSH_UNOBSERVED ? ", but" : " and",
                       flush_in_words(session, evidence, flush));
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
               seen->charge_cleaned, seen->charge_rounds, seen->charge_controls);
    if (seen->cache_rounds > 0)
        WP_ADD(verdict->evidence, "; cache clean after %u of %u (dirty in %u controls)",
               seen->cache_cleaned, seen->cache_rounds, seen->cache_controls);
    if (seen->device_rounds > 0)
        WP_ADD(verdict->evidence,
               "; disk wrote in %u and flushed in %u of %u (%u and %u in %u idle)",
               seen->device_wrote, seen->flushed, seen->device_rounds, seen->idle_wrote,
               seen->idle_flushed, seen->idle_rounds);
}

void wp_verdict_from_error(struct wp_verdict *verdict, int error, bool refusable)
{
    if (refusable && wp_error_is_refusal(error))
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNSUPPORTED, "refused: %s", wp_error_text(error));
    else
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED, "could not be tested: %s",
                       wp_error_text(error));
}

void wp_is_sync_real(struct wp_session *session, int method, bool second_descriptor,
                     int64_t deadline, struct wp_verdict *verdict)
{
    struct wp_sync_evidence evidence;
    int result = wp_what_does_sync_do(session, method, second_descriptor, deadline, &evidence);

    verdict->flush = WALPROBE_FLUSH_UNOBSERVED;
    if (result < 0) {
        wp_verdict_from_error(verdict, result, evidence.call_failed && evidence.rounds == 0);
    } else {
        weigh_sync(session, &evidence, method, verdict);
        describe_sync_evidence(&evidence, verdict);
        wp_note_idle_spells(session, evidence.idle_rounds,
                            WP_MAX(evidence.idle_wrote, evidence.idle_flushed));
    }
    session->report->probed |= result == 0 || verdict->value == WALPROBE_VERDICT_UNSUPPORTED;
}
