/* walprobe cut-write. */
#include "command.h"
#include "cut.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Every device's blocks divide this. */
#define DIRECT_ALIGNMENT (4 * WP_KIB)

static void say_cut_now(void)
{
    cli_fail(CLI_OK, "cut the power now, or at any later time; then run walprobe cut-check");
}

static struct cut_plan make_plan(const struct wp_report *report)
{
    const struct wp_settings *settings = &report->settings;
    const struct wp_system *system = &report->system;
    const char *asked =
        system->followed_from[0] != '\0' ? system->followed_from : system->directory;
    struct cut_plan plan = {.place = cut_checksum(asked, strlen(asked)),
                            .sync = report->choices[WALPROBE_CHOICE_SYNC].value,
                            .prealloc = report->choices[WALPROBE_CHOICE_PREALLOC].value,
                            .write = report->choices[WALPROBE_CHOICE_WRITE].value,
                            .recycling = settings->workload == WP_LOG ? CUT_NEVER : CUT_EVERY_OTHER,
                            .align = WP_MIN(settings->align, CUT_MOST_SEGMENT_BYTES)};
    struct timespec now = {0, 0};
    char seed[WP_NAME_MAX];

    clock_gettime(CLOCK_REALTIME, &now);
    WP_SET(seed, "%lld %ld %ld", (long long)now.tv_sec, now.tv_nsec, (long)getpid());
    plan.run = (cut_checksum(seed, strlen(seed)) ^ plan.place) | 1;
    memcpy(plan.commits, settings->commits, sizeof plan.commits);
    plan.commits[0].bytes = WP_MIN(plan.commits[0].bytes, 64 * WP_MIB);
    if (settings->recycled || plan.prealloc == WALPROBE_PREALLOC_RECYCLE)
        plan.recycling = CUT_ALWAYS;
    if (plan.write == WALPROBE_WRITE_DIRECT && settings->workload == WP_LOG)
        plan.align = (plan.align + DIRECT_ALIGNMENT - 1) / DIRECT_ALIGNMENT * DIRECT_ALIGNMENT;
    plan.segment_size =
        WP_MAX(WP_MIN(settings->segment_size, CUT_MOST_SEGMENT_BYTES) / plan.align, 1) * plan.align;
    return plan;
}

static void warn_of_witness(const char *directory)
{
    struct stat witness;
    struct stat place;

    if (fstat(STDOUT_FILENO, &witness) == 0 && S_ISREG(witness.st_mode) &&
        stat(directory, &place) == 0 && witness.st_dev == place.st_dev)
        cli_fail(CLI_OK, "warning: the receipts are going to the disk under test, where the cut "
                         "will take the last of "
                         "them; keep them on another machine, as with ssh");
}

static enum cli_status keep_log(const struct wp_report *report)
{
    const struct cut_plan plan = make_plan(report);
    char path[WP_PATH_MAX];
    struct wp_os os;
    int result;
    int dir;

    wp_os_native(&os);
    result = WP_SET(path, "%s/" CUT_DIRECTORY, report->system.directory)
                 ? os.make_dir_at(&os, AT_FDCWD, path)
                 : -ENAMETOOLONG;
    if (result == -EEXIST)
        return cli_fail(
            CLI_USAGE,
            "'%s' holds an earlier test; check and remove it with walprobe cut-check --clean-up",
            path);
    dir = result < 0 ? result : os.open_path(&os, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (dir < 0)
        return cli_fail(CLI_CANNOT_TELL, "cannot make '%s': %s", path, wp_error_text(dir));
    warn_of_witness(path);
    cli_fail(CLI_OK, "committing in '%s' with %s, %s and %s writes; wait to be told when to cut",
             path, wp_chosen_name(report, WALPROBE_CHOICE_SYNC),
             wp_chosen_name(report, WALPROBE_CHOICE_PREALLOC),
             wp_chosen_name(report, WALPROBE_CHOICE_WRITE));
    result = cut_keep_log(&os, path, dir, &plan, say_cut_now);
    wp_close(&os, &dir);
    return cli_fail(CLI_CANNOT_TELL, "the commits have ended: %s", wp_error_text(result));
}

/* A run chooses the methods that are not pinned. Its verdicts do not matter: the cut gives those.
 */
static enum cli_status run_cut_write(const struct cli_arguments *arguments)
{
    const struct cli_probe probe = cli_probe_of(arguments, wp_run_races);
    struct wp_report report;
    enum cli_status status = cli_supervise(&probe, &report);

    return status == CLI_OK ? keep_log(&report) : status;
}

const struct cli_command cli_cut_write_command = {
    .name = "cut-write",
    .operands = "DIR",
    .summary = "commit in DIR until the power is cut, and print receipts",
    .formats = "text",
    .least_operands = 1,
    .most_operands = 1,
    .options = CLI_PROBING,
    .run = run_cut_write,
};
