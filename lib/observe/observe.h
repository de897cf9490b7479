/* observe/: is it real? One file per question.
 *
 * Each does an experiment or reads what the kernel publishes, and writes what it saw into the
 * evidence. What cannot be found out stays unknown. What the evidence means is for decide/. */
#ifndef WP_OBSERVE_H
#define WP_OBSERVE_H

#include "workspace.h"

/* DIR is the probed directory. */
void wp_which_filesystem(struct wp_workspace *work, int dir);
void wp_which_device(struct wp_workspace *work);
void wp_how_fine_is_the_clock(struct wp_workspace *work);
/* Fails with -EINVAL and a message in ERROR, of WP_LINE_MAX bytes, if --direct cannot work. */
int wp_is_direct_honoured(struct wp_workspace *work, char *error);
/* Runs rounds with a sync METHOD until DEADLINE. If EVIDENCE is that of the second descriptor, the
 * sync goes through another descriptor than the writes. */
void wp_what_does_sync_do(struct wp_workspace *work, int method, int64_t deadline,
                          struct wp_sync_evidence *evidence);
void wp_what_does_prealloc_do(struct wp_workspace *work);

/* The device's running totals. */
struct wp_counters {
    bool valid, has_flushes;
    uint64_t sectors_written, flushes;
};
struct wp_counters wp_read_counters(const struct wp_workspace *work);
/* Adds 1 to *WROTE and *FLUSHED if the disk did. */
void wp_tally_counters(const struct wp_counters *before, const struct wp_counters *after,
                       unsigned *wrote, unsigned *flushed);
/* Does nothing for LENGTH, and tallies that. False if the counters could not be read. */
bool wp_watch_idle_disk(const struct wp_workspace *work, int64_t length, unsigned *wrote,
                        unsigned *flushed);

#endif
