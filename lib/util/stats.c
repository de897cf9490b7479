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

double wp_rounded(double value, double parts)
{
    return value < 0 ? -1 : (double)(uint64_t)(value * parts + 0.5) / parts;
}
