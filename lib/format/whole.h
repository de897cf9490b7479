/* The formats that configure does not need, and the table of them all. */
#ifndef WP_WHOLE_H
#define WP_WHOLE_H

#include "formats.h"
#include "../model/whole_report.h"

struct wp_style {
    bool colour, verbose;
    const char *speed, *outcome; /* the figures of a long run, and what it comes to; or NULL */
    struct wp_expectations expectations;
    enum wp_outcome outcomes[WP_ANSWERS]; /* of those */
    int more_points;                      /* that the caller will add to TAP */
};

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

wp_writer wp_write_text, wp_write_json, wp_write_conf, wp_write_tap;

/* The sync method that the user runs: the pinned one, or else the engine's or the host's own. */
int wp_judged_sync_method(const struct wp_report *report);
/* Its verdict; or that on directory_sync, if only that is at fault. */
const struct wp_verdict *wp_judged_verdict(const struct wp_report *report);
/* The method that was chosen because it is real where that one is not; or 0. */
int wp_safe_substitute(const struct wp_report *report);
/* MySQL's binary log grows as it is written, whatever its redo log does. */
bool wp_may_lose_binary_log(const struct wp_report *report);
/* Are commits safe? LINE, of WP_LINE_MAX bytes, gets the report's first line. */
enum wp_outcome wp_judge_safety(const struct wp_report *report, char *line);

/* Adds the advice for the named engine, and the cure for a fake sync. */
void wp_advise(struct wp_report *report);
/* "10.11.2", in TO of WP_NAME_MAX bytes. */
const char *wp_release_name(char *to, unsigned release);

/* The parts of the text: the one screen, and the tables that --verbose adds. */
wp_writer wp_write_summary, wp_write_tables;
void wp_put_painted(struct wp_text *out, const struct wp_style *style, const char *colour,
                    const char *word, int width);
#define WP_BOLD "1"
#define WP_GREEN "32"
#define WP_YELLOW "33"
#define WP_RED "1;31"
/* Is CHOICE of interest to a person? Not if the named log lacks it. */
bool wp_is_shown(const struct wp_report *report, int choice);
/* What a figure of commits a second must say if it may not be one of transactions; else "". */
const char *wp_counting_caveat(const struct wp_report *report, bool with_second_file);
/* A figure that rests on fewer samples shows its range. */
enum { WP_FEW_SAMPLES = 20 };
/* The number of the combination that was chosen; 0 if none was raced. */
int wp_chosen_combination(const struct wp_report *report);

/* One for each answer that the report shows, or that is expected. */
int wp_tap_points(const struct wp_report *report, const struct wp_style *style);
void wp_put_test_point(struct wp_text *out, unsigned number, enum wp_outcome outcome,
                       const char *words);
/* With its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void wp_put_json_string(struct wp_text *out, const char *string);
/* BEFORE, then "KEY": "VALUE". */
void wp_put_json_member(struct wp_text *out, const char *before, const char *key,
                        const char *value);
/* A comma, then "KEY": VALUE; nothing if that is negative. */
void wp_put_json_figure(struct wp_text *out, const char *key, double value, int decimals);
/* A top-level array, with its comma. */
void wp_put_json_remarks(struct wp_text *out, const char *key, const struct wp_remarks *remarks);

#endif
