/* The probe that configure compiles and runs: all of walprobe that "walprobe run" needs, as one
 * translation unit that links with libc alone. Build it with "cc walprobe-probe.c", or with
 * -DWALPROBE_LIBRARY for the library in place of main. Each part comes before its callers. */

/* walprobe.m4 uses this file only if it has the same number. */
#define WALPROBE_PROTOCOL 1

/* The library's prototypes are in walprobe.h, and it leaves a few of the program's helpers idle. */
#if defined(WALPROBE_LIBRARY) && defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-function"
#endif

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "../lib/util/text.c"
#include "../lib/util/errors.c"
#include "../lib/util/escape.c"
#include "../lib/util/quantity.c"
#include "../lib/util/random.c"
#include "../lib/util/stats.c"
#include "../lib/os/posix.c"
#include "../lib/os/io.c"
#include "../lib/os/bsd.c"
#include "../lib/os/interceptor.c"
#include "../lib/os/linux.c"
#include "../lib/model/methods.c"
#include "../lib/model/names.c"
#include "../lib/model/answers.c"
#include "../lib/model/options.c"
#include "../lib/model/report.c"
#include "../lib/model/samples.c"
#include "../lib/model/settings.c"
#include "../lib/model/complete.c"
#include "../lib/method/sync.c"
#include "../lib/method/draft.c"
#include "../lib/method/prealloc.c"
#include "../lib/method/tree.c"
#include "../lib/observe/whose_work_is_it.c"
#include "../lib/observe/workspace.c"
#include "../lib/observe/how_fine_is_the_clock.c"
#include "../lib/observe/is_direct_honoured.c"
#include "../lib/observe/what_did_the_disks_do.c"
#include "../lib/observe/what_does_directory_sync_do.c"
#include "../lib/observe/what_does_prealloc_do.c"
#include "../lib/observe/what_does_sync_do.c"
#include "../lib/observe/which_devices.c"
#include "../lib/observe/which_disks_move.c"
#include "../lib/observe/which_filesystem.c"
#include "../lib/measure/stopwatch.c"
#include "../lib/measure/segment.c"
#include "../lib/measure/plan.c"
#include "../lib/measure/rounds.c"
#include "../lib/measure/commits.c"
#include "../lib/measure/trees.c"
#include "../lib/decide/stalls.c"
#include "../lib/decide/race.c"
#include "../lib/decide/ratios.c"
#include "../lib/decide/flush.c"
#include "../lib/decide/sync_verdict.c"
#include "../lib/decide/space_verdict.c"
#include "../lib/decide/entries.c"
#include "../lib/decide/system.c"
#include "../lib/decide/whose_work.c"
#include "../lib/decide/words.c"
#include "../lib/decide/choices.c"
#include "../lib/decide/remarks.c"
#include "../lib/decide/advice.c"
#include "../lib/decide/attempt.c"
#include "../lib/decide/decide.c"
#include "../lib/decide/expect.c"
#include "../lib/format/formats.c"
#include "../lib/format/log.c"
#include "../lib/format/origin.c"
#include "../lib/format/conf.c"
#include "../lib/format/configure.c"
#include "../lib/format/header.c"
#include "../lib/format/json.c"
#include "../lib/format/site.c"
#include "../lib/format/tap.c"
#include "../lib/format/terminal.c"
#include "../lib/run/scratch.c"
#include "../lib/run/run.c"
#ifdef WALPROBE_LIBRARY
#include "../lib/api/context.c"
#include "../lib/api/methods.c"
#else
#include "front/output.c"
#include "front/status.c"
#include "front/supervise.c"
#include "front/arguments.c"
#include "front/run_command.c"
/* NOLINTEND(bugprone-suspicious-include) */

int main(int argc, char **argv)
{
    const struct cli_command *const commands[] = {&cli_run_command, NULL};

    return cli_main(argc, argv, commands);
}
#endif
