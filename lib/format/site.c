/* A CONFIG_SITE fragment that replays the answers in any build. Outside its comments it holds
 * only names from our own tables, and numbers. */
#include "formats.h"
#include "header_rows.h"

#include <inttypes.h>

/* What the method had to beat. A build warns if its host has another default. A choice that
 * --choices left out is pinned too, but only to that default. */
static const char *default_name(const struct wp_report *report, int choice)
{
    bool is_unused = (report->unused_choices & 1U << choice) != 0;

    if (report->choices[choice].origin == WALPROBE_ORIGIN_PINNED && !is_unused)
        return "pinned";
    return wp_word(choice, report->settings.preferences[choice].default_method);
}

void wp_write_site(struct wp_text *out, const struct wp_report *report,
                   const struct wp_style *style)
{
    const struct wp_settings *settings = &report->settings;
    bool direct = wp_choice_count(settings) < WALPROBE_CHOICE_WRITE
                      ? settings->direct
                      : report->choices[WALPROBE_CHOICE_WRITE].value == WALPROBE_WRITE_DIRECT;
    char commits[WP_LINE_MAX];

    (void)style;
    if (!wp_begin_advice(out, report, "# "))
        return;
    wp_put(out, "# Use it as: CONFIG_SITE=/path/to/this/file ./configure\n");
    for (int choice = 1; choice <= wp_choice_count(&report->settings); choice++) {
        wp_put(out, "\n");
        WP_PUT_COMMENT(out, "%s: %s", wp_word(WP_ORIGINS, report->choices[choice].origin),
                       report->choices[choice].reason);
        wp_put(out, ": ${walprobe_cv_%s=%s}\n", wp_choice(choice)->name,
               wp_chosen_name(report, choice));
        wp_put(out, ": ${walprobe_default_%s=%s}\n", wp_choice(choice)->name,
               default_name(report, choice));
    }
    wp_put(out, "\n");
    for (int check = 1; check < WP_CHECKS_END; check++)
        if (!report->verdicts[check].omitted)
            wp_put(out, ": ${walprobe_cv_verdict_%s=%s}\n", wp_check_name(check),
                   wp_word(WP_VERDICTS, report->verdicts[check].value));
    for (const struct wp_featured *row = wp_featured_methods(); row->name != NULL; row++)
        wp_put(out, ": ${walprobe_cv_fast_%s=%s}\n", row->method,
               wp_is_fast(report, row->choice, row->method) ? "yes" : "no");
    wp_put(out, "\n# configure warns if its own settings differ from these.\n");
    wp_put(out, ": ${walprobe_site_block_size=%" PRIu64 "}\n", settings->block_size);
    wp_put(out, ": ${walprobe_site_segment_size=%" PRIu64 "}\n", settings->segment_size);
    wp_put(out, ": ${walprobe_site_workload=%s}\n", wp_workload_name(settings));
    wp_put(out, ": ${walprobe_site_direct=%s}\n", direct ? "yes" : "no");
    if (settings->background == WP_AUTO_RATE)
        wp_put(out, ": ${walprobe_site_background=auto}\n");
    else if (settings->background != 0)
        wp_put(out, ": ${walprobe_site_background=%" PRIu64 "}\n", settings->background);
    if (settings->workload != WP_LOG && settings->log == 0)
        return;
    wp_put(out, ": ${walprobe_site_log=%s}\n",
           settings->log != 0 ? wp_word(WP_LOGS, settings->log) : "none");
    wp_put(out, ": ${walprobe_site_commits=%s}\n", wp_describe_commits(commits, settings));
    wp_put(out, ": ${walprobe_site_align=%" PRIu64 "}\n", settings->align);
    wp_put(out, ": ${walprobe_site_recycled=%s}\n", settings->recycled ? "yes" : "no");
}
