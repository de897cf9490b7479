/* util/: text, statistics and random bytes, on top of the core's basics. It knows nothing of
 * storage, and no number in it depends on the locale. */
#ifndef WP_UTIL_BASE_H
#define WP_UTIL_BASE_H

#include "../../probes/base.h"
#include "../../include/walprobe.h"

#endif
