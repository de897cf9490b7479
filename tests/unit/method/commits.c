/* Extending a file, and syncing it. */
#include "bench.h"

enum { RESERVE = WALPROBE_EXTEND_POSIX_FALLOCATE, FILL = WALPROBE_EXTEND_WRITE_ZEROS };

static int open_file(int flags)
{
    int fd;

    put_file("file");
    fd = open("file", flags);
    assert_true(fd >= 0);
    return fd;
}

static void remove_file(int fd)
{
    assert_data_is_kept("file");
    assert_int_equal(close(fd), 0);
    REMOVE_FILES("file");
}

static int extend(int fd, uint64_t size, int method)
{
    return WATCH(walprobe_file_extend(fd, size, method));
}

static int attempt_commit(int method)
{
    int fd = open_file(O_RDWR | walprobe_sync_open_flags(method));
    int result = extend(fd, SIZE, RESERVE);

    if (result >= 0)
        result = extend(fd, 2 * SIZE, FILL);
    if (result >= 0)
        result = WATCH(walprobe_sync(fd, method));
    assert_in_range(size_of("file"), result < 0 ? 4 : 2 * SIZE, 2 * SIZE);
    remove_file(fd);
    return result;
}

static void each_call_of_an_extension_and_its_sync_fails_in_turn(void **state)
{
    (void)state;
    for (int is_old_kernel = 0; is_old_kernel <= 1; is_old_kernel++) {
        bench.refusals[APPEND] = is_old_kernel ? ENOSYS : 0;
        bench.refusals[ALLOCATE_AHEAD] = is_old_kernel ? EOPNOTSUPP : 0;
        for (int method = WALPROBE_SYNC_FDATASYNC; method <= WALPROBE_SYNC_OPEN_SYNC; method++)
            FAIL_EACH_CALL(attempt_commit, method, REFRESH);
    }
}

static void an_extension_is_synced_where_the_commit_makes_no_call(void **state)
{
    (void)state;
    assert_int_equal(attempt_commit(WALPROBE_SYNC_FDATASYNC), 0);
    assert_int_equal(bench.counts[FDATASYNC], 1);
    assert_int_equal(bench.counts[FSYNC], 0);
    assert_int_equal(attempt_commit(WALPROBE_SYNC_OPEN_DATASYNC), 0);
    assert_int_equal(bench.counts[FSYNC], 2);
}

static void a_forgotten_open_flag_falls_back_to_fsync(void **state)
{
    int fd = open_file(O_RDWR | O_DSYNC);

    (void)state;
    assert_int_equal(WATCH(walprobe_sync(fd, WALPROBE_SYNC_OPEN_DATASYNC)), 0);
    assert_int_equal(bench.counts[FSYNC], 0);
    assert_int_equal(WATCH(walprobe_sync(fd, WALPROBE_SYNC_OPEN_SYNC)), 0);
    assert_int_equal(bench.counts[FSYNC], 1);
    assert_int_equal(walprobe_sync(fd, WALPROBE_SYNC_FSYNC_WRITETHROUGH), -ENOSYS);
    assert_int_equal(walprobe_sync(fd, 9), -EINVAL);
    remove_file(fd);
}

/* As a network client that has cached the attributes of the empty file. */
static void answer_from_cache(struct stat *file)
{
    if (bench.counts[REFRESH] == 0)
        file->st_size = file->st_blocks = 0;
    bench.counts[REFRESH] = 0;
}

static void cached_attributes_do_not_mislead_an_extension(void **state)
{
    int fd = open_file(O_RDWR);

    (void)state;
    bench.on_stat = answer_from_cache;
    assert_int_equal(extend(fd, SIZE, FILL), FILL);
    assert_int_equal(extend(fd, 2 * SIZE, RESERVE), RESERVE);
    remove_file(fd);
}

static void an_extension_that_reserves_nothing_is_written(void **state)
{
    int fd = open_file(O_WRONLY | O_APPEND);

    (void)state;
    bench.reserves_nothing = true;
    for (int size = SIZE; size <= 4 * SIZE; size += SIZE) {
        bench.refusals[ALLOCATE_AHEAD] = size > SIZE ? EOPNOTSUPP : 0;
        bench.refusals[APPEND] = size > 2 * SIZE ? EOPNOTSUPP : 0;
        assert_int_equal(extend(fd, (uint64_t)size, RESERVE), FILL);
        assert_int_equal(size_of("file"), size);
    }
    remove_file(fd);
}

