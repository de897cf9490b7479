/* Judging commits on processors that are contended or emulated.
 *
 * There a commit waits for a processor in each thread that it passes through, and the kernel books
 * most of those waits as the device's. Medians swing fiftyfold. But a wait only ever adds time, so
 * the quickest of many commits stays put, and a delay in the path lengthens that one too. */
#include "pair.h"

/* Chance can double the quickest commit, so a second figure must show where the time went. These
 * are shares of the old quickest commit: one for two such witnesses, and one for a single witness.
 */
#define SMALL_DELAY 0.25
#define LARGE_DELAY 1.0

static bool exceeds(const struct wp_pair *pair, double added_us, double share)
{
    return added_us > WP_MAX(share, pair->comparison->cost_threshold) * pair->old[QUICKEST];
}

/* An emulated disk often answers before the thread has gone to sleep, so there the number of sleeps
 * changes by chance. */
static bool has_new_sleep(const struct wp_pair *pair, bool emulated)
{
    double added = wp_growth(pair, QUICKEST);
    bool sleeps_more_often = wp_growth(pair, WP_COST_WAITS) >= 1;
    double asleep = 0;

    if (wp_both_have(pair, WP_COST_ABOVE))
        asleep = wp_growth(pair, WP_COST_ABOVE) - wp_growth(pair, WP_COST_CPU);
    if (exceeds(pair, WP_MIN(added, asleep), sleeps_more_often ? SMALL_DELAY : LARGE_DELAY))
        return true;
    return sleeps_more_often && !emulated && exceeds(pair, added, LARGE_DELAY);
}

/* Has the processor's time of FIGURE grown to so many TIMES what it was? */
static bool works_longer(const struct wp_pair *pair, int figure, double times)
{
    double working = wp_growth(pair, figure);

    return pair->new[figure] > times * pair->old[figure] &&
           exceeds(pair, WP_MIN(wp_growth(pair, QUICKEST), working), LARGE_DELAY);
}

/* A guest takes the time for which its emulator was held up for its own time on the processor. The
 * commit with the least work escapes that, but its caches may be cold: it was seen to take five
 * times as long, which then was little of the whole delay. */
static bool has_new_emulated_work(const struct wp_pair *pair)
{
    const double least_share = 0.25;

    if (wp_growth(pair, WP_COST_LEAST_CPU) > least_share * wp_growth(pair, QUICKEST))
        return works_longer(pair, WP_COST_LEAST_CPU, 4);
    return works_longer(pair, WP_COST_LEAST_CPU, 8);
}

static bool has_new_work(const struct wp_pair *pair, bool emulated)
{
    const double most_scatter = 4;
    double added = WP_MIN(wp_growth(pair, QUICKEST), wp_growth(pair, WP_COST_CPU));

    if (!emulated)
        return works_longer(pair, WP_COST_CPU, 3);
    if (pair->old[WP_COST_LEAST_CPU] > 0 && pair->new[WP_COST_LEAST_CPU] > 0)
        return has_new_emulated_work(pair);
    /* A clock that only ticks makes that figure 0. Hold-ups then show by scattering the commits. */
    return exceeds(pair, added, WP_DEFAULT_THRESHOLD) &&
           pair->new[MEDIAN] < most_scatter * pair->new[QUICKEST];
}

void wp_compare_quickest(struct wp_pair pair, bool emulated)
{
    const char *delay = NULL;

    if (has_new_sleep(&pair, emulated)) {
        delay = "the time goes above the device, where the kernel or libc sleeps";
    } else if (has_new_work(&pair, emulated)) {
        delay = "the time goes above the device, where the kernel or libc works on the processor";
    } else if (wp_growth(&pair, QUICKEST) > pair.comparison->threshold * pair.old[QUICKEST]) {
        delay = "even the commit that nothing held up is that much slower";
        if (emulated)
            pair.doubt = "the emulator may have been held up by its host; run the new side again";
    }
    wp_add_figure(&pair, QUICKEST, "quickest commit", delay != NULL, delay);
    wp_add_figure(&pair, WP_COST_CPU, "on the processor", false, "");
    wp_add_figure(&pair, WP_COST_WAITS, "sleeps", false, "");
}
