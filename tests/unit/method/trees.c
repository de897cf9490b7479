/* Syncing a tree. */
#include "bench.h"

#define remove_tree() REMOVE_FILES("tree/inner/b", "tree/inner", "tree/a", "tree")

static void make_tree(void)
{
    assert_int_equal(mkdir("tree", 0700), 0);
    assert_int_equal(mkdir("tree/inner", 0700), 0);
    put_file("tree/a");
    put_file("tree/inner/b");
}

static int sync_tree(int method, unsigned flags)
{
    int result;

    reset_counts();
    result = WATCH(walprobe_tree_sync("tree", method, flags));
    assert_no_leak();
    return result;
}

static int attempt_tree(int method)
{
    return sync_tree(method, 0);
}

static unsigned syncs_of_tree(int method, unsigned flags)
{
    assert_int_equal(sync_tree(method, flags), 0);
    return bench.counts[FSYNC];
}

static void each_call_of_a_tree_sync_fails_in_turn(void **state)
{
    (void)state;
    make_tree();
    for (int method = 1; method <= WALPROBE_TREE_SYNC_SYNCFS; method++)
        FAIL_EACH_CALL(attempt_tree, method, STAT, STATFS, UNAME);
    remove_tree();
}

static void noted_files_are_not_hinted_or_synced_twice(void **state)
{
    (void)state;
    make_tree();
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_HINTED, 0), 5);
    assert_int_equal(bench.counts[HINT], 2);
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_HINTED, WALPROBE_TREE_FILES_NOTED), 5);
    assert_int_equal(bench.counts[HINT], 0);
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_FSYNC_EACH, 0), 5);
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_FSYNC_EACH, WALPROBE_TREE_FILES_NOTED), 3);
    remove_tree();
}

static void syncfs_is_used_only_where_it_works_and_reports_errors(void **state)
{
    static const struct {
        const char *kernel;
        uint32_t filesystem;
        bool trusted;
    } cases[] = {{"5.17.0", EXT4, true},   {"6.1.0-9", XFS, true},  {"10.0", BTRFS, true},
                 {"5.16.20", EXT4, false}, {"4.19.0", EXT4, false}, {"6.1.0", FUSE, false},
                 {"6.1.0", OVERLAY, false}};

    (void)state;
    make_tree();
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        bench.filesystem = cases[i].filesystem;
        bench.kernel = cases[i].kernel;
        assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_SYNCFS, 0), cases[i].trusted ? 2 : 5);
        assert_int_equal(bench.counts[SYNCFS], cases[i].trusted);
    }
    bench.filesystem = EXT4;
    bench.refusals[SYNCFS] = EPERM;
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_SYNCFS, 0), 5);
    remove_tree();
}

static void remove_inner(void)
{
    REMOVE_FILES("tree/inner/b", "tree/inner");
}

/* The inner directory goes before each call in turn. */
static void what_is_removed_meanwhile_is_passed_over(void **state)
{
    (void)state;
    while (bench.act == NULL) {
        make_tree();
        bench.act = remove_inner;
        bench.cue_number++;
        assert_int_equal(attempt_tree(WALPROBE_TREE_SYNC_HINTED), 0);
        if (bench.act != NULL)
            remove_inner();
        REMOVE_FILES("tree/a", "tree");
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

static int watch_syncs(const struct stat *file)
{
    wanted_is_synced |= file->st_ino == wanted;
    return 0;
}

static void move_before_each_call(int method)
{
    for (bench.cue_number = 1;; bench.cue_number++) {
        moves = 0;
        bench.act = move_on;
        wanted_is_synced = false;
        assert_int_equal(attempt_tree(method), 0);
        assert_true(wanted_is_synced);
        if (moves == 0)
            return;
        move_on();
    }
}

/* A file, or its directory, is renamed. Here syncfs is no way out. */
static void what_is_renamed_meanwhile_is_synced(void **state)
{
    static const char *const routes[][3] = {{"tree/a", "tree/c", "tree/a"},
                                            {"tree/a", "tree/inner/c", "tree/a"},
                                            {"tree/inner/b", "tree/c", "tree/inner/b"},
                                            {"tree/inner", "tree/other", "tree/inner/b"}};
    struct stat status;

    (void)state;
    make_tree();
    bench.filesystem = ZFS;
    bench.on_sync = watch_syncs;
    for (size_t i = 0; i < WP_COUNT(routes); i++) {
        route = routes[i];
        assert_int_equal(stat(route[2], &status), 0);
        wanted = status.st_ino;
        for (int method = 1; method <= WALPROBE_TREE_SYNC_SYNCFS; method++)
            move_before_each_call(method);
    }
    remove_tree();
}

/* The file is always in the directory that is not being listed. */
static void hide_from_listing(int dir)
{
    if (faccessat(dir, "hidden", F_OK, 0) == 0)
        move_on();
}

static void take_a_second_to_move(struct stat *file)
{
    file->st_ctim = (struct timespec){moves, 0};
}

static void a_tree_that_never_rests_takes_syncfs_or_fails(void **state)
{
    static const char *const places[] = {"tree/hidden", "tree/inner/hidden"};

    (void)state;
    make_tree();
    route = places;
    moves = 0;
    put_file(places[0]);
    bench.on_stat = take_a_second_to_move;
    bench.on_list = hide_from_listing;
    assert_int_equal(attempt_tree(WALPROBE_TREE_SYNC_DEFERRED), 0);
    assert_int_equal(bench.counts[SYNCFS], 1);
    bench.refusals[SYNCFS] = EPERM;
    assert_int_equal(attempt_tree(WALPROBE_TREE_SYNC_DEFERRED), -EAGAIN);
    bench.filesystem = ZFS;
    assert_int_equal(attempt_tree(WALPROBE_TREE_SYNC_DEFERRED), -EAGAIN);
    REMOVE_FILES(places[moves % 2]);
    remove_tree();
}

static void links_take_syncfs_unless_there_is_a_journal(void **state)
{
    static const struct {
        const char *journal_task;
        uint32_t filesystem;
        unsigned calls;
    } cases[] = {{"task", EXT4, 0}, {NULL, XFS, 0},     {NULL, BTRFS, 0},
                 {NULL, EXT4, 1},   {NULL, OVERLAY, 1}, {"none", EXT4, 1}};
    FILE *none = fopen("none", "w");

    (void)state;
    assert_non_null(none);
    assert_true(fputs("<none>\n", none) >= 0);
    assert_int_equal(fclose(none) | mkdir("tree", 0700), 0);
    assert_int_equal(symlink("nowhere", "tree/link") | mkfifo("tree/fifo", 0600), 0);
    put_file("task");
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        bench.filesystem = cases[i].filesystem;
        bench.journal_task = cases[i].journal_task;
        for (unsigned flags = 0; flags < 4; flags++) {
            assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_FSYNC_EACH, flags), 2);
            assert_int_equal(bench.counts[SYNCFS], cases[i].calls);
        }
    }
    bench.refusals[SYNCFS] = EPERM;
    assert_int_equal(sync_tree(WALPROBE_TREE_SYNC_HINTED, WALPROBE_TREE_FOLLOW_LINKS), -EPERM);
    REMOVE_FILES("tree/fifo", "tree/link", "tree", "task", "none");
}

