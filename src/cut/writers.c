/* The findings of a power cut, as text, JSON and TAP. */
#include "cut.h"

#include <inttypes.h>

enum { FAULTS = 5, JSON_FORMAT = 1 };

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
    points[4] = (struct point){"no segment has lost its size or its reserved space", ""};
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
    if (found->shrunk > 0)
        WP_SET(points[4].failure, "Shrunk: %" PRIu64 " segment%s whose size or space was synced.",
               found->shrunk, wp_plural(found->shrunk));
}

/* "all 425 acknowledged commits", or "the last 425 acknowledged commits". */
static const char *checked_commits(const struct cut_findings *found, char *to)
{
    wp_format(to, WP_NAME_MAX, "%s %" PRIu64 " acknowledged commit%s",
              found->checked < found->acknowledged ? "the last" : "all", found->checked,
              wp_plural(found->checked));
    return to;
}

static void say_failure(const struct cut_findings *found, char *to)
{
    uint64_t survived = found->checked - found->lost - found->damaged;
    char commits[WP_NAME_MAX];

    if (survived == found->checked)
        wp_format(to, WP_LINE_MAX,
                  "FAILED: %s survived, but the log's files are not as they were synced.",
                  checked_commits(found, commits));
    else
        wp_format(to, WP_LINE_MAX,
                  "FAILED: %" PRIu64 " of %s%" PRIu64 " acknowledged commits survived.", survived,
                  found->checked < found->acknowledged ? "the last " : "", found->checked);
}

static const char *conclusion(const struct cut_findings *found, char *to)
{
    char commits[WP_NAME_MAX];

    if (cut_found_fault(found)) {
        say_failure(found, to);
        return to;
    }
    switch (cut_doubt(found)) {
    case CUT_NO_DOUBT:
        wp_format(to, WP_LINE_MAX, "Passed: %s survived.", checked_commits(found, commits));
        break;
    case CUT_WRITER_ENDED:
        wp_format(to, WP_LINE_MAX,
                  "Cannot tell: cut-write ended before the cut, which gave the drive time to empty "
                  "its cache. Cut the power while cut-write runs.");
        break;
    case CUT_NOT_CUT:
        wp_format(to, WP_LINE_MAX,
                  "Cannot tell: even data that no commit had synced survived. So cut-write ended "
                  "before the cut, or the machine was shut down cleanly or not at all, or this "
                  "mount syncs every write. Cut the power while cut-write runs.");
        break;
    case CUT_TAIL_LOST:
        wp_format(to, WP_LINE_MAX,
                  "Cannot tell: the receipts stop %" PRIu64
                  " commits, or about %s s, before the log does, so the commits most at risk could "
                  "not be checked. Keep the receipts on another machine nearby, to their end.",
                  found->unreceipted, WP_FIXED((double)found->unreceipted_ms / 1e3, 2));
        break;
    case CUT_TOO_FEW:
        wp_format(to, WP_LINE_MAX,
                  "Cannot tell: the receipts cover %" PRIu64
                  " commits that can be checked, and a pass takes %d. Cut once cut-write says so, "
                  "and keep the receipts to their end.",
                  found->checked, CUT_LEAST_COMMITS);
        break;
    }
    return to;
}

static const char *next_step(const struct cut_findings *found)
{
    if (found->lost + found->missing_names + found->shrunk > 0 ||
        found->damaged > found->damaged_later)
        return "Keep no log here yet. Run walprobe on this directory with the same options: if a "
               "sync is fake, it gives the cure. If not, suspect a drive, controller or hypervisor "
               "that ignores flushes. Turn its write cache off, and cut again.";
    if (found->damaged > 0)
        return "This disk can ruin a block that is being written as the power goes. Use one with "
               "power-loss protection, or a log that starts each commit in a new block, and cut "
               "again.";
    return "The filesystem showed old data in a new file, as ext4 can with data=writeback. Change "
           "that, or use --prealloc-method=write_zeros, and cut again.";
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
            device->name, stated(sizes[0], device->logical_block),
            stated(sizes[1], device->physical_block), stated(sizes[2], device->atomic_write));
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

static const char *describe_methods(const struct cut_plan *plan, char *to)
{
    char name[WP_NAME_MAX];

    if (cut_is_sequence(plan))
        wp_format(to, WP_LINE_MAX, "the sequence %s", cut_sequence_name(name, plan));
    else
        wp_format(to, WP_LINE_MAX, "%s, %s and %s writes",
                  walprobe_method_name(WALPROBE_CHOICE_SYNC, plan->sync),
                  walprobe_method_name(WALPROBE_CHOICE_PREALLOC, plan->prealloc),
                  walprobe_method_name(WALPROBE_CHOICE_WRITE, plan->write));
    return to;
}

