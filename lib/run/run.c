#include "run.h"
#include "../observe/observe.h"
#include "../decide/policy.h"
#include "../method/method.h"
#include "../measure/measure.h"

/* The moment at which SHARE of the remaining time is gone. */
static int64_t after_share(struct wp_session *session, double share)
{
    int64_t now = wp_now(session);

    return now + (int64_t)(share * (double)(session->deadline - now));
}

static void check_subject(struct wp_session *session, enum wp_subject subject)
{
    const struct wp_method *method = wp_subject_method(subject);
    struct wp_verdict *verdict = &session->report->verdicts[subject];

    if (verdict->value != 0)
        return;
    if (method->choice == WALPROBE_CHOICE_SYNC)
        wp_is_sync_real(session, method->value, false, after_share(session, 1.0 / 3), verdict);
    else
        wp_is_prealloc_real(session, subject);
}

static void check_all(struct wp_session *session)
{
    int fallback = session->settings->wishes[WALPROBE_CHOICE_SYNC].fallback;
    /* Everything rests on the default, so it gets its turn before time can run out. The
     * preallocation calls cost next to nothing. */
    const enum wp_subject first[] = {wp_method(WALPROBE_CHOICE_SYNC, fallback)->subject,
                                     WP_POSIX_FALLOCATE, WP_FALLOCATE_ZEROES};

    for (size_t i = 0; i < WP_COUNT(first) + WP_SUBJECTS; i++) {
        wp_progress(session, "checking what is real", 2 * (int)i);
        check_subject(session,
                      i < WP_COUNT(first) ? first[i] : (enum wp_subject)(i - WP_COUNT(first)));
    }
    if (session->settings->effort == WP_THOROUGH && !session->settings->direct)
        wp_is_sync_real(session, wp_full_sync_method(session->os), true,
                        after_share(session, 1.0 / 3), &session->report->second_descriptor);
    wp_scratch_empty(&session->scratch);
}

const char *wp_run_races(struct wp_session *session)
{
    static const struct {
        int choice;
        const char *stage;
        int percent;
        double share;
        void (*run)(struct wp_session *session, struct wp_race *race, int64_t deadline);
    } races[] = {
        {WALPROBE_CHOICE_SYNC, "timing sync methods", 25, 0.8, wp_race_commits},
        {WALPROBE_CHOICE_PREALLOC, "timing preallocation", 65, 0.9, wp_race_commits},
        {WALPROBE_CHOICE_TREE_SYNC, "timing file trees", 80, 0.95, wp_race_trees},
    };
    struct wp_report *report = session->report;
    struct wp_race race;

    for (size_t i = 0; i < WP_COUNT(races) && wp_may_measure(report); i++) {
        if (!wp_enter_race(report, &session->os->traits, races[i].choice, &race))
            continue;
        wp_progress(session, races[i].stage, races[i].percent);
        races[i].run(session, &race, after_share(session, races[i].share));
        wp_audit(report, race.failed_sync, race.obstacle);
        wp_choose_by_race(report, &race);
    }
    return "";
}

/* Returns the reason for the choices that it leaves open. */
static const char *measure(struct wp_session *session, wp_timing_stage *timing)
{
    struct wp_report *report = session->report;

    check_all(session);
    if (!wp_may_measure(report))
        return "";
    wp_choose_extend(report);
    if (session->settings->no_timing)
        return "not timed, as asked";
    if (report->system.direct_ignored)
        return "not timed, since O_DIRECT is ignored";
    if (session->clock_step == 0)
        return wp_error_text(-ERANGE);
    return timing(session);
}

/* Returns 0 with the reason for what is left open in *WHY, or fails with a message in ERROR. */
static int probe_directory(struct wp_session *session, int dir, wp_timing_stage *timing,
                           const char **why, char *error)
{
    int result;

    wp_which_filesystem(session, dir);
    wp_which_device(session);
    wp_how_fine_is_the_clock(session);
    wp_progress(session, "preparing", 0);
    wp_scratch_clear_stale(session->os, dir);
    result = wp_how_much_room(session, dir);
    if (result == 0)
        result = wp_scratch_create(&session->scratch, session->os, dir,
                                   session->report->system.directory);
    if (result < 0) {
        *why = wp_error_text(result);
        return 0;
    }
    if (session->settings->direct)
        result = wp_is_direct_honoured(session, error);
    if (result == 0)
        *why = measure(session, timing);
    wp_progress(session, "cleaning up", 100);
    wp_scratch_remove(&session->scratch);
    return result;
}

void wp_run_begin(const struct wp_request *request, struct wp_report *report)
{
    const struct wp_os *os = request->os;

    wp_report_init(report, &request->settings);
    WP_SET(report->system.directory, "%s", request->directory);
    for (enum wp_subject subject = 0; subject < WP_SUBJECTS; subject++)
        if (!wp_method_exists(&os->traits, wp_subject_method(subject)))
            wp_verdict_set(&report->verdicts[subject], WALPROBE_VERDICT_UNSUPPORTED,
                           "this system does not have it");
}

int wp_run(const struct wp_request *request, struct wp_report *report, char *error)
{
    const struct wp_os *os = request->os;
    struct wp_session session = {.os = os,
                                 .settings = &request->settings,
                                 .hooks = &request->hooks,
                                 .report = report,
                                 .device.stat_fd = -1,
                                 .random = request->settings.seed};
    char resolved[WP_PATH_MAX];
    const char *why = "";
    int64_t milliseconds;
    int result = 0;
    int dir;

    wp_run_begin(request, report);
    (void)os->identity(os, &report->system.identity);
    session.start = wp_now(&session);
    session.deadline = session.start + request->settings.max_time;
    dir = os->open_path(os, request->directory, O_RDONLY | O_DIRECTORY);
    if (dir == -ENOENT || dir == -ENOTDIR || dir == -ELOOP || dir == -ENAMETOOLONG) {
        wp_format(error, WP_ERROR_MAX, "cannot probe '%.4000s': %s", request->directory,
                  wp_error_text(dir));
        return dir;
    }
    if (os->real_path(os, request->directory, resolved) == 0)
        WP_SET(report->system.directory, "%s", resolved);
    if (dir < 0)
        why = wp_error_text(dir);
    else
        result = probe_directory(&session, dir, request->timing, &why, error);
    wp_close(os, &session.device.stat_fd);
    wp_close(os, &dir);
    if (session.cancelled) {
        wp_format(error, WP_ERROR_MAX, "cancelled");
        return -ECANCELED;
    }
    wp_conclude(report, why);
    milliseconds = (wp_now(&session) - session.start) / WP_MILLISECOND;
    report->elapsed_s = (double)milliseconds / 1e3;
    return result;
}
