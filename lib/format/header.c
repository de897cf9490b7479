/* The C header. It holds choices and verdicts only, so that equal answers give equal bytes. */
#include "formats.h"
#include "header_rows.h"

struct header_fields {
    const char *stem, *purpose, *name, *number, *answer, *real, *fast;
};

static const char *field_text(const struct header_fields *fields, const char *key)
{
    const char *const pairs[][2] = {{"stem}", fields->stem},     {"purpose}", fields->purpose},
                                    {"name}", fields->name},     {"number}", fields->number},
                                    {"answer}", fields->answer}, {"real}", fields->real},
                                    {"fast}", fields->fast}};

    for (size_t i = 0; i < WP_COUNT(pairs); i++)
        if (wp_starts_with(WP_IN_CASE(key, false), pairs[i][0]))
            return pairs[i][1];
    return "";
}

static const char *fill_in(char *to, const char *text, const struct header_fields *fields)
{
    to[0] = '\0';
    for (const char *brace; (brace = strchr(text, '{')) != NULL; text = strchr(brace, '}') + 1) {
        const char *field = field_text(fields, brace + 1);

        wp_append(to, WP_NAME_MAX, "%.*s%s", (int)(brace - text), text,
                  brace[1] <= 'Z' ? WP_IN_CASE(field, true) : field);
    }
    wp_append(to, WP_NAME_MAX, "%s", text);
    return to;
}

static void put_entries(struct wp_text *out, enum wp_header_part part, struct header_fields fields)
{
    char text[WP_NAME_MAX];
    char value[WP_NAME_MAX];

    for (const struct wp_header_line *entry = wp_header_lines(); entry->macro != NULL; entry++) {
        if (entry->part != part)
            continue;
        wp_put(out, "\n/* %s */\n", fill_in(text, entry->comment, &fields));
        if (fill_in(value, entry->value, &fields)[0] != '\0')
            wp_put(out, "#define %s %s\n", fill_in(text, entry->macro, &fields), value);
        else
            wp_put(out, "/* #undef %s */\n", fill_in(text, entry->macro, &fields));
    }
}

static void put_feature(struct wp_text *out, const struct wp_report *report, const char *name,
                        int choice, const char *method)
{
    int verdict = report->verdicts[wp_check_named(method)].value;

    put_entries(out, WP_FOR_FEATURE,
                (struct header_fields){.name = name,
                                       .answer = wp_word(WP_VERDICTS, verdict),
                                       .real = verdict == WALPROBE_VERDICT_REAL ? "1" : "",
                                       .fast = wp_is_fast(report, choice, method) ? "1" : ""});
}

void wp_write_header(struct wp_text *out, const struct wp_report *report,
                     const struct wp_style *style)
{
    const struct wp_method *method;

    (void)style;
    wp_put(out, "/* " WP_HEADER_TITLE " */\n#ifndef " WP_HEADER_GUARD "\n");
    wp_put(out, "/* " WP_HEADER_GUARD_COMMENT " */\n#define " WP_HEADER_GUARD "\n");
    /* Every constant is defined, even for a choice that is not made: in #if, two names that are
     * both undefined compare equal. */
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        for (int value = 1; (method = wp_method(choice, value)) != NULL; value++)
            put_entries(out, WP_FOR_METHOD,
                        (struct header_fields){wp_choice(choice)->stem, wp_choice(choice)->purpose,
                                               method->name, .number = WP_FIXED(value, 0)});
    for (int value = 1; wp_word(WP_VERDICTS, value)[0] != '\0'; value++)
        put_entries(out, WP_FOR_VERDICT,
                    (struct header_fields){.name = wp_word(WP_VERDICTS, value),
                                           .number = WP_FIXED(value, 0)});
    for (int choice = 1; choice <= wp_choice_count(&report->settings); choice++)
        put_entries(out, WP_FOR_CHOICE,
                    (struct header_fields){wp_choice(choice)->stem, wp_choice(choice)->purpose,
                                           .answer = wp_chosen_name(report, choice)});
    for (const struct wp_featured *row = wp_featured_methods(); row->name != NULL; row++)
        put_feature(out, report, row->name, row->choice, row->method);
    wp_put(out, "\n#endif\n");
}
