/* The outcome of a crash test, as text, JSON and TAP. */
#include "crash.h"

#include <inttypes.h>

enum { JSON_FORMAT = 1, MOST_DETAILED = 3, COMMAND_MAX = 16 * WP_LINE_MAX };

static const char *const outcome_names[] = {[CRASH_CANNOT_TELL] = "cannot_tell",
                                            [CRASH_PASSED] = "passed",
                                            [CRASH_FAILED] = "failed",
                                            [CRASH_SKIPPED] = "skipped"};

struct tally {
    size_t tests, cuts;
    size_t outcomes[WP_COUNT(outcome_names)];
};

static void add_run(struct tally *tally, const struct crash_run *run)
{
    for (size_t i = 0; i < run->count; i++) {
        tally->tests++;
        tally->cuts += run->tests[i].cuts;
        tally->outcomes[run->tests[i].outcome]++;
    }
}

static struct tally tally_report(const struct crash_report *report)
{
    struct tally tally = {0};

    for (size_t i = 0; i < report->count; i++)
        add_run(&tally, report->runs[i]);
    return tally;
}

enum wp_outcome crash_outcome(const struct crash_report *report)
{
    struct tally tally = tally_report(report);

    if (tally.outcomes[CRASH_FAILED] > 0)
        return WP_FAILED;
    if (tally.outcomes[CRASH_CANNOT_TELL] > 0 || tally.outcomes[CRASH_PASSED] == 0)
        return WP_CANNOT_TELL;
    return WP_FINE;
}

static const char *conclusion(char *to, const struct crash_report *report)
{
    struct tally tally = tally_report(report);
    enum wp_outcome outcome = crash_outcome(report);
    size_t passed = tally.outcomes[CRASH_PASSED];

    if (outcome == WP_FAILED)
        wp_format(to, WP_LINE_MAX, "FAILED: %zu of %zu test%s", tally.outcomes[CRASH_FAILED],
                  tally.tests, wp_plural(tally.tests));
    else if (outcome == WP_CANNOT_TELL)
        wp_format(to, WP_LINE_MAX, "Cannot tell: %zu of %zu test%s could not be run",
                  tally.tests - passed, tally.tests, wp_plural(tally.tests));
    else
        wp_format(to, WP_LINE_MAX, "Passed: every commit survived %zu power cuts in %zu test%s",
                  tally.cuts, passed, wp_plural(passed));
    wp_append(to, WP_LINE_MAX, ", on Linux %s.", report->kernel);
    return to;
}

static void add_quoted_option(char *to, const char *name, const char *value)
{
    if (value[0] == '\0')
        return;
    wp_append(to, COMMAND_MAX, " --%s='", name);
    for (; *value != '\0'; value++)
        if (*value == '\'')
            wp_append(to, COMMAND_MAX, "'\\''");
        else
            wp_append(to, COMMAND_MAX, "%c", *value);
    wp_append(to, COMMAND_MAX, "'");
}

static const char *repeat_command(char *to, const struct crash_options *options,
                                  const struct crash_run *run, const struct crash_test *test)
{
    wp_format(to, COMMAND_MAX, "walprobe crash-test --fs=%s", run->filesystem->name);
    add_quoted_option(to, "mkfs-options", options->mkfs);
    add_quoted_option(to, "mount-options", options->mount);
    if (options->disk != CRASH_ANY_DISK)
        wp_append(to, COMMAND_MAX, " --disk=%s", crash_disk_name(options->disk));
    if (options->seed != 0)
        wp_append(to, COMMAND_MAX, " --cut-seed=%" PRIu64, options->seed);
    wp_append(to, COMMAND_MAX, " --test=%s", test->name);
    return to;
}

static void put_detail(struct wp_text *out, const char *margin, const char *label, const char *text)
{
    char first[WP_NAME_MAX];
    char rest[WP_NAME_MAX];

    WP_SET(first, "%s%-14s", margin, label);
    WP_SET(rest, "%s%-14s", margin, "");
    if (text[0] != '\0')
        wp_put_wrapped(out, first, rest, "%s", text);
}

