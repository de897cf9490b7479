/* What happens to the data when a sync method is used?
 *
 * A round is a commit, a read-back, and an idle period at least as long as the commit; on a busy
 * disk an imitation takes the idle period's place. The disks' counters and the page cache are read
 * around each. The first commit grows the file, the next two grow only its size, two more fill a
 * hole, and later ones overwrite. From the fourth on there is also a control for the page cache:
 * the same blocks are written twice more with no sync. The kernel charges a thread when it turns a
 * clean page dirty, so the first of these is charged only if the commit cleaned the page, and the
 * second must not be. */
#include "observe.h"
#include "../method/method.h"
#include "../util/random.h"

/* Where rounds are cheap, more are run, to catch a sync that is skipped now and then. */
#define SPARE_SYNC_TIME (12 * WP_MILLISECOND)
enum { MOST_SPARE_ROUNDS = 24, SMALL_RECORD = 128 };

struct sync_test {
    struct wp_workspace *work;
    struct wp_sync_evidence *seen;
    int method;
    int plain, writer, appender, second;
    bool by_flag;
    bool direct; /* asked for or not, O_DIRECT allows no small record */
    size_t block;
    uint64_t far, end, position; /* the first block written, the size, and the writer's offset */
    char *data, *readback;
    struct wp_imitator imitator;
    /* The current commit. */
    size_t size;
    unsigned pieces;
    uint64_t offsets[2];
};

/* A hole is filled by plain writes, of which each must follow the last. A sync call must cover the
 * whole file, so its commits have two writes, and it overwrites blocks far apart; those of an open
 * flag and an imitation have one. A write for which the file has no room becomes an overwrite. */
static enum wp_write_kind plan_commit(struct sync_test *test, struct wp_round_plan plan)
{
    size_t record = test->direct ? 0 : SMALL_RECORD;

    test->pieces = 1;
    test->size = test->end == test->far ? test->block + record : record != 0 ? record : test->block;
    test->offsets[0] = test->end;
    if (plan.kind == WP_APPEND && test->end + test->size <= test->work->size_limit)
        return WP_APPEND;
    test->pieces = test->by_flag || plan.imitated ? 1 : 2;
    test->size = test->block;
    test->offsets[0] = test->position;
    test->offsets[1] = test->position + test->size;
    if (plan.kind == WP_FILL_HOLE && test->offsets[1] + test->size <= test->far)
        return WP_FILL_HOLE;
    test->offsets[0] = test->far;
    test->offsets[1] = 0;
    return WP_OVERWRITE;
}

/* Writes the commit's data through FD, with write or with pwrite. *CHARGED is 1 if each piece was
 * charged in full, 0 if one was not, and -1 if the kernel would not say. */
static int write_pieces(struct sync_test *test, int fd, bool positioned, int *charged)
{
    const struct wp_os *os = test->work->os;
    int result = wp_spend(test->work, test->pieces * test->size, test->pieces * test->size);

    *charged = 1;
    for (unsigned i = 0; result == 0 && i < test->pieces; i++) {
        uint64_t before = 0;
        uint64_t after = 0;
        bool known = os->charged(os, &before) == 0;

        result = wp_write_all(os, fd, test->data + i * test->size, test->size,
                              positioned ? test->offsets[i] : WP_AT_OFFSET);
        if (result == 0 && !positioned && fd == test->writer)
            test->position += test->size;
        if (!known || os->charged(os, &after) < 0)
            *charged = -1;
        else if (after - before < test->size && *charged == 1)
            *charged = 0;
    }
    return result;
}

/* The filesystem blocks that the commit's data covers, if it gave the file more size or space. */
static uint64_t growth_in_blocks(const struct sync_test *test, const struct wp_stat *before)
{
    uint64_t unit = test->work->block_size;
    uint64_t end = test->offsets[0] + test->pieces * test->size;
    struct wp_stat after;

    if (unit == 0 || test->work->os->stat_fd(test->work->os, test->plain, &after) < 0 ||
        (after.size == before->size && after.allocated == before->allocated))
        return 0;
    return ((end + unit - 1) / unit - test->offsets[0] / unit) * unit;
}

static int observe_commit(struct sync_test *test, struct wp_round *round)
{
    const struct wp_os *os = test->work->os;
    struct wp_sync_evidence *seen = test->seen;
    bool appends = round->kind == WP_APPEND && test->appender >= 0;
    int fd = appends ? test->appender : test->writer;
    struct wp_counters before;
    struct wp_cached cached;
    struct wp_stat status;
    bool may_grow = round->kind != WP_OVERWRITE && os->stat_fd(os, test->plain, &status) == 0;
    int charged = 0;
    int result;

    wp_read_counters(test->work, &before);
    result = write_pieces(test, fd, !appends && round->kind != WP_FILL_HOLE, &charged);
    seen->attempt.call_failed = result == -EIO && test->by_flag;
    if (result < 0)
        return result;
    test->end += round->kind == WP_APPEND ? test->size : 0;
    seen->charging |= charged == 1 && test->size >= test->block;
    result = wp_sync(os, test->second >= 0 ? test->second : fd, test->method);
    seen->attempt.call_failed = result < 0;
    if (result < 0)
        return result;
    /* An open flag covers only what that write wrote; a call covers the whole file. */
    if (os->cached(os, test->plain, test->by_flag ? test->offsets[0] : 0,
                   test->by_flag ? test->pieces * test->size : 0, &cached) == 0) {
        seen->cache.rounds++;
        seen->cache.cleaned += cached.dirty == 0 && cached.in_writeback == 0;
    }
    round->commit = wp_activity_since(test->work, &before);
    round->grown_data = may_grow ? growth_in_blocks(test, &status) : 0;
    return 0;
}

