/* The report: plain data with no pointers, so that it can be copied between processes. */
#ifndef WP_REPORT_H
#define WP_REPORT_H

#include "settings.h"
#include "../util/text.h"

enum { WP_JSON_FORMAT = 1, WP_MAX_TIMINGS = 96, WP_MAX_REMARKS = 8 };
/* The most reports that one --repeat writes, and that one side of a comparison holds. */
enum { WP_MAX_BATCH = 1000 };

/* An empty string stands for "unknown". */
struct wp_system {
    struct wp_identity identity;
    char directory[WP_PATH_MAX];
    char filesystem[WP_NAME_MAX], mount_options[2 * WP_LINE_MAX];
    char device[WP_NAME_MAX], write_cache[WP_NAME_MAX];
    char lowest_layer[WP_NAME_MAX]; /* in which a sync was seen at work */
    bool rotational, fua, compressed, copy_on_write;
    bool busy;           /* other programs were using the disk */
    bool direct_ignored; /* O_DIRECT was accepted, but the data went to the page cache */
};

/* The members of struct wp_system, for whatever writes, reads or compares them all. */
struct wp_system_field {
    const char *key; /* NULL ends the list */
    size_t offset;
    size_t size; /* of a string; 0 for a bool */
};
const struct wp_system_field *wp_system_fields(void);

struct wp_verdict {
    int value;
    int flush; /* 0 for preallocation */
    char reason[WP_LINE_MAX];
    char evidence[WP_LINE_MAX]; /* the counts behind the reason */
};

struct wp_decision {
    int value, origin;
    char reason[WP_LINE_MAX];
};

/* Times are microseconds for one commit, one created file or one tree. Negative is "unknown". */
struct wp_timing {
    int choice;
    int method; /* 0 is the unsynced floor of a sweep */
    enum wp_workload workload;
    unsigned samples;
    uint64_t bytes; /* written or created in that time */
    double p25_us, p50_us, p75_us, p99_us;
    double creation_us; /* this commit's share of creating the segment */
    double flushes;
};

struct wp_remarks {
    unsigned count;
    char lines[WP_MAX_REMARKS][WP_LINE_MAX];
};

struct wp_report {
    char version[WP_NAME_MAX];
    struct wp_system system;
    struct wp_settings settings;
    bool probed; /* at least one method was put to the test */
    struct wp_verdict verdicts[WP_SUBJECTS];
    struct wp_verdict second_descriptor; /* does fsync flush what another descriptor wrote? */
    struct wp_decision choices[WP_CHOICES + 1];
    unsigned timing_count;
    struct wp_timing timings[WP_MAX_TIMINGS];
    struct wp_remarks warnings, notes;
    double elapsed_s;
    uint64_t bytes_written;
};

/* An empty report, with no verdict or choice yet. SETTINGS are complete. */
void wp_report_init(struct wp_report *report, const struct wp_settings *settings);
/* Gives every verdict that is still open as unverified, because of WHY. */
void wp_report_give_up(struct wp_report *report, const char *why);

void wp_verdict_set(struct wp_verdict *verdict, int value, const char *format, ...) WP_PRINTF(3, 4);
void wp_remark(struct wp_remarks *remarks, const char *format, ...) WP_PRINTF(2, 3);

/* An emulated O_DSYNC does sync. */
bool wp_does_sync(const struct wp_verdict *verdict);
const struct wp_verdict *wp_sync_verdict(const struct wp_report *report, int method);
const struct wp_verdict *wp_default_sync_verdict(const struct wp_report *report);
const char *wp_chosen_name(const struct wp_report *report, int choice);
const char *wp_timing_name(const struct wp_timing *timing);
/* Writes per commit. */
uint64_t wp_sweep_writes(const struct wp_report *report, const struct wp_timing *point);
/* The sync method that a timing's commits were made with; 0 for the floor. */
int wp_timed_sync_method(const struct wp_report *report, const struct wp_timing *timing);
/* Can the disk take the writes of a sync METHOD past its cache, with no flush? */
bool wp_may_use_fua(const struct wp_report *report, int method);
/* NULL if it was not timed. */
const struct wp_timing *wp_find_timing(const struct wp_report *report, int choice, int method,
                                       enum wp_workload workload);
/* Did SUBJECT beat the default? */
bool wp_is_fast(const struct wp_report *report, enum wp_subject subject);
/* A WALPROBE_RUN_* value. */
int wp_report_status(const struct wp_report *report);

#endif
