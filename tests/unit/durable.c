/* The public methods on real files, with each system call failed in turn or refused. */
#include "unit.h"
#include "sim.h"

#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The exported functions themselves, on the model's table behind an interceptor. */
static void intercepted_os(struct wp_os *os);
#define wp_os_native intercepted_os
#include "../../lib/api/methods.c" /* NOLINT(bugprone-suspicious-include) */
#undef wp_os_native

enum { SIZE = 300000, ZEROS = WALPROBE_PREALLOC_WRITE_ZEROS };
#define DRAFT WP_DRAFT_PREFIX "0"

static struct bench {
    struct sim *sim;
    struct wp_interceptor interceptor;
    unsigned calls, target; /* the call with that number, counted from 1, fails with ERROR */
    int error;
    enum wp_call struck;
    int refusals[WP_CALLS];
    unsigned counts[WP_CALLS];
    enum wp_call cue;    /* before the next such call, another program does ACT */
    unsigned cue_number; /* or before the call with this number */
    void (*act)(void);
} bench;

static int admit(void *data, enum wp_call call)
{
    void (*act)(void) = bench.act;

    (void)data;
    bench.counts[call]++;
    if (act != NULL && (call == bench.cue || bench.calls + 1 == bench.cue_number)) {
        bench.act = NULL;
        act();
    }
    if (++bench.calls != bench.target)
        return -bench.refusals[call];
    bench.struck = call;
    return sim_fail(bench.sim, call, -bench.error);
}

#define FORWARD(name, parameters, arguments)                                                       \
    static int forward_##name parameters                                                           \
    {                                                                                              \
        os = &bench.interceptor.os;                                                                \
        return os->name arguments;                                                                 \
    }
WP_OS_CALLS(FORWARD)

static void intercepted_os(struct wp_os *os)
{
#define FORWARD_MEMBER(name, parameters, arguments) forward_##name,
    *os =
        (struct wp_os){bench.sim->os.platform, bench.sim->os.storage, WP_OS_CALLS(FORWARD_MEMBER)};
}

static int start(void **state)
{
    sim_start(state);
    bench = (struct bench){.sim = *state};
    wp_intercept(&bench.interceptor, &bench.sim->os, admit, NULL);
    return chdir(bench.sim->directory);
}

static int stop(void **state)
{
    return chdir("../..") | sim_stop(state);
}

static void put_file(const char *path)
{
    FILE *file = fopen(path, "w");

    assert_non_null(file);
    assert_int_equal(fputs("data", file) < 0 || fclose(file) != 0, 0);
}

/* -1 if it is absent. */
static off_t size_of(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 ? status.st_size : -1;
}

static void remove_all(const char *const *paths)
{
    for (; *paths != NULL; paths++)
        assert_int_equal(remove(*paths), 0);
}
#define REMOVE(...) remove_all((const char *const[]){__VA_ARGS__, NULL})

static void make_tree(void)
{
    assert_int_equal(mkdir("tree", 0700) | mkdir("tree/inner", 0700), 0);
    put_file("tree/a");
    put_file("tree/inner/b");
}

static unsigned syncs_of_tree(int method, unsigned flags)
{
    memset(bench.counts, 0, sizeof bench.counts);
    assert_int_equal(walprobe_tree_sync("tree", method, flags), 0);
    return bench.counts[WP_CALL_sync_all];
}

/* Only these calls may fail unreported; the method has another way, or does not need them. */
static void fail_each_call(int (*attempt)(int method), int method, const enum wp_call *spared)
{
    static const int errors[] = {EIO, ENOSPC, EDQUOT, ENOMEM};

    for (unsigned target = 1; target == 1 || bench.calls >= target - 1; target++) {
        const enum wp_call *call = spared;
        int result;

        bench.error = errors[target % WP_COUNT(errors)];
        bench.target = target;
        bench.calls = 0;
        result = attempt(method);
        while (*call != WP_CALLS && *call != bench.struck)
            call++;
        if (bench.calls < target || (result >= 0 && *call != WP_CALLS))
            assert_true(result >= 0);
        else
            assert_int_equal(result, -bench.error);
    }
    assert_true(bench.target > 1);
    bench.target = 0;
}
#define FAIL_EACH_CALL(attempt, method, ...)                                                       \
    fail_each_call(attempt, method, (const enum wp_call[]){__VA_ARGS__, WP_CALLS})

