/* Times each sync method with 1, 2, 4 and more clients. */
#include "sweep.h"
#include "../latency/latency.h"

#define TIME_PER_POINT (150 * WP_MILLISECOND)

/* Clients come back at once, so their mean wait follows from how many commits they made. */
static int time_point(struct wp_record *record, struct wp_run *work, const struct wp_setup *setup,
                      struct wp_traffic traffic, struct wp_series *series)
{
    struct wp_tally *tally = calloc(1, sizeof *tally);
    uint64_t room = work->room;
    int result = -ENOMEM;

    if (tally != NULL) {
        tally->purpose = WP_FOR_DURATION;
        tally->duration = TIME_PER_POINT;
        tally->traffic = traffic;
        tally->has_short_segment = traffic.clients * work->settings.block_size <= 64 * WP_KIB;
        wp_time_latency(record, work, setup, tally);
        result = tally->obstacle;
    }
    if (result == 0 && tally->commits > 0)
        wp_add_sample(series,
                      1e6 * tally->slices[0].end_s * traffic.clients / (double)tally->commits, -1);
    wp_begin(work, work->step);
    work->room = room;
    free(tally);
    return result;
}

/* Every pass covers all the points, so that drift bends no curve. Until wp_label_clients, a point
 * is known by its bytes, which stand for its clients. */
int wp_sweep_clients(struct wp_record *record, struct wp_run *work, const struct wp_report *report,
                     struct wp_traffic most)
{
    static const unsigned passes[] = {[WP_QUICK] = 1, [WP_NORMAL] = 3, [WP_THOROUGH] = 9};
    struct wp_setup setup = wp_chosen_setup(report);
    int result = 0;

    for (unsigned pass = 0; pass < passes[work->settings.effort]; pass++)
        for (int method = 1; method <= WP_SYNC_METHODS; method++) {
            struct wp_traffic traffic = most;

            if (!wp_may_time(&report->verdicts[method]) ||
                !wp_is_offered(&work->settings, WALPROBE_CHOICE_SYNC, method))
                continue;
            setup.methods[WALPROBE_CHOICE_SYNC] = method;
            traffic.clients = 0;
            while (result == 0 && traffic.clients < most.clients) {
                traffic.clients = WP_MIN(WP_MAX(2 * traffic.clients, 1), most.clients);
                result = time_point(record, work, &setup, traffic,
                                    wp_point_for(record, method, traffic.clients));
            }
        }
    return result;
}

void wp_label_clients(struct wp_report *report)
{
    for (struct wp_timing *point = report->timings; point < report->timings + report->timing_count;
         point++) {
        point->clients = (unsigned)point->bytes;
        point->bytes = 0;
        point->commits_per_s = wp_rounded(1e6 * point->clients / WP_MAX(point->p50_us, 0.1), 10);
    }
}
