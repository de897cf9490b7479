/* Linux's asynchronous calls, io_submit and io_uring. */
#ifndef WP_CUT_QUEUE_H
#define WP_CUT_QUEUE_H

#include "cut.h"

enum cut_operation { CUT_DO_WRITE, CUT_DO_FSYNC, CUT_DO_FDATASYNC };

struct cut_request {
    enum cut_operation operation;
    int fd;
    const char *data;
    size_t size;
    uint64_t at;
};

struct cut_queue;
/* Fails with -ENOSYS if this system or this build lacks that CALL. */
int cut_open_queue(enum cut_call call, struct cut_queue **queue);
/* Does not wait for it. The queue has room for all the writes of a sequence's commit. */
int cut_submit(struct cut_queue *queue, const struct cut_request *request);
/* Waits for all that are in flight. Fails if one did, or with -EIO if one wrote only a part. */
int cut_drain(struct cut_queue *queue);
/* QUEUE may be NULL. */
void cut_close_queue(struct cut_queue *queue);

#endif
