/* What is worth timing: whether to race at all, on which workloads, and who enters. */
#include "decide.h"

bool wp_may_time(const struct wp_report *report, const struct wp_verdict *verdict)
{
    if (verdict->value != WALPROBE_VERDICT_UNVERIFIED)
        return verdict->value == WALPROBE_VERDICT_REAL;
    return !verdict->untested && (verdict->left_page_cache ||
                                  wp_default_sync_verdict(report)->value != WALPROBE_VERDICT_REAL);
}

/* How well a sync method could stand in for another; 0 if not at all. */
static int trust_in(const struct wp_verdict *verdict)
{
    if (wp_does_sync(verdict))
        return verdict->value == WALPROBE_VERDICT_REAL ? 4 : 3;
    if (verdict->value != WALPROBE_VERDICT_UNVERIFIED || verdict->untested)
        return 0;
    return verdict->left_page_cache ? 2 : 1;
}

int wp_sound_sync_method(const struct wp_report *report)
{
    int best = 0;
    int most_trust = 0;

    for (int method = 1; method <= WP_SYNC_METHODS; method++) {
        int trust = trust_in(&report->verdicts[method]);

        if (trust > most_trust && wp_is_offered(&report->settings, WALPROBE_CHOICE_SYNC, method)) {
            best = method;
            most_trust = trust;
        }
    }
    return best;
}

/* A stub is the doing of a sandbox and not of the storage, so it moves no default. */
int wp_baseline(const struct wp_record *record, const struct wp_report *report, int choice)
{
    int method = report->settings.preferences[choice].default_method;
    const struct wp_method *other;

    if (!wp_is_unsound(wp_verdict_on(report, choice, method)))
        return method;
    if (choice == WALPROBE_CHOICE_SYNC) {
        int sound = wp_sound_sync_method(report);

        if (record->evidence.sync[method].stub ||
            trust_in(&report->verdicts[sound]) <= trust_in(&report->verdicts[method]))
            return method;
        return sound;
    }
    for (int value = 1; (other = wp_method(choice, value)) != NULL; value++)
        if (other->caveat == NULL && wp_is_offered(&report->settings, choice, value) &&
            wp_verdict_on(report, choice, value)->value == WALPROBE_VERDICT_REAL)
            return value;
    return method;
}

const char *wp_why_not_time(const struct wp_record *record, const struct wp_report *report)
{
    const struct wp_verdict *baseline =
        &report->verdicts[wp_baseline(record, report, WALPROBE_CHOICE_SYNC)];

    if (!wp_does_sync(baseline) && !wp_may_time(report, baseline))
        return "the default sync method was not shown to be real";
    if (record->settings.no_timing)
        return "not timed, as asked";
    if (record->settings.direct && record->evidence.system.direct_ignored)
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
    return row->nameable && wp_workload(named)->nameable ? WP_SHOWN : WP_NOT_RUN;
}

bool wp_plan_race(const struct wp_record *record, const struct wp_report *report, int choice,
                  struct wp_race *race)
{
    const struct wp_method *row;

    if (!report->choices[choice].awaits_race)
        return false;
    *race = (struct wp_race){choice, wp_baseline(record, report, choice),
                             report->choices[WALPROBE_CHOICE_SYNC].value,
                             report->choices[WALPROBE_CHOICE_PREALLOC].value,
                             .copy_on_write = report->system.copy_on_write};
    /* If two would decide, the later one does, and the earlier is only shown. */
    for (int workload = WP_WORKLOADS_END - 1; workload > 0; workload--) {
        enum wp_role role = role_of(workload, choice, record->settings.workload);

        race->roles[workload] = role == WP_DECIDES && race->deciding != 0 ? WP_SHOWN : role;
        if (race->roles[workload] == WP_DECIDES)
            race->deciding = workload;
    }
    /* A long load guards against an open flag. If the default is one, it would only take time. */
    if (wp_method_is(choice, race->default_method, WP_BY_FLAG))
        race->roles[WP_LOAD] = WP_NOT_RUN;
    for (int method = 1; (row = wp_method(choice, method)) != NULL; method++)
        race->entered[method] = wp_is_offered(&record->settings, choice, method) &&
                                record->platform.has[row->needs] &&
                                wp_may_time(report, wp_verdict_on(report, choice, method));
    race->entered[race->default_method] = true;
    return true;
}
