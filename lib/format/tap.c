/* One test point for each verdict and choice. A harness follows a test by its name, so the result
 * is in a comment. Only an expectation can fail a point; a fake or failing method that none names
 * is shown as a known failure. */
#include "whole.h"

void wp_put_test_point(struct wp_text *out, unsigned number, enum wp_outcome outcome,
                       const char *words)
{
    wp_put(out, "%sok %u - %s%s\n", outcome == WP_FAILED ? "not " : "", number, words,
           outcome == WP_CANNOT_TELL ? " # SKIP cannot tell" : "");
}

static int answers_shown(const struct wp_report *report, const struct wp_style *style)
{
    return style->expectations.values[WP_ANSWERS - 1] != 0
               ? WP_ANSWERS
               : WP_ANSWERS - WP_CHOICES + wp_choice_count(&report->settings);
}

int wp_tap_points(const struct wp_report *report, const struct wp_style *style)
{
    return answers_shown(report, style) + style->expectations.safe;
}

static void put_safety_point(struct wp_text *out, const struct wp_report *report, unsigned number)
{
    char line[WP_LINE_MAX];

    wp_put_test_point(out, number, wp_judge_safety(report, line), "commits are safe");
    WP_PUT_COMMENT(out, "%s", line);
}

void wp_write_tap(struct wp_text *out, const struct wp_report *report, const struct wp_style *style)
{
    int answers = answers_shown(report, style);

    wp_put(out, "TAP version 13\n1..%d\n", wp_tap_points(report, style) + style->more_points);
    wp_put_origin(out, report, "# ");
    for (int answer = 0; answer < answers; answer++) {
        char name[WP_LINE_MAX];
        char words[WP_LINE_MAX];
        enum wp_outcome outcome = style->outcomes[answer];
        int expected = style->expectations.values[answer];
        bool is_free_verdict = wp_answer_choice(answer) == 0 && expected == 0;
        int value = wp_answer_value(report, answer);

        WP_SET(name, "%s.%s", wp_answer_choice(answer) == 0 ? "verdict" : "choice",
               wp_answer_name(answer));
        if (is_free_verdict &&
            (value == WALPROBE_VERDICT_FAKE || report->verdicts[answer + 1].error[0] != '\0')) {
            WP_ADD(name, " # TODO no expectation was given");
            outcome = WP_FAILED;
        } else if (is_free_verdict && value == WALPROBE_VERDICT_UNVERIFIED) {
            outcome = WP_CANNOT_TELL;
        }
        wp_put_test_point(out, (unsigned)answer + 1, outcome, name);
        WP_PUT_COMMENT(out, "%s", wp_describe_answer(words, report, answer, expected));
        WP_PUT_COMMENT(out, "%s", wp_answer_reason(report, answer));
    }
    if (style->expectations.safe)
        put_safety_point(out, report, (unsigned)answers + 1);
}
