/* Logarithmic axes. */
#include "chart.h"

#define DOUBLINGS_PER_DECADE 3.321928094887362

/* Of VALUE >= 1, to 12 binary places by repeated squaring; the library has no libm. */
static double doublings_in(double value)
{
    double result = 0;
    double place = 1;

    while (value >= 2) {
        value /= 2;
        result++;
    }
    for (int i = 0; i < 12; i++) {
        place /= 2;
        value *= value;
        if (value >= 2) {
            value /= 2;
            result += place;
        }
    }
    return result;
}

struct wp_axes wp_sweep_axes(const struct wp_report *report)
{
    struct wp_axes axes = {1e6, 1, 1};
    double most_us = 1;

    for (unsigned i = 0; i < report->timing_count; i++) {
        const struct wp_timing *timing = &report->timings[i];

        while (axes.least_us > WP_MAX(timing->p25_us, 1))
            axes.least_us /= 10;
        most_us = WP_MAX(most_us, timing->p75_us);
        while (UINT64_C(1) << axes.doublings < wp_sweep_writes(report, timing))
            axes.doublings++;
    }
    axes.decades += (int)(doublings_in(WP_MAX(most_us / axes.least_us, 1)) / DOUBLINGS_PER_DECADE);
    return axes;
}

double wp_axes_x(const struct wp_axes *axes, uint64_t writes)
{
    return doublings_in((double)writes) / axes->doublings;
}

double wp_axes_y(const struct wp_axes *axes, double time_us)
{
    double y =
        doublings_in(WP_MAX(time_us / axes->least_us, 1)) / DOUBLINGS_PER_DECADE / axes->decades;

    return WP_MIN(y, 1);
}

const char *wp_axes_label(char *to, const struct wp_axes *axes, int decade)
{
    double time_us = axes->least_us;
    char *point;

    while (decade-- > 0)
        time_us *= 10;
    wp_duration(to, time_us);
    point = strstr(to, ".0");
    if (point != NULL)
        memmove(point, point + 2, strlen(point + 2) + 1);
    return to;
}
