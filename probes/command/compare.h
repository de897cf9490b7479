/* What changed between two sets of reports, and whether it matters. Pure functions. */
#ifndef WP_COMPARE_H
#define WP_COMPARE_H

#include "../../lib/decide/decide.h"

/* An unchanged virtual disk drifts by more than a factor of two between runs. */
#define WP_DEFAULT_THRESHOLD 3.0
/* The share of a commit by which its time above the device may grow. */
#define WP_DEFAULT_COST_THRESHOLD 0.1
/* Beside other programs, a delay of our own counts once it is as long as a whole commit was. */
#define WP_BUSY_THRESHOLD 1.0
/* A commit of this many medians is a stall, and not the scatter of any disk. */
#define WP_STALL 20.0

enum { WP_MAX_FINDINGS = 2 * WP_MAX_TIMINGS + 80 };

/* One or more reports of the same system. */
struct wp_batch {
    unsigned count;
    struct wp_report *reports;
};

/* In the order in which they are told. */
enum wp_topic {
    WP_SETUP,
    WP_VERDICT,
    WP_FLUSH_COUNT,
    WP_CHOICE,
    WP_COST,
    WP_TAIL,
    WP_SPEED,
    WP_EXPECTATION,
    WP_TOPICS
};

struct wp_finding {
    enum wp_topic topic;
    enum wp_outcome outcome;
    bool changed;
    bool unverified; /* it was timed with a sync that was not shown to be real */
    char name[WP_NAME_MAX];
    char before[2 * WP_LINE_MAX], after[2 * WP_LINE_MAX];
    char remark[WP_LINE_MAX];
    double ratio, uncertainty; /* of a speed: the new time over the old, and plus or minus what */
};

struct wp_comparison {
    enum wp_outcome outcome;
    unsigned old_count, new_count;
    double threshold, cost_threshold;
    const char *where;      /* the chosen methods lost their time, or NULL if that is not known */
    int where_method;       /* the chosen sync method */
    bool wants_timing;      /* at least one side asked for it */
    struct wp_remarks gaps; /* what could not be judged, and what would settle it: "cannot tell" */
    struct wp_remarks unseen; /* what these reports are not made to show */
    unsigned finding_count;
    struct wp_finding findings[WP_MAX_FINDINGS];
};

/* NULL if the two can be in one batch or be compared for speed; else the setting that differs. */
const char *wp_differing_setting(const struct wp_report *a, const struct wp_report *b);

/* THRESHOLD is the fraction by which a time may grow, or negative for the defaults. EXPECTATIONS
 * apply to the new side. */
void wp_compare(struct wp_comparison *comparison, const struct wp_batch *old,
                const struct wp_batch *new, double threshold,
                const struct wp_expectations *expectations);

/* For the parts of wp_compare. */
struct wp_finding *wp_add_finding(struct wp_comparison *comparison, enum wp_topic topic,
                                  const char *name);
/* Records timing that could not be judged. That is no gap if neither side asked for timing. */
void wp_add_timing_gap(struct wp_comparison *comparison, const char *format, ...) WP_PRINTF(2, 3);
/* Were other programs using the disk in every report? If not, only the quiet ones are timed. */
bool wp_batch_is_busy(const struct wp_batch *batch);
/* Could a sync with the verdict NEW be slower than one with OLD merely because it does more of its
 * job, or quicker because it does less? One that only went out of sight does no more than before.
 */
bool wp_work_differs(const struct wp_verdict *old, const struct wp_verdict *new);
/* The verdict of a batch: the worst that any report saw, passing over those that could not tell. */
const struct wp_verdict *wp_batch_verdict(const struct wp_batch *batch, int check);
/* Such a method takes another write and flush in each commit in which the clock has ticked. */
bool wp_syncs_file_time(int sync_method);
void wp_compare_timings(struct wp_comparison *comparison, const struct wp_batch *old,
                        const struct wp_batch *new, enum wp_topic topic);
void wp_compare_latency(struct wp_comparison *comparison, const struct wp_batch *old,
                        const struct wp_batch *new);

#endif
