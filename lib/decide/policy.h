/* From verdicts and races to choices. Pure functions: no I/O and no clock. */
#ifndef WP_POLICY_H
#define WP_POLICY_H

#include "race.h"
#include "../model/report.h"

/* Gives each choice that is still open its pinned value, or its default because of WHY. */
void wp_keep_defaults(struct wp_report *report, const char *why);

/* Does the place sync honestly, so that measuring it means anything? */
bool wp_may_measure(const struct wp_report *report);
/* Sets up the race for CHOICE. False if there is none to run; it may then have made the choice. */
bool wp_enter_race(struct wp_report *report, const struct wp_traits *traits, int choice,
                   struct wp_race *race);
void wp_choose_by_race(struct wp_report *report, const struct wp_race *race);
void wp_choose_extend(struct wp_report *report);

/* Withdraws a verdict if the timed commits, being many more, show it not flushing, or if it is
 * FAILED_SYNC, which gave ERROR. */
void wp_audit(struct wp_report *report, int failed_sync, int error);
/* Settles whatever is open, because of WHY, and adds the warnings and notes. */
void wp_conclude(struct wp_report *report, const char *why);

#endif
