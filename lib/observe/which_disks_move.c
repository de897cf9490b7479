/* Which disks move with our commits? This finds the devices that nothing names: those under a
 * container's overlay, a ZFS pool or an external journal. It watches all of /proc/diskstats through
 * commits that alternate with idle periods. */
#include "observe.h"
#include "../method/method.h"
#include "../util/random.h"

/* Another program's disk is written in all 8 commits and in at most one idle period less than once
 * in 3000 searches, whatever its rate. ZFS spreads commits over its disks, so there fewer do. */
enum { SEARCH_ROUNDS = 8, MOST_STRAY_WRITES = 1, LEAST_ZFS_WRITES = 2, SEARCH_BYTES = 8192 };

struct candidate {
    char name[WP_DEVICE_NAME_MAX];
    struct wp_disk_counts counts;
    unsigned wrote, unflushed, idle_wrote;
};

struct search {
    struct wp_workspace *work;
    unsigned count;
    struct candidate *disks;
    bool silent, disturbed; /* no disk was written in some commit; one was in some idle period */
};

enum search_phase { SEARCH_BEGINS, AFTER_COMMIT, AFTER_IDLE };

static bool poll_disks(struct search *search, enum search_phase phase)
{
    char *table = wp_read_file(search->work->os, "/proc/diskstats");
    bool any_wrote = false;
    unsigned i = 0;

    if (phase == SEARCH_BEGINS) {
        for (const char *line = table; line != NULL; line = wp_next_line(line))
            search->count++;
        search->disks = calloc(search->count + 1, sizeof *search->disks);
    }
    for (const char *line = table; search->disks != NULL && line != NULL;
         line = wp_next_line(line)) {
        char name[WP_NAME_MAX];
        struct wp_disk_counts now;
        unsigned at = i;

        wp_parse_disk_counts(line, name, &now);
        /* Devices may come and go meanwhile; the others keep their order. */
        while (phase != SEARCH_BEGINS && at < search->count &&
               strcmp(search->disks[at].name, name) != 0)
            at++;
        if (at < search->count) {
            struct candidate *disk = &search->disks[at];
            bool wrote = now.sectors > disk->counts.sectors;

            disk->wrote += phase == AFTER_COMMIT && wrote;
            disk->unflushed +=
                phase == AFTER_COMMIT && wrote && now.flushes == disk->counts.flushes;
            disk->idle_wrote += phase == AFTER_IDLE && wrote;
            disk->counts = now;
            WP_SET(disk->name, "%s", name);
            any_wrote |= wrote;
            i = at + 1;
        }
    }
    search->silent |= phase == AFTER_COMMIT && !any_wrote;
    search->disturbed |= phase == AFTER_IDLE && any_wrote;
    free(table);
    return i > 0;
}

/* A commit syncs both by flag and by call, in case one of them does nothing. */
static bool commit_and_idle(struct search *search, int fd, char *data, unsigned round)
{
    struct wp_workspace *work = search->work;
    int64_t start = wp_now(work);
    int64_t idle;
    int synced;

    wp_random_fill(&work->random, data, SEARCH_BYTES);
    if (wp_must_stop(work, work->deadline) < 0 || wp_spend(work, SEARCH_BYTES, SEARCH_BYTES) < 0 ||
        wp_write_all(work->os, fd, data, SEARCH_BYTES, (uint64_t)round * SEARCH_BYTES) < 0)
        return false;
    synced = wp_sync_fully(work->os, fd);
    /* The poll is left out of the commit's length, since one follows the idle period too. */
    idle = wp_idle_length(work, round, wp_now(work) - start);
    return (synced == 0 || synced == -EINTR) && poll_disks(search, AFTER_COMMIT) &&
           work->os->pause(work->os, idle) == 0 && poll_disks(search, AFTER_IDLE);
}

/* Without sysfs, a disk that has ever flushed has a cache. Partitions, device-mapper and md only
 * pass writes on to disks that are found too. */
static void adopt_without_sysfs(struct search *search, const struct candidate *disk)
{
    struct wp_workspace *work = search->work;
    struct wp_stack *stack = &work->evidence->stack;
    struct wp_device *device;

    for (const struct candidate *other = search->disks; other < disk; other++)
        if (other->wrote >= disk->wrote && wp_starts_with(disk->name, other->name))
            return;
    if (wp_starts_with(disk->name, "dm-") || wp_starts_with(disk->name, "md") ||
        (device = wp_add_device(stack, disk->name, -1)) == NULL)
        return;
    stack->without_sysfs = true;
    device->counts_flushes = disk->counts.flushes > 0;
    device->no_barrier = work->evidence->mount.no_barrier;
    device->cache = wp_starts_with(disk->name, "zram") ? WP_CACHE_MEMORY
                    : device->counts_flushes           ? WP_CACHE_VOLATILE
                                                       : WP_CACHE_UNKNOWN;
}

/* From the last, since a mapping is listed after the disks that it rests on. */
static void adopt_disks(struct search *search)
{
    struct wp_stack *stack = &search->work->evidence->stack;
    unsigned named = stack->count;

    for (unsigned i = search->count; i-- > 0;) {
        const struct candidate *disk = &search->disks[i];
        bool always = disk->wrote == SEARCH_ROUNDS;

        if ((always && disk->idle_wrote <= MOST_STRAY_WRITES) ||
            (stack->on_zfs && disk->wrote >= LEAST_ZFS_WRITES && disk->idle_wrote == 0 &&
             !wp_starts_with(disk->name, "zram"))) {
            if (!wp_adopt_device(search->work, disk->name))
                adopt_without_sysfs(search, disk);
        } else if (always) {
            /* Too busy to tell. If it is ours and was always flushed, nothing is lost by that. */
            stack->guessed = true;
            stack->partial |= disk->unflushed > 0 && disk->counts.flushes > 0;
        }
    }
    stack->guessed |= stack->count > named;
    stack->partial |= stack->unnamed_under != 0 && stack->count == named;
    stack->silent = search->silent;
}

void wp_which_disks_move(struct wp_workspace *work)
{
    struct search search = {.work = work};
    char name[WP_NAME_MAX];
    char *data = wp_aligned(SEARCH_BYTES);
    int plain = wp_new_file(work, name);
    int fd = plain < 0 ? plain
                       : wp_open_for_commits(work, name, WALPROBE_SYNC_OPEN_SYNC,
                                             work->settings->direct, 0);
    bool done = fd >= 0 && data != NULL && work->size_limit >= SEARCH_ROUNDS * SEARCH_BYTES &&
                work->evidence->clock_step > 0;

    /* Every few seconds ZFS writes to all its disks by itself, which spoils one search. */
    for (int tries = 0;
         done && (tries == 0 || (tries < 3 && search.disturbed && work->evidence->stack.on_zfs));
         tries++) {
        free(search.disks);
        search = (struct search){.work = work};
        done = poll_disks(&search, SEARCH_BEGINS);
        for (unsigned round = 0; done && round < SEARCH_ROUNDS; round++)
            done = commit_and_idle(&search, fd, data, round);
    }
    if (done)
        adopt_disks(&search);
    else
        work->evidence->stack.partial = work->evidence->stack.guessed = true;
    wp_close(work->os, &fd);
    wp_close(work->os, &plain);
    free(search.disks);
    free(data);
}
