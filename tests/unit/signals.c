/* Each signal against the real kernel, alone.
 *
 * A test hides every signal but one. It checks that an honest call passes and that a lying one is
 * caught, and then that the liar gets away once that signal is hidden too. To learn whether the
 * machine has the signal at all, it asks the kernel itself and not the code under test. */
#include "unit.h"
#include "../../lib/os/linux/linux.h"
#include "../../lib/run/run.h"

#include <stdio.h>

#if defined(__linux__) && defined(__has_include)
#if __has_include(<linux/seccomp.h>)
#define HAVE_LINUX_HEADERS
#endif
#endif

#ifdef HAVE_LINUX_HEADERS
#include <linux/fiemap.h>
#include <linux/filter.h>
#include <linux/magic.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

enum signal {
    NO_SIGNAL,
    CHARGE = 1 << 0,
    CACHESTAT = 1 << 1,
    COUNTERS = 1 << 2,
    PIPE = 1 << 3,
    GETFL = 1 << 4,
    MOUNT_TABLE = 1 << 5,
    STATFS = 1 << 6,
    ST_BLOCKS = 1 << 7,
    FIEMAP = 1 << 8,
    DATA_SEEK = 1 << 9,
    BARE_FALLOCATE = 1 << 10
};

static struct wp_os native;
static struct wp_os kernel; /* a test puts its liar here */
static unsigned shown;
static const char *directory;
static const char *mount_table;
static struct wp_record record;
static struct wp_report report;
static int sample; /* a file of the test's own, with one dirty block */

static int hide_calls(void *data, enum wp_call call)
{
    static const enum signal signal_of[WP_CALLS] = {
        [WP_CALL_charged] = CHARGE,     [WP_CALL_cached] = CACHESTAT,
        [WP_CALL_make_pipe] = PIPE,     [WP_CALL_status_flags] = GETFL,
        [WP_CALL_volume] = STATFS,      [WP_CALL_mapped] = FIEMAP,
        [WP_CALL_has_data] = DATA_SEEK, [WP_CALL_allocate_raw] = BARE_FALLOCATE};

    (void)data;
    /* Not ENOSYS, since a refusal of the bare fallocate is itself a signal. */
    return (signal_of[call] & ~shown) != 0 ? -EIO : 0;
}

static int hide_paths(WP_OS, const char *path, int flags)
{
    bool is_mount_table = strcmp(path, "/proc/self/mountinfo") == 0;
    bool has_counters = wp_starts_with(path, "/sys/") || strcmp(path, "/proc/diskstats") == 0;

    if ((has_counters && !(shown & COUNTERS)) ||
        ((is_mount_table || wp_starts_with(path, "/proc/fs/")) && !(shown & MOUNT_TABLE)))
        return -ENOENT;
    return kernel.open_path(os, is_mount_table ? mount_table : path, flags);
}

static int hide_st_blocks(WP_OS, int fd, struct wp_stat *out)
{
    int result = kernel.stat_fd(os, fd, out);

    out->allocated = shown & ST_BLOCKS ? out->allocated : out->size;
    return result;
}

/* The verdict on CHECK, from these SIGNALS alone. To save time, no other sync method is checked. */
static const char *verdict_by(unsigned signals, int check)
{
    struct wp_os inner = kernel;
    struct wp_interceptor hider;
    struct wp_request request = {&hider.os, .directory = directory, .timing = wp_run_races};
    char error[WP_ERROR_MAX];

    shown = signals;
    inner.open_path = hide_paths;
    inner.stat_fd = hide_st_blocks;
    inner.platform.has[WP_HAS_FSYNC] = false;
    inner.platform.has[WP_HAS_FDATASYNC] = check == WP_FDATASYNC;
    inner.platform.has[WP_HAS_DSYNC_FLAG] = check == WP_OPEN_DATASYNC;
    wp_intercept(&hider, &inner, hide_calls, NULL);
    wp_settings_init(&request.settings);
    request.settings.no_timing = true;
    request.settings.max_time = 600 * WP_SECOND;
    assert_int_equal(wp_settings_complete(&request.settings, &native.platform, error), 0);
    assert_int_equal(wp_run(&request, &record, &report, error), 0);
    return wp_word(WP_VERDICTS, report.verdicts[check].value);
}

