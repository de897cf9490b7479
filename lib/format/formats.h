/* format/: one writer per format, each from a report to text. A writer makes no system call and no
 * judgement, so a stored report prints as the original did. Text from outside, such as a path, goes
 * through util/escape.h. */
#ifndef WP_FORMATS_H
#define WP_FORMATS_H

#include "../util/escape.h"
#include "../model/report.h"

struct wp_style {
    bool colour;
    struct wp_expectations expectations;
    enum wp_outcome outcomes[WP_ANSWERS]; /* of those */
    int more_points;                      /* that the caller will add to TAP */
};

typedef void wp_writer(struct wp_text *out, const struct wp_report *report,
                       const struct wp_style *style);

struct wp_format {
    const char *name;
    wp_writer *write;
    bool advises_server; /* then it holds only a comment when the place can recommend nothing */
    bool internal;       /* between walprobe's own parts; may change in any release */
};

/* Ends with a row whose name is NULL. */
const struct wp_format *wp_formats(void);
/* NULL for an unknown name. */
const struct wp_format *wp_format_named(const char *name);

wp_writer wp_write_terminal, wp_write_json, wp_write_header, wp_write_site, wp_write_conf,
    wp_write_tap, wp_write_configure;

/* "ext4 on vda (write back cache)", in TO of WP_LINE_MAX bytes. */
const char *wp_describe_storage(char *to, const struct wp_system *system);
/* Where the report was made, and its warnings, as comments. */
void wp_put_origin(struct wp_text *out, const struct wp_report *report);
/* One for each answer that the report shows, or that is expected. */
int wp_tap_points(const struct wp_report *report, const struct wp_style *style);
void wp_put_test_point(struct wp_text *out, unsigned number, enum wp_outcome outcome,
                       const char *words);
/* BEFORE, then "KEY": "VALUE". */
void wp_put_json_member(struct wp_text *out, const char *before, const char *key,
                        const char *value);
/* A comma, then "KEY": VALUE; nothing if that is negative. */
void wp_put_json_figure(struct wp_text *out, const char *key, double value, int decimals);
/* A top-level array, with its comma. */
void wp_put_json_remarks(struct wp_text *out, const char *key, const struct wp_remarks *remarks);
/* Begins a file for a server with its origin; false if that is all it may hold. */
bool wp_begin_advice(struct wp_text *out, const struct wp_report *report);
/* Passes all that the report knows to LOG, a printable line at a time. */
void wp_tell_evidence(const struct wp_report *report, walprobe_log_fn *log, void *data);

#endif
