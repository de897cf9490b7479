/* Comparing flush counts, which are steady, and times, which are not. */
#include "compare.h"
#include "../../lib/util/stats.h"

enum { SAMPLES_TO_JUDGE_TIME = 5, POOLED_SAMPLES_TO_JUDGE_TIME = 4, SAMPLES_TO_JUDGE_COUNT = 2 };

/* One timing, over all the reports of a batch that have it. */
struct summary {
    unsigned samples;
    double time, spread, longest;
    double fewest_flushes, most_flushes; /* negative if never counted */
    bool busy, unverified;
    int sync_method; /* that it was timed with; 0 if none, or not always one */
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

/* The spread is the wider of that within a run and that between the runs. */
static struct summary summarise(const struct wp_batch *batch, const struct wp_timing *row)
{
    struct summary summary = {.fewest_flushes = -1, .most_flushes = -1};
    double times[WP_MAX_BATCH];
    double spreads[WP_MAX_BATCH];
    unsigned count = 0;

    for (const struct wp_report *report = batch->reports; report < batch->reports + batch->count;
         report++) {
        const struct wp_timing *timing = find_row(report, row);
        int sync = wp_timed_sync_method(report, row);

        if (timing == NULL)
            continue;
        summary.sync_method = count == 0 || summary.sync_method == sync ? sync : 0;
        summary.samples += timing->samples;
        summary.busy |= report->system.busy;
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

bool wp_syncs_file_time(int sync_method)
{
    return sync_method == WALPROBE_SYNC_FSYNC || sync_method == WALPROBE_SYNC_OPEN_SYNC;
}

static void compare_flushes(struct wp_comparison *comparison, const struct wp_timing *row,
                            const struct summary *old, const struct summary *new)
{
    double before = old->most_flushes;
    double after = new->fewest_flushes;
    struct wp_finding *finding;

    if (before < 0 || after < 0 || old->sync_method != new->sync_method)
        return;
    finding = add_row_finding(comparison, WP_FLUSH_COUNT, row);
    WP_SET(finding->before, "%s", WP_FIXED(before, 1));
    WP_SET(finding->after, "%s", WP_FIXED(after, 1));
    finding->changed = strcmp(finding->before, finding->after) != 0;
    if (after > before && after >= before * (wp_syncs_file_time(new->sync_method) ? 2.5 : 1.5) &&
        new->samples >= SAMPLES_TO_JUDGE_COUNT)
        finding->outcome = WP_FAILED;
}

/* NULL if the same work was timed on both sides. */
static const char *why_unlike(const struct wp_batch *old, const struct wp_batch *new,
                              const struct wp_timing *row, int old_sync, int new_sync)
{
    const struct wp_method *method = wp_method(row->choice, row->method);
    const struct wp_decision *old_prealloc = &old->reports->choices[WALPROBE_CHOICE_PREALLOC];
    const struct wp_decision *new_prealloc = &new->reports->choices[WALPROBE_CHOICE_PREALLOC];
    int checks[2];

    if (method == NULL)
        return "not judged: it is only the floor";
    if (old_sync != new_sync || new_sync == 0)
        return "not judged: it was timed with different sync methods";
    if (row->choice == WALPROBE_CHOICE_SYNC && old_prealloc->value != new_prealloc->value &&
        (old_prealloc->origin == WALPROBE_ORIGIN_PINNED ||
         new_prealloc->origin == WALPROBE_ORIGIN_PINNED))
        return "not judged: it was timed on differently made segments";
    checks[0] = new_sync;
    checks[1] = wp_check_named(method->name) != 0 ? wp_check_named(method->name) : new_sync;
    for (size_t i = 0; i < WP_COUNT(checks); i++) {
        int after = wp_batch_verdict(new, checks[i])->value;

        if (wp_batch_verdict(old, checks[i])->value != after)
            return after == WALPROBE_VERDICT_REAL
                       ? "not judged: it became real, and now does the work"
                       : "not judged: it is no longer real";
    }
    return NULL;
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

static void compare_speed(struct wp_comparison *comparison, const struct wp_timing *row,
                          const struct summary *old, const struct summary *new, const char *unlike,
                          bool throughout)
{
    struct wp_finding *finding = add_row_finding(comparison, WP_SPEED, row);

    finding->changed = true;
    WP_SET(finding->before, "%s", WP_DURATION(old->time));
    WP_SET(finding->after, "%s", WP_DURATION(new->time));
    finding->unverified = old->unverified || new->unverified;
    finding->ratio = new->time / old->time;
    finding->uncertainty = (old->spread + new->spread) / old->time;
    if (!is_slower(old, new, comparison->threshold)) {
        if (old->longest > 0 && new->longest > WP_MAX(WP_STALL * new->time, 10 * old->longest))
            WP_SET(finding->remark,
                   "one took %s, and none over %s before; stalls are judged from "
                   "runs with --effort=thorough",
                   WP_DURATION(new->longest), WP_DURATION(old->longest));
        return;
    }
    if (unlike != NULL)
        WP_SET(finding->remark, "%s", unlike);
    else if (new->busy)
        WP_SET(finding->remark,
               "not judged: other programs were using the disk; run it again without them");
    else if (WP_MIN(old->samples, new->samples) < SAMPLES_TO_JUDGE_TIME && !throughout)
        WP_SET(finding->remark,
               "too few samples to judge; --repeat or --effort=thorough gives more");
    else
        finding->outcome = WP_FAILED;
    if (finding->outcome == WP_FAILED && comparison->where != NULL &&
        row->choice == WALPROBE_CHOICE_SYNC && row->method == comparison->where_method)
        WP_SET(finding->remark, "the time went %s", comparison->where);
}

void wp_compare_timings(struct wp_comparison *comparison, const struct wp_batch *old,
                        const struct wp_batch *new, enum wp_topic topic)
{
    const struct wp_report *fullest = old->reports;
    unsigned findings_before = comparison->finding_count;
    unsigned untimed = 0;

    for (unsigned i = 1; i < old->count; i++)
        if (old->reports[i].timing_count > fullest->timing_count)
            fullest = &old->reports[i];
    for (const struct wp_timing *row = fullest->timings;
         row < fullest->timings + fullest->timing_count; row++) {
        struct summary before = summarise(old, row);
        struct summary after = summarise(new, row);
        const char *unlike = why_unlike(old, new, row, before.sync_method, after.sync_method);

        untimed += after.samples == 0 && !wp_method_is(row->choice, row->method, WP_IF_OFFERED);
        if (after.samples == 0 || before.time <= 0)
            continue;
        if (topic == WP_SPEED)
            compare_speed(comparison, row, &before, &after, unlike,
                          is_slower_throughout(old, new, row, comparison->threshold));
        else if (unlike == NULL)
            compare_flushes(comparison, row, &before, &after);
    }
    if (topic == WP_SPEED && comparison->finding_count == findings_before)
        wp_remark(&comparison->advice, "Speed was not compared: that takes a method that is real "
                                       "on both sides, and runs without --no-timing.");
    else if (topic == WP_SPEED && untimed > 0)
        wp_remark(&comparison->advice,
                  "The new side lacks %u of the old side's timings; if it ran out of time, raise "
                  "--max-time.",
                  untimed);
}
