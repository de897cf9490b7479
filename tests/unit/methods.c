/* The operations, and other systems' ways, on the model. */
#include "unit.h"
#include "sim.h"
#include "../../lib/method/method.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SIZE = 1024 * 1024,
    ZEROS = WALPROBE_PREALLOC_WRITE_ZEROS,
    FALLOCATE = WALPROBE_PREALLOC_POSIX_FALLOCATE
};

struct failure {
    enum wp_call call;
    int error;
    unsigned times, calls;
};

static int fail_call(void *data, enum wp_call call)
{
    struct failure *failure = data;

    return call == failure->call && failure->calls++ < failure->times ? -failure->error : 0;
}

/* Creates and removes a segment; checks that it was whole, or else absent. */
static int try_segment(struct sim *sim, int method, struct failure failure)
{
    int dir = sim->os.open_path(&sim->os, sim->directory, O_RDONLY);
    struct wp_interceptor interceptor;
    struct stat status;
    int used;

    wp_intercept(&interceptor, &sim->os, fail_call, &failure);
    used = wp_segment_create(&interceptor.os, dir, "segment", SIZE, 0600, method);
    assert_int_equal(fstatat(dir, "segment", &status, 0) == 0 && status.st_size == SIZE, used > 0);
    assert_int_equal(unlinkat(dir, "segment", 0) == 0, used > 0);
    wp_close(&sim->os, &dir);
    return used;
}
#define NO_FAILURE ((struct failure){WP_CALLS, 0, 0, 0})

static void preallocation_falls_back_or_fails(void **state)
{
    static const struct {
        struct failure failure;
        int result;
    } cases[] = {
        {{WP_CALL_allocate_raw, EOPNOTSUPP, 1, 0}, ZEROS},
        {{WP_CALL_allocate_raw, EINVAL, 1, 0}, ZEROS},
        {{WP_CALL_allocate_raw, EPERM, 1, 0}, ZEROS},
        {{WP_CALL_allocate_raw, ENOSYS, 1, 0}, ZEROS},
        {{WP_CALL_allocate_raw, ENOSPC, 1, 0}, -ENOSPC},
        {{WP_CALL_allocate_raw, EIO, 1, 0}, -EIO},
        {{WP_CALL_sync_all, EIO, 1, 0}, -EIO},
        {{WP_CALL_sync_all, EINTR, 1, 0}, -EINTR},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < WP_COUNT(cases); i++)
        assert_int_equal(try_segment(sim, FALLOCATE, cases[i].failure), cases[i].result);
    assert_int_equal(try_segment(sim, WALPROBE_PREALLOC_FALLOCATE_ZEROES, NO_FAILURE), ZEROS);
    sim->allocation = SIM_LIBC_WRITES;
    assert_int_equal(try_segment(sim, FALLOCATE, NO_FAILURE), ZEROS);
    sim->size_limit = SIZE - 1;
    assert_int_equal(try_segment(sim, ZEROS, NO_FAILURE), -EFBIG);
}

static void an_extension_that_reserves_nothing_is_written(void **state)
{
    struct sim *sim = *state;
    char path[WP_PATH_MAX];
    int fd;

    WP_SET(path, "%s/file", sim->directory);
    fd = sim->os.open_at(&sim->os, AT_FDCWD, path, O_RDWR | O_CREAT | O_APPEND, 0600);
    sim->allocation = SIM_ONLY_GROWS;
    for (int size = SIZE; size <= 2 * SIZE; size += SIZE / 2) {
        assert_int_equal(wp_grow(&sim->os, fd, (uint64_t)size, WALPROBE_CHOICE_PREALLOC, FALLOCATE),
                         ZEROS);
        assert_int_equal(lseek(fd, 0, SEEK_END), size);
    }
    wp_close(&sim->os, &fd);
    unlink(path);
}

/* On the real system, through the public functions. */
static void existing_data_is_never_overwritten(void **state)
{
    struct sim *sim = *state;
    char path[WP_PATH_MAX];
    char found[8] = "xxxxxxx";
    int fd;

    WP_SET(path, "%s/file", sim->directory);
    fd = open(path, O_RDWR | O_CREAT | O_APPEND, 0600);
    assert_int_equal(write(fd, "data", 4), 4);
    assert_int_equal(walprobe_segment_create(path, SIZE, 0600, ZEROS), -EEXIST);
    assert_int_equal(walprobe_file_extend(fd, 2, WALPROBE_EXTEND_WRITE_ZEROS),
                     WALPROBE_EXTEND_WRITE_ZEROS);
    assert_int_equal(walprobe_file_extend(fd, 5000, WALPROBE_EXTEND_WRITE_ZEROS),
                     WALPROBE_EXTEND_WRITE_ZEROS);
    assert_in_range(walprobe_file_extend(fd, SIZE, WALPROBE_EXTEND_POSIX_FALLOCATE), 1, 2);
    assert_int_equal(lseek(fd, 0, SEEK_CUR), 4);
    assert_int_equal(lseek(fd, 0, SEEK_END), SIZE);
    assert_int_equal(pread(fd, found, sizeof found, 0), sizeof found);
    assert_memory_equal(found, "data\0\0\0", sizeof found);
    assert_int_equal(walprobe_sync(fd, WALPROBE_SYNC_FSYNC), 0);
    assert_int_equal(walprobe_sync(fd, 9), -EINVAL);
    close(fd);
    unlink(path);
}

