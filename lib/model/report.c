#include "report.h"

bool wp_does_sync(const struct wp_verdict *verdict)
{
    return verdict->value == WALPROBE_VERDICT_REAL || verdict->value == WALPROBE_VERDICT_EMULATED;
}

bool wp_is_unsound(const struct wp_verdict *verdict)
{
    return (verdict->value != WALPROBE_VERDICT_REAL &&
            verdict->value != WALPROBE_VERDICT_UNVERIFIED) ||
           verdict->fails;
}

const struct wp_verdict *wp_verdict_on(const struct wp_report *report, int choice, int method)
{
    static const struct wp_verdict beyond_doubt = {.value = WALPROBE_VERDICT_REAL};
    int check = wp_word_value(WP_CHECKS, wp_word(choice, method));

    return check != 0 ? &report->verdicts[check] : &beyond_doubt;
}

bool wp_may_time(const struct wp_verdict *verdict)
{
    return !verdict->untested && !wp_is_unsound(verdict);
}

struct wp_setup wp_chosen_setup(const struct wp_report *report)
{
    struct wp_setup setup = {{0}};

    for (int choice = 1; choice <= WP_CHOICES; choice++)
        setup.methods[choice] = report->choices[choice].value;
    return setup;
}

struct wp_setup wp_timed_setup(const struct wp_report *report, const struct wp_traffic *traffic)
{
    struct wp_setup setup = wp_chosen_setup(report);

    for (int choice = 1; choice <= WP_CHOICES && traffic->keeps_defaults; choice++) {
        int usual = report->settings.preferences[choice].default_method;

        if (report->choices[choice].origin == WALPROBE_ORIGIN_MEASURED &&
            !wp_is_unsound(wp_verdict_on(report, choice, usual)))
            setup.methods[choice] = usual;
    }
    return setup;
}

const struct wp_verdict *wp_default_sync_verdict(const struct wp_report *report)
{
    return &report->verdicts[report->settings.preferences[WALPROBE_CHOICE_SYNC].default_method];
}

const char *wp_chosen_name(const struct wp_report *report, int choice)
{
    return wp_word(choice, report->choices[choice].value);
}

const char *wp_timing_name(const struct wp_timing *timing)
{
    return timing->method == 0 ? "unsynced" : wp_word(timing->choice, timing->method);
}

int wp_timed_sync_method(const struct wp_report *report, const struct wp_timing *timing)
{
    if (timing->choice == WALPROBE_CHOICE_SYNC)
        return timing->method;
    return timing->choice == WALPROBE_CHOICE_TREE_SYNC
               ? WALPROBE_SYNC_FSYNC
               : report->choices[WALPROBE_CHOICE_SYNC].value;
}

const struct wp_timing *wp_find_timing(const struct wp_report *report, int choice, int method,
                                       int workload)
{
    bool combined = choice == WP_COMBINED;
    const struct wp_timing *timing = combined ? report->combined : report->timings;
    const struct wp_timing *end =
        timing + (combined ? report->combined_count : report->timing_count);

    for (; timing < end; timing++)
        if (timing->choice == choice && timing->method == method && timing->workload == workload)
            return timing;
    return NULL;
}

double wp_typical_time(const struct wp_timing *timing)
{
    return timing->p50_us + WP_MAX(timing->creation_us, 0);
}

double wp_shown_ratio(const struct wp_report *report, int choice, int method, int rival,
                      int workload, bool of_means)
{
    const struct wp_timing *ours = wp_find_timing(report, choice, method, workload);
    const struct wp_timing *theirs = wp_find_timing(report, choice, rival, workload);

    if (ours == NULL || theirs == NULL || wp_typical_time(theirs) <= 0)
        return 0;
    if (!of_means || theirs->mean_us <= 0)
        return wp_typical_time(ours) / wp_typical_time(theirs);
    return (ours->mean_us + WP_MAX(ours->creation_us, 0)) /
           (theirs->mean_us + WP_MAX(theirs->creation_us, 0));
}

bool wp_is_fast(const struct wp_report *report, int choice, const char *name)
{
    const struct wp_decision *decision = &report->choices[choice];
    int default_method = report->settings.preferences[choice].default_method;

    return decision->value == wp_word_value(choice, name) && decision->value != default_method &&
           decision->origin == WALPROBE_ORIGIN_MEASURED &&
           !wp_is_unsound(wp_verdict_on(report, choice, default_method)) &&
           wp_verdict_on(report, choice, decision->value)->value == WALPROBE_VERDICT_REAL;
}

int wp_report_status(const struct wp_report *report)
{
    if (wp_default_sync_verdict(report)->value == WALPROBE_VERDICT_FAKE &&
        !wp_does_sync(&report->verdicts[report->choices[WALPROBE_CHOICE_SYNC].value]))
        return WALPROBE_RUN_FAKE;
    return report->probed ? WALPROBE_RUN_OK : WALPROBE_RUN_UNTESTED;
}
