/* What is unsynced in each file, and who has answered meanwhile. */
#include "files.h"

void learn_note_answer(struct learn_files *files, uint64_t thread, enum learn_answer kind)
{
    struct answer *answer = &files->answers[thread % MAX_THREADS];

    files->answered_at = ++files->clock;
    files->logs->answers++;
    if (answer->thread != thread)
        *answer = (struct answer){.thread = thread};
    answer->clock = files->clock;
    if (kind == LEARN_SOCKET_ANSWER)
        answer->socket_clock = files->clock;
}

/* Has the thread of an unsynced WRITE answered since? Then it may have called that a commit. */
static void count_early_answer(const struct learn_files *files, struct file_state *file,
                               struct unsynced_write *write)
{
    const struct answer *answer = &files->answers[write->thread % MAX_THREADS];

    if (write->clock > 0 && answer->thread == write->thread) {
        file->pending.early_answers += answer->clock > write->clock;
        file->pending.sent_early |= answer->socket_clock > write->clock;
    }
    write->clock = 0;
}

static void count_early_answers(const struct learn_files *files, struct file_state *file)
{
    for (int i = 0; file->unsynced.writes > 0 && i < MAX_WRITERS; i++)
        count_early_answer(files, file, &file->unsynced.latest[i]);
}

void learn_note_unsynced(const struct learn_files *files, struct file_state *file,
                         const struct learn_call *call)
{
    struct unsynced *unsynced = &file->unsynced;
    struct unsynced_write *latest = &unsynced->latest[call->thread % MAX_WRITERS];

    count_early_answer(files, file, latest);
    *latest = (struct unsynced_write){call->thread, files->clock};
    unsynced->writes++;
    unsynced->fd = call->fd;
    unsynced->clock = files->clock;
    unsynced->is_closed = false;
}

void learn_end_unsynced(const struct learn_files *files, struct file_state *file)
{
    count_early_answers(files, file);
    file->unsynced = (struct unsynced){0};
}

/* A second log grows with every commit of the first. A data file, which that log can restore, gets
 * whole pages: of zeros as it grows, and of data from a thread that does not commit. */
void learn_note_append(const struct learn_files *files, struct file_state *file,
                       const struct learn_call *call, struct extent write)
{
    bool adds_pages = write.start == file->last.end && (write.start | write.end) % LEARN_PAGE == 0;
    bool is_data = adds_pages && (call->zeros || call->thread != files->committed_by);
    bool missed_commit = file->writes_in_sequence > 0 && files->committed_at > file->appended_at;

    file->risks.missed_commits += missed_commit && !is_data;
    file->writes_in_sequence++;
    file->appended_at = files->clock;
}

/* A rollback journal is emptied once the data file is synced, and before the answer. A log holds
 * finished transactions, and may safely come back: it is emptied after the answer, or by a
 * checkpoint that has synced it once more. */
void learn_note_emptied(const struct learn_files *files, struct file_state *file)
{
    const struct answer *answer = &files->answers[files->thread % MAX_THREADS];
    bool has_answered = answer->thread == files->thread && answer->clock > file->written_at;

    if (has_answered || file->synced_at > file->committed_at)
        return;
    file->unsynced.ends_journal = files->committed_at > file->committed_at;
}

/* Call it before each write: a truncation that is still unsynced by then counts as a risk. */
void learn_count_truncation(struct file_state *file)
{
    if (file->log != NULL && file->unsynced.ends_journal)
        file->log->risks.truncations++;
    file->unsynced.ends_journal = false;
}

/* The name of a journal that was committed to and removed has come back. */
void learn_count_removal(struct learn_files *files, const struct file *file)
{
    struct learn_log *log = learn_find_log(files->logs, file->path);

    if (log != NULL && file->state.committed && file->state.removal_unsynced)
        log->risks.removals++;
}

/* A file made with O_TMPFILE is shown as "#INODE", and as deleted even after it gets a name. */
static bool may_have_another_name(const struct file *file)
{
    return file->state.linked || strstr(file->path, "/#") != NULL;
}

/* Call it after each commit. One to a file that has no name is lost, however well it is synced. */
void learn_count_lost_commit(struct file *file)
{
    struct file_state *state = &file->state;
    struct learn_log *log = state->log;

    if (log == NULL || !state->pending.is_deleted || may_have_another_name(file)) {
        state->commits_since_removal = 0;
        return;
    }
    state->commits_since_removal++;
    log->risks.commits_since_removal =
        WP_MAX(log->risks.commits_since_removal, state->commits_since_removal);
}

/* A file stays part of the log that it last committed to, whatever it has been renamed to. */
static struct learn_log *log_of(struct learn_files *files, const struct file *file)
{
    return file->state.log != NULL ? file->state.log : learn_find_log(files->logs, file->path);
}

/* Writes that will never be synced are no commit in progress if their file was closed, or if the
 * log has begun another since. */
void learn_report_abandoned(struct learn_files *files, struct file *file)
{
    struct file_state *state = &file->state;
    const struct unsynced *unsynced = &state->unsynced;
    struct learn_log *log = unsynced->writes > 0 ? log_of(files, file) : NULL;
    bool is_kept = !state->deleted && file->path[0] != '\0';

    if (log != NULL && ((unsynced->is_closed && is_kept) || log->last_file_began > unsynced->clock))
        log->risks.abandoned_writes += unsynced->writes;
    learn_end_unsynced(files, state);
    if (log != NULL)
        log->most_early_answers = WP_MAX(log->most_early_answers, state->pending.early_answers);
}

/* A file that is begun in the middle was only opened, not made. One that is soon removed was a
 * draft, and may have been linked to a name that is synced. */
static void report_name(const struct file_state *file)
{
    if (file->log == NULL || (file->deleted && file->commits_under_that_name < LEARN_LEAST_COMMITS))
        return;
    if (file->renamed)
        file->log->risks.commits_since_rename += file->commits_under_that_name;
    else if (file->size_known)
        file->log->risks.commits_since_creation += file->commits_under_that_name;
}

bool learn_is_on_disk(const struct file *file)
{
    return file->path[0] != '\0' && !wp_starts_with(file->path, "/dev/") &&
           !wp_starts_with(file->path, "/proc/") && !wp_starts_with(file->path, "/memfd:");
}

void learn_report_risks(struct learn_files *files, struct file *file)
{
    struct learn_risks risks = file->state.risks;
    bool was_used = risks.mapped_bytes > 0 || risks.writes >= LEARN_LEAST_COMMITS;

    learn_report_abandoned(files, file);
    report_name(&file->state);
    risks.unsynced_writes = file->state.writes_in_sequence;
    if (was_used && learn_is_on_disk(file))
        learn_count_risks(files->logs, file->path, &risks);
}
