/* Was every device that took a commit's data or metadata flushed, or has it no cache?
 *
 * Other programs can only add to a counter. So a commit during which no disk flushed is proof of a
 * missing flush. But a flush that we see may be another's, and so may an unflushed write to one
 * disk of several; those count only if they come with our commits and not with the idle periods. */
#include "decide.h"
#include "../util/stats.h"

enum {
    /* Other programs' flushes land in all of 6 commits and none of 6 idle periods less than once
     * in 4000 runs, whatever their rate. Each flush in an idle period costs further rounds. */
    ROUNDS_TO_SEE_FLUSH = 6,
    ROUNDS_PER_STRAY_FLUSH = 5,
    MAX_STRAY_FLUSHES = 2
};
#define ODDS_OF_UNFLUSHED_WRITES 500.0

struct device_sets {
    wp_device_set watched; /* judged by their own counters */
    wp_device_set nearest; /* those of them that are not under a loop device */
    wp_device_set cached;  /* have a cache, and count their flushes */
    wp_device_set uncached, fua, behind_journal;
};

static struct device_sets sort_devices(const struct wp_stack *stack)
{
    struct device_sets sets = {0};

    for (unsigned i = 0; i < stack->count; i++) {
        const struct wp_device *device = &stack->devices[i];
        wp_device_set bit = (wp_device_set)device->watched << i;

        sets.watched |= bit;
        sets.nearest |= device->under_loop ? 0 : bit;
        sets.cached |= device->cache == WP_CACHE_VOLATILE && device->counts_flushes ? bit : 0;
        sets.uncached |= device->cache == WP_CACHE_NONE ? bit : 0;
        sets.fua |= device->fua ? bit : 0;
        sets.behind_journal |= device->behind_journal ? bit : 0;
    }
    return sets;
}

/* The highest layer at which flushes for this device are dropped, or -1. */
static int find_cut(const struct wp_stack *stack, int index)
{
    enum wp_cache cache = stack->devices[index].cache;
    int cut = -1;

    for (; index >= 0 && cache != WP_CACHE_NONE && cache != WP_CACHE_TOLD_NONE;
         index = stack->devices[index].above)
        if (stack->devices[index].gets_no_flush || stack->devices[index].no_barrier)
            cut = index;
    return cut;
}

int wp_find_cut(const struct wp_stack *stack, wp_device_set among)
{
    for (unsigned i = 0; i < stack->count; i++)
        if (stack->devices[i].watched && (among >> i & 1) != 0 && find_cut(stack, (int)i) >= 0)
            return find_cut(stack, (int)i);
    return -1;
}

/* FUA is the devices that may take an overwrite past their cache. */
static struct wp_flush_finding tally_rounds(const struct wp_sync_evidence *seen,
                                            const struct device_sets *sets, wp_device_set fua)
{
    struct wp_flush_finding found = {.fault = -1};

    for (const struct wp_round *round = seen->round; round < seen->round + seen->rounds; round++) {
        wp_device_set wrote = round->commit.wrote & sets->watched;
        wp_device_set excused = round->kind == WP_OVERWRITE ? fua : 0;
        wp_device_set unflushed =
            wrote & sets->cached & ~round->commit.flushed & ~sets->behind_journal;

        found.counted += round->commit.counted;
        found.written |= wrote;
        found.wrote += (wrote & sets->nearest) != 0;
        found.flushed += (round->commit.flushed & sets->nearest) != 0;
        found.bare += round->commit.counted && (round->commit.flushed & sets->nearest) == 0 &&
                      (wrote & sets->nearest & (excused | ~sets->cached)) == 0;
        found.used_fua |= (unflushed & excused) != 0;
        found.unflushed |= unflushed & ~excused;
        found.exposed += (unflushed & ~excused) != 0;
        found.exposed_by = (unflushed & ~excused) != 0 ? round->kind : found.exposed_by;
        found.idle += round->idle.counted;
        found.idle_wrote += (round->idle.wrote & sets->nearest) != 0;
        found.idle_flushed += (round->idle.flushed & sets->nearest) != 0;
    }
    for (const struct wp_round *round = seen->round; round < seen->round + seen->rounds; round++)
        found.idle_exposed += !round->idle.counted || (round->idle.wrote & found.unflushed) != 0;
    return found;
}

static int first_device(wp_device_set set)
{
    int index = 0;

    while (set != 0 && (set >> index & 1) == 0)
        index++;
    return set != 0 ? index : -1;
}

/* Sets the reason and the layer at fault, if something shows that a flush is left out. */
static bool is_missing(const struct wp_evidence *evidence, const struct wp_sync_evidence *seen,
                       const struct device_sets *sets, struct wp_flush_finding *found)
{
    const struct wp_stack *stack = &evidence->stack;
    /* The counters are those of all our devices, and they are seen to work. */
    bool conclusive = !stack->guessed && !stack->partial && found->wrote > 0 &&
                      (sets->nearest & ~(sets->cached | sets->uncached)) == 0;
    int cut = wp_find_cut(stack, found->written != 0 ? found->written : sets->watched);

    found->fault = cut >= 0 ? cut : first_device(found->unflushed);
    if (cut >= 0 && !stack->devices[cut].no_barrier)
        return WP_SET(found->why,
                      "the kernel was told that %s writes through, so it never flushes the cache "
                      "that is there",
                      stack->devices[cut].name);
    if (cut >= 0 || (evidence->mount.no_barrier && sets->watched == 0))
        return WP_SET(
            found->why,
            "the filesystem%s is mounted without barriers, so the disk's cache is never flushed",
            cut >= 0 && stack->devices[cut].under_loop ? " under the loop device" : "");
    if (conclusive && found->wrote < found->counted)
        return WP_SET(found->why, "it returns before the disk has the data");
    if ((conclusive && found->bare > 0) ||
        wp_odds(found->exposed, found->idle_exposed) >= ODDS_OF_UNFLUSHED_WRITES)
        return WP_SET(found->why, "it leaves the data in the write cache of %s",
                      found->fault >= 0 ? stack->devices[found->fault].name : "the disk");
    found->fault = -1;
    return conclusive && seen->timed_without_flush && (sets->nearest & sets->uncached) == 0 &&
           !found->used_fua &&
           WP_SET(found->why, "some commits return without the disk's cache being flushed");
}

