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
#include "../../src/disk/cache.h"

#include <err.h>
#include <fcntl.h>
#include <time.h>

enum { CACHE_BYTES = 64 << 20 };

struct drive {
    struct disk_cache cache;
    double flush_us, fua_us, bytes_per_us;
    bool ignores_fua;
    double empty_at_us;
};

static double now_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double delay(void *data, const struct disk_request *request)
{
    struct drive *drive = data;
    double transfer_us = (double)request->size / drive->bytes_per_us;
    double now = now_us();

    drive->empty_at_us = WP_MAX(drive->empty_at_us, now);
    if (request->operation == DISK_READ)
        return 0;
    if (request->operation == DISK_FLUSH)
        return drive->empty_at_us - now + drive->flush_us;
    drive->empty_at_us += transfer_us;
    if (request->fua && !drive->ignores_fua)
        return drive->fua_us + transfer_us;
    return drive->empty_at_us - now - CACHE_BYTES / drive->bytes_per_us;
}

static int perform(void *data, const struct disk_request *request)
{
    struct drive *drive = data;
    struct disk_request heeded = *request;

    heeded.fua = request->fua && !drive->ignores_fua;
    return disk_use_cache(&drive->cache, &heeded, 1);
}

int main(int argc, char **argv)
{
    static struct drive drive;
    int platter;
    int result;

    if (argc < 6)
        errx(2, "usage: drive DEVICE PLATTER FLUSH_US FUA_US MIB_PER_S [ignore-fua]");
    drive.flush_us = strtod(argv[3], NULL);
    drive.fua_us = strtod(argv[4], NULL);
    drive.bytes_per_us = strtod(argv[5], NULL) * (1 << 20) / 1e6;
    drive.ignores_fua = argc > 6;
    platter = open(argv[2], O_RDWR);
    result = platter < 0 ? -errno : disk_open_cache(&drive.cache, platter);
    if (result < 0)
        errx(1, "%s: %s", argv[2], strerror(-result));
    result = disk_attach_nbd(argv[1], drive.cache.size, DISK_PAGE_BYTES);
    if (result >= 0)
        result =
            disk_serve_nbd(result, &(struct disk_model){drive.cache.size, delay, perform, &drive});
    if (result < 0)
        errx(1, "%s: %s", argv[1], strerror(-result));
    return 0;
}
