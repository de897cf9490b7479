#include "command.h"
#include "compare.h"
#include "../stored/stored.h"

static enum cli_status take_threshold(struct cli_arguments *arguments, const char *value)
{
    char *rest = NULL;
    double percent = strtod(value, &rest);

    if (rest > value && rest == value + strspn(value, ".0123456789") &&
        wp_is_among(rest, ",%, %")) {
        arguments->threshold = percent / 100;
        return CLI_OK;
    }
    return cli_fail(CLI_USAGE, "invalid --threshold '%s': expected a percentage such as 10%%",
                    value);
}

static const struct cli_option threshold_options[] = {
    {"threshold", "N%", "slowdown that compare allows", CLI_THRESHOLD, take_threshold},
    {0},
};

static enum cli_status compare_batches(const struct cli_arguments *arguments,
                                       const struct wp_batch *sides)
{
    struct wp_comparison *comparison = malloc(sizeof *comparison);
    wp_comparison_writer *write = strcmp(arguments->format, "json") == 0 ? wp_write_comparison_json
                                  : strcmp(arguments->format, "tap") == 0
                                      ? wp_write_comparison_tap
                                      : wp_write_comparison_text;
    struct wp_text out = {0};
    enum cli_status status;

    if (comparison == NULL)
        return cli_fail(CLI_CANNOT_TELL, "%s", wp_error_text(-ENOMEM));
    wp_compare(comparison, &sides[0], &sides[1], arguments->threshold, &arguments->expectations);
    write(&out, comparison);
    status = cli_deliver(&out, arguments->output, CLI_REPLACE);
    if (status == CLI_OK)
        status = cli_status_of(comparison->outcome);
    free(comparison);
    return status;
}

static enum cli_status run_compare(const struct cli_arguments *arguments)
{
    struct wp_batch sides[2] = {{0, NULL}, {0, NULL}};
    enum cli_status status = CLI_OK;

    if (strcmp(arguments->operands[0], "-") == 0 && strcmp(arguments->operands[1], "-") == 0)
        return cli_fail(CLI_USAGE, "only one side can be standard input");
    for (size_t i = 0; i < WP_COUNT(sides) && status == CLI_OK; i++)
        status = stored_load_batch(arguments->operands[i], &sides[i]);
    if (status == CLI_OK)
        status = compare_batches(arguments, sides);
    free(sides[0].reports);
    free(sides[1].reports);
    return status;
}

const struct cli_command cli_compare_command = {
    .name = "compare",
    .operands = "OLD NEW",
    .summary = "find regressions; a side is a JSON report or a directory of them",
    .formats = "text, json, tap",
    .least_operands = 2,
    .most_operands = 2,
    .options = CLI_OUTPUT | CLI_EXPECT | CLI_THRESHOLD,
    .own_options = threshold_options,
    .run = run_compare,
};
