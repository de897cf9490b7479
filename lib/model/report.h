/* The report: verdicts, choices and timings, as report/ makes them and format/ writes them. */
#ifndef WP_REPORT_H
#define WP_REPORT_H

#include "latency.h"
#include "names.h"

enum { WP_JSON_FORMAT = 1, WP_MAX_REMARKS = 12, WP_MAX_TIMINGS = 96 };
enum { WP_MAX_DEVICES = 64, WP_DEVICE_NAME_MAX = 40 };
/* A timing of several methods together has this for its choice, and its set-up's number for its
 * method. */
enum { WP_COMBINED = WP_CHOICES + 1, WP_MAX_COMBINATIONS = 12, WP_MAX_COMBINED_TIMINGS = 60 };

struct wp_identity {
    char kernel[WP_NAME_MAX], machine[WP_NAME_MAX], libc[WP_NAME_MAX], libc_built[WP_NAME_MAX];
};

/* One value of unsafe_growth; the other is "inline_data". */
#define WP_NO_JOURNAL "no journal"

/* An empty string stands for "unknown". */
struct wp_system {
    struct wp_identity identity;
    char directory[WP_PATH_MAX];
    char followed_from[WP_PATH_MAX]; /* the data directory, if the log lies in another */
    char filesystem[WP_NAME_MAX], mount_options[2 * WP_LINE_MAX];
    bool compressed, copy_on_write;
    char unsafe_growth[WP_NAME_MAX]; /* why a cut can lose a growing file; or empty */
    char io_limit[WP_LINE_MAX];      /* on this process's writes to those devices */
    bool direct_ignored; /* O_DIRECT was accepted, but the data went to the page cache */
    char device[WP_NAME_MAX], write_cache[WP_NAME_MAX]; /* the first whose counters are watched */
    char write_units[WP_NAME_MAX]; /* what it states of its sectors and atomic writes */
    bool rotational, fua;
    bool busy;                      /* other programs were using the disk */
    char lowest_layer[WP_NAME_MAX]; /* in which a sync was seen at work */
    char ends_at[WP_NAME_MAX];      /* who takes the flushes at the end of the way down */
};

/* What was written in the background. The rate is 0 if nothing was. */
struct wp_load {
    uint64_t bytes_per_s, bytes_written, byte_limit;
};

struct wp_verdict {
    int value;
    int flush; /* 0 for preallocation */
    char reason[WP_LINE_MAX];
    char evidence[WP_LINE_MAX]; /* the counts behind the reason */
    const char *cure;           /* a static text, for some that are fake; it is not stored */
    bool fails;                 /* the method's own call did, though the disk was not full */
    char error[WP_NAME_MAX];    /* with which */
    bool omitted;               /* the stored report that this was read from does not have it */
    bool untested;              /* it is unverified because its check could not finish */
};

struct wp_decision {
    int value, origin;
    char reason[WP_LINE_MAX];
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
    char lines[WP_MAX_REMARKS][WP_LINE_MAX];
};

/* What the command saw of a database's log, where it was told to probe. 0 is "did not look". */
enum wp_log_result { WP_LOG_FOUND = 1, WP_NO_LOG, WP_LOG_ELSEWHERE, WP_LOG_UNKNOWN };
struct wp_log_search {
    enum wp_log_result result;
    char elsewhere[WP_PATH_MAX]; /* a log on another filesystem, if its place is known */
    bool has_rollback_journal;   /* a database of SQLite's that keeps no write-ahead log */
    bool has_binary_log;         /* MySQL's */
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
    struct wp_decision choices[WP_CHOICES + 1];
    unsigned timing_count;
    struct wp_timing timings[WP_MAX_TIMINGS];
    /* Set-ups that differ from the first in ways that no row of the timings shows. */
    struct wp_setup combinations[WP_MAX_COMBINATIONS + 1];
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
/* Is it real, or tested and not known to be unsound? */
bool wp_may_time(const struct wp_verdict *verdict);
struct wp_setup wp_chosen_setup(const struct wp_report *report);
/* The methods with which TRAFFIC commits, after the races. */
struct wp_setup wp_timed_setup(const struct wp_report *report, const struct wp_traffic *traffic);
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
/* METHOD's time divided by RIVAL's, as the timings have them; 0 if one is missing. */
double wp_shown_ratio(const struct wp_report *report, int choice, int method, int rival,
                      int workload, bool of_means);
/* Did the method of that NAME beat the default? */
bool wp_is_fast(const struct wp_report *report, int choice, const char *name);
/* A WALPROBE_RUN_* value. */
int wp_report_status(const struct wp_report *report);

#endif
