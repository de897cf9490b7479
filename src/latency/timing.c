/* Sets up a long run of commits with the chosen methods, and all that goes on beside them. */
#include "clients.h"

/* A virtual machine is often held up for some milliseconds, which must not be most of the run. */
#define LEAST_TIME_FOR_COSTS (60 * WP_MILLISECOND)
/* The races time the log alone, so the speed of an engine with a second file is told from here. */
#define LEAST_TIME_FOR_SPEED (400 * WP_MILLISECOND)
/* The commits that only compare reads add this fraction to the time of a run. */
enum { SHARE_FOR_COSTS = 25 };

static int start_steady_load(struct wp_long_run *run)
{
    struct wp_run *work = run->work;
    struct wp_background *background = &work->background;
    double seconds = (double)work->settings.max_time / WP_SECOND;

    wp_open_background(work);
    if (work->error < 0)
        return work->error;
    if (run->tally->lifts_byte_limit)
        background->byte_limit += (uint64_t)((double)background->bytes_per_s * seconds);
    return wp_start_steady_writes(&run->steady_writer, work);
}

static bool syncs_in_threads(const struct wp_long_run *run)
{
    return run->tally->traffic.alone && !run->engine.has_one_writer;
}

static int commit_beside_the_load(struct wp_long_run *run)
{
    uint64_t *checkpoint = &run->tally->traffic.checkpoint;
    int result = run->work->settings.background != 0 ? start_steady_load(run) : run->work->error;

    if (result == 0 && *checkpoint > 0)
        result = wp_prepare_checkpoints(&run->checkpointer, run->work, checkpoint,
                                        run->tally->fits_checkpoint);
    if (result < 0)
        return result;
    if (!syncs_in_threads(run))
        wp_open_second_file(run);
    if (run->tally->with_second_file)
        run->time_for_costs = WP_MAX(run->time_for_costs, LEAST_TIME_FOR_SPEED);
    result = wp_open_log(run);
    run->tally->conditions.file_bytes = run->segment.size;
    if (result == 0)
        result = syncs_in_threads(run) ? wp_commit_in_threads(run) : wp_commit_in_groups(run);
    if (run->tally->traffic.rate > 0 && run->tally->commits > 0)
        wp_tally_queue(run->tally, run->length);
    wp_close(&run->fd);
    wp_close(&run->second.fd);
    return WP_MIN(result, 0);
}

/* The row of the named engine, if any, with what the options say in its place. */
static struct wp_engine describe_engine(int log, const struct wp_traffic *traffic)
{
    struct wp_engine engine = {.log = NULL};

    if (log != 0)
        engine = *wp_engine_of_log(log);
    if (traffic->second_syncs > 0)
        engine.second_file =
            (struct wp_second_file){.bytes = traffic->second_bytes, .syncs = traffic->second_syncs};
    engine.has_one_writer |= traffic->has_one_writer;
    return engine;
}

void wp_time_latency(struct wp_record *record, struct wp_run *work, const struct wp_setup *setup,
                     struct wp_tally *tally)
{
    struct wp_long_run run = {
        record,
        work,
        tally,
        {setup->methods[WP_PREALLOC], .direct = setup->methods[WP_WRITE] == WP_DIRECT},
        .fd = -1,
        .second.fd = -1,
        .engine = describe_engine(work->settings.log, &tally->traffic),
        .method = setup->methods[WP_SYNC],
        .random = work->settings.seed,
        .processors = wp_read_processor_times(),
        .time_for_costs =
            WP_MAX((wp_clock() - work->start) / SHARE_FOR_COSTS, LEAST_TIME_FOR_COSTS)};

    tally->began = true;
    if (tally->lifts_byte_limit)
        work->settings.max_bytes = UINT64_MAX;
    wp_init_side_writer(&run.checkpointer);
    wp_init_side_writer(&run.steady_writer);
    wp_meter_open(&run.meter, &work->storage);
    tally->obstacle = commit_beside_the_load(&run);
    wp_meter_close(&run.meter, tally->costs);
    tally->ended = true;
    wp_stop_side_writer(&run.checkpointer);
    wp_stop_side_writer(&run.steady_writer);
    work->background.bytes_written += run.steady_writer.steps * run.steady_writer.piece;
    wp_close(&run.checkpointer.fd);
    if (work->background.fd >= 0)
        (void)wp_sync_fully(work->background.fd);
    wp_close(&work->background.fd);
}
