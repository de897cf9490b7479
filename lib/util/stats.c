#include "stats.h"

static int order_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

void wp_sort(double *values, unsigned count)
{
    qsort(values, count, sizeof *values, order_doubles);
}

double wp_quantile(const double *sorted, unsigned count, double fraction)
{
    double position = fraction * (count - 1);
    unsigned below = (unsigned)position;

    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (position - below) * (sorted[below + 1] - sorted[below]);
}

/* The mean likelihood ratio of three biased coins against a fair one. It is a martingale under the
 * fair coin, so Ville's inequality bounds its maximum. */
double wp_odds(unsigned wins, unsigned losses)
{
    static const double biases[] = {0.65, 0.8, 0.99};
    const size_t coins = WP_COUNT(biases);
    double sum = 0;

    for (size_t i = 0; i < coins; i++) {
        double ratio = 1;

        for (unsigned round = 0; round < wins; round++)
            ratio *= 2 * biases[i];
        for (unsigned round = 0; round < losses; round++)
            ratio *= 2 * (1 - biases[i]);
        sum += ratio;
    }
    return sum / (double)coins;
}

double wp_rounded(double value, double parts)
{
    return value < 0 ? -1 : (double)(uint64_t)(value * parts + 0.5) / parts;
}
