/* What doubts.c sees that also explains why a trace has no log. */
#ifndef WP_LEARN_DOUBTS_H
#define WP_LEARN_DOUBTS_H

#include "learn.h"

/* A trace may end between a commit's writes and its sync, but few commits have so many. */
enum { LEARN_LEAST_UNSYNCED_WRITES = 32 };

/* Calls that the trace does not see into may have synced any file. */
bool learn_shows_every_sync(const struct learn_survey *survey);
bool learn_answers_early(const struct learn_log *log);
/* In TO, of WP_LINE_MAX bytes. */
const char *learn_describe_early_answers(char *to, const struct learn_log *log);

#endif
