/* walprobe run. */
#include "cli.h"

#include <sys/stat.h>
#include <unistd.h>

struct cli_probe cli_probe_of(const struct cli_arguments *arguments)
{
    const char *directory = arguments->operand_count > 0 ? arguments->operands[0] : ".";

    if (arguments->found.directory[0] != '\0')
        directory = arguments->found.directory;
    if (arguments->found.aside[0] != '\0')
        directory = arguments->found.aside;
    return (struct cli_probe){arguments->settings,
                              directory,
                              {0},
                              cli_is_terminal(STDERR_FILENO),
                              arguments->duration > 0};
}

static enum cli_status run_once(const struct cli_arguments *arguments)
{
    struct wp_report report;
    const struct cli_probe probe = cli_probe_of(arguments);
    enum cli_status status = cli_supervise(&probe, &report);

    if (status == CLI_OK)
        status = cli_deliver_report(arguments, &report, wp_format_named(arguments->format)->write);
    return status == CLI_OK && !report.probed ? cli_fail_for_default_sync(&report) : status;
}

enum cli_status cli_repeat(const struct cli_arguments *arguments,
                           enum cli_status (*run)(const struct cli_arguments *arguments))
{
    struct cli_arguments one = *arguments;
    enum cli_status status = CLI_OK;

    if (arguments->repeat == 0)
        return run(arguments);
    if (arguments->output == NULL ||
        (arguments->format_given && strcmp(arguments->format, "json") != 0))
        return cli_fail(CLI_USAGE, "--repeat writes JSON reports, and needs --output=DIR for them");
    if (mkdir(arguments->output, 0777) < 0 && errno != EEXIST)
        return cli_fail(CLI_USAGE, "cannot create '%s': %s", arguments->output,
                        wp_error_text(-errno));
    one.format = "json";
    for (uint64_t done = 0; done < arguments->repeat && status == CLI_OK; done++)
        status = run(&one);
    return status;
}

static enum cli_status run_probes(const struct cli_arguments *arguments)
{
    return cli_repeat(arguments, run_once);
}

const struct cli_command cli_run_command = {
    .name = "run",
    .operands = "[DIR]",
    .summary = "probe DIR, by default the current directory",
    .most_operands = 1,
    .options =
        CLI_PROBING | CLI_OUTPUT | CLI_EXPECT | CLI_REPEAT | CLI_REPORT | CLI_FINDS_LOG | CLI_HOST,
    .run = run_probes,
};
