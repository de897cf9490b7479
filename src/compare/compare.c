/* Comparing set-ups, verdicts and choices. */
#include "compare.h"
#include "figures.h"
#include "../latency/latency.h"

static struct wp_finding *add_pair(struct wp_comparison *comparison, enum wp_topic topic,
                                   const char *name, const char *before, const char *after)
{
    struct wp_finding *finding = wp_add_finding(comparison, topic, name);

    finding->changed = strcmp(before, after) != 0;
    WP_SET(finding->before, "%s", before[0] != '\0' ? before : "unknown");
    WP_SET(finding->after, "%s", after[0] != '\0' ? after : "unknown");
    return finding;
}

static const char *system_text(const struct wp_report *report, const struct wp_system_field *field)
{
    const char *member = (const char *)&report->system + field->offset;

    if (field->optional && member[0] == '\0')
        return "none";
    return field->size > 0 ? member : *(const bool *)member ? "yes" : "no";
}

static void compare_setup(struct wp_comparison *comparison, const struct wp_report *old,
                          const struct wp_report *new)
{
    char before[WP_SHAPING_SETTINGS][WP_LINE_MAX];
    char after[WP_SHAPING_SETTINGS][WP_LINE_MAX];

    for (const struct wp_system_field *field = wp_system_fields(); field->key != NULL; field++)
        add_pair(comparison, WP_SETUP, field->key, system_text(old, field),
                 system_text(new, field));
    wp_describe_settings(old, before);
    wp_describe_settings(new, after);
    for (int i = 0; i < WP_SHAPING_SETTINGS; i++)
        add_pair(comparison, WP_SETUP, wp_setting_name(i), before[i], after[i]);
    add_pair(comparison, WP_SETUP, "clients", wp_describe_traffic(&old->latency.traffic, before[0]),
             wp_describe_traffic(&new->latency.traffic, after[0]));
    add_pair(comparison, WP_SETUP, "walprobe", old->version, new->version);
}

static const char *describe_verdict(char *to, const struct wp_verdict *verdict)
{
    if (verdict->fails)
        wp_format(to, WP_NAME_MAX, "fails, %s", verdict->error);
    else
        wp_format(to, WP_NAME_MAX, "%s", wp_word(WP_VERDICTS, verdict->value));
    if (verdict->value == WALPROBE_VERDICT_REAL && verdict->flush != 0)
        wp_append(to, WP_NAME_MAX, " (flush %s)", wp_word(WP_FLUSHES, verdict->flush));
    return to;
}

/* Did a device that was flushed in OLD get no flush at all in NEW? A flush that is merely out of
 * sight, behind other programs' flushes or without counters, has not stopped. */
static bool flushes_stopped(const struct wp_report *old, const struct wp_report *new)
{
    for (unsigned i = 0; i < old->device_count && old->device_count == new->device_count; i++) {
        const struct wp_device_line *now = &new->devices[i];

        if (old->devices[i].flushes > 0 && now->counts_flushes && now->writes > 0 &&
            now->flushes == 0)
            return true;
    }
    return strcmp(old->system.write_cache, "write back") == 0 &&
           strcmp(new->system.write_cache, "write through") == 0;
}

static void compare_verdict(struct wp_comparison *comparison, const char *name,
                            const struct wp_verdict *old, const struct wp_verdict *new,
                            bool unflushed)
{
    char before[WP_NAME_MAX];
    char after[WP_NAME_MAX];
    struct wp_finding *finding = add_pair(
        comparison, WP_VERDICT, name, describe_verdict(before, old), describe_verdict(after, new));

    if (!finding->changed)
        return;
    if (new->fails && (wp_does_sync(old) || !wp_is_unsound(old))) {
        finding->outcome = WP_FAILED;
    } else if (unflushed && old->flush == WALPROBE_FLUSH_SEEN &&
               new->flush != WALPROBE_FLUSH_SEEN) {
        finding->outcome = WP_FAILED;
        WP_SET(finding->remark, "its flushes have stopped; %s", new->reason);
    } else if (new->value == WALPROBE_VERDICT_REAL && old->value != WALPROBE_VERDICT_REAL) {
        WP_SET(finding->remark, "it became real%s",
               old->value == WALPROBE_VERDICT_FAKE
                   ? ", and is slower if anything because it now does the work"
                   : "");
    } else if (old->value == WALPROBE_VERDICT_UNVERIFIED ||
               new->value == WALPROBE_VERDICT_UNVERIFIED) {
        bool old_is_open = old->value == WALPROBE_VERDICT_UNVERIFIED;

        finding->outcome = WP_CANNOT_TELL;
        WP_SET(finding->remark, "%s; to settle it, make the %s report again without that cause",
               (old_is_open ? old : new)->reason, old_is_open ? "old" : "new");
    } else {
        if (old->value != new->value &&
            (old->value == WALPROBE_VERDICT_REAL || new->value == WALPROBE_VERDICT_FAKE))
            finding->outcome = WP_FAILED;
        WP_SET(finding->remark, "%s", new->reason);
    }
}

