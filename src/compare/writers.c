#include "compare.h"

static const struct {
    const char *key, *heading;
} topic_table[WP_TOPICS] = {
    [WP_SETUP] = {"setup", "Set-up"},
    [WP_VERDICT] = {"verdicts", "Verdicts"},
    [WP_FLUSH_COUNT] = {"flushes", "Flushes per commit"},
    [WP_CHOICE] = {"choices", "Choices"},
    [WP_COST] = {"costs", "Cost of a commit"},
    [WP_TAIL] = {"tails", "Tail of the chosen methods"},
    [WP_SPEED] = {"speed", "Speed"},
    [WP_EXPECTATION] = {"expectations", "Expectations"},
};

static const struct {
    const char *key, *headline, *mark;
} outcome_table[] = {
    [WP_FINE] = {"ok", "No regression", ""},
    [WP_CANNOT_TELL] = {"cannot_tell", "Cannot tell", "  CANNOT TELL"},
    [WP_FAILED] = {"regression", "Regression", "  REGRESSION"},
};

enum { CHANGE_MAX = 5 * WP_LINE_MAX };

/* "8.2 ms -> 10.3 ms, +25% (spread 2%)", in TO of CHANGE_MAX bytes. */
static const char *describe_change(char *to, const struct wp_finding *finding)
{
    wp_format(to, CHANGE_MAX, "%s", finding->before);
    if (finding->changed)
        wp_append(to, CHANGE_MAX, "%s%s", finding->topic == WP_EXPECTATION ? ", " : " -> ",
                  finding->after);
    if (finding->topic == WP_SPEED)
        wp_append(to, CHANGE_MAX, ", %s%s%% (spread %s%%)", finding->ratio > 0.995 ? "+" : "",
                  WP_FIXED(100 * (finding->ratio - 1), 0), WP_FIXED(100 * finding->uncertainty, 0));
    return to;
}

static void put_lines(struct wp_text *out, const char *label, const struct wp_remarks *remarks)
{
    for (unsigned i = 0; i < remarks->count; i++)
        wp_put_wrapped(out, "", "  ", "%s: %s.", label, remarks->lines[i]);
}

static void put_headline(struct wp_text *out, const struct wp_comparison *comparison)
{
    const struct wp_finding *first = NULL;
    unsigned more = 0;
    char line[WP_LINE_MAX];
    char change[CHANGE_MAX];

    for (unsigned i = 0; i < comparison->finding_count && comparison->outcome != WP_FINE; i++) {
        if (comparison->findings[i].outcome != comparison->outcome)
            continue;
        more += first != NULL;
        first = first != NULL ? first : &comparison->findings[i];
    }
    WP_SET(line, "%s", outcome_table[comparison->outcome].headline);
    if (first != NULL)
        WP_ADD(line, ": %s: %s%s", first->name, describe_change(change, first),
               first->topic == WP_FLUSH_COUNT ? " flushes"
               : first->unverified            ? ", unverified"
                                              : "");
    if (more > 0)
        WP_ADD(line, ", and %u more", more);
    wp_put_wrapped(out, "", "  ", "%s.", line);
}

static void put_topic(struct wp_text *out, const struct wp_comparison *comparison,
                      enum wp_topic topic)
{
    char change[CHANGE_MAX];
    unsigned compared = 0;
    unsigned shown = 0;

    for (const struct wp_finding *finding = comparison->findings;
         finding < comparison->findings + comparison->finding_count; finding++) {
        if (finding->topic != topic)
            continue;
        compared++;
        if (!finding->changed)
            continue;
        if (shown++ == 0 && topic == WP_SPEED && comparison->noisy)
            wp_put(out, "\nSpeed (only shown, since the processors were contended or emulated)\n");
        else if (shown == 1 && topic == WP_SPEED)
            wp_put(out, "\nSpeed%s (a regression is past both the spread and +%s%%)\n",
                   finding->unverified ? " of unverified syncs" : "",
                   WP_FIXED(100 * comparison->threshold, 0));
        else if (shown == 1)
            wp_put(out, "\n%s\n", topic_table[topic].heading);
        wp_put_wrapped(out, "  ", "      ", "%-24s %s%s", finding->name,
                       describe_change(change, finding), outcome_table[finding->outcome].mark);
        wp_put_wrapped(out, "      ", "      ", "%s", finding->remark);
    }
    if (compared == 0 && comparison->of_crash_tests)
        return;
    if (shown == 0 && topic != WP_EXPECTATION && topic != WP_COST && topic != WP_TAIL)
        wp_put(out, "\n%s: %s\n", topic_table[topic].heading,
               compared > 0 ? "unchanged" : "not compared");
}

