/* cut/: the power-cut test. doc/power-cuts.md has its procedure and its formats.
 *
 * write.c keeps a log, and tells its caller of each step. Every byte of that log follows from the
 * plan, as layout.c works it out. So only the latest steps need be remembered, and examine.c can
 * compare what the disk kept with what it should have. Those parts print nothing, and serve any
 * caller that can cut the power. The two commands carry the steps as receipts, in text. */
#ifndef WP_CUT_H
#define WP_CUT_H

#include "../reports.h"

#include <fcntl.h>
#include <stdio.h>

#define CUT_DIRECTORY "walprobe-cut"
#define CUT_PLAN_FILE "plan"
#define CUT_CONTROL_FILE "control"
#define CUT_DRAFT_FILE "draft"
#define CUT_MOST_SEGMENT_BYTES (4 * WP_MIB)
enum {
    CUT_FORMAT = 2,
    CUT_LEAST_COMMITS = 100,  /* that must be checked for a pass */
    CUT_AMPLE_COMMITS = 200,  /* that are made before the cut, and kept at all times */
    CUT_MOST_COMMITS = 2048,  /* in one segment */
    CUT_SEQUENCE_COMMITS = 4, /* in each segment of a sequence */
    CUT_LEAST_LIVE_SEGMENTS = 4,
    CUT_MOST_LIVE_SEGMENTS = CUT_AMPLE_COMMITS + 1,
    CUT_TIMED_STEPS = CUT_LEAST_LIVE_SEGMENTS * CUT_MOST_COMMITS,
    CUT_MOST_LAG_MS = 50, /* so long may a receipt be on its way when the power goes */
    CUT_SECTOR_BYTES = 512,
    CUT_PAGE_BYTES = 4096, /* every device's sector divides this */
    CUT_CONTROL_BYTES = 4096,
    CUT_RECEIPT_MAX = 400
};

enum cut_recycling { CUT_NEVER, CUT_EVERY_OTHER, CUT_ALWAYS };

/* A sequence is a sync method, a write method, and one of each of these three. */
enum cut_call {
    CUT_PWRITE,
    CUT_WRITE,
    CUT_APPEND,   /* write, with O_APPEND */
    CUT_PWRITEV2, /* with RWF_DSYNC or RWF_SYNC in place of the open flag */
    CUT_IO_SUBMIT,
    CUT_IO_URING,
    CUT_MMAP,      /* and the sync method */
    CUT_MSYNC,     /* of each write's pages alone, once all are written */
    CUT_TWO_SYNCS, /* pwrite, and the sync method in two threads */
    CUT_CALLS
};
enum cut_space {
    CUT_ZEROS,
    CUT_END,
    CUT_HOLE,
    CUT_RESERVED,
    CUT_ZERO_RANGE,
    CUT_RESERVED_BY_FLAG, /* with no sync but the open flag's */
    CUT_KEEP_SIZE,
    CUT_AHEAD,          /* the same, a little more with each commit */
    CUT_RESERVED_TWICE, /* without its size, and after a sync with it */
    CUT_SPACES
};
enum cut_naming {
    CUT_BY_LIBRARY,   /* no sequence: walprobe_segment_create_at makes the name and the space */
    CUT_CREATE,       /* and sync the directory */
    CUT_SYNCFS,       /* the same, and syncfs after the first commit */
    CUT_RECYCLE,      /* the same, until there is an old segment to rename */
    CUT_CREATE_FSYNC, /* and sync only the file, after the first commit */
    CUT_RENAME,       /* after the first commit, and sync the directory */
    CUT_RENAME_FSYNC, /* the same, but sync only the file */
    CUT_LINK,         /* after the first commit, and sync the directory */
    CUT_ROTATE, /* the current segment is the draft; syncfs, rename it, and create_fsync the next */
    CUT_NAMINGS
};

struct cut_plan {
    uint64_t run;     /* a random number; 0 if there is no plan */
    uint64_t place;   /* the identity of the directory in which the test's own was made */
    uint64_t started; /* when that was, by the filesystem's clock, in ms; 0 in format 1 */
    int sync, prealloc, write;
    enum cut_call call;
    enum cut_space space;
    enum cut_naming naming;
    enum cut_recycling recycling;
    uint64_t align, segment_size;
    uint64_t live_segments; /* an older one is removed or recycled */
    struct wp_commit commits[WP_MAX_COMMIT_KINDS + 1];
};
/* A plan for the log of complete SETTINGS, with the pinned methods or else the defaults. The caller
 * sets its place and its start. */
struct cut_plan cut_make_plan(const struct wp_settings *settings);
/* The same for the sequence that PLAN has. Direct writes are made in multiples of SECTOR bytes. */
void cut_plan_sequence(struct cut_plan *plan, uint64_t sector);
/* The most space that its files take. */
uint64_t cut_space_needed(const struct cut_plan *plan);
/* Makes the segments smaller, if that brings the files within ROOM bytes. False if nothing does. */
bool cut_fit_plan(struct cut_plan *plan, uint64_t room);

bool cut_is_sequence(const struct cut_plan *plan);
/* In TO of WP_NAME_MAX bytes. */
const char *cut_sequence_name(char *to, const struct cut_plan *plan);
/* Each gives PLAN a sequence. False if NAME is none; or after the last, for a CURSOR that began as
 * 0. */
