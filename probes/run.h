/* One run: what was asked, and what has been seen so far. The answers follow from that at any time,
 * so a process that shares it can answer even if the one that made it hangs. */
#ifndef WP_RUN_H
#define WP_RUN_H

#include "storage.h"

enum wp_write_kind { WP_NO_WRITE, WP_APPEND, WP_FILL_HOLE, WP_OVERWRITE };
enum { WP_LEAST_CHECKED = 6, WP_MOST_CHECKED = 160 };

/* What has been seen in one check, as running tallies. */
struct wp_evidence {
    bool is_finished;
    enum wp_reason fault; /* that a single event proved */
    int error;
    bool is_stub, is_traced, may_use_fua, used_fua;
    /* Commits that left their pages clean, and that did not; by two signals. Each counts only if a
     * control has shown that it can tell. */
    struct wp_score by_charge, by_cache;
    bool is_charged, charge_can_tell, cache_can_tell;
    /* The commits, and in how many of them: the counters were read; a disk wrote; our thread
     * waited; no disk flushed, though one had to; one was exposed, by taking data and no flush. */
    unsigned commits, counted, wrote, waited, bare, exposed;
    struct wp_score flushed[WP_OVERWRITE + 1]; /* commits with a flush and without, by their kind */
    wp_disk_set written, unflushed, not_always_unflushed;
    enum wp_write_kind exposed_by;
    bool flushes_only_some;   /* one commit flushed one disk and not another */
    bool timed_without_flush; /* a commit of a race had none */
    /* The rests, and in how many: a nearest disk wrote; it flushed; any with a cache wrote. */
    unsigned rests, rests_wrote, rests_flushed, rests_exposed;
    struct wp_score trials[WP_OVERWRITE + 1]; /* commits against their imitations */
};

/* The samples of one entrant on one workload. Each figure is for one commit, file or tree. */
enum { WP_MAX_ROUNDS = 512, WP_MAX_ENTRANTS = 60 };
struct wp_series {
    unsigned count;
    double bytes, longest_us;
    double commits; /* of equal weight, that would tell as much as all the samples */
    double flushes; /* the fewest of any sample, as others only add; negative if unknown */
    double time_us[WP_MAX_ROUNDS];
};

/* A short file that commits move forward through. It stands in for a whole log segment. */
struct wp_segment {
    int prealloc_method;
    bool direct;
    unsigned file;
    uint64_t size, position;
    struct wp_series creations;
};

/* One that leads has too few wins so far, and one that stalls wins the rounds but not the mean. */
enum wp_standing { WP_OPEN, WP_WON, WP_LEADS, WP_STALLS, WP_LOST };

struct wp_entrant {
    struct wp_setup setup;
    enum wp_standing standing;
    struct wp_segment *segment; /* shared by those that create and write it alike */
    int64_t backlog; /* of the background: each meets what its own commits let build up */
    struct wp_series series[WP_WORKLOADS_END];
};

/* The entrants of a race are set-ups, and the first is the default. In a round each does the same
 * work once, so two compare round by round, and drift in the disk's speed cancels out. */
struct wp_race {
    int deciding;                  /* the workload on which a challenger must be clearly faster */
    bool guards[WP_WORKLOADS_END]; /* those on which it must keep up */
    bool is_finished;
    int error; /* that ended it early */
    int count;
    struct wp_entrant entrants[WP_MAX_ENTRANTS];
    struct wp_segment segments[WP_MAX_METHODS + 1][WP_DIRECT + 1];
};

/* Another file that is written during a race, as by a checkpoint. */
#define WP_BURST (256 * WP_KIB)
struct wp_background {
    int fd;
    uint64_t size, position, bytes_per_s, bytes_written, byte_limit;
    int64_t since; /* nothing has been written for the time from here on */
};

/* A run goes in steps, and the first are its checks. If a sandbox kills it in one, another run can
 * do without that. */
enum { WP_SURVEY = WP_ALL_CHECKS, WP_SCRATCH, WP_CACHESTAT, WP_DIRECT_CHECK, WP_SEARCH };
enum { WP_SORTING = WP_SEARCH + 1, WP_IMITATION, WP_RACE, WP_CLEAN_UP, WP_WATCHERS_STEPS };

/* What a watcher is told: that the run works on; that its scratch directory is made; of the
 * activity in a check's commit; of a race whose files are still there; that all is done. */
enum wp_event { WP_WORKING, WP_READY, WP_COMMITTED, WP_RACED, WP_DONE };

struct wp_run;
struct wp_request {
    struct wp_settings settings; /* complete */
    const char *directory;
    void (*watcher)(struct wp_run *run, enum wp_event event, void *detail);
    void *watcher_data;
    bool is_forbidden[WP_WATCHERS_STEPS + 4];
};

