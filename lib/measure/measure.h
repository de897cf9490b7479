/* measure/: is it fast? Runs the races that decide/ has planned, and adds their samples to the
 * record. It never asks who won, only whether more samples are wanted.
 *
 * rounds.c is the one timing loop, and plan.c turns a workload into the commits of one sample. They
 * go through a test segment (segment.c), for which commits.c sets up the race; or else a sample is
 * a tree of new files (trees.c). What a sample shows against a sync method, a missing flush or an
 * error, goes into the evidence. */
#ifndef WP_MEASURE_H
#define WP_MEASURE_H

#include "../observe/observe.h"

/* Runs RACE, which is the record's own, until DEADLINE. A failure becomes its obstacle. */
void wp_race_commits(struct wp_workspace *work, struct wp_race *race, int64_t deadline);
void wp_race_trees(struct wp_workspace *work, struct wp_race *race, int64_t deadline);

/* The work of one sample. Its time is the weighted mean of its commits'. */
struct wp_plan {
    unsigned count;
    struct wp_commit commits[4 * WP_MAX_COMMIT_KINDS];
    uint64_t block;      /* that a commit may have to reach; 0 if all are of whole blocks */
    uint64_t mean_bytes; /* of one commit, or one tree */
    uint64_t most_bytes; /* that they add to the log together */
    double worth;        /* how many commits of equal weight would tell as much */
};
struct wp_plan wp_draw_plan(const struct wp_settings *settings, int workload, uint64_t *random);

/* A sample while it is taken. It counts only while its stopwatch runs. Start it zeroed. */
struct wp_sample {
    struct wp_sync_evidence *seen;   /* of the sync method that it is taken with */
    double weight, time_us, flushes; /* weighted sums */
    double longest_us, commit_us;
    uint64_t commit_flushes;
    bool uncounted, unflushed; /* the flushes could not be read; a commit had none */
    int64_t start;
    struct wp_counters before;
    void (*watch)(void *data, bool starting); /* if set, called as the stopwatch starts and stops */
    void *watch_data;
};
void wp_start_stopwatch(struct wp_workspace *work, struct wp_sample *sample);
/* Ends a commit of that WEIGHT, or with 0 only pauses. */
void wp_stop_stopwatch(struct wp_workspace *work, struct wp_sample *sample, double weight);
/* Adds SAMPLE to SERIES and to the evidence. Fails if it was too short for the clock. */
int wp_keep_sample(struct wp_workspace *work, const struct wp_sample *sample,
                   struct wp_series *series);

/* Takes one sample of a method into its SERIES. */
typedef int wp_sample_fn(void *data, const struct wp_plan *plan, struct wp_series *series);
/* Starts all the series of RACE, and returns the most bytes that one sample writes. */
uint64_t wp_start_series(struct wp_workspace *work, const struct wp_race *race);
/* Runs each workload of RACE in rounds, until it is settled. */
int wp_run_race(struct wp_workspace *work, const struct wp_race *race, wp_sample_fn *take_sample,
                void *data);

/* Other files that are written meanwhile, as by a checkpoint. The library has no threads, so before
 * each commit it writes what has come due, and starts its write-back. It does so in bursts of the
 * size after which PostgreSQL's checkpointer starts one. */
enum { WP_BURST_BYTES = 256 * 1024 };
struct wp_background {
    struct wp_workspace *work;
    int fd;
    uint64_t size, position;
    char *data;
    int64_t since; /* nothing has been written for the time from here on */
    bool dirty;
};
/* The room that the load of these SETTINGS needs on the disk. */
uint64_t wp_background_size(const struct wp_settings *settings);
/* Finds the rate, if that is left to us. One that failed to open must be closed too. */
int wp_background_open(struct wp_background *background, struct wp_workspace *work);
int wp_background_catch_up(struct wp_background *background);
/* Waits until the disk has it all. */
int wp_background_settle(struct wp_background *background);
void wp_background_close(struct wp_background *background);

/* A short file that commits move forward through. It stands in for a whole log segment, so the
 * cost of a run does not grow with the segment size. */
struct wp_segment {
    /* Set before it is opened. */
    struct wp_workspace *work;
    int prealloc_method;
    bool direct, is_raced; /* the second, if its preallocation method is what is being timed */
    bool is_made_anew;     /* when it is full, even if its zeros could be written over */
    struct wp_background *background; /* kept going between commits, or NULL */

    struct wp_series *creations; /* their times, if they count */
    double quickest_creation_us, total_creation_us;
    char name[WP_NAME_MAX];
    int fds[WP_SYNC_METHODS + 1]; /* by sync method; 0 is unsynced */
    uint64_t size, align, position;
};

/* For samples of up to MOST_BYTES. One that failed to open must be closed too. */
int wp_segment_open(struct wp_segment *segment, uint64_t most_bytes);
/* Moves on to a new file, and times its creation. */
int wp_segment_renew(struct wp_segment *segment);
/* Gets ready to write BYTES with a sync METHOD, in the next segment if they would not fit in this.
 * Zeros are like old data, so unless their cost is what is raced, they are written over again. */
int wp_segment_make_room(struct wp_segment *segment, int method, uint64_t bytes);
/* Times PLAN with a sync METHOD, or with none if that is 0. */
int wp_segment_commit(struct wp_segment *segment, int method, const struct wp_plan *plan,
                      int64_t deadline, struct wp_sample *sample);
void wp_segment_close(struct wp_segment *segment);

#endif
