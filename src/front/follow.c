/* What a command makes of the log that find_log.c finds. */
#include "cli.h"

#define USUAL_TIME_LIMIT (10 * WP_SECOND)

static bool describes_a_workload(const struct wp_settings *settings)
{
    const struct wp_settings plain = WP_USUAL_SETTINGS;

    for (int choice = 1; choice <= WP_CHOICES; choice++)
        if (settings->preferences[choice].offered[0] != 0)
            return true;
    return settings->workload != plain.workload || settings->block_size != plain.block_size ||
           settings->segment_size != plain.segment_size || settings->recycled;
}

/* These must match the options of the build that takes them. */
static bool is_for_a_build(const char *format)
{
    return strcmp(format, "header") == 0 || strcmp(format, "site") == 0 ||
           strcmp(format, "configure") == 0;
}

/* Other sizes do not change how the engine preallocates, and a log that grows may be unsafe. */
static void take_default_prealloc(struct wp_settings *settings, const struct wp_engine *engine)
{
    struct wp_preference *prealloc = &settings->preferences[WP_PREALLOC];
    struct wp_settings its_own = WP_USUAL_SETTINGS;
    char error[WP_LINE_MAX];

    if (prealloc->offered[0] != 0 || prealloc->default_method != 0)
        return;
    (void)wp_settings_set(&its_own, "log", engine->log, error);
    if (wp_settings_complete(&its_own, error) == 0)
        prealloc->default_method = its_own.preferences[WP_PREALLOC].default_method;
}

enum cli_status cli_follow_to_log(struct cli_arguments *arguments, bool as_engine)
{
    struct wp_settings *settings = &arguments->settings;
    const char *path = arguments->operand_count > 0 ? arguments->operands[0] : ".";
    uint64_t half_the_time = (settings->max_time != 0 ? settings->max_time : USUAL_TIME_LIMIT) / 2;
    char error[WP_LINE_MAX];
    const struct wp_engine *engine;

    if (!cli_find_log(path, settings->log, (int64_t)half_the_time, &arguments->found)) {
        arguments->found.search.result = WP_LOG_UNKNOWN;
        settings->max_time = half_the_time;
    }
    if (arguments->found.is_unknown_file)
        return cli_fail(CLI_USAGE, "cannot probe '%s': %s; name the one that holds the log", path,
                        wp_error_text(-ENOTDIR));
    engine = wp_engine_of_log(arguments->found.log);
    if (!as_engine || engine == NULL || settings->log != 0 || is_for_a_build(arguments->format))
        return CLI_OK;
    if (!describes_a_workload(settings))
        (void)wp_settings_set(settings, "log", engine->log, error);
    else if (wp_is_same(arguments->format, "conf") && !wp_is_same(engine->log, "postgresql"))
        return cli_fail(
            CLI_USAGE,
            "these are the files of %s, and the conf would be PostgreSQL's; give --log=%s",
            engine->name, engine->log);
    else
        take_default_prealloc(settings, engine);
    return CLI_OK;
}

void cli_note_log(const struct cli_arguments *arguments, struct wp_report *report)
{
    const struct cli_found_log *found = &arguments->found;

    if (found->search.result == 0)
        return;
    report->log_search = found->search;
    if (found->aside[0] != '\0')
        WP_SET(report->system.directory, "%s", found->directory);
    if (found->followed_from[0] != '\0')
        WP_SET(report->system.followed_from, "%s", found->followed_from);
    if (found->lacks_binary_log)
        wp_remark(&report->warnings,
                  "No binary log was found here. Unless log_bin is off, commits need it too, so "
                  "probe its directory.");
    if (found->search.has_rollback_journal)
        wp_remark(&report->warnings,
                  "This database is not in WAL mode. It is several times slower than that, and "
                  "can lose its last commit unless PRAGMA synchronous is EXTRA.");
    if (found->log != 0 && report->settings.log != 0 && found->log != report->settings.log)
        wp_remark(&report->warnings,
                  "These are the files of another engine, so the advice does not apply. Give "
                  "--log=%s.",
                  wp_word(WP_LOGS, found->log));
}
