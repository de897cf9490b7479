/* Warnings and notes. */
#include "rows.h"

static struct wp_preference *const sync_preference =
    &record.settings.preferences[WALPROBE_CHOICE_SYNC];

/* The one remark, or how many there are. */
static void remarks(char *to)
{
    unsigned warnings = report.warnings.count;
    unsigned notes = report.notes.count;

    if (warnings + notes == 0)
        wp_format(to, OUTCOME_MAX, "none");
    else if (warnings + notes > 1)
        wp_format(to, OUTCOME_MAX, "%u warnings and %u notes", warnings, notes);
    else
        wp_format(to, OUTCOME_MAX, "%s: %s", warnings > 0 ? "warning" : "note",
                  warnings > 0 ? report.warnings.lines[0] : report.notes.lines[0]);
}

static void commits_take(double time_us)
{
    run_race(WALPROBE_CHOICE_SYNC);
    takes(WP_FDATASYNC, time_us);
}

static void let_win(int method)
{
    commits_take(100);
    takes(method, 50);
}

static void disturb_races(void)
{
    evidence->race_disturbed = evidence->race_idle_periods = 4;
}

static void refuse_directory_sync(void)
{
    evidence->directory.attempt = (struct wp_attempt){true, -EINVAL, true};
}

/* clang-format off */
static void warnings(void)
{
    ROW("an honest machine", AS_IT_IS, "none");
    ROW("every method is fake",
        evidence->mount.in_memory = true, "warning: fdatasync is fake*Probe a directory");
    ROW("another stands in", make_fake(WP_FDATASYNC), "warning: *fsync is used instead");
    ROW("a stub", (make_fake(WP_FDATASYNC), seen->stub = true), "warning: *fsync works here");
    ROW("unverified", make_unverified(WP_FDATASYNC), "warning: fdatasync is unverified*settle");
    ROW("a fake that is not the default", make_fake(WP_FSYNC), "none");
    ROW("but is pinned", make_fake(sync_preference->pinned = WP_FSYNC), "warning: the pinned");
    ROW("but won its race",
        (let_win(WP_FSYNC), run_race(WALPROBE_CHOICE_PREALLOC), make_fake(WP_FSYNC)),
        "warning: fsync won its race but is fake");
    ROW("a call fails", evidence->sync[WP_FSYNC].timed_error = -EIO, "warning: fsync fails here");
    ROW("the run hung", record.abandoned = true, "warning: the run did not finish: not reached");
    ROW("directories are refused", refuse_directory_sync(), "warning: directories cannot");
    ROW("as is any fsync", (refuse_directory_sync(), make_unsupported(WP_FSYNC)), "none");
    ROW("an unused disk gets no flushes",
        (second_disk(WP_CACHE_VOLATILE), devices[1].gets_no_flush = true), "warning: *sdb gets no");
    ROW("no barriers, over a disk with no cache",
        (mapping(), devices[0].no_barrier = true, devices[1].cache = WP_CACHE_NONE), "none");
    ROW("O_DIRECT is ignored",
        record.settings.direct = evidence->system.direct_ignored = true, "warning: O_DIRECT");
}

static void notes(void)
{
    ROW("copy-on-write", evidence->system.copy_on_write = true, "note: *copy-on-write");
    ROW("a busy disk", (disturb_races(), commits_take(100)), "note: Other programs");
    ROW("with nothing timed", disturb_races(), "none");
    ROW("quicker than half a turn of a platter",
        (devices[0].rotational = true, commits_take(1999)), "note: sda says that it rotates");
    ROW("no quicker", (devices[0].rotational = true, commits_take(2000)), "none");
    ROW("it has no platter", commits_take(100), "none");
    ROW("an open flag wins", let_win(WP_OPEN_SYNC), "note: open_sync syncs every write");
    ROW("a call does", let_win(WP_FSYNC), "none");
    ROW("a workload is named", (record.settings.workload = WP_BULK, let_win(WP_OPEN_SYNC)), "none");
    ROW("the flag is pinned", sync_preference->pinned = WP_OPEN_SYNC, "none");
}
/* clang-format on */

void test_remarks(void **state)
{
    (void)state;
    table(NULL, remarks);
    warnings();
    notes();
}
