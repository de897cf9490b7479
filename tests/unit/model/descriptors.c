/* libc's calls that read, write, describe and close a descriptor. */
#include "kernel.h"

#include <sys/file.h>

/* A call that is not modelled fails on these, and harms no real file. */
enum { FIRST_FD = 100000, MOST_OPEN = 1024 };
static struct descriptor descriptors[MOST_OPEN];
struct descriptor *latest_descriptor;

int open_node(struct node *node, int flags)
{
    int slot = 0;

    while (slot < MOST_OPEN && descriptors[slot].node != NULL)
        slot++;
    assert_in_range(slot, 0, MOST_OPEN - 1);
    descriptors[slot] = (struct descriptor){node, .flags = flags};
    node->users++;
    return FIRST_FD + slot;
}

struct descriptor *descriptor_of(int fd)
{
    if (fd >= FIRST_FD && fd < FIRST_FD + MOST_OPEN && descriptors[fd - FIRST_FD].node != NULL)
        return &descriptors[fd - FIRST_FD];
    /* In a program with threads, a number that was closed may be someone else's by now. */
    assert_true(fd < 0);
    errno = EBADF;
    return NULL;
}

struct descriptor *begin_call(const char *call, int fd)
{
    struct descriptor *file = descriptor_of(fd);

    latest_descriptor = file;
    return file == NULL || is_refused(call, file->node->name, file->flags) ? NULL : file;
}

unsigned count_descriptors(void)
{
    unsigned count = 0;

    for (int slot = 0; slot < MOST_OPEN; slot++)
        count += descriptors[slot].node != NULL;
    return count;
}

void close_descriptor(struct descriptor *file)
{
    if (file->node->locked_by == file)
        file->node->locked_by = NULL;
    release_node(file->node);
    file->node = NULL;
}

void close_all_descriptors(void)
{
    for (int slot = 0; slot < MOST_OPEN; slot++)
        if (descriptors[slot].node != NULL)
            close_descriptor(&descriptors[slot]);
}

/* Linux frees the descriptor even if this fails. */
LIBC int close(int fd)
{
    bool fails = begin_call("close", fd) == NULL;

    if (fd >= 0)
        close_descriptor(descriptor_of(fd));
    return fails ? -1 : 0;
}

LIBC int pipe(int ends[2])
{
    if (is_refused("pipe", "", 0))
        return -1;
    struct node *node = new_node(NULL, "pipe", S_IFIFO);
    ends[0] = open_node(node, O_RDONLY);
    ends[1] = open_node(node, O_WRONLY);
    return 0;
}

static size_t read_text(const struct node *node, char *to, size_t size, uint64_t at)
{
    char *text;
    int length = node->has_counters
                     ? asprintf(&text, "%s 1 0 0 0 1 0 %" PRIu64 " 0 0 0 0 0 0 0 0 %" PRIu64 " 0\n",
                                node->text, machine->sectors, machine->flushes)
                     : asprintf(&text, "%s\n", node->text);

    assert_true(length > 0);
    at = WP_MIN(at, (uint64_t)length);
    size = (size_t)WP_MIN(size, (uint64_t)length - at);
    memcpy(to, text + at, size);
    free(text);
    return size;
}

static ssize_t read_at(const struct node *node, void *to, size_t size, uint64_t at)
{
    if (S_ISDIR(node->kind))
        return fail_with(EISDIR);
    return (ssize_t)(node->text != NULL ? read_text : read_file)(node, to, size, at);
}

LIBC ssize_t read(int fd, void *to, size_t size)
{
    struct descriptor *file = begin_call("read", fd);
    ssize_t count = file != NULL ? read_at(file->node, to, size, file->position) : -1;

    if (count > 0)
        file->position += (uint64_t)count;
    return count;
}

LIBC ssize_t pread(int fd, void *to, size_t size, off_t at)
{
    struct descriptor *file = begin_call("pread", fd);

    return file != NULL ? read_at(file->node, to, size, (uint64_t)at) : -1;
}

/* Linux appends even if it is given a position. */
static size_t write_at(struct descriptor *file, const void *from, size_t size, uint64_t at)
{
    size = machine->short_writes ? WP_MIN(size, 5000) : size;
    write_file(file, from, size, (file->flags & O_APPEND) != 0 ? file->node->size : at);
    return size;
}

LIBC ssize_t write(int fd, const void *from, size_t size)
{
    struct descriptor *file = begin_call("write", fd);

    if (file == NULL)
        return -1;
    size = write_at(file, from, size, file->position);
    file->position += size;
    return (ssize_t)size;
}

LIBC ssize_t pwrite(int fd, const void *from, size_t size, off_t at)
{
    struct descriptor *file = begin_call("pwrite", fd);

    return file != NULL ? (ssize_t)write_at(file, from, size, (uint64_t)at) : -1;
}

LIBC off_t lseek(int fd, off_t at, int whence)
{
    struct descriptor *file = begin_call("lseek", fd);

    assert_int_equal(whence, SEEK_DATA);
    if (file == NULL)
        return -1;
    return file->node->data_end > (uint64_t)at ? at : fail_with(ENXIO);
}

LIBC int fcntl(int fd, int command, ...)
{
    struct descriptor *file = begin_call("fcntl", fd);

    if (file == NULL)
        return -1;
    return command == F_GETFL ? file->flags : fail_with(EINVAL);
}

LIBC int flock(int fd, int operation)
{
    struct descriptor *file = begin_call("flock", fd);

    assert_int_equal(operation, LOCK_EX | LOCK_NB);
    if (file == NULL)
        return -1;
    if (file->node->locked_by != NULL && file->node->locked_by != file)
        return fail_with(EWOULDBLOCK);
    file->node->locked_by = file;
    return 0;
}

LIBC int fchmod(int fd, mode_t mode)
{
    (void)mode;
    return begin_call("fchmod", fd) != NULL ? 0 : -1;
}

int describe_node(const struct node *node, struct stat *status)
{
    if (node == NULL)
        return -1;
    *status = (struct stat){.st_mode = node->kind | 0700, .st_ino = node->inode};
    status->st_dev = S_ISBLK(node->kind) ? 0 : node->number;
    status->st_rdev = S_ISBLK(node->kind) ? node->number : 0;
    status->st_size = (off_t)node->size;
    status->st_blocks = (blkcnt_t)(node->allocated / 512);
    return 0;
}

LIBC int fstat(int fd, struct stat *status)
{
    struct descriptor *file = begin_call("fstat", fd);

    return file != NULL ? describe_node(file->node, status) : -1;
}
