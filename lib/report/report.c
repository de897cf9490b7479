/* From a run and its record to a report. */
#include "record.h"

/* An idle filesystem writes now and then by itself, so a disk is busy only if it worked in two
 * rests, and in one of every eight. */
static bool is_often(unsigned disturbed, unsigned rests)
{
    return disturbed >= 2 && 8 * disturbed >= rests;
}

static const char *name_unsafe_growth(const struct wp_storage *storage)
{
    if (!storage->growth_is_unsafe)
        return "";
    for (int index = 0; index < storage->count; index++)
        if (!storage->disks[index].under_loop && wp_lacks_journal(storage->disks[index].volume))
            return WP_NO_JOURNAL;
    return "inline_data";
}

static void describe_place(const struct wp_run *run, const struct wp_record *record,
                           struct wp_system *system)
{
    const struct wp_storage *storage = &run->storage;

    *system = record->system;
    WP_SET(system->directory, "%s", run->directory);
    if (wp_is_same(system->followed_from, system->directory))
        system->followed_from[0] = '\0';
    WP_SET(system->filesystem, "%s", storage->outer.type);
    WP_SET(system->mount_options, "%s", storage->outer.options);
    if (!wp_is_same(storage->mount.type, storage->outer.type))
        WP_ADD(system->mount_options, "; on %s: %s", storage->mount.type, storage->mount.options);
    system->compressed = storage->compresses;
    system->copy_on_write = storage->copies_on_write;
    WP_SET(system->unsafe_growth, "%s", name_unsafe_growth(storage));
    system->direct_ignored = run->direct_ignored;
    system->busy = is_often(record->race_disturbed, record->race_rests);
}

/* How far down a sync was seen at work, and which devices are at fault. */
static void describe_way_down(const struct wp_run *run, const struct wp_record *record,
                              struct wp_report *report)
{
    struct wp_system *system = &report->system;
    wp_disk_set at_fault = 0;
    bool in_page_cache = false;
    bool in_device = false;

    for (int method = 1; method <= WP_SYNC_METHODS; method++) {
        const struct wp_evidence *seen = &run->evidence[method];
        const struct wp_verdict *verdict = &report->verdicts[method];
        int disk = wp_disk_to_blame(run, method);

        if (verdict->value == WP_FAKE && disk >= 0)
            at_fault |= WP_DISK(disk);
        system->busy |= is_often(WP_MAX(seen->rests_wrote, seen->rests_flushed), seen->rests);
        in_page_cache |=
            wp_may_time(verdict) && wp_judge_pages(&run->storage, seen) == WP_NO_REASON;
        in_device |= wp_does_sync(verdict);
        report->probed |= seen->is_finished && wp_judge(run, method) != WP_NOT_TESTED;
    }
    if (in_device) {
        WP_SET(system->lowest_layer, "block device");
        WP_SET(system->ends_at, "%s", record->ends_at);
    } else if (report->probed) {
        WP_SET(system->lowest_layer, "%s", in_page_cache ? "page cache" : "system call");
    }
    /* Where one method works, the disk is not why another does not. */
    wp_list_devices(run, record, in_device ? 0 : at_fault, report);
}

void wp_make_report(const struct wp_run *run, const struct wp_record *record,
                    struct wp_report *report)
{
    const struct wp_background *background = &run->background;
    int64_t milliseconds = (wp_clock() - run->start) / WP_MILLISECOND;

    memset(report, 0, sizeof *report);
    WP_SET(report->version, "%s", WALPROBE_VERSION);
    report->settings = run->settings;
    report->settings.no_timing = run->request.settings.no_timing;
    report->bytes_written = run->bytes_written;
    report->elapsed_s = (double)milliseconds / 1e3;
    report->load = (struct wp_load){background->bytes_per_s, background->bytes_written,
                                    background->byte_limit};
    describe_place(run, record, &report->system);
    for (int check = 1; check < WP_CHECKS_END; check++)
        wp_explain_verdict(run, record, check, &report->verdicts[check]);
    if (run->evidence[WP_SECOND_DESCRIPTOR].is_finished)
        wp_explain_verdict(run, record, WP_SECOND_DESCRIPTOR, &report->second_descriptor);
    describe_way_down(run, record, report);
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        report->choices[choice].origin =
            wp_value_of(wp_choose(run, choice, &report->choices[choice].value));
    wp_add_timings(run, record, report);
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        wp_explain_choice(run, record, choice, report);
    wp_add_remarks(run, record, report);
}