static int attempt_segment(int method)
{
    unsigned syncs = bench.counts[WP_CALL_sync_all];
    int result = walprobe_segment_create("new", SIZE, 0600, method);

    if (result >= 0)
        assert_int_equal(bench.counts[WP_CALL_sync_all] - syncs, 2);
    if (result >= 0 || size_of("new") >= 0) {
        assert_int_equal(size_of("new"), method == WALPROBE_PREALLOC_NONE ? 0 : SIZE);
        REMOVE("new");
    }
    if (bench.struck == WP_CALL_remove_at)
        unlink(DRAFT);
    sim_assert_tidy(bench.sim);
    return result;
}

static void each_call_of_a_creation_fails_in_turn(void **state)
{
    static const enum wp_call ways[] = {WP_CALL_rename_new, WP_CALL_link_at, WP_CALL_pause};

    (void)state;
    for (size_t i = 0; i < WP_COUNT(ways); i++) {
        for (int method = 1; walprobe_method_name(WALPROBE_CHOICE_PREALLOC, method); method++)
            FAIL_EACH_CALL(attempt_segment, method, WP_CALL_open_at, WP_CALL_try_lock,
                           WP_CALL_stat_at, WP_CALL_stat_fd, WP_CALL_refresh, WP_CALL_size_limit,
                           WP_CALL_remove_at);
        bench.refusals[ways[i]] = EINVAL;
    }
}

static int attempt_commit(int method)
{
    const struct wp_os *os = &bench.sim->os;
    int flags = walprobe_sync_open_flags(method);
    int result = 0;
    int fd;

    put_file("file");
    fd = os->open_path(os, "file", O_RDWR | flags);
    for (int extend = 1; result >= 0 && extend <= 2; extend++)
        result = walprobe_file_extend(fd, (uint64_t)extend * SIZE, extend);
    if (result >= 0)
        result = walprobe_sync(fd, method);
    assert_in_range(size_of("file"), result < 0 ? 4 : 2 * SIZE, 2 * SIZE);
    wp_close(os, &fd);
    REMOVE("file");
    return result;
}

static void each_call_of_an_extension_and_its_sync_fails_in_turn(void **state)
{
    (void)state;
    for (int method = WALPROBE_SYNC_FDATASYNC; method <= WALPROBE_SYNC_OPEN_SYNC; method++)
        FAIL_EACH_CALL(attempt_commit, method, WP_CALL_refresh, WP_CALL_size_limit);
}

static void a_failed_sync_is_not_retried(void **state)
{
    (void)state;
    bench.refusals[WP_CALL_sync_data] = EINTR;
    assert_int_equal(attempt_commit(WALPROBE_SYNC_FDATASYNC), -EINTR);
    assert_int_equal(bench.counts[WP_CALL_sync_data], 1);
}

static void a_full_sync_falls_back_only_if_refused(void **state)
{
    static const struct {
        int error, result;
        unsigned fsyncs;
    } cases[] = {{0, 0, 0},      {ENOTSUP, 0, 1},      {ENOTTY, 0, 1},    {EINVAL, 0, 1},
                 {EIO, -EIO, 0}, {ENOSPC, -ENOSPC, 0}, {EINTR, -EINTR, 0}};

    (void)state;
    bench.sim->os.platform.has[WP_HAS_FULL_FSYNC] = true;
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        bench.sim->full_sync_error = cases[i].error;
        bench.counts[WP_CALL_sync_all] = 0;
        assert_int_equal(attempt_commit(WALPROBE_SYNC_FSYNC_WRITETHROUGH), cases[i].result);
        assert_int_equal(bench.counts[WP_CALL_sync_all], cases[i].fsyncs);
    }
}

static void on_netbsd_the_method_fsync_flushes_the_drive(void **state)
{
    (void)state;
    bench.sim->os.platform.leaves_drive_cache = true;
    bench.sim->calls = SIM_NO_FLUSH;
    assert_int_equal(attempt_commit(WALPROBE_SYNC_FDATASYNC), 0);
    assert_int_equal(bench.sim->flushes, 0);
    assert_int_equal(attempt_commit(WALPROBE_SYNC_FSYNC), 0);
    assert_true(bench.sim->flushes > 0);
}

static int interruptions;

static int be_interrupted(int fd)
{
    errno = EINTR;
    return interruptions-- > 0 ? -1 : fd;
}
WP_OS_DEFINE(allocate_raw, (WP_OS, int fd), be_interrupted(fd))
WP_OS_DEFINE(sync_all, (WP_OS, int fd), be_interrupted(fd))