/* fsync takes a file and refuses a pipe, which shows that it was called. */
static void a_forgotten_open_flag_falls_back_to_fsync(void **state)
{
    FILE *file = tmpfile();
    int ends[2];

    (void)state;
    assert_non_null(file);
    assert_int_equal(walprobe_sync(fileno(file), WALPROBE_SYNC_OPEN_SYNC), 0);
    fclose(file);
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(walprobe_sync(ends[1], WALPROBE_SYNC_OPEN_SYNC), -EINVAL);
    close(ends[0]);
    close(ends[1]);
}

static void names_and_values_convert(void **state)
{
    (void)state;
    assert_int_equal(walprobe_method_value(WALPROBE_CHOICE_EXTEND, "write_zeros"),
                     WALPROBE_EXTEND_WRITE_ZEROS);
    assert_string_equal(walprobe_method_name(WALPROBE_CHOICE_TREE_SYNC, WALPROBE_TREE_SYNC_SYNCFS),
                        "syncfs");
    assert_int_equal(walprobe_method_value(WALPROBE_CHOICE_SYNC, "sparse"), -EINVAL);
    assert_null(walprobe_method_name(WALPROBE_CHOICE_EXTEND, 3));
}

static void trees_are_raced_when_thorough(void **state)
{
    struct sim *sim = *state;
    const struct wp_timing *each;

    sim_option(sim, "effort", "thorough");
    sim_option(sim, "sync-method", "fsync");
    sim_option(sim, "prealloc-method", "sparse");
    assert_choice(sim_run(sim), TREE_SYNC, "hinted", "measured");
    assert_int_equal(sim->report.second_descriptor.value, WALPROBE_VERDICT_REAL);
    each = wp_find_timing(&sim->report, WALPROBE_CHOICE_TREE_SYNC, WALPROBE_TREE_SYNC_FSYNC_EACH,
                          WP_TREE);
    assert_int_equal(each->flushes, 2 * (32 + 2));
    assert_true(
        wp_find_timing(&sim->report, WALPROBE_CHOICE_TREE_SYNC, WALPROBE_TREE_SYNC_SYNCFS, WP_TREE)
            ->p50_us < each->p50_us / 5);
    sim->syncs_own_writes_only = true;
    assert_choice(sim_run(sim), TREE_SYNC, "fsync_each", "measured");
}

static void a_direct_write_with_fua_needs_no_flush(void **state)
{
    struct sim *sim = *state;

    sim_option(sim, "direct", NULL);
    sim->flags = SIM_FUA;
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "fake");
    sim_put(sim, "/sys/block/sda/queue/fua", "1");
    assert_flush(sim_run(sim), WP_OPEN_DATASYNC, "not_needed");
    assert_verdict(&sim->report, WP_OPEN_SYNC, "fake");
    sim_option(sim, "block-size", "512");
    assert_int_equal(sim_try(sim, &sim->os), -EINVAL);
    assert_contains(sim->error, "multiple of 4096");
    wp_settings_init(&sim->settings);
    assert_verdict(sim_run(sim), WP_OPEN_DATASYNC, "fake");
}

static void become_bsd(struct sim *sim, const char *filesystem)
{
    sim->os.platform.has[WP_HAS_LINUX] = false;
    sim->filesystem = filesystem;
    sim_put(sim, "/proc/self/mountinfo", NULL);
    sim_put(sim, "/sys/dev/block/8:0", NULL);
}

