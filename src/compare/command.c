#include "command.h"
#include "compare.h"
#include "crash_tests.h"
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

static bool has_expectations(const struct wp_expectations *expectations)
{
    for (int answer = 0; answer < WP_ANSWERS; answer++)
        if (expectations->values[answer] != 0)
            return true;
    return expectations->safe;
}

struct side {
    struct wp_batch batch;
    json_t *crash_test; /* in place of the batch */
};

static enum cli_status compare_sides(const struct cli_arguments *arguments,
                                     const struct side *sides, struct wp_comparison *comparison)
{
    if (sides[0].crash_test == NULL && sides[1].crash_test == NULL) {
        wp_compare(comparison, &sides[0].batch, &sides[1].batch, arguments->threshold,
                   &arguments->expectations);
        return CLI_OK;
    }
    for (int i = 0; i < 2; i++) {
        const char *flaw = wp_flaw_of_crash_test(sides[i].crash_test);

        if (flaw != NULL)
            return cli_fail(CLI_USAGE, "cannot compare '%s' with a crash-test: %s",
                            arguments->operands[i], flaw);
    }
    if (has_expectations(&arguments->expectations))
        return cli_fail(CLI_USAGE, "--expect is about verdicts, and a crash-test has none");
    wp_compare_crash_tests(comparison, sides[0].crash_test, sides[1].crash_test,
                           arguments->threshold);
    return CLI_OK;
}

static enum cli_status deliver(const struct cli_arguments *arguments,
                               const struct wp_comparison *comparison)
{
    struct wp_text out = {0};
    enum cli_status status;

    if (strcmp(arguments->format, "json") == 0)
        wp_write_comparison_json(&out, comparison);
    else if (strcmp(arguments->format, "tap") == 0)
        wp_write_comparison_tap(&out, comparison);
    else
        wp_write_comparison_text(&out, comparison);
    status = cli_deliver(&out, arguments->output, CLI_REPLACE);
    return status == CLI_OK ? cli_status_of(comparison->outcome) : status;
}

static enum cli_status run_compare(const struct cli_arguments *arguments)
{
    struct side sides[2] = {{{0, NULL}, NULL}, {{0, NULL}, NULL}};
    struct wp_comparison *comparison;
    enum cli_status status = CLI_OK;

    if (strcmp(arguments->operands[0], "-") == 0 && strcmp(arguments->operands[1], "-") == 0)
        return cli_fail(CLI_USAGE, "only one side can be standard input");
    comparison = calloc(1, sizeof *comparison);
    if (comparison == NULL)
        return cli_fail(CLI_CANNOT_TELL, "%s", wp_error_text(-ENOMEM));
    for (size_t i = 0; i < WP_COUNT(sides) && status == CLI_OK; i++)
        status = stored_load_batch(arguments->operands[i], &sides[i].batch, &sides[i].crash_test);
    if (status == CLI_OK)
        status = compare_sides(arguments, sides, comparison);
    if (status == CLI_OK)
        status = deliver(arguments, comparison);
    for (size_t i = 0; i < WP_COUNT(sides); i++) {
        free(sides[i].batch.reports);
        json_decref(sides[i].crash_test);
    }
    free(comparison);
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
