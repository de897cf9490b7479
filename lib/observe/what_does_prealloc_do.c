/* What does a preallocation call do to a new file? */
#include "observe.h"
#include "../method/method.h"

typedef int space_call(WP_OS, int fd, uint64_t at, uint64_t size);

static int truncate_only(WP_OS, int fd, uint64_t at, uint64_t size)
{
    return os->set_size(os, fd, at + size);
}

static int write_zeros_only(WP_OS, int fd, uint64_t at, uint64_t size)
{
    int used = wp_grow(os, fd, at + size, WALPROBE_CHOICE_EXTEND, WALPROBE_EXTEND_WRITE_ZEROS);

    return used < 0 ? used : wp_sync_fully(os, fd);
}

static int read_space_signals(const struct wp_os *os, int fd, uint64_t length,
                              struct wp_space_signals *signals)
{
    static const char zeros[512];
    char end[sizeof zeros];
    struct wp_stat status;
    int result = wp_stat_afresh(os, fd, &status);

    if (result < 0)
        return result;
    signals->size = status.size;
    signals->allocated = status.allocated;
    signals->has_map = os->mapped(os, fd, length, &signals->mapped) == 0;
    /* Before reading: a cached page of reserved space counts as data. */
    signals->has_data = os->has_data(os, fd);
    result = wp_read_all(os, fd, end, sizeof end, length - sizeof end);
    signals->reads_as_zeros = result == (int)sizeof end && memcmp(end, zeros, sizeof end) == 0;
    return WP_MIN(result, 0);
}

/* Makes a file with CALL, looks at it, and removes it. */
static int observe_space(struct wp_workspace *work, space_call *call,
                         struct wp_space_evidence *seen, struct wp_space_signals *signals)
{
    const struct wp_os *os = work->os;
    char name[WP_NAME_MAX];
    uint64_t before = 0;
    uint64_t after = 0;
    int fd = wp_new_file(work, name);
    bool charging = os->charged(os, &before) == 0;
    int result = fd < 0 ? fd : call(os, fd, 0, seen->length);

    if (signals == &seen->got)
        seen->attempt.call_failed = fd >= 0 && result < 0;
    signals->dirtied = charging && os->charged(os, &after) == 0 ? after - before : 0;
    /* A network client may keep the old count of blocks until the file is synced. */
    if (result == 0 && work->evidence->mount.remote)
        (void)wp_sync_fully(os, fd);
    if (result == 0)
        result = read_space_signals(os, fd, seen->length, signals);
    wp_close(os, &fd);
    wp_remove_files(work);
    return result;
}

static int try_space_call(struct wp_workspace *work, space_call *call,
                          struct wp_space_evidence *seen)
{
    const struct wp_os *os = work->os;
    const uint64_t least = 64 * WP_KIB;
    /* The call may turn out to write it all. */
    uint64_t allowance = work->settings->max_bytes - work->record->bytes_written;
    uint64_t room = WP_MIN(WP_MIN(allowance, work->room) / 2, work->size_limit) / least * least;
    int result = wp_must_stop(work, work->deadline);

    if (result == 0 && room == 0)
        result = work->size_limit < least ? -EFBIG
                 : allowance < work->room ? -WP_EBYTELIMIT
                                          : -ENOSPC;
    if (result < 0)
        return result;
    /* Enough to see an emulation at work without paying for a whole segment of it. */
    seen->length = WP_MIN(room, 256 * WP_KIB);
    if (call == os->allocate_libc && os->platform.has[WP_HAS_LINUX]) {
        result = observe_space(work, os->allocate_raw, seen, &seen->got);
        seen->kernel_refuses = seen->attempt.call_failed && wp_error_is_refusal(result);
        if (result == 0)
            seen->length = WP_MIN(room, 16 * WP_MIB);
    }
    seen->attempt.call_failed = false;
    result = observe_space(work, truncate_only, seen, &seen->control);
    if (result == 0)
        result = observe_space(work, call, seen, &seen->got);
    work->record->bytes_written += WP_MIN(seen->got.dirtied, seen->length);
    /* Is it the call that fails, or would any way of taking that much space? */
    if (seen->attempt.call_failed && !wp_error_is_refusal(result) && result != -EINTR)
        seen->zeros_fit = wp_spend(work, seen->length, 0) == 0 &&
                          observe_space(work, write_zeros_only, seen, &seen->control) == 0;
    return result;
}

void wp_what_does_prealloc_do(struct wp_workspace *work)
{
    struct wp_space_evidence *plain = &work->evidence->posix_fallocate;
    struct wp_space_evidence *zeroes = &work->evidence->fallocate_zeroes;

    plain->by_libc = true;
    plain->attempt.error = try_space_call(work, work->os->allocate_libc, plain);
    plain->attempt.finished = true;
    zeroes->attempt.error = try_space_call(work, work->os->allocate_zeroes, zeroes);
    zeroes->attempt.finished = true;
}
