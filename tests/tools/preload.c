/* A library for LD_PRELOAD that bends syncs, preallocation and the clock.
 *
 *   PRELOAD_SYNC    a row of sync_modes; it applies to the calls and to the open flags alike
 *   PRELOAD_ONLY    fsync, fdatasync or open: PRELOAD_SYNC applies to that call alone
 *   PRELOAD_IF_DIRECT  if set, it applies to an open flag only beside O_DIRECT
 *   PRELOAD_COUNTERS  a disk's stat file is "old", as before Linux 5.5; or it "fails" to be read
 *                   once after each pwrite to a file in memory
 *   PRELOAD_DIRECTORY  "refuse" or "ignore": what fsync does with a directory
 *   PRELOAD_ALLOC   a row of alloc_modes
 *   PRELOAD_CLOCK   frozen, or a step in microseconds
 *   PRELOAD_DELAY   microseconds added to each honest fsync and fdatasync
 *   PRELOAD_SLEEP   microseconds added to each honest sync, asleep
 *   PRELOAD_SPIN    the same, on the processor
 *   PRELOAD_FLAGS   if set, those two apply to each write through O_DSYNC or O_SYNC too; if it
 *                   is "buffered", not to a direct one
 *   PRELOAD_SLOWER  percent added to the time of each honest fdatasync
 *   PRELOAD_FSYNC_IS_DATASYNC  if set, fsync costs what an unbent fdatasync does
 *   PRELOAD_STUCK_POSITION     if set, a direct, synced write leaves the file position alone
 *   PRELOAD_CACHED_DIRECT      if set, a direct pwrite goes through the page cache
 */
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE 1
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
enum { MOST_FDS = 1024 };

/* The sync flags that open was asked for and kept from the kernel. */
static int withheld[MOST_FDS];

static bool has_written_to_memory;

static long setting(const char *name)
{
    const char *value = getenv(name);

    return value != NULL ? strtol(value, NULL, 10) : 0;
}

static bool mode_is(const char *variable, const char *name)
{
    const char *value = getenv(variable);

    return value != NULL && strcmp(value, name) == 0;
}

static int64_t true_time(void)
{
    struct timespec now;

    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
}

static int honest(int fd)
{
    return (int)syscall(SYS_fdatasync, fd);
}

static int nothing(int fd)
{
    (void)fd;
    return 0;
}

static int sleepy(int fd)
{
    usleep(2000);
    return nothing(fd);
}

static int write_and_wait(int fd)
{
    return sync_file_range(
        fd, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER);
}

static int write_and_sleep(int fd)
{
    return write_and_wait(fd) | sleepy(fd);
}

static int start_writing(int fd)
{
    return sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

static int advise(int fd)
{
    return posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}

static int map_async(int fd)
{
    void *map = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0);

    return map == MAP_FAILED ? 0 : msync(map, 4096, MS_ASYNC) | munmap(map, 4096);
}

static int alternate(int fd)
{
    static unsigned calls;

    return calls++ % 2 == 0 ? honest(fd) : 0;
}

static int one_in_five(int fd)
{
    static unsigned calls;

    return ++calls % 5 == 0 ? write_and_wait(fd) : honest(fd);
}

/* A nameless file in the directory of FD. The first call makes it. */
static int decoy_beside(int fd)
{
    static int decoy = -1;
    char link[64];
    char path[4096] = "";

    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (decoy < 0 && readlink(link, path, sizeof path - 1) > 0) {
        *strrchr(path, '/') = '\0';
        decoy = (int)syscall(SYS_openat, AT_FDCWD, path, O_TMPFILE | O_RDWR, 0600);
    }
    return decoy;
}

/* Makes the disk write and flush, but for a neighbouring file. */
static int other_file(int fd)
{
    int decoy = decoy_beside(fd);

    return syscall(SYS_pwrite64, decoy, "decoy", 5, 0) < 0 ? -1 : honest(decoy);
}

/* Writes and flushes the data, but commits no journal: syncing a clean file only flushes the disk.
 */
static int data_only(int fd)
{
    return write_and_wait(fd) | honest(decoy_beside(fd));
}

/* Honest, unless the file has grown inside the blocks that it had. */
static int forget_size(int fd)
{
    static struct stat before;
    struct stat now;
    bool only_size_grew;

    if (fstat(fd, &now) < 0)
        return -1;
    only_size_grew = now.st_ino == before.st_ino && now.st_size > before.st_size &&
                     (now.st_size - 1) / now.st_blksize == (before.st_size - 1) / now.st_blksize;
    before = now;
    return only_size_grew ? data_only(fd) : honest(decoy_beside(fd)) | honest(fd);
}

