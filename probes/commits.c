/* What happens to the data when a sync method is used?
 *
 * A round is a commit, a read-back, and a rest at least as long as the commit; on a busy disk an
 * imitation takes the rest's place. The disks' counters and the page cache are read around each.
 * The first commit grows the file, the next two grow only its size, two more fill a hole, and later
 * ones overwrite. */
#include "run.h"

/* Where rounds are cheap, more are run, to catch a sync that is skipped now and then. */
#define SPARE_TIME (12 * WP_MILLISECOND)
enum { MOST_SPARE_COMMITS = 24, SMALL_RECORD = 128 };

struct sync_test {
    struct wp_run *run;
    struct wp_evidence *seen;
    int check, flags;
    int plain, writer, appender; /* the first has none of those flags */
    bool by_flag;
    uint64_t block, far, end, position; /* the first block written, the size, the writer's offset */
    struct wp_imitator imitator;
    /* The current commit. */
    enum wp_write_kind kind;
    uint64_t size, offsets[2];
    unsigned pieces;
};

/* A hole is filled by plain writes, of which each must follow the last. A sync call must cover the
 * whole file, so its commits have two pieces, and it overwrites blocks far apart. */
static void plan_commit(struct sync_test *test, enum wp_write_kind kind, bool is_imitated)
{
    uint64_t record = (test->flags & O_DIRECT) != 0 ? test->block : SMALL_RECORD;

    test->kind = kind;
    test->size = kind == WP_APPEND ? record : test->block;
    test->pieces = kind == WP_APPEND || test->by_flag || is_imitated ? 1 : 2;
    test->offsets[0] = test->far;
    test->offsets[1] = 0;
    if (kind == WP_APPEND) {
        test->size += test->end == test->far ? test->block : 0;
        test->offsets[0] = test->end;
        test->end += test->size;
    } else if (kind == WP_FILL_HOLE && test->position + 2 * test->block <= test->far) {
        test->offsets[0] = test->position;
        test->offsets[1] = test->position + test->block;
        test->position += test->pieces * test->block;
    } else {
        test->kind = WP_OVERWRITE;
    }
}

/* True if the kernel charged our thread for each piece. It does when a clean page turns dirty. */
static bool write_pieces(struct sync_test *test, int fd, bool positioned)
{
    bool is_charged = true;

    for (unsigned i = 0; i < test->pieces; i++) {
        uint64_t before = wp_thread_usage().charged;

        wp_spend(test->run, test->size, test->size, test->end);
        wp_write(test->run, fd, test->size, test->offsets[i], positioned);
        is_charged &= wp_thread_usage().charged - before >= test->size;
    }
    return is_charged;
}

/* Returns 1 if the first piece is dirty in the page cache, or any page of the WHOLE file. */
static int is_dirty(const struct sync_test *test, bool whole)
{
    if (test->run->request.is_forbidden[WP_CACHESTAT])
        return -WP_EKILLED;
    return wp_is_dirty(test->plain, whole ? 0 : test->offsets[0], whole ? 0 : test->size);
}

/* Of the last piece, whose bytes are still in the run's data. */
static void read_back(struct sync_test *test)
{
    char *copy = test->run->data + WP_DATA_SIZE / 2;
    off_t at = (off_t)test->offsets[test->pieces - 1];

    WP_DO(test->run, wp_result(pread(test->plain, copy, (size_t)test->size, at)));
    if (test->run->error == 0)
        wp_note(&test->seen->fault, WP_DATA_LOST,
                memcmp(copy, test->run->data + at % WP_DATA_SPAN, (size_t)test->size) != 0);
}

/* A commit that gives a file more size or space must write more than the blocks of its data. Where
 * the data is copied on write, the two go together. */
static void look_for_metadata(struct sync_test *test, const struct stat *before, uint64_t written)
{
    const struct wp_storage *storage = &test->run->storage;
    uint64_t unit = WP_MAX(test->run->filesystem_block, 1);
    uint64_t from = test->offsets[0] - test->offsets[0] % unit;
    uint64_t to = wp_round_up(test->offsets[0] + test->pieces * test->size, unit);
    struct stat after;

    if (test->kind == WP_OVERWRITE || storage->copies_on_write || storage->on_zfs ||
        written != to - from || fstat(test->plain, &after) < 0)
        return;
    /* If the disks were guessed, a journal's may be missing. */
    wp_note(&test->seen->fault, storage->is_guessed ? WP_DISK_NOT_FOUND : WP_METADATA_LEFT_OUT,
            after.st_size != before->st_size || after.st_blocks != before->st_blocks);
}

