/* os/: every system call that the library makes, behind one replaceable table.
 *
 * The table starts with every call absent. posix.c fills in what all systems have, and the system's
 * own folder adds the rest, with its answers to the questions of storage.h. So the folders above
 * hold no #ifdef and know no system's files. Tests put a modelled kernel in its place.
 *
 * A call returns a negative errno value on failure, -ENOSYS where the platform lacks it, and
 * otherwise 0 unless its contract says more. Descriptors are made close-on-exec. A call that a
 * signal interrupts is made again, but for close and the syncs. */
#ifndef WP_OS_H
#define WP_OS_H

#include "platform.h"
#include "storage.h"
#include "../util/errors.h"

#include <fcntl.h>
#include <sys/types.h>

enum wp_file_kind { WP_FILE_OTHER, WP_FILE_REGULAR, WP_FILE_DIRECTORY, WP_FILE_BLOCK_DEVICE };

struct wp_stat {
    enum wp_file_kind kind;
    unsigned major, minor; /* of a block device itself, otherwise of the filesystem */
    uint64_t inode, size, allocated;
    uint64_t changed; /* its ctime, in nanoseconds */
};

struct wp_volume {
    char type[32];         /* empty if unknown */
    uint64_t total, avail; /* bytes; total is 0 where the filesystem does not say */
    uint64_t block_size;
};

struct wp_attributes {
    bool compressed, no_copy_on_write;
};

struct wp_cached {
    uint64_t present, dirty, in_writeback; /* pages */
};

/* Returns non-zero to end the listing with that result. */
typedef int wp_entry_fn(void *data, const char *name);

