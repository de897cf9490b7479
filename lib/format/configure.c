/* What the probe tells the build systems' script: lines of blank-separated words, the last of
 * which may be free text. A change of meaning here needs a new WALPROBE_PROTOCOL.
 *
 *   answer NAME VALUE ORIGIN [DETAIL]    NAME is a cache variable without walprobe_cv_
 *   departs NAME FILESYSTEM              measuring led this choice away from its default
 *   warning TEXT
 *   log TEXT
 *   end
 */
#include "formats.h"
#include "header_rows.h"

static void put_free_line(struct wp_text *out, const char *text)
{
    wp_put_printable(out, text);
    wp_put(out, "\n");
}

static void put_log_line(void *data, const char *line)
{
    wp_put(data, "log %s\n", line);
}

static void put_fast_answer(struct wp_text *out, const struct wp_report *report, int choice,
                            const char *method)
{
    wp_put(out, "answer fast_%s %s %s\n", method, wp_is_fast(report, choice, method) ? "yes" : "no",
           report->choices[choice].origin == WALPROBE_ORIGIN_MEASURED ? "measured" : "default");
}

void wp_write_configure(struct wp_text *out, const struct wp_report *report,
                        const struct wp_style *style)
{
    char storage[WP_LINE_MAX];

    (void)style;
    for (int check = 1; check < WP_CHECKS_END; check++) {
        const struct wp_verdict *verdict = &report->verdicts[check];
        bool tested = verdict->value != WALPROBE_VERDICT_UNVERIFIED;

        wp_put(out, "answer verdict_%s %s %s ", wp_check_name(check),
               wp_word(WP_VERDICTS, verdict->value), tested ? "measured" : "default");
        if (verdict->value == WALPROBE_VERDICT_REAL && verdict->flush != 0)
            wp_put(out, "flush %s", wp_word(WP_FLUSHES, verdict->flush));
        put_free_line(out, tested ? "" : verdict->reason);
    }
    for (int choice = 1; choice <= wp_choice_count(&report->settings); choice++) {
        const struct wp_decision *decision = &report->choices[choice];
        const char *name = wp_choice(choice)->name;

        wp_put(out, "answer %s %s %s ", name, wp_chosen_name(report, choice),
               wp_word(WP_ORIGINS, decision->origin));
        put_free_line(out, decision->origin == WALPROBE_ORIGIN_DEFAULT ? decision->reason : "");
        if (decision->origin == WALPROBE_ORIGIN_MEASURED &&
            decision->value != report->settings.preferences[choice].default_method) {
            wp_put(out, "departs %s ", name);
            put_free_line(out, wp_describe_storage(storage, &report->system));
        }
    }
    for (const struct wp_featured *row = wp_featured_methods(); row->name != NULL; row++)
        put_fast_answer(out, report, row->choice, row->method);
    for (unsigned i = 0; i < report->warnings.count; i++) {
        wp_put(out, "warning ");
        put_free_line(out, report->warnings.lines[i]);
    }
    wp_tell_evidence(report, put_log_line, out);
    wp_put(out, "end\n");
}
