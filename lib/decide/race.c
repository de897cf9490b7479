/* Who has won a race so far? A sign test on the ratio of two methods' times, round by round. */
#include "decide.h"
#include "../util/stats.h"

/* Keeping up on a workload that guards only allows a win, so it takes less evidence than one. */
#define ODDS_TO_KEEP_UP 30.0
/* Dropping a challenger only keeps the default, so it takes less evidence: these odds, or being
 * this much slower in each of its first rounds. One round will do if its flushes are the cause. */
#define ODDS_TO_LOSE 8.0
#define HOPELESS_ROUNDS 2
/* A method that has lost is still timed for the report, unless one sample would take this long. */
#define LONGEST_SHOWN_SAMPLE_US 4e5

static enum wp_standing standing_against(const struct wp_samples *samples, int choice, int method,
                                         int rival, int workload)
{
    enum wp_role role = samples->races[choice].roles[workload];
    double ratios[WP_MAX_ROUNDS];
    unsigned rounds =
        role < WP_GUARDS ? 0 : wp_round_ratios(samples, choice, method, rival, workload, ratios);
    double flushes = wp_find_series(samples, choice, rival, workload)->flushes;
    bool flushes_more =
        flushes > 0 && !wp_workload(workload)->makes_segment &&
        wp_find_series(samples, choice, method, workload)->flushes > WP_HOPELESS * flushes;
    unsigned wins = 0;
    unsigned far_behind = 0;

    for (unsigned i = 0; i < rounds; i++) {
        wins += ratios[i] <= (role == WP_DECIDES ? WP_CLEARLY_FASTER : WP_NO_WORSE);
        far_behind += ratios[i] > WP_HOPELESS;
    }
    if (role < WP_GUARDS ||
        wp_odds(wins, rounds - wins) >= (role == WP_DECIDES ? WP_ODDS_TO_WIN : ODDS_TO_KEEP_UP))
        return WP_WON;
    if (wp_odds(rounds - wins, wins) >= ODDS_TO_LOSE ||
        (far_behind == rounds && rounds >= (flushes_more ? 1 : HOPELESS_ROUNDS)))
        return WP_LOST;
    return WP_OPEN;
}

bool wp_is_challenger(const struct wp_race *race, int method)
{
    return race->entered[method] && method != race->default_method && !race->barred[method];
}

/* On the deciding workload it has two ways to win, and stands as the better of them has it. */
static enum wp_standing standing_on(const struct wp_samples *samples, int choice, int method,
                                    int workload)
{
    const struct wp_race *race = &samples->races[choice];
    enum wp_standing by_rounds =
        standing_against(samples, choice, method, race->default_method, workload);
    enum wp_standing by_stalls;

    if (by_rounds == WP_WON || workload != race->deciding)
        return by_rounds;
    by_stalls = wp_weigh_default_stalls(samples, choice, method);
    return by_stalls == WP_LOST ? by_rounds : by_stalls;
}

/* By the rounds of every workload but one that is LEFT_OUT. */
static enum wp_standing standing_in_rounds(const struct wp_samples *samples, int choice, int method,
                                           int left_out)
{
    const struct wp_race *race = &samples->races[choice];
    enum wp_standing overall = wp_is_challenger(race, method) ? WP_WON : WP_LOST;

    for (int workload = 1; workload < WP_WORKLOADS_END && overall != WP_LOST; workload++) {
        enum wp_standing standing =
            workload == left_out ? WP_WON : standing_on(samples, choice, method, workload);

        overall = standing != WP_WON ? standing : overall;
    }
    return overall;
}

enum wp_standing wp_standing(const struct wp_samples *samples, int choice, int method)
{
    enum wp_standing standing = standing_in_rounds(samples, choice, method, 0);

    if (standing != WP_WON)
        return standing;
    return samples->races[choice].unconfirmed
               ? WP_OPEN
               : wp_weigh_stalls(samples, choice, method, &(unsigned){0});
}

bool wp_is_clearly_faster(const struct wp_samples *samples, int choice, int method, int rival)
{
    return standing_against(samples, choice, method, rival, samples->races[choice].deciding) ==
           WP_WON;
}

/* By its time for each byte on the deciding workload. */
static bool takes_long(const struct wp_samples *samples, int choice, int method, int workload)
{
    const struct wp_series *known =
        wp_find_series(samples, choice, method, samples->races[choice].deciding);

    return known->total_us * (double)wp_find_series(samples, choice, method, workload)->bytes >
           LONGEST_SHOWN_SAMPLE_US * known->count * (double)known->bytes;
}

/* Those who have not lost all go on while one of them is undecided, so that they can be compared
 * with each other too. */
unsigned wp_needs_sample(const struct wp_samples *samples, int choice, int method, int workload)
{
    const struct wp_race *race = &samples->races[choice];
    enum wp_standing standing = standing_in_rounds(samples, choice, method, 0);
    unsigned needs = WP_NO_NEED;

    if (standing == WP_LOST && !race->shows_losers)
        return WP_NO_NEED;
    if (standing != WP_LOST || race->roles[workload] != WP_GUARDS ||
        !takes_long(samples, choice, method, workload))
        needs = WP_TO_SHOW;
    if (standing == WP_WON)
        wp_weigh_stalls(samples, choice, method, &needs);
    else if (standing == WP_OPEN && !wp_workload(race->deciding)->makes_segment &&
             standing_in_rounds(samples, choice, method, race->deciding) == WP_WON)
        needs |= WP_TO_BE_SURE;
    for (int other = 1; other <= WP_MAX_ENTRANTS && standing != WP_LOST; other++)
        if (standing_in_rounds(samples, choice, other, 0) == WP_OPEN &&
            standing_on(samples, choice, other, workload) == WP_OPEN)
            needs |= WP_TO_SETTLE;
    return needs;
}

bool wp_has_winner(const struct wp_samples *samples, int choice)
{
    for (int method = 1; method <= WP_MAX_ENTRANTS; method++)
        if (wp_standing(samples, choice, method) == WP_WON)
            return true;
    return false;
}