/* The command stays on one line, so that it can be pasted. */
static void put_failure(struct wp_text *out, const char *margin,
                        const struct crash_options *options, const struct crash_run *run,
                        const struct crash_test *test)
{
    char command[COMMAND_MAX];

    put_detail(out, margin, "Promise:", test->promise);
    put_detail(out, margin, "Cut:", test->cut);
    put_detail(out, margin, "Acknowledged:", test->acknowledged);
    put_detail(out, margin, "Came back:", test->found);
    if (test->is_kept) {
        WP_SET(command, "%s/%s.%s.*", options->keep, run->filesystem->name, test->name);
        put_detail(out, margin, "Kept:", command);
    }
    wp_put(out, "%s%-14s", margin, "Repeat:");
    wp_put_printable(out, repeat_command(command, options, run, test));
    wp_put(out, "\n");
}

static double per_commit(const struct crash_counts *counts, uint64_t count)
{
    return (double)count / (double)counts->commits;
}

static void put_counts(struct wp_text *out, const char *margin, const struct crash_counts *counts)
{
    if (counts->commits > 0)
        wp_put(out, "%sA commit took %s flushes, %s requests and %s.\n", margin,
               WP_FIXED(per_commit(counts, counts->flushes), 1),
               WP_FIXED(per_commit(counts, counts->requests), 1),
               WP_SIZE(counts->bytes / counts->commits));
}

static const char *describe_disk(enum crash_disk_kind kind)
{
    return kind == CRASH_NBD ? "an NBD disk with FUA" : "a loop device on FUSE, which has no FUA";
}

static void put_summary(struct wp_text *out, const char *first, const char *rest,
                        const struct crash_run *run)
{
    struct tally tally = {0};
    char line[2 * WP_LINE_MAX];

    add_run(&tally, run);
    WP_SET(line, "%s: ", run->filesystem->name);
    if (tally.outcomes[CRASH_CANNOT_TELL] < tally.tests)
        WP_ADD(line, "%zu passed, %zu failed and %zu skipped, in %zu cut%s of %s%s",
               tally.outcomes[CRASH_PASSED], tally.outcomes[CRASH_FAILED],
               tally.outcomes[CRASH_SKIPPED], tally.cuts, wp_plural(tally.cuts),
               describe_disk(run->disk), run->trouble[0] != '\0' ? "; " : "");
    else if (run->trouble[0] == '\0')
        WP_ADD(line, "no test could be judged");
    wp_put_wrapped(out, first, rest, "%s%s.", line, run->trouble);
}

static void put_tests(struct wp_text *out, const struct crash_report *report,
                      const struct crash_run *run)
{
    static const char *const labels[] = {[CRASH_CANNOT_TELL] = "not run",
                                         [CRASH_PASSED] = "passed",
                                         [CRASH_FAILED] = "FAILED",
                                         [CRASH_SKIPPED] = "skipped"};
    size_t failures = 0;

    for (size_t i = 0; i < run->count; i++) {
        const struct crash_test *test = &run->tests[i];
        bool was_reached = i < run->done || test->outcome == CRASH_FAILED;

        if (!report->verbose && (test->outcome == CRASH_PASSED || !was_reached))
            continue;
        wp_put(out, "  %s %s/%s\n", labels[test->outcome], run->filesystem->name, test->name);
        if (test->outcome == CRASH_FAILED && (++failures <= MOST_DETAILED || report->verbose))
            put_failure(out, "    ", &report->options, run, test);
        if (test->outcome == CRASH_SKIPPED || test->outcome == CRASH_CANNOT_TELL)
            put_detail(out, "    ", "Reason:", test->found);
        if (report->verbose)
            put_counts(out, "    ", &test->counts);
    }
    if (failures > MOST_DETAILED && !report->verbose)
        wp_put(out, "  --verbose explains each failure.\n");
}

void crash_write_text(struct wp_text *out, const struct crash_report *report)
{
    char words[WP_LINE_MAX];

    wp_put_wrapped(out, "", "  ", "%s", conclusion(words, report));
    for (size_t i = 0; i < report->count; i++) {
        wp_put(out, "\n");
        put_summary(out, "", "  ", report->runs[i]);
        put_tests(out, report, report->runs[i]);
    }
}

