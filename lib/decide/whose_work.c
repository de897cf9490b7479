/* The devices count every program's work. Is a flush or a write that comes with our commits ours?
 *
 * On a quiet disk it is, if it does not come in the idle periods too. On a busy one it is, if
 * commit after commit does more than an imitation that leaves that work out. */
#include "decide.h"
#include "../util/stats.h"

enum {
    /* Another program's work lands in all of 6 commits and none of 6 idle periods less than once in
     * 4000 runs, whatever its rate. Each idle period that has some costs further rounds. */
    ROUNDS_PER_STRAY = 5,
    MOST_STRAYS = 2,
    /* A thread sleeps now and then for no disk, and a quick disk can answer before it does. */
    LEAST_BARE_WAITS = 3,
    /* A flush of our own wins nearly every trial, so these soon tell. */
    MOST_OVERWRITE_TRIALS = 45,
    /* Where programs share a journal, their commits carry our metadata, and an append may win
     * only three trials in four. These take the rounds that are left. */
    MOST_APPEND_TRIALS = WP_MAX_SYNC_ROUNDS - WP_LEAST_ROUNDS - MOST_OVERWRITE_TRIALS
};
/* A method that does no more than its imitation passes less than once in this many runs. */
#define ODDS_OF_OWN_WORK 1000.0

static int compare_counts(uint64_t ours, uint64_t theirs)
{
    return (ours > theirs) - (ours < theirs);
}

/* Our own thread's waits, the flushes and the bytes each vote. Writing the data back takes one
 * wait, even if the imitation was spared it. */
static bool beats_imitation(const struct wp_round *round)
{
    const struct wp_activity *commit = &round->commit;
    const struct wp_activity *imitation = &round->imitation;
    int by_waits = compare_counts(WP_MAX(commit->waits, 1), WP_MAX(imitation->waits, 1));
    int by_counters = compare_counts(commit->flushes, imitation->flushes) +
                      compare_counts(commit->bytes, imitation->bytes);

    if (!commit->counted || !imitation->counted)
        return false;
    /* A tracer makes each call a wait, and makes it long. The side with more calls would win. */
    if (commit->traced || imitation->traced)
        return false;
    /* A flush is one more wait, and other programs add least to those, so there they decide. But a
     * journal's own thread flushes for an append, which may then wait less than its imitation. */
    if (round->kind == WP_OVERWRITE && by_waits != 0)
        return by_waits > 0;
    return by_waits + by_counters > 0;
}

void wp_count_trial(const struct wp_round *round, struct wp_round_counts *counts)
{
    struct wp_trials *trials = round->kind == WP_OVERWRITE ? &counts->overwrites : &counts->appends;

    if (beats_imitation(round))
        trials->won++;
    else
        trials->lost++;
}

/* A wait does not say for which device it was, so all must hang from one. */
bool wp_can_imitate_flush(const struct wp_evidence *evidence)
{
    const struct wp_bare_flushes *bare = &evidence->bare_flushes;
    unsigned tops = 0;

    for (unsigned i = 0; i < evidence->stack.count; i++)
        tops += evidence->stack.devices[i].above < 0;
    if (tops != 1 || evidence->stack.on_zfs || evidence->stack.spread)
        return false;
    return bare->tried == 0 || (bare->flushed == bare->tried && bare->waited >= LEAST_BARE_WAITS);
}

enum wp_proof wp_prove_own_work(const struct wp_round_counts *counts, unsigned strays,
                                enum wp_write_kind trial, struct wp_round_plan *wanted)
{
    const struct wp_trials *trials = trial == WP_OVERWRITE ? &counts->overwrites : &counts->appends;
    unsigned most = trial == WP_OVERWRITE ? MOST_OVERWRITE_TRIALS : MOST_APPEND_TRIALS;
    bool all_watched = counts->idle == counts->rested;

    /* A clock that stands still allows no idle period. */
    if (strays <= MOST_STRAYS && counts->idle > 0) {
        if (all_watched && counts->rested >= WP_LEAST_ROUNDS + ROUNDS_PER_STRAY * strays)
            return WP_SHOWN_WHEN_QUIET;
        if (all_watched)
            *wanted = (struct wp_round_plan){WP_OVERWRITE, .imitated = false};
        return strays > 0 ? WP_OTHERS_HIDE_IT : WP_TOO_FEW_ROUNDS;
    }
    if (trial == WP_NO_WRITE)
        return WP_OTHERS_HIDE_IT;
    if (wp_odds(trials->won, trials->lost) >= ODDS_OF_OWN_WORK)
        return WP_SHOWN_BY_TRIALS;
    if (trials->won + trials->lost < most &&
        wp_odds(most - trials->lost, trials->lost) >= ODDS_OF_OWN_WORK)
        *wanted = (struct wp_round_plan){trial, .imitated = true};
    return WP_OTHERS_HIDE_IT;
}
