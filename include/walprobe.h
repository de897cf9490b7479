/* walprobe: which sync and preallocation methods are real and fast here?
 * Copyright (c) 2026 The walprobe authors
 * SPDX-License-Identifier: MIT
 *
 * A function that returns int gives a negative errno value on failure. The library has no global
 * state, prints nothing, installs no signal handler, and never forks or exits. A context serves one
 * thread at a time; the rest may be called from any. 32 KiB of stack is enough. See walprobe(3). */
#ifndef WALPROBE_H
#define WALPROBE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WALPROBE_VERSION "0.4.0"

/* The generated header repeats the next six groups token for token, so either may come first. */
#define WALPROBE_SYNC_FDATASYNC 1
#define WALPROBE_SYNC_FSYNC 2
#define WALPROBE_SYNC_OPEN_DATASYNC 3
#define WALPROBE_SYNC_OPEN_SYNC 4
#define WALPROBE_SYNC_FSYNC_WRITETHROUGH 5

#define WALPROBE_PREALLOC_WRITE_ZEROS 1
#define WALPROBE_PREALLOC_POSIX_FALLOCATE 2
#define WALPROBE_PREALLOC_FALLOCATE_ZEROES 3
#define WALPROBE_PREALLOC_SPARSE 4
#define WALPROBE_PREALLOC_NONE 5
#define WALPROBE_PREALLOC_RECYCLE 6

#define WALPROBE_EXTEND_POSIX_FALLOCATE 1
#define WALPROBE_EXTEND_WRITE_ZEROS 2

#define WALPROBE_TREE_SYNC_HINTED 1
#define WALPROBE_TREE_SYNC_FSYNC_EACH 2
#define WALPROBE_TREE_SYNC_DEFERRED 3
#define WALPROBE_TREE_SYNC_SYNCFS 4

#define WALPROBE_WRITE_BUFFERED 1
#define WALPROBE_WRITE_DIRECT 2

#define WALPROBE_VERDICT_REAL 1
#define WALPROBE_VERDICT_EMULATED 2
#define WALPROBE_VERDICT_FAKE 3
#define WALPROBE_VERDICT_UNSUPPORTED 4
#define WALPROBE_VERDICT_UNVERIFIED 5

/* What is known of the device's cache flush, for a sync method. */
#define WALPROBE_FLUSH_SEEN 1
#define WALPROBE_FLUSH_NOT_NEEDED 2
#define WALPROBE_FLUSH_MISSING 3
#define WALPROBE_FLUSH_UNOBSERVED 4

/* The five choices. Their values are the first five groups above. */
#define WALPROBE_CHOICE_SYNC 1
#define WALPROBE_CHOICE_PREALLOC 2
#define WALPROBE_CHOICE_EXTEND 3
#define WALPROBE_CHOICE_TREE_SYNC 4
#define WALPROBE_CHOICE_WRITE 5

/* Where a choice came from. */
#define WALPROBE_ORIGIN_MEASURED 1
#define WALPROBE_ORIGIN_DEFAULT 2
#define WALPROBE_ORIGIN_PINNED 3
#define WALPROBE_ORIGIN_PRESET 4

/* What walprobe_run returns when it made a report. */
#define WALPROBE_RUN_OK 0
#define WALPROBE_RUN_FAKE 1     /* the default sync is fake: nothing to recommend to a server */
#define WALPROBE_RUN_UNTESTED 2 /* nothing could be tested; the first warning says why */

/* What walprobe_get_safety returns. Only "safe" is 0. */
#define WALPROBE_SAFETY_SAFE 0
#define WALPROBE_SAFETY_UNSAFE 1
#define WALPROBE_SAFETY_UNKNOWN 2

typedef struct walprobe walprobe;

/* Receives one line of evidence, without a newline; valid during the call. */
typedef void walprobe_log_fn(void *data, const char *line);
/* Receives a static name of the stage, and a percentage that never falls. */
typedef void walprobe_progress_fn(void *data, const char *stage, int percent);
/* Polled often during a run; returns non-zero to stop the run. */
typedef int walprobe_cancel_fn(void *data);

/* The version of the library in use; a static string. */
const char *walprobe_version(void);

/* Makes a context, which the caller frees with walprobe_free. Fails with -ENOMEM. */
int walprobe_new(walprobe **probe);

/* Frees a context and every string borrowed from it. NULL is allowed. */
void walprobe_free(walprobe *probe);

/* Sets a probing option of walprobe(1), named without its dashes: ("block-size", "16k").
 * A switch takes NULL, "yes" or "no". Fails with -EINVAL and then changes nothing. */
int walprobe_set_option(walprobe *probe, const char *name, const char *value);

/* Callbacks run on the thread that called walprobe_run. NULL removes one. CANCEL is polled often,
 * PROGRESS is told of each stage, and LOG gets the evidence, line by line, after the run. */
void walprobe_set_log(walprobe *probe, walprobe_log_fn *log, void *data);
void walprobe_set_progress(walprobe *probe, walprobe_progress_fn *progress, void *data);
void walprobe_set_cancel(walprobe *probe, walprobe_cancel_fn *cancel, void *data);

/* Probes DIRECTORY, leaves nothing in it, and replaces the context's report. Returns a
 * WALPROBE_RUN_* value. Fails, leaving no report, with -ENOENT, -ENOTDIR, -ELOOP or
 * -ENAMETOOLONG (the directory), -EINVAL (options that do not fit together), -ENOMEM or
 * -ECANCELED. The time limit is cooperative: a system call that hangs, hangs the caller. */
int walprobe_run(walprobe *probe, const char *directory);

/* Why walprobe_set_option or walprobe_run last failed; borrowed until the next call of either. */
const char *walprobe_get_error(const walprobe *probe);

