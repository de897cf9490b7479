/* Reading a sweep. */
#ifndef WP_CROSSOVER_H
#define WP_CROSSOVER_H

#include "../../lib/model/report.h"

/* The timings of METHOD (0: the floor), as stored: from the fewest writes up. Returns how many. */
unsigned wp_sweep_curve(const struct wp_report *report, int method,
                        const struct wp_timing **points);
/* Adds a note for each method: up to how many writes per commit it beats the default. */
void wp_note_crossovers(struct wp_report *report);

#endif
