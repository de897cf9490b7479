/* Reading numbers with units, in any locale. Each is false for anything else, or too large. */
#ifndef WP_QUANTITY_H
#define WP_QUANTITY_H

#include "base.h"

#define wp_parse_count(text, count) wp_parse(text, WP_NUMBER, count)
#define wp_parse_size(text, bytes) wp_parse(text, WP_BYTES, bytes)
#define wp_parse_time(text, nanoseconds) wp_parse(text, WP_TIME, nanoseconds)

#endif
