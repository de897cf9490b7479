/* The calls that every system has, or that its headers announce. */
#include "os.h"
#include "../util/text.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#elif defined(__APPLE__) && defined(__MACH__)
#define st_ctim st_ctimespec
#endif
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

static int fail_with(int error)
{
    errno = error;
    return -1;
}

static int list_directory(int dir, wp_entry_fn *each, void *data)
{
    int fd = openat(dir, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = fd < 0 ? NULL : fdopendir(fd);
    int result = stream == NULL ? wp_os_result(-1) : 0;

    while (result == 0 && stream != NULL) {
        const struct dirent *entry;

        errno = 0;
        entry = readdir(stream);
        if (entry == NULL) {
            result = -errno;
            break;
        }
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            result = each(data, entry->d_name);
    }
    if (stream != NULL)
        closedir(stream);
    else if (fd >= 0)
        close(fd);
    return result < 0 ? fail_with(-result) : result;
}

/* Of FD itself if NAME is NULL. */
static int describe_file(int fd, const char *name, int flags, struct wp_stat *out)
{
    struct stat in;
    dev_t device;

    if ((name == NULL ? fstat(fd, &in) : fstatat(fd, name, &in, flags)) < 0)
        return -1;
    device = S_ISBLK(in.st_mode) ? in.st_rdev : in.st_dev;
    out->kind = S_ISREG(in.st_mode)   ? WP_FILE_REGULAR
                : S_ISDIR(in.st_mode) ? WP_FILE_DIRECTORY
                : S_ISBLK(in.st_mode) ? WP_FILE_BLOCK_DEVICE
                                      : WP_FILE_OTHER;
    out->major = (unsigned)major(device);
    out->minor = (unsigned)minor(device);
    out->inode = (uint64_t)in.st_ino;
    out->size = (uint64_t)in.st_size;
    out->allocated = (uint64_t)in.st_blocks * 512;
    out->changed = (uint64_t)in.st_ctim.tv_sec * WP_SECOND + (uint64_t)in.st_ctim.tv_nsec;
    return 0;
}

static int check_foreign(int dir, const char *name)
{
    struct stat status;

    if (fstatat(dir, name, &status, 0) < 0)
        return -1;
    return status.st_uid != geteuid() &&
           faccessat(dir, name, S_ISDIR(status.st_mode) ? X_OK : W_OK, AT_EACCESS) < 0 &&
           (errno == EACCES || errno == EROFS);
}

static int resolve_path(const char *path, char *out)
{
    char *resolved = realpath(path, NULL);
    int error = resolved == NULL                              ? errno
                : wp_format(out, WP_PATH_MAX, "%s", resolved) ? 0
                                                              : ENAMETOOLONG;

    free(resolved);
    return error != 0 ? fail_with(error) : 0;
}

static int describe_volume(int fd, struct wp_volume *out)
{
    struct statvfs status = {0};

    if (fstatvfs(fd, &status) < 0)
        return -1;
    *out = (struct wp_volume){.total = (uint64_t)status.f_blocks * status.f_frsize,
                              .avail = (uint64_t)status.f_bavail * status.f_frsize,
                              .block_size = status.f_bsize};
    wp_os_name_volume(fd, out);
    return 0;
}

static int read_size_limit(uint64_t *bytes)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    int result = getrlimit(RLIMIT_FSIZE, &limit);

    *bytes = limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX : (uint64_t)limit.rlim_cur;
    return result;
}

static int read_identity(struct wp_identity *out)
{
    struct utsname name = {.sysname = ""};

    if (uname(&name) < 0)
        return -1;
    WP_SET(out->kernel, "%s %s", name.sysname, name.release);
    WP_SET(out->machine, "%s", name.machine);
    WP_SET(out->libc, "%s", name.sysname);
#if defined(__BIONIC__)
    WP_SET(out->libc, "bionic");
#elif defined(__DEFINED_size_t) /* musl has no macro of its own, but only it has this guard */
    WP_SET(out->libc, "musl");
#endif
    WP_SET(out->libc_built, "%s", out->libc);
#ifdef __GLIBC__
    WP_SET(out->libc, "glibc %s", gnu_get_libc_version());
    WP_SET(out->libc_built, "glibc %d.%d", __GLIBC__, __GLIBC_MINOR__);
#endif
    return 0;
}

static long read_clock(int64_t *time)
{
    struct timespec now = {0, 0};
#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 17
    /* These keep clock_gettime in librt, and the probe links with libc alone. */
    long result = syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
#else
    long result = clock_gettime(CLOCK_MONOTONIC, &now);
#endif

    *time = now.tv_sec * WP_SECOND + now.tv_nsec;
    return result;
}

static int sleep_for(int64_t time)
{
    struct timespec span = {(time_t)(time / WP_SECOND), (long)(time % WP_SECOND)};

    while (nanosleep(&span, &span) < 0)
        if (errno != EINTR)
            return -1;
    return 0;
}

/* open gets a mode so that _FORTIFY_SOURCE does not pick another entry point. The lock is flock's,
 * since a POSIX lock would not tell two contexts of one process apart. */