static struct wp_activity commit(struct sync_test *test)
{
    struct wp_run *run = test->run;
    struct wp_evidence *seen = test->seen;
    bool appends = test->kind == WP_APPEND && test->appender >= 0;
    int fd = appends ? test->appender : test->writer;
    struct stat before = {0};

    (void)fstat(test->plain, &before);
    wp_poll(&run->storage);
    bool is_charged = write_pieces(test, fd, !appends && test->kind != WP_FILL_HOLE);
    wp_end_commit(run, test->check, test->check == WP_SECOND_DESCRIPTOR ? test->plain : fd);
    /* An open flag covers only what that write wrote; a call covers the whole file. */
    int dirty = is_dirty(test, !test->by_flag);
    struct wp_activity activity = wp_poll(&run->storage);
    if (run->error < 0)
        return activity;
    seen->is_charged |= is_charged && test->size >= test->block;
    seen->by_cache.won += dirty == 0;
    seen->by_cache.lost += dirty == 1;
    wp_add_commit(seen, &run->storage, test->kind, activity);
    look_for_metadata(test, &before, activity.bytes);
    read_back(test);
    wp_tell(run, WP_COMMITTED, &activity);
    return activity;
}

/* Writes the same blocks twice more, with no sync. The first time is charged only if the commit
 * cleaned the pages. The second is the control: it must not be charged, and must show as dirty. */
static void rewrite_unsynced(struct sync_test *test)
{
    /* Neighbours may share one large page, which is charged once, so they are written as one. */
    if (test->kind == WP_FILL_HOLE) {
        test->size *= test->pieces;
        test->pieces = 1;
    }
    bool was_clean = write_pieces(test, test->plain, true);
    bool is_charged_again = write_pieces(test, test->plain, true);
    if (test->run->error < 0)
        return;
    test->seen->by_charge.won += was_clean;
    test->seen->by_charge.lost += !was_clean;
    test->seen->charge_can_tell |= !is_charged_again && test->seen->is_charged;
    test->seen->cache_can_tell |= is_dirty(test, false) == 1;
}

static void commit_and_rest(struct sync_test *test, int64_t deadline)
{
    struct wp_storage *storage = &test->run->storage;
    struct wp_evidence *seen = test->seen;
    int64_t length = commit(test).time;

    /* Not after an append: those pages would go out with the next, and pass for metadata. */
    if (test->kind != WP_APPEND)
        rewrite_unsynced(test);
    /* No rest once it would take the time that the commits need. */
    if (test->run->error < 0 || test->run->clock_step == 0 || wp_clock() + 2 * length >= deadline)
        return;
    wp_poll(storage);
    wp_rest(test->run, seen->commits - 1, length);
    struct wp_activity rest = wp_poll(storage);
    seen->rests += rest.is_counted && rest.time >= length;
    seen->rests_wrote += (rest.wrote & storage->nearest) != 0;
    seen->rests_flushed += rest.flushes > 0;
    seen->rests_exposed += (rest.wrote & storage->cached) != 0;
}

/* The two come in random order, so that neither keeps step with another program. */
static void commit_and_imitate(struct sync_test *test)
{
    struct wp_activity ours = {0};
    bool commits_first = wp_random_below(&test->run->random, 2) == 0;

    (void)wp_write_back(test->plain); /* what the last rewrite left */
    if (commits_first)
        ours = commit(test);
    struct wp_activity imitation =
        wp_imitate(test->run, &test->imitator, test->kind, (size_t)test->size);
    if (!commits_first)
        ours = commit(test);
    bool won = wp_beats_imitation(test->kind, ours, imitation) && !test->seen->is_traced;
    test->seen->trials[test->kind].won += won;
    test->seen->trials[test->kind].lost += !won;
}

static void run_rounds(struct sync_test *test)
{
    static const enum wp_write_kind first_kinds[WP_LEAST_CHECKED] = {
        WP_APPEND, WP_APPEND, WP_APPEND, WP_FILL_HOLE, WP_FILL_HOLE, WP_OVERWRITE};
    int64_t start = wp_clock();
    int64_t deadline = start + (test->run->deadline - start) / 3;

    for (unsigned round = 0; round < WP_MOST_CHECKED && wp_goes_on(test->run); round++) {
        enum wp_write_kind kind = round < WP_LEAST_CHECKED ? first_kinds[round] : WP_NO_WRITE;
        bool is_imitated = false;

        if (kind == WP_NO_WRITE && wp_clock() < deadline)
            kind = wp_wanted_commit(test->run, test->check, &is_imitated);
        if (kind == WP_NO_WRITE &&
            (round >= MOST_SPARE_COMMITS || wp_clock() >= start + SPARE_TIME))
            return;
        plan_commit(test, kind, is_imitated);
        if (is_imitated)
            commit_and_imitate(test);
        else
            commit_and_rest(test, deadline);
    }
}

