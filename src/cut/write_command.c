/* walprobe cut-write. */
#include "command.h"
#include "control.h"
#include "ending.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <termios.h>
#include <unistd.h>

#define REFUSAL "do not cut the power, since this test could never pass: "

struct writing {
    struct cut_plan plan;
    struct cut_ending ending;
    struct cut_control control;
    uint64_t segment;       /* of the last receipt */
    char path[WP_PATH_MAX]; /* of the test's own directory */
    bool to_terminal;
};

static int print_receipt(const char *line)
{
    while (*line != '\0') {
        ssize_t count = write(STDOUT_FILENO, line, strlen(line));

        if (count < 0)
            return -errno;
        line += count;
    }
    return 0;
}

/* The plan is printed again with each segment, for a reader that has missed the beginning. A serial
 * line is slower than most disks, so its receipts are waited for. */
static int print_step(void *data, const struct cut_step *step)
{
    struct writing *writing = data;
    char line[CUT_RECEIPT_MAX];
    int result;

    *writing->ending.total = step->total;
    result = cut_tell_control(&writing->control, writing->plan.run, step->total + 1);
    if (cut_is_told_to_end())
        return -EINTR;
    if (result == 0 && step->segment != writing->segment)
        result = print_receipt(cut_plan_receipt(line, &writing->plan));
    writing->segment = step->segment;
    if (result == 0)
        result = print_receipt(cut_step_receipt(line, writing->plan.run, step));
    if (writing->to_terminal)
        (void)tcdrain(STDOUT_FILENO);
    if (result == 0 && step->commit > 0 && step->total == CUT_AMPLE_COMMITS)
        cli_fail(CLI_OK,
                 "cut the power now, or at any time while this runs; then run walprobe cut-check");
    return result;
}

static bool receipts_are_thrown_away(void)
{
    struct stat output;
    struct stat null;

    if (fstat(STDOUT_FILENO, &output) < 0)
        return true;
    return S_ISCHR(output.st_mode) && stat("/dev/null", &null) == 0 &&
           output.st_rdev == null.st_rdev;
}

static void warn_of_receipts(const char *directory)
{
    struct stat output;
    struct stat place;

    if (fstat(STDOUT_FILENO, &output) < 0 || !S_ISREG(output.st_mode) ||
        stat(directory, &place) < 0)
        return;
    cli_fail(CLI_OK,
             "warning: the receipts are going to %s; if the cut takes the last of them, the test "
             "cannot pass. Keep them on another machine, as with ssh",
             output.st_dev == place.st_dev ? "the disk under test" : "a file on this machine");
}

/* "fdatasync (PostgreSQL's default)", in TO of WP_NAME_MAX bytes. */
static const char *describe_method(char *to, const struct wp_settings *settings, int choice,
                                   int method)
{
    const struct wp_preference *preference = &settings->preferences[choice];
    const struct wp_engine *engine = wp_engine_of_log(settings->log);
    const char *name = walprobe_method_name(choice, method);

    if (preference->pinned != 0)
        wp_format(to, WP_NAME_MAX, "%s (as you asked)", name);
    else if (engine != NULL && method == preference->engine_default)
        wp_format(to, WP_NAME_MAX, "%s (the default of %s)", name, engine->name);
    else
        wp_format(to, WP_NAME_MAX, "%s (the default)", name);
    return to;
}

static void say_methods(const struct wp_settings *settings, const struct cut_plan *plan)
{
    char method[WP_NAME_MAX];

    if (cut_is_sequence(plan)) {
        cli_fail(CLI_OK, "sequence: %s", cut_sequence_name(method, plan));
        return;
    }
    cli_fail(CLI_OK, "sync method: %s",
             describe_method(method, settings, WALPROBE_CHOICE_SYNC, plan->sync));
    cli_fail(CLI_OK, "preallocation: %s",
             describe_method(method, settings, WALPROBE_CHOICE_PREALLOC, plan->prealloc));
    cli_fail(CLI_OK, "writes: %s",
             describe_method(method, settings, WALPROBE_CHOICE_WRITE, plan->write));
}

static enum cli_status fail_to(const char *verb, const char *path, int error)
{
    const char *cure = "; run it as a user who may write there, such as the database's own";

    return cli_fail(CLI_CANNOT_TELL, "cannot %s '%s': %s%s", verb, path, wp_error_text(error),
                    error == -EACCES ? cure : "");
}

/* Makes the test's directory in PARENT, which is at PATH, unless the test could never pass there.
 */
static enum cli_status make_directory(struct writing *writing, const char *path, int parent)
{
    const char *obstacle = cut_obstacle(path, parent);
    struct statvfs volume;
    uint64_t free_bytes = UINT64_MAX;

