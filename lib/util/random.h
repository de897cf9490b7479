/* Random bytes and orders, from the core's generator. */
#ifndef WP_RANDOM_H
#define WP_RANDOM_H

#include "base.h"

/* Bytes that no filesystem can compress or deduplicate. SIZE is a multiple of 8. */
void wp_random_fill(uint64_t *state, void *to, size_t size);
void wp_random_shuffle(uint64_t *state, int *items, unsigned count);

#endif
