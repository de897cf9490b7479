/* What an engine syncs besides its log, such as MySQL's binary log. Without it we would count more
 * transactions a second than the engine can make. */
#include "clients.h"

void wp_open_second_file(struct wp_long_run *run)
{
    if (run->engine.second_file.syncs == 0)
        return;
    run->second.fd = wp_new_file(run->work, 0);
    run->second.file = &run->engine.second_file;
    run->tally->with_second_file = true;
}

/* No setting for the log changes how this file is synced. */
static void write_and_sync(struct wp_long_run *run, uint64_t at, uint64_t bytes)
{
    struct wp_run *work = run->work;
    int method = work->settings.preferences[WP_SYNC].engine_default;

    if (method == 0)
        method = WP_HAS_FDATASYNC ? WP_FDATASYNC : WP_FULL_SYNC;
    wp_spend(work, bytes, 0, at + bytes);
    wp_write(work, run->second.fd, bytes, at, true);
    WP_DO(work, wp_sync(run->second.fd, method));
}

/* It starts again once it is as long as a segment, which is known to fit. */
static void append(struct wp_long_run *run, uint64_t bytes)
{
    struct wp_second_writer *second = &run->second;

    if (second->position + bytes > run->segment.size) {
        second->position = 0;
        WP_DO(run->work, wp_result(ftruncate(second->fd, 0)));
    }
    write_and_sync(run, second->position, bytes);
    second->position += bytes;
}

static void overwrite(struct wp_long_run *run)
{
    const struct wp_second_file *file = run->second.file;

    for (uint64_t i = 0; i < file->syncs; i++)
        write_and_sync(run, i * file->bytes, file->bytes);
}

/* This takes the disk's time from the commits, but is no part of any one of them. */
static void overwrite_when_due(struct wp_long_run *run)
{
    if (wp_clock() < run->second.due)
        return;
    overwrite(run);
    run->second.due = wp_clock() + run->second.file->interval_ms * WP_MILLISECOND;
}

void wp_sync_second_file(struct wp_long_run *run, uint64_t transactions, double *time_us)
{
    const struct wp_second_file *file = run->second.file;
    int64_t began = wp_clock();

    if (file == NULL)
        return;
    if (file->interval_ms > 0) {
        overwrite_when_due(run);
        return;
    }
    if (file->grows)
        append(run, transactions * file->bytes);
    else
        overwrite(run);
    *time_us += (double)(wp_clock() - began) / WP_MICROSECOND;
}
