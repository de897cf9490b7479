/* command/: the walprobe command, and all that only it needs. None of it is in the single file.
 *
 * Each folder has one job, and a header that opens with an account of it. A command.c is a
 * subcommand. The folders reach the library through reports.h and probing.h, and front/cli.h. */
#include "compare/command.h"
#include "crash/command.h"
#include "cut/command.h"
#include "latency/command.h"
#include "learn/learn.h"
#include "stored/stored.h"
#include "sweep/command.h"

int main(int argc, char **argv)
{
    const struct cli_command *const commands[] = {
        &cli_latency_command,   &cli_show_command,       &cli_compare_command,
        &cli_sweep_command,     &cli_learn_command,      &cli_cut_write_command,
        &cli_cut_check_command, &cli_crash_test_command, NULL};

    return cli_main(argc, argv, commands);
}
