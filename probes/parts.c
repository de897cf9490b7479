/* NOLINTBEGIN(bugprone-suspicious-include) */
/* ==== basics ==== */
#include "text.c"
#include "numbers.c"
#include "system.c"
/* ==== options ==== */
#include "names.c"
#include "options.c"
#include "settings.c"
#include "methods.c"
#include "reasons.c"
/* ==== disks ==== */
#include "mounts.c"
#include "disks.c"
#include "counters.c"
#include "caches.c"
/* ==== steps ==== */
#include "steps.c"
#include "scratch.c"
/* ==== real ==== */
#include "real.c"
#include "evidence.c"
#include "search.c"
#include "imitation.c"
#include "commits.c"
#include "space.c"
#include "direct.c"
/* ==== fast ==== */
#include "segment.c"
#include "background.c"
#include "baseline.c"
#include "samples.c"
#include "fast.c"
#include "entries.c"
#include "choices.c"
/* ==== run ==== */
#include "run.c"
/* NOLINTEND(bugprone-suspicious-include) */
