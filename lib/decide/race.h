/* The samples of a race, and who has won it so far.
 *
 * A race has one heat per workload, and a heat has rounds. In a round every method still running
 * does the same work once, so two methods are compared round by round and drift cancels out. */
#ifndef WP_RACE_H
#define WP_RACE_H

#include "../model/methods.h"
#include "../model/names.h"

enum { WP_MAX_ROUNDS = 256 };
/* The fewest in which a challenger can win though a stall cost it one round. */
enum { WP_ENOUGH_ROUNDS = 17 };

/* A challenger must take at most this share of the incumbent's time on the deciding workload. */
#define WP_CLEARLY_FASTER 0.85

struct wp_series {
    unsigned count;
    double time_us[WP_MAX_ROUNDS];
    double surcharge_us; /* on each sample: its share of creating the segment */
};

struct wp_race {
    int choice;
    int incumbent;
    enum wp_workload deciding;      /* on which a challenger must be clearly faster */
    bool guards[WP_LAST_RACED + 1]; /* on which it must keep up */
    bool entered[WP_MAX_METHODS + 1];
    int obstacle;    /* why it ended early, as a negative errno value; or 0 */
    int failed_sync; /* the sync method whose own failure that was, or 0 */
    struct wp_series series[WP_LAST_RACED + 1][WP_MAX_METHODS + 1];
};

enum wp_standing { WP_OPEN, WP_WON, WP_LOST };

/* Could METHOD displace the incumbent? One with a caveat runs only to be reported. */
bool wp_is_challenger(const struct wp_race *race, int method);
/* METHOD against the incumbent, on one workload and on all that count. */
enum wp_standing wp_heat_standing(const struct wp_race *race, int method,
                                  enum wp_workload workload);
enum wp_standing wp_standing(const struct wp_race *race, int method);
bool wp_is_clearly_faster(const struct wp_race *race, int method, int rival);
/* The median over the rounds of METHOD's time divided by RIVAL's; 0 if they never met. */
double wp_time_ratio(const struct wp_race *race, int method, int rival, enum wp_workload workload);

#endif
