/* The images, disks and mounts on which one filesystem is tested. */
#ifndef WP_CRASH_RIG_H
#define WP_CRASH_RIG_H

#include "crash.h"
#include "../disk/recording.h"

#include <sys/types.h>

/* Our mounts cover it, in namespaces of our own, so there is no directory to clean up. */
#define CRASH_MOUNT_POINT "/tmp"
enum { CRASH_MOST_DISKS = 2, CRASH_MOST_STEPS = 64 };

/* Commits are made on a device that records. What a cut left is then mounted from a plain loop
 * device, which is much quicker. Both are on the recorder's medium, and take turns. */
enum crash_role { CRASH_RECORDING, CRASH_REPLAYING, CRASH_ROLES };

struct crash_device {
    char path[WP_NAME_MAX];
    int fd;
};

struct crash_disk {
    int image; /* as mkfs left it */
    struct disk_recorder recorder;
    struct crash_device devices[CRASH_ROLES];
    pid_t server;
};

struct crash_rig {
    struct crash_run *run;
    const struct crash_options *options;
    struct disk_recording *recording;
    int disk_count;
    struct crash_disk disks[CRASH_MOST_DISKS]; /* the data, and any log */
};

/* images.c. An image is a file in memory. Those that return false have set the run's trouble. */
bool crash_make_images(struct crash_rig *rig);
bool crash_format_images(const struct crash_rig *rig);
void crash_free_images(struct crash_rig *rig);
/* Fills FILE with what the recording's cut would have left on DISK. */
int crash_replay_cut(const struct crash_disk *disk, int file);
/* Does that for each medium. As a recording starts, it gives a new filesystem. */
int crash_restore_images(const struct crash_rig *rig);
/* Runs the filesystem's fsck on what the cut left. Returns the exit status, or a negative errno. */
int crash_repair(const struct crash_rig *rig);

/* keep.c. If asked to, keeps the images and the requests of the first TEST that failed. */
void crash_keep(const struct crash_rig *rig, struct crash_test *test);

/* disks.c. The disks and the mounts go when the calling process ends. */
bool crash_attach_disks(struct crash_rig *rig);
bool crash_disks_are_served(const struct crash_rig *rig);
/* First makes the kernel forget what it had read of the disks. */
int crash_mount(const struct crash_rig *rig, enum crash_role role);
int crash_unmount(void);
/* Has the calling process killed when its PARENT ends. */
void crash_end_with(pid_t parent);

/* btrfs.c. Lets btrfs mount the other device next. */
void crash_forget_btrfs(const struct crash_device *device);

/* What each writer was told, and how many requests the disks had done by then. */
struct crash_history {
    size_t start; /* the same, as the writers began */
    unsigned count;
    struct crash_step {
        unsigned writer;
        struct cut_step step;
        size_t position;
    } steps[CRASH_MOST_STEPS];
};

/* commits.c. Keeps the TEST's logs in the mounted filesystem, and counts their requests. */
int crash_commit(const struct crash_rig *rig, struct crash_test *test,
                 struct crash_history *history);
struct cut_plan crash_plan_of(const struct crash_test *test, unsigned writer);
/* In TO of WP_NAME_MAX bytes. */
const char *crash_directory_of(char *to, unsigned writer);

/* cuts.c. Gives TEST its outcome, by the cuts of that HISTORY. It stops at the first that fails. */
void crash_cut(const struct crash_rig *rig, struct crash_test *test,
               const struct crash_history *history);

/* Tells the supervisor that the runner is alive, and what it does next. */
static inline void crash_enter_stage(const struct crash_rig *rig, const char *stage)
{
    rig->run->stage = stage;
    rig->run->heartbeat++;
}

#endif
