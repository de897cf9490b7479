/* The functions of libc that the methods call. The linker takes these in their place. */
#undef _FORTIFY_SOURCE /* which would define some of them itself */
#include "bench.h"

#include <dirent.h>
#include <dlfcn.h>
#include <sys/file.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <time.h>

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

static bool fails_with(int error)
{
    if (error != 0)
        errno = error;
    return error != 0;
}

static bool fails(enum call call)
{
    void (*act)(void) = bench.act;

    if (!bench.is_watching)
        return false;
    bench.calls++;
    bench.counts[call]++;
    if (act != NULL && (call == bench.cue || bench.calls == bench.cue_number)) {
        int before = errno;

        bench.act = NULL;
        bench.is_watching = false;
        act();
        bench.is_watching = true;
        errno = before;
    }
    if (bench.calls != bench.target)
        return fails_with(bench.refusals[call]);
    bench.struck = call;
    return fails_with(bench.error);
}

/* Calls that either fail or go to libc. */

int faccessat(int dir, const char *name, int mode, int flags)
{
    return fails(ACCESS) ? -1 : REAL(faccessat)(dir, name, mode, flags);
}

int flock(int fd, int operation)
{
    return fails(LOCK) ? -1 : REAL(flock)(fd, operation);
}

int ftruncate(int fd, off_t size)
{
    return fails(SET_SIZE) ? -1 : REAL(ftruncate)(fd, size);
}

int linkat(int from_dir, const char *from, int to_dir, const char *to, int flags)
{
    return fails(LINK) ? -1 : REAL(linkat)(from_dir, from, to_dir, to, flags);
}

int renameat(int from_dir, const char *from, int to_dir, const char *to)
{
    return fails(RENAME) ? -1 : REAL(renameat)(from_dir, from, to_dir, to);
}

int unlinkat(int dir, const char *name, int flags)
{
    return fails(REMOVE) ? -1 : REAL(unlinkat)(dir, name, flags);
}

ssize_t pwrite(int fd, const void *from, size_t size, off_t at)
{
    return fails(WRITE) ? -1 : REAL(pwrite)(fd, from, size, at);
}

struct dirent *readdir(DIR *stream)
{
    return fails(READ_ENTRY) ? NULL : REAL(readdir)(stream);
}

DIR *fdopendir(int dir)
{
    if (bench.is_watching && bench.on_list != NULL)
        bench.on_list(dir);
    return fails(LIST) ? NULL : REAL(fdopendir)(dir);
}

/* As in Linux, the descriptor is gone even if this fails. */
int close(int fd)
{
    int result = REAL(close)(fd);

    return fails(CLOSE) ? -1 : result;
}

int openat(int dir, const char *name, int flags, ...)
{
    va_list arguments;
    unsigned mode;

    va_start(arguments, flags);
    mode = (flags & O_CREAT) != 0 ? va_arg(arguments, unsigned) : 0;
    va_end(arguments);
    return fails(OPEN) ? -1 : REAL(openat)(dir, name, flags, mode);
}

int fcntl(int fd, int command, ...)
{
    va_list arguments;
    void *argument;

    va_start(arguments, command);
    argument = va_arg(arguments, void *);
    va_end(arguments);
    if (fails(FCNTL))
        return -1;
    return REAL(fcntl)(fd, command, argument) | (command == F_GETFL ? bench.added_flags : 0);
}

/* Calls that are answered here. */

static int answer_stat(int result, struct stat *status)
{
    if (result < 0 || !bench.is_watching)
        return result;
    status->st_blocks =
        bench.reserves_nothing ? 0 : (WP_MAX(status->st_size, bench.reserved_to) + 511) / 512;
    if (bench.on_stat != NULL)
        bench.on_stat(status);
    return 0;
}

int fstat(int fd, struct stat *status)
{
    return fails(STAT) ? -1 : answer_stat(REAL(fstat)(fd, status), status);
}

int fstatat(int dir, const char *name, struct stat *status, int flags)
{
    return fails(STAT) ? -1 : answer_stat(REAL(fstatat)(dir, name, status, flags), status);
}

static int answer_sync(enum call call, int fd)
{
    struct stat status;

    if (fails(call) || REAL(fstat)(fd, &status) < 0)
        return -1;
    return bench.on_sync != NULL && fails_with(bench.on_sync(&status)) ? -1 : 0;
}

int fsync(int fd)
{
    return answer_sync(FSYNC, fd);
}

int fdatasync(int fd)
{
    return answer_sync(FDATASYNC, fd);
}