static void put_tap_point(struct wp_text *out, size_t number, const struct crash_options *options,
                          const struct crash_run *run, const struct crash_test *test)
{
    wp_put(out, "%sok %zu - %s/%s", test->outcome == CRASH_FAILED ? "not " : "", number,
           run->filesystem->name, test->name);
    if (test->outcome == CRASH_SKIPPED || test->outcome == CRASH_CANNOT_TELL)
        wp_put(out, " # SKIP %s", test->found);
    wp_put(out, "\n");
    if (test->outcome == CRASH_FAILED)
        put_failure(out, "# ", options, run, test);
    put_counts(out, "# ", &test->counts);
}

void crash_write_tap(struct wp_text *out, const struct crash_report *report)
{
    char words[WP_LINE_MAX];
    size_t number = 0;

    wp_put(out, "TAP version 13\n1..%zu\n", tally_report(report).tests);
    WP_PUT_COMMENT(out, "%s", conclusion(words, report));
    for (size_t i = 0; i < report->count; i++) {
        const struct crash_run *run = report->runs[i];

        put_summary(out, "# ", "# ", run);
        for (size_t j = 0; j < run->count; j++)
            put_tap_point(out, ++number, &report->options, run, &run->tests[j]);
    }
}

static void put_json_test(struct wp_text *out, const struct crash_options *options,
                          const struct crash_run *run, const struct crash_test *test)
{
    const struct crash_counts *counts = &test->counts;
    char text[COMMAND_MAX];

    WP_SET(text, "%s/%s", run->filesystem->name, test->name);
    wp_put_json_member(out, "\n    {", "name", text);
    wp_put_json_member(out, ", ", "outcome", outcome_names[test->outcome]);
    wp_put_json_member(out, ", ", "disk", crash_disk_name(run->disk));
    wp_put(out, ", \"cuts\": %u", test->cuts);
    if (counts->commits > 0) {
        wp_put_json_figure(out, "flushes_per_commit", per_commit(counts, counts->flushes), 2);
        wp_put_json_figure(out, "requests_per_commit", per_commit(counts, counts->requests), 2);
        wp_put_json_figure(out, "bytes_per_commit", per_commit(counts, counts->bytes), 0);
    }
    if (test->outcome == CRASH_FAILED) {
        wp_put_json_member(out, ", ", "promise", test->promise);
        wp_put_json_member(out, ", ", "cut", test->cut);
        wp_put_json_member(out, ", ", "acknowledged", test->acknowledged);
        wp_put_json_member(out, ", ", "came_back", test->found);
        wp_put_json_member(out, ", ", "repeat", repeat_command(text, options, run, test));
    } else if (test->outcome != CRASH_PASSED) {
        bool was_reached = test < run->tests + run->done;

        wp_put_json_member(out, ", ", "reason", was_reached ? test->found : run->trouble);
    }
    wp_put(out, "}");
}

void crash_write_json(struct wp_text *out, const struct crash_report *report)
{
    static const char *const outcomes[] = {
        [WP_FINE] = "passed", [WP_CANNOT_TELL] = "cannot_tell", [WP_FAILED] = "failed"};
    const char *separator = "";
    char words[WP_LINE_MAX];

    wp_put(out, "{\n  \"crash_test_format\": %d", JSON_FORMAT);
    wp_put_json_member(out, ",\n  ", "outcome", outcomes[crash_outcome(report)]);
    wp_put_json_member(out, ",\n  ", "conclusion", conclusion(words, report));
    wp_put_json_member(out, ",\n  ", "kernel", report->kernel);
    wp_put_json_member(out, ",\n  ", "mkfs_options", report->options.mkfs);
    wp_put_json_member(out, ",\n  ", "mount_options", report->options.mount);
    wp_put(out, ",\n  \"tests\": [");
    for (size_t i = 0; i < report->count; i++) {
        for (size_t j = 0; j < report->runs[i]->count; j++) {
            wp_put(out, "%s", separator);
            put_json_test(out, &report->options, report->runs[i], &report->runs[i]->tests[j]);
            separator = ",";
        }
    }
    wp_put(out, "\n  ]\n}\n");
}
