/* The race of ways to sync many new small files, as CREATE DATABASE makes. */
#include "measure.h"
#include "../method/method.h"
#include "../util/random.h"

enum { TREE_FILES = 32, TREE_FILE_SIZE = 24 * 1024 };

static int write_tree(struct wp_heat *heat, struct wp_scratch *tree, int method)
{
    const struct wp_os *os = heat->session->os;
    const char *contents = heat->data;
    int result = 0;

    for (size_t file = 0; result == 0 && file < TREE_FILES; file++) {
        char name[WP_NAME_MAX];
        int fd = wp_scratch_new_file(tree, name);

        result =
            fd < 0 ? fd : wp_write_all(os, fd, contents + file * TREE_FILE_SIZE, TREE_FILE_SIZE, 0);
        if (result == 0)
            result = wp_tree_note_file(os, fd, method);
        wp_close(os, &fd);
        if (result == 0)
            result = wp_must_stop(heat->session, heat->deadline);
    }
    return result < 0 ? result : wp_tree_sync(os, tree->dir, method, true);
}

static int sample_tree(struct wp_heat *heat, int method, struct wp_sample *sample)
{
    struct wp_session *session = heat->session;
    struct wp_scratch tree;
    struct wp_stopwatch watch;
    int result = session->size_limit < TREE_FILE_SIZE ? -EFBIG : wp_spend(session, heat->bytes);

    if (result == 0)
        result = wp_scratch_create(&tree, session->os, session->scratch.parent,
                                   session->report->system.directory);
    if (result < 0)
        return result;
    wp_random_fill(&session->random, heat->data, (size_t)heat->bytes);
    /* So that the removal of the last tree is not charged to this one. */
    result = wp_sync_fully(session->os, session->scratch.parent);
    wp_stopwatch_start(session, &watch);
    if (result == 0)
        result = write_tree(heat, &tree, method);
    wp_stopwatch_stop(session, &watch, 1, sample);
    wp_scratch_remove(&tree);
    return result;
}

void wp_race_trees(struct wp_session *session, struct wp_race *race, int64_t deadline)
{
    struct wp_heat heat = {.session = session,
                           .race = race,
                           .workload = race->deciding,
                           .label = WP_TREE,
                           .deadline = deadline,
                           .bytes = (uint64_t)TREE_FILES * TREE_FILE_SIZE,
                           .take_sample = sample_tree};

    heat.data = malloc((size_t)heat.bytes);
    race->obstacle = heat.data != NULL ? wp_run_heat(&heat) : -ENOMEM;
    race->failed_sync = race->obstacle == -EIO ? wp_full_sync_method(session->os) : 0;
    free(heat.data);
}