static void the_table_repeats_an_interrupted_allocation_but_no_sync(void **state)
{
    (void)state;
    interruptions = 3;
    assert_int_equal(native_sync_all(NULL, 0), -EINTR);
    assert_int_equal(native_allocate_raw(NULL, 0), 0);
}

static int (*true_stat)(WP_OS, int fd, struct wp_stat *out);
static unsigned refreshes_seen;

/* As a network client that has cached the attributes of the empty file. */
static int stat_from_cache(WP_OS, int fd, struct wp_stat *out)
{
    int result = true_stat(os, fd, out);

    if (refreshes_seen == bench.counts[WP_CALL_refresh])
        out->size = out->allocated = 0;
    refreshes_seen = bench.counts[WP_CALL_refresh];
    return result;
}

static void cached_attributes_do_not_mislead_an_extension(void **state)
{
    const struct wp_os *os = &bench.sim->os;
    char kept[5] = "";
    int fd;

    (void)state;
    put_file("file");
    fd = os->open_path(os, "file", O_RDWR);
    true_stat = os->stat_fd;
    bench.sim->os.stat_fd = stat_from_cache;
    for (int method = 2; method >= 1; method--)
        assert_int_equal(walprobe_file_extend(fd, (uint64_t)(3 - method) * SIZE, method), method);
    assert_int_equal(pread(fd, kept, 4, 0), 4);
    assert_string_equal(kept, "data");
    wp_close(os, &fd);
    REMOVE("file");
}

static void an_extension_is_synced_where_the_commit_makes_no_call(void **state)
{
    (void)state;
    assert_int_equal(attempt_commit(WALPROBE_SYNC_FDATASYNC), 0);
    assert_int_equal(bench.counts[WP_CALL_sync_all], 0);
    assert_int_equal(attempt_commit(WALPROBE_SYNC_OPEN_DATASYNC), 0);
    assert_int_equal(bench.counts[WP_CALL_sync_all], 2);
}

static int attempt_tree(int method)
{
    int result = walprobe_tree_sync("tree", method, 0);

    assert_int_equal(bench.sim->open_fds, 0);
    return result;
}

static void each_call_of_a_tree_sync_fails_in_turn(void **state)
{
    (void)state;
    make_tree();
    for (int method = 1; walprobe_method_name(WALPROBE_CHOICE_TREE_SYNC, method); method++)
        FAIL_EACH_CALL(attempt_tree, method, WP_CALL_is_foreign, WP_CALL_volume, WP_CALL_identity);
    REMOVE("tree/inner/b", "tree/inner", "tree/a", "tree");
}

static void syncfs_is_used_only_where_it_works_and_reports_errors(void **state)
{
    static const struct {
        const char *filesystem, *kernel;
        bool trusted;
    } cases[] = {{"ext4", "Linux 5.17.0", true},    {"xfs", "Linux 6.1.0-9", true},
                 {"btrfs", "Linux 10.0", true},     {"ext4", "Linux 5.16.20", false},
                 {"ext4", "Linux 4.19.0", false},   {"fuse", "Linux 6.1.0", false},
                 {"overlay", "Linux 6.1.0", false}, {"", "Linux 6.1.0", false}};

    (void)state;
    make_tree();
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        bench.sim->filesystem = cases[i].filesystem;
        bench.sim->kernel = cases[i].kernel;
        assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_SYNCFS, 0), cases[i].trusted ? 2 : 5);
        assert_int_equal(bench.counts[WP_CALL_sync_volume], cases[i].trusted);
    }
    bench.sim->filesystem = "ext4";
    bench.refusals[WP_CALL_sync_volume] = EPERM;
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_SYNCFS, 0), 5);
    REMOVE("tree/inner/b", "tree/inner", "tree/a", "tree");
}

static void remove_inner(void)
{
    REMOVE("tree/inner/b", "tree/inner");
}

/* The inner directory goes before each call in turn. */
static void what_is_removed_meanwhile_is_passed_over(void **state)
{
    (void)state;
    for (unsigned call = 1; call == 1 || bench.calls >= call - 1; call++) {
        make_tree();
        bench.calls = 0;
        bench.act = remove_inner;
        bench.cue = WP_CALLS;
        bench.cue_number = call;
        assert_int_equal(attempt_tree(WALPROBE_TREE_SYNC_HINTED), 0);
        if (bench.act != NULL)
            remove_inner();
        REMOVE("tree/a", "tree");
    }
}

