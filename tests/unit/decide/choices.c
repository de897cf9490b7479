/* The policy: which method is chosen, from where, and why. */
#include "rows.h"

static struct wp_preference *const preferences = record.settings.preferences;
static struct wp_race *race;
static int asked;

static void choice(char *to)
{
    const struct wp_decision *decision = &report.choices[asked];

    wp_format(to, OUTCOME_MAX, "%s/%s: %s", wp_chosen_name(&report, asked),
              wp_word(WP_ORIGINS, decision->origin), decision->reason);
}

/* The default takes 100 us. */
static void start_race(int which)
{
    race = run_race(asked = which);
    takes(race->default_method, 100);
}

static void ask_for_sync(void)
{
    asked = WALPROBE_CHOICE_SYNC;
}

static void race_syncs(void)
{
    start_race(WALPROBE_CHOICE_SYNC);
}

/* fsync takes as long as the default does between its stalls. */
static void stall_the_default(unsigned more_rounds, unsigned every)
{
    takes(WP_FSYNC, 100);
    for (unsigned round = 1; round <= more_rounds; round++) {
        samples(WP_FDATASYNC, WP_MIXED, 1, round % every == 0 ? 1000 : 100);
        samples(WP_FSYNC, WP_MIXED, 1, 100);
    }
}

/* clang-format off */
static void sync_by_verdicts(void)
{
    struct wp_preference *sync = &preferences[WALPROBE_CHOICE_SYNC];

    table(ask_for_sync, choice);
    ROW("the race was never run", AS_IT_IS, "fdatasync/default: not reached");
    ROW("a pin", sync->pinned = WP_OPEN_SYNC, "open_sync/pinned");
    ROW("a pin on a fake", make_fake(sync->pinned = WP_OPEN_SYNC), "open_sync/pinned");
    ROW("a fake default", make_fake(WP_FDATASYNC), "fsync/measured: fdatasync is fake");
    ROW("one that fails", seen->timed_error = -EIO, "fsync/measured: fdatasync fails");
    ROW("one that is refused", make_unsupported(WP_FDATASYNC), "fsync/measured");
    ROW("a stub is not the storage's doing",
        (make_fake(WP_FDATASYNC), seen->stub = true), "fdatasync/default");
    ROW("a seen flush is preferred",
        (make_unsupported(WP_FDATASYNC), hide_flush(WP_FSYNC)), "open_datasync/measured");
    ROW("but a fake gives way to one that is unverified",
        (make_fake(WP_FDATASYNC), evidence->stack.partial = true), "fsync/measured");
    ROW("as does one that is refused",
        (make_unsupported(WP_FDATASYNC), evidence->stack.partial = true), "fsync/measured");
    ROW("the host must have the stand-in",
        (make_fake(WP_FDATASYNC), sync->offered[0] = WP_FDATASYNC, sync->offered[1] = WP_OPEN_SYNC),
        "open_sync/measured");
    ROW("the only stand-in for an emulation is caught out in the race",
        (sync->default_method = sync->offered[0] = WP_OPEN_DATASYNC, sync->offered[1] = WP_FSYNC,
         evidence->sync[WP_OPEN_DATASYNC].full_sync = true, race_syncs(), make_fake(WP_FSYNC)),
        "open_datasync/default: it was timed against");
}

static void sync_by_race(void)
{
    table(race_syncs, choice);
    ROW("a tie", takes(WP_FSYNC, 100), "fdatasync/measured: nothing is clearly better");
    ROW("the nearest is named",
        (takes(WP_FSYNC, 100), takes(WP_OPEN_SYNC, 95)), "*the nearest, open_sync, takes 0.95x");
    ROW("a win", takes(WP_FSYNC, 50), "fsync/measured: clearly faster: it takes 0.50x");
    ROW("the default stalls in every third round", stall_the_default(36, 3), "fsync/measured: the default stalls");
    ROW("in too few to be sure", stall_the_default(36, 6), "fdatasync/measured");
    ROW("two close winners", (takes(WP_FSYNC, 50), takes(WP_OPEN_SYNC, 45)), "fsync/measured");
    ROW("two far apart", (takes(WP_FSYNC, 50), takes(WP_OPEN_SYNC, 40)), "open_sync/measured");
    ROW("the winner's flush is hidden",
        (takes(WP_FSYNC, 50), hide_flush(WP_FSYNC)), "fdatasync/default: fsync is faster, but");
    ROW("the winner is emulated",
        (takes(WP_OPEN_DATASYNC, 50), evidence->sync[WP_OPEN_DATASYNC].full_sync = true),
        "fdatasync/default");
    ROW("the default is unverified",
        (takes(WP_FSYNC, 50), make_unverified(WP_FDATASYNC)),
        "fdatasync/default: the syncs are unverified");
    ROW("a limit ends the race",
        race->obstacle = -WP_ETIMELIMIT, "fdatasync/default: the timing ended early: the time");
    ROW("once all have lost",
        (takes(WP_FSYNC, 200), takes(WP_OPEN_DATASYNC, 200), takes(WP_OPEN_SYNC, 200),
         race->obstacle = -WP_ETIMELIMIT), "fdatasync/measured");
    ROW("the default is caught out in the race",
        (takes(WP_OPEN_SYNC, 50), make_fake(WP_FDATASYNC)), "fsync/measured: fdatasync is fake");
    ROW("the winner is caught out in the next",
        (takes(WP_FSYNC, 50), run_race(WALPROBE_CHOICE_PREALLOC), make_fake(WP_FSYNC)),
        "fdatasync/default: the fastest sync method turned out");
}

