/* learn/: walprobe learn, from the output of "strace -f -y" to the options that describe a log.
 *
 *   sources.c bytes to lines, from one trace or from several in the order of their times
 *   lines.c   lines to whole calls; joins the halves of a call that strace printed apart
 *   batch.c   one io_submit to the plain calls that it stands for
 *   calls.c   a line to a call
 *   flags.c   a call's flags, by name or by number
 *   files.c   calls to their files
 *   descriptors.c  the descriptors of one file
 *   names.c   the table of those files
 *   commits.c writes and syncs to commits: what one file got between two syncs
 *   space.c   where a write lands, and how that space was made
 *   risks.c   what is unsynced in each file
 *   logs.c    commits to logs: the totals of all files whose names differ only in numbers
 *   cycle.c   syncs to transactions, where each takes several
 *   words.c   the busiest log to options
 *   doubts.c  what a power cut would lose in the program
 *   refusals.c  why a trace gives no options
 *
 * Every table has a fixed size, so a trace of any length takes the same memory. */
#ifndef WP_LEARN_H
#define WP_LEARN_H

#include "../front/cli.h"

#include <stdio.h>

extern const struct cli_command cli_learn_command;

/* The flags of a call that matter here, as bits. */
enum learn_flag {
    LEARN_WRITABLE = 1 << 0,
    LEARN_CREATE = 1 << 1,
    LEARN_EMPTY = 1 << 2, /* the file is empty once it is open */
    LEARN_APPEND = 1 << 3,
    LEARN_DIRECT = 1 << 4,
    LEARN_DSYNC = 1 << 5,
    LEARN_SYNC = 1 << 6,
    LEARN_KEEP_SIZE = 1 << 7,
    LEARN_WRITE_ZEROES = 1 << 8,
    LEARN_FROM_END = 1 << 9,
    LEARN_PUNCH_HOLE = 1 << 10,
    LEARN_SHARED = 1 << 11,
    LEARN_WAITS = 1 << 12, /* MS_SYNC; Linux does nothing for MS_ASYNC */
    LEARN_SETS_FLAGS = 1 << 13
};
/* The flags from TEXT to END. SET is a letter of the table in flags.c. */
unsigned learn_read_flags(const char *text, const char *end, char set);

enum learn_call_kind {
    LEARN_OTHER, /* any call that failed, or that tells nothing about a file */
    LEARN_OPEN,
    LEARN_SET_FLAGS,
    LEARN_READ,
    LEARN_WRITE,
    LEARN_SEEK,
    LEARN_FSYNC,
    LEARN_FDATASYNC,
    LEARN_ALLOCATE,
    LEARN_TRUNCATE,
    LEARN_RENAME,
    LEARN_UNLINK,
    LEARN_LINK,
    LEARN_SYNC_ALL,
    LEARN_CLOSE,
    LEARN_MAP,   /* a shared mapping of a file */
    LEARN_MSYNC, /* of a mapping, whose writes are no calls */
    LEARN_BATCH, /* io_submit */
    LEARN_SUBMIT /* work that strace cannot see into, as of io_uring */
};

struct learn_call {
    enum learn_call_kind kind;
    unsigned flags;
    uint64_t thread, fd, address;
    uint64_t offset, size; /* of a seek, OFFSET is where it ended */
    bool has_offset;
    bool zeros;             /* no byte that the trace shows of a write is other than zero */
    bool is_deleted;        /* strace marks its descriptor so */
    bool lacks_path;        /* it has a descriptor, and strace did not say of what */
    char path[WP_PATH_MAX]; /* relative only in a rename, a link or an unlink */
    char new_path[WP_PATH_MAX];
};

/* A longer line loses its middle, which is data: the file comes first, the numbers last. */
enum { LEARN_LINE_ROOM = 16384, LEARN_LINE_TAIL = 256 };
struct learn_line {
    size_t length;
    char text[LEARN_LINE_ROOM + 1];
};
void learn_extend_line(struct learn_line *line, const char *bytes, size_t size);

/* What a trace shows besides its logs. */
struct learn_survey {
    uint64_t bytes, calls, with_path, without_path, syncs;
    uint64_t submissions, msyncs; /* of which the trace does not show the file */
    bool binary;
    bool untimed;          /* there are several files, and no times to merge them by */
    uint64_t disorder_at;  /* the first line that came before the one above it, or 0 */
    const char *benchmark; /* whose output this is, if it is no trace */
};

/* The lines of COUNT TRACES. NULL if memory ran out. */
struct learn_sources *learn_sources_new(FILE *const *traces, unsigned count,
                                        struct learn_survey *survey);
void learn_sources_free(struct learn_sources *sources);
/* NULL at the end. *MAY_BE_CUT is set for a last line with no newline. */
const char *learn_next_line(struct learn_sources *sources, bool *may_be_cut);
/* The index of the trace that the last line came from. */
unsigned learn_source_of_line(const struct learn_sources *sources);