void cut_write_text(struct wp_text *out, const struct cut_findings *found)
{
    struct point points[FAULTS];
    char words[WP_LINE_MAX];

    list_points(found, points);
    wp_put_wrapped(out, "", "  ", "%s", conclusion(found, words));
    for (int i = 0; i < FAULTS; i++)
        wp_put_wrapped(out, "  ", "    ", "%s", points[i].failure);
    if (cut_found_fault(found))
        wp_put_wrapped(out, "Next: ", "      ", "%s", next_step(found));
    if (found->plan.run == 0)
        return;
    wp_put(out, "\n");
    wp_put_wrapped(
        out, "", "",
        "Of %" PRIu64 " acknowledged commits, %" PRIu64 " were checked%s. They were made with %s.",
        found->acknowledged, found->checked,
        found->checked < found->acknowledged ? "; the test keeps only its last segments" : "",
        describe_methods(&found->plan, words));
    if (cut_outcome(found) == WP_FINE && found->unreceipted > 1)
        wp_put(out,
               "%" PRIu64 " later commits reached the disk, but their receipts did not arrive.\n",
               found->unreceipted);
    if (found->torn_last_write)
        wp_put(out, "The last write was torn. It was never acknowledged, so that is no fault.\n");
    put_sizes(out, found);
    if (cut_outcome(found) == WP_FINE)
        wp_put_wrapped(out, "", "",
                       "One cut is one sample, so repeat it. A reset, or a killed virtual machine, "
                       "leaves the drive its power: only pulling the plug shows a missing flush.");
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

    wp_put(out, "{\n  \"format\": %d", JSON_FORMAT);
    wp_put_json_member(out, ",\n  ", "outcome", outcomes[cut_outcome(found)]);
    wp_put_json_member(out, ",\n  ", "conclusion", conclusion(found, words));
    if (cut_found_fault(found))
        wp_put_json_member(out, ",\n  ", "next_step", next_step(found));
    if (cut_is_sequence(&found->plan)) {
        wp_put_json_member(out, ",\n  ", "sequence", cut_sequence_name(words, &found->plan));
    } else if (found->plan.run != 0) {
        wp_put_json_member(out, ",\n  ", "sync_method",
                           walprobe_method_name(WALPROBE_CHOICE_SYNC, found->plan.sync));
        wp_put_json_member(out, ",\n  ", "prealloc_method",
                           walprobe_method_name(WALPROBE_CHOICE_PREALLOC, found->plan.prealloc));
        wp_put_json_member(out, ",\n  ", "write_method",
                           walprobe_method_name(WALPROBE_CHOICE_WRITE, found->plan.write));
    }
    put_count(out, "acknowledged", found->acknowledged);
    put_count(out, "checked", found->checked);
    put_count(out, "unreceipted", found->unreceipted);
    put_count(out, "lost", found->lost);
    put_count(out, "lost_ms", found->lost_ms);
    put_count(out, "damaged", found->damaged);
    put_count(out, "damaged_by_later_write", found->damaged_later);
    put_count(out, "missing_names", found->missing_names);
    put_count(out, "shrunk_segments", found->shrunk);
    put_count(out, "stale_bytes", found->stale_bytes);
    wp_put(out, ",\n  \"torn_last_write\": %s,\n  \"control_survived\": %s",
           found->torn_last_write ? "true" : "false", found->control_survived ? "true" : "false");
    wp_put(out, ",\n  \"writer_ended\": %s", found->writer_ended ? "true" : "false");
    put_count(out, "rewritten_bytes", found->rewritten);
    wp_put_json_member(out, ",\n  ", "device", found->device.name);
    put_count(out, "logical_block_bytes", found->device.logical_block);
    put_count(out, "physical_block_bytes", found->device.physical_block);
    put_count(out, "atomic_write_bytes", found->device.atomic_write);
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
    if (cut_found_fault(found))
        WP_PUT_COMMENT(out, "%s", next_step(found));
    for (unsigned i = 0; i < FAULTS; i++) {
        wp_put_test_point(out, i + 1, points[i].failure[0] != '\0' ? WP_FAILED : unless_failed,
                          points[i].claim);
        WP_PUT_COMMENT(out, "%s", points[i].failure);
    }
}
