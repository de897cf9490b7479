/* Finds out the conditions of a run, which compare needs in order to weigh its figures. */
#ifndef WP_LATENCY_CONDITIONS_H
#define WP_LATENCY_CONDITIONS_H

#include "../reports.h"

/* The stored words, by enum wp_processors and enum wp_direct_path. Each list ends with NULL. */
extern const char *const wp_processors_words[], *const wp_direct_path_words[];

/* Clock ticks of processor time so far. ALL is 0 if the system does not tell. */
struct wp_processor_times {
    double all;    /* idle or not */
    double others; /* taken by other programs' own code, or by the host of a virtual machine */
};

/* Our children count as others until they have been waited for. */
struct wp_processor_times wp_read_processor_times(void);
/* How the processors have been since START. */
enum wp_processors wp_judge_processors(struct wp_processor_times start);

/* Did REPORT's run choose or race direct writes? */
bool wp_writes_directly(const struct wp_report *report);
/* Tries a direct write to a nameless file in the directory DIR, if REPORT's run makes any. */
enum wp_direct_path wp_find_direct_path(int dir, const struct wp_report *report);
void wp_warn_of_direct_path(struct wp_report *report);

#endif