/* Where the call begins in LINE, past the process and the time; NULL if the line has none. */
const char *learn_skip_prefix(const char *line, uint64_t *pid);
/* The kind that a call of this name has if it succeeds. TEXT is "name(...". */
enum learn_call_kind learn_kind_of(const char *text);
/* TEXT is "name(arguments) = result". */
void learn_parse_call(const char *text, struct learn_call *call);
/* The calls that look like the end of a transaction. */
enum learn_answer {
    LEARN_NO_ANSWER,
    LEARN_LOCAL_ANSWER, /* printing or unlocking, which a program may also do as it works */
    LEARN_SOCKET_ANSWER
};
enum learn_answer learn_answer_of(const char *text);
/* Puts in CALL the next request in the TEXT of an io_submit, spelt as a plain call. Returns the
 * rest of TEXT, or NULL if there is no request left. */
const char *learn_next_request(const char *text, struct learn_line *call);

#define LEARN_PAGE (4 * WP_KIB)
#define LEARN_HEADER_BYTES (2 * LEARN_PAGE)

/* How the space that a commit went to was made. */
enum learn_space {
    LEARN_UNSEEN,
    LEARN_GROWN,
    LEARN_ZEROED,
    LEARN_ALLOCATED,
    LEARN_SPARSE,
    LEARN_SPACES
};

enum learn_sync {
    LEARN_BY_FDATASYNC,
    LEARN_BY_FSYNC,
    LEARN_BY_O_DSYNC,
    LEARN_BY_O_SYNC,
    LEARN_SYNCS
};

struct learn_commit {
    uint64_t writes, written;
    uint64_t added;         /* WRITTEN, less what only repeats the end of the write before */
    uint64_t edges;         /* every offset and size, or-ed: its lowest bit is their alignment */
    uint64_t end;           /* in the file; 0 if the trace does not show it */
    uint64_t segment;       /* the size of the file when it is full, or 0 */
    bool continues;         /* it began where an earlier one had ended */
    bool reuses;            /* it went over older commits */
    bool at_head;           /* it began by rewriting something near the start of the file */
    bool is_header;         /* and that was all: one write, within the first two pages */
    uint64_t clock;         /* the number of its sync among the calls on files */
    uint64_t early_answers; /* its writes that their thread followed with an answer, not a sync */
    bool sent_early;        /* one of those answers went to a socket */
    bool follows_answer;    /* some thread answered between the sync before and its first write */
    bool spans_answer;      /* or between two of its writes */
    bool starts_file, direct, open_seen, mapped;
    bool by_syncfs;     /* or by sync */
    bool by_stores;     /* no write came before its msync */
    bool whole_mapping; /* its msync named all of the mapping */
    bool is_deleted;    /* its file had been removed */
    bool is_partial;    /* it is by O_DSYNC, as was the last, and both left plain writes unsynced */
    enum learn_space space;
    enum learn_sync sync;
};

enum {
    LEARN_LEAST_COMMITS = 3, /* fewer make no log */
    LEARN_SIZE_CLASSES = 54, /* 0, and two for each doubling up to 64 MiB */
    LEARN_WRITE_CLASSES = 13,
    LEARN_ALIGNMENTS = 21, /* the powers of two up to 1 MiB */
    LEARN_MAX_LOGS = 1024
};

/* Commits of about one size and number of writes: how many, and their sums. */
struct learn_class {
    double count, bytes, writes;
};

/* What a power cut could have taken from files, until they were closed for good or the trace ended.
 */
struct learn_risks {
    uint64_t writes, syncs;    /* all of them, in sequence or not */
    uint64_t empty_syncs;      /* with nothing written since the last */
    uint64_t mapped_bytes;     /* the largest shared mapping that can be written to */
    uint64_t unsynced_writes;  /* in sequence, since the last sync */
    uint64_t abandoned_writes; /* unsynced when their file was closed, or the log moved on */
    uint64_t missed_commits; /* of other files, while this one had unsynced records and got more */
    uint64_t removals;       /* after which the name came back with no sync of the directory */
    uint64_t truncations;    /* to nothing, after which it was written again with no sync */
    uint64_t commits_since_removal;                        /* the most that one file got */
    uint64_t commits_since_creation, commits_since_rename; /* with no sync of the directory */
    bool open_seen; /* or else a descriptor may have had O_DSYNC */
};

/* The commits of a log whose sync was followed at once by the rewriting of another file. */
struct learn_checkpoints {
    uint64_t count, writes;
    uint64_t logged_bytes, rewritten_bytes;
};

