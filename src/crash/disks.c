/* Putting the images on block devices, and mounting them.
 *
 * Nothing here has to be undone. The mounts are in the runner's own namespace, and go with it. Each
 * server is a process outside that namespace, which is killed after the runner has gone, and its
 * device goes with it. */
#include "rig.h"

#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUSE_FILE "/disk"
enum { MOST_NBD_DEVICES = 256, BUSY_WAIT_MS = 5000 };

void crash_end_with(pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
        _exit(EXIT_FAILURE);
}

/* A server keeps no other disk in use. */
static pid_t fork_server(const struct crash_rig *rig, const struct crash_disk *disk)
{
    pid_t runner = getpid();
    pid_t server = fork();

    if (server != 0)
        return server;
    crash_end_with(runner);
    for (const struct crash_disk *earlier = rig->disks; earlier < disk; earlier++)
        close(earlier->devices[CRASH_RECORDING].fd);
    return 0;
}

static int attach_nbd(const struct crash_rig *rig, struct crash_disk *disk)
{
    struct crash_device *device = &disk->devices[CRASH_RECORDING];
    struct disk_model model = disk_recorder_model(&disk->recorder);
    int socket = -EBUSY;

    for (int number = 0; socket == -EBUSY && number < MOST_NBD_DEVICES; number++) {
        WP_SET(device->path, "/dev/nbd%d", number);
        socket = disk_attach_nbd(device->path, model.size, CUT_SECTOR_BYTES);
    }
    if (socket < 0)
        return socket;
    disk->server = fork_server(rig, disk);
    if (disk->server == 0) {
        disk->recorder.has_queue = true;
        _exit(disk_serve_nbd(socket, &model) < 0);
    }
    close(socket);
    if (disk->server < 0)
        return -EAGAIN;
    device->fd = open(device->path, O_RDONLY | O_CLOEXEC);
    return device->fd < 0 ? -errno : 0;
}

static void serve_fuse(struct crash_disk *disk, int report)
{
    struct disk_file files[] = {{FUSE_FILE, disk_recorder_model(&disk->recorder)}, {0}};
    struct fuse *mount = NULL;
    int result = disk_mount_fuse(files, CRASH_MOUNT_POINT, &mount);

    if (write(report, &result, sizeof result) == sizeof result && result == 0)
        disk_serve_fuse(mount);
}

static int start_fuse(const struct crash_rig *rig, struct crash_disk *disk)
{
    int result = 0;
    int ends[2];

    if (pipe(ends) < 0)
        return -errno;
    disk->server = fork_server(rig, disk);
    if (disk->server == 0) {
        serve_fuse(disk, ends[1]);
        _exit(0);
    }
    close(ends[1]);
    if (read(ends[0], &result, sizeof result) != sizeof result)
        result = -EAGAIN;
    close(ends[0]);
    return result;
}

static bool attach_loop(struct crash_run *run, const char *file, struct crash_device *device)
{
    device->fd = disk_attach_loop(file, device->path);
    if (device->fd < 0)
        WP_SET(run->trouble, "it needs a loop device (Linux 5.8 or later), and cannot make one: %s",
               wp_error_text(device->fd));
    return device->fd >= 0;
}

/* The loop device holds the file, so the FUSE mount need not stay in sight. */
static bool attach_fuse(const struct crash_rig *rig, struct crash_disk *disk)
{
    const char *other = rig->options->disk == CRASH_ANY_DISK ? "NBD (modprobe nbd), or " : "";
    int result = start_fuse(rig, disk);
    bool is_attached;

    if (result == -ENOSYS) {
        WP_SET(rig->run->trouble, "it needs %sa walprobe that was built with libfuse3", other);
        return false;
    }
    if (result < 0) {
        WP_SET(rig->run->trouble, "it needs %sFUSE, and cannot use /dev/fuse: %s", other,
               wp_error_text(result));
        return false;
    }
    is_attached =
        attach_loop(rig->run, CRASH_MOUNT_POINT FUSE_FILE, &disk->devices[CRASH_RECORDING]);
    umount2(CRASH_MOUNT_POINT, MNT_DETACH);
    return is_attached;
}

/* The first disk settles the kind of both. */
static bool attach_recorder(const struct crash_rig *rig, struct crash_disk *disk)
{
    struct crash_run *run = rig->run;
    enum crash_disk_kind wanted = disk == rig->disks ? rig->options->disk : run->disk;
    int result = wanted == CRASH_LOOP ? -ENODEV : attach_nbd(rig, disk);

    if (result == 0) {
        run->disk = CRASH_NBD;
        return true;
    }
    if (wanted == CRASH_NBD) {
        WP_SET(run->trouble, "it needs a free NBD device (modprobe nbd), and cannot use %s: %s",
               disk->devices[CRASH_RECORDING].path, wp_error_text(result));
        return false;
    }
    if (!attach_fuse(rig, disk))
        return false;
    run->disk = CRASH_LOOP;
    return true;
}

