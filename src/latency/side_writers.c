/* Threads that write beside the log. Their files are the run's own, and go with the others. */
#include "clients.h"

enum { CHECKPOINT_PIECE = 1024 * 1024 };
/* A low rate is written in smaller bursts, so that a short run still gets its share. */
enum { LEAST_BURSTS_PER_SECOND = 10, PAGE_BYTES = 4096 };

static bool must_stop(struct wp_side_writer *writer)
{
    bool stop;

    pthread_mutex_lock(&writer->lock);
    stop = writer->must_stop;
    pthread_mutex_unlock(&writer->lock);
    return stop;
}

static int write_piece(struct wp_side_writer *writer, uint64_t at)
{
    size_t part = (size_t)WP_MIN(writer->size - at, writer->piece);

    if (must_stop(writer))
        return -ECANCELED;
    wp_random_fill(&writer->random, writer->data, part);
    return wp_write_all(&writer->os, writer->fd, writer->data, part, at);
}

static int wait_until(struct wp_side_writer *writer, int64_t due, int64_t *now)
{
    const struct wp_os *os = &writer->os;
    int result = 0;

    while (result == 0 && (result = os->now(os, now)) == 0 && *now < due && !must_stop(writer))
        result = os->pause(os, WP_MIN(due - *now, WP_LONGEST_SLEEP));
    return result;
}

/* A rest as long as the checkpoint follows it. A database's checkpoints lie far apart, so one does
 * not find the clients still queued from the last; without the rest, that queue would grow for as
 * long as the run went on. */
static int checkpoint_once(struct wp_side_writer *writer)
{
    const struct wp_os *os = &writer->os;
    int64_t began = 0;
    int64_t ended = 0;
    int result = wait_until(writer, writer->start, &began);

    for (uint64_t at = 0; result == 0 && at < writer->size; at += writer->piece)
        result = write_piece(writer, at);
    if (result == 0 && (result = wp_sync_fully(os, writer->fd)) == 0)
        result = os->now(os, &ended);
    writer->start = ended + (ended - began);
    return result;
}

static int write_burst(struct wp_side_writer *writer)
{
    uint64_t written = writer->steps * writer->piece;
    int64_t due = writer->start + (int64_t)((double)written * WP_SECOND / (double)writer->rate);
    int64_t now = 0;
    int result = written + writer->piece > writer->byte_limit ? -WP_EBYTELIMIT
                                                              : wait_until(writer, due, &now);

    if (result == 0)
        result = write_piece(writer, written % writer->size);
    return result < 0 ? result : wp_start_writing(&writer->os, writer->fd);
}

static void *keep_writing(void *data)
{
    struct wp_side_writer *writer = data;

    for (int result = 0; result == 0;) {
        result = writer->step(writer);
        pthread_mutex_lock(&writer->lock);
        writer->steps += result == 0;
        writer->error = result;
        pthread_mutex_unlock(&writer->lock);
    }
    return NULL;
}

static int start_writer(struct wp_side_writer *writer, struct wp_workspace *work)
{
    int result;

    wp_os_native(&writer->os);
    writer->random = wp_random(&work->random);
    writer->start = wp_now(work);
    if ((writer->data = malloc((size_t)writer->piece)) == NULL)
        return -ENOMEM;
    result = -pthread_create(&writer->thread, NULL, keep_writing, writer);
    writer->started = result == 0;
    return result;
}

void wp_init_side_writer(struct wp_side_writer *writer)
{
    *writer = (struct wp_side_writer){.fd = -1, .lock = PTHREAD_MUTEX_INITIALIZER};
}

int wp_start_checkpoints(struct wp_side_writer *writer, struct wp_workspace *work, uint64_t size)
{
    char name[WP_NAME_MAX];
    int result = size > work->size_limit ? -EFBIG : wp_spend(work, 0, size);

    if (result < 0)
        return result;
    if ((writer->fd = wp_new_file(work, name)) < 0)
        return writer->fd;
    writer->step = checkpoint_once;
    writer->size = size;
    writer->piece = CHECKPOINT_PIECE;
    return start_writer(writer, work);
}

int wp_start_steady_writes(struct wp_side_writer *writer, struct wp_background *background)
{
    const struct wp_load *load = &background->work->record->load;
    uint64_t pages = load->bytes_per_s / LEAST_BURSTS_PER_SECOND / PAGE_BYTES;

    background->dirty = true;
    writer->fd = background->fd;
    writer->step = write_burst;
    writer->piece = WP_MIN(WP_MAX(pages, 1) * PAGE_BYTES, WP_BURST_BYTES);
    writer->size = background->size - background->size % writer->piece;
    writer->rate = load->bytes_per_s;
    writer->byte_limit = load->byte_limit - load->bytes_written;
    return start_writer(writer, background->work);
}

int wp_count_side_writes(struct wp_side_writer *writer, uint64_t *steps)
{
    int error;

    pthread_mutex_lock(&writer->lock);
    *steps = writer->steps;
    error = writer->error;
    pthread_mutex_unlock(&writer->lock);
    return error;
}

void wp_stop_side_writer(struct wp_side_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    writer->must_stop = true;
    pthread_mutex_unlock(&writer->lock);
    if (writer->started)
        pthread_join(writer->thread, NULL);
    free(writer->data);
}
