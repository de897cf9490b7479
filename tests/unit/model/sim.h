/* A modelled Linux and disk, with a clock of its own, so that a whole run gives the same report on
 * any machine.
 *
 * The model defines libc's functions for files, time and usage. Whatever is linked into the test
 * program gets those, and touches no real file; shared libraries keep libc's. */
#ifndef WP_SIM_H
#define WP_SIM_H

#include "../unit.h"
#include "../../../lib/format/whole.h"
#include "../../../lib/report/record.h"

#define SIM_DIRECTORY "/data"
#define SIM_DISK "/sys/block/sda"

enum sim_sync {
    SIM_HONEST,
    SIM_STUB,
    SIM_IDLE, /* it does nothing, but looks like the real call */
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

/* A call that is about to be made. Its name is libc's, or for syscall() the kernel's. */
struct sim_call {
    const char *name;
    const char *path; /* as it was given, or the name of a descriptor's file; or empty */
    int flags;        /* of open, or those that the descriptor was opened with */
};

struct descriptor;
struct sim {
    /* The machine; a test changes these after sim_start. */
    enum sim_sync calls, flags; /* how sync calls and open flags behave */
    enum sim_allocation allocation;
    int refusal;                    /* the errno of SIM_REFUSES and SIM_LIBC_WRITES */
    int64_t flush_time, call_delay; /* the delay is on fsync and fdatasync only */
    int64_t byte_time;              /* to send one byte to the disk */
    int64_t drain_time;             /* for one byte to leave its cache, which a flush waits for */
    int64_t fua_time;     /* of a direct O_DSYNC overwrite, which does not; 0 if it flushes too */
    int64_t rewrite_time; /* to write again in space that was only reserved */
    int64_t clock_step;   /* 0 freezes it */
    unsigned noise_percent;
    bool unwritten_is_free, no_accounting, no_cachestat, busy_neighbours, short_writes;
    bool syncs_pipes, dsync_is_sync, ignores_direct, can_write_zeroes;
    uint32_t direct_alignment;  /* as statx has it; 0 if a file takes no direct writes */
    bool no_barriers;           /* the filesystem sends no flush, and does not say so */
    bool hides_waits;           /* the kernel does not count a thread's waits */
    bool is_traced;             /* every call is a wait */
    bool loses_writes;          /* what leaves the page cache is gone */
    bool journals_pages_only;   /* reserved space costs a journal commit once for each page */
    bool syncs_own_writes_only; /* a descriptor's */
    bool flags_skip_reserved;   /* the flush, in space that was only reserved */
    uint64_t slow_bytes_from, slow_bytes_to; /* writes stall while the total lies between these */
    uint64_t thin_from;  /* from this total on, a first write to a block takes twice as long */
    const char *release; /* of the kernel */
    uint32_t magic;      /* statfs's number for the filesystem */
    int attributes;      /* chattr's */
    uint64_t avail, size_limit;
    /* Unless it is NULL, this sees each call first. It returns an errno to fail with, or 0. */
    int (*hook)(struct sim *sim, const struct sim_call *call);
    void *hook_data;
    /* Unless it is NULL, this sees each write to a FILE first. See kernel.h. */
    void (*on_write)(struct descriptor *file, const char *from, size_t size, uint64_t at);

    /* Its state. */
    int64_t time, backlog;
    uint64_t random, charged, waits, sectors, flushes, syncs, written;
    uint64_t last_end, last_word; /* of the latest write: where it ended, and its last bytes */
    unsigned repeats;             /* writes that went on from there, and ended the same way */

    /* What a run is asked, and what the last one gave. */
    const char *directory;
    struct wp_settings settings;
    struct wp_hooks hooks;
    int forbidden; /* a step that a sandbox kills, or 0 */
    struct wp_run *run;
    struct wp_record record;
    struct wp_report report;
    char error[WP_PATH_MAX + WP_LINE_MAX];
};

/* cmocka fixtures: an honest Linux with ext4 on sda, whose flush takes 8 ms. Stopping fails the
 * test if a file or a descriptor was left behind. */
int sim_start(void **state);
int sim_stop(void **state);
#define SIM_TEST(test) cmocka_unit_test_setup_teardown(test, sim_start, sim_stop)

/* These make the directories on the way too, and replace what was at PATH. */
/* A file of one TEXT and a newline; NULL only removes. */
void sim_put(const char *path, const char *text);
/* A file that has HEAD, and then the modelled disk's counters as they are when it is read. */
void sim_put_counters(const char *path, const char *head);
void sim_link(const char *path, const char *target);
void sim_put_device(const char *path, dev_t number);
/* A directory under which the files have this device NUMBER, on a filesystem of that SIZE. */
void sim_put_volume(const char *path, dev_t number, uint64_t size);
/* Says what is mounted at the root. */
void sim_mount(const char *type, const char *options);

void sim_option(struct sim *sim, const char *name, const char *value);
/* Returns 0 and a report, or a refusal and its message in sim->error. */
int sim_try(struct sim *sim);
const struct wp_report *sim_run(struct sim *sim);
void sim_assert_tidy(void);
/* For a hook: lets TIME go by, with the machine's noise and its neighbours' work. */
void sim_pass_time(int64_t time);

/* By name, so that a failure reads well. */
#define assert_verdict(report, check, word)                                                        \
    assert_string_equal(wp_word(WP_VERDICTS, (report)->verdicts[check].value), word)
#define assert_flush(report, check, word)                                                          \
    assert_string_equal(wp_word(WP_FLUSHES, (report)->verdicts[check].flush), word)
#define assert_choice(report, stem, name, how)                                                     \
    do {                                                                                           \
        const struct wp_report *made = (report);                                                   \
                                                                                                   \
        assert_string_equal(wp_chosen_name(made, WP_##stem), name);                                \
        assert_string_equal(wp_word(WP_ORIGINS, made->choices[WP_##stem].origin), how);            \
    } while (0)

#endif
