/* cut/: the power-cut test. doc/power-cuts.md has its procedure and its formats.
 *
 * write.c keeps a log, and prints a receipt after each step. Every byte of that log follows from
 * the plan, as layout.c works it out. So receipts.c needs to keep only the latest receipts, and
 * examine.c can hold what the disk kept against what it should. writers.c prints the findings. */
#ifndef WP_CUT_H
#define WP_CUT_H

#include "../probing.h"

#include <stdio.h>

#define CUT_DIRECTORY "walprobe-cut"
#define CUT_PLAN_FILE "plan"
#define CUT_CONTROL_FILE "control"
#define CUT_MOST_SEGMENT_BYTES (4 * WP_MIB)
enum {
    CUT_FORMAT = 1,
    CUT_LIVE_SEGMENTS = 4,   /* an older one is removed or recycled */
    CUT_MOST_COMMITS = 2048, /* in one segment */
    CUT_LEAST_COMMITS = 100, /* that must be checked for a pass */
    CUT_CONTROL_BYTES = 4096,
    CUT_RECEIPT_MAX = 400
};

enum cut_recycling { CUT_NEVER, CUT_EVERY_OTHER, CUT_ALWAYS };

struct cut_plan {
    uint64_t run;   /* a random number; 0 if there is no plan */
    uint64_t place; /* a checksum of the directory's path */
    int sync, prealloc, write;
    enum cut_recycling recycling;
    uint64_t align, segment_size;
    struct wp_commit commits[WP_MAX_COMMIT_KINDS + 1];
};

/* Segments are numbered from 1, and so are the commits in each. */
struct cut_commit {
    unsigned number, writes;
    uint64_t from, to; /* in the segment */
};
/* Makes COMMIT, which starts zeroed, the next of that SEGMENT. False if the segment is full. */
bool cut_next_commit(const struct cut_plan *plan, uint64_t segment, struct cut_commit *commit);
/* What the log holds at that place. It is never 0. */
unsigned char cut_byte(const struct cut_plan *plan, uint64_t segment, uint64_t at);
bool cut_is_recycled(const struct cut_plan *plan, uint64_t segment);
/* In TO of WP_NAME_MAX bytes. */
const char *cut_segment_name(char *to, uint64_t segment);
/* 0 if NAME is not that of a segment. */
uint64_t cut_segment_number(const char *name);
uint64_t cut_checksum(const char *text, size_t length);

/* How far the log had come. With no commit, only the segment had been made. */
struct cut_step {
    uint64_t segment, commit;
    uint64_t total;        /* of the commits so far */
    uint64_t milliseconds; /* since the first step */
};
/* Each makes one line, in TO of CUT_RECEIPT_MAX bytes. */
const char *cut_plan_receipt(char *to, const struct cut_plan *plan);
const char *cut_step_receipt(char *to, uint64_t run, const struct cut_step *step);

struct cut_receipts {
    uint64_t run; /* set by the caller to pick one; if 0, the last is taken */
    struct cut_plan plan;
    struct cut_step last;
    uint64_t count, of_other_runs, of_other_formats;
    /* When each commit of the last segments was acknowledged, plus 1; 0 if its receipt is missing.
     */
    uint64_t times[CUT_LIVE_SEGMENTS][CUT_MOST_COMMITS + 1];
};
/* Passes over whatever is no whole receipt. Fails only if FILE cannot be read. */
int cut_read_receipts(FILE *file, struct cut_receipts *receipts);

struct cut_device {
    char name[WP_DEVICE_NAME_MAX];
    struct wp_block_sizes sizes;
};

struct cut_findings {
    struct cut_plan plan;
    uint64_t acknowledged, checked;
    uint64_t lost, lost_ms; /* and how long before the last receipt the first of them was */
    uint64_t damaged, damaged_later; /* the second, where a later write went to the same block */
    uint64_t missing_names, stale_bytes;
    char first_missing[WP_NAME_MAX];
    bool torn_last_write; /* which was never acknowledged */
    bool control_survived;
    uint64_t
        rewritten; /* the unit in which a commit writes older commits again; 0 if it never does */
    struct cut_device device;
};
/* DIR is the test's own directory, or -1 if that is gone. Fails if a file cannot be read. */
int cut_examine(const struct wp_os *os, int dir, const struct cut_receipts *receipts,
                struct cut_findings *findings);
void cut_describe_device(const struct wp_os *os, int dir, struct cut_device *device);
enum wp_outcome cut_outcome(const struct cut_findings *findings);

typedef void cut_writer(struct wp_text *out, const struct cut_findings *findings);
cut_writer cut_write_text, cut_write_json, cut_write_tap;

/* Keeps the log in the directory DIR until an error ends it. Receipts go to standard output. */
int cut_keep_log(const struct wp_os *os, const char *path, int dir, const struct cut_plan *plan,
                 void (*when_ready)(void));

#endif
