/* The two files that a real cut needs beside the log. One holds the plan. The other, the control,
 * is told of each commit before it is made, and is never synced. If it knows of the last one
 * afterwards, then the system has had the time to write everything out. */
#ifndef WP_CUT_CONTROL_H
#define WP_CUT_CONTROL_H

#include "cut.h"

struct cut_control {
    int lock; /* of the plan file, held while the writer runs */
    int fd;
};

/* Makes both in the new directory DIR, and syncs its name. Whatever the result, the caller ends
 * with cut_close_control. */
int cut_make_control(int dir, const struct cut_plan *plan, struct cut_control *control);
int cut_tell_control(const struct cut_control *control, uint64_t run, uint64_t total);
void cut_close_control(struct cut_control *control);
/* Does the control in DIR know of commit TOTAL of that RUN? If so, this syncs it, and is true if
 * the disk took that. No cut can then pass until the writer goes on. */
bool cut_sync_control(int dir, uint64_t run, uint64_t total);

#endif