/* X(name, parameters, arguments) */
/* clang-format off */
#define WP_OS const struct wp_os *os
#define WP_OS_CALLS(X) \
    /* open, as a database calls it; returns the descriptor. It creates nothing. */ \
    X(open_path, (WP_OS, const char *path, int flags), (os, path, flags)) \
    /* openat; returns the descriptor. eatmydata drops O_DSYNC from open, but not from this. */ \
    X(open_at, (WP_OS, int dir, const char *name, int flags, unsigned mode), \
      (os, dir, name, flags, mode)) \
    /* The descriptor is gone even if it fails. */ \
    X(close, (WP_OS, int fd), (os, fd)) \
    /* Makes a directory for its owner alone. */ \
    X(make_dir_at, (WP_OS, int dir, const char *name), (os, dir, name)) \
    /* unlinkat: FLAGS is 0, or AT_REMOVEDIR for an empty directory. */ \
    X(remove_at, (WP_OS, int dir, const char *name, int flags), (os, dir, name, flags)) \
    /* renameat within DIR, which replaces TO. */ \
    X(rename_at, (WP_OS, int dir, const char *from, const char *to), (os, dir, from, to)) \
    /* The same, but -EEXIST if TO exists. NFS and many FUSE filesystems refuse it. */ \
    X(rename_new, (WP_OS, int dir, const char *from, const char *to), (os, dir, from, to)) \
    /* Gives FROM the second name TO, or -EEXIST. FAT refuses it. */ \
    X(link_at, (WP_OS, int dir, const char *from, const char *to), (os, dir, from, to)) \
    /* Returns 1 if another user owns it, and we may not write the file or enter the directory. */ \
    X(is_foreign, (WP_OS, int dir, const char *name), (os, dir, name)) \
    /* Locks the open file until it is closed; -EAGAIN if another open file holds the lock. */ \
    X(try_lock, (WP_OS, int fd), (os, fd)) \
    /* Calls EACH for every entry but "." and "..", and leaves DIR as it was. */ \
    X(list, (WP_OS, int dir, wp_entry_fn *each, void *data), (os, dir, each, data)) \
    /* Describes an open file. */ \
    X(stat_fd, (WP_OS, int fd, struct wp_stat *out), (os, fd, out)) \
    /* Makes a network client ask its server again for the file's size and space. */ \
    X(refresh, (WP_OS, int fd), (os, fd)) \
    /* Describes a named file; FLAGS is 0 or AT_SYMLINK_NOFOLLOW. */ \
    X(stat_at, (WP_OS, int dir, const char *name, int flags, struct wp_stat *out), \
      (os, dir, name, flags, out)) \
    /* The absolute path with no link in it, in OUT of WP_PATH_MAX bytes. */ \
    X(real_path, (WP_OS, const char *path, char *out), (os, path, out)) \
    /* pread of at most 1 GiB; returns the count, which may be short, and is 0 at the end. */ \
    X(read_at, (WP_OS, int fd, void *to, size_t size, uint64_t at), (os, fd, to, size, at)) \
    /* pwrite of at most 1 GiB; returns the count. Under O_APPEND, Linux ignores AT. */ \
    X(write_at, (WP_OS, int fd, const void *from, size_t size, uint64_t at), \
      (os, fd, from, size, at)) \
    /* write, at the file offset, which it moves on; returns the count. */ \
    X(write_next, (WP_OS, int fd, const void *from, size_t size), (os, fd, from, size)) \
    /* Cuts the file, or grows it with a hole. */ \
    X(set_size, (WP_OS, int fd, uint64_t size), (os, fd, size)) \
    /* Returns the flags that the kernel holds for the open file. */ \
    X(status_flags, (WP_OS, int fd), (os, fd)) \
    /* Changes those that can be changed, such as O_DIRECT, for all who share the open file. */ \
    X(set_status_flags, (WP_OS, int fd, int flags), (os, fd, flags)) \
    /* ENDS gets the end to read and the end to write. */ \
    X(make_pipe, (WP_OS, int *ends), (os, ends)) \
    /* fsync. After a sync has failed, a second may report success for data that is lost. */ \
    X(sync_all, (WP_OS, int fd), (os, fd)) \
    /* fdatasync: the data, and the metadata needed to read it back. */ \
    X(sync_data, (WP_OS, int fd), (os, fd)) \
    /* F_FULLFSYNC, or NetBSD's FDISKSYNC. Where it exists, no other sync flushes the drive. */ \
    X(sync_through, (WP_OS, int fd), (os, fd)) \
    /* syncfs: the one filesystem that holds FD, with all other programs' data. */ \
    X(sync_volume, (WP_OS, int fd), (os, fd)) \
    /* Starts writing the file's dirty pages. It neither waits nor makes anything durable. */ \
    X(start_writeback, (WP_OS, int fd), (os, fd)) \
    /* Writes them and waits for that, but syncs no metadata and flushes no disk. */ \
    X(write_back, (WP_OS, int fd), (os, fd)) \
    /* fdatasync by the bare system call, past whatever may stand in for libc's. */ \
    X(sync_in_kernel, (WP_OS, int fd), (os, fd)) \
    /* Opens a new, nameless file that lives in memory, by open; returns the descriptor. */ \
    X(open_in_memory, (WP_OS, int flags), (os, flags)) \
    /* Advises the kernel to drop the file's clean pages and to write the dirty ones. */ \
    X(drop_cache, (WP_OS, int fd), (os, fd)) \
    /* posix_fallocate, which libc may emulate by writing. The file grows to cover the range. */ \
    X(allocate_libc, (WP_OS, int fd, uint64_t at, uint64_t size), (os, fd, at, size)) \
    /* The same by Linux's own fallocate, which is never emulated. */ \
    X(allocate_raw, (WP_OS, int fd, uint64_t at, uint64_t size), (os, fd, at, size)) \
    /* The same, with the device writing zeros to the range. */ \
    X(allocate_zeroes, (WP_OS, int fd, uint64_t at, uint64_t size), (os, fd, at, size)) \
    /* F_PREALLOCATE: reserves *GOT of SIZE bytes past the end, and leaves the size alone. */ \
    X(allocate_some, (WP_OS, int fd, uint64_t size, uint64_t *got), (os, fd, size, got)) \
    /* Describes the filesystem that holds FD. */ \
    X(volume, (WP_OS, int fd, struct wp_volume *out), (os, fd, out)) \
    /* The flags that chattr sets. */ \
    X(attributes, (WP_OS, int fd, struct wp_attributes *out), (os, fd, out)) \
    /* Returns the multiple that O_DIRECT asks of offsets, or 0 if the file cannot do it. */ \
    X(direct_alignment, (WP_OS, int fd), (os, fd)) \
    /* ulimit -f, or UINT64_MAX. A write past it raises SIGXFSZ. */ \
    X(size_limit, (WP_OS, uint64_t *bytes), (os, bytes)) \
    /* The bytes of page cache that this thread has so far turned from clean to dirty. */ \
    X(charged, (WP_OS, uint64_t *bytes), (os, bytes)) \
    /* How often this thread has so far gone to sleep to wait for something. */ \
    X(waits, (WP_OS, uint64_t *count), (os, count)) \
    /* The state of part of the file in the page cache; a SIZE of 0 reaches to its end. */ \
    X(cached, (WP_OS, int fd, uint64_t at, uint64_t size, struct wp_cached *out), \
      (os, fd, at, size, out)) \
    /* How many of the first SIZE bytes have a place on the disk. */ \
    X(mapped, (WP_OS, int fd, uint64_t size, uint64_t *bytes), (os, fd, size, bytes)) \
    /* Returns 1 if any data was written; reserved space is none. It moves the file offset. */ \
    X(has_data, (WP_OS, int fd), (os, fd)) \
    /* Names the kernel, the machine and libc. */ \
    X(identity, (WP_OS, struct wp_identity *out), (os, out)) \
    /* The monotonic clock. */ \
    X(now, (WP_OS, int64_t *time), (os, time)) \
    /* Sleeps for at least TIME. */ \
    X(pause, (WP_OS, int64_t time), (os, time))

