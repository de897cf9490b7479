/* Following a run through its events. */
#include "record.h"
#include "../util/text.h"

enum { IDENTITY_STEP = WP_WATCHERS_STEPS, EXTRA_STEP };

void wp_progress(struct wp_record *record, const char *stage, int percent)
{
    record->stage = stage;
    record->percent = percent;
    if (record->hooks.progress != NULL)
        record->hooks.progress(record->hooks.progress_data, stage, percent);
}

static void announce_step(const struct wp_run *run, struct wp_record *record)
{
    int percent = record->percent;

    if (run->step == WP_SURVEY)
        wp_progress(record, "preparing", 0);
    else if (run->step < WP_ALL_CHECKS)
        wp_progress(record, "checking what is real", WP_MAX(percent, WP_MIN(percent + 3, 25)));
    else if (run->step == WP_RACE)
        wp_progress(record, "timing the methods", WP_MIN(percent + 20, 90));
    else if (run->step == WP_CLEAN_UP)
        wp_progress(record, "cleaning up", 100);
}

/* A run that a sandbox killed starts again, with the same record. It may have been for uname. */
static void start_record(struct wp_run *run, struct wp_record *record)
{
    int step = run->step;

    memset(&record->system, 0, sizeof record->system);
    memset(record->devices, 0, sizeof record->devices);
    record->has_devices = false;
    run->step = IDENTITY_STEP;
    if (!run->request.is_forbidden[IDENTITY_STEP])
        wp_find_identity(&record->system.identity);
    run->step = step;
    if (run->settings.log != 0 &&
        realpath(run->request.directory, record->system.followed_from) == NULL)
        record->system.followed_from[0] = '\0';
}

static void follow_work(struct wp_run *run, struct wp_record *record)
{
    if (record->hooks.cancel != NULL && !run->is_cancelled)
        run->is_cancelled = record->hooks.cancel(record->hooks.cancel_data) != 0;
    if (run->step == WP_SURVEY || record->step == 0)
        start_record(run, record);
    /* The disks are all known once the first check begins. */
    if (run->step < WP_ALL_CHECKS && !record->has_devices)
        wp_describe_devices(&run->storage, record);
    if (run->step != record->step && run->step != WP_IMITATION) {
        record->step = run->step;
        announce_step(run, record);
    }
}

/* The core would make do with a smaller file, but then the load is not the one that was asked for.
 */
static void check_room_for_load(struct wp_run *run)
{
    uint64_t needed = 4 * WP_MIN(run->settings.background, 16 * WP_MIB);

    if (run->refusal == 0 && !run->settings.no_timing &&
        needed > WP_MIN(run->room / 2, run->size_limit))
        run->refusal = wp_refuse(run->message,
                                 "--background needs a file of %s, within a quarter of the free "
                                 "space and under ulimit -f; give a lower rate",
                                 WP_SIZE(needed));
}

static void count_commit(const struct wp_run *run, struct wp_record *record,
                         const struct wp_activity *activity)
{
    for (int index = 0; run->step <= WP_SYNC_METHODS && index < run->storage.count; index++) {
        record->devices[index].commits += activity->is_counted;
        record->devices[index].writes += (activity->wrote & WP_DISK(index)) != 0;
        record->devices[index].flushes += (activity->flushed & WP_DISK(index)) != 0;
    }
}

static void leave_room_for_extra_stage(struct wp_run *run, const struct wp_hooks *hooks)
{
    enum { SHARE_OF_BYTES = 32 };

    run->deadline -= hooks->extra_time;
    run->settings.max_bytes -= run->settings.max_bytes / SHARE_OF_BYTES;
    run->settings.no_timing |= hooks->skips_races;
}

static void run_extra_stage(struct wp_run *run, struct wp_record *record)
{
    struct wp_report *report = malloc(sizeof *report);

    run->deadline += record->hooks.extra_time;
    run->settings.max_bytes = run->request.settings.max_bytes;
    run->settings.no_timing = run->request.settings.no_timing;
    if (report != NULL && wp_why_not_timed(run, WP_SYNC) == WP_NO_REASON && run->clock_step > 0) {
        wp_make_report(run, record, report);
        wp_begin(run, EXTRA_STEP);
        record->hooks.extra_stage(run, record, report);
    }
    free(report);
}

static void watch(struct wp_run *run, enum wp_event event, void *detail)
{
    struct wp_record *record = run->request.watcher_data;

    if (event == WP_WORKING) {
        follow_work(run, record);
    } else if (event == WP_READY) {
        check_room_for_load(run);
        if (record->hooks.extra_stage != NULL)
            leave_room_for_extra_stage(run, &record->hooks);
    } else if (event == WP_COMMITTED) {
        count_commit(run, record, detail);
    } else if (event == WP_RACED) {
        wp_complete_figures(run, detail, record);
    } else if (record->hooks.extra_stage != NULL) {
        run_extra_stage(run, record);
    }
}

struct wp_request wp_request_for(struct wp_record *record, const struct wp_settings *settings,
                                 const char *directory)
{
    return (struct wp_request){*settings, directory, watch, record, {false}};
}

struct wp_series *wp_point_for(struct wp_record *record, int method, uint64_t bytes)
{
    struct wp_point *point = record->points;

    while (point < record->points + record->point_count &&
           (point->method != method || (uint64_t)point->series.bytes != bytes))
        point++;
    if (point == record->points + record->point_count)
        record->point_count++;
    point->method = method;
    point->series.bytes = (double)bytes;
    return &point->series;
}
