/* Did a run have the processors to itself? A commit is passed between several threads of the
 * kernel, and a wait of any of them for a processor looks like a slow disk. */
#include "conditions.h"

#include <stdio.h>
#include <sys/times.h>

/* The share of all processor time that others may take from a quiet run. Time in the kernel is
 * left out, since its threads also work for us. */
#define MOST_TAKEN 0.2

/* The first line of /proc/stat. */
enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, IRQ, SOFT_IRQ, STOLEN, FIELDS };

const char *const wp_processors_words[] = {"unknown", "quiet", "contended", "emulated", NULL};

#ifdef __x86_64__
#include <cpuid.h>

/* QEMU gives this name as the hypervisor's when it translates each instruction. */
static bool is_emulated(void)
{
    const unsigned hypervisor_leaf = 0x40000000;
    unsigned last_leaf;
    unsigned name[3];

    __cpuid(hypervisor_leaf, last_leaf, name[0], name[1], name[2]);
    return last_leaf >= hypervisor_leaf && memcmp(name, "TCGTCGTCGTCG", sizeof name) == 0;
}
#else
static bool is_emulated(void)
{
    return false;
}
#endif

static bool read_first_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "r");
    bool got_line;

    if (file == NULL)
        return false;
    got_line = fgets(line, size, file) != NULL;
    fclose(file);
    return got_line;
}

struct wp_processor_times wp_read_processor_times(void)
{
    struct wp_processor_times ticks = {0, 0};
    char line[WP_LINE_MAX];
    char *rest = line + strlen("cpu");
    struct tms ours;

    if (!read_first_line("/proc/stat", line, sizeof line) || strncmp(line, "cpu ", 4) != 0)
        return ticks;
    for (int field = 0; field < FIELDS; field++) {
        double count = (double)strtoull(rest, &rest, 10);

        ticks.all += count;
        if (field == USER || field == NICE || field == STOLEN)
            ticks.others += count;
    }
    if (times(&ours) != (clock_t)-1)
        ticks.others -= (double)ours.tms_cutime;
    return ticks;
}

enum wp_processors wp_judge_processors(struct wp_processor_times start)
{
    struct wp_processor_times end = wp_read_processor_times();

    if (is_emulated())
        return WP_PROCESSORS_EMULATED;
    if (start.all <= 0 || end.all <= start.all)
        return WP_PROCESSORS_UNKNOWN;
    if (end.others - start.others > MOST_TAKEN * (end.all - start.all))
        return WP_PROCESSORS_CONTENDED;
    return WP_PROCESSORS_QUIET;
}
