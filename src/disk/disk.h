/* disk/: disks that exist in a process, for crash-test and for the lab. Linux only.
 *
 * A model says what each request does and how long it takes. fuse.c serves one as a file for a loop
 * device, and nbd.c as a disk with FUA. cache.c is the volatile write cache that models share, and
 * recording.c the model that remembers every request. */
#ifndef WP_DISK_H
#define WP_DISK_H

#include "../reports.h"

enum { DISK_PAGE_BYTES = 4096 };
enum disk_operation { DISK_READ, DISK_WRITE, DISK_FLUSH };

struct disk_request {
    enum disk_operation operation;
    bool fua;
    size_t at, size;  /* within the disk */
    const char *from; /* for a write */
    char *to;         /* for a read */
};

struct disk_model {
    size_t size;
    /* Is told that REQUEST has come, and says in how many microseconds it is done. May be NULL. */
    double (*delay)(void *data, const struct disk_request *request);
    /* Does it, when that time has passed. Returns the bytes moved, or a negative errno. */
    int (*perform)(void *data, const struct disk_request *request);
    void *data;
};

/* Writes all of SIZE bytes, or fails. */
int disk_write_image(int image, const char *from, size_t size, size_t at);
/* Replaces all that the file TO held. Pages of zeros become holes. */
int disk_copy_image(int from, int to);

struct disk_file {
    const char *path; /* as "/disk" */
    struct disk_model model;
};
struct fuse;
/* Mounts FILES, which end with one that has no path, over DIRECTORY. Fails with -ENOSYS in a build
 * without libfuse3. */
int disk_mount_fuse(struct disk_file *files, const char *directory, struct fuse **mount);
/* Serves one request at a time, until the last user has gone. */
int disk_serve_fuse(struct fuse *mount);
/* Puts a new loop device on the file at PATH, and its path in DEVICE, of WP_NAME_MAX bytes. Returns
 * a descriptor of it. The device goes when that is closed and nothing has it mounted. */
int disk_attach_loop(const char *path, char *device);

/* Connects the NBD device at PATH, and returns the socket of its requests. Fails with -EBUSY if the
 * device is in use. It is free again once that socket is closed. */
int disk_attach_nbd(const char *path, size_t size, size_t sector);
/* Requests overlap, so one with a short delay overtakes one with a long delay. Returns when the
 * kernel hangs up. */
int disk_serve_nbd(int socket, const struct disk_model *model);

#endif