struct learn_log {
    char pattern[WP_PATH_MAX];
    uint64_t commits;
    uint64_t in_sequence; /* those that continue the log; all that follows counts only them */
    uint64_t rank;        /* the log with the lowest gives way when the table is full */
    uint64_t direct, open_seen, repeating, mapped, whole_mappings, by_syncfs, partial;
    uint64_t by_stores;
    uint64_t early_answers, sent_early, following_answers,
        spanning_answers;        /* these count every commit */
    uint64_t most_early_answers; /* before one sync, or before the end */
    uint64_t earlier_answers;    /* all that came before its first commit */
    uint64_t last_file_began;    /* by the clock of a commit */
    uint64_t syncs[LEARN_SYNCS], spaces[LEARN_SPACES], alignments[LEARN_ALIGNMENTS];
    uint64_t reuses_in_a_row;
    bool recycled;
    uint64_t files, furthest, segment;
    struct learn_risks risks;
    struct learn_checkpoints checkpoints;
    /* Size class 0 has the commits that added nothing, with the bytes that they wrote. */
    struct learn_class classes[LEARN_WRITE_CLASSES][LEARN_SIZE_CLASSES];
};

/* The syncs of one log that are alike: by one method, and all of a header or none. */
struct learn_step {
    struct learn_log *log; /* NULL for a directory, a file that --file leaves out, or no write */
    enum learn_sync sync;
    bool is_header;
    struct learn_class total;
    uint64_t edges, continuing, at_head, direct, open_seen;
};

enum { LEARN_LONGEST_CYCLE = 8, LEARN_MAX_STEPS = 32 };
struct learn_cycle {
    struct learn_step steps[LEARN_MAX_STEPS];
    const struct learn_step *recent[LEARN_LONGEST_CYCLE]; /* the last comes first */
    uint64_t syncs, repeats[LEARN_LONGEST_CYCLE + 1];     /* of the step that many syncs before */
    /* What learn_find_cycle makes of them. LOG is NULL if a transaction takes one sync. */
    struct learn_log *log;
    unsigned other_syncs;
    uint64_t other_bytes; /* for each of those */
};
void learn_count_step(struct learn_cycle *cycle, struct learn_log *log,
                      const struct learn_commit *commit);
/* Returns the step that writes most, or NULL if there is no cycle. */
const struct learn_step *learn_find_cycle(struct learn_cycle *cycle);
#define learn_is_most(part, whole) ((part) >= 0.8 * (whole))

struct learn_logs {
    struct learn_cycle cycle;
    const char *glob; /* if given, the files that match it are the only log */
    unsigned count;
    bool overflowed;
    uint64_t answers; /* by any thread, so far */
    struct learn_log logs[LEARN_MAX_LOGS];
};

unsigned learn_size_class(uint64_t bytes);
/* Returns the log that it belongs to; NULL if --file leaves it out. */
struct learn_log *learn_count_commit(struct learn_logs *logs, const char *path,
                                     const struct learn_commit *commit);
void learn_count_risks(struct learn_logs *logs, const char *path, const struct learn_risks *risks);
/* NULL if nothing was counted for PATH or its like. */
struct learn_log *learn_find_log(struct learn_logs *logs, const char *path);
/* Ends the counting. If the syncs have a cycle, its log's commits become the transactions. */
void learn_count_transactions(struct learn_logs *logs);
/* That of the cycle, or else the log with the most commits in sequence, BESIDES aside; NULL if none
 * has enough. */
const struct learn_log *learn_busiest_log(const struct learn_logs *logs,
                                          const struct learn_log *besides);

/* The files of a trace, which report their commits to LOGS. NULL if memory ran out. */
struct learn_files *learn_files_new(struct learn_logs *logs);
/* Reports the risks that are left, and frees them. */
void learn_files_end(struct learn_files *files, bool has_exited);
/* False for an msync of a mapping that the trace does not show. */
bool learn_follow(struct learn_files *files, const struct learn_call *call);
void learn_note_answer(struct learn_files *files, uint64_t thread, enum learn_answer kind);

/* Adds the commits in COUNT TRACES of one program to LOGS, and fills in SURVEY. */
int learn_read(FILE *const *traces, unsigned count, struct learn_logs *logs,
               struct learn_survey *survey);
/* True if the busiest log is the program's. Otherwise the cause is in ERROR, of WP_LINE_MAX bytes.
 */
bool learn_is_credible(const struct learn_logs *logs, const struct learn_survey *survey,
                       char *error);
/* Does one sync of LOG seem to cover many transactions? */
bool learn_syncs_rarely(const struct learn_log *log);
/* Says on standard error what a power cut would lose. LOG is the busiest. */
void learn_warn(const struct learn_logs *logs, const struct learn_log *log,
                const struct learn_survey *survey);

/* The options that describe the busiest log, as one line. */
void learn_put_words(struct wp_text *out, const struct learn_logs *logs);

#endif
