/* The parts of a comparison that judge figures: timings.c those of the races, and costs.c those
 * of the single commits after them. */
#ifndef WP_COMPARE_FIGURES_H
#define WP_COMPARE_FIGURES_H

#include "findings.h"
#include "sides.h"

void wp_compare_timings(struct wp_comparison *comparison, const struct wp_batch *old,
                        const struct wp_batch *new, enum wp_topic topic);
void wp_compare_latency(struct wp_comparison *comparison, const struct wp_batch *old,
                        const struct wp_batch *new);

#endif
