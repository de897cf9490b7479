/* From a race's samples to a report's timings. */
#include "record.h"
#include "../util/stats.h"

/* Each figure is rounded as JSON stores it, so that a stored report prints as the original did. */
static struct wp_timing summarise_series(const struct wp_series *series, int choice, int method,
                                         int workload)
{
    enum { SAMPLES_FOR_P99 = 100 };
    double sorted[WP_MAX_ROUNDS];
    unsigned count = series->count;
    double total_us = 0;

    memcpy(sorted, series->time_us, sizeof sorted);
    wp_sort(sorted, count);
    for (unsigned i = 0; i < count; i++)
        total_us += sorted[i];
    return (struct wp_timing){
        .choice = choice,
        .method = method,
        .workload = workload,
        .samples = count,
        .bytes = (uint64_t)(series->bytes + 0.5),
        .p25_us = wp_rounded(wp_quantile(sorted, count, 0.25), 10),
        .p50_us = wp_rounded(wp_quantile(sorted, count, 0.5), 10),
        .p75_us = wp_rounded(wp_quantile(sorted, count, 0.75), 10),
        .p99_us = count >= SAMPLES_FOR_P99 ? wp_rounded(wp_quantile(sorted, count, 0.99), 10) : -1,
        .mean_us = wp_rounded(total_us / count, 10),
        .max_us = wp_rounded(WP_MAX(series->longest_us, sorted[count - 1]), 10),
        .creation_us = -1,
        .flushes = wp_rounded(series->flushes, 100),
    };
}

static void add_timing(struct wp_report *report, struct wp_timing timing)
{
    if (timing.choice != WP_COMBINED) {
        timing.unverified =
            report->verdicts[wp_timed_sync_method(report, &timing)].value == WP_UNVERIFIED;
        if (report->timing_count < WP_MAX_TIMINGS)
            report->timings[report->timing_count++] = timing;
    } else if (report->combined_count < WP_MAX_COMBINED_TIMINGS) {
        report->combined[report->combined_count++] = timing;
    }
}

static void add_entrant(struct wp_report *report, const struct wp_entrant *entrant, int choice,
                        int method, bool with_creation)
{
    const struct wp_segment *segment = entrant->segment;

    for (int workload = 1; workload <= WP_TREE; workload++) {
        struct wp_timing timing;

        if (entrant->series[workload].count == 0)
            continue;
        timing = summarise_series(&entrant->series[workload], choice, method, workload);
        if (with_creation)
            timing.creation_us = wp_rounded(wp_creation_share(entrant, workload), 10);
        add_timing(report, timing);
    }
    if (choice == WP_PREALLOC && method != WP_RECYCLE && segment->creations.count > 0) {
        struct wp_timing timing = summarise_series(&segment->creations, choice, method, WP_CREATE);

        timing.bytes = segment->size;
        add_timing(report, timing);
    }
}

/* The set-ups that got as far as the deciding workload, and have no row. The first is the chosen.
 */
static void add_combinations(const struct wp_run *run, const bool *has_row,
                             struct wp_report *report)
{
    const struct wp_race *race = &run->races[WP_SYNC];
    const struct wp_entrant *entrants[WP_MAX_COMBINATIONS + 1] = {NULL, race->entrants};
    bool with_creation = wp_why_not_raced(run, WP_PREALLOC) == WP_NO_REASON;
    int count = 1;

    if (wp_works(wp_judge(run, wp_check_of(run, race->entrants[0].setup))))
        entrants[1] = wp_winner(run, race);
    for (int index = 1; index < race->count && count < WP_MAX_COMBINATIONS; index++)
        if (!has_row[index] && race->entrants[index].series[race->deciding].count > 0)
            entrants[++count] = &race->entrants[index];
    for (int number = 1; count > 1 && number <= count; number++) {
        report->combinations[number] = wp_chosen_setup(report);
        for (int choice = 1; choice <= WP_CHOICES; choice++)
            if (wp_first_of_race(choice) == WP_SYNC)
                report->combinations[number].methods[choice] =
                    entrants[number]->setup.methods[choice];
        add_entrant(report, entrants[number], WP_COMBINED, number, with_creation);
    }
}

void wp_add_timings(const struct wp_run *run, const struct wp_record *record,
                    struct wp_report *report)
{
    bool has_row[WP_MAX_ENTRANTS] = {false};

    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        const struct wp_race *race = &run->races[wp_first_of_race(choice)];

        WP_EACH_METHOD(choice, method) {
            int index = wp_entrant_for(run, choice, method);

            if (index < 0)
                continue;
            add_entrant(report, &race->entrants[index], choice, method, choice == WP_PREALLOC);
            has_row[index] |= race == &run->races[WP_SYNC];
        }
    }
    if (report->timing_count > 0 && run->races[WP_SYNC].count > 0)
        add_combinations(run, has_row, report);
    for (const struct wp_point *point = record->points;
         point < record->points + record->point_count; point++)
        if (point->series.count > 0)
            add_timing(report, summarise_series(&point->series, WP_SYNC, point->method, WP_SWEEP));
}
