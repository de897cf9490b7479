/* walprobe cut-check. */
#include "command.h"
#include "place.h"

#include <unistd.h>

static enum cli_status read_receipts(const struct cli_arguments *arguments,
                                     struct cut_receipts *receipts)
{
    const char *name = arguments->operand_count > 1 ? arguments->operands[1] : "-";
    bool is_standard = strcmp(name, "-") == 0;
    FILE *file = is_standard ? stdin : fopen(name, "r");
    int result = file == NULL ? -errno : 0;

    if (is_standard && isatty(STDIN_FILENO))
        return cli_fail(CLI_USAGE, "cut-check needs the receipts, as a file or on standard input");
    if (result == 0)
        result = cut_read_receipts(file, receipts);
    if (file != NULL && !is_standard)
        fclose(file);
    return result < 0 ? cli_fail(CLI_USAGE, "cannot read the receipts '%s': %s", name,
                                 wp_error_text(result))
                      : CLI_OK;
}

/* A disk that lies may lose every file of the test. But they are also absent from a volume that is
 * not mounted, and after a clean-up. */
static enum cli_status explain_absence(struct cut_place *place, const struct cut_receipts *receipts)
{
    const struct cut_plan *plan = &receipts->plan;

    if (plan->started == 0 || !cut_find_by_identity(place, plan->place))
        return cli_fail(CLI_USAGE,
                        "there is no test in '%s': is its volume mounted, and is this the "
                        "directory that cut-write was given?",
                        place->asked);
    if (cut_last_change(place->dir >= 0 ? place->dir : place->parent) >
        plan->started + receipts->last.milliseconds)
        return cli_fail(CLI_CANNOT_TELL,
                        "the test is no longer in '%s': was it cleaned up? If nobody removed it, "
                        "the storage lost it",
                        place->path);
    return CLI_OK;
}

static enum cli_status match_receipts(struct cut_place *place, struct cut_receipts *receipts)
{
    if (receipts->count == 0 && receipts->of_other_formats > 0)
        return cli_fail(CLI_USAGE,
                        "these receipts are of a later format; upgrade walprobe to check them");
    if (receipts->count == 0 && receipts->of_other_runs > 0)
        return cli_fail(CLI_USAGE, "these receipts are of another run than the test in '%s'",
                        place->asked);
    if (!place->has_files)
        return explain_absence(place, receipts);
    if (place->plan.run != 0)
        receipts->plan = place->plan;
    if (receipts->plan.run == 0)
        receipts->last = (struct cut_step){0, 0, 0, 0};
    return CLI_OK;
}

static enum cli_status fail_to_read(const struct cut_place *place, int error)
{
    if (cut_is_damage(error))
        return cli_fail(CLI_FAILED,
                        "FAILED: the test's files can no longer be read: %s. Keep no log here yet; "
                        "read the kernel's messages, and check the filesystem",
                        wp_error_text(error));
    return cli_fail(CLI_CANNOT_TELL, "cannot read the test in '%s': %s", place->asked,
                    wp_error_text(error));
}

/* A test that was not judged may be the only evidence of a cut. */
static void clean_up(struct cut_place *place, enum wp_outcome outcome)
{
    int result;

    if (outcome == WP_CANNOT_TELL) {
        cli_fail(CLI_OK,
                 "the test is kept, since it could not be judged; to give it up, remove the "
                 "directory '%s/" CUT_DIRECTORY "'",
                 place->path);
        return;
    }
    result = cut_remove_test(place);
    if (result < 0)
        cli_fail(CLI_OK, "warning: cannot remove " CUT_DIRECTORY " in '%s': %s", place->path,
                 wp_error_text(result));
}

static enum cli_status judge(const struct cli_arguments *arguments, struct cut_place *place,
                             const struct cut_receipts *receipts)
{
    struct cut_findings findings;
    struct wp_text out = {0};
    int result = cut_examine(place->dir, receipts, &findings);
    enum cli_status status;

    if (result < 0)
        return fail_to_read(place, result);
    cut_describe_device(place->path, &findings.device);
    if (strcmp(arguments->format, "json") == 0)
        cut_write_json(&out, &findings);
    else if (strcmp(arguments->format, "tap") == 0)
        cut_write_tap(&out, &findings);
    else
        cut_write_text(&out, &findings);
    status = cli_deliver(&out, arguments->output, CLI_REPLACE);
    if (status != CLI_OK)
        return status;
    if (arguments->clean_up && place->dir >= 0)
        clean_up(place, cut_outcome(&findings));
    return cli_status_of(cut_outcome(&findings));
}

static enum cli_status check(const struct cli_arguments *arguments, struct cut_place *place)
{
    static struct cut_receipts receipts;
    int result = cut_find_test(place, arguments->operands[0]);
    enum cli_status status;

    if (result < 0 && place->parent < 0)
        return cli_fail(CLI_USAGE, "cannot open '%s': %s", place->asked, wp_error_text(result));
    if (result == -EWOULDBLOCK)
        return cli_fail(CLI_CANNOT_TELL,
                        "cut-write is still running in '%s', so there has been no cut",
                        place->asked);
    if (result < 0)
        return fail_to_read(place, result);
    receipts.run = place->plan.run;
    status = read_receipts(arguments, &receipts);
    if (status == CLI_OK)
        status = match_receipts(place, &receipts);
    return status == CLI_OK ? judge(arguments, place, &receipts) : status;
}

static enum cli_status run_cut_check(const struct cli_arguments *arguments)
{
    struct cut_place place;
    enum cli_status status = check(arguments, &place);

    cut_leave_place(&place);
    return status;
}

static enum cli_status take_clean_up(struct cli_arguments *arguments, const char *value)
{
    (void)value;
    arguments->clean_up = true;
    return CLI_OK;
}

static const struct cli_option check_options[] = {
    {"clean-up", NULL, "remove the files of a test that was judged", CLI_CLEAN_UP, take_clean_up},
    {0},
};

const struct cli_command cli_cut_check_command = {
    .name = "cut-check",
    .operands = "DIR [RECEIPTS]",
    .summary = "after the cut, check that every commit survived",
    .formats = "text, json, tap",
    .least_operands = 1,
    .most_operands = 2,
    .options = CLI_OUTPUT | CLI_CLEAN_UP,
    .own_options = check_options,
    .run = run_cut_check,
};
