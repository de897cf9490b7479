/* crash/: walprobe crash-test, a power cut after every commit. Linux only.
 *
 * catalogue.c lists the filesystems and the tests. For each filesystem, supervise.c starts a runner
 * and watches it, so a kernel that hangs cannot hang us. The runner makes images (images.c) and
 * disks that record (disks.c). For each test it keeps logs with cut/'s writer (commits.c), and then
 * mounts what each cut would have left and asks cut/'s judge (cuts.c). keep.c saves a failure. */
#ifndef WP_CRASH_H
#define WP_CRASH_H

#include "../cut/cut.h"

enum { CRASH_FILESYSTEMS = 5, CRASH_MOST_WRITERS = 3 };

struct crash_filesystem {
    const char *name, *type;
    const char *mkfs, *mount_options;
    const char *fsck;      /* that must follow a cut; NULL if the mount recovers by itself */
    unsigned mib, log_mib; /* the second is 0 unless its log has a disk of its own */
    /* The customs that it keeps, beyond what all do. */
    bool syncs_reservation_by_flag, fsync_keeps_new_name;
    /* A pattern of tests that it fails by design, and that are run only if named; or NULL. */
    const char *known_failures;
};
/* NULL past the last. */
const struct crash_filesystem *crash_filesystem(size_t index);

enum crash_disk_kind { CRASH_ANY_DISK, CRASH_NBD, CRASH_LOOP };
const char *crash_disk_name(enum crash_disk_kind kind);

struct crash_options {
    const char *mkfs, *mount; /* empty if none were given */
    const char *patterns;     /* NULL for the usual tests */
    const char *keep;         /* a directory, or NULL */
    int keep_dir;
    enum crash_disk_kind disk;
    uint64_t seed;
};

enum crash_outcome {
    CRASH_CANNOT_TELL,
    CRASH_PASSED,
    CRASH_FAILED,
    CRASH_SKIPPED /* this system lacks a call that it needs */
};

/* What the disks were asked for during so many commits. A write with FUA is a flush too. */
struct crash_counts {
    uint64_t commits, flushes, requests, bytes;
};

/* What else happens on the filesystem during a test. */
struct crash_company {
    const char *suffix;     /* of the test's name */
    unsigned writers;       /* each with a log of its own */
    unsigned new_files;     /* that are made elsewhere before each commit, and never synced */
    unsigned earlier_files; /* the same in the log's own directory, before it begins */
    unsigned later_files;   /* the same in the log's own directory, before each commit */
};

struct crash_test {
    char name[WP_NAME_MAX]; /* without the filesystem's */
    struct cut_plan plan;
    const struct crash_company *company;
    unsigned tries; /* at most; it ends with the first that does not pass */
    enum crash_outcome outcome;
    unsigned cuts;
    struct crash_counts counts;
    const char *promise; /* that was broken */
    char cut[WP_NAME_MAX], acknowledged[WP_NAME_MAX];
    char found[WP_LINE_MAX]; /* or why it has neither passed nor failed */
    bool is_kept;
};

/* The tests of one filesystem, in memory that its runner shares. */
struct crash_run {
    const struct crash_filesystem *filesystem;
    enum crash_disk_kind disk;
    char trouble[WP_LINE_MAX]; /* why its tests could not all be run */
    bool is_misused;           /* that was the fault of the options */
    char keep_trouble[WP_LINE_MAX];
    volatile unsigned heartbeat;
    const char *volatile stage; /* of the current test, as "mounting after the cut" */
    volatile size_t done;
    size_t count;
    struct crash_test tests[];
};
/* With the tests that the PATTERNS name. NULL if there is no memory. */
struct crash_run *crash_new_run(const struct crash_filesystem *filesystem, const char *patterns);
void crash_free_run(struct crash_run *run);
bool crash_has_test(const struct crash_run *run, const char *pattern);
/* Gives each test its outcome, or the run its trouble. */
void crash_supervise(struct crash_run *run, const struct crash_options *options);

struct crash_report {
    struct crash_options options;
    char kernel[WP_NAME_MAX];
    bool verbose;
    size_t count;
    struct crash_run *runs[CRASH_FILESYSTEMS];
};
enum wp_outcome crash_outcome(const struct crash_report *report);

typedef void crash_writer(struct wp_text *out, const struct crash_report *report);
crash_writer crash_write_text, crash_write_json, crash_write_tap;

#endif
