/* What lies under the directory: a filesystem, and the disks that it rests on. A disk is any block
 * device. What cannot be found out stays unknown, and never passes for good news. */
#ifndef WP_STORAGE_H
#define WP_STORAGE_H

#include "reasons.h"

enum { WP_MAX_DISKS = 64, WP_DISK_NAME_MAX = 40 };

struct wp_mount {
    char type[WP_NAME_MAX], source[WP_LINE_MAX], options[2 * WP_LINE_MAX];
    char upper[WP_PATH_MAX]; /* an overlay's writable layer */
    dev_t number;
    enum wp_reason flaw; /* it is in memory or on a server, or ignores syncs */
    bool no_barrier, journals_data;
};

/* From the safest up. A cache is believed absent if the kernel says so and the disk does not. */
enum wp_cache { WP_ABSENT, WP_BELIEVED_ABSENT, WP_UNKNOWN_CACHE, WP_WRITE_BACK, WP_ONLY_MEMORY };
typedef uint64_t wp_disk_set;
#define WP_DISK(index) ((wp_disk_set)1 << (index))

/* A disk's running totals, which count the work of every process. */
struct wp_disk_counts {
    uint64_t bytes, flushes;
    bool has_flushes; /* from Linux 5.5 */
};

struct wp_disk {
    char name[WP_DISK_NAME_MAX], volume[WP_DISK_NAME_MAX]; /* "sda", and its partition "sda1" */
    int above;                                             /* the disk that rests on it, or -1 */
    enum wp_cache cache;
    enum wp_reason cut_off;  /* why no flush gets this far down */
    enum wp_reason flaw;     /* what keeps a commit that goes to it from being real */
    bool is_mapping;         /* it passes writes on, and its counters tell of no cache */
    bool has_paths, is_path; /* the disks under the first are ways to one drive */
    bool is_opaque;          /* what lies under it must be searched for */
    bool counts_flushes, under_loop;
    struct wp_disk_counts counts;
};

struct wp_storage {
    struct wp_mount outer, mount; /* at the directory; and under that, if it is an overlay */
    enum wp_reason flaw;          /* what keeps every sync from being real */
    int count;
    struct wp_disk disks[WP_MAX_DISKS]; /* each comes after the one that rests on it */
    /* Of those that are neither mappings nor paths, these are: not under a loop device; have a
     * cache and count its flushes; have none; can take a write past it. */
    wp_disk_set nearest, cached, uncached, fua;
    wp_disk_set behind_journal; /* a journal on another disk holds all their data first */
    bool copies_on_write, compresses, on_zfs;
    bool needs_search;      /* the filesystem does not name all of its disks */
    bool is_guessed;        /* the search added a disk, or could not rule one out */
    bool growth_is_unsafe;  /* power cuts have lost the commits of a file that gained blocks */
    bool layer_may_journal; /* a disk may make writes safe through a journal of its own */
    bool hides_waits;       /* our thread's wait does not show that it got a flush */
    /* At the last poll. */
    bool was_counted;
    int64_t time;
    uint64_t waits, zfs_commits;
};

/* What happened between two polls. */
struct wp_activity {
    int64_t time;
    uint64_t waits; /* of our own thread */
    bool is_counted, skips_zfs_log;
    wp_disk_set wrote, flushed;
    uint64_t bytes, flushes; /* of the top disks; of the nearest */
};

/* Describes the filesystem that holds PATH, which need not be ours to open. */
void wp_find_mount(struct wp_mount *mount, const char *path);
/* Describes that of the directory DIR at PATH. */
void wp_find_filesystem(struct wp_storage *storage, int dir, const char *path);
/* Adds the disks that the filesystem names, and all under them. */
void wp_find_disks(struct wp_storage *storage);
/* Adds one that a search has found, and all under it. */
void wp_adopt_disk(struct wp_storage *storage, const char *name, const char *volume);
/* NULL if it is not among them. */
struct wp_disk *wp_disk_named(struct wp_storage *storage, const char *name);
/* Once all are found: gives each its flaw, and sorts them into the sets. */
void wp_sort_disks(struct wp_storage *storage);
void wp_judge_growth(struct wp_storage *storage, int small_directory);
/* Call it after some commits, since a feature may show only once it has been used. */
void wp_find_lossy_feature(struct wp_storage *storage);
bool wp_skips_asynchronous_syncs(const struct wp_storage *storage);

/* Reads the next line of *TABLE, which is /proc/diskstats; and closes that after the last. */
bool wp_next_disk(FILE **table, char *name, struct wp_disk_counts *counts);
struct wp_activity wp_poll(struct wp_storage *storage);
#define wp_counts_flushes(storage, activity)                                                       \
    ((activity).is_counted && ((storage)->cached | (storage)->uncached) != 0)
#define wp_lacks_journal(ext4) wp_is_same(WP_TEXT("/sys/fs/ext4/", ext4, "/journal_task"), "<none>")

#endif
