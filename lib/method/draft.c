/* Making a file durable under a new name.
 *
 * A new file is filled and synced as a draft, and only then renamed, so no crash leaves it
 * half-made under that name. Drafts are numbered, and a live one is locked. A directory has only a
 * few numbers, so each maker can look at them all and remove what is abandoned, without a listing.
 */
#include "method.h"
#include "../util/text.h"

enum {
    DRAFTS_AT_ONCE = 32, /* each costs every maker a look-up; more makers than this take turns */
    DRAFTS_MAX = 10000,  /* with those that cannot be removed, as where there are no locks */
    DRAFT_WAIT_MS = 50,
    DRAFT_WAITS = 6000 /* five minutes: by then the other makers must have hung */
};

/* PostgreSQL and SQLite also go on where a directory cannot be read or synced. */
int wp_sync_directory(int dir, const char *name)
{
    int fd = wp_open_at(dir, name, O_RDONLY | O_DIRECTORY, 0);
    int result = fd < 0 ? fd : wp_sync_fully(fd);
    bool cannot = fd == -EACCES || result == -EINVAL || result == -EBADF || result == -ENOTSUP;

    return wp_close_after(fd, cannot ? 1 : result);
}

/* Returns -ENOENT if the draft's name no longer leads to the file that we have open. */
static int confirm_draft(const struct wp_draft *draft)
{
    struct stat named;
    struct stat opened;
    int result = wp_stat_at(draft->dir, draft->name, AT_SYMLINK_NOFOLLOW, &named);

    if (result == 0)
        WP_RETRY(result, fstat(draft->fd, &opened));
    return result == 0 && named.st_ino != opened.st_ino ? -ENOENT : result;
}

static int check_path_is_free(int dir, const char *path)
{
    struct stat status;
    int result = wp_stat_at(dir, path, AT_SYMLINK_NOFOLLOW, &status);

    return result == 0 ? -EEXIST : result == -ENOENT ? 0 : result;
}

static int length_of_directories(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash != NULL ? (int)(slash + 1 - path) : 0;
}

static int open_draft(struct wp_draft *draft, int number, int flags, unsigned mode)
{
    if (!WP_SET(draft->name, "%.*s" WP_DRAFT_PREFIX "%d", draft->prefix, draft->path, number))
        return -ENAMETOOLONG;
    draft->fd = wp_open_at(draft->dir, draft->name, flags | O_NOFOLLOW, mode);
    return WP_MIN(draft->fd, 0);
}

/* Removes every abandoned draft. Returns how many numbers a maker may try, which is one more for
 * each name that is in the way for good. */
static int clear_drafts(struct wp_draft *draft)
{
    int numbers = DRAFTS_AT_ONCE;
    int result = 0;

    /* It goes on to the end of a run of drafts: what once pushed them that far may have gone. */
    for (int number = 0; number < DRAFTS_MAX && (number < numbers || result == 0); number++) {
        /* NFS grants the lock only to a writer, but the old draft's mode may allow none. */
        result = open_draft(draft, number, O_RDWR | O_NONBLOCK, 0);
        if (result == -EACCES)
            result = open_draft(draft, number, O_RDONLY | O_NONBLOCK, 0);
        if (result == 0)
            result = wp_try_lock(draft->fd);
        if (result == 0)
            result = confirm_draft(draft);
        if (result == 0)
            result = wp_remove_at(draft->dir, draft->name);
        wp_close(&draft->fd);
        if (result < 0 && result != -ENOENT && result != -EAGAIN)
            numbers++;
    }
    return WP_MIN(numbers, DRAFTS_MAX);
}

/* Returns -EAGAIN if every number is taken. */
static int claim_draft(struct wp_draft *draft, unsigned mode)
{
    int numbers = clear_drafts(draft);

    for (int number = 0; number < numbers; number++) {
        int result = open_draft(draft, number, O_RDWR | O_CREAT | O_EXCL, mode);

        if (result < 0 && result != -EEXIST)
            return result;
        /* Until it is locked, another maker may take it for an abandoned one. */
        if (result == 0 && wp_try_lock(draft->fd) != -EAGAIN && confirm_draft(draft) != -ENOENT)
            return 0;
        wp_close(&draft->fd);
    }
    return -EAGAIN;
}

