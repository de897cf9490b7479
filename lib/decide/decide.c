/* From a record to a report. */
#include "decide.h"
#include "../util/stats.h"

static void give_verdicts(const struct wp_record *record, struct wp_report *report)
{
    const struct wp_evidence *evidence = &record->evidence;
    struct wp_verdict *verdicts = report->verdicts;
    const struct wp_method *method;

    for (int value = 1; value <= WP_SYNC_METHODS; value++) {
        wp_judge_sync(record, &evidence->sync[value], value, &verdicts[value]);
        if (evidence->other_write[value].attempt.finished)
            wp_judge_sync(record, &evidence->other_write[value], value,
                          &report->other_write[value]);
        report->probed |= !verdicts[value].untested || verdicts[value].fails ||
                          verdicts[value].value == WALPROBE_VERDICT_UNSUPPORTED;
    }
    if (evidence->second_descriptor.attempt.finished)
        wp_judge_sync(record, &evidence->second_descriptor, wp_full_sync_method(&record->platform),
                      &report->second_descriptor);
    wp_judge_space(record, &evidence->posix_fallocate, &verdicts[WP_POSIX_FALLOCATE]);
    wp_judge_space(record, &evidence->fallocate_zeroes, &verdicts[WP_FALLOCATE_ZEROES]);
    wp_judge_directory_sync(record, &verdicts[wp_full_sync_method(&record->platform)],
                            &verdicts[WP_DIRECTORY_SYNC]);
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        for (int value = 1; (method = wp_method(choice, value)) != NULL; value++)
            if (!record->platform.has[method->needs] && wp_check_named(method->name) != 0)
                wp_give(&verdicts[wp_check_named(method->name)], WALPROBE_VERDICT_UNSUPPORTED,
                        WP_NOT_ON_THIS_SYSTEM);
}

/* Each figure is rounded as JSON stores it, so that a stored report prints as the original did. */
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
        .p25_us = wp_rounded(wp_quantile(sorted, count, 0.25), 10),
        .p50_us = wp_rounded(wp_quantile(sorted, count, 0.5), 10),
        .p75_us = wp_rounded(wp_quantile(sorted, count, 0.75), 10),
        .p99_us = count >= SAMPLES_FOR_P99 ? wp_rounded(wp_quantile(sorted, count, 0.99), 10) : -1,
        .mean_us = wp_rounded(series->total_us / count, 10),
        .max_us = wp_rounded(series->longest_us, 10),
        .creation_us = wp_rounded(series->creation_us, 10),
        .flushes = wp_rounded(series->flushes, 100),
    };
}

static void summarise_samples(const struct wp_samples *samples, struct wp_report *report)
{
    memcpy(report->combinations, samples->races[WP_COMBINED].setups, sizeof report->combinations);
    for (const struct wp_series *series = samples->series;
         series < samples->series + samples->count; series++) {
        if (series->count > 0 && series->choice == WP_COMBINED)
            report->combined[report->combined_count++] = summarise_series(series);
        else if (series->count > 0)
            report->timings[report->timing_count++] = summarise_series(series);
    }
}

void wp_decide(const struct wp_record *record, struct wp_report *report)
{
    int64_t milliseconds = record->elapsed / WP_MILLISECOND;

    memset(report, 0, sizeof *report);
    WP_SET(report->version, "%s", WALPROBE_VERSION);
    report->settings = record->settings;
    report->bytes_written = record->bytes_written;
    report->load = record->load;
    report->elapsed_s = (double)milliseconds / 1e3;
    give_verdicts(record, report);
    wp_describe_system(record, report);
    summarise_samples(&record->samples, report);
    wp_choose(record, report);
    for (struct wp_timing *timing = report->timings;
         timing < report->timings + report->timing_count; timing++)
        timing->unverified = report->verdicts[wp_timed_sync_method(report, timing)].value ==
                             WALPROBE_VERDICT_UNVERIFIED;
    wp_add_remarks(record, report);
}
