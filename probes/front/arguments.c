/* From the command line to a subcommand, and its help. */
#include "cli.h"
#include "../../lib/util/quantity.h"

#include <signal.h>

static enum cli_status take_format(struct cli_arguments *arguments, const char *value)
{
    arguments->format = value;
    arguments->format_given = true;
    return CLI_OK;
}

static enum cli_status take_output(struct cli_arguments *arguments, const char *value)
{
    arguments->output = strcmp(value, "-") != 0 ? value : NULL;
    return value[0] != '\0' ? CLI_OK : cli_fail(CLI_USAGE, "--output needs the name of a file");
}

static enum cli_status take_expect(struct cli_arguments *arguments, const char *value)
{
    char error[WP_LINE_MAX];

    return wp_expect(&arguments->expectations, value, error) < 0 ? cli_fail(CLI_USAGE, "%s", error)
                                                                 : CLI_OK;
}

static enum cli_status take_repeat(struct cli_arguments *arguments, const char *value)
{
    if (wp_parse_count(value, &arguments->repeat) && arguments->repeat >= 1 &&
        arguments->repeat <= WP_MAX_BATCH)
        return CLI_OK;
    return cli_fail(CLI_USAGE, "invalid --repeat '%s': expected a number from 1 to %d", value,
                    WP_MAX_BATCH);
}

/* cli_main acts on it, since it also covers errors in the options before it. */
static enum cli_status take_bisect(struct cli_arguments *arguments, const char *value)
{
    (void)arguments;
    return value == NULL ? CLI_OK : cli_fail(CLI_USAGE, "--bisect takes no value");
}

static const struct cli_option cli_options[] = {
    {"format", "NAME", "what to print (default text)", CLI_OUTPUT, take_format},
    {"output", "FILE", "replace FILE instead of printing", CLI_OUTPUT, take_output},
    {"expect", "NAME=VALUE,...", "exit 1 unless the answers are these", CLI_EXPECT, take_expect},
    {"repeat", "N", "put N JSON reports in --output=DIR", CLI_REPEAT, take_repeat},
    {"bisect", NULL, "exit with 125 for 3, and 128 for 2", CLI_OUTPUT, take_bisect},
};

static const char *format_names(char *to, const struct cli_command *command)
{
    wp_format(to, WP_NAME_MAX, "%s", command->formats != NULL ? command->formats : "");
    for (const struct wp_format *format = wp_formats();
         command->formats == NULL && format->name != NULL; format++)
        if (!format->internal)
            wp_append(to, WP_NAME_MAX, "%s%s", to[0] != '\0' ? ", " : "", format->name);
    return to;
}

static bool has_format(const struct cli_command *command, const char *name)
{
    const char *list = command->formats;
    char format[WP_NAME_MAX];

    while (wp_next_field(&list, ',', format, sizeof format))
        if (strcmp(format + (format[0] == ' '), name) == 0)
            return true;
    /* Whatever can probe repeatedly has the internal formats too. */
    return (command->formats == NULL || command->options & CLI_REPEAT) &&
           wp_format_named(name) != NULL;
}

static void put_option_help(struct wp_text *out, const char *name, const char *argument,
                            const char *help)
{
    char usage[WP_NAME_MAX];

    WP_SET(usage, "--%s%s%s", name, argument != NULL ? "=" : "", argument != NULL ? argument : "");
    wp_put(out, "  %-32s%s\n", usage, help);
}

static enum cli_status print_help(const struct cli_command *const *commands)
{
    const struct wp_option *option;
    const struct cli_option *own;
    struct wp_text out = {0};
    char names[WP_NAME_MAX];
    unsigned options = 0;

    wp_put(&out,
           "Finds out which sync and preallocation methods are real and fast in a directory.\n\n");
    for (size_t i = 0; commands[i] != NULL; i++) {
        wp_put(&out,
               i == 0 ? "Usage: walprobe [%s] [OPTION]... %s\n"
                      : "   or: walprobe %s [OPTION]... %s\n",
               commands[i]->name, commands[i]->operands);
        wp_put(&out, "         %s\n         formats: %s\n", commands[i]->summary,
               format_names(names, commands[i]));
        options |= commands[i]->options;
    }
    wp_put(&out, "\nOptions:\n");
    for (size_t i = 0; i < WP_COUNT(cli_options); i++)
        if (options & cli_options[i].set)
            put_option_help(&out, cli_options[i].name, cli_options[i].argument,
                            cli_options[i].help);
    for (size_t i = 0; commands[i] != NULL; i++)
        for (own = commands[i]->own_options; own != NULL && own->name != NULL; own++)
            put_option_help(&out, own->name, own->argument, own->help);
    put_option_help(&out, "help, --version", NULL, "print this, or the version");
    wp_put(&out, "\nProbing:\n");
    for (size_t i = 0; (option = wp_option_at(i)) != NULL; i++)
        put_option_help(&out, option->name, option->argument, option->help);
    wp_put(&out, "\nMethods:\n");
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        wp_put_wrapped(&out, "  ", "    ", "%s: %s", wp_choice(choice)->name,
                       wp_method_names(names, choice));
    wp_put(&out, "\nLogs: %s\n", wp_words(names, WP_LOGS));
    wp_put(&out,
           "\nExit status: 0 done; 1 an expectation failed, or a regression; 2 wrong usage or\n"
           "input; 3 could not probe or cannot tell. See walprobe(1).\n");
    return cli_deliver(&out, NULL, CLI_REPLACE);
}

