#include "workspace.h"
#include "../method/method.h"

int64_t wp_now(struct wp_workspace *work)
{
    int64_t time = 0;

    if (work->os->now(work->os, &time) == 0 && time > work->latest)
        work->latest = time;
    return work->latest;
}

int wp_must_stop(struct wp_workspace *work, int64_t deadline)
{
    if (!work->cancelled && work->cancel != NULL)
        work->cancelled = work->cancel(work->cancel_data) != 0;
    if (work->cancelled)
        return -ECANCELED;
    return wp_now(work) >= deadline ? -WP_ETIMELIMIT : 0;
}

int wp_spend(struct wp_workspace *work, uint64_t written, uint64_t new_space)
{
    if (work->record->bytes_written + written > work->settings->max_bytes)
        return -WP_EBYTELIMIT;
    if (new_space > work->room)
        return -ENOSPC;
    work->room -= new_space;
    work->record->bytes_written += written;
    return 0;
}

void wp_next_name(struct wp_workspace *work, char *name)
{
    wp_format(name, WP_NAME_MAX, "%u.tmp", work->files++);
}

int wp_new_file(struct wp_workspace *work, char *name)
{
    wp_next_name(work, name);
    return work->os->open_at(work->os, work->dir, name, O_RDWR | O_CREAT | O_EXCL, 0600);
}

int wp_open_for_commits(const struct wp_workspace *work, const char *name, int method, bool direct,
                        int more_flags)
{
    const struct wp_os *os = work->os;
    int flags = method == 0 ? 0 : wp_sync_open_flags(os, method);
    char path[WP_PATH_MAX];
    struct wp_stat ours;
    struct wp_stat opened;
    int result;
    int fd;

    if (flags < 0 || !WP_SET(path, "%s/%s", work->path, name))
        return flags < 0 ? flags : -ENAMETOOLONG;
    flags |= direct ? os->platform.flags[WP_O_DIRECT] : 0;
    fd = os->open_path(os, path, O_RDWR | O_NOFOLLOW | flags | more_flags);
    result = fd < 0 ? fd : os->stat_fd(os, fd, &opened);
    if (result == 0)
        result = os->stat_at(os, work->dir, name, AT_SYMLINK_NOFOLLOW, &ours);
    /* The path may have been changed to lead to someone else's file. */
    if (result == 0 &&
        (ours.inode != opened.inode || ours.major != opened.major || ours.minor != opened.minor))
        result = -ESTALE;
    if (result < 0)
        wp_close(os, &fd);
    return result < 0 ? result : fd;
}

void wp_remove(const struct wp_os *os, int dir, const char *name, int flags)
{
    int result = os->remove_at(os, dir, name, flags);

    if (result < 0 && result != -ENOENT)
        (void)os->remove_at(os, dir, name, flags);
}

void wp_remove_files(struct wp_workspace *work)
{
    char name[WP_NAME_MAX];

    while (work->files_removed < work->files) {
        WP_SET(name, "%u.tmp", work->files_removed++);
        wp_remove(work->os, work->dir, name, 0);
    }
}
