#ifndef WP_REASONS_H
#define WP_REASONS_H

#include "settings.h"

/* Why a verdict is what it is, in rising order of gravity: the gravest that applies is the one that
 * counts. The walprobe command says more, and names the disk and the cure. */
/* clang-format off */
#define WP_REASONS(X) \
    X(NO_REASON, UNVERIFIED, "") \
    X(WORK_WAS_SEEN, REAL, "it was seen to do its work") \
    X(FLUSHED, REAL, "the data left the page cache and the disk flushed at every commit") \
    X(NO_CACHE, REAL, "the data left the page cache and the disk has no write cache") \
    X(BY_FUA, REAL, "the disk takes such overwrites past its cache (FUA)") \
    X(DSYNC_IS_SYNC, EMULATED, "it syncs, but O_DSYNC is only O_SYNC") \
    X(BLOCKS_WRITTEN, EMULATED, "it writes the blocks instead of reserving them") \
    X(WORK_NOT_SEEN, UNVERIFIED, "it succeeds, but what it does cannot be seen") \
    X(CALL_REPLACED, UNVERIFIED, "something stands in for the system call") \
    X(OTHERS_WRITE, UNVERIFIED, "other programs' writes hide whether a file's size is synced") \
    X(OTHERS_FLUSH, UNVERIFIED, "other programs' flushes hide ours, or time was too short") \
    X(FUA_WITHOUT_FLUSH, UNVERIFIED, "it relies on FUA, and no plain flush was seen") \
    X(UNUSED_DISK_CUT_OFF, UNVERIFIED, "a disk that a log may grow onto gets no flushes") \
    X(FLUSHES_NOT_COUNTED, UNVERIFIED, "the disk's flushes could not be counted") \
    X(UNFLUSHED_WRITES, UNVERIFIED, "a disk took writes with no flush, which may be harmless") \
    X(LAYER_KEEPS_JOURNAL, UNVERIFIED, "dm-integrity or a RAID keeps a journal of its own") \
    X(FEATURES_HIDDEN, UNVERIFIED, "/proc/fs is hidden, so ext4's fast_commit may be on") \
    X(CACHE_ONLY_BELIEVED, UNVERIFIED, "the disk gets no flush, and may have a cache") \
    X(DISK_NOT_FOUND, UNVERIFIED, "a disk could not be found to count its flushes") \
    X(NO_PAGE_SIGNAL, UNVERIFIED, "nothing here tells a synced page from an unsynced one") \
    X(ON_SERVER, UNVERIFIED, "what the server behind this mount does cannot be seen") \
    X(GROWTH_IS_UNSAFE, UNVERIFIED, "ext4 with inline_data or no journal can lose a growing log") \
    /* From here on there is evidence against the method, or it could not be tried. */ \
    X(ANOTHER_MISSES_SOME, UNVERIFIED, "another method misses a flush now and then here") \
    X(FAST_COMMIT, UNVERIFIED, "ext4's fast_commit can lose commits: tune2fs -O ^fast_commit") \
    X(ASYNC_NOT_SYNCED, UNVERIFIED, "btrfs before Linux 6.12 can lose asynchronous writes") \
    X(CALL_FAILS, UNVERIFIED, "it fails: ") \
    X(WORK_NOT_DONE, FAKE, "it succeeds without doing its work") \
    X(ASKS_FOR_NO_FLUSH, FAKE, "on this system it does not flush the drive's cache") \
    X(METADATA_LEFT_OUT, FAKE, "it syncs the data of a growing file, but not its new size") \
    X(LEFT_IN_CACHE, FAKE, "it leaves data in a disk's write cache") \
    X(RETURNS_EARLY, FAKE, "it returns before the disk has the data") \
    X(TOLD_WRITE_THROUGH, FAKE, "the kernel was told that a disk with a cache writes through") \
    X(NO_BARRIERS, FAKE, "a filesystem is mounted without barriers, so it sends no flush") \
    X(STAYS_IN_PAGE_CACHE, FAKE, "it returns with the data still in the filesystem's cache") \
    X(STUB, FAKE, "a stub stands in for it, as under eatmydata") \
    X(DATA_LOST, FAKE, "what was written did not read back") \
    X(SYNCS_SWITCHED_OFF, FAKE, "the filesystem is mounted volatile or nostrictsync") \
    X(IN_MEMORY, FAKE, "the filesystem lives in memory") \
    X(NOT_TESTED, UNVERIFIED, "could not be tested: ") \
    X(REFUSED, UNSUPPORTED, "refused: ") \
    X(NOT_ON_THIS_SYSTEM, UNSUPPORTED, "this system does not have it") \
    /* Why a choice is what it is. */ \
    X(AS_ASKED, PINNED, "as asked") \
    X(TIMING_NOT_ASKED, DEFAULT, "not timed, as asked") \
    X(NEEDS_THOROUGH, DEFAULT, "timed only with --effort=thorough") \
    X(SYNC_NOT_REAL, DEFAULT, "the sync method was not shown to be real") \
    X(METHOD_NOT_REAL, DEFAULT, "it is not known to be real, so it was not timed") \
    X(DIRECT_UNUSABLE, DEFAULT, "O_DIRECT is refused or ignored here, or the engine avoids it") \
    X(SEGMENTS_REUSED, DEFAULT, "segments are reused, so it hardly matters how they are made") \
    X(TIMING_ENDED, DEFAULT, "the timing ended early: ") \
    X(FASTER_UNCONFIRMED, DEFAULT, "another is faster, but was not shown to be real") \
    X(NOTHING_BETTER, MEASURED, "nothing is clearly better") \
    X(CLEARLY_BEST, MEASURED, "clearly faster") \
    X(DEFAULT_GAVE_WAY, MEASURED, "the default is not sound here")
/* clang-format on */
#define WP_REASON_NAME(name, value, words) WP_##name,
enum wp_reason { WP_REASONS(WP_REASON_NAME) WP_REASONS_END };

/* The verdict that goes with a reason, or for a choice the origin. */
int wp_value_of(enum wp_reason reason);
/* If they end in a blank, the text of an error follows. */
const char *wp_short_words(enum wp_reason reason);
/* Keeps the graver of two reasons in *WORST, if the second APPLIES. */
void wp_note(enum wp_reason *worst, enum wp_reason reason, bool applies);

#define wp_is_fake(reason) (wp_value_of(reason) == WP_FAKE)
/* An emulated O_DSYNC does sync. */
#define wp_works(reason) ((reason) <= WP_BLOCKS_WRITTEN)
/* It is real, or nothing is known against it. */
#define wp_is_worth_timing(reason) (wp_value_of(reason) != WP_EMULATED && (reason) < WP_CALL_FAILS)

#endif
