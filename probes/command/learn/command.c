/* walprobe learn. */
#include "learn.h"

static enum cli_status take_file(struct cli_arguments *arguments, const char *value)
{
    arguments->file = value;
    return value[0] != '\0' ? CLI_OK
                            : cli_fail(CLI_USAGE, "--file needs a pattern, such as '*.log'");
}

static const struct cli_option file_options[] = {
    {"file", "GLOB", "the files that learn takes as the log", CLI_FILE, take_file},
    {0},
};

/* Says on standard error which log was taken, and what the trace left open. */
static void explain_choice(const struct learn_logs *logs, const struct learn_log *log)
{
    const struct learn_log *second = learn_busiest_log(logs, log);

    cli_fail(CLI_OK, "the log is '%s', with %llu commits", log->pattern,
             (unsigned long long)log->commits);
    if (second != NULL && 4 * second->in_sequence >= log->in_sequence)
        cli_fail(CLI_OK, "'%s' has %llu commits; --file=GLOB takes it instead", second->pattern,
                 (unsigned long long)second->commits);
    if (log->open_seen == 0)
        cli_fail(CLI_OK,
                 "the trace does not show the log being opened; add --direct if it uses O_DIRECT");
    if (!log->recycled && log->spaces[LEARN_UNSEEN] == log->in_sequence)
        cli_fail(CLI_OK, "the trace does not show how the log's files are made; add --recycled if "
                         "they are reused");
}

static enum cli_status run_learn(const struct cli_arguments *arguments)
{
    bool is_input = strcmp(arguments->operands[0], "-") == 0;
    struct learn_logs *logs = calloc(1, sizeof *logs);
    FILE *trace = logs == NULL ? NULL : is_input ? stdin : fopen(arguments->operands[0], "rb");
    char error[WP_LINE_MAX];
    struct wp_text out = {0};
    bool found = false;

    if (trace == NULL) {
        WP_SET(error, "%s", wp_error_text(-errno));
    } else {
        logs->glob = arguments->file;
        found = learn_read(trace, logs, error);
        if (!is_input)
            fclose(trace);
    }
    if (found) {
        explain_choice(logs, learn_busiest_log(logs, NULL));
        learn_put_words(&out, learn_busiest_log(logs, NULL));
    }
    free(logs);
    return found ? cli_deliver(&out, NULL, CLI_REPLACE)
                 : cli_fail(CLI_USAGE, "cannot learn from '%s': %s",
                            is_input ? "standard input" : arguments->operands[0], error);
}

const struct cli_command cli_learn_command = {
    .name = "learn",
    .operands = "TRACE",
    .summary = "print the options that describe the log in 'strace -f -y' output",
    .formats = "text",
    .least_operands = 1,
    .most_operands = 1,
    .options = CLI_FILE,
    .own_options = file_options,
    .run = run_learn,
};
