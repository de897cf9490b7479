/* Why decide/ came to a verdict: a code and the numbers that go with it. */
#ifndef WP_REASONS_H
#define WP_REASONS_H

/* clang-format off */
enum wp_why {
    WP_NO_REASON,
    /* A check that did not run to its end. */
    WP_NOT_REACHED, WP_NOT_TESTED, WP_REFUSED, WP_CALL_FAILS, WP_NOT_ON_THIS_SYSTEM,
    /* A flush that is confirmed. */
    WP_FLUSHED_WHEN_QUIET, WP_FLUSHED_BEYOND_IMITATION, WP_NO_CACHE, WP_BY_FUA,
    /* One that is missing. */
    WP_TOLD_WRITE_THROUGH, WP_NO_BARRIERS, WP_NO_BARRIERS_BELOW_LOOP, WP_RETURNS_EARLY,
    WP_LEFT_IN_CACHE, WP_SOME_NOT_FLUSHED,
    /* One that cannot be seen. */
    WP_DISK_NOT_FOUND, WP_DISK_MAY_BE_MISSED, WP_CACHE_ONLY_BELIEVED, WP_FLUSHES_NOT_COUNTED,
    WP_UNFLUSHED_WRITES, WP_UNUSED_DISK_CUT_OFF, WP_OTHERS_FLUSH, WP_TOO_FEW_COMMITS,
    WP_FUA_WITHOUT_PLAIN_FLUSH,
    /* The rest of a sync method's verdict: fake, then unverified, then emulated. */
    WP_IN_MEMORY, WP_PARTLY_IN_MEMORY, WP_VOLATILE_OVERLAY, WP_DATA_LOST, WP_FLAG_DROPPED, WP_STUB,
    WP_ZFS_LOG_NOT_COMMITTED, WP_STAYS_IN_PAGE_CACHE, WP_METADATA_LEFT_OUT, WP_NEEDS_FULL_FSYNC,
    WP_ASKS_FOR_NO_FLUSH,
    WP_ON_SERVER, WP_ZFS_DISKS_HIDDEN, WP_NO_PAGE_SIGNAL, WP_CALL_REPLACED, WP_NO_DISK_WROTE,
    WP_METADATA_NOT_SEEN, WP_OTHERS_WRITE,
    WP_DSYNC_IS_SYNC,
    /* Syncing a directory. */
    WP_ENTRIES_WRITTEN, WP_ENTRIES_NOT_WRITTEN, WP_ENTRIES_NOT_SEEN,
    /* Preallocation. */
    WP_SPACE_RESERVED, WP_LIBC_WRITES, WP_BLOCKS_WRITTEN, WP_WRONG_CONTENTS, WP_SPACE_NOT_RESERVED,
    WP_SPACE_ON_SERVER, WP_NO_SPACE_SIGNAL,
    WP_REASONS_END
};
/* clang-format on */

struct wp_reason {
    enum wp_why why;
    /* What the words for that code may name. */
    int device; /* its place in the stack */
    int error;
};

#endif
