/* From calls to commits.
 *
 * A file is known by its path, which strace prints with every descriptor. So it does not matter
 * which threads share descriptors, or whether the trace began after the file was opened. */
#include "files.h"

#include <unistd.h>

/* Less space than this, made ahead of the writes, is a header and not a segment. */
#define LEAST_SEGMENT (64 * WP_KIB)

/* A descriptor whose opening was not seen is taken for a duplicate of the last one used. */
static struct descriptor *descriptor_of(struct file_state *file, uint64_t fd)
{
    struct descriptor found = file->descriptors[0];
    unsigned i = 0;

    while (i < file->descriptor_count && file->descriptors[i].fd != fd)
        i++;
    if (i < file->descriptor_count)
        found = file->descriptors[i];
    else if (i < MAX_DESCRIPTORS)
        file->descriptor_count++;
    else
        i--;
    memmove(file->descriptors + 1, file->descriptors, i * sizeof found);
    /* LMDB syncs one descriptor of its file, and has O_DSYNC on another. */
    found.was_synced &= found.fd == fd;
    found.fd = fd;
    file->descriptors[0] = found;
    return file->descriptors;
}

static void note_open(struct file_state *file, const struct learn_call *call)
{
    bool is_first = file->descriptor_count == 0 || file->deleted;
    bool name_unsynced = file->name_unsynced;

    if (file->deleted || (call->flags & LEARN_EMPTY))
        *file = (struct file_state){0};
    if ((call->flags & LEARN_EMPTY) || (is_first && (call->flags & LEARN_CREATE)))
        file->size_known = file->only_zeros = true;
    file->name_unsynced = is_first ? (call->flags & LEARN_CREATE) != 0 : name_unsynced;
    *descriptor_of(file, call->fd) = (struct descriptor){
        .fd = call->fd, .flags = call->flags, .open_seen = true, .position_seen = true};
}

static void note_space(struct file_state *file, enum learn_space made, uint64_t size)
{
    if (size >= LEAST_SEGMENT && size >= file->made_size) {
        file->made = made;
        file->made_size = size;
    }
}

/* Ends the time in which a new file got nothing but zeros. If they were enough for a segment, they
 * were its preallocation and no commit. */
static void end_zeros(struct file_state *file)
{
    if (file->only_zeros && file->pending.written >= LEAST_SEGMENT) {
        file->made = LEARN_ZEROED;
        file->made_size = WP_MAX(file->made_size, file->data_end);
        file->data_end = 0;
        file->last = file->elsewhere = (struct extent){0, 0};
        file->pending = (struct learn_commit){0};
    }
    file->only_zeros = false;
}

void learn_note_answer(struct learn_files *files, uint64_t thread, enum learn_answer kind)
{
    struct answer *answer = &files->answers[thread % MAX_THREADS];

    files->answered_at = ++files->clock;
    if (answer->thread != thread)
        *answer = (struct answer){.thread = thread};
    answer->clock = files->clock;
    if (kind == LEARN_SOCKET_ANSWER)
        answer->socket_clock = files->clock;
}

/* Has the thread of the last unsynced write answered since? Then it may have called that a commit.
 */
static void count_early_answer(const struct learn_files *files, struct file_state *file)
{
    const struct unsynced *unsynced = &file->unsynced;
    const struct answer *answer = &files->answers[unsynced->thread % MAX_THREADS];

    if (unsynced->writes == 0 || answer->thread != unsynced->thread)
        return;
    file->pending.early_answers += answer->clock > unsynced->clock;
    file->pending.sent_early |= answer->socket_clock > unsynced->clock;
}

static void note_unsynced(const struct learn_files *files, struct file_state *file,
                          const struct learn_call *call)
{
    count_early_answer(files, file);
    file->unsynced =
        (struct unsynced){file->unsynced.writes + 1, call->thread, call->fd, files->clock, false};
}

static void end_unsynced(const struct learn_files *files, struct file_state *file)
{
    count_early_answer(files, file);
    file->unsynced = (struct unsynced){0};
}

static void note_empty_sync(struct learn_files *files)
{
    learn_count_step(&files->logs->cycle, NULL, &(struct learn_commit){0});
}

