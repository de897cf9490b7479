/* What was timed.
 *
 * A race settles one choice. It runs each of its workloads in rounds, and in a round every method
 * still running does the same work once. So two series compare sample by sample, and drift in the
 * disk's speed cancels out.
 *
 * A last race is among combinations, since two methods may win together though neither does alone.
 * It has WP_COMBINED for its choice, and its methods are only the numbers of its setups. */
#ifndef WP_SAMPLES_H
#define WP_SAMPLES_H

#include "methods.h"
#include "workloads.h"

enum { WP_MAX_ROUNDS = 512, WP_MAX_TIMINGS = 96 };
enum { WP_COMBINED = WP_CHOICES + 1, WP_MAX_ENTRANTS = 12, WP_MAX_COMBINED_TIMINGS = 60 };

/* To win, a challenger may take at most this share of the default's time on the deciding workload.
 * A smaller gain is within what two runs on one disk differ by. */
#define WP_CLEARLY_FASTER 0.85

/* One way to run a log: a method for each choice. */
struct wp_setup {
    int methods[WP_CHOICES + 1];
};

/* One method on one workload. Times are for one commit, one created file or one tree. */
struct wp_series {
    int choice, method, workload;
    uint64_t bytes;     /* written or created in that time */
    double creation_us; /* a commit's share of creating the segment; negative if it has none */
    double flushes;     /* the fewest of any sample, as others only add; negative if unknown */
    double total_us, longest_us; /* of all the samples, and of any one commit */
    double commits;              /* that the samples are worth, in a race */
    unsigned count;
    double time_us[WP_MAX_ROUNDS];
};

struct wp_race {
    /* Planned by decide/. */
    int choice, default_method;
    int deciding;   /* the workload with that role */
    int under_load; /* the one that WP_LOADED repeats, or 0 if there is no load */
    enum wp_role roles[WP_WORKLOADS_END];
    bool times_creation; /* its methods differ in how they create a segment */
    bool shows_losers;   /* they are timed on every workload, for the report */
    struct wp_setup setups[WP_MAX_ENTRANTS + 1];
    bool entered[WP_MAX_ENTRANTS + 1];
    bool barred[WP_MAX_ENTRANTS + 1]; /* it has a caveat, so it runs only to be reported */
    /* Filled in by measure/. */
    bool finished;
    bool unconfirmed; /* a win rests on creation times that could not be taken again */
    int obstacle;     /* the error that ended it early, or 0 */
};

/* What a method needs another sample for, as bits. */
enum wp_need {
    WP_NO_NEED,
    WP_TO_SETTLE = 1,
    WP_TO_SEE_STALLS = 2,
    WP_TO_BE_SURE = 4,
    WP_TO_SHOW = 8
};

struct wp_samples {
    struct wp_race races[WP_COMBINED + 1];
    unsigned count;
    struct wp_series series[WP_MAX_TIMINGS + WP_MAX_COMBINED_TIMINGS];
};

bool wp_is_same_setup(const struct wp_setup *one, const struct wp_setup *other);
/* An empty one if there is none. */
const struct wp_series *wp_find_series(const struct wp_samples *samples, int choice, int method,
                                       int workload);
/* Finds or starts one. A run has fewer series than there is room for. */
struct wp_series *wp_series_for(struct wp_samples *samples, int choice, int method, int workload,
                                uint64_t bytes);
void wp_add_sample(struct wp_series *series, double time_us, double flushes);
/* The time of one sample, with its share of creating the segment. */
double wp_sample_time(const struct wp_series *series, unsigned index);

#endif
