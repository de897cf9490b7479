/* From the command line to a subcommand. */
#include "cli.h"
#include "../../lib/util/quantity.h"

#include <getopt.h>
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
    char item[WP_NAME_MAX];

    while (wp_next_field(&value, ',', item, sizeof item)) {
        if (strcmp(item, "safe") == 0)
            arguments->expectations.safe = true;
        else if (wp_expect(&arguments->expectations, item, error) < 0)
            return cli_fail(CLI_USAGE, "%s%s", error, strchr(item, '=') == NULL ? "; or safe" : "");
    }
    return CLI_OK;
}

static enum cli_status take_repeat(struct cli_arguments *arguments, const char *value)
{
    if (wp_parse_count(value, &arguments->repeat) && arguments->repeat >= 1 &&
        arguments->repeat <= WP_MAX_BATCH)
        return CLI_OK;
    return cli_fail(CLI_USAGE, "invalid --repeat '%s': expected a number from 1 to %d", value,
                    WP_MAX_BATCH);
}

static enum cli_status take_release(struct cli_arguments *arguments, const char *value)
{
    arguments->release = value;
    if (cli_parse_release(value, &arguments->settings.engine_version))
        return CLI_OK;
    if (wp_word_value(WP_LOGS, cli_log_named(value)) != 0)
        return cli_fail(CLI_USAGE,
                        "--engine-version takes a release; to name the engine, give --log=%s",
                        cli_log_named(value));
    return cli_fail(CLI_USAGE,
                    "invalid --engine-version '%s': expected a release such as 18 or 10.11", value);
}

static enum cli_status take_verbose(struct cli_arguments *arguments, const char *value)
{
    (void)value;
    arguments->verbose = true;
    return CLI_OK;
}

/* cli_main acts on it, since it also covers errors in the options before it. */
static enum cli_status take_bisect(struct cli_arguments *arguments, const char *value)
{
    (void)arguments, (void)value;
    return CLI_OK;
}

static enum cli_status take_no_probe(struct cli_arguments *arguments, const char *value)
{
    (void)value;
    arguments->no_probe = true;
    return CLI_OK;
}

static enum cli_status take_required(struct cli_arguments *arguments, const char *value)
{
    (void)value;
    arguments->is_required = true;
    arguments->expectations.safe = true;
    return CLI_OK;
}

/* A word that only a host's build reads. It is taken so that all the host's words can be given. */
static enum cli_status take_build_word(struct cli_arguments *arguments, const char *value)
{
    (void)arguments, (void)value;
    return CLI_OK;
}

static const struct cli_option cli_options[] = {
    {"format", "NAME", "what to print (default text)", CLI_OUTPUT, take_format},
    {"output", "FILE", "replace FILE instead of printing", CLI_OUTPUT, take_output},
    {"verbose", NULL, "add the tables to the text", CLI_REPORT | CLI_CRASH, take_verbose},
    {"engine-version", "X.Y", "the engine's release", CLI_REPORT | CLI_ENGINE, take_release},
    {"expect", "safe|NAME=VALUE,...", "exit 1 unless the answers are these", CLI_EXPECT,
     take_expect},
    {"repeat", "N", "put N JSON reports in --output=DIR", CLI_REPEAT, take_repeat},
    {"bisect", NULL, "exit with 125 for 3, and 128 for 2", CLI_OUTPUT, take_bisect},
    {"no-probe", NULL, "touch no disk; give the pins and the defaults", CLI_HOST, take_no_probe},
    {"required", NULL, "fail unless safe, with every race finished", CLI_HOST, take_required},
    {"choices", "A,B", "make only these choices", CLI_HOST, cli_take_choices},
    {"installed", NULL, "a word of a host's build; no effect", CLI_HOST, take_build_word},
    {"opt-in", NULL, "the same", CLI_HOST, take_build_word},
    {"source", "FILE", "the same", CLI_HOST, take_build_word},
    {0},
};

static bool has_format(const struct cli_command *command, const char *name)
{
    const char *list = command->formats;
    char format[WP_NAME_MAX];

    while (wp_next_field(&list, ',', format, sizeof format))
        if (strcmp(format + (format[0] == ' '), name) == 0)
            return true;
    /* Whatever tells a report has the internal formats too. */
    return (command->formats == NULL || command->options & CLI_REPORT) &&
           wp_format_named(name) != NULL;
}

static enum cli_status print_version(void)
{
    struct wp_text out = {0};

    wp_put(&out, "walprobe %s\n", WALPROBE_VERSION);
    return cli_deliver(&out, NULL, CLI_REPLACE);
}

