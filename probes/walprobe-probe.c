/* The probe that configure compiles and runs: all of walprobe that "walprobe run" needs, as one
 * translation unit that links with libc alone. Build it with "cc walprobe-probe.c". */

/* walprobe.m4 uses this file only if it has the same number. */
#define WALPROBE_PROTOCOL 1

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "../lib/os/durability.c"
#include "../lib/os/errors.c"
#include "../lib/os/evidence.c"
#include "../lib/os/files.c"
#include "../lib/os/gate.c"
#include "../lib/os/io.c"
#include "../lib/os/native.c"
#include "../lib/names.c"
#include "../lib/quantity.c"
#include "../lib/random.c"
#include "../lib/run.c"
#include "../lib/scratch.c"
#include "../lib/session.c"
#include "../lib/settings.c"
#include "../lib/text.c"
#include "../lib/method/prealloc.c"
#include "../lib/method/sync.c"
#include "../lib/method/table.c"
#include "../lib/method/tree.c"
#include "../lib/check/how_fine_is_the_clock.c"
#include "../lib/check/how_much_room.c"
#include "../lib/check/is_direct_honoured.c"
#include "../lib/check/is_prealloc_real.c"
#include "../lib/check/is_sync_real.c"
#include "../lib/check/is_the_disk_busy.c"
#include "../lib/check/what_does_sync_do.c"
#include "../lib/check/which_device.c"
#include "../lib/check/which_filesystem.c"
#include "../lib/timing/commits.c"
#include "../lib/timing/heat.c"
#include "../lib/timing/sample.c"
#include "../lib/timing/track.c"
#include "../lib/timing/trees.c"
#include "../lib/timing/workload.c"
#include "../lib/decide/expect.c"
#include "../lib/decide/policy.c"
#include "../lib/decide/race.c"
#include "../lib/decide/remarks.c"
#include "../lib/decide/stats.c"
#include "../lib/report/conf.c"
#include "../lib/report/configure.c"
#include "../lib/report/escape.c"
#include "../lib/report/evidence.c"
#include "../lib/report/formats.c"
#include "../lib/report/header.c"
#include "../lib/report/json.c"
#include "../lib/report/report.c"
#include "../lib/report/site.c"
#include "../lib/report/tap.c"
#include "../lib/report/terminal.c"
#include "arguments.c"
#include "output.c"
#include "run_command.c"
#include "status.c"
#include "supervise.c"
/* NOLINTEND(bugprone-suspicious-include) */

int main(int argc, char **argv)
{
    const struct cli_command *const commands[] = {&cli_run_command, NULL};

    return cli_main(argc, argv, commands);
}
