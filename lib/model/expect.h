/* What a tester expects of a report. */
#ifndef WP_EXPECT_H
#define WP_EXPECT_H

#include "whole_report.h"

/* Adds "NAME=VALUE,...". Fails with -EINVAL and a message in ERROR, of WP_LINE_MAX bytes. */
int wp_expect(struct wp_expectations *expectations, const char *list, char *error);
enum wp_outcome wp_judge_answer(const struct wp_report *report, int answer, int expected);

#endif
