/* sweep/: walprobe sweep. timing.c times each sync method from 1 to 256 writes per commit,
 * or clients.c by the number of clients. crossover.c finds where the methods cross, and text.c and
 * svg.c show that. */
#ifndef WP_SWEEP_SWEEP_H
#define WP_SWEEP_SWEEP_H

#include "../probing.h"

/* Each returns the error that ended it early, or 0. */
int wp_sweep_writes_per_commit(struct wp_run *work, struct wp_record *record,
                               const struct wp_report *report);
int wp_sweep_clients(struct wp_record *record, struct wp_run *work, const struct wp_report *report,
                     struct wp_traffic most);
/* Makes the timings of that sweep say their clients, and their commits a second. */
void wp_label_clients(struct wp_report *report);
bool wp_is_by_clients(const struct wp_report *report);

/* The timings of METHOD (0: the floor), as stored: from the fewest writes up. Returns how many. */
unsigned wp_sweep_curve(const struct wp_report *report, int method,
                        const struct wp_timing **points);
/* Adds a note for each method: up to how many writes per commit it beats the default. */
void wp_note_crossovers(struct wp_report *report);

wp_writer wp_write_sweep_text, wp_write_sweep_csv, wp_write_sweep_svg;

#endif
