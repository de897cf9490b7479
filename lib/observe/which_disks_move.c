/* Which disks move with our commits? This finds the devices that nothing names: those under a
 * container's overlay, a ZFS pool or an external journal. It watches all the disks through
 * commits that alternate with idle periods. Where the disks are never idle, it looks for the one
 * that takes the whole of a large commit. */
#include "observe.h"
#include "../method/method.h"
#include "../util/random.h"

/* Another program's disk is written in all 8 commits and in at most one idle period less than once
 * in 3000 searches, whatever its rate. ZFS spreads commits over its disks, so there fewer do. */
enum { SEARCH_ROUNDS = 8, MOST_STRAY_WRITES = 1, LEAST_ZFS_WRITES = 2, SEARCH_BYTES = 8192 };
/* More than most programs write to another disk in the time that ours takes for it. */
enum { LARGE_COMMITS = 2, LARGE_COMMIT_BYTES = 512 * 1024 };

struct candidate {
    struct wp_listed_disk listed;
    unsigned wrote, unflushed, idle_wrote, took_large;
};

enum search_phase { SEARCH_BEGINS, AFTER_COMMIT, AFTER_IDLE, AFTER_LARGE_COMMIT };

struct search {
    struct wp_workspace *work;
    unsigned count;
    struct candidate *disks;
    bool silent, disturbed; /* no disk was written in some commit; one was in some idle period */
    /* The poll that is under way. */
    enum search_phase phase;
    unsigned next;
    bool any_wrote;
};

static void count_disk(void *data, const struct wp_listed_disk *listed)
{
    (void)listed;
    ((struct search *)data)->count++;
}

static void poll_disk(void *data, const struct wp_listed_disk *listed)
{
    struct search *search = data;
    enum search_phase phase = search->phase;
    const struct wp_disk_counts *now = &listed->counts;
    struct candidate *disk = search->disks + search->next;
    const struct candidate *end = search->disks + search->count;
    bool wrote;

    /* Devices may come and go meanwhile; the others keep their order. */
    while (phase != SEARCH_BEGINS && disk < end && strcmp(disk->listed.name, listed->name) != 0)
        disk++;
    if (disk == end)
        return;
    wrote = now->sectors > disk->listed.counts.sectors;
    disk->wrote += phase == AFTER_COMMIT && wrote;
    disk->unflushed +=
        phase == AFTER_COMMIT && wrote && now->flushes == disk->listed.counts.flushes;
    disk->idle_wrote += phase == AFTER_IDLE && wrote;
    disk->took_large += phase == AFTER_LARGE_COMMIT &&
                        now->sectors >= disk->listed.counts.sectors + LARGE_COMMIT_BYTES / 512;
    disk->listed = *listed;
    search->any_wrote |= wrote;
    search->next = (unsigned)(disk - search->disks) + 1;
}

static bool poll_disks(struct search *search, enum search_phase phase)
{
    const struct wp_workspace *work = search->work;

    if (phase == SEARCH_BEGINS) {
        work->os->storage->list_disks(&work->survey, count_disk, search);
        if ((search->disks = calloc(search->count + 1, sizeof *search->disks)) == NULL)
            return false;
    }
    search->phase = phase;
    search->next = 0;
    search->any_wrote = false;
    work->os->storage->list_disks(&work->survey, poll_disk, search);
    search->silent |= phase == AFTER_COMMIT && !search->any_wrote;
    search->disturbed |= phase == AFTER_IDLE && search->any_wrote;
    return search->next > 0;
}

/* A commit syncs both by flag and by call, in case one of them does nothing. */
static bool commit_for_search(struct wp_workspace *work, int fd, size_t size, uint64_t at)
{
    char *data = wp_aligned(size);
    int result = data == NULL ? -ENOMEM : wp_must_stop(work, work->deadline);

    if (result == 0)
        result = at + size > work->size_limit ? -EFBIG : wp_spend(work, size, size);
    if (result == 0) {
        wp_random_fill(&work->random, data, size);
        result = wp_write_all(work->os, fd, data, size, at);
    }
    if (result == 0)
        result = wp_sync_fully(work->os, fd);
    free(data);
    return result == 0 || result == -EINTR;
}

static bool commit_and_idle(struct search *search, int fd, unsigned round)
{
    struct wp_workspace *work = search->work;
    int64_t start = wp_now(work);
    bool committed = commit_for_search(work, fd, SEARCH_BYTES, (uint64_t)round * SEARCH_BYTES);
    /* The poll is left out of the commit's length, since one follows the idle period too. */
    int64_t idle = wp_idle_length(work, round, wp_now(work) - start);

    return committed && poll_disks(search, AFTER_COMMIT) && work->os->pause(work->os, idle) == 0 &&
           poll_disks(search, AFTER_IDLE);
}

/* Where the system says no more, a disk that has ever flushed has a cache. Partitions and mappings
 * only pass writes on to disks that are found too. */
