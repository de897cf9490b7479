/* walprobe cut-check. */
#include "command.h"
#include "cut.h"

#include <unistd.h>

/* The test that a directory holds, if it holds one. */
struct test_place {
    struct wp_os os;
    const char *asked;
    uint64_t checksum; /* of its path */
    int parent, dir;   /* DIR is -1 if the test's directory is not there */
    struct cut_plan plan;
};

/* cut-write may have followed a named log to a directory of its own. */
static int find_test(struct test_place *place)
{
    struct wp_request request = {&place->os, .directory = place->asked};
    char path[WP_PATH_MAX];
    int result = place->os.real_path(&place->os, place->asked, path);

    place->parent =
        result < 0 ? result : place->os.open_path(&place->os, path, O_RDONLY | O_DIRECTORY);
    if (place->parent < 0)
        return place->parent;
    place->checksum = cut_checksum(path, strlen(path));
    place->dir = place->os.open_at(&place->os, place->parent, CUT_DIRECTORY,
                                   O_RDONLY | O_DIRECTORY | O_NOFOLLOW, 0);
    for (request.settings.log = 1; place->dir == -ENOENT && wp_log(request.settings.log) != NULL;
         request.settings.log++) {
        int parent = wp_open_place(&request, &(struct wp_system){.busy = false});

        if (parent >= 0)
            place->dir = place->os.open_at(&place->os, parent, CUT_DIRECTORY,
                                           O_RDONLY | O_DIRECTORY | O_NOFOLLOW, 0);
        wp_close(&place->os, place->dir >= 0 ? &place->parent : &parent);
        if (place->dir >= 0)
            place->parent = parent;
    }
    return place->dir == -ENOENT ? 0 : WP_MIN(place->dir, 0);
}

