#include "run.h"
#include "../format/formats.h"
#include "../measure/measure.h"

void wp_progress(const struct wp_request *request, const char *stage, int percent)
{
    if (request->hooks.progress != NULL)
        request->hooks.progress(request->hooks.progress_data, stage, percent);
}

/* The moment at which SHARE of the remaining time is gone. */
static int64_t after_share(struct wp_workspace *work, double share)
{
    int64_t now = wp_now(work);

    return now + (int64_t)(share * (double)(work->deadline - now));
}

static void check_sync(struct wp_workspace *work, int method, struct wp_sync_evidence *evidence)
{
    if (!evidence->attempt.finished &&
        work->os->platform.has[wp_method(WALPROBE_CHOICE_SYNC, method)->needs])
        wp_what_does_sync_do(work, method, after_share(work, 1.0 / 3), evidence);
}

/* Everything rests on the default, so it gets its turn before time can run out. The preallocation
 * calls cost next to nothing. */
static void check_all(const struct wp_request *request, struct wp_workspace *work)
{
    struct wp_evidence *evidence = work->evidence;
    int default_method = work->settings->preferences[WALPROBE_CHOICE_SYNC].default_method;

    wp_progress(request, "checking what is real", 0);
    if (evidence->stack.has_unnamed)
        wp_which_disks_move(work);
    wp_is_writing_limited(work);
    check_sync(work, default_method, &evidence->sync[default_method]);
    wp_what_does_prealloc_do(work);
    for (int method = 1; method <= WP_SYNC_METHODS; method++) {
        wp_progress(request, "checking what is real", 20 * method / WP_SYNC_METHODS);
        check_sync(work, method, &evidence->sync[method]);
    }
    wp_what_does_directory_sync_do(work);
    evidence->second_descriptor.second_descriptor = true;
    if (work->settings->effort == WP_THOROUGH && !work->settings->direct)
        check_sync(work, wp_full_sync_method(&work->os->platform), &evidence->second_descriptor);
    wp_remove_files(work);
}

/* A sync method must be checked with each write method that RACE times it with. */
static void check_other_writes(struct wp_workspace *work, const struct wp_race *race)
{
    for (int method = 1; method <= WP_MAX_ENTRANTS; method++) {
        const int *methods = race->setups[method].methods;
        struct wp_sync_evidence *seen = &work->evidence->other_write[methods[WALPROBE_CHOICE_SYNC]];

        seen->other_write = true;
        if (race->entered[method] &&
            (methods[WALPROBE_CHOICE_WRITE] == WALPROBE_WRITE_DIRECT) != work->settings->direct)
            check_sync(work, methods[WALPROBE_CHOICE_SYNC], seen);
    }
}

static bool plan_race(struct wp_workspace *work, const struct wp_report *report, int choice)
{
    struct wp_race race;
    bool wanted = choice == WP_COMBINED ? wp_plan_combinations(work->record, report, &race)
                                        : wp_plan_race(work->record, report, choice, &race);

    work->record->samples.races[choice] = wanted ? race : (struct wp_race){0};
    return wanted;
}

void wp_run_races(const struct wp_request *request, struct wp_workspace *work,
                  struct wp_report *report)
{
    static const struct {
        int choice, percent;
        const char *stage;
        double share; /* of the time that is left */
        void (*run)(struct wp_workspace *work, struct wp_race *race, int64_t deadline);
    } races[] = {
        {WALPROBE_CHOICE_SYNC, 25, "timing sync methods", 0.8, wp_race_commits},
        {WALPROBE_CHOICE_PREALLOC, 55, "timing preallocation", 0.9, wp_race_commits},
        {WALPROBE_CHOICE_WRITE, 65, "timing direct writes", 0.9, wp_race_commits},
        {WALPROBE_CHOICE_TREE_SYNC, 75, "timing file trees", 0.95, wp_race_trees},
        {WP_COMBINED, 80, "timing combinations", 0.95, wp_race_commits},
    };

    for (size_t i = 0; i < WP_COUNT(races); i++) {
        struct wp_race *race = &work->record->samples.races[races[i].choice];

        if (!plan_race(work, report, races[i].choice))
            continue;
        wp_progress(request, races[i].stage, races[i].percent);
        check_other_writes(work, race);
        wp_decide(work->record, report);
        if (!plan_race(work, report, races[i].choice))
            continue;
        races[i].run(work, race, after_share(work, races[i].share));
        race->finished = true;
        wp_decide(work->record, report);
    }
}

/* A run takes at most half of the free space, and stays under the file size limit. */
static int set_limits(struct wp_workspace *work, int dir)
{
    const struct wp_os *os = work->os;
    const uint64_t least_free = 2 * WP_MIB;
    struct wp_volume volume;

    if (os->size_limit(os, &work->size_limit) < 0)
        work->size_limit = UINT64_MAX;
    work->room = UINT64_MAX;
    if (os->volume(os, dir, &volume) < 0 || volume.total == 0)
        return 0;
    work->block_size = volume.block_size;
    work->room = volume.avail / 2;
    return volume.avail < least_free ? -ENOSPC : 0;
}

