/* Each signal against the real kernel, alone.
 *
 * A test hides every signal but one. It checks that an honest call passes and that a lying one is
 * caught, and then that the liar gets away once that signal is hidden too. To learn whether the
 * machine has the signal at all, it asks the kernel itself and not the code under test. */
#undef _FORTIFY_SOURCE
#include "../unit.h"
#include "../../../lib/report/record.h"

#if defined(__linux__) && defined(__has_include)
#if __has_include(<linux/seccomp.h>)
#define HAVE_LINUX_HEADERS
#endif
#endif

#ifdef HAVE_LINUX_HEADERS
#include <dlfcn.h>
#include <glob.h>
#include <linux/fiemap.h>
#include <linux/filter.h>
#include <linux/magic.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>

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

/* Outside a run, all signals are shown and nobody lies. */
static unsigned shown = ~0U;
static struct liars {
    int (*fdatasync)(int fd);
    int (*posix_fallocate)(int fd, off_t size);
    bool drop_sync_flags;
} liars, planned;
static const char *directory;
static const char *mount_table;
static struct wp_run run;
static struct wp_report report;
static int sample; /* a file of the test's own, with one dirty block */

/* These take the place of libc's functions in this program. */
#define LIBC __attribute__((visibility("hidden")))
#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))
#define REAL_LARGE(name)                                                                           \
    (__extension__(__typeof__(name) *)                                                             \
         dlsym(RTLD_NEXT, sizeof(off_t) > sizeof(long) ? #name "64" : #name))

/* Not with ENOSYS, since a refusal of the bare fallocate is itself a signal. */
static bool hides(enum signal signal)
{
    if ((signal & ~shown) != 0)
        errno = EIO;
    return (signal & ~shown) != 0;
}

static bool hides_path(const char *path)
{
    if (wp_starts_with(path, "/sys/") || wp_is_same(path, "/proc/diskstats"))
        return hides(COUNTERS);
    return wp_starts_with(path, "/proc/fs/") && hides(MOUNT_TABLE);
}

LIBC int open(const char *path, int flags, ...)
{
    if (hides_path(path))
        return -1;
    return openat(AT_FDCWD, path, liars.drop_sync_flags ? flags & ~O_SYNC : flags, 0600);
}

LIBC FILE *fopen(const char *path, const char *mode)
{
    return hides_path(path) ? NULL : REAL_LARGE(fopen)(path, mode);
}

LIBC int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *paths)
{
    return REAL_LARGE(glob)(hides_path(pattern) ? "/dev/null/none" : pattern, flags, on_error,
                            paths);
}

LIBC FILE *setmntent(const char *path, const char *mode)
{
    return hides(MOUNT_TABLE) ? NULL : fopen(mount_table != NULL ? mount_table : path, mode);
}

LIBC int statfs(const char *path, struct statfs *status)
{
    return hides(STATFS) ? -1 : REAL_LARGE(statfs)(path, status);
}

#ifndef __GLIBC__
typedef int __rusage_who_t;
#endif

LIBC int getrusage(__rusage_who_t who, struct rusage *usage)
{
    return hides(CHARGE) ? -1 : REAL(getrusage)(who, usage);
}

LIBC int pipe(int ends[2])
{
    return hides(PIPE) ? -1 : pipe2(ends, 0);
}

LIBC int fcntl(int fd, int command, ...)
{
    return hides(GETFL) ? -1 : REAL(fcntl)(fd, command);
}

LIBC int fstat(int fd, struct stat *status)
{
    int result = fstatat(fd, "", status, AT_EMPTY_PATH);

    if (result == 0 && hides(ST_BLOCKS))
        status->st_blocks = status->st_size / 512;
    return result;
}

LIBC off_t lseek(int fd, off_t at, int whence)
{
    return hides(DATA_SEEK) ? -1 : REAL_LARGE(lseek)(fd, at, whence);
}

LIBC int fallocate(int fd, int mode, off_t at, off_t size)
{
    return hides(BARE_FALLOCATE) ? -1 : REAL_LARGE(fallocate)(fd, mode, at, size);
}

LIBC int posix_fallocate(int fd, off_t at, off_t size)
{
    return liars.posix_fallocate != NULL ? liars.posix_fallocate(fd, size)
                                         : REAL_LARGE(posix_fallocate)(fd, at, size);
}

LIBC int fdatasync(int fd)
{
    return liars.fdatasync != NULL ? liars.fdatasync(fd) : REAL(fdatasync)(fd);
}

enum { CACHESTAT_NUMBER = 451 };

/* No call has more than five arguments here, and any that it lacks are ignored. */
LIBC long syscall(long number, ...)
{
    long words[5];
    va_list arguments;

    if ((number == CACHESTAT_NUMBER && hides(CACHESTAT)) || (number == SYS_ioctl && hides(FIEMAP)))
        return -1;
    va_start(arguments, number);
    for (size_t i = 0; i < WP_COUNT(words); i++)
        words[i] = va_arg(arguments, long); /* NOLINT(clang-analyzer-valist.Uninitialized) */
    va_end(arguments);
    return REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4]);
}

