/* Keeping a log as a host would, with a receipt after each step that was acknowledged. Once it has
 * begun, it makes no sync but those of its commits and of its segments' names. */
#include "cut.h"

#include <inttypes.h>
#include <unistd.h>

struct log_keeper {
    const struct wp_os *os;
    const struct cut_plan *plan;
    const char *path;
    int dir, lock, control, segment;
    char *buffer; /* of a segment's size */
    struct cut_step step;
    int64_t start;
    void (*when_ready)(void);
};

static int print_receipt(const struct log_keeper *keeper, const char *line)
{
    return wp_write_all(keeper->os, STDOUT_FILENO, line, strlen(line), WP_AT_OFFSET);
}

static int acknowledge(struct log_keeper *keeper)
{
    char line[CUT_RECEIPT_MAX];
    int64_t now = keeper->start;

    (void)keeper->os->now(keeper->os, &now);
    keeper->step.milliseconds = (uint64_t)((now - keeper->start) / WP_MILLISECOND);
    return print_receipt(keeper, cut_step_receipt(line, keeper->plan->run, &keeper->step));
}

static int make_file(const struct log_keeper *keeper, const char *name, const char *data,
                     size_t size, int *fd)
{
    const struct wp_os *os = keeper->os;
    int result = *fd = os->open_at(os, keeper->dir, name, O_RDWR | O_CREAT | O_EXCL, 0600);

    if (result >= 0)
        result = wp_write_all(os, *fd, data, size, 0);
    return result < 0 ? result : wp_sync_fully(os, *fd);
}

/* The control has its block from the start, so that no journal has a reason to write it later. */
static int set_up(struct log_keeper *keeper)
{
    char plan[CUT_RECEIPT_MAX];
    int result;

    cut_plan_receipt(plan, keeper->plan);
    result = make_file(keeper, CUT_PLAN_FILE, plan, strlen(plan), &keeper->lock);
    if (result == 0) {
        (void)keeper->os->try_lock(keeper->os, keeper->lock);
        result = make_file(keeper, CUT_CONTROL_FILE, keeper->buffer, CUT_CONTROL_BYTES,
                           &keeper->control);
    }
    if (result == 0)
        result = wp_sync_directory(keeper->os, keeper->dir, ".");
    return result < 0 ? result : wp_sync_directory(keeper->os, keeper->dir, "..");
}

/* The oldest segment goes only once the new one has its name, so the newest name on the disk says
 * which others must be there. */
static int name_segment(const struct log_keeper *keeper, const char *name)
{
    const struct wp_os *os = keeper->os;
    const struct cut_plan *plan = keeper->plan;
    uint64_t segment = keeper->step.segment;
    char oldest[WP_NAME_MAX];
    int result;

    cut_segment_name(oldest, segment - CUT_LIVE_SEGMENTS);
    if (cut_is_recycled(plan, segment)) {
        result = os->rename_at(os, keeper->dir, oldest, name);
        return result < 0 ? result : wp_sync_directory(os, keeper->dir, ".");
    }
    result = wp_segment_create(os, keeper->dir, name, plan->segment_size, 0600, plan->prealloc);
    return result < 0 || segment <= CUT_LIVE_SEGMENTS ? result
                                                      : os->remove_at(os, keeper->dir, oldest, 0);
}

/* The plan is printed again with each segment, for a witness that has missed the beginning. */
static int begin_segment(struct log_keeper *keeper)
{
    const struct wp_os *os = keeper->os;
    const struct cut_plan *plan = keeper->plan;
    int flags = wp_sync_open_flags(os, plan->sync) |
                (plan->write == WALPROBE_WRITE_DIRECT ? os->platform.flags[WP_O_DIRECT] : 0);
    char line[CUT_RECEIPT_MAX];
    char path[WP_PATH_MAX];
    char name[WP_NAME_MAX];
    int result;

    wp_close(os, &keeper->segment);
    keeper->step.commit = 0;
    if (!WP_SET(path, "%s/%s", keeper->path, cut_segment_name(name, ++keeper->step.segment)))
        return -ENAMETOOLONG;
    if ((result = name_segment(keeper, name)) < 0)
        return result;
    if ((keeper->segment = os->open_path(os, path, O_WRONLY | O_NOFOLLOW | flags)) < 0)
        return keeper->segment;
    memset(keeper->buffer, 0, (size_t)plan->segment_size);
    result = print_receipt(keeper, cut_plan_receipt(line, plan));
    return result < 0 ? result : acknowledge(keeper);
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
        result = wp_write_all(keeper->os, keeper->segment, keeper->buffer + first,
                              (size_t)((end + align - 1) / align * align - first), first);
    }
    return result < 0 ? result : wp_sync(keeper->os, keeper->segment, keeper->plan->sync);
}

/* The control is told of each commit before it is made, and is never synced. If it knows of the
 * last one afterwards, then the system has had the time to write everything out. */
static int commit_once(struct log_keeper *keeper, const struct cut_commit *commit)
{
    char control[WP_NUMBER_MAX];
    int result;

    WP_SET(control, "%020" PRIu64 "\n", keeper->step.total + 1);
    result = wp_write_all(keeper->os, keeper->control, control, strlen(control), 0);
    if (result == 0)
        result = write_commit(keeper, commit);
    if (result < 0)
        return result;
    keeper->step.commit = commit->number;
    keeper->step.total++;
    result = acknowledge(keeper);
    if (keeper->step.total == 2 * (uint64_t)CUT_LEAST_COMMITS)
        keeper->when_ready();
    return result;
}

int cut_keep_log(const struct wp_os *os, const char *path, int dir, const struct cut_plan *plan,
                 void (*when_ready)(void))
{
    struct log_keeper keeper = {os,
                                plan,
                                path,
                                dir,
                                -1,
                                -1,
                                -1,
                                wp_aligned((size_t)WP_MAX(plan->segment_size, CUT_CONTROL_BYTES)),
                                .when_ready = when_ready};
    int result = keeper.buffer == NULL ? -ENOMEM : set_up(&keeper);

    (void)os->now(os, &keeper.start);
    while (result >= 0) {
        struct cut_commit commit = {0};

        result = begin_segment(&keeper);
        while (result == 0 && cut_next_commit(plan, keeper.step.segment, &commit))
            result = commit_once(&keeper, &commit);
    }
    wp_close(os, &keeper.segment);
    wp_close(os, &keeper.control);
    wp_close(os, &keeper.lock);
    free(keeper.buffer);
    return result;
}
