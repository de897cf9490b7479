/* Getting text out: errors, and the result. */
#include "cli.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum cli_status cli_fail(enum cli_status status, const char *format, ...)
{
    va_list arguments;
    char *line;

    va_start(arguments, format);
    line = wp_printable_line(format, arguments);
    va_end(arguments);
    fprintf(stderr, "walprobe: %s\n", line != NULL ? line : "out of memory");
    free(line);
    return status;
}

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
    size_t left = strlen(text);
    int result = 0;

    while (result == 0 && left > 0) {
        ssize_t count = write(fd, text, left);

        if (count > 0) {
            text += count;
            left -= (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            result = count == 0 ? -ENOSPC : -errno;
        }
    }
    if (close(fd) < 0 && result == 0)
        result = -errno;
    return result;
}

static int rename_into_place(const char *target, mode_t mode, const char *text)
{
    const char *slash = strrchr(target, '/');
    char temporary[WP_PATH_MAX];
    int result;
    int fd;

    if (!WP_SET(temporary, "%.*s.walprobe-output-XXXXXX",
                slash != NULL ? (int)(slash + 1 - target) : 0, target))
        return -ENAMETOOLONG;
    fd = mkstemp(temporary);
    if (fd < 0)
        return -errno;
    (void)fchmod(fd, mode); /* FAT has no modes */
    result = write_and_close(fd, text);
    if (result == 0 && rename(temporary, target) < 0)
        result = -errno;
    if (result < 0)
        unlink(temporary);
    return result;
}

static bool is_open_as(const struct stat *file, int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino;
}

/* Keeps the mode of an existing file and a link to it; a device or pipe is simply written to. */
static int replace_file(const char *path, const char *text)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    mode_t mask = umask(0);
    sigset_t all;
    sigset_t before;
    char *target;
    int result;

    umask(mask);
    /* Replacing /dev/stdout would replace the log that the shell is appending it to. */
    for (int fd = STDOUT_FILENO; exists && fd <= STDERR_FILENO; fd++)
        if (is_open_as(&status, fd))
            return write_and_close(dup(fd), text);
    if (exists && !S_ISREG(status.st_mode)) {
        int fd = open(path, O_WRONLY);

        return fd < 0 ? -errno : write_and_close(fd, text);
    }
    target = exists ? realpath(path, NULL) : NULL;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    result = rename_into_place(target != NULL ? target : path,
                               exists ? status.st_mode & 0777 : 0666 & ~mask, text);
    sigprocmask(SIG_SETMASK, &before, NULL);
    free(target);
    return result;
}

enum cli_status cli_deliver(struct wp_text *text, const char *path)
{
    char *whole = NULL;
    int result = wp_text_finish(text, &whole);
    bool wrong_name;

    if (result == 0)
        result = path != NULL ? replace_file(path, whole) : write_and_close(STDOUT_FILENO, whole);
    free(whole);
    if (result == 0)
        return CLI_OK;
    wrong_name = result == -ENOENT || result == -ENOTDIR || result == -EISDIR || result == -EACCES;
    return cli_fail(wrong_name ? CLI_USAGE : CLI_CANNOT_TELL, "cannot write '%s': %s",
                    path != NULL ? path : "standard output", WP_ERROR_TEXT(result));
}
