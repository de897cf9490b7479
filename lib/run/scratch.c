#include "scratch.h"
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

/* Tries twice, so that one passing error leaves no litter. */
static void remove_entry(const struct wp_os *os, int dir, const char *name, int flags)
{
    int result = os->remove_at(os, dir, name, flags);

    if (result < 0 && result != -ENOENT)
        (void)os->remove_at(os, dir, name, flags);
}

static int remove_if_numbered(void *data, const char *name)
{
    const struct scratch_place *place = data;
    size_t digits = strspn(name, "0123456789");

    if (digits > 0 && strcmp(name + digits, ".tmp") == 0)
        remove_entry(place->os, place->dir, name, 0);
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
        remove_entry(os, stale.dir, SCRATCH_LOCK, 0);
    }
    wp_close(os, &lock);
    wp_close(os, &stale.dir);
    /* Succeeds only if it is empty. A run that has yet to make its lock there starts again. */
    (void)os->remove_at(os, parent->dir, name, AT_REMOVEDIR);
    return 0;
}

void wp_scratch_clear_stale(const struct wp_os *os, int parent)
{
    struct scratch_place place = {os, parent};

    (void)os->list(os, parent, clear_if_stale, &place);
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

int wp_scratch_create(struct wp_scratch *scratch, const struct wp_os *os, int parent,
                      const char *parent_path)
{
    int64_t time = 0;
    uint64_t state;
    int result;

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
        if (!WP_SET(scratch->path, "%s/%s", parent_path, scratch->name))
            return -ENAMETOOLONG;
        result = os->make_dir_at(os, parent, scratch->name);
        if (result == 0 && (result = scratch_claim(scratch)) < 0)
            wp_scratch_remove(scratch);
        if (result != -EEXIST && result != -ENOENT && result != -EAGAIN && result != -EINTR)
            break;
    }
    return result;
}

static void numbered_name(char *name, unsigned number)
{
    wp_format(name, WP_NAME_MAX, "%u.tmp", number);
}

void wp_scratch_empty(const struct wp_scratch *scratch)
{
    char name[WP_NAME_MAX];

    for (unsigned number = 0; number < scratch->files; number++) {
        numbered_name(name, number);
        remove_entry(scratch->os, scratch->dir, name, 0);
    }
}

void wp_scratch_remove(struct wp_scratch *scratch)
{
    const struct wp_os *os = scratch->os;
    bool locked = scratch->lock >= 0;

    wp_scratch_empty(scratch);
    /* Closed first: NFS and FUSE keep an open file under a hidden name. */
    wp_close(os, &scratch->lock);
    if (locked)
        remove_entry(os, scratch->dir, SCRATCH_LOCK, 0);
    wp_close(os, &scratch->dir);
    remove_entry(os, scratch->parent, scratch->name, AT_REMOVEDIR);
}

void wp_scratch_next_name(struct wp_scratch *scratch, char *name)
{
    numbered_name(name, scratch->files++);
}

int wp_scratch_new_file(struct wp_scratch *scratch, char *name)
{
    wp_scratch_next_name(scratch, name);
    return scratch->os->open_at(scratch->os, scratch->dir, name, O_RDWR | O_CREAT | O_EXCL, 0600);
}

int wp_scratch_open(const struct wp_scratch *scratch, const char *name, int flags)
{
    const struct wp_os *os = scratch->os;
    char path[WP_PATH_MAX];
    struct wp_stat ours;
    struct wp_stat opened;
    int result;
    int fd;

    if (!WP_SET(path, "%s/%s", scratch->path, name))
        return -ENAMETOOLONG;
    fd = os->open_path(os, path, O_RDWR | O_NOFOLLOW | flags);
    if (fd < 0)
        return fd;
    result = os->stat_fd(os, fd, &opened);
    if (result == 0)
        result = os->stat_at(os, scratch->dir, name, AT_SYMLINK_NOFOLLOW, &ours);
    if (result == 0 &&
        (ours.inode != opened.inode || ours.major != opened.major || ours.minor != opened.minor))
        result = -ESTALE;
    if (result < 0)
        wp_close(os, &fd);
    return result < 0 ? result : fd;
}