static bool attach_medium(struct crash_run *run, struct crash_disk *disk)
{
    char file[WP_NAME_MAX];

    WP_SET(file, "/proc/self/fd/%d", disk->recorder.medium);
    return attach_loop(run, file, &disk->devices[CRASH_REPLAYING]);
}

static bool enter_new_namespace(struct crash_run *run)
{
    if (unshare(CLONE_NEWNS) == 0 && mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) == 0)
        return true;
    WP_SET(run->trouble, "it needs the right to mount, and cannot make a mount namespace: %s",
           wp_error_text(-errno));
    return false;
}

bool crash_attach_disks(struct crash_rig *rig)
{
    if (access(CRASH_MOUNT_POINT, F_OK) < 0) {
        WP_SET(rig->run->trouble, "it needs a directory " CRASH_MOUNT_POINT " to mount over");
        return false;
    }
    if (!enter_new_namespace(rig->run))
        return false;
    for (int i = 0; i < rig->disk_count; i++)
        if (!attach_recorder(rig, &rig->disks[i]))
            return false;
    for (int i = 0; i < rig->disk_count; i++)
        if (!attach_medium(rig->run, &rig->disks[i]))
            return false;
    return enter_new_namespace(rig->run);
}

bool crash_disks_are_served(const struct crash_rig *rig)
{
    for (int i = 0; i < rig->disk_count; i++)
        if (waitpid(rig->disks[i].server, NULL, WNOHANG) != 0)
            return false;
    return true;
}

/* Adds the options in LIST to FLAGS, or to DATA of SIZE bytes, as mount(8) would. */
static void take_mount_options(const char *list, unsigned long *flags, char *data, size_t size)
{
    static const struct {
        const char *name;
        unsigned long flag;
    } known[] = {{"", 0},
                 {"defaults", 0},
                 {"rw", 0},
                 {"async", 0},
                 {"atime", 0},
                 {"noiversion", 0},
                 {"nolazytime", 0},
                 {"norelatime", 0},
                 {"sync", MS_SYNCHRONOUS},
                 {"dirsync", MS_DIRSYNC},
                 {"lazytime", MS_LAZYTIME},
                 {"noatime", MS_NOATIME},
                 {"nodiratime", MS_NODIRATIME},
                 {"relatime", MS_RELATIME},
                 {"strictatime", MS_STRICTATIME},
                 {"iversion", MS_I_VERSION},
                 {"nodev", MS_NODEV},
                 {"noexec", MS_NOEXEC},
                 {"nosuid", MS_NOSUID}};
    char word[WP_LINE_MAX];

    while (wp_next_field(&list, ',', word, sizeof word)) {
        size_t i = 0;

        while (i < WP_COUNT(known) && strcmp(known[i].name, word) != 0)
            i++;
        if (i < WP_COUNT(known))
            *flags |= known[i].flag;
        else
            wp_append(data, size, "%s%s", data[0] != '\0' ? "," : "", word);
    }
}

int crash_mount(const struct crash_rig *rig, enum crash_role role)
{
    const struct crash_filesystem *filesystem = rig->run->filesystem;
    const char *device = rig->disks[0].devices[role].path;
    char data[2 * WP_LINE_MAX] = "";
    unsigned long flags = 0;

    for (int i = 0; i < rig->disk_count; i++)
        if (ioctl(rig->disks[i].devices[role].fd, BLKFLSBUF, 0) < 0)
            return -errno;
    if (rig->disk_count > 1)
        WP_SET(data, "logdev=%s", rig->disks[1].devices[role].path);
    take_mount_options(filesystem->mount_options, &flags, data, sizeof data);
    take_mount_options(rig->options->mount, &flags, data, sizeof data);
    return mount(device, CRASH_MOUNT_POINT, filesystem->type, flags, data) < 0 ? -errno : 0;
}

/* The kernel lets go of a file a moment after an asynchronous request on it is done. */
int crash_unmount(void)
{
    for (int waited_ms = 0; umount(CRASH_MOUNT_POINT) < 0; waited_ms++) {
        if (errno != EBUSY || waited_ms == BUSY_WAIT_MS)
            return -errno;
        usleep(1000);
    }
    return 0;
}
