/* Making the space into which a sequence commits. Neither call syncs. */
#ifndef WP_CUT_SPACE_H
#define WP_CUT_SPACE_H

#include "cut.h"

/* In the new, empty segment FD. ZEROS has a segment's size, and is aligned for a direct write. */
int cut_make_space(int fd, const struct cut_plan *plan, const char *zeros);
/* Before COMMIT is written. */
int cut_reserve_ahead(int fd, const struct cut_plan *plan, const struct cut_commit *commit);

#endif
