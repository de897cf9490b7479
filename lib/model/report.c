#include "report.h"

bool wp_is_direct(const struct wp_record *record, const struct wp_sync_evidence *seen)
{
    return record->settings.direct != seen->other_write;
}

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
    int check = wp_check_named(wp_method(choice, method)->name);

    return check != 0 ? &report->verdicts[check] : &beyond_doubt;
}

const struct wp_verdict *wp_verdict_on_setup(const struct wp_report *report,
                                             const struct wp_setup *setup)
{
    bool direct = setup->methods[WALPROBE_CHOICE_WRITE] == WALPROBE_WRITE_DIRECT;
    int sync = setup->methods[WALPROBE_CHOICE_SYNC];

    return direct == report->settings.direct ? &report->verdicts[sync] : &report->other_write[sync];
}

struct wp_setup wp_chosen_setup(const struct wp_report *report)
{
    struct wp_setup setup = {{0}};

    for (int choice = 1; choice <= WP_CHOICES; choice++)
        setup.methods[choice] = report->choices[choice].value;
    return setup;
}

const struct wp_verdict *wp_default_sync_verdict(const struct wp_report *report)
{
    return &report->verdicts[report->settings.preferences[WALPROBE_CHOICE_SYNC].default_method];
}

const char *wp_chosen_name(const struct wp_report *report, int choice)
{
    return wp_method(choice, report->choices[choice].value)->name;
}

const char *wp_timing_name(const struct wp_timing *timing)
{
    return timing->method == 0 ? "unsynced" : wp_method(timing->choice, timing->method)->name;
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

bool wp_is_fast(const struct wp_report *report, int choice, const char *name)
{
    const struct wp_decision *decision = &report->choices[choice];
    int default_method = report->settings.preferences[choice].default_method;

    return decision->value == wp_method_named(choice, name) && decision->value != default_method &&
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
