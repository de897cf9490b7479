/* Was every device that took a commit's data or metadata flushed, or has it no cache?
 *
 * Other programs can only add to a counter. So a commit during which no disk flushed is proof of a
 * missing flush. But a flush that we see may be another's, and so may an unflushed write to one
 * disk of several; those count only once they are shown to be ours. */
#include "decide.h"
#include "../util/stats.h"

/* Unflushed writes that come with our commits, and not while we idle, are ours at these odds. */
#define ODDS_OF_UNFLUSHED_WRITES 500.0

/* One method's rounds, and the devices that they are judged by. */
struct flush_tally {
    const struct wp_evidence *evidence;
    const struct wp_sync_evidence *seen;
    wp_device_set watched; /* judged by their own counters */
    wp_device_set nearest; /* those of them that are not under a loop device */
    wp_device_set cached;  /* have a cache, and count their flushes */
    wp_device_set uncached, behind_journal;
    wp_device_set fua; /* may take this method's overwrites past their cache */

    struct wp_round_counts counts;
    wp_device_set written, unflushed; /* in some commit */
    wp_device_set never_flushed;      /* though written in every commit */
    bool unflushed_beside_flushed, used_fua;
    unsigned rested_exposed, idle_exposed;
    enum wp_write_kind exposed_by;
    unsigned with_flush[WP_OVERWRITE + 1], without_flush[WP_OVERWRITE + 1]; /* by their kind */
};

static void sort_devices(struct flush_tally *tally, bool fua_applies)
{
    const struct wp_stack *stack = &tally->evidence->stack;

    for (unsigned i = 0; i < stack->count; i++) {
        const struct wp_device *device = &stack->devices[i];
        wp_device_set bit = (wp_device_set)device->watched << i;

        tally->watched |= bit;
        tally->nearest |= device->under_loop ? 0 : bit;
        tally->cached |= device->cache == WP_CACHE_VOLATILE && device->counts_flushes ? bit : 0;
        tally->uncached |= device->cache == WP_CACHE_NONE ? bit : 0;
        tally->fua |= device->fua && fua_applies ? bit : 0;
        tally->behind_journal |= device->behind_journal ? bit : 0;
    }
}

static void tally_round(struct flush_tally *tally, const struct wp_round *round)
{
    struct wp_round_counts *counts = &tally->counts;
    wp_device_set wrote = round->commit.wrote & tally->watched;
    wp_device_set excused = round->kind == WP_OVERWRITE ? tally->fua : 0;
    wp_device_set left = wrote & tally->cached & ~round->commit.flushed & ~tally->behind_journal;
    bool flushed = (round->commit.flushed & tally->nearest) != 0;
    bool exposed = (left & ~excused) != 0;

    counts->counted += round->commit.counted;
    counts->wrote += (wrote & tally->nearest) != 0;
    counts->flushed += flushed;
    counts->bare += round->commit.counted && !flushed &&
                    (wrote & tally->nearest & (excused | ~tally->cached)) == 0;
    counts->exposed += exposed;
    tally->with_flush[round->kind] += flushed;
    tally->without_flush[round->kind] += round->commit.counted && !flushed;
    tally->written |= wrote;
    tally->unflushed |= left & ~excused;
    tally->never_flushed &= left;
    tally->unflushed_beside_flushed |= exposed && flushed;
    tally->used_fua |= (left & excused) != 0;
    if (exposed)
        tally->exposed_by = round->kind;
    if (round->imitated) {
        wp_count_trial(round, counts);
        return;
    }
    counts->rested++;
    counts->idle += round->idle.counted;
    counts->idle_wrote += (round->idle.wrote & tally->nearest) != 0;
    counts->idle_flushed += (round->idle.flushed & tally->nearest) != 0;
    tally->rested_exposed += exposed;
}

