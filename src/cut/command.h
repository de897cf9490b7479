/* walprobe cut-write and walprobe cut-check. */
#ifndef WP_CUT_COMMAND_H
#define WP_CUT_COMMAND_H

#include "../front/cli.h"

extern const struct cli_command cli_cut_write_command, cli_cut_check_command;

#endif
