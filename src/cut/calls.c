#include "calls.h"
#include "queue.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#ifdef F_FULLFSYNC
#define FULL_SYNC WALPROBE_SYNC_FSYNC_WRITETHROUGH
#else
#define FULL_SYNC WALPROBE_SYNC_FSYNC
#endif

void cut_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

int cut_write_at(int fd, const char *data, size_t size, uint64_t at)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, data + done, size - done, (off_t)(at + done));

        if (count <= 0)
            return count < 0 ? -errno : -EIO;
        done += (size_t)count;
    }
    return 0;
}

/* A filesystem that refuses the platform's fullest sync gets fsync. */
int cut_sync_fully(int fd)
{
    int result = walprobe_sync(fd, FULL_SYNC);

    if (FULL_SYNC != WALPROBE_SYNC_FSYNC && wp_error_is_refusal(result))
        return walprobe_sync(fd, WALPROBE_SYNC_FSYNC);
    return result;
}

/* PostgreSQL and SQLite also go on where a directory cannot be read or synced. */
int cut_sync_directory(int dir, const char *name)
{
    int fd = openat(dir, name, O_RDONLY | O_DIRECTORY);
    int result = fd < 0 ? -errno : cut_sync_fully(fd);

    cut_close(&fd);
    if (result == -EACCES || result == -EBADF || wp_error_is_refusal(result))
        return 0;
    return result;
}

static bool is_mapped(const struct cut_plan *plan)
{
    return plan->call == CUT_MMAP || plan->call == CUT_MSYNC;
}

int cut_begin_calls(struct cut_file *file, const struct cut_plan *plan)
{
    *file = (struct cut_file){.plan = plan, .fd = -1, .other_fd = -1, .syncs = CUT_NO_SYNCS};
    if (cut_is_queued(plan))
        return cut_open_queue(plan->call, &file->queue);
    return 0;
}

static void close_file(struct cut_file *file)
{
    cut_end_syncs(&file->syncs);
    if (file->map != NULL)
        munmap(file->map, (size_t)file->plan->segment_size);
    file->map = NULL;
    file->position = 0;
    cut_close(&file->fd);
    cut_close(&file->other_fd);
}

void cut_end_calls(struct cut_file *file)
{
    close_file(file);
    cut_close_queue(file->queue);
}

int cut_open_file(struct cut_file *file, int dir, const char *name, int flags)
{
    const struct cut_plan *plan = file->plan;
    int sync_flags = walprobe_sync_open_flags(plan->sync);

    close_file(file);
    if (sync_flags < 0)
        return sync_flags;
    if (plan->call != CUT_PWRITEV2)
        flags |= sync_flags;
    if (plan->call == CUT_APPEND)
        flags |= O_APPEND;
    if (plan->write == WALPROBE_WRITE_DIRECT) {
        if (!WP_HAS_O_DIRECT)
            return -ENOSYS;
        flags |= O_DIRECT;
    }
    file->fd = openat(dir, name, O_RDWR | O_NOFOLLOW | flags, 0644);
    if (file->fd < 0)
        return -errno;
    if (plan->call != CUT_TWO_SYNCS)
        return 0;
    file->other_fd = openat(dir, name, O_RDWR | O_NOFOLLOW);
    return file->other_fd < 0 ? -errno : 0;
}

/* It seeks only where a log would have to, and so relies on the position that write() leaves. */
static ssize_t write_at_position(struct cut_file *file, const char *data, size_t size, uint64_t at)
{
    ssize_t count;

    if (at != file->position && lseek(file->fd, (off_t)at, SEEK_SET) < 0)
        return -errno;
    count = write(file->fd, data, size);
    if (count < 0)
        return -errno;
    file->position = at + (uint64_t)count;
    return count;
}

static ssize_t write_with_flag(const struct cut_file *file, struct iovec data, uint64_t at)
{
#ifdef RWF_DSYNC
    int flag = cut_syncs_data_only(file->plan) ? RWF_DSYNC : RWF_SYNC;
    ssize_t count = pwritev2(file->fd, &data, 1, (off_t)at, flag);

    return count < 0 ? -errno : count;
#else
    (void)file;
    (void)data;
    (void)at;
    return -ENOSYS;
#endif
}

static int write_to_map(struct cut_file *file, const char *data, size_t size, uint64_t at)
{
    if (file->map == NULL) {
        void *map = mmap(NULL, (size_t)file->plan->segment_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                         file->fd, 0);

        if (map == MAP_FAILED)
            return -errno;
        file->map = map;
    }
    memcpy(file->map + at, data, size);
    return 0;
}

static ssize_t write_some(struct cut_file *file, char *data, size_t size, uint64_t at)
{
    if (file->plan->call == CUT_PWRITEV2)
        return write_with_flag(file, (struct iovec){data, size}, at);
    /* As in a log that was opened again, the position is not where the data will land. */
    if (file->plan->call == CUT_APPEND)
        return write_at_position(file, data, size, 0);
    return write_at_position(file, data, size, at);
}

int cut_begin_commit(struct cut_file *file, const struct cut_commit *commit)
{
    if (file->plan->call != CUT_TWO_SYNCS)
        return 0;
    return cut_begin_syncs(&file->syncs, file->fd, file->other_fd, file->plan->sync, commit);
}

int cut_write_file(struct cut_file *file, char *data, size_t size, uint64_t at)
{
    if (file->plan->call == CUT_PWRITE || file->plan->call == CUT_TWO_SYNCS)
        return cut_write_at(file->fd, data, size, at);
    if (is_mapped(file->plan))
        return write_to_map(file, data, size, at);
    if (file->queue != NULL)
        return cut_submit(file->queue,
                          &(struct cut_request){CUT_DO_WRITE, file->fd, data, size, at});
    for (size_t done = 0; done < size;) {
        ssize_t count = write_some(file, data + done, size - done, at + done);

        if (count <= 0)
            return count < 0 ? (int)count : -EIO;
        done += (size_t)count;
    }
    return 0;
}

/* The first of several leaves dirty pages behind, which the next must not take for synced. */
static int sync_ranges(const struct cut_file *file, const struct cut_commit *commit)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);

    for (unsigned i = 0; i < commit->writes; i++) {
        uint64_t first = cut_write_start(commit, i) / page * page;

        if (msync(file->map + first, (size_t)(cut_write_start(commit, i + 1) - first), MS_SYNC) < 0)
            return -errno;
    }
    return 0;
}

/* A sync covers only the writes that were done before it began. */
static int sync_in_queue(const struct cut_file *file)
{
    struct cut_request sync = {.operation = CUT_DO_FSYNC, .fd = file->fd};
    int result = cut_drain(file->queue);

    if (result < 0 || cut_syncs_by_flag(file->plan))
        return result;
    if (cut_syncs_data_only(file->plan))
        sync.operation = CUT_DO_FDATASYNC;
    result = cut_submit(file->queue, &sync);
    return result < 0 ? result : cut_drain(file->queue);
}

int cut_sync_file(struct cut_file *file, const struct cut_commit *commit)
{
    const struct cut_plan *plan = file->plan;

    if (plan->call == CUT_PWRITEV2)
        return 0;
    if (plan->call == CUT_MSYNC)
        return sync_ranges(file, commit);
    if (plan->call == CUT_TWO_SYNCS)
        return cut_await_sync(&file->syncs);
    if (file->queue != NULL)
        return sync_in_queue(file);
    return walprobe_sync(file->fd, plan->sync);
}
