/* Clients that share their syncs. One commit is made at a time, for all who were waiting when it
 * began, so no thread is needed.
 *
 * Where clients come back as soon as they are served, the next sync has begun by then, for those
 * who waited. So they fall into two groups, and each waits for the other's sync and then for its
 * own. */
#include "clients.h"

/* With a rate and no number of clients, one sync takes at most so many commits. */
enum { LARGEST_GROUP = 65536 };

/* Commits for a group of that SIZE. Its time has all that the log does in its commit path, such as
 * making its next segment. */
static int commit_group(struct wp_long_run *run, uint64_t size, double *time_us)
{
    struct wp_workspace *work = run->work;
    struct wp_plan plan = {1, {{.weight = 1}}, .block = 0};
    double creation_us = run->segment.total_creation_us;
    uint64_t room = work->room;
    int result = -EINTR;

    for (uint64_t i = 0; i < size; i++) {
        struct wp_commit commit = wp_draw_commit(run);

        plan.most_bytes = plan.commits[0].bytes += commit.bytes;
        plan.commits[0].writes = WP_MAX(plan.commits[0].writes, commit.writes);
    }
    for (int tries = 0; result == -EINTR && tries < WP_MOST_INTERRUPTED; tries++) {
        struct wp_sample sample = {.watch = wp_meter_watch, .watch_data = &run->meter};

        result = wp_segment_commit(&run->segment, run->method, &plan, work->deadline, &sample);
        *time_us = sample.time_us;
        wp_meter_commit(&run->meter, &sample, result == 0 ? plan.most_bytes : 0);
    }
    if (run->segment.is_made_anew)
        *time_us += run->segment.total_creation_us - creation_us;
    wp_remove_full_segments(work);
    work->room = room; /* what a commit takes, the file or block that it replaces gives back */
    return result;
}

static int serve_returning_clients(struct wp_long_run *run)
{
    unsigned clients = WP_MAX(run->tally->traffic.clients, 1);
    double earlier_us = 0;
    int result = 0;

    for (unsigned turn = 0; result == 0 && (result = wp_is_run_over(run)) == 0; turn++) {
        unsigned size = clients == 1 ? 1 : (clients + (turn + 1) % 2) / 2;
        struct wp_mark mark = wp_mark_commit(run);
        double time_us = 0;

        if ((result = commit_group(run, size, &time_us)) < 0)
            break;
        wp_count_commit(run, mark, time_us);
        wp_tally_waits(run->tally, earlier_us + time_us, size, wp_now(run->work) - run->start);
        earlier_us = clients > 1 ? time_us : 0;
    }
    return result;
}

static int serve_arrivals(struct wp_long_run *run)
{
    struct wp_workspace *work = run->work;
    struct wp_tally *tally = run->tally;
    uint64_t most = tally->traffic.clients > 0 ? tally->traffic.clients : LARGEST_GROUP;
    int result = 0;

    while (result == 0 && (result = wp_is_run_over(run)) == 0) {
        uint64_t first = tally->commits;
        int64_t now = wp_now(work);
        struct wp_mark mark = wp_mark_commit(run);
        uint64_t size = 0;
        double time_us = 0;

        while (size < most && wp_arrival(run, first + size) <= now)
            size++;
        if (size == 0) {
            result =
                work->os->pause(work->os, WP_MIN(wp_arrival(run, first) - now, WP_LONGEST_SLEEP));
            continue;
        }
        if ((result = commit_group(run, size, &time_us)) < 0)
            break;
        wp_count_commit(run, mark, time_us);
        for (uint64_t i = first; i < first + size; i++)
            wp_tally_waits(tally, (double)(now - wp_arrival(run, i)) / 1e3 + time_us, 1,
                           wp_now(work) - run->start);
    }
    return result;
}

int wp_commit_in_groups(struct wp_long_run *run)
{
    double time_us = 0;
    int result = commit_group(run, 1, &time_us); /* to warm up */

    run->meter.count = 0;
    run->start = wp_now(run->work);
    if (result < 0)
        return result;
    return run->tally->traffic.rate > 0 ? serve_arrivals(run) : serve_returning_clients(run);
}
