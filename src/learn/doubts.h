/* What doubts.c sees that also explains why a trace has no log. */
#ifndef WP_LEARN_DOUBTS_H
#define WP_LEARN_DOUBTS_H

#include "late_syncs.h"

/* Calls that the trace does not see into may have synced any file. */
bool learn_shows_every_sync(const struct learn_survey *survey);

#endif
