/* walprobe crash-test. */
#ifndef WP_CRASH_COMMAND_H
#define WP_CRASH_COMMAND_H

#include "../front/cli.h"

extern const struct cli_command cli_crash_test_command;

#endif