/* Every option of a program, for getopt_long. One of the library's has no row of ours. */
enum { MOST_OPTIONS = 96, FIRST_OPTION = 256, OPERAND = 1 };
struct option_list {
    struct option longs[MOST_OPTIONS + 1];
    const struct cli_option *rows[MOST_OPTIONS];
    int count;
};

static void list_option(struct option_list *list, const char *name, bool takes_value,
                        const struct cli_option *row)
{
    list->rows[list->count] = row;
    list->longs[list->count] =
        (struct option){name, takes_value ? required_argument : optional_argument, NULL,
                        FIRST_OPTION + list->count};
    list->count++;
}

static void list_options(struct option_list *list, const struct cli_command *const *commands)
{
    for (const struct cli_probing_option *row = cli_probing_options(); row->name != NULL; row++)
        list_option(list, row->name, row->argument != NULL, NULL);
    for (const struct cli_option *row = cli_options; row->name != NULL; row++)
        list_option(list, row->name, row->argument != NULL, row);
    for (; *commands != NULL; commands++)
        for (const struct cli_option *row = (*commands)->own_options; row && row->name; row++)
            list_option(list, row->name, row->argument != NULL, row);
}

static enum cli_status take_option(const struct cli_command *command, const char *name,
                                   const struct cli_option *row, struct cli_arguments *arguments)
{
    const char *value = optarg;
    char error[WP_LINE_MAX];

    if ((command->options & (row != NULL ? row->set : CLI_PROBING)) == 0)
        return cli_fail(CLI_USAGE, "--%s does not apply to '%s'; try 'walprobe help %s'", name,
                        command->name, command->name);
    if (row != NULL && row->argument == NULL && optarg != NULL && row->take != take_build_word)
        return cli_fail(CLI_USAGE, "--%s takes no value", name);
    if (row != NULL)
        return row->take(arguments, optarg);
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the option was listed */
    if (strcmp(name, "log") == 0)
        value = cli_log_named(value);
    if (wp_settings_set(&arguments->settings, name, value, error) >= 0)
        return CLI_OK;
    return strcmp(name, "log") == 0 ? cli_refuse_log(value) : cli_fail(CLI_USAGE, "%s", error);
}

static enum cli_status refuse_option(const struct option_list *list,
                                     const struct cli_command *command, const char *word)
{
    struct cli_guess guess = {.best = NULL};
    char name[WP_NAME_MAX];

    WP_SET(name, "%s", word + strspn(word, "-"));
    wp_split(name, '=');
    for (int i = 0; i < list->count; i++)
        if (command->options & (list->rows[i] != NULL ? list->rows[i]->set : CLI_PROBING))
            cli_consider(&guess, name, list->longs[i].name);
    if (guess.best == NULL)
        return cli_fail(CLI_USAGE, "unknown option '%s'; try --help", word);
    return cli_fail(CLI_USAGE, "unknown option '%s'; did you mean --%s?", word, guess.best);
}

static enum cli_status take_operand(const struct cli_command *command, const char *word,
                                    struct cli_arguments *arguments)
{
    if (command->most_operands == 0)
        return cli_fail(CLI_USAGE, "unexpected '%s': '%s' takes only options", word, command->name);
    if (arguments->operand_count == command->most_operands)
        return cli_fail(CLI_USAGE, "unexpected '%s' after '%s': '%s' takes %s", word,
                        arguments->operands[arguments->operand_count - 1], command->name,
                        command->operands);
    arguments->operands[arguments->operand_count++] = word;
    return CLI_OK;
}

static enum cli_status complete_and_run(const struct cli_command *command,
                                        struct cli_arguments *arguments)
{
    enum cli_status status = CLI_OK;

    cli_warn_of_unused_pins(arguments);
    if ((command->options & CLI_FINDS_LOG) && !arguments->no_probe)
        status = cli_follow_to_log(arguments, command->options & (CLI_REPORT | CLI_ENGINE));
    if (status == CLI_OK)
        status = cli_check_release(arguments, arguments->settings.log);
    if (status != CLI_OK)
        return status;
    cli_take_defaults_of_release(&arguments->settings);
    if (arguments->no_probe)
        return cli_report_defaults(arguments);
    if (arguments->unused_choices != 0 && cli_pin_unused_choices(arguments) != CLI_OK)
        return CLI_USAGE;
    return command->run(arguments);
}

