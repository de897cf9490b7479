/* Comparing flush counts, which are steady, and times, which are not. */
#include "figures.h"

enum { SAMPLES_TO_JUDGE_TIME = 5, POOLED_SAMPLES_TO_JUDGE_TIME = 4, SAMPLES_TO_JUDGE_COUNT = 2 };

/* One timing, over all the reports of a batch that have it. */
struct summary {
    unsigned samples;
    double time, spread, longest;
    double fewest_flushes, most_flushes; /* negative if never counted */
    bool busy, unverified;
    bool chosen, beaten; /* in every report: its method was chosen; it lost to a challenger */
    int sync_method;     /* that it was timed with; 0 if none, or not always one */
};

static bool is_same_row(const struct wp_timing *a, const struct wp_timing *b)
{
    return a->choice == b->choice && a->method == b->method && a->workload == b->workload &&
           (a->workload != WP_SWEEP || a->bytes == b->bytes);
}

static const struct wp_timing *find_row(const struct wp_report *report, const struct wp_timing *row)
{
    for (unsigned i = 0; i < report->timing_count; i++)
        if (is_same_row(&report->timings[i], row))
            return &report->timings[i];
    return NULL;
}

/* Is ROW of the default sync method, and did another clearly win the race? */
static bool was_beaten(const struct wp_report *report, const struct wp_timing *row)
{
    return row->choice == WALPROBE_CHOICE_SYNC &&
           row->method == report->settings.preferences[row->choice].default_method &&
           wp_is_fast(report, row->choice, wp_chosen_name(report, row->choice));
}

/* The spread is the wider of that within a run and that between the runs. */
static struct summary summarise(const struct wp_batch *batch, const struct wp_timing *row)
{
    struct summary summary = {.fewest_flushes = -1,
                              .most_flushes = -1,
                              .busy = wp_batch_is_busy(batch),
                              .chosen = true,
                              .beaten = true};
    double times[WP_MAX_BATCH];
    double spreads[WP_MAX_BATCH];
    unsigned count = 0;

    for (const struct wp_report *report = batch->reports; report < batch->reports + batch->count;
         report++) {
        const struct wp_timing *timing = find_row(report, row);
        int sync = wp_timed_sync_method(report, row);

        if (timing == NULL || report->system.busy != summary.busy)
            continue;
        summary.chosen &= report->choices[row->choice].value == row->method;
        summary.beaten &= was_beaten(report, row);
        summary.sync_method = count == 0 || summary.sync_method == sync ? sync : 0;
        summary.samples += timing->samples;
        summary.unverified |= timing->unverified;
        summary.longest = WP_MAX(summary.longest, timing->max_us);
        times[count] = timing->p50_us;
        spreads[count++] = WP_MAX(timing->p75_us - timing->p25_us, 0);
        /* Counts include other programs' flushes unless the controls were quiet. */
        if (sync == 0 || timing->flushes < 0 || report->system.busy ||
            report->verdicts[sync].flush != WALPROBE_FLUSH_SEEN)
            continue;
        summary.most_flushes = WP_MAX(summary.most_flushes, timing->flushes);
        if (summary.fewest_flushes < 0 || timing->flushes < summary.fewest_flushes)
            summary.fewest_flushes = timing->flushes;
    }
    if (count == 0)
        return summary;
    wp_sort(times, count);
    wp_sort(spreads, count);
    summary.time = wp_quantile(times, count, 0.5);
    summary.spread = WP_MAX(wp_quantile(spreads, count, 0.5),
                            wp_quantile(times, count, 0.9) - wp_quantile(times, count, 0.1));
    return summary;
}

static struct wp_finding *add_row_finding(struct wp_comparison *comparison, enum wp_topic topic,
                                          const struct wp_timing *row)
{
    struct wp_finding *finding = wp_add_finding(comparison, topic, wp_timing_name(row));

    WP_ADD(finding->name, ", %s",
           row->workload == WP_SWEEP ? WP_SIZE(row->bytes) : wp_word(WP_WORKLOADS, row->workload));
    return finding;
}

static void compare_flushes(struct wp_comparison *comparison, const struct wp_timing *row,
                            const struct summary *old, const struct summary *new)
{
    double before = old->most_flushes;
    double after = new->fewest_flushes;
    double factor = wp_syncs_file_time(new->sync_method) ? 2.5 : 1.5;
    struct wp_finding *finding;

    if (before < 0 || after < 0 || old->sync_method != new->sync_method)
        return;
    finding = add_row_finding(comparison, WP_FLUSH_COUNT, row);
    WP_SET(finding->before, "%s", WP_FIXED(before, 1));
    WP_SET(finding->after, "%s", WP_FIXED(after, 1));
    finding->changed = strcmp(finding->before, finding->after) != 0;
    if (after > before && after >= before * factor && new->samples >= SAMPLES_TO_JUDGE_COUNT)
        finding->outcome = WP_FAILED;
    if (old->fewest_flushes > 0 && old->fewest_flushes >= new->most_flushes * factor &&
        old->samples >= SAMPLES_TO_JUDGE_COUNT) {
        WP_SET(finding->remark, "fewer: either work was saved, or a flush that is needed is gone");
        wp_note_fewer_flushes(comparison, finding->name, before, after);
    }
}

