/* What is the smallest step of the clock? A sandbox may coarsen or freeze it. */
#include "observe.h"

void wp_how_fine_is_the_clock(struct wp_workspace *work)
{
    enum { STEPS_WANTED = 3, QUICK_READS = 200, SLOW_READS = 50 };
    int64_t before = wp_now(work);
    int steps = 0;

    for (int reads = 0; steps < STEPS_WANTED && reads < QUICK_READS + SLOW_READS; reads++) {
        int64_t after;

        if (reads >= QUICK_READS)
            (void)work->os->pause(work->os, WP_MILLISECOND);
        after = wp_now(work);
        if (after > before && (steps++ == 0 || after - before < work->evidence->clock_step))
            work->evidence->clock_step = after - before;
        before = after;
    }
}
