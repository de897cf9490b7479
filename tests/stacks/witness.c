/* Finds out, from inside a QEMU guest, whether commits in a directory are safe.
 *
 *   witness MONITOR TRACE DIR [--direct]
 *   witness MONITOR TRACE
 *
 * It asks the emulator, not the guest's kernel. MONITOR is a port that leads to QEMU's own monitor,
 * which counts each disk's writes and flushes. QEMU 7.2 leaves NVMe's flushes out of those counts,
 * so they are counted in TRACE, its log of the event pci_nvme_flush_ns.
 *
 * A commit is safe if it wrote to some disk, and each disk that it wrote to was flushed or has no
 * cache. Counts cannot show which came first. A FUA write counts as flushed on SCSI, where QEMU
 * carries it out by a flush, and not on NVMe, where QEMU ignores it.
 *
 * Each sync method gets a line for its overwrites and one for its appends:
 *
 *   METHOD overwrites|appends SAFE COMMITS DISK=WRITTEN/FLUSHED...
 *
 * All four numbers count commits. The method "none" never syncs, as a control.
 *
 * Without DIR it prints the totals so far, as a line "DISK WRITES FLUSHES" for each disk. */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <grp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { COMMITS = 10, RECORD_SIZE = 8192, ATTEMPTS = 3, MAX_DISKS = 16, NOBODY = 65534 };

struct method {
    const char *name;
    int open_flags;
    int (*sync)(int fd);
};

static const struct method methods[] = {
    {"fdatasync", 0, fdatasync}, {"fsync", 0, fsync}, {"open_datasync", O_DSYNC, NULL},
    {"open_sync", O_SYNC, NULL}, {"none", 0, NULL},
};

struct counts {
    long writes[MAX_DISKS];
    long flushes[MAX_DISKS];
};

struct tally {
    int safe;
    struct counts commits;
};

static FILE *monitor, *trace;
static char disk_names[MAX_DISKS][16];
static long traced_flushes[MAX_DISKS];
static void *record;

static int disk_named(const char *name, size_t length)
{
    for (int disk = 0; disk < MAX_DISKS && length < sizeof disk_names[0]; disk++) {
        if (disk_names[disk][0] == '\0')
            memcpy(disk_names[disk], name, length);
        if (strncmp(disk_names[disk], name, length) == 0 && disk_names[disk][length] == '\0')
            return disk;
    }
    errx(1, "no room for the disk %.*s", (int)length, name);
}

static bool has_cache(int disk)
{
    return strncmp(disk_names[disk], "uncached", strlen("uncached")) != 0;
}

/* Returns the answer, which lasts until the next call. Greetings and events are passed over. */
static const char *ask_monitor(const char *request)
{
    static char answer[16384];

    if (dprintf(fileno(monitor), "%s\n", request) < 0)
        err(1, "cannot write to the monitor");
    do {
        if (fgets(answer, sizeof answer, monitor) == NULL)
            errx(1, "the monitor does not answer");
    } while (strstr(answer, "{\"return\"") != answer && strstr(answer, "{\"error\"") != answer);
    return answer;
}

static long number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    if (found == NULL)
        errx(1, "no \"%s\" in: %.200s", label, text);
    return strtol(found + strlen(label), NULL, 0);
}

/* The disk nvmeN is the namespace with the number N. */
static void read_trace(void)
{
    char line[256], name[sizeof disk_names[0]];

    clearerr(trace);
    while (fgets(line, sizeof line, trace) != NULL) {
        snprintf(name, sizeof name, "nvme%d", (int)number_after(line, "pci_nvme_flush_ns nsid "));
        traced_flushes[disk_named(name, strlen(name))]++;
    }
}

/* QEMU's drives are named drive-DISK, or drive-DISK.PATH for a further path to the same disk. */
static struct counts read_counts(void)
{
    struct counts counts = {{0}, {0}};
    const char *drive = ask_monitor("{\"execute\": \"human-monitor-command\", "
                                    "\"arguments\": {\"command-line\": \"info blockstats\"}}");

    read_trace();
    memcpy(counts.flushes, traced_flushes, sizeof counts.flushes);
    while ((drive = strstr(drive, "drive-")) != NULL) {
        drive += strlen("drive-");
        int disk = disk_named(drive, strcspn(drive, ".:"));

        counts.writes[disk] += number_after(drive, "wr_operations=");
        counts.flushes[disk] += number_after(drive, "flush_operations=");
    }
    return counts;
}

