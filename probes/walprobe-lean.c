/* The probe that configure compiles and runs, as one translation unit that links with libc alone.
 * It has only what configure needs. Build it with "cc walprobe-probe.c".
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
 *   main      the command line, and the child process in which a run can hang without harm
 */

/* A build uses this file only if its module has the same number. */
#define WALPROBE_PROTOCOL 1

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "parts.c"

/* ==== main ==== */
#include "../src/front/fail.c"
#include "../src/front/supervise.c"
#include "lean.c"
/* NOLINTEND(bugprone-suspicious-include) */
