/* The system calls by which a log is written and synced. */
#ifndef WP_CUT_CALLS_H
#define WP_CUT_CALLS_H

#include "two_syncs.h"

struct cut_file {
    const struct cut_plan *plan;
    int fd;                  /* -1 while none is open */
    int other_fd;            /* of the same file, for the other of two syncs; or -1 */
    uint64_t position;       /* where write() should have left it */
    char *map;               /* of the whole segment, from its first commit */
    struct cut_queue *queue; /* for the asynchronous calls */
    struct cut_two_syncs syncs;
};

/* Fails with -ENOSYS if this system or this build lacks the plan's call. Whatever the result, the
 * caller ends with cut_end_calls. */
int cut_begin_calls(struct cut_file *file, const struct cut_plan *plan);
void cut_end_calls(struct cut_file *file);

/* Opens NAME in DIR, with FLAGS and those of the plan, in place of any file that was open. */
int cut_open_file(struct cut_file *file, int dir, const char *name, int flags);
/* Comes before the writes of each commit. */
int cut_begin_commit(struct cut_file *file, const struct cut_commit *commit);
/* An asynchronous write stays in flight until the sync, and needs DATA for so long. */
int cut_write_file(struct cut_file *file, char *data, size_t size, uint64_t at);
/* Makes COMMIT durable, once it is written. */
int cut_sync_file(struct cut_file *file, const struct cut_commit *commit);

/* By pwrite, whatever the plan. */
int cut_write_at(int fd, const char *data, size_t size, uint64_t at);
/* By the platform's fullest sync. */
int cut_sync_fully(int fd);
int cut_sync_directory(int dir, const char *name);
void cut_close(int *fd);

#endif
