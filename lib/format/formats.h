/* format/: one writer per format, each from a report to text. A writer makes no system call and no
 * judgement, so a stored report prints as the original did. Text from outside, such as a path, goes
 * through util/escape.h. */
#ifndef WP_FORMATS_H
#define WP_FORMATS_H

#include "../util/escape.h"
#include "../model/report.h"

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
