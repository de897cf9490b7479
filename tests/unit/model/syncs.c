/* libc's calls that sync, or give a file space; and those that are made by syscall(). */
#include "kernel.h"

static int result_of(int error)
{
    return error != 0 ? fail_with(error) : 0;
}

static int sync_by_call(const char *call, int fd, bool with_metadata)
{
    struct descriptor *file = begin_call(call, fd);

    if (file == NULL)
        return -1;
    sim_pass_time(machine->call_delay);
    return result_of(sync_file(file, machine->calls, with_metadata));
}

LIBC int fsync(int fd)
{
    return sync_by_call("fsync", fd, true);
}

LIBC int fdatasync(int fd)
{
    return sync_by_call("fdatasync", fd, false);
}

LIBC int sync_file_range(int fd, off64_t at, off64_t size, unsigned flags)
{
    struct descriptor *file = begin_call("sync_file_range", fd);

    (void)at, (void)size, (void)flags;
    if (file != NULL)
        write_out(file->node);
    return file != NULL ? 0 : -1;
}

LIBC int posix_fadvise(int fd, off_t at, off_t size, int advice)
{
    struct descriptor *file = begin_call("posix_fadvise", fd);

    (void)at, (void)size, (void)advice;
    if (file == NULL)
        return errno;
    for (size_t page = 0; machine->loses_writes && page < file->node->page_count; page++)
        if (file->node->pages[page].bytes != NULL && !file->node->pages[page].is_dirty)
            memset(file->node->pages[page].bytes, 0, PAGE);
    return 0;
}

static void set_size(struct node *node, uint64_t size)
{
    assert_true(size <= machine->size_limit);
    node->unwritten = true;
    node->size = size;
}

LIBC int ftruncate(int fd, off_t size)
{
    struct descriptor *file = begin_call("ftruncate", fd);

    if (file != NULL)
        set_size(file->node, (uint64_t)size);
    return file != NULL ? 0 : -1;
}

static int allocate(struct descriptor *file, uint64_t at, uint64_t size, bool by_libc)
{
    enum sim_allocation how = machine->allocation;

    if (how == SIM_KERNEL_WRITES || (how == SIM_LIBC_WRITES && by_libc)) {
        write_file(file, NULL, (size_t)size, at);
        return 0;
    }
    if (how == SIM_REFUSES || how == SIM_LIBC_WRITES) {
        machine->time += WP_MILLISECOND; /* so that retries reach a time limit soon */
        return machine->refusal;
    }
    if (how == SIM_RESERVES)
        file->node->allocated = file->node->reserved = at + size;
    set_size(file->node, at + size);
    return 0;
}

LIBC int posix_fallocate(int fd, off_t at, off_t size)
{
    struct descriptor *file = begin_call("posix_fallocate", fd);

    return file != NULL ? allocate(file, (uint64_t)at, (uint64_t)size, true) : errno;
}

LIBC int fallocate(int fd, int mode, off_t at, off_t size)
{
    struct descriptor *file = begin_call("fallocate", fd);

    if (file == NULL)
        return -1;
    if (mode != 0 && !machine->can_write_zeroes)
        return fail_with(EOPNOTSUPP);
    return result_of(allocate(file, (uint64_t)at, (uint64_t)size, false));
}

static int sync_filesystem(const struct descriptor *directory)
{
    for (struct node *node = directory->node->children; node != NULL; node = node->next)
        write_out(node);
    sim_pass_time(machine->call_delay);
    return sync_file(directory, machine->calls, true);
}

static int count_dirty_pages(const struct node *node, const uint64_t *range, uint64_t *counts)
{
    uint64_t end = range[1] == 0 ? UINT64_MAX : range[0] + range[1];

    for (size_t page = WP_MAX(range[0] / PAGE, node->dirty_from);
         page < node->dirty_to && page * PAGE < end; page++)
        counts[1] += node->pages[page].is_dirty;
    return machine->no_cachestat ? ENOSYS : 0;
}

/* The map has one extent at most, from the start of the file. */
static int control_file(struct node *node, unsigned request, void *argument)
{
    struct {
        uint64_t start, length;
        uint32_t flags, found, room, reserved;
        uint64_t extent_start, extent_physical, extent_length;
    } *map = argument;

    if (request == (unsigned)_IOR('f', 1, long)) {
        *(int *)argument = machine->attributes;
        return 0;
    }
    assert_int_equal(request, (unsigned)_IOWR('f', 11, uint64_t[4]));
    if (map->flags != 0)
        write_out(node);
    map->found = node->allocated > map->start;
    map->extent_length = node->allocated;
    return 0;
}

static int describe_direct_writes(uint32_t *status)
{
    enum { WANT_ALIGNMENT = 0x2000, DIRECT_ALIGNMENT = 39 };

    status[0] = WANT_ALIGNMENT;
    status[DIRECT_ALIGNMENT] = machine->direct_alignment;
    return 0;
}

enum { CACHESTAT = 451 };

static const char *name_of(long number)
{
    if (number == SYS_fdatasync)
        return "sys_fdatasync";
    if (number == SYS_syncfs)
        return "syncfs";
    if (number == SYS_ioctl)
        return "ioctl";
    if (number == SYS_statx)
        return "statx";
    assert_int_equal(number, CACHESTAT);
    return "cachestat";
}

/* NOLINTBEGIN(clang-analyzer-valist.Uninitialized) */
static int call_on_file(long number, struct descriptor *file, va_list *arguments)
{
    /* What stands in for libc's calls does not stand in for this one. */
    if (number == SYS_fdatasync)
        return sync_file(file, SIM_HONEST, false);
    if (number == SYS_syncfs)
        return sync_filesystem(file);
    if (number == SYS_ioctl) {
        unsigned request = (unsigned)va_arg(*arguments, unsigned long);

        return control_file(file->node, request, va_arg(*arguments, void *));
    }
    const void *first = va_arg(*arguments, const void *);
    if (number == CACHESTAT)
        return count_dirty_pages(file->node, first, va_arg(*arguments, uint64_t *));
    assert_int_equal(va_arg(*arguments, int), AT_EMPTY_PATH);
    (void)va_arg(*arguments, unsigned);
    return describe_direct_writes(va_arg(*arguments, uint32_t *));
}

LIBC long syscall(long number, ...)
{
    va_list arguments;

    if (number == SYS_memfd_create) {
        if (is_refused("memfd_create", "", 0))
            return -1;
        struct node *node = new_node(NULL, "memfd", S_IFREG);
        node->is_in_memory = true;
        return open_node(node, O_RDWR);
    }
    va_start(arguments, number);
    struct descriptor *file = begin_call(name_of(number), va_arg(arguments, int));
    int error = file != NULL ? call_on_file(number, file, &arguments) : errno;
    va_end(arguments);
    return result_of(error);
}
/* NOLINTEND(clang-analyzer-valist.Uninitialized) */
