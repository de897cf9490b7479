/* The figures that a report gives of a series of samples. */
#include "../probes/rows.h"

static struct wp_series *series;

static void start_series(void)
{
    struct wp_entrant *usual = takes(WP_FDATASYNC, 1);

    memset(usual->series, 0, sizeof usual->series);
    series = &usual->series[WP_COMMIT];
}

/* From COUNT us down to 1. */
static void count_down(unsigned count)
{
    for (; count > 0; count--)
        wp_add_sample(series, count, 2);
}

static void figures(char *to)
{
    const struct wp_timing *timing = report->timings;

    if (report->timing_count == 0)
        wp_format(to, OUTCOME_MAX, "no timing");
    else
        wp_format(to, OUTCOME_MAX, "%g %g %g, p99 %g, flushes %g%s.", timing->p25_us,
                  timing->p50_us, timing->p75_us, timing->p99_us, timing->flushes,
                  timing->unverified ? ", unverified" : "");
}

/* clang-format off */
static void a_series(void **state)
{
    (void)state;
    table(start_series, figures);
    ROW("no sample", AS_IT_IS, "no timing");
    ROW("99 samples", count_down(99), "25.5 50 74.5, p99 -1, flushes 2.");
    ROW("100, rounded to a tenth", count_down(100), "25.8 50.5 75.3, p99 99, flushes 2.");
    ROW("the fewest flushes",
        (count_down(2), wp_add_sample(series, 1, 1), count_down(2)), "*flushes 1.");
    ROW("an unverified method", (count_down(2), make_unverified(WP_FDATASYNC)), "*, unverified.");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        TABLES(a_series),
    };

    return RUN_AS_TAP(tests);
}
