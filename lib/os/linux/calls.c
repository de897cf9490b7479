/* Linux's own calls. Its structures are declared here, since musl and old sysroots lack them. */
#include "linux.h"

const struct wp_storage_questions wp_linux_storage = {
    .what_lies_under = wp_what_lies_under,
    .read_counters = wp_read_disk_counters,
    .list_disks = wp_list_disks,
    .adopt_disk = wp_adopt_device,
    .find_io_limit = wp_find_io_limit,
    .find_lossy_feature = wp_find_lossy_feature,
    .block_sizes = wp_read_block_sizes,
    .may_lack_journal = wp_may_lack_journal,
};

#ifdef __linux__
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The kernel may be newer than its headers. It answers a call numbered -1 with ENOSYS. */
#define WP_FALLOC_WRITE_ZEROES 0x80
#define WP_RENAME_NOREPLACE 1
enum { WP_FORCE_SYNC = 0x2000, WP_BASIC_STATS = 0x7ff }; /* of statx */

#if defined(__alpha__) || defined(__mips__) /* these add an offset to the common numbers */
#define WP_SYS_CACHESTAT (-1)
#else
#define WP_SYS_CACHESTAT 451
#endif
#ifndef SYS_renameat2
#define SYS_renameat2 (-1)
#endif
#ifndef SYS_memfd_create
#define SYS_memfd_create (-1)
#endif
#ifndef SYS_statx
#define SYS_statx (-1)
#endif
#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 14
#define syncfs(fd) syscall(-1, fd)
#endif

struct linux_fiemap_head {
    uint64_t start, length;
    uint32_t flags, mapped, room, reserved;
};

struct linux_fiemap {
    struct linux_fiemap_head head;
    struct {
        uint64_t logical, physical, length, reserved64[2];
        uint32_t flags, reserved[3];
    } extents[32];
};

/* For when /proc is not there to name the filesystem. */
static const struct {
    uint32_t magic;
    const char *name;
} linux_filesystems[] = {
    {0xef53, "ext4"},      {0x58465342, "xfs"},   {0x9123683e, "btrfs"},  {0x794c7630, "overlay"},
    {0x01021994, "tmpfs"}, {0x858458f6, "ramfs"}, {0x65735546, "fuse"},   {0x6969, "nfs"},
    {0xff534d42, "cifs"},  {0xfe534d42, "smb3"},  {0x01021997, "9p"},     {0x00c36400, "ceph"},
    {0x2fc12fc1, "zfs"},   {0xf2f52010, "f2fs"},  {0x0bd00bd0, "lustre"}, {0x6b414653, "afs"},
};

void wp_os_name_volume(int fd, struct wp_volume *out)
{
    struct statfs status;

    if (fstatfs(fd, &status) < 0)
        return;
    for (size_t i = 0; i < WP_COUNT(linux_filesystems); i++)
        if (linux_filesystems[i].magic == (uint32_t)status.f_type)
            WP_SET(out->type, "%s", linux_filesystems[i].name);
}

static long read_file_flags(int fd, struct wp_attributes *out)
{
    enum { COMPRESSED = 0x4, NO_COPY_ON_WRITE = 0x800000 };
    int flags[2] = {0, 0}; /* the request says long; the kernel stores an int */
    long result = syscall(SYS_ioctl, fd, _IOR('f', 1, long), flags);

    *out = (struct wp_attributes){(flags[0] & COMPRESSED) != 0, (flags[0] & NO_COPY_ON_WRITE) != 0};
    return result;
}

static long read_direct_alignment(int fd)
{
    enum { DIOALIGN = 0x2000, MASK_WORD = 0, OFFSET_ALIGN_WORD = 39 };
    uint32_t status[64] = {0};

    if (syscall(SYS_statx, fd, "", AT_EMPTY_PATH, DIOALIGN, status) < 0)
        return -1;
    errno = ENOSYS;
    return status[MASK_WORD] & DIOALIGN ? (long)status[OFFSET_ALIGN_WORD] : -1;
}

static int read_charge(uint64_t *bytes)
{
    struct rusage usage = {.ru_oublock = 0};
    int result = getrusage(RUSAGE_THREAD, &usage);

    *bytes = (uint64_t)usage.ru_oublock * 512;
    return result;
}

static int read_waits(uint64_t *count)
{
    struct rusage usage = {.ru_nvcsw = 0};
    int result = getrusage(RUSAGE_THREAD, &usage);

    *count = (uint64_t)usage.ru_nvcsw;
    return result;
}

