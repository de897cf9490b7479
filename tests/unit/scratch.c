/* What a run clears of the scratch directories that it finds. */
#include "unit.h"
#include "sim.h"

#include <unistd.h>

static const struct wp_os *os;
static struct wp_scratch earlier;

static void put(const char *name)
{
    int fd = os->open_at(os, earlier.dir, name, O_WRONLY | O_CREAT, 0600);

    assert_int_equal(close(fd), 0);
}

static bool is_there(const char *name)
{
    return faccessat(earlier.dir, name, F_OK, 0) == 0;
}

/* An earlier run still lives, and has made a file. */
static int start(void **state)
{
    struct sim *sim;

    sim_start(state);
    sim = *state;
    os = &sim->real;
    sim_option(sim, "no-timing", NULL);
    assert_int_equal(wp_scratch_create(&earlier, os, open(sim->directory, O_RDONLY)), 0);
    put("0.tmp");
    return 0;
}

static int stop(void **state)
{
    unlinkat(earlier.dir, "0.tmp", 0);
    unlinkat(earlier.dir, "lock", 0);
    wp_scratch_remove(&earlier);
    close(earlier.parent);
    return sim_stop(state);
}

static void files_stay_while_their_run_lives(void **state)
{
    sim_run(*state);
    assert_true(is_there("0.tmp"));
    wp_close(os, &earlier.lock);
    sim_run(*state);
    sim_assert_tidy(*state);
}

static void a_name_with_the_wrong_checksum_is_not_ours(void **state)
{
    const char *look_alike = "walprobe-scratch-000000000000";

    assert_int_equal(os->rename_at(os, earlier.parent, earlier.name, look_alike), 0);
    WP_SET(earlier.name, "%s", look_alike);
    wp_close(os, &earlier.lock);
    sim_run(*state);
    assert_true(is_there("0.tmp"));
}

static void only_the_files_that_a_run_makes_are_cleared(void **state)
{
    put("notes.tmp");
    wp_close(os, &earlier.lock);
    sim_run(*state);
    assert_false(is_there("0.tmp"));
    assert_int_equal(unlinkat(earlier.dir, "notes.tmp", 0), 0);
}

int main(void)
{
#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, start, stop)
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(files_stay_while_their_run_lives),
        SCRATCH_TEST(a_name_with_the_wrong_checksum_is_not_ours),
        SCRATCH_TEST(only_the_files_that_a_run_makes_are_cleared),
    };

    return RUN_AS_TAP(tests);
}
