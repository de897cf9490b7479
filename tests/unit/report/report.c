/* The report's account of the place. */
#include "../probes/rows.h"

static void business(char *to)
{
    wp_format(to, OUTCOME_MAX, "%s", report->system.busy ? "busy" : "quiet");
}

static void disturb_races(unsigned disturbed, unsigned rests_taken)
{
    record->race_disturbed = disturbed;
    record->race_rests = rests_taken;
}

static void lowest_layer(char *to)
{
    wp_format(to, OUTCOME_MAX, "<%s>", report->system.lowest_layer);
}

static void end_of_the_way(char *to)
{
    wp_format(to, OUTCOME_MAX, "<%s>", report->system.ends_at);
}

static void stop_check(int method)
{
    run->evidence[method].fault = WP_NOT_TESTED;
}

static void drop_flush(int method)
{
    (void)method;
    commit_number(0)->flushed = NO_DISK;
}

/* "sda is write back: dm-0! >sda 24/24", with ">" for depth and "!" for a fault. */
static void stack(char *to)
{
    wp_format(to, OUTCOME_MAX, "%s is %s:", report->system.device, report->system.write_cache);
    for (unsigned i = 0; i < report->device_count; i++) {
        const struct wp_device_line *line = &report->devices[i];

        wp_append(to, OUTCOME_MAX, " %.*s%s%s", (int)line->depth, ">>>", line->name,
                  line->at_fault ? "!" : "");
        if (line->counts_flushes)
            wp_append(to, OUTCOME_MAX, " %u/%u", line->flushes, line->writes);
    }
}

/* clang-format off */
static void the_place(void **state)
{
    (void)state;
    table(NULL, business);
    ROW("one write in a rest", rests(1, FIRST, NO_DISK), "quiet");
    ROW("two", rests(2, FIRST, NO_DISK), "busy");
    ROW("two flushes", rests(2, NO_DISK, FIRST), "busy");
    ROW("an eighth of the races' rests", disturb_races(2, 16), "busy");
    ROW("fewer", disturb_races(2, 17), "quiet");

    table(NULL, lowest_layer);
    ROW("a flush is seen", AS_IT_IS, "<block device>");
    ROW("none is", for_all(hide_flush), "<page cache>");
    ROW("nor any page", for_all(make_unverified), "<system call>");
    ROW("nothing was checked", for_all(leave_unchecked), "<>");
    ROW("nor could be", for_all(stop_check), "<>");
    ROW("but for a call that fails",
        (for_all(leave_unchecked), seen->is_finished = true, make_fail(examined)),
        "<system call>");

    table(NULL, end_of_the_way);
    ROW("a disk of this machine", AS_IT_IS, "<disk>");
    ROW("a virtual one", set("sda", "device/model", "QEMU HARDDISK"), "<hypervisor>");
    ROW("one of two is virtio", add_disk("vdb", NULL), "<hypervisor>");
    ROW("or served over a network", add_disk("nbd0", NULL), "<NBD server>");
    ROW("no flush is seen to get there", for_all(hide_flush), "<>");

    table(NULL, stack);
    ROW("one disk", AS_IT_IS, "sda is write back: sda 24/24");
    ROW("one method lacks a flush", commits(1, FIRST, NO_DISK), "sda is write back: sda! 23/24");
    ROW("one never has it, so the disk is not why",
        commits(ALL, FIRST, NO_DISK), "sda is write back: sda 18/24");
    ROW("all do", for_all(drop_flush), "sda is write back: sda! 20/24");
    ROW("the kernel's belief", told_write_through("sda"), "sda is write through: sda!");
    ROW("a RAM disk", add_disk("ram0", NULL), "*: sda 24/24 ram0!");
    ROW("a mapping", mapping(), "sda is write back: dm-0 >sda 24/24");
    ROW("one that drops flushes", (mapping(), mount_with("nobarrier")), "*: dm-0! >sda 24");
    ROW("what is under a device comes before what is beside it",
        (mapping(), second_disk()), "*: dm-0 >sda 0/0 sdb 24/24");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        TABLES(the_place),
    };

    return RUN_AS_TAP(tests);
}
