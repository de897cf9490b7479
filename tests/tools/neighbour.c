/* Keeps a disk busy until it is killed, by overwriting one block of FILE without pause.
 * usage: neighbour write|flush FILE
 *
 * With "write" the block goes straight to the disk, and no flush is ever asked for. With "flush"
 * each write is synced. */
#define _GNU_SOURCE 1
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK = 4096 };

static int flags_for(const char *job)
{
    if (strcmp(job, "write") == 0)
        return O_DIRECT;
    if (strcmp(job, "flush") == 0)
        return O_DSYNC;
    errx(2, "no job is named %s", job);
}

int main(int argc, char **argv)
{
    void *block;
    int fd;

    if (argc != 3)
        errx(2, "usage: neighbour write|flush FILE");
    fd = open(argv[2], O_WRONLY | O_CREAT | flags_for(argv[1]), 0600);
    if (fd < 0)
        err(1, "cannot open %s", argv[2]);
    if (posix_memalign(&block, BLOCK, BLOCK) != 0)
        errx(1, "out of memory");
    memset(block, 'n', BLOCK);
    while (pwrite(fd, block, BLOCK, 0) == BLOCK)
        continue;
    err(1, "cannot write to %s", argv[2]);
}
