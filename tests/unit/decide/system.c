/* The report's account of the place. */
#include "rows.h"

static void business(char *to)
{
    wp_format(to, OUTCOME_MAX, "%s", report.system.busy ? "busy" : "quiet");
}

static void disturb_races(unsigned disturbed, unsigned idle_periods)
{
    evidence->race_disturbed = disturbed;
    evidence->race_idle_periods = idle_periods;
}

static void lowest_layer(char *to)
{
    wp_format(to, OUTCOME_MAX, "<%s>", report.system.lowest_layer);
}

static void end_of_the_way(char *to)
{
    wp_format(to, OUTCOME_MAX, "<%s>", report.system.ends_at);
}

static void for_all(void (*change)(int method))
{
    for (int method = WP_FDATASYNC; method <= WP_OPEN_SYNC; method++)
        change(method);
}

static void leave_unchecked(int method)
{
    evidence->sync[method].attempt.finished = false;
}

static void drop_flush(int method)
{
    evidence->sync[method].round[0].commit.flushed = NO_DISK;
}

/* "sda is write back: dm-0! >sda 24/24", with ">" for depth and "!" for a fault. */
static void stack(char *to)
{
    wp_format(to, OUTCOME_MAX, "%s is %s:", report.system.device, report.system.write_cache);
    for (unsigned i = 0; i < report.device_count; i++) {
        const struct wp_device_line *line = &report.devices[i];

        wp_append(to, OUTCOME_MAX, " %.*s%s%s", (int)line->depth, ">>>", line->name,
                  line->at_fault ? "!" : "");
        if (line->counts_flushes)
            wp_append(to, OUTCOME_MAX, " %u/%u", line->flushes, line->writes);
    }
}

/* clang-format off */
void test_system(void **state)
{
    (void)state;
    table(NULL, business);
    ROW("one write in an idle period", idles(1, FIRST, NO_DISK), "quiet");
    ROW("two", idles(2, FIRST, NO_DISK), "busy");
    ROW("two flushes", idles(2, NO_DISK, FIRST), "busy");
    ROW("an eighth of the races' idle periods", disturb_races(2, 16), "busy");
    ROW("fewer", disturb_races(2, 17), "quiet");

    table(NULL, lowest_layer);
    ROW("a flush is seen", AS_IT_IS, "<block device>");
    ROW("none is", for_all(hide_flush), "<page cache>");
    ROW("nor any page", for_all(make_unverified), "<system call>");
    ROW("nothing was checked", for_all(leave_unchecked), "<>");
    ROW("but for a call that fails",
        (for_all(leave_unchecked), seen->attempt = (struct wp_attempt){true, -EIO, true}),
        "<system call>");

    table(NULL, end_of_the_way);
    ROW("a disk of this machine", AS_IT_IS, "<disk>");
    ROW("a virtual one", devices[0].server = WP_HYPERVISOR, "<hypervisor>");
    ROW("no flush is seen to get there", for_all(hide_flush), "<>");

    table(NULL, stack);
    ROW("one disk", AS_IT_IS, "sda is write back: sda 24/24");
    ROW("one method lacks a flush", commits(1, FIRST, NO_DISK), "sda is write back: sda! 23/24");
    ROW("all do", for_all(drop_flush), "sda is write back: sda! 20/24");
    ROW("the kernel's belief", devices[0].gets_no_flush = true, "sda is write through: sda!");
    ROW("a RAM disk", second_disk(WP_CACHE_MEMORY), "*: sda 24/24 sdb!");
    ROW("a mapping", mapping(), "sda is write back: dm-0 >sda 24/24");
    ROW("one that drops flushes", (mapping(), devices[0].no_barrier = true), "*: dm-0! >sda 24");
    ROW("what is under a device comes before what is beside it",
        (second_disk(WP_CACHE_NONE), second_disk(WP_CACHE_NONE), devices[2].above = 0,
         WP_SET(devices[2].name, "sdc")), "*: sda 24/24 >sdc 0/0 sdb 0/0");
}
/* clang-format on */
