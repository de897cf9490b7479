/* Has a disk a write cache, do flushes reach it, and can we count them? */
#include "storage.h"

/* These three functions list the features with which power cuts have lost commits, though the disk
 * was written and flushed. "walprobe crash-test" shows each, with the options given beside it. */
void wp_find_lossy_feature(struct wp_storage *storage)
{
    for (int index = 0; index < storage->count; index++) {
        const char *volume = storage->disks[index].volume;
        const char *counts = WP_TEXT("/proc/fs/ext4/", volume, "/fc_info");
        unsigned long fast_commits = strtoul(counts + strcspn(counts, "\n"), NULL, 10);

        /* --fs=ext4 --mkfs-options='-O fast_commit' */
        wp_note(&storage->flaw, WP_FAST_COMMIT, fast_commits > 0);
        wp_note(&storage->flaw, WP_FEATURES_HIDDEN,
                wp_exists("/sys/fs/ext4/", volume, "") && !wp_exists("/proc/fs/ext4/", volume, ""));
    }
}

void wp_judge_growth(struct wp_storage *storage, int small_directory)
{
    enum { INLINE_DATA = 0x10000000 };

    /* --fs=ext4 --mkfs-options='-O inline_data'. There a small directory is inline too. */
    storage->growth_is_unsafe = (wp_file_flags(small_directory) & INLINE_DATA) != 0;
    for (int index = 0; index < storage->count; index++) {
        const struct wp_disk *disk = &storage->disks[index];

        /* --test=ext4-no-journal/fsync.buffered.pwrite.ahead.create */
        storage->growth_is_unsafe |= !disk->under_loop && wp_lacks_journal(disk->volume);
    }
}

/* --disk=nbd --test='btrfs/open_datasync.direct.io_*.create', on Linux 6.1 but not on 6.12 */
bool wp_skips_asynchronous_syncs(const struct wp_storage *storage)
{
    char *rest = NULL;
    unsigned long series = strtoul(WP_TEXT("/proc/sys/kernel/osrelease", "", ""), &rest, 10);
    bool is_old = series < 6 || (series == 6 && strtoul(rest + 1, NULL, 10) < 12);

    return is_old && storage->fua != 0 && wp_is_same(storage->mount.type, "btrfs");
}

/* queue/write_cache is only the kernel's belief, which root can overwrite. So is a SCSI disk's
 * cache_type, though a cache that it names is there. A virtio disk speaks for itself if it offers a
 * flush. So does NVMe, where only a disk with a cache has FUA. */
static enum wp_cache ask_about_cache(const struct wp_disk *disk, const char *belief, bool has_fua)
{
    enum { VIRTIO_FLUSH = 9 };
    char word[WP_LINE_MAX];

    if (wp_starts_with(disk->name, "ram") || wp_starts_with(disk->name, "zram"))
        return WP_ONLY_MEMORY;
    if (!wp_find_path(word, "/sys/block/", disk->name, "/device/scsi_disk/*/cache_type"))
        WP_SET(word, "/sys/block/%s/cache_type", disk->name);
    if (wp_starts_with(wp_read_text(word, sizeof word, word, "", ""), "write back"))
        return WP_WRITE_BACK;
    if (word[0] != '\0')
        return WP_ATTRIBUTE(disk->name, "/device/features")[VIRTIO_FLUSH] == '1'
                   ? WP_ABSENT
                   : WP_BELIEVED_ABSENT;
    if (wp_is_same(belief, "write back") || wp_starts_with(disk->name, "loop") || has_fua)
        return WP_WRITE_BACK;
    if (wp_is_same(belief, "write through"))
        return wp_starts_with(disk->name, "nvme") ? WP_ABSENT : WP_BELIEVED_ABSENT;
    return disk->counts.flushes > 0 ? WP_WRITE_BACK : WP_UNKNOWN_CACHE;
}

static void describe_disk(struct wp_storage *storage, int index)
{
    struct wp_disk *disk = &storage->disks[index];
    struct wp_disk *above = &storage->disks[WP_MAX(disk->above, 0)];
    const char *belief = WP_ATTRIBUTE(disk->name, "/queue/write_cache");
    bool has_fua = wp_is_same(WP_ATTRIBUTE(disk->name, "/queue/fua"), "1");
    /* Only root can ask for a mapping's type. So while dm-integrity is in use, any may be that. */
    bool may_be_integrity =
        wp_starts_with(disk->name, "dm-") &&
        strtoul(WP_TEXT("/sys/module/dm_integrity/refcnt", "", ""), NULL, 10) > 0;

    storage->layer_may_journal |=
        may_be_integrity ||
        wp_is_same(WP_ATTRIBUTE(disk->name, "/md/consistency_policy"), "journal");
    storage->fua |= has_fua ? WP_DISK(index) : 0;
    disk->cache = disk->has_paths ? WP_ABSENT : ask_about_cache(disk, belief, has_fua);
    disk->counts_flushes =
        disk->counts.flushes > 0 ||
        (disk->counts.has_flushes && wp_exists("/sys/block/", disk->name, "/mq"));
    wp_note(&disk->cut_off, WP_TOLD_WRITE_THROUGH, wp_is_same(belief, "write through"));
    /* A wait does not say which disk it was for, so all must hang from one. */
    storage->hides_waits |= storage->on_zfs || (disk->above < 0 && index > 0);
    if (disk->above < 0)
        return;
    wp_note(&disk->cut_off, above->cut_off, true);
    disk->under_loop = above->under_loop || wp_starts_with(above->name, "loop");
    if ((storage->behind_journal & WP_DISK(disk->above)) != 0)
        storage->behind_journal |= WP_DISK(index);
    above->is_opaque = false;
    if (disk->is_path) {
        above->cache = WP_MAX(above->cache, disk->cache);
        above->counts_flushes |= disk->counts_flushes;
    }
}

void wp_sort_disks(struct wp_storage *storage)
{
    wp_poll(storage);
    for (int index = 0; index < storage->count; index++)
        describe_disk(storage, index);
    for (int index = 0; index < storage->count; index++) {
        struct wp_disk *disk = &storage->disks[index];

        wp_note(&storage->flaw, WP_DISK_NOT_FOUND, disk->is_opaque);
        wp_note(&storage->flaw, WP_IN_MEMORY, disk->cache == WP_ONLY_MEMORY);
        if (disk->is_mapping || disk->is_path)
            continue;
        if (!disk->under_loop)
            storage->nearest |= WP_DISK(index);
        if (disk->cache == WP_ABSENT)
            storage->uncached |= WP_DISK(index);
        else if (disk->cache == WP_WRITE_BACK && disk->counts_flushes)
            storage->cached |= WP_DISK(index);
        else
            disk->flaw =
                disk->cache == WP_BELIEVED_ABSENT ? WP_CACHE_ONLY_BELIEVED : WP_FLUSHES_NOT_COUNTED;
        wp_note(&disk->flaw, disk->cut_off, disk->cache > WP_BELIEVED_ABSENT);
    }
    storage->is_guessed |= storage->flaw == WP_DISK_NOT_FOUND;
}
