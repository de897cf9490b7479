/* The policy. A choice is pinned, or settled by the verdicts, or else by its race. */
#include "decide.h"

#define NEAR_MARGIN 0.1

static bool is_real(const struct wp_verdict *verdict)
{
    return verdict->value == WALPROBE_VERDICT_REAL;
}

/* Both are true, as the choice is then made. */
#define MEASURED(decision, method, ...)                                                            \
    ((decision)->value = (method), (decision)->origin = WALPROBE_ORIGIN_MEASURED,                  \
     WP_SET((decision)->reason, __VA_ARGS__), true)
#define KEEP_DEFAULT(decision, ...) (WP_SET((decision)->reason, __VA_ARGS__), true)

/* The choices that are timed with the chosen sync method. */
static bool settle_after_sync(const struct wp_report *report, int choice,
                              struct wp_decision *decision)
{
    const struct wp_verdict *other = &report->other_write_method;
    const struct wp_verdict *sync = &report->verdicts[report->choices[WALPROBE_CHOICE_SYNC].value];

    if (!wp_does_sync(sync) && !wp_may_time(report, sync))
        return KEEP_DEFAULT(decision, "not timed, since the sync method is not real");
    if (choice == WALPROBE_CHOICE_WRITE && report->system.direct_ignored)
        return KEEP_DEFAULT(decision, "O_DIRECT is refused or ignored here");
    if (choice == WALPROBE_CHOICE_WRITE)
        return other->value != 0 && !wp_may_time(report, other) &&
               KEEP_DEFAULT(decision, "with the other method, the sync is %s: %.400s",
                            wp_word(WP_VERDICTS, other->value), other->reason);
    if (report->settings.recycled)
        return KEEP_DEFAULT(decision,
                            "segments are reused, so it hardly matters how they are made");
    return !wp_may_time(report, wp_verdict_on(report, WALPROBE_CHOICE_PREALLOC, decision->value)) &&
           KEEP_DEFAULT(decision, "it is not known to be real, so it was not timed");
}

static bool settle_extend(const struct wp_report *report, struct wp_decision *decision)
{
    int verdict = report->verdicts[WP_POSIX_FALLOCATE].value;

    if (verdict == WALPROBE_VERDICT_UNVERIFIED)
        return KEEP_DEFAULT(decision, "posix_fallocate is unverified");
    if (verdict == WALPROBE_VERDICT_REAL && report->system.compressed)
        return MEASURED(decision, WALPROBE_EXTEND_WRITE_ZEROS,
                        "posix_fallocate would switch compression off");
    return MEASURED(decision, decision->value, "posix_fallocate is %s",
                    wp_word(WP_VERDICTS, verdict));
}

/* Hinted and deferred syncing open each file a second time to sync it. */
static bool settle_tree(const struct wp_report *report, struct wp_decision *decision)
{
    if (report->settings.effort != WP_THOROUGH)
        return KEEP_DEFAULT(decision, "timed only with --effort=thorough");
    if (report->settings.direct)
        return KEEP_DEFAULT(decision,
                            "trees are written buffered, so they are not timed with --direct");
    if (report->second_descriptor.value == WALPROBE_VERDICT_FAKE &&
        is_real(&report->verdicts[WP_FSYNC]))
        return MEASURED(
            decision, WALPROBE_TREE_SYNC_FSYNC_EACH,
            "an fsync through a second descriptor does not sync what the first one wrote");
    return (report->second_descriptor.value == 0 ||
            !wp_may_time(report, &report->second_descriptor)) &&
           KEEP_DEFAULT(decision, "not timed, since fsync was not shown to be real");
}

