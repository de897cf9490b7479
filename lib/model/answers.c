/* The verdicts and choices of a report as one list. */
#include "whole_report.h"

int wp_answer_choice(int answer)
{
    return WP_MAX(0, answer + 2 - WP_CHECKS_END);
}

const char *wp_answer_name(int answer)
{
    int choice = wp_answer_choice(answer);

    return choice != 0 ? wp_choice(choice)->name : wp_check_name(answer + 1);
}

const char *wp_answer_word(int answer, int value)
{
    int choice = wp_answer_choice(answer);

    return choice != 0 ? wp_word(choice, value) : wp_word(WP_VERDICTS, value);
}

int wp_answer_value(const struct wp_report *report, int answer)
{
    int choice = wp_answer_choice(answer);

    return choice != 0 ? report->choices[choice].value : report->verdicts[answer + 1].value;
}

const char *wp_answer_reason(const struct wp_report *report, int answer)
{
    int choice = wp_answer_choice(answer);

    return choice != 0 ? report->choices[choice].reason : report->verdicts[answer + 1].reason;
}

const char *wp_describe_answer(char *to, const struct wp_report *report, int answer, int expected)
{
    int found = wp_answer_value(report, answer);

    wp_format(to, WP_LINE_MAX, "%s is %s", wp_answer_name(answer), wp_answer_word(answer, found));
    if (wp_answer_choice(answer) == 0 && report->verdicts[answer + 1].fails)
        wp_append(to, WP_LINE_MAX, ", since it fails");
    if (expected != 0 && expected != found)
        wp_append(to, WP_LINE_MAX, ", but %s was expected", wp_answer_word(answer, expected));
    return to;
}
