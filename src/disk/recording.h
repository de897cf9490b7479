/* Disks that remember every write, flush and FUA, and so can show what a cut at any moment would
 * have left. The recording is memory that their servers share with whoever drives them. */
#ifndef WP_DISK_RECORDING_H
#define WP_DISK_RECORDING_H

#include "cache.h"

#include <pthread.h>

enum { DISK_MOST_ENTRIES = 1 << 16, DISK_MOST_RECORDED_BYTES = 64 << 20 };

/* A cut after so many requests were done. */
struct disk_cut {
    size_t position;
    uint64_t seed; /* picks the pages of the cache that are kept; with 0, none is */
};

struct disk_recording {
    pthread_mutex_t lock;
    struct disk_cut cut; /* the one to replay */
    bool is_on, has_overflowed, has_slow_writes;
    size_t count, used;
    struct disk_entry {
        int disk;
        struct disk_request request;
    } entries[DISK_MOST_ENTRIES]; /* in the order in which they were done */
    char bytes[DISK_MOST_RECORDED_BYTES];
};

/* Processes that are forked later share it. NULL if there is no memory. */
struct disk_recording *disk_new_recording(void);
void disk_free_recording(struct disk_recording *recording);
/* Forgets the requests and the cut. The disks must be idle. */
void disk_start_recording(struct disk_recording *recording);
void disk_stop_recording(struct disk_recording *recording);
/* How many requests are done. */
size_t disk_position(struct disk_recording *recording);

struct disk_recorder {
    struct disk_recording *recording;
    int number; /* among the disks of that recording */
    int medium; /* a file, to which each write goes at once */
    size_t size;
    bool has_queue; /* its server lets requests overlap */
};
struct disk_model disk_recorder_model(struct disk_recorder *recorder);
/* Turns FILE, which holds what the medium did when the recording began, into what the recording's
 * cut would have left on that disk. */
int disk_replay(const struct disk_recorder *recorder, int file);

#endif
