/* api/: the exported functions, which check their arguments and call the folders below. walprobe.h
 * has their contracts, and walprobe.map their symbol versions. This file has those that run the
 * probes and read the report. */
#include "../report/record.h"
#include "../format/whole.h"

struct walprobe {
    struct wp_settings settings;
    struct wp_hooks hooks;
    bool has_report;
    struct wp_report report;
    struct safety {
        enum wp_outcome outcome;
        const char *cause;
        char cure[WP_LINE_MAX];
    } safety[WP_SYNC_METHODS + 1];
    char error[WP_PATH_MAX + WP_LINE_MAX];
};

const char *walprobe_version(void)
{
    return WALPROBE_VERSION;
}

int walprobe_new(walprobe **probe)
{
    *probe = calloc(1, sizeof **probe);
    if (*probe == NULL)
        return -ENOMEM;
    (*probe)->settings = WP_USUAL_SETTINGS;
    return 0;
}

void walprobe_free(walprobe *probe)
{
    free(probe);
}

int walprobe_set_option(walprobe *probe, const char *name, const char *value)
{
    return wp_settings_set(&probe->settings, name != NULL ? name : "", value, probe->error);
}

void walprobe_set_log(walprobe *probe, walprobe_log_fn *log, void *data)
{
    probe->hooks.log = log;
    probe->hooks.log_data = data;
}

void walprobe_set_progress(walprobe *probe, walprobe_progress_fn *progress, void *data)
{
    probe->hooks.progress = progress;
    probe->hooks.progress_data = data;
}

void walprobe_set_cancel(walprobe *probe, walprobe_cancel_fn *cancel, void *data)
{
    probe->hooks.cancel = cancel;
    probe->hooks.cancel_data = data;
}

static int run_and_report(walprobe *probe, const struct wp_settings *settings,
                          const char *directory)
{
    struct {
        struct wp_run run;
        struct wp_record record;
        struct wp_request request;
    } *state = calloc(1, sizeof *state);
    int result;

    if (state == NULL) {
        WP_SET(probe->error, "%s", wp_error_text(-ENOMEM));
        return -ENOMEM;
    }
    state->record.hooks = probe->hooks;
    state->request = wp_request_for(&state->record, settings, directory);
    wp_prepare_run(&state->run, &state->request);
    wp_run(&state->run);
    result = state->run.is_cancelled ? -ECANCELED : state->run.refusal;
    if (result == 0)
        wp_make_report(&state->run, &state->record, &probe->report);
    else
        WP_SET(probe->error, "%s", result == -ECANCELED ? "cancelled" : state->run.message);
    free(state);
    return result;
}

static void find_cure(const struct wp_report *report, char *cure)
{
    const struct wp_verdict *sync = wp_judged_verdict(report);
    int substitute = wp_safe_substitute(report);

    cure[0] = '\0';
    if (substitute != 0)
        wp_format(cure, WP_LINE_MAX, "Commit with %s, which is real here.",
                  wp_word(WP_SYNC, substitute));
    else if (sync->value == WALPROBE_VERDICT_FAKE)
        wp_format(cure, WP_LINE_MAX, "%s",
                  sync->cure != NULL ? sync->cure : "Put the log on other storage.");
}

/* Gives each sync method the answer that the report would lead with, if that one were pinned. */
static void judge_each_method(walprobe *probe)
{
    struct wp_report *report = &probe->report;
    struct wp_preference *preference = &report->settings.preferences[WP_SYNC];
    int pinned = preference->pinned;
    char line[WP_LINE_MAX];

    for (int method = 1; method <= WP_SYNC_METHODS; method++) {
        preference->pinned = method;
        probe->safety[method].outcome = wp_judge_safety(report, line);
        probe->safety[method].cause = wp_judged_verdict(report)->reason;
        find_cure(report, probe->safety[method].cure);
    }
    preference->pinned = pinned;
}

