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

/* A stage takes no data of the caller's, so the child finds the clients here. */
static struct wp_traffic most_traffic;

static void sweep(struct wp_run *work, struct wp_record *record, const struct wp_report *report)
{
    wp_progress(record, "sweeping", 30);
    if (most_traffic.clients > 0)
        record->extra_error = wp_sweep_clients(record, work, report, most_traffic);
    else
        record->extra_error = wp_sweep_writes_per_commit(work, record, report);
}

static enum cli_status run_sweep(const struct cli_arguments *given)
{
    struct cli_arguments arguments = *given;
    struct wp_settings *settings = &arguments.settings;
    struct wp_report report;
    bool by_clients = given->traffic.clients > 0;
    struct cli_probe probe;
    enum cli_status status;

    if (given->traffic.alone && !by_clients)
        return cli_fail(CLI_USAGE, "--no-group-commit needs --clients in a sweep");
    if (settings->background != 0 && !by_clients)
        return cli_fail(CLI_USAGE, "--background needs --clients in a sweep");
    if (settings->workload == WP_LOG && !by_clients)
        return cli_fail(CLI_USAGE, "--log, --commits and --align do not apply to 'sweep', which "
                                   "writes whole blocks; see --block-size");
    if (settings->preferences[WALPROBE_CHOICE_WRITE].offered[1] != 0 && settings->log == 0)
        return cli_fail(
            CLI_USAGE,
            "--write-methods does not apply to 'sweep'; make one with --direct and one without");
    if (settings->no_timing || (settings->workload != WP_ANY_WORKLOAD && !by_clients))
        return cli_fail(CLI_USAGE, "--%s does not apply to 'sweep'",
                        settings->no_timing ? "no-timing" : "workload");
    /* Hundreds of synced writes a commit take far longer than a race. */
    if (settings->max_time == 0)
        settings->max_time = 60 * WP_SECOND;
    if (settings->max_bytes == 0)
        settings->max_bytes = by_clients ? 16 * WP_GIB : 512 * WP_MIB;
    most_traffic = given->traffic;
    probe = cli_probe_of(&arguments);
    probe.hooks.extra_stage = sweep;
    probe.hooks.skips_races = true;
    status = cli_supervise(&probe, &report);
    if (status != CLI_OK)
        return status;
    if (by_clients)
        wp_label_clients(&report);
    else
        wp_note_crossovers(&report);
    status = cli_deliver_report(&arguments, &report, cli_sweep_writer(arguments.format));
    if (status == CLI_OK && report.timing_count == 0)
        return cli_fail(CLI_CANNOT_TELL, "nothing was timed: %s",
                        report.warnings.count > 0 ? report.warnings.lines[0]
                                                  : report.choices[WP_EXTEND].reason);
    return status;
}

const struct cli_command cli_sweep_command = {
    .name = "sweep",
    .operands = "[DIR]",
    .summary = "time each real sync method by writes per commit, or by --clients",
    .formats = "text, csv, svg, json",
    .most_operands = 1,
    .options = CLI_PROBING | CLI_OUTPUT | CLI_CLIENTS | CLI_FINDS_LOG,
    .run = run_sweep,
};
