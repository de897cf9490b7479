/* The parts of a comparison that judge figures: timings.c those of the races, commits.c those
 * of the single commits after them, and conditions.c what they were measured under. */
#ifndef WP_COMPARE_FIGURES_H
#define WP_COMPARE_FIGURES_H

#include "findings.h"
#include "sides.h"

void wp_compare_timings(struct wp_comparison *comparison, const struct wp_batch *old,
                        const struct wp_batch *new, enum wp_topic topic);
void wp_compare_latency(struct wp_comparison *comparison, const struct wp_batch *old,
                        const struct wp_batch *new);
void wp_compare_conditions(struct wp_comparison *comparison, const struct wp_batch *old,
                           const struct wp_batch *new);
/* False if only one side ran in an emulator. */
bool wp_times_are_comparable(const struct wp_batch *old, const struct wp_batch *new);

#endif
