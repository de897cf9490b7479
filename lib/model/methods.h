/* The choices, and the methods among which each is made. methods.c has their rows. */
#ifndef WP_METHODS_H
#define WP_METHODS_H

#include "../os/platform.h"

/* Choices and methods are numbered from 1 in walprobe.h, so an array indexed by them has a spare
 * slot 0. The last choice is left out of reports and headers unless the host offers it. */
enum {
    WP_CHOICES = WALPROBE_CHOICE_WRITE,
    WP_SYNC_METHODS = WALPROBE_SYNC_FSYNC_WRITETHROUGH,
    WP_MAX_METHODS = WALPROBE_PREALLOC_RECYCLE
};

/* A check is one question that gets a verdict. Each sync method's check has the method's number. */
enum wp_check {
    WP_NO_CHECK,
    WP_FDATASYNC = WALPROBE_SYNC_FDATASYNC,
    WP_FSYNC = WALPROBE_SYNC_FSYNC,
    WP_OPEN_DATASYNC = WALPROBE_SYNC_OPEN_DATASYNC,
    WP_OPEN_SYNC = WALPROBE_SYNC_OPEN_SYNC,
    WP_FSYNC_WRITETHROUGH = WALPROBE_SYNC_FSYNC_WRITETHROUGH,
    WP_POSIX_FALLOCATE = WP_SYNC_METHODS + 1,
    WP_FALLOCATE_ZEROES,
    WP_DIRECTORY_SYNC,
    WP_CHECKS_END
};

enum wp_trait {
    WP_PREFERRED = 1 << 0, /* the default where it exists; else that is the first that does */
    WP_BY_FLAG = 1 << 1,   /* a flag to open, with which every write syncs */
    WP_WRITES = 1 << 2,    /* it gives a file its space by writing it */
    WP_RESERVES = 1 << 3,  /* it gives a file its space without writing */
    WP_WHOLE_FILESYSTEM = 1 << 4, /* it syncs a tree without a sync for each file */
    WP_IF_OFFERED = 1 << 5,       /* it is raced, and in the header, only if the host names it */
    WP_IN_EVERY_HEADER = 1 << 6   /* even so, since release 0.1.0 had it there */
};

struct wp_choice {
    const char *stem; /* of its macros */
    const char *name;
    const char *option; /* with which a packager pins it */
    const char *purpose;
};

struct wp_method {
    int choice, value;
    const char *name;
    enum wp_feature needs; /* of the platform; if absent, nothing but fsync */
    unsigned traits;
    const char *caveat; /* why it is never chosen unasked; if absent, it may be */
};

const struct wp_choice *wp_choice(int choice);
/* NULL past the last method of CHOICE. */
const struct wp_method *wp_method(int choice, int value);
const char *wp_check_name(int check);
/* 0 for an unknown name. */
int wp_method_named(int choice, const char *name);
/* 0 for an unknown name. A method's check has the method's name. */
int wp_check_named(const char *name);
/* "a, b, c", in TO of WP_NAME_MAX bytes. */
const char *wp_method_names(char *to, int choice);
bool wp_method_is(int choice, int value, enum wp_trait trait);
int wp_platform_default(const struct wp_platform *platform, int choice);
/* The sync method that covers all of a file's metadata, as far as the platform can. */
int wp_full_sync_method(const struct wp_platform *platform);

#endif
