/* Does a preallocation call make the filesystem reserve the space? It is set beside a control,
 * made by ftruncate, which reserves and writes nothing. A signal that cannot tell the two apart is
 * not used. */
#include "run.h"

enum { BY_LIBC = WP_MAX_METHODS + 1 };

/* One new file, after the call that gave it its length. */
struct space {
    int error; /* of that call */
    bool has_zeros, was_written;
    uint64_t allocated;
    int is_mapped; /* negative if unknown */
};

/* Makes a file with a preallocation METHOD, and looks at it. */
static struct space look_at_space(struct wp_run *run, int method, uint64_t length)
{
    static const char zeros[512];
    char end[sizeof zeros] = {1};
    struct space space = {.error = -EINTR};
    struct stat status = {0};
    int fd = wp_new_file(run, 0);
    uint64_t charged = wp_thread_usage().charged;

    while (space.error == -EINTR && wp_goes_on(run))
        space.error = method == BY_LIBC ? -posix_fallocate(fd, 0, (off_t)length)
                                        : wp_allocate(fd, 0, length, method);
    /* A network client may keep the old count of blocks until it syncs and reopens the file. */
    if (run->storage.mount.flaw == WP_ON_SERVER && wp_sync_fully(fd) == 0) {
        wp_close(&fd);
        fd = wp_reopen(run, run->files - 1, 0);
    }
    /* Reserved space is no data, until a page of it is read. */
    space.was_written = wp_thread_usage().charged - charged >= length / 2 ||
                        WP_ON_LINUX(lseek(fd, 0, SEEK_DATA)) >= 0;
    WP_DO(run, wp_result(fstat(fd, &status)));
    WP_DO(run, wp_result(pread(fd, end, sizeof end, (off_t)(length - sizeof end))));
    space.has_zeros = (uint64_t)status.st_size == length && memcmp(end, zeros, sizeof end) == 0;
    space.allocated = (uint64_t)status.st_blocks * 512;
    space.is_mapped = wp_is_mapped(fd, length);
    wp_close(&fd);
    return space;
}

static enum wp_reason judge_space(const struct wp_run *run, int check, struct space got,
                                  struct space control, uint64_t length)
{
    bool by_blocks = control.allocated < length / 2;
    bool by_map = control.is_mapped == 0 && got.is_mapped >= 0;
    bool wrote = got.was_written && !control.was_written;

#ifdef __FreeBSD__
    wrote = run->storage.mount.flaw != WP_ON_SERVER; /* its kernel does, and no signal shows it */
#endif
    if (!got.has_zeros || (by_blocks && got.allocated < length) || (by_map && got.is_mapped == 0))
        return WP_WORK_NOT_DONE;
    if (check == WP_POSIX_FALLOCATE && wrote)
        return WP_BLOCKS_WRITTEN;
    if (run->storage.mount.flaw == WP_ON_SERVER)
        return WP_ON_SERVER;
    return by_blocks || by_map ? WP_WORK_WAS_SEEN : WP_WORK_NOT_SEEN;
}

void wp_check_space(struct wp_run *run, int check)
{
    struct wp_evidence *seen = &run->evidence[check];
    /* The call may turn out to write it all. */
    uint64_t room = WP_MIN(WP_MIN(run->settings.max_bytes - run->bytes_written, run->room) / 4,
                           run->size_limit);
    /* Enough to see an emulation at work without paying for a whole segment of it. */
    uint64_t length = room < 256 * WP_KIB ? 64 * WP_KIB : 256 * WP_KIB;
    bool kernel_refuses = false;

    wp_spend(run, length, length, length);
    if (check == WP_POSIX_FALLOCATE && WP_HAS_LINUX) {
        int error = look_at_space(run, WP_RESERVE, length).error;

        kernel_refuses = wp_error_is_refusal(error);
        if (error == 0 && room > length)
            length = WP_MIN(room - room % length, 16 * WP_MIB);
    }
    struct space control = look_at_space(run, WP_SPARSE, length);
    wp_take_result(run, control.error);
    struct space got =
        look_at_space(run, check == WP_POSIX_FALLOCATE ? BY_LIBC : WP_RESERVE_ZEROED, length);
    seen->fault = judge_space(run, check, got, control, length);
    if (kernel_refuses && got.has_zeros && got.allocated >= length / 2)
        seen->fault = WP_BLOCKS_WRITTEN;
    /* An error is held against the call only if writing zeros does not meet one too. */
    if (got.error < 0 && !wp_error_is_refusal(got.error))
        wp_take_result(run, look_at_space(run, WP_ZEROS, length).error);
    if (got.error < 0 && run->error == 0) {
        seen->fault = wp_error_is_refusal(got.error) ? WP_REFUSED : WP_CALL_FAILS;
        seen->error = got.error;
    }
}