static enum cli_status print_version(void)
{
    struct wp_text out = {0};

    wp_put(&out, "walprobe %s\n", WALPROBE_VERSION);
    return cli_deliver(&out, NULL, CLI_REPLACE);
}

/* Takes the option at **CURSOR, and the next word too if that is its value. */
static enum cli_status take_option(const struct cli_command *const *commands,
                                   const struct cli_command *command, char ***cursor,
                                   struct cli_arguments *arguments)
{
    const char *word = **cursor;
    const char *value = word + strlen("--");
    const struct cli_option *own = NULL;
    const struct wp_option *probing;
    char name[WP_NAME_MAX] = "";
    char error[WP_LINE_MAX];
    bool takes_value;

    if (word[1] == '-')
        wp_next_field(&value, '=', name, sizeof name);
    probing = wp_option_named(name);
    for (size_t i = 0; i < WP_COUNT(cli_options); i++)
        if (strcmp(cli_options[i].name, name) == 0)
            own = &cli_options[i];
    for (; *commands != NULL; commands++)
        for (const struct cli_option *row = (*commands)->own_options; row && row->name; row++)
            own = strcmp(row->name, name) == 0 ? row : own;
    if (own == NULL && probing == NULL)
        return cli_fail(CLI_USAGE, "unknown option '%s'; try --help", word);
    if ((command->options & (own != NULL ? own->set : CLI_PROBING)) == 0)
        return cli_fail(CLI_USAGE, "--%s does not apply to '%s'; try --help", name, command->name);
    takes_value = (own != NULL ? own->argument : probing->argument) != NULL;
    if (takes_value && value == NULL) {
        if ((*cursor)[1] == NULL)
            return cli_fail(CLI_USAGE, "--%s needs a value", name);
        value = *++*cursor;
    }
    if (own != NULL)
        return own->take(arguments, value);
    if (wp_settings_set(&arguments->settings, name, value, error) < 0)
        return cli_fail(CLI_USAGE, "%s", error);
    return CLI_OK;
}

static enum cli_status parse_and_run(const struct cli_command *const *commands,
                                     const struct cli_command *command, char **words)
{
    struct cli_arguments arguments = {.format = "text", .threshold = -1};
    char names[WP_NAME_MAX];
    bool options_ended = false;

    wp_settings_init(&arguments.settings);
    for (; *words != NULL; words++) {
        if (!options_ended && strcmp(*words, "--") == 0) {
            options_ended = true;
        } else if (!options_ended && (*words)[0] == '-' && (*words)[1] != '\0') {
            if (take_option(commands, command, &words, &arguments) != CLI_OK)
                return CLI_USAGE;
        } else if (arguments.operand_count < command->most_operands) {
            arguments.operands[arguments.operand_count++] = *words;
        } else {
            return cli_fail(CLI_USAGE, "unexpected '%s' after '%s': '%s' takes %s", *words,
                            arguments.operands[arguments.operand_count - 1], command->name,
                            command->operands);
        }
    }
    if (arguments.operand_count < command->least_operands)
        return cli_fail(CLI_USAGE, "'%s' needs %s", command->name, command->operands);
    if (!has_format(command, arguments.format))
        return cli_fail(CLI_USAGE, "invalid --format '%s': expected one of %s", arguments.format,
                        format_names(names, command));
    return command->run(&arguments);
}

static bool has_word(char **words, const char *wanted)
{
    for (; *words != NULL && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, wanted) == 0)
            return true;
    return false;
}

int cli_main(int argc, char **argv, const struct cli_command *const *commands)
{
    char **words = argv + (argc > 0);
    const struct cli_command *command = commands[0];
    enum cli_status status;

    /* Past "ulimit -f" a write should fail, not kill. */
    signal(SIGXFSZ, SIG_IGN);
    if (has_word(words, "--help") || has_word(words, "-h"))
        return (int)print_help(commands);
    if (has_word(words, "--version"))
        return (int)print_version();
    for (size_t i = 1; commands[i] != NULL && *words != NULL; i++)
        if (strcmp(*words, commands[i]->name) == 0)
            command = commands[i];
    if (*words != NULL && strcmp(*words, command->name) == 0)
        words++;
    status = parse_and_run(commands, command, words);
    /* To "git bisect run", 125 means "skip this commit" and 128 "stop". */
    if (status >= CLI_USAGE && has_word(words, "--bisect"))
        return status == CLI_USAGE ? 128 : 125;
    return (int)status;
}
