/* What is asked of a run. A choice, such as how to sync, is made among methods; a method for each
 * choice is a set-up. All is numbered from 1, as in walprobe.h, so an array has a spare slot 0. */
#ifndef WP_SETTINGS_H
#define WP_SETTINGS_H

#include "system.h"

enum { WP_SYNC = 1, WP_PREALLOC, WP_EXTEND, WP_TREE_SYNC, WP_WRITE, WP_CHOICES = WP_WRITE };
/* The methods of each choice. The two ways to extend a file have no names here. */
enum { WP_FDATASYNC = 1, WP_FSYNC, WP_OPEN_DATASYNC, WP_OPEN_SYNC, WP_FSYNC_WRITETHROUGH };
enum { WP_ZEROS = 1, WP_RESERVE, WP_RESERVE_ZEROED, WP_SPARSE, WP_NO_PREALLOC, WP_RECYCLE };
enum { WP_HINTED = 1, WP_FSYNC_EACH, WP_DEFERRED, WP_SYNCFS };
enum { WP_BUFFERED = 1, WP_DIRECT };
enum { WP_SYNC_METHODS = WP_FSYNC_WRITETHROUGH, WP_MAX_METHODS = WP_RECYCLE };

/* A check is a question that gets a verdict. That of a sync method has the method's number. */
enum { WP_POSIX_FALLOCATE = WP_SYNC_METHODS + 1, WP_FALLOCATE_ZEROES, WP_DIRECTORY_SYNC };
/* More checks serve the choices: fsync through another descriptor than the writes; and after that
 * each sync method again, with direct writes if the run's are buffered, or the other way round. */
enum { WP_CHECKS_END = WP_DIRECTORY_SYNC + 1, WP_SECOND_DESCRIPTOR = WP_CHECKS_END };
enum {
    WP_OTHER_WRITE = WP_SECOND_DESCRIPTOR,
    WP_ALL_CHECKS = WP_OTHER_WRITE + WP_SYNC_METHODS + 1
};

enum { WP_REAL = 1, WP_EMULATED, WP_FAKE, WP_UNSUPPORTED, WP_UNVERIFIED };
enum { WP_MEASURED = 1, WP_DEFAULT, WP_PINNED };
enum { WP_QUICK = 1, WP_NORMAL, WP_THOROUGH };
/* The first three workloads can be named. */
enum { WP_COMMIT = 1, WP_MIXED, WP_BULK, WP_LOAD, WP_LOG, WP_LOADED, WP_EXTENSION, WP_TREE };
enum { WP_ANY_WORKLOAD, WP_CREATE = WP_TREE + 1, WP_SWEEP, WP_WORKLOADS_END };
/* The lists of names. Those from 1 to WP_CHOICES hold each choice's methods. */
enum { WP_CHECKS = WP_CHOICES + 1, WP_VERDICTS, WP_FLUSHES, WP_ORIGINS, WP_EFFORTS, WP_LOGS };
enum { WP_LOG_PLACES = WP_LOGS + 1, WP_WORKLOADS, WP_NAMEABLE_WORKLOADS, WP_CHOICE_NAMES };

enum wp_trait {
    WP_PREFERRED = 1 << 0,  /* the default where it exists; else that is the first that does */
    WP_BY_FLAG = 1 << 1,    /* a flag to open, with which every write syncs */
    WP_WRITES = 1 << 2,     /* it gives a file its space by writing zeros */
    WP_RESERVES = 1 << 3,   /* it gives a file its space without writing */
    WP_GROWS = 1 << 4,      /* it gives a file no space, so that commits must */
    WP_IF_OFFERED = 1 << 5, /* it is raced only if the host lists it */
    WP_RISKY = 1 << 6,      /* it has a drawback that no timing shows, so it must be pinned */
    WP_EXISTS = 1 << 7      /* on this system */
};

struct wp_setup {
    int methods[WP_CHOICES + 1];
};

/* What the host and the packager say about one choice. 0 means nothing. */
struct wp_preference {
    int pinned;
    int default_method;              /* what stays unless another clearly wins */
    int engine_default;              /* that of the named log */
    int offered[WP_MAX_METHODS + 1]; /* those that the host implements, in its order; ends with 0 */
};

/* One kind of commit: what it adds to the log, in how many write calls, and how often it occurs. */
enum { WP_MAX_COMMIT_KINDS = 8 };
struct wp_commit {
    uint64_t bytes;
    unsigned writes;
    double weight;
};

#define WP_AUTO_RATE UINT64_MAX

struct wp_settings {
    uint64_t block_size, segment_size, align, seed, max_bytes, max_time;
    uint64_t background; /* bytes a second of other writes, WP_AUTO_RATE, or 0 for none */
    int workload, effort, log;
    unsigned engine_version; /* only for the library's advice */
    bool direct, no_timing, recycled;
    bool align_follows_disk, writes_follow_disk;       /* as InnoDB's do, unless an option says */
    struct wp_commit commits[WP_MAX_COMMIT_KINDS + 1]; /* a weight of 0 ends the list */
    struct wp_preference preferences[WP_CHOICES + 1];
};

/* The name of VALUE in a LIST; empty if it has none. */
const char *wp_word(int list, int value);
/* 0 if WORD is unknown. */
int wp_word_value(int list, const char *word);
bool wp_method_is(int choice, int method, enum wp_trait trait);
#define WP_EACH_METHOD(choice, method)                                                             \
    for (int method = 1; wp_word(choice, method)[0] != '\0'; (method)++) /* NOLINT */

#define WP_USUAL_BLOCK (8 * WP_KIB)
#define WP_USUAL_SETTINGS                                                                          \
    ((struct wp_settings){WP_USUAL_BLOCK, 16 * WP_MIB, .seed = 1, .effort = WP_NORMAL})
/* Takes an option, named without its dashes. Fails with -EINVAL and a message in ERROR, of
 * WP_LINE_MAX bytes, and then changes nothing. */
int wp_settings_set(struct wp_settings *settings, const char *name, const char *value, char *error);
/* Checks the settings against each other, and fills in what was left open. Fails likewise. */
int wp_settings_complete(struct wp_settings *settings, char *error);
#define wp_refuse(error, ...) (wp_format(error, WP_LINE_MAX, __VA_ARGS__), -EINVAL)
/* May METHOD be chosen, as far as the host's list goes? */
bool wp_is_offered(const struct wp_settings *settings, int choice, int method);
/* The last choice, how to write, is left out of the answers unless the host speaks of it. */
int wp_choice_count(const struct wp_settings *settings);

#define wp_usual_workload(settings) ((settings)->workload != 0 ? (settings)->workload : WP_MIXED)

/* The flags that a sync method adds to open. */
int wp_sync_open_flags(int method);
/* Ends a commit. */
int wp_sync(int fd, int method);
/* Syncs a file or directory with all its metadata, as far as the system can. */
int wp_sync_fully(int fd);
/* Grows FD from AT to SIZE bytes with a preallocation METHOD. */
int wp_allocate(int fd, uint64_t at, uint64_t size, int method);

#endif