/* A write takes its bytes from a place that moves with its offset, or neighbours would compress. */
enum { WP_LONGEST_WRITE = 2 << 20, WP_DATA_SPAN = 256 << 10 };
#define WP_DATA_SIZE (WP_LONGEST_WRITE + WP_DATA_SPAN)
struct wp_run {
    struct wp_request request;
    struct wp_settings settings; /* those, fitted to this disk */
    volatile int step, is_cancelled, is_finished;
    pid_t watchdog; /* its parent, if it has one that watches it */
    int error;    /* the first of this step. From then on the step's writes and syncs do nothing */
    int obstacle; /* the error for which the rest of the run was left undone */
    int refusal;  /* for a directory or an option that cannot work, with this message: */
    char message[WP_PATH_MAX + WP_LINE_MAX];
    char directory[WP_PATH_MAX], scratch_name[WP_NAME_MAX];
    int parent, scratch, lock; /* descriptors: of those two, and of a file in the second */
    unsigned files, most_files;
    char *data;                          /* random, and fit for O_DIRECT */
    int64_t start, deadline, clock_step; /* the smallest step seen; 0 if the clock stands still */
    uint64_t bytes_written, room, size_limit, filesystem_block, random;
    uint64_t direct_alignment, log_alignment;
    bool direct_ignored; /* O_DIRECT is refused, or the data goes to the page cache all the same */
    bool engine_buffers; /* the named engine would not use O_DIRECT here */
    struct wp_storage storage;
    struct wp_evidence evidence[WP_ALL_CHECKS];
    struct wp_background background;
    struct wp_race races[WP_TREE_SYNC + 1]; /* each under its first choice */
};

/* run.c */
/* RUN must be zeroed. */
void wp_prepare_run(struct wp_run *run, const struct wp_request *request);
void wp_run(struct wp_run *run);
/* watchdog.c */
/* Runs it in a child, and returns it in the memory that they shared; or NULL. ON_TICK, unless it is
 * NULL, is called while the child works, and returns how much longer at most to wait for it. */
struct wp_run *wp_run_watched(struct wp_request request, int64_t (*on_tick)(struct wp_run *run));

/* steps.c */
void wp_tell(struct wp_run *run, enum wp_event event, void *detail);
/* False once the step has met an error, the run is cancelled, or its time is up. */
bool wp_goes_on(struct wp_run *run);
/* Removes those numbered below COUNT, and all that follow them without a gap. */
void wp_remove_files(int scratch, unsigned count);
/* Removes the files of the last step, and begins another. False if that cannot go on. */
bool wp_begin(struct wp_run *run, int step);
/* Keeps the step's first error. False if RESULT is that of a call which a signal interrupted. */
bool wp_take_result(struct wp_run *run, int result);
/* Unless the step has stopped, makes a CALL that returns a negative errno value on failure; and
 * again if a signal interrupts it. */
#define WP_DO(run, call) while (wp_goes_on(run) && !wp_take_result(run, call))
/* Books bytes about to be WRITTEN and NEW_SPACE on the disk, for a file of that SIZE. */
void wp_spend(struct wp_run *run, uint64_t written, uint64_t new_space, uint64_t size);
/* Writes new random bytes AT an offset, or at the file's own. */
void wp_write(struct wp_run *run, int fd, uint64_t size, uint64_t at, bool positioned);
/* Ends a commit of CHECK. An error here, or an I/O error in its writes, counts against it. */
void wp_end_commit(struct wp_run *run, int check, int fd);
/* The sync method that CHECK uses. */
int wp_method_of(int check);
/* Rests after commit number ROUND, which took LENGTH. */
void wp_rest(const struct wp_run *run, unsigned round, int64_t length);

/* scratch.c */
/* Also clears what dead runs have left. */
void wp_make_scratch(struct wp_run *run);
void wp_remove_scratch(struct wp_run *run);
/* Opens a new, empty file, whose number is what run->files was. */
int wp_new_file(struct wp_run *run, int flags);
/* Opens it again. */
int wp_reopen(struct wp_run *run, unsigned number, int flags);

/* The checks. Each adds to its evidence, or to the storage. */
void wp_search_for_disks(struct wp_run *run);
void wp_check_direct(struct wp_run *run);
void wp_check_space(struct wp_run *run, int check);
/* As a step of its own. It is untested if that meets an error. */
void wp_check(struct wp_run *run, int check);
/* Adds what the disks did during a commit to what was SEEN. */
void wp_add_commit(struct wp_evidence *seen, const struct wp_storage *storage,
                   enum wp_write_kind kind, struct wp_activity activity);

