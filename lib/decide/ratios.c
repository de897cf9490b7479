/* One method's time as a share of another's. */
#include "decide.h"
#include "../util/stats.h"

unsigned wp_round_ratios(const struct wp_samples *samples, int choice, int method, int rival,
                         int workload, double *ratios)
{
    const struct wp_series *ours = wp_find_series(samples, choice, method, workload);
    const struct wp_series *theirs = wp_find_series(samples, choice, rival, workload);
    unsigned rounds = WP_MIN(ours->count, theirs->count);

    for (unsigned i = 0; i < rounds; i++)
        ratios[i] = wp_sample_time(ours, i) / wp_sample_time(theirs, i);
    return rounds;
}

double wp_time_ratio(const struct wp_samples *samples, int choice, int method, int workload)
{
    double ratios[WP_MAX_ROUNDS];
    unsigned rounds = wp_round_ratios(samples, choice, method,
                                      samples->races[choice].default_method, workload, ratios);

    wp_sort(ratios, rounds);
    return rounds > 0 ? wp_quantile(ratios, rounds, 0.5) : 0;
}

double wp_mean_ratio(const struct wp_samples *samples, int choice, int method)
{
    const struct wp_race *race = &samples->races[choice];
    double times[2] = {0, 0};
    const struct wp_series *ours = wp_find_series(samples, choice, method, race->deciding);
    const struct wp_series *theirs =
        wp_find_series(samples, choice, race->default_method, race->deciding);

    for (unsigned i = 0; i < WP_MIN(ours->count, theirs->count); i++) {
        times[0] += wp_sample_time(ours, i);
        times[1] += wp_sample_time(theirs, i);
    }
    return times[1] > 0 ? times[0] / times[1] : 0;
}
