/* A checkpoint beside the log. Its file is one of the run's own, and goes with them. */
#include "clients.h"

enum { CHECKPOINT_PIECE = 1024 * 1024 };

static bool must_stop(struct wp_checkpointer *checkpointer)
{
    bool stop;

    pthread_mutex_lock(&checkpointer->lock);
    stop = checkpointer->must_stop;
    pthread_mutex_unlock(&checkpointer->lock);
    return stop;
}

static int checkpoint_once(struct wp_checkpointer *checkpointer)
{
    const struct wp_os *os = &checkpointer->os;
    int result = 0;

    for (uint64_t at = 0; result == 0 && at < checkpointer->size; at += CHECKPOINT_PIECE) {
        size_t part = (size_t)WP_MIN(checkpointer->size - at, CHECKPOINT_PIECE);

        wp_random_fill(&checkpointer->random, checkpointer->data, part);
        result = must_stop(checkpointer)
                     ? -ECANCELED
                     : wp_write_all(os, checkpointer->fd, checkpointer->data, part, at);
    }
    return result < 0 ? result : wp_sync_fully(os, checkpointer->fd);
}

static void *keep_checkpointing(void *data)
{
    struct wp_checkpointer *checkpointer = data;

    for (int result = 0; result == 0;) {
        result = checkpoint_once(checkpointer);
        pthread_mutex_lock(&checkpointer->lock);
        checkpointer->completed += result == 0;
        checkpointer->error = result;
        pthread_mutex_unlock(&checkpointer->lock);
    }
    return NULL;
}

int wp_start_checkpoints(struct wp_checkpointer *checkpointer, struct wp_workspace *work,
                         uint64_t size)
{
    char name[WP_NAME_MAX];
    int result;

    *checkpointer = (struct wp_checkpointer){
        .fd = -1, .size = size, .random = work->settings->seed, .lock = PTHREAD_MUTEX_INITIALIZER};
    wp_os_native(&checkpointer->os);
    if (size == 0)
        return 0;
    if (size > work->size_limit)
        return -EFBIG;
    if ((result = wp_spend(work, 0, size)) < 0)
        return result;
    if ((checkpointer->fd = wp_new_file(work, name)) < 0)
        return checkpointer->fd;
    if ((checkpointer->data = malloc(CHECKPOINT_PIECE)) == NULL)
        return -ENOMEM;
    result = -pthread_create(&checkpointer->thread, NULL, keep_checkpointing, checkpointer);
    checkpointer->started = result == 0;
    return result;
}

int wp_count_checkpoints(struct wp_checkpointer *checkpointer, uint64_t *completed)
{
    int error;

    pthread_mutex_lock(&checkpointer->lock);
    *completed = checkpointer->completed;
    error = checkpointer->error;
    pthread_mutex_unlock(&checkpointer->lock);
    return error;
}

void wp_stop_checkpoints(struct wp_checkpointer *checkpointer)
{
    pthread_mutex_lock(&checkpointer->lock);
    checkpointer->must_stop = true;
    pthread_mutex_unlock(&checkpointer->lock);
    if (checkpointer->started)
        pthread_join(checkpointer->thread, NULL);
    wp_close(&checkpointer->os, &checkpointer->fd);
    free(checkpointer->data);
}
