#include "policy.h"

#include <stdarg.h>
#include <stdio.h>

static bool is_real(const struct wp_verdict *verdict)
{
    return verdict->value == WALPROBE_VERDICT_REAL;
}

static void decide(struct wp_report *report, int choice, int value, int origin, const char *reason,
                   ...) WP_PRINTF(5, 6);
static void decide(struct wp_report *report, int choice, int value, int origin, const char *reason,
                   ...)
{
    struct wp_decision *decision = &report->choices[choice];
    va_list arguments;

    decision->value = value;
    decision->origin = origin;
    va_start(arguments, reason);
    vsnprintf(decision->reason, sizeof decision->reason, reason, arguments);
    va_end(arguments);
}

static void keep_default(struct wp_report *report, int choice, const char *why)
{
    const struct wp_wish *wish = &report->settings.wishes[choice];

    if (wish->pinned != 0)
        decide(report, choice, wish->pinned, WALPROBE_ORIGIN_PINNED, "as asked");
    else
        decide(report, choice, wish->fallback, WALPROBE_ORIGIN_DEFAULT, "%s", why);
}

void wp_keep_defaults(struct wp_report *report, const char *why)
{
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        if (report->choices[choice].value == 0)
            keep_default(report, choice, why);
}

bool wp_may_measure(const struct wp_report *report)
{
    return wp_does_sync(wp_default_sync_verdict(report));
}

/* Could METHOD be chosen, if it won? */
static bool is_eligible(const struct wp_report *report, int choice, int method)
{
    const struct wp_method *row = wp_method(choice, method);
    const struct wp_verdict *verdict;

    if (row->caveat != NULL || !wp_is_offered(&report->settings, choice, method))
        return false;
    if (row->subject == WP_NO_SUBJECT)
        return true;
    verdict = &report->verdicts[row->subject];
    return is_real(verdict) &&
           (choice != WALPROBE_CHOICE_SYNC || verdict->flush == WALPROBE_FLUSH_SEEN ||
            verdict->flush == WALPROBE_FLUSH_NOT_NEEDED);
}

static void settle_prealloc_by_evidence(struct wp_report *report)
{
    const int choice = WALPROBE_CHOICE_PREALLOC;
    const struct wp_method *fallback = wp_method(choice, report->settings.wishes[choice].fallback);
    int verdict = fallback->subject != WP_NO_SUBJECT ? report->verdicts[fallback->subject].value
                                                     : WALPROBE_VERDICT_REAL;

    if (!wp_does_sync(wp_sync_verdict(report, report->choices[WALPROBE_CHOICE_SYNC].value)))
        keep_default(report, choice, "not timed, since the sync method is not real");
    else if (verdict == WALPROBE_VERDICT_REAL)
        return;
    else if (verdict == WALPROBE_VERDICT_UNVERIFIED ||
             !is_eligible(report, choice, WALPROBE_PREALLOC_WRITE_ZEROS))
        keep_default(report, choice, "it is not known to be real, so it was not timed");
    else
        decide(report, choice, WALPROBE_PREALLOC_WRITE_ZEROS, WALPROBE_ORIGIN_MEASURED, "%s is %s",
               fallback->name, wp_word(WP_VERDICTS, verdict));
}

/* Hinted and deferred syncing open each file a second time to sync it. */
static void settle_tree_by_evidence(struct wp_report *report)
{
    const int choice = WALPROBE_CHOICE_TREE_SYNC;

    if (report->settings.effort != WP_THOROUGH)
        keep_default(report, choice, "timed only with --effort=thorough");
    else if (report->settings.direct)
        keep_default(report, choice,
                     "trees are written buffered, so they are not timed with --direct");
    else if (report->second_descriptor.value == WALPROBE_VERDICT_FAKE &&
             is_real(&report->verdicts[WP_FSYNC]))
        decide(report, choice, WALPROBE_TREE_SYNC_FSYNC_EACH, WALPROBE_ORIGIN_MEASURED,
               "an fsync through a second descriptor does not sync what the first one wrote");
    else if (!is_real(&report->second_descriptor))
        keep_default(report, choice, "not timed, since fsync was not shown to be real");
}