static const char *const *route; /* the names that one file goes by, in turn */
static unsigned moves;
static ino_t wanted;
static bool wanted_is_synced;

static void move_on(void)
{
    assert_int_equal(rename(route[moves % 2], route[(moves + 1) % 2]), 0);
    moves++;
}

static int watch_syncs(WP_OS, int fd)
{
    struct stat status;

    (void)os;
    assert_int_equal(fstat(fd, &status), 0);
    wanted_is_synced |= status.st_ino == wanted;
    return 0;
}

/* A file, or its directory, is renamed before each call in turn. Here syncfs is no way out. */
static void what_is_renamed_meanwhile_is_synced(void **state)
{
    static const char *const routes[][3] = {{"tree/a", "tree/c", "tree/a"},
                                            {"tree/a", "tree/inner/c", "tree/a"},
                                            {"tree/inner/b", "tree/c", "tree/inner/b"},
                                            {"tree/inner", "tree/other", "tree/inner/b"}};
    struct stat status;

    (void)state;
    make_tree();
    bench.sim->filesystem = "zfs";
    bench.sim->os.sync_all = watch_syncs;
    bench.cue = WP_CALLS;
    for (size_t i = 0; i < WP_COUNT(routes); i++) {
        route = routes[i];
        assert_int_equal(stat(route[2], &status), 0);
        wanted = status.st_ino;
        for (int method = 1; walprobe_method_name(WALPROBE_CHOICE_TREE_SYNC, method); method++) {
            for (bench.cue_number = 1;; bench.cue_number++) {
                bench.calls = moves = 0;
                bench.act = move_on;
                wanted_is_synced = false;
                assert_int_equal(attempt_tree(method), 0);
                assert_true(wanted_is_synced);
                if (moves == 0)
                    break;
                move_on();
            }
        }
    }
    REMOVE("tree/inner/b", "tree/inner", "tree/a", "tree");
}

/* The file is always in the directory that is not being listed. Each move takes a second. */
static int list_after_hiding(WP_OS, int dir, wp_entry_fn *each, void *data)
{
    if (faccessat(dir, "hidden", F_OK, 0) == 0)
        move_on();
    return bench.sim->real.list(os, dir, each, data);
}

static int (*true_stat_at)(WP_OS, int dir, const char *name, int flags, struct wp_stat *out);

static int stat_by_moves(WP_OS, int dir, const char *name, int flags, struct wp_stat *out)
{
    int result = true_stat_at(os, dir, name, flags, out);

    out->changed = moves * (uint64_t)WP_SECOND;
    return result;
}

static void a_tree_that_never_rests_takes_syncfs_or_fails(void **state)
{
    static const char *const places[] = {"tree/hidden", "tree/inner/hidden"};

    (void)state;
    make_tree();
    route = places;
    moves = 0;
    put_file(places[0]);
    true_stat_at = bench.sim->os.stat_at;
    bench.sim->os.stat_at = stat_by_moves;
    bench.sim->os.list = list_after_hiding;
    assert_int_equal(attempt_tree(WALPROBE_TREE_SYNC_DEFERRED), 0);
    assert_int_equal(bench.counts[WP_CALL_sync_volume], 1);
    bench.refusals[WP_CALL_sync_volume] = EPERM;
    assert_int_equal(attempt_tree(WALPROBE_TREE_SYNC_DEFERRED), -EAGAIN);
    bench.sim->filesystem = "zfs";
    assert_int_equal(attempt_tree(WALPROBE_TREE_SYNC_DEFERRED), -EAGAIN);
    REMOVE(places[moves % 2], "tree/inner/b", "tree/inner", "tree/a", "tree");
}

static void links_take_syncfs_unless_there_is_a_journal(void **state)
{
    static const struct {
        const char *filesystem, *journal_task;
        unsigned calls;
    } cases[] = {{"ext4", "217", 0}, {"xfs", NULL, 0},     {"btrfs", NULL, 0},
                 {"ext4", NULL, 1},  {"overlay", NULL, 1}, {"ext4", "<none>", 1}};

    (void)state;
    assert_int_equal(mkdir("tree", 0700), 0);
    assert_int_equal(symlink("nowhere", "tree/link") | mkfifo("tree/fifo", 0600), 0);
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        bench.sim->filesystem = cases[i].filesystem;
        sim_put(bench.sim, "/sys/fs/ext4/sda/journal_task", cases[i].journal_task);
        for (unsigned flags = 0; flags < 4; flags++) {
            assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_FSYNC_EACH, flags), 2);
            assert_int_equal(bench.counts[WP_CALL_sync_volume], cases[i].calls);
        }
    }
    REMOVE("tree/fifo");
    bench.refusals[WP_CALL_sync_volume] = EPERM;
    assert_int_equal(
        walprobe_tree_sync("tree", WALPROBE_TREE_SYNC_HINTED, WALPROBE_TREE_FOLLOW_LINKS), -EPERM);
    REMOVE("tree/link", "tree");
}