static bool is_open(const struct wp_verdict *verdict)
{
    return verdict->value == WALPROBE_VERDICT_UNVERIFIED && !verdict->fails;
}

/* A verdict that is unverified on both sides could hide any change. For a sync that is a gap,
 * unless the tester expects the chosen method to be unverified, as on a network mount. */
static void note_open_verdicts(struct wp_comparison *comparison, const struct wp_batch *old,
                               const struct wp_batch *new,
                               const struct wp_expectations *expectations)
{
    int chosen = new->reports->choices[WALPROBE_CHOICE_SYNC].value;
    bool accepted = expectations->values[chosen - 1] == WALPROBE_VERDICT_UNVERIFIED;
    char gaps[WP_LINE_MAX] = "";
    char unseen[WP_LINE_MAX] = "";
    const char *reason = "";

    for (int check = 1; check < WP_CHECKS_END; check++) {
        const struct wp_verdict *before = wp_batch_verdict(old, check);
        const struct wp_verdict *after = wp_batch_verdict(new, check);
        char *names = unseen;

        if (before->omitted && after->omitted)
            continue;
        if (!before->omitted && !after->omitted && !(is_open(before) && is_open(after)))
            continue;
        if (check <= WP_SYNC_METHODS && !accepted) {
            names = gaps;
            reason = before->omitted ? before->reason : after->reason;
        }
        wp_append(names, WP_LINE_MAX, "%s%s", names[0] != '\0' ? ", " : "", wp_check_name(check));
    }
    if (gaps[0] != '\0')
        wp_remark(&comparison->gaps, "a lost flush would not show in %s: %s", gaps, reason);
    if (unseen[0] != '\0')
        wp_remark(&comparison->unseen, "%s, for want of a verdict on both sides", unseen);
}

/* The report whose choice is the commonest in its batch. */
static const struct wp_report *typical_report(const struct wp_batch *batch, int choice)
{
    unsigned votes[WP_MAX_METHODS + 1] = {0};
    const struct wp_report *typical = batch->reports;

    for (unsigned i = 0; i < batch->count; i++)
        if (++votes[batch->reports[i].choices[choice].value] >
            votes[typical->choices[choice].value])
            typical = &batch->reports[i];
    return typical;
}

static void compare_choice(struct wp_comparison *comparison, const struct wp_batch *old,
                           const struct wp_batch *new, int choice)
{
    const struct wp_report *now = typical_report(new, choice);
    struct wp_finding *finding =
        add_pair(comparison, WP_CHOICE, wp_choice(choice)->name,
                 wp_chosen_name(typical_report(old, choice), choice), wp_chosen_name(now, choice));

    if (finding->changed)
        WP_SET(finding->remark, "%s: %s", wp_word(WP_ORIGINS, now->choices[choice].origin),
               now->choices[choice].reason);
}

/* An expectation fails if it does in any report, and is met if it is in any other. */
static void check_expectation(struct wp_comparison *comparison, const struct wp_batch *new,
                              const struct wp_expectations *expectations, int answer)
{
    struct wp_finding *finding = wp_add_finding(comparison, WP_EXPECTATION, wp_answer_name(answer));

    finding->changed = true;
    WP_SET(finding->before, "%s expected", wp_answer_word(answer, expectations->values[answer]));
    for (unsigned i = 0; i < new->count && finding->outcome != WP_FAILED; i++) {
        enum wp_outcome outcome =
            wp_judge_answer(&new->reports[i], answer, expectations->values[answer]);

        if (i > 0 && outcome == WP_CANNOT_TELL)
            continue;
        finding->outcome = outcome;
        WP_SET(finding->after, "%s found",
               wp_answer_word(answer, wp_answer_value(&new->reports[i], answer)));
    }
}

static void check_safety(struct wp_comparison *comparison, const struct wp_batch *new)
{
    struct wp_finding *finding = wp_add_finding(comparison, WP_EXPECTATION, "commits");

    finding->changed = true;
    WP_SET(finding->before, "safe expected");
    WP_SET(finding->after, "safe found");
    for (unsigned i = 0; i < new->count; i++) {
        char line[WP_LINE_MAX];
        enum wp_outcome outcome = wp_judge_safety(&new->reports[i], line);

        if (outcome <= finding->outcome)
            continue;
        finding->outcome = outcome;
        WP_SET(finding->after, "%s", line);
    }
}

