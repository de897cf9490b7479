/* Writing to another file at a steady rate, between the commits of a race. */
#include "measure.h"
#include "../method/method.h"
#include "../util/random.h"

/* The file is written over again and again. It holds some seconds of the load, so that a block has
 * reached the disk before its turn comes again, but no more than a drive's cache usually does. */
enum { FILE_SECONDS = 4 };
#define LARGEST_FILE (64 * WP_MIB)
/* The load may write this many times what the rest of the run may. */
enum { LOAD_LIMIT_FACTOR = 64 };
/* A disk that cannot take the rate falls behind for good. So much of a backlog is written. */
#define LONGEST_BACKLOG (WP_SECOND / 4)
/* What the disk sustains is judged by a write that takes this long, or else fills the file. */
#define TIME_TO_SUSTAIN (WP_SECOND / 5)

uint64_t wp_background_size(const struct wp_settings *settings)
{
    uint64_t rate = settings->background != 0 ? settings->background : WP_AUTO_RATE;
    uint64_t size = rate < LARGEST_FILE / FILE_SECONDS ? rate * FILE_SECONDS : LARGEST_FILE;

    return (size / WP_BURST_BYTES + (size % WP_BURST_BYTES != 0)) * WP_BURST_BYTES;
}

/* Every piece begins anew with random bytes, so that no two are alike. */
static int write_background(struct wp_background *background, uint64_t bytes)
{
    struct wp_workspace *work = background->work;
    struct wp_load *load = &work->record->load;
    int result = load->bytes_written + bytes > load->byte_limit ? -WP_EBYTELIMIT : 0;

    while (result == 0 && bytes > 0) {
        size_t part = (size_t)WP_MIN(bytes, WP_BURST_BYTES - background->position % WP_BURST_BYTES);

        wp_random_fill(&work->random, background->data, part);
        result =
            wp_write_all(work->os, background->fd, background->data, part, background->position);
        background->position = (background->position + part) % background->size;
        background->dirty = true;
        load->bytes_written += part;
        bytes -= part;
    }
    return result;
}

int wp_background_settle(struct wp_background *background)
{
    int result = background->dirty ? wp_sync_fully(background->work->os, background->fd) : 0;

    background->dirty = false;
    return result;
}

/* Half of what the disk sustains. */
static int find_rate(struct wp_background *background, uint64_t *rate)
{
    struct wp_workspace *work = background->work;
    uint64_t bytes = WP_BURST_BYTES / 2;
    int64_t took = 0;
    int result = 0;

    while (result == 0 && took < TIME_TO_SUSTAIN && 2 * bytes <= background->size) {
        int64_t start = wp_now(work);

        bytes *= 2;
        result = write_background(background, bytes);
        if (result == 0)
            result = wp_background_settle(background);
        took = wp_now(work) - start;
    }
    if (result == 0)
        *rate = (uint64_t)((double)bytes * WP_SECOND / (double)WP_MAX(took, 1) / 2) + 1;
    return result;
}

int wp_background_open(struct wp_background *background, struct wp_workspace *work)
{
    const struct wp_settings *settings = work->settings;
    struct wp_load *load = &work->record->load;
    uint64_t size = WP_MIN(wp_background_size(settings), WP_MIN(work->size_limit, work->room / 2));
    char name[WP_NAME_MAX];

    *background =
        (struct wp_background){work, wp_new_file(work, name), size - size % WP_BURST_BYTES,
                               .data = malloc(WP_BURST_BYTES)};
    if (background->fd < 0)
        return background->fd;
    if (background->data == NULL)
        return -ENOMEM;
    if (background->size == 0)
        return -ENOSPC;
    work->room -= background->size;
    load->byte_limit = WP_MIN(settings->max_bytes, WP_GIB) * LOAD_LIMIT_FACTOR;
    if (settings->background != 0 && settings->background != WP_AUTO_RATE)
        load->bytes_per_s = settings->background;
    return load->bytes_per_s == 0 ? find_rate(background, &load->bytes_per_s) : 0;
}

static int write_burst(struct wp_background *background, uint64_t bytes)
{
    int result = write_background(background, bytes);

    return result < 0 ? result : wp_start_writing(background->work->os, background->fd);
}

/* A writer with its own thread would have sent its bursts while the last commit waited, and the
 * drive would have worked on them. So each burst but the last is given its time here. That time
 * makes nothing more come due, since such a writer takes none from the commits. Whole pages only
 * are written, as by a database; the rest waits for the next call. */
int wp_background_catch_up(struct wp_background *background)
{
    const uint64_t page = 4 * WP_KIB;
    struct wp_workspace *work = background->work;
    double bytes_per_ns = (double)work->record->load.bytes_per_s / WP_SECOND;
    int64_t next = wp_now(work);
    uint64_t due =
        (uint64_t)(bytes_per_ns * (double)WP_MIN(next - background->since, LONGEST_BACKLOG));
    uint64_t left = WP_MIN(due - due % page, background->size);
    int result = 0;

    while (result == 0 && left > WP_BURST_BYTES) {
        uint64_t early = WP_MIN(left - WP_BURST_BYTES, WP_BURST_BYTES);

        result = write_burst(background, early);
        left -= early;
        next += (int64_t)((double)early / bytes_per_ns);
        if (result == 0 && next > wp_now(work))
            (void)work->os->pause(work->os, next - work->latest);
    }
    if (result == 0)
        result = write_burst(background, left);
    background->since = wp_now(work) - (int64_t)((double)(due % page) / bytes_per_ns);
    return result;
}

void wp_background_close(struct wp_background *background)
{
    if (background->work == NULL)
        return;
    (void)wp_background_settle(background);
    background->work->room += background->size;
    wp_close(background->work->os, &background->fd);
    free(background->data);
}
