/* Clients that share their syncs. One commit is made at a time, for all who were waiting when it
 * began, so no thread is needed.
 *
 * Where clients come back as soon as they are served, the next sync has begun by then, for those
 * who waited. So they fall into groups that take turns, and each waits for the others' commits and
 * then for its own. */
#include "clients.h"

/* With a rate and no number of clients, one sync takes at most so many commits. */
enum { LARGEST_GROUP = 65536 };

/* Writes and syncs a COMMIT that fits a segment, and returns its time. */
static double time_commit(struct wp_long_run *run, struct wp_commit commit)
{
    struct wp_run *work = run->work;
    struct wp_activity activity;
    int64_t start;
    double time_us;

    wp_make_room(run, commit.bytes);
    wp_poll(&work->storage);
    wp_meter_watch(&run->meter, true);
    start = wp_clock();
    wp_write_commit(work, &run->segment, run->fd, commit);
    wp_end_commit(work, wp_sync_check(work, run->method, run->segment.direct), run->fd);
    time_us = (double)(wp_clock() - start) / WP_MICROSECOND;
    wp_meter_watch(&run->meter, false);
    activity = wp_poll(&work->storage);
    wp_meter_commit(&run->meter, activity, time_us, work->error == 0 ? commit.bytes : 0);
    return time_us;
}

/* Commits for a group of that SIZE. Its time has all that the log does in its commit path, such as
 * making its next segment. As a server does, it syncs a full segment before it goes on. */
static int commit_group(struct wp_long_run *run, uint64_t size, double *time_us)
{
    struct wp_commit group = {0, 1, 1};
    double creation_us = run->creation_us;
    uint64_t room = run->work->room;

    for (uint64_t i = 0; i < size; i++) {
        struct wp_commit commit = wp_draw_commit(run);

        group.bytes += commit.bytes;
        group.writes = WP_MAX(group.writes, commit.writes);
    }
    *time_us = 0;
    for (uint64_t left = group.bytes; left > 0 && run->work->error == 0;) {
        uint64_t bytes = WP_MIN(left, run->segment.size);
        unsigned writes = (unsigned)WP_MAX(group.writes * bytes / group.bytes, 1);

        *time_us += time_commit(run, (struct wp_commit){bytes, writes, 1});
        left -= bytes;
        run->work->room = room; /* what a commit takes, the block that it replaces gives back */
    }
    if (run->pays_for_segments)
        *time_us += run->creation_us - creation_us;
    wp_sync_second_file(run, size, time_us);
    return run->work->error;
}

static bool has_one_writer(const struct wp_long_run *run)
{
    return run->engine.has_one_writer;
}

/* One group waits while another is at each file that a commit syncs. */
static unsigned count_groups(const struct wp_long_run *run, unsigned clients)
{
    bool waits_for_two_files = run->second.file != NULL && run->second.file->interval_ms == 0;

    if (has_one_writer(run))
        return clients;
    return WP_MIN(clients, waits_for_two_files ? 3U : 2U);
}

static int serve_returning_clients(struct wp_long_run *run)
{
    unsigned clients = WP_MAX(run->tally->traffic.clients, 1);
    unsigned groups = count_groups(run, clients);
    double served_us[WP_MOST_CLIENTS] = {0}; /* when each group last was, by the time in commits */
    double now_us = 0;
    int result = 0;

    for (unsigned group = 0; (result = wp_is_run_over(run)) == 0; group = (group + 1) % groups) {
        unsigned size = clients / groups + (group < clients % groups);
        struct wp_mark mark = wp_mark_commit(run);
        double time_us = 0;

        if ((result = commit_group(run, size, &time_us)) < 0)
            break;
        now_us += time_us;
        wp_count_commit(run, mark, time_us);
        wp_tally_waits(run->tally, now_us - served_us[group], size, wp_clock() - run->start);
        served_us[group] = now_us;
    }
    return result;
}

static int serve_arrivals(struct wp_long_run *run)
{
    struct wp_tally *tally = run->tally;
    uint64_t most = tally->traffic.clients > 0 ? tally->traffic.clients : LARGEST_GROUP;
    int result = 0;

    if (has_one_writer(run))
        most = 1;
    while (result == 0 && (result = wp_is_run_over(run)) == 0) {
        uint64_t first = tally->commits;
        int64_t now = wp_clock();
        struct wp_mark mark = wp_mark_commit(run);
        uint64_t size = 0;
        double time_us = 0;

        while (size < most && wp_arrival(run, first + size) <= now)
            size++;
        if (size == 0) {
            wp_pause(WP_MIN(wp_arrival(run, first) - now, WP_LONGEST_SLEEP));
            continue;
        }
        if ((result = commit_group(run, size, &time_us)) < 0)
            break;
        wp_count_commit(run, mark, time_us);
        for (uint64_t i = first; i < first + size; i++)
            wp_tally_waits(tally, (double)(now - wp_arrival(run, i)) / 1e3 + time_us, 1,
                           wp_clock() - run->start);
    }
    return result;
}

int wp_commit_in_groups(struct wp_long_run *run)
{
    double time_us = 0;
    int result = commit_group(run, 1, &time_us); /* to warm up */

    run->meter.count = 0;
    run->start = wp_clock();
    if (result < 0)
        return result;
    return run->tally->traffic.rate > 0 ? serve_arrivals(run) : serve_returning_clients(run);
}
