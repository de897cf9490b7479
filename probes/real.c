/* When is a sync real? judge_sync has the rule. What was seen to happen counts for more than what a
 * call claims, and how quick it was counts for nothing.
 *
 * Other programs can only add to a disk's counters. So a commit during which no disk flushed proves
 * that a flush is missing. But a flush that we see may be another's, and counts only once it is
 * shown to be ours. */
#include "run.h"

/* Another program's work lands in all of 6 commits and none of 6 rests less than once in 4000
 * runs, whatever its rate. Each rest that has some is a stray, and costs further rounds. */
enum { ROUNDS_PER_STRAY = 5, MOST_STRAYS = 2 };
/* A method that does no more than its imitation passes less than once in this many runs. */
#define ODDS_OF_OWN_WORK 1000.0
/* A flush of our own wins nearly every trial. But where programs share a journal, their commits
 * carry our metadata, and an append may win only three in four. */
enum { MOST_OVERWRITE_TRIALS = 45, MOST_APPEND_TRIALS = 109 };
/* Unflushed writes that come with our commits, and not while we rest, are ours at these odds. */
#define ODDS_OF_UNFLUSHED_WRITES 500.0

/* Work that comes with every commit is ours if it stays away while we rest. On a busy disk it is
 * ours if commit after commit does more than an imitation of that KIND, which leaves it out. */
static bool is_our_work(const struct wp_evidence *seen, unsigned strays, enum wp_write_kind kind)
{
    if (strays <= MOST_STRAYS && seen->rests >= WP_LEAST_CHECKED + ROUNDS_PER_STRAY * strays)
        return true;
    return wp_odds(seen->trials[kind].won, seen->trials[kind].lost) >= ODDS_OF_OWN_WORK;
}

/* The kind of commit whose imitation lacks the flush. An overwrite by FUA has none to set against
 * an imitation, so there an append must show that the flag is honoured. */
static enum wp_write_kind flush_trial(const struct wp_storage *storage,
                                      const struct wp_evidence *seen)
{
    if (storage->hides_waits)
        return WP_NO_WRITE;
    return seen->may_use_fua && (seen->written & storage->cached & ~storage->fua) == 0
               ? WP_APPEND
               : WP_OVERWRITE;
}

/* A race counts only the flushes of a commit, and so sees less than a check. */
static bool raced_without_flush(const struct wp_storage *storage, const struct wp_evidence *seen)
{
    wp_disk_set need_none = storage->uncached | (seen->may_use_fua ? storage->fua : 0);

    return seen->timed_without_flush && (storage->nearest & need_none) == 0;
}

/* Do the counters prove that a commit of ours was left in a disk's cache? */
static bool misses_flush(const struct wp_storage *storage, const struct wp_evidence *seen,
                         bool are_conclusive)
{
    wp_disk_set never_flushed = storage->nearest & ~seen->not_always_unflushed;

    /* Of several disks that were searched for, one may be another program's. */
    if (seen->commits >= WP_LEAST_CHECKED && never_flushed != 0 &&
        (!storage->is_guessed || never_flushed == storage->nearest))
        return true;
    if (are_conclusive && (seen->bare > 0 || raced_without_flush(storage, seen)))
        return true;
    return wp_odds(WP_MIN(seen->exposed, seen->rests), seen->rests_exposed) >=
           ODDS_OF_UNFLUSHED_WRITES;
}

enum wp_reason wp_judge_own_flush(const struct wp_storage *storage, const struct wp_evidence *seen)
{
    enum wp_write_kind trial = flush_trial(storage, seen);
    /* The counters are those of all our disks, and they are seen to work. */
    bool are_conclusive = !storage->is_guessed && seen->wrote > 0 &&
                          (storage->nearest & ~storage->cached & ~storage->uncached) == 0;
    enum wp_reason worst = WP_FLUSHED;

    if ((seen->written & storage->cached) == 0)
        worst = WP_NO_CACHE;
    else if (!is_our_work(seen, seen->rests_flushed, trial))
        worst = WP_OTHERS_FLUSH;
    else if (seen->used_fua || (trial == WP_APPEND && seen->trials[trial].won > 0))
        worst = WP_BY_FUA;
    wp_note(&worst, storage->mount.no_barrier ? WP_NO_BARRIERS : WP_DISK_NOT_FOUND,
            storage->nearest == 0);
    for (int index = 0; index < storage->count; index++) {
        enum wp_reason flaw = storage->disks[index].flaw;

        wp_note(&worst, flaw, seen->written == 0 || (seen->written & WP_DISK(index)) != 0);
        wp_note(&worst, WP_UNUSED_DISK_CUT_OFF, wp_is_fake(flaw));
    }
    wp_note(&worst, WP_FLUSHES_NOT_COUNTED, seen->wrote < seen->commits || seen->bare > 0);
    wp_note(&worst, WP_FLUSHES_NOT_COUNTED, raced_without_flush(storage, seen));
    wp_note(&worst, WP_UNFLUSHED_WRITES, seen->exposed > 0);
    wp_note(&worst, WP_RETURNS_EARLY, are_conclusive && seen->wrote < seen->counted);
    /* Such a journal may make flushes needless, or lose commits in spite of them. */
    if (storage->layer_may_journal)
        return WP_MAX(worst, WP_LAYER_KEEPS_JOURNAL);
    wp_note(&worst, WP_LEFT_IN_CACHE, misses_flush(storage, seen, are_conclusive));
    return worst;
}

