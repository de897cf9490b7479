/* All of walprobe that "walprobe run" needs, as one translation unit that links with libc alone.
 * Build it with "cc walprobe-probe.c", or with -DWALPROBE_LIBRARY for the library in place of main.
 *
 * The core comes first. The library follows, which makes reports from it; and last the exported
 * functions, or else the command line. Each part begins with a line such as "==== disks ====".
 */

/* A build uses this file only if its module has the same number. */
#define WALPROBE_PROTOCOL 1

/* The library's prototypes are in walprobe.h. It and the program each leave a few helpers idle. */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-function"
#endif

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "parts.c"

/* ==== library ==== */
#include "../lib/util/text.c"
#include "../lib/util/escape.c"
#include "../lib/util/stats.c"
#include "../lib/util/random.c"
#include "../lib/model/names.c"
#include "../lib/model/report.c"
#include "../lib/model/answers.c"
#include "../lib/model/whole_report.c"
#include "../lib/model/expect.c"
#include "../lib/method/calls.c"
#include "../lib/method/draft.c"
#include "../lib/method/prealloc.c"
#include "../lib/method/whole_filesystem.c"
#include "../lib/method/tree.c"

/* ==== reports ==== */
#include "../lib/report/cgroups.c"
#include "../lib/report/devices.c"
#include "../lib/report/causes.c"
#include "../lib/report/figures.c"
#include "../lib/report/timings.c"
#include "../lib/report/choices.c"
#include "../lib/report/remarks.c"
#include "../lib/report/report.c"
#include "../lib/report/watcher.c"
#include "../lib/format/origin.c"
#include "../lib/format/log.c"
#include "../lib/format/header_rows.c"
#include "../lib/format/header.c"
#include "../lib/format/site.c"
#include "../lib/format/configure.c"
#include "../lib/format/shown.c"
#include "../lib/format/engines.c"
#include "../lib/format/safety.c"
#include "../lib/format/advice.c"
#include "../lib/format/conf.c"
#include "../lib/format/json.c"
#include "../lib/format/tap.c"
#include "../lib/format/tables.c"
#include "../lib/format/summary.c"
#include "../lib/format/whole.c"

#ifdef WALPROBE_LIBRARY
/* ==== api ==== */
#include "../lib/api/context.c"
#include "../lib/api/methods.c"
#else
/* ==== main ==== */
#include "watchdog.c"
#include "../src/front/fail.c"
#include "../src/front/probing_options.c"
#include "../src/front/engine_names.c"
#include "../src/front/found_log.c"
#include "../src/front/find_sqlite.c"
#include "../src/front/find_log.c"
#include "../src/front/follow.c"
#include "../src/front/host.c"
#include "../src/front/output.c"
#include "../src/front/status.c"
#include "../src/front/supervise.c"
#include "../src/front/guess.c"
#include "../src/front/help.c"
#include "../src/front/arguments.c"
#include "../src/front/run_command.c"
/* NOLINTEND(bugprone-suspicious-include) */

int main(int argc, char **argv)
{
    const struct cli_command *const commands[] = {&cli_run_command, NULL};

    return cli_main(argc, argv, commands);
}
#endif
