/* What the reader must be told besides the choices. */
#include "decide.h"

/* One turn of the fastest platter made, 15,000 rpm. */
#define QUICKEST_ROTATION_US 4000.0

static void warn_of_default_sync(struct wp_report *report)
{
    int method = report->settings.preferences[WALPROBE_CHOICE_SYNC].default_method;
    const struct wp_verdict *verdict = &report->verdicts[method];
    const char *filesystem = report->system.filesystem;
    int sound = wp_sound_sync_method(report);
    char advice[WP_LINE_MAX] = "It stays the default. ";

    if (sound != 0 && report->choices[WALPROBE_CHOICE_SYNC].value != method)
        WP_SET(advice, "%s is used instead.", wp_chosen_name(report, WALPROBE_CHOICE_SYNC));
    else if (sound != 0 && wp_does_sync(&report->verdicts[sound]))
        WP_ADD(advice, "%s works here.", wp_check_name(sound));
    else if (verdict->value == WALPROBE_VERDICT_FAKE)
        WP_ADD(advice,
               "Probe a directory on the server's own storage, with nothing that disables syncs.");
    else if (verdict->untested)
        WP_ADD(advice, "Remove the cause, or probe another directory on the server's storage.");
    else
        WP_SET(advice, "It stays the default.");
    wp_remark(&report->warnings, "%s is %s here%s%s%s: %s. %s", wp_check_name(method),
              wp_word(WP_VERDICTS, verdict->value), filesystem[0] != '\0' ? " (" : "", filesystem,
              filesystem[0] != '\0' ? ")" : "", verdict->reason, advice);
}

/* What the choices do not show, though it may cost the host its data or its disk. */
static void warn_of_place(struct wp_report *report)
{
    for (int check = 1; check < WP_CHECKS_END; check++)
        if (report->verdicts[check].cause.why == WP_CALL_FAILS &&
            !wp_default_sync_verdict(report)->untested)
            wp_remark(&report->warnings, "%s fails here, with room to spare: %s.%s",
                      wp_check_name(check), report->verdicts[check].error,
                      check != WP_DIRECTORY_SYNC ? " It is not chosen while another method works."
                                                 : "");
    if (report->verdicts[WP_DIRECTORY_SYNC].value == WALPROBE_VERDICT_UNSUPPORTED &&
        report->verdicts[WP_FSYNC].value != WALPROBE_VERDICT_UNSUPPORTED)
        wp_remark(&report->warnings,
                  "directories cannot be synced here, so a new file may not outlast a crash.");
    if (report->system.copy_on_write)
        wp_remark(&report->notes,
                  "This filesystem is copy-on-write. Zeros reserve no space for later commits, so "
                  "a full disk can still fail one; and a preallocated file can keep all its space "
                  "after it is cut short.");
}

static void warn_of_pins(struct wp_report *report)
{
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        int pinned = report->settings.preferences[choice].pinned;

        if (pinned != 0 && wp_verdict_on(report, choice, pinned)->value == WALPROBE_VERDICT_FAKE)
            wp_remark(&report->warnings, "the pinned %s %s is fake here: %s.",
                      wp_choice(choice)->name, wp_chosen_name(report, choice),
                      wp_verdict_on(report, choice, pinned)->reason);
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

    if (sync->origin == WALPROBE_ORIGIN_MEASURED &&
        wp_method_is(WALPROBE_CHOICE_SYNC, sync->value, WP_BY_FLAG) &&
        !wp_method_is(WALPROBE_CHOICE_SYNC,
                      report->settings.preferences[WALPROBE_CHOICE_SYNC].default_method,
                      WP_BY_FLAG) &&
        report->settings.workload == WP_ANY_WORKLOAD)
        wp_remark(&report->notes,
                  "%s syncs every write, and was not timed on long loads. For a server that mostly "
                  "loads data, name the bulk workload.",
                  wp_chosen_name(report, WALPROBE_CHOICE_SYNC));
}

void wp_add_remarks(const struct wp_record *record, struct wp_report *report)
{
    int discredited = wp_discredited_winner(record, report);

    if (!wp_does_sync(wp_default_sync_verdict(report)))
        warn_of_default_sync(report);
    else if (discredited != 0)
        wp_remark(&report->warnings, "%s won its race but is %s: %s. The default is kept.",
                  wp_check_name(discredited),
                  wp_word(WP_VERDICTS, report->verdicts[discredited].value),
                  report->verdicts[discredited].reason);
    else if (record->abandoned)
        wp_remark(&report->warnings, "the run did not finish: %s.", record->left_because);
    warn_of_pins(report);
    warn_of_place(report);
    if (report->settings.direct && report->system.direct_ignored)
        wp_remark(&report->warnings, "O_DIRECT is accepted but ignored here, so nothing was timed: "
                                     "the figures would be those of buffered writes.");
    if (report->system.busy && report->timing_count > 0)
        wp_remark(&report->notes,
                  "Other programs were using the disk, and the figures include their work.");
    note_impossible_rate(report);
    note_cost_to_loads(report);
}
