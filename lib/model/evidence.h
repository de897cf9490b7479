/* What was seen, as counts and flags. Nothing here is a judgement. */
#ifndef WP_EVIDENCE_H
#define WP_EVIDENCE_H

#include "methods.h"
#include "../os/storage.h"

enum { WP_MAX_SYNC_ROUNDS = 160 };

/* As the report gives it. An empty string stands for "unknown". */
struct wp_system {
    struct wp_identity identity;
    char directory[WP_PATH_MAX];
    char
        followed_from[WP_PATH_MAX]; /* the data directory, if the engine keeps its log in another */
    char filesystem[WP_NAME_MAX], mount_options[2 * WP_LINE_MAX];
    bool compressed, copy_on_write;
    char io_limit[WP_LINE_MAX]; /* on this process's writes to those devices */
    bool direct_ignored;        /* O_DIRECT was accepted, but the data went to the page cache */
    /* decide/ fills in the rest. The device is the first whose counters are watched. */
    char device[WP_NAME_MAX], write_cache[WP_NAME_MAX];
    bool rotational, fua;
    bool busy;                      /* other programs were using the disk */
    char lowest_layer[WP_NAME_MAX]; /* in which a sync was seen at work */
    char ends_at[WP_NAME_MAX];      /* who takes the flushes at the end of the way down */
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
    bool traced;    /* a tracer stopped it at each system call, so that is unknown */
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
    /* How the check is made; set before it runs. */
    bool other_write;       /* with O_DIRECT if the run is buffered, and without if it is direct */
    bool second_descriptor; /* the sync goes through another descriptor than the writes */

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
    bool by_libc;        /* which may emulate the call; else it is the kernel's, for zeroes */
    bool kernel_refuses; /* the bare system call */
    bool zeros_fit;      /* the call failed, but as many zeros could be written */
    struct wp_space_signals control, got;
};

struct wp_evidence {
    struct wp_system system;
    struct wp_mount mount;
    struct wp_stack stack;
    bool engine_buffers; /* the named engine would not use O_DIRECT here */
    int64_t clock_step;  /* the smallest seen; 0 if the clock stands still */
    struct wp_sync_evidence sync[WP_SYNC_METHODS + 1];
    struct wp_sync_evidence other_write[WP_SYNC_METHODS + 1]; /* of those that a race needs */
    struct wp_sync_evidence second_descriptor;                /* of the full sync */
    struct wp_sync_evidence directory; /* fsync of one, after a file is made in it */
    struct wp_bare_flushes bare_flushes;
    struct wp_space_evidence posix_fallocate, fallocate_zeroes;
    unsigned race_idle_periods, race_disturbed; /* those in which a disk worked all the same */
};

#endif
