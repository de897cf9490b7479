/* The files that a trace shows, and what is known of each so far. */
#ifndef WP_LEARN_FILES_H
#define WP_LEARN_FILES_H

#include "learn.h"

enum { MAX_FILES = 2 * LEARN_MAX_LOGS, MAX_DESCRIPTORS = 8, MAX_THREADS = 1024, MAX_WRITERS = 32 };

/* Less space than this, made ahead of the writes, is a header and not a segment. */
#define LEAST_SEGMENT (64 * WP_KIB)

struct descriptor {
    uint64_t fd, position;
    unsigned flags;
    bool open_seen, position_seen;
    bool was_synced; /* by fsync or fdatasync, which a descriptor with O_DSYNC would not need */
};

struct extent {
    uint64_t start, end;
};

struct file {
    char *path;
    uint64_t hash, last_used;
    /* Everything below starts again at zero when another file takes the name. */
    struct file_state {
        struct descriptor descriptors[MAX_DESCRIPTORS]; /* the last used comes first */
        unsigned descriptor_count;
        /* The last write, and the last one elsewhere: a log may stop to update its header. */
        struct extent last, elsewhere;
        struct extent last_synced; /* the last write with O_DSYNC or O_SYNC */
        struct learn_commit pending;
        struct learn_log *log; /* that its last commit was counted in, or NULL */
        uint64_t data_end;     /* how far commits have ever reached */
        uint64_t made_size;    /* how much space there was ahead of them */
        enum learn_space made;
        bool size_known; /* the trace shows the file being made, or measured */
        bool only_zeros, committed, renamed, deleted, linked;
        bool name_unsynced;
        uint64_t commits_under_that_name, commits_since_removal;
        uint64_t writes_in_sequence;     /* since the last sync */
        uint64_t synced_at, appended_at; /* the clocks of the last sync and write in sequence */
        uint64_t written_at;             /* and that of the last write of any kind */
        uint64_t committed_at;           /* and of the last sync that covered a write */
        struct learn_risks risks;        /* those that add up as the calls come */
        bool removal_unsynced;
        /* The writes that no sync has covered, and the descriptor and clock of the last. */
        struct unsynced {
            uint64_t writes, fd, clock;
            bool is_closed;
            bool ends_journal; /* a truncation that may have ended a transaction */
            struct unsynced_write {
                uint64_t thread, clock;
            } latest[MAX_WRITERS]; /* of each thread, placed as its answers are */
        } unsynced;
        struct mapping {
            uint64_t address, size, offset, clock;
        } mapping; /* the last that was made */
    } state;
};

struct learn_files {
    struct learn_logs *logs;
    uint64_t clock, thread;              /* of the current call */
    uint64_t committed_at, committed_by; /* the same of the last commit to any file */
    uint64_t answered_at;                /* the clock of the last answer by any thread */
    struct {
        struct learn_log *log; /* NULL if the sync committed nothing */
        struct learn_commit commit;
    } last_sync;
    struct answer {
        uint64_t thread, clock, socket_clock;
    } answers[MAX_THREADS]; /* each thread's last; threads that share a place displace each other */
    unsigned count;
    struct file files[MAX_FILES];
};

/* descriptors.c */
struct descriptor *learn_descriptor_of(struct file_state *file, uint64_t fd);

/* names.c */
struct file *learn_find_file(struct learn_files *files, const char *path);
struct file *learn_add_file(struct learn_files *files, const char *path);
void learn_note_rename(struct learn_files *files, const char *from, const char *to);
void learn_note_unlink(struct learn_files *files, const char *name);
void learn_note_link(struct learn_files *files, const char *name);
void learn_note_directory_sync(struct learn_files *files, const char *directory);

/* commits.c */
void learn_note_write(struct learn_files *files, struct file *file, const struct learn_call *call);
void learn_note_sync(struct learn_files *files, struct file *file, enum learn_sync sync);
void learn_note_msync(struct learn_files *files, struct file *file, const struct learn_call *call);
void learn_note_sync_of_all(struct learn_files *files);
void learn_note_empty_sync(struct learn_files *files);

/* space.c */
void learn_note_space(struct file_state *file, enum learn_space made, uint64_t size);
void learn_note_truncate(struct file_state *file, uint64_t size);
/* Is told of every write first. True if this one only makes space. */
bool learn_note_zeros(struct file_state *file, struct extent write, bool is_zeros);
void learn_end_zeros(struct file_state *file);
void learn_note_data(struct file_state *file, struct extent write, bool appends);
bool learn_follows(struct extent write, struct extent before);

/* risks.c */
void learn_note_unsynced(const struct learn_files *files, struct file_state *file,
                         const struct learn_call *call);
void learn_end_unsynced(const struct learn_files *files, struct file_state *file);
void learn_note_append(const struct learn_files *files, struct file_state *file,
                       const struct learn_call *call, struct extent write);
void learn_note_emptied(const struct learn_files *files, struct file_state *file);
void learn_count_truncation(struct file_state *file);
void learn_count_removal(struct learn_files *files, const struct file *file);
void learn_count_lost_commit(struct file *file);
void learn_report_abandoned(struct learn_files *files, struct file *file);
bool learn_is_on_disk(const struct file *file);
/* Nothing more will be synced of FILE. */
void learn_report_risks(struct learn_files *files, struct file *file);

#endif
