/* The policy. A choice is pinned, or settled by the verdicts, or else by its race. Last, a
 * combination that beats all those choices together takes their place. */
#include "decide.h"

/* One choice while it is made. Its decision starts as the baseline, with no reason. */
struct choosing {
    const struct wp_record *record;
    const struct wp_report *report;
    int choice;
    struct wp_decision decision;
};

static bool is_real(const struct wp_verdict *verdict)
{
    return verdict->value == WALPROBE_VERDICT_REAL;
}

static enum wp_why measured(struct choosing *state, int method, enum wp_why why)
{
    state->decision.value = method;
    state->decision.origin = WALPROBE_ORIGIN_MEASURED;
    return why;
}

/* Each of these rules returns why it settles the choice, or WP_NO_REASON if a race must. */

static enum wp_why settle_sync(struct choosing *state)
{
    enum wp_why untimed = wp_why_not_time(state->record, state->report);

    if (untimed != WP_NO_REASON)
        return untimed;
    return wp_discredited_winner(state->record, state->report) != 0 ? WP_WINNER_NOT_REAL
                                                                    : WP_NO_REASON;
}

/* For the choices that are timed with the chosen sync method. */
static enum wp_why settle_after_sync(struct choosing *state)
{
    const struct wp_report *report = state->report;
    const struct wp_verdict *sync = &report->verdicts[report->choices[WALPROBE_CHOICE_SYNC].value];
    enum wp_why why = settle_sync(state);

    if (why != WP_NO_REASON)
        return why;
    return wp_does_sync(sync) || wp_may_time(report, sync) ? WP_NO_REASON : WP_SYNC_NOT_REAL;
}

static enum wp_why settle_prealloc(struct choosing *state)
{
    const struct wp_report *report = state->report;
    enum wp_why why = settle_after_sync(state);

    if (why != WP_NO_REASON)
        return why;
    if (report->settings.recycled)
        return WP_SEGMENTS_REUSED;
    if (!wp_may_time(report, wp_verdict_on(report, state->choice, state->decision.value)))
        return WP_METHOD_NOT_REAL;
    return WP_NO_REASON;
}

static enum wp_why settle_write(struct choosing *state)
{
    const struct wp_report *report = state->report;
    int sync = report->choices[WALPROBE_CHOICE_SYNC].value;
    enum wp_why why = settle_after_sync(state);

    state->decision.cause.check = sync;
    if (state->choice > wp_choice_count(&report->settings))
        return WP_NOTHING_ELSE_OFFERED;
    if (why != WP_NO_REASON)
        return why;
    if (report->system.direct_ignored)
        return WP_DIRECT_UNUSABLE;
    if (state->record->evidence.engine_buffers)
        return WP_ENGINE_BUFFERS;
    if (report->other_write[sync].value != 0 && !wp_may_time(report, &report->other_write[sync]))
        return WP_OTHER_WRITE_UNSOUND;
    return WP_NO_REASON;
}

static enum wp_why settle_extend(struct choosing *state)
{
    const struct wp_verdict *verdict = &state->report->verdicts[WP_POSIX_FALLOCATE];

    state->decision.cause.check = WP_POSIX_FALLOCATE;
    if (verdict->value == WALPROBE_VERDICT_UNVERIFIED)
        return WP_METHOD_IS;
    if (is_real(verdict) && state->report->system.compressed)
        return measured(state, WALPROBE_EXTEND_WRITE_ZEROS, WP_WOULD_END_COMPRESSION);
    return measured(state, state->decision.value, WP_METHOD_IS);
}

/* Hinted and deferred syncing open each file a second time to sync it. */
static enum wp_why settle_tree(struct choosing *state)
{
    const struct wp_report *report = state->report;
    enum wp_why untimed = wp_why_not_time(state->record, report);

    if (untimed != WP_NO_REASON)
        return untimed;
    if (report->settings.effort != WP_THOROUGH)
        return WP_NEEDS_THOROUGH;
    if (report->settings.direct)
        return WP_TREES_ARE_BUFFERED;
    if (report->second_descriptor.value == WALPROBE_VERDICT_FAKE &&
        is_real(&report->verdicts[WP_FSYNC]))
        return measured(state, WALPROBE_TREE_SYNC_FSYNC_EACH, WP_SECOND_DESCRIPTOR_FAKE);
    if (report->second_descriptor.value == 0 || !wp_may_time(report, &report->second_descriptor))
        return WP_FSYNC_NOT_REAL;
    return WP_NO_REASON;
}

