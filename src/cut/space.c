#include "space.h"
#include "calls.h"

#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
static int allocate(int fd, enum cut_space space, off_t size)
{
    int mode = 0;

    if (space == CUT_RESERVED)
        return -posix_fallocate(fd, 0, size);
    if (space == CUT_ZERO_RANGE)
        mode = FALLOC_FL_ZERO_RANGE;
    if (space == CUT_KEEP_SIZE || space == CUT_AHEAD)
        mode = FALLOC_FL_KEEP_SIZE;
    return fallocate(fd, mode, 0, size) < 0 ? -errno : 0;
}
#else
static int allocate(int fd, enum cut_space space, off_t size)
{
    (void)fd;
    (void)space;
    (void)size;
    return -ENOSYS;
}
#endif

/* Some filesystems accept the call and reserve nothing. A cut must not be blamed for that. */
static int reserve(int fd, enum cut_space space, uint64_t size)
{
    int result = allocate(fd, space, (off_t)size);
    struct stat status;

    if (result < 0)
        return result;
    if (fstat(fd, &status) < 0)
        return -errno;
    return (uint64_t)status.st_blocks * CUT_SECTOR_BYTES < size ? -EOPNOTSUPP : 0;
}

static int reserve_twice(int fd, uint64_t size)
{
    int result = reserve(fd, CUT_KEEP_SIZE, size);

    if (result == 0)
        result = cut_sync_fully(fd);
    return result < 0 ? result : reserve(fd, CUT_RESERVED, size);
}

int cut_make_space(int fd, const struct cut_plan *plan, const char *zeros)
{
    switch (plan->space) {
    case CUT_END:
    case CUT_AHEAD:
        return 0;
    case CUT_ZEROS:
        return cut_write_at(fd, zeros, (size_t)plan->segment_size, 0);
    case CUT_HOLE:
        return ftruncate(fd, (off_t)plan->segment_size) < 0 ? -errno : 0;
    case CUT_RESERVED_TWICE:
        return reserve_twice(fd, plan->segment_size);
    default:
        return reserve(fd, plan->space, plan->segment_size);
    }
}

int cut_reserve_ahead(int fd, const struct cut_plan *plan, const struct cut_commit *commit)
{
    return plan->space == CUT_AHEAD ? reserve(fd, CUT_AHEAD, cut_reserved_bytes(plan, commit)) : 0;
}
