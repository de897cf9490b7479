/* Puts the reasons of a report into words, by filling in the fields of words.c. Every ratio is
 * taken from the report's own timings, so that it agrees with the table beside it. */
#include "formats.h"

/* A ratio this near to that which wins may fall on the other side in the next run. */
#define NEAR_MARGIN 0.1

struct telling {
    const struct wp_record *record;
    const struct wp_report *report;
    const struct wp_reason *reason;
};

const char *wp_setup_name(char *to, const struct wp_setup *setup, const struct wp_setup *other)
{
    to[0] = '\0';
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        if (setup->methods[choice] != other->methods[choice])
            wp_append(to, WP_NAME_MAX, "%s%s", to[0] != '\0' ? " with " : "",
                      wp_method(choice, setup->methods[choice])->name);
    return to;
}

double wp_shown_ratio(const struct wp_report *report, int choice, int method, int rival,
                      int workload, bool of_means)
{
    const struct wp_timing *ours = wp_find_timing(report, choice, method, workload);
    const struct wp_timing *theirs = wp_find_timing(report, choice, rival, workload);

    if (ours == NULL || theirs == NULL || wp_typical_time(theirs) <= 0)
        return 0;
    if (!of_means || theirs->mean_us <= 0)
        return wp_typical_time(ours) / wp_typical_time(theirs);
    return (ours->mean_us + WP_MAX(ours->creation_us, 0)) /
           (theirs->mean_us + WP_MAX(theirs->creation_us, 0));
}

static double ratio_on(const struct telling *telling, int workload, bool of_means)
{
    const struct wp_reason *reason = telling->reason;

    return wp_shown_ratio(telling->report, reason->choice, reason->method,
                          telling->record->samples.races[reason->choice].default_method, workload,
                          of_means);
}

/* "takes 0.52x the time of fdatasync on mixed, 1.00x on commit" */
static void add_ratios(char *to, const struct telling *telling)
{
    const struct wp_race *race = &telling->record->samples.races[telling->reason->choice];
    double deciding = ratio_on(telling, race->deciding, false);
    char name[WP_NAME_MAX];

    wp_append(to, WP_LINE_MAX, "takes %sx the time of %s", WP_FIXED(deciding, 2),
              wp_setup_name(name, &race->setups[race->default_method],
                            &race->setups[telling->reason->method]));
    if (wp_workload(race->deciding)->files == 0)
        wp_append(to, WP_LINE_MAX, " on %s", wp_workload(race->deciding)->name);
    for (int other = 1; other < WP_WORKLOADS_END; other++) {
        double ratio = ratio_on(telling, other, false);

        if (other != race->deciding && race->roles[other] != WP_NOT_RUN && ratio > 0)
            wp_append(to, WP_LINE_MAX, ", %sx on %s", WP_FIXED(ratio, 2), wp_workload(other)->name);
    }
    if (deciding > WP_CLEARLY_FASTER - NEAR_MARGIN && deciding < WP_CLEARLY_FASTER + NEAR_MARGIN)
        wp_append(to, WP_LINE_MAX, "; that lies at the margin, so another run may differ");
    else if (deciding < WP_CLEARLY_FASTER && telling->reason->why == WP_NOTHING_BETTER)
        wp_append(to, WP_LINE_MAX, "; but that did not hold round by round on every workload");
}

/* The fields that take more than a word. False if FIELD is none of them. */
static bool add_phrase(char *to, const char *field, const struct telling *telling)
{
    const struct wp_report *report = telling->report;
    const struct wp_reason *reason = telling->reason;
    const struct wp_race *race = &telling->record->samples.races[reason->choice];
    const struct wp_verdict *other = &report->other_write[WP_MIN(reason->check, WP_SYNC_METHODS)];
    const struct wp_lossy_feature *feature = telling->record->evidence.stack.lossy_feature;
    char name[WP_NAME_MAX];

    if (wp_starts_with(field, "{ratios}"))
        add_ratios(to, telling);
    else if (wp_starts_with(field, "{feature}") && feature != NULL)
        wp_append(to, WP_LINE_MAX, "%s", feature->name);
    else if (wp_starts_with(field, "{cure}") && feature != NULL)
        wp_append(to, WP_LINE_MAX, "%s", feature->cure);
    else if (wp_starts_with(field, "{shown_by}") && feature != NULL)
        wp_append(to, WP_LINE_MAX, "%s", feature->shown_by);
    else if (wp_starts_with(field, "{mean}"))
        wp_append(to, WP_LINE_MAX, "%s", WP_FIXED(ratio_on(telling, race->deciding, true), 2));
    else if (wp_starts_with(field, "{method}"))
        wp_append(to, WP_LINE_MAX, "%s",
                  reason->choice == WP_COMBINED ? wp_setup_name(name, &race->setups[reason->method],
                                                                &race->setups[race->default_method])
                                                : wp_method(reason->choice, reason->method)->name);
    else if (wp_starts_with(field, "{choice}"))
        wp_append(to, WP_LINE_MAX, "%s", wp_choice(reason->choice)->name);
    else if (wp_starts_with(field, "{other}"))
        wp_append(to, WP_LINE_MAX, "%s: %s", wp_word(WP_VERDICTS, other->value), other->reason);
    else if (wp_starts_with(field, "{where}") && report->system.filesystem[0] != '\0')
        wp_append(to, WP_LINE_MAX, " (%s)", report->system.filesystem);
    else if (wp_starts_with(field, "{log}") && report->settings.log != 0)
        wp_append(to, WP_LINE_MAX, "--log=%s", wp_log(report->settings.log)->name);
    else
        return false;
    return true;
}

