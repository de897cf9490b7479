#include "race.h"
#include "../util/stats.h"

#define ODDS_TO_WIN 500.0
/* The most that a challenger may take on the workloads that do not decide. */
#define NO_WORSE 1.05
#define ODDS_TO_KEEP_UP 30.0
/* Dropping a challenger only keeps the default, so it takes less evidence. */
#define ODDS_TO_LOSE 8.0
#define HOPELESS 1.5
#define HOPELESS_ROUNDS 2

static unsigned round_ratios(const struct wp_race *race, int method, int rival,
                             enum wp_workload workload, double *ratios)
{
    const struct wp_series *ours = &race->series[workload][method];
    const struct wp_series *theirs = &race->series[workload][rival];
    unsigned rounds = WP_MIN(ours->count, theirs->count);

    for (unsigned i = 0; i < rounds; i++)
        ratios[i] =
            (ours->time_us[i] + ours->surcharge_us) / (theirs->time_us[i] + theirs->surcharge_us);
    return rounds;
}

static enum wp_standing contest(const struct wp_race *race, int method, int rival,
                                enum wp_workload workload, double limit, double odds)
{
    double ratios[WP_MAX_ROUNDS];
    unsigned rounds = round_ratios(race, method, rival, workload, ratios);
    unsigned wins = 0;
    unsigned routs = 0;

    for (unsigned i = 0; i < rounds; i++) {
        wins += ratios[i] <= limit;
        routs += ratios[i] > HOPELESS;
    }
    if (wp_odds(wins, rounds - wins) >= odds)
        return WP_WON;
    if (wp_odds(rounds - wins, wins) >= ODDS_TO_LOSE ||
        (rounds >= HOPELESS_ROUNDS && routs == rounds))
        return WP_LOST;
    return WP_OPEN;
}

bool wp_is_challenger(const struct wp_race *race, int method)
{
    return race->entered[method] && method != race->incumbent &&
           wp_method(race->choice, method)->caveat == NULL;
}

enum wp_standing wp_heat_standing(const struct wp_race *race, int method, enum wp_workload workload)
{
    if (workload == race->deciding)
        return contest(race, method, race->incumbent, workload, WP_CLEARLY_FASTER, ODDS_TO_WIN);
    if (!race->guards[workload])
        return WP_WON;
    return contest(race, method, race->incumbent, workload, NO_WORSE, ODDS_TO_KEEP_UP);
}

enum wp_standing wp_standing(const struct wp_race *race, int method)
{
    enum wp_standing overall = WP_WON;

    for (enum wp_workload workload = WP_COMMIT; workload <= WP_LAST_RACED; workload++) {
        enum wp_standing standing = wp_heat_standing(race, method, workload);

        if (standing == WP_LOST)
            return WP_LOST;
        if (standing == WP_OPEN)
            overall = WP_OPEN;
    }
    return overall;
}

bool wp_is_clearly_faster(const struct wp_race *race, int method, int rival)
{
    return contest(race, method, rival, race->deciding, WP_CLEARLY_FASTER, ODDS_TO_WIN) == WP_WON;
}

double wp_time_ratio(const struct wp_race *race, int method, int rival, enum wp_workload workload)
{
    double ratios[WP_MAX_ROUNDS];
    unsigned rounds = round_ratios(race, method, rival, workload, ratios);

    if (rounds == 0)
        return 0;
    wp_sort(ratios, rounds);
    return wp_quantile(ratios, rounds, 0.5);
}
