/* Where in its file a write lands, and how that space was made. */
#include "files.h"

void learn_note_space(struct file_state *file, enum learn_space made, uint64_t size)
{
    if (size >= LEAST_SEGMENT && size >= file->made_size) {
        file->made = made;
        file->made_size = size;
    }
}

/* Ends the time in which a new file got nothing but zeros. If they were enough for a segment, they
 * were its preallocation and no commit. */
void learn_end_zeros(struct file_state *file)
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

void learn_note_truncate(struct file_state *file, uint64_t size)
{
    if (file->size_known && size > WP_MAX(file->made_size, file->data_end))
        learn_note_space(file, LEARN_SPARSE, size);
    file->made_size = WP_MIN(file->made_size, size);
    file->data_end = WP_MIN(file->data_end, size);
    if (size == 0)
        file->unsynced = (struct unsynced){0};
}

bool learn_note_zeros(struct file_state *file, struct extent write, bool is_zeros)
{
    /* One zero far out makes a sparse file; one in each block is glibc's posix_fallocate. */
    if (file->only_zeros && is_zeros && write.end == write.start + 1 &&
        write.start > file->data_end) {
        learn_note_space(file, file->made_size > 0 ? LEARN_ALLOCATED : LEARN_SPARSE, write.end);
        return true;
    }
    /* O_CREAT opens old files too, and a new one is not begun in the middle. */
    if (file->only_zeros && write.start > WP_MAX(file->made_size, file->data_end))
        file->size_known = false;
    if (!is_zeros || write.start != file->data_end)
        learn_end_zeros(file);
    return false;
}

/* Does WRITE begin where BEFORE ended, or repeat its end and go on? */
bool learn_follows(struct extent write, struct extent before)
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

void learn_note_data(struct file_state *file, struct extent write, bool appends)
{
    struct learn_commit *commit = &file->pending;
    struct extent other = file->elsewhere;

    if (commit->writes == 0)
        commit->at_head = write.start <= LEAST_SEGMENT && write.end <= file->data_end;
    commit->is_header = commit->writes == 0 && write.end <= LEARN_HEADER_BYTES;
    if (!learn_follows(write, file->last)) {
        file->elsewhere = file->last;
        file->last = other;
    }
    if (learn_follows(write, file->last)) {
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
