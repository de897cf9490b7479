/* What differs between systems. Only Linux lets us watch a sync at work; elsewhere those calls fail
 * with ENOSYS, and no sync is real. The code for other systems is untested. */
#ifndef WP_SYSTEM_H
#define WP_SYSTEM_H

#include "base.h"

#ifdef __linux__
#include <mntent.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#define WP_HAS_LINUX true
#define WP_ON_LINUX(call) wp_result((long)(call))
#else
#include <sys/param.h>
#include <sys/mount.h>
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#define WP_HAS_LINUX false
#define WP_ON_LINUX(call) (-ENOSYS)
#endif

#if defined(__APPLE__) || defined(__OpenBSD__)
#define WP_HAS_POSIX_FALLOCATE false
#define posix_fallocate(fd, at, size) ENOSYS
#define posix_fadvise(fd, at, size, advice) ENOSYS
#else
#define WP_HAS_POSIX_FALLOCATE true
#endif

/* macOS flushes the drive only for F_FULLFSYNC, and has no fdatasync. */
#ifdef F_FULLFSYNC
#define WP_FULL_SYNC WP_FSYNC_WRITETHROUGH
#define wp_full_fsync(fd) wp_result(fcntl(fd, F_FULLFSYNC))
#define fdatasync fsync
#else
#define WP_FULL_SYNC WP_FSYNC
#define wp_full_fsync(fd) (-ENOSYS)
#endif
#ifndef FDISKSYNC /* NetBSD's */
#define FDISKSYNC 0
#endif
#ifndef O_DSYNC
#define O_DSYNC 0
#endif
#ifndef O_DIRECT
#define O_DIRECT 0
#endif
#define WP_ALWAYS true
#define WP_HAS_F_FULLFSYNC ((int)WP_FULL_SYNC != (int)WP_FSYNC)
#define WP_HAS_FDATASYNC (!WP_HAS_F_FULLFSYNC)
#define WP_HAS_O_DSYNC (O_DSYNC != 0)
#define WP_HAS_O_DIRECT (O_DIRECT != 0)

/* Turns the -1 of a failed call into the negative errno value. */
int wp_result(long result);
int64_t wp_clock(void);
void wp_pause(int64_t time);
/* Closes *FD if it is open, and marks it closed. */
void wp_close(int *fd);
/* Reads the file HEAD NAME TAIL into TO, without its last newline. It is empty if that fails. */
char *wp_read_text(char *to, size_t size, const char *head, const char *name, const char *tail);
#define WP_TEXT(head, name, tail)                                                                  \
    wp_read_text((char[WP_NAME_MAX]){0}, WP_NAME_MAX, head, name, tail)
#define WP_ATTRIBUTE(disk, tail) WP_TEXT("/sys/block/", disk, tail)
/* Puts in TO, of WP_LINE_MAX bytes, the first path that matches the pattern HEAD NAME TAIL. */
bool wp_find_path(char *to, const char *head, const char *name, const char *tail);
#define wp_exists(head, name, tail) wp_find_path((char[WP_LINE_MAX]){0}, head, name, tail)

/* Both stay 0 where the kernel does not count them. */
struct wp_usage {
    uint64_t charged; /* bytes of page cache that this thread has turned from clean to dirty */
    uint64_t waits;   /* how often it has gone to sleep */
};
struct wp_usage wp_thread_usage(void);
/* Returns 1 if a page in that range is yet to reach the disk. A SIZE of 0 means to the end. */
int wp_is_dirty(int fd, uint64_t at, uint64_t size);
/* Returns 1 if the first SIZE bytes all have a place on the disk. */
int wp_is_mapped(int fd, uint64_t size);
/* Those of chattr, or 0. */
int wp_file_flags(int fd);
/* Writes the dirty pages and waits for that, but syncs no metadata and flushes no disk. */
int wp_write_back(int fd);
/* Only starts that, where the system has a way. */
int wp_start_writing(int fd);
#ifndef SYS_syncfs
#define SYS_syncfs (-1)
#endif
#define WP_SYNCFS_OF(fd) WP_ON_LINUX(syscall(SYS_syncfs, fd))
#define wp_drop_cache(fd) ((void)posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED))

#endif
