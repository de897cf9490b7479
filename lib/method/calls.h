/* System calls as the methods make them. Each returns a negative errno value on failure, and is
 * made again if a signal interrupts it. No sync is among them: those are never retried. */
#ifndef WP_CALLS_H
#define WP_CALLS_H

#include "../../probes/system.h"

/* The descriptor is closed on exec. */
int wp_open_at(int dir, const char *name, int flags, unsigned mode);
/* Closes FD if it is open. Returns RESULT, unless only the closing failed, as it can on NFS. */
int wp_close_after(int fd, int result);
/* What we use of Linux's structure, which musl and old sysroots lack. It stays 0 on a failure. */
struct wp_statx {
    uint32_t mask, skipped[9];
    uint64_t size;
    uint32_t more_skipped[26], memory_alignment, direct_alignment, rest[24];
};
enum { WP_STATX_SIZE = 0x200, WP_STATX_BASICS = 0x7ff, WP_STATX_ALIGNMENT = 0x2000 };
struct wp_statx wp_statx(int fd, int flags, unsigned wanted);
/* Of the open file DIR itself if NAME is NULL, with nothing taken from a network client's cache. */
int wp_stat_at(int dir, const char *name, int flags, struct stat *status);
int wp_remove_at(int dir, const char *name);
int wp_set_size(int fd, uint64_t size);
/* Locks the open file until it is closed; -EAGAIN if another open file holds the lock. */
int wp_try_lock(int fd);
/* Writes all of SIZE bytes, at the file's own offset if AT is this. */
#define WP_AT_OFFSET UINT64_MAX
int wp_write_all(int fd, const void *from, size_t size, uint64_t at);

/* Sets RESULT to that of CALL. One that is interrupted a thousand times in a row will never get
 * through. */
#define WP_REPEAT(result, call)                                                                    \
    do {                                                                                           \
        for (int tries = 0; ((result) = (call)) == -EINTR && tries < 1000; tries++)                \
            continue;                                                                              \
    } while (0)
/* The same for a CALL that fails as libc does. */
#define WP_RETRY(result, call) WP_REPEAT(result, wp_result(call))

#endif
