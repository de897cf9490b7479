/* What the reader must be told besides the verdicts and choices. */
#include "record.h"

/* One turn of the fastest platter made, 15,000 rpm. */
#define QUICKEST_ROTATION_US 4000.0

static void warn_of_default_sync(const struct wp_run *run, struct wp_report *report)
{
    int usual = report->settings.preferences[WP_SYNC].default_method;
    int chosen = report->choices[WP_SYNC].value;
    int soundest = wp_soundest_method(run, WP_SYNC);
    const struct wp_verdict *verdict = &report->verdicts[usual];
    char outcome[WP_LINE_MAX] = "It stays the default.";
    char where[WP_LINE_MAX] = "";

    if (soundest != 0 && chosen != usual)
        WP_SET(outcome, "%s is used instead.", wp_check_name(chosen));
    else if (soundest != 0 && wp_does_sync(&report->verdicts[soundest]))
        WP_ADD(outcome, " %s works here.", wp_check_name(soundest));
    else if (verdict->value == WP_FAKE)
        WP_ADD(outcome,
               " Probe a directory on the server's own storage, with nothing that disables syncs.");
    else if (verdict->untested)
        WP_ADD(outcome, " Remove the cause, or probe another directory on the server's storage.");
    if (report->system.filesystem[0] != '\0')
        WP_SET(where, " (%s)", report->system.filesystem);
    wp_remark(&report->warnings, "%s is %s here%s: %s. %s", wp_check_name(usual),
              wp_word(WP_VERDICTS, verdict->value), where, verdict->reason, outcome);
}

/* A method that is quick because it skips its flush may be found out only while it is timed. */
static void warn_of_discredited_winner(const struct wp_run *run, struct wp_report *report)
{
    const struct wp_race *race = &run->races[WP_SYNC];

    for (int index = 1; index < race->count; index++) {
        int method = race->entrants[index].setup.methods[WP_SYNC];
        const struct wp_verdict *verdict = &report->verdicts[method];

        if (race->entrants[index].standing != WP_WON || verdict->value != WP_FAKE)
            continue;
        wp_remark(&report->warnings, "%s won its race but is fake: %s. The default is kept.",
                  wp_check_name(method), verdict->reason);
        return;
    }
}

static void warn_of_methods(struct wp_report *report)
{
    const struct wp_verdict *verdicts = report->verdicts;

    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        int pinned = report->settings.preferences[choice].pinned;

        if (pinned != 0 && wp_verdict_on(report, choice, pinned)->value == WP_FAKE)
            wp_remark(&report->warnings, "the pinned %s %s is fake here: %s.",
                      wp_choice(choice)->name, wp_word(choice, pinned),
                      wp_verdict_on(report, choice, pinned)->reason);
    }
    for (int check = 1; check < WP_CHECKS_END; check++)
        if (verdicts[check].fails && !wp_default_sync_verdict(report)->untested)
            wp_remark(&report->warnings,
                      "%s fails here, though the disk is not full: %s. A method that fails is not "
                      "chosen while another works.",
                      wp_check_name(check), verdicts[check].error);
    if (verdicts[WP_DIRECTORY_SYNC].value == WP_UNSUPPORTED &&
        verdicts[WP_FSYNC].value != WP_UNSUPPORTED)
        wp_remark(&report->warnings,
                  "directories cannot be synced here, so a new file may not outlast a crash.");
}

static void add_warnings(const struct wp_run *run, const struct wp_record *record,
                         struct wp_report *report)
{
    int usual = report->settings.preferences[WP_SYNC].default_method;
    int obstacle = run->obstacle < 0 ? run->obstacle : record->extra_error;
    const char *options = run->storage.mount.options;
    struct wp_remarks *warnings = &report->warnings;

    if (!wp_does_sync(&report->verdicts[usual]))
        warn_of_default_sync(run, report);
    else if (obstacle < 0)
        wp_remark(warnings, "the run did not finish: %s.", wp_error_text(obstacle));
    else
        warn_of_discredited_winner(run, report);
    if (run->storage.flaw == WP_FAST_COMMIT && wp_judge(run, usual) != WP_FAST_COMMIT)
        wp_remark(warnings, "%s", wp_fast_commit_words());
    warn_of_methods(report);
    /* SMB's client is soft unless it is told otherwise, and lists that too. */
    if (wp_is_among("soft", options) || wp_is_among("softerr", options))
        wp_remark(warnings, "this filesystem is mounted soft, so a write can fail or be lost when "
                            "the server is slow. Mount it hard.");
    if (report->settings.direct && report->system.direct_ignored)
        wp_remark(warnings, "O_DIRECT is accepted but ignored here, so nothing was timed: the "
                            "figures would be those of buffered writes.");
}

