/* The public functions, through the shared library, on whatever holds the build directory. */
#include "unit.h"
#include "config.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIZE = 300000, ZEROS = WALPROBE_PREALLOC_WRITE_ZEROS, DEEPEST = 128 };

struct fixture {
    walprobe *probe;
    char directory[16];
    int lines, percent, polls_left;
    int dir; /* that directory */
};

static int start(void **state)
{
    struct fixture *fixture = calloc(1, sizeof *fixture);

    assert_non_null(fixture);
    memcpy(fixture->directory, "api-XXXXXX", sizeof "api-XXXXXX");
    assert_non_null(mkdtemp(fixture->directory));
    fixture->dir = open(fixture->directory, O_RDONLY);
    assert_int_equal(walprobe_new(&fixture->probe), 0);
    assert_int_equal(walprobe_set_option(fixture->probe, "no-timing", NULL), 0);
    *state = fixture;
    return 0;
}

static int stop(void **state)
{
    struct fixture *fixture = *state;

    walprobe_free(fixture->probe);
    close(fixture->dir);
    assert_int_equal(rmdir(fixture->directory), 0);
    free(fixture);
    return 0;
}

static void count_line(void *data, const char *line)
{
    assert_null(strchr(line, '\n'));
    ((struct fixture *)data)->lines++;
}

static void follow_progress(void *data, const char *stage, int percent)
{
    struct fixture *fixture = data;

    assert_true(stage[0] != '\0');
    assert_in_range(percent, fixture->percent, 100);
    fixture->percent = percent;
}

static int cancel_soon(void *data)
{
    return --((struct fixture *)data)->polls_left < 0;
}

static void a_run_gives_a_report(void **state)
{
    struct fixture *fixture = *state;
    walprobe *probe = fixture->probe;
    const char *reason = NULL;
    char *text = NULL;
    int detail = 0;

    assert_int_equal(walprobe_get_choice(probe, WALPROBE_CHOICE_SYNC, NULL, NULL), -ENOENT);
    assert_int_equal(walprobe_set_option(probe, "tree-sync-method", "deferred"), 0);
    walprobe_set_log(probe, count_line, fixture);
    walprobe_set_progress(probe, follow_progress, fixture);
    assert_in_range(walprobe_run(probe, fixture->directory), WALPROBE_RUN_OK, WALPROBE_RUN_FAKE);
    assert_true(fixture->lines >= 11);
    assert_int_equal(fixture->percent, 100);
    assert_int_equal(walprobe_get_choice(probe, WALPROBE_CHOICE_TREE_SYNC, &detail, NULL),
                     WALPROBE_TREE_SYNC_DEFERRED);
    assert_int_equal(detail, WALPROBE_ORIGIN_PINNED);
    assert_in_range(walprobe_get_verdict(probe, "fsync", &detail, &reason), 1, 5);
    assert_in_range(detail, WALPROBE_FLUSH_SEEN, WALPROBE_FLUSH_UNOBSERVED);
    assert_int_equal(walprobe_format_report(probe, "json", &text), 0);
    assert_contains(text, reason);
    free(text);
    assert_null(walprobe_get_warning(probe, 100));
    assert_string_equal(walprobe_version(), PACKAGE_VERSION);
}

static void safety_is_the_first_line_of_the_report(void **state)
{
    static const char *const openings[] = {[WALPROBE_SAFETY_SAFE] = "Commits are safe",
                                           [WALPROBE_SAFETY_UNSAFE] = "Commits are NOT safe",
                                           [WALPROBE_SAFETY_UNKNOWN] = "Cannot tell"};
    struct fixture *fixture = *state;
    walprobe *probe = fixture->probe;
    const char *cause;
    const char *cure;
    char *text = NULL;
    int safety;

    assert_int_equal(walprobe_get_safety(probe, WALPROBE_SYNC_FSYNC, NULL, NULL), -ENOENT);
    assert_int_equal(walprobe_set_option(probe, "sync-method", "fsync"), 0);
    assert_in_range(walprobe_run(probe, fixture->directory), WALPROBE_RUN_OK, WALPROBE_RUN_FAKE);
    safety = walprobe_get_safety(probe, WALPROBE_SYNC_FSYNC, &cause, &cure);
    assert_in_range(safety, WALPROBE_SAFETY_SAFE, WALPROBE_SAFETY_UNKNOWN);
    assert_true(cause[0] != '\0');
    assert_int_equal(cure[0] != '\0', safety == WALPROBE_SAFETY_UNSAFE);
    assert_int_equal(walprobe_format_report(probe, "text", &text), 0);
    assert_memory_equal(text, openings[safety], strlen(openings[safety]));
    free(text);
    assert_int_equal(walprobe_get_safety(probe, 0, NULL, NULL), -EINVAL);
#ifdef __linux__
    assert_int_equal(walprobe_get_safety(probe, WALPROBE_SYNC_FSYNC_WRITETHROUGH, NULL, &cure),
                     WALPROBE_SAFETY_UNSAFE);
    assert_string_equal(
        cure, safety == WALPROBE_SAFETY_SAFE ? "Commit with fsync, which is real here." : "");
#endif
}