static void an_extension_keeps_the_contents_and_the_offset(void **state)
{
    int fd = open_file(O_RDWR);
    char found[8] = "xxxxxxx";

    (void)state;
    assert_int_equal(extend(fd, 2, FILL), FILL);
    assert_int_equal(size_of("file"), 4);
    assert_int_equal(extend(fd, 5000, FILL), FILL);
    assert_int_equal(extend(fd, SIZE, RESERVE), RESERVE);
    assert_int_equal(size_of("file"), SIZE);
    assert_int_equal(read(fd, found, sizeof found), sizeof found);
    assert_memory_equal(found, "data\0\0\0", sizeof found);
    assert_int_equal(extend(fd, SIZE, 3), -EINVAL);
    remove_file(fd);
    fd = open(".", O_RDONLY);
    assert_int_equal(extend(fd, SIZE, FILL), -EINVAL);
    assert_int_equal(close(fd), 0);
}

static int shared;

static void extend_and_commit(void)
{
    assert_int_equal(ftruncate(shared, WP_MAX(size_of("file"), 4 * SIZE)), 0);
    assert_int_equal(pwrite(shared, "mine", 4, 4 * SIZE - 4), 4);
}

/* The other thread does so before each of our calls in turn. */
static void extend_beside_another_thread(int method)
{
    for (bench.cue_number = 1; bench.act == NULL; bench.cue_number++) {
        char found[5] = "";

        shared = open_file(O_RDWR);
        reset_counts();
        bench.act = extend_and_commit;
        assert_true(extend(shared, 4 * SIZE, method) > 0);
        assert_in_range(size_of("file"), 4 * SIZE, 5 * SIZE);
        assert_int_equal(pread(shared, found, 4, 4 * SIZE - 4), 4);
        assert_string_equal(found, bench.act == NULL ? "mine" : "");
        remove_file(shared);
    }
    bench.act = NULL;
}

static void an_extension_spares_another_threads_commit(void **state)
{
    (void)state;
    extend_beside_another_thread(FILL);
    extend_beside_another_thread(RESERVE);
    bench.reserves_nothing = true;
    extend_beside_another_thread(RESERVE);
    bench.refusals[ALLOCATE_AHEAD] = bench.refusals[ALLOCATE] = EOPNOTSUPP;
    extend_beside_another_thread(RESERVE);
}

static void a_write_method_has_flags_and_an_alignment(void **state)
{
    static const struct {
        int flags, alignment;
        uint32_t of_memory, of_offsets;
    } cases[] = {{0, 1, 4, 512},
                 {O_DIRECT, 512, 4, 512},
                 {O_DIRECT, 4096, 4096, 512},
                 {O_DIRECT, 16384, 512, 16384},
                 {O_DIRECT, 4096, 0, 0}};
    int fd = open_file(O_RDWR);

    (void)state;
    assert_int_equal(walprobe_write_open_flags(WALPROBE_WRITE_BUFFERED), 0);
    assert_int_equal(walprobe_write_open_flags(WALPROBE_WRITE_DIRECT), O_DIRECT);
    assert_int_equal(walprobe_write_open_flags(3), -EINVAL);
    assert_int_equal(walprobe_write_alignment(-1), -EBADF);
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        bench.added_flags = cases[i].flags;
        bench.memory_alignment = cases[i].of_memory;
        bench.direct_alignment = cases[i].of_offsets;
        assert_int_equal(WATCH(walprobe_write_alignment(fd)), cases[i].alignment);
    }
    remove_file(fd);
}

static void names_and_values_convert(void **state)
{
    (void)state;
    assert_int_equal(walprobe_method_value(WALPROBE_CHOICE_EXTEND, "write_zeros"), FILL);
    assert_string_equal(walprobe_method_name(WALPROBE_CHOICE_TREE_SYNC, WALPROBE_TREE_SYNC_SYNCFS),
                        "syncfs");
    assert_int_equal(walprobe_method_value(WALPROBE_CHOICE_SYNC, "sparse"), -EINVAL);
    assert_int_equal(walprobe_method_value(WALPROBE_CHOICE_SYNC, ""), -EINVAL);
    assert_int_equal(walprobe_method_value(WP_VERDICTS, "real"), -EINVAL);
    assert_int_equal(walprobe_method_value(-1, "fsync"), -EINVAL);
    assert_null(walprobe_method_name(WALPROBE_CHOICE_EXTEND, 3));
    assert_null(walprobe_method_name(WP_VERDICTS, 1));
}

const struct CMUnitTest commit_tests[] = {
    TEST(each_call_of_an_extension_and_its_sync_fails_in_turn),
    TEST(an_extension_is_synced_where_the_commit_makes_no_call),
    TEST(a_forgotten_open_flag_falls_back_to_fsync),
    TEST(cached_attributes_do_not_mislead_an_extension),
    TEST(an_extension_that_reserves_nothing_is_written),
    TEST(an_extension_keeps_the_contents_and_the_offset),
    TEST(an_extension_spares_another_threads_commit),
    TEST(a_write_method_has_flags_and_an_alignment),
    TEST(names_and_values_convert),
    END_OF_TESTS,
};
