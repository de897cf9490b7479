/* Is it real? One file per question; each writes its answer into the session or its report. */
#ifndef WP_CHECK_H
#define WP_CHECK_H

#include "workspace.h"

/* DIR is the probed directory. What cannot be found out stays unknown. */
void wp_which_filesystem(struct wp_session *session, int dir);
void wp_which_device(struct wp_session *session);
void wp_how_fine_is_the_clock(struct wp_session *session);
/* Sets the limits on bytes; fails with -ENOSPC if the disk has too little to spare. */
int wp_how_much_room(struct wp_session *session, int dir);

/* The device's running totals. */
struct wp_counters {
    bool valid, has_flushes;
    uint64_t sectors_written, flushes;
};
struct wp_counters wp_read_counters(const struct wp_session *session);

/* Does nothing for LENGTH. False if the counters could not be read; else adds 1 to *WROTE and
 * *FLUSHED if the disk did. */
bool wp_watch_idle_disk(const struct wp_session *session, int64_t length, unsigned *wrote,
                        unsigned *flushed);
/* Marks the report's disk busy if it worked in DISTURBED of some idle SPELLS. */
void wp_note_idle_spells(struct wp_session *session, unsigned spells, unsigned disturbed);
void wp_tally_counters(const struct wp_counters *before, const struct wp_counters *after,
                       unsigned *wrote, unsigned *flushed);

/* What was seen over some rounds, each a commit followed by an unsynced control. */
struct wp_sync_evidence {
    unsigned rounds;
    bool call_failed; /* the error came from the method's own call */
    bool data_lost;   /* a commit did not read back */
    bool stub;        /* the call succeeds on a pipe, or the open flag has vanished */
    bool full_sync;   /* O_DSYNC came back as O_SYNC */
    bool charging;    /* the kernel charges this thread for dirtying a page */
    unsigned charge_rounds, charge_cleaned, charge_controls; /* a control: unsynced, stayed dirty */
    unsigned cache_rounds, cache_cleaned, cache_controls;
    unsigned device_rounds, device_wrote, idle_wrote;
    unsigned flush_rounds, flushed, idle_flushed;
    unsigned idle_rounds; /* controls that lasted as long as their commit */
};

/* Gathers evidence for a sync METHOD until DEADLINE. With SECOND_DESCRIPTOR, the sync goes through
 * another descriptor than the writes. */
int wp_what_does_sync_do(struct wp_session *session, int method, bool second_descriptor,
                         int64_t deadline, struct wp_sync_evidence *evidence);
/* Have enough commits flushed, and enough controls not, to rule out other programs' flushes? */
bool wp_flush_is_ours(const struct wp_sync_evidence *evidence);

void wp_is_sync_real(struct wp_session *session, int method, bool second_descriptor,
                     int64_t deadline, struct wp_verdict *verdict);
void wp_is_prealloc_real(struct wp_session *session, enum wp_subject subject);
/* Fails with -EINVAL and a message in ERROR, of WP_LINE_MAX bytes, if --direct cannot work. */
int wp_is_direct_honoured(struct wp_session *session, char *error);

/* The verdict on a method whose own call (REFUSABLE) or whose test failed with ERROR. */
void wp_verdict_from_error(struct wp_verdict *verdict, int error, bool refusable);

#endif
