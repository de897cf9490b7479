/* A CONFIG_SITE file, which replays the answers in any build. */
#include "answers.h"

/* A build warns if its own settings differ from these. */
static void print_settings(const struct wp_settings *settings, bool direct)
{
    const char *workload = wp_word(WP_WORKLOADS, settings->workload);
    const char *separator = "";

    printf(": ${walprobe_site_block_size=%" PRIu64 "}\n", settings->block_size);
    printf(": ${walprobe_site_segment_size=%" PRIu64 "}\n", settings->segment_size);
    printf(": ${walprobe_site_workload=%s}\n", workload[0] != '\0' ? workload : "any");
    printf(": ${walprobe_site_direct=%s}\n", direct ? "yes" : "no");
    if (settings->background == WP_AUTO_RATE)
        printf(": ${walprobe_site_background=auto}\n");
    else if (settings->background != 0)
        printf(": ${walprobe_site_background=%" PRIu64 "}\n", settings->background);
    if (settings->workload != WP_LOG && settings->log == 0)
        return;
    printf(": ${walprobe_site_log=%s}\n",
           settings->log != 0 ? wp_word(WP_LOGS, settings->log) : "none");
    printf(": ${walprobe_site_commits=");
    for (const struct wp_commit *kind = settings->commits; kind->weight > 0; kind++) {
        printf("%s%" PRIu64 "x%u:%.0f", separator, kind->bytes, kind->writes, kind->weight);
        separator = ",";
    }
    printf("}\n: ${walprobe_site_align=%" PRIu64 "}\n", settings->align);
    printf(": ${walprobe_site_recycled=%s}\n", settings->recycled ? "yes" : "no");
}

void wp_print_site(const struct wp_run *run)
{
    int method = 0;

    for (int choice = 1; choice <= wp_choice_count(&run->settings); choice++) {
        const char *name = wp_word(WP_CHOICE_NAMES, choice);
        const char *usual = wp_word(choice, run->settings.preferences[choice].default_method);
        bool is_pinned = wp_choose(run, choice, &method) == WP_AS_ASKED;

        printf(": ${walprobe_cv_%s=%s}\n", name, wp_word(choice, method));
        /* A build warns if its host has another default than the one that had to be beaten. */
        printf(": ${walprobe_default_%s=%s}\n", name, is_pinned ? "pinned" : usual);
    }
    for (int check = 1; check < WP_CHECKS_END; check++)
        printf(": ${walprobe_cv_verdict_%s=%s}\n", wp_word(WP_CHECKS, check),
               wp_word(WP_VERDICTS, wp_value_of(wp_judge(run, check))));
    for (int choice = WP_SYNC; choice <= WP_PREALLOC; choice++)
        printf(": ${walprobe_cv_fast_%s=%s}\n", wp_word(choice, wp_featured_method(choice)),
               wp_has_won(run, choice) ? "yes" : "no");
    wp_choose(run, WP_WRITE, &method);
    print_settings(&run->settings, method == WP_DIRECT);
}
