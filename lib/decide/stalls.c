/* Throughput follows the mean, which a rare stall can ruin while a method wins round after round.
 * So a method that is ahead must be watched for long enough, and be ahead in the mean too. And one
 * that only keeps up can win, if it is the default that stalls. */
#include "decide.h"
#include "../util/stats.h"

enum {
    COMMITS_TO_WIN = 100,    /* shows any stall that comes every 100 commits or sooner */
    COMMITS_TO_BE_SURE = 700 /* seldom misses a stall that hits 1 commit in 100 at random */
};
/* Fewer commits must do where they are large, or they would pass the limit on bytes. */
#define BYTES_TO_WIN (12 * WP_MIB)
/* And where the default is far slower, or it would use up the time. A lead this long pays for any
 * but a very long stall. */
#define LEAD_TO_WIN_US 1.5e6
/* A winner must stay ahead with so many more stalls like its worst, which a short race may have
 * missed, and with so many standard errors of bad luck, which happen once in 4000 races. */
#define UNSEEN_STALLS 4
#define STANDARD_ERRORS 3.5
/* A round that takes this many times as long as the rival's is a stall. One may be an accident. */
#define STALL 2.0
enum { LEAST_STALLS = 2 };

/* Only rounds that went worse than the median count as error: the default's stalls are no risk. */
static bool is_ahead_in_mean(const struct wp_series *ours, const struct wp_series *theirs)
{
    unsigned rounds = WP_MIN(ours->count, theirs->count);
    double losses[WP_MAX_ROUNDS];
    double gain = 0;
    double squares = 0;
    double worst = 0;

    for (unsigned i = 0; i < rounds; i++)
        gain -= losses[i] = wp_sample_time(ours, i) - wp_sample_time(theirs, i);
    wp_sort(losses, rounds);
    for (unsigned i = rounds / 2; i < rounds; i++) {
        worst = losses[i] - losses[rounds / 2];
        squares += worst * worst;
    }
    gain -= UNSEEN_STALLS * worst;
    return gain > 0 && gain * gain >= STANDARD_ERRORS * STANDARD_ERRORS * squares;
}

enum wp_standing wp_weigh_default_stalls(const struct wp_samples *samples, int choice, int method)
{
    const struct wp_race *race = &samples->races[choice];
    double ratios[WP_MAX_ROUNDS];
    unsigned rounds =
        wp_round_ratios(samples, choice, method, race->default_method, race->deciding, ratios);
    unsigned theirs = 0;
    unsigned ours = 0;

    for (unsigned i = 0; i < rounds; i++) {
        theirs += ratios[i] < 1 / STALL;
        ours += ratios[i] > STALL;
    }
    if (theirs < LEAST_STALLS * (ours + 1) ||
        wp_mean_ratio(samples, choice, method) > WP_CLEARLY_FASTER ||
        wp_time_ratio(samples, choice, method, race->deciding) > WP_NO_WORSE)
        return WP_LOST;
    return wp_odds(theirs, ours) >= WP_ODDS_TO_WIN ? WP_WON : WP_OPEN;
}

enum wp_standing wp_weigh_stalls(const struct wp_samples *samples, int choice, int method,
                                 unsigned *needs)
{
    const struct wp_race *race = &samples->races[choice];
    const struct wp_series *ours = wp_find_series(samples, choice, method, race->deciding);
    double commits = ours->commits;
    double ratio = wp_time_ratio(samples, choice, method, race->deciding);
    double lead_us = commits * ours->total_us / ours->count * (1 / ratio - 1);
    bool too_few = commits < COMMITS_TO_WIN && ours->count * ours->bytes < BYTES_TO_WIN &&
                   lead_us < LEAD_TO_WIN_US;
    /* A load has too few rounds to tell stalls from an accident, and each is a mean already. */
    bool is_load = wp_workload(race->deciding)->makes_segment;
    bool ahead =
        is_load || is_ahead_in_mean(
                       ours, wp_find_series(samples, choice, race->default_method, race->deciding));

    *needs |= too_few ? WP_TO_SEE_STALLS | WP_TO_BE_SURE : WP_NO_NEED;
    if (!is_load && (commits < COMMITS_TO_BE_SURE || !ahead))
        *needs |= WP_TO_BE_SURE;
    return too_few ? WP_OPEN : ahead ? WP_WON : WP_STALLS;
}
