/* Making the images, running mkfs and fsck, and keeping a failure's images for a bug report. */
#include "rig.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORDS = 128, COMMAND_MAX = 4 * WP_LINE_MAX, NOT_FOUND = 127 };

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
        struct disk_recorder *recorder = &rig->disks[i].recorder;

        *recorder = (struct disk_recorder){.recording = rig->recording,
                                           .number = i,
                                           .image = memfd_create("walprobe", 0),
                                           .size = (size_t)(mib[i] * WP_MIB)};
        rig->disk_count += recorder->image >= 0;
        if (recorder->image < 0 || ftruncate(recorder->image, (off_t)recorder->size) < 0) {
            WP_SET(rig->run->trouble, "cannot make an image in memory: %s", wp_error_text(-errno));
            return false;
        }
    }
    return true;
}

void crash_free_images(struct crash_rig *rig)
{
    for (int i = 0; i < rig->disk_count; i++)
        close(rig->disks[i].recorder.image);
    if (rig->recording != NULL)
        disk_free_recording(rig->recording);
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

bool crash_format_images(const struct crash_rig *rig)
{
    struct crash_run *run = rig->run;
    char command[COMMAND_MAX];
    char said[WP_LINE_MAX];
    int status;

    WP_SET(command, "%s %s", run->filesystem->mkfs, rig->options->mkfs);
    if (rig->disk_count > 1)
        WP_ADD(command, " -l logdev=/proc/self/fd/%d", rig->disks[1].recorder.image);
    WP_ADD(command, " /proc/self/fd/%d", rig->disks[0].recorder.image);
    status = run_tool(command, said);
    if (status == 0)
        return run->filesystem->fsck == NULL || has_fsck(run);
    blame_tool(run, run->filesystem->mkfs, status, said);
    run->is_misused = status > 0 && status != NOT_FOUND && rig->options->mkfs[0] != '\0';
    return false;
}

int crash_repair(const struct crash_rig *rig)
{
    char command[COMMAND_MAX];
    char said[WP_LINE_MAX];

    WP_SET(command, "%s %s", rig->run->filesystem->fsck, rig->disks[0].device);
    return run_tool(command, said);
}

static FILE *create_kept(const struct crash_rig *rig, const struct crash_test *test,
                         const char *suffix)
{
    char name[WP_LINE_MAX];
    FILE *file;
    int fd;

    WP_SET(name, "%s.%s.%s", rig->run->filesystem->name, test->name, suffix);
    fd = openat(rig->options->keep_dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    file = fd < 0 ? NULL : fdopen(fd, "w");
    if (fd >= 0 && file == NULL)
        close(fd);
    return file;
}

static int close_kept(FILE *file, int result)
{
    if (result == 0 && ferror(file))
        result = -EIO;
    return fclose(file) != 0 && result == 0 ? -errno : result;
}

/* As the cut left it, before any recovery. Pages of zeros stay holes. */
static int keep_image(struct crash_rig *rig, const struct crash_test *test, int disk)
{
    static const char zeros[DISK_PAGE_BYTES];
    struct disk_recorder *recorder = &rig->disks[disk].recorder;
    FILE *file = create_kept(rig, test, disk == 0 ? "img" : "log.img");
    int result;

    if (file == NULL)
        return -errno;
    result = disk_replay(recorder);
    if (result == 0 && ftruncate(fileno(file), (off_t)recorder->size) < 0)
        result = -errno;
    for (size_t at = 0; result == 0 && at < recorder->size; at += sizeof zeros) {
        const char *page = recorder->cache.platter + at;

        if (memcmp(page, zeros, sizeof zeros) != 0 &&
            (fseeko(file, (off_t)at, SEEK_SET) < 0 || fwrite(page, sizeof zeros, 1, file) != 1))
            result = -errno;
    }
    disk_close_cache(&recorder->cache);
    return close_kept(file, result);
}

static int keep_requests(const struct crash_rig *rig, const struct crash_test *test)
{
    const struct disk_recording *recording = rig->recording;
    FILE *file = create_kept(rig, test, "requests");

    if (file == NULL)
        return -errno;
    fprintf(file,
            "# number, disk, request, offset and length in bytes; in the order of completion\n");
    for (size_t i = 0; i < recording->count; i++) {
        const struct disk_request *request = &recording->entries[i].request;

        fprintf(file, "%zu %s ", i + 1, recording->entries[i].disk == 0 ? "data" : "log");
        if (request->operation == DISK_FLUSH)
            fprintf(file, "flush\n");
        else
            fprintf(file, "%s %zu %zu\n", request->fua ? "write+fua" : "write", request->at,
                    request->size);
        if (i + 1 == recording->cut.position)
            fprintf(file, "# the cut\n");
    }
    return close_kept(file, 0);
}

void crash_keep(struct crash_rig *rig, struct crash_test *test)
{
    struct crash_run *run = rig->run;
    int result;

    if (rig->options->keep == NULL)
        return;
    for (const struct crash_test *earlier = run->tests; earlier < test; earlier++)
        if (earlier->outcome == CRASH_FAILED)
            return;
    result = keep_requests(rig, test);
    for (int disk = 0; result == 0 && disk < rig->disk_count; disk++)
        result = keep_image(rig, test, disk);
    test->is_kept = result == 0;
    if (result < 0)
        WP_SET(run->keep_trouble, "cannot keep the files of %s.%s in '%s': %s",
               run->filesystem->name, test->name, rig->options->keep, wp_error_text(result));
}
