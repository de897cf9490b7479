/* A disk with a volatile write cache, as a FUSE file for a loop device.
 * usage: labdisk IMAGE MOUNTPOINT
 *
 * MOUNTPOINT/disk is the disk, and IMAGE is what would survive a power cut: a write reaches it only
 * at the next flush. Reading MOUNTPOINT/control lists the settings and counters below; writing
 * "NAME=NUMBER" sets one. While "cut" is 1, flushes are acknowledged and IMAGE stays as it is. That
 * is a power cut to whoever mounts a copy of IMAGE, and a disk that lies to whoever uses "disk".
 * While "keep" is not 0, each flush that changes IMAGE copies it to IMAGE.KEEP, and adds 1 to
 * "keep". Those copies are all that a cut at any moment could leave, if the cache is lost whole.
 *
 * If "tear" is not 0, it seeds the choice of a random half of the cached sectors, which a cut
 * leaves too; "keep" then also copies what a cut just before each flush would leave. Setting "dead"
 * is a cut after which nothing is acknowledged. With "linger_ms", a flush leaves out what is
 * younger. */
#include "../../src/disk/cache.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum knob {
    FLUSH_US,
    STALL_EVERY, /* so many flushes, one takes STALL_US longer */
    STALL_US,
    CREDIT, /* flushes still to come before each takes SPENT_US longer */
    SPENT_US,
    MIB_PER_S,
    CUT,
    DEAD,
    TEAR,
    SECTOR,
    LINGER_MS,
    KEEP,
    FAIL_WRITES,
    FAIL_FLUSHES,
    WRITES,
    BYTES,
    FLUSHES,
    KNOBS
};
static const char *const knob_names[KNOBS] = {
    "flush_us",    "stall_every",  "stall_us", "credit", "spent_us",  "mib_per_s",
    "cut",         "dead",         "tear",     "sector", "linger_ms", "keep",
    "fail_writes", "fail_flushes", "writes",   "bytes",  "flushes"};

struct disk {
    const char *path;
    struct disk_cache cache;
    uint64_t knobs[KNOBS];
};

/* The fail_ knobs count down the failures still to come. */
static bool must_fail(struct disk *disk, enum knob knob)
{
    return disk->knobs[DEAD] != 0 || (disk->knobs[knob] > 0 && disk->knobs[knob]-- > 0);
}

static uint64_t now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000 + 1;
}

static void tear_cache(struct disk *disk)
{
    size_t sector = disk->knobs[SECTOR] > 0 ? (size_t)disk->knobs[SECTOR] : 512;

    if (disk->knobs[TEAR] != 0)
        disk_tear_cache(&disk->cache, disk->knobs[TEAR] + disk->knobs[WRITES], sector);
}

static int list_knobs(const struct disk *disk, const struct disk_request *request)
{
    char listing[WP_LINE_MAX] = "";
    size_t size;

    for (int knob = 0; knob < KNOBS; knob++)
        WP_ADD(listing, "%s=%" PRIu64 "\n", knob_names[knob], disk->knobs[knob]);
    if (request->at >= strlen(listing))
        return 0;
    size = WP_MIN(request->size, strlen(listing) - request->at);
    memcpy(request->to, listing + request->at, size);
    return (int)size;
}

static int set_knob(struct disk *disk, const struct disk_request *request)
{
    char line[WP_LINE_MAX];
    char name[WP_NAME_MAX];
    const char *value = line;

    WP_SET(line, "%.*s", (int)request->size, request->from);
    line[strcspn(line, "\n")] = '\0';
    wp_next_field(&value, '=', name, sizeof name);
    for (int knob = 0; knob < KNOBS && value != NULL; knob++) {
        if (strcmp(name, knob_names[knob]) != 0 || !wp_parse_count(value, &disk->knobs[knob]))
            continue;
        if (knob == DEAD && disk->knobs[CUT] == 0)
            tear_cache(disk);
        return (int)request->size;
    }
    return -EINVAL;
}

static int control(void *data, const struct disk_request *request)
{
    if (request->operation == DISK_FLUSH)
        return 0;
    return request->operation == DISK_READ ? list_knobs(data, request) : set_knob(data, request);
}

static bool keep_copy(struct disk *disk)
{
    char program[] = "cp";
    char sparse[] = "--sparse=always";
    char image[WP_PATH_MAX];
    char copy[WP_PATH_MAX];
    int status = -1;
    pid_t child;

    WP_SET(image, "%s", disk->path);
    WP_SET(copy, "%s.%" PRIu64, disk->path, disk->knobs[KEEP]++);
    return posix_spawnp(&child, program, NULL, NULL, (char *[]){program, sparse, image, copy, NULL},
                        environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

static int flush(struct disk *disk, const struct disk_request *request)
{
    bool keeps = disk->knobs[KEEP] > 0;

    if (must_fail(disk, FAIL_FLUSHES))
        return -EIO;
    disk->knobs[FLUSHES]++;
    if (disk->knobs[CREDIT] > 0)
        disk->knobs[CREDIT]--;
    if (disk->knobs[CUT] != 0 || disk->cache.cached_count == 0)
        return 0;
    if (keeps && disk->knobs[TEAR] != 0) {
        tear_cache(disk);
        if (!keep_copy(disk))
            return -EIO;
    }
    disk_use_cache(&disk->cache, request, now_ms() - disk->knobs[LINGER_MS]);
    return keeps && !keep_copy(disk) ? -EIO : 0;
}

static int perform(void *data, const struct disk_request *request)
{
    struct disk *disk = data;

    if (request->operation == DISK_FLUSH)
        return flush(disk, request);
    if (request->operation == DISK_WRITE) {
        if (must_fail(disk, FAIL_WRITES))
            return -EIO;
        disk->knobs[WRITES]++;
        disk->knobs[BYTES] += request->size;
    }
    return disk_use_cache(&disk->cache, request, now_ms());
}

static double delay(void *data, const struct disk_request *request)
{
    const uint64_t *knobs = ((const struct disk *)data)->knobs;
    uint64_t microseconds = knobs[FLUSH_US];

    if (request->operation == DISK_WRITE && knobs[MIB_PER_S] > 0)
        return (double)request->size * 1e6 / (double)(knobs[MIB_PER_S] * WP_MIB);
    if (request->operation != DISK_FLUSH)
        return 0;
    if (knobs[STALL_EVERY] > 0 && (knobs[FLUSHES] + 1) % knobs[STALL_EVERY] == 0)
        microseconds += knobs[STALL_US];
    if (knobs[CREDIT] == 0)
        microseconds += knobs[SPENT_US];
    return (double)microseconds;
}

int main(int argc, char **argv)
{
    static struct disk disk;
    struct disk_file files[] = {{"/disk", {0, delay, perform, &disk}},
                                {"/control", {WP_LINE_MAX, NULL, control, &disk}},
                                {0}};
    struct fuse *mount = NULL;
    int image;
    int result;

    if (argc != 3)
        errx(2, "usage: labdisk IMAGE MOUNTPOINT, with an image of whole pages");
    disk.path = argv[1];
    image = open(disk.path, O_RDWR);
    result = image < 0 ? -errno : disk_open_cache(&disk.cache, image);
    if (result < 0)
        errx(1, "%s: %s", disk.path, strerror(-result));
    files[0].model.size = disk.cache.size;
    result = disk_mount_fuse(files, argv[2], &mount);
    if (result < 0)
        errx(1, "%s: %s", argv[2], strerror(-result));
    return disk_serve_fuse(mount) < 0;
}