static int read_back(struct sync_test *test)
{
    for (unsigned i = 0; i < test->pieces; i++) {
        int count =
            wp_read_all(test->work->os, test->plain, test->readback, test->size, test->offsets[i]);

        if (count < 0)
            return count;
        if ((size_t)count != test->size ||
            memcmp(test->data + i * test->size, test->readback, test->size) != 0)
            test->seen->data_lost = true;
    }
    return 0;
}

static int observe_control(struct sync_test *test)
{
    const struct wp_os *os = test->work->os;
    struct wp_sync_evidence *seen = test->seen;
    struct wp_cached cached;
    int first = 0;
    int second = 0;
    int result;

    /* Neighbours may share one large page, which is charged only once, so they are written as one.
     */
    if (test->pieces == 2 && test->offsets[1] == test->offsets[0] + test->size) {
        test->pieces = 1;
        test->size *= 2;
    }
    result = write_pieces(test, test->plain, true, &first);
    if (result == 0)
        result = write_pieces(test, test->plain, true, &second);
    if (result < 0)
        return result;
    seen->control_rounds++;
    if (first >= 0 && second >= 0) {
        seen->charge.rounds++;
        seen->charge.cleaned += first == 1;
        seen->charge.controls += second == 0;
    }
    if (os->cached(os, test->plain, test->offsets[0], test->size, &cached) == 0)
        seen->cache.controls += cached.dirty > 0;
    return result;
}

/* Commits queue behind another program's flushes, and so fall into step with a steady neighbour:
 * each ends just after one of its flushes, and an equal idle period ends just before the next.
 * Every third idle period is longer than two commits, so that such a neighbour cannot hide in the
 * gaps. */
int64_t wp_idle_length(const struct wp_workspace *work, unsigned round, int64_t commit)
{
    return (commit + work->evidence->clock_step) * (round % 3 == 2 ? 5 : 2) / 2;
}

static int commit_and_rest(struct sync_test *test, struct wp_round *round, int64_t deadline)
{
    struct wp_workspace *work = test->work;
    int64_t start = wp_now(work);
    int result = observe_commit(test, round);
    int64_t length = wp_now(work) - start;

    if (result == 0)
        result = read_back(test);
    /* No sooner: its pages would go out with the next commit, and pass for metadata. */
    if (result == 0 && test->position > 0 && test->size == test->block)
        result = observe_control(test);
    /* No idle period once it would take the time that the rounds need. */
    if (result == 0 && work->evidence->clock_step > 0 && start + 3 * length < deadline)
        round->idle = wp_watch_idle_disks(work, wp_idle_length(work, test->seen->rounds, length));
    return result;
}

/* The two come in random order, so that neither keeps step with another program. */
static int commit_and_imitate(struct sync_test *test, struct wp_round *round)
{
    const struct wp_os *os = test->work->os;
    bool imitation_first = wp_random_below(&test->work->random, 2) == 0;
    int result;

    (void)os->write_back(os, test->plain); /* what the last control left */
    if (imitation_first)
        round->imitation = wp_imitate_commit(&test->imitator, round->kind, test->data, test->size);
    result = observe_commit(test, round);
    if (!imitation_first)
        round->imitation = wp_imitate_commit(&test->imitator, round->kind, test->data, test->size);
    return result < 0 ? result : read_back(test);
}

static int observe_round(struct sync_test *test, struct wp_round_plan plan, int64_t deadline)
{
    struct wp_round *round = &test->seen->round[test->seen->rounds];
    int result;

    *round = (struct wp_round){plan_commit(test, plan), .imitated = plan.imitated};
    wp_random_fill(&test->work->random, test->data, test->pieces * test->size);
    result =
        plan.imitated ? commit_and_imitate(test, round) : commit_and_rest(test, round, deadline);
    test->seen->rounds += result == 0;
    return result;
}

/* Of the kind WP_NO_WRITE if there have been rounds enough. */
static struct wp_round_plan next_round(const struct sync_test *test, int64_t start,
                                       int64_t deadline)
{
    static const enum wp_write_kind first_rounds[] = {WP_APPEND, WP_APPEND, WP_APPEND, WP_FILL_HOLE,
                                                      WP_FILL_HOLE};
    struct wp_workspace *work = test->work;
    unsigned rounds = test->seen->rounds;
    struct wp_round_plan plan = {WP_NO_WRITE, false};

    if (rounds < WP_COUNT(first_rounds))
        return (struct wp_round_plan){first_rounds[rounds], false};
    if (wp_now(work) >= deadline || rounds == WP_MAX_SYNC_ROUNDS)
        return plan;
    plan = work->rules->wants_round(work->record, test->seen, test->method);
    if (plan.kind == WP_NO_WRITE && rounds < MOST_SPARE_ROUNDS &&
        wp_now(work) - start < SPARE_SYNC_TIME)
        plan.kind = WP_OVERWRITE;
    return plan;
}