static void links_are_followed_only_if_asked(void **state)
{
    (void)state;
    assert_int_equal(mkdir("tree", 0700) | mkdir("wal", 0700), 0);
    assert_int_equal(symlink("../wal", "tree/wal") | symlink("nowhere", "tree/dangling"), 0);
    put_file("wal/a");
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_HINTED, 0), 2);
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_HINTED, WALPROBE_TREE_FOLLOW_LINKS), 5);
    assert_int_equal(symlink("../tree", "wal/back"), 0);
    assert_int_equal(sync_tree(WALPROBE_TREE_SYNC_HINTED, WALPROBE_TREE_FOLLOW_LINKS), -ELOOP);
    assert_int_equal(sync_tree(WALPROBE_TREE_SYNC_HINTED, 4), -EINVAL);
    REMOVE_FILES("wal/back", "wal/a", "wal", "tree/wal", "tree/dangling", "tree");
}

static void give_inner_away(struct stat *file)
{
    if (file->st_ino != wanted)
        return;
    file->st_uid = geteuid() + 1;
}

static void another_users_closed_directory_is_passed_over(void **state)
{
    struct stat status;

    (void)state;
    make_tree();
    assert_int_equal(stat("tree/inner", &status), 0);
    wanted = status.st_ino;
    bench.refusals[ACCESS] = EACCES;
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_DEFERRED, 0), 5);
    bench.on_stat = give_inner_away;
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_DEFERRED, 0), 3);
    bench.refusals[ACCESS] = 0;
    assert_int_equal(syncs_of_tree(WALPROBE_TREE_SYNC_DEFERRED, 0), 5);
    remove_tree();
}

static int directory_error;
static unsigned files_synced;

static int sync_files_only(const struct stat *file)
{
    files_synced += S_ISREG(file->st_mode);
    return S_ISDIR(file->st_mode) ? directory_error : 0;
}

static void a_directory_that_cannot_be_synced_is_no_failure(void **state)
{
    static const int errors[] = {EINVAL, EBADF, ENOTSUP, EIO};

    (void)state;
    make_tree();
    bench.on_sync = sync_files_only;
    for (size_t i = 0; i < WP_COUNT(errors); i++) {
        bool is_real = errors[i] == EIO;

        directory_error = errors[i];
        files_synced = 0;
        assert_int_equal(attempt_tree(WALPROBE_TREE_SYNC_HINTED), is_real ? -EIO : 0);
        assert_int_equal(WATCH(walprobe_segment_create("new", SIZE, 0600, ZEROS)),
                         is_real ? -EIO : ZEROS);
        /* The segment is synced again, under its name. */
        assert_true(is_real || files_synced == 2 + 2);
        REMOVE_FILES("new");
    }
    remove_tree();
}

const struct CMUnitTest tree_tests[] = {
    TEST(each_call_of_a_tree_sync_fails_in_turn),
    TEST(noted_files_are_not_hinted_or_synced_twice),
    TEST(syncfs_is_used_only_where_it_works_and_reports_errors),
    TEST(what_is_removed_meanwhile_is_passed_over),
    TEST(what_is_renamed_meanwhile_is_synced),
    TEST(a_tree_that_never_rests_takes_syncfs_or_fails),
    TEST(links_take_syncfs_unless_there_is_a_journal),
    TEST(links_are_followed_only_if_asked),
    TEST(another_users_closed_directory_is_passed_over),
    TEST(a_directory_that_cannot_be_synced_is_no_failure),
    END_OF_TESTS,
};