static void add_field(char *to, const char *field, const struct telling *telling)
{
    const struct wp_report *report = telling->report;
    const struct wp_reason *reason = telling->reason;
    const struct wp_verdict *verdict = &report->verdicts[reason->check];
    const char *const words[][2] = {
        {"{left}", telling->record->left_because},
        {"{error}", wp_error_text(reason->error)},
        {"{filesystem}", report->system.filesystem},
        {"{disk}", report->system.device},
        {"{limit}", report->system.io_limit},
        {"{log}", "--workload=commit --write-methods=buffered,direct"},
        {"{device}", reason->device >= 0
                         ? telling->record->evidence.stack.devices[reason->device].name
                         : "the disk"},
        {"{check}", wp_check_name(reason->check)},
        {"{verdict}", wp_word(WP_VERDICTS, verdict->value)},
        {"{because}", verdict->reason},
    };

    if (add_phrase(to, field, telling))
        return;
    for (size_t i = 0; i < WP_COUNT(words); i++)
        if (wp_starts_with(field, words[i][0]))
            wp_append(to, WP_LINE_MAX, "%s", words[i][1]);
}

static void add_text(char *to, const char *text, const struct telling *telling)
{
    for (const char *field; (field = strchr(text, '{')) != NULL; text = strchr(field, '}') + 1) {
        wp_append(to, WP_LINE_MAX, "%.*s", (int)(field - text), text);
        add_field(to, field, telling);
    }
    wp_append(to, WP_LINE_MAX, "%s", text);
}

static void add_reason(char *to, struct telling *telling, const struct wp_reason *reason)
{
    telling->reason = reason;
    add_text(to, wp_reason_words(reason->why), telling);
}

static void explain_verdict(struct telling *telling, struct wp_verdict *verdict)
{
    verdict->reason[0] = '\0';
    add_reason(verdict->reason, telling, &verdict->cause);
    if (verdict->fails)
        WP_SET(verdict->error, "%s", wp_error_text(verdict->cause.error));
}

static void explain_decision(struct telling *telling, int choice, struct wp_decision *decision)
{
    const struct wp_race *race = &telling->record->samples.races[choice];

    WP_SET(decision->reason, "%s",
           decision->unverified ? "the syncs are unverified, so timing changes nothing; " : "");
    if (decision->barred != 0)
        WP_ADD(decision->reason,
               "%s takes %sx the time, but is never chosen unasked, since %s; otherwise ",
               wp_method(choice, decision->barred)->name,
               WP_FIXED(wp_shown_ratio(telling->report, choice, decision->barred,
                                       race->default_method, race->deciding, false),
                        2),
               wp_method(choice, decision->barred)->caveat);
    add_reason(decision->reason, telling, &decision->cause);
}

static void explain_remarks(struct telling *telling, struct wp_remarks *remarks)
{
    for (unsigned i = 0; i < remarks->count; i++) {
        remarks->lines[i][0] = '\0';
        add_reason(remarks->lines[i], telling, &remarks->causes[i]);
    }
}

void wp_explain(const struct wp_record *record, struct wp_report *report)
{
    struct telling telling = {record, report, NULL};

    for (int check = 1; check < WP_CHECKS_END; check++)
        explain_verdict(&telling, &report->verdicts[check]);
    for (int method = 1; method <= WP_SYNC_METHODS; method++)
        explain_verdict(&telling, &report->other_write[method]);
    explain_verdict(&telling, &report->second_descriptor);
    wp_describe_evidence(&record->evidence, report);
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        explain_decision(&telling, choice, &report->choices[choice]);
    explain_remarks(&telling, &report->warnings);
    explain_remarks(&telling, &report->notes);
}
