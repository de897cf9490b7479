/* What the conditions of the two runs let a comparison see, and what it never tries. */
#include "figures.h"
#include "../latency/conditions.h"

static void compare_direct_path(struct wp_comparison *comparison, const struct wp_report *old,
                                const struct wp_report *new)
{
    enum wp_direct_path before = old->latency.conditions.direct_path;
    enum wp_direct_path after = new->latency.conditions.direct_path;
    struct wp_finding *finding;

    if (before == WP_DIRECT_PATH_UNKNOWN || after == WP_DIRECT_PATH_UNKNOWN) {
        if (wp_writes_directly(old) || wp_writes_directly(new))
            wp_remark(&comparison->unseen,
                      "whether direct writes go through the page cache, which the %s side did not "
                      "find out",
                      before == WP_DIRECT_PATH_UNKNOWN ? "old" : "new");
        return;
    }
    finding = wp_add_finding(comparison, WP_VERDICT, "direct writes");
    finding->changed = before != after;
    WP_SET(finding->before, "%s", wp_direct_path_words[before]);
    WP_SET(finding->after, "%s", wp_direct_path_words[after]);
    if (finding->changed && after == WP_DIRECT_PATH_CACHED) {
        finding->outcome = WP_FAILED;
        WP_SET(finding->remark, "their data is now copied through the page cache");
    }
}

static void note_small_files(struct wp_comparison *comparison, const struct wp_report *old,
                             const struct wp_report *new)
{
    uint64_t asked = new->settings.segment_size;
    uint64_t used = WP_MIN(old->latency.conditions.file_bytes, new->latency.conditions.file_bytes);

    /* A segment is cut to a whole number of blocks. */
    if (used > asked / 2)
        return;
    if (used == 0)
        wp_remark(&comparison->unseen, "files as large as the segment of %s", WP_SIZE(asked));
    else
        wp_remark(&comparison->unseen,
                  "files larger than %s, though a segment has %s; --duration uses its full size "
                  "if there is room",
                  WP_SIZE(used), WP_SIZE(asked));
}

static bool is_emulated(const struct wp_batch *batch)
{
    return batch->reports->latency.conditions.processors == WP_PROCESSORS_EMULATED;
}

bool wp_times_are_comparable(const struct wp_batch *old, const struct wp_batch *new)
{
    if (old->reports->latency.conditions.processors == WP_PROCESSORS_UNKNOWN ||
        new->reports->latency.conditions.processors == WP_PROCESSORS_UNKNOWN)
        return true;
    return is_emulated(old) == is_emulated(new);
}

void wp_compare_conditions(struct wp_comparison *comparison, const struct wp_batch *old,
                           const struct wp_batch *new)
{
    compare_direct_path(comparison, old->reports, new->reports);
    if (!comparison->wants_timing)
        return;
    if (!wp_times_are_comparable(old, new))
        wp_add_timing_gap(comparison,
                          "only the %s side ran in an emulator; run both in the same way",
                          is_emulated(old) ? "old" : "new");
    else if (comparison->noisy)
        wp_remark(&comparison->unseen,
                  "delays shorter than a commit, stalls, and the speed of other methods than the "
                  "chosen ones, since the processors were %s",
                  is_emulated(new) ? "emulated" : "contended");
    note_small_files(comparison, old->reports, new->reports);
    wp_remark(&comparison->unseen, "commits by msync, io_uring or io_submit, which are not timed");
}
