/* latency/: the latency of the chosen methods, and where their time goes.
 *
 * A race times samples, and a sample may be a weighted mean of several commits. So after the races
 * the command makes one more run of commits, as a server would, and times each by itself. How long
 * that run is depends on its purpose: see enum wp_purpose. timing.c makes it, in the child
 * process: groups.c commits for clients that share their syncs, and threads.c for those that do
 * not. side_writers.c writes beside them, and meter.c reads what the kernel counts. They add to a
 * tally of fixed size that the parent shares, so a run that hangs or is interrupted still has its
 * figures. tally.c turns the tally into the report's struct wp_latency, and judges that. */
#ifndef WP_LATENCY_H
#define WP_LATENCY_H

#include "../probing.h"

enum wp_purpose {
    WP_FOR_COSTS,    /* a twenty-fifth of the time that the run has taken so far, or 60 ms; up to
                      * a second if the commits scatter, or the processors are contended */
    WP_FOR_TAIL,     /* --effort=thorough: WP_TAIL_COMMITS */
    WP_FOR_LIMIT,    /* --max-p99: until the answer is clear */
    WP_FOR_DURATION, /* --duration */
};

enum {
    WP_LEAST_COMMITS = 10,  /* that tell what a commit costs */
    WP_P99_COMMITS = 100,   /* the fewest that have a 99th percentile */
    WP_SLICE_COMMITS = 400, /* in a slice, unless --duration cuts them by time */
    WP_TAIL_COMMITS = 5 * WP_SLICE_COMMITS,
    WP_MOST_LIMIT_COMMITS = 25 * WP_SLICE_COMMITS,
    WP_BUCKETS_PER_DOUBLING = 64,
    WP_BUCKETS = WP_DOUBLINGS * WP_BUCKETS_PER_DOUBLING
};

/* What one commit costs. The indices of wp_latency.costs. */
enum wp_cost {
    WP_COST_LOGGED, /* bytes that it adds to the log */
    WP_COST_DEVICE, /* microseconds that the device's own counters account for */
    WP_COST_ABOVE,  /* the rest of its time, without that spent in the queue for a processor */
    WP_COST_CPU,    /* microseconds on a processor */
    WP_COST_ASLEEP, /* microseconds asleep, for the device or for anything else */
    WP_COST_WAITS,  /* times that the thread went to sleep */
    WP_COST_QUEUED, /* microseconds in the queue for a processor */
    WP_COST_FLUSHES,
    WP_COST_REQUESTS, /* writes that the device was sent */
    WP_COST_WRITTEN,  /* bytes in those */
    WP_COST_LEAST_CPU /* the least that any commit had of WP_COST_CPU */
};
/* Its key in a stored report. */
const char *wp_cost_key(enum wp_cost cost);
const char *wp_own_work_word(enum wp_own_work work);

/* A wait of this many usual ones is a stall. Anything shorter is the scatter of a steady disk,
 * which is counted as fio counts it. */
#define WP_STALL_IN_WAITS 10

struct wp_times {
    uint64_t count, buckets[WP_BUCKETS];
    double total_us, max_us;
};

struct wp_tally_slice {
    uint64_t commits;
    double end_s;
    struct wp_times waits; /* of the clients, and of those that a stall kept from coming */
    struct wp_times syncs;
};

struct wp_tally {
    /* What is asked. */
    enum wp_purpose purpose;
    int64_t duration, limit;
    int64_t reserved_time; /* of the run's time limit, for these commits alone */
    bool lifts_byte_limit, has_short_segment;
    bool awaits_checkpoint; /* the duration is drawn out until commits have met a whole one */
    bool fits_checkpoint;   /* its size is only a bound, within which it is fitted to the disk */
    bool is_contended;      /* found out as a run for the costs is about to end */
    struct wp_traffic traffic;
    /* What was found. */
    bool began, ended, with_second_file;
    struct wp_conditions conditions;
    int obstacle;
    uint64_t commits, syncs, checkpoints;
    uint64_t over_limit, held_up, held_up_over_limit; /* the last two never came to commit */
    double usual_us;                                  /* of a wait that is no stall */
    double least_us;
    double longest_us;
    enum wp_own_work longest_met;
    double costs[WP_COSTS];
    struct wp_tally_slice slices[WP_MAX_SLICES];
};

/* Adds a sync whose commit took TIME_US, and ended ELAPSED after the first began. */
void wp_tally_sync(struct wp_tally *tally, double time_us, int64_t elapsed);
/* Adds COUNT clients that it served, each after WAIT_US. */
void wp_tally_waits(struct wp_tally *tally, double wait_us, uint64_t count, int64_t elapsed);
/* Adds those who still stand in the queue as a run at a fixed rate ends, after ELAPSED. */
void wp_tally_queue(struct wp_tally *tally, int64_t elapsed);
/* Has the tally what its purpose needs? ALLOWED is the time for WP_FOR_COSTS. */
bool wp_tally_is_full(const struct wp_tally *tally, int64_t elapsed, int64_t allowed);
void wp_summarise_tally(const struct wp_tally *tally, struct wp_latency *latency);
/* Did the user ask for these commits, or for an effort that has them? */
bool wp_latency_is_shown(const struct wp_report *report);
/* Holds REPORT to its limit, and says so in WORDS, of WP_LINE_MAX bytes. They also tell
 * if the speed fell during the run. */
enum wp_outcome wp_judge_latency(const struct wp_report *report, char *words);

/* "5100 commits a second from 8 clients; the median wait is ...", in WORDS of WP_LINE_MAX bytes. */
const char *wp_describe_speed(const struct wp_report *report, char *words);
/* "8 clients, each syncing for itself", in WORDS of WP_LINE_MAX bytes. */
const char *wp_describe_traffic(const struct wp_traffic *traffic, char *words);

/* Makes the commits, with the methods of SETUP. */
void wp_time_latency(struct wp_record *record, struct wp_run *work, const struct wp_setup *setup,
                     struct wp_tally *tally);

/* Reads the costs of commits. It keeps those of the first WP_METERED. */
enum { WP_METERED = 512 };
struct wp_meter {
    const struct wp_storage *storage;
    int schedule_fd, disk_fds[WP_MAX_DISKS];
    bool has_usage, has_schedule, has_devices, has_flushes; /* each could be read every time */
    unsigned count;
    double commits[WP_METERED][WP_COSTS], current[WP_COSTS];
};
void wp_meter_open(struct wp_meter *meter, const struct wp_storage *storage);
/* Call it as a commit starts, and as it ends. */
void wp_meter_watch(struct wp_meter *meter, bool starting);
/* Ends a commit, which logged BYTES; with no BYTES it is forgotten. */
void wp_meter_commit(struct wp_meter *meter, struct wp_activity activity, double time_us,
                     uint64_t bytes);
void wp_meter_close(struct wp_meter *meter, double *costs);

/* The report's own writer for FORMAT, with the latency added where that format has a place for it.
 */
wp_writer *wp_latency_writer(const char *format);
wp_writer wp_write_latency_text, wp_write_latency_json, wp_write_latency_tap, wp_write_latency_svg;

#endif
