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

static const struct wp_commit *draw_kind(const struct cut_plan *plan, uint64_t segment,
                                         unsigned number)
{
    const struct wp_commit *kind = plan->commits;
    uint64_t weights = 0;
    uint64_t pick;

    for (; kind->weight > 0; kind++)
        weights += (uint64_t)kind->weight;
    pick = draw(plan, segment, ~(uint64_t)number) % WP_MAX(weights, 1);
    for (kind = plan->commits; kind[1].weight > 0 && pick >= (uint64_t)kind->weight; kind++)
        pick -= (uint64_t)kind->weight;
    return kind;
}

/* A sequence's segment has each kind of commit once, in order. */
bool cut_next_commit(const struct cut_plan *plan, uint64_t segment, struct cut_commit *commit)
{
    const struct wp_commit *kind = cut_is_sequence(plan) ? &plan->commits[commit->number]
                                                         : draw_kind(plan, segment, commit->number);
    uint64_t bytes = WP_MIN(kind->bytes, plan->segment_size);

    if (kind->weight <= 0 || commit->number == CUT_MOST_COMMITS ||
        commit->to + bytes > plan->segment_size)
        return false;
    *commit = (struct cut_commit){commit->number + 1, kind->writes, commit->to, commit->to + bytes};
    return true;
}

uint64_t cut_write_start(const struct cut_commit *commit, unsigned index)
{
    return commit->from + (commit->to - commit->from) * index / commit->writes;
}

void cut_fill(const struct cut_plan *plan, uint64_t segment, void *bytes, uint64_t from,
              uint64_t to)
{
    unsigned char *place = bytes;
    uint64_t word = 0;

    for (uint64_t at = from; at < to; at++) {
        if (at == from || at % 8 == 0)
            word = draw(plan, segment, at / 8);
        place[at] = (unsigned char)(1 + (word >> at % 8 * 8 & 0xff) % 255);
    }
}

uint64_t cut_reserved_bytes(const struct cut_plan *plan, const struct cut_commit *commit)
{
    switch (plan->space) {
    case CUT_ZEROS:
    case CUT_END:
    case CUT_HOLE:
        return 0;
    case CUT_AHEAD:
        return WP_MIN(commit->to + commit->number * UINT64_C(8192), plan->segment_size);
    default:
        return plan->segment_size;
    }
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
