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

/* In a full table a new log takes the place and the rank of the lowest, so that one which begins
 * late in the trace can still climb. */
static struct learn_log *log_of(struct learn_logs *logs, const char *path)
{
    struct learn_log *log = logs->logs;
    char pattern[WP_PATH_MAX];
    uint64_t rank;

    pattern_of(path, pattern);
    for (unsigned i = 0; i < logs->count; i++) {
        if (logs->glob != NULL || strcmp(logs->logs[i].pattern, pattern) == 0)
            return &logs->logs[i];
        if (logs->logs[i].rank < log->rank)
            log = &logs->logs[i];
    }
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

static void count_shape(struct learn_log *log, const struct learn_commit *commit)
{
    unsigned lowest_bit = highest_bit(commit->edges & (~commit->edges + 1));
    unsigned write_class = WP_MIN(highest_bit(commit->writes), LEARN_WRITE_CLASSES - 1);
    struct learn_class *class = &log->classes[write_class][learn_size_class(commit->added)];

    class->count++;
    class->bytes += (double)(commit->added > 0 ? commit->added : commit->written);
    class->writes += (double)commit->writes;
    log->alignments[WP_MIN(lowest_bit, LEARN_ALIGNMENTS - 1)]++;
    log->repeating += commit->added < commit->written;
}

static void count_place(struct learn_log *log, const struct learn_commit *commit)
{
    log->spaces[commit->space]++;
    log->files += commit->starts_file;
    log->furthest = WP_MAX(log->furthest, commit->end);
    log->segment = WP_MAX(log->segment, commit->segment);
    if (commit->added > 0)
        log->reuses_in_a_row = commit->reuses ? log->reuses_in_a_row + 1 : 0;
    log->recycled |= log->reuses_in_a_row >= REUSES_THAT_SHOW_RECYCLING;
}

void learn_count_commit(struct learn_logs *logs, const char *path,
                        const struct learn_commit *commit)
{
    struct learn_log *log;

    if (logs->glob != NULL && !matches(logs->glob, path))
        return;
    log = log_of(logs, path);
    log->commits++;
    /* Where a commit jumps, nothing shows how much of it is new. */
    if (!commit->continues)
        return;
    log->rank++;
    log->in_sequence++;
    log->syncs[commit->sync]++;
    log->direct += commit->direct;
    log->open_seen += commit->open_seen;
    count_shape(log, commit);
    count_place(log, commit);
}

void learn_count_risks(struct learn_logs *logs, const char *path, const struct learn_risks *risks)
{
    struct learn_log *log;

    if (logs->glob != NULL && !matches(logs->glob, path))
        return;
    log = log_of(logs, path);
    log->risks.unsynced_writes += risks->unsynced_writes;
    log->risks.commits_since_creation += risks->commits_since_creation;
    log->risks.commits_since_rename += risks->commits_since_rename;
}

const struct learn_log *learn_busiest_log(const struct learn_logs *logs,
                                          const struct learn_log *besides)
{
    const struct learn_log *busiest = NULL;

    for (const struct learn_log *log = logs->logs; log < logs->logs + logs->count; log++)
        if (log != besides && log->in_sequence >= LEARN_LEAST_COMMITS &&
            (busiest == NULL || log->in_sequence > busiest->in_sequence))
            busiest = log;
    return busiest;
}
