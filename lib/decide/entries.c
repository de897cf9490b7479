/* What is worth timing: whether to race at all, on which workloads, and who enters. */
#include "decide.h"

const char *wp_why_not_time(const struct wp_record *record, const struct wp_report *report)
{
    if (!wp_does_sync(wp_default_sync_verdict(report)))
        return "the default sync method was not shown to be real";
    if (record->settings.no_timing)
        return "not timed, as asked";
    if (record->evidence.system.direct_ignored)
        return "not timed, since O_DIRECT is ignored";
    return record->evidence.clock_step == 0 ? "the clock is too coarse or stands still" : NULL;
}

static enum wp_role role_of(int workload, int choice, int named)
{
    const struct wp_workload *row = wp_workload(workload);

    if (row->files > 0 || choice == WALPROBE_CHOICE_TREE_SYNC)
        return row->files > 0 && choice == WALPROBE_CHOICE_TREE_SYNC ? WP_DECIDES : WP_NOT_RUN;
    if (row->comes_with == named)
        return row->roles[choice == WALPROBE_CHOICE_PREALLOC];
    if (workload == named)
        return WP_DECIDES;
    return row->nameable && named != WP_ANY_WORKLOAD ? WP_SHOWN : WP_NOT_RUN;
}

bool wp_plan_race(const struct wp_record *record, const struct wp_report *report, int choice,
                  struct wp_race *race)
{
    const struct wp_method *row;

    if (!report->choices[choice].awaits_race)
        return false;
    *race = (struct wp_race){choice, record->settings.preferences[choice].default_method,
                             .sync_method = report->choices[WALPROBE_CHOICE_SYNC].value};
    /* If two would decide, the later one does, and the earlier is only shown. */
    for (int workload = WP_WORKLOADS_END - 1; workload > 0; workload--) {
        enum wp_role role = role_of(workload, choice, record->settings.workload);

        race->roles[workload] = role == WP_DECIDES && race->deciding != 0 ? WP_SHOWN : role;
        if (race->roles[workload] == WP_DECIDES)
            race->deciding = workload;
    }
    for (int method = 1; (row = wp_method(choice, method)) != NULL; method++)
        race->entered[method] =
            wp_is_offered(&record->settings, choice, method) && record->platform.has[row->needs] &&
            wp_verdict_on(report, choice, method)->value == WALPROBE_VERDICT_REAL;
    race->entered[race->default_method] = true;
    return true;
}
