/* walprobe sweep. */
#include "command.h"
#include "sweep.h"

wp_writer *cli_sweep_writer(const char *format)
{
    static const struct {
        const char *name;
        wp_writer *write;
    } writers[] = {{"text", wp_write_sweep_text},
                   {"csv", wp_write_sweep_csv},
                   {"svg", wp_write_sweep_svg},
                   {"json", wp_write_json}};

    for (size_t i = 0; i < WP_COUNT(writers); i++)
        if (strcmp(writers[i].name, format) == 0)
            return writers[i].write;
    return NULL;
}

static enum cli_status run_sweep(const struct cli_arguments *given)
{
    struct cli_arguments arguments = *given;
    struct wp_settings *settings = &arguments.settings;
    struct wp_report report;
    enum cli_status status;

    if (settings->workload == WP_LOG)
        return cli_fail(CLI_USAGE, "--log, --commits and --align do not apply to 'sweep', which "
                                   "writes whole blocks; see --block-size");
    if (settings->preferences[WALPROBE_CHOICE_WRITE].offered[1] != 0)
        return cli_fail(
            CLI_USAGE,
            "--write-methods does not apply to 'sweep'; make one with --direct and one without");
    if (settings->no_timing || settings->workload != WP_ANY_WORKLOAD)
        return cli_fail(CLI_USAGE, "--%s does not apply to 'sweep'",
                        settings->no_timing ? "no-timing" : "workload");
    /* Hundreds of synced writes a commit take far longer than a race. */
    if (settings->max_time == 0)
        settings->max_time = 60 * WP_SECOND;
    if (settings->max_bytes == 0)
        settings->max_bytes = 512 * WP_MIB;
    status = cli_supervise(&arguments, wp_run_sweep, &report);
    if (status != CLI_OK)
        return status;
    wp_note_crossovers(&report);
    status = cli_deliver_report(&arguments, &report, cli_sweep_writer(arguments.format));
    if (status == CLI_OK && report.timing_count == 0)
        return cli_fail(CLI_CANNOT_TELL, "nothing was timed: %s",
                        report.warnings.count > 0
                            ? report.warnings.lines[0]
                            : report.choices[WALPROBE_CHOICE_TREE_SYNC].reason);
    return status;
}

const struct cli_command cli_sweep_command = {
    .name = "sweep",
    .operands = "[DIR]",
    .summary = "time each real sync method from 1 to 256 writes per commit",
    .formats = "text, csv, svg, json",
    .most_operands = 1,
    .options = CLI_PROBING | CLI_OUTPUT,
    .run = run_sweep,
};