/* With no counters to show the flush, that is as far as a sync can be followed. */
static bool pages_left_by(unsigned signal)
{
    assert_string_equal(verdict_by(signal, WP_FDATASYNC), "unverified");
    return report.verdicts[WP_FDATASYNC].left_page_cache;
}

/* The liar is in place. */
static void assert_caught_only_by(unsigned signal, int check, const char *verdict, const char *why)
{
    assert_string_equal(verdict_by(signal, check), verdict);
    assert_contains(report.verdicts[check].reason, why);
    assert_string_equal(verdict_by(NO_SIGNAL, check), "unverified");
}

static void need(bool present, const char *what)
{
    if (!present) {
        print_message("# needs %s\n", what);
        skip();
    }
}

static int start(void **state)
{
    static const char block[64 * WP_KIB] = {1};
    char name[] = "signals-XXXXXX";

    (void)state;
    wp_os_native(&native);
    kernel = native;
    directory = ".";
    mount_table = "/proc/self/mountinfo";
    sample = mkstemp(name);
    assert_int_equal(unlink(name), 0);
    assert_int_equal(write(sample, block, sizeof block), sizeof block);
    return 0;
}

static int stop(void **state)
{
    (void)state;
    return close(sample);
}

static int do_nothing(WP_OS, int fd)
{
    (void)os, (void)fd;
    return 0;
}

static void need_accounting(void)
{
    struct rusage before;
    struct rusage after;

    assert_int_equal(getrusage(RUSAGE_SELF, &before), 0);
    assert_int_equal(pwrite(sample, "x", 1, 64 * WP_MIB), 1);
    assert_int_equal(getrusage(RUSAGE_SELF, &after), 0);
    need(after.ru_oublock > before.ru_oublock, "I/O accounting, on a filesystem with a disk");
}

static void the_page_charge(void **state)
{
    (void)state;
    need_accounting();
    assert_true(pages_left_by(CHARGE));
    kernel.sync_data = do_nothing;
    assert_caught_only_by(CHARGE, WP_FDATASYNC, "fake", "still in the page cache");
}

static void cachestat(void **state)
{
    enum { CACHESTAT_NUMBER = 451, DIRTY = 1 };
    uint64_t whole_file[2] = {0, 0};
    uint64_t pages[5] = {0};

    (void)state;
    /* Another program's sync may clean the page. */
    for (int tries = 0; tries < 10 && pages[DIRTY] == 0; tries++)
        need(pwrite(sample, "x", 1, 0) == 1 &&
                 syscall(CACHESTAT_NUMBER, sample, whole_file, pages, 0) == 0,
             "cachestat, of Linux 6.5");
    need(pages[DIRTY] > 0, "a filesystem whose dirty pages cachestat sees");
    assert_true(pages_left_by(CACHESTAT));
    kernel.sync_data = do_nothing;
    assert_caught_only_by(CACHESTAT, WP_FDATASYNC, "fake", "still in the page cache");
}

/* Is the sample on a disk, or a partition of one, that has counted a flush? */
static bool is_on_a_flushing_disk(void)
{
    static const char *const ways_up[] = {"", "/.."};
    unsigned long long flushes = 0;
    struct stat status;

    assert_int_equal(fsync(sample), 0);
    assert_int_equal(fstat(sample, &status), 0);
    for (size_t i = 0; i < WP_COUNT(ways_up) && flushes == 0; i++) {
        char text[WP_LINE_MAX];
        char *field = text;
        FILE *file;

        WP_SET(text, "/sys/dev/block/%u:%u%s/stat", major(status.st_dev), minor(status.st_dev),
               ways_up[i]);
        if ((file = fopen(text, "r")) == NULL)
            continue;
        assert_non_null(fgets(text, sizeof text, file));
        for (int number = 1; number <= 16; number++)
            flushes = strtoull(field, &field, 10);
        fclose(file);
    }
    return flushes > 0;
}

static unsigned syncs_made;

static int sync_only_once(WP_OS, int fd)
{
    return syncs_made++ == 0 ? native.sync_data(os, fd) : 0;
}

static struct wp_round_counts flush_by_counters(void)
{
    syncs_made = 0;
    verdict_by(COUNTERS, WP_FDATASYNC);
    return report.verdicts[WP_FDATASYNC].counts;
}

/* Other programs can only add to a counter, so they cannot harm the honest call. They would hide
 * the liar if they used the disk within each of its commits, which last microseconds. */
