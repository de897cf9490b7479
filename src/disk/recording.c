#include "recording.h"

#include <sys/mman.h>

/* A flush covers only the writes that were done before it came. So where requests overlap a write
 * is the slower, and a flush that did not wait for it gets there first. */
enum { FLUSH_US = 200, WRITE_US = 1500, SLOW_WRITE_US = 12000 };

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
    return recording;
}

void disk_free_recording(struct disk_recording *recording)
{
    munmap(recording, sizeof *recording);
}

void disk_start_recording(struct disk_recording *recording)
{
    pthread_mutex_lock(&recording->lock);
    recording->cut = (struct disk_cut){0, 0};
    recording->is_on = true;
    recording->has_overflowed = false;
    recording->has_slow_writes = false;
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

size_t disk_position(struct disk_recording *recording)
{
    size_t position;

    pthread_mutex_lock(&recording->lock);
    position = recording->count;
    pthread_mutex_unlock(&recording->lock);
    return position;
}

/* How many requests came before the disk's last flush ahead of the cut. */
static size_t count_flushed(const struct disk_recorder *recorder)
{
    const struct disk_recording *recording = recorder->recording;
    size_t flushed = 0;

    for (size_t i = 0; i < recording->cut.position; i++)
        if (recording->entries[i].disk == recorder->number &&
            recording->entries[i].request.operation == DISK_FLUSH)
            flushed = i;
    return flushed;
}

/* A page is kept or lost whole, as on a disk with physical sectors of 4 KiB. */
static int replay_through_cache(const struct disk_recorder *recorder, int file, size_t first)
{
    const struct disk_recording *recording = recorder->recording;
    struct disk_cache cache;
    int result = disk_open_cache(&cache, file);

    for (size_t i = first; result == 0 && i < recording->cut.position; i++)
        if (recording->entries[i].disk == recorder->number)
            disk_use_cache(&cache, &recording->entries[i].request, 1);
    if (result == 0 && recording->cut.seed != 0)
        disk_tear_cache(&cache, recording->cut.seed, DISK_PAGE_BYTES);
    disk_close_cache(&cache);
    return result;
}

/* What was flushed goes straight to the file, since the cache's page faults are slow in an
 * emulator. */
int disk_replay(const struct disk_recorder *recorder, int file)
{
    const struct disk_entry *entries = recorder->recording->entries;
    size_t flushed = count_flushed(recorder);
    int result = 0;

    for (size_t i = 0; result == 0 && i < flushed; i++) {
        const struct disk_request *request = &entries[i].request;

        if (entries[i].disk == recorder->number && request->operation == DISK_WRITE)
            result = disk_write_image(file, request->from, request->size, request->at);
    }
    return result < 0 ? result : replay_through_cache(recorder, file, flushed);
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

static int use_medium(int medium, const struct disk_request *request)
{
    if (request->operation == DISK_WRITE)
        return disk_write_image(medium, request->from, request->size, request->at);
    if (request->operation == DISK_FLUSH)
        return 0;
    return pread(medium, request->to, request->size, (off_t)request->at) < 0 ? -errno : 0;
}

static int perform(void *data, const struct disk_request *request)
{
    const struct disk_recorder *recorder = data;
    struct disk_recording *recording = recorder->recording;
    int result = use_medium(recorder->medium, request);

    if (result < 0)
        return result;
    pthread_mutex_lock(&recording->lock);
    if (request->operation != DISK_READ && recording->is_on)
        record(recorder, request);
    pthread_mutex_unlock(&recording->lock);
    return (int)request->size;
}

static double delay(void *data, const struct disk_request *request)
{
    const struct disk_recorder *recorder = data;

    if (!recorder->recording->is_on || request->operation == DISK_READ)
        return 0;
    if (request->operation == DISK_FLUSH)
        return FLUSH_US;
    if (!recorder->has_queue)
        return 0;
    return recorder->recording->has_slow_writes ? SLOW_WRITE_US : WRITE_US;
}

struct disk_model disk_recorder_model(struct disk_recorder *recorder)
{
    return (struct disk_model){recorder->size, delay, perform, recorder};
}
