/* Keeping a log as a host would, and telling a witness of each step that was acknowledged. Once it
 * has begun, it makes no sync but those of its commits and of its segments' names. */
#include "cut.h"

#include <inttypes.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#ifndef O_DIRECT
#define O_DIRECT 0 /* where it is absent, the options refuse direct writes */
#endif
#ifdef F_FULLFSYNC
#define FULL_SYNC WALPROBE_SYNC_FSYNC_WRITETHROUGH
#else
#define FULL_SYNC WALPROBE_SYNC_FSYNC
#endif

struct log_keeper {
    const struct cut_plan *plan;
    int dir, lock, control, segment;
    char *buffer; /* of a segment's size */
    struct cut_step step;
    uint64_t start_ms;
    cut_witness *witness;
    void *witness_data;
};

static uint64_t now_ms(void)
{
    struct timespec now = {0, 0};

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void close_file(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static int write_at(int fd, const char *data, size_t size, uint64_t at)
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
static int sync_fully(int fd)
{
    int result = walprobe_sync(fd, FULL_SYNC);

    if (FULL_SYNC != WALPROBE_SYNC_FSYNC && wp_error_is_refusal(result))
        return walprobe_sync(fd, WALPROBE_SYNC_FSYNC);
    return result;
}

/* PostgreSQL and SQLite also go on where a directory cannot be read or synced. */
static int sync_directory(int dir, const char *name)
{
    int fd = openat(dir, name, O_RDONLY | O_DIRECTORY);
    int result = fd < 0 ? -errno : sync_fully(fd);

    close_file(&fd);
    if (result == -EACCES || result == -EBADF || wp_error_is_refusal(result))
        return 0;
    return result;
}

static int acknowledge(struct log_keeper *keeper)
{
    keeper->step.milliseconds = now_ms() - keeper->start_ms;
    return keeper->witness(keeper->witness_data, &keeper->step);
}

static int make_file(int dir, const char *name, const char *data, size_t size, int *fd)
{
    int result;

    *fd = openat(dir, name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (*fd < 0)
        return -errno;
    result = write_at(*fd, data, size, 0);
    return result < 0 ? result : sync_fully(*fd);
}

/* The control has its block from the start, so that no journal has a reason to write it later. */
static int set_up(struct log_keeper *keeper)
{
    static const char zeros[CUT_CONTROL_BYTES];
    char plan[CUT_RECEIPT_MAX];
    int result;

    cut_plan_receipt(plan, keeper->plan);
    result = make_file(keeper->dir, CUT_PLAN_FILE, plan, strlen(plan), &keeper->lock);
    if (result == 0) {
        (void)flock(keeper->lock, LOCK_EX | LOCK_NB);
        result = make_file(keeper->dir, CUT_CONTROL_FILE, zeros, sizeof zeros, &keeper->control);
    }
    if (result == 0)
        result = sync_directory(keeper->dir, ".");
    return result < 0 ? result : sync_directory(keeper->dir, "..");
}

/* The oldest segment goes only once the new one has its name, so the newest name on the disk says
 * which others must be there. */
static int name_segment(const struct log_keeper *keeper, const char *name)
{
    const struct cut_plan *plan = keeper->plan;
    uint64_t segment = keeper->step.segment;
    char oldest[WP_NAME_MAX];
    int result;

    cut_segment_name(oldest, segment - plan->live_segments);
    if (cut_is_recycled(plan, segment)) {
        if (renameat(keeper->dir, oldest, keeper->dir, name) < 0)
            return -errno;
        return sync_directory(keeper->dir, ".");
    }
    result =
        walprobe_segment_create_at(keeper->dir, name, plan->segment_size, 0600, plan->prealloc);
    if (result < 0)
        return result;
    if (segment > plan->live_segments && unlinkat(keeper->dir, oldest, 0) < 0)
        return -errno;
    return 0;
}

static int begin_segment(struct log_keeper *keeper)
{
    const struct cut_plan *plan = keeper->plan;
    int flags = walprobe_sync_open_flags(plan->sync);
    char name[WP_NAME_MAX];
    int result;

    if (flags < 0)
        return flags;
    if (plan->write == WALPROBE_WRITE_DIRECT)
        flags |= O_DIRECT;
    close_file(&keeper->segment);
    keeper->step.segment++;
    keeper->step.commit = 0;
    result = name_segment(keeper, cut_segment_name(name, keeper->step.segment));
    if (result < 0)
        return result;
    keeper->segment = openat(keeper->dir, name, O_WRONLY | O_NOFOLLOW | flags);
    if (keeper->segment < 0)
        return -errno;
    memset(keeper->buffer, 0, (size_t)plan->segment_size);
    return acknowledge(keeper);
}

/* Each write is padded at both ends, so it takes in what older commits put in its first block. */
static int write_commit(const struct log_keeper *keeper, const struct cut_commit *commit)
{
    uint64_t align = keeper->plan->align;
    uint64_t at = commit->from;
    int result = 0;

    for (unsigned i = 1; result == 0 && i <= commit->writes; i++) {
        uint64_t end = commit->from + (commit->to - commit->from) * i / commit->writes;
        uint64_t first = at - at % align;

        for (; at < end; at++)
            keeper->buffer[at] = (char)cut_byte(keeper->plan, keeper->step.segment, at);
        result = write_at(keeper->segment, keeper->buffer + first,
                          (size_t)((end + align - 1) / align * align - first), first);
    }
    return result < 0 ? result : walprobe_sync(keeper->segment, keeper->plan->sync);
}

/* The control is told of each commit before it is made, and is never synced. If it knows of the
 * last one afterwards, then the system has had the time to write everything out. */
static int commit_once(struct log_keeper *keeper, const struct cut_commit *commit)
{
    char control[WP_NAME_MAX];
    int result;

    WP_SET(control, "%020" PRIu64 " %016" PRIx64 "\n", keeper->step.total + 1, keeper->plan->run);
    result = write_at(keeper->control, control, strlen(control), 0);
    if (result == 0)
        result = write_commit(keeper, commit);
    if (result < 0)
        return result;
    keeper->step.commit = commit->number;
    keeper->step.total++;
    return acknowledge(keeper);
}

int cut_keep_log(int dir, const struct cut_plan *plan, cut_witness *witness, void *data)
{
    struct log_keeper keeper = {.plan = plan,
                                .dir = dir,
                                .lock = -1,
                                .control = -1,
                                .segment = -1,
                                .start_ms = now_ms(),
                                .witness = witness,
                                .witness_data = data};
    void *buffer = NULL;
    int result = -posix_memalign(&buffer, CUT_PAGE_BYTES, (size_t)plan->segment_size);

    keeper.buffer = buffer;
    if (result == 0)
        result = set_up(&keeper);
    while (result == 0) {
        struct cut_commit commit = {0};

        result = begin_segment(&keeper);
        while (result == 0 && cut_next_commit(plan, keeper.step.segment, &commit))
            result = commit_once(&keeper, &commit);
    }
    close_file(&keeper.segment);
    close_file(&keeper.control);
    close_file(&keeper.lock);
    free(buffer);
    return result;
}

bool cut_sync_control(int dir, uint64_t run, uint64_t total)
{
    int fd = openat(dir, CUT_CONTROL_FILE, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    char control[WP_NAME_MAX] = "";
    char *rest = control;
    bool is_synced = fd >= 0 && read(fd, control, sizeof control - 1) > 0 &&
                     strtoull(control, &rest, 10) >= total && strtoull(rest, NULL, 16) == run &&
                     sync_fully(fd) == 0;

    close_file(&fd);
    return is_synced;
}