static void the_counters_of_the_disk(void **state)
{
    struct wp_round_counts flush;
    int tries = 0;

    (void)state;
    need(is_on_a_flushing_disk(), "a filesystem right on a disk that counts its flushes");
    flush = flush_by_counters();
    assert_string_not_equal(wp_word(WP_VERDICTS, report.verdicts[WP_FDATASYNC].value), "fake");
    assert_in_range(flush.counted, 6, WP_MAX_SYNC_ROUNDS);
    assert_int_equal(flush.wrote, flush.counted);
    assert_int_equal(flush.flushed, flush.counted);
    kernel.sync_data = sync_only_once;
    do
        flush = flush_by_counters();
    while ((flush.wrote == flush.counted || flush.flushed == flush.counted) && ++tries < 20);
    assert_in_range(flush.flushed, 1, flush.counted - 1);
    assert_contains(report.verdicts[WP_FDATASYNC].reason, "returns before the disk has the data");
    assert_string_equal(verdict_by(NO_SIGNAL, WP_FDATASYNC), "unverified");
}

/* This and the next two signals only ever count against a method. */
static void the_call_on_a_pipe(void **state)
{
    (void)state;
    assert_string_equal(verdict_by(PIPE, WP_FDATASYNC), "unverified");
    kernel.sync_data = do_nothing;
    assert_caught_only_by(PIPE, WP_FDATASYNC, "fake", "stub");
}

static int drop_sync_flags(WP_OS, const char *path, int flags)
{
    return native.open_path(os, path, flags & ~O_SYNC);
}

static void the_flags_of_the_open_file(void **state)
{
    (void)state;
    assert_string_equal(verdict_by(GETFL, WP_OPEN_DATASYNC), "unverified");
    kernel.open_path = drop_sync_flags;
    assert_caught_only_by(GETFL, WP_OPEN_DATASYNC, "fake", "open drops the flag");
}

static bool is_tmpfs(const char *path)
{
    struct statfs status;

    return statfs(path, &status) == 0 && status.f_type == TMPFS_MAGIC;
}

static void the_type_of_the_mount(void **state)
{
    (void)state;
    need(!is_tmpfs(".") && is_tmpfs("/dev/shm") && access("/dev/shm", W_OK) == 0,
         "a tmpfs at /dev/shm, and another filesystem here");
    assert_string_equal(verdict_by(MOUNT_TABLE | STATFS, WP_FDATASYNC), "unverified");
    directory = "/dev/shm";
    assert_caught_only_by(MOUNT_TABLE, WP_FDATASYNC, "fake", "lives in memory");
    assert_caught_only_by(STATFS, WP_FDATASYNC, "fake", "lives in memory");
}

/* It takes root to mount, so the option is added to a copy of the kernel's own table. */
static void the_options_of_the_mount(void **state)
{
    char *table = wp_read_file(&native, mount_table);
    char copy[WP_NAME_MAX];

    (void)state;
    need(table != NULL && !is_tmpfs("."), "/proc, and a filesystem with a disk");
    assert_string_equal(verdict_by(MOUNT_TABLE, WP_FDATASYNC), "unverified");
    assert_contains(report.system.mount_options, "rw");
    assert_int_equal(ftruncate(sample, 0), 0);
    assert_int_equal(lseek(sample, 0, SEEK_SET), 0);
    for (const char *line = table; line != NULL; line = wp_next_line(line))
        dprintf(sample, "%.*s,nobarrier\n", (int)strcspn(line, "\n"), line);
    free(table);
    WP_SET(copy, "/proc/self/fd/%d", sample);
    mount_table = copy;
    assert_caught_only_by(MOUNT_TABLE, WP_FDATASYNC, "fake", "without barriers");
}

static int only_grow(WP_OS, int fd, uint64_t at, uint64_t size)
{
    return native.set_size(os, fd, at + size);
}

static int write_zeros(WP_OS, int fd, uint64_t at, uint64_t size)
{
    void *zeros = wp_aligned((size_t)size);
    int result = wp_write_all(os, fd, zeros, (size_t)size, at);

    free(zeros);
    return result;
}

static int leave_old_data(WP_OS, int fd, uint64_t at, uint64_t size)
{
    return wp_write_all(os, fd, "x", 1, at + size - 1);
}

