/* report/: from a run of the core to a report.
 *
 * watcher.c follows the run through its events, and keeps in a record what only a report needs.
 * devices.c and cgroups.c describe the place for it, and figures.c times what the race had no need
 * to. report.c then makes the report: causes.c has the words for a verdict and its cure, choices.c
 * those for a choice, timings.c the figures, and remarks.c the warnings and notes. None of them has
 * a rule on what is real or on who wins. */
#ifndef WP_RECORD_H
#define WP_RECORD_H

#include "../../probes/run.h"
#include "../model/whole_report.h"

struct wp_record;
/* Commits of a caller's own, after the races. REPORT is the run as judged so far. */
typedef void wp_extra_stage(struct wp_run *run, struct wp_record *record,
                            const struct wp_report *report);

struct wp_hooks {
    walprobe_log_fn *log;
    walprobe_progress_fn *progress;
    walprobe_cancel_fn *cancel;
    void *log_data, *progress_data, *cancel_data;
    wp_extra_stage *extra_stage;
    int64_t extra_time; /* of the run's limit, that is kept for it */
    bool skips_races;
};

/* Like the run, it holds no memory of its own, so another process can share it. Start it zeroed,
 * but for its hooks. */
struct wp_record {
    struct wp_hooks hooks;
    int step;
    const char *volatile stage; /* a static name */
    volatile int percent;
    struct wp_system system; /* as far as the watcher finds it */
    bool has_devices;
    /* By their place among the run's disks, and then one for memory under a loop device. */
    struct wp_device_line devices[WP_MAX_DISKS + 1];
    int memory_under;
    char ends_at[WP_NAME_MAX], zeroing_limit[WP_NAME_MAX];
    unsigned race_rests, race_disturbed; /* those in which a disk worked all the same */
    /* What the extra stage adds. */
    unsigned point_count;
    struct wp_point {
        int method;
        struct wp_series series;
    } points[WP_MAX_TIMINGS];
    int extra_error;
};

/* A request whose run keeps RECORD. SETTINGS are complete. */
struct wp_request wp_request_for(struct wp_record *record, const struct wp_settings *settings,
                                 const char *directory);
void wp_progress(struct wp_record *record, const char *stage, int percent);
/* Finds or starts a point of a sweep, with a sync METHOD. */
struct wp_series *wp_point_for(struct wp_record *record, int method, uint64_t bytes);
/* Judges the run as it stands. */
void wp_make_report(const struct wp_run *run, const struct wp_record *record,
                    struct wp_report *report);

/* The parts of those. */
void wp_find_identity(struct wp_identity *identity);
void wp_describe_devices(const struct wp_storage *storage, struct wp_record *record);
void wp_find_io_limit(const struct wp_storage *storage, char *to);
/* Adds the devices to REPORT, each followed by those under it. */
void wp_list_devices(const struct wp_run *run, const struct wp_record *record, wp_disk_set at_fault,
                     struct wp_report *report);
/* The number of the entrant whose timings stand for METHOD of CHOICE, or -1. It has the chosen
 * methods for the choices before that one, in the order sync, preallocation, writing; and the
 * defaults for those after. */
int wp_entrant_for(const struct wp_run *run, int choice, int method);
void wp_complete_figures(struct wp_run *run, struct wp_race *race, struct wp_record *record);
void wp_add_timings(const struct wp_run *run, const struct wp_record *record,
                    struct wp_report *report);
/* The disk that the verdict on CHECK speaks of, or -1. */
int wp_disk_to_blame(const struct wp_run *run, int check);
void wp_explain_verdict(const struct wp_run *run, const struct wp_record *record, int check,
                        struct wp_verdict *verdict);
/* The words for WP_FAST_COMMIT. */
const char *wp_fast_commit_words(void);
void wp_explain_choice(const struct wp_run *run, const struct wp_record *record, int choice,
                       struct wp_report *report);
void wp_add_remarks(const struct wp_run *run, const struct wp_record *record,
                    struct wp_report *report);

#endif