/* "takes 0.52x the time of fdatasync on mixed, 1.00x on commit" */
static void add_ratios(char *to, const struct wp_samples *samples, const struct wp_race *race,
                       int method)
{
    double deciding = wp_time_ratio(samples, race->choice, method, race->deciding);

    wp_append(to, WP_LINE_MAX, "takes %sx the time of %s", WP_FIXED(deciding, 2),
              wp_method(race->choice, race->default_method)->name);
    if (race->choice != WALPROBE_CHOICE_TREE_SYNC)
        wp_append(to, WP_LINE_MAX, " on %s", wp_workload(race->deciding)->name);
    for (int other = 1; other < WP_WORKLOADS_END; other++) {
        double ratio = wp_time_ratio(samples, race->choice, method, other);

        if (other != race->deciding && race->roles[other] != WP_NOT_RUN && ratio > 0)
            wp_append(to, WP_LINE_MAX, ", %sx on %s", WP_FIXED(ratio, 2), wp_workload(other)->name);
    }
    if (deciding > WP_CLEARLY_FASTER - NEAR_MARGIN && deciding < WP_CLEARLY_FASTER + NEAR_MARGIN)
        wp_append(to, WP_LINE_MAX, "; that lies at the margin, so another run may differ");
}

struct race_result {
    int winner;     /* the first in the table, unless a later one is clearly faster than it */
    int ineligible; /* won, but may not be chosen */
    int nearest, stalling;
    int barred; /* was clearly faster, but has a caveat */
    bool undecided;
};

static struct race_result read_race(const struct wp_samples *samples, const struct wp_race *race,
                                    const struct wp_report *report)
{
    struct race_result result = {0};
    double best = 0;

    for (int method = 1; method <= WP_MAX_METHODS; method++) {
        double ratio = wp_time_ratio(samples, race->choice, method, race->deciding);
        enum wp_standing standing = wp_standing(samples, race->choice, method);

        /* A syncfs that did nothing is quick too. */
        if (ratio > 0 && ratio <= WP_CLEARLY_FASTER && !wp_is_challenger(race, method) &&
            wp_find_series(samples, race->choice, method, race->deciding)->flushes != 0)
            result.barred = method;
        if (!wp_is_challenger(race, method))
            continue;
        result.undecided |= standing == WP_OPEN;
        result.stalling = standing == WP_STALLS ? method : result.stalling;
        if (ratio > 0 && (result.nearest == 0 || ratio < best)) {
            result.nearest = method;
            best = ratio;
        }
        if (standing == WP_WON && !is_real(wp_verdict_on(report, race->choice, method)))
            result.ineligible = result.ineligible != 0 ? result.ineligible : method;
        else if (standing == WP_WON &&
                 (result.winner == 0 ||
                  wp_is_clearly_faster(samples, race->choice, method, result.winner)))
            result.winner = method;
    }
    return result;
}

/* Why the race gave no winner, in TO of WP_LINE_MAX bytes. False if it did not settle that. */
static bool explain_race(char *to, const struct wp_samples *samples, const struct wp_race *race,
                         struct race_result result)
{
    if (race->obstacle != 0 && result.undecided)
        return !wp_append(to, WP_LINE_MAX, "the timing ended early: %s",
                          WP_ERROR_TEXT(race->obstacle));
    if (result.ineligible != 0)
        return !wp_append(to, WP_LINE_MAX,
                          "%s is faster, but it could not be confirmed that it reaches the disk",
                          wp_method(race->choice, result.ineligible)->name);
    if (result.stalling != 0)
        return wp_append(to, WP_LINE_MAX,
                         "%s is usually faster, but it stalls: in the mean it takes %sx the time",
                         wp_method(race->choice, result.stalling)->name,
                         WP_FIXED(wp_mean_ratio(samples, race->choice, result.stalling), 2));
    if (result.barred != 0) {
        const struct wp_method *barred = wp_method(race->choice, result.barred);

        wp_append(to, WP_LINE_MAX,
                  "%s takes %sx the time, but is never chosen unasked, since %s; otherwise ",
                  barred->name,
                  WP_FIXED(wp_time_ratio(samples, race->choice, result.barred, race->deciding), 2),
                  barred->caveat);
    }
    if (result.nearest == 0)
        return wp_append(to, WP_LINE_MAX, "no other method is real and may be chosen");
    wp_append(to, WP_LINE_MAX, "nothing is clearly better: the nearest, %s, ",
              wp_method(race->choice, result.nearest)->name);
    add_ratios(to, samples, race, result.nearest);
    return true;
}

