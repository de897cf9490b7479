/* Is it fast? Runs the workloads and adds their timings to the report. */
#ifndef WP_TIMING_H
#define WP_TIMING_H

#include "../decide/race.h"
#include "../observe/workspace.h"

enum { WP_BULK_WRITES = 32, WP_LOAD_WRITES = 512, WP_MAX_COMMITS = 3 };

/* The work of one sample: some commits, each of some writes. */
struct wp_plan {
    unsigned commits;
    int writes[WP_MAX_COMMITS];
    unsigned total_writes; /* the same in every plan of a workload */
};
struct wp_plan wp_plan_workload(enum wp_workload workload, uint64_t *random);

struct wp_sample {
    double time_us; /* per commit */
    double flushes; /* per commit; negative if they cannot be counted */
};

/* A stretch of a log segment that commits move forward through. It stands in for the whole
 * segment, so the cost of a run does not grow with the segment size. */
struct wp_track {
    struct wp_session *session;
    int prealloc_method;
    bool is_raced; /* its preallocation method is what is being timed */
    char name[WP_NAME_MAX];
    int fds[WP_MAX_METHODS + 1]; /* by sync method; 0 is unsynced */
    uint64_t size, position;
    char *blocks;
    uint64_t block_count;
    int failed_sync; /* a sync method that reported failure, or 0 */
    unsigned creations;
    double creation_us[WP_MAX_ROUNDS];
};

/* A track that failed to open must be closed too. */
int wp_track_open(struct wp_track *track, struct wp_session *session, int prealloc_method,
                  bool is_raced, unsigned most_writes);
/* The track that sync methods share: made the pinned or default way, for commits of MOST_WRITES. */
int wp_track_open_shared(struct wp_track *track, struct wp_session *session, unsigned most_writes);
/* Moves on to a new file, and times its creation. */
int wp_track_renew(struct wp_track *track);
/* Times PLAN with a sync METHOD, or with none if that is 0. */
int wp_track_run(struct wp_track *track, int method, const struct wp_plan *plan, int64_t deadline,
                 struct wp_sample *sample);
void wp_track_close(struct wp_track *track);

/* Times what happens between the two calls. */
struct wp_stopwatch {
    int64_t start;
    bool counting;
    uint64_t flushes;
};
void wp_stopwatch_start(struct wp_session *session, struct wp_stopwatch *watch);
void wp_stopwatch_stop(struct wp_session *session, const struct wp_stopwatch *watch,
                       unsigned commits, struct wp_sample *sample);

/* Did it last long enough for the clock? */
bool wp_is_measurable(const struct wp_session *session, const struct wp_sample *sample);
/* Rounded as JSON stores it, so that a stored report prints as the original did. */
double wp_as_stored(double time_us);
/* Adds a row to the report from COUNT > 0 times. */
struct wp_timing *wp_record_timing(struct wp_report *report, int choice, int method,
                                   enum wp_workload workload, const double *times_us,
                                   unsigned count);

/* One heat of a race, and how to run a round of it. */
struct wp_heat {
    struct wp_session *session;
    struct wp_race *race;
    enum wp_workload workload; /* whose series it fills */
    enum wp_workload label;    /* in the report */
    int64_t deadline;
    uint64_t bytes; /* per commit */
    void *data;
    void (*begin_round)(struct wp_heat *heat); /* may be NULL */
    int (*take_sample)(struct wp_heat *heat, int method, struct wp_sample *sample);
};
int wp_run_heat(struct wp_heat *heat);

/* The sync race or the preallocation race, as RACE says. A failure becomes its obstacle. */
void wp_race_commits(struct wp_session *session, struct wp_race *race, int64_t deadline);
void wp_race_trees(struct wp_session *session, struct wp_race *race, int64_t deadline);

/* Returns why it ended early, or 0. *FAILED_SYNC is the method whose own failure that was, or 0. */
int wp_sweep(struct wp_session *session, int *failed_sync);

#endif
