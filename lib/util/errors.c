/* What an error number means. strerror follows the locale and the libc; reports must not. */
#include "../os/os.h"

static const struct {
    int number;
    bool refusal;
    const char *text;
} error_table[] = {
    {EPERM, true, "not permitted (EPERM)"},
    {ENOSYS, true, "not implemented (ENOSYS)"},
    {EOPNOTSUPP, true, "not supported (EOPNOTSUPP)"},
    {ENOTSUP, true, "not supported (ENOTSUP)"},
    {EINVAL, true, "invalid argument (EINVAL)"}, /* how FreeBSD's ZFS once said "unsupported" */
    {ENOTTY, true, "not supported (ENOTTY)"},
    {ENOENT, false, "no such file or directory"},
    {ENOTDIR, false, "not a directory"},
    {EISDIR, false, "is a directory"},
    {EACCES, false, "permission denied"},
    {EROFS, false, "read-only filesystem"},
    {ENOSPC, false, "no space left on the device"},
    {EDQUOT, false, "disk quota exceeded"},
    {EFBIG, false, "the file size limit (ulimit -f) is too low"},
    {EIO, false, "input/output error"},
    {EINTR, false, "interrupted by a signal"},
    {ENOMEM, false, "out of memory"},
    {EMFILE, false, "too many open files"},
    {ENFILE, false, "too many open files in the system"},
    {EEXIST, false, "the file exists"},
    {ELOOP, false, "too many symbolic links"},
    {ENAMETOOLONG, false, "the name is too long"},
    {ESTALE, false, "the file was replaced"},
    {ENOTCONN, false, "the filesystem is disconnected"},
    {EAGAIN, false, "resource temporarily unavailable"},
    {EBADF, false, "bad file descriptor"},
    {EPIPE, false, "broken pipe"},
    {ETIMEDOUT, false, "the time limit was reached"},
    {ENOBUFS, false, "the limit on bytes written was reached"},
    {ERANGE, false, "the clock is too coarse or stands still"},
    {ECANCELED, false, "cancelled"},
    {WP_EKILLED, false, "a sandbox kills the process on a system call that this needs"},
};

const char *wp_error_text(int error)
{
    for (size_t i = 0; i < WP_COUNT(error_table); i++)
        if (error_table[i].number == -error)
            return error_table[i].text;
    return "an unexpected system error";
}

bool wp_error_is_refusal(int error)
{
    for (size_t i = 0; i < WP_COUNT(error_table); i++)
        if (error_table[i].number == -error)
            return error_table[i].refusal;
    return false;
}
