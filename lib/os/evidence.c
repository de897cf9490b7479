/* The calls that show what the kernel did. Only the Linux branches have been run; the others are
 * untested. Kernel structures are declared here because musl and old sysroots lack the headers. */
#include "os.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#if defined(__linux__)
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#elif defined(__APPLE__) || defined(__FreeBSD__) || defined(__OpenBSD__)
#include <sys/param.h>
#include <sys/mount.h>
#define WP_HAS_FSTYPENAME 1
#endif

#ifdef __linux__

/* One number on every architecture but these two, which add an offset. */
#if !defined(__alpha__) && !defined(__mips__)
#define WP_SYS_CACHESTAT 451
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
    } extents[64];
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

static void name_volume(int fd, struct wp_volume *out)
{
    struct statfs status;

    if (fstatfs(fd, &status) < 0)
        return;
    for (size_t i = 0; i < WP_COUNT(linux_filesystems); i++)
        if (linux_filesystems[i].magic == (uint32_t)status.f_type)
            snprintf(out->type, sizeof out->type, "%s", linux_filesystems[i].name);
}

static int native_attributes(WP_OS, int fd, struct wp_attributes *out)
{
    enum { COMPRESSED = 0x4, NO_COPY_ON_WRITE = 0x800000 };
    int flags[2] = {0, 0}; /* the request says long; the kernel stores an int */
    int result = wp_os_result(syscall(SYS_ioctl, fd, _IOR('f', 1, long), flags));

    (void)os;
    out->compressed = (flags[0] & COMPRESSED) != 0;
    out->no_copy_on_write = (flags[0] & NO_COPY_ON_WRITE) != 0;
    return result;
}

/* The multiple that O_DIRECT asks of offsets; 0 if the file cannot do direct I/O at all. */
static int native_direct_alignment(WP_OS, int fd)
{
#ifdef SYS_statx
    enum { DIOALIGN = 0x2000, MASK_WORD = 0, OFFSET_ALIGN_WORD = 39 };
    union {
        uint64_t alignment;
        uint32_t words[64];
    } status;

    (void)os;
    memset(&status, 0, sizeof status);
    if (syscall(SYS_statx, fd, "", AT_EMPTY_PATH, DIOALIGN, &status) < 0)
        return wp_os_result(-1);
    return status.words[MASK_WORD] & DIOALIGN ? (int)status.words[OFFSET_ALIGN_WORD] : -ENOSYS;
#else
    (void)os, (void)fd;
    return -ENOSYS;
#endif
}

/* Bytes of page cache that this thread has turned from clean to dirty. */
static int native_charged(WP_OS, uint64_t *bytes)
{
    struct rusage usage;
    int result;

    (void)os;
    memset(&usage, 0, sizeof usage);
    result = wp_os_result(getrusage(RUSAGE_THREAD, &usage));
    *bytes = (uint64_t)usage.ru_oublock * 512;
    return result;
}

static int native_cached(WP_OS, int fd, struct wp_cached *out)
{
#ifdef WP_SYS_CACHESTAT
    uint64_t whole_file[2] = {0, 0};
    uint64_t pages[5] = {0};
    int result = wp_os_result(syscall(WP_SYS_CACHESTAT, fd, whole_file, pages, 0));

    (void)os;
    out->present = pages[0];
    out->dirty = pages[1];
    out->in_writeback = pages[2];
    return result;
#else
    (void)os, (void)fd, (void)out;
    return -ENOSYS;
#endif
}

/* How many of the first SIZE bytes lie in an extent. */
static int native_mapped(WP_OS, int fd, uint64_t size, uint64_t *bytes)
{
    struct linux_fiemap map;
    uint64_t at = 0;

    (void)os;
    *bytes = 0;
    while (at < size) {
        uint64_t start = at;

        memset(&map, 0, sizeof map);
        map.head.start = at;
        map.head.length = size - at;
        map.head.room = WP_COUNT(map.extents);
        if (syscall(SYS_ioctl, fd, _IOWR('f', 11, struct linux_fiemap_head), &map) < 0)
            return wp_os_result(-1);
        for (uint32_t i = 0; i < WP_MIN(map.head.mapped, WP_COUNT(map.extents)); i++) {
            uint64_t from = WP_MAX(at, map.extents[i].logical);

            at = WP_MIN(size, map.extents[i].logical + map.extents[i].length);
            *bytes += at > from ? at - from : 0;
        }
        if (at <= start)
            break;
    }
    return 0;
}

#else

static void name_volume(int fd, struct wp_volume *out)
{
#ifdef WP_HAS_FSTYPENAME
    struct statfs status;

    if (fstatfs(fd, &status) == 0)
        snprintf(out->type, sizeof out->type, "%s", status.f_fstypename);
#else
    (void)fd, (void)out;
#endif
}

static int native_attributes(WP_OS, int fd, struct wp_attributes *out)
{
    (void)os, (void)fd, (void)out;
    return -ENOSYS;
}

static int native_direct_alignment(WP_OS, int fd)
{
    (void)os, (void)fd;
    return -ENOSYS;
}

/* Elsewhere ru_oublock counts requests sent, which is not the evidence that the checks read. */
static int native_charged(WP_OS, uint64_t *bytes)
{
    (void)os;
    *bytes = 0;
    return -ENOSYS;
}

static int native_cached(WP_OS, int fd, struct wp_cached *out)
{
    (void)os, (void)fd, (void)out;
    return -ENOSYS;
}

static int native_mapped(WP_OS, int fd, uint64_t size, uint64_t *bytes)
{
    (void)os, (void)fd, (void)size;
    *bytes = 0;
    return -ENOSYS;
}

#endif

static int native_volume(WP_OS, int fd, struct wp_volume *out)
{
    struct statvfs status;

    (void)os;
    memset(out, 0, sizeof *out);
    memset(&status, 0, sizeof status);
    if (fstatvfs(fd, &status) < 0)
        return wp_os_result(-1);
    out->total = (uint64_t)status.f_blocks * status.f_frsize;
    out->avail = (uint64_t)status.f_bavail * status.f_frsize;
    name_volume(fd, out);
    return 0;
}

static int native_size_limit(WP_OS, uint64_t *bytes)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    int result = wp_os_result(getrlimit(RLIMIT_FSIZE, &limit));

    (void)os;
    *bytes = limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX : (uint64_t)limit.rlim_cur;
    return result;
}

/* 1 if anything was written to the file; reserved space counts as a hole. */
static int native_has_data(WP_OS, int fd)
{
    (void)os;
#ifdef SEEK_DATA
    if (lseek(fd, 0, SEEK_DATA) >= 0)
        return 1;
    return errno == ENXIO ? 0 : wp_os_result(-1);
#else
    (void)fd;
    return -ENOSYS;
#endif
}

void wp_os_add_evidence(struct wp_os *os)
{
    os->volume = native_volume;
    os->attributes = native_attributes;
    os->direct_alignment = native_direct_alignment;
    os->size_limit = native_size_limit;
    os->charged = native_charged;
    os->cached = native_cached;
    os->mapped = native_mapped;
    os->has_data = native_has_data;
}
