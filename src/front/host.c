/* What a host's build asks of the command: --choices and --no-probe. */
#include "cli.h"

enum cli_status cli_take_choices(struct cli_arguments *arguments, const char *value)
{
    const char *list = value;
    char name[WP_NAME_MAX];

    arguments->unused_choices = ~0U;
    while (wp_next_field(&list, ',', name, sizeof name)) {
        int choice = WP_CHOICES;

        /* Its short name is the first word of its name. */
        wp_append(name, sizeof name, "_");
        while (choice > 0 && !wp_starts_with(wp_choice(choice)->name, name))
            choice--;
        if (choice == 0)
            return cli_fail(CLI_USAGE,
                            "invalid --choices '%s': expected some of sync, prealloc, extend, tree "
                            "and write, with commas between",
                            value);
        arguments->unused_choices &= ~(1U << choice);
    }
    return CLI_OK;
}

static enum cli_status complete(struct wp_settings *settings)
{
    char error[WP_LINE_MAX];

    if (wp_settings_complete(settings, error) < 0)
        return cli_fail(CLI_USAGE, "%s", error);
    return CLI_OK;
}

void cli_warn_of_unused_pins(const struct cli_arguments *arguments)
{
    if (strcmp(arguments->format, "header") != 0)
        return;
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        if ((arguments->unused_choices & 1U << choice) != 0 &&
            arguments->settings.preferences[choice].pinned != 0)
            cli_fail(
                CLI_OK,
                "warning: %s is pinned, but is not among --choices, so the header does not have it",
                wp_choice(choice)->name);
}

enum cli_status cli_pin_unused_choices(struct cli_arguments *arguments)
{
    struct wp_settings completed = arguments->settings;

    if (complete(&completed) != CLI_OK)
        return CLI_USAGE;
    for (int choice = 1; choice <= wp_choice_count(&completed); choice++) {
        struct wp_preference *preference = &arguments->settings.preferences[choice];

        if ((arguments->unused_choices & 1U << choice) != 0 && preference->pinned == 0)
            preference->pinned = completed.preferences[choice].default_method;
    }
    return CLI_OK;
}

static void answer_with_defaults(struct wp_report *report)
{
    static const char reason[] = "--no-probe was given";

    for (int check = 1; check < WP_CHECKS_END; check++) {
        report->verdicts[check].value = WALPROBE_VERDICT_UNVERIFIED;
        report->verdicts[check].untested = true;
        if (check <= WP_SYNC_METHODS)
            report->verdicts[check].flush = WALPROBE_FLUSH_UNOBSERVED;
        WP_SET(report->verdicts[check].reason, "%s", reason);
    }
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        const struct wp_preference *preference = &report->settings.preferences[choice];
        struct wp_decision *decision = &report->choices[choice];

        if (preference->pinned != 0) {
            decision->value = preference->pinned;
            decision->origin = WALPROBE_ORIGIN_PINNED;
            WP_SET(decision->reason, "an option pins it");
        } else {
            decision->value = preference->default_method;
            decision->origin = WALPROBE_ORIGIN_DEFAULT;
            WP_SET(decision->reason, "%s", reason);
        }
    }
}

/* The usual text is about the storage, of which nothing is known. */
static void write_defaults(struct wp_text *out, const struct wp_report *report,
                           const struct wp_style *style)
{
    (void)style;
    wp_put(out, "Nothing was probed. These are the pins and the defaults.\n\n");
    for (int choice = 1; choice <= wp_choice_count(&report->settings); choice++)
        if ((report->unused_choices & 1U << choice) == 0)
            wp_put(out, "%-18s%s (%s)\n", wp_choice(choice)->name, wp_chosen_name(report, choice),
                   wp_word(WP_ORIGINS, report->choices[choice].origin));
}

enum cli_status cli_report_defaults(const struct cli_arguments *arguments)
{
    const struct wp_format *format = wp_format_named(arguments->format);
    const struct wp_traffic *traffic = &arguments->traffic;
    struct wp_report report = {.settings = arguments->settings, .probe_declined = true};

    if (arguments->duration > 0 || arguments->max_p99 > 0 || arguments->repeat > 0 ||
        traffic->clients > 0 || traffic->rate > 0 || traffic->checkpoint > 0 || format == NULL)
        return cli_fail(CLI_USAGE, "--no-probe times nothing, so it takes no option that does");
    if (complete(&report.settings) != CLI_OK)
        return CLI_USAGE;
    WP_SET(report.version, "%s", WALPROBE_VERSION);
    WP_SET(report.system.directory, "%s", cli_probe_of(arguments).directory);
    answer_with_defaults(&report);
    if (strcmp(arguments->format, "text") == 0)
        return cli_deliver_report(arguments, &report, write_defaults);
    return cli_deliver_report(arguments, &report, format->write);
}
