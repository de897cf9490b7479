/* A whole run: observe, check, time, decide. */
#ifndef WP_RUN_H
#define WP_RUN_H

#include "../observe/workspace.h"

/* What a run does once it knows what is real. Returns the reason for the choices left open. */
typedef const char *wp_timing_stage(struct wp_session *session);
const char *wp_run_races(struct wp_session *session);
const char *wp_run_sweep(struct wp_session *session);

struct wp_request {
    const struct wp_os *os;
    struct wp_settings settings; /* complete */
    struct wp_hooks hooks;
    const char *directory;
    wp_timing_stage *timing;
};

/* Starts REPORT with what is known without a system call. */
void wp_run_begin(const struct wp_request *request, struct wp_report *report);
/* Fills REPORT, or fails as walprobe_run does, with a message in ERROR of WP_ERROR_MAX bytes. */
#define WP_ERROR_MAX (WP_PATH_MAX + WP_LINE_MAX)
int wp_run(const struct wp_request *request, struct wp_report *report, char *error);

#endif
