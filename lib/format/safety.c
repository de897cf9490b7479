/* Are the user's commits safe? The answer is about the method that they run and the disk that their
 * log is on, never about another that happens to work. */
#include "engines.h"

int wp_judged_sync_method(const struct wp_report *report)
{
    const struct wp_preference *preference = &report->settings.preferences[WALPROBE_CHOICE_SYNC];
    int own_on_macos = wp_engine_of(report)->macos_sync_method;

    if (preference->pinned != 0)
        return preference->pinned;
    if (report->settings.log != 0 && own_on_macos != 0 &&
        preference->default_method == WALPROBE_SYNC_FSYNC_WRITETHROUGH)
        return own_on_macos;
    return preference->default_method;
}

/* A commit is lost with its file's name, too. */
const struct wp_verdict *wp_judged_verdict(const struct wp_report *report)
{
    const struct wp_verdict *sync = &report->verdicts[wp_judged_sync_method(report)];
    const struct wp_verdict *names = &report->verdicts[WP_DIRECTORY_SYNC];
    bool loses_names = names->value == WALPROBE_VERDICT_FAKE || names->fails;

    return wp_does_sync(sync) && loses_names ? names : sync;
}

int wp_safe_substitute(const struct wp_report *report)
{
    int chosen = report->choices[WALPROBE_CHOICE_SYNC].value;

    if (wp_does_sync(&report->verdicts[wp_judged_sync_method(report)]))
        return 0;
    return wp_does_sync(&report->verdicts[chosen]) ? chosen : 0;
}

static bool is_any_sync_real(const struct wp_report *report)
{
    for (int method = 1; method <= WP_SYNC_METHODS; method++)
        if (wp_does_sync(&report->verdicts[method]))
            return true;
    return false;
}

static enum wp_outcome say_unsafe(const struct wp_report *report, char *line)
{
    int method = wp_judged_sync_method(report);
    const struct wp_verdict *sync = &report->verdicts[method];
    const char *name = wp_check_name(method);

    wp_format(line, WP_LINE_MAX, "Commits are NOT safe here: ");
    if (sync->fails)
        wp_append(line, WP_LINE_MAX, "%s fails.", name);
    else if (sync->value == WALPROBE_VERDICT_UNSUPPORTED)
        wp_append(line, WP_LINE_MAX, "%s is unsupported.", name);
    else if (is_any_sync_real(report))
        wp_append(line, WP_LINE_MAX, "with %s, a power cut loses them.", name);
    else
        wp_append(line, WP_LINE_MAX, "a power cut loses them, even with %s.", name);
    return WP_FAILED;
}

/* crash-test shows it now and then, with --test=btrfs/fdatasync.buffered.two_syncs.zeros.syncfs. */
static bool overlaps_syncs_on_btrfs(const struct wp_report *report)
{
    const struct wp_traffic *traffic = &report->latency.traffic;

    return traffic->alone && traffic->clients > 1 && wp_is_same(report->system.filesystem, "btrfs");
}

bool wp_may_lose_binary_log(const struct wp_report *report)
{
    bool has_one = wp_engine_of(report)->second_file.grows || report->log_search.has_binary_log;

    return has_one && report->system.unsafe_growth[0] != '\0';
}

/* Why a sync that is real here may not be all that the user's commits rest on; or NULL. */
static const char *find_doubt(const struct wp_report *report)
{
    const struct wp_log_search *search = &report->log_search;

    if (search->result == WP_LOG_ELSEWHERE)
        return "a log is kept somewhere else";
    if (search->result == WP_LOG_UNKNOWN)
        return "the search for the log did not end";
    if (search->has_rollback_journal)
        return "this database is not in WAL mode";
    if (wp_may_lose_binary_log(report))
        return "this ext4 can lose a binary log";
    return overlaps_syncs_on_btrfs(report) ? "btrfs can lose one if two syncs overlap" : NULL;
}

enum wp_outcome wp_judge_safety(const struct wp_report *report, char *line)
{
    const char *doubt = find_doubt(report);
    int method = wp_judged_sync_method(report);
    const struct wp_verdict *sync = &report->verdicts[method];

    if (!report->probed) {
        wp_format(line, WP_LINE_MAX, "Nothing could be tested here.");
        return WP_CANNOT_TELL;
    }
    if (!wp_does_sync(sync) && wp_is_unsound(sync))
        return say_unsafe(report, line);
    if (!wp_does_sync(sync)) {
        wp_format(line, WP_LINE_MAX, "Cannot tell whether commits are safe here: %s is %s.",
                  wp_check_name(method), wp_word(WP_VERDICTS, sync->value));
        return WP_CANNOT_TELL;
    }
    if (wp_judged_verdict(report) != sync) {
        wp_format(line, WP_LINE_MAX,
                  "Commits are NOT safe here: a power cut can lose a new log file's name.");
        return WP_FAILED;
    }
    if (doubt != NULL) {
        wp_format(line, WP_LINE_MAX, "Cannot tell whether commits are safe: %s.", doubt);
        return WP_CANNOT_TELL;
    }
    wp_format(line, WP_LINE_MAX,
              "Commits are safe here, as far as the system can show: %s is real.",
              wp_check_name(method));
    return WP_FINE;
}
