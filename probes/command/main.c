/* command/: the walprobe command, and all that only it needs. None of it is in the single file.
 *
 * A *_command.c is a subcommand. stored_* read reports back from JSON; compare* judge two sets of
 * them, and comparison.c writes that; sweep_* time and draw a sweep, which crossover.c reads;
 * latency_* time the chosen methods commit by commit; learn_* describe the log in a trace. */
#include "latency_command.h"
#include "learn.h"
#include "stored.h"
#include "sweep_command.h"

int main(int argc, char **argv)
{
    const struct cli_command *const commands[] = {&cli_latency_command, &cli_show_command,
                                                  &cli_compare_command, &cli_sweep_command,
                                                  &cli_learn_command,   NULL};

    return cli_main(argc, argv, commands);
}
