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
#include "../../lib/util/quantity.h"
#include "../../lib/util/random.h"
#include "../../lib/util/text.h"

#define FUSE_USE_VERSION 31
#include <fuse.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096 };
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
    char *path;
    int image;
    size_t size;
    char *view;          /* a private mapping of the image: the platter as seen through the cache */
    uint64_t *cached_at; /* by page, in milliseconds; 0 if it is not cached */
    size_t *cached, cached_count;
    uint64_t knobs[KNOBS];
};

static struct disk *this_disk(void)
{
    return fuse_get_context()->private_data;
}

static bool is_disk(const char *path)
{
    return strcmp(path, "/disk") == 0;
}

static void take_time(uint64_t nanoseconds)
{
    struct timespec span = {(time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000)};

    if (nanoseconds > 0)
        nanosleep(&span, NULL);
}

/* The fail_ knobs count down the failures still to come. */
static bool must_fail(struct disk *disk, enum knob knob)
{
    return disk->knobs[knob] > 0 && disk->knobs[knob]-- > 0;
}

static int disk_getattr(const char *path, struct stat *status, struct fuse_file_info *file)
{
    bool is_root = strcmp(path, "/") == 0;

    (void)file;
    *status = (struct stat){.st_mode = is_root ? S_IFDIR | 0700 : S_IFREG | 0600, .st_nlink = 1};
    status->st_size = is_disk(path) ? (off_t)this_disk()->size : 0;
    return is_root || is_disk(path) || strcmp(path, "/control") == 0 ? 0 : -ENOENT;
}

static int disk_open(const char *path, struct fuse_file_info *file)
{
    (void)path;
    file->direct_io = 1;
    return 0;
}

static int disk_read(const char *path, char *to, size_t size, off_t at, struct fuse_file_info *file)
{
    const struct disk *disk = this_disk();
    char listing[WP_LINE_MAX] = "";
    size_t length;

    (void)file;
    for (int knob = 0; knob < KNOBS && !is_disk(path); knob++)
        WP_ADD(listing, "%s=%" PRIu64 "\n", knob_names[knob], disk->knobs[knob]);
    length = is_disk(path) ? disk->size : strlen(listing);
    if ((size_t)at >= length)
        return 0;
    size = WP_MIN(size, length - (size_t)at);
    memcpy(to, (is_disk(path) ? disk->view : listing) + at, size);
    return (int)size;
}

static uint64_t now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000 + 1;
}

static bool store(const struct disk *disk, size_t at, size_t size)
{
    return pwrite(disk->image, disk->view + at, size, (off_t)at) == (ssize_t)size;
}

static bool tear_cache(struct disk *disk)
{
    size_t sector = disk->knobs[SECTOR] > 0 ? (size_t)disk->knobs[SECTOR] : 512;
    uint64_t random = disk->knobs[TEAR] + disk->knobs[WRITES];

    for (size_t i = 0; disk->knobs[TEAR] != 0 && i < disk->cached_count; i++)
        for (size_t at = 0; at < PAGE; at += sector)
            if (wp_random_below(&random, 2) == 0 &&
                !store(disk, disk->cached[i] * PAGE + at, sector))
                return false;
    return true;
}

static bool empty_cache(struct disk *disk)
{
    uint64_t youngest = now_ms() - disk->knobs[LINGER_MS];
    size_t left = 0;

    for (size_t i = 0; i < disk->cached_count; i++) {
        size_t page = disk->cached[i];

        if (disk->cached_at[page] > youngest)
            disk->cached[left++] = page;
        else if (store(disk, page * PAGE, PAGE))
            disk->cached_at[page] = 0;
        else
            return false;
    }
    disk->cached_count = left;
    return true;
}

static int set_knob(struct disk *disk, const char *from, size_t size)
{
    char line[WP_LINE_MAX];
    char name[WP_NAME_MAX];
    const char *value = line;

    WP_SET(line, "%.*s", (int)size, from);
    line[strcspn(line, "\n")] = '\0';
    wp_next_field(&value, '=', name, sizeof name);
    for (int knob = 0; knob < KNOBS && value != NULL; knob++)
        if (strcmp(name, knob_names[knob]) == 0 && wp_parse_count(value, &disk->knobs[knob]))
            return knob == DEAD && disk->knobs[CUT] == 0 && !tear_cache(disk) ? -EIO : (int)size;
    return -EINVAL;
}