static void wrong_input_is_named(void **state)
{
    walprobe *probe = ((struct fixture *)*state)->probe;
    char *text = NULL;

    assert_int_equal(walprobe_set_option(probe, "workload", "huge"), -EINVAL);
    assert_contains(walprobe_get_error(probe), "'huge': expected one of commit, mixed, bulk");
    assert_int_equal(walprobe_run(probe, "no/such/place"), -ENOENT);
    assert_contains(walprobe_get_error(probe), "no/such/place");
    assert_int_equal(walprobe_run(probe, "/dev/null"), -ENOTDIR);
    assert_int_equal(walprobe_set_option(probe, "direct", "perhaps"), -EINVAL);
    assert_int_equal(walprobe_set_option(probe, "segment-size", "12k"), 0);
    assert_int_equal(walprobe_run(probe, "."), -EINVAL);
    assert_int_equal(walprobe_get_verdict(probe, "write_zeros", NULL, NULL), -EINVAL);
    assert_int_equal(walprobe_get_choice(probe, 6, NULL, NULL), -EINVAL);
    assert_int_equal(walprobe_format_report(probe, "yaml", &text), -EINVAL);
    assert_int_equal(walprobe_format_report(probe, "json", &text), -ENOENT);
}

static void a_run_can_be_cancelled(void **state)
{
    struct fixture *fixture = *state;

    fixture->polls_left = 3;
    walprobe_set_cancel(fixture->probe, cancel_soon, fixture);
    assert_int_equal(walprobe_run(fixture->probe, fixture->directory), -ECANCELED);
    assert_int_equal(walprobe_get_verdict(fixture->probe, "fsync", NULL, NULL), -ENOENT);
    walprobe_set_cancel(fixture->probe, NULL, NULL);
    assert_true(walprobe_run(fixture->probe, fixture->directory) >= 0);
    /* A failed run takes the last report with it. */
    assert_int_equal(walprobe_run(fixture->probe, "no/such/place"), -ENOENT);
    assert_int_equal(walprobe_get_verdict(fixture->probe, "fsync", NULL, NULL), -ENOENT);
    walprobe_free(NULL);
}

static void timings_are_those_of_the_json_report(void **state)
{
    struct fixture *fixture = *state;
    walprobe *probe = fixture->probe;
    const char *workload;
    const char *place;
    unsigned index = 0;
    double bytes;
    double median;
    char *combinations;
    char *json;
    int method;
    int choice;

    assert_int_equal(walprobe_get_timing(probe, 0, "bytes", &bytes, NULL, NULL), -ENOENT);
    assert_int_equal(walprobe_set_option(probe, "no-timing", "no"), 0);
    assert_int_equal(walprobe_set_option(probe, "effort", "quick"), 0);
    assert_int_equal(walprobe_set_option(probe, "segment-size", "1M"), 0);
    assert_int_equal(walprobe_set_option(probe, "max-time", "200ms"), 0);
    assert_true(walprobe_run(probe, fixture->directory) >= 0);
    assert_int_equal(walprobe_format_report(probe, "json", &json), 0);
    /* Only some runs race combinations, and those have a member of their own. */
    combinations = strstr(json, "\"combinations\"");
    if (combinations != NULL)
        *combinations = '\0';
    place = strstr(json, "\"timings\"");
    for (; (choice = walprobe_get_timing(probe, index, "bytes", &bytes, &method, &workload)) > 0;
         index++) {
        char expected[200];

        snprintf(expected, sizeof expected,
                 "\"method\": \"%s\", \"workload\": \"%s\", \"bytes\": %.0f,",
                 walprobe_method_name(choice, method), workload, bytes);
        assert_contains(place, expected);
        place = strstr(strstr(place, expected), "\"p50_us\":") + strlen("\"p50_us\":");
        assert_int_equal(walprobe_get_timing(probe, index, "p50_us", &median, NULL, NULL), choice);
        median -= strtod(place, NULL);
        assert_true(median > -0.06 && median < 0.06);
        assert_int_equal(walprobe_get_timing(probe, index, "p51_us", &median, NULL, NULL), -EINVAL);
    }
    assert_int_equal(choice, -ENOENT);
    assert_null(strstr(place, "p50_us"));
    free(json);
}