/* What the caller said after naming the log stays as it is. */
static void fit_log_to_disk(struct wp_workspace *work)
{
    const struct wp_settings *settings = work->settings;
    const struct wp_preference *write = &settings->preferences[WALPROBE_CHOICE_WRITE];
    unsigned block = work->evidence->mount.physical_block;
    bool follows = settings->log != 0 && wp_log(settings->log)->follows_disk;
    bool fits = block > 0 && block <= settings->align;

    work->log_alignment = follows && fits && settings->aligned_by_log ? block : settings->align;
    work->evidence->engine_buffers =
        follows && !fits && write->listed_by_log && write->pinned == 0 && write->offered[1] != 0;
}

/* Where O_DIRECT does not work, a host that offers buffered writes too falls back on those. */
static int check_direct(struct wp_workspace *work, char *error)
{
    struct wp_settings *settings = &work->record->settings;
    struct wp_preference *write = &settings->preferences[WALPROBE_CHOICE_WRITE];
    bool has_choice = write->pinned == 0 && write->offered[1] != 0;
    int result = settings->direct || has_choice ? wp_is_direct_honoured(work, error) : 0;

    work->evidence->system.direct_ignored |= has_choice && result < 0;
    if (has_choice && (work->evidence->system.direct_ignored || work->evidence->engine_buffers)) {
        write->default_method = WALPROBE_WRITE_BUFFERED;
        settings->direct = false;
    }
    return has_choice ? 0 : result;
}

static int check_room_for_load(const struct wp_workspace *work, char *error)
{
    const struct wp_settings *settings = work->settings;
    uint64_t needed = wp_background_size(settings);

    if (settings->background == 0 || settings->no_timing ||
        needed <= WP_MIN(work->room / 2, work->size_limit))
        return 0;
    return wp_refuse(
        error,
        "--background needs a file of %s, within a quarter of the free space and under "
        "ulimit -f; give a lower rate",
        WP_SIZE(needed));
}

/* Fails only for options that cannot work here; any other obstacle goes in the record. */
static int probe_directory(const struct wp_request *request, struct wp_workspace *work, int dir,
                           struct wp_report *report, char *error)
{
    struct wp_scratch scratch = {.dir = -1};
    int result;

    wp_which_filesystem(work, dir);
    fit_log_to_disk(work);
    wp_how_fine_is_the_clock(work);
    wp_progress(request, "preparing", 0);
    result = wp_scratch_create(&scratch, work->os, dir);
    work->dir = scratch.dir;
    if (result == 0)
        result = WP_SET(work->path, "%s/%s", work->evidence->system.directory, scratch.name)
                     ? set_limits(work, dir)
                     : -ENAMETOOLONG;
    if (result < 0) {
        WP_SET(work->record->left_because, "%s", wp_error_text(result));
        result = 0;
    } else if ((result = check_room_for_load(work, error)) == 0 &&
               (result = check_direct(work, error)) == 0) {
        check_all(request, work);
        wp_decide(work->record, report);
        if (wp_why_not_time(work->record, report) == WP_NO_REASON)
            request->timing(request, work, report);
    }
    wp_progress(request, "cleaning up", 100);
    wp_remove_files(work);
    if (scratch.dir >= 0)
        wp_scratch_remove(&scratch);
    return result;
}

void wp_conclude(const struct wp_record *record, struct wp_report *report)
{
    wp_decide(record, report);
    wp_explain(record, report);
}

void wp_run_begin(const struct wp_request *request, struct wp_record *record)
{
    memset(record, 0, sizeof *record);
    record->settings = request->settings;
    record->platform = request->os->platform;
    WP_SET(record->evidence.system.directory, "%s", request->directory);
}

int wp_run(const struct wp_request *request, struct wp_record *record, struct wp_report *report,
           char *error)
{
    static const struct wp_stopping_rules rules = {wp_wants_round, wp_needs_sample, wp_has_winner};
    const struct wp_os *os = request->os;
    struct wp_workspace work = {os,
                                &rules,
                                &record->settings,
                                record,
                                &record->evidence,
                                request->hooks.cancel,
                                request->hooks.cancel_data,
                                .random = request->settings.seed};
    int64_t start = wp_now(&work);
    int result = 0;
    int dir;

    wp_run_begin(request, record);
    (void)os->identity(os, &record->evidence.system.identity);
    work.deadline = start + (int64_t)request->settings.max_time;
    dir = wp_open_place(request, &record->evidence.system);
    if (dir == -ENOENT || dir == -ENOTDIR || dir == -ELOOP || dir == -ENAMETOOLONG) {
        wp_format(error, WP_ERROR_MAX, "cannot probe '%.4000s': %s",
                  record->evidence.system.directory, wp_error_text(dir));
        return dir;
    }
    if (dir < 0)
        WP_SET(record->left_because, "%s", wp_error_text(dir));
    else
        result = probe_directory(request, &work, dir, report, error);
    wp_end_survey(&work.survey);
    wp_close(os, &dir);
    record->elapsed = wp_now(&work) - start;
    wp_conclude(record, report);
    if (work.cancelled)
        wp_format(error, WP_ERROR_MAX, "cancelled");
    return work.cancelled ? -ECANCELED : result;
}
