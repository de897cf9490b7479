/* Recycling a segment. */
#include "bench.h"

static const char *const new_names[] = {"new", "wal/new"};

static int recycle(const char *old_path, const char *path)
{
    return WATCH(walprobe_segment_recycle_at(AT_FDCWD, old_path, path));
}

/* Whatever happens, the file has one name. */
static int attempt_recycling(int moves)
{
    const char *name = new_names[moves];
    int result;

    put_file("old");
    result = recycle("old", name);
    if (result == 0)
        assert_int_equal(bench.counts[FSYNC], 2 + moves);
    else if (size_of(name) < 0)
        name = "old";
    assert_data_is_kept(name);
    REMOVE_FILES(name);
    assert_int_equal(size_of("old"), -1);
    assert_int_equal(bench.counts[LINK], 0);
    assert_no_leak();
    return result;
}

static void each_call_of_a_recycling_fails_in_turn(void **state)
{
    (void)state;
    assert_int_equal(mkdir("wal", 0700), 0);
    for (int attempt = 0; attempt < 4; attempt++) {
        bench.refusals[RENAME_NEW] = attempt < 2 ? 0 : EINVAL;
        FAIL_EACH_CALL(attempt_recycling, attempt % 2, NO_CALL);
    }
    REMOVE_FILES("wal");
}

static void take_the_name(void)
{
    assert_int_equal(symlink("nowhere", "new"), 0);
}

static void a_name_that_is_taken_is_kept_and_synced(void **state)
{
    (void)state;
    put_file("old");
    for (int attempt = 0; attempt < 2; attempt++) {
        bench.refusals[RENAME_NEW] = attempt == 0 ? 0 : EINVAL;
        bench.cue = FSYNC;
        bench.act = take_the_name;
        assert_int_equal(recycle("old", "new"), -EEXIST);
        assert_data_is_kept("old");
        REMOVE_FILES("new");
    }
    /* As after a crash just before the directory's sync. */
    assert_int_equal(rename("old", "new"), 0);
    reset_counts();
    assert_int_equal(recycle("old", "new"), -EEXIST);
    assert_int_equal(bench.counts[FSYNC], 1);
    REMOVE_FILES("new");
}

static void only_a_file_is_recycled(void **state)
{
    (void)state;
    assert_int_equal(mkdir("wal", 0700), 0);
    assert_int_equal(recycle("absent", "new"), -ENOENT);
    assert_int_equal(recycle("wal", "new"), -EISDIR);
    assert_int_equal(recycle(NULL, "new"), -EINVAL);
    assert_int_equal(recycle("wal", NULL), -EINVAL);
    REMOVE_FILES("wal");
}

const struct CMUnitTest recycling_tests[] = {
    TEST(each_call_of_a_recycling_fails_in_turn),
    TEST(a_name_that_is_taken_is_kept_and_synced),
    TEST(only_a_file_is_recycled),
    END_OF_TESTS,
};