static void a_segment_is_made_relative_to_a_directory(void **state)
{
    int dir = ((struct fixture *)*state)->dir;
    mode_t mask = umask(027);
    struct stat status;

    assert_int_equal(mkdirat(dir, "wal", 0700), 0);
    assert_int_equal(walprobe_segment_create_at(dir, "wal/1", SIZE, 0666, ZEROS), ZEROS);
    umask(mask);
    assert_int_equal(fstatat(dir, "wal/1", &status, 0), 0);
    assert_int_equal(status.st_size, SIZE);
    assert_int_equal(status.st_mode & 0777, 0640);
    assert_int_equal(walprobe_segment_create_at(dir, "wal/1", SIZE, 0600, ZEROS), -EEXIST);
    assert_int_equal(walprobe_segment_create_at(dir, "none/1", SIZE, 0600, ZEROS), -ENOENT);
    assert_int_equal(walprobe_segment_create_at(dir, "wal/2", UINT64_MAX, 0600, ZEROS), -EFBIG);
    assert_int_equal(walprobe_segment_create_at(dir, "wal/2", SIZE, 0600, 0), -EINVAL);
    assert_int_equal(walprobe_segment_create_at(-1, "wal/2", SIZE, 0600, ZEROS), -EBADF);
    assert_int_equal(unlinkat(dir, "wal/1", 0) | unlinkat(dir, "wal", AT_REMOVEDIR), 0);
}

enum { THREADS = 4, NAMES = 10 };
struct maker {
    pthread_t thread;
    int dir, made, refused;
};

static void *make_segments(void *data)
{
    struct maker *maker = data;

    for (int number = 0; number < NAMES; number++) {
        char name[] = {(char)('a' + number), '\0'};
        int result = walprobe_segment_create_at(maker->dir, name, 512, 0600, ZEROS);

        maker->made += result == ZEROS;
        maker->refused += result == -EEXIST;
    }
    return NULL;
}

