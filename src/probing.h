/* What the command takes from the library to make and time commits of its own. */
#ifndef WP_PROBING_H
#define WP_PROBING_H

#include "reports.h"
#include "../lib/method/method.h"
#include "../lib/report/record.h"
#include "../lib/util/random.h"

#endif
