/* Seeded pseudo-random numbers; the state is any 64-bit value. */
#ifndef WP_RANDOM_H
#define WP_RANDOM_H

#include "base.h"

uint64_t wp_random(uint64_t *state);
/* From 0 to LIMIT - 1. */
unsigned wp_random_below(uint64_t *state, unsigned limit);
/* Bytes that no filesystem can compress or deduplicate. SIZE is a multiple of 8. */
void wp_random_fill(uint64_t *state, void *to, size_t size);
void wp_random_shuffle(uint64_t *state, int *items, unsigned count);

#endif
