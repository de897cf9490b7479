#include "expect.h"

/* 0 or less for a verdict. */
static int answer_choice(int answer)
{
    return answer - WP_SUBJECTS + 1;
}

const char *wp_answer_name(int answer)
{
    return answer < WP_SUBJECTS ? wp_subject_method((enum wp_subject)answer)->name
                                : wp_choice_info(answer_choice(answer))->name;
}

const char *wp_answer_word(int answer, int value)
{
    return answer < WP_SUBJECTS ? wp_word(WP_VERDICTS, value)
                                : wp_method(answer_choice(answer), value)->name;
}

int wp_answer_value(const struct wp_report *report, int answer)
{
    return answer < WP_SUBJECTS ? report->verdicts[answer].value
                                : report->choices[answer_choice(answer)].value;
}

const char *wp_answer_reason(const struct wp_report *report, int answer)
{
    return answer < WP_SUBJECTS ? report->verdicts[answer].reason
                                : report->choices[answer_choice(answer)].reason;
}

static int refuse_expectation(const char *item, int answer, char *error)
{
    char valid[WP_NAME_MAX];

    wp_format(error, WP_LINE_MAX, "invalid --expect '%s': ", item);
    if (answer < WP_ANSWERS) {
        wp_append(error, WP_LINE_MAX, "%s takes one value of %s", wp_answer_name(answer),
                  answer < WP_SUBJECTS ? wp_words(valid, WP_VERDICTS, 0)
                                       : wp_method_names(valid, answer_choice(answer)));
        return -EINVAL;
    }
    wp_append(error, WP_LINE_MAX, "expected NAME=VALUE, with a name of");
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
        value = answer < WP_SUBJECTS ? wp_word_value(WP_VERDICTS, word)
                                     : wp_method_named(answer_choice(answer), word);
        if (value == 0 ||
            (expectations->values[answer] != 0 && expectations->values[answer] != value))
            return refuse_expectation(item, answer, error);
        expectations->values[answer] = value;
    }
    return 0;
}

/* Was the answer left open by a test or a race that could not finish? */
static bool is_unsettled(const struct wp_report *report, int answer)
{
    int choice = answer_choice(answer);

    if (!report->probed || answer < WP_SUBJECTS)
        return !report->probed || report->verdicts[answer].value == WALPROBE_VERDICT_UNVERIFIED;
    return choice <= WALPROBE_CHOICE_PREALLOC &&
           report->choices[choice].origin == WALPROBE_ORIGIN_DEFAULT &&
           !report->settings.no_timing && wp_report_status(report) == WALPROBE_RUN_OK;
}

enum wp_outcome wp_judge_answer(const struct wp_expectations *expectations,
                                const struct wp_report *report, int answer, char *words)
{
    int expected = expectations->values[answer];
    int found = wp_answer_value(report, answer);

    wp_format(words, WP_LINE_MAX, "%s is %s", wp_answer_name(answer),
              wp_answer_word(answer, found));
    if (expected == 0 || expected == found)
        return WP_FINE;
    wp_append(words, WP_LINE_MAX, ", but %s was expected", wp_answer_word(answer, expected));
    return is_unsettled(report, answer) ? WP_CANNOT_TELL : WP_FAILED;
}
