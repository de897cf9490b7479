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

/* What a race is of: commits, commits together with the creation of their segment, or trees. */
enum wp_race_kind { WP_COMMITS, WP_SEGMENTS, WP_TREES, WP_RACE_KINDS };

enum {
    WP_ANY_WORKLOAD,
    WP_COMMIT,
    WP_MIXED,
    WP_BULK,
    WP_LOAD,
    WP_LOG,
    WP_LOADED,
    WP_CREATE,
    WP_TREE,
    WP_SWEEP,
    WP_WORKLOADS_END
};

enum { WP_MAX_SMALL_COMMITS = 2 };

struct wp_rounds {
    unsigned least; /* for the default method, even if it has no challenger left */
    unsigned spare; /* for every method while time is cheap, to steady the reported figures */
    unsigned most;
};

struct wp_workload {
    const char *name;
    bool nameable;      /* by --workload */
    bool makes_segment; /* when preallocation is raced, each sample creates its own segment */
    /* One sample writes this many blocks. Each small commit takes from 1 to that many of them at
     * random, and one more commit takes the rest. */
    unsigned writes, small_commits[WP_MAX_SMALL_COMMITS];
    unsigned files, file_size; /* or else one sample is a tree of new files */
    struct wp_rounds rounds;   /* at normal effort */
    /* By what the race is of, when the workload that this one comes with is named, which for most
     * is none. A named workload decides, and the other nameable ones are only shown. */
    enum wp_role roles[WP_RACE_KINDS];
    int comes_with;
};

const struct wp_workload *wp_workload(int workload);

#endif