static void on_macos_only_the_full_sync_is_not_fake(void **state)
{
    struct sim *sim = *state;

    become_bsd(sim, "apfs");
    sim->os.platform.has[WP_HAS_FULL_FSYNC] = true;
    sim->os.platform.has[WP_HAS_FDATASYNC] = sim->os.platform.has[WP_HAS_POSIX_FALLOCATE] = false;
    assert_choice(sim_run(sim), SYNC, "fsync_writethrough", "default");
    assert_choice(&sim->report, EXTEND, "write_zeros", "measured");
    assert_verdict(&sim->report, WP_FSYNC_WRITETHROUGH, "unverified");
    assert_verdict(&sim->report, WP_FSYNC, "fake");
    assert_verdict(&sim->report, WP_OPEN_DATASYNC, "fake");
    assert_verdict(&sim->report, WP_POSIX_FALLOCATE, "unsupported");
    /* As it is in fact: no page signal there. */
    sim->no_accounting = sim->no_cachestat = true;
    assert_verdict(sim_run(sim), WP_FSYNC_WRITETHROUGH, "unverified");
    assert_choice(&sim->report, SYNC, "fsync_writethrough", "default");

    sim->full_syncs = 0;
    assert_int_equal(try_segment(sim, FALLOCATE, NO_FAILURE), FALLOCATE);
    assert_int_equal(sim->full_syncs, 2);
    sim->most_reserved = SIZE / 2;
    assert_int_equal(try_segment(sim, FALLOCATE, NO_FAILURE), ZEROS);
}

static void a_refused_full_sync_is_seen_by_the_probe(void **state)
{
    struct sim *sim = *state;

    become_bsd(sim, "exfat");
    sim->os.platform.has[WP_HAS_FULL_FSYNC] = true;
    sim->full_sync_error = ENOTSUP;
    assert_verdict(sim_run(sim), WP_FSYNC_WRITETHROUGH, "unsupported");
    assert_string_not_equal(wp_word(WP_VERDICTS, sim->report.verdicts[WP_DIRECTORY_SYNC].value),
                            "real");
    assert_int_equal(try_segment(sim, ZEROS, NO_FAILURE), ZEROS);
}

static void on_illumos_a_sync_that_takes_a_pipe_is_no_stub(void **state)
{
    struct sim *sim = *state;

    become_bsd(sim, "zfs");
    sim_option(sim, "no-timing", NULL);
    sim->no_accounting = sim->no_cachestat = sim->syncs_pipes = true;
    assert_verdict(sim_run(sim), WP_FSYNC, "fake");
    sim->os.platform.syncs_pipes = true;
    assert_verdict(sim_run(sim), WP_FSYNC, "unverified");
    assert_verdict(&sim->report, WP_FDATASYNC, "unverified");
}

static void on_freebsd_the_kernel_emulates_preallocation(void **state)
{
    struct sim *sim = *state;

    become_bsd(sim, "ufs");
    sim_option(sim, "no-timing", NULL);
    sim->no_accounting = sim->no_cachestat = sim->os.platform.allocates_by_writing = true;
    sim->allocation = SIM_KERNEL_WRITES;
    assert_verdict(sim_run(sim), WP_POSIX_FALLOCATE, "emulated");
    assert_int_equal(sim->record.evidence.posix_fallocate.control.has_data, 1);
    sim->allocation = SIM_REFUSES;
    assert_verdict(sim_run(sim), WP_POSIX_FALLOCATE, "unsupported");
}

static void zfs_refuses_or_pretends(void **state)
{
    static const struct {
        enum sim_allocation allocation;
        int refusal;
        const char *verdict;
    } cases[] = {{SIM_REFUSES, EINVAL, "unsupported"},
                 {SIM_REFUSES, EOPNOTSUPP, "unsupported"},
                 {SIM_ONLY_GROWS, 0, "fake"}};
    struct sim *sim = *state;

    become_bsd(sim, "zfs");
    sim_option(sim, "no-timing", NULL);
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        sim->allocation = cases[i].allocation;
        sim->refusal = cases[i].refusal;
        assert_verdict(sim_run(sim), WP_POSIX_FALLOCATE, cases[i].verdict);
        assert_true(sim->report.system.copy_on_write);
        assert_int_equal(try_segment(sim, FALLOCATE, NO_FAILURE), ZEROS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(preallocation_falls_back_or_fails),
        SIM_TEST(an_extension_that_reserves_nothing_is_written),
        SIM_TEST(existing_data_is_never_overwritten),
        cmocka_unit_test(a_forgotten_open_flag_falls_back_to_fsync),
        cmocka_unit_test(names_and_values_convert),
        SIM_TEST(trees_are_raced_when_thorough),
        SIM_TEST(a_direct_write_with_fua_needs_no_flush),
        SIM_TEST(on_macos_only_the_full_sync_is_not_fake),
        SIM_TEST(a_refused_full_sync_is_seen_by_the_probe),
        SIM_TEST(on_illumos_a_sync_that_takes_a_pipe_is_no_stub),
        SIM_TEST(on_freebsd_the_kernel_emulates_preallocation),
        SIM_TEST(zfs_refuses_or_pretends),
    };

    return RUN_AS_TAP(tests);
}
