/* When a cut has failed, and when it has passed. */
#include "cut.h"

bool cut_is_damage(int error)
{
#ifdef EUCLEAN
    if (error == -EUCLEAN)
        return true;
#endif
    return error == -EIO || error == -EBADMSG;
}

bool cut_found_fault(const struct cut_findings *findings)
{
    return findings->lost > 0 || findings->damaged > 0 || findings->missing_names > 0 ||
           findings->stale_bytes > 0 || findings->shrunk > 0;
}

/* A drive that lies loses only its latest writes. So a pass takes a writer that was at work until
 * the cut, and receipts that reach as far. */
enum cut_doubt cut_doubt(const struct cut_findings *findings)
{
    if (findings->writer_ended)
        return CUT_WRITER_ENDED;
    if (findings->unreceipted_ms > CUT_MOST_LAG_MS)
        return CUT_TAIL_LOST;
    if (findings->checked < CUT_LEAST_COMMITS)
        return CUT_TOO_FEW;
    if (findings->control_survived)
        return CUT_NOT_CUT;
    return CUT_NO_DOUBT;
}

enum wp_outcome cut_outcome(const struct cut_findings *findings)
{
    if (cut_found_fault(findings))
        return WP_FAILED;
    return cut_doubt(findings) == CUT_NO_DOUBT ? WP_FINE : WP_CANNOT_TELL;
}
