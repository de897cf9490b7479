/* Sets up a long run of commits with the chosen methods, and all that goes on beside them. */
#include "clients.h"

/* A short run cannot afford to fill a long file. */
#define SHORT_SEGMENT (256 * WP_KIB)
/* A virtual machine is often held up for some milliseconds, which must not be most of the run. */
#define LEAST_TIME_FOR_COSTS (60 * WP_MILLISECOND)
/* The commits that only compare reads add this fraction to the time of a run. */
enum { SHARE_FOR_COSTS = 25 };

static int open_segment(struct wp_long_run *run)
{
    struct wp_workspace *work = run->work;
    const struct wp_settings *settings = work->settings;
    uint64_t bytes_left = settings->max_bytes - work->record->bytes_written;
    int result;

    /* There are two segments at once for a moment, and a copy-on-write filesystem doubles them. */
    work->size_limit = WP_MIN(work->size_limit, WP_MIN(work->room, bytes_left) / 4);
    if (run->tally->has_short_segment)
        work->size_limit = WP_MIN(work->size_limit, WP_MAX(SHORT_SEGMENT, 4 * settings->align));
    /* A described log makes each segment in its commit path, unless it reuses them. */
    run->segment.is_made_anew = settings->workload == WP_LOG && !settings->recycled &&
                                run->segment.prealloc_method != WALPROBE_PREALLOC_RECYCLE &&
                                !run->tally->has_short_segment;
    result = wp_segment_open(&run->segment, settings->segment_size);
    return result == -EFBIG && bytes_left < WP_MIB ? -WP_EBYTELIMIT : result;
}

static int start_steady_load(struct wp_long_run *run, struct wp_background *background)
{
    struct wp_workspace *work = run->work;
    struct wp_load *load = &work->record->load;
    int result = wp_background_open(background, work);

    if (result < 0)
        return result;
    if (run->tally->lifts_byte_limit)
        load->byte_limit +=
            (uint64_t)((double)load->bytes_per_s * ((double)work->settings->max_time / WP_SECOND));
    return wp_start_steady_writes(&run->steady_writer, background);
}

static int commit_beside_the_load(struct wp_long_run *run, struct wp_background *background)
{
    uint64_t *checkpoint = &run->tally->traffic.checkpoint;
    int result = run->work->settings->background != 0 ? start_steady_load(run, background) : 0;

    if (result == 0 && *checkpoint > 0)
        result = wp_prepare_checkpoints(&run->checkpointer, run->work, checkpoint,
                                        run->tally->fits_checkpoint);
    if (result < 0)
        return result;
    result = open_segment(run);
    run->tally->conditions.file_bytes = run->segment.size;
    if (result == 0)
        result = run->tally->traffic.alone ? wp_commit_in_threads(run) : wp_commit_in_groups(run);
    wp_segment_close(&run->segment);
    return WP_MIN(result, 0);
}

void wp_time_latency(const struct wp_request *request, struct wp_workspace *work,
                     const struct wp_setup *setup, struct wp_tally *tally, int64_t begun)
{
    struct wp_long_run run = {
        request,
        work,
        tally,
        {work, setup->methods[WALPROBE_CHOICE_PREALLOC],
         .direct = setup->methods[WALPROBE_CHOICE_WRITE] == WALPROBE_WRITE_DIRECT},
        .method = setup->methods[WALPROBE_CHOICE_SYNC],
        .random = work->settings->seed,
        .time_for_costs = WP_MAX((wp_now(work) - begun) / SHARE_FOR_COSTS, LEAST_TIME_FOR_COSTS)};
    struct wp_background background = {0};

    tally->began = true;
    if (tally->lifts_byte_limit)
        work->record->settings.max_bytes = UINT64_MAX;
    wp_init_side_writer(&run.checkpointer);
    wp_init_side_writer(&run.steady_writer);
    wp_meter_open(&run.meter, work);
    tally->obstacle = commit_beside_the_load(&run, &background);
    wp_meter_close(&run.meter, tally->costs);
    tally->ended = true;
    wp_stop_side_writer(&run.checkpointer);
    wp_stop_side_writer(&run.steady_writer);
    work->record->load.bytes_written += run.steady_writer.steps * run.steady_writer.piece;
    wp_close(work->os, &run.checkpointer.fd);
    wp_background_close(&background);
}
