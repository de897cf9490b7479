/* A modelled drive with FUA, served to the kernel's NBD client.
 *
 *     drive DEVICE PLATTER FLUSH_US FUA_US MIB_PER_S [ignore-fua]
 *
 * A plain write enters a cache, which drains at MIB_PER_S and makes the writer wait only when it is
 * full. A flush waits until the cache is empty, and then FLUSH_US. A FUA write passes the cache,
 * and takes FUA_US and the time of its own bytes. Requests overlap.
 *
 * The file PLATTER gets only what the drive has promised to keep, so it is what a power cut would
 * leave. */
#include "../../lib/util/features.h"

#include <endian.h>
#include <err.h>
#include <fcntl.h>
#include <linux/nbd.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { BLOCK = 4096, CACHE_BYTES = 64 << 20, QUEUE_DEPTH = 256 };

struct waiting_reply {
    struct nbd_reply reply;
    double due_us;
};

struct drive {
    int socket, platter;
    double flush_us, fua_us, bytes_per_us;
    bool ignores_fua;
    size_t size;
    char *contents; /* as a read finds them */
    char *cached;   /* 1 for each block that the platter lacks */
    double empty_at_us;
    unsigned waiting;
    struct waiting_reply replies[QUEUE_DEPTH];
};

static double now_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void tell(const struct drive *drive, const void *bytes, size_t size)
{
    if (send(drive->socket, bytes, size, 0) != (ssize_t)size)
        err(1, "cannot reply");
}

static void persist(const struct drive *drive, size_t at, size_t size)
{
    if (pwrite(drive->platter, drive->contents + at, size, (off_t)at) != (ssize_t)size)
        err(1, "cannot write the platter");
}

/* These two return when the request is done. */
static double flush(struct drive *drive)
{
    char *end = drive->cached + drive->size / BLOCK;

    for (char *at = drive->cached; (at = memchr(at, 1, (size_t)(end - at))) != NULL; *at = 0)
        persist(drive, (size_t)(at - drive->cached) * BLOCK, BLOCK);
    return drive->empty_at_us + drive->flush_us;
}

static double take_write(struct drive *drive, size_t at, size_t size, bool fua, double began_us)
{
    double transfer_us = (double)size / drive->bytes_per_us;

    if (recv(drive->socket, drive->contents + at, size, MSG_WAITALL) != (ssize_t)size)
        err(1, "cannot take a write");
    drive->empty_at_us += transfer_us;
    if (fua && !drive->ignores_fua) {
        persist(drive, at, size);
        return began_us + drive->fua_us + transfer_us;
    }
    memset(drive->cached + at / BLOCK, 1, size / BLOCK);
    return drive->empty_at_us - CACHE_BYTES / drive->bytes_per_us;
}

static bool take_request(struct drive *drive)
{
    struct waiting_reply *next = &drive->replies[drive->waiting];
    double began_us = now_us();
    struct nbd_request request;
    uint32_t type;

    if (recv(drive->socket, &request, sizeof request, MSG_WAITALL) != (ssize_t)sizeof request)
        return false;
    type = be32toh(request.type);
    next->reply = (struct nbd_reply){.magic = htobe32(NBD_REPLY_MAGIC)};
    memcpy(next->reply.handle, request.handle, sizeof request.handle);
    if (drive->empty_at_us < began_us)
        drive->empty_at_us = began_us;
    switch (type & ~(uint32_t)NBD_CMD_FLAG_FUA) {
    case NBD_CMD_READ:
        tell(drive, &next->reply, sizeof next->reply);
        tell(drive, drive->contents + be64toh(request.from), be32toh(request.len));
        return true;
    case NBD_CMD_WRITE:
        next->due_us = take_write(drive, be64toh(request.from), be32toh(request.len),
                                  type & NBD_CMD_FLAG_FUA, began_us);
        break;
    case NBD_CMD_FLUSH:
        next->due_us = flush(drive);
        break;
    default:
        return false;
    }
    drive->waiting++;
    return true;
}

/* Returns how long it is until the next is due, and a second at most. */
static struct timespec send_due_replies(struct drive *drive)
{
    double now = now_us();
    double wait_us = 999999;

    for (unsigned i = drive->waiting; i-- > 0;) {
        struct waiting_reply *one = &drive->replies[i];

        if (one->due_us <= now) {
            tell(drive, &one->reply, sizeof one->reply);
            *one = drive->replies[--drive->waiting];
        } else if (one->due_us - now < wait_us) {
            wait_us = one->due_us - now;
        }
    }
    return (struct timespec){0, (long)(wait_us * 1e3)};
}

/* A child stays in the kernel for as long as the device is attached. */
static void attach(struct drive *drive, const char *path)
{
    int device = open(path, O_RDWR);
    int ends[2];

    if (device < 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0 ||
        ioctl(device, NBD_SET_SOCK, ends[1]) < 0 || ioctl(device, NBD_SET_BLKSIZE, BLOCK) < 0 ||
        ioctl(device, NBD_SET_SIZE_BLOCKS, drive->size / BLOCK) < 0 ||
        ioctl(device, NBD_SET_FLAGS, NBD_FLAG_HAS_FLAGS | NBD_FLAG_SEND_FLUSH | NBD_FLAG_SEND_FUA) <
            0)
        err(1, "%s", path);
    if (fork() == 0) {
        close(ends[0]);
        _exit(ioctl(device, NBD_DO_IT) < 0);
    }
    drive->socket = ends[0];
}

int main(int argc, char **argv)
{
    static struct drive drive;

    if (argc < 6)
        errx(2, "usage: drive DEVICE PLATTER FLUSH_US FUA_US MIB_PER_S [ignore-fua]");
    if ((drive.platter = open(argv[2], O_RDWR)) < 0)
        err(1, "%s", argv[2]);
    drive.flush_us = strtod(argv[3], NULL);
    drive.fua_us = strtod(argv[4], NULL);
    drive.bytes_per_us = strtod(argv[5], NULL) * (1 << 20) / 1e6;
    drive.ignores_fua = argc > 6;
    drive.size = (size_t)lseek(drive.platter, 0, SEEK_END);
    drive.contents = mmap(NULL, drive.size, PROT_READ | PROT_WRITE, MAP_PRIVATE, drive.platter, 0);
    if (drive.contents == MAP_FAILED || (drive.cached = calloc(drive.size / BLOCK, 1)) == NULL)
        err(1, "cannot hold the drive in memory");
    attach(&drive, argv[1]);
    prctl(PR_SET_TIMERSLACK, 1);
    for (;;) {
        struct timespec wait = send_due_replies(&drive);
        struct pollfd requests = {drive.socket, drive.waiting < QUEUE_DEPTH ? POLLIN : 0, 0};

        if (ppoll(&requests, 1, &wait, NULL) > 0 && !take_request(&drive))
            return 0;
    }
}
