#include "errors.h"
#include "text.h"

/* Every error that a call on files is documented to give. The rare ones go by their name alone. */
/* clang-format off */
#define KNOWN(name, words) {name, words " (" #name ")"}
#define RARE(name) {name, "system error " #name}
static const struct {
    int number;
    const char *text;
} error_table[] = {
    {WP_EKILLED, "a sandbox kills the process on a system call that this needs"},
    {WP_ETIMELIMIT, "the time limit was reached"},
    {WP_EBYTELIMIT, "the limit on bytes written was reached"},
    {WP_ECLOCK, "the clock is too coarse or stands still"},
    KNOWN(EPERM, "not permitted"),                  KNOWN(EACCES, "permission denied"),
    KNOWN(EOPNOTSUPP, "not supported"),             KNOWN(ENOTSUP, "not supported"),
    KNOWN(ENOTTY, "not supported"),                 KNOWN(ENOSYS, "not implemented"),
    KNOWN(EINVAL, "invalid argument"),              KNOWN(EBADF, "bad file descriptor"),
    KNOWN(ENOENT, "no such file or directory"),     KNOWN(EEXIST, "the file exists"),
    KNOWN(ENOTDIR, "not a directory"),              KNOWN(EISDIR, "is a directory"),
    KNOWN(ELOOP, "too many symbolic links"),        KNOWN(ENAMETOOLONG, "the name is too long"),
    KNOWN(ENOSPC, "no space left on the device"),   KNOWN(EDQUOT, "disk quota exceeded"),
    KNOWN(EROFS, "read-only filesystem"),           KNOWN(EIO, "input/output error"),
    KNOWN(EINTR, "interrupted by a signal"),        KNOWN(ENOMEM, "out of memory"),
    KNOWN(EMFILE, "too many open files"),           KNOWN(ESTALE, "the file was replaced"),
    KNOWN(EPIPE, "broken pipe"),                    KNOWN(ECANCELED, "cancelled"),
    KNOWN(ETIMEDOUT, "the storage did not answer"), KNOWN(EBADMSG, "a checksum is wrong"),
    KNOWN(ENFILE, "too many open files in the system"),
    KNOWN(EFBIG, "the file size limit (ulimit -f) is too low"),
    KNOWN(ENOTCONN, "the filesystem is disconnected"),
    KNOWN(EAGAIN, "resource temporarily unavailable"),
    RARE(EBUSY), RARE(ECONNABORTED), RARE(ECONNREFUSED), RARE(ECONNRESET), RARE(EDEADLK),
    RARE(EFAULT), RARE(EHOSTUNREACH), RARE(EILSEQ), RARE(EMLINK), RARE(ENETDOWN), RARE(ENETUNREACH),
    RARE(ENOBUFS), RARE(ENODEV), RARE(ENOLCK), RARE(ENOTEMPTY), RARE(ENXIO), RARE(EOVERFLOW),
    RARE(EPROTO), RARE(ERANGE), RARE(ESPIPE), RARE(ETXTBSY), RARE(EXDEV),
#ifdef __linux__
    KNOWN(EUCLEAN, "the filesystem is corrupt"),    KNOWN(ENODATA, "the medium is damaged"),
    RARE(EBADE), RARE(EHOSTDOWN), RARE(EKEYEXPIRED), RARE(ENOKEY), RARE(ENOLINK), RARE(ENOMEDIUM),
    RARE(EREMOTE), RARE(EREMOTEIO), RARE(ESHUTDOWN),
#endif
};
/* clang-format on */

const char *wp_error_text(char *to, int error)
{
    for (size_t i = 0; i < WP_COUNT(error_table); i++)
        if (error_table[i].number == -error)
            return error_table[i].text;
    wp_format(to, WP_NAME_MAX, "system error %d", -error);
    return to;
}

bool wp_error_is_refusal(int error)
{
    /* EINVAL is how FreeBSD's ZFS once said "unsupported". */
    static const int refusals[] = {EPERM, ENOSYS, EOPNOTSUPP, ENOTSUP, EINVAL, ENOTTY};

    for (size_t i = 0; i < WP_COUNT(refusals); i++)
        if (refusals[i] == -error)
            return true;
    return false;
}
