/* What the probe tells configure, Meson and CMake: lines of blank-separated words, the last of
 * which may be free text. A change of meaning here needs a new WALPROBE_PROTOCOL.
 *
 *   answer NAME VALUE ORIGIN [DETAIL]    NAME is a cache variable without walprobe_cv_
 *   departs NAME FILESYSTEM              measuring led this choice away from its default
 *   warning TEXT
 *   log TEXT
 *   end
 */
#include "formats.h"

static void put_free_line(struct wp_text *out, const char *text)
{
    wp_put_printable(out, text);
    wp_put(out, "\n");
}

static void put_log_line(void *data, const char *line)
{
    wp_put(data, "log %s\n", line);
}

static void put_fast_answer(struct wp_text *out, const struct wp_report *report,
                            enum wp_subject subject)
{
    const struct wp_method *method = wp_subject_method(subject);

    wp_put(out, "answer fast_%s %s %s\n", method->name, wp_is_fast(report, subject) ? "yes" : "no",
           report->choices[method->choice].origin == WALPROBE_ORIGIN_MEASURED ? "measured"
                                                                              : "default");
}

void wp_write_configure(struct wp_text *out, const struct wp_report *report,
                        const struct wp_style *style)
{
    char storage[WP_LINE_MAX];

    (void)style;
    for (enum wp_subject subject = 0; subject < WP_SUBJECTS; subject++) {
        const struct wp_verdict *verdict = &report->verdicts[subject];
        bool tested = verdict->value != WALPROBE_VERDICT_UNVERIFIED;

        wp_put(out, "answer verdict_%s %s %s ", wp_subject_method(subject)->name,
               wp_word(WP_VERDICTS, verdict->value), tested ? "measured" : "default");
        if (verdict->value == WALPROBE_VERDICT_REAL && verdict->flush != 0)
            wp_put(out, "flush %s", wp_word(WP_FLUSHES, verdict->flush));
        put_free_line(out, tested ? "" : verdict->reason);
    }
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        const struct wp_decision *decision = &report->choices[choice];
        const char *name = wp_choice_info(choice)->name;

        wp_put(out, "answer %s %s %s ", name, wp_chosen_name(report, choice),
               wp_word(WP_ORIGINS, decision->origin));
        put_free_line(out, decision->origin == WALPROBE_ORIGIN_DEFAULT ? decision->reason : "");
        if (decision->origin == WALPROBE_ORIGIN_MEASURED &&
            decision->value != report->settings.wishes[choice].fallback) {
            wp_put(out, "departs %s ", name);
            put_free_line(out, wp_describe_storage(storage, &report->system));
        }
    }
    put_fast_answer(out, report, WP_OPEN_DATASYNC);
    put_fast_answer(out, report, WP_POSIX_FALLOCATE);
    for (unsigned i = 0; i < report->warnings.count; i++) {
        wp_put(out, "warning ");
        put_free_line(out, report->warnings.lines[i]);
    }
    wp_tell_evidence(report, put_log_line, out);
    wp_put(out, "end\n");
}