/* The verdict on CHECK, from these SIGNALS alone. To save time, no other check is made. */
static const char *verdict_by(unsigned signals, int check)
{
    static struct wp_record record;
    struct wp_request request = wp_request_for(&record, &WP_USUAL_SETTINGS, directory);
    char error[WP_LINE_MAX];

    for (int other = 1; other < WP_ALL_CHECKS; other++)
        request.is_forbidden[other] = other != check;
    request.is_forbidden[WP_SEARCH] = true;
    request.settings.no_timing = true;
    request.settings.max_time = 600 * WP_SECOND;
    assert_int_equal(wp_settings_complete(&request.settings, error), 0);
    memset(&record, 0, sizeof record);
    memset(&run, 0, sizeof run);
    shown = signals;
    liars = planned;
    wp_prepare_run(&run, &request);
    wp_run(&run);
    shown = ~0U;
    liars = (struct liars){.drop_sync_flags = false};
    assert_int_equal(run.refusal, 0);
    wp_make_report(&run, &record, &report);
    return wp_word(WP_VERDICTS, report.verdicts[check].value);
}

/* With no counters to show the flush, that is as far as a sync can be followed. */
static bool pages_left_by(unsigned signal)
{
    assert_string_equal(verdict_by(signal, WP_FDATASYNC), "unverified");
    return wp_is_same(report.system.lowest_layer, "page cache");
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
    planned = (struct liars){.drop_sync_flags = false};
    directory = ".";
    mount_table = NULL;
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

static int do_nothing(int fd)
{
    (void)fd;
    return 0;
}

static void need_accounting(void)
{
    struct rusage before = {.ru_oublock = 0};
    struct rusage after = {.ru_oublock = 0};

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
    planned.fdatasync = do_nothing;
    assert_caught_only_by(CHARGE, WP_FDATASYNC, "fake", "still in the page cache");
}

static void cachestat(void **state)
{
    enum { DIRTY = 1 };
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
    /* An open flag leaves the rest of the file dirty. */
    assert_string_equal(verdict_by(CACHESTAT, WP_OPEN_DATASYNC), "unverified");
    planned.fdatasync = do_nothing;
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

static int sync_only_once(int fd)
{
    return syncs_made++ == 0 ? REAL(fdatasync)(fd) : 0;
}

struct flush_counts {
    unsigned counted, wrote, flushed;
};

static struct flush_counts flush_by_counters(void)
{
    const struct wp_evidence *seen = &run.evidence[WP_FDATASYNC];

    syncs_made = 0;
    verdict_by(COUNTERS | MOUNT_TABLE, WP_FDATASYNC);
    return (struct flush_counts){seen->counted, seen->wrote,
                                 seen->flushed[WP_APPEND].won + seen->flushed[WP_FILL_HOLE].won +
                                     seen->flushed[WP_OVERWRITE].won};
}

/* Other programs can only add to a counter, so they cannot harm the honest call. They would hide
 * the liar if they used the disk within each of its commits, which last microseconds. */
static void the_counters_of_the_disk(void **state)
{
    struct flush_counts flush;
    int tries = 0;

    (void)state;
    need(is_on_a_flushing_disk(), "a filesystem right on a disk that counts its flushes");
    flush = flush_by_counters();
    assert_string_not_equal(wp_word(WP_VERDICTS, report.verdicts[WP_FDATASYNC].value), "fake");
    assert_in_range(flush.counted, 6, WP_MOST_CHECKED);
    assert_int_equal(flush.wrote, flush.counted);
    assert_int_equal(flush.flushed, flush.counted);
    planned.fdatasync = sync_only_once;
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
    planned.fdatasync = do_nothing;
    assert_caught_only_by(PIPE, WP_FDATASYNC, "fake", "stub");
}

static void the_flags_of_the_open_file(void **state)
{
    (void)state;
    assert_string_equal(verdict_by(GETFL, WP_OPEN_DATASYNC), "unverified");
    planned.drop_sync_flags = true;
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
    FILE *table = setmntent("/proc/self/mounts", "re");
    char copy[WP_NAME_MAX];

    (void)state;
    need(table != NULL && !is_tmpfs("."), "/proc, and a filesystem with a disk");
    assert_string_equal(verdict_by(MOUNT_TABLE, WP_FDATASYNC), "unverified");
    assert_contains(report.system.mount_options, "rw");
    assert_int_equal(ftruncate(sample, 0), 0);
    assert_int_equal(lseek(sample, 0, SEEK_SET), 0);
    for (const struct mntent *line; (line = getmntent(table)) != NULL;)
        dprintf(sample, "none %s %s rw,nobarrier 0 0\n", line->mnt_dir, line->mnt_type);
    endmntent(table);
    WP_SET(copy, "/proc/self/fd/%d", sample);
    mount_table = copy;
    assert_caught_only_by(MOUNT_TABLE, WP_FDATASYNC, "fake", "without barriers");
}

static int only_grow(int fd, off_t size)
{
    return -wp_allocate(fd, 0, (uint64_t)size, WP_SPARSE);
}

static int write_zeros(int fd, off_t size)
{
    return -wp_allocate(fd, 0, (uint64_t)size, WP_ZEROS);
}

static int leave_old_data(int fd, off_t size)
{
    return pwrite(fd, "x", 1, size - 1) == 1 ? 0 : errno;
}

static void the_contents_of_a_new_file(void **state)
{
    (void)state;
    planned.posix_fallocate = leave_old_data;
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
    planned.posix_fallocate = only_grow;
    assert_caught_only_by(ST_BLOCKS, WP_POSIX_FALLOCATE, "fake", "without reserving");
}

static void fiemap(void **state)
{
    struct fiemap map = {.fm_length = WP_MIB};

    (void)state;
    need_fallocate();
    need(syscall(SYS_ioctl, sample, _IOWR('f', 11, struct fiemap), &map) == 0, "FIEMAP");
    assert_string_equal(verdict_by(FIEMAP, WP_POSIX_FALLOCATE), "real");
    planned.posix_fallocate = only_grow;
    assert_caught_only_by(FIEMAP, WP_POSIX_FALLOCATE, "fake", "without reserving");
}

/* This and the next two signals only ever show an emulation. */
static void seek_data(void **state)
{
    (void)state;
    need_fallocate();
    need(lseek(sample, 0, SEEK_DATA) < 0 && errno == ENXIO, "SEEK_DATA that skips reserved space");
    assert_string_equal(verdict_by(DATA_SEEK, WP_POSIX_FALLOCATE), "unverified");
    planned.posix_fallocate = write_zeros;
    assert_caught_only_by(DATA_SEEK, WP_POSIX_FALLOCATE, "emulated", "writes the blocks");
}

static void the_page_charge_of_a_preallocation(void **state)
{
    (void)state;
    need_accounting();
    need_fallocate();
    assert_string_equal(verdict_by(CHARGE, WP_POSIX_FALLOCATE), "unverified");
    planned.posix_fallocate = write_zeros;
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
    assert_caught_only_by(BARE_FALLOCATE, WP_POSIX_FALLOCATE, "emulated", "writes the blocks");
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