/* The readers fail with -ENOENT before there is a report, and with -EINVAL for an unknown name or
 * number. FLUSH, ORIGIN, REASON, CAUSE and CURE may be NULL. Strings are borrowed until the next
 * run. */

/* Would commits made with SYNC_METHOD survive a power cut in the probed directory? Returns a
 * WALPROBE_SAFETY_* value. CAUSE says why. CURE is a sentence, or "" if there is none to give. */
int walprobe_get_safety(const walprobe *probe, int sync_method, const char **cause,
                        const char **cure);

/* The WALPROBE_VERDICT_* of METHOD, such as "open_datasync". FLUSH is 0 for preallocation. */
int walprobe_get_verdict(const walprobe *probe, const char *method, int *flush,
                         const char **reason);

/* The method taken for a WALPROBE_CHOICE_*. */
int walprobe_get_choice(const walprobe *probe, int choice, int *origin, const char **reason);

/* The warning at INDEX, counted from 0, or NULL after the last. */
const char *walprobe_get_warning(const walprobe *probe, unsigned index);

/* One FIGURE of the JSON report's timing at INDEX, from 0: samples, bytes, p25_us, p50_us, p75_us,
 * p99_us, mean_us, max_us, creation_us or flushes_per_commit. *VALUE is negative if unknown.
 * Returns the WALPROBE_CHOICE_* timed, or -ENOENT past the end. METHOD and WORKLOAD may be NULL.
 * The timings of combinations are only in the JSON. */
int walprobe_get_timing(const walprobe *probe, unsigned index, const char *figure, double *value,
                        int *method, const char **workload);

/* The report in a format of walprobe(1), such as "json". The caller frees *TEXT with free. */
int walprobe_format_report(const walprobe *probe, const char *format, char **text);

/* The methods themselves: the code that the probes time. None needs a context.
 *
 * The rule for threads: guard each open log with one lock, and hold it for every write, extension
 * and sync. If one of those fails, record that before you unlock, and acknowledge no further commit
 * to that file in any thread. The kernel reports a lost write once, so the next thread's sync would
 * succeed, though its data is gone. */

/* The name of a method of a WALPROBE_CHOICE_*, a static string; NULL if there is none. */
const char *walprobe_method_name(int choice, int method);

/* The method of that name. Fails with -EINVAL. */
int walprobe_method_value(int choice, const char *name);

/* The flags to add to open for a sync method; 0 if it needs none. -ENOSYS if it is absent. */
int walprobe_sync_open_flags(int sync_method);

/* The same for a write method. A filesystem without direct I/O then fails the open with EINVAL. */
int walprobe_write_open_flags(int write_method);

/* The power of two of which the address, size and offset of each write to FD must be multiples.
 * It is 1 unless FD was opened for direct writes; then it is what the kernel states, or 4096. */
int walprobe_write_alignment(int fd);

/* Makes the writes to FD durable; call it to end every commit, whatever the method. If FD lacks
 * the method's open flags, it falls back to fsync. It never retries, and neither may the caller:
 * after a failure the kernel may have dropped the data and would report success. See the rule for
 * threads. */
int walprobe_sync(int fd, int sync_method);

/* Creates PATH durably, with SIZE bytes of zeros and MODE less the umask; it never appears
 * half-made. Returns the method used: WALPROBE_PREALLOC_WRITE_ZEROS if the one asked for was
 * refused. Fails with -EEXIST if PATH exists. Another failure leaves no file, or a whole one
 * whose name may not be durable. WALPROBE_PREALLOC_NONE makes an empty file.
 * WALPROBE_PREALLOC_RECYCLE writes zeros, for the caller to reuse the segment later. */
int walprobe_segment_create(const char *path, uint64_t size, unsigned mode, int prealloc_method);
/* The same, with a relative PATH taken from the directory DIR, as by openat. */
int walprobe_segment_create_at(int dir, const char *path, uint64_t size, unsigned mode,
                               int prealloc_method);

/* Reuses the segment OLD_PATH, with its old contents, as PATH. Both are taken from DIR, which may
 * be AT_FDCWD. After success, a crash leaves it whole, and under PATH alone. Fails
 * with -EEXIST if PATH exists. Your log must be able to tell the old records from new ones. */
int walprobe_segment_recycle_at(int dir, const char *old_path, const char *path);

/* Grows FD with zeros until it is SIZE bytes long, durably once walprobe_sync follows. It changes
 * no existing byte and not the file offset. Returns the method used, as above. A failure may leave
 * part of the growth. FD may have O_APPEND, O_WRONLY, O_DSYNC or O_DIRECT; the last is switched off
 * while unaligned zeros are written.
 * A caller that breaks the rule for threads may lose a commit to another thread's zeros. Linux 4.16
 * and later spare it that on ext4, XFS and btrfs, but the file may then grow more than was asked.
 */
int walprobe_file_extend(int fd, uint64_t size, int extend_method);

/* Call it for each new file of a tree after the last write, before closing FD. It is optional, but
 * the methods are timed with it. */
int walprobe_tree_note_file(int fd, int tree_sync_method);

/* For walprobe_tree_sync: every file went through walprobe_tree_note_file with the same method. */
#define WALPROBE_TREE_FILES_NOTED 1U
/* For walprobe_tree_sync: also sync what symbolic links lead to, such as a log on its own disk. */
#define WALPROBE_TREE_FOLLOW_LINKS 2U

/* Makes all that the caller may have written under DIRECTORY durable, on whatever filesystem, and
 * its own entry. FLAGS is any of the two above. It stops at the first failure. Fails with -EAGAIN
 * if the tree's names keep changing, so that a file may have been missed. */
int walprobe_tree_sync(const char *directory, int tree_sync_method, unsigned flags);

#ifdef __cplusplus
}
#endif

#endif