/* The sync that ends the preallocation of a file covers none of its data. */
static void count_sync(struct learn_risks *risks)
{
    if (risks->writes > 0 || risks->mapped_bytes > 0)
        risks->syncs++;
}

static void note_sync(struct learn_files *files, struct file *file, enum learn_sync sync)
{
    struct file_state *state = &file->state;

    state->writes_in_sequence = 0;
    state->synced_at = files->clock;
    count_sync(&state->risks);
    /* A write with O_DSYNC syncs only itself. */
    if (sync == LEARN_BY_FSYNC || sync == LEARN_BY_FDATASYNC)
        end_unsynced(files, state);
    else
        state->pending.is_header = false;
    if (state->pending.writes > 0)
        end_zeros(state);
    if (state->pending.writes == 0) {
        note_empty_sync(files);
        return;
    }
    state->pending.sync = sync;
    state->pending.clock = files->clock;
    state->pending.starts_file = state->pending.continues && !state->committed;
    state->committed |= state->pending.continues;
    state->commits_under_that_name += state->name_unsynced && state->pending.continues;
    files->committed_at = files->clock;
    learn_count_commit(files->logs, file->path, &state->pending);
    state->pending = (struct learn_commit){0};
}

/* The trace does not show which files share a filesystem, so syncfs counts for all of them. */
static void note_sync_of_all(struct learn_files *files)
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
        note_sync(files, file, LEARN_BY_FSYNC);
    }
    learn_note_directory_sync(files, NULL);
}

/* Does WRITE begin where BEFORE ended, or repeat its end and go on? */
static bool follows(struct extent write, struct extent before)
{
    return write.start >= before.start && write.start <= before.end && write.end >= before.end;
}

/* Notes in the pending commit what kind of space WRITE went to. */
static void note_destination(struct file_state *file, struct extent write, bool appends)
{
    struct learn_commit *commit = &file->pending;

    if (write.end > file->last.end)
        commit->reuses = write.end <= file->data_end;
    if (appends || (file->size_known && write.end > file->made_size))
        commit->space = LEARN_GROWN;
    else if (write.end <= file->made_size)
        commit->space = file->made;
    if (write.end <= file->made_size)
        commit->segment = file->made_size;
    else if (commit->reuses && file->data_end != UINT64_MAX)
        commit->segment = file->data_end;
}

static void note_data(struct file_state *file, struct extent write, bool appends)
{
    struct learn_commit *commit = &file->pending;
    struct extent other = file->elsewhere;

    if (commit->writes == 0)
        commit->at_head = write.start <= LEAST_SEGMENT && write.end <= file->data_end;
    commit->is_header = commit->writes == 0 && write.end <= 2 * LEARN_PAGE;
    if (!follows(write, file->last)) {
        file->elsewhere = file->last;
        file->last = other;
    }
    if (follows(write, file->last)) {
        commit->continues |= commit->writes == 0;
        commit->added += write.end - file->last.end;
        note_destination(file, write, appends);
    } else {
        commit->added += write.end - write.start;
    }
    commit->writes++;
    commit->written += write.end - write.start;
    commit->edges |= write.start | write.end;
    file->last = write;
    file->data_end = WP_MAX(file->data_end, write.end);
}

/* A second log grows by a record with every commit of the first. A data file, which that log can
 * restore, grows by whole pages. */
static void note_append(const struct learn_files *files, struct file_state *file,
                        struct extent write)
{
    bool adds_pages = write.start == file->last.end && (write.start | write.end) % LEARN_PAGE == 0;
    bool missed_commit = file->writes_in_sequence > 0 && files->committed_at > file->appended_at;

    file->risks.missed_commits += missed_commit && !adds_pages;
    file->writes_in_sequence++;
    file->appended_at = files->clock;
}

