/* What a tester expects of a report. */
#ifndef WP_EXPECT_H
#define WP_EXPECT_H

#include "../model/report.h"

/* The answers of a report in one sequence: the verdicts, then the choices. */
enum { WP_ANSWERS = WP_SUBJECTS + WP_CHOICES };
const char *wp_answer_name(int answer);
const char *wp_answer_word(int answer, int value);
int wp_answer_value(const struct wp_report *report, int answer);
const char *wp_answer_reason(const struct wp_report *report, int answer);

/* By answer; 0 where nothing is expected. */
struct wp_expectations {
    int values[WP_ANSWERS];
};

/* In rising order of gravity. */
enum wp_outcome { WP_FINE, WP_CANNOT_TELL, WP_FAILED };

/* Adds "NAME=VALUE,...". Fails with -EINVAL and a message in ERROR, of WP_LINE_MAX bytes. */
int wp_expect(struct wp_expectations *expectations, const char *list, char *error);
/* Also says it in WORDS, of WP_LINE_MAX bytes. */
enum wp_outcome wp_judge_answer(const struct wp_expectations *expectations,
                                const struct wp_report *report, int answer, char *words);

#endif
