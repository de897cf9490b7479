/* Making a new file durable under its name.
 *
 * The file is filled and synced as a draft, and only then renamed, so no crash leaves it half-made
 * under that name. Drafts are numbered, and a live one is locked. A directory has only a few
 * numbers, so each maker can look at them all and remove what is abandoned, without a listing. */
#include "method.h"
#include "../util/text.h"

enum {
    DRAFTS_AT_ONCE = 32, /* each costs every maker a look-up; more makers than this take turns */
    DRAFTS_MAX = 10000,  /* with those that cannot be removed, as where there are no locks */
    DRAFT_WAIT_MS = 50,
    DRAFT_WAITS = 6000 /* five minutes: by then the other makers must have hung */
};

/* PostgreSQL and SQLite also go on where a directory cannot be read or synced. */
int wp_sync_directory(const struct wp_os *os, int dir, const char *name)
{
    int fd = os->open_at(os, dir, name, O_RDONLY | O_DIRECTORY, 0);
    int result = fd < 0 ? fd : wp_sync_fully(os, fd);
    bool cannot = fd == -EACCES || result == -EINVAL || result == -EBADF || result == -ENOTSUP;

    return wp_close_after(os, fd, cannot ? 1 : result);
}

/* Returns -ENOENT if the draft's name no longer leads to the file that we have open. */
static int confirm_draft(const struct wp_os *os, const struct wp_draft *draft)
{
    struct wp_stat named;
    struct wp_stat opened;
    int result = os->stat_at(os, draft->dir, draft->name, AT_SYMLINK_NOFOLLOW, &named);

    if (result == 0)
        result = os->stat_fd(os, draft->fd, &opened);
    return result == 0 && named.inode != opened.inode ? -ENOENT : result;
}

static int check_path_is_free(const struct wp_os *os, const struct wp_draft *draft)
{
    struct wp_stat status;
    int result = os->stat_at(os, draft->dir, draft->path, AT_SYMLINK_NOFOLLOW, &status);

    return result == 0 ? -EEXIST : result == -ENOENT ? 0 : result;
}

static int open_draft(const struct wp_os *os, struct wp_draft *draft, int number, int flags,
                      unsigned mode)
{
    if (!WP_SET(draft->name, "%.*s" WP_DRAFT_PREFIX "%d", draft->prefix, draft->path, number))
        return -ENAMETOOLONG;
    draft->fd = os->open_at(os, draft->dir, draft->name, flags | O_NOFOLLOW, mode);
    return WP_MIN(draft->fd, 0);
}

/* Removes every abandoned draft. Returns how many numbers a maker may try, which is one more for
 * each name that is in the way for good. */
static int clear_drafts(const struct wp_os *os, struct wp_draft *draft)
{
    int numbers = DRAFTS_AT_ONCE;
    int result = 0;

    /* It goes on to the end of a run of drafts: what once pushed them that far may have gone. */
    for (int number = 0; number < DRAFTS_MAX && (number < numbers || result == 0); number++) {
        /* NFS grants the lock only to a writer, but the old draft's mode may allow none. */
        result = open_draft(os, draft, number, O_RDWR | O_NONBLOCK, 0);
        if (result == -EACCES)
            result = open_draft(os, draft, number, O_RDONLY | O_NONBLOCK, 0);
        if (result == 0)
            result = os->try_lock(os, draft->fd);
        if (result == 0)
            result = confirm_draft(os, draft);
        if (result == 0)
            result = os->remove_at(os, draft->dir, draft->name, 0);
        wp_close(os, &draft->fd);
        if (result < 0 && result != -ENOENT && result != -EAGAIN)
            numbers++;
    }
    return WP_MIN(numbers, DRAFTS_MAX);
}

/* Returns -EAGAIN if every number is taken. */
static int claim_draft(const struct wp_os *os, struct wp_draft *draft, unsigned mode)
{
    int numbers = clear_drafts(os, draft);

    for (int number = 0; number < numbers; number++) {
        int result = open_draft(os, draft, number, O_RDWR | O_CREAT | O_EXCL, mode);

        if (result < 0 && result != -EEXIST)
            return result;
        /* Until it is locked, another maker may take it for an abandoned one. */
        if (result == 0 && os->try_lock(os, draft->fd) != -EAGAIN &&
            confirm_draft(os, draft) != -ENOENT)
            return 0;
        wp_close(os, &draft->fd);
    }
    return -EAGAIN;
}

int wp_draft_open(const struct wp_os *os, struct wp_draft *draft, unsigned mode)
{
    const char *slash = strrchr(draft->path, '/');
    int result = draft->replaces ? 0 : check_path_is_free(os, draft);

    draft->fd = -1;
    draft->prefix = slash != NULL ? (int)(slash + 1 - draft->path) : 0;
    if (result == 0)
        result = claim_draft(os, draft, mode);
    for (int waits = 0; result == -EAGAIN && waits < DRAFT_WAITS; waits++) {
        (void)os->pause(os, DRAFT_WAIT_MS * WP_MILLISECOND);
        result = claim_draft(os, draft, mode);
    }
    return result;
}

/* Renames without replacing, or else links. Where both are refused, it looks and then renames. */
static int rename_draft(const struct wp_os *os, const struct wp_draft *draft)
{
    int dir = draft->dir;
    int result =
        (draft->replaces ? os->rename_at : os->rename_new)(os, dir, draft->name, draft->path);

    if (draft->replaces || !wp_error_is_refusal(result))
        return result;
    result = os->link_at(os, dir, draft->name, draft->path);
    if (result == 0)
        (void)os->remove_at(os, dir, draft->name, 0);
    else if (wp_error_is_refusal(result) && (result = check_path_is_free(os, draft)) == 0)
        result = os->rename_at(os, dir, draft->name, draft->path);
    return result;
}

int wp_draft_finish(const struct wp_os *os, struct wp_draft *draft, int filled)
{
    int named = filled < 0 ? filled : wp_sync_fully(os, draft->fd);
    /* Another machine, which did not see our lock, may have put its own draft in place of ours. */
    int ours = draft->fd < 0 ? -ENOENT : confirm_draft(os, draft);
    int result = 0;

    if (named == 0)
        named = ours < 0 ? ours : rename_draft(os, draft);
    if (named < 0 && ours != -ENOENT)
        (void)os->remove_at(os, draft->dir, draft->name, 0);
    /* A name that exists is synced too: its maker may have been killed just before this step. */
    if (named == 0 || named == -EEXIST) {
        WP_SET(draft->name, "%.*s.", draft->prefix, draft->path);
        result = wp_sync_directory(os, draft->dir, draft->name);
    }
    /* Where the directory cannot be synced, a sync of the file makes a journal commit its name. */
    if (named == 0 && result > 0)
        result = wp_sync_fully(os, draft->fd);
    /* Once named, the file stays even if this fails: another caller may have committed to it. */
    result = wp_close_after(os, draft->fd, result < 0 ? result : named);
    return result < 0 ? result : filled;
}
