/* The findings of a power cut, as text, JSON and TAP. */
#include "cut.h"

#include <inttypes.h>

enum { FAULTS = 4 };

/* What must hold, and if it does not, how it failed. */
struct point {
    const char *claim;
    char failure[WP_LINE_MAX];
};

static void list_points(const struct cut_findings *found, struct point points[FAULTS])
{
    points[0] = (struct point){"no acknowledged commit is lost", ""};
    points[1] = (struct point){"none is damaged", ""};
    points[2] = (struct point){"no segment or name is missing", ""};
    points[3] = (struct point){"there is no stale data where zeros were promised", ""};
    if (found->lost > 0)
        WP_SET(points[0].failure,
               "Lost: %" PRIu64 " acknowledged commit%s, back to %s s before the last receipt.%s",
               found->lost, wp_plural(found->lost), WP_FIXED((double)found->lost_ms / 1e3, 3),
               found->checked < found->acknowledged && found->lost == found->checked
                   ? " Older ones were not checked."
                   : "");
    if (found->damaged > 0)
        WP_SET(points[1].failure,
               "Damaged: %" PRIu64 " acknowledged commit%s, of which %" PRIu64
               " by a later write to the same block.",
               found->damaged, wp_plural(found->damaged), found->damaged_later);
    if (found->missing_names > 0)
        WP_SET(points[2].failure, "Missing: %" PRIu64 " file%s whose name was synced, such as %s.",
               found->missing_names, wp_plural(found->missing_names), found->first_missing);
    if (found->stale_bytes > 0)
        WP_SET(points[3].failure,
               "Stale: %s of other data where a new segment should read as zeros.",
               WP_SIZE(found->stale_bytes));
}

static const char *conclusion(const struct cut_findings *found, char *to)
{
    if (cut_outcome(found) == WP_FAILED)
        wp_format(to, WP_LINE_MAX, "FAILED: this storage did not keep what it had acknowledged.");
    else if (found->checked < CUT_LEAST_COMMITS)
        wp_format(to, WP_LINE_MAX,
                  "Cannot tell: the receipts cover %" PRIu64
                  " commits that can be checked, and a pass "
                  "takes %d. Cut once cut-write says so, and keep the receipts to their end.",
                  found->checked, CUT_LEAST_COMMITS);
    else if (found->control_survived)
        wp_format(to, WP_LINE_MAX,
                  "Cannot tell: a control that was never synced survived whole. So the machine was "
                  "shut down cleanly or not at all, or this mount syncs every write. Cut its power "
                  "while cut-write runs.");
    else
        wp_format(to, WP_LINE_MAX,
                  "Passed: the cut lost unsynced data, and none of the last %" PRIu64
                  " acknowledged commits.",
                  found->checked);
    return to;
}

static const char *stated(char *to, uint64_t size)
{
    return size > 0 ? wp_size(to, size) : "not stated";
}

static void put_sizes(struct wp_text *out, const struct cut_findings *found)
{
    const struct cut_device *device = &found->device;
    char sizes[3][WP_NUMBER_MAX];

    if (device->name[0] != '\0')
        wp_put_wrapped(
            out, "", "", "Sizes of %s: logical block %s, physical block %s, atomic write %s.",
            device->name, stated(sizes[0], device->sizes.logical),
            stated(sizes[1], device->sizes.physical), stated(sizes[2], device->sizes.atomic));
    else
        wp_put(out, "No device could be asked for its block sizes.\n");
    if (found->rewritten == 0)
        wp_put(out, "This log never writes a block again that holds an older commit.\n");
    else
        wp_put_wrapped(out, "", "",
                       "This log writes older commits again in blocks of %s. They are safe only if "
                       "a cut leaves "
                       "each sector either old or new.",
                       WP_SIZE(found->rewritten));
}

