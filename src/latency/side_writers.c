/* Threads that write beside the log. Their files are the run's own, and go with the others. */
#include "clients.h"

enum { CHECKPOINT_PIECE = 1024 * 1024 };
/* A checkpoint that is fitted to the disk takes from this long to twice that. */
#define FITTED_CHECKPOINT_TIME (WP_SECOND / 8)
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
    return wp_write_all(writer->fd, writer->data, part, at);
}

static void wait_until(struct wp_side_writer *writer, int64_t due)
{
    while (wp_clock() < due && !must_stop(writer))
        wp_pause(WP_MIN(due - wp_clock(), WP_LONGEST_SLEEP));
}

static int dirty_and_sync(struct wp_side_writer *writer)
{
    int result = 0;

    for (uint64_t at = 0; result == 0 && at < writer->size; at += writer->piece)
        result = write_piece(writer, at);
    return result < 0 ? result : wp_sync_fully(writer->fd);
}

/* A rest as long as the checkpoint follows it. A database's checkpoints lie far apart, so one does
 * not find the clients still queued from the last; without the rest, that queue would grow for as
 * long as the run went on. */
static int checkpoint_once(struct wp_side_writer *writer)
{
    int64_t began;
    int result;

    wait_until(writer, writer->start);
    began = wp_clock();
    pthread_mutex_lock(&writer->lock);
    writer->in_checkpoint = true;
    pthread_mutex_unlock(&writer->lock);
    result = dirty_and_sync(writer);
    writer->start = 2 * wp_clock() - began;
    return result;
}

static int write_burst(struct wp_side_writer *writer)
{
    uint64_t written = writer->steps * writer->piece;
    int64_t due = writer->start + (int64_t)((double)written * WP_SECOND / (double)writer->rate);
    int result;

    if (written + writer->piece > writer->byte_limit)
        return -WP_EBYTELIMIT;
    wait_until(writer, due);
    result = write_piece(writer, written % writer->size);
    return result < 0 ? result : wp_start_writing(writer->fd);
}

static void *keep_writing(void *data)
{
    struct wp_side_writer *writer = data;

    for (int result = 0; result == 0;) {
        result = writer->step(writer);
        pthread_mutex_lock(&writer->lock);
        writer->steps += result == 0;
        writer->in_checkpoint = false;
        writer->error = result;
        pthread_mutex_unlock(&writer->lock);
    }
    return NULL;
}

static int equip_writer(struct wp_side_writer *writer, struct wp_run *work)
{
    writer->random = wp_random(&work->random);
    writer->data = malloc((size_t)writer->piece);
    return writer->data == NULL ? -ENOMEM : 0;
}

int wp_start_side_writer(struct wp_side_writer *writer)
{
    int result;

    writer->start = wp_clock();
    result = -pthread_create(&writer->thread, NULL, keep_writing, writer);
    writer->started = result == 0;
    return result;
}

void wp_init_side_writer(struct wp_side_writer *writer)
{
    *writer = (struct wp_side_writer){.fd = -1, .lock = PTHREAD_MUTEX_INITIALIZER};
}

/* Doubles the checkpoint until it takes long enough, or the next would be larger than MOST. */
static int fit_checkpoint(struct wp_side_writer *writer, uint64_t most)
{
    for (writer->size = WP_MIN(most, CHECKPOINT_PIECE);; writer->size *= 2) {
        int64_t began = wp_clock();
        int result = dirty_and_sync(writer);

        if (result < 0 || wp_clock() - began >= FITTED_CHECKPOINT_TIME || 2 * writer->size > most)
            return result;
    }
}

int wp_prepare_checkpoints(struct wp_side_writer *writer, struct wp_run *work, uint64_t *size,
                           bool fit)
{
    int result;

    writer->fd = wp_new_file(work, 0);
    if (work->error < 0)
        return work->error;
    writer->step = checkpoint_once;
    writer->size = *size;
    writer->piece = CHECKPOINT_PIECE;
    result = equip_writer(writer, work);
    if (result == 0 && fit)
        result = fit_checkpoint(writer, WP_MIN(*size, WP_MIN(work->room / 2, work->size_limit)));
    if (result < 0)
        return result;
    *size = writer->size;
    wp_spend(work, 0, *size, *size);
    return work->error;
}

int wp_start_steady_writes(struct wp_side_writer *writer, struct wp_run *work)
{
    const struct wp_background *background = &work->background;
    uint64_t pages = background->bytes_per_s / LEAST_BURSTS_PER_SECOND / PAGE_BYTES;
    int result;

    writer->fd = background->fd;
    writer->step = write_burst;
    writer->piece = WP_MIN(WP_MAX(pages, 1) * PAGE_BYTES, WP_BURST);
    writer->size = background->size - background->size % writer->piece;
    writer->rate = background->bytes_per_s;
    writer->byte_limit = background->byte_limit - background->bytes_written;
    result = equip_writer(writer, work);
    return result < 0 ? result : wp_start_side_writer(writer);
}

struct wp_side_progress wp_side_progress_of(struct wp_side_writer *writer)
{
    struct wp_side_progress progress;

    pthread_mutex_lock(&writer->lock);
    progress.ended = writer->steps;
    progress.begun = writer->steps + writer->in_checkpoint;
    progress.error = writer->error;
    pthread_mutex_unlock(&writer->lock);
    return progress;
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
