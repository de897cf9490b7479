/* Where the time of a commit goes, by the kernel's own counts.
 *
 * A commit is on a processor, in the queue for one, or asleep. The device's counters say how much
 * of the sleep was the device's doing. The time on a processor and the rest of the sleep are "above
 * the device": the kernel and libc answer for them, however the disk and the load drift. */
#include "latency.h"

#include <sys/resource.h>

/* Fields of a device's stat file, from 0. A flush is also a write there, and its time is too. */
enum { STAT_WRITES = 4, STAT_SECTORS = 6, STAT_WRITE_MS = 7, STAT_FIELDS };
enum { SCHEDULE_QUEUED_NS = 1, SCHEDULE_FIELDS };
/* A kernel that has become very slow may leave time for no more commits. */
enum { FEWEST_METERED = WP_LEAST_COMMITS / 2 };

static bool read_fields(int fd, uint64_t *fields, int count)
{
    char text[WP_LINE_MAX];
    ssize_t length = pread(fd, text, sizeof text - 1, 0);
    char *end = text;

    text[WP_MAX(length, 0)] = '\0';
    for (int i = 0; i < count; i++) {
        const char *start = end;

        fields[i] = strtoull(start, &end, 10);
        if (end == start)
            return false;
    }
    return true;
}

/* A figure that cannot be read is marked for the rest of the run. */
static void read_devices(struct wp_meter *meter, double *totals)
{
    unsigned counted = 0;

    for (int index = 0; index < meter->storage->count; index++) {
        uint64_t fields[STAT_FIELDS];

        if ((meter->storage->nearest & WP_DISK(index)) == 0)
            continue;
        if (!read_fields(meter->disk_fds[index], fields, STAT_FIELDS)) {
            meter->has_devices = false;
            return;
        }
        totals[WP_COST_REQUESTS] += (double)fields[STAT_WRITES];
        totals[WP_COST_WRITTEN] += 512 * (double)fields[STAT_SECTORS];
        totals[WP_COST_DEVICE] += 1e3 * (double)fields[STAT_WRITE_MS];
        counted++;
    }
    meter->has_devices &= counted > 0;
}

