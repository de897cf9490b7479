/* What happens to the data when a sync method is used?
 *
 * A round is a commit and then a control: the same blocks written twice more with no sync, and an
 * idle spell at least as long as the commit. The kernel charges a thread when it turns a clean page
 * dirty, so the first unsynced write is charged only if the commit cleaned the page, and the second
 * must not be. The page cache and the device's counters are read after both halves too. */
#include "observe.h"
#include "../method/method.h"
#include "../util/random.h"

enum {
    /* Other programs' flushes land in all of 6 commits and none of 6 idle spells less than once
     * in 4000 runs, whatever their rate. Each flush in an idle spell costs further rounds. */
    ROUNDS_TO_SEE_FLUSH = 6,
    ROUNDS_PER_STRAY_FLUSH = 5,
    MAX_STRAY_FLUSHES = 2,
    LEAST_SYNC_ROUNDS = 2,
    /* Where rounds are cheap, more are run, to catch a sync that is skipped now and then. */
    MOST_SYNC_ROUNDS = 24
};
#define SPARE_SYNC_TIME (12 * WP_MILLISECOND)

struct sync_rig {
    struct wp_session *session;
    struct wp_sync_evidence *evidence;
    int method;
    int plain, writer, syncer;
    size_t size;
    unsigned blocks;
    uint64_t offsets[2];
    int64_t last_length; /* of a commit */
    char *data, *readback;
};

/* Could more rounds rule out other programs' flushes? */
static bool flush_may_be_ours(const struct wp_sync_evidence *evidence)
{
    return evidence->flushed == evidence->rounds && evidence->idle_rounds == evidence->rounds &&
           evidence->idle_flushed <= MAX_STRAY_FLUSHES;
}

bool wp_flush_is_ours(const struct wp_sync_evidence *evidence)
{
    return flush_may_be_ours(evidence) &&
           evidence->rounds >=
               ROUNDS_TO_SEE_FLUSH + ROUNDS_PER_STRAY_FLUSH * evidence->idle_flushed;
}

/* Writes the rig's blocks through FD. *CHARGED is 1 if each was charged in full, 0 if one was not,
 * and -1 if the kernel would not say. */
static int write_blocks(struct sync_rig *rig, int fd, int *charged)
{
    const struct wp_os *os = rig->session->os;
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
        ssize_t count =
            wp_read_all(rig->session->os, rig->plain, rig->readback, rig->size, rig->offsets[i]);

        if (count < 0)
            return (int)count;
        if ((size_t)count != rig->size || memcmp(rig->data, rig->readback, rig->size) != 0)
            rig->evidence->data_lost = true;
    }
    return 0;
}

static int observe_commit(struct sync_rig *rig)
{
    const struct wp_os *os = rig->session->os;
    struct wp_sync_evidence *evidence = rig->evidence;
    struct wp_counters before = wp_read_counters(rig->session);
    struct wp_counters after;
    struct wp_cached cached;
    int charged = 0;
    int result = write_blocks(rig, rig->writer, &charged);

    if (result < 0)
        return result;
    evidence->charging |= charged == 1;
    result = wp_sync(os, rig->syncer, rig->method);
    evidence->call_failed = result < 0;
    if (result < 0)
        return result;
    if (os->cached(os, rig->plain, &cached) == 0) {
        evidence->cache_rounds++;
        evidence->cache_cleaned += cached.dirty == 0 && cached.in_writeback == 0;
    }
    after = wp_read_counters(rig->session);
    if (before.valid && after.valid) {
        evidence->device_rounds++;
        evidence->flush_rounds += before.has_flushes && after.has_flushes;
        wp_tally_counters(&before, &after, &evidence->device_wrote, &evidence->flushed);
    }
    return 0;
}

static int observe_unsynced_writes(struct sync_rig *rig)
{
    const struct wp_os *os = rig->session->os;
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
        evidence->charge_rounds++;
        evidence->charge_cleaned += first == 1;
        evidence->charge_controls += second == 0;
    }
    if (os->cached(os, rig->plain, &cached) == 0)
        evidence->cache_controls += cached.dirty > 0;
    return 0;
}

/* A write queues behind another program's flush, so commits fall into step with a steady neighbour:
 * each ends just after one of its flushes, and an equal spell ends just before the next. A spell
 * longer than two commits together breaks the step. */
static int64_t idle_length(const struct sync_rig *rig, int64_t length)
{
    return rig->evidence->rounds % 3 == 2 ? (length + rig->last_length) * 5 / 4 : length;
}