/* The first of the COUNT WORDS is the program or the subcommand. */
static enum cli_status parse_and_run(const struct cli_command *const *commands,
                                     const struct cli_command *command, int count, char **words)
{
    struct cli_arguments arguments = {.format = "text", .threshold = -1};
    struct option_list list = {.count = 0};
    enum cli_status status = CLI_OK;
    char names[WP_NAME_MAX];

    arguments.settings = WP_USUAL_SETTINGS;
    list_options(&list, commands);
    for (int at = optind, found;
         status == CLI_OK && (found = getopt_long(count, words, "-:", list.longs, NULL)) != -1;
         at = optind) {
        if (found == OPERAND)
            status = take_operand(command, optarg, &arguments);
        else if (found == ':')
            status = cli_fail(CLI_USAGE, "%s needs a value", words[at]);
        else if (found < FIRST_OPTION)
            status = refuse_option(&list, command, words[at]);
        else
            status = take_option(command, list.longs[found - FIRST_OPTION].name,
                                 list.rows[found - FIRST_OPTION], &arguments);
    }
    while (status == CLI_OK && optind < count)
        status = take_operand(command, words[optind++], &arguments);
    if (status != CLI_OK)
        return status;
    if (arguments.operand_count < command->least_operands)
        return cli_fail(CLI_USAGE, "'%s' needs %s", command->name, command->operands);
    if (!has_format(command, arguments.format))
        return cli_fail(CLI_USAGE, "invalid --format '%s': expected one of %s", arguments.format,
                        cli_format_names(names, command));
    return complete_and_run(command, &arguments);
}

static bool has_word(char **words, const char *wanted)
{
    for (; *words != NULL && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, wanted) == 0)
            return true;
    return false;
}

/* NULL if there is none of that NAME, or NAME is NULL. */
static const struct cli_command *command_named(const struct cli_command *const *commands,
                                               const char *name)
{
    for (; *commands != NULL && name != NULL; commands++)
        if (strcmp(name, (*commands)->name) == 0)
            return *commands;
    return NULL;
}

/* The command that WORD is like; NULL if there is none. */
static const char *guess_command(const struct cli_command *const *commands, const char *word)
{
    struct cli_guess guess = {.best = NULL};

    for (; *commands != NULL; commands++)
        cli_consider(&guess, word, (*commands)->name);
    cli_consider(&guess, word, "help");
    return guess.best;
}

/* TOPIC is NULL for the whole program. */
static enum cli_status help_on(const struct cli_command *const *commands, const char *topic)
{
    const struct cli_command *command = command_named(commands, topic);

    if (topic == NULL || topic[0] == '-' || strcmp(topic, "help") == 0)
        return cli_print_help(commands, cli_options);
    if (command != NULL)
        return cli_print_command_help(command, commands, cli_options);
    if (guess_command(commands, topic) == NULL)
        return cli_fail(CLI_USAGE, "unknown command '%s'; try --help", topic);
    return cli_fail(CLI_USAGE, "unknown command '%s'; did you mean '%s'?", topic,
                    guess_command(commands, topic));
}

static bool is_mistyped_command(const struct cli_command *const *commands, const char *word)
{
    if (word == NULL || word[0] == '-' || strchr(word, '/') != NULL)
        return false;
    return guess_command(commands, word) != NULL && access(word, F_OK) < 0;
}

int cli_main(int argc, char **argv, const struct cli_command *const *commands)
{
    char **words = argv + 1;
    const struct cli_command *command;
    enum cli_status status;

    if (argc == 0)
        return CLI_USAGE;
    /* Past "ulimit -f" a write should fail, not kill. */
    signal(SIGXFSZ, SIG_IGN);
    command = command_named(commands, *words);
    if (*words != NULL && strcmp(*words, "help") == 0)
        return (int)help_on(commands, words[1]);
    if (has_word(words, "--help") || has_word(words, "-h"))
        return (int)help_on(commands, command != NULL ? command->name : NULL);
    if (has_word(words, "--version"))
        return (int)print_version();
    if (command != NULL)
        status = parse_and_run(commands, command, argc - 1, words);
    else if (is_mistyped_command(commands, *words))
        status = cli_fail(
            CLI_USAGE,
            "'%s' is no command and no directory; did you mean '%s'? To probe, run walprobe DIR",
            *words, guess_command(commands, *words));
    else
        status = parse_and_run(commands, commands[0], argc, argv);
    /* To "git bisect run", 125 means "skip this commit" and 128 "stop". */
    if (status >= CLI_USAGE && has_word(words, "--bisect"))
        return status == CLI_USAGE ? 128 : 125;
    return (int)status;
}
