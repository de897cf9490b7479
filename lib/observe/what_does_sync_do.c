/* What happens to the data when a sync method is used?
 *
 * A round is a commit and then a control: the same blocks written twice more with no sync, and an
 * idle period at least as long as the commit. The kernel charges a thread when it turns a clean
 * page dirty, so the first unsynced write is charged only if the commit cleaned the page, and the
 * second must not be. The page cache and the device's counters are read after both halves too. */
#include "observe.h"
#include "../method/method.h"
#include "../util/random.h"

enum {
    LEAST_SYNC_ROUNDS = 2,
    /* Where rounds are cheap, more are run, to catch a sync that is skipped now and then. */
    MOST_SYNC_ROUNDS = 24
};
#define SPARE_SYNC_TIME (12 * WP_MILLISECOND)

struct sync_rig {
    struct wp_workspace *work;
    struct wp_sync_evidence *evidence;
    int method;
    int plain, writer, syncer;
    size_t size;
    unsigned blocks;
    uint64_t offsets[2];
    int64_t last_length; /* of a commit */
    char *data, *readback;
};

/* Writes the rig's blocks through FD. *CHARGED is 1 if each was charged in full, 0 if one was not,
 * and -1 if the kernel would not say. */
static int write_blocks(struct sync_rig *rig, int fd, int *charged)
{
    const struct wp_os *os = rig->work->os;
    int result = 0;

    *charged = 1;
    for (unsigned i = 0; result == 0 && i < rig->blocks; i++) {
        uint64_t before = 0;
        uint64_t after = 0;
        bool known = os->charged(os, &before) == 0;

        result = wp_write_all(os, fd, rig->data, rig->size, rig->offsets[i]);
        if (!known || os->charged(os, &after) < 0)
            *charged = -1;
        else if (after - before < rig->size && *charged == 1)
            *charged = 0;
    }
    return result;
}

static int read_back(struct sync_rig *rig)
{
    for (unsigned i = 0; i < rig->blocks; i++) {
        int count =
            wp_read_all(rig->work->os, rig->plain, rig->readback, rig->size, rig->offsets[i]);

        if (count < 0)
            return (int)count;
        if ((size_t)count != rig->size || memcmp(rig->data, rig->readback, rig->size) != 0)
            rig->evidence->data_lost = true;
    }
    return 0;
}

static int observe_commit(struct sync_rig *rig)
{
    const struct wp_os *os = rig->work->os;
    struct wp_sync_evidence *evidence = rig->evidence;
    struct wp_counters before = wp_read_counters(rig->work);
    struct wp_counters after;
    struct wp_cached cached;
    int charged = 0;
    int result = write_blocks(rig, rig->writer, &charged);

    if (result < 0)
        return result;
    evidence->charging |= charged == 1;
    result = wp_sync(os, rig->syncer, rig->method);
    evidence->attempt.call_failed = result < 0 && evidence->rounds == 0;
    if (result < 0)
        return result;
    if (os->cached(os, rig->plain, &cached) == 0) {
        evidence->cache.rounds++;
        evidence->cache.cleaned += cached.dirty == 0 && cached.in_writeback == 0;
    }
    after = wp_read_counters(rig->work);
    if (before.valid && after.valid) {
        evidence->device_rounds++;
        evidence->flush_rounds += before.has_flushes && after.has_flushes;
        wp_tally_counters(&before, &after, &evidence->device_wrote, &evidence->flushed);
    }
    return 0;
}

static int observe_unsynced_writes(struct sync_rig *rig)
{
    const struct wp_os *os = rig->work->os;
    struct wp_sync_evidence *evidence = rig->evidence;
    struct wp_cached cached;
    int first = 0;
    int second = 0;
    int result = write_blocks(rig, rig->plain, &first);

    if (result == 0)
        result = write_blocks(rig, rig->plain, &second);
    if (result < 0)
        return result;
    if (first >= 0 && second >= 0) {
        evidence->charge.rounds++;
        evidence->charge.cleaned += first == 1;
        evidence->charge.controls += second == 0;
    }
    if (os->cached(os, rig->plain, &cached) == 0)
        evidence->cache.controls += cached.dirty > 0;
    return 0;
}

/* A write queues behind another program's flush, so commits fall into step with a steady neighbour:
 * each ends just after one of its flushes, and an equal period ends just before the next. A period
 * longer than two commits together breaks the step. */
static int64_t idle_length(const struct sync_rig *rig, int64_t length)
{
    return rig->evidence->rounds % 3 == 2 ? (length + rig->last_length) * 5 / 4 : length;
}