static const struct {
    enum wp_why (*settle)(struct choosing *state);
    bool rests_on_sync; /* its race holds only for the sync method that it was timed with */
} choice_rules[WP_CHOICES + 1] = {
    [WALPROBE_CHOICE_SYNC] = {settle_sync, .rests_on_sync = false},
    [WALPROBE_CHOICE_PREALLOC] = {settle_prealloc, .rests_on_sync = true},
    [WALPROBE_CHOICE_EXTEND] = {settle_extend, .rests_on_sync = false},
    [WALPROBE_CHOICE_TREE_SYNC] = {settle_tree, .rests_on_sync = false},
    [WALPROBE_CHOICE_WRITE] = {settle_write, .rests_on_sync = true},
};

struct race_result {
    int winner;     /* the first in the table, unless a later one is clearly faster than it */
    int ineligible; /* won, but may not be chosen */
    int nearest, stalling;
    int barred; /* was clearly faster, but has a caveat */
    bool undecided;
};

static bool is_eligible(const struct wp_report *report, const struct wp_race *race, int method)
{
    const struct wp_setup *setup = &race->setups[method];
    const struct wp_setup *usual = &race->setups[race->default_method];

    for (int choice = 1; choice <= WP_CHOICES; choice++)
        if (setup->methods[choice] != usual->methods[choice] &&
            !is_real(wp_verdict_on(report, choice, setup->methods[choice])))
            return false;
    return wp_verdict_on_setup(report, setup) == wp_verdict_on_setup(report, usual) ||
           is_real(wp_verdict_on_setup(report, setup));
}

