/* The public functions, through the shared library, on whatever holds the build directory. */
#include "unit.h"
#include "config.h"

#include <unistd.h>

struct fixture {
    walprobe *probe;
    char directory[16];
    int lines, percent, polls_left;
};

static int start(void **state)
{
    struct fixture *fixture = calloc(1, sizeof *fixture);

    assert_non_null(fixture);
    memcpy(fixture->directory, "api-XXXXXX", sizeof "api-XXXXXX");
    assert_non_null(mkdtemp(fixture->directory));
    assert_int_equal(walprobe_new(&fixture->probe), 0);
    assert_int_equal(walprobe_set_option(fixture->probe, "no-timing", NULL), 0);
    *state = fixture;
    return 0;
}

static int stop(void **state)
{
    struct fixture *fixture = *state;

    walprobe_free(fixture->probe);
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

static void wrong_input_is_named(void **state)
{
    walprobe *probe = ((struct fixture *)*state)->probe;
    char *text = NULL;

    assert_int_equal(walprobe_set_option(probe, "workload", "huge"), -EINVAL);
    assert_contains(walprobe_get_error(probe), "'huge': expected one of commit, mixed, bulk");
    assert_int_equal(walprobe_run(probe, "no/such/place"), -ENOENT);
    assert_contains(walprobe_get_error(probe), "no/such/place");
    assert_int_equal(walprobe_get_verdict(probe, "write_zeros", NULL, NULL), -EINVAL);
    assert_int_equal(walprobe_get_choice(probe, 5, NULL, NULL), -EINVAL);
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
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_run_gives_a_report, start, stop),
        cmocka_unit_test_setup_teardown(wrong_input_is_named, start, stop),
        cmocka_unit_test_setup_teardown(a_run_can_be_cancelled, start, stop),
    };

    return RUN_AS_TAP(tests);
}