/* imitation.c */
struct wp_imitator {
    int file, clean, in_memory; /* not open while END is 0 */
    uint64_t end;
};
/* If that fails, the activity is not counted. */
struct wp_activity wp_imitate(struct wp_run *run, struct wp_imitator *imitator,
                              enum wp_write_kind kind, size_t size);
bool wp_beats_imitation(enum wp_write_kind kind, struct wp_activity commit,
                        struct wp_activity imitation);

/* real.c */
enum wp_reason wp_judge_pages(const struct wp_storage *storage, const struct wp_evidence *seen);
enum wp_reason wp_judge_own_flush(const struct wp_storage *storage, const struct wp_evidence *seen);
enum wp_reason wp_judge_flush(const struct wp_run *run, const struct wp_evidence *seen);
/* The reason for the verdict on CHECK. */
enum wp_reason wp_judge(const struct wp_run *run, int check);
/* The kind of commit that could settle CHECK, or WP_NO_WRITE; and whether it must be imitated. */
enum wp_write_kind wp_wanted_commit(const struct wp_run *run, int check, bool *is_imitated);

/* segment.c, background.c and samples.c */
/* Every write is padded to a multiple of this at both ends. */
uint64_t wp_alignment_of(const struct wp_run *run, const struct wp_segment *segment);
/* Moves on to a new file of its size, and times its creation. */
void wp_renew_segment(struct wp_run *run, struct wp_segment *segment);
/* Opens it for a sync METHOD. It moves on or starts over if BYTES more would not fit. */
int wp_open_segment(struct wp_run *run, struct wp_segment *segment, int method, uint64_t bytes);
/* Writes COMMIT through FD, but does not sync it. */
void wp_write_commit(struct wp_run *run, struct wp_segment *segment, int fd,
                     struct wp_commit commit);
/* The check of a sync METHOD with direct writes, or with buffered ones. */
int wp_sync_check(const struct wp_run *run, int method, bool direct);
void wp_add_sample(struct wp_series *series, double time_us, double flushes);
/* Finds the rate too, if that is left to us. */
void wp_open_background(struct wp_run *run);
void wp_catch_up(struct wp_run *run);
enum { WP_MOST_BLOCK_COMMITS = 3 };
/* Gives the blocks of each commit in a sample of WORKLOAD, and returns how many commits it has. */
unsigned wp_draw_writes(int workload, uint64_t random, unsigned *writes);
/* Takes one sample of WORKLOAD from each of COUNT entrants, in a random ORDER. */
void wp_run_round(struct wp_run *run, struct wp_entrant **order, unsigned count, int workload);

/* fast.c */
/* The most of the default's time that a winner takes. Two runs on one disk differ by less. */
#define WP_CLEARLY_FASTER 0.85
/* A commit's share of creating its segment. */
double wp_creation_share(const struct wp_entrant *entrant, int workload);
bool wp_is_clearly_faster(const struct wp_entrant *entrant, const struct wp_entrant *rival,
                          int workload);
/* Runs rounds until every entrant's standing is settled. */
void wp_settle_race(struct wp_run *run, struct wp_race *race);

/* entries.c and choices.c */
/* The three choices of the log share one race. */
#define wp_first_of_race(choice)                                                                   \
    ((choice) == WP_PREALLOC || (choice) == WP_WRITE ? WP_SYNC : (choice))
/* The reason for the verdict that METHOD rests on. One that has no check counts as real. */
enum wp_reason wp_judge_method(const struct wp_run *run, int choice, int method);
/* The offered method that is best shown to work, or else one not known to fail; or 0. */
int wp_soundest_method(const struct wp_run *run, int choice);
/* What stays unless another set-up clearly wins the race that CHOICE belongs to. */
struct wp_setup wp_baseline(const struct wp_run *run, int choice);
/* The check of a set-up's sync method, with its way of writing. */
int wp_check_of(const struct wp_run *run, struct wp_setup setup);
/* WP_NO_REASON if the race that CHOICE belongs to can be run. */
enum wp_reason wp_why_not_timed(const struct wp_run *run, int choice);
/* WP_NO_REASON if CHOICE is left to its race. */
enum wp_reason wp_why_not_raced(const struct wp_run *run, int choice);
/* Such a method is entered for its figures, but has lost from the start. */
bool wp_is_risky(const struct wp_run *run, int choice, int method);
void wp_run_race(struct wp_run *run, int first_choice);
/* The first that has won, unless a later one is clearly faster than it; else the default. */
const struct wp_entrant *wp_winner(const struct wp_run *run, const struct wp_race *race);
/* Sets *METHOD, and returns why. */
enum wp_reason wp_choose(const struct wp_run *run, int choice, int *method);

#endif