static int disk_write(const char *path, const char *from, size_t size, off_t at,
                      struct fuse_file_info *file)
{
    struct disk *disk = this_disk();

    (void)file;
    if (!is_disk(path))
        return set_knob(disk, from, size);
    if ((size_t)at + size > disk->size || disk->knobs[DEAD] != 0 || must_fail(disk, FAIL_WRITES))
        return -EIO;
    memcpy(disk->view + at, from, size);
    for (size_t page = (size_t)at / PAGE; page * PAGE < (size_t)at + size; page++) {
        if (disk->cached_at[page] != 0)
            continue;
        disk->cached[disk->cached_count++] = page;
        disk->cached_at[page] = now_ms();
    }
    disk->knobs[WRITES]++;
    disk->knobs[BYTES] += size;
    if (disk->knobs[MIB_PER_S] > 0)
        take_time(size * 1000000000 / (disk->knobs[MIB_PER_S] * WP_MIB));
    return (int)size;
}

static bool keep_copy(struct disk *disk)
{
    char program[] = "cp";
    char sparse[] = "--sparse=always";
    char copy[WP_PATH_MAX];
    int status = -1;
    pid_t child;

    WP_SET(copy, "%s.%" PRIu64, disk->path, disk->knobs[KEEP]++);
    return posix_spawnp(&child, program, NULL, NULL,
                        (char *[]){program, sparse, disk->path, copy, NULL}, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

static int disk_flush(const char *path, int data_only, struct fuse_file_info *file)
{
    struct disk *disk = this_disk();
    bool changes = disk->knobs[CUT] == 0 && disk->cached_count > 0;

    (void)path, (void)data_only, (void)file;
    if (disk->knobs[DEAD] != 0 || must_fail(disk, FAIL_FLUSHES))
        return -EIO;
    if (changes && disk->knobs[KEEP] > 0 && disk->knobs[TEAR] != 0 &&
        !(tear_cache(disk) && keep_copy(disk)))
        return -EIO;
    if (changes && !empty_cache(disk))
        return -EIO;
    if (changes && disk->knobs[KEEP] > 0 && !keep_copy(disk))
        return -EIO;
    disk->knobs[FLUSHES]++;
    take_time(disk->knobs[FLUSH_US] * 1000);
    if (disk->knobs[STALL_EVERY] > 0 && disk->knobs[FLUSHES] % disk->knobs[STALL_EVERY] == 0)
        take_time(disk->knobs[STALL_US] * 1000);
    if (disk->knobs[CREDIT] > 0)
        disk->knobs[CREDIT]--;
    else
        take_time(disk->knobs[SPENT_US] * 1000);
    return 0;
}

int main(int argc, char **argv)
{
    static const struct fuse_operations operations = {.getattr = disk_getattr,
                                                      .open = disk_open,
                                                      .read = disk_read,
                                                      .write = disk_write,
                                                      .fsync = disk_flush};
    static struct disk disk;
    char foreground[] = "-f";
    char one_thread[] = "-s";
    off_t size;

    disk.image = argc == 3 ? open(argv[1], O_RDWR) : -1;
    size = disk.image < 0 ? 0 : lseek(disk.image, 0, SEEK_END);
    if (size < PAGE || size % PAGE != 0) {
        fprintf(stderr, "usage: labdisk IMAGE MOUNTPOINT, with an image of whole pages\n");
        return 2;
    }
    disk.path = realpath(argv[1], NULL); /* FUSE changes to the root directory */
    disk.size = (size_t)size;
    disk.view = mmap(NULL, disk.size, PROT_READ | PROT_WRITE, MAP_PRIVATE, disk.image, 0);
    disk.cached_at = calloc(disk.size / PAGE, sizeof *disk.cached_at);
    disk.cached = calloc(disk.size / PAGE, sizeof *disk.cached);
    if (disk.view == MAP_FAILED || disk.cached_at == NULL || disk.cached == NULL) {
        perror("labdisk");
        return 1;
    }
    prctl(PR_SET_TIMERSLACK, 1);
    return fuse_main(4, ((char *[]){argv[0], foreground, one_thread, argv[2], NULL}), &operations,
                     &disk);
}
