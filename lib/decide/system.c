/* The report's account of the place: the stack of devices, and how far down a sync was seen. */
#include "decide.h"

/* An idle filesystem writes now and then by itself, so a disk is busy only if it worked in two idle
 * periods, and in one of every eight. */
enum { LEAST_DISTURBED = 2, ONE_DISTURBED_IN = 8 };

static bool is_often(unsigned disturbed, unsigned idle_periods)
{
    return disturbed >= LEAST_DISTURBED && ONE_DISTURBED_IN * disturbed >= idle_periods;
}

static void list_device(const struct wp_evidence *evidence, int index, wp_device_set at_fault,
                        struct wp_report *report)
{
    static const char *const cache_words[] = {[WP_CACHE_NONE] = "write through",
                                              [WP_CACHE_TOLD_NONE] = "told write through",
                                              [WP_CACHE_UNKNOWN] = "",
                                              [WP_CACHE_VOLATILE] = "write back",
                                              [WP_CACHE_MEMORY] = "memory"};
    const struct wp_device *device = &evidence->stack.devices[index];
    struct wp_device_line *line = &report->devices[report->device_count++];
    struct wp_system *system = &report->system;

    WP_SET(line->name, "%s", device->name);
    WP_SET(line->label, "%s", device->label);
    WP_SET(line->cache, "%s", cache_words[device->cache]);
    line->at_fault = (at_fault >> index & 1) != 0 || device->cache == WP_CACHE_MEMORY;
    line->counts_flushes = device->counts_flushes && device->watched;
    for (int above = device->above; above >= 0; above = evidence->stack.devices[above].above)
        line->depth++;
    for (const struct wp_sync_evidence *seen = evidence->sync;
         seen <= &evidence->sync[WP_SYNC_METHODS]; seen++)
        for (const struct wp_round *round = seen->round; round < seen->round + seen->rounds;
             round++) {
            line->commits += round->commit.counted;
            line->writes += (round->commit.wrote >> index & 1) != 0;
            line->flushes += (round->commit.flushed >> index & 1) != 0;
        }
    if (!device->watched || system->device[0] != '\0')
        return;
    WP_SET(system->device, "%s", device->name);
    WP_SET(system->write_cache, "%s", device->gets_no_flush ? "write through" : line->cache);
    system->fua = device->fua;
    system->rotational = device->rotational;
}

/* Each device is followed by those under it. */
static void list_devices(const struct wp_evidence *evidence, wp_device_set at_fault,
                         struct wp_report *report)
{
    const struct wp_stack *stack = &evidence->stack;
    int above = -1;

    for (int next = 0; next < (int)stack->count || above >= 0; next++) {
        if (next == (int)stack->count) {
            next = above;
            above = stack->devices[above].above;
        } else if (stack->devices[next].above == above) {
            list_device(evidence, above = next, at_fault, report);
        }
    }
}

/* The farthest end of the way down that is not a disk of this machine, or else the disk. */
static const char *end_of_the_way(const struct wp_evidence *evidence)
{
    static const char *const servers[] = {[WP_ITSELF] = "disk",
                                          [WP_HYPERVISOR] = "hypervisor",
                                          [WP_NBD_SERVER] = "NBD server",
                                          [WP_FUSE_SERVER] = "FUSE server"};
    enum wp_server farthest = WP_ITSELF;

    for (unsigned i = 0; i < evidence->stack.count; i++)
        farthest = WP_MAX(farthest, evidence->stack.devices[i].server);
    return servers[farthest];
}

void wp_describe_system(const struct wp_record *record, struct wp_report *report)
{
    const struct wp_evidence *evidence = &record->evidence;
    struct wp_system *system = &report->system;
    wp_device_set at_fault = 0;
    bool in_page_cache = false;
    bool in_device = false;

    *system = evidence->system;
    system->busy = is_often(evidence->race_disturbed, evidence->race_idle_periods);
    for (int method = 1; method <= WP_SYNC_METHODS; method++) {
        const struct wp_verdict *verdict = &report->verdicts[method];
        const struct wp_round_counts *counts = &verdict->counts;

        if (verdict->value == WALPROBE_VERDICT_FAKE && verdict->cause.device >= 0)
            at_fault |= (wp_device_set)1 << verdict->cause.device;
        system->busy |= is_often(WP_MAX(counts->idle_wrote, counts->idle_flushed), counts->idle);
        in_page_cache |= verdict->left_page_cache;
        in_device |= wp_does_sync(verdict);
    }
    WP_SET(system->lowest_layer, "%s",
           !report->probed ? ""
           : in_device     ? "block device"
           : in_page_cache ? "page cache"
                           : "system call");
    WP_SET(system->ends_at, "%s", in_device ? end_of_the_way(evidence) : "");
    /* Where one method works, the disk is not why another does not. */
    list_devices(evidence, in_device ? 0 : at_fault, report);
}
