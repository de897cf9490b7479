/* Following each call to its file and its descriptor.
 *
 * A file is known by its path, which strace prints with every descriptor. So it does not matter
 * which threads share descriptors, or whether the trace began after the file was opened. */
#include "files.h"

static void note_open(struct file_state *file, const struct learn_call *call)
{
    bool is_first = file->descriptor_count == 0 || file->deleted;
    bool name_unsynced = file->name_unsynced;
    struct descriptor *descriptor;

    if (file->deleted || (call->flags & LEARN_EMPTY))
        *file = (struct file_state){0};
    if ((call->flags & LEARN_EMPTY) || (is_first && (call->flags & LEARN_CREATE)))
        file->size_known = file->only_zeros = true;
    file->name_unsynced = is_first ? (call->flags & LEARN_CREATE) != 0 : name_unsynced;
    descriptor = learn_descriptor_of(file, call->fd);
    /* A reader in another process may have the same number as the writer. */
    if ((descriptor->flags & LEARN_WRITABLE) != 0 && (call->flags & LEARN_WRITABLE) == 0)
        return;
    *descriptor = (struct descriptor){
        .fd = call->fd, .flags = call->flags, .open_seen = true, .position_seen = true};
}

static void note_seek(struct file_state *file, const struct learn_call *call)
{
    struct descriptor *descriptor = learn_descriptor_of(file, call->fd);

    descriptor->position = call->offset;
    descriptor->position_seen = true;
    if ((call->flags & LEARN_FROM_END) && call->offset > WP_MAX(file->made_size, file->data_end)) {
        /* O_CREAT did not make a file that has more in it than we saw written. */
        file->name_unsynced &= file->renamed;
        file->size_known = true;
        file->only_zeros = false;
        learn_note_space(file, LEARN_UNSEEN, call->offset);
    }
}

static void note_call(struct learn_files *files, struct file *file, const struct learn_call *call)
{
    const unsigned changeable = LEARN_APPEND | LEARN_DIRECT;
    struct file_state *state = &file->state;
    struct descriptor *descriptor;

    switch (call->kind) {
    case LEARN_OPEN:
        if (state->deleted)
            learn_count_removal(files, file);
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
        learn_note_msync(files, file, call);
        break;
    case LEARN_SET_FLAGS:
        descriptor = learn_descriptor_of(state, call->fd);
        descriptor->flags = (descriptor->flags & ~changeable) | (call->flags & changeable);
        break;
    case LEARN_READ:
        learn_descriptor_of(state, call->fd)->position += call->size;
        break;
    case LEARN_WRITE:
        if (call->size > 0)
            learn_note_write(files, file, call);
        break;
    case LEARN_SEEK:
        note_seek(state, call);
        break;
    case LEARN_FSYNC:
    case LEARN_FDATASYNC:
        learn_descriptor_of(state, call->fd)->was_synced = true;
        learn_note_sync(files, file,
                        call->kind == LEARN_FSYNC ? LEARN_BY_FSYNC : LEARN_BY_FDATASYNC);
        break;
    case LEARN_ALLOCATE:
        /* Past a size that was kept, each commit still has to grow the file. */
        learn_note_space(state,
                         call->flags & LEARN_KEEP_SIZE      ? LEARN_GROWN
                         : call->flags & LEARN_WRITE_ZEROES ? LEARN_ZEROED
                                                            : LEARN_ALLOCATED,
                         call->offset + call->size);
        break;
    case LEARN_TRUNCATE:
        learn_note_truncate(state, call->size);
        if (call->size == 0)
            learn_note_emptied(files, state);
        break;
    default:
        break;
    }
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

    files->thread = call->thread;
    if (call->kind == LEARN_RENAME) {
        learn_note_rename(files, call->path, call->new_path);
    } else if (call->kind == LEARN_UNLINK) {
        learn_note_unlink(files, call->path);
    } else if (call->kind == LEARN_LINK) {
        learn_note_link(files, call->path);
    } else if (call->kind == LEARN_SYNC_ALL) {
        learn_note_sync_of_all(files);
    } else if ((file = file_of(files, call)) != NULL) {
        file->last_used = ++files->clock;
        note_call(files, file, call);
    } else if (call->kind == LEARN_FSYNC || call->kind == LEARN_FDATASYNC) {
        learn_note_directory_sync(files, call->path);
        learn_note_empty_sync(files);
    } else {
        return call->kind != LEARN_MSYNC;
    }
    return true;
}
