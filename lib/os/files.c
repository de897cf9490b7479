/* The ordinary file calls. */
#include "os.h"

#include <dirent.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/sysmacros.h>
#endif

/* open, as a database calls it: eatmydata strips O_DSYNC here but not in openat. The mode is
 * passed so that _FORTIFY_SOURCE does not pick another entry point. */
static int native_open_path(WP_OS, const char *path, int flags)
{
    (void)os;
    return wp_os_result(open(path, flags | O_CLOEXEC, 0));
}

static int native_open_at(WP_OS, int dir, const char *name, int flags, unsigned mode)
{
    (void)os;
    return wp_os_result(openat(dir, name, flags | O_CLOEXEC, (mode_t)mode));
}

static int native_close(WP_OS, int fd)
{
    (void)os;
    return wp_os_result(close(fd));
}

static int native_make_dir_at(WP_OS, int dir, const char *name)
{
    (void)os;
    return wp_os_result(mkdirat(dir, name, 0700));
}

static int native_remove_at(WP_OS, int dir, const char *name, int flags)
{
    (void)os;
    return wp_os_result(unlinkat(dir, name, flags));
}

/* flock, since a POSIX lock would not tell two contexts of one process apart. */
static int native_try_lock(WP_OS, int fd)
{
    (void)os;
    return wp_os_result(flock(fd, LOCK_EX | LOCK_NB));
}

static int native_list(WP_OS, int dir, wp_entry_fn *each, void *data)
{
    int fd = native_open_at(os, dir, ".", O_RDONLY | O_DIRECTORY, 0);
    int result = 0;
    DIR *stream;

    if (fd < 0)
        return fd;
    stream = fdopendir(fd);
    if (stream == NULL) {
        result = wp_os_result(-1);
        close(fd);
        return result;
    }
    while (result == 0) {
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
    closedir(stream);
    return result;
}

static int convert_stat(int result, const struct stat *in, struct wp_stat *out)
{
    dev_t device;

    if (result < 0)
        return wp_os_result(result);
    device = S_ISBLK(in->st_mode) ? in->st_rdev : in->st_dev;
    out->kind = S_ISREG(in->st_mode)   ? WP_FILE_REGULAR
                : S_ISDIR(in->st_mode) ? WP_FILE_DIRECTORY
                : S_ISBLK(in->st_mode) ? WP_FILE_BLOCK_DEVICE
                                       : WP_FILE_OTHER;
    out->major = (unsigned)major(device);
    out->minor = (unsigned)minor(device);
    out->inode = (uint64_t)in->st_ino;
    out->size = (uint64_t)in->st_size;
    out->allocated = (uint64_t)in->st_blocks * 512;
    return 0;
}

static int native_stat_fd(WP_OS, int fd, struct wp_stat *out)
{
    struct stat status;

    (void)os;
    return convert_stat(fstat(fd, &status), &status, out);
}

static int native_stat_at(WP_OS, int dir, const char *name, int flags, struct wp_stat *out)
{
    struct stat status;

    (void)os;
    return convert_stat(fstatat(dir, name, &status, flags), &status, out);
}

/* OUT holds WP_PATH_MAX bytes. */
static int native_real_path(WP_OS, const char *path, char *out)
{
    char *resolved = realpath(path, NULL);
    size_t size;

    (void)os;
    if (resolved == NULL)
        return wp_os_result(-1);
    size = strlen(resolved) + 1;
    if (size <= WP_PATH_MAX)
        memcpy(out, resolved, size);
    free(resolved);
    return size <= WP_PATH_MAX ? 0 : -ENAMETOOLONG;
}

static ssize_t native_read_at(WP_OS, int fd, void *to, size_t size, uint64_t at)
{
    ssize_t count = pread(fd, to, size, (off_t)at);

    (void)os;
    return count < 0 ? wp_os_result(-1) : count;
}

static ssize_t native_write_at(WP_OS, int fd, const void *from, size_t size, uint64_t at)
{
    ssize_t count = pwrite(fd, from, size, (off_t)at);

    (void)os;
    return count < 0 ? wp_os_result(-1) : count;
}

static int native_set_size(WP_OS, int fd, uint64_t size)
{
    (void)os;
    return wp_os_result(ftruncate(fd, (off_t)size));
}

static int native_status_flags(WP_OS, int fd)
{
    (void)os;
    return wp_os_result(fcntl(fd, F_GETFL));
}

static int native_make_pipe(WP_OS, int *ends)
{
    (void)os;
#ifdef __linux__
    return wp_os_result(pipe2(ends, O_CLOEXEC));
#else
    return wp_os_result(pipe(ends));
#endif
}

void wp_os_add_files(struct wp_os *os)
{
    os->open_path = native_open_path;
    os->open_at = native_open_at;
    os->close = native_close;
    os->make_dir_at = native_make_dir_at;
    os->remove_at = native_remove_at;
    os->try_lock = native_try_lock;
    os->list = native_list;
    os->stat_fd = native_stat_fd;
    os->stat_at = native_stat_at;
    os->real_path = native_real_path;
    os->read_at = native_read_at;
    os->write_at = native_write_at;
    os->set_size = native_set_size;
    os->status_flags = native_status_flags;
    os->make_pipe = native_make_pipe;
}
