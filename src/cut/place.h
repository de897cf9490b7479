/* Finding the test that cut-write left, and removing it. */
#ifndef WP_CUT_PLACE_H
#define WP_CUT_PLACE_H

#include "cut.h"

struct cut_place {
    const char *asked;
    char path[WP_PATH_MAX]; /* of the parent: the directory asked for, or that of a log in it */
    int parent, dir;        /* DIR is the test's own directory; each is -1 if it is not there */
    bool has_files;         /* any that cut-write makes */
    struct cut_plan plan;   /* as stored there */
};

/* To find no test is no failure. Fails with -EWOULDBLOCK while its writer is at work. Whatever the
 * result, the caller ends with cut_leave_place. */
int cut_find_test(struct cut_place *place, const char *asked);
/* Moves PLACE to the parent that has that IDENTITY. False if there is none. */
bool cut_find_by_identity(struct cut_place *place, uint64_t identity);
/* Any file that cut-write did not make stays, and so then does the directory. */
int cut_remove_test(struct cut_place *place);
void cut_leave_place(struct cut_place *place);

#endif
