/* What a run clears of the scratch directories that it finds, and what it leaves alone. */
#include "../model/sim.h"

#include <sys/file.h>

/* Every release names them in this way. */
#define EARLIER SIM_DIRECTORY "/walprobe-scratch-00000000cdaf"
#define LOOK_ALIKE SIM_DIRECTORY "/walprobe-scratch-000000000000"

static bool is_there(const char *path)
{
    return access(path, F_OK) == 0;
}

/* An earlier run has made a file. */
static int start(void **state)
{
    sim_start(state);
    sim_option(*state, "no-timing", NULL);
    sim_put(EARLIER "/lock", "");
    sim_put(EARLIER "/0.tmp", "");
    return 0;
}

static void files_stay_while_their_run_lives(void **state)
{
    int lock = open(EARLIER "/lock", O_RDWR);

    assert_int_equal(flock(lock, LOCK_EX | LOCK_NB), 0);
    sim_run(*state);
    assert_true(is_there(EARLIER "/0.tmp"));
    close(lock);
    sim_run(*state);
    sim_assert_tidy();
}

/* As when a run was killed while it removed its files. */
static void a_gap_in_their_numbers_hides_none(void **state)
{
    sim_put(EARLIER "/700.tmp", "");
    sim_run(*state);
    sim_assert_tidy();
}

static void a_name_with_the_wrong_checksum_is_not_ours(void **state)
{
    sim_put(LOOK_ALIKE "/lock", "");
    sim_put(LOOK_ALIKE "/0.tmp", "");
    sim_run(*state);
    assert_true(is_there(LOOK_ALIKE "/0.tmp"));
    sim_put(LOOK_ALIKE, NULL);
}

static void only_the_files_that_a_run_makes_are_cleared(void **state)
{
    sim_put(EARLIER "/notes.tmp", "");
    sim_run(*state);
    assert_false(is_there(EARLIER "/0.tmp"));
    assert_true(is_there(EARLIER "/notes.tmp"));
    sim_put(EARLIER, NULL);
}

static void a_link_is_not_followed(void **state)
{
    sim_put("/other/lock", "");
    sim_put("/other/0.tmp", "");
    sim_link(EARLIER, "/other");
    sim_run(*state);
    assert_true(is_there("/other/0.tmp"));
    sim_put(EARLIER, NULL);
}

static int try_to_take_lock(struct sim *sim, const struct sim_call *call)
{
    char path[WP_LINE_MAX];

    if (!wp_is_same(call->name, "fdatasync"))
        return 0;
    WP_SET(path, SIM_DIRECTORY "/%s/lock", sim->run->scratch_name);
    int lock = open(path, O_RDWR);
    assert_int_equal(wp_result(flock(lock, LOCK_EX | LOCK_NB)), -EWOULDBLOCK);
    close(lock);
    return 0;
}

static void a_run_holds_its_own_lock(void **state)
{
    struct sim *sim = *state;

    sim->hook = try_to_take_lock;
    assert_verdict(sim_run(sim), WP_FDATASYNC, "real");
}

/* Once a file is made, the path of the directory comes to lead to a user's files. */
static int redirect_path(struct sim *sim, const struct sim_call *call)
{
    char path[WP_LINE_MAX];

    if (wp_is_same(call->name, "ftruncate") && sim->run->step == WP_FDATASYNC) {
        WP_SET(path, "/other/%s/0.tmp", sim->run->scratch_name);
        sim_put(path, "");
        WP_SET(sim->run->directory, "/other");
    }
    return 0;
}

static void a_file_that_is_not_ours_is_never_written(void **state)
{
    struct sim *sim = *state;

    sim_put_volume("/other", makedev(8, 0), WP_GIB);
    sim->hook = redirect_path;
    assert_contains(sim_run(sim)->verdicts[WP_FDATASYNC].reason, strerror(ESTALE));
    assert_int_equal(sim->written, 0);
}

static int refuse_to_remove(struct sim *sim, const struct sim_call *call)
{
    (void)sim;
    return wp_is_same(call->name, "unlinkat") ? EPERM : 0;
}

static void nothing_is_made_that_could_not_be_removed(void **state)
{
    struct sim *sim = *state;

    sim_put(EARLIER, NULL);
    sim->hook = refuse_to_remove;
    assert_false(sim_run(sim)->probed);
    sim_assert_tidy();
}

int main(void)
{
#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, start, sim_stop)
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(files_stay_while_their_run_lives),
        SCRATCH_TEST(a_gap_in_their_numbers_hides_none),
        SCRATCH_TEST(a_name_with_the_wrong_checksum_is_not_ours),
        SCRATCH_TEST(only_the_files_that_a_run_makes_are_cleared),
        SCRATCH_TEST(a_link_is_not_followed),
        SCRATCH_TEST(a_run_holds_its_own_lock),
        SCRATCH_TEST(a_file_that_is_not_ours_is_never_written),
        SCRATCH_TEST(nothing_is_made_that_could_not_be_removed),
    };

    return RUN_AS_TAP(tests);
}