/* Why a row is not judged, and what it means if such a row is slower. */
struct unlikeness {
    const char *why; /* NULL if the same work was timed on both sides */
    enum wp_outcome if_slower;
};

static struct unlikeness find_unlikeness(const struct wp_batch *old, const struct wp_batch *new,
                                         const struct wp_timing *row, int old_sync, int new_sync)
{
    int own_check = wp_word_value(WP_CHECKS, wp_word(row->choice, row->method));
    const struct wp_decision *old_prealloc = &old->reports->choices[WALPROBE_CHOICE_PREALLOC];
    const struct wp_decision *new_prealloc = &new->reports->choices[WALPROBE_CHOICE_PREALLOC];
    int checks[2];

    if (row->method == 0)
        return (struct unlikeness){"not judged: it is only the floor", WP_FINE};
    if (old_sync != new_sync || new_sync == 0)
        return (struct unlikeness){"not judged: it was timed with different sync methods",
                                   WP_CANNOT_TELL};
    if (row->choice == WALPROBE_CHOICE_SYNC && old_prealloc->value != new_prealloc->value &&
        (old_prealloc->origin == WALPROBE_ORIGIN_PINNED ||
         new_prealloc->origin == WALPROBE_ORIGIN_PINNED))
        return (struct unlikeness){"not judged: it was timed on differently made segments",
                                   WP_CANNOT_TELL};
    checks[0] = new_sync;
    checks[1] = own_check != 0 ? own_check : new_sync;
    for (size_t i = 0; i < WP_COUNT(checks); i++) {
        const struct wp_verdict *before = wp_batch_verdict(old, checks[i]);
        const struct wp_verdict *after = wp_batch_verdict(new, checks[i]);

        if (!wp_work_differs(before, after))
            continue;
        if (after->value == WALPROBE_VERDICT_REAL && wp_is_unsound(before))
            return (struct unlikeness){"not judged: it became real, and now does the work",
                                       WP_FINE};
        return (struct unlikeness){"not judged: its verdict changed", WP_CANNOT_TELL};
    }
    return (struct unlikeness){NULL, WP_FAILED};
}

static bool is_slower(const struct summary *old, const struct summary *new, double threshold)
{
    return new->time - old->time > WP_MAX(threshold * old->time, old->spread + new->spread);
}

/* A method that has become very slow drops out of its race early, with few samples of each
 * workload. They are enough together if it is slower on every one. */
static bool is_slower_throughout(const struct wp_batch *old, const struct wp_batch *new,
                                 const struct wp_timing *row, double threshold)
{
    struct wp_timing other = *row;
    unsigned samples = 0;

    for (other.workload = WP_COMMIT; other.workload <= WP_BULK; other.workload++) {
        struct summary before = summarise(old, &other);
        struct summary after = summarise(new, &other);

        if (before.samples > 0 && after.samples > 0 && !is_slower(&before, &after, threshold))
            return false;
        samples += WP_MIN(before.samples, after.samples);
    }
    return row->workload <= WP_BULK && samples >= POOLED_SAMPLES_TO_JUDGE_TIME;
}

/* The methods of a race take turns, so other programs slow them all alike. One that was chosen,
 * and is now both much slower and clearly beaten, has a delay of its own. */
static bool fell_behind(const struct wp_comparison *comparison, const struct summary *old,
                        const struct summary *new)
{
    double threshold = WP_MAX(WP_BUSY_THRESHOLD, comparison->cost_threshold);

    if (!new->busy && !comparison->noisy)
        return false;
    if (!old->chosen || !new->beaten || new->samples < SAMPLES_TO_JUDGE_TIME)
        return false;
    return new->time - old->time > threshold * old->time;
}

/* Judges a row whose median grew past the threshold. */
static void judge_slower(struct wp_finding *finding, const struct summary *old,
                         const struct summary *new, bool throughout)
{
    finding->outcome = WP_CANNOT_TELL;
    if (new->busy)
        WP_SET(finding->remark, "not judged: other programs were using the disk");
    else if (!is_slower(old, new, 0))
        WP_SET(finding->remark, "within the spread; --repeat gives steadier figures");
    else if (WP_MIN(old->samples, new->samples) < SAMPLES_TO_JUDGE_TIME && !throughout)
        WP_SET(finding->remark,
               "too few samples to judge; --repeat or --effort=thorough gives more");
    else
        finding->outcome = WP_FAILED;
}

static void compare_speed(struct wp_comparison *comparison, const struct wp_timing *row,
                          const struct summary *old, const struct summary *new,
                          struct unlikeness unlike, bool throughout)
{
    struct wp_finding *finding = add_row_finding(comparison, WP_SPEED, row);