static struct flush_tally tally_rounds(const struct wp_evidence *evidence,
                                       const struct wp_sync_evidence *seen, bool fua_applies)
{
    struct flush_tally tally = {evidence, seen, .never_flushed = 0};
    const struct wp_round *end = seen->round + seen->rounds;

    sort_devices(&tally, fua_applies);
    if (seen->rounds >= WP_LEAST_ROUNDS)
        tally.never_flushed = tally.nearest;
    for (const struct wp_round *round = seen->round; round < end; round++)
        tally_round(&tally, round);
    for (const struct wp_round *round = seen->round; round < end; round++)
        if (!round->imitated)
            tally.idle_exposed +=
                !round->idle.counted || (round->idle.wrote & tally.unflushed) != 0;
    return tally;
}

static int first_device(wp_device_set set)
{
    int index = 0;

    while (set != 0 && (set >> index & 1) == 0)
        index++;
    return set != 0 ? index : -1;
}

int wp_find_cut(const struct wp_stack *stack, wp_device_set among)
{
    int cut = -1;

    for (int i = 0; cut < 0 && i < (int)stack->count; i++) {
        enum wp_cache cache = stack->devices[i].cache;

        if ((among >> i & 1) == 0 || cache == WP_CACHE_NONE || cache == WP_CACHE_TOLD_NONE)
            continue;
        for (int layer = i; layer >= 0; layer = stack->devices[layer].above)
            if (stack->devices[layer].gets_no_flush || stack->devices[layer].no_barrier)
                cut = layer;
    }
    return cut;
}

static struct wp_reason about_device(enum wp_why why, int device)
{
    return (struct wp_reason){why, .device = device};
}

/* What the settings of the mount and the devices say against every flush. */
static struct wp_reason why_cut_off(const struct flush_tally *tally)
{
    const struct wp_stack *stack = &tally->evidence->stack;
    int cut = wp_find_cut(stack, tally->written != 0 ? tally->written : tally->watched);

    if (cut < 0 && tally->evidence->mount.no_barrier && tally->watched == 0)
        return about_device(WP_NO_BARRIERS, -1);
    if (cut < 0)
        return about_device(WP_NO_REASON, -1);
    if (!stack->devices[cut].no_barrier)
        return about_device(WP_TOLD_WRITE_THROUGH, cut);
    return about_device(stack->devices[cut].under_loop ? WP_NO_BARRIERS_BELOW_LOOP : WP_NO_BARRIERS,
                        cut);
}

/* What the counters say against it. */
static struct wp_reason why_missing(const struct flush_tally *tally)
{
    const struct wp_stack *stack = &tally->evidence->stack;
    const struct wp_round_counts *counts = &tally->counts;
    /* The counters are those of all our devices, and they are seen to work. */
    bool conclusive = !stack->guessed && !stack->partial && counts->wrote > 0 &&
                      (tally->nearest & ~(tally->cached | tally->uncached)) == 0;
    /* Of several disks that were searched for, one may be another program's. */
    bool is_ours = !stack->guessed || tally->never_flushed == tally->nearest;

    if (conclusive && counts->wrote < counts->counted)
        return about_device(WP_RETURNS_EARLY, first_device(tally->unflushed));
    /* A layer's own journal may be committed by FUA, or make the other disks' flushes needless. */
    if (stack->journalled)
        return about_device(WP_NO_REASON, -1);
    if (tally->never_flushed != 0 && is_ours)
        return about_device(WP_LEFT_IN_CACHE, first_device(tally->never_flushed));
    if ((conclusive && counts->bare > 0) ||
        wp_odds(tally->rested_exposed, tally->idle_exposed) >= ODDS_OF_UNFLUSHED_WRITES)
        return about_device(WP_LEFT_IN_CACHE, first_device(tally->unflushed));
    if (conclusive && tally->seen->timed_without_flush && !tally->used_fua && tally->fua == 0 &&
        (tally->nearest & tally->uncached) == 0)
        return about_device(WP_SOME_NOT_FLUSHED, -1);
    return about_device(WP_NO_REASON, -1);
}

