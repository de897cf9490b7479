#include "command.h"
#include "crash.h"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define USUAL_FILESYSTEMS "ext4,xfs,btrfs"

#ifdef __linux__
static const struct crash_filesystem *filesystem_named(const char *name)
{
    const struct crash_filesystem *filesystem;

    for (size_t i = 0; (filesystem = crash_filesystem(i)) != NULL; i++)
        if (strcmp(filesystem->name, name) == 0)
            break;
    return filesystem;
}

static enum cli_status refuse_filesystem(const char *name)
{
    char names[WP_LINE_MAX] = "";

    for (size_t i = 0; crash_filesystem(i) != NULL; i++)
        WP_ADD(names, "%s%s", i > 0 ? ", " : "", crash_filesystem(i)->name);
    return cli_fail(CLI_USAGE, "invalid --fs '%s': expected some of %s", name, names);
}

static bool has_run(const struct crash_report *report, const struct crash_filesystem *filesystem)
{
    for (size_t i = 0; i < report->count; i++)
        if (report->runs[i]->filesystem == filesystem)
            return true;
    return false;
}

static enum cli_status add_run(struct crash_report *report,
                               const struct crash_filesystem *filesystem)
{
    struct crash_run *run;

    /* Without its journal, ext4 promises less. */
    if (wp_is_same(filesystem->name, "ext4") &&
        strstr(report->options.mkfs, "^has_journal") != NULL)
        filesystem = filesystem_named("ext4-no-journal");
    if (has_run(report, filesystem))
        return CLI_OK;
    run = crash_new_run(filesystem, report->options.patterns);
    if (run == NULL)
        return cli_fail(CLI_CANNOT_TELL, "%s", wp_error_text(-ENOMEM));
    if (run->count > 0)
        report->runs[report->count++] = run;
    else
        crash_free_run(run);
    return CLI_OK;
}

static enum cli_status add_runs(struct crash_report *report, const char *list)
{
    enum cli_status status = CLI_OK;
    char name[WP_NAME_MAX];

    while (status == CLI_OK && wp_next_field(&list, ',', name, sizeof name)) {
        const struct crash_filesystem *filesystem = filesystem_named(name + strspn(name, " "));

        status = filesystem != NULL ? add_run(report, filesystem) : refuse_filesystem(name);
    }
    return status;
}

static enum cli_status check_pattern(const struct crash_report *report, const char *pattern)
{
    for (size_t i = 0; i < report->count; i++)
        if (crash_has_test(report->runs[i], pattern))
            return CLI_OK;
    return cli_fail(CLI_USAGE,
                    "--test '%s' names no test of these filesystems: expected a name such as "
                    "fdatasync.buffered.pwrite.end.create, or a pattern such as '*.direct.*'",
                    pattern);
}

/* A test's whole name, as a report gives it, needs no --fs. */
static enum cli_status list_tests(struct crash_report *report, const char *filesystems)
{
    const char *patterns = report->options.patterns;
    enum cli_status status = CLI_OK;
    char pattern[WP_LINE_MAX];

    if (filesystems == NULL && patterns != NULL && strchr(patterns, '/') != NULL) {
        for (size_t i = 0; status == CLI_OK && crash_filesystem(i) != NULL; i++)
            status = add_run(report, crash_filesystem(i));
    } else {
        status = add_runs(report, filesystems != NULL ? filesystems : USUAL_FILESYSTEMS);
    }
    while (status == CLI_OK && wp_next_field(&patterns, ',', pattern, sizeof pattern))
        status = check_pattern(report, pattern);
    return status;
}

static enum cli_status read_options(const struct cli_crash_arguments *given,
                                    struct crash_options *options)
{
    options->mkfs = given->mkfs_options != NULL ? given->mkfs_options : "";
    options->mount = given->mount_options != NULL ? given->mount_options : "";
    options->patterns = given->tests;
    options->keep = given->keep;
    options->seed = given->seed;
    if (given->disk == NULL)
        return CLI_OK;
    options->disk = strcmp(given->disk, crash_disk_name(CRASH_NBD)) == 0 ? CRASH_NBD : CRASH_LOOP;
    if (strcmp(given->disk, crash_disk_name(options->disk)) != 0)
        return cli_fail(CLI_USAGE, "invalid --disk '%s': expected nbd or loop", given->disk);
    return CLI_OK;
}

static enum cli_status open_keep_dir(struct crash_options *options)
{
    if (options->keep == NULL)
        return CLI_OK;
    if (mkdir(options->keep, 0777) == 0 || errno == EEXIST)
        options->keep_dir = open(options->keep, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (options->keep_dir < 0)
        return cli_fail(CLI_USAGE, "cannot use the directory '%s': %s", options->keep,
                        wp_error_text(-errno));
    return CLI_OK;
}

static enum cli_status deliver(const struct cli_arguments *arguments,
                               const struct crash_report *report)
{
    struct wp_text out = {0};
    enum cli_status status;

    if (strcmp(arguments->format, "json") == 0)
        crash_write_json(&out, report);
    else if (strcmp(arguments->format, "tap") == 0)
        crash_write_tap(&out, report);
    else
        crash_write_text(&out, report);
    status = cli_deliver(&out, arguments->output, CLI_REPLACE);
    return status == CLI_OK ? cli_status_of(crash_outcome(report)) : status;
}

static enum cli_status test_filesystems(const struct cli_arguments *arguments,
                                        struct crash_report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        struct crash_run *run = report->runs[i];

        crash_supervise(run, &report->options);
        /* A loss on an earlier filesystem matters more, and the report has this trouble too. */
        if (run->is_misused && crash_outcome(report) != WP_FAILED)
            return cli_fail(CLI_USAGE, "check --mkfs-options for %s: %s", run->filesystem->name,
                            run->trouble);
        if (run->keep_trouble[0] != '\0')
            cli_fail(CLI_OK, "warning: %s", run->keep_trouble);
    }
    return deliver(arguments, report);
}

