/* Plain facts about the platform, for the folders that make no system call. */
#ifndef WP_PLATFORM_H
#define WP_PLATFORM_H

#include "../util/base.h"

/* What a method can need of the platform. Every platform has the first. */
enum wp_feature {
    WP_HAS_FSYNC,
    WP_HAS_FDATASYNC,
    WP_HAS_DSYNC_FLAG,
    WP_HAS_DIRECT_FLAG,
    WP_HAS_FULL_FSYNC,
    WP_HAS_POSIX_FALLOCATE,
    WP_HAS_LINUX,
    WP_FEATURES
};

enum wp_open_flag { WP_NO_FLAG, WP_O_DSYNC, WP_O_SYNC, WP_O_DIRECT, WP_OPEN_FLAGS };

struct wp_platform {
    bool has[WP_FEATURES];
    int flags[WP_OPEN_FLAGS];  /* their values here; 0 for one that is absent */
    bool syncs_pipes;          /* illumos: a real fsync succeeds on a pipe */
    bool allocates_by_writing; /* FreeBSD: the kernel's posix_fallocate writes zeros */
    bool leaves_drive_cache;   /* NetBSD: fsync, fdatasync and the open flags ask for no flush */
};

struct wp_identity {
    char kernel[WP_NAME_MAX], machine[WP_NAME_MAX], libc[WP_NAME_MAX], libc_built[WP_NAME_MAX];
};

#endif