/* A stack that swallows writes shows only when the page cache cannot answer for it. */
static int read_back_from_disk(struct sync_test *test)
{
    const struct wp_os *os = test->work->os;

    (void)os->write_back(os, test->plain);
    (void)os->drop_cache(os, test->plain);
    return read_back(test);
}

/* A real sync call refuses a pipe; a real open flag can be read back. */
static void look_for_stub(struct sync_test *test)
{
    const struct wp_os *os = test->work->os;
    int flags = wp_sync_open_flags(os, test->method);
    int ends[2] = {-1, -1};
    int kept = flags != 0 ? os->status_flags(os, test->writer) : -1;

    test->direct |= kept > 0 && (kept & os->platform.flags[WP_O_DIRECT]) != 0;
    if (kept >= 0) {
        test->seen->stub = (kept & flags) != flags;
        test->seen->full_sync =
            (kept & os->platform.flags[WP_O_SYNC]) == os->platform.flags[WP_O_SYNC];
    } else if (flags == 0 && !os->platform.syncs_pipes && os->make_pipe(os, ends) == 0) {
        test->seen->stub = wp_sync(os, ends[1], test->method) == 0;
        wp_close(os, &ends[0]);
        wp_close(os, &ends[1]);
    }
}

/* The file starts as a hole. */
static int prepare_test(struct sync_test *test)
{
    struct wp_workspace *work = test->work;
    char name[WP_NAME_MAX];

    /* Two pages at least, so that a dirtied metadata block is not taken for the data. */
    test->block = work->settings->block_size >= 64 * WP_KIB ? 64 * WP_KIB : 8 * WP_KIB;
    if (work->size_limit < 4 * test->block)
        return -EFBIG;
    test->far = WP_MIN(4 * WP_MIB, WP_MIN(work->size_limit / 2, work->room / 8));
    test->end = test->far = WP_MAX(test->far / test->block, 2) * test->block;
    if ((test->data = wp_aligned(4 * test->block)) == NULL)
        return -ENOMEM;
    test->readback = test->data + 2 * test->block;
    if ((test->plain = wp_new_file(work, name)) < 0)
        return test->plain;
    test->writer = wp_open_for_commits(work, name, test->method, test->direct, 0);
    test->seen->attempt.call_failed = wp_error_is_refusal(test->writer) && test->by_flag;
    if (test->writer < 0)
        return test->writer;
    test->appender = wp_open_for_commits(work, name, test->method, test->direct, O_APPEND);
    /* NFS refuses O_APPEND together with O_DIRECT, so there the writer appends by position. */
    if (test->appender < 0 && (test->appender != -EINVAL || !test->direct))
        return test->appender;
    if (test->seen->second_descriptor &&
        (test->second = work->os->open_at(work->os, work->dir, name, O_RDONLY | O_NOFOLLOW, 0)) < 0)
        return test->second;
    look_for_stub(test);
    return work->os->set_size(work->os, test->plain, test->far);
}

void wp_what_does_sync_do(struct wp_workspace *work, int method, int64_t deadline,
                          struct wp_sync_evidence *seen)
{
    bool by_flag = wp_method_is(WALPROBE_CHOICE_SYNC, method, WP_BY_FLAG);
    struct sync_test test = {
        work, seen, method, -1, -1, -1, -1, by_flag, .direct = wp_is_direct(work->record, seen)};
    int64_t start = wp_now(work);
    int result = wp_must_stop(work, work->deadline);

    test.imitator = (struct wp_imitator){work, method, .file = -1, .clean = -1, .in_memory = -1};
    if (result == 0)
        result = prepare_test(&test);
    for (int interrupted = 0; result == 0;) {
        struct wp_round_plan plan = next_round(&test, start, deadline);

        if (plan.kind == WP_NO_WRITE)
            break;
        result = wp_must_stop(work, work->deadline);
        if (result == 0)
            result = observe_round(&test, plan, deadline);
        /* A sync is never retried, but a signal is no evidence: a new commit takes its place. */
        if (result == -EINTR && ++interrupted < WP_MOST_INTERRUPTED)
            result = 0;
    }
    if (result == 0)
        result = read_back_from_disk(&test);
    if (work->os->storage->find_lossy_feature != NULL)
        work->os->storage->find_lossy_feature(&work->survey);
    wp_close_imitator(&test.imitator);
    wp_close(work->os, &test.second);
    wp_close(work->os, &test.appender);
    wp_close(work->os, &test.writer);
    wp_close(work->os, &test.plain);
    free(test.data);
    seen->attempt.error = result;
    seen->attempt.finished = true;
}
