/* The figures of the single commits on both sides, and the rules that judge them. */
#ifndef WP_COMPARE_PAIR_H
#define WP_COMPARE_PAIR_H

#include "findings.h"
#include "sides.h"
#include "../latency/latency.h"

/* The figures of a latency, after those of enum wp_cost. */
enum { QUICKEST = WP_COSTS, COMMITS, MEDIAN, MEAN, P99, TAIL, LONGEST, PER_SECOND, FIGURES };

struct wp_pair {
    struct wp_comparison *comparison;
    const double *old, *new; /* by figure; negative if unknown */
    bool unverified;
    const char *doubt; /* why a figure that is worse may not be a regression, or NULL */
};

bool wp_both_have(const struct wp_pair *pair, int figure);
/* 0 unless both sides have the figure. */
double wp_growth(const struct wp_pair *pair, int figure);
/* Shows a figure if both sides have it. WORSE makes it a regression, unless it is in doubt. */
void wp_add_figure(const struct wp_pair *pair, int figure, const char *name, bool worse,
                   const char *remark);

/* For runs that had the disk and the processors to themselves. */
void wp_compare_costs(const struct wp_pair *pair);
/* For runs that shared the disk. MODEL is an old report. */
void wp_compare_own_costs(struct wp_pair pair, const struct wp_report *model);
/* For runs on processors that were contended or emulated. */
void wp_compare_quickest(struct wp_pair pair, bool emulated);
/* Flushes, requests and bytes, which do not depend on the clock. True if any has grown. */
bool wp_compare_counts(const struct wp_pair *pair);

void wp_compare_tails(const struct wp_pair *pair);
void wp_compare_throughput(const struct wp_pair *pair, bool is_long_run);

#endif