static void links_are_followed_only_if_asked(void **state)
{
    (void)state;
    assert_int_equal(mkdir("tree", 0700) | mkdir("wal", 0700) | mkfifo("tree/fifo", 0600), 0);
    assert_int_equal(symlink("../wal", "tree/wal") | symlink("nowhere", "tree/dangling"), 0);
    put_file("wal/a");
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_HINTED, 0), 2);
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_HINTED, WALPROBE_TREE_FOLLOW_LINKS), 5);
    assert_int_equal(symlink("../tree", "wal/back"), 0);
    assert_int_equal(
        walprobe_tree_sync("tree", WALPROBE_TREE_SYNC_HINTED, WALPROBE_TREE_FOLLOW_LINKS), -ELOOP);
    assert_int_equal(walprobe_tree_sync("tree", WALPROBE_TREE_SYNC_HINTED, 4), -EINVAL);
    REMOVE("wal/back", "wal/a", "wal", "tree/wal", "tree/dangling", "tree/fifo", "tree");
}

static int directory_error;
static unsigned files_synced;

static int sync_files_only(WP_OS, int fd)
{
    struct stat status;

    (void)os;
    assert_int_equal(fstat(fd, &status), 0);
    files_synced += S_ISREG(status.st_mode);
    return S_ISDIR(status.st_mode) ? -directory_error : 0;
}

static void a_directory_that_cannot_be_synced_is_no_failure(void **state)
{
    static const int errors[] = {EINVAL, EBADF, ENOTSUP, EIO};

    (void)state;
    make_tree();
    bench.sim->os.sync_all = sync_files_only;
    for (size_t i = 0; i < WP_COUNT(errors); i++) {
        bool real = (directory_error = errors[i]) == EIO;

        files_synced = 0;
        assert_int_equal(attempt_tree(WALPROBE_TREE_SYNC_HINTED), real ? -EIO : 0);
        assert_int_equal(walprobe_segment_create("new", SIZE, 0600, ZEROS), real ? -EIO : ZEROS);
        /* The segment is synced again, under its name. */
        assert_true(real || files_synced == 2 + 2);
        REMOVE("new");
    }
    REMOVE("tree/inner/b", "tree/inner", "tree/a", "tree");
}

static void take_the_name(void)
{
    assert_int_equal(size_of("new"), -1);
    put_file("new");
}

static void a_file_that_appears_meanwhile_is_not_replaced(void **state)
{
    static const enum wp_call ways[] = {WP_CALL_rename_new, WP_CALL_link_at, WP_CALL_pause};

    (void)state;
    for (size_t i = 0; i < WP_COUNT(ways); i++) {
        bench.cue = WP_CALL_sync_all;
        bench.act = take_the_name;
        assert_int_equal(walprobe_segment_create("new", SIZE, 0600, ZEROS), -EEXIST);
        assert_int_equal(size_of("new"), 4);
        REMOVE("new");
        bench.refusals[ways[i]] = EINVAL;
    }
}

static void an_existing_name_is_synced(void **state)
{
    (void)state;
    assert_int_equal(symlink("nowhere", "new"), 0);
    assert_int_equal(walprobe_segment_create("new", SIZE, 0600, ZEROS), -EEXIST);
    assert_int_equal(bench.counts[WP_CALL_sync_all], 1);
    assert_int_equal(bench.counts[WP_CALL_write_at], 0);
    REMOVE("new");
}

static void replace_the_draft(void)
{
    REMOVE(DRAFT);
    put_file(DRAFT);
}

static void only_an_abandoned_draft_is_removed(void **state)
{
    int live;

    (void)state;
    put_file(DRAFT);
    live = open(DRAFT, O_RDWR);
    assert_int_equal(flock(live, LOCK_EX), 0);
    assert_int_equal(walprobe_segment_create("new", SIZE, 0600, ZEROS), ZEROS);
    assert_int_equal(size_of(DRAFT), 4);
    assert_int_equal(close(live) | chmod(DRAFT, 0400), 0);
    REMOVE("new");
    assert_int_equal(attempt_segment(ZEROS), ZEROS);
    assert_int_equal(bench.counts[WP_CALL_list], 0);

    /* Another machine, which does not see our lock. */
    bench.cue = WP_CALL_write_at;
    bench.act = replace_the_draft;
    assert_int_equal(walprobe_segment_create("new", SIZE, 0600, ZEROS), -ENOENT);
    REMOVE(DRAFT);
}

