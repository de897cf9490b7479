/* The command line of the probe under configure: --format=NAME, the library's options as
 * --NAME=VALUE, and a directory. */
#include "../src/front/supervise.h"
#include "../lib/format/formats.h"

#include <signal.h>
#include <stdio.h>

static wp_writer *writer_named(const char *name)
{
    if (strcmp(name, "configure") == 0)
        return wp_write_configure;
    if (strcmp(name, "header") == 0)
        return wp_write_header;
    return strcmp(name, "site") == 0 ? wp_write_site : NULL;
}

static enum cli_status take_word(char *word, struct cli_probe *probe, wp_writer **write)
{
    const char *value = wp_split(word, '=');
    char error[WP_LINE_MAX];

    if (strcmp(word, "format") != 0) {
        if (wp_settings_set(&probe->settings, word, value, error) < 0)
            return cli_fail(CLI_USAGE, "%s", error);
    } else if (value == NULL || (*write = writer_named(value)) == NULL) {
        return cli_fail(CLI_USAGE, "this probe has only the formats configure, header and site; "
                                   "the walprobe command has the others");
    }
    return CLI_OK;
}

static enum cli_status print_report(const struct wp_report *report, wp_writer *write)
{
    struct wp_text out = {0};
    bool printed;

    write(&out, report, NULL);
    printed = !out.failed && fputs(out.data, stdout) >= 0 && fflush(stdout) == 0;
    free(out.data);
    if (!printed)
        return cli_fail(CLI_CANNOT_TELL, "cannot write the answers");
    if (!report->probed || (write == wp_write_site && wp_report_status(report) != WALPROBE_RUN_OK))
        return cli_fail(CLI_CANNOT_TELL, "%s: %s", report->system.directory,
                        wp_default_sync_verdict(report)->reason);
    return CLI_OK;
}

int main(int argc, char **argv)
{
    static struct wp_report report;
    struct cli_probe probe = {.directory = ".", .timing = wp_run_races};
    wp_writer *write = wp_write_configure;
    enum cli_status status = CLI_OK;
    bool options_ended = false;

    /* Past "ulimit -f" a write should fail, not kill. */
    signal(SIGXFSZ, SIG_IGN);
    wp_settings_init(&probe.settings);
    for (int i = 1; i < argc && status == CLI_OK; i++) {
        if (options_ended || !wp_starts_with(argv[i], "--"))
            probe.directory = argv[i];
        else if (strcmp(argv[i], "--") == 0)
            options_ended = true;
        else
            status = take_word(argv[i] + strlen("--"), &probe, &write);
    }
    if (status == CLI_OK)
        status = cli_supervise(&probe, &report);
    return (int)(status == CLI_OK ? print_report(&report, write) : status);
}
