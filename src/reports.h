/* What the command takes from the library to read, judge and write reports. None of it makes a
 * system call. */
#ifndef WP_REPORTS_H
#define WP_REPORTS_H

#include "../lib/model/expect.h"
#include "../lib/format/engines.h"
#include "../lib/util/quantity.h"
#include "../lib/util/random.h"
#include "../lib/util/stats.h"

#endif
