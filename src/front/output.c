/* Getting the result out. */
#include "cli.h"
#include "../../lib/method/method.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool cli_is_terminal(int fd)
{
    const char *terminal = getenv("TERM");

    return terminal != NULL && strcmp(terminal, "dumb") != 0 && isatty(fd);
}

bool cli_wants_colour(const struct cli_arguments *arguments)
{
    const char *no_colour = getenv("NO_COLOR");

    return arguments->output == NULL && (no_colour == NULL || no_colour[0] == '\0') &&
           cli_is_terminal(STDOUT_FILENO);
}

/* Closes FD too, since that is when NFS reports a full disk. */
static int write_and_close(int fd, const char *text)
{
    return wp_close_after(fd, wp_write_all(fd, text, strlen(text), WP_AT_OFFSET));
}

/* The file gets the owner and mode of OLD, unless that is NULL. Signals wait, to leave no draft. */
static int create_file(const char *path, bool replaces, const struct stat *old, const char *text)
{
    struct wp_draft draft = {AT_FDCWD, path, .replaces = replaces};
    sigset_t all;
    sigset_t before;
    int result;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    result = wp_draft_open(&draft, old != NULL ? 0600 : 0666);
    /* Only root may give a file away, but another user may still be able to keep its group. */
    if (result == 0 && old != NULL && fchown(draft.fd, old->st_uid, old->st_gid) < 0)
        cli_fail(CLI_OK, "warning: '%s' cannot keep its owner%s", path,
                 fchown(draft.fd, (uid_t)-1, old->st_gid) < 0 ? " and group" : "");
    if (result == 0 && old != NULL)
        (void)fchmod(draft.fd, old->st_mode & 07777); /* FAT has no modes */
    result = result < 0 ? result : wp_write_all(draft.fd, text, strlen(text), 0);
    result = wp_draft_finish(&draft, result);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return result;
}

/* Takes the first free number, or the next if another run gets that first. DIRECTORY may be new. */
static int add_report(const char *directory, const char *text)
{
    char path[WP_PATH_MAX + WP_NAME_MAX];
    int result = -EEXIST;

    for (unsigned number = 1; result == -EEXIST; number++)
        if (!WP_SET(path, "%s/report-%03u.json", directory, number) || access(path, F_OK) < 0)
            result = create_file(path, false, NULL, text);
    WP_SET(path, "%s/..", directory);
    return result < 0 ? result : wp_sync_directory(AT_FDCWD, path);
}

static bool is_open_as(const struct stat *file, int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino;
}

/* Keeps a link to an existing file; a device or pipe is simply written to. */
static int write_file(const char *path, const char *text, enum cli_placing placing)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    char *target;
    int result;

    if (placing == CLI_ADD_TO_BATCH)
        return add_report(path, text);
    /* Replacing /dev/stdout would replace the log that the shell is appending it to. */
    for (int fd = STDOUT_FILENO; exists && fd <= STDERR_FILENO; fd++)
        if (is_open_as(&status, fd))
            return write_and_close(dup(fd), text);
    if (exists && !S_ISREG(status.st_mode)) {
        int fd = open(path, O_WRONLY);

        return fd < 0 ? -errno : write_and_close(fd, text);
    }
    if (exists && placing == CLI_KEEP_EXISTING)
        return (int)cli_fail(CLI_OK, "there is no advice, so '%s' was left as it was", path);
    target = exists ? realpath(path, NULL) : NULL;
    result = create_file(target != NULL ? target : path, true, exists ? &status : NULL, text);
    free(target);
    return result;
}

enum cli_status cli_deliver(struct wp_text *text, const char *path, enum cli_placing placing)
{
    char *whole = NULL;
    int result = wp_text_finish(text, &whole);
    bool wrong_name;

    if (result == 0)
        result =
            path != NULL ? write_file(path, whole, placing) : write_and_close(STDOUT_FILENO, whole);
    free(whole);
    if (result >= 0)
        return CLI_OK;
    wrong_name = result == -ENOENT || result == -ENOTDIR || result == -EISDIR || result == -EACCES;
    return cli_fail(wrong_name ? CLI_USAGE : CLI_CANNOT_TELL, "cannot write '%s': %s",
                    path != NULL ? path : "standard output", wp_error_text(result));
}
