/* What was seen, as counts and flags. Nothing here is a judgement. */
#ifndef WP_EVIDENCE_H
#define WP_EVIDENCE_H

#include "methods.h"

/* As the report gives it. An empty string stands for "unknown". */
struct wp_system {
    struct wp_identity identity;
    char directory[WP_PATH_MAX];
    char filesystem[WP_NAME_MAX], mount_options[2 * WP_LINE_MAX];
    char device[WP_NAME_MAX], write_cache[WP_NAME_MAX];
    bool rotational, fua, compressed, copy_on_write;
    bool direct_ignored; /* O_DIRECT was accepted, but the data went to the page cache */
    /* decide/ fills in these two. */
    bool busy;                      /* other programs were using the disk */
    char lowest_layer[WP_NAME_MAX]; /* in which a sync was seen at work */
};

/* What the mount's type and options say before anything is written. */
struct wp_mount {
    bool in_memory, remote, is_volatile, no_barrier, journals_data;
    unsigned major, minor; /* of the block device; major is 0 if there is none */
};

struct wp_device {
    bool write_through;  /* it has no cache to flush */
    bool stacked;        /* a mapping lies between us and the counters */
    bool counts_flushes; /* only a device with request queues does */
};

/* How one check ended. */
struct wp_attempt {
    bool finished;
    int error;        /* that ended it, or 0 */
    bool call_failed; /* the error came from the method's own call */
};

/* A signal that says whether a commit left its pages clean. */
struct wp_page_signal {
    unsigned rounds;   /* in which it could be read */
    unsigned cleaned;  /* in which the pages were clean after the commit */
    unsigned controls; /* in which it showed an unsynced page as dirty */
};

/* What was seen of one sync method, over rounds of a commit and an unsynced control. */
struct wp_sync_evidence {
    struct wp_attempt attempt;
    unsigned rounds;
    bool data_lost; /* a commit did not read back */
    bool stub;      /* the call succeeds on a pipe, or the open flag has vanished */
    bool full_sync; /* O_DSYNC came back as O_SYNC */
    bool charging;  /* the kernel charges this thread for dirtying a page */
    struct wp_page_signal charge, cache;
    unsigned device_rounds, device_wrote, idle_wrote;
    unsigned flush_rounds, flushed, idle_flushed;
    unsigned idle_rounds; /* idle periods, each at least as long as its commit */
    /* What the races add. */
    bool timed_without_flush; /* a sample had fewer flushes than commits */
    int timed_error;
};

/* One new file, after the call that gave it its length. */
struct wp_space_signals {
    uint64_t size, allocated, mapped;
    uint64_t dirtied; /* page cache charged to us while it was made */
    bool has_map, reads_as_zeros;
    int has_data; /* negative if unknown */
};

/* What was seen of one preallocation call. The control is a file made by ftruncate. */
struct wp_space_evidence {
    struct wp_attempt attempt;
    uint64_t length;
    bool kernel_refuses; /* the bare system call */
    struct wp_space_signals control, got;
};

struct wp_evidence {
    struct wp_system system;
    struct wp_mount mount;
    struct wp_device device;
    int64_t clock_step; /* the smallest seen; 0 if the clock stands still */
    struct wp_sync_evidence sync[WP_SYNC_METHODS + 1];
    struct wp_sync_evidence second_descriptor; /* fsync, through another than the writes */
    struct wp_space_evidence posix_fallocate, fallocate_zeroes;
    unsigned race_idle_periods, race_disturbed; /* those in which the disk worked all the same */
};

#endif
