/* The sync and allocation calls. Only the Linux branches have been run; the others are untested. */
#include "os.h"

#include <unistd.h>

#ifdef __linux__
/* FALLOC_FL_WRITE_ZEROES, from Linux 6.17; the kernel may be newer than its headers. */
#define WP_FALLOC_WRITE_ZEROES 0x80
#endif

#if !defined(__APPLE__) && !defined(__OpenBSD__)
#define WP_HAS_POSIX_FALLOCATE 1
#endif

static int native_sync_all(WP_OS, int fd)
{
    (void)os;
    return wp_os_result(fsync(fd));
}

#ifndef __APPLE__
static int native_sync_data(WP_OS, int fd)
{
    (void)os;
    return wp_os_result(fdatasync(fd));
}
#endif

#ifdef F_FULLFSYNC
static int native_sync_through(WP_OS, int fd)
{
    (void)os;
    return wp_os_result(fcntl(fd, F_FULLFSYNC));
}
#endif

#ifdef WP_HAS_POSIX_FALLOCATE
/* These two return the error number and leave errno alone. */
static int native_allocate_libc(WP_OS, int fd, uint64_t at, uint64_t size)
{
    int error = posix_fallocate(fd, (off_t)at, (off_t)size);

    (void)os;
    return error < 0 ? wp_os_result(error) : -error;
}

static int native_drop_cache(WP_OS, int fd)
{
    (void)os;
    return -posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}
#endif

#ifdef __linux__
static int native_sync_volume(WP_OS, int fd)
{
    (void)os;
#if !defined(__GLIBC__) || __GLIBC__ > 2 || __GLIBC_MINOR__ >= 14
    return wp_os_result(syncfs(fd));
#else
    (void)fd;
    return -ENOSYS;
#endif
}

static int native_start_writeback(WP_OS, int fd)
{
    (void)os;
    return wp_os_result(sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE));
}

static int native_allocate_raw(WP_OS, int fd, uint64_t at, uint64_t size)
{
    (void)os;
    return wp_os_result(fallocate(fd, 0, (off_t)at, (off_t)size));
}

static int native_allocate_zeroes(WP_OS, int fd, uint64_t at, uint64_t size)
{
    (void)os;
    return wp_os_result(fallocate(fd, WP_FALLOC_WRITE_ZEROES, (off_t)at, (off_t)size));
}
#endif

/* Reserves up to SIZE bytes past the end of the file, and leaves its size alone. */
static int native_allocate_some(WP_OS, int fd, uint64_t size, uint64_t *got)
{
#ifdef F_PREALLOCATE
    fstore_t request = {F_ALLOCATEALL, F_PEOFPOSMODE, 0, (off_t)size, 0};
    int result = wp_os_result(fcntl(fd, F_PREALLOCATE, &request));

    (void)os;
    *got = (uint64_t)request.fst_bytesalloc;
    return result;
#else
    (void)os, (void)fd, (void)size;
    *got = 0;
    return -ENOSYS;
#endif
}

static int absent_fd_call(WP_OS, int fd)
{
    (void)os, (void)fd;
    return -ENOSYS;
}

static int absent_range_call(WP_OS, int fd, uint64_t at, uint64_t size)
{
    (void)os, (void)fd, (void)at, (void)size;
    return -ENOSYS;
}

static void add_open_flags(struct wp_traits *traits)
{
    traits->o_sync = O_SYNC;
#ifdef O_DSYNC
    traits->o_dsync = O_DSYNC;
#endif
#ifdef O_DIRECT
    traits->o_direct = O_DIRECT;
#endif
}

void wp_os_add_durability(struct wp_os *os)
{
    add_open_flags(&os->traits);
    os->sync_data = os->sync_through = os->sync_volume = absent_fd_call;
    os->start_writeback = os->drop_cache = absent_fd_call;
    os->allocate_libc = os->allocate_raw = os->allocate_zeroes = absent_range_call;
    os->sync_all = native_sync_all;
    os->allocate_some = native_allocate_some;
#ifndef __APPLE__
    os->traits.has_fdatasync = true;
    os->sync_data = native_sync_data;
#endif
#ifdef F_FULLFSYNC
    os->traits.has_full_fsync = true;
    os->sync_through = native_sync_through;
#endif
#ifdef WP_HAS_POSIX_FALLOCATE
    os->traits.has_posix_fallocate = true;
    os->allocate_libc = native_allocate_libc;
    os->drop_cache = native_drop_cache;
#endif
#ifdef __linux__
    os->traits.has_fallocate = os->traits.has_syncfs = true;
    os->sync_volume = native_sync_volume;
    os->start_writeback = native_start_writeback;
    os->allocate_raw = native_allocate_raw;
    os->allocate_zeroes = native_allocate_zeroes;
#endif
}
