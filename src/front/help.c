/* The help for a program, and for each of its commands. */
#include "cli.h"

const char *cli_format_names(char *to, const struct cli_command *command)
{
    wp_format(to, WP_NAME_MAX, "%s", command->formats != NULL ? command->formats : "");
    for (const struct wp_format *format = wp_formats();
         command->formats == NULL && format->name != NULL; format++)
        if (!format->internal)
            wp_append(to, WP_NAME_MAX, "%s%s", to[0] != '\0' ? ", " : "", format->name);
    return to;
}

static void put_option_help(struct wp_text *out, const char *name, const char *argument,
                            const char *help)
{
    char usage[WP_NAME_MAX];

    WP_SET(usage, "--%s%s%s", name, argument != NULL ? "=" : "", argument != NULL ? argument : "");
    wp_put(out, "  %-32s%s\n", usage, help);
}

/* Those of ROWS, which may be NULL, that are in one of the SETS. */
static void put_options(struct wp_text *out, const struct cli_option *rows, unsigned sets)
{
    for (; rows != NULL && rows->name != NULL; rows++)
        if (sets & rows->set)
            put_option_help(out, rows->name, rows->argument, rows->help);
}

static void put_probing_options(struct wp_text *out)
{
    char names[WP_NAME_MAX];

    wp_put(out, "\nProbing:\n");
    for (const struct cli_probing_option *row = cli_probing_options(); row->name != NULL; row++)
        put_option_help(out, row->name, row->argument, row->help);
    wp_put(out, "\nMethods:\n");
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        wp_put_wrapped(out, "  ", "    ", "%s: %s", wp_word(WP_CHOICE_NAMES, choice),
                       wp_words(names, choice));
    wp_put(out, "\nLogs: %s\n", wp_words(names, WP_LOGS));
}

static enum cli_status finish_help(struct wp_text *out, const struct cli_command *const *commands,
                                   const struct cli_option *shared, unsigned sets)
{
    wp_put(out, "\nOptions:\n");
    put_options(out, shared, sets);
    for (; *commands != NULL; commands++)
        put_options(out, (*commands)->own_options, sets);
    put_option_help(out, "help, --version", NULL, "print this, or the version");
    if (sets & CLI_PROBING)
        put_probing_options(out);
    wp_put(out, "\nExit status: 0 done; 1 an expectation failed, a regression, or a lost commit;\n"
                "2 wrong usage or input; 3 could not probe or cannot tell. See walprobe(1).\n");
    return cli_deliver(out, NULL, CLI_REPLACE);
}

static void put_usage(struct wp_text *out, const char *before, const struct cli_command *command,
                      bool is_optional)
{
    char names[WP_NAME_MAX];

    wp_put(out, is_optional ? "%s walprobe [%s]" : "%s walprobe %s", before, command->name);
    wp_put(out, " [OPTION]...%s%s\n", command->operands[0] != '\0' ? " " : "", command->operands);
    wp_put(out, "         %s\n", command->summary);
    if (command->options & CLI_OUTPUT)
        wp_put(out, "         formats: %s\n", cli_format_names(names, command));
}

enum cli_status cli_print_help(const struct cli_command *const *commands,
                               const struct cli_option *shared)
{
    struct wp_text out = {0};
    unsigned sets = 0;

    wp_put(&out,
           "Finds out which sync and preallocation methods are real and fast in a directory.\n\n");
    for (size_t i = 0; commands[i] != NULL; i++) {
        put_usage(&out, i == 0 ? "Usage:" : "   or:", commands[i], i == 0);
        sets |= commands[i]->options;
    }
    wp_put(&out, "   or: walprobe help COMMAND\n         list only the options of that command\n");
    return finish_help(&out, commands, shared, sets);
}

enum cli_status cli_print_command_help(const struct cli_command *command,
                                       const struct cli_command *const *commands,
                                       const struct cli_option *shared)
{
    struct wp_text out = {0};

    put_usage(&out, "Usage:", command, command == commands[0]);
    return finish_help(&out, commands, shared, command->options);
}