static void of_threads_that_want_one_name_one_gets_it(void **state)
{
    int dir = ((struct fixture *)*state)->dir;
    struct maker makers[THREADS];
    int made = 0;

    for (int i = 0; i < THREADS; i++) {
        makers[i] = (struct maker){.dir = dir};
        assert_int_equal(pthread_create(&makers[i].thread, NULL, make_segments, &makers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(makers[i].thread, NULL), 0);
        assert_int_equal(makers[i].made + makers[i].refused, NAMES);
        made += makers[i].made;
    }
    assert_int_equal(made, NAMES);
    for (int number = 0; number < NAMES; number++)
        assert_int_equal(unlinkat(dir, (char[]){(char)('a' + number), '\0'}, 0), 0);
}

/* Where the filesystem has no O_DIRECT, the same must hold without it. */
static void an_extension_needs_no_alignment(void **state)
{
    static const uint64_t sizes[] = {5000, 8192, 65536, SIZE};
    int dir = ((struct fixture *)*state)->dir;
    int fd = openat(dir, "file", O_RDWR | O_CREAT, 0600);
    int flags;

#ifdef O_DIRECT
    (void)fcntl(fd, F_SETFL, O_DIRECT);
#endif
    flags = fcntl(fd, F_GETFL);
    for (size_t i = 0; i < WP_COUNT(sizes); i++) {
        off_t offset = lseek(fd, 0, SEEK_CUR);

        assert_int_equal(walprobe_file_extend(fd, sizes[i], WALPROBE_EXTEND_WRITE_ZEROS),
                         WALPROBE_EXTEND_WRITE_ZEROS);
        assert_int_equal(lseek(fd, 0, SEEK_CUR), offset);
        assert_int_equal(lseek(fd, 0, SEEK_END), sizes[i]);
        assert_int_equal(fcntl(fd, F_GETFL), flags);
    }
    assert_int_equal(close(fd) | unlinkat(dir, "file", 0), 0);
}

/* Every export that does any work, with every race and the deepest tree. Returns DATA if all went
 * well. */
static void *call_everything(void *data)
{
    static const char *const formats[] = {"text", "json", "header", "site", "conf", "tap"};
    struct fixture *fixture = data;
    walprobe *probe = fixture->probe;
    bool fine = walprobe_set_option(probe, "no-timing", "no") == 0 &&
                walprobe_set_option(probe, "effort", "thorough") == 0 &&
                walprobe_set_option(probe, "segment-size", "1M") == 0 &&
                walprobe_set_option(probe, "max-time", "500ms") == 0 &&
                walprobe_set_option(probe, "workload", "huge") == -EINVAL &&
                walprobe_run(probe, "no/such/place") == -ENOENT &&
                walprobe_run(probe, fixture->directory) >= 0 &&
                walprobe_segment_create_at(fixture->dir, "file", SIZE, 0600, ZEROS) == ZEROS;
    int fd = openat(fixture->dir, "file", O_RDWR);

    for (size_t i = 0; i < WP_COUNT(formats); i++) {
        char *text = NULL;

        fine = fine && walprobe_format_report(probe, formats[i], &text) == 0;
        free(text);
    }
    for (int method = 1; method <= 2; method++)
        fine = fine && walprobe_file_extend(fd, (uint64_t)(method + 1) * SIZE, method) > 0 &&
               walprobe_sync(fd, method) == 0 && walprobe_tree_note_file(fd, method) == 0;
    fine = fine && walprobe_tree_sync(fixture->directory, WALPROBE_TREE_SYNC_HINTED, 0) == 0;
    return (close(fd) | unlinkat(fixture->dir, "file", 0)) == 0 && fine ? data : NULL;
}

/* The thread gets more than it may use, filled with a pattern, so that the least stack that a
 * system allows does not matter and no frame can step over a guard page unseen. */
static size_t stack_used_by(void *(*work)(void *), void *data)
{
    const size_t size = 1024 * 1024;
    unsigned char *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    pthread_attr_t attributes;
    size_t untouched = 0;
    pthread_t thread;
    void *result;

    assert_true(stack != MAP_FAILED);
    memset(stack, 0xa5, size);
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstack(&attributes, stack, size), 0);
    assert_int_equal(pthread_create(&thread, &attributes, work, data), 0);
    assert_int_equal(pthread_join(thread, &result) | pthread_attr_destroy(&attributes), 0);
    assert_ptr_equal(result, data);
    while (stack[untouched] == 0xa5)
        untouched++;
    munmap(stack, size);
    return size - untouched;
}

static void everything_works_in_32_kib_of_stack(void **state)
{
    struct fixture *fixture = *state;
    char path[2 * (DEEPEST + 2)] = "";
    size_t length = 0;
    size_t used;

    for (; length < 2 * DEEPEST; length += 2) {
        memcpy(path + length, "d/", 2);
        assert_int_equal(mkdirat(fixture->dir, path, 0700), 0);
    }
    walprobe_set_log(fixture->probe, count_line, fixture);
    used = stack_used_by(call_everything, fixture);
    print_message("# %zu bytes of stack\n", used);
    memcpy(path + length, "d/", 2);
    assert_int_equal(mkdirat(fixture->dir, path, 0700), 0);
    assert_int_equal(walprobe_tree_sync(fixture->directory, WALPROBE_TREE_SYNC_HINTED, 0), -ELOOP);
    for (length += 2; length > 0; path[length -= 2] = '\0')
        assert_int_equal(unlinkat(fixture->dir, path, AT_REMOVEDIR), 0);
#ifndef __SANITIZE_ADDRESS__ /* which pads every array */
    assert_in_range(used, 1, 32 * 1024);
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_run_gives_a_report, start, stop),
        cmocka_unit_test_setup_teardown(safety_is_the_first_line_of_the_report, start, stop),
        cmocka_unit_test_setup_teardown(wrong_input_is_named, start, stop),
        cmocka_unit_test_setup_teardown(a_run_can_be_cancelled, start, stop),
        cmocka_unit_test_setup_teardown(timings_are_those_of_the_json_report, start, stop),
        cmocka_unit_test_setup_teardown(a_segment_is_made_relative_to_a_directory, start, stop),
        cmocka_unit_test_setup_teardown(of_threads_that_want_one_name_one_gets_it, start, stop),
        cmocka_unit_test_setup_teardown(an_extension_needs_no_alignment, start, stop),
        cmocka_unit_test_setup_teardown(everything_works_in_32_kib_of_stack, start, stop),
    };

    return RUN_AS_TAP(tests);
}
