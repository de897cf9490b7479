/* observe/: is it real? One file per question.
 *
 * Each does an experiment or reads what the kernel publishes, and writes what it saw into the
 * evidence. What cannot be found out stays unknown. What the evidence means is for decide/. */
#ifndef WP_OBSERVE_H
#define WP_OBSERVE_H

#include "workspace.h"

/* How often a commit whose sync was interrupted gives way to a new one. */
enum { WP_MOST_INTERRUPTED = 50 };

/* DIR is the probed directory. It goes on to the devices that the filesystem names, and leaves the
 * workspace's survey to be ended. */
void wp_which_filesystem(struct wp_workspace *work, int dir);
void wp_which_disks_move(struct wp_workspace *work);
void wp_is_writing_limited(struct wp_workspace *work);
void wp_how_fine_is_the_clock(struct wp_workspace *work);
/* Fails with -EINVAL and a message in ERROR, of WP_LINE_MAX bytes, if --direct cannot work. */
int wp_is_direct_honoured(struct wp_workspace *work, char *error);
/* Runs rounds with a sync METHOD until DEADLINE, in the way that EVIDENCE asks. */
void wp_what_does_sync_do(struct wp_workspace *work, int method, int64_t deadline,
                          struct wp_sync_evidence *evidence);
void wp_what_does_prealloc_do(struct wp_workspace *work);
void wp_what_does_directory_sync_do(struct wp_workspace *work);

void wp_read_counters(const struct wp_workspace *work, struct wp_counters *counters);
struct wp_activity wp_activity_since(const struct wp_workspace *work,
                                     const struct wp_counters *before);
/* Does nothing for LENGTH. */
struct wp_activity wp_watch_idle_disks(const struct wp_workspace *work, int64_t length);

/* The rest is shared among the files of this folder. */

int64_t wp_idle_length(const struct wp_workspace *work, unsigned round, int64_t commit);

/* The files with which commits of a sync method are imitated; see whose_work_is_it.c. */
struct wp_imitator {
    struct wp_workspace *work;
    int method;
    int file, clean, in_memory; /* -1 until the first imitation */
    uint64_t end;               /* of FILE */
};
/* Imitates a commit of that KIND. If that fails, the activity is not counted. */
struct wp_activity wp_imitate_commit(struct wp_imitator *imitator, enum wp_write_kind kind,
                                     const char *data, size_t size);
void wp_close_imitator(struct wp_imitator *imitator);

#endif
