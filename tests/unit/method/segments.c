/* Creating a segment. */
#include "bench.h"

#include <sys/file.h>
#include <sys/resource.h>

enum { FALLOCATE = WALPROBE_PREALLOC_POSIX_FALLOCATE };

/* Refusing each of these in turn leaves the next way to name a file. */
static const enum call ways_to_name[] = {RENAME_NEW, LINK, NO_CALL};

static int create(int method)
{
    return WATCH(walprobe_segment_create("new", SIZE, 0600, method));
}

/* Creates and removes a segment; checks that it was whole, or else absent. */
static int attempt_segment(int method)
{
    unsigned syncs = bench.counts[FSYNC];
    int result = create(method);

    if (result >= 0)
        assert_int_equal(bench.counts[FSYNC] - syncs, 2);
    if (result >= 0 || size_of("new") >= 0) {
        assert_int_equal(size_of("new"), method == WALPROBE_PREALLOC_NONE ? 0 : SIZE);
        REMOVE_FILES("new");
    }
    if (bench.struck == REMOVE)
        unlink(DRAFT);
    assert_tidy();
    return result;
}

static void each_call_of_a_creation_fails_in_turn(void **state)
{
    (void)state;
    for (size_t i = 0; i < WP_COUNT(ways_to_name); i++) {
        for (int method = 1; walprobe_method_name(WALPROBE_CHOICE_PREALLOC, method); method++)
            FAIL_EACH_CALL(attempt_segment, method, OPEN, LOCK, STAT, REFRESH, REMOVE);
        bench.refusals[ways_to_name[i]] = EINVAL;
    }
}

static void preallocation_falls_back_only_if_refused(void **state)
{
    static const struct {
        int error, result;
    } cases[] = {{0, FALLOCATE},  {EOPNOTSUPP, ZEROS}, {EINVAL, ZEROS}, {EPERM, ZEROS},
                 {ENOSYS, ZEROS}, {ENOSPC, -ENOSPC},   {EIO, -EIO},     {EINTR, -EINTR}};

    (void)state;
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        bench.refusals[ALLOCATE] = cases[i].error;
        reset_counts();
        assert_int_equal(attempt_segment(FALLOCATE), cases[i].result);
        assert_int_equal(bench.counts[WRITE] > 0, cases[i].result == ZEROS);
    }
    bench.refusals[ALLOCATE] = EOPNOTSUPP;
    assert_int_equal(attempt_segment(WALPROBE_PREALLOC_FALLOCATE_ZEROES), ZEROS);
    bench.refusals[ALLOCATE] = 0;
    bench.reserves_nothing = true;
    assert_int_equal(attempt_segment(FALLOCATE), ZEROS);
    assert_int_equal(attempt_segment(WALPROBE_PREALLOC_SPARSE), WALPROBE_PREALLOC_SPARSE);
}

static void a_size_past_the_limit_raises_no_signal(void **state)
{
    struct rlimit limit;
    int result;

    (void)state;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){SIZE - 1, limit.rlim_max}), 0);
    result = attempt_segment(ZEROS);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_int_equal(result, -EFBIG);
}

static void take_the_name(void)
{
    assert_int_equal(size_of("new"), -1);
    put_file("new");
}

static void a_file_that_appears_meanwhile_is_not_replaced(void **state)
{
    (void)state;
    for (size_t i = 0; i < WP_COUNT(ways_to_name); i++) {
        bench.cue = FSYNC;
        bench.act = take_the_name;
        assert_int_equal(create(ZEROS), -EEXIST);
        assert_int_equal(size_of("new"), 4);
        REMOVE_FILES("new");
        bench.refusals[ways_to_name[i]] = EINVAL;
    }
}

static void an_existing_name_is_synced(void **state)
{
    (void)state;
    assert_int_equal(symlink("nowhere", "new"), 0);
    assert_int_equal(create(ZEROS), -EEXIST);
    assert_int_equal(bench.counts[FSYNC], 1);
    assert_int_equal(bench.counts[WRITE], 0);
    REMOVE_FILES("new");
}

static void replace_the_draft(void)
{
    REMOVE_FILES(DRAFT);
    put_file(DRAFT);
}

static void only_an_abandoned_draft_is_removed(void **state)
{
    int live;

    (void)state;
    put_file(DRAFT);
    live = open(DRAFT, O_RDWR);
    assert_int_equal(flock(live, LOCK_EX), 0);
    assert_int_equal(create(ZEROS), ZEROS);
    assert_int_equal(size_of(DRAFT), 4);
    assert_int_equal(close(live) | chmod(DRAFT, 0400), 0);
    REMOVE_FILES("new");
    assert_int_equal(attempt_segment(ZEROS), ZEROS);
    assert_int_equal(bench.counts[LIST], 0);

    /* Another machine, which does not see our lock. */
    bench.cue = WRITE;
    bench.act = replace_the_draft;
    assert_int_equal(create(ZEROS), -ENOENT);
    REMOVE_FILES(DRAFT);
}

static void commit_to_it(void)
{
    put_file("new");
    bench.refusals[FSYNC] = EIO;
}

static void commit_after_the_renaming(void)
{
    bench.cue = FSYNC;
    bench.act = commit_to_it;
}

static void a_failed_creation_keeps_what_another_caller_committed(void **state)
{
    (void)state;
    bench.cue = RENAME_NEW;
    bench.act = commit_after_the_renaming;
    assert_int_equal(create(ZEROS), -EIO);
    assert_int_equal(size_of("new"), 4);
    REMOVE_FILES("new");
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
    bench.cue = PAUSE;
    bench.act = kill_makers;
    assert_int_equal(attempt_segment(ZEROS), ZEROS);
    assert_int_equal(bench.counts[PAUSE], 1);
    assert_int_equal(bench.counts[LIST], 0);
}

static void drafts_that_cannot_be_removed_hold_nobody_up(void **state)
{
    (void)state;
    for (int number = 0; number < AT_ONCE; number++)
        start_maker(number);
    kill_makers();
    put_file(WP_DRAFT_PREFIX "32");
    bench.refusals[LOCK] = ENOLCK;
    assert_int_equal(create(ZEROS), ZEROS);
    assert_int_equal(bench.counts[PAUSE], 0);
    REMOVE_FILES("new");
    bench.refusals[LOCK] = 0;
    assert_int_equal(attempt_segment(ZEROS), ZEROS);
}

const struct CMUnitTest segment_tests[] = {
    TEST(each_call_of_a_creation_fails_in_turn),
    TEST(preallocation_falls_back_only_if_refused),
    TEST(a_size_past_the_limit_raises_no_signal),
    TEST(a_file_that_appears_meanwhile_is_not_replaced),
    TEST(an_existing_name_is_synced),
    TEST(only_an_abandoned_draft_is_removed),
    TEST(a_failed_creation_keeps_what_another_caller_committed),
    TEST(every_abandoned_draft_is_removed_without_a_listing),
    TEST(drafts_that_cannot_be_removed_hold_nobody_up),
    END_OF_TESTS,
};
