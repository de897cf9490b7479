/* format/: one writer per format, each from a report to text. A writer makes no system call and no
 * judgement, so a stored report prints as the original did. Text from outside, such as a path, goes
 * through util/escape.h. */
#ifndef WP_FORMATS_H
#define WP_FORMATS_H

#include "../util/escape.h"
#include "../model/report.h"
#include "../util/errors.h"

/* Gives a report that decide/ has just made of RECORD its words. */
void wp_explain(const struct wp_record *record, struct wp_report *report);
/* The parts of that. */
const char *wp_reason_words(enum wp_why why);
void wp_describe_evidence(const struct wp_evidence *evidence, struct wp_report *report);
/* The methods in which SETUP differs from OTHER: "open_datasync with direct", in TO of WP_NAME_MAX
 * bytes. */
const char *wp_setup_name(char *to, const struct wp_setup *setup, const struct wp_setup *other);
/* METHOD's time divided by RIVAL's, as the report's timings have them; 0 if one is missing. */
double wp_shown_ratio(const struct wp_report *report, int choice, int method, int rival,
                      int workload, bool of_means);

/* How a report is to be told. The formats of this file take none. */
struct wp_style;
typedef void wp_writer(struct wp_text *out, const struct wp_report *report,
                       const struct wp_style *style);

wp_writer wp_write_header, wp_write_site, wp_write_configure;

/* "ext4 on vda (write back cache)", in TO of WP_LINE_MAX bytes. */
const char *wp_describe_storage(char *to, const struct wp_system *system);
/* Where the report was made, and its warnings, as comments. */
void wp_put_origin(struct wp_text *out, const struct wp_report *report, const char *comment);
/* Begins a file for a server with its origin; false if that is all it may hold. */
bool wp_begin_advice(struct wp_text *out, const struct wp_report *report, const char *comment);
/* May a server take its methods from this report? */
bool wp_can_advise(const struct wp_report *report);
/* Passes all that the report knows to LOG, a printable line at a time. */
void wp_tell_evidence(const struct wp_report *report, walprobe_log_fn *log, void *data);

#endif