/* Honest only if the file has grown, so a preallocated log is never flushed. */
static int only_growth(int fd)
{
    static struct stat before[MOST_FDS];
    struct stat now;
    bool is_overwrite;

    if (fd >= MOST_FDS || fstat(fd, &now) < 0)
        return -1;
    is_overwrite = now.st_ino == before[fd].st_ino && now.st_size == before[fd].st_size &&
                   now.st_blocks == before[fd].st_blocks;
    before[fd] = now;
    return is_overwrite ? write_and_wait(fd) : honest(fd);
}

/* Honest in the small files of a check, but not in the segments that are timed. */
static int only_small(int fd)
{
    struct stat status;

    if (fstat(fd, &status) < 0)
        return -1;
    return status.st_blocks * 512 >= 1048576 ? write_and_wait(fd) : honest(fd);
}

static int failing(int fd)
{
    (void)fd;
    errno = EIO;
    return -1;
}

static int first_page(int fd)
{
    return sync_file_range(fd, 0, 4096, SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER) |
           other_file(fd);
}

static void *sync_later(void *data)
{
    int fd = *(int *)data;

    free(data);
    usleep(500);
    honest(fd);
    close(fd);
    return NULL;
}

static int in_background(int fd)
{
    int *copy = malloc(sizeof *copy);
    pthread_t thread;

    if (copy == NULL)
        return -1;
    *copy = dup(fd);
    return pthread_create(&thread, NULL, sync_later, copy) || pthread_detach(thread);
}

static int twice(int fd)
{
    int result = honest(fd);

    return result < 0 ? result : honest(fd);
}

static const struct sync_mode {
    const char *name;
    int (*sync)(int fd);
    int flags; /* given to the kernel in place of O_DSYNC and O_SYNC */
} sync_modes[] = {
    {"stub", nothing, 0},
    {"sly", nothing, 0}, /* and, as all below, refuses a pipe and lies in F_GETFL */
    {"sleepy", sleepy, 0},
    {"write_and_wait", write_and_wait, 0},
    {"write_and_sleep", write_and_sleep, 0},
    {"start_writing", start_writing, 0},
    {"advise", advise, 0},
    {"map_async", map_async, 0},
    {"alternate", alternate, 0},
    {"one_in_five", one_in_five, 0},
    {"other_file", other_file, 0},
    {"first_page", first_page, 0},
    {"background", in_background, 0},
    {"data_only", data_only, 0},
    {"forget_size", forget_size, 0},
    {"only_growth", only_growth, 0},
    {"only_small", only_small, 0},
    {"failing", failing, 0},
    {"direct", nothing, O_DIRECT},
    {"swallow", honest, 0}, /* pwrite stores other bytes than it was given */
    /* Honest ones. */
    {"by_hand", honest, 0},
    {"twice", twice, 0},
};

/* CALL is fsync, fdatasync, open or direct_open. NULL if that is left alone. */
static const struct sync_mode *sync_mode(const char *call)
{
    if (getenv("PRELOAD_ONLY") != NULL && !mode_is("PRELOAD_ONLY", call))
        return NULL;
    for (size_t i = 0; i < COUNT(sync_modes); i++)
        if (mode_is("PRELOAD_SYNC", sync_modes[i].name))
            return &sync_modes[i];
    if (getenv("PRELOAD_SYNC") != NULL)
        abort();
    return NULL;
}

/* By default a sleep may last 50 microseconds longer than was asked. */
static void add_exact_delay(void)
{
    long spin = setting("PRELOAD_SPIN");

    for (int64_t start = spin > 0 ? true_time() : 0; spin > 0 && true_time() < start + spin;)
        ;
    if (setting("PRELOAD_SLEEP") > 0 && prctl(PR_SET_TIMERSLACK, 1) == 0)
        usleep((useconds_t)setting("PRELOAD_SLEEP"));
}

static int bent_sync(int fd, const struct sync_mode *mode, long call, long slower_percent)
{
    int64_t start = true_time();
    struct stat status;
    int result;

    if (mode != NULL &&
        (mode == sync_modes || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))))
        return mode->sync(fd);
    result = (int)syscall(call, fd);
    if (result == 0)
        add_exact_delay();
    if (result == 0 && setting("PRELOAD_DELAY") + slower_percent > 0)
        usleep(
            (useconds_t)(setting("PRELOAD_DELAY") + (true_time() - start) * slower_percent / 100));
    return result;
}

