/* The choices in a named engine's own settings, and what they should gain. */
#include "decide.h"

static void advise_on_choice(struct wp_report *report, const struct wp_log *log, int choice)
{
    const struct wp_preference *preference = &report->settings.preferences[choice];
    int method = report->choices[choice].value;
    bool stays = method == preference->engine_default;
    bool given = method == preference->pinned || method == preference->default_method;
    const char *verb = stays ? "Keep" : given ? "To match this run, set" : "Set";
    const char *settings = log->settings;
    char row[WP_LINE_MAX];

    while (wp_next_field(&settings, ';', row, sizeof row)) {
        const char *setting = wp_split(row, ':');

        if (wp_method_named(choice, row) == method) {
            wp_remark(&report->advice, "%s %s.", verb, setting);
            return;
        }
    }
    if (!stays)
        wp_remark(&report->advice, "%s has no setting for %s.", log->engine,
                  wp_chosen_name(report, choice));
}

void wp_advise(const struct wp_record *record, struct wp_report *report)
{
    const struct wp_log *log = wp_log(record->settings.log);
    double share = 1; /* of the time that a commit takes with the engine's defaults */
    bool timed = false;

    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        const struct wp_decision *decision = &report->choices[choice];
        const struct wp_race *race = &record->samples.races[choice];

        if (record->settings.preferences[choice].engine_default != 0)
            advise_on_choice(report, log, choice);
        /* Only a race on the log itself tells what the engine would gain. */
        if (!race->finished || race->deciding != WP_LOG)
            continue;
        timed |= decision->origin == WALPROBE_ORIGIN_MEASURED;
        if (decision->value != race->default_method)
            share *= wp_mean_ratio(&record->samples, choice, decision->value);
    }
    if (report->advice.count == 0)
        wp_remark(&report->advice, "%s has no setting for these methods.", log->engine);
    if (share < 1)
        wp_remark(&report->advice,
                  "Expect %s times as many commits a second from one client, if the log is what "
                  "holds %s back.",
                  WP_FIXED(1 / share, 1), log->engine);
    else if (timed)
        wp_remark(&report->advice, "No change of method was shown to make %s faster here.",
                  log->engine);
}
