/* What the formats for people pick out of a report, and how they paint it. */
#include "engines.h"

void wp_put_painted(struct wp_text *out, const struct wp_style *style, const char *colour,
                    const char *word, int width)
{
    if (style->colour && colour != NULL)
        wp_put(out, "\033[%sm%-*s\033[0m", colour, width, word);
    else
        wp_put(out, "%-*s", width, word);
}

bool wp_is_shown(const struct wp_report *report, int choice)
{
    const struct wp_preference *preference = &report->settings.preferences[choice];

    if (report->settings.log == 0)
        return choice <= wp_choice_count(&report->settings);
    return preference->offered[0] != 0 || preference->pinned != 0;
}

const char *wp_counting_caveat(const struct wp_report *report, bool with_second_file)
{
    const struct wp_engine *engine = wp_engine_of_log(report->settings.log);

    if (with_second_file || (engine != NULL && engine->second_file.syncs == 0))
        return "";
    return ", counting one sync to a commit";
}

int wp_chosen_combination(const struct wp_report *report)
{
    const struct wp_setup chosen = wp_chosen_setup(report);

    for (int number = 1; number <= WP_MAX_COMBINATIONS; number++)
        if (wp_is_same_setup(&report->combinations[number], &chosen))
            return number;
    return 0;
}
