/* On a disk that is never idle, is the flush that we see our own? And the write of metadata?
 *
 * There each commit is paired with an imitation that leaves out the one step in question. An
 * overwrite is imitated by writing the data back, with no flush. An append is imitated by that and
 * a flush, with no metadata. Other programs add their work to both alike, so if the method leaves
 * out that step too, neither of the two does more than the other.
 *
 * An imitation also uses the method on a file in memory. Whatever it waits for there, such as a
 * sleep in a wrapper, is not our disk. */
#include "observe.h"
#include "../method/method.h"

enum { BARE_FLUSHES = 8 };

static int watch_bare_sync(struct wp_workspace *work, int fd, struct wp_activity *activity)
{
    struct wp_counters before;
    int result;

    wp_read_counters(work, &before);
    result = work->os->sync_in_kernel(work->os, fd);
    *activity = wp_activity_since(work, &before);
    return result;
}

/* A journal makes a commit wait longer than its imitation even if nothing is ever flushed. Syncing
 * a clean file involves no journal, so it shows whether this filesystem flushes at all. */
static void try_bare_flushes(const struct wp_imitator *imitator)
{
    struct wp_workspace *work = imitator->work;
    struct wp_bare_flushes *seen = &work->evidence->bare_flushes;

    for (; seen->tried < BARE_FLUSHES; seen->tried++) {
        struct wp_activity on_disk;
        struct wp_activity in_memory;

        if (watch_bare_sync(work, imitator->clean, &on_disk) < 0 ||
            watch_bare_sync(work, imitator->in_memory, &in_memory) < 0)
            continue;
        seen->flushed += on_disk.flushes > 0;
        seen->waited += on_disk.waits > in_memory.waits;
    }
}

static int add_to_file(struct wp_imitator *imitator, uint64_t at, const char *data, size_t size)
{
    struct wp_workspace *work = imitator->work;
    int result = at + size > work->size_limit ? -EFBIG : wp_spend(work, size, size);

    if (result == 0)
        result = wp_write_all(work->os, imitator->file, data, size, at);
    imitator->end = WP_MAX(imitator->end, at + size);
    return result < 0 ? result : work->os->write_back(work->os, imitator->file);
}

static int open_imitator(struct wp_imitator *imitator, const char *data, size_t size)
{
    struct wp_workspace *work = imitator->work;
    const struct wp_os *os = work->os;
    char name[WP_NAME_MAX];
    int result;

    imitator->in_memory = os->open_in_memory(os, O_RDWR | wp_sync_open_flags(os, imitator->method));
    imitator->file = wp_new_file(work, name);
    imitator->clean = wp_new_file(work, name);
    result = WP_MIN(imitator->in_memory, WP_MIN(imitator->file, imitator->clean));
    if (result >= 0)
        result = add_to_file(imitator, 0, data, size);
    return result < 0 ? result : os->sync_in_kernel(os, imitator->clean);
}

struct wp_activity wp_imitate_commit(struct wp_imitator *imitator, enum wp_write_kind kind,
                                     const char *data, size_t size)
{
    struct wp_workspace *work = imitator->work;
    const struct wp_os *os = work->os;
    struct wp_counters before;
    int result = imitator->end == 0 ? open_imitator(imitator, data, size) : 0;

    if (result == 0 && kind == WP_OVERWRITE)
        try_bare_flushes(imitator);
    wp_read_counters(work, &before);
    if (result == 0)
        result = add_to_file(imitator, kind == WP_OVERWRITE ? 0 : imitator->end, data, size);
    if (result == 0 && kind != WP_OVERWRITE)
        result = os->sync_in_kernel(os, imitator->clean);
    if (result == 0)
        result = wp_write_all(os, imitator->in_memory, data, size, 0);
    if (result == 0)
        result = wp_sync(os, imitator->in_memory, imitator->method);
    before.valid &= result == 0;
    if (result < 0)
        wp_close_imitator(imitator);
    return wp_activity_since(work, &before);
}

void wp_close_imitator(struct wp_imitator *imitator)
{
    wp_close(imitator->work->os, &imitator->file);
    wp_close(imitator->work->os, &imitator->clean);
    wp_close(imitator->work->os, &imitator->in_memory);
    imitator->end = 0;
}
