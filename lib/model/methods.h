/* The choices, and the methods among which each is made.
 *
 * These rows are the one source of their names. Options, help, reports, the header and every build
 * system's tables follow from them, and method/ takes each method's functions from its row. The
 * build systems' tables are made by a script, so keep to literal rows that begin with "X(". */
#ifndef WP_METHODS_H
#define WP_METHODS_H

#include "../os/platform.h"

/* clang-format off */
/* X(stem of its macros, name, the packager's option that pins it, purpose)
 * The last is left out of reports and headers unless the host offers it. */
#define WP_CHOICE_ROWS(X) \
    X(SYNC, sync_method, "wal-sync-method", "make a commit durable") \
    X(PREALLOC, prealloc_method, "wal-prealloc-method", "create a log segment") \
    X(EXTEND, extend_method, "file-extend-method", "extend a data file") \
    X(TREE_SYNC, tree_sync_method, "tree-sync-method", "sync many new files") \
    X(WRITE, write_method, "wal-write-method", "write to the log")

/* X(choice, constant in walprobe.h, name, the feature that it needs, traits, caveat, functions...)
 *
 * A platform's default is its WP_PREFERRED method if it has one, and else the first that it has.
 * A caveat is the reason why a method is never chosen unasked. */
#define WP_SYNC_ROWS(X) \
    X(SYNC, FDATASYNC, fdatasync, FDATASYNC, 0, NULL, .call = call_fdatasync) \
    X(SYNC, FSYNC, fsync, FSYNC, 0, NULL, .call = call_fsync) \
    X(SYNC, OPEN_DATASYNC, open_datasync, DSYNC_FLAG, WP_BY_FLAG, NULL, .flag = WP_O_DSYNC) \
    X(SYNC, OPEN_SYNC, open_sync, FSYNC, WP_BY_FLAG, NULL, .flag = WP_O_SYNC) \
    X(SYNC, FSYNC_WRITETHROUGH, fsync_writethrough, FULL_FSYNC, WP_PREFERRED, NULL, \
      .call = call_full_fsync)

#define WP_PREALLOC_ROWS(X) \
    X(PREALLOC, WRITE_ZEROS, write_zeros, FSYNC, WP_WRITES, NULL, grow_with_zeros) \
    X(PREALLOC, POSIX_FALLOCATE, posix_fallocate, POSIX_FALLOCATE, WP_RESERVES, NULL, \
      grow_by_reserving) \
    X(PREALLOC, FALLOCATE_ZEROES, fallocate_zeroes, LINUX, WP_RESERVES, \
      "it has not passed a power-cut test", grow_by_zeroing) \
    X(PREALLOC, SPARSE, sparse, FSYNC, WP_IF_OFFERED | WP_IN_EVERY_HEADER, \
      "a full disk would fail a commit", grow_with_hole) \
    X(PREALLOC, NONE, none, FSYNC, WP_IF_OFFERED, NULL, NULL) \
    X(PREALLOC, RECYCLE, recycle, FSYNC, WP_IF_OFFERED | WP_WRITES, NULL, grow_with_zeros)

#define WP_EXTEND_ROWS(X) \
    X(EXTEND, POSIX_FALLOCATE, posix_fallocate, POSIX_FALLOCATE, WP_RESERVES, NULL, \
      grow_by_reserving) \
    X(EXTEND, WRITE_ZEROS, write_zeros, FSYNC, WP_WRITES, NULL, grow_with_zeros)

#define WP_TREE_SYNC_ROWS(X) \
    X(TREE_SYNC, HINTED, hinted, FSYNC, 0, NULL, .on_new_file = hint_writeback) \
    X(TREE_SYNC, FSYNC_EACH, fsync_each, FSYNC, 0, NULL, .on_new_file = wp_sync_fully) \
    X(TREE_SYNC, DEFERRED, deferred, FSYNC, 0, NULL, .on_new_file = NULL) \
    X(TREE_SYNC, SYNCFS, syncfs, LINUX, WP_WHOLE_FILESYSTEM, "it waits for other programs' data", \
      .all_at_once = sync_filesystem)

#define WP_WRITE_ROWS(X) \
    X(WRITE, BUFFERED, buffered, FSYNC, 0, NULL, NULL) \
    X(WRITE, DIRECT, direct, DIRECT_FLAG, 0, NULL, NULL)

/* What gets a verdict besides the sync methods. X(constant, name) */
#define WP_OTHER_CHECK_ROWS(X) \
    X(POSIX_FALLOCATE, posix_fallocate) \
    X(FALLOCATE_ZEROES, fallocate_zeroes) \
    X(DIRECTORY_SYNC, directory_sync)

/* Choices and methods are numbered from 1, so an array indexed by them has a spare slot 0. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define WP_PLUS_ONE(...) +1
enum {
    WP_CHOICES = WP_CHOICE_ROWS(WP_PLUS_ONE),
    WP_SYNC_METHODS = WP_SYNC_ROWS(WP_PLUS_ONE),
    WP_MAX_METHODS = WP_MAX(WP_MAX(WP_SYNC_ROWS(WP_PLUS_ONE), WP_PREALLOC_ROWS(WP_PLUS_ONE)),
                            WP_MAX(WP_EXTEND_ROWS(WP_PLUS_ONE), WP_TREE_SYNC_ROWS(WP_PLUS_ONE)))
};

/* A check is one question that gets a verdict. Each sync method's check has the method's number. */
#define WP_SYNC_CHECK(choice, constant, ...) WP_##constant,
#define WP_OTHER_CHECK(constant, name) WP_##constant,
enum wp_check {
    WP_NO_CHECK, WP_SYNC_ROWS(WP_SYNC_CHECK) WP_OTHER_CHECK_ROWS(WP_OTHER_CHECK) WP_CHECKS_END
};
/* clang-format on */

enum wp_trait {
    WP_PREFERRED = 1 << 0,
    WP_BY_FLAG = 1 << 1,          /* a flag to open, with which every write syncs */
    WP_WRITES = 1 << 2,           /* it gives a file its space by writing it */
    WP_RESERVES = 1 << 3,         /* it gives a file its space without writing */
    WP_WHOLE_FILESYSTEM = 1 << 4, /* it syncs a tree without a sync for each file */
    WP_IF_OFFERED = 1 << 5,       /* it is raced, and in the header, only if the host names it */
    WP_IN_EVERY_HEADER = 1 << 6   /* even so, since release 0.1.0 had it there */
};

struct wp_choice {
    const char *stem, *name, *purpose;
};

struct wp_method {
    int choice, value;
    const char *name;
    enum wp_feature needs;
    unsigned traits;
    const char *caveat;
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
