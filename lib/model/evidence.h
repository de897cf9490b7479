/* What was seen, as counts and flags. Nothing here is a judgement. */
#ifndef WP_EVIDENCE_H
#define WP_EVIDENCE_H

#include "methods.h"

enum { WP_MAX_DEVICES = 64, WP_DEVICE_NAME_MAX = 40, WP_MAX_SYNC_ROUNDS = 96 };

/* As the report gives it. An empty string stands for "unknown". */
struct wp_system {
    struct wp_identity identity;
    char directory[WP_PATH_MAX];
    char filesystem[WP_NAME_MAX], mount_options[2 * WP_LINE_MAX];
    bool compressed, copy_on_write;
    bool direct_ignored; /* O_DIRECT was accepted, but the data went to the page cache */
    /* decide/ fills in the rest. The device is the first whose counters are watched. */
    char device[WP_NAME_MAX], write_cache[WP_NAME_MAX];
    bool rotational, fua;
    bool busy;                      /* other programs were using the disk */
    char lowest_layer[WP_NAME_MAX]; /* in which a sync was seen at work */
    char ends_at[WP_NAME_MAX];      /* who takes the flushes at the end of the way down */
};

/* What a mount's type and options say before anything is written. */
struct wp_mount {
    char type[WP_NAME_MAX]; /* of an overlay's upper layer, where that is found */
    bool in_memory, remote, is_volatile, no_barrier, journals_data;
};

/* A device's own word on its write cache, from the safest up. */
enum wp_cache {
    WP_CACHE_NONE,
    WP_CACHE_TOLD_NONE, /* the kernel believes that there is none, and the device has no word */
    WP_CACHE_UNKNOWN,
    WP_CACHE_VOLATILE,
    WP_CACHE_MEMORY /* it is nothing but a cache */
};

/* Who answers for a device that rests on no other. */
enum wp_server { WP_ITSELF, WP_HYPERVISOR, WP_NBD_SERVER, WP_FUSE_SERVER };

struct wp_device {
    char name[WP_DEVICE_NAME_MAX], label[WP_DEVICE_NAME_MAX]; /* "md0", "raid1" */
    int above;                                                /* what rests on it, or -1 */
    enum wp_cache cache;
    enum wp_server server;
    bool watched; /* its counters tell of a cache; those of a mapping or a path do not */
    bool counts_flushes;
    bool gets_no_flush; /* the kernel believes that it writes through */
    bool no_barrier;    /* the filesystem right on it sends no flush */
    bool under_loop, is_multipath, fua, rotational;
    bool behind_journal; /* a journal on another device holds all the data first */
};

/* Every device under the directory, each after the one that rests on it. */
struct wp_stack {
    unsigned count;
    struct wp_device devices[WP_MAX_DEVICES];
    bool has_unnamed;  /* some had to be searched for */
    int unnamed_under; /* 1 + the device under which, or 0 */
    bool spread;       /* and the filesystem names some of its devices, but not all */
    bool guessed;      /* the search added one, or could not rule one out */
    bool partial;      /* one that matters may be missing */
    bool silent;       /* in the search, a commit passed in which no disk was written */
    bool on_server;    /* a loop device has its file on a network filesystem */
    bool on_zfs, without_sysfs;
};

/* Bit N stands for device N of the stack. */
typedef uint64_t wp_device_set;

/* What happened during a commit or an idle period. The devices count the work of every process. */
struct wp_activity {
    bool counted; /* their counters could be read */
    wp_device_set wrote, flushed;
    uint64_t bytes;   /* that the filesystem's own devices took */
    uint64_t flushes; /* by the watched devices that are not under a loop device */
    bool zfs_counted, zfs_committed;
    uint64_t waits; /* how often our own thread slept; 0 if that is unknown */
};

enum wp_write_kind { WP_NO_WRITE, WP_APPEND, WP_FILL_HOLE, WP_OVERWRITE };

/* A round is a commit and its control: an idle period, or on a busy disk an imitation. */
struct wp_round_plan {
    enum wp_write_kind kind;
    bool imitated;
};

struct wp_round {
    enum wp_write_kind kind;
    bool imitated;
    uint64_t grown_data; /* its data in whole blocks, if the file gained size or space; else 0 */
    struct wp_activity commit, idle, imitation;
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

/* What was seen of one sync method; observe/what_does_sync_do.c describes the rounds. */
struct wp_sync_evidence {
    struct wp_attempt attempt;
    unsigned rounds, control_rounds;
    struct wp_round round[WP_MAX_SYNC_ROUNDS];
    bool data_lost; /* a commit did not read back */
    bool stub;      /* the call succeeds on a pipe, or the open flag has vanished */
    bool full_sync; /* O_DSYNC came back as O_SYNC */
    bool charging;  /* the kernel charges this thread for dirtying a page */
    struct wp_page_signal charge, cache;
    /* What the races add. */
    bool timed_without_flush; /* a sample had fewer flushes than commits */
    int timed_error;
};

/* Syncs of a clean file, for which a filesystem has nothing to do but to flush its disk. */
struct wp_bare_flushes {
    unsigned tried;
    unsigned flushed; /* in which the disk flushed */
    unsigned waited;  /* in which our thread slept more than on a file in memory */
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
    bool zeros_fit;      /* the call failed, but as many zeros could be written */
    struct wp_space_signals control, got;
};

struct wp_evidence {
    struct wp_system system;
    struct wp_mount mount;
    struct wp_stack stack;
    int64_t clock_step; /* the smallest seen; 0 if the clock stands still */
    struct wp_sync_evidence sync[WP_SYNC_METHODS + 1];
    struct wp_sync_evidence second_descriptor; /* fsync, through another than the writes */
    /* A sync method with O_DIRECT if the run is buffered, and without it if the run is direct. */
    struct wp_sync_evidence other_write_method;
    int other_write_sync_method;
    struct wp_sync_evidence directory; /* fsync of one, after a file is made in it */
    struct wp_bare_flushes bare_flushes;
    struct wp_space_evidence posix_fallocate, fallocate_zeroes;
    unsigned race_idle_periods, race_disturbed; /* those in which a disk worked all the same */
};

#endif
