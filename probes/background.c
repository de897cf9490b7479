/* Writing to another file at a steady rate. The library has no threads, so before each commit it
 * writes what has come due, in bursts as large as those of PostgreSQL's checkpointer. */
#include "run.h"

static void write_burst(struct wp_run *run, uint64_t bytes)
{
    struct wp_background *background = &run->background;

    if (background->bytes_written + bytes > background->byte_limit)
        wp_take_result(run, -WP_EBYTELIMIT);
    if (background->position + bytes > background->size)
        background->position = 0;
    wp_write(run, background->fd, bytes, background->position, true);
    WP_DO(run, wp_start_writing(background->fd));
    background->position += bytes;
    background->bytes_written += run->error == 0 ? bytes : 0;
}

void wp_open_background(struct wp_run *run)
{
    struct wp_background *background = &run->background;
    uint64_t rate = run->settings.background != 0 ? run->settings.background : WP_AUTO_RATE;
    int64_t took = 0;

    /* The file is written over again and again. It holds some seconds of the load, so that a block
     * has reached the disk before its turn comes again, but no more than a drive's cache does. */
    background->size =
        WP_MIN(4 * WP_MIN(rate, 16 * WP_MIB), WP_MIN(run->size_limit, run->room / 2));
    background->size = WP_MAX(background->size, WP_BURST);
    background->byte_limit = 64 * WP_MIN(run->settings.max_bytes, WP_GIB);
    wp_spend(run, 0, background->size, background->size);
    background->fd = wp_new_file(run, 0);
    if (rate != WP_AUTO_RATE)
        background->bytes_per_s = rate;
    if (background->bytes_per_s != 0)
        return;
    /* Half of what the disk sustains in a write of a fifth of a second, or of the whole file. */
    for (uint64_t size = WP_BURST; size <= background->size && took < WP_SECOND / 5; size *= 2) {
        int64_t start = wp_clock();

        write_burst(run, size);
        WP_DO(run, wp_sync_fully(background->fd));
        took = wp_clock() - start + 1;
        background->bytes_per_s = size * WP_SECOND / (uint64_t)took / 2 + 1;
    }
}

void wp_catch_up(struct wp_run *run)
{
    struct wp_background *background = &run->background;
    double time_per_byte = (double)WP_SECOND / (double)background->bytes_per_s;
    int64_t next = wp_clock();
    /* A disk that cannot take the rate falls behind for good, so a backlog is cut short. */
    uint64_t due =
        (uint64_t)((double)WP_MIN(next - background->since, WP_SECOND / 4) / time_per_byte);
    uint64_t part_of_page = due % (4 * WP_KIB); /* it waits for the next call */
    uint64_t left = WP_MIN(due - part_of_page, background->size);

    /* A writer with its own thread would have sent its bursts while the last commit waited. So
     * after each but the last we wait as long as it would have, and nothing more comes due
     * meanwhile. */
    while (left > WP_BURST && wp_goes_on(run)) {
        uint64_t early = WP_MIN(left - WP_BURST, WP_BURST);

        write_burst(run, early);
        left -= early;
        next += (int64_t)((double)early * time_per_byte);
        wp_pause(next - wp_clock());
    }
    write_burst(run, left);
    background->since = wp_clock() - (int64_t)((double)part_of_page * time_per_byte);
}
