#include "base.h"

bool wp_format(char *to, size_t size, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(to, size, format, arguments);
    va_end(arguments);
    return length >= 0 && (size_t)length < size;
}

bool wp_next_field(const char **cursor, char separator, char *to, size_t size)
{
    if (*cursor == NULL)
        return false;
    const char *end = strchr(*cursor, separator);
    wp_format(to, size, "%.*s", end != NULL ? (int)(end - *cursor) : (int)size, *cursor);
    *cursor = end != NULL ? end + 1 : NULL;
    return true;
}

bool wp_is_among(const char *word, const char *list)
{
    char member[WP_NAME_MAX];

    while (wp_next_field(&list, ',', member, sizeof member))
        if (wp_is_same(member, word))
            return true;
    return false;
}

const char *wp_error_text(int error)
{
    static const char *const ours[] = {
        "a sandbox kills the process on a system call that this needs",
        "the time limit was reached",
        "the limit on bytes written was reached",
        "the clock is too coarse or stands still",
        "the filesystem did not answer within the time limit",
        "the probe was killed, or could not be started"};

    if (-error >= WP_EKILLED && -error <= WP_ENOCHILD)
        return ours[-error - WP_EKILLED];
    return strerror(-error);
}

bool wp_error_is_refusal(int error)
{
    /* FreeBSD's ZFS once said EINVAL for "unsupported", and macOS says ENOTTY. */
    bool is_unsupported = error == -ENOTSUP || error == -EINVAL || error == -ENOTTY;

    return is_unsupported || error == -EOPNOTSUPP || error == -ENOSYS || error == -EPERM;
}
