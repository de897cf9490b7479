/* The report: verdicts, choices and timings, as decide/ makes them and format/ writes them. */
#ifndef WP_REPORT_H
#define WP_REPORT_H

#include "latency.h"
#include "reasons.h"
#include "record.h"
#include "../util/text.h"

enum { WP_JSON_FORMAT = 1, WP_MAX_REMARKS = 12 };
/* How often a commit did more than its imitation, and how often it did not. */
struct wp_trials {
    unsigned won, lost;
};

/* The rounds of a sync method, counted. */
struct wp_round_counts {
    /* In how many commits: the counters were read; a disk wrote; one flushed; none did, though one
     * had to; one took data and did not flush. */
    unsigned counted, wrote, flushed, bare, exposed;
    unsigned rested;                         /* the commits that were not imitated */
    unsigned idle, idle_wrote, idle_flushed; /* their idle periods, counted as the commits are */
    struct wp_trials overwrites, appends;
};

struct wp_verdict {
    int value;
    int flush; /* 0 for preallocation */
    struct wp_reason cause;
    struct wp_round_counts counts;
    char reason[WP_LINE_MAX];
    char evidence[WP_LINE_MAX]; /* the counts behind the reason */
    bool fails;                 /* the method's own call did, though the disk was not full */
    char error[WP_NAME_MAX];    /* with which */
    bool omitted;               /* the stored report that this was read from does not have it */
    bool untested;              /* it is unverified because its check could not finish */
    bool left_page_cache;       /* the data was seen to get that far */
};

struct wp_decision {
    int value, origin;
    struct wp_reason cause;
    int barred;      /* a method that was clearly faster, but has a caveat; or 0 */
    bool unverified; /* the syncs were, that its race was timed with */
    char reason[WP_LINE_MAX];
    bool awaits_race; /* it has its default only for want of one */
};

/* Times are microseconds for one commit, one created file or one tree. Negative is "unknown". */
struct wp_timing {
    int choice;
    int method; /* 0 is the unsynced floor of a sweep */
    int workload;
    unsigned samples;
    uint64_t bytes; /* written or created in that time */
    double p25_us, p50_us, p75_us, p99_us, mean_us, max_us;
    double creation_us; /* this commit's share of creating the segment */
    double flushes;
    unsigned clients; /* in a sweep of those, or else 0 */
    double commits_per_s;
    bool unverified; /* as is the sync method that it was timed with */
};

/* One device of the stack. It is followed by those under it, which are one deeper. */
struct wp_device_line {
    char name[WP_DEVICE_NAME_MAX], label[WP_DEVICE_NAME_MAX], cache[WP_DEVICE_NAME_MAX];
    unsigned depth;
    unsigned commits, writes, flushes; /* the checks' commits, and in how many it did each */
    bool counts_flushes, at_fault;
};

struct wp_remarks {
    unsigned count;
    struct wp_reason causes[WP_MAX_REMARKS];
    char lines[WP_MAX_REMARKS][WP_LINE_MAX];
};

/* What the command saw of a database's log, where it was told to probe. 0 is "did not look". */
enum wp_log_result { WP_LOG_FOUND = 1, WP_NO_LOG, WP_LOG_ELSEWHERE, WP_LOG_UNKNOWN };
struct wp_log_search {
    enum wp_log_result result;
    char elsewhere[WP_PATH_MAX]; /* a log on another filesystem, if its place is known */
};

struct wp_report {
    char version[WP_NAME_MAX];
    struct wp_system system;
    struct wp_log_search log_search;
    bool omits_devices; /* as a stored report of release 0.1.0 does */
    unsigned device_count;
    struct wp_device_line devices[WP_MAX_DEVICES];
    struct wp_settings settings;
    bool probed;             /* at least one method was put to the test */
    bool probe_declined;     /* by --no-probe; not stored */
    unsigned unused_choices; /* bit N is set if --choices leaves out choice N; not stored */
    struct wp_verdict verdicts[WP_CHECKS_END];
    struct wp_verdict second_descriptor; /* does fsync flush what another descriptor wrote? */
    struct wp_verdict
        other_write[WP_SYNC_METHODS + 1]; /* and a sync with the other write method? */
    struct wp_decision choices[WP_CHOICES + 1];
    unsigned timing_count;
    struct wp_timing timings[WP_MAX_TIMINGS];
    /* The race of combinations, of which the first is the one to beat. */
    struct wp_setup combinations[WP_MAX_ENTRANTS + 1];
    unsigned combined_count;
    struct wp_timing combined[WP_MAX_COMBINED_TIMINGS];
    struct wp_load load;
    struct wp_latency latency;
    bool interrupted; /* by a signal, which only a run with --duration outlives */
    struct wp_remarks warnings, notes;
    struct wp_remarks advice; /* for the engine whose log was named */
    char cure[WP_LINE_MAX];   /* for a sync that is fake */
    double elapsed_s;
    uint64_t bytes_written;
};

/* An emulated O_DSYNC does sync. */
bool wp_does_sync(const struct wp_verdict *verdict);
/* Is it emulated, fake or unsupported, or did it fail? Then it gives way to any that would do. */
bool wp_is_unsound(const struct wp_verdict *verdict);
/* A method that has no check, such as writing zeros, counts as real. */
const struct wp_verdict *wp_verdict_on(const struct wp_report *report, int choice, int method);
/* On the sync method of SETUP, as that writes. Its value is 0 if that was not checked. */
const struct wp_verdict *wp_verdict_on_setup(const struct wp_report *report,
                                             const struct wp_setup *setup);
struct wp_setup wp_chosen_setup(const struct wp_report *report);
const struct wp_verdict *wp_default_sync_verdict(const struct wp_report *report);
const char *wp_chosen_name(const struct wp_report *report, int choice);
const char *wp_timing_name(const struct wp_timing *timing);
/* The sync method that a timing's commits were made with; 0 for the floor. */
int wp_timed_sync_method(const struct wp_report *report, const struct wp_timing *timing);
/* NULL if it was not timed. */
const struct wp_timing *wp_find_timing(const struct wp_report *report, int choice, int method,
                                       int workload);
/* The median, with the share of creation: the figure that tables show, and reasons compare. */
double wp_typical_time(const struct wp_timing *timing);
/* Did the method of that NAME beat the default? */
bool wp_is_fast(const struct wp_report *report, int choice, const char *name);
/* A WALPROBE_RUN_* value. */
int wp_report_status(const struct wp_report *report);

#endif