static void note_write(struct learn_files *files, struct file *file, const struct learn_call *call)
{
    struct file_state *state = &file->state;
    struct descriptor *descriptor = descriptor_of(state, call->fd);
    unsigned flags = descriptor->flags | call->flags;
    bool appends = flags & LEARN_APPEND;
    bool placed = !appends && (call->has_offset || descriptor->position_seen);
    uint64_t start = !placed            ? state->last.end
                     : call->has_offset ? call->offset
                                        : descriptor->position;
    struct extent write = {start, start + call->size};

    if (!call->has_offset)
        descriptor->position = write.end;
    /* One zero far out makes a sparse file; one in each block is glibc's posix_fallocate. */
    if (state->only_zeros && call->zeros && call->size == 1 && start > state->data_end) {
        note_space(state, state->made_size > 0 ? LEARN_ALLOCATED : LEARN_SPARSE, write.end);
        return;
    }
    /* O_CREAT opens old files too, and a new one is not begun in the middle. */
    if (state->only_zeros && start > WP_MAX(state->made_size, state->data_end))
        state->size_known = false;
    if (!call->zeros || start != state->data_end)
        end_zeros(state);
    /* A file from before the trace, renamed and then written from its start, is an old segment. */
    if (state->renamed && !state->size_known && placed && start == 0)
        state->data_end = UINT64_MAX;
    /* Standard output and error may go to a file too, which nobody expects to be synced. */
    if (call->fd > STDERR_FILENO && !state->only_zeros) {
        state->risks.writes++;
        state->risks.open_seen |= descriptor->open_seen;
        if (follows(write, state->last))
            note_append(files, state, write);
    }
    if (state->pending.writes == 0)
        state->pending.follows_answer = files->answered_at > state->synced_at;
    note_data(state, write, appends);
    state->pending.end = placed ? write.end : 0;
    state->pending.direct = flags & LEARN_DIRECT;
    state->pending.open_seen = descriptor->open_seen;
    if (flags & (LEARN_SYNC | LEARN_DSYNC))
        note_sync(files, file, flags & LEARN_SYNC ? LEARN_BY_O_SYNC : LEARN_BY_O_DSYNC);
    /* A descriptor that was neither opened nor synced in the trace may have O_DSYNC. */
    else if (!state->only_zeros && (descriptor->open_seen || descriptor->was_synced))
        note_unsynced(files, state, call);
}

/* The last mapping that was made at ADDRESS, since an older one there must have gone. */
static struct file *file_mapped_at(struct learn_files *files, uint64_t address)
{
    struct file *found = NULL;

    for (struct file *file = files->files; file < files->files + files->count; file++) {
        const struct mapping *mapping = &file->state.mapping;

        if (address - mapping->address < mapping->size &&
            (found == NULL || mapping->clock > found->state.mapping.clock))
            found = file;
    }
    return found;
}

/* Stores to a mapping are no calls, so the range that is synced stands for them. A whole mapping
 * says nothing of their size, and is taken for its last page. */
static void note_msync(struct learn_files *files, struct file *file, const struct learn_call *call)
{
    struct file_state *state = &file->state;
    const struct mapping *mapping = &state->mapping;
    uint64_t start = mapping->offset + (call->address - mapping->address);
    struct extent range = {start, wp_round_up(start + call->size, LEARN_PAGE)};

    if (call->size >= mapping->size)
        range.start = range.end - LEARN_PAGE;
    end_zeros(state);
    if (state->pending.writes == 0 && call->size > 0) {
        note_data(state, range, false);
        state->pending.end = range.end;
        state->pending.open_seen = true;
        state->pending.whole_mapping = call->size >= mapping->size;
    }
    state->pending.mapped = true;
    note_sync(files, file, LEARN_BY_FDATASYNC);
}

/* The name of a journal that was committed to and removed has come back. */
static void count_removal(struct learn_files *files, const struct file *file)
{
    struct learn_log *log = learn_find_log(files->logs, file->path);

    if (log != NULL && file->state.committed && file->state.removal_unsynced)
        log->risks.removals++;
}

static void note_seek(struct file_state *file, const struct learn_call *call)
{
    struct descriptor *descriptor = descriptor_of(file, call->fd);

    descriptor->position = call->offset;
    descriptor->position_seen = true;
    if ((call->flags & LEARN_FROM_END) && call->offset > WP_MAX(file->made_size, file->data_end)) {
        file->size_known = true;
        file->only_zeros = false;
        note_space(file, LEARN_UNSEEN, call->offset);
    }
}

