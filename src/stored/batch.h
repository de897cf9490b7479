/* Reports that belong together, and the settings on which they must agree. */
#ifndef WP_STORED_BATCH_H
#define WP_STORED_BATCH_H

#include "../reports.h"

/* One or more reports of the same system. */
struct wp_batch {
    unsigned count;
    struct wp_report *reports;
};

/* The settings that shape a run's commits, by the names of their options. */
enum { WP_SHAPING_SETTINGS = 8 };
const char *wp_setting_name(int setting);
void wp_describe_settings(const struct wp_report *report,
                          char words[WP_SHAPING_SETTINGS][WP_LINE_MAX]);
/* NULL if the two can be in one batch or be compared for speed; else the setting that differs. */
const char *wp_differing_setting(const struct wp_report *a, const struct wp_report *b);

#endif
