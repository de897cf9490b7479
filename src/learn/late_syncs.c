#include "late_syncs.h"

enum {
    /* A large transaction is written in pages. Writes that add less are likely commits themselves.
     */
    SMALL_WRITE_BYTES = 1024,
    /* Few programs make every transaction this long, whatever the size of its writes. */
    MANY_WRITES_PER_SYNC = 256,
    /* Fewer are the pieces of one record, or a journal of a page or two. */
    LEAST_WRITES_PER_CHECKPOINT = 8,
    /* One transaction logs each page once, and a header that may be as large. */
    MOST_LOGGED_PER_REWRITTEN = 3,
    /* A program that prints as it works may do so once between a write and its sync. */
    LEAST_EARLY_ANSWERS_PER_SYNC = 2,
    LEAST_EARLY_ANSWERS = 8
};

bool learn_answers_early(const struct learn_log *log)
{
    return log->early_answers >=
           WP_MAX(LEAST_EARLY_ANSWERS, LEAST_EARLY_ANSWERS_PER_SYNC * log->commits);
}

/* Then the syncs end transactions, whatever comes before them. */
static bool answers_after_syncs(const struct learn_log *log)
{
    return log->following_answers > 1 + log->commits / LEARN_MOST_SYNCS_PER_TRANSACTION;
}

static bool answers_only_after_syncs(const struct learn_log *log)
{
    return answers_after_syncs(log) && log->spanning_answers == 0;
}

/* A sound server may send to a replica or a reader before the sync, but it answers after it too. */
static bool answers_only_before_syncs(const struct learn_log *log)
{
    return log->sent_early >= LEAST_EARLY_ANSWERS &&
           learn_is_most((double)log->sent_early, (double)log->commits) &&
           !answers_after_syncs(log);
}

const char *learn_describe_early_answers(char *to, const struct learn_log *log)
{
    wp_format(to, WP_LINE_MAX,
              "'%.200s' is synced only now and then: %" PRIu64
              " times the program wrote to it and then answered or unlocked, with %" PRIu64
              " sync%s in all; a power cut loses the commits since the last sync",
              log->pattern, log->early_answers, log->commits, wp_plural(log->commits));
    return to;
}

bool learn_ends_unsynced(const struct learn_log *log)
{
    return log->risks.unsynced_writes >= LEARN_LEAST_UNSYNCED_WRITES;
}

/* The means of the commits in sequence. */
static struct learn_class mean_commit(const struct learn_log *log)
{
    double count = (double)WP_MAX(log->in_sequence, 1);
    struct learn_class mean = {.count = 1};

    for (int row = 0; row < LEARN_WRITE_CLASSES; row++)
        for (int column = 0; column < LEARN_SIZE_CLASSES; column++) {
            mean.writes += log->classes[row][column].writes;
            mean.bytes += log->classes[row][column].bytes;
        }
    mean.writes /= count;
    mean.bytes /= count;
    return mean;
}

static bool has_many_small_writes(const struct learn_log *log)
{
    struct learn_class mean = mean_commit(log);

    return mean.writes >= LEARN_LEAST_UNSYNCED_WRITES &&
           mean.bytes < mean.writes * SMALL_WRITE_BYTES;
}

/* With no answers, nothing shows where among those writes a transaction ends. */
static bool has_many_unanswered_writes(const struct learn_log *log)
{
    return mean_commit(log).writes >= MANY_WRITES_PER_SYNC && !answers_after_syncs(log);
}

/* That is how PostgreSQL and LMDB write one long transaction. */
static bool is_written_in_pages(const struct learn_log *log)
{
    for (unsigned bit = 0; (UINT64_C(1) << bit) < LEARN_PAGE; bit++)
        if (log->alignments[bit] > 0)
            return false;
    return true;
}

/* The log must be synced before its pages are copied, so such a sync need not end a transaction. */
static bool syncs_only_at_checkpoints(const struct learn_log *log)
{
    const struct learn_checkpoints *checkpoints = &log->checkpoints;
    double writes = mean_commit(log).writes * (double)log->in_sequence;

    if (checkpoints->count == 0 || answers_after_syncs(log))
        return false;
    return checkpoints->writes >= LEAST_WRITES_PER_CHECKPOINT * checkpoints->count &&
           learn_is_most((double)checkpoints->writes, writes);
}

/* Then the log had several versions of each page, as from several transactions. */
static bool logs_pages_repeatedly(const struct learn_log *log)
{
    const struct learn_checkpoints *checkpoints = &log->checkpoints;

    return checkpoints->logged_bytes > MOST_LOGGED_PER_REWRITTEN * checkpoints->rewritten_bytes;
}

bool learn_syncs_rarely(const struct learn_log *log)
{
    if (syncs_only_at_checkpoints(log) && logs_pages_repeatedly(log))
        return true;
    return learn_answers_early(log) ||
           (has_many_unanswered_writes(log) && !is_written_in_pages(log));
}

