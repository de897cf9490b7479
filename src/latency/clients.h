/* The parts of a long run, which timing.c puts together. */
#ifndef WP_LATENCY_CLIENTS_H
#define WP_LATENCY_CLIENTS_H

#include "conditions.h"
#include "latency.h"

#include <pthread.h>

/* The longest that a thread sleeps before it looks whether it must stop. */
#define WP_LONGEST_SLEEP (50 * WP_MILLISECOND)

/* A thread that writes another file than the log, in steps: each is a checkpoint, or a burst of a
 * steady load. */
struct wp_side_writer {
    int (*step)(struct wp_side_writer *writer);
    int fd;               /* the caller closes it, once the writer has stopped */
    uint64_t size, piece; /* of the file, and of one write */
    uint64_t rate, byte_limit, random;
    int64_t start; /* of the load, or of the next checkpoint */
    char *data;
    pthread_t thread;
    bool started;
    pthread_mutex_t lock; /* over the next four */
    bool must_stop, in_checkpoint;
    uint64_t steps;
    int error;
};
/* From then on it must be stopped, whether or not it was started. */
void wp_init_side_writer(struct wp_side_writer *writer);
/* Once started, it will dirty a file of *SIZE and sync it at once, again and again. With FIT, *SIZE
 * is first cut to what suits the disk. */
int wp_prepare_checkpoints(struct wp_side_writer *writer, struct wp_run *work, uint64_t *size,
                           bool fit);
int wp_start_side_writer(struct wp_side_writer *writer);
/* It writes the run's background, which is open. */
int wp_start_steady_writes(struct wp_side_writer *writer, struct wp_run *work);
struct wp_side_progress {
    uint64_t begun, ended; /* checkpoints */
    int error;             /* that has ended its steps, or 0 */
};
struct wp_side_progress wp_side_progress_of(struct wp_side_writer *writer);
void wp_stop_side_writer(struct wp_side_writer *writer);

/* The file that the named engine syncs besides its log. */
struct wp_second_writer {
    const struct wp_second_file *file; /* NULL if there is none */
    int fd;
    uint64_t position;
    int64_t due;
};

struct wp_long_run {
    struct wp_record *record;
    struct wp_run *work;
    struct wp_tally *tally;
    struct wp_segment segment;
    int fd;         /* of that, for the sync method */
    uint64_t align; /* of its writes */
    bool pays_for_segments;
    double creation_us; /* of all its segments so far */
    struct wp_meter meter;
    struct wp_side_writer checkpointer, steady_writer;
    struct wp_second_writer second;
    struct wp_engine engine; /* all 0 if none was named or described */
    int method;
    uint64_t random; /* its own, so that two runs make the same commits whatever their races did */
    int64_t start, time_for_costs;
    int64_t length; /* from the start until it was found to be over; 0 before that */
    struct wp_processor_times processors; /* before the first commit */
    uint64_t checkpoints_met,
        latest_met; /* by a counted commit; the latter is its number, from 1 */
};

/* How far walprobe's own work had come when a commit began. */
struct wp_mark {
    uint64_t checkpoints_ended;
    double creation_us;
};
struct wp_mark wp_mark_commit(struct wp_long_run *run);
/* Adds a commit that began at MARK and took TIME_US to the tally, with the work that it met. */
void wp_count_commit(struct wp_long_run *run, struct wp_mark mark, double time_us);

/* One commit of the described log, in its natural proportion. */
struct wp_commit wp_draw_commit(struct wp_long_run *run);
/* When commit NUMBER, from 0, arrives at the rate that was asked for. */
int64_t wp_arrival(const struct wp_long_run *run, uint64_t number);
/* 1 if the run has what it needs, negative if it must stop, and else 0. */
int wp_is_run_over(struct wp_long_run *run);
/* Makes the first segment. It must be the last file of the run. */
int wp_open_log(struct wp_long_run *run);
/* Starts over, or in a new segment, if BYTES more would not fit. */
int wp_make_room(struct wp_long_run *run, uint64_t bytes);

/* Does nothing for an engine that has no second file. Both leave an error in the run's work. */
void wp_open_second_file(struct wp_long_run *run);
/* Does what is due after a commit of so many TRANSACTIONS; adds what they wait for to *TIME_US. */
void wp_sync_second_file(struct wp_long_run *run, uint64_t transactions, double *time_us);

/* Each commits until the run is over. */
int wp_commit_in_groups(struct wp_long_run *run);
int wp_commit_in_threads(struct wp_long_run *run);

#endif
