/* Where is the log that a user means by a path? An engine may keep it on another disk than its
 * data, behind a link or a mount, and then it is that disk which counts. Needs libc alone. */
#ifndef WP_FIND_LOG_H
#define WP_FIND_LOG_H

#include "../../lib/model/whole_report.h"

struct cli_found_log {
    struct wp_log_search search;
    int log;                     /* whose files were recognised, as --log has it; or 0 */
    char directory[WP_PATH_MAX]; /* to probe in place of the path; or empty */
    char aside[WP_PATH_MAX];     /* to work in, if a new directory there would disturb; or empty */
    char followed_from[WP_PATH_MAX]; /* the data directory, if that is another */
    bool is_unknown_file;            /* the path is a file of no engine that we know */
    bool lacks_binary_log;           /* the directory is MySQL's, and has no index of one */
};

/* Looks at PATH and two levels under it, and opens nothing for writing. NAMED_LOG is that of
 * --log, or 0. False if the filesystem did not answer within TIME_LIMIT. */
bool cli_find_log(const char *path, int named_log, int64_t time_limit, struct cli_found_log *found);

#endif
