/* Which directory is probed? An engine's log may lie on another disk than its data, behind a link
 * or a mount, and then it is that disk which counts. */
#include "run.h"

/* Makes PATH, of WP_PATH_MAX bytes, that of the directory which holds the log at PATH. */
static int follow_to_log(const struct wp_os *os, char *path)
{
    char resolved[WP_PATH_MAX];
    struct wp_stat log = {0};
    int result = os->real_path(os, path, resolved);

    if (result == 0)
        result = os->stat_at(os, AT_FDCWD, resolved, 0, &log);
    if (result < 0)
        return result;
    if (log.kind != WP_FILE_DIRECTORY)
        resolved[WP_MAX(strrchr(resolved, '/') - resolved, 1)] = '\0';
    wp_format(path, WP_PATH_MAX, "%s", resolved);
    return 0;
}

int wp_open_place(const struct wp_request *request, struct wp_system *system)
{
    const struct wp_os *os = request->os;
    const char *place = request->settings.log != 0 ? wp_log(request->settings.log)->place : NULL;
    char asked[WP_PATH_MAX];
    char log[WP_PATH_MAX];
    int result;

    if (os->real_path(os, request->directory, asked) < 0)
        return os->open_path(os, request->directory, O_RDONLY | O_DIRECTORY);
    WP_SET(system->directory, "%s", asked);
    if (place == NULL || !WP_SET(log, "%s/%s", asked, place) ||
        os->stat_at(os, AT_FDCWD, log, AT_SYMLINK_NOFOLLOW, &(struct wp_stat){0}) < 0)
        return os->open_path(os, request->directory, O_RDONLY | O_DIRECTORY);
    result = follow_to_log(os, log);
    WP_SET(system->directory, "%s", log);
    if (strcmp(log, asked) != 0)
        WP_SET(system->followed_from, "%s", asked);
    return result < 0 ? result : os->open_path(os, log, O_RDONLY | O_DIRECTORY);
}
