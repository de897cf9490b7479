/* Commits 20 records of 4096 bytes of "x" in one of several ways, for learn to read its trace and
 * the lab to cut the power on. It stops at the first failure.
 *
 *   committer WAY   works in the current directory; the files are WAY-1 and perhaps WAY-2 */
#include "../../lib/util/base.h"

#include <err.h>
#include <linux/aio_abi.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum { RECORDS = 20, RECORD = 4096, SEGMENT = 128 * 1024 };

static char record[RECORD];
static char names[2][WP_NAME_MAX];

static int must(long result)
{
    if (result < 0)
        err(1, "%s", names[0]);
    return (int)result;
}

/* Full of zeros, and durable under its name. */
static int make_segment(const char *name, int flags)
{
    static const char zeros[SEGMENT];
    int fd = must(open(name, O_RDWR | O_CREAT | O_EXCL | flags, 0600));

    must(write(fd, zeros, sizeof zeros));
    must(fsync(fd));
    must(fsync(must(open(".", O_RDONLY))));
    return fd;
}

/* Syncs all but the last UNSYNCED. */
static void commit(int fd, int count, int unsynced)
{
    for (int i = 0; i < count; i++) {
        must(pwrite(fd, record, RECORD, (off_t)i * RECORD));
        if (i < count - unsynced)
            must(fdatasync(fd));
    }
}

static void plainly(void)
{
    commit(make_segment(names[0], 0), RECORDS, 0);
}

static void by_flag(void)
{
    commit(make_segment(names[0], O_DSYNC), RECORDS, RECORDS);
}

static void closing_early(void)
{
    int fd = make_segment(names[0], 0);

    commit(fd, RECORDS, 2);
    must(close(fd));
}

static void moving_on_early(void)
{
    int second = make_segment(names[1], 0);

    commit(make_segment(names[0], 0), RECORDS / 2, 2);
    commit(second, RECORDS / 2, 0);
}

/* The header is far from the records, so that no large page of the cache holds both. */
static void syncing_only_a_header(void)
{
    int fd = make_segment(names[0], 0);
    int header = must(open(names[0], O_WRONLY | O_DSYNC));

    for (int i = 0; i < RECORDS; i++) {
        must(pwrite(fd, record, RECORD, 32 * SEGMENT + (off_t)i * RECORD));
        must(pwrite(header, "head", 4, 0));
        must(write(STDOUT_FILENO, "\n", 1));
    }
}

static void removing(void)
{
    int fd = make_segment(names[0], 0);

    must(unlink(names[0]));
    must(fsync(must(open(".", O_RDONLY))));
    commit(fd, RECORDS, 0);
}

static void renaming(void)
{
    int fd = make_segment("draft", 0);

    must(rename("draft", names[0]));
    commit(fd, RECORDS, 0);
}

/* Each commit writes all the records so far to a new file, which takes the place of the last. */
static void replace(bool syncs_directory)
{
    int directory = must(open(".", O_RDONLY));

    for (int count = 1; count <= RECORDS; count++) {
        int fd = must(open("draft", O_WRONLY | O_CREAT | O_EXCL, 0600));

        commit(fd, count, count);
        must(fsync(fd));
        must(close(fd));
        must(rename("draft", names[0]));
        if (syncs_directory)
            must(fsync(directory));
    }
}

static void replacing(void)
{
    replace(true);
}

static void replacing_hastily(void)
{
    replace(false);
}

static void through_mapping(bool writes, int how)
{
    int fd = make_segment(names[0], 0);
    char *map = mmap(NULL, SEGMENT, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    must(map == MAP_FAILED ? -1 : 0);
    for (int at = 0; at < RECORDS * RECORD; at += RECORD) {
        if (writes)
            must(pwrite(fd, record, RECORD, at));
        else
            memcpy(map + at, record, RECORD);
        must(msync(map + at, RECORD, how));
    }
}

static void by_store(void)
{
    through_mapping(false, MS_SYNC);
}

static void by_msync(void)
{
    through_mapping(true, MS_SYNC);
}

static void by_async_msync(void)
{
    through_mapping(true, MS_ASYNC);
}

/* A write to the page cache is done before the next request begins. */
static void submit(int write_flags, int requests)
{
    unsigned fd = (unsigned)make_segment(names[0], 0);
    struct iovec halves[] = {{record, RECORD / 2}, {record, RECORD / 2}};
    struct iocb data = {.aio_lio_opcode = IOCB_CMD_PWRITEV,
                        .aio_fildes = fd,
                        .aio_buf = (uintptr_t)halves,
                        .aio_nbytes = 2,
                        .aio_rw_flags = write_flags};
    struct iocb sync = {.aio_lio_opcode = IOCB_CMD_FDSYNC, .aio_fildes = fd};
    struct iocb *batch[] = {&data, &sync};
    struct io_event events[2];
    aio_context_t context = 0;

    must(syscall(SYS_io_setup, 2, &context));
    for (; data.aio_offset < RECORDS * RECORD; data.aio_offset += RECORD) {
        must(syscall(SYS_io_submit, context, (long)requests, batch));
        must(syscall(SYS_io_getevents, context, (long)requests, (long)requests, events, NULL));
    }
}

static void by_submitted_sync(void)
{
    submit(0, 2);
}

static void by_submitted_flag(void)
{
    submit(RWF_DSYNC, 1);
}

static void by_submitting_alone(void)
{
    submit(0, 1);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"plain", plainly},
                {"flag", by_flag},
                {"close", closing_early},
                {"move", moving_on_early},
                {"header", syncing_only_a_header},
                {"remove", removing},
                {"rename", renaming},
                {"replace", replacing},
                {"replace_bare", replacing_hastily},
                {"store", by_store},
                {"msync", by_msync},
                {"async", by_async_msync},
                {"aio_sync", by_submitted_sync},
                {"aio_flag", by_submitted_flag},
                {"aio_bare", by_submitting_alone}};

    memset(record, 'x', sizeof record);
    for (size_t i = 0; argc == 2 && i < WP_COUNT(ways); i++) {
        if (strcmp(argv[1], ways[i].name) != 0)
            continue;
        snprintf(names[0], sizeof names[0], "%s-1", argv[1]);
        snprintf(names[1], sizeof names[1], "%s-2", argv[1]);
        ways[i].run();
        return 0;
    }
    errx(2, "usage: committer WAY");
}
