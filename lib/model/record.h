/* model/: the plain data that the stages hand on, and the tables of names.
 *
 * A run keeps one record. observe/ adds evidence to it and measure/ adds samples; neither takes
 * anything back. decide/ makes a report of the record as often as it is asked, and format/ writes
 * that. A record holds no pointer, so a process can judge what another had found when it hung. */
#ifndef WP_RECORD_H
#define WP_RECORD_H

#include "evidence.h"
#include "samples.h"
#include "settings.h"

/* What was written in the background. The rate is 0 if nothing was. */
struct wp_load {
    uint64_t bytes_per_s, bytes_written, byte_limit;
};

struct wp_record {
    struct wp_settings settings; /* complete */
    struct wp_platform platform;
    struct wp_evidence evidence;
    struct wp_samples samples;
    char left_because[WP_NAME_MAX]; /* why whatever was not checked or timed was left */
    bool abandoned;                 /* the run hung or was killed */
    uint64_t bytes_written;
    struct wp_load load;
    int64_t elapsed;
};

/* Were the commits of SEEN written with O_DIRECT? */
bool wp_is_direct(const struct wp_record *record, const struct wp_sync_evidence *seen);

#endif
