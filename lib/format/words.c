/* The words for each reason. A name in braces stands for what the reason or the report holds. */
#include "formats.h"

#define LEFT_CACHE "the data left the page cache"
#define NEEDS_QUIET "; a run while nothing else uses the disk would settle it"
#define NEEDS_POWER_CUT "; only a power cut would settle it: see walprobe cut-write"
#define LOSSY_FEATURE                                                                              \
    "{feature} is on, and with it power cuts have lost commits, whatever the sync method; "        \
    "{cure}. "                                                                                     \
    "To see whether this kernel loses them: {shown_by}"
#define DEFAULT_IS "{check} is {verdict} here{where}: {because}. "

/* clang-format off */
static const char *const reason_words[WP_REASONS_END] = {
    [WP_NO_REASON] = "",
    [WP_NOT_REACHED] = "could not be tested: {left}",
    [WP_NOT_TESTED] = "could not be tested: {error}",
    [WP_REFUSED] = "refused: {error}",
    [WP_REFUSED_BY_KERNEL] = "refused by the kernel, which has it from Linux 6.17",
    [WP_REFUSED_BY_DISK] = "refused since the disk, {device}, cannot write zeros by itself",
    [WP_REFUSED_BY_FILESYSTEM] = "refused by the filesystem, though the kernel and the disk have it",
    [WP_CALL_FAILS] = "it fails: {error}",
    [WP_NOT_ON_THIS_SYSTEM] = "this system does not have it",

    [WP_FLUSHED_WHEN_QUIET] = LEFT_CACHE " and the disk flushed at every commit",
    [WP_FLUSHED_BEYOND_IMITATION] = LEFT_CACHE " and the disk flushed at every commit, for us and "
        "not only for the other programs that use it",
    [WP_NO_CACHE] = LEFT_CACHE " and the disk reports that it has no write cache",
    [WP_BY_FUA] = LEFT_CACHE " and the disk takes such overwrites past its cache (FUA)",

    [WP_TOLD_WRITE_THROUGH] = "the kernel was told that {device} writes through, so it never "
        "flushes the cache that is there",
    [WP_NO_BARRIERS] = "the filesystem is mounted without barriers, so the disk's cache is never "
        "flushed",
    [WP_NO_BARRIERS_BELOW_LOOP] = "the filesystem under the loop device is mounted without "
        "barriers, so the disk's cache is never flushed",
    [WP_RETURNS_EARLY] = "it returns before the disk has the data",
    [WP_LEFT_IN_CACHE] = "it leaves the data in the write cache of {device}",
    [WP_SOME_NOT_FLUSHED] = "some commits return without the disk's cache being flushed",

    [WP_DISK_NOT_FOUND] = "the disk could not be found to count its flushes; a run outside any "
        "container, with /sys and /proc, would settle it",
    [WP_DISK_MAY_BE_MISSED] = "a disk could not be found to count its flushes; a run outside any "
        "container, or while the machine's disks are idle, would settle it",
    [WP_CACHE_ONLY_BELIEVED] = "the kernel believes that {device} writes through and sends no "
        "flush, but the disk's own word on that cannot be read" NEEDS_POWER_CUT,
    [WP_NO_FLUSH_OFFERED] = "the virtio disk {device} offers no flush, so its hypervisor has not "
        "promised to store anything; have it offer one (in Firecracker, cache_type Writeback), or "
        "cut the host's power during walprobe cut-write",
    [WP_FLUSHES_NOT_COUNTED] = "the disk's flushes could not be counted, which takes Linux 5.5 "
        "and the disk's statistics; else only a power cut would settle it: see walprobe cut-write",
    [WP_UNFLUSHED_WRITES] = "{device} took writes with no flush, which may be another program's"
        NEEDS_QUIET,
    [WP_UNUSED_DISK_CUT_OFF] = "{device} gets no flushes. It took none of our commits, but a log "
        "may grow onto it; switching its flushes on would settle it",
    [WP_OTHERS_FLUSH] = "other programs' flushes hide ours" NEEDS_QUIET,
    [WP_TOO_FEW_COMMITS] = "too few commits were timed to be sure of the flush; a longer time "
        "limit would settle it",
    [WP_ANOTHER_MISSES_SOME] = "{check} misses a flush now and then here, so any method may"
        NEEDS_POWER_CUT,
    [WP_LAYER_KEEPS_JOURNAL] = "dm-integrity or a RAID's write journal is in use, and the disks' "
        "counters do not show what such a journal keeps" NEEDS_POWER_CUT,
    [WP_FUA_WITHOUT_PLAIN_FLUSH] = "it relies on FUA, and no plain flush was seen" NEEDS_QUIET,

    [WP_IN_MEMORY] = "the filesystem lives in memory",
    [WP_PARTLY_IN_MEMORY] = "the filesystem lives in memory, in whole or in part",
    [WP_VOLATILE_OVERLAY] = "the overlay is mounted volatile",
    [WP_DATA_LOST] = "what was written did not read back",
    [WP_FLAG_DROPPED] = "open drops the flag, as under eatmydata",
    [WP_STUB] = "the call is a stub that succeeds on anything, as under eatmydata",
    [WP_ZFS_LOG_NOT_COMMITTED] = "ZFS does not commit its intent log, as with sync=disabled",
    [WP_STAYS_IN_PAGE_CACHE] = "it returns with the data still in the page cache",
    [WP_METADATA_LEFT_OUT] = "it syncs the data of a growing file, but not its new size or space",
    [WP_NEEDS_FULL_FSYNC] = "only F_FULLFSYNC flushes the drive here",
    [WP_ASKS_FOR_NO_FLUSH] = "on this system it does not flush the drive's cache; only "
        "fsync_range with FDISKSYNC does",
    [WP_SERVER_NOT_ASKED] = "the share is mounted nostrictsync, so its server is never asked to "
        "flush",

    [WP_ON_SERVER] = "what the server behind this mount does with a sync cannot be seen; run "
        "walprobe on the server, and to be sure cut its power during walprobe cut-write",
    [WP_ZFS_DISKS_HIDDEN] = "the disks of this ZFS pool could not be told from other programs' "
        "work" NEEDS_QUIET,
    [WP_NO_PAGE_SIGNAL] = "nothing here tells a synced page from an unsynced one" NEEDS_POWER_CUT,
    [WP_CALL_REPLACED] = LEFT_CACHE ", but something stands in for the system call; a run without "
        "that wrapper would settle it",
    [WP_NO_DISK_WROTE] = LEFT_CACHE ", but no disk of this machine took it; a run outside any "
        "container would settle it",
    [WP_METADATA_NOT_SEEN] = "no disk that was found took a growing file's new size; a run outside "
        "any container would settle it",
    [WP_OTHERS_WRITE] = "other programs' writes hide whether a growing file's new size is synced"
        NEEDS_QUIET,
    [WP_TRACED] = "other programs use the disk, and under a tracer their work cannot be told from "
        "ours; a run without the tracer, or on an idle disk, would settle it",
    [WP_LOSSY_FEATURE] = LOSSY_FEATURE,
    [WP_DSYNC_IS_SYNC] = "it syncs, but O_DSYNC is only O_SYNC",

    [WP_ENTRIES_WRITTEN] = "the disk took each new directory entry",
    [WP_ENTRIES_NOT_WRITTEN] = "it succeeds, but the disk is not written",
    [WP_ENTRIES_NOT_SEEN] = "it succeeds, but what it does cannot be seen until fsync is shown to "
        "be real on an idle disk",

    [WP_SPACE_RESERVED] = "the filesystem reserved the whole length",
    [WP_LIBC_WRITES] = "the filesystem cannot reserve space, so libc writes to every block",
    [WP_BLOCKS_WRITTEN] = "it writes the blocks instead of reserving them",
    [WP_WRONG_CONTENTS] = "it succeeds but does not give the file its length in zeros",
    [WP_SPACE_NOT_RESERVED] = "it succeeds without reserving the space",
    [WP_SPACE_ON_SERVER] = "whether the server behind this {filesystem} mount reserved the space "
        "cannot be seen; a run on the server would settle it",
    [WP_NO_SPACE_SIGNAL] = "nothing here tells reserved space from a hole; only filling the disk "
        "would settle it",

    [WP_AS_ASKED] = "as asked",
    [WP_NOTHING_ELSE_OFFERED] = "no other method was offered",
    [WP_LEFT_UNTIMED] = "{left}",
    [WP_METHOD_IS] = "{check} is {verdict}",
    [WP_METHOD_FAILS] = "{check} fails",
    [WP_DEFAULT_SYNC_NOT_REAL] = "the default sync method was not shown to be real",
    [WP_TIMING_NOT_ASKED] = "not timed, as asked",
    [WP_UNTIMED_DIRECT_IGNORED] = "not timed, since O_DIRECT is ignored",
    [WP_CLOCK_UNFIT] = "the clock is too coarse or stands still",
    [WP_WINNER_NOT_REAL] = "the fastest sync method turned out not to be real",
    [WP_RIVAL_NOT_REAL] = "it was timed against a method that turned out not to be real",
    [WP_SYNC_NOT_REAL] = "not timed, since the sync method is not real",
    [WP_DIRECT_UNUSABLE] = "O_DIRECT is refused or ignored here",
    [WP_ENGINE_BUFFERS] = "this engine writes buffered where it cannot find the disk's block size",
    [WP_OTHER_WRITE_UNSOUND] = "with the other method, the sync is {other}",
    [WP_SEGMENTS_REUSED] = "segments are reused, so it hardly matters how they are made",
    [WP_METHOD_NOT_REAL] = "it is not known to be real, so it was not timed",
    [WP_WOULD_END_COMPRESSION] = "posix_fallocate would switch compression off",
    [WP_NEEDS_THOROUGH] = "timed only with --effort=thorough",
    [WP_TREES_ARE_BUFFERED] = "trees are written buffered, so they are not timed with --direct",
    [WP_SECOND_DESCRIPTOR_FAKE] = "an fsync through a second descriptor does not sync what the "
        "first one wrote",
    [WP_FSYNC_NOT_REAL] = "not timed, since fsync was not shown to be real",

    [WP_CLEARLY_BEST] = "clearly faster: it {ratios}",
    [WP_DEFAULT_STALLS] = "the default stalls: in the mean {method} takes {mean}x its time",
    [WP_BEST_COMBINED] = "clearly faster in combination: {method} {ratios}",
    [WP_TIMING_ENDED] = "the timing ended early: {error}",
    [WP_FASTER_UNCONFIRMED] = "{method} is faster, but it could not be confirmed that it reaches "
        "the disk",
    [WP_FASTER_BUT_STALLS] = "{method} is usually faster, but it stalls: in the mean it takes "
        "{mean}x the time",
    [WP_NO_CHALLENGER] = "no other method is real and may be chosen",
    [WP_NOTHING_BETTER] = "nothing is clearly better: the nearest, {method}, {ratios}",

    [WP_DEFAULT_REPLACED] = DEFAULT_IS "{method} is used instead.",
    [WP_ANOTHER_WORKS] = DEFAULT_IS "It stays the default. {method} works here.",
    [WP_NONE_WORKS] = DEFAULT_IS "It stays the default. Probe a directory on the server's own "
        "storage, with nothing that disables syncs.",
    [WP_DEFAULT_UNTESTED] = DEFAULT_IS "It stays the default. Remove the cause, or probe another "
        "directory on the server's storage.",
    [WP_DEFAULT_DOUBTED] = DEFAULT_IS "It stays the default.",
    [WP_WINNER_DISCREDITED] = "{check} won its race but is {verdict}: {because}. The default is "
        "kept.",
    [WP_RUN_ABANDONED] = "the run did not finish: {left}.",
    [WP_PIN_IS_FAKE] = "the pinned {choice} {check} is fake here: {because}.",
    [WP_FAILS_WITH_ROOM] = "{check} fails here, though the disk is not full: {error}. A method "
        "that fails is not chosen while another works.",
    [WP_DIRECTORIES_NOT_SYNCED] = "directories cannot be synced here, so a new file may not "
        "outlast a crash.",
    [WP_DIRECT_IGNORED] = "O_DIRECT is accepted but ignored here, so nothing was timed: the "
        "figures would be those of buffered writes.",
    [WP_MOUNT_GIVES_UP] = "this filesystem is mounted soft, so a write can fail or be lost when "
        "the server is slow. Mount it hard.",
    [WP_HAS_LOSSY_FEATURE] = LOSSY_FEATURE,

    [WP_COPIES_ON_WRITE] = "This filesystem is copy-on-write. Zeros reserve no space for later "
        "commits, so a full disk can still fail one; and a preallocated file can keep all its "
        "space after it is cut short.",
    [WP_DISK_WAS_BUSY] = "Other programs were using the disk, and the figures include their work.",
    [WP_TOO_QUICK_TO_ROTATE] = "{disk} says that it rotates, yet commits faster than a platter "
        "turns: it is virtual, has a protected cache, or ignores flushes.",
    [WP_FLAG_NOT_TIMED_ON_LOADS] = "{check} syncs every write, and was not timed on long loads. "
        "For a server that mostly loads data, name the bulk workload.",
    [WP_LOAD_MAY_CHANGE_IT] = "{disk} has FUA, so under load another method may win. To time that, "
        "run walprobe --background=auto {log}.",
    [WP_WRITES_ARE_LIMITED] = "A cgroup limits our writes, and the figures include that: {limit}.",
    [WP_CHECK_THE_EXPORT] = "On the NFS server, check with exportfs -v that this export is sync. "
        "An async one acknowledges commits that it has not stored, and no client can tell.",
};
/* clang-format on */

const char *wp_reason_words(enum wp_why why)
{
    return reason_words[why];
}
