/* Saying what went wrong, and running the library in a child process. */
#ifndef WP_SUPERVISE_H
#define WP_SUPERVISE_H

#include "../../lib/report/record.h"

enum cli_status { CLI_OK, CLI_FAILED, CLI_USAGE, CLI_CANNOT_TELL };

/* Prints one line on standard error, and returns STATUS. */
enum cli_status cli_fail(enum cli_status status, const char *format, ...) WP_PRINTF(2, 3);

struct cli_probe {
    struct wp_settings settings;
    const char *directory;
    struct wp_hooks hooks;
    bool shows_progress;
    bool outlives_signal; /* the caller then calls cli_end_if_signalled */
};

/* Probes in a child that can hang or be killed without harm. Unless it fails, REPORT is complete. A
 * signal that ends the run ends the program. */
enum cli_status cli_supervise(const struct cli_probe *probe, struct wp_report *report);
void cli_end_if_signalled(void);

#endif
