/* util/: text, quantities, errors, statistics and random numbers. It knows nothing of storage, and
 * no number in it depends on the locale. This file has the units and limits that all folders use.
 */
#ifndef WP_BASE_H
#define WP_BASE_H

#include "features.h"
#include "../../include/walprobe.h"

#define WP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define WP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WP_MAX(a, b) ((a) > (b) ? (a) : (b))

#define WP_KIB UINT64_C(1024)
#define WP_MIB (1024 * WP_KIB)
#define WP_GIB (1024 * WP_MIB)

/* Times are nanoseconds unless a name says otherwise. */
#define WP_MICROSECOND INT64_C(1000)
#define WP_MILLISECOND (1000 * WP_MICROSECOND)
#define WP_SECOND (1000 * WP_MILLISECOND)

#define WP_PATH_MAX 4096
#define WP_NAME_MAX 128
#define WP_LINE_MAX 512

#endif