static void add_commit(struct tally *tally, const struct counts *before, const struct counts *after)
{
    bool stored = false, at_risk = false;

    for (int disk = 0; disk < MAX_DISKS; disk++) {
        bool written = after->writes[disk] > before->writes[disk];
        bool flushed = after->flushes[disk] > before->flushes[disk];

        tally->commits.writes[disk] += written;
        tally->commits.flushes[disk] += flushed;
        stored = stored || written;
        at_risk = at_risk || (written && !flushed && has_cache(disk));
    }
    tally->safe += stored && !at_risk;
}

/* Random bytes, so that no layer can compress them away. */
static void write_record(int fd)
{
    if (getrandom(record, RECORD_SIZE, 0) != RECORD_SIZE ||
        write(fd, record, RECORD_SIZE) != RECORD_SIZE)
        err(1, "cannot write a record");
}

/* Makes a file of COMMITS records, all synced, and opens it for the method at its start or end. */
static int open_log(const struct method *method, int flags, int whence)
{
    int fd = open(method->name, O_WRONLY | O_CREAT | O_EXCL | flags, 0600);

    if (fd < 0)
        err(1, "cannot create %s", method->name);
    for (int i = 0; i < COMMITS; i++)
        write_record(fd);
    if (fsync(fd) != 0 || close(fd) != 0)
        err(1, "cannot sync %s", method->name);
    fd = open(method->name, O_WRONLY | flags | method->open_flags);
    if (fd < 0 || lseek(fd, 0, whence) < 0)
        err(1, "cannot open %s", method->name);
    return fd;
}

static struct tally watch_commits(const struct method *method, int flags, int whence)
{
    struct tally tally = {0};
    int fd = open_log(method, flags, whence);
    struct counts before = read_counts();

    for (int i = 0; i < COMMITS; i++) {
        write_record(fd);
        if (method->sync != NULL && method->sync(fd) != 0)
            err(1, "%s", method->name);
        struct counts after = read_counts();

        add_commit(&tally, &before, &after);
        before = after;
    }
    if (close(fd) != 0 || unlink(method->name) != 0)
        err(1, "cannot remove %s", method->name);
    return tally;
}

/* A filesystem's background work can put an unflushed write into a sound commit. So when only a few
 * commits are unsafe, they are watched again: a fault comes back, and an accident does not. */
static void report(const struct method *method, int flags, int whence)
{
    struct tally tally = watch_commits(method, flags, whence);

    for (int i = 1; i < ATTEMPTS && tally.safe < COMMITS && tally.safe > COMMITS / 2; i++)
        tally = watch_commits(method, flags, whence);
    printf("%s %s %d %d", method->name, whence == SEEK_SET ? "overwrites" : "appends", tally.safe,
           COMMITS);
    for (int disk = 0; disk < MAX_DISKS; disk++)
        if (tally.commits.writes[disk] + tally.commits.flushes[disk] > 0)
            printf(" %s=%ld/%ld", disk_names[disk], tally.commits.writes[disk],
                   tally.commits.flushes[disk]);
    printf("\n");
}

static void print_totals(void)
{
    struct counts counts = read_counts();

    for (int disk = 0; disk < MAX_DISKS && disk_names[disk][0] != '\0'; disk++)
        printf("%s %ld %ld\n", disk_names[disk], counts.writes[disk], counts.flushes[disk]);
}

static FILE *open_stream(const char *path, const char *mode)
{
    FILE *stream = fopen(path, mode);

    if (stream == NULL)
        err(1, "cannot open %s", path);
    return stream;
}

int main(int argc, char **argv)
{
    int flags = argc == 5 && strcmp(argv[4], "--direct") == 0 ? O_DIRECT : 0;

    if (argc != 3 && argc != (flags == 0 ? 4 : 5))
        errx(2, "usage: witness MONITOR TRACE [DIR [--direct]]");
    monitor = open_stream(argv[1], "r+");
    trace = open_stream(argv[2], "r");
    /* Only the first witness of a guest needs this; the later ones get an error that does no harm.
     */
    ask_monitor("{\"execute\": \"qmp_capabilities\"}");
    if (argc == 3) {
        print_totals();
        return 0;
    }
    if (fseek(trace, 0, SEEK_END) != 0 || posix_memalign(&record, RECORD_SIZE, RECORD_SIZE) != 0)
        err(1, "cannot start");
    if (setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0 ||
        chdir(argv[3]) != 0)
        err(1, "cannot enter %s as nobody", argv[3]);
    for (size_t i = 0; i < sizeof methods / sizeof methods[0]; i++) {
        report(&methods[i], flags, SEEK_SET);
        report(&methods[i], flags, SEEK_END);
    }
    return 0;
}
