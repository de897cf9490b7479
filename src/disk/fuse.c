/* Models as the files of a FUSE mount. An fsync is a flush. */
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64 /* libfuse3 insists */
#include "disk.h"

#ifdef WITH_FUSE
#define FUSE_USE_VERSION 31
#include <fuse.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static const struct disk_model *model_at(const char *path)
{
    const struct disk_file *file = fuse_get_context()->private_data;

    for (; file->path != NULL; file++)
        if (strcmp(file->path, path) == 0)
            return &file->model;
    return NULL;
}

static int serve(const char *path, struct disk_request request)
{
    const struct disk_model *model = model_at(path);
    int64_t microseconds = 0;

    if (model->delay != NULL)
        microseconds = (int64_t)model->delay(model->data, &request);
    if (microseconds > 0)
        nanosleep(&(struct timespec){(time_t)(microseconds / 1000000),
                                     (long)(microseconds % 1000000 * 1000)},
                  NULL);
    return model->perform(model->data, &request);
}

static int get_status(const char *path, struct stat *status, struct fuse_file_info *file)
{
    const struct disk_model *model = model_at(path);

    (void)file;
    *status = (struct stat){.st_mode = S_IFDIR | 0700, .st_nlink = 1};
    if (model == NULL)
        return strcmp(path, "/") == 0 ? 0 : -ENOENT;
    status->st_mode = S_IFREG | 0600;
    status->st_size = (off_t)model->size;
    return 0;
}

static int open_file(const char *path, struct fuse_file_info *file)
{
    (void)path;
    file->direct_io = 1;
    return 0;
}

static int read_file(const char *path, char *to, size_t size, off_t at, struct fuse_file_info *file)
{
    struct disk_request request = {.operation = DISK_READ, .at = (size_t)at};
    size_t end = model_at(path)->size;

    (void)file;
    if (request.at >= end)
        return 0;
    request.size = WP_MIN(size, end - request.at);
    request.to = to;
    return serve(path, request);
}

static int write_file(const char *path, const char *from, size_t size, off_t at,
                      struct fuse_file_info *file)
{
    struct disk_request request = {
        .operation = DISK_WRITE, .at = (size_t)at, .size = size, .from = from};

    /* A file cannot grow, so one that takes commands gets each at its start. */
    if ((file->flags & O_APPEND) != 0)
        request.at = 0;
    return request.at + size > model_at(path)->size ? -EIO : serve(path, request);
}

static int flush_file(const char *path, int data_only, struct fuse_file_info *file)
{
    (void)data_only;
    (void)file;
    return serve(path, (struct disk_request){.operation = DISK_FLUSH});
}

int disk_mount_fuse(struct disk_file *files, const char *directory, struct fuse **mount)
{
    static const struct fuse_operations operations = {.getattr = get_status,
                                                      .open = open_file,
                                                      .read = read_file,
                                                      .write = write_file,
                                                      .fsync = flush_file};
    char program[] = "walprobe";
    char *words[] = {program, NULL};
    struct fuse_args arguments = FUSE_ARGS_INIT(1, words);

    /* libfuse3 would print its own advice. */
    if (access("/dev/fuse", R_OK | W_OK) < 0)
        return -errno;
    *mount = fuse_new(&arguments, &operations, sizeof operations, files);
    fuse_opt_free_args(&arguments);
    if (*mount == NULL)
        return -ENOMEM;
    return fuse_mount(*mount, directory) < 0 ? -ENODEV : 0;
}

int disk_serve_fuse(struct fuse *mount)
{
    int result;

    prctl(PR_SET_TIMERSLACK, 1);
    result = fuse_loop(mount);
    fuse_destroy(mount);
    return result;
}

#else
int disk_mount_fuse(struct disk_file *files, const char *directory, struct fuse **mount)
{
    (void)files;
    (void)directory;
    (void)mount;
    return -ENOSYS;
}

int disk_serve_fuse(struct fuse *mount)
{
    (void)mount;
    return -ENOSYS;
}
#endif
