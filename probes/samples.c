/* One round of a race: each entrant takes one sample of a workload.
 *
 *   commit   one block and a sync
 *   mixed    three commits of random sizes, with 12 blocks in all
 *   bulk     32 blocks and a sync
 *   load     512, as a server writes when it loads data
 *   log      the commits that the settings describe
 *   loaded   the usual deciding workload, beside the background's writes
 *   extend   a new file is extended by 256 KiB, which are then written and synced
 *   tree     32 new files of 24 KiB are written and synced, as by CREATE DATABASE */
#include "run.h"

enum { TREE_FILES = 32 };

/* Its figures are the weighted means of its commits'. */
struct sample {
    struct wp_run *run;
    struct wp_entrant *entrant;
    int workload;
    double weight, squares, bytes, time_us, flushes; /* weighted sums */
    bool is_uncounted;
};

static struct wp_activity end_timing(struct sample *sample, struct wp_commit commit)
{
    struct wp_activity activity = wp_poll(&sample->run->storage);
    struct wp_series *series = &sample->entrant->series[sample->workload];
    double time_us = (double)activity.time / WP_MICROSECOND;

    sample->weight += commit.weight;
    sample->squares += commit.weight * commit.weight;
    sample->bytes += commit.weight * (double)commit.bytes;
    sample->time_us += commit.weight * time_us;
    sample->flushes += commit.weight * (double)activity.flushes;
    sample->is_uncounted |= !wp_counts_flushes(&sample->run->storage, activity);
    series->longest_us = WP_MAX(series->longest_us, time_us);
    return activity;
}

/* With a BLOCK, the commit is made just long enough to reach the next such block. */
static void time_commit(struct sample *sample, struct wp_commit commit, uint64_t block)
{
    struct wp_run *run = sample->run;
    struct wp_segment *segment = sample->entrant->segment;
    int check = wp_check_of(run, sample->entrant->setup);
    int fd = wp_open_segment(run, segment, wp_method_of(check), WP_MAX(commit.bytes, block));
    struct wp_commit written = commit;

    if (block != 0)
        written.bytes = wp_round_up(segment->position, block) + 1 - segment->position;
    if (sample->workload == WP_LOADED)
        wp_catch_up(run);
    wp_poll(&run->storage);
    wp_write_commit(run, segment, fd, written);
    wp_end_commit(run, check, fd);
    struct wp_activity activity = end_timing(sample, commit);
    run->evidence[check].timed_without_flush |=
        run->error == 0 && activity.is_counted && activity.flushes == 0;
    wp_close(&fd);
}

/* A sample has every kind of commit, weighted by how often it occurs, so that rare commits count in
 * each. A commit that reaches a new block can cost twice as much as one that does not, so a kind
 * that is smaller than a block is timed both ways. The second way is taken from 1 to 3 times, or a
 * stall that comes at regular intervals could always fall on the commit of least weight. */
static void time_log(struct sample *sample, uint64_t random)
{
    const struct wp_settings *settings = &sample->run->settings;
    uint64_t block = WP_MAX(settings->align, 4 * WP_KIB);

    for (const struct wp_commit *kind = settings->commits; kind->weight > 0; kind++) {
        uint64_t fitting = (block - 1) / kind->bytes;
        unsigned times = 1 + wp_random_below(&random, WP_MAX(WP_MIN(fitting, 3), 1));
        double reaching = fitting > 0 ? kind->weight * (double)kind->bytes / (double)block : 0;

        if (fitting > 0)
            time_commit(sample, (struct wp_commit){kind->bytes, kind->writes, reaching}, block);
        for (unsigned i = 0; i < times; i++)
            time_commit(
                sample,
                (struct wp_commit){kind->bytes, kind->writes, (kind->weight - reaching) / times},
                0);
    }
}

unsigned wp_draw_writes(int workload, uint64_t random, unsigned *writes)
{
    static const unsigned totals[] = {
        [WP_COMMIT] = 1, [WP_MIXED] = 12, [WP_BULK] = 32, [WP_LOAD] = 512};

    writes[0] = totals[workload];
    if (workload != WP_MIXED)
        return 1;
    writes[1] = 1 + wp_random_below(&random, 2);
    writes[2] = 1 + wp_random_below(&random, 3);
    writes[0] -= writes[1] + writes[2];
    return 3;
}

