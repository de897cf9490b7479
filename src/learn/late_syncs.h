/* Does a log's sync come too late for its commits, or cover too little of them? */
#ifndef WP_LEARN_LATE_SYNCS_H
#define WP_LEARN_LATE_SYNCS_H

#include "learn.h"

enum {
    /* A trace may end between a commit's writes and its sync, but few commits have so many. */
    LEARN_LEAST_UNSYNCED_WRITES = 32,
    /* A transaction that ends in a checkpoint syncs its log several times. */
    LEARN_MOST_SYNCS_PER_TRANSACTION = 4
};

bool learn_ends_unsynced(const struct learn_log *log);
bool learn_answers_early(const struct learn_log *log);
/* In TO, of WP_LINE_MAX bytes. */
const char *learn_describe_early_answers(char *to, const struct learn_log *log);
/* Says the gravest doubt, if there is any. */
void learn_warn_of_late_syncs(const struct learn_logs *logs, const struct learn_log *log);

#endif