/* clang-format off */
#define POSIX_CALLS(X) \
    X(open_path, (WP_OS, const char *path, int flags), open(path, flags | O_CLOEXEC, 0)) \
    X(open_at, (WP_OS, int dir, const char *name, int flags, unsigned mode), \
      openat(dir, name, flags | O_CLOEXEC, (mode_t)mode)) \
    X(close, (WP_OS, int fd), close(fd)) \
    X(make_dir_at, (WP_OS, int dir, const char *name), mkdirat(dir, name, 0700)) \
    X(remove_at, (WP_OS, int dir, const char *name, int flags), unlinkat(dir, name, flags)) \
    X(rename_at, (WP_OS, int dir, const char *from, const char *to), renameat(dir, from, dir, to)) \
    X(link_at, (WP_OS, int dir, const char *from, const char *to), linkat(dir, from, dir, to, 0)) \
    X(is_foreign, (WP_OS, int dir, const char *name), check_foreign(dir, name)) \
    X(try_lock, (WP_OS, int fd), flock(fd, LOCK_EX | LOCK_NB)) \
    X(list, (WP_OS, int dir, wp_entry_fn *each, void *data), list_directory(dir, each, data)) \
    X(stat_fd, (WP_OS, int fd, struct wp_stat *out), describe_file(fd, NULL, 0, out)) \
    X(stat_at, (WP_OS, int dir, const char *name, int flags, struct wp_stat *out), \
      describe_file(dir, name, flags, out)) \
    X(real_path, (WP_OS, const char *path, char *out), resolve_path(path, out)) \
    X(read_at, (WP_OS, int fd, void *to, size_t size, uint64_t at), \
      pread(fd, to, size, (off_t)at)) \
    X(write_at, (WP_OS, int fd, const void *from, size_t size, uint64_t at), \
      pwrite(fd, from, size, (off_t)at)) \
    X(write_next, (WP_OS, int fd, const void *from, size_t size), write(fd, from, size)) \
    X(set_size, (WP_OS, int fd, uint64_t size), ftruncate(fd, (off_t)size)) \
    X(status_flags, (WP_OS, int fd), fcntl(fd, F_GETFL)) \
    X(set_status_flags, (WP_OS, int fd, int flags), fcntl(fd, F_SETFL, flags)) \
    X(sync_all, (WP_OS, int fd), fsync(fd)) \
    X(volume, (WP_OS, int fd, struct wp_volume *out), describe_volume(fd, out)) \
    X(size_limit, (WP_OS, uint64_t *bytes), read_size_limit(bytes)) \
    X(identity, (WP_OS, struct wp_identity *out), read_identity(out)) \
    X(now, (WP_OS, int64_t *time), read_clock(time)) \
    X(pause, (WP_OS, int64_t time), sleep_for(time))
POSIX_CALLS(WP_OS_DEFINE)

#ifndef __APPLE__
WP_OS_DEFINE(sync_data, (WP_OS, int fd), fdatasync(fd))
#endif
#ifdef SEEK_DATA
WP_OS_DEFINE(has_data, (WP_OS, int fd), lseek(fd, 0, SEEK_DATA) >= 0 ? 1 : errno == ENXIO ? 0 : -1)
#endif
#if !defined(__APPLE__) && !defined(__OpenBSD__)
#define WP_ADVISORY_CALLS(X) \
    X(allocate_libc, (WP_OS, int fd, uint64_t at, uint64_t size), \
      as_errno(posix_fallocate(fd, (off_t)at, (off_t)size))) \
    X(drop_cache, (WP_OS, int fd), as_errno(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED)))
/* clang-format on */

/* Those two return the error number and leave errno alone. */
static int as_errno(int error)
{
    return error > 0 ? fail_with(error) : error;
}
WP_ADVISORY_CALLS(WP_OS_DEFINE)
#endif

static int absent(WP_OS, ...)
{
    (void)os;
    return -ENOSYS;
}
#define WP_ABSENT(name, parameters, arguments)                                                     \
    static int absent_##name parameters                                                            \
    {                                                                                              \
        return absent arguments;                                                                   \
    }
WP_OS_CALLS(WP_ABSENT)

void wp_os_native(struct wp_os *os)
{
#define WP_ABSENT_MEMBER(name, parameters, arguments) absent_##name,
    *os = (struct wp_os){{.has[WP_HAS_FSYNC] = true, .flags[WP_O_SYNC] = O_SYNC},
                         &wp_portable_storage,
                         WP_OS_CALLS(WP_ABSENT_MEMBER)};
    POSIX_CALLS(WP_OS_INSTALL)
#ifdef O_DSYNC
    os->platform.has[WP_HAS_DSYNC_FLAG] = true;
    os->platform.flags[WP_O_DSYNC] = O_DSYNC;
#endif
#ifdef O_DIRECT
    os->platform.has[WP_HAS_DIRECT_FLAG] = true;
    os->platform.flags[WP_O_DIRECT] = O_DIRECT;
#endif
#ifndef __APPLE__
    os->platform.has[WP_HAS_FDATASYNC] = true;
    os->sync_data = native_sync_data;
#endif
#ifdef SEEK_DATA
    os->has_data = native_has_data;
#endif
#ifdef WP_ADVISORY_CALLS
    os->platform.has[WP_HAS_POSIX_FALLOCATE] = true;
    WP_ADVISORY_CALLS(WP_OS_INSTALL)
#endif
    wp_os_add_system(os);
}
