#include "batch.h"

#include <inttypes.h>

static const char *const setting_names[WP_SHAPING_SETTINGS] = {
    "block-size", "segment-size", "workload", "direct",
    "commits",    "align",        "recycled", "background"};

const char *wp_setting_name(int setting)
{
    return setting_names[setting];
}

void wp_describe_settings(const struct wp_report *report,
                          char words[WP_SHAPING_SETTINGS][WP_LINE_MAX])
{
    const struct wp_settings *settings = &report->settings;
    char commits[WP_LINE_MAX];

    WP_SET(words[0], "%" PRIu64, settings->block_size);
    WP_SET(words[1], "%" PRIu64, settings->segment_size);
    WP_SET(words[2], "%s", wp_workload_name(settings));
    WP_SET(words[3], "%s", settings->direct ? "yes" : "no");
    WP_SET(words[4], "%s",
           settings->workload == WP_LOG ? wp_describe_commits(commits, settings) : "none");
    WP_SET(words[5], "%" PRIu64,
           settings->workload == WP_LOG ? settings->align : settings->block_size);
    WP_SET(words[6], "%s", settings->recycled ? "yes" : "no");
    WP_SET(words[7], "%s",
           settings->background == 0              ? "none"
           : settings->background == WP_AUTO_RATE ? "auto"
                                                  : WP_SIZE(settings->background));
}

const char *wp_differing_setting(const struct wp_report *a, const struct wp_report *b)
{
    char first[WP_SHAPING_SETTINGS][WP_LINE_MAX];
    char second[WP_SHAPING_SETTINGS][WP_LINE_MAX];

    wp_describe_settings(a, first);
    wp_describe_settings(b, second);
    for (int i = 0; i < WP_SHAPING_SETTINGS; i++)
        if (strcmp(first[i], second[i]) != 0)
            return a->settings.log != b->settings.log ? "log" : setting_names[i];
    return NULL;
}