enum wp_reason wp_judge_pages(const struct wp_storage *storage, const struct wp_evidence *seen)
{
    if ((seen->charge_can_tell && seen->by_charge.lost > 0) ||
        (seen->cache_can_tell && seen->by_cache.lost > 0))
        return WP_STAYS_IN_PAGE_CACHE;
    /* ZFS has a cache of its own. It has sent a commit on if disks that are ours took it. */
    if (seen->charge_can_tell || (seen->cache_can_tell && seen->by_cache.won == seen->commits) ||
        storage->on_zfs)
        return WP_NO_REASON;
    /* No page stays dirty under "mount -o sync", nor under data=journal on older kernels. There the
     * disk's writes tell, against the rests. */
    if ((seen->by_charge.lost == 0 || storage->mount.journals_data) &&
        seen->wrote == seen->commits && 2 * seen->rests_wrote < seen->rests)
        return WP_NO_REASON;
    return WP_NO_PAGE_SIGNAL;
}

/* What the other methods show of the storage holds for this one too. */
enum wp_reason wp_judge_flush(const struct wp_run *run, const struct wp_evidence *seen)
{
    enum wp_reason worst = wp_judge_own_flush(&run->storage, seen);
    bool call_misses = false;
    bool flag_misses = false;
    bool disks_are_ours = true;

    /* FUA cannot be counted. We believe in it only on a disk whose plain flush was seen. */
    if (worst == WP_BY_FUA &&
        wp_judge_own_flush(&run->storage, &run->evidence[WP_FDATASYNC]) != WP_FLUSHED)
        worst = WP_FUA_WITHOUT_FLUSH;
    for (int check = 1; check < WP_ALL_CHECKS; check++) {
        const struct wp_evidence *other = &run->evidence[check];
        enum wp_reason theirs = wp_judge_own_flush(&run->storage, other);
        bool by_flag = wp_sync_open_flags(wp_method_of(check)) != 0;
        bool usually_flushes = true;

        if (other->commits == 0 || check == WP_DIRECTORY_SYNC || check == WP_SECOND_DESCRIPTOR)
            continue;
        /* One that fails some kind of write more often than not has a fault of its own. Else its
         * flush goes missing now and then, and ours may too, between the commits that we watch. */
        for (int kind = WP_APPEND; kind <= WP_OVERWRITE; kind++)
            usually_flushes &= other->flushed[kind].lost <= other->flushed[kind].won;
        wp_note(&worst, WP_ANOTHER_MISSES_SOME, wp_is_fake(theirs) && usually_flushes);
        /* No method can choose to flush one disk and not the next. */
        wp_note(&worst, theirs, theirs == WP_LEFT_IN_CACHE && other->flushes_only_some);
        disks_are_ours &= !run->storage.is_guessed || 2 * other->wrote >= other->counted ||
                          wp_judge_pages(&run->storage, other) == WP_STAYS_IN_PAGE_CACHE;
        call_misses |= theirs == WP_LEFT_IN_CACHE && !by_flag;
        flag_misses |= theirs == WP_LEFT_IN_CACHE && by_flag;
    }
    /* If a call and an open flag both leave it out, so does a method that shows nothing itself. */
    wp_note(&worst, WP_LEFT_IN_CACHE, call_misses && flag_misses && !wp_works(worst));
    /* A disk that was searched for is another's if it misses most of what left the page cache. */
    return worst == WP_LEFT_IN_CACHE && !disks_are_ours ? WP_DISK_NOT_FOUND : worst;
}

static bool log_grows(const struct wp_settings *settings)
{
    const struct wp_preference *prealloc = &settings->preferences[WP_PREALLOC];

    return wp_method_is(
        WP_PREALLOC, prealloc->pinned != 0 ? prealloc->pinned : prealloc->default_method, WP_GROWS);
}

/* A sync method is real only if all six of these hold. Otherwise the gravest reason gives the
 * verdict: fake if one of them was seen to fail, and unverified if one could not be seen. */
static enum wp_reason judge_sync(const struct wp_run *run, int check)
{
    const struct wp_storage *storage = &run->storage;
    const struct wp_evidence *seen = &run->evidence[check];
    enum wp_reason pages = wp_judge_pages(storage, seen);
    enum wp_reason flush = wp_judge_flush(run, seen);
    bool data_carries_metadata =
        storage->copies_on_write || storage->on_zfs || storage->mount.journals_data;
    bool has_better_call =
        (WP_HAS_F_FULLFSYNC || FDISKSYNC != 0) && wp_method_of(check) != WP_FSYNC_WRITETHROUGH &&
        storage->mount.flaw != WP_ON_SERVER && run->evidence[WP_FULL_SYNC].fault != WP_REFUSED;