    finding->changed = true;
    WP_SET(finding->before, "%s", WP_DURATION(old->time));
    WP_SET(finding->after, "%s", WP_DURATION(new->time));
    finding->unverified = old->unverified || new->unverified;
    finding->ratio = new->time / old->time;
    finding->uncertainty = (old->spread + new->spread) / old->time;
    if (unlike.why == NULL && fell_behind(comparison, old, new)) {
        finding->outcome = WP_FAILED;
        WP_SET(finding->remark, "it now loses to a method that ran beside the same programs");
        return;
    }
    if (comparison->noisy)
        return;
    if (new->time - old->time <= comparison->threshold * old->time) {
        if (old->longest > 0 && new->longest > WP_MAX(WP_STALL * new->time, 10 * old->longest))
            WP_SET(finding->remark,
                   "one took %s, and none over %s before; stalls are judged from "
                   "runs with --effort=thorough",
                   WP_DURATION(new->longest), WP_DURATION(old->longest));
        return;
    }
    if (unlike.why != NULL) {
        finding->outcome = unlike.if_slower;
        WP_SET(finding->remark, "%s", unlike.why);
        return;
    }
    judge_slower(finding, old, new, throughout);
    if (finding->outcome == WP_FAILED && comparison->where != NULL &&
        row->choice == WALPROBE_CHOICE_SYNC && row->method == comparison->where_method)
        WP_SET(finding->remark, "the time went %s", comparison->where);
}

static bool has_timed(const struct wp_batch *batch, const struct wp_timing *row)
{
    struct wp_timing other = *row;

    for (other.workload = 1; other.workload < WP_WORKLOADS_END; other.workload++)
        if (summarise(batch, &other).samples > 0)
            return true;
    return false;
}

static const struct wp_report *fullest_report(const struct wp_batch *batch)
{
    const struct wp_report *fullest = batch->reports;

    for (unsigned i = 1; i < batch->count; i++)
        if (batch->reports[i].timing_count > fullest->timing_count)
            fullest = &batch->reports[i];
    return fullest;
}

/* A race leaves out the later workloads of a method that has lost, so only a method with no timing
 * at all is a gap. One that was unsound on the other side had no speed to keep. */
static void note_untimed(struct wp_comparison *comparison, const struct wp_batch *timed,
                         const struct wp_batch *other, const char *other_name)
{
    const struct wp_report *fullest = fullest_report(timed);
    unsigned gaps = 0;
    unsigned unseen = 0;

    for (const struct wp_timing *row = fullest->timings;
         row < fullest->timings + fullest->timing_count; row++) {
        if (summarise(other, row).samples > 0)
            continue;
        if (row->method == 0 || has_timed(other, row) ||
            wp_method_is(row->choice, row->method, WP_IF_OFFERED) ||
            wp_is_unsound(wp_verdict_on(other->reports, row->choice, row->method)))
            unseen++;
        else
            gaps++;
    }
    if (gaps > 0)
        wp_add_timing_gap(comparison,
                          "the %s side lacks %u timing%s; give both the same options, and if it "
                          "ran out of time, raise --max-time",
                          other_name, gaps, wp_plural(gaps));
    if (unseen > 0)
        wp_remark(&comparison->unseen, "%u timing%s that the %s side did not take", unseen,
                  wp_plural(unseen), other_name);
}

static void note_uncompared_speed(struct wp_comparison *comparison, const struct wp_batch *old,
                                  const struct wp_batch *new)
{
    if (wp_report_status(old->reports) == WALPROBE_RUN_FAKE &&
        wp_report_status(new->reports) == WALPROBE_RUN_OK)
        wp_remark(&comparison->unseen, "speed, since the old side's syncs were fake");
    else if (old->reports->latency.whole.commits > 0 && new->reports->latency.whole.commits > 0)
        wp_remark(&comparison->unseen, "the speed of other methods than the chosen ones");
    else
        wp_add_timing_gap(comparison, "speed was not compared; that takes a method that is real "
                                      "on both sides, and runs without --no-timing");
}

void wp_compare_timings(struct wp_comparison *comparison, const struct wp_batch *old,
                        const struct wp_batch *new, enum wp_topic topic)
{
    const struct wp_report *fullest = fullest_report(old);
    unsigned findings_before = comparison->finding_count;

    for (const struct wp_timing *row = fullest->timings;
         row < fullest->timings + fullest->timing_count; row++) {
        struct summary before = summarise(old, row);
        struct summary after = summarise(new, row);
        struct unlikeness unlike =
            find_unlikeness(old, new, row, before.sync_method, after.sync_method);

        if (after.samples == 0 || before.time <= 0)
            continue;
        if (topic == WP_SPEED)
            compare_speed(comparison, row, &before, &after, unlike,
                          is_slower_throughout(old, new, row, comparison->threshold));
        else if (unlike.why == NULL)
            compare_flushes(comparison, row, &before, &after);
    }
    /* On noisy processors these times are only shown, so none is missed. */
    if (topic != WP_SPEED || comparison->noisy)
        return;
    if (comparison->finding_count == findings_before) {
        note_uncompared_speed(comparison, old, new);
        return;
    }
    note_untimed(comparison, old, new, "new");
    note_untimed(comparison, new, old, "old");
}
