/* Does O_DIRECT bypass the page cache? tmpfs and ext4 with data=journal accept it and do not. */
#include "run.h"

#ifndef SYS_statx
#define SYS_statx (-1)
#endif

void wp_check_direct(struct wp_run *run)
{
    enum { WANT_ALIGNMENT = 0x2000, MASK = 0, DIRECT_ALIGNMENT = 39 }; /* of statx */
    uint32_t status[64] = {0};
    /* No larger than 64 KiB, but just as awkwardly aligned as a block. */
    uint64_t size = (run->settings.block_size - 1) % (64 * WP_KIB) + 1;
    uint64_t charged[3] = {0};

    if (!wp_begin(run, WP_DIRECT_CHECK))
        return;
    int fd = wp_new_file(run, O_DIRECT);
    (void)WP_ON_LINUX(syscall(SYS_statx, fd, "", AT_EMPTY_PATH, WANT_ALIGNMENT, status));
    if (status[DIRECT_ALIGNMENT] > 0)
        run->direct_alignment = status[DIRECT_ALIGNMENT];
    /* A direct write is charged every time; a cached one only while the page is clean. */
    charged[0] = wp_thread_usage().charged;
    for (int i = 1; i <= 2; i++) {
        wp_spend(run, size, size, size);
        wp_write(run, fd, size, 0, true);
        charged[i] = wp_thread_usage().charged;
    }
    wp_close(&fd);
    run->direct_ignored =
        run->error == -EINVAL || run->storage.mount.flaw == WP_IN_MEMORY ||
        ((status[MASK] & WANT_ALIGNMENT) != 0 && status[DIRECT_ALIGNMENT] == 0) ||
        (run->error == 0 && charged[1] > charged[0] && charged[2] - charged[1] < size);
}
