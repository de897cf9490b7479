/* The workloads: each is a row of data that the one timing loop in measure/ runs. */
#ifndef WP_WORKLOADS_H
#define WP_WORKLOADS_H

#include "../util/base.h"

/* What a workload counts for in a race. */
enum wp_role {
    WP_NOT_RUN,
    WP_SHOWN,  /* it is timed for the report only */
    WP_GUARDS, /* a challenger must keep up on it */
    WP_DECIDES /* a challenger must be clearly faster on it */
};

/* X(constant, name, whether --workload can name it, members of struct wp_workload...)
 *
 * The total of "mixed" is fixed, so that a sample's time does not depend on the draw. A server that
 * loads data syncs far more rarely than "bulk" does, which favours a sync call over an open flag,
 * and a segment that is quick to create; so naming bulk brings in "load". Its 17 rounds are the
 * fewest in which a challenger can win though a stall cost it one. "log" takes its commits from the
 * settings. "create" and "sweep" only label timings. */
/* clang-format off */
#define WP_WORKLOAD_ROWS(X) \
    X(COMMIT, commit, true, .writes = 1, .rounds = {5, 100, 128}, .roles = {WP_GUARDS, WP_GUARDS}) \
    X(MIXED, mixed, true, .writes = 12, .small_commits = {2, 3}, .rounds = {1, 12, 48}, \
      .roles = {WP_DECIDES, WP_DECIDES}) \
    X(BULK, bulk, true, .writes = 32, .rounds = {1, 5, 24}, .roles = {WP_GUARDS, WP_GUARDS}) \
    X(LOAD, load, false, .writes = 512, .rounds = {1, 0, 17}, .roles = {WP_GUARDS, WP_DECIDES}, \
      .comes_with = WP_BULK, .makes_segment = true) \
    X(LOG, log, false, .rounds = {5, 100, 128}, .comes_with = WP_LOG, \
      .roles = {WP_DECIDES, WP_DECIDES}) \
    X(CREATE, create, false, .writes = 0) \
    X(TREE, tree, false, .files = 32, .file_size = 24 * 1024, .rounds = {1, 3, 12}) \
    X(SWEEP, sweep, false, .writes = 0)

#define WP_WORKLOAD_NUMBER(constant, ...) WP_##constant,
enum { WP_ANY_WORKLOAD, WP_WORKLOAD_ROWS(WP_WORKLOAD_NUMBER) WP_WORKLOADS_END };
/* clang-format on */

enum { WP_MAX_SMALL_COMMITS = 2 };

struct wp_rounds {
    unsigned least; /* for the default method, even if it has no challenger left */
    unsigned spare; /* for every method while time is cheap, to steady the reported figures */
    unsigned most;
};

struct wp_workload {
    const char *name;
    bool nameable;
    bool makes_segment; /* when preallocation is raced, each sample creates its own segment */
    /* One sample writes this many blocks. Each small commit takes from 1 to that many of them at
     * random, and one more commit takes the rest. */
    unsigned writes, small_commits[WP_MAX_SMALL_COMMITS];
    unsigned files, file_size; /* or else one sample is a tree of new files */
    struct wp_rounds rounds;   /* at normal effort */
    /* In the other races and in that of preallocation, when the workload that it comes with is
     * named, which for most is none. A named workload decides, and the other nameable ones are only
     * shown. */
    enum wp_role roles[2];
    int comes_with;
};

const struct wp_workload *wp_workload(int workload);

#endif
