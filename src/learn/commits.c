/* From writes and syncs to commits. */
#include "files.h"

#include <unistd.h>

void learn_note_empty_sync(struct learn_files *files)
{
    files->last_sync.log = NULL;
    learn_count_step(&files->logs->cycle, NULL, &(struct learn_commit){0});
}

/* The sync that ends the preallocation of a file covers none of its data. */
static void count_sync(struct learn_risks *risks)
{
    if (risks->writes > 0 || risks->mapped_bytes > 0)
        risks->syncs++;
}

/* Less than a page is a pointer into the log, and a file that only grows is a second log. */
static bool rewrites_pages(const struct learn_commit *commit)
{
    if (commit->written < LEARN_PAGE)
        return false;
    return commit->starts_file || !commit->continues || commit->added < commit->written;
}

/* A checkpoint syncs the log, and then copies what it holds to a data file. FILE has just been
 * synced, and may be that data file. */
static void count_checkpoint(struct learn_files *files, const struct file_state *file)
{
    const struct learn_commit *logged = &files->last_sync.commit;
    struct learn_log *log = files->last_sync.log;

    if (log == NULL || log == file->log || files->answered_at > logged->clock)
        return;
    /* One syncfs commits to both files, in no order. */
    if (logged->by_syncfs || !logged->continues || !rewrites_pages(&file->pending))
        return;
    log->checkpoints.count++;
    log->checkpoints.writes += logged->writes;
    log->checkpoints.logged_bytes += logged->added;
    log->checkpoints.rewritten_bytes += file->pending.written;
}

void learn_note_sync(struct learn_files *files, struct file *file, enum learn_sync sync)
{
    struct file_state *state = &file->state;

    state->synced_at = files->clock;
    count_sync(&state->risks);
    /* A write with O_DSYNC syncs only itself. */
    if (sync == LEARN_BY_FSYNC || sync == LEARN_BY_FDATASYNC) {
        state->writes_in_sequence = 0;
        learn_end_unsynced(files, state);
    } else {
        state->pending.is_header = false;
    }
    if (state->pending.writes > 0)
        learn_end_zeros(state);
    if (state->pending.writes == 0) {
        state->risks.empty_syncs++;
        learn_note_empty_sync(files);
        return;
    }
    state->pending.sync = sync;
    state->pending.clock = files->clock;
    state->pending.starts_file = state->pending.continues && !state->committed;
    state->committed |= state->pending.continues;
    state->commits_under_that_name += state->name_unsynced && state->pending.continues;
    state->committed_at = files->clock;
    files->committed_at = files->clock;
    files->committed_by = files->thread;
    state->log = learn_count_commit(files->logs, file->path, &state->pending);
    learn_count_lost_commit(file);
    count_checkpoint(files, state);
    files->last_sync.log = state->log;
    files->last_sync.commit = state->pending;
    state->pending = (struct learn_commit){0};
}

/* The trace does not show which files share a filesystem, so syncfs counts for all of them. */
void learn_note_sync_of_all(struct learn_files *files)
{
    files->clock++;
    for (struct file *file = files->files; file < files->files + files->count; file++) {
        struct file_state *state = &file->state;

        if (state->risks.writes == 0 || state->pending.writes == 0 || state->deleted ||
            !learn_is_on_disk(file)) {
            count_sync(&state->risks);
            continue;
        }
        state->pending.by_syncfs = true;
        learn_note_sync(files, file, LEARN_BY_FSYNC);
    }
    learn_note_directory_sync(files, NULL);
}

/* Writes with O_DSYNC that follow each other are a log themselves, which can restore the rest of
 * its file. Rewriting a header is not that. */
static bool continues_synced_log(const struct file_state *file, struct extent write)
{
    if (!learn_follows(write, file->last_synced))
        return false;
    return write.end > file->last_synced.end || write.end > LEARN_HEADER_BYTES;
}

/* WRITE has O_DSYNC or O_SYNC among its FLAGS, and is the last of the pending commit. */
static void note_synced_write(struct learn_files *files, struct file *file, struct extent write,
                              unsigned flags)
{
    struct file_state *state = &file->state;
    uint64_t plain_writes = state->pending.writes - 1;

    if (plain_writes == 0 || state->unsynced.writes == 0 || continues_synced_log(state, write))
        state->writes_in_sequence = 0;
    else
        state->pending.is_partial = state->unsynced.writes > plain_writes;
    state->last_synced = write;
    learn_note_sync(files, file, flags & LEARN_SYNC ? LEARN_BY_O_SYNC : LEARN_BY_O_DSYNC);
}

void learn_note_write(struct learn_files *files, struct file *file, const struct learn_call *call)
{
    struct file_state *state = &file->state;
    struct descriptor *descriptor = learn_descriptor_of(state, call->fd);
    unsigned flags = descriptor->flags | call->flags;
    bool appends = flags & LEARN_APPEND;
    bool placed = !appends && (call->has_offset || descriptor->position_seen);
    uint64_t start = !placed            ? state->last.end
                     : call->has_offset ? call->offset
                                        : descriptor->position;
    struct extent write = {start, start + call->size};

    if (!call->has_offset)
        descriptor->position = write.end;
    learn_count_truncation(state);
    if (learn_note_zeros(state, write, call->zeros))
        return;
    /* A file from before the trace, renamed and then written from its start, is an old segment. */
    if (state->renamed && !state->size_known && placed && start == 0)
        state->data_end = UINT64_MAX;
    /* Nobody expects standard output to be synced, nor a file that has no name. */
    if (call->fd > STDERR_FILENO && !state->only_zeros && !state->deleted) {
        state->risks.writes++;
        state->risks.open_seen |= descriptor->open_seen;
        if (learn_follows(write, state->last))
            learn_note_append(files, state, call, write);
    }
    if (state->pending.writes == 0)
        state->pending.follows_answer = files->answered_at > state->synced_at;
    else
        state->pending.spans_answer |= files->answered_at > state->written_at;
    state->written_at = files->clock;
    learn_note_data(state, write, appends);
    state->pending.end = placed ? write.end : 0;
    state->pending.is_deleted = call->is_deleted;
    state->pending.direct = flags & LEARN_DIRECT;
    state->pending.open_seen = descriptor->open_seen;
    if (flags & (LEARN_SYNC | LEARN_DSYNC))
        note_synced_write(files, file, write, flags);
    /* A descriptor that was neither opened nor synced in the trace may have O_DSYNC. */
    else if (!state->only_zeros && (descriptor->open_seen || descriptor->was_synced))
        learn_note_unsynced(files, state, call);
}

/* Stores to a mapping are no calls, so the range that is synced stands for them. A whole mapping
 * says nothing of their size, and is taken for its last page. */
void learn_note_msync(struct learn_files *files, struct file *file, const struct learn_call *call)
{
    struct file_state *state = &file->state;
    const struct mapping *mapping = &state->mapping;
    uint64_t start = mapping->offset + (call->address - mapping->address);
    struct extent range = {start, wp_round_up(start + call->size, LEARN_PAGE)};

    if (call->size >= mapping->size)
        range.start = range.end - LEARN_PAGE;
    learn_end_zeros(state);
    if (state->pending.writes == 0 && call->size > 0) {
        learn_note_data(state, range, false);
        state->pending.end = range.end;
        state->pending.is_deleted = state->deleted;
        state->pending.open_seen = true;
        state->pending.by_stores = true;
        state->pending.whole_mapping = call->size >= mapping->size;
    }
    state->pending.mapped = true;
    learn_note_sync(files, file, LEARN_BY_FDATASYNC);
}