/* Sets the reason, if the flush cannot be confirmed by these rounds or by any more of them. */
static bool is_hidden(const struct wp_stack *stack, const struct wp_sync_evidence *seen,
                      const struct device_sets *sets, struct wp_flush_finding *found)
{
    int unsure = first_device(found->written & ~(sets->cached | sets->uncached));

    if (sets->watched == 0 || stack->partial)
        return WP_SET(found->why, "%s could not be found to count its flushes",
                      sets->watched == 0 ? "the disk" : "a disk");
    if (unsure >= 0 && stack->devices[unsure].cache == WP_CACHE_TOLD_NONE)
        return WP_SET(
            found->why,
            "the kernel was told that %s writes through, and the device does not say so itself",
            stack->devices[unsure].name);
    if (unsure >= 0 || found->wrote < seen->rounds || found->bare > 0)
        return WP_SET(found->why, "the disk's flushes could not be counted");
    if (found->exposed > 0)
        return WP_SET(found->why, "%s took writes with no flush, which may be another program's",
                      stack->devices[first_device(found->unflushed)].name);
    return (found->written & sets->cached) != 0 && found->idle_flushed > MAX_STRAY_FLUSHES &&
           WP_SET(found->why, "other programs' flushes hide ours");
}

static struct wp_flush_finding judge_flush(const struct wp_evidence *evidence,
                                           const struct wp_sync_evidence *seen, bool fua_applies)
{
    struct device_sets sets = sort_devices(&evidence->stack);
    struct wp_flush_finding found = tally_rounds(seen, &sets, fua_applies ? sets.fua : 0);

    found.value = WALPROBE_FLUSH_UNOBSERVED;
    if (is_missing(evidence, seen, &sets, &found)) {
        found.value = WALPROBE_FLUSH_MISSING;
    } else if (is_hidden(&evidence->stack, seen, &sets, &found)) {
        found.wanted = found.idle_exposed == 0 ? found.exposed_by : WP_NO_WRITE;
    } else if ((found.written & sets.cached) == 0) {
        found.value = WALPROBE_FLUSH_NOT_NEEDED;
        WP_SET(found.why, "the disk has no write cache, by its own word");
    } else if (found.idle < seen->rounds ||
               seen->rounds < ROUNDS_TO_SEE_FLUSH + ROUNDS_PER_STRAY_FLUSH * found.idle_flushed) {
        found.wanted = found.idle == seen->rounds ? WP_OVERWRITE : WP_NO_WRITE;
        WP_SET(found.why, "%s",
               found.idle_flushed > 0 ? "other programs' flushes hide ours"
                                      : "too few commits were timed to be sure of the flush");
    } else {
        found.value = found.used_fua ? WALPROBE_FLUSH_NOT_NEEDED : WALPROBE_FLUSH_SEEN;
        WP_SET(found.why, "%s",
               found.used_fua ? "the disk takes such overwrites past its cache (FUA)"
                              : "the disk flushed at every commit");
    }
    return found;
}

/* The kernel uses FUA in place of a flush only for a direct O_DSYNC overwrite, and only on the
 * filesystems whose direct I/O goes through iomap. We believe it if fdatasync has no flush missing,
 * and call it confirmed only if that flush was seen. */
struct wp_flush_finding wp_find_flush(const struct wp_record *record,
                                      const struct wp_sync_evidence *seen, int method)
{
    static const char *const with_fua[] = {"ext4", "ext3", "ext2", "xfs", "f2fs", "gfs2"};
    const struct wp_evidence *evidence = &record->evidence;
    int plain = judge_flush(evidence, &evidence->sync[WP_FDATASYNC], false).value;
    struct wp_flush_finding found;
    bool fua_applies = false;

    for (size_t i = 0; i < WP_COUNT(with_fua); i++)
        fua_applies |= strcmp(evidence->mount.type, with_fua[i]) == 0;
    found = judge_flush(evidence, seen,
                        fua_applies && method == WALPROBE_SYNC_OPEN_DATASYNC &&
                            wp_is_direct(record, seen) && !evidence->system.direct_ignored &&
                            plain != WALPROBE_FLUSH_MISSING);
    if (found.used_fua && found.value == WALPROBE_FLUSH_NOT_NEEDED &&
        plain != WALPROBE_FLUSH_SEEN) {
        found.value = WALPROBE_FLUSH_UNOBSERVED;
        WP_SET(found.why, "it relies on FUA, and no plain flush was seen");
    }
    return found;
}

enum wp_write_kind wp_wants_round(const struct wp_record *record,
                                  const struct wp_sync_evidence *seen, int method)
{
    enum wp_write_kind wanted = wp_find_flush(record, seen, method).wanted;

    return wanted == WP_NO_WRITE && seen->rounds < ROUNDS_TO_SEE_FLUSH ? WP_OVERWRITE : wanted;
}
