/* What a comparison has found so far, and its thresholds. */
#ifndef WP_COMPARE_FINDINGS_H
#define WP_COMPARE_FINDINGS_H

#include "../reports.h"

/* An unchanged virtual disk drifts by more than a factor of two between runs. */
#define WP_DEFAULT_THRESHOLD 3.0
/* The share of a commit by which its time above the device may grow. */
#define WP_DEFAULT_COST_THRESHOLD 0.1
/* Beside other programs, a delay of our own counts once it is as long as a whole commit was. */
#define WP_BUSY_THRESHOLD 1.0
/* A commit of this many medians is a stall, and not the scatter of any disk. */
#define WP_STALL 20.0

enum { WP_MAX_FINDINGS = 2 * WP_MAX_TIMINGS + 80 };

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
    const char *where;   /* the chosen methods lost their time, or NULL if that is not known */
    int where_method;    /* the chosen sync method */
    bool wants_timing;   /* at least one side asked for it */
    bool noisy;          /* the processors of a side were contended or emulated */
    bool of_crash_tests; /* which have no choices and no times */
    bool has_fewer_flushes;
    struct wp_remarks gaps; /* what could not be judged, and what would settle it: "cannot tell" */
    struct wp_remarks unseen; /* what these reports are not made to show */
    unsigned finding_count;
    struct wp_finding findings[WP_MAX_FINDINGS];
};

struct wp_finding *wp_add_finding(struct wp_comparison *comparison, enum wp_topic topic,
                                  const char *name);
/* Records timing that could not be judged. That is no gap if neither side asked for timing. */
void wp_add_timing_gap(struct wp_comparison *comparison, const char *format, ...) WP_PRINTF(2, 3);
/* Fewer flushes are quicker, and may be a fault. Only the first such change is told. */
void wp_note_fewer_flushes(struct wp_comparison *comparison, const char *whose, double before,
                           double after);
/* Sets the outcome from the gaps and the findings. */
void wp_conclude_comparison(struct wp_comparison *comparison);

#endif