static void note_what_was_timed(struct wp_report *report)
{
    const struct wp_system *system = &report->system;
    const struct wp_decision *sync = &report->choices[WP_SYNC];
    const struct wp_timing *commit = wp_find_timing(report, WP_SYNC, sync->value, WP_COMMIT);
    int usual = report->settings.preferences[WP_SYNC].default_method;
    struct wp_remarks *notes = &report->notes;
    int log = report->settings.log;

    if (system->busy)
        wp_remark(notes, "Other programs were using the disk, and the figures include their work.");
    if (system->fua && report->load.bytes_per_s == 0)
        wp_remark(notes,
                  "%s has FUA, so under load another method may win. To time that, run walprobe "
                  "--background=auto %s%s.",
                  system->device,
                  log != 0 ? "--log=" : "--workload=commit --write-methods=buffered,direct",
                  wp_word(WP_LOGS, log));
    if (system->rotational && commit != NULL && commit->p50_us < QUICKEST_ROTATION_US / 2)
        wp_remark(notes,
                  "%s says that it rotates, yet commits faster than a platter turns: it is "
                  "virtual, has a protected cache, or ignores flushes.",
                  system->device);
    /* Only --workload=bulk races the long loads, on which an open flag can fall far behind. */
    if (sync->origin == WP_MEASURED && wp_method_is(WP_SYNC, sync->value, WP_BY_FLAG) &&
        !wp_method_is(WP_SYNC, usual, WP_BY_FLAG) && report->settings.workload == WP_ANY_WORKLOAD)
        wp_remark(notes,
                  "%s syncs every write, and was not timed on long loads. For a server that "
                  "mostly loads data, name the bulk workload.",
                  wp_check_name(sync->value));
}

/* A commit that ends within a block writes the older commits in that block again. */
static void note_torn_writes(const struct wp_run *run, struct wp_report *report)
{
    const struct wp_settings *settings = &report->settings;
    const struct wp_system *system = &report->system;
    uint64_t unit = settings->direct ? run->direct_alignment : run->filesystem_block;
    uint64_t block = WP_MAX(run->log_alignment, unit);
    bool rewrites = false;

    if (settings->workload != WP_LOG || system->copy_on_write || system->write_units[0] == '\0' ||
        block == 0)
        return;
    for (const struct wp_commit *kind = settings->commits; kind->weight > 0; kind++)
        rewrites |= kind->bytes % block != 0;
    if (rewrites)
        wp_remark(
            &report->notes,
            "Commits rewrite the log's last %s, and torn writes are not judged. %s states %s.",
            WP_SIZE(block), system->device, system->write_units);
}

void wp_add_remarks(const struct wp_run *run, const struct wp_record *record,
                    struct wp_report *report)
{
    const struct wp_system *system = &report->system;
    const struct wp_verdict *names = &report->verdicts[WP_DIRECTORY_SYNC];

    add_warnings(run, record, report);
    if (wp_does_sync(wp_default_sync_verdict(report)) && names->value == WP_UNVERIFIED &&
        !names->fails)
        wp_remark(&report->notes,
                  "The sync of a directory, which keeps a new file's name, is unverified: %s.",
                  names->reason);
    /* crash-test --fs=ext4-no-journal --test='*.pwrite.zeros.create.as_files_arrive' */
    if (report->settings.log != 0 && wp_is_same(system->unsafe_growth, WP_NO_JOURNAL))
        wp_remark(&report->notes,
                  "This ext4 has no journal, so a power cut while a large directory "
                  "grows can lose synced files. tune2fs -j adds one.");
    if (system->io_limit[0] != '\0')
        wp_remark(&report->notes, "A cgroup limits our writes, and the figures include that: %s.",
                  system->io_limit);
    if (wp_starts_with(run->storage.mount.type, "nfs"))
        wp_remark(&report->notes,
                  "On the NFS server, check with exportfs -v that this export is sync. An "
                  "async one acknowledges commits that it has not stored, and no client can tell.");
    if (system->copy_on_write)
        wp_remark(
            &report->notes,
            "This filesystem is copy-on-write. Zeros reserve no space for later commits, so a "
            "full disk can still fail one; and a preallocated file can keep all its space after it "
            "is cut short.");
    if (report->timing_count > 0)
        note_what_was_timed(report);
    note_torn_writes(run, report);
}