/* Where the syncs that a race was timed with are unverified, it changes no default. */
static bool settle_by_race(const struct wp_record *record, const struct wp_race *race,
                           const struct wp_report *report, struct wp_decision *decision)
{
    struct race_result result = read_race(&record->samples, race, report);
    int sync = race->choice == WALPROBE_CHOICE_SYNC ? race->default_method : race->sync_method;
    const int *offered = record->settings.preferences[race->choice].offered;

    if (!wp_does_sync(&report->verdicts[sync])) {
        WP_SET(decision->reason, "the syncs are unverified, so timing changes nothing; ");
        result.ineligible = result.winner != 0 ? result.winner : result.ineligible;
        explain_race(decision->reason, &record->samples, race, result);
    } else if (result.winner != 0) {
        (void)MEASURED(decision, result.winner, "clearly faster: it ");
        add_ratios(decision->reason, &record->samples, race, result.winner);
    } else if (offered[0] == race->default_method && offered[1] == 0) {
        (void)MEASURED(decision, race->default_method, "no other method was offered");
    } else if (explain_race(decision->reason, &record->samples, race, result)) {
        decision->origin = WALPROBE_ORIGIN_MEASURED;
    }
    return true;
}

/* False if the choice waits for its race. DECISION holds the baseline. */
static bool settle(const struct wp_record *record, const struct wp_report *report, int choice,
                   struct wp_decision *decision)
{
    const struct wp_race *race = &record->samples.races[choice];
    const char *untimed = wp_why_not_time(record, report);
    bool after_sync = choice == WALPROBE_CHOICE_PREALLOC || choice == WALPROBE_CHOICE_WRITE;

    if (choice > wp_choice_count(&record->settings))
        return KEEP_DEFAULT(decision, "no other method was offered");
    if (choice == WALPROBE_CHOICE_EXTEND)
        return settle_extend(report, decision);
    if (untimed != NULL)
        return KEEP_DEFAULT(decision, "%s", untimed);
    if (choice != WALPROBE_CHOICE_TREE_SYNC && wp_discredited_winner(record, report) != 0)
        return KEEP_DEFAULT(decision, "the fastest sync method turned out not to be real");
    if ((after_sync && settle_after_sync(report, choice, decision)) ||
        (choice == WALPROBE_CHOICE_TREE_SYNC && settle_tree(report, decision)))
        return true;
    if (race->finished &&
        (race->default_method != decision->value ||
         (after_sync && race->sync_method != report->choices[WALPROBE_CHOICE_SYNC].value)))
        return KEEP_DEFAULT(decision,
                            "it was timed against a method that turned out not to be real");
    return race->finished && settle_by_race(record, race, report, decision);
}

int wp_discredited_winner(const struct wp_record *record, const struct wp_report *report)
{
    const struct wp_race *races = record->samples.races;
    int method = races[WALPROBE_CHOICE_PREALLOC].sync_method;
    bool won = method != 0 && races[WALPROBE_CHOICE_SYNC].finished &&
               method != races[WALPROBE_CHOICE_SYNC].default_method;

    return won && !wp_does_sync(&report->verdicts[method]) ? method : 0;
}

void wp_choose(const struct wp_record *record, struct wp_report *report)
{
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        const struct wp_preference *preference = &record->settings.preferences[choice];
        const struct wp_verdict *usual = wp_verdict_on(report, choice, preference->default_method);
        int baseline = wp_baseline(record, report, choice);
        struct wp_decision decision = {baseline, .origin = WALPROBE_ORIGIN_DEFAULT};

        if (preference->pinned != 0)
            decision = (struct wp_decision){preference->pinned, WALPROBE_ORIGIN_PINNED,
                                            .reason = "as asked"};
        else if (!settle(record, report, choice, &decision))
            decision.awaits_race = KEEP_DEFAULT(&decision, "%s", record->left_because);
        if (preference->pinned == 0 && decision.value == baseline &&
            baseline != preference->default_method)
            (void)MEASURED(&decision, baseline, "%s %s%s",
                           wp_method(choice, preference->default_method)->name,
                           usual->error[0] != '\0' ? "fails" : "is ",
                           usual->error[0] != '\0' ? "" : wp_word(WP_VERDICTS, usual->value));
        report->choices[choice] = decision;
    }
}
