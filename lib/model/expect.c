#include "expect.h"

static int refuse_expectation(const char *item, int answer, char *error)
{
    char valid[WP_NAME_MAX];

    if (answer < WP_ANSWERS)
        return wp_refuse(error, "invalid --expect '%s': %s takes one value of %s", item,
                         wp_answer_name(answer),
                         wp_answer_choice(answer) == 0 ? wp_words(valid, WP_VERDICTS)
                                                       : wp_words(valid, wp_answer_choice(answer)));
    wp_format(error, WP_LINE_MAX, "invalid --expect '%s': expected NAME=VALUE, with a name of",
              item);
    for (answer = 0; answer < WP_ANSWERS; answer++)
        wp_append(error, WP_LINE_MAX, "%s %s", answer > 0 ? "," : "", wp_answer_name(answer));
    return -EINVAL;
}

int wp_expect(struct wp_expectations *expectations, const char *list, char *error)
{
    char item[WP_NAME_MAX];

    while (wp_next_field(&list, ',', item, sizeof item)) {
        const char *word = item;
        char name[WP_NAME_MAX];
        int answer = 0;
        int value;

        wp_next_field(&word, '=', name, sizeof name);
        while (answer < WP_ANSWERS && strcmp(wp_answer_name(answer), name) != 0)
            answer++;
        if (answer == WP_ANSWERS || word == NULL)
            return refuse_expectation(item, answer, error);
        value = wp_answer_choice(answer) == 0 ? wp_word_value(WP_VERDICTS, word)
                                              : wp_word_value(wp_answer_choice(answer), word);
        if (value == 0 ||
            (expectations->values[answer] != 0 && expectations->values[answer] != value))
            return refuse_expectation(item, answer, error);
        expectations->values[answer] = value;
    }
    return 0;
}

/* Was the answer left open by a check or a race that could not finish? A call that fails is
 * settled. */
static bool is_unsettled(const struct wp_report *report, int answer)
{
    int choice = wp_answer_choice(answer);

    if (!report->probed || choice == 0)
        return !report->probed || (wp_answer_value(report, answer) == WALPROBE_VERDICT_UNVERIFIED &&
                                   !report->verdicts[answer + 1].fails);
    return choice != WALPROBE_CHOICE_EXTEND && choice != WALPROBE_CHOICE_TREE_SYNC &&
           report->choices[choice].origin == WALPROBE_ORIGIN_DEFAULT &&
           !report->settings.no_timing && wp_report_status(report) == WALPROBE_RUN_OK;
}

enum wp_outcome wp_judge_answer(const struct wp_report *report, int answer, int expected)
{
    if (expected == 0 || expected == wp_answer_value(report, answer))
        return WP_FINE;
    return is_unsettled(report, answer) ? WP_CANNOT_TELL : WP_FAILED;
}
