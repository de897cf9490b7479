/* Who has won a race so far? A sign test on the ratio of two methods' times, round by round. */
#include "decide.h"
#include "../util/stats.h"

#define ODDS_TO_WIN 500.0
/* The most that a challenger may take on a workload that guards. */
#define NO_WORSE 1.05
#define ODDS_TO_KEEP_UP 30.0
/* Dropping a challenger only keeps the default, so it takes less evidence: these odds, or being
 * this much slower in each of its first rounds. */
#define ODDS_TO_LOSE 8.0
#define HOPELESS 1.5
#define HOPELESS_ROUNDS 2

static unsigned round_ratios(const struct wp_samples *samples, int choice, int method, int rival,
                             int workload, double *ratios)
{
    const struct wp_series *ours = wp_find_series(samples, choice, method, workload);
    const struct wp_series *theirs = wp_find_series(samples, choice, rival, workload);
    unsigned rounds = WP_MIN(ours->count, theirs->count);

    for (unsigned i = 0; i < rounds; i++)
        ratios[i] = (ours->time_us[i] + WP_MAX(ours->creation_us, 0)) /
                    (theirs->time_us[i] + WP_MAX(theirs->creation_us, 0));
    return rounds;
}

static enum wp_standing contest(const struct wp_samples *samples, int choice, int method, int rival,
                                int workload)
{
    enum wp_role role = samples->races[choice].roles[workload];
    double ratios[WP_MAX_ROUNDS];
    unsigned rounds = round_ratios(samples, choice, method, rival, workload, ratios);
    unsigned wins = 0;
    unsigned routs = 0;

    for (unsigned i = 0; i < rounds; i++) {
        wins += ratios[i] <= (role == WP_DECIDES ? WP_CLEARLY_FASTER : NO_WORSE);
        routs += ratios[i] > HOPELESS;
    }
    if (role < WP_GUARDS ||
        wp_odds(wins, rounds - wins) >= (role == WP_DECIDES ? ODDS_TO_WIN : ODDS_TO_KEEP_UP))
        return WP_WON;
    if (wp_odds(rounds - wins, wins) >= ODDS_TO_LOSE ||
        (rounds >= HOPELESS_ROUNDS && routs == rounds))
        return WP_LOST;
    return WP_OPEN;
}

bool wp_is_challenger(const struct wp_race *race, int method)
{
    return race->entered[method] && method != race->default_method &&
           wp_method(race->choice, method)->caveat == NULL;
}

enum wp_standing wp_standing(const struct wp_samples *samples, int choice, int method)
{
    const struct wp_race *race = &samples->races[choice];
    enum wp_standing overall = race->unconfirmed ? WP_OPEN : WP_WON;

    for (int workload = 1; workload < WP_WORKLOADS_END && overall != WP_LOST; workload++) {
        enum wp_standing standing =
            contest(samples, choice, method, race->default_method, workload);

        overall = standing != WP_WON ? standing : overall;
    }
    return overall;
}

bool wp_is_clearly_faster(const struct wp_samples *samples, int choice, int method, int rival)
{
    return contest(samples, choice, method, rival, samples->races[choice].deciding) == WP_WON;
}

double wp_time_ratio(const struct wp_samples *samples, int choice, int method, int workload)
{
    double ratios[WP_MAX_ROUNDS];
    unsigned rounds = round_ratios(samples, choice, method, samples->races[choice].default_method,
                                   workload, ratios);

    wp_sort(ratios, rounds);
    return rounds > 0 ? wp_quantile(ratios, rounds, 0.5) : 0;
}

static bool is_contender(const struct wp_samples *samples, int choice, int method)
{
    return wp_is_challenger(&samples->races[choice], method) &&
           wp_standing(samples, choice, method) != WP_LOST;
}

/* Contenders all go on while one of them is undecided, so that they can be compared with each
 * other too. */
bool wp_wants_sample(const struct wp_samples *samples, int choice, int method, int workload)
{
    int default_method = samples->races[choice].default_method;

    for (int other = 1; other <= WP_MAX_METHODS && is_contender(samples, choice, method); other++)
        if (is_contender(samples, choice, other) &&
            contest(samples, choice, other, default_method, workload) == WP_OPEN)
            return true;
    return false;
}

bool wp_has_winner(const struct wp_samples *samples, int choice)
{
    for (int method = 1; method <= WP_MAX_METHODS; method++)
        if (wp_is_challenger(&samples->races[choice], method) &&
            wp_standing(samples, choice, method) == WP_WON)
            return true;
    return false;
}
