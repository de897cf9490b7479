/* What walprobe sweep shares with walprobe show. */
#ifndef WP_SWEEP_COMMAND_H
#define WP_SWEEP_COMMAND_H

#include "../front/cli.h"

extern const struct cli_command cli_sweep_command;

/* NULL if a sweep has no format of that name. */
wp_writer *cli_sweep_writer(const char *format);

#endif
