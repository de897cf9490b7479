/* The choices in the syntax of the named engine's own file, or else of postgresql.conf. A server
 * refuses to start on a setting that it does not know, so a line is in force only if it suits every
 * release that it may be pasted into. Nor may a mere default undo what somebody set on purpose. */
#include "engines.h"

static void put_setting(struct wp_text *out, const struct wp_report *report,
                        const struct wp_advice *advice, const char *comment)
{
    const struct wp_setting *row = advice->setting;
    const struct wp_decision *decision = &report->choices[row->choice];
    bool held = advice->held_back[0] != '\0';

    wp_put(out, "\n");
    wp_put_wrapped(out, comment, comment, "%s (%s): %s.", wp_chosen_name(report, row->choice),
                   wp_word(WP_ORIGINS, decision->origin), decision->reason);
    for (size_t i = 0; i < WP_MOST_CAUTIONS && row->cautions[i] != NULL; i++)
        wp_put_wrapped(out, comment, comment, "%s", row->cautions[i]);
    if (row->line == NULL)
        return;
    if (held)
        wp_put_wrapped(out, comment, comment,
                       "%s %s:", row->is_default ? "This is the default; set it" : "Set this",
                       advice->held_back);
    else if (row->is_default)
        wp_put_wrapped(out, comment, comment, "This is the default:");
    wp_put(out, "%s%s\n", held || row->is_default ? wp_engine_of(report)->comment : "", row->line);
}

void wp_write_conf(struct wp_text *out, const struct wp_report *report,
                   const struct wp_style *style)
{
    const struct wp_engine *engine = wp_engine_of(report);
    struct wp_advice advice[WP_MOST_ADVICE];
    unsigned count = wp_gather_advice(report, advice);
    char comment[WP_NAME_MAX];

    (void)style;
    WP_SET(comment, "%s ", engine->comment);
    if (!wp_begin_advice(out, report, comment))
        return;
    wp_put_wrapped(out, comment, comment, "%s skips syncs with %s.", engine->name,
                   engine->syncing_off);
    if (count == 0)
        wp_put_wrapped(out, comment, comment, "It has no setting for these methods.");
    else if (engine->has_section_once)
        wp_put_wrapped(out, comment, comment,
                       "Paste this right under the line %s; the first of two values counts.",
                       engine->section);
    else if (engine->section != NULL)
        wp_put(out, "%s\n", engine->section);
    for (unsigned i = 0; i < count; i++)
        put_setting(out, report, &advice[i], comment);
}
