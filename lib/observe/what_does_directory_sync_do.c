/* What do the disks do when a directory with a new entry is synced? */
#include "observe.h"
#include "../method/method.h"

void wp_what_does_directory_sync_do(struct wp_workspace *work)
{
    enum { DIRECTORY_ROUNDS = 2 };
    struct wp_sync_evidence *seen = &work->evidence->directory;
    int result = 0;

    for (int tries = 0; (result == 0 || result == -EINTR) && seen->rounds < DIRECTORY_ROUNDS &&
                        tries < WP_MOST_INTERRUPTED;
         tries++) {
        char name[WP_NAME_MAX];
        struct wp_counters before;
        int fd = wp_must_stop(work, work->deadline);

        wp_read_counters(work, &before);
        fd = fd < 0 ? fd : wp_new_file(work, name);
        result = fd < 0 ? fd : wp_sync_fully(work->os, work->dir);
        seen->attempt.call_failed = fd >= 0 && result < 0;
        if (result == 0)
            seen->round[seen->rounds++].commit = wp_activity_since(work, &before);
        wp_close(work->os, &fd);
    }
    seen->attempt.error = result;
    seen->attempt.finished = true;
}
