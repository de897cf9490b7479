/* What the reader must be told besides the choices. */
#include "policy.h"

/* One turn of the fastest platter made, 15,000 rpm. */
#define QUICKEST_ROTATION_US 4000.0

static void warn_of_default_sync(struct wp_report *report)
{
    int method = report->settings.wishes[WALPROBE_CHOICE_SYNC].fallback;
    const struct wp_verdict *verdict = wp_sync_verdict(report, method);
    const char *filesystem = report->system.filesystem;

    wp_remark(
        &report->warnings, "%s is %s here%s%s%s: %s. Every choice keeps its default. %s",
        wp_method(WALPROBE_CHOICE_SYNC, method)->name, wp_word(WP_VERDICTS, verdict->value),
        filesystem[0] != '\0' ? " (" : "", filesystem, filesystem[0] != '\0' ? ")" : "",
        verdict->reason,
        verdict->value == WALPROBE_VERDICT_FAKE
            ? "Probe a directory on the server's own storage, with nothing that disables syncs."
            : "Remove the cause, or probe another directory on the server's storage.");
}

/* A winner can lose its verdict in a later race, which then was timed with it. */
static bool withdraw_winner(struct wp_report *report)
{
    const struct wp_decision *sync = &report->choices[WALPROBE_CHOICE_SYNC];
    const struct wp_verdict *verdict;

    if (sync->origin != WALPROBE_ORIGIN_MEASURED ||
        wp_does_sync(verdict = wp_sync_verdict(report, sync->value)))
        return false;
    wp_remark(&report->warnings, "%s won its race but is %s: %s. The default is kept.",
              wp_chosen_name(report, WALPROBE_CHOICE_SYNC), wp_word(WP_VERDICTS, verdict->value),
              verdict->reason);
    report->choices[WALPROBE_CHOICE_SYNC].value = report->choices[WALPROBE_CHOICE_PREALLOC].value =
        0;
    return true;
}

static void warn_of_pins(struct wp_report *report)
{
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        const struct wp_method *method = wp_method(choice, report->settings.wishes[choice].pinned);

        if (method != NULL && method->subject != WP_NO_SUBJECT &&
            report->verdicts[method->subject].value == WALPROBE_VERDICT_FAKE)
            wp_remark(&report->warnings, "the pinned %s %s is fake here: %s.",
                      wp_choice_info(choice)->name, method->name,
                      report->verdicts[method->subject].reason);
    }
}

static void note_impossible_rate(struct wp_report *report)
{
    const struct wp_timing *timing = wp_find_timing(
        report, WALPROBE_CHOICE_SYNC, report->choices[WALPROBE_CHOICE_SYNC].value, WP_COMMIT);

    if (report->system.rotational && timing != NULL && timing->p50_us < QUICKEST_ROTATION_US / 2)
        wp_remark(&report->notes,
                  "%s says that it rotates, yet commits in %s, faster than a platter turns: it is "
                  "virtual, has a protected cache, or ignores flushes.",
                  report->system.device, WP_DURATION(timing->p50_us));
}

/* Only --workload=bulk races the long loads, on which such a winner can fall far behind. */
static void note_cost_to_loads(struct wp_report *report)
{
    const struct wp_decision *sync = &report->choices[WALPROBE_CHOICE_SYNC];

    if (sync->origin == WALPROBE_ORIGIN_MEASURED && wp_is_open_flag(sync->value) &&
        !wp_is_open_flag(report->settings.wishes[WALPROBE_CHOICE_SYNC].fallback) &&
        report->settings.workload == WP_ANY_WORKLOAD)
        wp_remark(&report->notes,
                  "%s syncs every write, and was not timed on long loads. For a server that mostly "
                  "loads data, name the bulk workload.",
                  wp_chosen_name(report, WALPROBE_CHOICE_SYNC));
}

static void name_lowest_layer(struct wp_report *report)
{
    const char *layer = "system call";

    for (int method = 1; method <= WP_MAX_METHODS; method++) {
        const struct wp_verdict *verdict = wp_sync_verdict(report, method);

        if (verdict->flush == WALPROBE_FLUSH_SEEN || verdict->flush == WALPROBE_FLUSH_NOT_NEEDED) {
            layer = "block device";
            break;
        }
        if (verdict->value == WALPROBE_VERDICT_REAL)
            layer = "page cache";
    }
    WP_SET(report->system.lowest_layer, "%s", report->probed ? layer : "");
}

void wp_conclude(struct wp_report *report, const char *why)
{
    wp_report_give_up(report, why);
    if (!wp_may_measure(report)) {
        memset(report->choices, 0, sizeof report->choices);
        why = "the default sync method was not shown to be real";
        warn_of_default_sync(report);
    } else if (withdraw_winner(report)) {
        why = "the fastest sync method turned out not to be real";
    }
    wp_keep_defaults(report, why);
    warn_of_pins(report);
    if (report->system.direct_ignored)
        wp_remark(&report->warnings, "O_DIRECT is accepted but ignored here, so nothing was timed: "
                                     "the figures would be those of buffered writes.");
    name_lowest_layer(report);
    if (report->system.busy && report->timing_count > 0)
        wp_remark(&report->notes,
                  "Other programs were using the disk, and the figures include their work.");
    note_impossible_rate(report);
    note_cost_to_loads(report);
}
