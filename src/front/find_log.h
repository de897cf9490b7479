/* Where is the log that a user means by a path? An engine may keep it on another disk than its
 * data, behind a link or a mount, and then it is that disk which counts. Needs libc alone. */
#ifndef WP_FIND_LOG_H
#define WP_FIND_LOG_H

#include "found_log.h"

/* Looks at PATH and two levels under it, and opens nothing for writing. NAMED_LOG is that of
 * --log, or 0. False if the filesystem did not answer within TIME_LIMIT. */
bool cli_find_log(const char *path, int named_log, int64_t time_limit, struct cli_found_log *found);

#endif
