/* walprobe: which sync and preallocation methods are real and fast here?
 * SPDX-License-Identifier: MIT
 *
 * A function that returns int gives a negative errno value on failure. The library has no global
 * state, prints nothing, installs no signal handler, and never forks or exits. A context serves
 * one thread at a time; everything else may be called from any thread. See walprobe(3). */
#ifndef WALPROBE_H
#define WALPROBE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WALPROBE_VERSION "0.1.0"

/* The generated header repeats the next five groups token for token, so either may come first. */
#define WALPROBE_SYNC_FDATASYNC 1
#define WALPROBE_SYNC_FSYNC 2
#define WALPROBE_SYNC_OPEN_DATASYNC 3
#define WALPROBE_SYNC_OPEN_SYNC 4
#define WALPROBE_SYNC_FSYNC_WRITETHROUGH 5

#define WALPROBE_PREALLOC_WRITE_ZEROS 1
#define WALPROBE_PREALLOC_POSIX_FALLOCATE 2
#define WALPROBE_PREALLOC_FALLOCATE_ZEROES 3
#define WALPROBE_PREALLOC_SPARSE 4

#define WALPROBE_EXTEND_POSIX_FALLOCATE 1
#define WALPROBE_EXTEND_WRITE_ZEROS 2

#define WALPROBE_TREE_SYNC_HINTED 1
#define WALPROBE_TREE_SYNC_FSYNC_EACH 2
#define WALPROBE_TREE_SYNC_DEFERRED 3
#define WALPROBE_TREE_SYNC_SYNCFS 4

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

/* The four choices. Their values are the first four groups above. */
#define WALPROBE_CHOICE_SYNC 1
#define WALPROBE_CHOICE_PREALLOC 2
#define WALPROBE_CHOICE_EXTEND 3
#define WALPROBE_CHOICE_TREE_SYNC 4

/* Where a choice came from. */
#define WALPROBE_ORIGIN_MEASURED 1
#define WALPROBE_ORIGIN_DEFAULT 2
#define WALPROBE_ORIGIN_PINNED 3
#define WALPROBE_ORIGIN_PRESET 4

/* What walprobe_run returns when it made a report. */
#define WALPROBE_RUN_OK 0
#define WALPROBE_RUN_FAKE 1     /* the default sync is fake: nothing to recommend to a server */
#define WALPROBE_RUN_UNTESTED 2 /* nothing could be tested; the first warning says why */

typedef struct walprobe walprobe;

/* Receives one line of evidence, without a newline; valid during the call. */
typedef void walprobe_log_fn(void *data, const char *line);
/* Receives a static name of the stage, and a percentage that never falls. */
typedef void walprobe_progress_fn(void *data, const char *stage, int percent);
/* Polled between system calls; returns non-zero to stop the run. */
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

/* Callbacks run on the thread that called walprobe_run. NULL removes one. */
void walprobe_set_log(walprobe *probe, walprobe_log_fn *log, void *data);
void walprobe_set_progress(walprobe *probe, walprobe_progress_fn *progress, void *data);
void walprobe_set_cancel(walprobe *probe, walprobe_cancel_fn *cancel, void *data);

/* Probes DIRECTORY, leaves nothing in it, and replaces the context's report. Returns a
 * WALPROBE_RUN_* value. Fails, leaving no report, with -ENOENT or -ENOTDIR (the directory),
 * -EINVAL (options that do not fit together) or -ECANCELED. The time limit is cooperative: a
 * system call that hangs, hangs the caller. */
int walprobe_run(walprobe *probe, const char *directory);

/* Why walprobe_set_option or walprobe_run last failed; borrowed until the next call of either. */
const char *walprobe_get_error(const walprobe *probe);

/* The readers fail with -ENOENT before there is a report, and with -EINVAL for an unknown name or
 * number. FLUSH, ORIGIN and REASON may be NULL. Strings are borrowed until the next run. */

/* The WALPROBE_VERDICT_* of METHOD, such as "open_datasync". FLUSH is 0 for preallocation. */
int walprobe_get_verdict(const walprobe *probe, const char *method, int *flush,
                         const char **reason);

/* The method taken for a WALPROBE_CHOICE_*. */
int walprobe_get_choice(const walprobe *probe, int choice, int *origin, const char **reason);

/* The warning at INDEX, counted from 0, or NULL after the last. */
const char *walprobe_get_warning(const walprobe *probe, unsigned index);

/* The report in a format of walprobe(1), such as "json". The caller frees *TEXT with free. */
int walprobe_format_report(const walprobe *probe, const char *format, char **text);

#ifdef __cplusplus
}
#endif

#endif
