/* The questions that are asked of every system about the storage under a directory, and the plain
 * data that answer them. A system's folder supplies the answers; what it cannot find out stays
 * unknown, and never passes for good news. */
#ifndef WP_STORAGE_H
#define WP_STORAGE_H

#include "../util/base.h"

enum { WP_MAX_DEVICES = 64, WP_DEVICE_NAME_MAX = 40 };

/* What a mount's type and options say before anything is written. */
struct wp_mount {
    char type[WP_NAME_MAX]; /* of an overlay's upper layer, where that is found */
    bool in_memory, remote, is_volatile, no_barrier, journals_data;
    bool gives_up;      /* a network client that fails a write when its server is slow */
    bool spares_server; /* one that does not pass a sync on */
    /* Of the device whose number its files bear; 0 if they bear none, as on btrfs or an overlay. */
    unsigned physical_block;
};

/* A device's own word on its write cache, from the safest up. */
enum wp_cache {
    WP_CACHE_NONE,
    WP_CACHE_TOLD_NONE, /* the kernel believes that there is none, and the device has no word */
    WP_CACHE_UNKNOWN,
    WP_CACHE_VOLATILE,
    WP_CACHE_MEMORY /* it is nothing but a cache */
};

/* Who answers for a device that rests on no other. */
enum wp_server { WP_ITSELF, WP_HYPERVISOR, WP_NBD_SERVER, WP_FUSE_SERVER };

/* Can a device fill a range with zeros without being sent them? */
enum wp_zeroing { WP_KERNEL_CANNOT_ZERO, WP_DEVICE_CANNOT_ZERO, WP_CAN_ZERO };

struct wp_device {
    char name[WP_DEVICE_NAME_MAX], label[WP_DEVICE_NAME_MAX]; /* "md0", "raid1" */
    char volume[WP_DEVICE_NAME_MAX]; /* the partition that is used, or else the name */
    int above;                       /* what rests on it, or -1 */
    enum wp_cache cache;
    enum wp_server server;
    enum wp_zeroing zeroing;
    bool watched; /* its counters tell of a cache; those of a mapping or a path do not */
    bool counts_flushes;
    bool gets_no_flush;   /* the kernel believes that it writes through */
    bool offers_no_flush; /* a virtio disk without that feature */
    bool no_barrier;      /* the filesystem right on it sends no flush */
    bool is_loop, under_loop, is_multipath, fua, rotational;
    bool behind_journal; /* a journal on another device holds all the data first */
};

/* A feature of a filesystem with which power cuts have lost acknowledged commits. */
struct wp_lossy_feature {
    const char *name, *cure;
    const char *shown_by; /* the command that shows the loss */
};

/* Every device under the directory, each after the one that rests on it. */
struct wp_stack {
    unsigned count;
    struct wp_device devices[WP_MAX_DEVICES];
    bool has_unnamed;  /* some had to be searched for */
    int unnamed_under; /* 1 + the device under which, or 0 */
    bool spread;       /* and the filesystem names some of its devices, but not all */
    bool guessed;      /* the search added one, or could not rule one out */
    bool partial;      /* one that matters may be missing */
    bool silent;       /* in the search, a commit passed in which no disk was written */
    bool on_server;    /* a loop device has its file on a network filesystem */
    bool undescribed;  /* the system lists its devices, but says no more of them */
    bool on_zfs;
    bool journalled; /* a layer may commit through a journal of its own */
    const struct wp_lossy_feature *lossy_feature; /* NULL if none was found */
};

/* In bytes, and 0 where the device does not state one. */
struct wp_block_sizes {
    uint64_t logical, physical, atomic;
};

/* A device's running totals, which count the work of every process. A sector has 512 bytes. */
struct wp_disk_counts {
    uint64_t sectors, flushes;
    bool has_flushes;
};

struct wp_counters {
    bool valid, has_zfs_commits;
    uint64_t zfs_commits;
    bool traced;    /* our thread sleeps even in calls that touch no disk */
    uint64_t waits; /* of our own thread */
    struct wp_disk_counts disks[WP_MAX_DEVICES]; /* by their place in the stack */
};

/* One of all the machine's block devices, of which the directory may use any. */
enum wp_disk_kind { WP_PLAIN_DISK, WP_LOOP_DEVICE, WP_MAPPING, WP_MEMORY_DISK };
struct wp_listed_disk {
    char name[WP_NAME_MAX];
    enum wp_disk_kind kind;
    struct wp_disk_counts counts;
};
typedef void wp_disk_fn(void *data, const struct wp_listed_disk *disk);

/* The answers about one directory. The asker sets the first three members, and zeroes the rest. */
struct wp_os;
struct wp_survey {
    const struct wp_os *os;
    struct wp_mount *mount;
    struct wp_stack *stack;
    char filesystem[WP_NAME_MAX], options[2 * WP_LINE_MAX]; /* as the mount shows them */
    char io_limit[WP_LINE_MAX];
    bool compressed, copy_on_write;
    /* The system's own, until wp_end_survey. */
    char *mount_table;
    int counter_fds[WP_MAX_DEVICES];
    unsigned counter_count;
};

/* A question that a system cannot answer is NULL, but for the first. */
struct wp_storage_questions {
    /* Which filesystem holds DIR, and which devices does it name? Sets has_unnamed in the stack if
     * there may be others. */
    void (*what_lies_under)(struct wp_survey *survey, int dir);
    /* What have the devices of the stack done so far? */
    void (*read_counters)(const struct wp_survey *survey, struct wp_counters *counters);
    /* Calls EACH for all the machine's devices, always in one order, a mapping after its disks. */
    void (*list_disks)(const struct wp_survey *survey, wp_disk_fn *each, void *data);
    /* Adds a listed device and all under it to the stack. False if the system says no more of it.
     */
    bool (*adopt_disk)(struct wp_survey *survey, const char *name);
    /* Is this process held to some rate of writing on the devices of the stack? */
    void (*find_io_limit)(struct wp_survey *survey);
    /* Did the commits so far go through a feature that is known to lose some? */
    void (*find_lossy_feature)(struct wp_survey *survey);
    /* Which sizes does a device of the stack state for its blocks? */
    struct wp_block_sizes (*block_sizes)(const struct wp_os *os, const char *disk);
    /* Could a sync of the directory DIR leave out the inodes of its new entries? */
    bool (*may_lack_journal)(const struct wp_os *os, int dir);
};

/* The answers that any system can give: the type of the filesystem, and what that implies. */
extern const struct wp_storage_questions wp_portable_storage;
/* For the systems' folders. The first sets what MOUNT's type alone says. */
void wp_know_filesystem(struct wp_mount *mount);
bool wp_is_copy_on_write(const char *type);
const struct wp_device *wp_find_device(const struct wp_stack *stack, const char *name);
/* NULL if the stack has it already, or is full. */
struct wp_device *wp_add_device(struct wp_stack *stack, const char *name, int above);
void wp_end_survey(struct wp_survey *survey);

#endif
