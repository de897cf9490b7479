/* Making the images, and running mkfs and fsck on them. */
#include "rig.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORDS = 128, COMMAND_MAX = 4 * WP_LINE_MAX, NOT_FOUND = 127 };

static int make_files(struct crash_disk *disk)
{
    disk->image = memfd_create("walprobe", MFD_CLOEXEC);
    if (disk->image < 0)
        return -errno;
    /* mkfs inherits this one. */
    disk->recorder.medium = memfd_create("walprobe", 0);
    if (disk->recorder.medium < 0)
        return -errno;
    return ftruncate(disk->recorder.medium, (off_t)disk->recorder.size) < 0 ? -errno : 0;
}

bool crash_make_images(struct crash_rig *rig)
{
    const struct crash_filesystem *filesystem = rig->run->filesystem;
    const unsigned mib[CRASH_MOST_DISKS] = {filesystem->mib, filesystem->log_mib};

    rig->recording = disk_new_recording();
    if (rig->recording == NULL) {
        WP_SET(rig->run->trouble, "there is no memory for a disk");
        return false;
    }
    for (int i = 0; i < CRASH_MOST_DISKS && mib[i] > 0; i++) {
        struct crash_disk *disk = &rig->disks[rig->disk_count++];
        int result;

        disk->recorder = (struct disk_recorder){.recording = rig->recording,
                                                .number = i,
                                                .medium = -1,
                                                .size = (size_t)(mib[i] * WP_MIB)};
        result = make_files(disk);
        if (result < 0) {
            WP_SET(rig->run->trouble, "cannot make an image in memory: %s", wp_error_text(result));
            return false;
        }
    }
    return true;
}

void crash_free_images(struct crash_rig *rig)
{
    for (const struct crash_disk *disk = rig->disks; disk < rig->disks + rig->disk_count; disk++) {
        if (disk->image >= 0)
            close(disk->image);
        if (disk->recorder.medium >= 0)
            close(disk->recorder.medium);
    }
    if (rig->recording != NULL)
        disk_free_recording(rig->recording);
}

int crash_replay_cut(const struct crash_disk *disk, int file)
{
    int result = disk_copy_image(disk->image, file);

    return result < 0 ? result : disk_replay(&disk->recorder, file);
}

int crash_restore_images(const struct crash_rig *rig)
{
    int result = 0;

    for (int i = 0; result == 0 && i < rig->disk_count; i++)
        result = crash_replay_cut(&rig->disks[i], rig->disks[i].recorder.medium);
    return result;
}

static void execute(char *command, int output)
{
    char *words[MOST_WORDS + 1];
    char *rest = NULL;
    int count = 0;

    for (char *word = strtok_r(command, " \t\r\n", &rest); word != NULL;
         word = strtok_r(NULL, " \t\r\n", &rest)) {
        if (count == MOST_WORDS)
            return;
        words[count++] = word;
    }
    words[count] = NULL;
    if (count > 0 && dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0)
        execvp(words[0], words);
}

/* COMMAND is split at blanks; no shell sees it. Returns the exit status, with the first line of the
 * output in SAID, of WP_LINE_MAX bytes. */
static int run_tool(char *command, char *said)
{
    int output = memfd_create("output", MFD_CLOEXEC);
    pid_t parent = getpid();
    pid_t child = output < 0 ? -1 : fork();
    int result = child < 0 ? -errno : 0;
    int status = 0;

    if (child == 0) {
        crash_end_with(parent);
        execute(command, output);
        _exit(NOT_FOUND);
    }
    memset(said, 0, WP_LINE_MAX);
    if (result == 0 &&
        (waitpid(child, &status, 0) < 0 || pread(output, said, WP_LINE_MAX - 1, 0) < 0))
        result = -errno;
    if (output >= 0)
        close(output);
    memmove(said, said + strspn(said, "\n"), WP_LINE_MAX - strspn(said, "\n"));
    said[strcspn(said, "\n")] = '\0';
    if (result < 0)
        return result;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -EINTR;
}

/* Describes a tool's STATUS as the run's trouble. COMMAND begins with its name. */
static void blame_tool(struct crash_run *run, const char *command, int status, const char *said)
{
    int length = (int)strcspn(command, " ");

    if (status == NOT_FOUND)
        WP_SET(run->trouble, "it needs %.*s, which is not on the PATH", length, command);
    else
        WP_SET(run->trouble, "%.*s failed: %s", length, command,
               status < 0 ? wp_error_text(status) : said);
}

static bool has_fsck(struct crash_run *run)
{
    char command[COMMAND_MAX];
    char said[WP_LINE_MAX];
    int status;

    WP_SET(command, "%s -V", run->filesystem->fsck);
    status = run_tool(command, said);
    if (status != 0)
        blame_tool(run, run->filesystem->fsck, status, said);
    return status == 0;
}

static bool save_images(const struct crash_rig *rig)
{
    int result = 0;

    for (int i = 0; result == 0 && i < rig->disk_count; i++)
        result = disk_copy_image(rig->disks[i].recorder.medium, rig->disks[i].image);
    if (result < 0)
        WP_SET(rig->run->trouble, "cannot copy an image in memory: %s", wp_error_text(result));
    return result == 0;
}

bool crash_format_images(const struct crash_rig *rig)
{
    struct crash_run *run = rig->run;
    char command[COMMAND_MAX];
    char said[WP_LINE_MAX];
    int status;

    WP_SET(command, "%s %s", run->filesystem->mkfs, rig->options->mkfs);
    if (rig->disk_count > 1)
        WP_ADD(command, " -l logdev=/proc/self/fd/%d", rig->disks[1].recorder.medium);
    WP_ADD(command, " /proc/self/fd/%d", rig->disks[0].recorder.medium);
    status = run_tool(command, said);
    if (status == 0)
        return save_images(rig) && (run->filesystem->fsck == NULL || has_fsck(run));
    blame_tool(run, run->filesystem->mkfs, status, said);
    run->is_misused = status > 0 && status != NOT_FOUND && rig->options->mkfs[0] != '\0';
    return false;
}

int crash_repair(const struct crash_rig *rig)
{
    char command[COMMAND_MAX];
    char said[WP_LINE_MAX];

    WP_SET(command, "%s %s", rig->run->filesystem->fsck,
           rig->disks[0].devices[CRASH_REPLAYING].path);
    return run_tool(command, said);
}
