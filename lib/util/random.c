#include "random.h"

/* Steele, Lea and Flood's SplitMix64. */
uint64_t wp_random(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);

    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

unsigned wp_random_below(uint64_t *state, unsigned limit)
{
    return (unsigned)(wp_random(state) % limit);
}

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