static void race_preallocation(void)
{
    start_race(WALPROBE_CHOICE_PREALLOC);
}

static void preallocation(void)
{
    enum {
        RESERVE = WALPROBE_PREALLOC_POSIX_FALLOCATE,
        ZEROES = WALPROBE_PREALLOC_FALLOCATE_ZEROES,
        SPARSE = WALPROBE_PREALLOC_SPARSE
    };
    struct wp_preference *prealloc = &preferences[WALPROBE_CHOICE_PREALLOC];

    table(race_preallocation, choice);
    ROW("a win", takes(RESERVE, 50), "posix_fallocate/measured");
    ROW("sparse is never chosen", takes(SPARSE, 50), "write_zeros/measured: sparse takes 0.50x");
    ROW("nor is fallocate_zeroes",
        (evidence->fallocate_zeroes = evidence->posix_fallocate, race->entered[ZEROES] = true,
         takes(ZEROES, 50)), "write_zeros/measured: fallocate_zeroes takes 0.50x");
    ROW("the sync method is pinned and fake",
        make_fake(preferences[WALPROBE_CHOICE_SYNC].pinned = WP_FDATASYNC),
        "write_zeros/default: not timed, since the sync method is not real");
    ROW("the sync method is caught out",
        (takes(RESERVE, 50), make_fake(WP_FDATASYNC)), "write_zeros/default: it was timed against");
    ROW("an emulated default gives way",
        (prealloc->default_method = RESERVE, evidence->posix_fallocate.kernel_refuses = true),
        "write_zeros/measured");
    ROW("but not to sparse",
        (prealloc->default_method = prealloc->offered[0] = RESERVE, prealloc->offered[1] = SPARSE,
         evidence->posix_fallocate.kernel_refuses = true), "posix_fallocate/default");
}

static void ask_for_extension(void)
{
    asked = WALPROBE_CHOICE_EXTEND;
}

static void extension(void)
{
    struct wp_space_evidence *space = &evidence->posix_fallocate;

    table(ask_for_extension, choice);
    ROW("posix_fallocate is real", AS_IT_IS, "posix_fallocate/measured");
    ROW("emulated", space->kernel_refuses = true, "write_zeros/measured: *is emulated");
    ROW("fake", space->got.allocated = 0, "write_zeros/measured: *is fake");
    ROW("unsupported", *space = evidence->fallocate_zeroes, "write_zeros/measured: *is unsupported");
    ROW("unverified", evidence->mount.remote = true, "posix_fallocate/default");
    ROW("compression", evidence->system.compressed = true, "write_zeros/measured: *compression");
}

static void race_trees(void)
{
    record.settings.effort = WP_THOROUGH;
    evidence->second_descriptor = evidence->sync[WP_FSYNC];
    start_race(WALPROBE_CHOICE_TREE_SYNC);
}

static void trees(void)
{
    enum { DEFERRED = WALPROBE_TREE_SYNC_DEFERRED, SYNCFS = WALPROBE_TREE_SYNC_SYNCFS };

    table(race_trees, choice);
    ROW("a win", takes(DEFERRED, 50), "deferred/measured");
    ROW("at normal effort", record.settings.effort = WP_NORMAL, "hinted/default: timed only with");
    ROW("with --direct", record.settings.direct = true, "hinted/default: trees are written");
    ROW("syncfs is never chosen", takes(SYNCFS, 10), "hinted/measured: syncfs takes 0.10x");
    ROW("nor praised, if it made no flush",
        samples(SYNCFS, WP_TREE, 12, 10)->flushes = 0, "hinted/measured: no other method");
    ROW("a second descriptor syncs nothing",
        evidence->second_descriptor.cache.cleaned = 0, "fsync_each/measured");
    ROW("nor does the first",
        (evidence->second_descriptor.cache.cleaned = 0, make_fake(WP_FSYNC)),
        "hinted/default: not timed, since fsync");
}
/* clang-format on */

void test_choices(void **state)
{
    (void)state;
    sync_by_verdicts();
    sync_by_race();
    preallocation();
    extension();
    trees();
}
