#include "queue.h"

#ifdef __linux__
#include <linux/aio_abi.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef WITH_LIBURING
#include <liburing.h>
#endif

enum { DEPTH = 2 };

struct cut_queue {
    enum cut_call call;
    unsigned in_flight;
    size_t bytes_due; /* of those */
    aio_context_t context;
#ifdef WITH_LIBURING
    struct io_uring ring;
#endif
};

static int submit_to_context(aio_context_t context, const struct cut_request *request)
{
    static const uint16_t opcodes[] = {[CUT_DO_WRITE] = IOCB_CMD_PWRITE,
                                       [CUT_DO_FSYNC] = IOCB_CMD_FSYNC,
                                       [CUT_DO_FDATASYNC] = IOCB_CMD_FDSYNC};
    struct iocb block = {.aio_lio_opcode = opcodes[request->operation],
                         .aio_fildes = (uint32_t)request->fd,
                         .aio_buf = (uintptr_t)request->data,
                         .aio_nbytes = request->size,
                         .aio_offset = (int64_t)request->at};
    struct iocb *blocks[] = {&block};

    return syscall(SYS_io_submit, context, 1L, blocks) < 0 ? -errno : 0;
}

static ssize_t wait_in_context(aio_context_t context)
{
    struct io_event event = {0};

    if (syscall(SYS_io_getevents, context, 1L, 1L, &event, NULL) < 0)
        return -errno;
    return (ssize_t)event.res;
}

#ifdef WITH_LIBURING
static int submit_to_ring(struct io_uring *ring, const struct cut_request *request)
{
    struct io_uring_sqe *entry = io_uring_get_sqe(ring);
    int result;

    if (request->operation == CUT_DO_WRITE)
        io_uring_prep_write(entry, request->fd, request->data, (unsigned)request->size,
                            request->at);
    else
        io_uring_prep_fsync(entry, request->fd,
                            request->operation == CUT_DO_FDATASYNC ? IORING_FSYNC_DATASYNC : 0);
    result = io_uring_submit(ring);
    return WP_MIN(result, 0);
}

static ssize_t wait_in_ring(struct io_uring *ring)
{
    struct io_uring_cqe *completion;
    int result = io_uring_wait_cqe(ring, &completion);

    if (result < 0)
        return result;
    result = completion->res;
    io_uring_cqe_seen(ring, completion);
    return result;
}
#endif

static int set_up(struct cut_queue *queue)
{
    if (queue->call == CUT_IO_SUBMIT)
        return syscall(SYS_io_setup, (long)DEPTH, &queue->context) < 0 ? -errno : 0;
#ifdef WITH_LIBURING
    return io_uring_queue_init(DEPTH, &queue->ring, 0);
#else
    return -ENOSYS;
#endif
}

int cut_open_queue(enum cut_call call, struct cut_queue **queue)
{
    struct cut_queue *made = calloc(1, sizeof *made);
    int result;

    if (made == NULL)
        return -ENOMEM;
    made->call = call;
    result = set_up(made);
    if (result < 0)
        free(made);
    else
        *queue = made;
    return result;
}

static int submit(struct cut_queue *queue, const struct cut_request *request)
{
#ifdef WITH_LIBURING
    if (queue->call == CUT_IO_URING)
        return submit_to_ring(&queue->ring, request);
#endif
    return submit_to_context(queue->context, request);
}

/* Returns what the plain call would, or a negative errno. */
static ssize_t wait_for_one(struct cut_queue *queue)
{
#ifdef WITH_LIBURING
    if (queue->call == CUT_IO_URING)
        return wait_in_ring(&queue->ring);
#endif
    return wait_in_context(queue->context);
}

int cut_submit(struct cut_queue *queue, const struct cut_request *request)
{
    int result = submit(queue, request);

    if (result < 0)
        return result;
    queue->in_flight++;
    queue->bytes_due += request->size;
    return 0;
}

int cut_drain(struct cut_queue *queue)
{
    for (; queue->in_flight > 0; queue->in_flight--) {
        ssize_t count = wait_for_one(queue);

        if (count < 0)
            return (int)count;
        queue->bytes_due -= (size_t)count;
    }
    return queue->bytes_due == 0 ? 0 : -EIO;
}

void cut_close_queue(struct cut_queue *queue)
{
    if (queue == NULL)
        return;
    if (queue->call == CUT_IO_SUBMIT)
        syscall(SYS_io_destroy, queue->context);
#ifdef WITH_LIBURING
    if (queue->call == CUT_IO_URING)
        io_uring_queue_exit(&queue->ring);
#endif
    free(queue);
}

#else
int cut_open_queue(enum cut_call call, struct cut_queue **queue)
{
    (void)call;
    (void)queue;
    return -ENOSYS;
}

int cut_submit(struct cut_queue *queue, const struct cut_request *request)
{
    (void)queue;
    (void)request;
    return -ENOSYS;
}

int cut_drain(struct cut_queue *queue)
{
    (void)queue;
    return -ENOSYS;
}

void cut_close_queue(struct cut_queue *queue)
{
    (void)queue;
}
#endif
