/* What is worth timing: whether to race at all, on which workloads, and who enters. */
#include "decide.h"

bool wp_may_time(const struct wp_report *report, const struct wp_verdict *verdict)
{
    if (verdict->value != WALPROBE_VERDICT_UNVERIFIED)
        return verdict->value == WALPROBE_VERDICT_REAL;
    return !verdict->untested && (verdict->left_page_cache ||
                                  wp_default_sync_verdict(report)->value != WALPROBE_VERDICT_REAL);
}

/* How well a sync method could stand in for another. */
enum trust { NO_TRUST, NOT_KNOWN_TO_FAIL, LEAVES_PAGE_CACHE, SYNCS, IS_REAL };

static enum trust trust_in(const struct wp_verdict *verdict)
{
    if (wp_does_sync(verdict))
        return verdict->value == WALPROBE_VERDICT_REAL ? IS_REAL : SYNCS;
    if (verdict->value != WALPROBE_VERDICT_UNVERIFIED || verdict->untested)
        return NO_TRUST;
    /* It goes the same way through the kernel as a method that loses commits. */
    if (verdict->cause.why == WP_LOSSY_FEATURE || verdict->cause.why == WP_ANOTHER_MISSES_SOME)
        return NO_TRUST;
    return verdict->left_page_cache ? LEAVES_PAGE_CACHE : NOT_KNOWN_TO_FAIL;
}

int wp_sound_sync_method(const struct wp_report *report)
{
    int best = 0;
    enum trust most_trust = NO_TRUST;

    for (int method = 1; method <= WP_SYNC_METHODS; method++) {
        enum trust trust = trust_in(&report->verdicts[method]);

        if (trust > most_trust && wp_is_offered(&report->settings, WALPROBE_CHOICE_SYNC, method)) {
            best = method;
            most_trust = trust;
        }
    }
    return best;
}

/* A stub is the doing of a sandbox and not of the storage, so it moves no default. */
static int stand_in_for_sync(const struct wp_record *record, const struct wp_report *report,
                             int choice, int method)
{
    int sound = wp_sound_sync_method(report);

    if (record->evidence.sync[method].stub ||
        trust_in(&report->verdicts[sound]) <= trust_in(wp_verdict_on(report, choice, method)))
        return method;
    return sound;
}

static int first_real_method(const struct wp_record *record, const struct wp_report *report,
                             int choice, int method)
{
    const struct wp_method *other;

    for (int value = 1; (other = wp_method(choice, value)) != NULL; value++)
        if (other->caveat == NULL && wp_is_offered(&record->settings, choice, value) &&
            wp_verdict_on(report, choice, value)->value == WALPROBE_VERDICT_REAL)
            return value;
    return method;
}

static const struct {
    /* What takes the place of a default METHOD that is unsound. */
    int (*stand_in)(const struct wp_record *record, const struct wp_report *report, int choice,
                    int method);
    enum wp_race_kind kind;
} entry_rules[WP_CHOICES + 1] = {
    [WALPROBE_CHOICE_SYNC] = {stand_in_for_sync, WP_COMMITS},
    [WALPROBE_CHOICE_PREALLOC] = {first_real_method, WP_SEGMENTS},
    [WALPROBE_CHOICE_EXTEND] = {first_real_method, WP_SEGMENTS},
    [WALPROBE_CHOICE_TREE_SYNC] = {first_real_method, WP_TREES},
    [WALPROBE_CHOICE_WRITE] = {first_real_method, WP_COMMITS},
};

int wp_baseline(const struct wp_record *record, const struct wp_report *report, int choice)
{
    int method = report->settings.preferences[choice].default_method;

    if (!wp_is_unsound(wp_verdict_on(report, choice, method)))
        return method;
    return entry_rules[choice].stand_in(record, report, choice, method);
}

enum wp_why wp_why_not_time(const struct wp_record *record, const struct wp_report *report)
{
    const struct wp_verdict *baseline =
        &report->verdicts[wp_baseline(record, report, WALPROBE_CHOICE_SYNC)];

    if (!wp_does_sync(baseline) && !wp_may_time(report, baseline))
        return WP_DEFAULT_SYNC_NOT_REAL;
    if (record->settings.no_timing)
        return WP_TIMING_NOT_ASKED;
    if (record->settings.direct && record->evidence.system.direct_ignored)
        return WP_UNTIMED_DIRECT_IGNORED;
    return record->evidence.clock_step == 0 ? WP_CLOCK_UNFIT : WP_NO_REASON;
}

static enum wp_role role_of(int workload, enum wp_race_kind kind, int named)
{
    const struct wp_workload *row = wp_workload(workload);

    if (row->files > 0 || kind == WP_TREES || row->comes_with == named)
        return row->roles[kind];
    if (workload == named)
        return WP_DECIDES;
    return row->nameable && wp_workload(named)->nameable ? WP_SHOWN : WP_NOT_RUN;
}

void wp_give_roles(struct wp_race *race, enum wp_race_kind kind, int named, bool loaded)
{
    const struct wp_workload *deciding;

    /* If two would decide, the later one does, and the earlier is only shown. */
    for (int workload = WP_WORKLOADS_END - 1; workload > 0; workload--) {
        enum wp_role role = role_of(workload, kind, named);

        race->roles[workload] = role == WP_DECIDES && race->deciding != 0 ? WP_SHOWN : role;
        if (race->roles[workload] == WP_DECIDES)
            race->deciding = workload;
    }
    race->times_creation = kind == WP_SEGMENTS;
    if (!loaded || kind == WP_TREES)
        return;
    /* A challenger must then win under the load, and keep up without it. */
    deciding = wp_workload(race->deciding);
    race->under_load = deciding->makes_segment ? deciding->comes_with : race->deciding;
    race->roles[race->deciding] = WP_GUARDS;
    race->roles[WP_LOADED] = WP_DECIDES;
    race->deciding = WP_LOADED;
}

bool wp_plan_race(const struct wp_record *record, const struct wp_report *report, int choice,
                  struct wp_race *race)
{
    const struct wp_settings *settings = &record->settings;
    const struct wp_method *row;

    if (!report->choices[choice].awaits_race)
        return false;
    *race = (struct wp_race){choice, wp_baseline(record, report, choice), .shows_losers = true};
    wp_give_roles(race, entry_rules[choice].kind, settings->workload, settings->background != 0);
    /* A long load guards against an open flag. If the default is one, it would only take time. */
    if (wp_method_is(choice, race->default_method, WP_BY_FLAG))
        race->roles[WP_LOAD] = WP_NOT_RUN;
    for (int method = 1; (row = wp_method(choice, method)) != NULL; method++) {
        race->setups[method] = wp_chosen_setup(report);
        race->setups[method].methods[choice] = method;
        race->entered[method] = wp_is_offered(settings, choice, method) &&
                                record->platform.has[row->needs] &&
                                wp_may_time(report, wp_verdict_on(report, choice, method));
        /* On a copy-on-write filesystem zeros reserve no space, so a sparse file risks no more. */
        race->barred[method] = row->caveat != NULL && !(report->system.copy_on_write &&
                                                        (row->traits & WP_IF_OFFERED) != 0);
    }
    race->entered[race->default_method] = true;
    return true;
}