/* sync_file_range does nothing through an overlay, but a request for the file's map does. */
static int write_and_wait(int fd)
{
    enum { WRITE_FIRST = 1 };
    struct linux_fiemap_head no_extents = {.length = 1, .flags = WRITE_FIRST};

    if (syscall(SYS_ioctl, fd, _IOWR('f', 11, struct linux_fiemap_head), &no_extents) == 0)
        return 0;
    return sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER);
}

static int open_memory_file(const struct wp_os *os, int flags)
{
    enum { CLOSE_ON_EXEC = 1 };
    char path[WP_NAME_MAX];
    int memory = (int)syscall(SYS_memfd_create, "walprobe", CLOSE_ON_EXEC);
    int fd;

    if (memory < 0)
        return -1;
    WP_SET(path, "/proc/self/fd/%d", memory);
    fd = os->open_path(os, path, flags);
    close(memory);
    errno = -fd;
    return fd;
}

static long read_cache_state(int fd, uint64_t at, uint64_t size, struct wp_cached *out)
{
    uint64_t range[2] = {at, size};
    uint64_t pages[5] = {0};
    long result = syscall(WP_SYS_CACHESTAT, fd, range, pages, 0);

    *out = (struct wp_cached){pages[0], pages[1], pages[2]};
    return result;
}

static int count_mapped(int fd, uint64_t size, uint64_t *bytes)
{
    *bytes = 0;
    for (uint64_t at = 0; at < size;) {
        struct linux_fiemap map = {.head = {at, size - at, .room = WP_COUNT(map.extents)}};

        if (syscall(SYS_ioctl, fd, _IOWR('f', 11, struct linux_fiemap_head), &map) < 0)
            return -1;
        for (uint32_t i = 0; i < WP_MIN(map.head.mapped, WP_COUNT(map.extents)); i++) {
            uint64_t from = WP_MAX(at, map.extents[i].logical);

            at = WP_MIN(size, map.extents[i].logical + map.extents[i].length);
            *bytes += at > from ? at - from : 0;
        }
        if (at <= map.head.start)
            break;
    }
    return 0;
}

/* clang-format off */
#define LINUX_CALLS(X) \
    X(make_pipe, (WP_OS, int *ends), pipe2(ends, O_CLOEXEC)) \
    X(rename_new, (WP_OS, int dir, const char *from, const char *to), \
      syscall(SYS_renameat2, dir, from, dir, to, WP_RENAME_NOREPLACE)) \
    X(sync_volume, (WP_OS, int fd), syncfs(fd)) \
    X(start_writeback, (WP_OS, int fd), sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE)) \
    X(write_back, (WP_OS, int fd), write_and_wait(fd)) \
    X(sync_in_kernel, (WP_OS, int fd), syscall(SYS_fdatasync, fd)) \
    X(open_in_memory, (WP_OS, int flags), open_memory_file(os, flags)) \
    X(waits, (WP_OS, uint64_t *count), read_waits(count)) \
    X(allocate_raw, (WP_OS, int fd, uint64_t at, uint64_t size), \
      fallocate(fd, 0, (off_t)at, (off_t)size)) \
    X(allocate_zeroes, (WP_OS, int fd, uint64_t at, uint64_t size), \
      fallocate(fd, WP_FALLOC_WRITE_ZEROES, (off_t)at, (off_t)size)) \
    X(refresh, (WP_OS, int fd), \
      syscall(SYS_statx, fd, "", AT_EMPTY_PATH | WP_FORCE_SYNC, WP_BASIC_STATS, (uint32_t[64]){0})) \
    X(attributes, (WP_OS, int fd, struct wp_attributes *out), read_file_flags(fd, out)) \
    X(direct_alignment, (WP_OS, int fd), read_direct_alignment(fd)) \
    X(charged, (WP_OS, uint64_t *bytes), read_charge(bytes)) \
    X(cached, (WP_OS, int fd, uint64_t at, uint64_t size, struct wp_cached *out), \
      read_cache_state(fd, at, size, out)) \
    X(mapped, (WP_OS, int fd, uint64_t size, uint64_t *bytes), count_mapped(fd, size, bytes))
LINUX_CALLS(WP_OS_DEFINE)
/* clang-format on */

void wp_os_add_system(struct wp_os *os)
{
    os->platform.has[WP_HAS_LINUX] = true;
    os->storage = &wp_linux_storage;
    LINUX_CALLS(WP_OS_INSTALL)
}
#endif