static void adopt_undescribed(struct search *search, const struct candidate *disk)
{
    struct wp_workspace *work = search->work;
    struct wp_stack *stack = &work->evidence->stack;
    struct wp_device *device;

    for (const struct candidate *other = search->disks; other < disk; other++)
        if (other->wrote >= disk->wrote && wp_starts_with(disk->listed.name, other->listed.name))
            return;
    if (disk->listed.kind == WP_MAPPING ||
        (device = wp_add_device(stack, disk->listed.name, -1)) == NULL)
        return;
    stack->undescribed = true;
    device->counts_flushes = disk->listed.counts.flushes > 0;
    device->is_loop = disk->listed.kind == WP_LOOP_DEVICE;
    device->no_barrier = work->evidence->mount.no_barrier;
    device->cache = disk->listed.kind == WP_MEMORY_DISK ? WP_CACHE_MEMORY
                    : device->counts_flushes            ? WP_CACHE_VOLATILE
                                                        : WP_CACHE_UNKNOWN;
}

static bool moves_with_commits(const struct wp_stack *stack, const struct candidate *disk)
{
    if (disk->wrote == SEARCH_ROUNDS && disk->idle_wrote <= MOST_STRAY_WRITES)
        return true;
    return stack->on_zfs && disk->wrote >= LEAST_ZFS_WRITES && disk->idle_wrote == 0 &&
           disk->listed.kind != WP_MEMORY_DISK;
}

/* What lies under a loop device whose file is out of sight may flush for others and not for us. */
static bool takes_large_commits(const struct wp_stack *stack, const struct candidate *disk)
{
    return disk->wrote == SEARCH_ROUNDS && disk->took_large == LARGE_COMMITS &&
           stack->unnamed_under == 0;
}

/* A device brings those under it along, so the upper ones go first: loop devices, and then the rest
 * from the last, since a mapping is listed after the disks that it rests on. */
static void adopt_disks(struct search *search,
                        bool (*is_ours)(const struct wp_stack *, const struct candidate *))
{
    for (int loops = 1; loops >= 0; loops--)
        for (unsigned i = search->count; i-- > 0;) {
            const struct candidate *disk = &search->disks[i];

            if ((disk->listed.kind == WP_LOOP_DEVICE) != loops ||
                !is_ours(&search->work->evidence->stack, disk))
                continue;
            if (!search->work->os->storage->adopt_disk(&search->work->survey, disk->listed.name))
                adopt_undescribed(search, disk);
        }
}

static void search_busy_disks(struct search *search, int fd)
{
    for (int i = 0; i < LARGE_COMMITS; i++)
        if (!commit_for_search(search->work, fd, LARGE_COMMIT_BYTES, 0) ||
            !poll_disks(search, AFTER_LARGE_COMMIT))
            return;
    adopt_disks(search, takes_large_commits);
}

/* A loop device is no disk, and neither is any other device that the search was to look under. */
static bool ends_in_the_dark(const struct wp_stack *stack)
{
    bool needs_disk = stack->unnamed_under != 0;

    for (const struct wp_device *device = stack->devices; device < stack->devices + stack->count;
         device++) {
        if (stack->undescribed ? !device->is_loop : device->above + 1 == stack->unnamed_under)
            return false;
        needs_disk |= stack->undescribed;
    }
    return needs_disk;
}

static void note_doubts(const struct search *search, unsigned named)
{
    struct wp_stack *stack = &search->work->evidence->stack;

    for (const struct candidate *disk = search->disks; disk < search->disks + search->count;
         disk++) {
        if (disk->wrote < SEARCH_ROUNDS || moves_with_commits(stack, disk))
            continue;
        /* Too busy to tell. If it is ours and was always flushed, nothing is lost by that. */
        stack->guessed = true;
        if (wp_find_device(stack, disk->listed.name) == NULL)
            stack->partial |= disk->unflushed > 0 && disk->listed.counts.flushes > 0;
    }
    stack->guessed |= stack->count > named;
    stack->partial |= ends_in_the_dark(stack);
    stack->silent = search->silent;
}

static bool search_between_idle_periods(struct search *search, int fd)
{
    bool done;

    free(search->disks);
    *search = (struct search){.work = search->work};
    done = poll_disks(search, SEARCH_BEGINS);
    for (unsigned round = 0; done && round < SEARCH_ROUNDS; round++)
        done = commit_and_idle(search, fd, round);
    return done;
}

void wp_which_disks_move(struct wp_workspace *work)
{
    /* Every few seconds ZFS writes to all its disks by itself, which spoils one search. */
    enum { MOST_ZFS_SEARCHES = 3 };
    struct wp_stack *stack = &work->evidence->stack;
    struct search search = {.work = work};
    unsigned named = stack->count;
    char name[WP_NAME_MAX];
    int plain = wp_new_file(work, name);
    int fd = plain < 0 ? plain
                       : wp_open_for_commits(work, name, WALPROBE_SYNC_OPEN_SYNC,
                                             work->settings->direct, 0);
    bool done =
        fd >= 0 && work->evidence->clock_step > 0 && search_between_idle_periods(&search, fd);

    for (int i = 1; done && search.disturbed && stack->on_zfs && i < MOST_ZFS_SEARCHES; i++)
        done = search_between_idle_periods(&search, fd);
    if (done) {
        adopt_disks(&search, moves_with_commits);
        if (stack->count == 0 && search.disturbed && !search.silent && !stack->on_zfs)
            search_busy_disks(&search, fd);
        note_doubts(&search, named);
    } else {
        stack->partial = stack->guessed = true;
    }
    wp_close(work->os, &fd);
    wp_close(work->os, &plain);
    free(search.disks);
}
