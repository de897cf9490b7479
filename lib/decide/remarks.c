/* What the reader must be told besides the choices. */
#include "decide.h"

/* One turn of the fastest platter made, 15,000 rpm. */
#define QUICKEST_ROTATION_US 4000.0

static void remark(struct wp_remarks *remarks, struct wp_reason cause)
{
    if (remarks->count < WP_MAX_REMARKS)
        remarks->causes[remarks->count++] = cause;
}

static void remark_if(bool holds, struct wp_remarks *remarks, enum wp_why why)
{
    if (holds)
        remark(remarks, (struct wp_reason){.why = why});
}

static struct wp_reason doubt_default_sync(const struct wp_report *report)
{
    int usual = report->settings.preferences[WALPROBE_CHOICE_SYNC].default_method;
    int chosen = report->choices[WALPROBE_CHOICE_SYNC].value;
    int sound = wp_sound_sync_method(report);
    struct wp_reason cause = {WP_DEFAULT_DOUBTED, .check = usual, .choice = WALPROBE_CHOICE_SYNC,
                              .method = chosen != usual ? chosen : sound};

    if (sound != 0 && chosen != usual)
        cause.why = WP_DEFAULT_REPLACED;
    else if (sound != 0 && wp_does_sync(&report->verdicts[sound]))
        cause.why = WP_ANOTHER_WORKS;
    else if (report->verdicts[usual].value == WALPROBE_VERDICT_FAKE)
        cause.why = WP_NONE_WORKS;
    else if (report->verdicts[usual].untested)
        cause.why = WP_DEFAULT_UNTESTED;
    return cause;
}

static void warn_of_methods(struct wp_report *report)
{
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        int pinned = report->settings.preferences[choice].pinned;

        if (pinned != 0 && wp_verdict_on(report, choice, pinned)->value == WALPROBE_VERDICT_FAKE)
            remark(&report->warnings,
                   (struct wp_reason){WP_PIN_IS_FAKE, .choice = choice,
                                      .check = wp_check_named(wp_chosen_name(report, choice))});
    }
    for (int check = 1; check < WP_CHECKS_END; check++)
        if (report->verdicts[check].fails && !wp_default_sync_verdict(report)->untested)
            remark(&report->warnings,
                   (struct wp_reason){WP_FAILS_WITH_ROOM, .check = check,
                                      .error = report->verdicts[check].cause.error});
    remark_if(report->verdicts[WP_DIRECTORY_SYNC].value == WALPROBE_VERDICT_UNSUPPORTED &&
                  report->verdicts[WP_FSYNC].value != WALPROBE_VERDICT_UNSUPPORTED,
              &report->warnings, WP_DIRECTORIES_NOT_SYNCED);
}

static bool is_too_quick_to_rotate(const struct wp_report *report)
{
    const struct wp_timing *timing = wp_find_timing(
        report, WALPROBE_CHOICE_SYNC, report->choices[WALPROBE_CHOICE_SYNC].value, WP_COMMIT);

    return report->system.rotational && timing != NULL && timing->p50_us < QUICKEST_ROTATION_US / 2;
}

/* Only --workload=bulk races the long loads, on which an open flag can fall far behind. */
static bool may_cost_loads(const struct wp_report *report)
{
    const struct wp_decision *sync = &report->choices[WALPROBE_CHOICE_SYNC];
    int usual = report->settings.preferences[WALPROBE_CHOICE_SYNC].default_method;

    return sync->origin == WALPROBE_ORIGIN_MEASURED &&
           wp_method_is(WALPROBE_CHOICE_SYNC, sync->value, WP_BY_FLAG) &&
           !wp_method_is(WALPROBE_CHOICE_SYNC, usual, WP_BY_FLAG) &&
           report->settings.workload == WP_ANY_WORKLOAD;
}

static void add_notes(const struct wp_record *record, struct wp_report *report)
{
    const struct wp_system *system = &report->system;
    struct wp_remarks *notes = &report->notes;
    bool timed = report->timing_count > 0;

    remark_if(system->io_limit[0] != '\0', notes, WP_WRITES_ARE_LIMITED);
    remark_if(wp_starts_with(record->evidence.mount.type, "nfs"), notes, WP_CHECK_THE_EXPORT);
    remark_if(system->copy_on_write, notes, WP_COPIES_ON_WRITE);
    remark_if(system->busy && timed, notes, WP_DISK_WAS_BUSY);
    remark_if(system->fua && timed && report->load.bytes_per_s == 0, notes, WP_LOAD_MAY_CHANGE_IT);
    remark_if(is_too_quick_to_rotate(report), notes, WP_TOO_QUICK_TO_ROTATE);
    if (may_cost_loads(report))
        remark(notes, (struct wp_reason){WP_FLAG_NOT_TIMED_ON_LOADS,
                                         .check = report->choices[WALPROBE_CHOICE_SYNC].value});
}

void wp_add_remarks(const struct wp_record *record, struct wp_report *report)
{
    struct wp_remarks *warnings = &report->warnings;
    int discredited = wp_discredited_winner(record, report);

    if (!wp_does_sync(wp_default_sync_verdict(report)))
        remark(warnings, doubt_default_sync(report));
    else if (discredited != 0)
        remark(warnings, (struct wp_reason){WP_WINNER_DISCREDITED, .check = discredited});
    else
        remark_if(record->abandoned, warnings, WP_RUN_ABANDONED);
    remark_if(record->evidence.stack.lossy_feature != NULL &&
                  wp_default_sync_verdict(report)->cause.why != WP_LOSSY_FEATURE,
              warnings, WP_HAS_LOSSY_FEATURE);
    warn_of_methods(report);
    remark_if(record->evidence.mount.gives_up, warnings, WP_MOUNT_GIVES_UP);
    remark_if(report->settings.direct && report->system.direct_ignored, warnings,
              WP_DIRECT_IGNORED);
    add_notes(record, report);
}