int fsync(int fd)
{
    struct stat status;

    if (getenv("PRELOAD_DIRECTORY") != NULL && fstat(fd, &status) == 0 && S_ISDIR(status.st_mode)) {
        errno = EINVAL;
        return mode_is("PRELOAD_DIRECTORY", "refuse") ? -1 : 0;
    }
    return bent_sync(fd, sync_mode("fsync"),
                     getenv("PRELOAD_FSYNC_IS_DATASYNC") != NULL ? SYS_fdatasync : SYS_fsync, 0);
}

int fdatasync(int fd)
{
    return bent_sync(fd, sync_mode("fdatasync"), SYS_fdatasync, setting("PRELOAD_SLOWER"));
}

static int bent_open(int dir, const char *path, int flags, va_list rest)
{
    const struct sync_mode *mode = sync_mode("open");
    bool is_spared = getenv("PRELOAD_IF_DIRECT") != NULL && (flags & O_DIRECT) == 0;
    int sync_flags = mode != NULL && !is_spared ? flags & O_SYNC : 0;
    int permissions = (flags & (O_CREAT | O_TMPFILE)) != 0 ? va_arg(rest, int) : 0;
    int fd = (int)syscall(SYS_openat, dir, path,
                          sync_flags != 0 ? (flags & ~O_SYNC) | mode->flags : flags, permissions);

    if (fd >= 0 && fd < MOST_FDS)
        withheld[fd] = sync_flags;
    return fd;
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    int fd;

    va_start(rest, flags);
    fd = bent_open(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return fd;
}

int openat(int dir, const char *path, int flags, ...)
{
    va_list rest;
    int fd;

    va_start(rest, flags);
    fd = bent_open(dir, path, flags, rest);
    va_end(rest);
    return fd;
}

static int withheld_from(int fd)
{
    return fd >= 0 && fd < MOST_FDS ? withheld[fd] : 0;
}

int fcntl(int fd, int command, ...)
{
    va_list rest;
    int result;

    va_start(rest, command);
    result = (int)syscall(SYS_fcntl, fd, command, va_arg(rest, void *));
    va_end(rest);
    return command == F_GETFL && result >= 0 && sync_mode("open") != sync_modes
               ? result | withheld_from(fd)
               : result;
}

static bool is_in_memory(int fd)
{
    struct statfs volume;

    return fstatfs(fd, &volume) == 0 && volume.f_type == TMPFS_MAGIC;
}

static bool is_delayed_by_flag(int fd)
{
    long flags = getenv("PRELOAD_FLAGS") != NULL ? syscall(SYS_fcntl, fd, F_GETFL) : 0;

    if (mode_is("PRELOAD_FLAGS", "buffered") && (flags & O_DIRECT) != 0)
        return false;
    return (flags & O_DSYNC) != 0;
}

/* As a filesystem that falls back: the data is copied, written out and dropped from the cache. */
static ssize_t write_at(int fd, const void *from, size_t size, off_t at)
{
    long flags = getenv("PRELOAD_CACHED_DIRECT") != NULL ? syscall(SYS_fcntl, fd, F_GETFL) : 0;
    ssize_t count;

    if (flags < 0 || (flags & O_DIRECT) == 0)
        return syscall(SYS_pwrite64, fd, from, size, at);
    syscall(SYS_fcntl, fd, F_SETFL, flags & ~O_DIRECT);
    count = syscall(SYS_pwrite64, fd, from, size, at);
    syscall(SYS_fcntl, fd, F_SETFL, flags);
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER);
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    return count;
}

ssize_t pwrite(int fd, const void *from, size_t size, off_t at)
{
    static const char other_bytes[65536];
    bool swallow = mode_is("PRELOAD_SYNC", "swallow") && size <= sizeof other_bytes;
    ssize_t count = write_at(fd, swallow ? other_bytes : from, size, at);

    if (mode_is("PRELOAD_COUNTERS", "fails") && is_in_memory(fd))
        has_written_to_memory = true;
    if (count > 0 && is_delayed_by_flag(fd))
        add_exact_delay();
    return count > 0 && withheld_from(fd) != 0 && sync_mode("open")->sync(fd) < 0 ? -1 : count;
}

static bool position_sticks(int fd)
{
    const long direct_and_synced = O_DIRECT | O_DSYNC;

    return getenv("PRELOAD_STUCK_POSITION") != NULL &&
           (syscall(SYS_fcntl, fd, F_GETFL) & direct_and_synced) == direct_and_synced;
}

