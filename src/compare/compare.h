/* compare/: walprobe compare. What changed between two sets of reports, and whether it matters.
 *
 * compare.c judges set-ups, verdicts and choices, and hands the figures on: see figures.h.
 * All add to the findings, which writers.c prints. Only command.c makes a system call. */
#ifndef WP_COMPARE_COMPARE_H
#define WP_COMPARE_COMPARE_H

#include "findings.h"
#include "../stored/batch.h"

/* THRESHOLD is the fraction by which a time may grow, or negative for the defaults. EXPECTATIONS
 * apply to the new side. */
void wp_compare(struct wp_comparison *comparison, const struct wp_batch *old,
                const struct wp_batch *new, double threshold,
                const struct wp_expectations *expectations);

typedef void wp_comparison_writer(struct wp_text *out, const struct wp_comparison *comparison);
wp_comparison_writer wp_write_comparison_text, wp_write_comparison_json, wp_write_comparison_tap;

#endif