int wp_draft_open(struct wp_draft *draft, unsigned mode)
{
    int result = draft->replaces ? 0 : check_path_is_free(draft->dir, draft->path);

    draft->fd = -1;
    draft->prefix = length_of_directories(draft->path);
    if (result == 0)
        result = claim_draft(draft, mode);
    for (int waits = 0; result == -EAGAIN && waits < DRAFT_WAITS; waits++) {
        wp_pause(DRAFT_WAIT_MS * WP_MILLISECOND);
        result = claim_draft(draft, mode);
    }
    return result;
}

/* Renames without replacing, or else links if it MAY_LINK. Failing both, it looks and renames. */
static int rename_to_free_name(int dir, const char *from, const char *to, bool may_link)
{
    enum { NO_REPLACE = 1 };
    int result = -ENOSYS;

#ifdef SYS_renameat2
    WP_RETRY(result, syscall(SYS_renameat2, dir, from, dir, to, NO_REPLACE));
#endif
    if (may_link && wp_error_is_refusal(result)) {
        WP_RETRY(result, linkat(dir, from, dir, to, 0));
        if (result == 0)
            (void)wp_remove_at(dir, from);
    }
    if (!wp_error_is_refusal(result))
        return result;
    result = check_path_is_free(dir, to);
    if (result == 0)
        WP_RETRY(result, renameat(dir, from, dir, to));
    return result;
}

static int rename_draft(const struct wp_draft *draft)
{
    int result;

    if (!draft->replaces)
        return rename_to_free_name(draft->dir, draft->name, draft->path, true);
    WP_RETRY(result, renameat(draft->dir, draft->name, draft->dir, draft->path));
    return result;
}

/* Makes PATH's entry durable, or its absence. FD is the file, or negative. */
static int sync_name(int dir, const char *path, int fd)
{
    char parent[WP_PATH_MAX];
    int result;

    WP_SET(parent, "%.*s.", length_of_directories(path), path);
    result = wp_sync_directory(dir, parent);
    /* Where the directory cannot be synced, a sync of the file makes a journal commit its name. */
    return result > 0 && fd >= 0 ? wp_sync_fully(fd) : WP_MIN(result, 0);
}

int wp_draft_finish(struct wp_draft *draft, int filled)
{
    int named = filled < 0 ? filled : wp_sync_fully(draft->fd);
    /* Another machine, which did not see our lock, may have put its own draft in place of ours. */
    int ours = draft->fd < 0 ? -ENOENT : confirm_draft(draft);
    int result = 0;

    if (named == 0)
        named = ours < 0 ? ours : rename_draft(draft);
    if (named < 0 && ours != -ENOENT)
        (void)wp_remove_at(draft->dir, draft->name);
    /* A name that exists is synced too: its maker may have been killed just before this step. */
    if (named == 0 || named == -EEXIST)
        result = sync_name(draft->dir, draft->path, named == 0 ? draft->fd : -1);
    /* Once named, the file stays even if this fails: another caller may have committed to it. */
    result = wp_close_after(draft->fd, result < 0 ? result : named);
    return result < 0 ? result : filled;
}

/* It never links: a crash could leave both names, and the log would then reuse one file twice. */
int wp_segment_recycle(int dir, const char *old_path, const char *path)
{
    size_t prefix = (size_t)length_of_directories(path);
    bool moves =
        (size_t)length_of_directories(old_path) != prefix || memcmp(old_path, path, prefix) != 0;
    int named = check_path_is_free(dir, path);
    int fd = named < 0 ? named : wp_open_at(dir, old_path, O_WRONLY | O_NONBLOCK | O_NOFOLLOW, 0);
    int result = 0;

    named = fd < 0 ? fd : wp_sync_fully(fd);
    if (named == 0)
        named = rename_to_free_name(dir, old_path, path, false);
    if (named == 0 || named == -EEXIST)
        result = sync_name(dir, path, fd);
    if ((named == 0 || named == -EEXIST) && result == 0 && moves)
        result = sync_name(dir, old_path, fd);
    return wp_close_after(fd, result < 0 ? result : named);
}
