/* The race of ways to sync many new small files, as CREATE DATABASE makes. */
#include "measure.h"
#include "../method/method.h"
#include "../util/random.h"

struct tree_race {
    struct wp_workspace *work;
    const struct wp_workload *tree;
    int64_t deadline;
    char *contents;
};

static int write_tree(const struct tree_race *race, int method)
{
    const struct wp_os *os = race->work->os;
    size_t size = race->tree->file_size;
    int result = 0;

    for (size_t file = 0; result == 0 && file < race->tree->files; file++) {
        char name[WP_NAME_MAX];
        int fd = wp_new_file(race->work, name);

        result = fd < 0 ? fd : wp_write_all(os, fd, race->contents + file * size, size, 0);
        if (result == 0)
            result = wp_tree_note_file(os, fd, method);
        wp_close(os, &fd);
        if (result == 0)
            result = wp_must_stop(race->work, race->deadline);
    }
    return result < 0 ? result
                      : wp_tree_sync(os, race->work->dir, method, WALPROBE_TREE_FILES_NOTED);
}

static int sample_tree(void *data, const struct wp_plan *plan, struct wp_series *series)
{
    const struct tree_race *race = data;
    struct wp_workspace *work = race->work;
    /* What syncfs does or fails to do says nothing of fsync. */
    int sync_method = wp_method_is(series->choice, series->method, WP_WHOLE_FILESYSTEM)
                          ? 0
                          : wp_full_sync_method(&work->os->platform);
    struct wp_sample sample = {.seen = &work->evidence->sync[sync_method]};
    int result = work->size_limit < race->tree->file_size
                     ? -EFBIG
                     : wp_spend(work, series->bytes, series->bytes);

    wp_random_fill(&work->random, race->contents, (size_t)series->bytes);
    /* So that the removal of the last tree is not charged to this one. */
    if (result == 0)
        result = wp_sync_fully(work->os, work->dir);
    wp_start_stopwatch(work, &sample);
    if (result == 0)
        result = write_tree(race, series->method);
    wp_stop_stopwatch(work, &sample, plan->commits[0].weight);
    wp_remove_files(work);
    if (result == -EIO)
        sample.seen->timed_error = result;
    return result < 0 ? result : wp_keep_sample(work, &sample, series);
}

void wp_race_trees(struct wp_workspace *work, struct wp_race *race, int64_t deadline)
{
    struct tree_race state = {work, wp_workload(race->deciding), deadline,
                              malloc((size_t)wp_start_series(work, race))};

    race->obstacle =
        state.contents == NULL ? -ENOMEM : wp_run_race(work, race, sample_tree, &state);
    free(state.contents);
}
