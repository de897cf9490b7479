/* The scratch directory is named walprobe-scratch-XXXXXXXXCCCC, where C is a checksum of X, and
 * holds "lock", files named "N.tmp" and their drafts. The lock is held while the run lives. A later
 * run clears a directory only if its name checks and its lock is free, and then only such files. */
#include "run.h"
#include "../method/method.h"
#include "../util/random.h"
#include "../util/text.h"

#include <inttypes.h>

#define SCRATCH_PREFIX "walprobe-scratch-"
#define SCRATCH_LOCK "lock"
enum { SCRATCH_TRIES = 16 };

struct scratch_place {
    const struct wp_os *os;
    int dir;
};

static void scratch_name(char *name, uint32_t number)
{
    uint64_t state = number;

    wp_format(name, WP_NAME_MAX, SCRATCH_PREFIX "%08" PRIx32 "%04x", number,
              (unsigned)(wp_random(&state) & 0xffff));
}

static bool is_scratch_name(const char *name)
{
    char digits[9];
    char expected[WP_NAME_MAX];

    if (!wp_starts_with(name, SCRATCH_PREFIX))
        return false;
    WP_SET(digits, "%s", name + strlen(SCRATCH_PREFIX));
    scratch_name(expected, (uint32_t)strtoul(digits, NULL, 16));
    return strcmp(name, expected) == 0;
}

static int remove_if_numbered(void *data, const char *name)
{
    const struct scratch_place *place = data;
    size_t digits = strspn(name, "0123456789");

    if ((digits > 0 && strcmp(name + digits, ".tmp") == 0) || wp_starts_with(name, WP_DRAFT_PREFIX))
        wp_remove(place->os, place->dir, name, 0);
    return 0;
}

static int clear_if_stale(void *data, const char *name)
{
    const struct scratch_place *parent = data;
    const struct wp_os *os = parent->os;
    struct scratch_place stale = {os, -1};
    int lock;

    if (!is_scratch_name(name))
        return 0;
    stale.dir = os->open_at(os, parent->dir, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW, 0);
    if (stale.dir < 0)
        return 0;
    /* NFS grants an exclusive lock only to a writer. */
    lock = os->open_at(os, stale.dir, SCRATCH_LOCK, O_RDWR | O_NOFOLLOW | O_NONBLOCK, 0);
    if (lock >= 0 && os->try_lock(os, lock) == 0) {
        (void)os->list(os, stale.dir, remove_if_numbered, &stale);
        wp_remove(os, stale.dir, SCRATCH_LOCK, 0);
    }
    wp_close(os, &lock);
    wp_close(os, &stale.dir);
    /* Succeeds only if it is empty. A run that has yet to make its lock there starts again. */
    (void)os->remove_at(os, parent->dir, name, AT_REMOVEDIR);
    return 0;
}

/* -ENOENT and -EAGAIN mean that another run took the new directory for a stale one. */
static int scratch_claim(struct wp_scratch *scratch)
{
    const struct wp_os *os = scratch->os;
    struct wp_stat status;

    scratch->dir =
        os->open_at(os, scratch->parent, scratch->name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW, 0);
    if (scratch->dir < 0)
        return scratch->dir;
    scratch->lock = os->open_at(os, scratch->dir, SCRATCH_LOCK, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (scratch->lock < 0)
        return scratch->lock;
    /* Where there are no locks, no other run can take this one either, so nothing is cleared. */
    if (os->try_lock(os, scratch->lock) == -EAGAIN)
        return -EAGAIN;
    return os->stat_at(os, scratch->dir, SCRATCH_LOCK, AT_SYMLINK_NOFOLLOW, &status);
}

int wp_scratch_create(struct wp_scratch *scratch, const struct wp_os *os, int parent)
{
    int64_t time = 0;
    uint64_t state;
    int result;

    (void)os->list(os, parent, clear_if_stale, &(struct scratch_place){os, parent});
    /* A sandbox that forbids these should say so while there is nothing to leave behind. No entry
     * has an empty name, so none is removed. */
    (void)os->try_lock(os, -1);
    result = os->remove_at(os, parent, "", 0);
    if (result == -WP_EKILLED || result == -EPERM || result == -ENOSYS)
        return result;
    (void)os->now(os, &time);
    state = (uint64_t)time ^ (uint64_t)(uintptr_t)scratch;
    for (int tries = 0; tries < SCRATCH_TRIES; tries++) {
        *scratch = (struct wp_scratch){.os = os, .parent = parent, .dir = -1, .lock = -1};
        scratch_name(scratch->name, (uint32_t)wp_random(&state));
        result = os->make_dir_at(os, parent, scratch->name);
        if (result == 0 && (result = scratch_claim(scratch)) < 0)
            wp_scratch_remove(scratch);
        if (result != -EEXIST && result != -ENOENT && result != -EAGAIN && result != -EINTR)
            break;
    }
    return result;
}

void wp_scratch_remove(struct wp_scratch *scratch)
{
    const struct wp_os *os = scratch->os;
    bool locked = scratch->lock >= 0;

    /* Closed first: NFS and FUSE keep an open file under a hidden name. */
    wp_close(os, &scratch->lock);
    if (locked)
        wp_remove(os, scratch->dir, SCRATCH_LOCK, 0);
    wp_close(os, &scratch->dir);
    wp_remove(os, scratch->parent, scratch->name, AT_REMOVEDIR);
}