/* A server that loads data syncs far more rarely than "bulk" does, which favours a sync call over
 * an open flag, and a segment that is quick to create. So naming bulk brings in "load". */
static void set_workloads(struct wp_race *race, enum wp_workload named)
{
    race->deciding = named;
    if (race->choice == WALPROBE_CHOICE_TREE_SYNC) {
        race->deciding = WP_COMMIT; /* trees have one workload, and use the first place for it */
    } else if (named == WP_ANY_WORKLOAD) {
        race->deciding = WP_MIXED;
        race->guards[WP_COMMIT] = race->guards[WP_BULK] = true;
    } else if (named == WP_BULK && race->choice == WALPROBE_CHOICE_PREALLOC) {
        race->deciding = WP_LOAD;
    } else if (named == WP_BULK) {
        race->guards[WP_LOAD] = true;
    }
}

bool wp_enter_race(struct wp_report *report, const struct wp_traits *traits, int choice,
                   struct wp_race *race)
{
    const struct wp_method *row;

    if (report->settings.wishes[choice].pinned != 0)
        keep_default(report, choice, "");
    else if (choice == WALPROBE_CHOICE_PREALLOC)
        settle_prealloc_by_evidence(report);
    else if (choice == WALPROBE_CHOICE_TREE_SYNC)
        settle_tree_by_evidence(report);
    if (report->choices[choice].value != 0)
        return false;
    memset(race, 0, sizeof *race);
    race->choice = choice;
    race->incumbent = report->settings.wishes[choice].fallback;
    set_workloads(race, report->settings.workload);
    for (int method = 1; (row = wp_method(choice, method)) != NULL; method++)
        race->entered[method] =
            wp_is_offered(&report->settings, choice, method) && wp_method_exists(traits, row) &&
            (row->subject == WP_NO_SUBJECT || is_real(&report->verdicts[row->subject]));
    race->entered[race->incumbent] = true;
    return true;
}

/* The first winner in the table, unless a later one is clearly faster than it. */
static int find_winner(const struct wp_report *report, const struct wp_race *race)
{
    int winner = 0;

    for (int method = 1; method <= WP_MAX_METHODS; method++)
        if (wp_is_challenger(race, method) && is_eligible(report, race->choice, method) &&
            wp_standing(race, method) == WP_WON &&
            (winner == 0 || wp_is_clearly_faster(race, method, winner)))
            winner = method;
    return winner;
}

/* "takes 0.52x the time on mixed, 1.00x on commit" */
static void add_ratios(struct wp_decision *decision, const struct wp_race *race, int method)
{
    enum wp_workload deciding = race->deciding;

    WP_ADD(decision->reason, "takes %sx the time of %s",
           WP_FIXED(wp_time_ratio(race, method, race->incumbent, deciding), 2),
           wp_method(race->choice, race->incumbent)->name);
    if (race->choice == WALPROBE_CHOICE_TREE_SYNC)
        return;
    WP_ADD(decision->reason, " on %s", wp_word(WP_WORKLOADS, (int)deciding));
    for (enum wp_workload other = WP_COMMIT; other <= WP_LAST_RACED; other++) {
        double ratio = wp_time_ratio(race, method, race->incumbent, other);

        if (other != deciding && ratio > 0)
            WP_ADD(decision->reason, ", %sx on %s", WP_FIXED(ratio, 2),
                   wp_word(WP_WORKLOADS, (int)other));
    }
}

/* The challenger worth telling of: the one that won though it may not be chosen, or else the one
 * that came closest among those that may. */
static int find_runner_up(const struct wp_report *report, const struct wp_race *race)
{
    double best = 0;
    int runner_up = 0;

    for (int method = 1; method <= WP_MAX_METHODS; method++) {
        double ratio = wp_time_ratio(race, method, race->incumbent, race->deciding);

        if (!wp_is_challenger(race, method) || ratio <= 0)
            continue;
        if (!is_eligible(report, race->choice, method) && wp_standing(race, method) == WP_WON)
            return method;
        if (runner_up == 0 || ratio < best) {
            runner_up = method;
            best = ratio;
        }
    }
    return runner_up;
}