/* A method that fails some kind of write more often than not has a fault of its own. */
static bool usually_flushes(const struct flush_tally *tally)
{
    for (int kind = WP_APPEND; kind <= WP_OVERWRITE; kind++)
        if (tally->without_flush[kind] > tally->with_flush[kind])
            return false;
    return true;
}

/* Why no count of flushes could confirm ours. */
static struct wp_reason why_hidden(const struct flush_tally *tally)
{
    const struct wp_stack *stack = &tally->evidence->stack;
    int unsure = first_device(tally->written & ~(tally->cached | tally->uncached));
    int cut = wp_find_cut(stack, tally->watched);

    if (tally->watched == 0)
        return about_device(WP_DISK_NOT_FOUND, -1);
    if (stack->partial)
        return about_device(WP_DISK_MAY_BE_MISSED, -1);
    if (unsure >= 0 && stack->devices[unsure].offers_no_flush)
        return about_device(WP_NO_FLUSH_OFFERED, unsure);
    if (unsure >= 0 && stack->devices[unsure].cache == WP_CACHE_TOLD_NONE)
        return about_device(WP_CACHE_ONLY_BELIEVED, unsure);
    if (stack->journalled)
        return about_device(WP_LAYER_KEEPS_JOURNAL, -1);
    if (unsure >= 0 || tally->counts.wrote < tally->seen->rounds || tally->counts.bare > 0)
        return about_device(WP_FLUSHES_NOT_COUNTED, -1);
    if (tally->counts.exposed > 0)
        return about_device(WP_UNFLUSHED_WRITES, first_device(tally->unflushed));
    return about_device(cut >= 0 ? WP_UNUSED_DISK_CUT_OFF : WP_NO_REASON, cut);
}

/* Every commit had its flushes. An overwrite by FUA has none to set against an imitation, so there
 * an append must show that the flag is honoured. */
static void confirm_flush(const struct flush_tally *tally, struct wp_flush_finding *found)
{
    static const enum wp_why reasons[] = {[WP_SHOWN_WHEN_QUIET] = WP_FLUSHED_WHEN_QUIET,
                                          [WP_SHOWN_BY_TRIALS] = WP_FLUSHED_BEYOND_IMITATION,
                                          [WP_OTHERS_HIDE_IT] = WP_OTHERS_FLUSH,
                                          [WP_TOO_FEW_ROUNDS] = WP_TOO_FEW_COMMITS};
    bool has_fua = (tally->written & tally->cached & ~tally->fua) == 0;
    enum wp_write_kind trial = has_fua ? WP_APPEND : WP_OVERWRITE;
    enum wp_proof proof;

    if (!wp_can_imitate_flush(tally->evidence))
        trial = WP_NO_WRITE;
    proof = wp_prove_own_work(&tally->counts, tally->counts.idle_flushed, trial, &found->wanted);
    found->cause.why = reasons[proof];
    if (proof != WP_SHOWN_WHEN_QUIET && proof != WP_SHOWN_BY_TRIALS)
        return;
    found->value = WALPROBE_FLUSH_SEEN;
    if (tally->used_fua || (has_fua && proof == WP_SHOWN_BY_TRIALS)) {
        found->value = WALPROBE_FLUSH_NOT_NEEDED;
        found->cause.why = WP_BY_FUA;
    }
}

static struct wp_flush_finding judge_flush(const struct wp_evidence *evidence,
                                           const struct wp_sync_evidence *seen, bool fua_applies)
{
    const struct flush_tally tally = tally_rounds(evidence, seen, fua_applies);
    struct wp_flush_finding found = {WALPROBE_FLUSH_MISSING, why_cut_off(&tally),
                                     .blames_storage = true, .counts = tally.counts};

    if (found.cause.why != WP_NO_REASON)
        return found;
    found.cause = why_missing(&tally);
    /* No method can choose to flush one disk and not the next. */
    found.blames_storage = found.cause.why == WP_LEFT_IN_CACHE && tally.unflushed_beside_flushed;
    found.now_and_then = found.cause.why != WP_NO_REASON && usually_flushes(&tally);
    if (found.cause.why != WP_NO_REASON)
        return found;
    found.value = WALPROBE_FLUSH_UNOBSERVED;
    found.cause = why_hidden(&tally);
    if (found.cause.why != WP_NO_REASON) {
        found.wanted.kind = tally.idle_exposed == 0 ? tally.exposed_by : WP_NO_WRITE;
    } else if ((tally.written & tally.cached) == 0) {
        found.value = WALPROBE_FLUSH_NOT_NEEDED;
        found.cause.why = WP_NO_CACHE;
    } else {
        confirm_flush(&tally, &found);
    }
    return found;
}

