/* Is the busiest log that of the program? If there is none, why not? */
#include "doubts.h"

/* With so many submissions for each commit that is seen, the real log is among the unseen. */
enum { SUBMISSIONS_THAT_HIDE_A_LOG = 10 };

/* NULL if there is none. */
static const struct learn_log *any_that_answers_early(const struct learn_logs *logs)
{
    for (const struct learn_log *log = logs->logs; log < logs->logs + logs->count; log++)
        if (learn_answers_early(log))
            return log;
    return NULL;
}

/* NULL if nothing was written. Stores to a mapping are no calls, so a mapped file counts as more
 * written than one with only a few writes. */
static const struct learn_log *most_written(const struct learn_logs *logs)
{
    const struct learn_log *written = logs->logs;
    const struct learn_log *mapped = logs->logs;

    for (const struct learn_log *log = logs->logs; log < logs->logs + logs->count; log++) {
        if (log->risks.writes > written->risks.writes)
            written = log;
        if (log->risks.mapped_bytes > mapped->risks.mapped_bytes)
            mapped = log;
    }
    if (mapped->risks.mapped_bytes > 0 && written->risks.writes < LEARN_LEAST_UNSYNCED_WRITES)
        return mapped;
    return written->risks.writes > 0 ? written : NULL;
}

/* What a power cut can take from FILE, which is no log. */
static void describe_loss(const struct learn_log *file, char *error)
{
    const struct learn_risks *risks = &file->risks;

    wp_format(error, WP_LINE_MAX, "it has no synced log: '%.200s' ", file->pattern);
    if (risks->writes < LEARN_LEAST_COMMITS) {
        wp_append(error, WP_LINE_MAX,
                  "is mapped for writing, and got %" PRIu64
                  " sync%s (MS_ASYNC is none); a power cut can "
                  "lose every commit that no sync followed",
                  risks->syncs, wp_plural(risks->syncs));
        return;
    }
    if (risks->syncs == 0)
        wp_append(error, WP_LINE_MAX,
                  "got %" PRIu64 " writes that were never synced, which a power cut can lose",
                  risks->writes);
    else
        wp_append(error, WP_LINE_MAX,
                  "got %" PRIu64 " writes and %" PRIu64
                  " sync%s, with too few commits in sequence for a log; "
                  "a power cut can lose every commit whose last write came after the last sync",
                  risks->writes, risks->syncs, wp_plural(risks->syncs));
    if (!risks->open_seen)
        wp_append(error, WP_LINE_MAX,
                  "; if it is opened with O_DSYNC, trace the program from its start");
}

static void explain_no_log(const struct learn_logs *logs, const struct learn_survey *survey,
                           char *error)
{
    const struct learn_log *written = most_written(logs);
    const struct learn_log *lazy = any_that_answers_early(logs);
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
    else if (lazy != NULL && learn_shows_every_sync(survey))
        learn_describe_early_answers(error, lazy);
    else if (written != NULL && learn_shows_every_sync(survey))
        describe_loss(written, error);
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
                  "this program uses io_uring, or other requests that the trace does not show; "
                  "describe its log with --commits, or if that is written with plain calls, "
                  "name it with --file");
    else if (survey->msyncs > WP_MAX(SUBMISSIONS_THAT_HIDE_A_LOG * seen, LEARN_LEAST_COMMITS - 1) &&
             (log == NULL || logs->glob == NULL))
        wp_format(error, WP_LINE_MAX,
                  "this program syncs with msync, and the trace does not show which file; trace it "
                  "from its start, with mmap among the calls");
    else if (log == NULL)
        explain_no_log(logs, survey, error);
    return error[0] == '\0';
}