/* The plan file is one receipt. Gives -EAGAIN while its writer is still at work. */
static int read_stored_plan(struct test_place *place, struct cut_receipts *scratch)
{
    int fd = place->dir < 0 ? -ENOENT
                            : place->os.open_at(&place->os, place->dir, CUT_PLAN_FILE,
                                                O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    int result;

    if (file == NULL) {
        result = fd < 0 ? fd : -ENOMEM;
        wp_close(&place->os, &fd);
        return result == -ENOENT ? 0 : result;
    }
    result =
        place->os.try_lock(&place->os, fd) == -EAGAIN ? -EAGAIN : cut_read_receipts(file, scratch);
    place->plan = scratch->plan;
    fclose(file);
    return result;
}

static enum cli_status read_receipts(const struct cli_arguments *arguments,
                                     struct cut_receipts *receipts)
{
    const char *name = arguments->operand_count > 1 ? arguments->operands[1] : "-";
    bool is_standard = strcmp(name, "-") == 0;
    FILE *file = is_standard ? stdin : fopen(name, "r");
    int result = file == NULL ? -errno : 0;

    if (is_standard && isatty(STDIN_FILENO))
        return arguments->clean_up
                   ? CLI_OK
                   : cli_fail(CLI_USAGE,
                              "cut-check needs the receipts, as a file or on standard input");
    if (result == 0)
        result = cut_read_receipts(file, receipts);
    if (file != NULL && !is_standard)
        fclose(file);
    return result < 0 ? cli_fail(CLI_USAGE, "cannot read the receipts '%s': %s", name,
                                 wp_error_text(result))
                      : CLI_OK;
}

/* A disk that lies may lose the test's whole directory. Then the path must vouch for the receipts.
 */
static enum cli_status match_receipts(const struct test_place *place, struct cut_receipts *receipts)
{
    if (receipts->count == 0 && receipts->of_other_formats > 0)
        return cli_fail(CLI_USAGE,
                        "these receipts are of a later format; upgrade walprobe to check them");
    if (receipts->count == 0 && receipts->of_other_runs > 0)
        return cli_fail(CLI_USAGE, "these receipts are of another run than the test in '%s'",
                        place->asked);
    if (place->plan.run != 0)
        receipts->plan = place->plan;
    else if (place->dir < 0 && receipts->plan.place != place->checksum)
        return cli_fail(CLI_USAGE, "'%s' holds no test, and %s", place->asked,
                        receipts->plan.run != 0 ? "these receipts are of another directory"
                                                : "no receipt says where one was made");
    if (receipts->plan.run == 0)
        receipts->last = (struct cut_step){0, 0, 0, 0};
    return CLI_OK;
}

static int remove_if_ours(void *data, const char *name)
{
    const struct test_place *place = data;

    if (cut_segment_number(name) != 0 || strcmp(name, CUT_PLAN_FILE) == 0 ||
        strcmp(name, CUT_CONTROL_FILE) == 0 || wp_starts_with(name, WP_DRAFT_PREFIX))
        wp_remove(&place->os, place->dir, name, 0);
    return 0;
}

static void clean_up(struct test_place *place)
{
    int result = place->os.list(&place->os, place->dir, remove_if_ours, place);

    if (result == 0)
        result = place->os.remove_at(&place->os, place->parent, CUT_DIRECTORY, AT_REMOVEDIR);
    if (result < 0)
        cli_fail(CLI_OK, "warning: cannot remove " CUT_DIRECTORY " in '%s': %s", place->asked,
                 wp_error_text(result));
}

static enum cli_status judge(const struct cli_arguments *arguments, struct test_place *place,
                             const struct cut_receipts *receipts)
{
    struct cut_findings findings;
    struct wp_text out = {0};
    int result = cut_examine(&place->os, place->dir < 0 ? -1 : place->dir, receipts, &findings);
    enum cli_status status;

    if (result == -EIO || result == -EBADMSG)
        return cli_fail(CLI_FAILED, "FAILED: the test's files can no longer be read: %s",
                        wp_error_text(result));
    if (result < 0)
        return cli_fail(CLI_CANNOT_TELL, "cannot read the test in '%s': %s", place->asked,
                        wp_error_text(result));
    cut_describe_device(&place->os, place->parent, &findings.device);
    if (strcmp(arguments->format, "json") == 0)
        cut_write_json(&out, &findings);
    else if (strcmp(arguments->format, "tap") == 0)
        cut_write_tap(&out, &findings);
    else
        cut_write_text(&out, &findings);
    status = cli_deliver(&out, arguments->output, CLI_REPLACE);
    if (status == CLI_OK && arguments->clean_up && place->dir >= 0)
        clean_up(place);
    return status == CLI_OK ? cli_status_of(cut_outcome(&findings)) : status;
}

static enum cli_status check(const struct cli_arguments *arguments, struct test_place *place,
                             struct cut_receipts *receipts)
{
    int result = find_test(place);
    enum cli_status status;

    if (result < 0)
        return cli_fail(place->parent < 0 ? CLI_USAGE : CLI_CANNOT_TELL, "cannot open '%s': %s",
                        place->asked, wp_error_text(result));
    result = read_stored_plan(place, receipts);
    if (result == -EAGAIN)
        return cli_fail(CLI_CANNOT_TELL,
                        "cut-write is still running in '%s', so there has been no cut",
                        place->asked);
    if (result < 0)
        return cli_fail(CLI_CANNOT_TELL, "cannot read the test in '%s': %s", place->asked,
                        wp_error_text(result));
    memset(receipts, 0, sizeof *receipts);
    receipts->run = place->plan.run;
    status = read_receipts(arguments, receipts);
    if (status == CLI_OK)
        status = match_receipts(place, receipts);
    return status == CLI_OK ? judge(arguments, place, receipts) : status;
}

static enum cli_status run_cut_check(const struct cli_arguments *arguments)
{
    static struct cut_receipts receipts;
    struct test_place place = {.asked = arguments->operands[0], .parent = -1, .dir = -1};
    enum cli_status status;

    wp_os_native(&place.os);
    status = check(arguments, &place, &receipts);
    wp_close(&place.os, &place.dir);
    wp_close(&place.os, &place.parent);
    return status;
}

static enum cli_status take_clean_up(struct cli_arguments *arguments, const char *value)
{
    (void)value;
    arguments->clean_up = true;
    return CLI_OK;
}

static const struct cli_option check_options[] = {
    {"clean-up", NULL, "after cut-check, remove the test's files", CLI_CLEAN_UP, take_clean_up},
    {0},
};

const struct cli_command cli_cut_check_command = {
    .name = "cut-check",
    .operands = "DIR [RECEIPTS]",
    .summary = "after the cut, hold DIR against the receipts",
    .formats = "text, json, tap",
    .least_operands = 1,
    .most_operands = 2,
    .options = CLI_OUTPUT | CLI_CLEAN_UP,
    .own_options = check_options,
    .run = run_cut_check,
};
