/* Which disks move with our commits? This finds those that nothing names: under a container's
 * overlay, a ZFS pool or an external journal. It watches all the disks through commits that
 * alternate with rests. Where they never rest, it looks for one that takes all of each commit. */
#include "run.h"

/* Another program's disk is written in all 8 commits and in at most one rest less than once in
 * 3000 searches, whatever its rate. ZFS spreads commits over its disks, so there fewer do. */
enum { SEARCH_ROUNDS = 8, MOST_STRAY_WRITES = 1, LEAST_ZFS_WRITES = 2, MOST_CANDIDATES = 4096 };

struct candidate {
    char name[WP_DISK_NAME_MAX];
    struct wp_disk_counts counts;
    unsigned wrote, unflushed, took_all; /* in how many commits */
    unsigned strays;                     /* rests in which it wrote */
};

/* Adds one that is new. The list ends with an empty name, and overflows into the slot before. */
static struct candidate *find_candidate(struct candidate *disks, const struct candidate *now)
{
    struct candidate *last = disks + MOST_CANDIDATES - 2;

    while (disks < last && disks->name[0] != '\0' && !wp_is_same(disks->name, now->name))
        disks++;
    if (!wp_is_same(disks->name, now->name))
        *disks = *now;
    return disks;
}

/* Polls after a commit of that SIZE, or with 0 after a rest. True if any disk wrote. */
static bool poll_candidates(struct candidate *disks, uint64_t size)
{
    FILE *table = fopen("/proc/diskstats", "re");
    struct candidate now = {0};
    bool any_wrote = false;

    /* They come in the same order each time, unless one has come or gone. */
    for (struct candidate *disk = disks; wp_next_disk(&table, now.name, &now.counts); disk++) {
        if (!wp_is_same(disk->name, now.name))
            disk = find_candidate(disks, &now);
        if (now.counts.bytes > disk->counts.bytes) {
            disk->wrote += size > 0;
            disk->unflushed += size > 0 && now.counts.flushes == disk->counts.flushes;
            disk->took_all += size > 0 && now.counts.bytes >= disk->counts.bytes + size;
            disk->strays += size == 0;
            any_wrote = true;
        }
        disk->counts = now.counts;
    }
    return any_wrote;
}

/* Returns true if a rest was disturbed. A commit syncs both by flag and by call, in case one of
 * them does nothing. It makes the file grow, so that a journal has work too. */
static bool watch_candidates(struct wp_run *run, struct candidate *disks, uint64_t size)
{
    int fd = wp_new_file(run, O_SYNC);
    bool is_disturbed = false;

    memset(disks, 0, MOST_CANDIDATES * sizeof *disks);
    poll_candidates(disks, 0);
    for (unsigned round = 0; round < SEARCH_ROUNDS && wp_goes_on(run); round++) {
        int64_t start = wp_clock();

        wp_spend(run, size, size, 8 * WP_KIB * round + size);
        wp_write(run, fd, size, 8 * WP_KIB * round, true);
        WP_DO(run, wp_sync_fully(fd));
        int64_t length = wp_clock() - start;
        wp_note(&run->storage.flaw, WP_DISK_NOT_FOUND, !poll_candidates(disks, size));
        wp_rest(run, round, length);
        is_disturbed |= poll_candidates(disks, 0);
    }
    wp_close(&fd);
    return is_disturbed;
}

static bool moves_with_commits(const struct wp_storage *storage, const struct candidate *disk)
{
    if (storage->on_zfs && disk->wrote >= LEAST_ZFS_WRITES && disk->strays == 0)
        return !wp_starts_with(disk->name, "zram");
    return disk->wrote == SEARCH_ROUNDS && disk->strays <= MOST_STRAY_WRITES;
}

/* A partition is listed after its disk, and named like sda1 or nvme0n1p1. */
static const char *whole_disk(const struct candidate *disk, const char *volume)
{
    for (; !wp_is_same(disk->name, volume); disk++) {
        size_t length = strlen(disk->name);
        const char *partition_starts =
            isdigit((unsigned char)disk->name[length - 1]) ? "p" : "123456789";

        if (wp_starts_with(volume, disk->name) && strspn(volume + length, partition_starts) > 0)
            break;
    }
    return disk->name;
}

static void adopt_if_ours(struct wp_storage *storage, const struct candidate *disks, int index,
                          bool by_size)
{
    const struct candidate *disk = &disks[index];
    /* What lies under a loop device whose file is out of sight may flush for others only. */
    bool took_all = by_size && disk->took_all == SEARCH_ROUNDS && !storage->needs_search;
    /* Without sysfs a mapping tells nothing, and its disks are found too. */
    bool is_mapping = wp_starts_with(disk->name, "dm-") || wp_starts_with(disk->name, "md");

    if ((took_all || moves_with_commits(storage, disk)) &&
        (!is_mapping || wp_exists("/sys/block/", disk->name, "")))
        wp_adopt_disk(storage, whole_disk(disks, disk->name), disk->name);
}

/* A disk brings those under it along, so the upper ones go first: loop devices, and then all from
 * the last, since a mapping is listed after the disks that it rests on. */
static void adopt_disks(struct wp_storage *storage, const struct candidate *disks, bool by_size)
{
    for (int index = MOST_CANDIDATES - 1; index >= 0; index--)
        if (wp_starts_with(disks[index].name, "loop"))
            adopt_if_ours(storage, disks, index, by_size);
    for (int index = MOST_CANDIDATES - 1; index >= 0; index--)
        adopt_if_ours(storage, disks, index, by_size);
}

void wp_search_for_disks(struct wp_run *run)
{
    struct wp_storage *storage = &run->storage;
    struct candidate *disks = calloc(MOST_CANDIDATES, sizeof *disks);
    bool can_search = wp_begin(run, WP_SEARCH) && disks != NULL && run->clock_step > 0;
    bool is_disturbed = can_search;

    /* Every few seconds ZFS writes to all its disks by itself, which spoils one search. */
    for (int tries = 0; is_disturbed && tries < (storage->on_zfs ? 3 : 1); tries++)
        is_disturbed = watch_candidates(run, disks, 8 * WP_KIB);
    storage->needs_search = false;
    if (can_search && run->error == 0)
        adopt_disks(storage, disks, false);
    /* This is more than most programs write to another disk in the time that ours takes for it. */
    if (is_disturbed && storage->count == 0 && storage->flaw == WP_NO_REASON && !storage->on_zfs) {
        watch_candidates(run, disks, 256 * WP_KIB);
        adopt_disks(storage, disks, true);
    }
    wp_note(&storage->flaw, WP_DISK_NOT_FOUND,
            !can_search || run->error < 0 || disks[MOST_CANDIDATES - 2].name[0] != '\0');
    for (const struct candidate *disk = disks; can_search && disk->name[0] != '\0'; disk++) {
        /* Too busy to tell. If it is ours and was always flushed, nothing is lost by that. */
        bool may_be_ours = disk->wrote == SEARCH_ROUNDS && disk->strays > MOST_STRAY_WRITES;

        storage->is_guessed |= may_be_ours;
        if (may_be_ours && disk->unflushed > 0 && disk->counts.flushes > 0)
            wp_note(&storage->flaw, WP_DISK_NOT_FOUND, wp_disk_named(storage, disk->name) == NULL);
    }
    free(disks);
}
