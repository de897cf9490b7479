/* What is asked of a report only where it is stored, compared, expected or shown to a person. */
#ifndef WP_WHOLE_REPORT_H
#define WP_WHOLE_REPORT_H

#include "report.h"

/* The most reports that one --repeat writes, and that one side of a comparison holds. */
enum { WP_MAX_BATCH = 1000 };

/* The members of struct wp_system, for whatever writes, reads or compares them all. */
struct wp_system_field {
    const char *key; /* NULL ends the list */
    size_t offset;
    size_t size;   /* of a string; 0 for a bool */
    bool optional; /* left out of a stored report while it is empty */
};
const struct wp_system_field *wp_system_fields(void);

void wp_remark(struct wp_remarks *remarks, const char *format, ...) WP_PRINTF(2, 3);
/* Where a point of a sweep lies: its writes per commit, or its clients. */
uint64_t wp_sweep_writes(const struct wp_report *report, const struct wp_timing *point);
const char *wp_log_result_word(enum wp_log_result result);

/* The answers of a report in one list, numbered from 0: the verdicts, then the choices. */
enum { WP_ANSWERS = WP_CHECKS_END - 1 + WP_CHOICES };
/* 0 for a verdict. */
int wp_answer_choice(int answer);
const char *wp_answer_name(int answer);
const char *wp_answer_word(int answer, int value);
int wp_answer_value(const struct wp_report *report, int answer);
const char *wp_answer_reason(const struct wp_report *report, int answer);
/* "fsync is fake, but real was expected", in TO of WP_LINE_MAX bytes. */
const char *wp_describe_answer(char *to, const struct wp_report *report, int answer, int expected);

/* In rising order of gravity. */
enum wp_outcome { WP_FINE, WP_CANNOT_TELL, WP_FAILED };

/* What a tester expects, by answer: 0 for nothing. */
struct wp_expectations {
    int values[WP_ANSWERS];
    bool safe; /* the first line must say so */
};

#endif