static enum cli_status run_crash_test(const struct cli_arguments *arguments)
{
    struct crash_report report = {.options.keep_dir = -1, .verbose = arguments->verbose};
    enum cli_status status = read_options(&arguments->crash, &report.options);
    struct utsname system;

    if (uname(&system) == 0)
        WP_SET(report.kernel, "%s", system.release);
    if (status == CLI_OK)
        status = list_tests(&report, arguments->crash.filesystems);
    if (status == CLI_OK && geteuid() != 0)
        status =
            cli_fail(CLI_CANNOT_TELL, "crash-test needs root, to mount images of its own; "
                                      "walprobe-guest runs it in a virtual machine without that");
    if (status == CLI_OK)
        status = open_keep_dir(&report.options);
    if (status == CLI_OK)
        status = test_filesystems(arguments, &report);
    for (size_t i = 0; i < report.count; i++)
        crash_free_run(report.runs[i]);
    if (report.options.keep_dir >= 0)
        close(report.options.keep_dir);
    return status;
}
#else
static enum cli_status run_crash_test(const struct cli_arguments *arguments)
{
    (void)arguments;
    return cli_fail(CLI_CANNOT_TELL, "crash-test needs Linux");
}
#endif

/* Such words could make mkfs or the kernel write to a disk that is not ours. */
static enum cli_status take_words(const char *option, const char *value, const char **to)
{
    if (strlen(value) >= WP_LINE_MAX)
        return cli_fail(CLI_USAGE, "--%s is longer than %d bytes", option, WP_LINE_MAX - 1);
    if (strchr(value, '/') != NULL || strstr(value, "device=") != NULL ||
        strstr(value, "journal_dev=") != NULL)
        return cli_fail(CLI_USAGE,
                        "--%s may name no file or device: crash-test uses only its own disks",
                        option);
    if (*to != NULL)
        return cli_fail(CLI_USAGE, "--%s is given twice; put all its words in one", option);
    *to = value;
    return CLI_OK;
}

static enum cli_status take_mkfs_options(struct cli_arguments *arguments, const char *value)
{
    return take_words("mkfs-options", value, &arguments->crash.mkfs_options);
}

static enum cli_status take_mount_options(struct cli_arguments *arguments, const char *value)
{
    return take_words("mount-options", value, &arguments->crash.mount_options);
}

static enum cli_status take_filesystems(struct cli_arguments *arguments, const char *value)
{
    if (arguments->crash.filesystems != NULL)
        return cli_fail(CLI_USAGE,
                        "--fs is given twice; give one list, as in --fs=" USUAL_FILESYSTEMS);
    arguments->crash.filesystems = value;
    return CLI_OK;
}

static enum cli_status take_tests(struct cli_arguments *arguments, const char *value)
{
    if (arguments->crash.tests != NULL)
        return cli_fail(CLI_USAGE, "--test is given twice; give one list, with commas");
    arguments->crash.tests = value;
    return CLI_OK;
}

static enum cli_status take_disk(struct cli_arguments *arguments, const char *value)
{
    arguments->crash.disk = value;
    return CLI_OK;
}

static enum cli_status take_keep(struct cli_arguments *arguments, const char *value)
{
    arguments->crash.keep = value;
    return CLI_OK;
}

static enum cli_status take_seed(struct cli_arguments *arguments, const char *value)
{
    if (wp_parse_count(value, &arguments->crash.seed))
        return CLI_OK;
    return cli_fail(CLI_USAGE, "invalid --cut-seed '%s': expected a whole number", value);
}

static const struct cli_option crash_options[] = {
    {"fs", "NAME,...", "what to crash (default " USUAL_FILESYSTEMS ")", CLI_CRASH,
     take_filesystems},
    {"mkfs-options", "WORDS", "add these to each mkfs", CLI_CRASH, take_mkfs_options},
    {"mount-options", "WORD,...", "add these to each mount", CLI_CRASH, take_mount_options},
    {"test", "PATTERN,...", "run these crash tests; '*' for all", CLI_CRASH, take_tests},
    {"disk", "nbd|loop", "the disk to cut (default nbd, else loop)", CLI_CRASH, take_disk},
    {"cut-seed", "N", "keep other parts of the disk's cache", CLI_CRASH, take_seed},
    {"keep", "DIR", "keep a failure's image and requests there", CLI_CRASH, take_keep},
    {0},
};

const struct cli_command cli_crash_test_command = {
    .name = "crash-test",
    .operands = "",
    .summary = "test this kernel's filesystems with a power cut after every commit",
    .formats = "text, json, tap",
    .options = CLI_OUTPUT | CLI_CRASH,
    .own_options = crash_options,
    .run = run_crash_test,
};
