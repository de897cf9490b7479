/* Leaving word that the writer ended before the cut. The drive then has the time to empty its
 * cache, and one that lies would pass. The word goes two ways, since either may be closed: the
 * control is synced, and a last receipt is printed. */
#ifndef WP_CUT_ENDING_H
#define WP_CUT_ENDING_H

#include "cut.h"

#include <sys/types.h>

struct cut_ending {
    const char *path; /* of the test's directory, from the root */
    uint64_t run;
    volatile uint64_t *total; /* the writer keeps its count of commits here, for the watcher */
    pid_t watcher;
    int lifeline; /* a pipe, which closes when the writer dies */
};

/* Catches the signals that end a program, and starts a process that watches for any other death.
 * Call it with no file of the test open, so that the watcher keeps no mount busy. */
int cut_watch_for_end(struct cut_ending *ending);
/* Has such a signal come? */
bool cut_is_told_to_end(void);
/* Leaves word of an end by ERROR, unless that was the cut itself. After a signal it does not
 * return. */
void cut_end(struct cut_ending *ending, int error);

#endif