/* A rollback journal is also synced before the data file, so the mere order earns only a remark. */
static void warn_of_checkpoints(const struct learn_log *log)
{
    cli_fail(CLI_OK,
             "%s'%s' is synced only before another file is rewritten, as at a checkpoint, once in "
             "%" PRIu64 " writes; unless they are one transaction, a power cut loses the commits "
             "since the last sync",
             learn_syncs_rarely(log) ? "warning: " : "", log->pattern,
             log->checkpoints.writes / log->checkpoints.count);
}

static bool syncs_only_part(const struct learn_log *log)
{
    return log->partial >=
           WP_MAX(LEARN_LEAST_COMMITS, log->commits / LEARN_MOST_SYNCS_PER_TRANSACTION);
}

/* With no answers between them, the plain writes may be one batch that fdatasync ends. */
static void warn_of_partial_syncs(const struct learn_log *log)
{
    bool is_answered = log->early_answers >= LEAST_EARLY_ANSWERS ||
                       learn_is_most((double)log->following_answers, (double)log->commits);

    cli_fail(CLI_OK,
             "%s'%s' is synced only in part, in %" PRIu64 " of %" PRIu64
             " commits; a write with O_DSYNC or O_SYNC syncs only itself, so a power cut can lose "
             "the plain writes since the last fsync or fdatasync",
             is_answered ? "warning: " : "", log->pattern, log->partial, log->commits);
}

/* Only the first commit added anything to the range that is synced. */
static bool syncs_one_range(const struct learn_log *log)
{
    return log->whole_mappings == 0 && log->classes[0][0].count + 1 >= (double)log->commits;
}

/* No warning, since stores are no calls. The answers may be to reads, or to a group that one msync
 * committed, and the rest of the mapping may be unused. */
static void remark_on_mapping(const struct learn_logs *logs, const struct learn_log *log)
{
    uint64_t answers = logs->answers - log->earlier_answers;

    if (syncs_one_range(log) && log->furthest < log->risks.mapped_bytes)
        cli_fail(CLI_OK,
                 "'%s' is mapped for writing, but every msync covers the same part of it; if the "
                 "program stores commits in the rest, a power cut can lose them",
                 log->pattern);
    if (answers >= WP_MAX(LEAST_EARLY_ANSWERS, LEAST_EARLY_ANSWERS_PER_SYNC * log->commits))
        cli_fail(CLI_OK,
                 "'%s' got %" PRIu64 " msyncs while the program answered or unlocked %" PRIu64
                 " times; unless each commit waits for an msync, a power cut loses those since "
                 "the last one",
                 log->pattern, log->mapped, answers);
    else if (logs->cycle.log == NULL && 2 * log->whole_mappings > log->commits)
        cli_fail(CLI_OK,
                 "'%s' is synced as a whole mapping, so the trace cannot show how many commits one "
                 "msync covers; if more than one, a power cut loses those since the last msync",
                 log->pattern);
}

void learn_warn_of_late_syncs(const struct learn_logs *logs, const struct learn_log *log)
{
    uint64_t writes = (uint64_t)mean_commit(log).writes;
    char line[WP_LINE_MAX];

    if (syncs_only_part(log))
        warn_of_partial_syncs(log);
    else if (learn_answers_early(log))
        cli_fail(CLI_OK, "warning: %s", learn_describe_early_answers(line, log));
    else if (answers_only_before_syncs(log))
        cli_fail(CLI_OK,
                 "warning: '%s' is synced after the answer, not before it, in %" PRIu64
                 " of %" PRIu64
                 " commits; a power cut can lose a commit that the client was told is done",
                 log->pattern, log->sent_early, log->commits);
    else if (has_many_small_writes(log))
        cli_fail(CLI_OK,
                 "%s'%s' is synced only once in %" PRIu64 " small writes; if each is a commit, a "
                 "power cut loses those since the last sync",
                 answers_only_after_syncs(log) ? "" : "warning: ", log->pattern, writes);
    else if (logs->cycle.log == NULL && has_many_unanswered_writes(log))
        cli_fail(CLI_OK,
                 "%s'%s' is synced only once in %" PRIu64
                 " writes; unless they are one transaction, a "
                 "power cut loses the commits since the last sync",
                 is_written_in_pages(log) ? "" : "warning: ", log->pattern, writes);
    else if (syncs_only_at_checkpoints(log))
        warn_of_checkpoints(log);
    else if (log->most_early_answers >= LEAST_EARLY_ANSWERS && !learn_ends_unsynced(log))
        cli_fail(CLI_OK,
                 "'%s' went without a sync for a while, in which the program wrote to it and then "
                 "answered or unlocked %" PRIu64
                 " times; if those were commits, a power cut could have lost them",
                 log->pattern, log->most_early_answers);
    else if (2 * log->by_stores > log->commits)
        remark_on_mapping(logs, log);
}
