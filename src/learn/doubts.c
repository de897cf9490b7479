/* What of the program's files would a power cut lose? */
#include "doubts.h"

enum {
    LEAST_MISSED_COMMITS = 8,
    /* A program may sync each write twice, and a few more times as it starts and stops. */
    LEAST_SPARE_SYNCS = 8
};

bool learn_shows_every_sync(const struct learn_survey *survey)
{
    return survey->submissions == 0 && survey->msyncs == 0;
}

/* The files other than LOG that got the most writes in sequence with no sync, if those count beside
 * its commits. */
static const struct learn_log *most_unsynced(const struct learn_logs *logs,
                                             const struct learn_log *log)
{
    uint64_t most = WP_MAX(LEARN_LEAST_UNSYNCED_WRITES - 1, log->commits);
    const struct learn_log *worst = NULL;

    for (const struct learn_log *other = logs->logs; other < logs->logs + logs->count; other++) {
        if (other == log || other->risks.unsynced_writes <= most)
            continue;
        most = other->risks.unsynced_writes;
        worst = other;
    }
    return worst;
}

static void warn_of_names(const struct learn_log *log)
{
    const struct learn_risks *risks = &log->risks;
    bool was_renamed = risks->commits_since_rename > 0;

    if (risks->commits_since_creation + risks->commits_since_rename >= LEARN_LEAST_COMMITS)
        cli_fail(
            CLI_OK,
            "warning: '%s' was %s, and its directory was never synced after that; %sa power cut "
            "can lose that name, and every commit under it",
            log->pattern, was_renamed ? "renamed" : "made",
            was_renamed ? "" : "unless it was there before, ");
    if (risks->commits_since_removal >= LEARN_LEAST_COMMITS)
        cli_fail(CLI_OK,
                 "warning: '%s' got %" PRIu64 " commits after it was removed; unless it has "
                 "another name, a power cut or a restart loses them all",
                 log->pattern, risks->commits_since_removal);
}

static void warn_of_journal(const struct learn_log *journal)
{
    /* A log that is emptied only once in many commits is emptied by a checkpoint. */
    uint64_t least_truncations =
        WP_MAX(LEARN_LEAST_COMMITS, journal->commits / LEARN_MOST_SYNCS_PER_TRANSACTION);

    if (journal->risks.removals >= LEARN_LEAST_COMMITS)
        cli_fail(CLI_OK,
                 "warning: '%s' is removed again and again with no sync of its directory; if "
                 "that ends a transaction, a power cut can bring the file back and undo it",
                 journal->pattern);
    if (journal->risks.truncations >= least_truncations)
        cli_fail(CLI_OK,
                 "warning: '%s' is truncated again and again with no sync after that; if that "
                 "ends a transaction, a power cut can bring the contents back and undo it",
                 journal->pattern);
}

static void warn_of_unsynced(const struct learn_log *log)
{
    cli_fail(CLI_OK,
             "warning: '%s' got %" PRIu64
             " writes that were never synced; a power cut can lose them",
             log->pattern, log->risks.unsynced_writes);
}

static void warn_of_writes(const struct learn_logs *logs, const struct learn_log *log)
{
    const struct learn_log *other = most_unsynced(logs, log);
    uint64_t abandoned = log->risks.abandoned_writes;

    if (other != NULL)
        warn_of_unsynced(other);
    if (learn_ends_unsynced(log))
        warn_of_unsynced(log);
    else if (abandoned > 0)
        cli_fail(CLI_OK,
                 "warning: '%s' had %" PRIu64 " unsynced write%s when it was closed or the log "
                 "moved on; a power cut can lose that data",
                 log->pattern, abandoned, wp_plural(abandoned));
}

/* Does OTHER grow in step with LOG, and mostly go without a sync of its own? */
static bool lags_behind(const struct learn_log *other, const struct learn_log *log)
{
    uint64_t missed = other->risks.missed_commits;

    return missed >=
               WP_MAX(LEAST_MISSED_COMMITS, log->commits / LEARN_MOST_SYNCS_PER_TRANSACTION) &&
           learn_is_most((double)missed, (double)other->commits);
}

/* No warning, since a trace cannot tell a binary log from a log of messages. */
static void remark_on_second_logs(const struct learn_logs *logs, const struct learn_log *log)
{
    const struct learn_log *warned_of = most_unsynced(logs, log);

    for (const struct learn_log *other = logs->logs; other < logs->logs + logs->count; other++)
        if (other != log && other != warned_of && lags_behind(other, log))
            cli_fail(CLI_OK,
                     "'%s' is written along with the log, but got %" PRIu64
                     " sync%s to the log's %" PRIu64 "; if recovery or a replica needs it, a power "
                     "cut loses its commits since its last sync",
                     other->pattern, other->commits, wp_plural(other->commits), log->commits);
}

/* No warning, since a sound program may sync after a read too, or by the clock. The syncs of a
 * mapped file cover stores, which are no calls. */
static void remark_on_empty_syncs(const struct learn_log *log)
{
    const struct learn_risks *risks = &log->risks;

    if (risks->mapped_bytes == 0 && risks->empty_syncs >= risks->writes + LEAST_SPARE_SYNCS)
        cli_fail(CLI_OK,
                 "'%s' was synced %" PRIu64 " times with nothing new written to it; if the program "
                 "still had commits in a buffer, as after fwrite with no fflush, a power cut loses "
                 "them",
                 log->pattern, risks->empty_syncs);
}

void learn_warn(const struct learn_logs *logs, const struct learn_log *log,
                const struct learn_survey *survey)
{
    warn_of_names(log);
    for (unsigned i = 0; i < logs->count; i++)
        warn_of_journal(&logs->logs[i]);
    if (!learn_shows_every_sync(survey)) {
        cli_fail(
            CLI_OK, "the program also uses %s, so the trace cannot tell which writes stay unsynced",
            survey->submissions > 0 ? "io_uring or the like" : "msync on a file that is not shown");
        return;
    }
    warn_of_writes(logs, log);
    learn_warn_of_late_syncs(logs, log);
    remark_on_empty_syncs(log);
    remark_on_second_logs(logs, log);
}