void cut_write_text(struct wp_text *out, const struct cut_findings *found)
{
    struct point points[FAULTS];
    char words[WP_LINE_MAX];

    list_points(found, points);
    wp_put_wrapped(out, "", "  ", "%s", conclusion(found, words));
    for (int i = 0; i < FAULTS; i++)
        wp_put_wrapped(out, "  ", "    ", "%s", points[i].failure);
    if (found->plan.run == 0)
        return;
    wp_put(out, "\n");
    wp_put_wrapped(out, "", "",
                   "Of %" PRIu64 " acknowledged commits, %" PRIu64
                   " were checked%s. They were made with %s, %s and %s writes.",
                   found->acknowledged, found->checked,
                   found->checked < found->acknowledged ? "; the test keeps only its last segments"
                                                        : "",
                   wp_method(WALPROBE_CHOICE_SYNC, found->plan.sync)->name,
                   wp_method(WALPROBE_CHOICE_PREALLOC, found->plan.prealloc)->name,
                   wp_method(WALPROBE_CHOICE_WRITE, found->plan.write)->name);
    if (found->torn_last_write)
        wp_put(out, "The last write was torn. It was never acknowledged, so that is no fault.\n");
    put_sizes(out, found);
    if (cut_outcome(found) == WP_FINE)
        wp_put_wrapped(
            out, "", "",
            "One cut is one sample, so repeat it. A reset, or a killed virtual machine, leaves the "
            "drive its power: only pulling the plug tests the drive's own cache.");
}

static void put_count(struct wp_text *out, const char *key, uint64_t count)
{
    wp_put(out, ",\n  \"%s\": %" PRIu64, key, count);
}

void cut_write_json(struct wp_text *out, const struct cut_findings *found)
{
    static const char *const outcomes[] = {
        [WP_FINE] = "passed", [WP_CANNOT_TELL] = "cannot_tell", [WP_FAILED] = "failed"};
    char words[WP_LINE_MAX];

    wp_put(out, "{\n  \"format\": %d", CUT_FORMAT);
    wp_put_json_member(out, ",\n  ", "outcome", outcomes[cut_outcome(found)]);
    wp_put_json_member(out, ",\n  ", "conclusion", conclusion(found, words));
    if (found->plan.run != 0) {
        wp_put_json_member(out, ",\n  ", "sync_method",
                           wp_method(WALPROBE_CHOICE_SYNC, found->plan.sync)->name);
        wp_put_json_member(out, ",\n  ", "prealloc_method",
                           wp_method(WALPROBE_CHOICE_PREALLOC, found->plan.prealloc)->name);
        wp_put_json_member(out, ",\n  ", "write_method",
                           wp_method(WALPROBE_CHOICE_WRITE, found->plan.write)->name);
    }
    put_count(out, "acknowledged", found->acknowledged);
    put_count(out, "checked", found->checked);
    put_count(out, "lost", found->lost);
    put_count(out, "lost_ms", found->lost_ms);
    put_count(out, "damaged", found->damaged);
    put_count(out, "damaged_by_later_write", found->damaged_later);
    put_count(out, "missing_names", found->missing_names);
    put_count(out, "stale_bytes", found->stale_bytes);
    wp_put(out, ",\n  \"torn_last_write\": %s,\n  \"control_survived\": %s",
           found->torn_last_write ? "true" : "false", found->control_survived ? "true" : "false");
    put_count(out, "rewritten_bytes", found->rewritten);
    wp_put_json_member(out, ",\n  ", "device", found->device.name);
    put_count(out, "logical_block_bytes", found->device.sizes.logical);
    put_count(out, "physical_block_bytes", found->device.sizes.physical);
    put_count(out, "atomic_write_bytes", found->device.sizes.atomic);
    wp_put(out, "\n}\n");
}

void cut_write_tap(struct wp_text *out, const struct cut_findings *found)
{
    enum wp_outcome unless_failed = cut_outcome(found) == WP_CANNOT_TELL ? WP_CANNOT_TELL : WP_FINE;
    struct point points[FAULTS];
    char words[WP_LINE_MAX];

    list_points(found, points);
    wp_put(out, "TAP version 13\n1..%d\n", FAULTS);
    WP_PUT_COMMENT(out, "%s", conclusion(found, words));
    for (unsigned i = 0; i < FAULTS; i++) {
        wp_put_test_point(out, i + 1, points[i].failure[0] != '\0' ? WP_FAILED : unless_failed,
                          points[i].claim);
        WP_PUT_COMMENT(out, "%s", points[i].failure);
    }
}
