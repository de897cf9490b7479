/* Reading numbers with units, in any locale. Each returns false for anything else or too large. */
#ifndef WP_QUANTITY_H
#define WP_QUANTITY_H

#include "base.h"

struct wp_unit {
    const char *suffix; /* in lower case; NULL ends a list */
    uint64_t scale;
};

/* Refuses a fraction that does not come to a whole number of the smallest unit. */
bool wp_parse_quantity(const char *text, const struct wp_unit *unit, uint64_t *result);
bool wp_parse_count(const char *text, uint64_t *count);
/* 8192, 8k, 8kB, 1.5MiB. Every unit is a power of 1024, as in PostgreSQL. */
bool wp_parse_size(const char *text, uint64_t *bytes);
/* 10, 0.5, 500ms, 2min. */
bool wp_parse_time(const char *text, uint64_t *nanoseconds);

#endif
