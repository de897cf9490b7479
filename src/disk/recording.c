#include "recording.h"

#include <sys/mman.h>

/* A flush covers only the writes that were done before it came. So where requests overlap a write
 * is the slower, and a flush that did not wait for it gets there first. */
enum { FLUSH_US = 200, WRITE_US = 1500 };

struct disk_recording *disk_new_recording(void)
{
    struct disk_recording *recording = mmap(NULL, sizeof *recording, PROT_READ | PROT_WRITE,
                                            MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    pthread_mutexattr_t attributes;

    if (recording == MAP_FAILED)
        return NULL;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&recording->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    recording->generation = 1;
    return recording;
}

void disk_free_recording(struct disk_recording *recording)
{
    munmap(recording, sizeof *recording);
}

void disk_start_recording(struct disk_recording *recording)
{
    pthread_mutex_lock(&recording->lock);
    recording->generation++;
    recording->cut = (struct disk_cut){0, 0};
    recording->is_on = true;
    recording->has_overflowed = false;
    recording->count = 0;
    recording->used = 0;
    pthread_mutex_unlock(&recording->lock);
}

void disk_stop_recording(struct disk_recording *recording)
{
    pthread_mutex_lock(&recording->lock);
    recording->is_on = false;
    pthread_mutex_unlock(&recording->lock);
}

void disk_show_cut(struct disk_recording *recording, struct disk_cut cut)
{
    pthread_mutex_lock(&recording->lock);
    recording->generation++;
    recording->cut = cut;
    recording->is_on = false;
    pthread_mutex_unlock(&recording->lock);
}

size_t disk_position(struct disk_recording *recording)
{
    size_t position;

    pthread_mutex_lock(&recording->lock);
    position = recording->count;
    pthread_mutex_unlock(&recording->lock);
    return position;
}

/* A page is kept or lost whole, as on a disk with physical sectors of 4 KiB. */
int disk_replay(struct disk_recorder *recorder)
{
    const struct disk_recording *recording = recorder->recording;
    int result;

    disk_close_cache(&recorder->cache);
    result = disk_open_cache(&recorder->cache, recorder->image, false);
    if (result < 0)
        return result;
    for (size_t i = 0; i < recording->cut.position; i++)
        if (recording->entries[i].disk == recorder->number)
            disk_use_cache(&recorder->cache, &recording->entries[i].request, 1);
    if (recording->cut.seed != 0)
        disk_tear_cache(&recorder->cache, recording->cut.seed, DISK_PAGE_BYTES);
    recorder->generation = recording->generation;
    return 0;
}

static void record(const struct disk_recorder *recorder, const struct disk_request *request)
{
    struct disk_recording *recording = recorder->recording;
    char *copy = recording->bytes + recording->used;
    struct disk_entry *entry;

    if (recording->count == DISK_MOST_ENTRIES ||
        request->size > sizeof recording->bytes - recording->used) {
        recording->has_overflowed = true;
        return;
    }
    if (request->operation == DISK_WRITE)
        memcpy(copy, request->from, request->size);
    recording->used += request->size;
    entry = &recording->entries[recording->count++];
    *entry = (struct disk_entry){recorder->number, *request};
    entry->request.from = copy;
}

static int perform_locked(struct disk_recorder *recorder, const struct disk_request *request)
{
    if (recorder->generation != recorder->recording->generation && disk_replay(recorder) < 0)
        return -ENOMEM;
    if (request->operation == DISK_READ)
        memcpy(request->to, recorder->cache.platter + request->at, request->size);
    if (request->operation == DISK_WRITE)
        memcpy(recorder->cache.platter + request->at, request->from, request->size);
    if (request->operation != DISK_READ && recorder->recording->is_on)
        record(recorder, request);
    return (int)request->size;
}

static int perform(void *data, const struct disk_request *request)
{
    struct disk_recorder *recorder = data;
    int result;

    pthread_mutex_lock(&recorder->recording->lock);
    result = perform_locked(recorder, request);
    pthread_mutex_unlock(&recorder->recording->lock);
    return result;
}

static double delay(void *data, const struct disk_request *request)
{
    const struct disk_recorder *recorder = data;

    if (!recorder->recording->is_on || request->operation == DISK_READ)
        return 0;
    if (request->operation == DISK_FLUSH)
        return FLUSH_US;
    return recorder->has_queue ? WRITE_US : 0;
}

struct disk_model disk_recorder_model(struct disk_recorder *recorder)
{
    return (struct disk_model){recorder->size, delay, perform, recorder};
}
