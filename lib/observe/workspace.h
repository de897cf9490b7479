/* One run in progress: where it works, what it may still spend, and whom it tells. */
#ifndef WP_SESSION_H
#define WP_SESSION_H

#include "../model/report.h"
#include "../run/scratch.h"

struct wp_hooks {
    walprobe_log_fn *log;
    walprobe_progress_fn *progress;
    walprobe_cancel_fn *cancel;
    void *log_data, *progress_data, *cancel_data;
};

/* What the mount's type and options say before anything is written. */
struct wp_place {
    bool in_memory, remote, is_volatile, no_barrier, journals_data;
    unsigned major, minor; /* of the block device; major is 0 if there is none */
};

struct wp_device {
    int stat_fd;         /* its counters in sysfs, or -1 */
    bool write_through;  /* it has no cache to flush */
    bool stacked;        /* a mapping lies between us and the counters */
    bool counts_flushes; /* only a device with request queues does */
};

struct wp_session {
    const struct wp_os *os;
    const struct wp_settings *settings;
    const struct wp_hooks *hooks;
    struct wp_report *report;
    struct wp_scratch scratch;
    struct wp_place place;
    struct wp_device device;
    int64_t start, deadline, latest;
    int64_t clock_step;              /* the smallest seen; 0 if the clock stands still */
    uint64_t room;                   /* how much more of the disk the run may take */
    uint64_t size_limit;             /* on one file */
    unsigned heats, disturbed_heats; /* each is followed by an idle spell */
    uint64_t random;
    bool cancelled;
};

/* The time; it never runs backwards, and stands still if the clock fails. */
int64_t wp_now(struct wp_session *session);
/* 0, or why the run must stop: -ECANCELED, or -ETIMEDOUT once past DEADLINE. */
int wp_must_stop(struct wp_session *session, int64_t deadline);
/* Books BYTES of the disk, or fails with -ENOSPC. */
int wp_reserve(struct wp_session *session, uint64_t bytes);
/* The same for BYTES about to be written; also fails with -ENOBUFS past --max-bytes. */
int wp_spend(struct wp_session *session, uint64_t bytes);
/* For space that is booked already, of which only a copy-on-write filesystem needs more. */
int wp_spend_in_place(struct wp_session *session, uint64_t bytes);
void wp_progress(const struct wp_session *session, const char *stage, int percent);

/* Opens a scratch file for commits with a sync METHOD (0: none), direct if the run is. */
int wp_open_for_commits(const struct wp_session *session, const char *name, int method);

#endif