int sync_file_range(int fd, off64_t at, off64_t size, unsigned flags)
{
    (void)fd, (void)at, (void)size, (void)flags;
    return fails(HINT) ? -1 : 0;
}

int fallocate(int fd, int mode, off_t at, off_t size)
{
    struct stat status;

    if (fails(mode == FALLOC_FL_KEEP_SIZE ? ALLOCATE_AHEAD : ALLOCATE) ||
        REAL(fstat)(fd, &status) < 0)
        return -1;
    bench.reserved_to = at + size;
    if (mode == FALLOC_FL_KEEP_SIZE)
        return 0;
    return REAL(ftruncate)(fd, WP_MAX(status.st_size, at + size));
}

int nanosleep(const struct timespec *time, struct timespec *left)
{
    (void)time, (void)left;
    return fails(PAUSE) ? -1 : 0;
}

int fstatfs(int fd, struct statfs *status)
{
    (void)fd;
    *status = (struct statfs){.f_type = bench.filesystem};
    return fails(STATFS) ? -1 : 0;
}

int uname(struct utsname *system)
{
    if (!bench.is_watching)
        return REAL(uname)(system);
    WP_SET(system->release, "%s", bench.kernel);
    return fails(UNAME) ? -1 : 0;
}

ssize_t readlink(const char *path, char *to, size_t size)
{
    if (!bench.is_watching || !wp_starts_with(path, "/sys/dev/block/"))
        return REAL(readlink)(path, to, size);
    return snprintf(to, size, "../../devices/block/sda/sda1");
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    unsigned mode;

    va_start(arguments, flags);
    mode = (flags & O_CREAT) != 0 ? va_arg(arguments, unsigned) : 0;
    va_end(arguments);
    if (wp_is_same(path, "/sys/fs/ext4/sda1/journal_task"))
        path = bench.journal_task != NULL ? bench.journal_task : "absent";
    return REAL(open)(path, flags, mode);
}

/* RENAME_NOREPLACE, which not every filesystem has. */
static int rename_new(va_list arguments)
{
    int from_dir = va_arg(arguments, int);
    const char *from = va_arg(arguments, const char *);
    int to_dir = va_arg(arguments, int);
    const char *to = va_arg(arguments, const char *);
    bool replaces = va_arg(arguments, int) == 0;
    struct stat status;

    if (fails(RENAME_NEW))
        return -1;
    if (!replaces && REAL(fstatat)(to_dir, to, &status, AT_SYMLINK_NOFOLLOW) == 0)
        return -fails_with(EEXIST);
    return REAL(renameat)(from_dir, from, to_dir, to);
}

/* pwritev2, with or without RWF_APPEND. */
static int append(va_list arguments)
{
    int fd = va_arg(arguments, int);
    const struct iovec *part = va_arg(arguments, const struct iovec *);
    long parts = va_arg(arguments, long);
    off_t at = va_arg(arguments, long);
    struct stat status;

    (void)va_arg(arguments, long);
    if (fails(APPEND) || REAL(fstat)(fd, &status) < 0)
        return -1;
    return (int)pwritev(fd, part, (int)parts, va_arg(arguments, int) == 0x10 ? status.st_size : at);
}

/* statx, by the offsets of Linux's structure. Only a forced one counts as a call. */
static int describe(va_list arguments)
{
    int fd = va_arg(arguments, int);
    const char *name = va_arg(arguments, const char *);
    bool is_forced = (va_arg(arguments, int) & 0x2000) != 0;
    bool wants_alignment = (va_arg(arguments, unsigned) & 0x2000) != 0;
    char *answer = va_arg(arguments, char *);
    struct stat status;

    if ((is_forced && fails(REFRESH)) || REAL(fstatat)(fd, name, &status, AT_EMPTY_PATH) < 0)
        return -1;
    memcpy(answer + 0x28, &status.st_size, sizeof status.st_size);
    if (wants_alignment) {
        memcpy(answer + 0x98, &bench.memory_alignment, sizeof bench.memory_alignment);
        memcpy(answer + 0x9c, &bench.direct_alignment, sizeof bench.direct_alignment);
    }
    return 0;
}

long syscall(long number, ...)
{
    va_list arguments;
    int result;

    va_start(arguments, number);
    if (number == SYS_renameat2)
        result = rename_new(arguments);
    else if (number == SYS_statx)
        result = describe(arguments);
    else if (number == SYS_pwritev2)
        result = append(arguments);
    else if (number == SYS_syncfs)
        result = -fails(SYNCFS);
    else
        result = -fails_with(ENOSYS);
    va_end(arguments);
    return result;
}
