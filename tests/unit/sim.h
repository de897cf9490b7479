/* A modelled kernel and disk behind the system-call table, with a clock of its own.
 *
 * Contents live in real files that are never synced. The page cache, reserved space, the disk's
 * counters and all times are modelled, so a whole run gives the same report on any machine. */
#ifndef WP_SIM_H
#define WP_SIM_H

#include "../../lib/format/whole.h"
#include "../../lib/run/run.h"

enum { SIM_FILES = 512, SIM_FDS = 256, SIM_PAGES = 2048 };

enum sim_sync {
    SIM_HONEST,
    SIM_STUB,
    SIM_IDLE,
    SIM_NO_FLUSH,
    SIM_SKIPS_LATER,
    SIM_DATA_ONLY,
    SIM_FUA
};
enum sim_allocation {
    SIM_RESERVES,
    SIM_LIBC_WRITES,
    SIM_KERNEL_WRITES,
    SIM_ONLY_GROWS,
    SIM_REFUSES
};

struct sim_file {
    uint64_t inode, allocated, data_end;
    bool unwritten, reserved;
    bool grown; /* since its last sync */
    bool dirty[SIM_PAGES], written[SIM_PAGES];
};

struct sim {
    struct wp_os os, real;

    /* The machine; a test changes these after sim_start. */
    enum sim_sync calls, flags; /* how sync calls and open flags behave */
    enum sim_allocation allocation;
    int refusal;         /* the errno of SIM_REFUSES */
    int full_sync_error; /* the errno of every F_FULLFSYNC, or 0 */
    bool syncs_pipes;
    uint64_t most_reserved;         /* by one F_PREALLOCATE */
    int64_t flush_time, call_delay; /* the delay is on fsync and fdatasync only */
    int64_t byte_time;              /* to send one byte to the disk */
    int64_t drain_time;             /* for one byte to leave its cache, which a flush waits for */
    int64_t fua_time;     /* of a direct O_DSYNC overwrite, which does not; 0 if it flushes too */
    int64_t rewrite_time; /* to write again in space that was only reserved */
    int64_t clock_step;   /* 0 freezes it */
    unsigned noise_percent;
    bool unwritten_is_free, no_accounting, no_cachestat, busy_neighbours, short_writes;
    bool no_barriers;           /* the filesystem sends no flush, and does not say so */
    bool hides_waits;           /* the kernel does not count a thread's waits */
    bool journals_pages_only;   /* reserved space costs a journal commit once for each page */
    bool syncs_own_writes_only; /* a descriptor's */
    bool flags_skip_reserved;   /* the flush, in space that was only reserved */
    uint64_t slow_bytes_from, slow_bytes_to; /* writes stall while the total lies between these */
    uint64_t
        thin_from; /* once this much is written, a first write to a block takes twice as long */
    const char *filesystem;
    const char *kernel; /* "Linux 6.1.0" */
    uint64_t avail, size_limit;

    /* Its state. */
    char root[WP_PATH_MAX], directory[WP_PATH_MAX];
    int64_t time, backlog;
    uint64_t random, charged, waits, sectors, flushes, syncs, full_syncs, written;
    uint64_t last_end, last_word; /* of the latest write: where it ended, and its last bytes */
    unsigned repeats;             /* writes that went on from there, and ended the same way */
    int stat_fd, memory_fd, open_fds;
    int close_result; /* of the next close */
    int fd_flags[SIM_FDS];
    struct sim_file *fd_files[SIM_FDS];
    unsigned file_count;
    struct sim_file files[SIM_FILES];

    wp_timing_stage *timing;
    struct wp_settings settings;
    struct wp_record record;
    struct wp_report report;
    char error[WP_ERROR_MAX];
};

/* cmocka fixtures: an honest Linux with ext4 on sda, whose flush takes 8 ms. Stopping fails the
 * test if a file or a descriptor was left behind. */
int sim_start(void **state);
int sim_stop(void **state);
#define SIM_TEST(test) cmocka_unit_test_setup_teardown(test, sim_start, sim_stop)

/* The model that a call of its table was made on. */
struct sim *sim_of(const struct wp_os *os);
/* Writes a file of the modelled /proc or /sys; NULL removes it. */
void sim_put(const struct sim *sim, const char *path, const char *text);
void sim_link(const struct sim *sim, const char *path, const char *target);
void sim_mount(struct sim *sim, const char *type, const char *options);
void sim_option(struct sim *sim, const char *name, const char *value);
/* Runs through OS, which is the model's table or one in front of it. */
int sim_try(struct sim *sim, const struct wp_os *os);
const struct wp_report *sim_run(struct sim *sim);
/* What an interceptor returns to make CALL fail with ERROR, which is negative or 0. A close is let
 * through and fails in the model, since Linux frees the descriptor even then. */
int sim_fail(struct sim *sim, enum wp_call call, int error);
void sim_assert_tidy(const struct sim *sim);

/* By name, so that a failure reads well. */
#define assert_verdict(report, check, word)                                                        \
    assert_string_equal(wp_word(WP_VERDICTS, (report)->verdicts[check].value), word)
#define assert_flush(report, check, word)                                                          \
    assert_string_equal(wp_word(WP_FLUSHES, (report)->verdicts[check].flush), word)
#define assert_choice(report, stem, name, how)                                                     \
    do {                                                                                           \
        const struct wp_report *made = (report);                                                   \
                                                                                                   \
        assert_string_equal(wp_chosen_name(made, WALPROBE_CHOICE_##stem), name);                   \
        assert_string_equal(wp_word(WP_ORIGINS, made->choices[WALPROBE_CHOICE_##stem].origin),     \
                            how);                                                                  \
    } while (0)

#endif
