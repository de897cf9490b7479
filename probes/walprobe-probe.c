/* All of walprobe that "walprobe run" needs, as one translation unit that links with libc alone.
 * Build it with "cc walprobe-probe.c", or with -DWALPROBE_LIBRARY for the library in place of main.
 *
 * Each part comes before its callers, and begins with a line such as "==== os ====":
 *
 *   util      text, numbers and statistics
 *   os        every system call, in one table; and what each system says of its storage
 *   model     the methods, workloads, options, and the data that the next parts hand on
 *   method    the operations that hosts call, and that are timed
 *   observe   is it real? Experiments, which give evidence
 *   measure   is it fast? Races, which give samples
 *   decide    from evidence and samples to verdicts and choices: the policy
 *   format    the words for those, the header and the site file
 *   run       one run: the scratch directory, the limits, the order of the stages
 *   reports   expectations, advice, and the formats for people, for JSON and for TAP
 *   api       the library's exported functions; or else
 *   main      the command line, and the child process in which a run can hang without harm
 */

/* A build uses this file only if its module has the same number. */
#define WALPROBE_PROTOCOL 1

/* The library's prototypes are in walprobe.h, and it leaves a few of the program's helpers idle. */
#if defined(WALPROBE_LIBRARY) && defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-function"
#endif

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "parts.c"

/* ==== reports ==== */
#include "../lib/model/answers.c"
#include "../lib/model/whole_report.c"
#include "../lib/decide/expect.c"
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
#include "../src/front/fail.c"
#include "../src/front/find_log.c"
#include "../src/front/follow.c"
#include "../src/front/host.c"
#include "../src/front/output.c"
#include "../src/front/status.c"
#include "../src/front/supervise.c"
#include "../src/front/arguments.c"
#include "../src/front/run_command.c"
/* NOLINTEND(bugprone-suspicious-include) */

int main(int argc, char **argv)
{
    const struct cli_command *const commands[] = {&cli_run_command, NULL};

    return cli_main(argc, argv, commands);
}
#endif