static bool is_undecided(const struct wp_race *race)
{
    for (int method = 1; method <= WP_MAX_METHODS; method++)
        if (wp_is_challenger(race, method) && wp_standing(race, method) == WP_OPEN)
            return true;
    return false;
}

static void keep_incumbent(struct wp_report *report, const struct wp_race *race)
{
    const int choice = race->choice;
    int runner_up = find_runner_up(report, race);

    if (race->obstacle != 0 && is_undecided(race)) {
        decide(report, choice, race->incumbent, WALPROBE_ORIGIN_DEFAULT,
               "the timing ended early: %s", wp_error_text(race->obstacle));
    } else if (runner_up == 0) {
        decide(report, choice, race->incumbent, WALPROBE_ORIGIN_MEASURED,
               "no other method is real and may be chosen");
    } else if (wp_standing(race, runner_up) == WP_WON) {
        decide(report, choice, race->incumbent, WALPROBE_ORIGIN_DEFAULT,
               "%s is faster, but its flush could not be confirmed",
               wp_method(choice, runner_up)->name);
    } else {
        decide(report, choice, race->incumbent, WALPROBE_ORIGIN_MEASURED,
               "nothing is clearly better: the nearest, %s, ", wp_method(choice, runner_up)->name);
        add_ratios(&report->choices[choice], race, runner_up);
    }
}

void wp_choose_by_race(struct wp_report *report, const struct wp_race *race)
{
    int winner = find_winner(report, race);

    if (winner == 0) {
        keep_incumbent(report, race);
        return;
    }
    decide(report, race->choice, winner, WALPROBE_ORIGIN_MEASURED, "clearly faster: it ");
    add_ratios(&report->choices[race->choice], race, winner);
}

void wp_choose_extend(struct wp_report *report)
{
    const int choice = WALPROBE_CHOICE_EXTEND;
    int verdict = report->verdicts[WP_POSIX_FALLOCATE].value;
    bool real = verdict == WALPROBE_VERDICT_REAL;

    if (report->settings.wishes[choice].pinned != 0 || verdict == WALPROBE_VERDICT_UNVERIFIED)
        keep_default(report, choice, "posix_fallocate is unverified");
    else if (real && report->system.compressed)
        decide(report, choice, WALPROBE_EXTEND_WRITE_ZEROS, WALPROBE_ORIGIN_MEASURED,
               "posix_fallocate would switch compression off");
    else
        decide(report, choice, real ? WALPROBE_EXTEND_POSIX_FALLOCATE : WALPROBE_EXTEND_WRITE_ZEROS,
               WALPROBE_ORIGIN_MEASURED, "posix_fallocate is %s", wp_word(WP_VERDICTS, verdict));
}

/* Other programs can only add flushes, so a sample with too few is proof. */
static void audit_flushes(struct wp_report *report, int method, double flushes)
{
    struct wp_verdict *verdict =
        &report->verdicts[wp_method(WALPROBE_CHOICE_SYNC, method)->subject];

    if (verdict->flush != WALPROBE_FLUSH_SEEN || flushes < 0 || flushes >= 1)
        return;
    if (wp_may_use_fua(report, method)) {
        verdict->flush = WALPROBE_FLUSH_NOT_NEEDED;
        return;
    }
    wp_verdict_set(verdict, WALPROBE_VERDICT_FAKE,
                   "some commits return without the disk's cache being flushed");
    verdict->flush = WALPROBE_FLUSH_MISSING;
}

void wp_audit(struct wp_report *report, int failed_sync, int error)
{
    if (failed_sync != 0)
        wp_verdict_set(&report->verdicts[wp_method(WALPROBE_CHOICE_SYNC, failed_sync)->subject],
                       WALPROBE_VERDICT_UNVERIFIED, "it failed while it was timed: %s",
                       wp_error_text(error));
    for (unsigned i = 0; i < report->timing_count; i++) {
        int method = wp_timed_sync_method(report, &report->timings[i]);

        if (method != 0)
            audit_flushes(report, method, report->timings[i].flushes);
    }
}
