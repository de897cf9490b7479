#include "random.h"

void wp_random_fill(uint64_t *state, void *to, size_t size)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word = wp_random(state);

        memcpy((char *)to + at, &word, sizeof word);
    }
}

void wp_random_shuffle(uint64_t *state, int *items, unsigned count)
{
    for (; count > 1; count--) {
        unsigned other = wp_random_below(state, count);
        int last = items[count - 1];

        items[count - 1] = items[other];
        items[other] = last;
    }
}
