#include "errors.h"

const char *wp_error_text(int error)
{
    switch (-error) {
    case WP_EKILLED:
        return "a sandbox kills the process on a system call that this needs";
    case WP_ETIMELIMIT:
        return "the time limit was reached";
    case WP_EBYTELIMIT:
        return "the limit on bytes written was reached";
    case WP_ECLOCK:
        return "the clock is too coarse or stands still";
    default:
        return strerror(-error);
    }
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