static int observe_round(struct sync_rig *rig, int64_t deadline)
{
    struct wp_workspace *work = rig->work;
    struct wp_sync_evidence *evidence = rig->evidence;
    int64_t start;
    int64_t length;
    uint64_t bytes = 3 * (uint64_t)rig->blocks * rig->size;
    int result = wp_spend(work, bytes, bytes);

    if (result < 0)
        return result;
    wp_random_fill(&work->random, rig->data, rig->size);
    start = wp_now(work);
    result = observe_commit(rig);
    length = wp_now(work) - start + work->evidence->clock_step;
    if (result == 0)
        result = read_back(rig);
    if (result == 0)
        result = observe_unsynced_writes(rig);
    if (result < 0)
        return result;
    /* No idle period once it would take the time that the rounds need. */
    if (work->evidence->clock_step > 0 && evidence->idle_rounds == evidence->rounds &&
        start + 3 * length < deadline)
        evidence->idle_rounds += wp_watch_idle_disk(work, idle_length(rig, length),
                                                    &evidence->idle_wrote, &evidence->idle_flushed);
    rig->last_length = length;
    evidence->rounds++;
    return 0;
}

static bool needs_another_round(struct sync_rig *rig, int64_t start, int64_t deadline)
{
    const struct wp_sync_evidence *evidence = rig->evidence;
    int64_t now = wp_now(rig->work);

    if (evidence->rounds < LEAST_SYNC_ROUNDS)
        return true;
    if (now >= deadline || evidence->rounds >= MOST_SYNC_ROUNDS)
        return false;
    return now - start < SPARE_SYNC_TIME || rig->work->referee->wants_round(evidence);
}

/* A real sync call refuses a pipe; a real open flag can be read back. */
static void look_for_stub(struct sync_rig *rig, int flags)
{
    const struct wp_os *os = rig->work->os;
    int ends[2] = {-1, -1};
    int kept = flags != 0 ? os->status_flags(os, rig->writer) : -1;

    if (kept >= 0) {
        rig->evidence->stub = (kept & flags) != flags;
        rig->evidence->full_sync =
            (kept & os->platform.flags[WP_O_SYNC]) == os->platform.flags[WP_O_SYNC];
    } else if (flags == 0 && os->make_pipe(os, ends) == 0) {
        rig->evidence->stub = wp_sync(os, ends[1], rig->method) == 0;
        wp_close(os, &ends[0]);
        wp_close(os, &ends[1]);
    }
}

/* The first commit also allocates and grows the file. A sync call gets two blocks far apart, since
 * it must cover the whole file; with an open flag each write is a commit of its own. */
static int prepare_rig(struct sync_rig *rig, int flags, bool second_descriptor)
{
    struct wp_workspace *work = rig->work;
    char name[WP_NAME_MAX];
    uint64_t far;

    /* Two pages at least, so that a dirtied metadata block is not taken for the data. */
    rig->size = work->settings->block_size >= 64 * WP_KIB ? 64 * WP_KIB : 8 * WP_KIB;
    if (work->size_limit < 2 * rig->size)
        return -EFBIG;
    far = WP_MIN(4 * WP_MIB, WP_MIN(work->size_limit, work->room / 8));
    rig->offsets[0] = WP_MAX(far / rig->size, 2) * rig->size - rig->size;
    rig->blocks = flags != 0 ? 1 : 2;
    rig->data = wp_aligned(2 * rig->size);
    if (rig->data == NULL)
        return -ENOMEM;
    rig->readback = rig->data + rig->size;
    rig->plain = wp_new_file(work, name);
    if (rig->plain < 0)
        return rig->plain;
    rig->writer = rig->syncer = wp_open_for_commits(work, name, rig->method);
    rig->evidence->attempt.call_failed = rig->writer < 0 && flags != 0;
    if (rig->writer >= 0 && second_descriptor)
        rig->syncer = work->os->open_at(work->os, work->dir, name, O_RDONLY | O_NOFOLLOW, 0);
    return WP_MIN(rig->syncer, 0);
}

void wp_what_does_sync_do(struct wp_workspace *work, int method, int64_t deadline,
                          struct wp_sync_evidence *evidence)
{
    struct sync_rig rig = {.work = work,
                           .evidence = evidence,
                           .method = method,
                           .plain = -1,
                           .writer = -1,
                           .syncer = -1};
    int flags = wp_sync_open_flags(work->os, method);
    int64_t start = wp_now(work);
    int result = wp_must_stop(work, work->deadline);

    if (result == 0)
        result = prepare_rig(&rig, flags, evidence == &work->evidence->second_descriptor);
    if (result == 0)
        look_for_stub(&rig, flags);
    while (result == 0 && needs_another_round(&rig, start, deadline)) {
        result = wp_must_stop(work, work->deadline);
        if (result == 0)
            result = observe_round(&rig, deadline);
    }
    if (rig.syncer != rig.writer)
        wp_close(work->os, &rig.syncer);
    wp_close(work->os, &rig.writer);
    wp_close(work->os, &rig.plain);
    free(rig.data);
    evidence->attempt.error = result;
    evidence->attempt.finished = true;
}
