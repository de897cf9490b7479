/* For LD_PRELOAD: fdatasync takes 3 ms more, and fsync stalls 400 ms on every 40th call. */
#define _GNU_SOURCE 1
#include <sys/syscall.h>
#include <unistd.h>

int fdatasync(int fd)
{
    usleep(3000);
    return (int)syscall(SYS_fdatasync, fd);
}

int fsync(int fd)
{
    static unsigned calls;

    if (++calls % 40 == 0)
        usleep(400000);
    return (int)syscall(SYS_fsync, fd);
}
