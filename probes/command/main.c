/* The walprobe command. */
#include "stored.h"
#include "sweep_command.h"

int main(int argc, char **argv)
{
    const struct cli_command *const commands[] = {&cli_run_command, &cli_show_command,
                                                  &cli_compare_command, &cli_sweep_command, NULL};

    return cli_main(argc, argv, commands);
}
