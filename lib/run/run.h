/* run/: one run, from the directory to the record.
 *
 * It makes the scratch directory, sets the limits, and calls the stages in order: observe the
 * place, check what is real, then for each choice ask decide/ for a race and have measure/ run it.
 * It is the only folder that knows them all. */
#ifndef WP_RUN_H
#define WP_RUN_H

#include "../decide/decide.h"
#include "../observe/workspace.h"

struct wp_hooks {
    walprobe_log_fn *log;
    walprobe_progress_fn *progress;
    walprobe_cancel_fn *cancel;
    void *log_data, *progress_data, *cancel_data;
};

struct wp_request;
/* What a run does once it knows what is real. REPORT is the record as judged so far. */
typedef void wp_timing_stage(const struct wp_request *request, struct wp_workspace *work,
                             struct wp_report *report);
wp_timing_stage wp_run_races;

struct wp_request {
    const struct wp_os *os;
    struct wp_settings settings; /* complete */
    struct wp_hooks hooks;
    const char *directory;
    wp_timing_stage *timing;
};

/* Starts RECORD with what is known without a system call. */
void wp_run_begin(const struct wp_request *request, struct wp_record *record);
/* Fills RECORD and judges it in REPORT, or fails as walprobe_run does, with a message in ERROR of
 * WP_ERROR_MAX bytes. */
#define WP_ERROR_MAX (WP_PATH_MAX + WP_LINE_MAX)
int wp_run(const struct wp_request *request, struct wp_record *record, struct wp_report *report,
           char *error);
/* Judges RECORD as it stands, in words too. */
void wp_conclude(const struct wp_record *record, struct wp_report *report);
void wp_progress(const struct wp_request *request, const char *stage, int percent);

/* Opens the directory to probe, and names it in SYSTEM: the one asked for, or where the named
 * engine keeps its log under that. */
int wp_open_place(const struct wp_request *request, struct wp_system *system);

/* A private directory for a run's files, inside the probed directory; see scratch.c. */
struct wp_scratch {
    const struct wp_os *os;
    int parent; /* borrowed */
    int dir, lock;
    char name[WP_NAME_MAX];
};
/* Also clears what dead runs have left. On failure there is nothing to remove. */
int wp_scratch_create(struct wp_scratch *scratch, const struct wp_os *os, int parent);
void wp_scratch_remove(struct wp_scratch *scratch);

#endif
