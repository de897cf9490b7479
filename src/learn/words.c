/* From the totals of a log to the options that describe it. */
#include "learn.h"

enum { MAX_CLASSES = LEARN_WRITE_CLASSES * LEARN_SIZE_CLASSES, SECTOR = 512, PAGE = 4096 };
#define MAX_WRITES 4096
#define MAX_WEIGHT 1000000
#define MAX_BYTES (64 * WP_MIB)

struct mix {
    unsigned count;
    struct learn_class kinds[MAX_CLASSES];
};

static unsigned commonest(const uint64_t *counts, unsigned first, unsigned end)
{
    unsigned best = first;

    for (unsigned i = first; i < end; i++)
        if (counts[i] > counts[best])
            best = i;
    return best;
}

/* The largest power of two on which nine commits in ten start and end. */
static uint64_t alignment_of(const struct learn_log *log)
{
    unsigned bit = LEARN_ALIGNMENTS - 1;
    uint64_t aligned = log->alignments[bit];
    uint64_t alignment;

    while (bit > 0 && 10 * aligned < 9 * log->in_sequence)
        aligned += log->alignments[--bit];
    alignment = UINT64_C(1) << bit;
    if (log->repeating > 0)
        return alignment;
    /* Nothing is written twice, so the records may just happen to have a round size. */
    return alignment < SECTOR ? 1 : WP_MIN(alignment, PAGE);
}

static void absorb(struct learn_class *into, const struct learn_class *other)
{
    into->count += other->count;
    into->bytes += other->bytes;
    into->writes += other->writes;
}

/* A trace shows padded commits in whole blocks only. If one in twenty moves the end of the log by a
 * block, and the others not at all, then each adds a twentieth of a block. */
static void share_out_blocks(struct learn_class *sizes, uint64_t alignment)
{
    struct learn_class *one_block = &sizes[learn_size_class(alignment)];

    if (alignment == 1 || sizes[0].count == 0)
        return;
    /* If no block filled up, all these commits together added less than one. */
    sizes[0].bytes = one_block->count > 0 ? 0 : (double)alignment / 2;
    absorb(&sizes[0], one_block);
    *one_block = (struct learn_class){0};
}

static void gather(struct mix *mix, const struct learn_log *log, uint64_t alignment)
{
    mix->count = 0;
    for (size_t i = 0; i < LEARN_WRITE_CLASSES; i++) {
        struct learn_class sizes[LEARN_SIZE_CLASSES];

        memcpy(sizes, log->classes[i], sizeof sizes);
        share_out_blocks(sizes, alignment);
        for (size_t j = 0; j < LEARN_SIZE_CLASSES; j++)
            if (sizes[j].count > 0)
                mix->kinds[mix->count++] = sizes[j];
    }
}

static struct learn_class total_of(const struct mix *mix)
{
    struct learn_class total = {0};

    for (unsigned i = 0; i < mix->count; i++)
        absorb(&total, &mix->kinds[i]);
    return total;
}

/* Leaves out what happened once, as at start-up, and what is both rare and small. */
static void drop_strays(struct mix *mix)
{
    struct learn_class total = total_of(mix);
    unsigned kept = 0;

    for (unsigned i = 0; i < mix->count; i++) {
        struct learn_class kind = mix->kinds[i];

        if (kind.count > 1 && (100 * kind.count >= total.count || 20 * kind.bytes >= total.bytes))
            mix->kinds[kept++] = kind;
    }
    /* If every commit is unlike the others, none is a stray. */
    if (kept > 0)
        mix->count = kept;
}

static double ratio(double a, double b)
{
    return a > b ? a / b : b / a;
}

/* 1 for kinds that are alike, and more as their sizes and numbers of writes differ. */
static double distance(const struct learn_class *a, const struct learn_class *b)
{
    return ratio(a->bytes / a->count, b->bytes / b->count) *
           ratio(a->writes / a->count, b->writes / b->count);
}

/* Merges the two closest kinds if there are too many, or they hardly differ. The means stay. */
static bool merge_closest(struct mix *mix)
{
    struct learn_class *end = mix->kinds + mix->count;
    struct learn_class *first = mix->kinds;
    struct learn_class *second = first + 1;

    if (mix->count < 2)
        return false;
    for (struct learn_class *a = mix->kinds; a < end; a++)
        for (struct learn_class *b = a + 1; b < end; b++)
            if (distance(a, b) < distance(first, second)) {
                first = a;
                second = b;
            }
    if (mix->count <= WP_MAX_COMMIT_KINDS && distance(first, second) > 1.25)
        return false;
    absorb(first, second);
    *second = mix->kinds[--mix->count];
    return true;
}

