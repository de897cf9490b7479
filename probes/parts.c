/* NOLINTBEGIN(bugprone-suspicious-include): the parts that the lean and the whole file share. */
/* ==== util ==== */
#include "../lib/util/text.c"
#include "../lib/util/errors.c"
#include "../lib/util/escape.c"
#include "../lib/util/quantity.c"
#include "../lib/util/random.c"
#include "../lib/util/stats.c"

/* ==== os ==== */
#include "../lib/os/io.c"
#include "../lib/os/any_storage.c"
#ifdef __linux__
#include "../lib/os/linux/tables.c"
#include "../lib/os/linux/mounts.c"
#include "../lib/os/linux/lossy_features.c"
#include "../lib/os/linux/counters.c"
#include "../lib/os/linux/devices.c"
#include "../lib/os/linux/limits.c"
#include "../lib/os/linux/calls.c"
#endif
#include "../lib/os/bsd/calls.c"
#include "../lib/os/posix.c"
#include "../lib/os/interceptor.c"

/* ==== model ==== */
#include "../lib/model/methods.c"
#include "../lib/model/workloads.c"
#include "../lib/model/logs.c"
#include "../lib/model/names.c"
#include "../lib/model/samples.c"
#include "../lib/model/report.c"
#include "../lib/model/settings.c"
#include "../lib/model/options.c"
#include "../lib/model/complete.c"

/* ==== method ==== */
#include "../lib/method/sync.c"
#include "../lib/method/draft.c"
#include "../lib/method/prealloc.c"
#include "../lib/method/tree.c"

/* ==== observe ==== */
#include "../lib/observe/workspace.c"
#include "../lib/observe/how_fine_is_the_clock.c"
#include "../lib/observe/is_direct_honoured.c"
#include "../lib/observe/which_filesystem.c"
#include "../lib/observe/what_did_the_disks_do.c"
#include "../lib/observe/whose_work_is_it.c"
#include "../lib/observe/what_does_directory_sync_do.c"
#include "../lib/observe/what_does_prealloc_do.c"
#include "../lib/observe/what_does_sync_do.c"
#include "../lib/observe/which_disks_move.c"

/* ==== measure ==== */
#include "../lib/measure/stopwatch.c"
#include "../lib/measure/background.c"
#include "../lib/measure/segment.c"
#include "../lib/measure/plan.c"
#include "../lib/measure/rounds.c"
#include "../lib/measure/commits.c"
#include "../lib/measure/trees.c"

/* ==== decide ==== */
#include "../lib/decide/attempt.c"
#include "../lib/decide/whose_work.c"
#include "../lib/decide/flush.c"
#include "../lib/decide/sync_verdict.c"
#include "../lib/decide/space_verdict.c"
#include "../lib/decide/system.c"
#include "../lib/decide/ratios.c"
#include "../lib/decide/stalls.c"
#include "../lib/decide/race.c"
#include "../lib/decide/entries.c"
#include "../lib/decide/combinations.c"
#include "../lib/decide/choices.c"
#include "../lib/decide/remarks.c"
#include "../lib/decide/decide.c"

/* ==== format ==== */
#include "../lib/format/words.c"
#include "../lib/format/evidence.c"
#include "../lib/format/explain.c"
#include "../lib/format/origin.c"
#include "../lib/format/log.c"
#include "../lib/format/header_rows.c"
#include "../lib/format/configure.c"
#include "../lib/format/header.c"
#include "../lib/format/site.c"

/* ==== run ==== */
#include "../lib/run/place.c"
#include "../lib/run/scratch.c"
#include "../lib/run/run.c"
/* NOLINTEND(bugprone-suspicious-include) */
