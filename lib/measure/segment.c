/* Writing commits forward through a test segment, with the code that hosts call. */
#include "measure.h"
#include "../method/method.h"
#include "../util/random.h"

/* A longer write is made in parts, which bounds the memory of a run. */
#define LONGEST_WRITE (2 * WP_MIB)

static uint64_t round_up(uint64_t bytes, uint64_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

void wp_segment_close(struct wp_segment *segment)
{
    for (size_t i = 0; segment->work != NULL && i < WP_COUNT(segment->fds); i++)
        wp_close(segment->work->os, &segment->fds[i]);
}

/* The old file stays until the race ends: freeing it would be charged to the next sync. */
int wp_segment_renew(struct wp_segment *segment)
{
    struct wp_workspace *work = segment->work;
    bool filled = wp_method_is(WALPROBE_CHOICE_PREALLOC, segment->prealloc_method, WP_WRITES);
    int result = wp_must_stop(work, work->deadline);
    int64_t start;
    double time_us;

    wp_segment_close(segment);
    if (result == 0)
        result = wp_spend(work, filled ? segment->size : 0, segment->size);
    if (result < 0)
        return result;
    wp_next_name(work, segment->name);
    start = wp_now(work);
    result = -EINTR;
    for (int tries = 0; result == -EINTR && tries < WP_MOST_INTERRUPTED; tries++)
        result = wp_segment_create(work->os, work->dir, segment->name, segment->size, 0600,
                                   segment->prealloc_method);
    time_us = (double)(wp_now(work) - start) / 1e3;
    if (result == -EIO)
        work->evidence->sync[wp_full_sync_method(&work->os->platform)].timed_error = result;
    segment->position = 0;
    segment->total_creation_us += time_us;
    if (result < 0 || segment->creations == NULL)
        return WP_MIN(result, 0);
    /* Noise only ever adds time, so of a few creations the quickest stands for them all. */
    if (segment->quickest_creation_us <= 0 || time_us < segment->quickest_creation_us)
        segment->quickest_creation_us = time_us;
    wp_add_sample(segment->creations, time_us, -1);
    /* Zeros that stood in for a refused method must not be timed under its name. */
    return result == segment->prealloc_method ? 0 : -EOPNOTSUPP;
}

int wp_segment_open(struct wp_segment *segment, uint64_t most_bytes)
{
    struct wp_workspace *work = segment->work;
    const struct wp_settings *settings = work->settings;
    uint64_t size = WP_MIN(settings->segment_size, work->size_limit);

    segment->align = settings->workload == WP_LOG ? work->log_alignment : settings->block_size;
    if (segment->direct && settings->workload == WP_LOG)
        segment->align = round_up(segment->align, work->direct_alignment);
    size = WP_MIN(size, WP_MAX(2 * WP_MIB, round_up(most_bytes, segment->align)));
    segment->size = size - size % segment->align;
    memset(segment->fds, -1, sizeof segment->fds);
    if (settings->recycled || segment->prealloc_method == WALPROBE_PREALLOC_RECYCLE)
        segment->prealloc_method = WALPROBE_PREALLOC_WRITE_ZEROS;
    else if (segment->is_raced)
        segment->creations = wp_series_for(&work->record->samples, WALPROBE_CHOICE_PREALLOC,
                                           segment->prealloc_method, WP_CREATE, segment->size);
    return segment->size == 0 ? -EFBIG : wp_segment_renew(segment);
}

int wp_segment_make_room(struct wp_segment *segment, int method, uint64_t bytes)
{
    struct wp_workspace *work = segment->work;
    int result = 0;

    if (segment->position > 0 && segment->position + bytes > segment->size) {
        if (segment->creations == NULL && !segment->is_made_anew &&
            wp_method_is(WALPROBE_CHOICE_PREALLOC, segment->prealloc_method, WP_WRITES))
            segment->position = 0;
        else if ((result = wp_segment_renew(segment)) < 0)
            return result;
    }
    if (segment->fds[method] < 0)
        segment->fds[method] = wp_open_for_commits(work, segment->name, method, segment->direct, 0);
    /* Creation leaves zeros in the page cache, which each direct write would have to evict. */
    if (segment->direct && segment->position == 0 && segment->fds[method] >= 0)
        (void)work->os->drop_cache(work->os, segment->fds[method]);
    return WP_MIN(segment->fds[method], 0);
}

/* One sample while it is written. */
struct writing {
    struct wp_segment *segment;
    int method;
    struct wp_sample *sample;
    char *data; /* fresh for the sample, so that nothing can compress it */
    uint64_t data_size, data_used;
};

static int note_failure(const struct writing *writing, int result)
{
    if (result < 0 && result != -EINTR)
        writing->sample->seen->timed_error = result;
    return result;
}

static int sync_segment(const struct writing *writing)
{
    const struct wp_segment *segment = writing->segment;

    return writing->method == 0
               ? 0
               : note_failure(writing, wp_sync(segment->work->os, segment->fds[writing->method],
                                               writing->method));
}

/* Adds to the log as much of *LEFT as fits one write, which is padded at both ends. As a server
 * does, it syncs a full segment before it goes on in the next; creation is charged elsewhere. */
static int write_part(struct writing *writing, uint64_t *left, bool begins_commit)
{
    struct wp_segment *segment = writing->segment;
    struct wp_workspace *work = segment->work;
    uint64_t align = segment->align;
    uint64_t from;
    uint64_t to;
    int result = 0;

    if (segment->position == segment->size && (result = sync_segment(writing)) == 0) {
        wp_stop_stopwatch(work, writing->sample, 0);
        result = wp_segment_make_room(segment, writing->method, 1);
        wp_start_stopwatch(work, writing->sample);
    }
    from = segment->position;
    segment->position += WP_MIN(*left, WP_MIN(segment->size - from, WP_MAX(LONGEST_WRITE, align)));
    *left -= segment->position - from;
    to = round_up(WP_MAX(segment->position, 1), align);
    from = WP_MIN(begins_commit ? from - from % align : round_up(from, align), to - align);
    if (writing->data_used + (to - from) > writing->data_size)
        writing->data_used = 0;
    if (result == 0)
        result = wp_spend(work, to - from, work->evidence->system.copy_on_write ? to - from : 0);
    if (result == 0)
        result = wp_write_all(work->os, segment->fds[writing->method],
                              writing->data + writing->data_used, (size_t)(to - from), from);
    writing->data_used += to - from;
    return result == -EIO ? note_failure(writing, result) : result;
}

static int write_record(struct writing *writing, uint64_t bytes, bool begins_commit)
{
    int result = write_part(writing, &bytes, begins_commit);

    while (result == 0 && bytes > 0)
        result = write_part(writing, &bytes, false);
    return result;
}

static int write_commit(struct writing *writing, const struct wp_plan *plan,
                        const struct wp_commit *commit, int64_t deadline)
{
    struct wp_segment *segment = writing->segment;
    bool writes_wait =
        segment->direct || wp_method_is(WALPROBE_CHOICE_SYNC, writing->method, WP_BY_FLAG);
    uint64_t bytes = commit->bytes;
    int result = 0;

    if (commit->reaches_block)
        bytes = round_up(segment->position, plan->block) + 1 - segment->position;
    /* A commit of whole blocks is unusually kind to reserved space, which btrfs spares the copy on
     * write once, and not twice. So where preallocation is raced, each ends within its last block.
     */
    if (segment->is_raced && plan->block == 0 && segment->position > 0)
        segment->position = round_up(segment->position, segment->align) - 1;
    if (segment->background != NULL && (result = wp_background_catch_up(segment->background)) < 0)
        return result;
    wp_start_stopwatch(segment->work, writing->sample);
    for (unsigned i = 0; result == 0 && i < commit->writes; i++) {
        result = writes_wait || i == 0 ? wp_must_stop(segment->work, deadline) : 0;
        if (result == 0)
            result = write_record(
                writing, bytes * (i + 1) / commit->writes - bytes * i / commit->writes, i == 0);
    }
    if (result == 0)
        result = sync_segment(writing);
    wp_stop_stopwatch(segment->work, writing->sample, commit->weight);
    return result;
}

int wp_segment_commit(struct wp_segment *segment, int method, const struct wp_plan *plan,
                      int64_t deadline, struct wp_sample *sample)
{
    struct wp_workspace *work = segment->work;
    uint64_t size = WP_MIN(plan->most_bytes, WP_MAX(LONGEST_WRITE, segment->align));
    struct writing writing = {segment, method, sample,
                              .data_size = round_up(size + 2 * segment->align, 8)};
    int result = wp_segment_make_room(segment, method, plan->most_bytes);

    sample->seen = segment->direct == work->settings->direct ? &work->evidence->sync[method]
                                                             : &work->evidence->other_write[method];
    if ((writing.data = wp_aligned((size_t)writing.data_size)) == NULL)
        return -ENOMEM;
    wp_random_fill(&work->random, writing.data, (size_t)writing.data_size);
    for (unsigned i = 0; result == 0 && i < plan->count; i++)
        result = write_commit(&writing, plan, &plan->commits[i], deadline);
    free(writing.data);
    return result;
}
