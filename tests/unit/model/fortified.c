/* The names by which code built with glibc's _FORTIFY_SOURCE makes some of the calls. */
#include "kernel.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define ALSO(name, target) LIBC __typeof__(target) name __attribute__((alias(#target)))

LIBC int __open_2(const char *path, int flags)
{
    return open(path, flags);
}
ALSO(__open64_2, __open_2);

LIBC int __openat_2(int dir, const char *path, int flags)
{
    return openat(dir, path, flags);
}
ALSO(__openat64_2, __openat_2);

LIBC ssize_t __read_chk(int fd, void *to, size_t size, size_t room)
{
    assert_true(size <= room);
    return read(fd, to, size);
}

LIBC ssize_t __pread_chk(int fd, void *to, size_t size, off_t at, size_t room)
{
    assert_true(size <= room);
    return pread(fd, to, size, at);
}
ALSO(__pread64_chk, __pread_chk);

LIBC char *__realpath_chk(const char *path, char *to, size_t room)
{
    assert_true(room >= WP_PATH_MAX);
    return realpath(path, to);
}
