/* Engines and their releases, as people type them and as the engines print them. */
#include "cli.h"

#include <ctype.h>
#include <strings.h>

const char *cli_log_named(const char *name)
{
    const struct wp_engine *engine;

    for (size_t i = 0; (engine = wp_engine_at(i)) != NULL; i++) {
        const char *others = engine->other_names;
        char other[WP_NAME_MAX];

        if (strcasecmp(name, engine->log) == 0)
            return engine->log;
        while (wp_next_field(&others, ',', other, sizeof other))
            if (strcasecmp(name, other) == 0)
                return engine->log;
    }
    return name;
}

enum cli_status cli_refuse_log(const char *name)
{
    struct cli_guess guess = {.best = NULL};
    const struct wp_engine *engine;
    char names[WP_LINE_MAX] = "";

    for (size_t i = 0; (engine = wp_engine_at(i)) != NULL; i++) {
        const char *others = engine->other_names;
        char other[WP_NAME_MAX];

        WP_ADD(names, "%s%s", i > 0 ? ", " : "", engine->log);
        cli_consider(&guess, name, engine->log);
        while (wp_next_field(&others, ',', other, sizeof other)) {
            cli_consider(&guess, name, other);
            if (guess.best == other)
                guess.best = engine->log;
        }
    }
    if (guess.best != NULL)
        return cli_fail(CLI_USAGE, "invalid --log '%s'; did you mean %s?", name, guess.best);
    return cli_fail(CLI_USAGE,
                    "invalid --log '%s': expected one of %s; walprobe learn describes any other",
                    name, names);
}

/* The first word that is a number, perhaps after "v" or "v=". NULL if there is none. */
static const char *find_release(const char *text)
{
    const char *distribution = strstr(text, "Distrib ");
    const char *greeting = strstr(text, "5.5.5-");

    /* A client may print its own version first, and MariaDB's server greets as MySQL 5.5.5. */
    if (distribution != NULL)
        text = distribution;
    else if (greeting != NULL && strstr(text, "MariaDB") != NULL)
        text = greeting + strlen("5.5.5-");
    while (*text != '\0') {
        const char *number = text + strspn(text, "v=");

        if (isdigit((unsigned char)*number))
            return number;
        text += strcspn(text, " ");
        text += strspn(text, " ");
    }
    return NULL;
}

bool cli_parse_release(const char *text, unsigned *release)
{
    unsigned parts[3] = {0, 0, 0};

    text = find_release(text);
    if (text == NULL)
        return false;
    for (size_t i = 0; i < WP_COUNT(parts); i++) {
        size_t digits = strspn(text, "0123456789");

        if (digits == 0 || digits > 3)
            return false;
        parts[i] = (unsigned)strtoul(text, NULL, 10);
        text += digits;
        if (*text != '.' || i + 1 == WP_COUNT(parts))
            break;
        text++;
    }
    /* "1.2.3.4" and "10,11" are no releases. */
    if (*text == '.' || (*text == ',' && isdigit((unsigned char)text[1])))
        return false;
    *release = WP_RELEASE(parts[0], parts[1], parts[2]);
    return parts[0] > 0;
}

static bool has_had(const struct wp_engine *engine, unsigned release)
{
    for (size_t i = 0; i < WP_COUNT(engine->never); i++)
        if (release >= engine->never[i].first && release < engine->never[i].end)
            return false;
    return true;
}

/* MySQL and MariaDB are taken for each other. */
static const char *kin_of(const struct wp_engine *engine)
{
    if (strcmp(engine->log, "innodb") == 0)
        return "; for MySQL, give --log=mysql";
    return strcmp(engine->log, "mysql") == 0 ? "; for MariaDB, give --log=mariadb" : "";
}

enum cli_status cli_check_release(const struct cli_arguments *arguments, int log)
{
    const struct wp_engine *engine = wp_engine_of_log(log);
    unsigned release = arguments->settings.engine_version;
    char name[WP_NAME_MAX];

    if (engine == NULL || release == 0)
        return CLI_OK;
    if (wp_is_same(engine->log, "mysql") && strstr(arguments->release, "MariaDB") != NULL)
        return cli_fail(CLI_USAGE, "that is a release of MariaDB; give --log=mariadb");
    if (has_had(engine, release))
        return CLI_OK;
    return cli_fail(CLI_USAGE, "%s has no release %s%s", engine->name,
                    wp_release_name(name, release), kin_of(engine));
}

void cli_take_defaults_of_release(struct wp_settings *settings)
{
    const struct wp_engine *engine = wp_engine_of_log(settings->log);
    struct wp_preference *sync = &settings->preferences[WALPROBE_CHOICE_SYNC];

    if (engine == NULL || settings->engine_version == 0 || sync->default_method != 0)
        return;
    if (settings->engine_version < engine->fsync_until &&
        wp_is_offered(settings, WALPROBE_CHOICE_SYNC, WALPROBE_SYNC_FSYNC))
        sync->default_method = WALPROBE_SYNC_FSYNC;
}