    /* 1. The storage can keep data, all of it is in sight, and it is not known to lose commits. */
    enum wp_reason worst = storage->flaw;
    wp_note(&worst, WP_GROWTH_IS_UNSAFE, storage->growth_is_unsafe && log_grows(&run->settings));
    /* 2. Every commit succeeded and read back, and wrote more than its data if the file grew. */
    wp_note(&worst, seen->fault, true);
    /* 3. The data left the page cache in every commit. */
    wp_note(&worst, pages, true);
    /* 4. Every disk that took it has no cache, or was flushed in every commit, and for us; and
     * no other method shows that flushes get lost here. */
    wp_note(&worst, flush, true);
    /* 5. What was written besides the data was ours, and so the file's metadata. */
    wp_note(&worst, WP_OTHERS_WRITE,
            !data_carries_metadata && !is_our_work(seen, seen->rests_wrote, WP_APPEND));
    /* 6. The call is not known to stop short. One that looks like a stub needs a flush that was
     * seen. On macOS and NetBSD only a special call flushes the drive. */
    wp_note(&worst, pages != WP_NO_REASON || wp_is_fake(worst) ? WP_STUB : WP_CALL_REPLACED,
            seen->is_stub && flush != WP_FLUSHED);
    wp_note(&worst, WP_ASKS_FOR_NO_FLUSH, has_better_call);
    return worst;
}

/* Its two commits show that the disks react to it. That their flushes are ours is taken from the
 * verdict on the same call for a file. On a busy disk only our thread's wait shows our write. */
static enum wp_reason judge_directory_sync(const struct wp_run *run)
{
    const struct wp_evidence *seen = &run->evidence[WP_DIRECTORY_SYNC];
    enum wp_reason of_file = judge_sync(run, WP_FULL_SYNC);
    enum wp_reason flush = wp_judge_flush(run, seen);
    bool wrote_each = seen->wrote == seen->commits;
    bool is_ours = run->evidence[WP_FULL_SYNC].rests_wrote == 0 || seen->waited == seen->commits;
    enum wp_reason worst = WP_MAX(seen->fault, WP_WORK_WAS_SEEN);

    wp_note(&worst, WP_WORK_NOT_SEEN,
            !wp_works(of_file) || !wrote_each || !is_ours || seen->exposed > 0);
    wp_note(&worst, WP_WORK_NOT_DONE,
            wp_works(of_file) && seen->counted > 0 && seen->wrote == 0 && !run->storage.is_guessed);
    wp_note(&worst, flush, wp_is_fake(flush));
    wp_note(&worst, of_file, wp_is_fake(of_file) && (!wrote_each || of_file == run->storage.flaw));
    return worst;
}

enum wp_reason wp_judge(const struct wp_run *run, int check)
{
    for (int choice = WP_SYNC; choice <= WP_PREALLOC; choice++) {
        int method = wp_word_value(choice, wp_word(WP_CHECKS, check));

        if (method != 0 && !wp_method_is(choice, method, WP_EXISTS))
            return WP_NOT_ON_THIS_SYSTEM;
    }
    if (!run->evidence[check].is_finished)
        return WP_NOT_TESTED;
    if (check == WP_POSIX_FALLOCATE || check == WP_FALLOCATE_ZEROES)
        return run->evidence[check].fault;
    return check == WP_DIRECTORY_SYNC ? judge_directory_sync(run) : judge_sync(run, check);
}

enum wp_write_kind wp_wanted_commit(const struct wp_run *run, int check, bool *is_imitated)
{
    const struct wp_evidence *seen = &run->evidence[check];
    enum wp_reason worst = judge_sync(run, check);
    unsigned strays = worst == WP_OTHERS_WRITE ? seen->rests_wrote : seen->rests_flushed;
    enum wp_write_kind kind =
        worst == WP_OTHERS_WRITE ? WP_APPEND : flush_trial(&run->storage, seen);
    unsigned most = kind == WP_OVERWRITE ? MOST_OVERWRITE_TRIALS : MOST_APPEND_TRIALS;
    unsigned lost = WP_MIN(seen->trials[kind].lost, most);

    if (worst < WP_CALL_FAILS && seen->exposed > 0 && seen->rests_exposed == 0 &&
        !run->storage.layer_may_journal)
        return seen->exposed_by;
    if (worst != WP_OTHERS_FLUSH && worst != WP_OTHERS_WRITE)
        return WP_NO_WRITE;
    /* A clock that stands still allows no rest. */
    if (strays <= MOST_STRAYS && seen->rests > 0)
        return WP_OVERWRITE;
    *is_imitated = kind != WP_NO_WRITE && wp_odds(most - lost, lost) >= ODDS_OF_OWN_WORK;
    return *is_imitated ? kind : WP_NO_WRITE;
}
