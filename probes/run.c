/* One run, in order: find the place and its disks, check what is real, and race. */
#include "run.h"

#include <libgen.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

void wp_prepare_run(struct wp_run *run, const struct wp_request *request)
{
    run->request = *request;
    run->settings = request->settings;
    run->random = request->settings.seed;
    run->start = wp_clock();
    run->deadline = run->start + (int64_t)request->settings.max_time;
    run->log_alignment = request->settings.align;
    run->direct_alignment = 4 * WP_KIB;
    run->parent = run->scratch = run->lock = run->background.fd = -1;
    WP_SET(run->directory, "%s", request->directory);
}

/* An engine's log may lie on another disk than its data, behind a link or a mount, and then it is
 * that disk which counts. */
static int open_place(struct wp_run *run)
{
    char path[WP_PATH_MAX];
    struct stat status;

    WP_SET(path, "%s/%s", run->request.directory, wp_word(WP_LOG_PLACES, run->settings.log));
    if (run->settings.log != 0 && run->directory[0] != '\0' && lstat(path, &status) == 0)
        WP_SET(run->directory, "%s", path);
    if (realpath(run->directory, path) == NULL || stat(path, &status) < 0)
        return wp_result(-1);
    bool is_log_file =
        !S_ISDIR(status.st_mode) && !wp_is_same(run->directory, run->request.directory);
    WP_SET(run->directory, "%s", is_log_file ? dirname(path) : path);
    return wp_result(open(run->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

/* A run takes at most half of the free space, and stays under the limit on a file's size. A sandbox
 * may coarsen or freeze the clock. */
static void find_limits(struct wp_run *run)
{
    enum { CLOCK_READS = 200, SLOW_READS = 50 };
    struct rlimit file_size = {RLIM_INFINITY, RLIM_INFINITY};
    struct statvfs volume = {0};

    (void)getrlimit(RLIMIT_FSIZE, &file_size);
    run->size_limit = file_size.rlim_cur == RLIM_INFINITY ? UINT64_MAX : file_size.rlim_cur;
    (void)fstatvfs(run->parent, &volume);
    run->filesystem_block = volume.f_bsize;
    run->room = volume.f_blocks == 0 ? UINT64_MAX : (uint64_t)volume.f_bavail * volume.f_frsize / 2;
    wp_take_result(run, run->room < WP_MIB ? -ENOSPC : 0);
    for (int reads = 0; reads < CLOCK_READS + (run->clock_step == 0 ? SLOW_READS : 0); reads++) {
        int64_t before = wp_clock();

        if (reads >= CLOCK_READS)
            wp_pause(WP_MILLISECOND);
        int64_t step = wp_clock() - before;
        if (step > 0 && (run->clock_step == 0 || step < run->clock_step))
            run->clock_step = step;
    }
}

/* Where O_DIRECT does not work, a host that offers buffered writes too falls back on those. So does
 * an engine that pads its writes to the disk's block, if it can find none. */
static void fit_writes_to_disk(struct wp_run *run)
{
    struct wp_settings *settings = &run->settings;
    struct wp_preference *write = &settings->preferences[WP_WRITE];
    bool has_choice = write->pinned == 0 && write->offered[1] != 0;
    uint64_t block =
        strtoul(WP_ATTRIBUTE(run->storage.disks[0].name, "/queue/physical_block_size"), NULL, 10);
    bool block_fits =
        block > 0 && block <= settings->align && major(run->storage.outer.number) != 0;

    if (settings->align_follows_disk && block_fits)
        run->log_alignment = block;
    run->engine_buffers = settings->writes_follow_disk && !block_fits && has_choice;
    if (settings->direct || has_choice)
        wp_check_direct(run);
    if (has_choice && (run->direct_ignored || run->engine_buffers)) {
        write->default_method = WP_BUFFERED;
        settings->direct = false;
    }
    if (settings->direct && run->error == -EINVAL)
        run->refusal = wp_refuse(run->message,
                                 "--direct: this filesystem refuses O_DIRECT, or needs a "
                                 "--block-size that is a multiple of %" PRIu64,
                                 run->direct_alignment);
}

static void check_and_race(struct wp_run *run)
{
    int usual = run->settings.preferences[WP_SYNC].default_method;

    if (wp_begin(run, WP_CACHESTAT))
        (void)wp_is_dirty(run->lock, 0, 0);
    if (run->storage.needs_search)
        wp_search_for_disks(run);
    if (wp_begin(run, WP_SORTING)) {
        wp_sort_disks(&run->storage);
        wp_judge_growth(&run->storage, run->scratch);
    }
    /* Everything rests on the default, so it gets its turn before time can run out. */
    wp_check(run, usual);
    wp_check(run, WP_POSIX_FALLOCATE);
    wp_check(run, WP_FALLOCATE_ZEROES);
    for (int check = 1; check < WP_CHECKS_END; check++)
        if (!run->evidence[check].is_finished && wp_judge(run, check) != WP_NOT_ON_THIS_SYSTEM)
            wp_check(run, check);
    if (run->settings.effort == WP_THOROUGH)
        wp_check(run, WP_SECOND_DESCRIPTOR);
    /* The log's race leaves a fifth of the time for the others. */
    int64_t reserve = WP_MAX(run->deadline - wp_clock(), 0) / 5;
    run->deadline -= reserve;
    wp_run_race(run, WP_SYNC);
    run->deadline += reserve;
    wp_run_race(run, WP_EXTEND);
    wp_run_race(run, WP_TREE_SYNC);
    wp_tell(run, WP_DONE, NULL);
}

void wp_run(struct wp_run *run)
{
    int dir = open_place(run);
    void *data = NULL;

    run->parent = dir;
    if (dir == -ENOENT || dir == -ENOTDIR || dir == -ELOOP || dir == -ENAMETOOLONG) {
        WP_SET(run->message, "cannot probe '%.4000s': %s", run->directory, wp_error_text(dir));
        run->refusal = dir;
    }
    if (dir >= 0 && wp_begin(run, WP_SURVEY)) {
        wp_find_filesystem(&run->storage, dir, run->directory);
        wp_find_disks(&run->storage);
    }
    wp_begin(run, WP_SCRATCH);
    wp_take_result(run, dir);
    WP_DO(run, -posix_memalign(&data, 64 * WP_KIB, WP_DATA_SIZE));
    run->data = data;
    for (size_t i = 0; data != NULL && i < WP_DATA_SIZE / sizeof(uint64_t); i++)
        ((uint64_t *)data)[i] = wp_random(&run->random);
    if (run->error == 0)
        find_limits(run);
    if (run->error == 0)
        wp_make_scratch(run);
    run->obstacle = run->error;
    if (run->obstacle == 0) {
        fit_writes_to_disk(run);
        wp_tell(run, WP_READY, NULL);
    }
    if (run->obstacle == 0 && run->refusal == 0)
        check_and_race(run);
    wp_begin(run, WP_CLEAN_UP);
    wp_remove_scratch(run);
    wp_close(&run->parent);
    free(data);
    run->is_finished = true;
}