void wp_write_comparison_text(struct wp_text *out, const struct wp_comparison *comparison)
{
    if (comparison->outcome == WP_CANNOT_TELL && comparison->gaps.count > 0) {
        put_lines(out, outcome_table[WP_CANNOT_TELL].headline, &comparison->gaps);
    } else {
        put_headline(out, comparison);
        put_lines(out, "Not judged", &comparison->gaps);
    }
    put_lines(out, "Not looked at", &comparison->unseen);
    if (comparison->old_count + comparison->new_count > 2)
        wp_put(out, "Compared %u old report%s with %u new.\n", comparison->old_count,
               wp_plural(comparison->old_count), comparison->new_count);
    for (enum wp_topic topic = 0; topic < WP_TOPICS; topic++)
        put_topic(out, comparison, topic);
}

static void put_json_finding(struct wp_text *out, const struct wp_finding *finding)
{
    wp_put_json_member(out, "\n    {", "name", finding->name);
    wp_put_json_member(out, ", ", "old", finding->before);
    wp_put_json_member(out, ", ", "new", finding->after);
    wp_put_json_member(out, ", ", "result", outcome_table[finding->outcome].key);
    if (finding->topic == WP_SPEED)
        wp_put(out, ", \"ratio\": %s, \"uncertainty\": %s", WP_FIXED(finding->ratio, 3),
               WP_FIXED(finding->uncertainty, 3));
    wp_put_json_member(out, ", ", "remark", finding->remark);
    wp_put(out, "%s}", finding->unverified ? ", \"unverified\": true" : "");
}

void wp_write_comparison_json(struct wp_text *out, const struct wp_comparison *comparison)
{
    wp_put_json_member(out, "{\n  ", "result", outcome_table[comparison->outcome].key);
    wp_put(out, ",\n  \"old_reports\": %u, \"new_reports\": %u,\n", comparison->old_count,
           comparison->new_count);
    for (enum wp_topic topic = 0; topic < WP_TOPICS; topic++) {
        unsigned shown = 0;

        wp_put(out, "  \"%s\": [", topic_table[topic].key);
        for (unsigned i = 0; i < comparison->finding_count; i++) {
            if (comparison->findings[i].topic != topic || !comparison->findings[i].changed)
                continue;
            wp_put(out, "%s", shown++ > 0 ? "," : "");
            put_json_finding(out, &comparison->findings[i]);
        }
        wp_put(out, "%s],\n", shown > 0 ? "\n  " : "");
    }
    wp_put_json_remarks(out, "advice", &comparison->gaps);
    wp_put_json_remarks(out, "not_looked_at", &comparison->unseen);
    wp_put(out, "  \"threshold_percent\": %s\n}\n", WP_FIXED(100 * comparison->threshold, 1));
}

/* The set-up is outside text, so it goes in comments; the test points hold only our own words. */
void wp_write_comparison_tap(struct wp_text *out, const struct wp_comparison *comparison)
{
    char change[CHANGE_MAX];
    unsigned number = 0;

    wp_put(out, "TAP version 13\n");
    for (unsigned i = 0; i < comparison->unseen.count; i++)
        WP_PUT_COMMENT(out, "Not looked at: %s", comparison->unseen.lines[i]);
    for (const struct wp_finding *finding = comparison->findings;
         finding < comparison->findings + comparison->finding_count; finding++) {
        char words[WP_LINE_MAX];

        if (finding->topic == WP_SETUP) {
            if (finding->changed)
                WP_PUT_COMMENT(out, "%s: %s", finding->name, describe_change(change, finding));
            continue;
        }
        WP_SET(words, "%s: %s", topic_table[finding->topic].key, finding->name);
        wp_put_test_point(out, ++number, finding->outcome, words);
        WP_PUT_COMMENT(out, "%s%s%s%s", describe_change(change, finding),
                       finding->unverified ? ", unverified" : "",
                       finding->remark[0] != '\0' ? ": " : "", finding->remark);
    }
    for (unsigned i = 0; i < comparison->gaps.count; i++) {
        wp_put_test_point(out, ++number, WP_CANNOT_TELL, "everything was judged");
        WP_PUT_COMMENT(out, "%s", comparison->gaps.lines[i]);
    }
    wp_put(out, "1..%u\n", number);
}
