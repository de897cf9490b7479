/* walprobe show. */
#include "stored.h"
#include "../latency/latency.h"
#include "../sweep/command.h"

static enum cli_status run_show(const struct cli_arguments *arguments)
{
    struct wp_report report;
    enum cli_status status = stored_load(arguments->operands[0], &report);
    bool is_sweep =
        status == CLI_OK && report.timing_count > 0 && report.timings[0].workload == WP_SWEEP;

    if (status == CLI_OK)
        status = cli_check_release(arguments, report.settings.log);
    if (status != CLI_OK)
        return status;
    if (is_sweep && cli_sweep_writer(arguments->format) != NULL)
        return cli_deliver_report(arguments, &report, cli_sweep_writer(arguments->format));
    if (wp_format_named(arguments->format) == NULL &&
        (strcmp(arguments->format, "svg") != 0 || report.latency.duration_s <= 0))
        return cli_fail(CLI_USAGE, "--format=%s takes the report of a sweep%s, which '%s' is not",
                        arguments->format,
                        strcmp(arguments->format, "svg") == 0 ? " or of a run with --duration" : "",
                        arguments->operands[0]);
    return cli_deliver_report(arguments, &report, wp_latency_writer(arguments->format));
}

const struct cli_command cli_show_command = {
    .name = "show",
    .operands = "REPORT",
    .summary = "print a stored JSON report; - is standard input",
    .formats = "text, json, header, site, conf, tap, csv, svg",
    .least_operands = 1,
    .most_operands = 1,
    .options = CLI_OUTPUT | CLI_EXPECT | CLI_REPORT,
    .run = run_show,
};