static struct race_result read_race(const struct wp_samples *samples, const struct wp_race *race,
                                    const struct wp_report *report)
{
    struct race_result result = {0};
    double best = 0;

    for (int method = 1; method <= WP_MAX_ENTRANTS; method++) {
        double ratio = wp_time_ratio(samples, race->choice, method, race->deciding);
        enum wp_standing standing = wp_standing(samples, race->choice, method);

        /* A syncfs that did nothing is quick too. */
        if (ratio > 0 && ratio <= WP_CLEARLY_FASTER && race->barred[method] &&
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
        if (standing == WP_WON && !is_eligible(report, race, method))
            result.ineligible = result.ineligible != 0 ? result.ineligible : method;
        else if (standing == WP_WON &&
                 (result.winner == 0 ||
                  wp_is_clearly_faster(samples, race->choice, method, result.winner)))
            result.winner = method;
    }
    return result;
}

static struct wp_reason why_no_winner(const struct wp_race *race, struct race_result result)
{
    if (race->obstacle != 0 && result.undecided)
        return (struct wp_reason){WP_TIMING_ENDED, .error = race->obstacle};
    if (result.ineligible != 0)
        return (struct wp_reason){WP_FASTER_UNCONFIRMED, .method = result.ineligible};
    if (result.stalling != 0)
        return (struct wp_reason){WP_FASTER_BUT_STALLS, .method = result.stalling};
    if (result.nearest == 0)
        return (struct wp_reason){.why = WP_NO_CHALLENGER};
    return (struct wp_reason){WP_NOTHING_BETTER, .method = result.nearest};
}

/* Where the syncs that a race was timed with are unverified, it changes no default. */
static enum wp_why settle_by_race(struct choosing *state, const struct wp_race *race)
{
    const struct wp_samples *samples = &state->record->samples;
    const int *offered = state->record->settings.preferences[race->choice].offered;
    struct race_result result = read_race(samples, race, state->report);
    struct wp_decision *decision = &state->decision;
    int usual = race->default_method;
    enum wp_why why;

    decision->unverified = !wp_does_sync(wp_verdict_on_setup(state->report, &race->setups[usual]));
    if (decision->unverified && result.winner != 0) {
        result.ineligible = result.winner;
    } else if (result.winner != 0) {
        decision->cause.method = result.winner;
        return measured(state, result.winner,
                        wp_is_clearly_faster(samples, race->choice, result.winner, usual)
                            ? WP_CLEARLY_BEST
                            : WP_DEFAULT_STALLS);
    } else if (!decision->unverified && offered[0] == usual && offered[1] == 0) {
        return measured(state, usual, WP_NOTHING_ELSE_OFFERED);
    }
    decision->cause = why_no_winner(race, result);
    why = decision->cause.why;
    if (why == WP_NO_CHALLENGER || why == WP_NOTHING_BETTER)
        decision->barred = result.barred;
    if (decision->unverified || why == WP_TIMING_ENDED || why == WP_FASTER_UNCONFIRMED)
        return why;
    return measured(state, usual, why);
}

static enum wp_why settle(struct choosing *state)
{
    const struct wp_race *race = &state->record->samples.races[state->choice];
    int timed_with = race->setups[race->default_method].methods[WALPROBE_CHOICE_SYNC];
    enum wp_why why = choice_rules[state->choice].settle(state);

    if (why != WP_NO_REASON)
        return why;
    if (!race->finished) {
        state->decision.awaits_race = true;
        return WP_LEFT_UNTIMED;
    }
    if (race->default_method != state->decision.value ||
        (choice_rules[state->choice].rests_on_sync &&
         timed_with != state->report->choices[WALPROBE_CHOICE_SYNC].value))
        return WP_RIVAL_NOT_REAL;
    return settle_by_race(state, race);
}

static struct wp_decision choose_one(const struct wp_record *record, const struct wp_report *report,
                                     int choice)
{
    const struct wp_preference *preference = &record->settings.preferences[choice];
    int baseline = wp_baseline(record, report, choice);
    struct choosing state = {record, report, choice, {baseline, .origin = WALPROBE_ORIGIN_DEFAULT}};
    enum wp_why why;

    if (preference->pinned != 0)
        return (struct wp_decision){preference->pinned, WALPROBE_ORIGIN_PINNED,
                                    .cause.why = WP_AS_ASKED};
    why = settle(&state);
    if (state.decision.value == baseline && baseline != preference->default_method) {
        int check = wp_check_named(wp_method(choice, preference->default_method)->name);

        state.decision =
            (struct wp_decision){baseline, WALPROBE_ORIGIN_MEASURED, .cause.check = check,
                                 .awaits_race = state.decision.awaits_race};
        why = report->verdicts[check].fails ? WP_METHOD_FAILS : WP_METHOD_IS;
    }
    state.decision.cause.why = why;
    state.decision.cause.choice = choice;
    return state.decision;
}

/* The race holds only if what it set out to beat is still what the other races give. */
static void choose_combination(const struct wp_samples *samples, struct wp_report *report)
{
    const struct wp_race *race = &samples->races[WP_COMBINED];
    const struct wp_setup best = wp_chosen_setup(report);
    int winner;

    if (!race->finished || !wp_is_same_setup(&race->setups[race->default_method], &best) ||
        !wp_does_sync(wp_verdict_on_setup(report, &best)))
        return;
    winner = read_race(samples, race, report).winner;
    for (int choice = 1; winner != 0 && choice <= WP_CHOICES; choice++)
        if (race->setups[winner].methods[choice] != best.methods[choice])
            report->choices[choice] = (struct wp_decision){
                race->setups[winner].methods[choice], WALPROBE_ORIGIN_MEASURED,
                .cause = {WP_BEST_COMBINED, .choice = WP_COMBINED, .method = winner}};
}

int wp_discredited_winner(const struct wp_record *record, const struct wp_report *report)
{
    const struct wp_race *sync = &record->samples.races[WALPROBE_CHOICE_SYNC];
    const struct wp_race *next = &record->samples.races[WALPROBE_CHOICE_PREALLOC];
    int method = next->setups[next->default_method].methods[WALPROBE_CHOICE_SYNC];
    bool won = method != 0 && sync->finished && method != sync->default_method;

    return won && !wp_does_sync(&report->verdicts[method]) ? method : 0;
}

void wp_choose(const struct wp_record *record, struct wp_report *report)
{
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        report->choices[choice] = choose_one(record, report, choice);
    choose_combination(&record->samples, report);
}
