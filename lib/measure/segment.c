/* Writing commits forward through a segment, with the code that hosts call. */
#include "measure.h"
#include "../method/method.h"
#include "../util/random.h"

static void close_track_files(struct wp_track *track)
{
    for (size_t i = 0; i < WP_COUNT(track->fds); i++)
        wp_close(track->session->os, &track->fds[i]);
}

/* The old file stays until the race ends: freeing it would be charged to the next sync. */
int wp_track_renew(struct wp_track *track)
{
    struct wp_session *session = track->session;
    bool writes_zeros = track->prealloc_method == WALPROBE_PREALLOC_WRITE_ZEROS;
    int result = wp_must_stop(session, session->deadline);
    int64_t start;

    close_track_files(track);
    if (result == 0)
        result = writes_zeros ? wp_spend(session, track->size) : wp_reserve(session, track->size);
    if (result < 0)
        return result;
    wp_scratch_next_name(&session->scratch, track->name);
    start = wp_now(session);
    result = wp_segment_create(session->os, session->scratch.dir, track->name, track->size, 0600,
                               track->prealloc_method);
    if (result == -EIO)
        track->failed_sync = wp_full_sync_method(session->os);
    if (result < 0)
        return result;
    if (track->creations < WP_MAX_ROUNDS)
        track->creation_us[track->creations++] = (double)(wp_now(session) - start) / 1e3;
    track->position = 0;
    /* A fall back to zeros must not be timed under another method's name. */
    return result == track->prealloc_method || !track->is_raced ? 0 : -EOPNOTSUPP;
}

int wp_track_open(struct wp_track *track, struct wp_session *session, int prealloc_method,
                  bool is_raced, unsigned most_writes)
{
    uint64_t block = session->settings->block_size;
    uint64_t blocks = WP_MAX(2 * WP_MIB / block, most_writes);

    memset(track, 0, sizeof *track);
    memset(track->fds, -1, sizeof track->fds);
    track->session = session;
    track->prealloc_method = prealloc_method;
    track->is_raced = is_raced;
    track->size = WP_MIN(session->settings->segment_size, blocks * block);
    track->size = WP_MIN(track->size, session->size_limit / block * block);
    if (track->size == 0)
        return -EFBIG;
    track->block_count = WP_MAX(1, WP_MIN(WP_BULK_WRITES, 256 * WP_KIB / block));
    return wp_track_renew(track);
}

int wp_track_open_shared(struct wp_track *track, struct wp_session *session, unsigned most_writes)
{
    const struct wp_wish *wish = &session->settings->wishes[WALPROBE_CHOICE_PREALLOC];
    int method = wish->pinned != 0 ? wish->pinned : wish->fallback;

    return wp_track_open(track, session, method, false, most_writes);
}

void wp_track_close(struct wp_track *track)
{
    if (track->session == NULL)
        return;
    close_track_files(track);
    free(track->blocks);
    track->blocks = NULL;
}

/* Fresh data for PLAN, and on a raced track one more block in front, for the write that takes two.
 */
static int draw_blocks(struct wp_track *track, const struct wp_plan *plan)
{
    uint64_t block = track->session->settings->block_size;
    uint64_t needed = WP_MIN(plan->total_writes, track->block_count) + track->is_raced;

    if (track->blocks == NULL)
        track->blocks = wp_aligned((size_t)((track->block_count + track->is_raced) * block));
    if (track->blocks == NULL)
        return -ENOMEM;
    wp_random_fill(&track->session->random, track->blocks, (size_t)(needed * block));
    return 0;
}

/* All that is not timed: room in the track, a descriptor, and fresh data. */
static int prepare_sample(struct wp_track *track, int method, const struct wp_plan *plan)
{
    struct wp_session *session = track->session;
    uint64_t block = session->settings->block_size;
    /* Zeros are like old data, so sync methods may rewrite them as in a recycled segment. */
    bool first_pass_only =
        track->is_raced || track->prealloc_method != WALPROBE_PREALLOC_WRITE_ZEROS;
    int result = wp_spend_in_place(session, plan->total_writes * block);

    if (result == 0 && first_pass_only && track->position > 0 &&
        track->position + plan->total_writes * block > track->size)
        result = wp_track_renew(track);
    if (result < 0)
        return result;
    if (track->fds[method] < 0)
        track->fds[method] = wp_open_for_commits(session, track->name, method);
    if (track->fds[method] < 0)
        return track->fds[method];
    /* Creation leaves zeros in the page cache, which each direct write would have to evict. */
    if (session->settings->direct && track->position == 0)
        (void)session->os->drop_cache(session->os, track->fds[method]);
    return draw_blocks(track, plan);
}

/* Writes the next block from the NUMBERth of the data. A commit seldom ends with its block, so a
 * server begins the next by writing that block again, in the same call. Only preallocation methods
 * differ in that: on btrfs, reserved space is spared the copy on write once, and not twice. */
static int write_next_block(struct wp_track *track, int fd, uint64_t number, bool begins_commit)
{
    struct wp_session *session = track->session;
    size_t block = (size_t)session->settings->block_size;
    uint64_t at = track->position % track->size;
    size_t again = track->is_raced && begins_commit && at > 0 ? block : 0;
    const char *data = track->blocks + (number % track->block_count + track->is_raced) * block;
    int result = wp_spend_in_place(session, again);

    track->position += block;
    if (result < 0)
        return result;
    return wp_write_all(session->os, fd, data - again, again + block, at - again);
}

int wp_track_run(struct wp_track *track, int method, const struct wp_plan *plan, int64_t deadline,
                 struct wp_sample *sample)
{
    struct wp_session *session = track->session;
    bool writes_wait = session->settings->direct || wp_sync_open_flags(session->os, method) > 0;
    struct wp_stopwatch watch;
    uint64_t written = 0;
    int result = prepare_sample(track, method, plan);

    wp_stopwatch_start(session, &watch);
    for (unsigned commit = 0; result == 0 && commit < plan->commits; commit++) {
        for (int i = 0; result == 0 && i < plan->writes[commit]; i++, written++) {
            if (writes_wait || i == 0)
                result = wp_must_stop(session, deadline);
            if (result == 0)
                result = write_next_block(track, track->fds[method], written, i == 0);
        }
        if (result == -EIO || (result == 0 && method != 0 &&
                               (result = wp_sync(session->os, track->fds[method], method)) < 0))
            track->failed_sync = method;
    }
    wp_stopwatch_stop(session, &watch, plan->commits, sample);
    return result;
}