static int observe_round(struct sync_rig *rig, int64_t deadline)
{
    struct wp_session *session = rig->session;
    struct wp_sync_evidence *evidence = rig->evidence;
    int64_t start;
    int64_t length;
    int result = wp_spend(session, 3 * (uint64_t)rig->blocks * rig->size);

    if (result < 0)
        return result;
    wp_random_fill(&session->random, rig->data, rig->size);
    start = wp_now(session);
    result = observe_commit(rig);
    length = wp_now(session) - start + session->clock_step;
    if (result == 0)
        result = read_back(rig);
    if (result == 0)
        result = observe_unsynced_writes(rig);
    if (result < 0)
        return result;
    /* No idle spell once it can prove nothing, or would take the time that the rounds need. */
    if (session->clock_step > 0 && evidence->idle_rounds == evidence->rounds &&
        evidence->idle_flushed <= MAX_STRAY_FLUSHES && start + 3 * length < deadline)
        evidence->idle_rounds += wp_watch_idle_disk(session, idle_length(rig, length),
                                                    &evidence->idle_wrote, &evidence->idle_flushed);
    rig->last_length = length;
    evidence->rounds++;
    return 0;
}

static bool needs_another_round(struct sync_rig *rig, int64_t start, int64_t deadline)
{
    const struct wp_sync_evidence *evidence = rig->evidence;
    int64_t now = wp_now(rig->session);

    if (evidence->rounds < LEAST_SYNC_ROUNDS)
        return true;
    if (now >= deadline || evidence->rounds >= MOST_SYNC_ROUNDS)
        return false;
    return evidence->rounds < ROUNDS_TO_SEE_FLUSH || now - start < SPARE_SYNC_TIME ||
           (flush_may_be_ours(evidence) && !wp_flush_is_ours(evidence));
}

/* A real sync call refuses a pipe; a real open flag can be read back. */
static void look_for_stub(struct sync_rig *rig, int flags)
{
    const struct wp_os *os = rig->session->os;
    int ends[2] = {-1, -1};
    int kept = flags != 0 ? os->status_flags(os, rig->writer) : -1;

    if (kept >= 0) {
        rig->evidence->stub = (kept & flags) != flags;
        rig->evidence->full_sync = (kept & os->traits.o_sync) == os->traits.o_sync;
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
    struct wp_session *session = rig->session;
    char name[WP_NAME_MAX];
    uint64_t far;

    /* Two pages at least, so that a dirtied metadata block is not taken for the data. */
    rig->size = session->settings->block_size >= 64 * WP_KIB ? 64 * WP_KIB : 8 * WP_KIB;
    if (session->size_limit < 2 * rig->size)
        return -EFBIG;
    far = WP_MIN(4 * WP_MIB, WP_MIN(session->size_limit, session->room / 8));
    rig->offsets[0] = WP_MAX(far / rig->size, 2) * rig->size - rig->size;
    rig->blocks = flags != 0 ? 1 : 2;
    rig->data = wp_aligned(2 * rig->size);
    if (rig->data == NULL)
        return -ENOMEM;
    rig->readback = rig->data + rig->size;
    rig->plain = wp_scratch_new_file(&session->scratch, name);
    if (rig->plain < 0)
        return rig->plain;
    rig->writer = rig->syncer = wp_open_for_commits(session, name, rig->method);
    rig->evidence->call_failed = rig->writer < 0 && flags != 0;
    if (rig->writer >= 0 && second_descriptor)
        rig->syncer =
            session->os->open_at(session->os, session->scratch.dir, name, O_RDONLY | O_NOFOLLOW, 0);
    return WP_MIN(rig->syncer, 0);
}

int wp_what_does_sync_do(struct wp_session *session, int method, bool second_descriptor,
                         int64_t deadline, struct wp_sync_evidence *evidence)
{
    struct sync_rig rig = {.session = session,
                           .evidence = evidence,
                           .method = method,
                           .plain = -1,
                           .writer = -1,
                           .syncer = -1};
    int flags = wp_sync_open_flags(session->os, method);
    int64_t start = wp_now(session);
    int result = wp_must_stop(session, session->deadline);

    memset(evidence, 0, sizeof *evidence);
    if (result == 0)
        result = prepare_rig(&rig, flags, second_descriptor);
    if (result == 0)
        look_for_stub(&rig, flags);
    while (result == 0 && needs_another_round(&rig, start, deadline)) {
        result = wp_must_stop(session, session->deadline);
        if (result == 0)
            result = observe_round(&rig, deadline);
    }
    if (rig.syncer != rig.writer)
        wp_close(session->os, &rig.syncer);
    wp_close(session->os, &rig.writer);
    wp_close(session->os, &rig.plain);
    free(rig.data);
    return result;
}
