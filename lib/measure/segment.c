/* Writing commits forward through a test segment, with the code that hosts call. */
#include "measure.h"
#include "../method/method.h"
#include "../util/random.h"

static void close_segment_files(struct wp_segment *segment)
{
    for (size_t i = 0; i < WP_COUNT(segment->fds); i++)
        wp_close(segment->work->os, &segment->fds[i]);
}

static bool is_filled(const struct wp_segment *segment)
{
    return wp_method_is(WALPROBE_CHOICE_PREALLOC, segment->prealloc_method, WP_WRITES);
}

/* The old file stays until the race ends: freeing it would be charged to the next sync. */
int wp_segment_renew(struct wp_segment *segment)
{
    struct wp_workspace *work = segment->work;
    int result = wp_must_stop(work, work->deadline);
    int64_t start;
    double time_us;

    close_segment_files(segment);
    if (result == 0)
        result = wp_spend(work, is_filled(segment) ? segment->size : 0, segment->size);
    if (result < 0)
        return result;
    wp_next_name(work, segment->name);
    start = wp_now(work);
    result = wp_segment_create(work->os, work->dir, segment->name, segment->size, 0600,
                               segment->prealloc_method);
    time_us = (double)(wp_now(work) - start) / 1e3;
    if (result == -EIO)
        work->evidence->sync[wp_full_sync_method(&work->os->platform)].timed_error = result;
    segment->position = 0;
    if (result < 0 || segment->creations == NULL)
        return WP_MIN(result, 0);
    segment->creation_total_us += time_us;
    segment->files_made++;
    wp_add_sample(segment->creations, time_us, -1);
    /* Zeros that stood in for a refused method must not be timed under its name. */
    return result == segment->prealloc_method ? 0 : -EOPNOTSUPP;
}

int wp_segment_open(struct wp_segment *segment, struct wp_workspace *work, int raced_method,
                    unsigned most_writes)
{
    const struct wp_preference *usual = &work->settings->preferences[WALPROBE_CHOICE_PREALLOC];
    uint64_t block = work->settings->block_size;
    uint64_t size = WP_MIN(WP_MAX(2 * WP_MIB / block, most_writes) * block,
                           WP_MIN(work->settings->segment_size, work->size_limit / block * block));

    *segment = (struct wp_segment){work, usual->pinned != 0 ? usual->pinned : usual->default_method,
                                   .size = size,
                                   .block_count = WP_MAX(1, WP_MIN(32, 256 * WP_KIB / block))};
    memset(segment->fds, -1, sizeof segment->fds);
    if (raced_method != 0) {
        segment->prealloc_method = raced_method;
        segment->creations = wp_series_for(&work->record->samples, WALPROBE_CHOICE_PREALLOC,
                                           raced_method, WP_CREATE, size);
    }
    return size == 0 ? -EFBIG : wp_segment_renew(segment);
}

void wp_segment_close(struct wp_segment *segment)
{
    if (segment->work != NULL)
        close_segment_files(segment);
    free(segment->blocks);
    segment->blocks = NULL;
}

/* Gets ready to write BYTES with a sync METHOD, in the next segment if they would not fit in this.
 * Zeros are like old data, so sync methods may write over them again, as in a recycled segment. */
static int make_room(struct wp_segment *segment, int method, uint64_t bytes)
{
    struct wp_workspace *work = segment->work;
    int result = 0;

    if (segment->position > 0 && segment->position + bytes > segment->size) {
        if (segment->creations == NULL && is_filled(segment))
            segment->position = 0;
        else if ((result = wp_segment_renew(segment)) < 0)
            return result;
    }
    if (segment->fds[method] < 0)
        segment->fds[method] = wp_open_for_commits(work, segment->name, method, 0);
    /* Creation leaves zeros in the page cache, which each direct write would have to evict. */
    if (work->settings->direct && segment->position == 0 && segment->fds[method] >= 0)
        (void)work->os->drop_cache(work->os, segment->fds[method]);
    return WP_MIN(segment->fds[method], 0);
}

/* Fresh data for PLAN, with one more block in front if a write may take two. */
static int draw_blocks(struct wp_segment *segment, const struct wp_plan *plan)
{
    uint64_t block = segment->work->settings->block_size;
    unsigned extra = segment->creations != NULL;

    if (segment->blocks == NULL)
        segment->blocks = wp_aligned((size_t)((segment->block_count + extra) * block));
    if (segment->blocks == NULL)
        return -ENOMEM;
    wp_random_fill(&segment->work->random, segment->blocks,
                   (size_t)((WP_MIN(plan->total_writes, segment->block_count) + extra) * block));
    return 0;
}

/* Writes the next block from the NUMBERth of the data. A commit seldom ends with its block, so a
 * server begins the next by writing that block again, in the same call. Only preallocation methods
 * differ in that: on btrfs, reserved space is spared the copy on write once, and not twice. */
static int write_next_block(struct wp_segment *segment, int fd, uint64_t number, bool begins_commit)
{
    struct wp_workspace *work = segment->work;
    size_t block = (size_t)work->settings->block_size;
    unsigned extra = segment->creations != NULL;
    size_t again = begins_commit && segment->position > 0 ? extra * block : 0;
    const char *data = segment->blocks + (number % segment->block_count + extra) * block;
    int result =
        wp_spend(work, again + block, work->evidence->system.copy_on_write ? again + block : 0);

    if (result == 0)
        result = wp_write_all(work->os, fd, data - again, again + block, segment->position - again);
    segment->position += block;
    return result;
}

static int sync_segment(const struct wp_segment *segment, int method)
{
    int result = method != 0 ? wp_sync(segment->work->os, segment->fds[method], method) : 0;

    if (result < 0 && result != -EINTR)
        segment->work->evidence->sync[method].timed_error = result;
    return result;
}

/* As a server does, syncs a segment that is full before it goes on in the next. Creation is
 * charged elsewhere, so the stopwatch stands meanwhile. */
static int switch_segment(struct wp_segment *segment, int method, struct wp_sample *sample)
{
    int result = sync_segment(segment, method);

    wp_stop_stopwatch(segment->work, sample);
    if (result == 0)
        result = make_room(segment, method, 1);
    wp_start_stopwatch(segment->work, sample);
    return result;
}

int wp_segment_commit(struct wp_segment *segment, int method, const struct wp_plan *plan,
                      int64_t deadline, struct wp_sample *sample)
{
    struct wp_workspace *work = segment->work;
    bool writes_wait =
        work->settings->direct || wp_method_is(WALPROBE_CHOICE_SYNC, method, WP_BY_FLAG);
    uint64_t written = 0;
    int result = make_room(segment, method, plan->total_writes * work->settings->block_size);

    if (result == 0)
        result = draw_blocks(segment, plan);
    wp_start_stopwatch(work, sample);
    for (unsigned commit = 0; result == 0 && commit < plan->commits; commit++) {
        for (int i = 0; result == 0 && i < plan->writes[commit]; i++, written++) {
            if (writes_wait || i == 0)
                result = wp_must_stop(work, deadline);
            if (result == 0 && segment->position == segment->size)
                result = switch_segment(segment, method, sample);
            if (result == 0 &&
                (result = write_next_block(segment, segment->fds[method], written, i == 0)) == -EIO)
                work->evidence->sync[method].timed_error = result;
        }
        if (result == 0)
            result = sync_segment(segment, method);
    }
    wp_stop_stopwatch(work, sample);
    return result;
}
