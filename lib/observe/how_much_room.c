/* How much may the run write without filling the disk or meeting the file size limit? */
#include "observe.h"

int wp_how_much_room(struct wp_session *session, int dir)
{
    const struct wp_os *os = session->os;
    const uint64_t least_free = 2 * WP_MIB;
    struct wp_volume volume;

    if (os->size_limit(os, &session->size_limit) < 0)
        session->size_limit = UINT64_MAX;
    session->room = UINT64_MAX;
    if (os->volume(os, dir, &volume) < 0 || volume.total == 0)
        return 0;
    session->room = volume.avail / 2;
    return volume.avail < least_free ? -ENOSPC : 0;
}