/* A real sync call refuses a pipe. A real open flag can be read back. */
static void look_for_stub(struct sync_test *test, int method)
{
    int wanted = wp_sync_open_flags(method);
    int kept = fcntl(test->writer, F_GETFL);
    int ends[2] = {-1, -1};

    if (test->by_flag && kept >= 0) {
        test->seen->is_stub = (kept & wanted) != wanted;
        test->flags |= kept & O_DIRECT;
        wp_note(&test->seen->fault, WP_DSYNC_IS_SYNC,
                method == WP_OPEN_DATASYNC && (kept & O_SYNC) == O_SYNC);
    }
#ifndef __sun
    if (!test->by_flag && pipe(ends) == 0)
        test->seen->is_stub = wp_sync(ends[1], method) == 0;
#endif
    wp_close(&ends[0]);
    wp_close(&ends[1]);
}

static void check_sync(struct wp_run *run, int check)
{
    int method = wp_method_of(check);
    bool direct = check != WP_SECOND_DESCRIPTOR && run->settings.direct != (check > WP_OTHER_WRITE);
    struct sync_test test = {run, &run->evidence[check], check, .imitator = {-1, -1, -1, 0}};

    test.by_flag = wp_sync_open_flags(method) != 0;
    test.flags = wp_sync_open_flags(method) | (direct ? O_DIRECT : 0);
    /* Two pages at least, so that a dirtied metadata block is not taken for the data. */
    test.block = run->settings.block_size >= 64 * WP_KIB ? 64 * WP_KIB : 8 * WP_KIB;
    /* The file starts as a hole. */
    test.far = WP_MIN(4 * WP_MIB, WP_MIN(run->size_limit / 4, run->room / 8));
    test.far = WP_MAX(test.far / test.block, 2) * test.block;
    test.end = test.far;
    /* The kernel uses FUA in place of a flush only here, and only on these filesystems. */
    test.seen->may_use_fua =
        direct && !run->direct_ignored && method == WP_OPEN_DATASYNC &&
        wp_is_among(run->storage.mount.type, "ext2,ext3,ext4,xfs,f2fs,gfs2,overlay");
    wp_note(&test.seen->fault, WP_ASYNC_NOT_SYNCED,
            direct && method == WP_OPEN_DATASYNC && wp_skips_asynchronous_syncs(&run->storage));
    wp_spend(run, 0, 0, test.far);
    test.plain = wp_new_file(run, 0);
    WP_DO(run, wp_result(ftruncate(test.plain, (off_t)test.far)));
    test.writer = wp_reopen(run, 0, test.flags);
    /* NFS refuses O_APPEND together with O_DIRECT, so there the writer appends by position. */
    test.appender = direct && run->storage.mount.flaw == WP_ON_SERVER
                        ? -1
                        : wp_reopen(run, 0, test.flags | O_APPEND);
    if (run->error == 0)
        look_for_stub(&test, method);
    run_rounds(&test);
    /* A disk that swallows writes shows only when the page cache cannot answer for it. */
    if (run->error == 0) {
        plan_commit(&test, WP_OVERWRITE, true);
        write_pieces(&test, test.writer, true);
        (void)wp_write_back(test.plain);
        wp_drop_cache(test.plain);
        read_back(&test);
    }
    wp_find_lossy_feature(&run->storage);
    int *fds[] = {&test.plain,         &test.writer,         &test.appender,
                  &test.imitator.file, &test.imitator.clean, &test.imitator.in_memory};
    for (size_t i = 0; i < WP_COUNT(fds); i++)
        wp_close(fds[i]);
}

static void check_directory_sync(struct wp_run *run)
{
    for (int round = 0; round < 2; round++) {
        wp_poll(&run->storage);
        int fd = wp_new_file(run, 0);
        wp_end_commit(run, WP_DIRECTORY_SYNC, run->scratch);
        if (run->error == 0)
            wp_add_commit(&run->evidence[WP_DIRECTORY_SYNC], &run->storage, WP_APPEND,
                          wp_poll(&run->storage));
        wp_close(&fd);
    }
}

void wp_check(struct wp_run *run, int check)
{
    struct wp_evidence *seen = &run->evidence[check];

    if (wp_begin(run, check)) {
        if (check == WP_POSIX_FALLOCATE || check == WP_FALLOCATE_ZEROES)
            wp_check_space(run, check);
        else if (check == WP_DIRECTORY_SYNC)
            check_directory_sync(run);
        else
            check_sync(run, check);
    }
    if (run->error < 0 && seen->error == 0) {
        seen->error = run->error;
        seen->fault = WP_NOT_TESTED;
    }
    seen->is_finished = true;
}
