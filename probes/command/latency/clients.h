/* The parts of a long run, which timing.c puts together. */
#ifndef WP_LATENCY_CLIENTS_H
#define WP_LATENCY_CLIENTS_H

#include "latency.h"

#include <pthread.h>

/* Another file, which a thread of its own dirties and then syncs at once, again and again. */
struct wp_checkpointer {
    struct wp_os os;
    int fd;
    uint64_t size, random;
    char *data;
    pthread_t thread;
    bool started;
    pthread_mutex_t lock; /* over the next three */
    bool must_stop;
    uint64_t completed;
    int error;
};
/* Does nothing for a SIZE of 0. One that failed to start must be stopped too. */
int wp_start_checkpoints(struct wp_checkpointer *checkpointer, struct wp_workspace *work,
                         uint64_t size);
/* Returns the error that has ended them, or 0. */
int wp_count_checkpoints(struct wp_checkpointer *checkpointer, uint64_t *completed);
void wp_stop_checkpoints(struct wp_checkpointer *checkpointer);

struct wp_long_run {
    const struct wp_request *request;
    struct wp_workspace *work;
    struct wp_tally *tally;
    struct wp_segment segment;
    struct wp_meter meter;
    struct wp_checkpointer checkpointer;
    int method;
    uint64_t random; /* its own, so that two runs make the same commits whatever their races did */
    int64_t start, time_for_costs;
};

/* One commit of the described log, in its natural proportion. */
struct wp_commit wp_draw_commit(struct wp_long_run *run);
/* When commit NUMBER, from 0, arrives at the rate that was asked for. */
int64_t wp_arrival(const struct wp_long_run *run, uint64_t number);
/* 1 if the run has what it needs, negative if it must stop, and else 0. */
int wp_is_run_over(struct wp_long_run *run);
void wp_remove_full_segments(struct wp_workspace *work);

/* Each commits until the run is over. */
int wp_commit_in_groups(struct wp_long_run *run);
int wp_commit_in_threads(struct wp_long_run *run);

#endif
