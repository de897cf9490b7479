/* macOS, the BSDs and any other system but Linux. Untested: it has never been run there. They have
 * no signal for dirty pages; their ru_oublock counts requests, which is not what the checks read.
 */
#include "../os.h"
#include "../../util/text.h"

#ifndef __linux__
#include <unistd.h>

#if defined(__APPLE__) || defined(__FreeBSD__) || defined(__OpenBSD__)
#include <sys/param.h>
#include <sys/mount.h>
#define WP_HAS_FSTYPENAME 1
#endif

void wp_os_name_volume(int fd, struct wp_volume *out)
{
#ifdef WP_HAS_FSTYPENAME
    struct statfs status;

    if (fstatfs(fd, &status) == 0)
        WP_SET(out->type, "%s", status.f_fstypename);
#else
    (void)fd, (void)out;
#endif
}

#ifdef F_PREALLOCATE
static int preallocate(int fd, uint64_t size, uint64_t *got)
{
    fstore_t request = {F_ALLOCATEALL, F_PEOFPOSMODE, 0, (off_t)size, 0};
    int result = fcntl(fd, F_PREALLOCATE, &request);

    *got = (uint64_t)request.fst_bytesalloc;
    return result;
}
WP_OS_DEFINE(allocate_some, (WP_OS, int fd, uint64_t size, uint64_t *got),
             preallocate(fd, size, got))
#endif
#ifdef F_FULLFSYNC
WP_OS_DEFINE(sync_through, (WP_OS, int fd), fcntl(fd, F_FULLFSYNC))
#elif defined(FDISKSYNC)
/* NetBSD gives EBADF unless FD is open for writing. That counts as a refusal, so fsync follows. */
static int sync_to_drive(int fd)
{
    int result = fsync_range(fd, FFILESYNC | FDISKSYNC, 0, 0);

    if (result < 0 && errno == EBADF)
        errno = ENOTSUP;
    return result;
}
WP_OS_DEFINE(sync_through, (WP_OS, int fd), sync_to_drive(fd))
#endif
WP_OS_DEFINE(make_pipe, (WP_OS, int *ends), pipe(ends))

void wp_os_add_system(struct wp_os *os)
{
    os->make_pipe = native_make_pipe;
#ifdef F_PREALLOCATE
    os->allocate_some = native_allocate_some;
#endif
#ifdef F_FULLFSYNC
    os->platform.has[WP_HAS_FULL_FSYNC] = true;
    os->sync_through = native_sync_through;
#elif defined(FDISKSYNC)
    os->platform.leaves_drive_cache = true;
    os->sync_through = native_sync_through;
#endif
#if defined(__FreeBSD__)
    os->platform.allocates_by_writing = true;
#elif defined(__sun)
    os->platform.syncs_pipes = true;
#endif
}
#endif