bool cut_parse_sequence(const char *name, struct cut_plan *plan);
bool cut_next_sequence(unsigned *cursor, struct cut_plan *plan);
/* Are its writes asynchronous? */
bool cut_is_queued(const struct cut_plan *plan);
bool cut_syncs_by_flag(const struct cut_plan *plan);
bool cut_syncs_data_only(const struct cut_plan *plan);
/* If not, a segment has its whole size from the start. */
bool cut_grows_by_commits(const struct cut_plan *plan);

/* Segments are numbered from 1, and so are the commits in each. */
struct cut_commit {
    unsigned number, writes;
    uint64_t from, to; /* in the segment */
};
/* Makes COMMIT, which starts zeroed, the next of that SEGMENT. False if the segment is full. */
bool cut_next_commit(const struct cut_plan *plan, uint64_t segment, struct cut_commit *commit);
/* Where its write of that INDEX, from 0, begins; the one before it ends there. */
uint64_t cut_write_start(const struct cut_commit *commit, unsigned index);
/* Puts what that SEGMENT holds from FROM up to TO at the same places in BYTES. It is never 0. */
void cut_fill(const struct cut_plan *plan, uint64_t segment, void *bytes, uint64_t from,
              uint64_t to);
/* How much of its segment is reserved once COMMIT is made. A zeroed one stands for none yet. */
uint64_t cut_reserved_bytes(const struct cut_plan *plan, const struct cut_commit *commit);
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
const char *cut_end_receipt(char *to, uint64_t run);

struct cut_receipts {
    uint64_t run; /* set by the caller to pick one; if 0, the last is taken */
    struct cut_plan plan;
    struct cut_step last;
    uint64_t count, of_other_runs, of_other_formats;
    bool writer_ended; /* while the disk still had its power */
    struct cut_time {
        uint64_t total, milliseconds;
    } times[CUT_TIMED_STEPS]; /* of the latest commits, each at its total modulo their number */
};
/* Notes a STEP that was acknowledged, in RECEIPTS that started zeroed. */
void cut_take_step(struct cut_receipts *receipts, const struct cut_step *step);
/* Passes over whatever is no whole receipt. Fails only if FILE cannot be read. */
int cut_read_receipts(FILE *file, struct cut_receipts *receipts);

/* Sizes are in bytes, and 0 where the device does not state one. */
struct cut_device {
    char name[WP_NAME_MAX];
    uint64_t logical_block, physical_block, atomic_write;
};
/* Of the disk under PATH, which has no symbolic link in it. The name is empty if none is known. */
void cut_describe_device(const char *path, struct cut_device *device);
/* Why no cut of the directory at such a PATH can ever pass, and the way out; or NULL. */
const char *cut_obstacle(const char *path, int dir);
/* A number for the directory DIR and its filesystem, the same wherever that is mounted. */
uint64_t cut_identity(int dir);
/* Calls VISIT for each entry of DIR. */
int cut_list(int dir, void (*visit)(void *data, const char *name), void *data);
/* When an entry of DIR last came or went, in ms; UINT64_MAX if that is unknown. */
uint64_t cut_last_change(int dir);

struct cut_findings {
    struct cut_plan plan;
    uint64_t acknowledged, checked;
    uint64_t unreceipted, unreceipted_ms; /* later commits on the disk, and about what they took */
    uint64_t lost, lost_ms; /* and how long before the last receipt the first of them was */
    uint64_t damaged, damaged_later; /* the second, where a later write went to the same block */
    uint64_t missing_names, stale_bytes;
    uint64_t shrunk; /* segments with less size or reserved space than was synced */
    char first_missing[WP_NAME_MAX];
    struct cut_fault {
        char acknowledged[WP_NAME_MAX], found[WP_NAME_MAX];
        bool is_of_name, is_of_space; /* else it is of data */
    } first_fault;
    bool torn_last_write; /* which was never acknowledged */
    bool control_survived, writer_ended;
    uint64_t rewritten; /* the unit in which a commit writes older ones again, or 0 */
    struct cut_device device;
};
/* DIR is the test's own directory, or -1 if that is gone. Fails if a file cannot be read. */
int cut_examine(int dir, const struct cut_receipts *receipts, struct cut_findings *findings);
/* The same, without the plan file and the control. */
int cut_examine_log(int dir, const struct cut_receipts *receipts, struct cut_findings *findings);
/* Does ERROR, from reading the test after a cut, show that the storage damaged it? */
bool cut_is_damage(int error);
/* Did the storage break a promise? A caller that made the cut itself need ask no more. */
bool cut_found_fault(const struct cut_findings *findings);

/* Why findings with no fault are still no pass. */
enum cut_doubt { CUT_NO_DOUBT, CUT_WRITER_ENDED, CUT_NOT_CUT, CUT_TAIL_LOST, CUT_TOO_FEW };
enum cut_doubt cut_doubt(const struct cut_findings *findings);
enum wp_outcome cut_outcome(const struct cut_findings *findings);

typedef void cut_writer(struct wp_text *out, const struct cut_findings *findings);
cut_writer cut_write_text, cut_write_json, cut_write_tap;

/* Is told of each STEP once it is acknowledged. Any result but 0 ends the log. */
typedef int cut_witness(void *data, const struct cut_step *step);
/* Keeps the log in DIR. Returns the error that ended it, or WITNESS's result. */
int cut_keep_log(int dir, const struct cut_plan *plan, cut_witness *witness, void *data);

#endif
