/* Comparing two reports of walprobe crash-test. */
#ifndef WP_COMPARE_CRASH_TESTS_H
#define WP_COMPARE_CRASH_TESTS_H

#include "findings.h"

#include <jansson.h>

/* Why REPORT, which may be NULL, cannot be compared; or NULL if it can. */
const char *wp_flaw_of_crash_test(const json_t *report);
/* THRESHOLD is the fraction by which a count may grow, or negative for the default. */
void wp_compare_crash_tests(struct wp_comparison *comparison, const json_t *old, const json_t *new,
                            double threshold);

#endif
