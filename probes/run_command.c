/* walprobe run. */
#include "cli.h"

enum cli_status cli_deliver_report(const struct cli_arguments *arguments,
                                   const struct wp_report *report)
{
    const struct wp_format *format = wp_format_named(arguments->format);
    const struct wp_style style = cli_style(arguments);
    int outcome = wp_report_status(report);
    struct wp_text out = {0};
    enum cli_status status;

    format->write(&out, report, &style);
    status = cli_deliver(&out, arguments->output);
    if (status != CLI_OK)
        return status;
    if (outcome == WALPROBE_RUN_UNTESTED ||
        (outcome == WALPROBE_RUN_FAKE && format->advises_server))
        return cli_fail(
            CLI_CANNOT_TELL, "%s: %s", report->system.directory,
            wp_sync_verdict(report, report->settings.wishes[WALPROBE_CHOICE_SYNC].fallback)
                ->reason);
    return CLI_OK;
}

static enum cli_status run_probes(const struct cli_arguments *arguments)
{
    struct wp_report report;
    enum cli_status status = cli_supervise(arguments, wp_run_races, &report);

    return status != CLI_OK ? status : cli_deliver_report(arguments, &report);
}

const struct cli_command cli_run_command = {
    .name = "run",
    .operands = "[DIR]",
    .summary = "probe DIR, by default the current directory",
    .most_operands = 1,
    .options = CLI_PROBING | CLI_OUTPUT,
    .run = run_probes,
};