static void read_process(struct wp_meter *meter, double *totals)
{
    struct rusage usage;

    if (!meter->has_usage || !(meter->has_usage = getrusage(RUSAGE_SELF, &usage) == 0))
        return;
    totals[WP_COST_CPU] = 1e6 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                          (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    totals[WP_COST_WAITS] = (double)usage.ru_nvcsw;
}

static void read_schedule(struct wp_meter *meter, double *totals)
{
    uint64_t fields[SCHEDULE_FIELDS];

    if (meter->has_schedule &&
        (meter->has_schedule = read_fields(meter->schedule_fd, fields, SCHEDULE_FIELDS)))
        totals[WP_COST_QUEUED] = (double)fields[SCHEDULE_QUEUED_NS] / 1e3;
}

void wp_meter_open(struct wp_meter *meter, const struct wp_storage *storage)
{
    meter->storage = storage;
    meter->schedule_fd = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
    for (int index = 0; index < storage->count; index++) {
        char path[WP_NAME_MAX];

        WP_SET(path, "/sys/block/%s/stat", storage->disks[index].name);
        meter->disk_fds[index] = open(path, O_RDONLY | O_CLOEXEC);
    }
    meter->has_usage = meter->has_flushes = meter->has_devices = meter->has_schedule = true;
}

/* The readings nest around the commit, with the processor time innermost. */
void wp_meter_watch(struct wp_meter *meter, bool starting)
{
    double totals[WP_COSTS] = {0};

    if (!starting)
        read_process(meter, totals);
    if (starting)
        read_devices(meter, totals);
    read_schedule(meter, totals);
    if (starting)
        read_process(meter, totals);
    else
        read_devices(meter, totals);
    for (int cost = 0; cost < WP_COSTS; cost++)
        meter->current[cost] += starting ? -totals[cost] : totals[cost];
}

void wp_meter_commit(struct wp_meter *meter, struct wp_activity activity, double time_us,
                     uint64_t bytes)
{
    double *costs = meter->current;

    meter->has_flushes &= wp_counts_flushes(meter->storage, activity);
    costs[WP_COST_FLUSHES] = (double)activity.flushes;
    costs[WP_COST_LOGGED] = (double)bytes;
    costs[WP_COST_ASLEEP] = time_us - costs[WP_COST_QUEUED] - costs[WP_COST_CPU];
    costs[WP_COST_ABOVE] = costs[WP_COST_ASLEEP] - costs[WP_COST_DEVICE];
    if (bytes > 0 && meter->count < WP_METERED)
        memcpy(meter->commits[meter->count++], costs, sizeof meter->current);
    memset(meter->current, 0, sizeof meter->current);
}

static double cost_quantile(const struct wp_meter *meter, enum wp_cost cost, double fraction)
{
    double values[WP_METERED];

    for (unsigned i = 0; i < meter->count; i++)
        values[i] = meter->commits[i][cost];
    wp_sort(values, meter->count);
    return values[(unsigned)(fraction * meter->count)];
}

/* The device's time is counted in whole milliseconds, so the means run from one step of that count
 * to another. They leave out a commit that lost far more than that rounding, as one does when a
 * virtual machine is held up by its host. */
static void find_means(const struct wp_meter *meter, double *means)
{
    const double most_lost_us = 2000;
    double usual = cost_quantile(meter, WP_COST_ABOVE, 0.5);
    unsigned first = 0;
    unsigned end = meter->count;
    unsigned count = 0;

    while (first < end && meter->commits[first++][WP_COST_DEVICE] <= 0)
        ;
    while (end > first && meter->commits[end - 1][WP_COST_DEVICE] <= 0)
        end--;
    if (end - first < meter->count / 2) {
        first = 0;
        end = meter->count;
    }
    for (unsigned i = first; i < end; i++) {
        double lost = meter->commits[i][WP_COST_ABOVE] - usual;

        if (WP_MAX(lost, -lost) > most_lost_us)
            continue;
        for (int cost = 0; cost < WP_COSTS; cost++)
            means[cost] += meter->commits[i][cost];
        count++;
    }
    for (int cost = 0; cost < WP_COSTS; cost++)
        means[cost] /= WP_MAX(count, 1);
}

void wp_meter_close(struct wp_meter *meter, double *costs)
{
    double means[WP_COSTS] = {0};

    wp_close(&meter->schedule_fd);
    for (int index = 0; index < meter->storage->count; index++)
        wp_close(&meter->disk_fds[index]);
    for (int cost = 0; cost < WP_COSTS; cost++)
        costs[cost] = -1;
    if (meter->count < FEWEST_METERED)
        return;
    find_means(meter, means);
    costs[WP_COST_LOGGED] = means[WP_COST_LOGGED];
    if (meter->has_flushes)
        costs[WP_COST_FLUSHES] = means[WP_COST_FLUSHES];
    if (meter->has_usage) {
        /* Chance adds to some commits; what is part of the path is in nearly all. */
        costs[WP_COST_CPU] = cost_quantile(meter, WP_COST_CPU, 0.25);
        costs[WP_COST_LEAST_CPU] = cost_quantile(meter, WP_COST_CPU, 0);
        costs[WP_COST_WAITS] = cost_quantile(meter, WP_COST_WAITS, 0.25);
    }
    if (meter->has_schedule)
        costs[WP_COST_QUEUED] = means[WP_COST_QUEUED];
    if (meter->has_usage && meter->has_schedule)
        costs[WP_COST_ASLEEP] = WP_MAX(means[WP_COST_ASLEEP], 0);
    if (!meter->has_devices || means[WP_COST_REQUESTS] <= 0)
        return;
    costs[WP_COST_DEVICE] = means[WP_COST_DEVICE];
    costs[WP_COST_REQUESTS] = means[WP_COST_REQUESTS];
    costs[WP_COST_WRITTEN] = means[WP_COST_WRITTEN];
    /* Requests that overlap are each counted in full, which can leave less than no sleep. */
    if (meter->has_usage && meter->has_schedule)
        costs[WP_COST_ABOVE] = costs[WP_COST_CPU] + WP_MAX(means[WP_COST_ABOVE], 0);
}
