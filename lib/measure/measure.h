/* measure/: is it fast? Runs the races that decide/ has planned, and adds their samples to the
 * record. It never asks who won, only whether more samples are wanted.
 *
 * rounds.c is the one timing loop. A sample is either commits through a test segment (segment.c),
 * for which commits.c sets up the race, or a tree of new files (trees.c). What a sample shows
 * against a sync method, a missing flush or an error, goes into the evidence. */
#ifndef WP_MEASURE_H
#define WP_MEASURE_H

#include "../observe/observe.h"

/* Runs RACE, which is the record's own, until DEADLINE. A failure becomes its obstacle. */
void wp_race_commits(struct wp_workspace *work, struct wp_race *race, int64_t deadline);
void wp_race_trees(struct wp_workspace *work, struct wp_race *race, int64_t deadline);

/* The work of one sample: some commits, each of some writes. */
struct wp_plan {
    unsigned commits, total_writes;
    int writes[WP_MAX_SMALL_COMMITS + 1];
};

/* A sample while it is taken. It counts only while its stopwatch runs. Start it zeroed. */
struct wp_sample {
    double time_us;
    uint64_t flushes;
    bool uncounted; /* the flushes could not be read */
    int64_t start;
    struct wp_counters before;
};
void wp_start_stopwatch(struct wp_workspace *work, struct wp_sample *sample);
void wp_stop_stopwatch(struct wp_workspace *work, struct wp_sample *sample);
/* Adds a SAMPLE of COMMITS, made with a SYNC_METHOD (0: none that has a verdict), to SERIES and to
 * the evidence. Fails if the sample was too short for the clock. */
int wp_keep_sample(struct wp_workspace *work, const struct wp_sample *sample, unsigned commits,
                   int sync_method, struct wp_series *series);

/* Takes one sample of METHOD into SERIES. */
typedef int wp_sample_fn(void *data, const struct wp_plan *plan, struct wp_series *series);
/* Runs one workload of a race in rounds, until it is settled. */
int wp_run_rounds(struct wp_workspace *work, const struct wp_race *race, int workload,
                  wp_sample_fn *take_sample, void *data);
/* What one commit, or one tree, of a workload writes on average. */
uint64_t wp_workload_bytes(const struct wp_settings *settings, int workload);

/* A short file that commits move forward through. It stands in for a whole log segment, so the
 * cost of a run does not grow with the segment size. */
struct wp_segment {
    struct wp_workspace *work;
    int prealloc_method;
    struct wp_series *creations; /* their times, if its preallocation method is what is raced */
    double creation_total_us;
    unsigned files_made;
    char name[WP_NAME_MAX];
    int fds[WP_SYNC_METHODS + 1]; /* by sync method; 0 is unsynced */
    uint64_t size, position;
    char *blocks;
    uint64_t block_count;
};

/* For commits of up to MOST_WRITES. With a RACED_METHOD of 0 it is made the pinned or default way,
 * for sync methods to share. One that failed to open must be closed too. */
int wp_segment_open(struct wp_segment *segment, struct wp_workspace *work, int raced_method,
                    unsigned most_writes);
/* Moves on to a new file, and times its creation. */
int wp_segment_renew(struct wp_segment *segment);
/* Times PLAN with a sync METHOD, or with none if that is 0. */
int wp_segment_commit(struct wp_segment *segment, int method, const struct wp_plan *plan,
                      int64_t deadline, struct wp_sample *sample);
void wp_segment_close(struct wp_segment *segment);

#endif
