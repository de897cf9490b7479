/* Warnings and notes. */
#include "../probes/rows.h"

/* The one remark, or how many there are. */
static void remarks(char *to)
{
    unsigned warnings = report->warnings.count;
    unsigned notes = report->notes.count;

    if (warnings + notes == 0)
        wp_format(to, OUTCOME_MAX, "none");
    else if (warnings + notes > 1)
        wp_format(to, OUTCOME_MAX, "%u warnings and %u notes", warnings, notes);
    else
        wp_format(to, OUTCOME_MAX, "%s: %s", warnings > 0 ? "warning" : "note",
                  warnings > 0 ? report->warnings.lines[0] : report->notes.lines[0]);
}

static void commits_take(double time_us)
{
    takes(WP_FDATASYNC, time_us);
}

static void let_win(int method)
{
    commits_take(100);
    takes(method, 50);
}

static int pin(int method)
{
    return run->settings.preferences[WP_SYNC].pinned = method;
}

static void rotate(void)
{
    set("sda", "queue/rotational", "1");
}

static void disturb_races(void)
{
    record->race_disturbed = record->race_rests = 4;
}

/* clang-format off */
static void warnings(void **state)
{
    (void)state;
    table(NULL, remarks);
    ROW("an honest machine", AS_IT_IS, "none");
    ROW("every method is fake",
        mount_as("tmpfs"), "warning: fdatasync is fake*Probe a directory");
    ROW("another stands in", make_fake(WP_FDATASYNC), "warning: *fsync is used instead");
    ROW("a stub", (make_unverified(WP_FDATASYNC), hide_flush(WP_FDATASYNC), seen->is_stub = true), "warning: *fsync works here");
    ROW("unverified", make_unverified(WP_FDATASYNC), "warning: fdatasync is unverified*settle");
    ROW("a fake that is not the default", make_fake(WP_OPEN_SYNC), "none");
    ROW("but is pinned", make_fake(pin(WP_OPEN_SYNC)), "warning: the pinned");
    ROW("but won its race",
        (let_win(WP_OPEN_SYNC), make_fake(WP_OPEN_SYNC)),
        "warning: open_sync won its race but is fake");
    ROW("a call fails", make_fail(WP_OPEN_SYNC), "warning: open_sync fails here");
    ROW("the run hung", run->obstacle = -WP_EHUNG, "warning: the run did not finish: the filesystem did not");
    ROW("directories are refused", make_unsupported(WP_DIRECTORY_SYNC), "warning: directories cannot");
    ROW("as is any fsync", (make_unsupported(WP_DIRECTORY_SYNC), make_unsupported(WP_FSYNC)), "none");
    ROW("an unused disk gets no flushes",
        (second_disk(), told_write_through("sdb")), "warning: *sdb gets no");
    ROW("no barriers, over a disk with no cache",
        (mapping(), mount_with("nobarrier"), no_cache("sda")), "none");
    ROW("fast_commit is named once",
        sim_put("/proc/fs/ext4/sda/fc_info", "fc stats:\n7 commits"), "warning: *tune2fs");
    ROW("fast_commit is named beside a fake, and none stands in",
        (sim_put("/proc/fs/ext4/sda/fc_info", "fc stats:\n7 commits"), make_fake(WP_FDATASYNC)),
        "2 warnings");
    ROW("no method stands in for one that misses a flush now and then",
        commits(1, FIRST, NO_DISK), "warning: fdatasync is fake*It stays the default");
    ROW("a soft mount", mount_with("softerr"), "warning: *Mount it hard");
    ROW("O_DIRECT is ignored",
        run->settings.direct = run->direct_ignored = true, "warning: O_DIRECT");
}

static void notes(void **state)
{
    (void)state;
    table(NULL, remarks);
    ROW("a directory's sync was not seen to work", make_unverified(WP_FSYNC), "note: The sync of a directory");
    ROW("copy-on-write", mount_as("bcachefs"), "note: *copy-on-write");
    ROW("a busy disk", (disturb_races(), commits_take(100)), "note: Other programs");
    ROW("with nothing timed", disturb_races(), "none");
    ROW("quicker than half a turn of a platter",
        (rotate(), commits_take(1999)), "note: sda says that it rotates");
    ROW("no quicker", (rotate(), commits_take(2000)), "none");
    ROW("it has no platter", commits_take(100), "none");
    ROW("an open flag wins", let_win(WP_OPEN_SYNC), "note: open_sync syncs every write");
    ROW("a call does", let_win(WP_FSYNC), "none");
    ROW("a workload is named", (run->settings.workload = WP_BULK, let_win(WP_OPEN_SYNC)), "none");
    ROW("the flag is pinned", (pin(WP_OPEN_SYNC), takes(WP_OPEN_SYNC, 50)), "none");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        TABLES(warnings),
        TABLES(notes),
    };

    return RUN_AS_TAP(tests);
}
