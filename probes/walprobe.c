/* The walprobe command. */
#include "cli.h"

int main(int argc, char **argv)
{
    const struct cli_command *const commands[] = {&cli_run_command, NULL};

    return cli_main(argc, argv, commands);
}
