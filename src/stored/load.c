/* From a path to one report or a batch of them. */
#include "stored.h"

#include <dirent.h>
#include <stdio.h>

/* NULL unless BYTES are what crash-test stores. */
static json_t *as_crash_test(char *bytes, size_t size)
{
    char error[WP_LINE_MAX];
    json_t *root = stored_json(bytes, size, error);

    if (json_object_get(root, "crash_test_format") != NULL)
        return root;
    json_decref(root);
    return NULL;
}

static void parse(char *bytes, size_t size, struct wp_report *report, json_t **crash_test,
                  char *error, char *skipped)
{
    json_t *root = as_crash_test(bytes, size);

    if (root == NULL) {
        stored_parse(bytes, size, report, error, skipped);
    } else if (crash_test != NULL) {
        *crash_test = root;
    } else {
        wp_format(error, WP_LINE_MAX,
                  "it is of a crash-test, which only compare reads, and as a single file");
        json_decref(root);
    }
}

static enum cli_status load_file(const char *path, struct wp_report *report, json_t **crash_test)
{
    bool is_input = strcmp(path, "-") == 0;
    char *bytes = malloc(STORED_MAX_BYTES + 1);
    FILE *file = bytes == NULL ? NULL : is_input ? stdin : fopen(path, "rb");
    size_t size = file != NULL ? fread(bytes, 1, STORED_MAX_BYTES + 1, file) : 0;
    char error[WP_LINE_MAX] = "";
    char skipped[WP_LINE_MAX] = "";

    if (file == NULL || ferror(file))
        WP_SET(error, "%s", wp_error_text(-errno));
    else if (size > STORED_MAX_BYTES)
        WP_SET(error, "it is larger than %s", WP_SIZE(STORED_MAX_BYTES));
    else
        parse(bytes, size, report, crash_test, error, skipped);
    if (file != NULL && !is_input)
        fclose(file);
    free(bytes);
    if (error[0] != '\0')
        return cli_fail(CLI_USAGE, "cannot read the report '%s': %s",
                        is_input ? "standard input" : path, error);
    return skipped[0] != '\0'
               ? cli_fail(CLI_OK, "'%s': %s", is_input ? "standard input" : path, skipped)
               : CLI_OK;
}

enum cli_status stored_load(const char *path, struct wp_report *report)
{
    return load_file(path, report, NULL);
}

static int is_report_name(const struct dirent *entry)
{
    size_t length = strlen(entry->d_name);

    return entry->d_name[0] != '.' && length > strlen(".json") &&
           strcmp(entry->d_name + length - strlen(".json"), ".json") == 0;
}

/* A batch stands for one system, so its reports must not contradict each other on what that is. */
static const char *why_not_one_batch(const struct wp_report *a, const struct wp_report *b)
{
    if (strcmp(a->system.identity.kernel, b->system.identity.kernel) != 0)
        return "kernel";
    if (strcmp(a->system.identity.libc, b->system.identity.libc) != 0)
        return "libc";
    return strcmp(a->system.filesystem, b->system.filesystem) != 0 ? "filesystem"
                                                                   : wp_differing_setting(a, b);
}

static enum cli_status load_entries(const char *directory, struct dirent **entries,
                                    struct wp_batch *batch)
{
    for (unsigned i = 0; i < batch->count; i++) {
        char path[2 * WP_PATH_MAX];
        const char *differing;

        WP_SET(path, "%s/%s", directory, entries[i]->d_name);
        if (stored_load(path, &batch->reports[i]) != CLI_OK)
            return CLI_USAGE;
        differing = why_not_one_batch(batch->reports, &batch->reports[i]);
        if (differing != NULL)
            return cli_fail(CLI_USAGE,
                            "'%s' differs from '%s' in its %s; keep each system's reports in a "
                            "directory of their own",
                            path, entries[0]->d_name, differing);
    }
    return CLI_OK;
}

enum cli_status stored_load_batch(const char *path, struct wp_batch *batch, json_t **crash_test)
{
    struct dirent **entries = NULL;
    int count = strcmp(path, "-") == 0 ? -1 : scandir(path, &entries, is_report_name, alphasort);
    enum cli_status status;

    batch->count = count < 0 ? 1 : (unsigned)count;
    batch->reports = NULL;
    if (count == 0 || count > WP_MAX_BATCH)
        status = cli_fail(CLI_USAGE, "'%s' holds %d reports (*.json); a side takes from 1 to %d",
                          path, count, WP_MAX_BATCH);
    else if ((batch->reports = calloc(batch->count, sizeof *batch->reports)) == NULL)
        status = cli_fail(CLI_CANNOT_TELL, "%s", wp_error_text(-ENOMEM));
    else
        status = count < 0 ? load_file(path, batch->reports, crash_test)
                           : load_entries(path, entries, batch);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return status;
}
