/* Two threads that sync one file at once, as where each client syncs for itself. A sync that finds
 * another at work must still make durable all that was written before it began. */
#ifndef WP_CUT_TWO_SYNCS_H
#define WP_CUT_TWO_SYNCS_H

#include "cut.h"

#include <pthread.h>

struct cut_two_syncs {
    int fds[2]; /* one each, since a descriptor is told of a lost write only once */
    int method;
    unsigned pause_us; /* before the first thread's sync */
    pthread_t threads[2];
    unsigned started;
    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t returned;
    bool is_written, is_synced;
    int error;
};
#define CUT_NO_SYNCS                                                                               \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER, .returned = PTHREAD_COND_INITIALIZER                    \
    }

/* Call it before COMMIT is written. The first sync comes a moment later, during the writes or after
 * them. */
int cut_begin_syncs(struct cut_two_syncs *syncs, int fd, int other_fd, int method,
                    const struct cut_commit *commit);
/* Call it once the commit is written. Starts the second, and returns with the first one that covers
 * the commit. */
int cut_await_sync(struct cut_two_syncs *syncs);
/* Waits for both. */
void cut_end_syncs(struct cut_two_syncs *syncs);

#endif