#define WP_OS_NUMBER(name, parameters, arguments) WP_CALL_##name,
enum wp_call { WP_OS_CALLS(WP_OS_NUMBER) WP_CALLS };

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define WP_OS_MEMBER(name, parameters, arguments) int (*name) parameters;
struct wp_os {
    struct wp_platform platform;
    const struct wp_storage_questions *storage;
    WP_OS_CALLS(WP_OS_MEMBER)
};

/* A system's file lists its calls as X(name, parameters, expression), where the expression fails
 * as libc does, with -1 and errno. These two define such a call, and put it in the table. */
#define WP_OS_DEFINE(name, parameters, expression) \
    static int native_##name parameters \
    { \
        int tries = 0; \
        int result; \
        \
        (void)os; \
        do \
            result = wp_os_result(expression); \
        while (result == -EINTR && wp_os_may_repeat(WP_CALL_##name, ++tries)); \
        return result; \
    }
#define WP_OS_INSTALL(name, parameters, expression) os->name = native_##name;
/* clang-format on */
int wp_os_result(long result);
bool wp_os_may_repeat(enum wp_call call, int tries);

/* Fills OS with this platform's calls. */
void wp_os_native(struct wp_os *os);
/* The parts of that which differ by system. */
void wp_os_add_system(struct wp_os *os);
void wp_os_name_volume(int fd, struct wp_volume *out);

/* A table that asks ADMIT before each call, and returns its answer instead if that is not 0. The
 * programs learn by it which call a sandbox kills on, and the tests fail each call in turn. */
typedef int wp_admit_fn(void *data, enum wp_call call);
struct wp_interceptor {
    struct wp_os os;
    const struct wp_os *inner;
    wp_admit_fn *admit;
    void *data;
};
void wp_intercept(struct wp_interceptor *interceptor, const struct wp_os *inner, wp_admit_fn *admit,
                  void *data);

/* Transfers that finish despite short counts. Reading returns the count. To write at the file
 * offset, give WP_AT_OFFSET. */
#define WP_AT_OFFSET UINT64_MAX
int wp_write_all(const struct wp_os *os, int fd, const void *from, size_t size, uint64_t at);
int wp_read_all(const struct wp_os *os, int fd, void *to, size_t size, uint64_t at);
/* stat_fd, with nothing taken from a network client's cache. */
int wp_stat_afresh(const struct wp_os *os, int fd, struct wp_stat *out);
/* Closes *FD if it is open, and marks it closed. */
void wp_close(const struct wp_os *os, int *fd);
/* Closes FD if it is open. Returns RESULT, unless only the closing failed, as it can on NFS. */
int wp_close_after(const struct wp_os *os, int fd, int result);
/* Zeroed memory that suits O_DIRECT, or NULL. */
void *wp_aligned(size_t size);

#endif
