#ifndef WP_LATENCY_COMMAND_H
#define WP_LATENCY_COMMAND_H

#include "../front/cli.h"
#include "latency.h"

/* It takes the place of cli_run_command. */
extern const struct cli_command cli_latency_command;

#endif
