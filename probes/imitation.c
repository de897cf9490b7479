/* On a disk that never rests, is the flush that we see our own? And the write of metadata?
 *
 * There each commit is paired with an imitation that leaves out the one step in question. An
 * overwrite is imitated by writing the data back, with no flush. An append is imitated by that and
 * a flush, with no metadata. Other programs add their work to both alike, so if the method leaves
 * out that step too, neither of the two does more than the other.
 *
 * An imitation also uses the method on a file in memory. Whatever it waits for there, such as a
 * sleep in a wrapper, is not our disk. */
#include "run.h"

#ifndef SYS_memfd_create
#define SYS_memfd_create (-1)
#endif
/* By the bare system call, past whatever may stand in for libc's. */
#define sync_in_kernel(fd) WP_ON_LINUX(syscall(SYS_fdatasync, fd))

/* A journal makes a commit wait longer than its imitation even if nothing is ever flushed. Syncing
 * a clean file involves no journal, so it shows whether this filesystem flushes at all. A thread
 * sleeps now and then for no disk, and a quick disk can answer before it does. */
static bool flushes_for_clean_file(struct wp_run *run, const struct wp_imitator *imitator)
{
    enum { TRIES = 8, LEAST_WAITS = 3 };
    unsigned flushed = 0;
    unsigned waited = 0;

    wp_poll(&run->storage);
    for (int i = 0; i < TRIES; i++) {
        WP_DO(run, sync_in_kernel(imitator->clean));
        struct wp_activity on_disk = wp_poll(&run->storage);
        WP_DO(run, sync_in_kernel(imitator->in_memory));
        waited += on_disk.waits > wp_poll(&run->storage).waits;
        flushed += on_disk.flushes > 0;
    }
    return flushed == TRIES && waited >= LEAST_WAITS;
}

static void write_unflushed(struct wp_run *run, struct wp_imitator *imitator, size_t size,
                            uint64_t at)
{
    imitator->end = WP_MAX(imitator->end, at + size);
    wp_spend(run, size, size, imitator->end);
    wp_write(run, imitator->file, size, at, true);
    WP_DO(run, wp_write_back(imitator->file));
}

struct wp_activity wp_imitate(struct wp_run *run, struct wp_imitator *imitator,
                              enum wp_write_kind kind, size_t size)
{
    int check = run->step;
    int error = run->error;

    run->step = WP_IMITATION;
    wp_take_result(run, run->request.is_forbidden[WP_IMITATION] ? -WP_EKILLED : 0);
    if (imitator->end == 0 && run->error == 0) {
        int memory = WP_ON_LINUX(syscall(SYS_memfd_create, "walprobe", 1 /* MFD_CLOEXEC */));
        char path[WP_NAME_MAX];

        WP_SET(path, "/proc/self/fd/%d", memory);
        imitator->in_memory =
            open(path, O_RDWR | O_CLOEXEC | wp_sync_open_flags(wp_method_of(check)), 0);
        wp_close(&memory);
        imitator->file = wp_new_file(run, 0);
        imitator->clean = wp_new_file(run, 0);
        write_unflushed(run, imitator, size, 0);
        WP_DO(run, sync_in_kernel(imitator->clean));
        run->storage.hides_waits |= kind == WP_OVERWRITE && !flushes_for_clean_file(run, imitator);
    }
    wp_poll(&run->storage);
    /* A tracer makes each call a wait, so the side with more calls would win. */
    run->evidence[check].is_traced |= wp_thread_usage().waits > run->storage.waits;
    write_unflushed(run, imitator, size, kind == WP_OVERWRITE ? 0 : imitator->end);
    if (kind != WP_OVERWRITE)
        WP_DO(run, sync_in_kernel(imitator->clean));
    wp_write(run, imitator->in_memory, size, 0, true);
    WP_DO(run, wp_sync(imitator->in_memory, wp_method_of(check)));
    struct wp_activity activity = wp_poll(&run->storage);
    activity.is_counted &= run->error == 0;
    run->error = error;
    run->step = check;
    return activity;
}

#define COMPARE(ours, theirs) (((ours) > (theirs)) - ((ours) < (theirs)))

bool wp_beats_imitation(enum wp_write_kind kind, struct wp_activity commit,
                        struct wp_activity imitation)
{
    /* Our thread's waits, the flushes and the bytes each vote. Writing the data back takes one
     * wait, even if the imitation was spared it. */
    int votes = COMPARE(WP_MAX(commit.waits, 1), WP_MAX(imitation.waits, 1));

    /* A flush is one more wait, and other programs add least to those, so there they decide. But a
     * journal's own thread flushes for an append, which may then wait less than its imitation. */
    if (kind != WP_OVERWRITE || votes == 0)
        votes +=
            COMPARE(commit.flushes, imitation.flushes) + COMPARE(commit.bytes, imitation.bytes);
    return votes > 0 && commit.is_counted && imitation.is_counted;
}
