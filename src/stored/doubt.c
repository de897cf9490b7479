/* Releases before 0.3.0 called a sync real once its data had left the page cache, even if its flush
 * was out of sight. Such a verdict opens as unverified, and so does all that rested on it. */
#include "stored.h"

/* False if VERDICT stands. */
static bool doubt_sync(struct wp_verdict *verdict)
{
    if (!wp_does_sync(verdict) || verdict->flush == WALPROBE_FLUSH_SEEN ||
        verdict->flush == WALPROBE_FLUSH_NOT_NEEDED)
        return false;
    WP_SET(verdict->reason,
           "the stored report says %s, but its run did not see the disk flushed; probe again with "
           "this release",
           wp_word(WP_VERDICTS, verdict->value));
    verdict->value = WALPROBE_VERDICT_UNVERIFIED;
    return true;
}

static void doubt_dependant(struct wp_verdict *verdict, int sync_method)
{
    if (!wp_does_sync(verdict))
        return;
    verdict->value = WALPROBE_VERDICT_UNVERIFIED;
    WP_SET(verdict->reason,
           "it rested on %s, whose flush the stored run did not see; probe again with this release",
           wp_check_name(sync_method));
}

/* A race with unverified syncs changes no default. A default that is unsound still gives way. */
static void doubt_race(struct wp_report *report, int choice)
{
    struct wp_decision *decision = &report->choices[choice];
    int default_method = report->settings.preferences[choice].default_method;

    if (decision->origin != WALPROBE_ORIGIN_MEASURED ||
        wp_is_unsound(wp_verdict_on(report, choice, default_method)))
        return;
    WP_SET(decision->reason,
           "the syncs are unverified, so timing changes nothing; the stored report chose %s",
           wp_chosen_name(report, choice));
    decision->value = default_method;
    decision->origin = WALPROBE_ORIGIN_DEFAULT;
}

/* The method with which directories and second descriptors were synced. */
static int full_sync_method(const struct wp_report *report)
{
    const struct wp_verdict *writethrough = &report->verdicts[WALPROBE_SYNC_FSYNC_WRITETHROUGH];

    if (writethrough->omitted || writethrough->value == WALPROBE_VERDICT_UNSUPPORTED)
        return WALPROBE_SYNC_FSYNC;
    return WALPROBE_SYNC_FSYNC_WRITETHROUGH;
}

void stored_doubt_unseen_flushes(struct wp_report *report)
{
    int chosen = report->choices[WALPROBE_CHOICE_SYNC].value;
    int full = full_sync_method(report);
    bool doubted[WP_SYNC_METHODS + 1] = {false};

    for (int method = 1; method <= WP_SYNC_METHODS; method++)
        doubted[method] = doubt_sync(&report->verdicts[method]);
    doubt_sync(&report->second_descriptor);
    for (unsigned i = 0; i < report->timing_count; i++) {
        struct wp_timing *timing = &report->timings[i];

        timing->unverified |= doubted[wp_timed_sync_method(report, timing)];
    }
    if (doubted[full]) {
        doubt_dependant(&report->verdicts[WP_DIRECTORY_SYNC], full);
        doubt_dependant(&report->second_descriptor, full);
        doubt_race(report, WALPROBE_CHOICE_TREE_SYNC);
    }
    if (!doubted[chosen])
        return;
    doubt_race(report, WALPROBE_CHOICE_SYNC);
    doubt_race(report, WALPROBE_CHOICE_PREALLOC);
    doubt_race(report, WALPROBE_CHOICE_WRITE);
    wp_remark(&report->warnings, "%s is unverified: %s.", wp_check_name(chosen),
              report->verdicts[chosen].reason);
}
