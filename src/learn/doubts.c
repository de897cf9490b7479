/* Is the busiest log that of the program? And what of its files would a power cut lose? */
#include "learn.h"

enum {
    /* With so many submissions for each commit that is seen, the real log is among the unseen. */
    SUBMISSIONS_THAT_HIDE_A_LOG = 10,
    /* A trace may end between a commit's writes and its sync, but few commits have so many. */
    LEAST_UNSYNCED_WRITES = 32,
    /* A large transaction is written in pages. Writes that add less are likely commits themselves.
     */
    SMALL_WRITE_BYTES = 1024
};

/* The files that got the most writes in sequence with no sync, if those count beside LOG. */
static const struct learn_log *most_unsynced(const struct learn_logs *logs,
                                             const struct learn_log *log)
{
    const struct learn_log *worst = logs->logs;

    for (const struct learn_log *other = logs->logs; other < logs->logs + logs->count; other++)
        if (other->risks.unsynced_writes > worst->risks.unsynced_writes)
            worst = other;
    if (log == NULL)
        return worst->risks.unsynced_writes > 0 ? worst : NULL;
    if (worst->risks.unsynced_writes < LEAST_UNSYNCED_WRITES)
        return NULL;
    return worst == log || worst->risks.unsynced_writes > log->commits ? worst : NULL;
}

static void explain_no_log(const struct learn_logs *logs, const struct learn_survey *survey,
                           char *error)
{
    const struct learn_log *unsynced = most_unsynced(logs, NULL);
    const char *glob = logs->glob;

    if (survey->bytes == 0)
        wp_format(error, WP_LINE_MAX, "it is empty");
    else if (survey->binary && survey->with_path + survey->without_path == 0)
        wp_format(error, WP_LINE_MAX,
                  "it is not plain text; if it is compressed or in UTF-16, convert it first");
    else if (survey->calls == 0 && survey->benchmark != NULL)
        wp_format(error, WP_LINE_MAX,
                  "it is the output of %s, and no trace; to time that disk, run 'walprobe DIR'",
                  survey->benchmark);
    else if (survey->calls == 0)
        wp_format(error, WP_LINE_MAX,
                  "it has no system call; expected the output of 'strace -f -y'");
    else if (survey->with_path == 0 && survey->without_path > 0)
        wp_format(error, WP_LINE_MAX,
                  "its descriptors have no file names; trace again with 'strace -f -y'");
    else if (logs->overflowed)
        wp_format(error, WP_LINE_MAX, "it has more than %d logs; name one with --file",
                  LEARN_MAX_LOGS);
    else if (unsynced != NULL)
        wp_format(
            error, WP_LINE_MAX,
            "it has no synced log: '%.200s' got %llu writes that were never synced, which a "
            "power cut can lose; if it is opened with O_DSYNC, trace the program from its start",
            unsynced->pattern, (unsigned long long)unsynced->risks.unsynced_writes);
    else if (survey->syncs == 0 && glob == NULL)
        wp_format(error, WP_LINE_MAX,
                  "it has no synced log: no file gets fsync or fdatasync; trace with -f "
                  "while the program commits, and from its start if it opens its log with "
                  "O_DSYNC or O_SYNC");
    else
        wp_format(
            error, WP_LINE_MAX,
            "it has no synced log: no file%s%.200s%s is written in sequence and synced %d times",
            glob != NULL ? " that matches '" : "", glob != NULL ? glob : "",
            glob != NULL ? "'" : "", LEARN_LEAST_COMMITS);
}

bool learn_is_credible(const struct learn_logs *logs, const struct learn_survey *survey,
                       char *error)
{
    const struct learn_log *log = learn_busiest_log(logs, NULL);
    uint64_t seen = log != NULL ? log->commits : 0;

    error[0] = '\0';
    if (survey->untimed)
        wp_format(error, WP_LINE_MAX,
                  "several files are merged by their times, and these have none; trace "
                  "again with 'strace -ff -ttt -y', or into one file with -f");
    else if (survey->disorder_at != 0)
        wp_format(error, WP_LINE_MAX,
                  "it is out of order at line %llu, as when the files of 'strace -ff' are joined; "
                  "trace with -ttt, and name each of them",
                  (unsigned long long)survey->disorder_at);
    else if (survey->submissions > SUBMISSIONS_THAT_HIDE_A_LOG * seen &&
             (log == NULL || logs->glob == NULL))
        wp_format(error, WP_LINE_MAX,
                  "this program uses io_uring or io_submit, which strace cannot see into; "
                  "describe its log with --commits, or if that is written with plain calls, "
                  "name it with --file");
    else if (survey->msyncs > WP_MAX(SUBMISSIONS_THAT_HIDE_A_LOG * seen, LEARN_LEAST_COMMITS - 1) &&
             (log == NULL || logs->glob == NULL))
        wp_format(error, WP_LINE_MAX,
                  "this program syncs with msync, which walprobe does not time; if its log "
                  "is written with plain calls, name it with --file");
    else if (log == NULL)
        explain_no_log(logs, survey, error);
    return error[0] == '\0';
}

/* How many writes LOG gets for each sync, if they are small; else 0. */
static uint64_t small_writes_per_sync(const struct learn_log *log)
{
    double writes = 0;
    double bytes = 0;

    for (int row = 0; row < LEARN_WRITE_CLASSES; row++)
        for (int column = 0; column < LEARN_SIZE_CLASSES; column++) {
            writes += log->classes[row][column].writes;
            bytes += log->classes[row][column].bytes;
        }
    return bytes < writes * SMALL_WRITE_BYTES ? (uint64_t)writes / log->in_sequence : 0;
}

void learn_warn(const struct learn_logs *logs, const struct learn_survey *survey)
{
    const struct learn_log *log = learn_busiest_log(logs, NULL);
    const struct learn_log *unsynced = most_unsynced(logs, log);
    const struct learn_risks *risks = &log->risks;
    uint64_t unnamed = risks->commits_since_creation + risks->commits_since_rename;

    if (unnamed >= LEARN_LEAST_COMMITS)
        cli_fail(CLI_OK,
                 "warning: '%s' was %s, and its directory was never synced after that; a power cut "
                 "can lose that name, and with it %llu commits",
                 log->pattern, risks->commits_since_rename > 0 ? "renamed" : "made",
                 (unsigned long long)unnamed);
    if (unsynced != NULL)
        cli_fail(CLI_OK,
                 "warning: '%s' got %llu writes that were never synced; a power cut can lose them",
                 unsynced->pattern, (unsigned long long)unsynced->risks.unsynced_writes);
    if (small_writes_per_sync(log) >= LEAST_UNSYNCED_WRITES)
        cli_fail(CLI_OK,
                 "warning: '%s' is synced only once in %llu small writes; if each is a commit, a "
                 "power cut loses those since the last sync",
                 log->pattern, (unsigned long long)small_writes_per_sync(log));
    if (survey->submissions > log->commits)
        cli_fail(CLI_OK,
                 "the program also uses io_uring or io_submit, which strace cannot see into");
    if (survey->msyncs > log->commits)
        cli_fail(CLI_OK, "the program also syncs with msync, which walprobe does not time");
}
