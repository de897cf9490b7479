/* Delivering a report, and the exit status that it earns. */
#include "cli.h"

enum cli_status cli_status_of(enum wp_outcome outcome)
{
    return outcome == WP_FAILED ? CLI_FAILED : outcome == WP_CANNOT_TELL ? CLI_CANNOT_TELL : CLI_OK;
}

enum cli_status cli_fail_for_default_sync(const struct wp_report *report)
{
    return cli_fail(CLI_CANNOT_TELL, "%s: %s", report->system.directory,
                    wp_default_sync_verdict(report)->reason);
}

/* A file for a server is seldom read, so doubt about its sync method is also said aloud. */
static void warn_of_sync(const struct wp_report *report)
{
    const struct wp_verdict *sync = &report->verdicts[report->choices[WALPROBE_CHOICE_SYNC].value];

    if (wp_does_sync(sync))
        return;
    cli_fail(CLI_OK, "warning: %s is %s: %s", wp_chosen_name(report, WALPROBE_CHOICE_SYNC),
             wp_word(WP_VERDICTS, sync->value), sync->reason);
}

/* Names each expectation that was not met, and returns the gravest outcome. */
static enum wp_outcome hold_to_expectations(const struct wp_report *report,
                                            const struct wp_style *style)
{
    enum wp_outcome worst = WP_FINE;
    char words[WP_LINE_MAX];

    if (style->expectations.safe)
        worst = wp_judge_safety(report, words);
    if (worst != WP_FINE)
        cli_fail(CLI_FAILED, "%s", words);
    for (int answer = 0; answer < WP_ANSWERS; answer++) {
        if (style->outcomes[answer] != WP_FINE)
            cli_fail(CLI_FAILED, "%s",
                     wp_describe_answer(words, report, answer, style->expectations.values[answer]));
        worst = WP_MAX(worst, style->outcomes[answer]);
    }
    return worst;
}

static enum cli_status require_finished_races(const struct wp_report *report)
{
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        const char *reason = report->choices[choice].reason;

        if (wp_starts_with(reason, wp_short_words(WP_TIMING_ENDED)))
            return cli_fail(CLI_CANNOT_TELL, "%s was not measured: %s", wp_choice(choice)->name,
                            reason);
    }
    return CLI_OK;
}

enum cli_status cli_deliver_report(const struct cli_arguments *arguments, struct wp_report *report,
                                   wp_writer *write)
{
    const struct wp_format *format = wp_format_named(arguments->format);
    struct wp_style style = {cli_wants_colour(arguments), arguments->verbose,
                             .expectations = arguments->expectations};
    bool lacks_advice = format != NULL && format->advises_server && !wp_can_advise(report);
    enum cli_placing placing = lacks_advice ? CLI_KEEP_EXISTING : CLI_REPLACE;
    struct wp_text out = {0};
    enum wp_outcome worst;
    enum cli_status status;

    cli_note_log(arguments, report);
    report->unused_choices = arguments->unused_choices;
    if (arguments->settings.engine_version != 0)
        report->settings.engine_version = arguments->settings.engine_version;
    if (arguments->settings.engine_version != 0 || report->advice.count == 0)
        wp_advise(report);
    for (int answer = 0; answer < WP_ANSWERS; answer++)
        style.outcomes[answer] = wp_judge_answer(report, answer, style.expectations.values[answer]);
    write(&out, report, &style);
    status = cli_deliver(&out, arguments->output, arguments->repeat ? CLI_ADD_TO_BATCH : placing);
    if (status != CLI_OK)
        return status;
    worst = hold_to_expectations(report, &style);
    if (worst == WP_FINE && lacks_advice)
        return cli_fail_for_default_sync(report);
    if (format != NULL && format->advises_server && !lacks_advice)
        warn_of_sync(report);
    if (worst == WP_FINE && arguments->is_required)
        return require_finished_races(report);
    return cli_status_of(worst);
}
