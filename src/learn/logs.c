/* From commits to the totals of each log. */
#include "learn.h"

#include <fnmatch.h>

#define DIGITS "0123456789"

/* A log that is cut back after each checkpoint also overwrites a commit or two. */
enum { REUSES_THAT_SHOW_RECYCLING = 3 };

/* PATH with a star for each number in its last part, be it decimal or a whole word of hex. */
static void pattern_of(const char *path, char *pattern)
{
    const char *name = strrchr(path, '/');
    size_t length = name != NULL ? (size_t)(name - path) : 0;

    memcpy(pattern, path, length);
    for (const char *at = path + length; *at != '\0';) {
        size_t hex =
            at > path && strchr("/.-_", at[-1]) != NULL ? strspn(at, DIGITS "abcdefABCDEF") : 0;
        size_t number =
            strcspn(at, DIGITS) < hex && strchr(".-_", at[hex]) != NULL ? hex : strspn(at, DIGITS);

        pattern[length++] = *(number > 0 ? "*" : at);
        at += WP_MAX(number, 1);
    }
    pattern[length] = '\0';
}

/* GLOB may stand for the whole of PATH, or for its last parts. */
static bool matches(const char *glob, const char *path)
{
    while (wp_starts_with(glob, "./"))
        glob += strlen("./");
    for (const char *part = path;; part++) {
        if (strcmp(glob, part) == 0 || fnmatch(glob, part, 0) == 0)
            return true;
        if ((part = strchr(part, '/')) == NULL)
            return false;
    }
}

struct learn_log *learn_find_log(struct learn_logs *logs, const char *path)
{
    char pattern[WP_PATH_MAX];

    if (logs->glob != NULL)
        return logs->count > 0 && matches(logs->glob, path) ? logs->logs : NULL;
    pattern_of(path, pattern);
    for (unsigned i = 0; i < logs->count; i++)
        if (strcmp(logs->logs[i].pattern, pattern) == 0)
            return &logs->logs[i];
    return NULL;
}

/* In a full table a new log takes the place and the rank of the lowest, so that one which begins
 * late in the trace can still climb. */
static struct learn_log *log_of(struct learn_logs *logs, const char *path)
{
    struct learn_log *log = learn_find_log(logs, path);
    char pattern[WP_PATH_MAX];
    uint64_t rank;

    if (log != NULL)
        return log;
    pattern_of(path, pattern);
    log = logs->logs;
    for (unsigned i = 0; i < logs->count; i++)
        if (logs->logs[i].rank < log->rank)
            log = &logs->logs[i];
    if (logs->count < LEARN_MAX_LOGS)
        log = &logs->logs[logs->count++];
    else
        logs->overflowed = true;
    rank = log->rank;
    memset(log, 0, sizeof *log);
    log->rank = rank;
    WP_SET(log->pattern, "%s", logs->glob != NULL ? logs->glob : pattern);
    return log;
}

static unsigned highest_bit(uint64_t number)
{
    unsigned bit = 0;

    while ((number >>= 1) != 0)
        bit++;
    return bit;
}

unsigned learn_size_class(uint64_t bytes)
{
    unsigned bit = highest_bit(bytes);

    if (bytes < 2)
        return (unsigned)bytes;
    return WP_MIN(2 * bit + (unsigned)(bytes >> (bit - 1) & 1), LEARN_SIZE_CLASSES - 1);
}

static void count_shape(struct learn_log *log, const struct learn_commit *commit, uint64_t times)
{
    unsigned lowest_bit = highest_bit(commit->edges & (~commit->edges + 1));
    unsigned write_class = WP_MIN(highest_bit(commit->writes), LEARN_WRITE_CLASSES - 1);
    struct learn_class *class = &log->classes[write_class][learn_size_class(commit->added)];

    class->count += (double)times;
    class->bytes += (double)times * (double)(commit->added > 0 ? commit->added : commit->written);
    class->writes += (double)times * (double)commit->writes;
    log->alignments[WP_MIN(lowest_bit, LEARN_ALIGNMENTS - 1)] += times;
    log->repeating += commit->added < commit->written;
}

static void count_place(struct learn_log *log, const struct learn_commit *commit)
{
    log->spaces[commit->space]++;
    log->files += commit->starts_file;
    if (commit->starts_file)
        log->last_file_began = commit->clock;
    log->furthest = WP_MAX(log->furthest, commit->end);
    log->segment = WP_MAX(log->segment, commit->segment);
    if (commit->added > 0)
        log->reuses_in_a_row = commit->reuses ? log->reuses_in_a_row + 1 : 0;
    log->recycled |= log->reuses_in_a_row >= REUSES_THAT_SHOW_RECYCLING;
}

