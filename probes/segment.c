/* Writing commits forward through a test segment. */
#include "run.h"

void wp_add_sample(struct wp_series *series, double time_us, double flushes)
{
    if (series->count == 0 || flushes < series->flushes)
        series->flushes = flushes;
    if (series->count < WP_MAX_ROUNDS)
        series->time_us[series->count++] = time_us;
}

int wp_sync_check(const struct wp_run *run, int method, bool direct)
{
    return direct == run->settings.direct ? method : WP_OTHER_WRITE + method;
}

uint64_t wp_alignment_of(const struct wp_run *run, const struct wp_segment *segment)
{
    if (run->settings.workload != WP_LOG)
        return run->settings.block_size;
    return wp_round_up(run->log_alignment, segment->direct ? run->direct_alignment : 1);
}

void wp_renew_segment(struct wp_run *run, struct wp_segment *segment)
{
    bool is_filled = wp_method_is(WP_PREALLOC, segment->prealloc_method, WP_WRITES);
    int64_t start = wp_clock();

    /* The old file stays until the race ends: freeing it would be charged to the next sync. */
    segment->file = run->files;
    segment->position = 0;
    wp_spend(run, is_filled ? segment->size : 0, segment->size, segment->size);
    int fd = wp_new_file(run, 0);
    WP_DO(run, wp_allocate(fd, 0, segment->size, segment->prealloc_method));
    WP_DO(run, wp_sync_fully(fd));
    if (run->error == 0)
        wp_add_sample(&segment->creations, (double)(wp_clock() - start) / WP_MICROSECOND, -1);
    /* Creation leaves zeros in the page cache, which each direct write would have to evict. */
    if (segment->direct)
        wp_drop_cache(fd);
    wp_close(&fd);
}

int wp_open_segment(struct wp_run *run, struct wp_segment *segment, int method, uint64_t bytes)
{
    uint64_t align = wp_alignment_of(run, segment);
    uint64_t usual_size = WP_MIN(WP_MIN(run->settings.segment_size, run->size_limit), 2 * WP_MIB);

    if (segment->size < bytes) {
        segment->size = WP_MAX(usual_size - usual_size % align, wp_round_up(bytes, align));
        segment->creations.count = 0; /* those were of a shorter file */
        wp_renew_segment(run, segment);
    }
    /* Zeros are like old data, so a segment that began with them is written over again. */
    if (segment->position + bytes > segment->size &&
        !wp_method_is(WP_PREALLOC, segment->prealloc_method, WP_WRITES))
        wp_renew_segment(run, segment);
    if (segment->position + bytes > segment->size)
        segment->position = 0;
    return wp_reopen(run, segment->file,
                     wp_sync_open_flags(method) | (segment->direct ? O_DIRECT : 0));
}

void wp_write_commit(struct wp_run *run, struct wp_segment *segment, int fd,
                     struct wp_commit commit)
{
    uint64_t align = wp_alignment_of(run, segment);
    uint64_t start = segment->position;

    /* A commit of whole blocks is unusually kind to reserved space, which btrfs spares the copy on
     * write once, and not twice. So there each begins within the last block of the one before. */
    if (run->storage.copies_on_write && run->settings.workload != WP_LOG && start > 0)
        start = wp_round_up(start, align) - 1;
    uint64_t from = start - start % align;
    for (unsigned i = 1; i <= commit.writes; i++) {
        segment->position = start + commit.bytes * i / commit.writes;
        uint64_t to = wp_round_up(segment->position, align);
        from = WP_MIN(from, to - align);
        wp_spend(run, to - from, run->storage.copies_on_write ? to - from : 0, to);
        wp_write(run, fd, to - from, from, true);
        from = to;
    }
}