static void commit_to_it(void)
{
    put_file("new");
    bench.refusals[WP_CALL_sync_all] = EIO;
}

static void commit_after_the_renaming(void)
{
    bench.cue = WP_CALL_sync_all;
    bench.act = commit_to_it;
}

static void a_failed_creation_keeps_what_another_caller_committed(void **state)
{
    (void)state;
    bench.cue = WP_CALL_rename_new;
    bench.act = commit_after_the_renaming;
    assert_int_equal(walprobe_segment_create("new", SIZE, 0600, ZEROS), -EIO);
    assert_int_equal(size_of("new"), 4);
    REMOVE("new");
}

enum { AT_ONCE = 32 };
static int makers[AT_ONCE];

static void start_maker(int number)
{
    char name[WP_NAME_MAX];

    WP_SET(name, WP_DRAFT_PREFIX "%d", number);
    makers[number] = open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
    assert_int_equal(flock(makers[number], LOCK_EX), 0);
}

static void kill_makers(void)
{
    for (int number = 0; number < AT_ONCE; number++)
        assert_int_equal(close(makers[number]), 0);
}

static void every_abandoned_draft_is_removed_without_a_listing(void **state)
{
    (void)state;
    for (int number = 0; number < AT_ONCE; number++) {
        start_maker(number);
        assert_int_equal(close(makers[number]), 0);
        assert_int_equal(attempt_segment(ZEROS), ZEROS);
    }
    /* One maker too many waits, since its draft would be out of the others' sight. */
    for (int number = 0; number < AT_ONCE; number++)
        start_maker(number);
    bench.cue = WP_CALL_pause;
    bench.act = kill_makers;
    assert_int_equal(attempt_segment(ZEROS), ZEROS);
    assert_int_equal(bench.counts[WP_CALL_list], 0);
}

static void drafts_that_cannot_be_removed_hold_nobody_up(void **state)
{
    (void)state;
    for (int number = 0; number < AT_ONCE; number++)
        start_maker(number);
    kill_makers();
    put_file(WP_DRAFT_PREFIX "32");
    bench.refusals[WP_CALL_try_lock] = ENOLCK;
    assert_int_equal(walprobe_segment_create("new", SIZE, 0600, ZEROS), ZEROS);
    assert_int_equal(bench.counts[WP_CALL_pause], 0);
    REMOVE("new");
    bench.refusals[WP_CALL_try_lock] = 0;
    assert_int_equal(attempt_segment(ZEROS), ZEROS);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_call_of_a_creation_fails_in_turn),
        TEST(each_call_of_an_extension_and_its_sync_fails_in_turn),
        TEST(a_failed_sync_is_not_retried),
        TEST(a_full_sync_falls_back_only_if_refused),
        TEST(on_netbsd_the_method_fsync_flushes_the_drive),
        TEST(the_table_repeats_an_interrupted_allocation_but_no_sync),
        TEST(cached_attributes_do_not_mislead_an_extension),
        TEST(an_extension_is_synced_where_the_commit_makes_no_call),
        TEST(each_call_of_a_tree_sync_fails_in_turn),
        TEST(syncfs_is_used_only_where_it_works_and_reports_errors),
        TEST(what_is_removed_meanwhile_is_passed_over),
        TEST(what_is_renamed_meanwhile_is_synced),
        TEST(a_tree_that_never_rests_takes_syncfs_or_fails),
        TEST(links_take_syncfs_unless_there_is_a_journal),
        TEST(links_are_followed_only_if_asked),
        TEST(a_directory_that_cannot_be_synced_is_no_failure),
        TEST(a_file_that_appears_meanwhile_is_not_replaced),
        TEST(an_existing_name_is_synced),
        TEST(only_an_abandoned_draft_is_removed),
        TEST(a_failed_creation_keeps_what_another_caller_committed),
        TEST(every_abandoned_draft_is_removed_without_a_listing),
        TEST(drafts_that_cannot_be_removed_hold_nobody_up),
    };

    return RUN_AS_TAP(tests);
}
