/* Keeping a failure's images and requests, for a bug report. */
#include "rig.h"

#include <sys/mman.h>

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

/* As the cut left it, before any recovery. A kernel that hangs may still be using the medium, so
 * the cut is replayed in another file. */
static int copy_cut(const struct crash_disk *disk, int to)
{
    int replayed = memfd_create("walprobe", MFD_CLOEXEC);
    int result;

    if (replayed < 0)
        return -errno;
    result = crash_replay_cut(disk, replayed);
    if (result == 0)
        result = disk_copy_image(replayed, to);
    close(replayed);
    return result;
}

static int keep_image(const struct crash_rig *rig, const struct crash_test *test, int disk)
{
    FILE *file = create_kept(rig, test, disk == 0 ? "img" : "log.img");

    if (file == NULL)
        return -errno;
    return close_kept(file, copy_cut(&rig->disks[disk], fileno(file)));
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

void crash_keep(const struct crash_rig *rig, struct crash_test *test)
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
