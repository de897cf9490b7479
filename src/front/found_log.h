/* What a search for a log has found, and where its paths lead through links and mounts. */
#ifndef WP_FOUND_LOG_H
#define WP_FOUND_LOG_H

#include "../../lib/model/whole_report.h"

#include <sys/types.h>

struct cli_found_log {
    struct wp_log_search search;
    int log;                     /* whose files were recognised, as --log has it; or 0 */
    char directory[WP_PATH_MAX]; /* to probe in place of the path; or empty */
    char aside[WP_PATH_MAX];     /* to work in, if a new directory there would disturb; or empty */
    char followed_from[WP_PATH_MAX]; /* the data directory, if that is another */
    bool is_unknown_file;            /* the path is a file of no engine that we know */
    bool lacks_binary_log;           /* the directory is MySQL's, and has no index of one */
};

/* PATH without its links, or its directory if it is a file, in TO of WP_PATH_MAX bytes. What
 * cannot be resolved stays as it is, for the probe to say why. */
void cli_resolve_to_directory(char *to, const char *path);
bool cli_is_on_device(const char *path, dev_t device);
/* If the log's file at PATH is on another filesystem than FOUND's directory, FOUND says where. */
void cli_note_if_moved(const char *path, struct cli_found_log *found);
/* The same for each file in that directory which matches PATTERN: it may be a link or a mount. */
void cli_look_for_moved_file(const char *pattern, struct cli_found_log *found);

#endif