static void the_contents_of_a_new_file(void **state)
{
    (void)state;
    kernel.allocate_libc = leave_old_data;
    assert_string_equal(verdict_by(NO_SIGNAL, WP_POSIX_FALLOCATE), "fake");
}

/* Leaves the sample as 1 MiB of reserved space. */
static void need_fallocate(void)
{
    struct stat status;

    assert_int_equal(ftruncate(sample, 0), 0);
    need(fallocate(sample, 0, 0, WP_MIB) == 0 && fstat(sample, &status) == 0 &&
             status.st_blocks >= (blkcnt_t)(WP_MIB / 512),
         "a filesystem that reserves space");
}

static void st_blocks(void **state)
{
    (void)state;
    need_fallocate();
    assert_string_equal(verdict_by(ST_BLOCKS, WP_POSIX_FALLOCATE), "real");
    kernel.allocate_libc = only_grow;
    assert_caught_only_by(ST_BLOCKS, WP_POSIX_FALLOCATE, "fake", "without reserving");
}

static void fiemap(void **state)
{
    struct fiemap map = {.fm_length = WP_MIB};

    (void)state;
    need_fallocate();
    need(syscall(SYS_ioctl, sample, _IOWR('f', 11, struct fiemap), &map) == 0, "FIEMAP");
    assert_string_equal(verdict_by(FIEMAP, WP_POSIX_FALLOCATE), "real");
    kernel.allocate_libc = only_grow;
    assert_caught_only_by(FIEMAP, WP_POSIX_FALLOCATE, "fake", "without reserving");
}

/* This and the next two signals only ever show an emulation. */
static void seek_data(void **state)
{
    (void)state;
    need_fallocate();
    need(lseek(sample, 0, SEEK_DATA) < 0 && errno == ENXIO, "SEEK_DATA that skips reserved space");
    assert_string_equal(verdict_by(DATA_SEEK, WP_POSIX_FALLOCATE), "unverified");
    kernel.allocate_libc = write_zeros;
    assert_caught_only_by(DATA_SEEK, WP_POSIX_FALLOCATE, "emulated", "writes the blocks");
}

static void the_page_charge_of_a_preallocation(void **state)
{
    (void)state;
    need_accounting();
    need_fallocate();
    assert_string_equal(verdict_by(CHARGE, WP_POSIX_FALLOCATE), "unverified");
    kernel.allocate_libc = write_zeros;
    assert_caught_only_by(CHARGE, WP_POSIX_FALLOCATE, "emulated", "writes the blocks");
}

/* From now on the kernel tells this process that fallocate is not supported. */
static bool forbid_fallocate(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fallocate, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {WP_COUNT(steps), steps};

    return prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0 &&
           prctl(PR_SET_SECCOMP, (unsigned long)SECCOMP_MODE_FILTER, &program) == 0;
}

/* The liar is libc's own emulation. This test goes last, since the filter cannot be removed. */
static void the_bare_fallocate(void **state)
{
    (void)state;
    need_fallocate();
    assert_string_equal(verdict_by(BARE_FALLOCATE, WP_POSIX_FALLOCATE), "unverified");
    need(forbid_fallocate() && posix_fallocate(sample, 0, 1) == 0,
         "seccomp, and a libc that emulates posix_fallocate");
    assert_caught_only_by(BARE_FALLOCATE, WP_POSIX_FALLOCATE, "emulated", "libc writes");
}

int main(void)
{
#define SIGNAL_TEST(test) cmocka_unit_test_setup_teardown(test, start, stop)
    const struct CMUnitTest tests[] = {
        SIGNAL_TEST(the_page_charge),
        SIGNAL_TEST(cachestat),
        SIGNAL_TEST(the_counters_of_the_disk),
        SIGNAL_TEST(the_call_on_a_pipe),
        SIGNAL_TEST(the_flags_of_the_open_file),
        SIGNAL_TEST(the_type_of_the_mount),
        SIGNAL_TEST(the_options_of_the_mount),
        SIGNAL_TEST(the_contents_of_a_new_file),
        SIGNAL_TEST(st_blocks),
        SIGNAL_TEST(fiemap),
        SIGNAL_TEST(seek_data),
        SIGNAL_TEST(the_page_charge_of_a_preallocation),
        SIGNAL_TEST(the_bare_fallocate),
    };

    return RUN_AS_TAP(tests);
}
#else
int main(void)
{
    puts("1..0 # SKIP needs Linux and its headers");
    return 0;
}
#endif