struct learn_log *learn_count_commit(struct learn_logs *logs, const char *path,
                                     const struct learn_commit *commit)
{
    struct learn_log *log;

    if (logs->glob != NULL && !matches(logs->glob, path)) {
        learn_count_step(&logs->cycle, NULL, &(struct learn_commit){0});
        return NULL;
    }
    log = log_of(logs, path);
    if (log->commits == 0)
        log->earlier_answers = logs->answers;
    log->commits++;
    log->mapped += commit->mapped;
    log->by_stores += commit->by_stores;
    log->whole_mappings += commit->whole_mapping;
    log->early_answers += commit->early_answers;
    log->most_early_answers = WP_MAX(log->most_early_answers, commit->early_answers);
    log->sent_early += commit->sent_early;
    log->following_answers += commit->follows_answer;
    log->spanning_answers += commit->spans_answer;
    log->by_syncfs += commit->by_syncfs;
    log->partial += commit->is_partial;
    /* One syncfs commits to several files at once, which are no steps of a transaction. */
    if (!commit->by_syncfs)
        learn_count_step(&logs->cycle, log, commit);
    /* Where a commit jumps, nothing shows how much of it is new. */
    if (!commit->continues)
        return log;
    log->rank++;
    log->in_sequence++;
    log->syncs[commit->sync]++;
    log->direct += commit->direct;
    log->open_seen += commit->open_seen;
    count_shape(log, commit, 1);
    count_place(log, commit);
    return log;
}

static void make_it_the_log(const struct learn_step *step)
{
    struct learn_log *log = step->log;
    uint64_t count = (uint64_t)step->total.count;
    uint64_t bytes = (uint64_t)(step->total.bytes / step->total.count);
    uint64_t writes = (uint64_t)(step->total.writes / step->total.count +
                                 0.5); /* NOLINT(bugprone-incorrect-roundings) */

    log->commits = log->in_sequence = count;
    log->direct = step->direct;
    log->open_seen = step->open_seen;
    log->repeating = 0;
    memset(log->syncs, 0, sizeof log->syncs);
    log->syncs[step->sync] = count;
    memset(log->classes, 0, sizeof log->classes);
    memset(log->alignments, 0, sizeof log->alignments);
    count_shape(log, &(struct learn_commit){writes, bytes, bytes, .edges = step->edges}, count);
    /* A journal that begins again for each transaction is no log of tiny segments. */
    log->segment = log->files = 0;
    if (learn_is_most((double)step->continuing, step->total.count))
        return;
    /* Pages that are written here and there cost what those of a reused segment do. */
    log->recycled = true;
    memset(log->spaces, 0, sizeof log->spaces);
}

void learn_count_transactions(struct learn_logs *logs)
{
    const struct learn_step *largest = learn_find_cycle(&logs->cycle);

    if (largest != NULL)
        make_it_the_log(largest);
}

void learn_count_risks(struct learn_logs *logs, const char *path, const struct learn_risks *risks)
{
    struct learn_log *log;

    if (logs->glob != NULL && !matches(logs->glob, path))
        return;
    /* Data files must not push a log out of a full table. */
    if (logs->count == LEARN_MAX_LOGS && risks->unsynced_writes < LEARN_LEAST_COMMITS &&
        learn_find_log(logs, path) == NULL)
        return;
    log = log_of(logs, path);
    log->risks.writes += risks->writes;
    log->risks.open_seen |= risks->open_seen;
    log->risks.syncs += risks->syncs;
    log->risks.empty_syncs += risks->empty_syncs;
    log->risks.mapped_bytes = WP_MAX(log->risks.mapped_bytes, risks->mapped_bytes);
    log->risks.unsynced_writes += risks->unsynced_writes;
    log->risks.missed_commits += risks->missed_commits;
}

const struct learn_log *learn_busiest_log(const struct learn_logs *logs,
                                          const struct learn_log *besides)
{
    const struct learn_log *busiest = NULL;

    if (logs->cycle.log != NULL)
        return besides == NULL ? logs->cycle.log : NULL;
    for (const struct learn_log *log = logs->logs; log < logs->logs + logs->count; log++)
        if (log != besides && log->in_sequence >= LEARN_LEAST_COMMITS &&
            (busiest == NULL || log->in_sequence > busiest->in_sequence))
            busiest = log;
    return busiest;
}
