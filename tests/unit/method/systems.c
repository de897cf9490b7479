/* The code for macOS and NetBSD, compiled here against stand-ins for their calls. This checks its
 * logic, and says nothing of those systems. */
#include "../unit.h"

enum { F_ALLOCATEALL = 4, F_PEOFPOSMODE = 3, FFILESYNC = 0x20 };
#define F_FULLFSYNC 51
#define F_PREALLOCATE 42
#define FDISKSYNC 0x40
typedef struct {
    unsigned fst_flags;
    int fst_posmode;
    off_t fst_offset, fst_length, fst_bytesalloc;
} fstore_t;

#define wp_allocate other_allocate
#define wp_grow other_grow
#define wp_segment_create other_segment_create
#define wp_sync other_sync
#define wp_sync_fully other_sync_fully
#define wp_sync_open_flags other_sync_open_flags
#include "bench.h"

static int range_error, full_sync_error;
static off_t most_reserved;

static int fsync_range(int fd, int how, off_t at, off_t size)
{
    (void)fd, (void)at, (void)size;
    assert_int_equal(how, FFILESYNC | FDISKSYNC);
    errno = range_error;
    return range_error != 0 ? -1 : 0;
}

static int fcntl_of_macos(int fd, int command, ...)
{
    va_list arguments;
    fstore_t *request;

    (void)fd;
    errno = full_sync_error;
    if (command == F_FULLFSYNC)
        return full_sync_error != 0 ? -1 : 0;
    va_start(arguments, command);
    request = va_arg(arguments, fstore_t *);
    va_end(arguments);
    request->fst_bytesalloc = WP_MIN(request->fst_length, most_reserved);
    return 0;
}
#define fcntl fcntl_of_macos

#include "../../../probes/methods.c" /* NOLINT(bugprone-suspicious-include) */

#include "../../../lib/method/prealloc.c" /* NOLINT(bugprone-suspicious-include) */

static void a_full_sync_falls_back_only_if_refused(void **state)
{
    static const struct {
        int range_error, full_sync_error, result;
        unsigned fsyncs;
    } cases[] = {{0, EIO, 0, 0},
                 {EIO, 0, -EIO, 0},
                 {EBADF, ENOTSUP, 0, 1},
                 {ENOSYS, 0, 0, 0},
                 {ENOSYS, ENOTTY, 0, 1},
                 {ENOSYS, EINVAL, 0, 1},
                 {ENOSYS, EIO, -EIO, 0},
                 {ENOSYS, ENOSPC, -ENOSPC, 0},
                 {ENOSYS, EINTR, -EINTR, 0}};
    int fd = open(".", O_RDONLY);

    (void)state;
    for (size_t i = 0; i < WP_COUNT(cases); i++) {
        range_error = cases[i].range_error;
        full_sync_error = cases[i].full_sync_error;
        reset_counts();
        assert_int_equal(WATCH(wp_sync_fully(fd)), cases[i].result);
        assert_int_equal(bench.counts[FSYNC], cases[i].fsyncs);
    }
    assert_int_equal(close(fd), 0);
}

static void a_short_reservation_is_written_instead(void **state)
{
    (void)state;
    for (most_reserved = SIZE - 1; most_reserved <= SIZE; most_reserved++) {
        assert_int_equal(WATCH(wp_segment_create(AT_FDCWD, "new", SIZE, 0600, WP_RESERVE)),
                         most_reserved < SIZE ? WP_ZEROS : WP_RESERVE);
        assert_int_equal(size_of("new"), SIZE);
        REMOVE_FILES("new");
    }
}

const struct CMUnitTest system_tests[] = {
    TEST(a_full_sync_falls_back_only_if_refused),
    TEST(a_short_reservation_is_written_instead),
    END_OF_TESTS,
};
