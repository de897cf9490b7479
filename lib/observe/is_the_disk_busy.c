/* Are other programs using the disk? Then neither its counts nor its times are ours alone. */
#include "observe.h"

void wp_tally_counters(const struct wp_counters *before, const struct wp_counters *after,
                       unsigned *wrote, unsigned *flushed)
{
    *wrote += after->sectors_written > before->sectors_written;
    *flushed += before->has_flushes && after->has_flushes && after->flushes > before->flushes;
}

bool wp_watch_idle_disk(const struct wp_workspace *work, int64_t length, unsigned *wrote,
                        unsigned *flushed)
{
    struct wp_counters before = wp_read_counters(work);
    bool slept = before.valid && work->os->pause(work->os, length) == 0;
    struct wp_counters after = wp_read_counters(work);

    if (slept && after.valid)
        wp_tally_counters(&before, &after, wrote, flushed);
    return slept && after.valid;
}
