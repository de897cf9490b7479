#include "found_log.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

void cli_resolve_to_directory(char *to, const char *path)
{
    char resolved[PATH_MAX];
    struct stat status;

    if (realpath(path, resolved) == NULL || stat(resolved, &status) < 0) {
        wp_format(to, WP_PATH_MAX, "%s", path);
        return;
    }
    if (!S_ISDIR(status.st_mode))
        resolved[WP_MAX(strrchr(resolved, '/') - resolved, 1)] = '\0';
    wp_format(to, WP_PATH_MAX, "%s", resolved);
}

bool cli_is_on_device(const char *path, dev_t device)
{
    struct stat status;

    return stat(path, &status) == 0 && status.st_dev == device;
}

/* On an overlay a file's device number may differ from its directory's, but the ID does not. */
static bool is_on_other_volume(const char *path, const char *directory)
{
    struct statvfs one;
    struct statvfs other;

    if (statvfs(path, &one) < 0 || statvfs(directory, &other) < 0)
        return false;
    return one.f_fsid != other.f_fsid;
}

void cli_note_if_moved(const char *path, struct cli_found_log *found)
{
    if (!is_on_other_volume(path, found->directory))
        return;
    found->search.result = WP_LOG_ELSEWHERE;
    cli_resolve_to_directory(found->search.elsewhere, path);
    /* A mount does not tell where it comes from. */
    if (strcmp(found->search.elsewhere, found->directory) == 0)
        found->search.elsewhere[0] = '\0';
}

void cli_look_for_moved_file(const char *pattern, struct cli_found_log *found)
{
    DIR *stream = opendir(found->directory);
    const struct dirent *entry;

    if (stream == NULL)
        return;
    while ((entry = readdir(stream)) != NULL) {
        char path[WP_PATH_MAX];

        if (fnmatch(pattern, entry->d_name, FNM_PERIOD) == 0 &&
            WP_SET(path, "%s/%s", found->directory, entry->d_name))
            cli_note_if_moved(path, found);
    }
    closedir(stream);
}