static void note_truncate(struct file_state *file, uint64_t size)
{
    if (file->size_known && size > WP_MAX(file->made_size, file->data_end))
        note_space(file, LEARN_SPARSE, size);
    file->made_size = WP_MIN(file->made_size, size);
    file->data_end = WP_MIN(file->data_end, size);
    if (size == 0)
        file->unsynced = (struct unsynced){0};
}

static void note_call(struct learn_files *files, struct file *file, const struct learn_call *call)
{
    const unsigned changeable = LEARN_APPEND | LEARN_DIRECT;
    struct file_state *state = &file->state;
    struct descriptor *descriptor;

    switch (call->kind) {
    case LEARN_OPEN:
        if (state->deleted)
            count_removal(files, file);
        if (state->deleted || (call->flags & LEARN_EMPTY)) {
            state->unsynced.is_closed = false; /* the program itself has thrown them away */
            learn_report_risks(files, file);
        }
        note_open(state, call);
        break;
    case LEARN_CLOSE:
        state->unsynced.is_closed |= state->unsynced.fd == call->fd;
        break;
    case LEARN_MAP:
        state->mapping = (struct mapping){call->address, call->size, call->offset, files->clock};
        if ((call->flags & LEARN_WRITABLE) && call->size >= LEAST_SEGMENT)
            state->risks.mapped_bytes = WP_MAX(state->risks.mapped_bytes, call->size);
        break;
    case LEARN_MSYNC:
        note_msync(files, file, call);
        break;
    case LEARN_SET_FLAGS:
        descriptor = descriptor_of(state, call->fd);
        descriptor->flags = (descriptor->flags & ~changeable) | (call->flags & changeable);
        break;
    case LEARN_READ:
        descriptor_of(state, call->fd)->position += call->size;
        break;
    case LEARN_WRITE:
        if (call->size > 0)
            note_write(files, file, call);
        break;
    case LEARN_SEEK:
        note_seek(state, call);
        break;
    case LEARN_FSYNC:
    case LEARN_FDATASYNC:
        descriptor_of(state, call->fd)->was_synced = true;
        note_sync(files, file, call->kind == LEARN_FSYNC ? LEARN_BY_FSYNC : LEARN_BY_FDATASYNC);
        break;
    case LEARN_ALLOCATE:
        /* Past a size that was kept, each commit still has to grow the file. */
        note_space(state,
                   call->flags & LEARN_KEEP_SIZE      ? LEARN_GROWN
                   : call->flags & LEARN_WRITE_ZEROES ? LEARN_ZEROED
                                                      : LEARN_ALLOCATED,
                   call->offset + call->size);
        break;
    case LEARN_TRUNCATE:
        note_truncate(state, call->size);
        break;
    default:
        break;
    }
}

/* Files that are only read would crowd the others out of the table. */
static bool is_worth_following(const struct learn_call *call)
{
    return call->kind == LEARN_WRITE || call->kind == LEARN_ALLOCATE || call->kind == LEARN_MAP ||
           call->kind == LEARN_TRUNCATE || (call->flags & LEARN_WRITABLE) != 0;
}

static struct file *file_of(struct learn_files *files, const struct learn_call *call)
{
    struct file *file;

    if (call->kind == LEARN_MSYNC)
        return file_mapped_at(files, call->address);
    file = learn_find_file(files, call->path);
    return file == NULL && is_worth_following(call) ? learn_add_file(files, call->path) : file;
}

bool learn_follow(struct learn_files *files, const struct learn_call *call)
{
    struct file *file;

    if (call->kind == LEARN_RENAME) {
        learn_note_rename(files, call->path, call->new_path);
    } else if (call->kind == LEARN_UNLINK) {
        learn_note_unlink(files, call->path);
    } else if (call->kind == LEARN_SYNC_ALL) {
        note_sync_of_all(files);
    } else if ((file = file_of(files, call)) != NULL) {
        file->last_used = ++files->clock;
        note_call(files, file, call);
    } else if (call->kind == LEARN_FSYNC || call->kind == LEARN_FDATASYNC) {
        learn_note_directory_sync(files, call->path);
        note_empty_sync(files);
    } else {
        return call->kind != LEARN_MSYNC;
    }
    return true;
}
