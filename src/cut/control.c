#include "control.h"
#include "calls.h"

#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

static int make_file(int dir, const char *name, const char *data, size_t size, int *fd)
{
    int result;

    *fd = openat(dir, name, O_RDWR | O_CREAT | O_EXCL, 0644);
    if (*fd < 0)
        return -errno;
    result = cut_write_at(*fd, data, size, 0);
    return result < 0 ? result : cut_sync_fully(*fd);
}

/* The control has its block from the start, so that no journal has a reason to write it later. */
int cut_make_control(int dir, const struct cut_plan *plan, struct cut_control *control)
{
    static const char zeros[CUT_CONTROL_BYTES];
    char receipt[CUT_RECEIPT_MAX];
    int result;

    control->fd = -1;
    cut_plan_receipt(receipt, plan);
    result = make_file(dir, CUT_PLAN_FILE, receipt, strlen(receipt), &control->lock);
    if (result == 0) {
        (void)flock(control->lock, LOCK_EX | LOCK_NB);
        result = make_file(dir, CUT_CONTROL_FILE, zeros, sizeof zeros, &control->fd);
    }
    if (result == 0)
        result = cut_sync_directory(dir, ".");
    return result < 0 ? result : cut_sync_directory(dir, "..");
}

int cut_tell_control(const struct cut_control *control, uint64_t run, uint64_t total)
{
    char line[WP_NAME_MAX];

    WP_SET(line, "%020" PRIu64 " %016" PRIx64 "\n", total, run);
    return cut_write_at(control->fd, line, strlen(line), 0);
}

void cut_close_control(struct cut_control *control)
{
    cut_close(&control->fd);
    cut_close(&control->lock);
}

bool cut_sync_control(int dir, uint64_t run, uint64_t total)
{
    int fd = openat(dir, CUT_CONTROL_FILE, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    char line[WP_NAME_MAX] = "";
    char *rest = line;
    bool is_synced = fd >= 0 && read(fd, line, sizeof line - 1) > 0 &&
                     strtoull(line, &rest, 10) >= total && strtoull(rest, NULL, 16) == run &&
                     cut_sync_fully(fd) == 0;

    cut_close(&fd);
    return is_synced;
}
