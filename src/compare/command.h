/* walprobe compare. */
#ifndef WP_COMPARE_COMMAND_H
#define WP_COMPARE_COMMAND_H

#include "../front/cli.h"

extern const struct cli_command cli_compare_command;

#endif