static void time_blocks(struct sample *sample, int workload, uint64_t random)
{
    uint64_t block = sample->run->settings.block_size;
    unsigned writes[WP_MOST_BLOCK_COMMITS];

    for (unsigned i = wp_draw_writes(workload, random, writes); i > 0; i--)
        time_commit(sample, (struct wp_commit){writes[i - 1] * block, writes[i - 1], 1}, 0);
}

/* Times COUNT new files of that SIZE. They stay until the race ends, as a segment does. */
static void time_files(struct sample *sample, unsigned count, uint64_t size)
{
    struct wp_run *run = sample->run;
    const int *methods = sample->entrant->setup.methods;
    int extend = wp_word_value(WP_PREALLOC, wp_word(WP_EXTEND, methods[WP_EXTEND]));
    int tree = count > 1 ? methods[WP_TREE_SYNC] : WP_FSYNC_EACH;
    unsigned first = run->files;

    wp_spend(run, count * size * (extend == WP_ZEROS ? 2 : 1), count * size, size);
    wp_poll(&run->storage);
    for (unsigned i = 0; i < count; i++) {
        int fd = wp_new_file(run, 0);

        WP_DO(run, wp_allocate(fd, 0, size, extend));
        wp_write(run, fd, size, 0, true);
        if (tree == WP_FSYNC_EACH || tree == WP_HINTED)
            WP_DO(run, tree == WP_HINTED ? wp_start_writing(fd) : wp_sync_fully(fd));
        wp_close(&fd);
    }
    for (unsigned i = 0; i < count && (tree == WP_HINTED || tree == WP_DEFERRED); i++) {
        int fd = wp_reopen(run, first + i, 0);

        WP_DO(run, wp_sync_fully(fd));
        wp_close(&fd);
    }
    if (tree == WP_SYNCFS)
        WP_DO(run, WP_SYNCFS_OF(run->scratch));
    if (count > 1)
        WP_DO(run, wp_sync_fully(run->scratch));
    end_timing(sample, (struct wp_commit){count * size, count, 1});
}

static void take_sample(struct wp_run *run, struct wp_entrant *entrant, int workload,
                        uint64_t random)
{
    enum { LEAST_CLOCK_STEPS = 10 };
    struct sample sample = {run, entrant, workload, .weight = 0};
    struct wp_series *series = &entrant->series[workload];
    int commits = workload == WP_LOADED ? wp_usual_workload(&run->settings) : workload;

    /* An idle sample waits until the disk has all of the background's writes. */
    if (workload != WP_LOADED && run->background.fd >= 0)
        WP_DO(run, wp_sync_fully(run->background.fd));
    run->background.since = wp_clock() - entrant->backlog;
    if (workload == WP_EXTENSION)
        time_files(&sample, 1, 256 * WP_KIB);
    else if (workload == WP_TREE)
        time_files(&sample, TREE_FILES, 24 * WP_KIB);
    else if (commits == WP_LOG)
        time_log(&sample, random);
    else
        time_blocks(&sample, commits, random);
    if (workload == WP_LOADED)
        entrant->backlog = wp_clock() - run->background.since;
    if (sample.time_us / sample.weight * WP_MICROSECOND <=
        LEAST_CLOCK_STEPS * (double)run->clock_step)
        wp_take_result(run, -WP_ECLOCK);
    if (run->error < 0)
        return;
    wp_add_sample(series, sample.time_us / sample.weight,
                  sample.is_uncounted ? -1 : sample.flushes / sample.weight);
    series->bytes = sample.bytes / sample.weight;
    series->commits +=
        workload == WP_TREE ? TREE_FILES : sample.weight * sample.weight / sample.squares;
}

void wp_run_round(struct wp_run *run, struct wp_entrant **order, unsigned count, int workload)
{
    uint64_t random = wp_random(&run->random);

    for (; count > 0; count--) {
        unsigned next = wp_random_below(&run->random, count);

        take_sample(run, order[next], workload, random);
        order[next] = order[count - 1];
    }
}
