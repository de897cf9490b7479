/* The command line: --format=configure or --format=site, the options as --NAME=VALUE, and a
 * directory. It exits with 2 for wrong usage, and with 3 if it cannot tell. */
#include "answers.h"

static int fail(int status, const char *message)
{
    wp_print_line(stderr, "walprobe: %s", message);
    return status;
}

/* A site file recommends nothing unless some sync was tested, and the chosen one is not fake. */
static int answer(const struct wp_run *run, bool as_site)
{
    bool is_tested = false;
    int sync = 0;

    for (int method = 1; method <= WP_SYNC_METHODS; method++)
        is_tested |= run->evidence[method].is_finished && wp_judge(run, method) != WP_NOT_TESTED;
    wp_choose(run, WP_SYNC, &sync);
    bool can_tell = is_tested && !(as_site && wp_is_fake(wp_judge(run, sync)));
    if (as_site)
        wp_print_warnings(run, "# Warning:");
    else
        wp_print_reply(run);
    if (as_site && can_tell)
        wp_print_site(run);
    if (fflush(stdout) != 0)
        return fail(3, "cannot write the answers");
    return can_tell ? 0 : fail(3, "no sync method could be shown to work there");
}

int main(int argc, char **argv)
{
    struct wp_request request = {WP_USUAL_SETTINGS, .directory = "."};
    char error[WP_LINE_MAX];
    bool options_ended = false;
    bool as_site = false;

    for (int i = 1; i < argc; i++) {
        if (options_ended || !wp_starts_with(argv[i], "--")) {
            request.directory = argv[i];
            continue;
        }
        char *value = argv[i] + strlen("--");
        const char *name = strsep(&value, "=");
        if (name[0] == '\0')
            options_ended = true;
        else if (wp_is_same(name, "format") && value != NULL &&
                 wp_is_among(value, "configure,site"))
            as_site = wp_is_same(value, "site");
        else if (wp_is_same(name, "format"))
            return fail(2, "this probe has only the formats configure and site");
        else if (wp_settings_set(&request.settings, name, value, error) < 0)
            return fail(2, error);
    }
    if (wp_settings_complete(&request.settings, error) < 0)
        return fail(2, error);
    const struct wp_run *run = wp_run_watched(request, NULL);
    if (run == NULL)
        return fail(3, "cannot share memory with the probe");
    return run->refusal < 0 ? fail(2, run->message) : answer(run, as_site);
}
