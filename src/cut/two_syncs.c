#include "two_syncs.h"

#include <unistd.h>

static void sync_and_tell(struct cut_two_syncs *syncs, int fd)
{
    bool covers_commit;
    int result;

    pthread_mutex_lock(&syncs->lock);
    covers_commit = syncs->is_written;
    pthread_mutex_unlock(&syncs->lock);
    result = walprobe_sync(fd, syncs->method);
    pthread_mutex_lock(&syncs->lock);
    if (result < 0)
        syncs->error = result;
    syncs->is_synced |= covers_commit;
    pthread_cond_signal(&syncs->returned);
    pthread_mutex_unlock(&syncs->lock);
}

static void *sync_after_pause(void *data)
{
    struct cut_two_syncs *syncs = data;

    usleep(syncs->pause_us);
    sync_and_tell(syncs, syncs->fds[0]);
    return NULL;
}

static void *sync_now(void *data)
{
    struct cut_two_syncs *syncs = data;

    sync_and_tell(syncs, syncs->fds[1]);
    return NULL;
}

static int start_thread(struct cut_two_syncs *syncs, void *(*body)(void *))
{
    int result = -pthread_create(&syncs->threads[syncs->started], NULL, body, syncs);

    syncs->started += result == 0;
    return result;
}

void cut_end_syncs(struct cut_two_syncs *syncs)
{
    while (syncs->started > 0)
        pthread_join(syncs->threads[--syncs->started], NULL);
}

/* The pauses of a segment's commits span what a quick disk and a slow one take for a write. */
int cut_begin_syncs(struct cut_two_syncs *syncs, int fd, int other_fd, int method,
                    const struct cut_commit *commit)
{
    static const unsigned pauses_us[CUT_SEQUENCE_COMMITS] = {5000, 250, 3000, 60};

    cut_end_syncs(syncs);
    syncs->fds[0] = other_fd;
    syncs->fds[1] = fd;
    syncs->method = method;
    syncs->pause_us = pauses_us[commit->number - 1];
    syncs->is_written = false;
    syncs->is_synced = false;
    return start_thread(syncs, sync_after_pause);
}

int cut_await_sync(struct cut_two_syncs *syncs)
{
    int result;

    pthread_mutex_lock(&syncs->lock);
    syncs->is_written = true;
    result = start_thread(syncs, sync_now);
    while (result == 0 && !syncs->is_synced)
        pthread_cond_wait(&syncs->returned, &syncs->lock);
    if (result == 0)
        result = syncs->error;
    pthread_mutex_unlock(&syncs->lock);
    return result;
}
