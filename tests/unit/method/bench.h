/* The public methods work on real files here, while libc.c stands between them and libc. It can
 * fail any call, and let another program act before it. It answers for the disk, the kernel and the
 * kind of filesystem, so the results are the same wherever the build directory is. */
#ifndef WP_METHOD_BENCH_H
#define WP_METHOD_BENCH_H

#include "../unit.h"
#include "../../../lib/method/method.h"

enum call {
    NO_CALL,
    ACCESS,
    ALLOCATE,
    ALLOCATE_AHEAD,
    APPEND,
    CLOSE,
    FCNTL,
    FDATASYNC,
    FSYNC,
    HINT,
    LINK,
    LIST,
    LOCK,
    OPEN,
    PAUSE,
    READ_ENTRY,
    REFRESH,
    REMOVE,
    RENAME,
    RENAME_NEW,
    SET_SIZE,
    STAT,
    STATFS,
    SYNCFS,
    UNAME,
    WRITE,
    CALLS
};

enum { EXT4 = 0xef53, XFS = 0x58465342, ZFS = 0x2fc12fc1, FUSE = 0x65735546, OVERLAY = 0x794c7630 };
#define BTRFS UINT32_C(0x9123683e)

struct bench {
    bool is_watching; /* or else every call goes straight to libc */
    unsigned calls, counts[CALLS];
    unsigned target; /* the call with this number, counted from 1, fails with ERROR */
    int error;
    enum call struck;                        /* what that call was */
    int refusals[CALLS];                     /* every such call fails with this */
    void (*act)(void);                       /* another program does this, once, */
    enum call cue;                           /* before the next such call */
    unsigned cue_number;                     /* or before the call with this number */
    int (*on_sync)(const struct stat *file); /* returns an errno value, or 0 */
    void (*on_stat)(struct stat *file);      /* may change the answer */
    void (*on_list)(int dir);
    bool reserves_nothing;
    off_t reserved_to; /* by the last fallocate */
    int added_flags;   /* to those of every descriptor */
    uint32_t memory_alignment, direct_alignment;
    uint32_t filesystem;
    const char *kernel;
    const char *journal_task; /* the file that stands for ext4's in /sys */
    char directory[16];
    int descriptors; /* how many were open at the start */
};
extern struct bench bench;

/* The result of a CALL of the library, made with libc.c at work. */
#define WATCH(call) stop_watching((bench.is_watching = true, (call)))
int stop_watching(int result);

enum { SIZE = 300000, ZEROS = WALPROBE_PREALLOC_WRITE_ZEROS };
#define DRAFT WP_DRAFT_PREFIX "0"

/* The file holds "data". */
void put_file(const char *path);
void assert_data_is_kept(const char *path);
/* -1 if it is absent. */
off_t size_of(const char *path);
void remove_each(const char *const *paths);
#define REMOVE_FILES(...) remove_each((const char *const[]){__VA_ARGS__, NULL})
/* Asserts that the directory is empty, and that no descriptor has leaked. */
void assert_tidy(void);
void assert_no_leak(void);
void reset_counts(void);

/* Makes the ATTEMPT once for each of its calls, and fails that call. The attempt must pass the
 * error on, unless the call is one of those SPARED: the method has another way, or can do without.
 * Then it interrupts each call, which only a sync or a close may pass on. */
void fail_each_call(int (*attempt)(int method), int method, const enum call *spared);
#define FAIL_EACH_CALL(attempt, method, ...)                                                       \
    fail_each_call(attempt, method, (const enum call[]){__VA_ARGS__, NO_CALL})

/* Each test runs in an empty directory of its own, and must leave it so. */
int start(void **state);
int stop(void **state);
#define TEST(test) cmocka_unit_test_setup_teardown(test, start, stop)
#define END_OF_TESTS                                                                               \
    {                                                                                              \
        .name = NULL                                                                               \
    }
extern const struct CMUnitTest commit_tests[], recycling_tests[], segment_tests[], system_tests[],
    tree_tests[];

#endif
