/* What the tests of the methods share, and the program that runs them. */
#include "bench.h"

#include <dirent.h>

struct bench bench;

int stop_watching(int result)
{
    bench.is_watching = false;
    return result;
}

void put_file(const char *path)
{
    FILE *file = fopen(path, "w");

    assert_non_null(file);
    assert_true(fputs("data", file) >= 0);
    assert_int_equal(fclose(file), 0);
}

void assert_data_is_kept(const char *path)
{
    FILE *file = fopen(path, "r");
    char found[5] = "";

    assert_non_null(file);
    assert_int_equal(fread(found, 1, 4, file), 4);
    assert_int_equal(fclose(file), 0);
    assert_string_equal(found, "data");
}

off_t size_of(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 ? status.st_size : -1;
}

void remove_each(const char *const *paths)
{
    for (; *paths != NULL; paths++)
        assert_int_equal(remove(*paths), 0);
}

static int count_descriptors(void)
{
    int count = 0;

    for (int fd = 0; fd < 64; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

void assert_no_leak(void)
{
    assert_int_equal(count_descriptors(), bench.descriptors);
}

void assert_tidy(void)
{
    DIR *stream = opendir(".");
    int entries = 0;

    assert_non_null(stream);
    while (readdir(stream) != NULL)
        entries++;
    closedir(stream);
    assert_int_equal(entries, 2);
    assert_no_leak();
}

void reset_counts(void)
{
    bench.calls = 0;
    memset(bench.counts, 0, sizeof bench.counts);
}

static bool is_among(enum call call, const enum call *calls)
{
    while (*calls != NO_CALL && *calls != call)
        calls++;
    return *calls != NO_CALL;
}

static int attempt_with_error(int (*attempt)(int method), int method, int error)
{
    reset_counts();
    bench.error = error;
    bench.struck = NO_CALL;
    return attempt(method);
}

void fail_each_call(int (*attempt)(int method), int method, const enum call *spared)
{
    static const int errors[] = {EIO, ENOSPC, EDQUOT, ENOMEM};
    /* No signal interrupts a call on a descriptor's flags, or on a listing. */
    static const enum call never_repeated[] = {FSYNC, FDATASYNC, SYNCFS,     CLOSE,
                                               FCNTL, LIST,      READ_ENTRY, NO_CALL};

    for (bench.target = 1;; bench.target++) {
        int error = errors[bench.target % WP_COUNT(errors)];
        int result = attempt_with_error(attempt, method, error);

        if (bench.struck == NO_CALL) {
            assert_true(result >= 0);
            break;
        }
        if (result != -error && (result < 0 || !is_among(bench.struck, spared)))
            fail_msg("call %u, of kind %d, failed with %d: got %d", bench.target, bench.struck,
                     error, result);
        result = attempt_with_error(attempt, method, EINTR);
        if (result < 0 && !is_among(bench.struck, never_repeated))
            fail_msg("call %u, of kind %d, was not made again", bench.target, bench.struck);
        if (bench.struck == FSYNC || bench.struck == FDATASYNC || bench.struck == SYNCFS)
            assert_int_equal(result, -EINTR);
    }
    assert_true(bench.target > 1);
    bench.target = 0;
}

int start(void **state)
{
    (void)state;
    bench = (struct bench){.filesystem = EXT4, .kernel = "6.1.0", .directory = "method-XXXXXX"};
    bench.descriptors = count_descriptors();
    return mkdtemp(bench.directory) == NULL ? -1 : chdir(bench.directory);
}

int stop(void **state)
{
    (void)state;
    bench.is_watching = false;
    assert_int_equal(chdir(".."), 0);
    assert_no_leak();
    return rmdir(bench.directory);
}

/* With 32 bits, and in glibc before 2.33, the headers give some of the calls other names. */
static bool can_replace_calls(void)
{
#if !defined(__LP64__) || (defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 33)
    return false;
#else
    return true;
#endif
}

int main(void)
{
    const struct CMUnitTest *const groups[] = {commit_tests, recycling_tests, segment_tests,
                                               system_tests, tree_tests};
    struct CMUnitTest tests[64] = {END_OF_TESTS}; /* cmocka passes over those left empty */
    size_t count = 0;

    if (!can_replace_calls())
        return puts("1..0 # SKIP this libc's calls cannot be replaced") < 0;
    for (size_t i = 0; i < WP_COUNT(groups); i++) {
        for (const struct CMUnitTest *test = groups[i]; test->name != NULL; test++) {
            assert_true(count < WP_COUNT(tests));
            tests[count++] = *test;
        }
    }
    return RUN_AS_TAP(tests);
}
