/* From a record to a report. */
#include "decide.h"
#include "../util/stats.h"

bool wp_judge_attempt(const struct wp_record *record, const struct wp_attempt *attempt,
                      struct wp_verdict *verdict)
{
    if (attempt->finished && attempt->call_failed && wp_error_is_refusal(attempt->error))
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNSUPPORTED, "refused: %s",
                       WP_ERROR_TEXT(attempt->error));
    else if (!attempt->finished || attempt->error != 0)
        wp_verdict_set(verdict, WALPROBE_VERDICT_UNVERIFIED, "could not be tested: %s",
                       attempt->finished ? WP_ERROR_TEXT(attempt->error) : record->left_because);
    return attempt->finished && attempt->error == 0;
}

static void give_verdicts(const struct wp_record *record, struct wp_report *report)
{
    const struct wp_evidence *evidence = &record->evidence;
    struct wp_verdict *verdicts = report->verdicts;
    const struct wp_method *method;

    for (int value = 1; value <= WP_SYNC_METHODS; value++) {
        const struct wp_attempt *attempt = &evidence->sync[value].attempt;

        wp_judge_sync(record, &evidence->sync[value], value, &verdicts[value]);
        report->probed |= (attempt->finished && attempt->error == 0) ||
                          verdicts[value].value == WALPROBE_VERDICT_UNSUPPORTED;
    }
    if (evidence->second_descriptor.attempt.finished)
        wp_judge_sync(record, &evidence->second_descriptor, wp_full_sync_method(&record->platform),
                      &report->second_descriptor);
    wp_judge_space(record, &evidence->posix_fallocate, &verdicts[WP_POSIX_FALLOCATE]);
    wp_judge_space(record, &evidence->fallocate_zeroes, &verdicts[WP_FALLOCATE_ZEROES]);
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        for (int value = 1; (method = wp_method(choice, value)) != NULL; value++)
            if (!record->platform.has[method->needs] && wp_check_named(method->name) != 0)
                wp_verdict_set(&verdicts[wp_check_named(method->name)],
                               WALPROBE_VERDICT_UNSUPPORTED, "this system does not have it");
}

/* An idle filesystem writes now and then by itself. */
static bool is_often(unsigned disturbed, unsigned idle_periods)
{
    return disturbed >= 2 && 8 * disturbed >= idle_periods;
}

static void complete_system(const struct wp_evidence *evidence, struct wp_report *report)
{
    struct wp_system *system = &report->system;
    bool in_page_cache = false;
    bool in_device = false;

    *system = evidence->system;
    system->busy = is_often(evidence->race_disturbed, evidence->race_idle_periods);
    for (int method = 1; method <= WP_SYNC_METHODS; method++) {
        const struct wp_sync_evidence *seen = &evidence->sync[method];

        system->busy |= is_often(WP_MAX(seen->idle_wrote, seen->idle_flushed), seen->idle_rounds);
        in_page_cache |= report->verdicts[method].value == WALPROBE_VERDICT_REAL;
        in_device |= wp_is_flush_confirmed(&report->verdicts[method]);
    }
    WP_SET(system->lowest_layer, "%s",
           !report->probed ? ""
           : in_device     ? "block device"
           : in_page_cache ? "page cache"
                           : "system call");
}

/* Rounded as JSON stores it, so that a stored report prints as the original did. */
static double as_stored(double time_us)
{
    return time_us < 0 ? -1 : (double)(uint64_t)(time_us * 10 + 0.5) / 10;
}

static struct wp_timing summarise_series(const struct wp_series *series)
{
    enum { SAMPLES_FOR_P99 = 100 };
    double sorted[WP_MAX_ROUNDS];
    unsigned count = series->count;

    wp_sort(memcpy(sorted, series->time_us, sizeof sorted), count);
    return (struct wp_timing){
        .choice = series->choice,
        .method = series->method,
        .workload = series->workload,
        .samples = count,
        .bytes = series->bytes,
        .p25_us = as_stored(wp_quantile(sorted, count, 0.25)),
        .p50_us = as_stored(wp_quantile(sorted, count, 0.5)),
        .p75_us = as_stored(wp_quantile(sorted, count, 0.75)),
        .p99_us = count >= SAMPLES_FOR_P99 ? as_stored(wp_quantile(sorted, count, 0.99)) : -1,
        .creation_us = as_stored(series->creation_us),
        .flushes = series->flushes,
    };
}

void wp_decide(const struct wp_record *record, struct wp_report *report)
{
    int64_t milliseconds = record->elapsed / WP_MILLISECOND;

    memset(report, 0, sizeof *report);
    WP_SET(report->version, "%s", WALPROBE_VERSION);
    report->settings = record->settings;
    report->bytes_written = record->bytes_written;
    report->elapsed_s = (double)milliseconds / 1e3;
    give_verdicts(record, report);
    complete_system(&record->evidence, report);
    for (unsigned i = 0; i < record->samples.count; i++)
        if (record->samples.series[i].count > 0)
            report->timings[report->timing_count++] = summarise_series(&record->samples.series[i]);
    wp_choose(record, report);
    wp_add_remarks(record, report);
}
