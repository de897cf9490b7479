/* Statistics that assume nothing about the shape of the noise. */
#ifndef WP_STATS_H
#define WP_STATS_H

#include "base.h"

void wp_sort(double *values, unsigned count);
/* Of COUNT > 0 sorted values; FRACTION is from 0 to 1. */
double wp_quantile(const double *sorted, unsigned count, double fraction);

/* To the nearest 1 / PARTS. A negative VALUE stands for "unknown", and gives -1. */
double wp_rounded(double value, double parts);

#endif