static int by_size(const void *left, const void *right)
{
    const struct learn_class *a = left;
    const struct learn_class *b = right;
    double difference = a->bytes / a->count - b->bytes / b->count;

    if (!(difference < 0 || difference > 0))
        difference = a->writes / a->count - b->writes / b->count;
    return (difference > 0) - (difference < 0);
}

static uint64_t rounded(double value, uint64_t most)
{
    return value < 1 ? 1
           : value >= (double)most
               ? most
               : (uint64_t)(value + 0.5); /* NOLINT(bugprone-incorrect-roundings) */
}

static void put_size(struct wp_text *out, uint64_t bytes)
{
    uint64_t unit = bytes % WP_MIB == 0 ? WP_MIB : bytes % WP_KIB == 0 ? WP_KIB : 1;

    wp_put(out, "%llu%s", (unsigned long long)(bytes / unit),
           unit == WP_MIB   ? "M"
           : unit == WP_KIB ? "k"
                            : "");
}

/* Weights are percentages, or finer if the rarest kind needs it. */
static void put_commits(struct wp_text *out, const struct mix *mix)
{
    double total = total_of(mix).count;
    uint64_t scale = 100;

    for (unsigned i = 0; i < mix->count; i++)
        while (scale < MAX_WEIGHT && mix->kinds[i].count * (double)scale < 2 * total)
            scale *= 10;
    for (unsigned i = 0; i < mix->count; i++) {
        const struct learn_class *kind = &mix->kinds[i];
        uint64_t bytes = rounded(kind->bytes / kind->count, MAX_BYTES);
        uint64_t writes = rounded(kind->writes / kind->count, WP_MIN(bytes, MAX_WRITES));

        wp_put(out, "%s", i == 0 ? "--commits=" : ",");
        put_size(out, bytes);
        if (writes > 1)
            wp_put(out, "x%u", (unsigned)writes);
        if (mix->count > 1)
            wp_put(out, ":%u", (unsigned)rounded(kind->count * (double)scale / total, MAX_WEIGHT));
    }
}

/* In whole blocks, as --segment-size wants it; 0 if the trace does not show it. */
static uint64_t segment_size_of(const struct learn_log *log)
{
    uint64_t size = log->segment;

    /* A log that does not grow moves on to its next file when the last is full. */
    if (size == 0 && log->files > 1 && log->spaces[LEARN_GROWN] == 0)
        size = log->furthest;
    size = WP_MIN(size, WP_GIB) + WP_USUAL_BLOCK - 1;
    return size - size % WP_USUAL_BLOCK;
}

static void put_cycle(struct wp_text *out, const struct learn_cycle *cycle)
{
    wp_put(out, " --second-file=");
    put_size(out, rounded((double)cycle->other_bytes, WP_MOST_SECOND_BYTES));
    if (cycle->other_syncs > 1)
        wp_put(out, "x%u", cycle->other_syncs);
    wp_put(out, " --one-writer");
}

void learn_put_words(struct wp_text *out, const struct learn_logs *logs)
{
    const struct learn_log *log = learn_busiest_log(logs, NULL);
    static const char *const syncs[LEARN_SYNCS] = {"fdatasync", "fsync", "open_datasync",
                                                   "open_sync"};
    static const char *const spaces[LEARN_SPACES] = {NULL, "none", "write_zeros", "posix_fallocate",
                                                     "sparse"};
    unsigned space = commonest(log->spaces, LEARN_GROWN, LEARN_SPACES);
    uint64_t alignment = alignment_of(log);
    struct mix mix;

    gather(&mix, log, alignment);
    drop_strays(&mix);
    while (merge_closest(&mix))
        continue;
    qsort(mix.kinds, mix.count, sizeof mix.kinds[0], by_size);
    put_commits(out, &mix);
    wp_put(out, " --align=");
    put_size(out, alignment);
    if (log->recycled)
        wp_put(out, " --recycled");
    if (2 * log->direct > log->open_seen && alignment >= SECTOR)
        wp_put(out, " --direct");
    wp_put(out, " --default-sync-method=%s", syncs[commonest(log->syncs, 0, LEARN_SYNCS)]);
    if (log->spaces[space] > 0)
        wp_put(out, " --default-prealloc-method=%s", spaces[space]);
    if (segment_size_of(log) >= alignment) {
        wp_put(out, " --segment-size=");
        put_size(out, segment_size_of(log));
    }
    if (logs->cycle.log != NULL)
        put_cycle(out, &logs->cycle);
    wp_put(out, "\n");
}
