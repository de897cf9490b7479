/* The log of a long run. Unlike a race's, its segments have their true size, and only one is kept.
 */
#include "clients.h"

/* A short run cannot afford to fill a long file. */
#define SHORT_SEGMENT (256 * WP_KIB)

static void create_segment(struct wp_long_run *run)
{
    struct wp_segment *segment = &run->segment;
    int flags = wp_sync_open_flags(run->method) | (segment->direct ? O_DIRECT : 0);

    segment->creations.count = 0;
    wp_renew_segment(run->work, segment);
    run->creation_us += segment->creations.time_us[0];
    run->fd = wp_reopen(run->work, segment->file, flags);
}

int wp_open_log(struct wp_long_run *run)
{
    struct wp_run *work = run->work;
    const struct wp_settings *settings = &work->settings;
    uint64_t bytes_left = settings->max_bytes - work->bytes_written;
    /* A copy-on-write filesystem keeps old blocks for a while. */
    uint64_t size = WP_MIN(WP_MIN(settings->segment_size, work->size_limit),
                           WP_MIN(work->room, bytes_left) / 4);

    if (run->tally->has_short_segment)
        size = WP_MIN(size, WP_MAX(SHORT_SEGMENT, 4 * settings->align));
    if (settings->recycled)
        run->segment.prealloc_method = WP_RECYCLE;
    /* A described log makes each segment in its commit path, unless it reuses them. */
    run->pays_for_segments = settings->workload == WP_LOG &&
                             run->segment.prealloc_method != WP_RECYCLE &&
                             !run->tally->has_short_segment;
    run->align = wp_alignment_of(work, &run->segment);
    run->segment.size = size - size % run->align;
    if (run->segment.size == 0)
        return bytes_left < WP_MIB ? -WP_EBYTELIMIT : -EFBIG;
    create_segment(run);
    return work->error;
}

int wp_make_room(struct wp_long_run *run, uint64_t bytes)
{
    struct wp_segment *segment = &run->segment;
    struct wp_run *work = run->work;
    char name[WP_NAME_MAX];

    if (segment->position + bytes <= segment->size || work->error < 0)
        return work->error;
    segment->position = 0;
    if (!run->pays_for_segments && wp_method_is(WP_PREALLOC, segment->prealloc_method, WP_WRITES))
        return 0;
    /* It is the run's last file. The directory is synced so that no commit pays for freeing it. */
    wp_close(&run->fd);
    WP_SET(name, "%u.tmp", segment->file);
    WP_DO(work, wp_remove_at(work->scratch, name));
    WP_DO(work, wp_sync_fully(work->scratch));
    if (work->error < 0)
        return work->error;
    work->files--;
    work->room += segment->size;
    create_segment(run);
    return work->error;
}