ssize_t write(int fd, const void *from, size_t size)
{
    ssize_t count = syscall(SYS_write, fd, from, size);

    if (count > 0 && position_sticks(fd))
        lseek(fd, -count, SEEK_CUR);
    return count > 0 && withheld_from(fd) != 0 && sync_mode("open")->sync(fd) < 0 ? -1 : count;
}

static bool is_disk_stat(int fd)
{
    char link[64];
    char path[4096] = "";

    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) > 0 && fnmatch("/sys/*/stat", path, 0) == 0;
}

/* Ends the line before the counts of flushes. Returns its new length. */
static ssize_t drop_flush_counts(char *line, ssize_t length)
{
    enum { OLD_FIELDS = 15 };
    int fields = 0;

    for (ssize_t i = 1; i < length; i++) {
        fields += line[i] == ' ' && line[i - 1] != ' ';
        if (fields == OLD_FIELDS) {
            line[i] = '\n';
            memset(line + i + 1, 0, (size_t)(length - i - 1));
            return i + 1;
        }
    }
    return length;
}

static ssize_t bend_counters(int fd, char *text, ssize_t length)
{
    if (length <= 0 || getenv("PRELOAD_COUNTERS") == NULL || !is_disk_stat(fd))
        return length;
    if (mode_is("PRELOAD_COUNTERS", "old"))
        return drop_flush_counts(text, length);
    if (!has_written_to_memory)
        return length;
    has_written_to_memory = false;
    return failing(fd);
}

ssize_t pread(int fd, void *to, size_t size, off_t at)
{
    return bend_counters(fd, to, syscall(SYS_pread64, fd, to, size, at));
}

ssize_t read(int fd, void *to, size_t size)
{
    return bend_counters(fd, to, syscall(SYS_read, fd, to, size));
}

static int reserve(int fd, int mode, off_t at, off_t size)
{
    return (int)syscall(SYS_fallocate, fd, mode, at, size);
}

static int alloc_nothing(int fd, off_t end)
{
    (void)end;
    return nothing(fd);
}

static int alloc_half(int fd, off_t end)
{
    return reserve(fd, 0, 0, end / 2) | ftruncate(fd, end);
}

static int alloc_first_mebibyte(int fd, off_t end)
{
    return reserve(fd, 0, 0, end < 1048576 ? end : 1048576) | ftruncate(fd, end);
}

static int alloc_without_size(int fd, off_t end)
{
    return reserve(fd, FALLOC_FL_KEEP_SIZE, 0, end);
}

static int alloc_past_the_end(int fd, off_t end)
{
    return ftruncate(fd, end) | reserve(fd, FALLOC_FL_KEEP_SIZE, end, end);
}

static int alloc_last_byte(int fd, off_t end)
{
    return pwrite(fd, "", 1, end - 1) == 1 ? 0 : -1;
}

static int alloc_by_writing(int fd, off_t end)
{
    for (off_t at = 4096; at <= end; at += 4096)
        if (alloc_last_byte(fd, at) < 0)
            return -1;
    return 0;
}

static int alloc_no_space(int fd, off_t end)
{
    (void)fd, (void)end;
    errno = ENOSPC;
    return -1;
}

static int alloc_failing(int fd, off_t end)
{
    (void)end;
    return failing(fd);
}

static const struct {
    const char *name;
    int (*allocate)(int fd, off_t end);
} alloc_modes[] = {
    {"stub", alloc_nothing},
    {"truncate", ftruncate},
    {"half", alloc_half},
    {"first_mebibyte", alloc_first_mebibyte},
    {"without_size", alloc_without_size},
    {"past_the_end", alloc_past_the_end},
    {"last_byte", alloc_last_byte},
    {"by_writing", alloc_by_writing},
    {"no_space", alloc_no_space},
    {"failing", alloc_failing},
};

int fallocate(int fd, int mode, off_t at, off_t size)
{
    for (size_t i = 0; i < COUNT(alloc_modes); i++)
        if (mode_is("PRELOAD_ALLOC", alloc_modes[i].name))
            return alloc_modes[i].allocate(fd, at + size);
    if (getenv("PRELOAD_ALLOC") != NULL)
        abort();
    return reserve(fd, mode, at, size);
}

int posix_fallocate(int fd, off_t at, off_t size)
{
    return fallocate(fd, 0, at, size) < 0 ? errno : 0;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    long step = setting("PRELOAD_CLOCK") * 1000;
    int result = (int)syscall(SYS_clock_gettime, clock, now);

    if (mode_is("PRELOAD_CLOCK", "frozen"))
        *now = (struct timespec){1000, 0};
    else if (step > 0)
        now->tv_nsec -= now->tv_nsec % step;
    return result;
}
