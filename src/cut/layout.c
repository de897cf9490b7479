/* Where each commit lies, and what it holds. This is part of the stored format, so it has its own
 * arithmetic, which never changes. */
#include "cut.h"

#include <inttypes.h>

static uint64_t scramble(uint64_t value)
{
    for (int round = 0; round < 2; round++)
        value = (value ^ value >> 29) * UINT64_C(0x9e3779b97f4a7c15);
    return value ^ value >> 32;
}

static uint64_t draw(const struct cut_plan *plan, uint64_t segment, uint64_t index)
{
    return scramble(scramble(plan->run + segment) + index);
}

uint64_t cut_checksum(const char *text, size_t length)
{
    uint64_t sum = length;

    for (size_t i = 0; i < length; i++)
        sum = scramble(sum + (unsigned char)text[i]);
    return sum;
}

bool cut_next_commit(const struct cut_plan *plan, uint64_t segment, struct cut_commit *commit)
{
    const struct wp_commit *kind = plan->commits;
    uint64_t weights = 0;
    uint64_t pick;
    uint64_t bytes;

    for (; kind->weight > 0; kind++)
        weights += (uint64_t)kind->weight;
    pick = draw(plan, segment, ~(uint64_t)commit->number) % WP_MAX(weights, 1);
    for (kind = plan->commits; kind[1].weight > 0 && pick >= (uint64_t)kind->weight; kind++)
        pick -= (uint64_t)kind->weight;
    bytes = WP_MIN(kind->bytes, plan->segment_size);
    if (commit->number == CUT_MOST_COMMITS || commit->to + bytes > plan->segment_size)
        return false;
    *commit = (struct cut_commit){commit->number + 1, kind->writes, commit->to, commit->to + bytes};
    return true;
}

unsigned char cut_byte(const struct cut_plan *plan, uint64_t segment, uint64_t at)
{
    return (unsigned char)(1 + (draw(plan, segment, at / 8) >> at % 8 * 8 & 0xff) % 255);
}

bool cut_is_recycled(const struct cut_plan *plan, uint64_t segment)
{
    if (segment <= plan->live_segments)
        return false;
    return plan->recycling == CUT_ALWAYS ||
           (plan->recycling == CUT_EVERY_OTHER && segment % 2 == 1);
}

const char *cut_segment_name(char *to, uint64_t segment)
{
    wp_format(to, WP_NAME_MAX, "%012" PRIu64 ".log", segment);
    return to;
}

uint64_t cut_segment_number(const char *name)
{
    uint64_t segment = strtoull(name, NULL, 10);
    char ours[WP_NAME_MAX];

    return strcmp(cut_segment_name(ours, segment), name) == 0 ? segment : 0;
}