static bool any_probed(const struct wp_batch *batch)
{
    for (unsigned i = 0; i < batch->count; i++)
        if (batch->reports[i].probed)
            return true;
    return false;
}

static bool any_wants_timing(const struct wp_batch *batch)
{
    for (unsigned i = 0; i < batch->count; i++)
        if (!batch->reports[i].settings.no_timing)
            return true;
    return false;
}

static void compare_verdicts(struct wp_comparison *comparison, const struct wp_batch *old,
                             const struct wp_batch *new)
{
    bool unflushed = false;

    for (unsigned i = 0; i < new->count; i++)
        unflushed |= flushes_stopped(old->reports, &new->reports[i]);
    for (int check = 1; check < WP_CHECKS_END; check++)
        if (!old->reports->verdicts[check].omitted && !new->reports->verdicts[check].omitted)
            compare_verdict(comparison, wp_check_name(check), wp_batch_verdict(old, check),
                            wp_batch_verdict(new, check), unflushed);
    if (old->reports->second_descriptor.value != 0 && new->reports->second_descriptor.value != 0)
        compare_verdict(comparison, "second_descriptor", &old->reports->second_descriptor,
                        &new->reports->second_descriptor, unflushed);
}

/* Says what keeps the times of the two sides from being judged in full. */
static void note_timing_gaps(struct wp_comparison *comparison, const struct wp_batch *old,
                             const struct wp_batch *new)
{
    const char *differing = wp_differing_setting(old->reports, new->reports);

    if (!comparison->wants_timing)
        wp_remark(&comparison->unseen, "speed, costs and tails, since neither side was timed");
    else if (differing != NULL)
        wp_add_timing_gap(
            comparison,
            "speed and flush counts were not compared; make both reports with the same --%s%s",
            differing,
            strcmp(differing, "direct") == 0
                ? ", or see both speeds side by side with --write-methods=buffered,direct"
                : "");
    else if (wp_batch_is_busy(old) || wp_batch_is_busy(new))
        wp_add_timing_gap(comparison,
                          "other programs were using the disk in the %s run, so only a large "
                          "delay could show; run it again without them",
                          wp_batch_is_busy(new) ? "new" : "old");
}

void wp_compare(struct wp_comparison *comparison, const struct wp_batch *old,
                const struct wp_batch *new, double threshold,
                const struct wp_expectations *expectations)
{
    bool same_settings = wp_differing_setting(old->reports, new->reports) == NULL;

    memset(comparison, 0, sizeof *comparison);
    comparison->old_count = old->count;
    comparison->new_count = new->count;
    comparison->threshold = threshold >= 0 ? threshold : WP_DEFAULT_THRESHOLD;
    comparison->cost_threshold = threshold >= 0 ? threshold : WP_DEFAULT_COST_THRESHOLD;
    comparison->wants_timing = any_wants_timing(old) || any_wants_timing(new);
    comparison->noisy = wp_batch_is_noisy(old) || wp_batch_is_noisy(new);
    if (!any_probed(old) || !any_probed(new))
        wp_remark(&comparison->gaps,
                  "the %s side could not probe; remove the cause that its warning names, and run "
                  "it again",
                  any_probed(old) ? "new" : "old");
    note_timing_gaps(comparison, old, new);
    note_open_verdicts(comparison, old, new, expectations);

    compare_setup(comparison, old->reports, new->reports);
    compare_verdicts(comparison, old, new);
    if (same_settings)
        wp_compare_timings(comparison, old, new, WP_FLUSH_COUNT);
    for (int choice = 1; choice <= WP_MIN(wp_choice_count(&old->reports->settings),
                                          wp_choice_count(&new->reports->settings));
         choice++)
        compare_choice(comparison, old, new, choice);
    if (same_settings && wp_times_are_comparable(old, new)) {
        wp_compare_latency(comparison, old, new);
        wp_compare_timings(comparison, old, new, WP_SPEED);
    }
    wp_compare_conditions(comparison, old, new);
    for (int answer = 0; answer < WP_ANSWERS; answer++)
        if (expectations->values[answer] != 0)
            check_expectation(comparison, new, expectations, answer);
    if (expectations->safe)
        check_safety(comparison, new);

    wp_conclude_comparison(comparison);
}
