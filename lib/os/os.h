/* Every system call that the library makes, behind one replaceable table.
 *
 * A call returns a negative errno value on failure, and -ENOSYS where the platform lacks it. None
 * retries. The layers above hold no platform #ifdef: they ask the table and its traits. */
#ifndef WP_OS_H
#define WP_OS_H

#include "../util/base.h"

#include <fcntl.h>
#include <sys/types.h>

/* Stands for a call that was not made because it once got the process killed. */
#define WP_EKILLED 4000

struct wp_os;

enum wp_file_kind { WP_FILE_OTHER, WP_FILE_REGULAR, WP_FILE_DIRECTORY, WP_FILE_BLOCK_DEVICE };

struct wp_stat {
    enum wp_file_kind kind;
    unsigned major, minor; /* of a block device itself, otherwise of the filesystem */
    uint64_t inode, size, allocated;
};

struct wp_volume {
    char type[32];         /* empty if unknown */
    uint64_t total, avail; /* bytes; total is 0 where the filesystem does not say */
};

struct wp_attributes {
    bool compressed, no_copy_on_write;
};

struct wp_cached {
    uint64_t present, dirty, in_writeback; /* pages */
};

struct wp_identity {
    char kernel[WP_NAME_MAX], machine[WP_NAME_MAX], libc[WP_NAME_MAX], libc_built[WP_NAME_MAX];
};

/* Returns non-zero to end the listing with that result. */
typedef int wp_entry_fn(void *data, const char *name);

/* X(result, name, parameters, arguments) */
/* clang-format off */
#define WP_OS const struct wp_os *os
#define WP_OS_CALLS(X) \
    X(int, open_path, (WP_OS, const char *path, int flags), (os, path, flags)) \
    X(int, open_at, (WP_OS, int dir, const char *name, int flags, unsigned mode), \
      (os, dir, name, flags, mode)) \
    X(int, close, (WP_OS, int fd), (os, fd)) \
    X(int, make_dir_at, (WP_OS, int dir, const char *name), (os, dir, name)) \
    X(int, remove_at, (WP_OS, int dir, const char *name, int flags), (os, dir, name, flags)) \
    X(int, try_lock, (WP_OS, int fd), (os, fd)) \
    X(int, list, (WP_OS, int dir, wp_entry_fn *each, void *data), (os, dir, each, data)) \
    X(int, stat_fd, (WP_OS, int fd, struct wp_stat *out), (os, fd, out)) \
    X(int, stat_at, (WP_OS, int dir, const char *name, int flags, struct wp_stat *out), \
      (os, dir, name, flags, out)) \
    X(int, real_path, (WP_OS, const char *path, char *out), (os, path, out)) \
    X(ssize_t, read_at, (WP_OS, int fd, void *to, size_t size, uint64_t at), \
      (os, fd, to, size, at)) \
    X(ssize_t, write_at, (WP_OS, int fd, const void *from, size_t size, uint64_t at), \
      (os, fd, from, size, at)) \
    X(int, set_size, (WP_OS, int fd, uint64_t size), (os, fd, size)) \
    X(int, status_flags, (WP_OS, int fd), (os, fd)) \
    X(int, make_pipe, (WP_OS, int *ends), (os, ends)) \
    X(int, sync_all, (WP_OS, int fd), (os, fd)) \
    X(int, sync_data, (WP_OS, int fd), (os, fd)) \
    X(int, sync_through, (WP_OS, int fd), (os, fd)) \
    X(int, sync_volume, (WP_OS, int fd), (os, fd)) \
    X(int, start_writeback, (WP_OS, int fd), (os, fd)) \
    X(int, drop_cache, (WP_OS, int fd), (os, fd)) \
    X(int, allocate_libc, (WP_OS, int fd, uint64_t at, uint64_t size), (os, fd, at, size)) \
    X(int, allocate_raw, (WP_OS, int fd, uint64_t at, uint64_t size), (os, fd, at, size)) \
    X(int, allocate_zeroes, (WP_OS, int fd, uint64_t at, uint64_t size), (os, fd, at, size)) \
    X(int, allocate_some, (WP_OS, int fd, uint64_t size, uint64_t *got), (os, fd, size, got)) \
    X(int, volume, (WP_OS, int fd, struct wp_volume *out), (os, fd, out)) \
    X(int, attributes, (WP_OS, int fd, struct wp_attributes *out), (os, fd, out)) \
    X(int, direct_alignment, (WP_OS, int fd), (os, fd)) \
    X(int, size_limit, (WP_OS, uint64_t *bytes), (os, bytes)) \
    X(int, charged, (WP_OS, uint64_t *bytes), (os, bytes)) \
    X(int, cached, (WP_OS, int fd, struct wp_cached *out), (os, fd, out)) \
    X(int, mapped, (WP_OS, int fd, uint64_t size, uint64_t *bytes), (os, fd, size, bytes)) \
    X(int, has_data, (WP_OS, int fd), (os, fd)) \
    X(int, identity, (WP_OS, struct wp_identity *out), (os, out)) \
    X(int, now, (WP_OS, int64_t *time), (os, time)) \
    X(int, pause, (WP_OS, int64_t time), (os, time))

#define WP_OS_NUMBER(result, name, parameters, arguments) WP_CALL_##name,
enum wp_call { WP_OS_CALLS(WP_OS_NUMBER) WP_CALLS };

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define WP_OS_MEMBER(result, name, parameters, arguments) result (*name) parameters;
/* clang-format on */

/* What the platform's headers offer. A flag that is absent is 0. */
struct wp_traits {
    int o_dsync, o_sync, o_direct;
    bool has_fdatasync, has_posix_fallocate, has_fallocate, has_syncfs;
    bool has_full_fsync; /* and then no other sync reaches the drive: macOS */
};

struct wp_os {
    struct wp_traits traits;
    WP_OS_CALLS(WP_OS_MEMBER)
};

/* Fills OS with this platform's calls, through the three parts below. */
void wp_os_native(struct wp_os *os);
void wp_os_add_files(struct wp_os *os);
void wp_os_add_durability(struct wp_os *os);
void wp_os_add_evidence(struct wp_os *os);

/* A table that asks ADMIT before each call, and returns its answer instead if that is not 0. */
typedef int wp_admit_fn(void *data, enum wp_call call);
struct wp_gate {
    struct wp_os os;
    const struct wp_os *inner;
    wp_admit_fn *admit;
    void *data;
};
void wp_gate_init(struct wp_gate *gate, const struct wp_os *inner, wp_admit_fn *admit, void *data);

/* Words for a negative errno value, the same in every locale. */
const char *wp_error_text(int error);
/* Does ERROR mean "not here", as opposed to "not now"? */
bool wp_error_is_refusal(int error);

/* Transfers that finish despite signals and short counts. */
int wp_write_all(const struct wp_os *os, int fd, const void *from, size_t size, uint64_t at);
ssize_t wp_read_all(const struct wp_os *os, int fd, void *to, size_t size, uint64_t at);
/* Reads a file of at most SIZE - 1 bytes as a string, without its last newline. */
int wp_read_text(const struct wp_os *os, const char *path, char *to, size_t size);
/* Closes *FD if it is open, and marks it closed. */
void wp_close(const struct wp_os *os, int *fd);
/* Zeroed memory that suits O_DIRECT, or NULL. */
void *wp_aligned(size_t size);

/* For the table's parts: RESULT, or -errno if it is negative. */
int wp_os_result(long result);

#endif
