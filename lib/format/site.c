/* A CONFIG_SITE fragment that replays the answers in any build. Outside its comments it holds
 * only names from our own tables, and numbers. */
#include "formats.h"

#include <inttypes.h>

static void put_site_fast(struct wp_text *out, const struct wp_report *report,
                          enum wp_subject subject)
{
    wp_put(out, ": ${walprobe_cv_fast_%s=%s}\n", wp_subject_method(subject)->name,
           wp_is_fast(report, subject) ? "yes" : "no");
}

void wp_write_site(struct wp_text *out, const struct wp_report *report,
                   const struct wp_style *style)
{
    const struct wp_settings *settings = &report->settings;

    (void)style;
    if (!wp_begin_advice(out, report))
        return;
    wp_put(out, "# Use it as: CONFIG_SITE=/path/to/this/file ./configure\n");
    for (int choice = 1; choice <= WP_CHOICES; choice++) {
        wp_put(out, "\n");
        WP_PUT_COMMENT(out, "%s: %s", wp_word(WP_ORIGINS, report->choices[choice].origin),
                       report->choices[choice].reason);
        wp_put(out, ": ${walprobe_cv_%s=%s}\n", wp_choice_info(choice)->name,
               wp_chosen_name(report, choice));
    }
    wp_put(out, "\n");
    for (enum wp_subject subject = 0; subject < WP_SUBJECTS; subject++)
        wp_put(out, ": ${walprobe_cv_verdict_%s=%s}\n", wp_subject_method(subject)->name,
               wp_word(WP_VERDICTS, report->verdicts[subject].value));
    put_site_fast(out, report, WP_OPEN_DATASYNC);
    put_site_fast(out, report, WP_POSIX_FALLOCATE);
    wp_put(out, "\n# configure warns if its own settings differ from these.\n");
    wp_put(out, ": ${walprobe_site_block_size=%" PRIu64 "}\n", settings->block_size);
    wp_put(out, ": ${walprobe_site_segment_size=%" PRIu64 "}\n", settings->segment_size);
    wp_put(out, ": ${walprobe_site_workload=%s}\n", wp_workload_name(settings));
    wp_put(out, ": ${walprobe_site_direct=%s}\n", settings->direct ? "yes" : "no");
}
