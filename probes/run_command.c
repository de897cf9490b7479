/* walprobe run. */
#include "cli.h"

#include <sys/stat.h>

enum cli_status cli_status_of(enum wp_outcome outcome)
{
    return outcome == WP_FAILED ? CLI_FAILED : outcome == WP_CANNOT_TELL ? CLI_CANNOT_TELL : CLI_OK;
}

static enum cli_status fail_for_default_sync(const struct wp_report *report)
{
    int method = report->settings.wishes[WALPROBE_CHOICE_SYNC].fallback;

    return cli_fail(CLI_CANNOT_TELL, "%s: %s", report->system.directory,
                    wp_sync_verdict(report, method)->reason);
}

enum cli_status cli_deliver_report(const struct cli_arguments *arguments,
                                   const struct wp_report *report, wp_writer *write)
{
    const struct wp_format *format = wp_format_named(arguments->format);
    const struct wp_style style = {cli_wants_colour(arguments), arguments->expectations};
    enum wp_outcome worst = WP_FINE;
    struct wp_text out = {0};
    enum cli_status status;

    write(&out, report, &style);
    status = cli_deliver(&out, arguments->output);
    if (status != CLI_OK)
        return status;
    for (int answer = 0; answer < WP_ANSWERS; answer++) {
        char words[WP_LINE_MAX];
        enum wp_outcome outcome = wp_judge_answer(&arguments->expectations, report, answer, words);

        if (outcome != WP_FINE)
            cli_fail(CLI_FAILED, "%s", words);
        worst = WP_MAX(worst, outcome);
    }
    if (worst == WP_FINE && format != NULL && format->advises_server &&
        wp_report_status(report) != WALPROBE_RUN_OK)
        return fail_for_default_sync(report);
    return cli_status_of(worst);
}

static enum cli_status run_once(const struct cli_arguments *arguments)
{
    struct wp_report report;
    enum cli_status status = cli_supervise(arguments, wp_run_races, &report);

    if (status == CLI_OK)
        status = cli_deliver_report(arguments, &report, wp_format_named(arguments->format)->write);
    return status == CLI_OK && !report.probed ? fail_for_default_sync(&report) : status;
}

/* Each report takes the first free number, so a second call adds to the batch. */
static enum cli_status run_repeatedly(const struct cli_arguments *arguments)
{
    struct cli_arguments one = *arguments;
    enum cli_status status = CLI_OK;
    char path[WP_PATH_MAX + WP_NAME_MAX];
    struct stat existing;
    unsigned number = 0;

    if (arguments->output == NULL ||
        (arguments->format_given && strcmp(arguments->format, "json") != 0))
        return cli_fail(CLI_USAGE, "--repeat writes JSON reports, and needs --output=DIR for them");
    if (mkdir(arguments->output, 0777) < 0 && errno != EEXIST)
        return cli_fail(CLI_USAGE, "cannot create '%s': %s", arguments->output,
                        wp_error_text(-errno));
    one.format = "json";
    one.output = path;
    for (uint64_t run = 0; run < arguments->repeat && status == CLI_OK; run++) {
        do
            WP_SET(path, "%s/report-%03u.json", arguments->output, ++number);
        while (lstat(path, &existing) == 0);
        status = run_once(&one);
    }
    return status;
}

static enum cli_status run_probes(const struct cli_arguments *arguments)
{
    return arguments->repeat > 0 ? run_repeatedly(arguments) : run_once(arguments);
}

const struct cli_command cli_run_command = {
    .name = "run",
    .operands = "[DIR]",
    .summary = "probe DIR, by default the current directory",
    .most_operands = 1,
    .options = CLI_PROBING | CLI_OUTPUT | CLI_EXPECT | CLI_REPEAT,
    .run = run_probes,
};
