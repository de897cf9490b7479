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
    if (logs->cycle.log != NULL)
        cli_fail(
            CLI_OK,
            "a transaction takes %u syncs here; as it rewrites a header, clients must take turns",
            logs->cycle.other_syncs + 1);
    if (2 * log->mapped > log->commits)
        cli_fail(CLI_OK, "the log is synced with msync; a run times fdatasync in its place, for "
                         "the ranges that were synced");
    if (2 * log->by_syncfs > log->commits)
        cli_fail(CLI_OK, "the log is synced with syncfs or sync; a run times fsync in its place, "
                         "which does not wait for other files");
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

static enum cli_status cannot_learn(const char *name, const char *cause)
{
    return cli_fail(CLI_USAGE, "cannot learn from '%s': %s",
                    strcmp(name, "-") == 0 ? "standard input" : name, cause);
}

static enum cli_status learn_from(FILE *const *traces, const struct cli_arguments *arguments,
                                  struct learn_logs *logs)
{
    struct learn_survey survey = {0};
    struct wp_text out = {0};
    char error[WP_LINE_MAX];
    const struct learn_log *log;
    int result;

    logs->glob = arguments->file;
    result = learn_read(traces, arguments->operand_count, logs, &survey);
    if (result < 0)
        return cannot_learn(arguments->operands[0], wp_error_text(result));
    if (!learn_is_credible(logs, &survey, error))
        return cannot_learn(arguments->operands[0], error);
    log = learn_busiest_log(logs, NULL);
    explain_choice(logs, log);
    learn_warn(logs, log, &survey);
    learn_put_words(&out, logs);
    return cli_deliver(&out, NULL, CLI_REPLACE);
}

static enum cli_status run_learn(const struct cli_arguments *arguments)
{
    struct learn_logs *logs = calloc(1, sizeof *logs);
    FILE *traces[CLI_MAX_OPERANDS];
    enum cli_status status;
    unsigned opened = 0;

    for (; logs != NULL && opened < arguments->operand_count; opened++) {
        const char *name = arguments->operands[opened];

        if ((traces[opened] = strcmp(name, "-") == 0 ? stdin : fopen(name, "rb")) == NULL)
            break;
    }
    if (logs == NULL || opened < arguments->operand_count)
        status = cannot_learn(arguments->operands[opened], wp_error_text(-errno));
    else
        status = learn_from(traces, arguments, logs);
    while (opened > 0)
        if (traces[--opened] != stdin)
            fclose(traces[opened]);
    free(logs);
    return status;
}

const struct cli_command cli_learn_command = {
    .name = "learn",
    .operands = "TRACE...",
    .summary = "print the options that describe the log in 'strace -f -y' output",
    .formats = "text",
    .least_operands = 1,
    .most_operands = CLI_MAX_OPERANDS,
    .options = CLI_FILE,
    .own_options = file_options,
    .run = run_learn,
};