/* The kernel uses FUA in place of a flush only for a direct O_DSYNC overwrite, and only on the
 * filesystems whose direct I/O goes through iomap. An overlay hands the write to one below. */
static bool may_use_fua(const struct wp_record *record, const struct wp_sync_evidence *seen,
                        int method)
{
    static const char *const with_fua[] = {"ext4", "ext3", "ext2",   "xfs",
                                           "f2fs", "gfs2", "overlay"};

    if (method != WALPROBE_SYNC_OPEN_DATASYNC || !wp_is_direct(record, seen) ||
        record->evidence.system.direct_ignored)
        return false;
    for (size_t i = 0; i < WP_COUNT(with_fua); i++)
        if (strcmp(record->evidence.mount.type, with_fua[i]) == 0)
            return true;
    return false;
}

static struct wp_flush_finding own_finding(const struct wp_record *record,
                                           const struct wp_sync_evidence *seen, int method)
{
    const struct wp_evidence *evidence = &record->evidence;
    int plain = judge_flush(evidence, &evidence->sync[WP_FDATASYNC], false).value;
    struct wp_flush_finding found = judge_flush(
        evidence, seen, may_use_fua(record, seen, method) && plain != WALPROBE_FLUSH_MISSING);

    /* FUA cannot be counted. We believe in it only on a disk whose plain flush was seen. */
    if (found.cause.why == WP_BY_FUA && plain != WALPROBE_FLUSH_SEEN) {
        found.value = WALPROBE_FLUSH_UNOBSERVED;
        found.cause.why = WP_FUA_WITHOUT_PLAIN_FLUSH;
    }
    return found;
}

/* What one method shows of the storage holds for all. And if a call and an open flag both leave out
 * the flush, so does a method whose own rounds say nothing. A flush that one method misses only now
 * and then may be missed by any, between the few commits that we watch. */
struct wp_flush_finding wp_find_flush(const struct wp_record *record,
                                      const struct wp_sync_evidence *seen, int method)
{
    struct wp_flush_finding found = own_finding(record, seen, method);
    bool missing[2] = {false, false}; /* with a call, and with a flag */
    int unsteady = 0;                 /* a method that misses it now and then */

    for (int other = 1; other <= WP_SYNC_METHODS && found.value != WALPROBE_FLUSH_MISSING;
         other++) {
        const struct wp_sync_evidence *theirs = &record->evidence.sync[other];
        struct wp_flush_finding shown = own_finding(record, theirs, other);

        if (shown.now_and_then ||
            own_finding(record, &record->evidence.other_write[other], other).now_and_then)
            unsteady = other;
        if (theirs->rounds == 0 || shown.value != WALPROBE_FLUSH_MISSING)
            continue;
        missing[wp_method_is(WALPROBE_CHOICE_SYNC, other, WP_BY_FLAG)] |=
            shown.cause.why == WP_LEFT_IN_CACHE;
        if (shown.blames_storage ||
            (missing[0] && missing[1] && found.value == WALPROBE_FLUSH_UNOBSERVED))
            found =
                (struct wp_flush_finding){shown.value, shown.cause, true, .counts = found.counts};
    }
    if (unsteady != 0 && found.value != WALPROBE_FLUSH_MISSING)
        found = (struct wp_flush_finding){WALPROBE_FLUSH_UNOBSERVED,
                                          {WP_ANOTHER_MISSES_SOME, .device = -1, .check = unsteady},
                                          .counts = found.counts};
    return found;
}