int walprobe_run(walprobe *probe, const char *directory)
{
    struct wp_settings settings = probe->settings;
    int result = wp_settings_complete(&settings, probe->error);

    if (result == 0)
        result = run_and_report(probe, &settings, directory != NULL ? directory : "");
    probe->has_report = result == 0;
    if (result < 0)
        return result;
    wp_advise(&probe->report);
    judge_each_method(probe);
    if (probe->hooks.log != NULL)
        wp_tell_evidence(&probe->report, probe->hooks.log, probe->hooks.log_data);
    return wp_report_status(&probe->report);
}

const char *walprobe_get_error(const walprobe *probe)
{
    return probe->error;
}

int walprobe_get_verdict(const walprobe *probe, const char *method, int *flush, const char **reason)
{
    int check = method != NULL ? wp_word_value(WP_CHECKS, method) : 0;
    const struct wp_verdict *verdict;

    if (check == 0)
        return -EINVAL;
    if (!probe->has_report)
        return -ENOENT;
    verdict = &probe->report.verdicts[check];
    if (flush != NULL)
        *flush = verdict->flush;
    if (reason != NULL)
        *reason = verdict->reason;
    return verdict->value;
}

int walprobe_get_safety(const walprobe *probe, int sync_method, const char **cause,
                        const char **cure)
{
    static const int answers[] = {[WP_FINE] = WALPROBE_SAFETY_SAFE,
                                  [WP_FAILED] = WALPROBE_SAFETY_UNSAFE,
                                  [WP_CANNOT_TELL] = WALPROBE_SAFETY_UNKNOWN};

    if (!wp_is_method(WP_SYNC, sync_method))
        return -EINVAL;
    if (!probe->has_report)
        return -ENOENT;
    if (cause != NULL)
        *cause = probe->safety[sync_method].cause;
    if (cure != NULL)
        *cure = probe->safety[sync_method].cure;
    return answers[probe->safety[sync_method].outcome];
}

int walprobe_get_choice(const walprobe *probe, int choice, int *origin, const char **reason)
{
    const struct wp_decision *decision;

    if (choice < 1 || choice > WP_CHOICES)
        return -EINVAL;
    if (!probe->has_report)
        return -ENOENT;
    decision = &probe->report.choices[choice];
    if (origin != NULL)
        *origin = decision->origin;
    if (reason != NULL)
        *reason = decision->reason;
    return decision->value;
}

const char *walprobe_get_warning(const walprobe *probe, unsigned index)
{
    const struct wp_remarks *warnings = &probe->report.warnings;

    return probe->has_report && index < warnings->count ? warnings->lines[index] : NULL;
}

static int read_figure(const struct wp_timing *timing, const char *name, double *value)
{
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"samples", timing->samples},         {"bytes", (double)timing->bytes},
        {"p25_us", timing->p25_us},           {"p50_us", timing->p50_us},
        {"p75_us", timing->p75_us},           {"p99_us", timing->p99_us},
        {"mean_us", timing->mean_us},         {"max_us", timing->max_us},
        {"creation_us", timing->creation_us}, {"flushes_per_commit", timing->flushes},
    };

    for (size_t i = 0; name != NULL && i < WP_COUNT(figures); i++) {
        if (strcmp(figures[i].name, name) == 0) {
            *value = figures[i].value;
            return timing->choice;
        }
    }
    return -EINVAL;
}

int walprobe_get_timing(const walprobe *probe, unsigned index, const char *figure, double *value,
                        int *method, const char **workload)
{
    if (!probe->has_report || index >= probe->report.timing_count)
        return -ENOENT;
    if (method != NULL)
        *method = probe->report.timings[index].method;
    if (workload != NULL)
        *workload = wp_word(WP_WORKLOADS, probe->report.timings[index].workload);
    return read_figure(&probe->report.timings[index], figure, value);
}

int walprobe_format_report(const walprobe *probe, const char *format, char **text)
{
    const struct wp_format *writer = format != NULL ? wp_format_named(format) : NULL;
    const struct wp_style plain = {.verbose = true};
    struct wp_text out = {0};

    *text = NULL;
    if (writer == NULL || writer->internal)
        return -EINVAL;
    if (!probe->has_report)
        return -ENOENT;
    writer->write(&out, &probe->report, &plain);
    return wp_text_finish(&out, text);
}