    if (faccessat(parent, CUT_DIRECTORY, F_OK, 0) == 0)
        return cli_fail(CLI_USAGE,
                        "'%s' holds an earlier test; check it with walprobe cut-check --clean-up, "
                        "or remove that directory",
                        writing->path);
    if (obstacle != NULL)
        return cli_fail(CLI_USAGE, REFUSAL "in '%s', %s", path, obstacle);
    if (receipts_are_thrown_away())
        return cli_fail(
            CLI_USAGE,
            REFUSAL "the receipts on standard output are thrown away, and cut-check needs them");
    /* A FUSE server may state no size at all. */
    if (fstatvfs(parent, &volume) == 0 && volume.f_blocks > 0)
        free_bytes = (uint64_t)volume.f_bavail * volume.f_frsize;
    if (!cut_fit_plan(&writing->plan, free_bytes / 2))
        return cli_fail(CLI_USAGE,
                        REFUSAL "it needs %s, and takes no more than half of the %s free in '%s'; "
                                "make room, or give smaller --commits",
                        WP_SIZE(cut_space_needed(&writing->plan)), WP_SIZE(free_bytes), path);
    if (mkdirat(parent, CUT_DIRECTORY, 0755) < 0)
        return fail_to("make", writing->path, -errno);
    writing->plan.place = cut_identity(parent);
    writing->plan.started = cut_last_change(parent);
    return CLI_OK;
}

static enum cli_status prepare(struct writing *writing, const char *path)
{
    enum cli_status status;
    int parent;

    if (!WP_SET(writing->path, "%s/" CUT_DIRECTORY, path))
        return cli_fail(CLI_USAGE, "cannot open '%s': %s", path, wp_error_text(-ENAMETOOLONG));
    parent = open(path, O_RDONLY | O_DIRECTORY);
    if (parent < 0)
        return fail_to("open", path, -errno);
    status = make_directory(writing, path, parent);
    close(parent);
    return status;
}

/* Returns the error that ended it. */
static int keep_log(struct writing *writing)
{
    int result;
    int dir;

    writing->ending = (struct cut_ending){.path = writing->path, .run = writing->plan.run};
    result = cut_watch_for_end(&writing->ending);
    if (result < 0)
        return result;
    dir = open(writing->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (dir < 0) {
        result = -errno;
    } else {
        result = cut_make_control(dir, &writing->plan, &writing->control);
        if (result == 0)
            result = cut_keep_log(dir, &writing->plan, print_step, writing);
        cut_close_control(&writing->control);
        close(dir);
    }
    cut_end(&writing->ending, result);
    return result;
}

static enum cli_status refuse_place(const char *path, const struct wp_log_search *search)
{
    if (search->elsewhere[0] != '\0')
        return cli_fail(CLI_USAGE,
                        "a log of '%s' is on another filesystem, in '%s'; name the directory of "
                        "the log to test",
                        path, search->elsewhere);
    return cli_fail(CLI_USAGE, "the log of the database in '%s' was not found; name its directory",
                    path);
}

/* The probe only completes the settings. The cut gives the verdict. */
static enum cli_status run_cut_write(const struct cli_arguments *arguments)
{
    const struct wp_log_search *search = &arguments->found.search;
    struct cli_probe probe = cli_probe_of(arguments);
    struct writing writing = {.to_terminal = cli_is_terminal(STDOUT_FILENO)};
    struct wp_report report;
    enum cli_status status;

    if (search->result == WP_LOG_ELSEWHERE || search->result == WP_LOG_UNKNOWN)
        return refuse_place(arguments->operands[0], search);
    /* Our bytes are no secret, and a database's backups stop at what they cannot read. */
    umask(022);
    probe.settings.no_timing = true;
    status = cli_supervise(&probe, &report);
    if (status != CLI_OK)
        return status;
    if (arguments->sequence != NULL && cut_parse_sequence(arguments->sequence, &writing.plan))
        cut_plan_sequence(&writing.plan, CUT_PAGE_BYTES);
    else
        writing.plan = cut_make_plan(&report.settings);
    status = prepare(&writing, report.system.directory);
    if (status != CLI_OK)
        return status;
    warn_of_receipts(writing.path);
    say_methods(&report.settings, &writing.plan);
    cli_fail(CLI_OK, "committing in '%s'; wait to be told when to cut", writing.path);
    return cli_fail(CLI_CANNOT_TELL, "the commits have ended: %s",
                    wp_error_text(keep_log(&writing)));
}

static enum cli_status take_sequence(struct cli_arguments *arguments, const char *value)
{
    struct cut_plan plan = {0};

    arguments->sequence = value;
    if (!cut_parse_sequence(value, &plan))
        return cli_fail(CLI_USAGE,
                        "invalid --sequence '%s': expected a name such as "
                        "fdatasync.direct.io_submit.reserved.create; walprobe(1) has the words",
                        value);
    if (plan.naming == CUT_SYNCFS || plan.naming == CUT_ROTATE)
        return cli_fail(CLI_USAGE, "that sequence is for crash-test alone: its syncfs would save "
                                   "the unsynced data by which a real cut is known");
    return CLI_OK;
}

static const struct cli_option write_options[] = {
    {"sequence", "NAME", "cut-write commits as that crash test does", CLI_SEQUENCE, take_sequence},
    {0},
};

const struct cli_command cli_cut_write_command = {
    .name = "cut-write",
    .operands = "DIR",
    .summary = "commit in DIR until the power is cut, and print receipts",
    .formats = "text",
    .least_operands = 1,
    .most_operands = 1,
    .options = CLI_PROBING | CLI_SEQUENCE | CLI_FINDS_LOG | CLI_ENGINE,
    .own_options = write_options,
    .run = run_cut_write,
};
