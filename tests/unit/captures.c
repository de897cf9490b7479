/* The devices that are found under a directory, on real stacks. Each stack is a file in
 * tests/fixtures/stacks/, saved by "make capture-stacks" on Linux 6.1 and cut down to the lines
 * that matter; tests/stacks/guest/capture.sh describes the format. Here a wp_os serves it. */
#include "unit.h"
#include "../../lib/os/linux/linux.h"
#include "../../lib/decide/decide.h"
#include "../../lib/observe/observe.h"

#include <stdio.h>

enum { MOST_ENTRIES = 256, MOST_OPEN = 64, MOST_LINKS = 16 };

struct entry {
    char path[WP_LINE_MAX], kind[WP_NAME_MAX], value[WP_LINE_MAX];
};

static struct {
    struct entry entries[MOST_ENTRIES];
    unsigned count;
    char open[MOST_OPEN][WP_LINE_MAX]; /* by descriptor; empty if it is free */
} capture;

static void unescape(char *text)
{
    for (; (text = strchr(text, '\\')) != NULL; text++) {
        *text = (char)(text[1] == 'n' ? '\n' : text[1] == 't' ? '\t' : text[1]);
        memmove(text + 1, text + 2, strlen(text + 2) + 1);
    }
}

static void load_capture(const char *stack)
{
    const char *source = getenv("SRC");
    char path[WP_PATH_MAX];
    struct wp_os native;
    char *text;

    wp_os_native(&native);
    WP_SET(path, "%s/tests/fixtures/stacks/%s.capture", source != NULL ? source : ".", stack);
    text = wp_read_file(&native, path);
    assert_non_null(text);
    memset(&capture, 0, sizeof capture);
    for (const char *lines = text; wp_next_field(&lines, '\n', path, sizeof path);) {
        struct entry *entry = &capture.entries[capture.count];
        const char *fields = path;

        assert_true(++capture.count < MOST_ENTRIES);
        wp_next_field(&fields, '\t', entry->path, sizeof entry->path);
        wp_next_field(&fields, '\t', entry->kind, sizeof entry->kind);
        wp_next_field(&fields, '\t', entry->value, sizeof entry->value);
        unescape(entry->value);
    }
    free(text);
}

/* NULL unless there is such an entry. */
static const char *value_of(const char *path, const char *kind)
{
    for (const struct entry *entry = capture.entries; entry < capture.entries + capture.count;
         entry++)
        if (strcmp(entry->path, path) == 0 && strcmp(entry->kind, kind) == 0)
            return entry->value;
    return NULL;
}

/* What follows DIRECTORY in PATH: "" or "/...". NULL if PATH is neither it nor under it. */
static const char *path_below(const char *path, const char *directory)
{
    const char *rest = wp_starts_with(path, directory) ? path + strlen(directory) : NULL;

    return rest != NULL && (*rest == '\0' || *rest == '/') ? rest : NULL;
}

/* Every link in a capture is relative. */
static int served_real_path(WP_OS, const char *path, char *out)
{
    char left[WP_LINE_MAX];
    char name[WP_LINE_MAX];
    int links = 0;

    (void)os;
    out[0] = '\0';
    WP_SET(left, "%s", path);
    for (const char *cursor = left; wp_next_field(&cursor, '/', name, sizeof name);) {
        const char *target;

        if (strcmp(name, "..") == 0)
            *strrchr(out, '/') = '\0';
        else if (name[0] != '\0')
            wp_append(out, WP_PATH_MAX, "/%s", name);
        if ((target = value_of(out, "link")) == NULL)
            continue;
        assert_true(++links < MOST_LINKS);
        WP_SET(name, "%s/%s", target, cursor != NULL ? cursor : "");
        WP_SET(left, "%s", name);
        *strrchr(out, '/') = '\0';
        cursor = left;
    }
    for (unsigned i = 0; i < capture.count; i++)
        if (path_below(capture.entries[i].path, out) != NULL)
            return 0;
    return -ENOENT;
}

static int served_open_path(WP_OS, const char *path, int flags)
{
    char real[WP_PATH_MAX];
    int fd = 0;

    (void)flags;
    if (served_real_path(os, path, real) < 0)
        return -ENOENT;
    while (capture.open[fd][0] != '\0')
        assert_true(++fd < MOST_OPEN);
    WP_SET(capture.open[fd], "%s", real);
    return fd;
}

static int served_close(WP_OS, int fd)
{
    (void)os;
    assert_string_not_equal(capture.open[fd], "");
    capture.open[fd][0] = '\0';
    return 0;
}

static int served_read_at(WP_OS, int fd, void *to, size_t size, uint64_t at)
{
    const char *content = fd >= 0 ? value_of(capture.open[fd], "file") : NULL;

    (void)os;
    if (content == NULL)
        return -EBADF;
    size = WP_MIN(size, strlen(content) - (size_t)at);
    memcpy(to, content + at, size);
    return (int)size;
}

/* The lines are sorted, so those under one name come together. */
static int served_list(WP_OS, int dir, wp_entry_fn *each, void *data)
{
    char last[WP_NAME_MAX] = "";
    int result = 0;

    (void)os;
    for (unsigned i = 0; result == 0 && i < capture.count; i++) {
        const char *rest = path_below(capture.entries[i].path, capture.open[dir]);
        char name[WP_NAME_MAX];

        if (rest == NULL || *rest++ == '\0')
            continue;
        wp_next_field(&rest, '/', name, sizeof name);
        if (strcmp(name, last) != 0)
            result = each(data, name);
        WP_SET(last, "%s", name);
    }
    return result;
}

static int describe_file(struct wp_stat *out, enum wp_file_kind kind, const char *device)
{
    char *minor;

    *out = (struct wp_stat){.kind = kind};
    out->major = (unsigned)strtoul(device != NULL ? device : "0:0", &minor, 10);
    out->minor = (unsigned)strtoul(minor + 1, NULL, 10);
    return 0;
}

/* As on devtmpfs, /dev has a node for each device in sysfs. */
static int served_stat_at(WP_OS, int dir, const char *name, int flags, struct wp_stat *out)
{
    const char *node = path_below(name, "/dev");
    char path[WP_LINE_MAX];
    char real[WP_PATH_MAX];

    (void)dir, (void)flags;
    if (node != NULL)
        WP_SET(path, "/sys/class/block%s/dev", node);
    if (served_real_path(os, node != NULL ? path : name, real) < 0)
        return -ENOENT;
    return node != NULL ? describe_file(out, WP_FILE_BLOCK_DEVICE, value_of(real, "file"))
                        : describe_file(out, WP_FILE_OTHER, value_of(real, "st_dev"));
}

static int served_stat_fd(WP_OS, int fd, struct wp_stat *out)
{
    return served_stat_at(os, AT_FDCWD, capture.open[fd], 0, out);
}

/* The capture names the directory's mount by its point alone. */
static void add_mount_id(int dir)
{
    const char *line = value_of("/proc/self/mountinfo", "file");
    struct entry *entry = &capture.entries[capture.count++];

    while (strstr(line + strcspn(line, "\n"), " /mnt ") != NULL)
        line = wp_next_line(line);
    WP_SET(entry->path, "/proc/self/fdinfo/%d", dir);
    WP_SET(entry->kind, "file");
    WP_SET(entry->value, "mnt_id:\t%lu\n", strtoul(line, NULL, 10));
}

static int refuse_call(void *data, enum wp_call call)
{
    (void)data, (void)call;
    return -ENOSYS;
}

static void observe_capture(const char *stack, struct wp_evidence *evidence)
{
    struct wp_os native;
    struct wp_interceptor served;
    struct wp_os *os = &served.os;
    struct wp_workspace work = {.os = os, .evidence = evidence};
    int dir;

    wp_os_native(&native);
    wp_intercept(&served, &native, refuse_call, NULL);
    os->real_path = served_real_path;
    os->open_path = served_open_path;
    os->close = served_close;
    os->read_at = served_read_at;
    os->list = served_list;
    os->stat_at = served_stat_at;
    os->stat_fd = served_stat_fd;
    load_capture(stack);
    memset(evidence, 0, sizeof *evidence);
    dir = os->open_path(os, "/mnt/dir", O_RDONLY);
    assert_true(dir >= 0);
    add_mount_id(dir);
    wp_which_filesystem(&work, dir);
    wp_end_survey(&work.survey);
}

/* Each device, as ABOVE/NAME(LABEL). One whose counters are watched has =CACHE after that. */
static void describe_stack(char *to, const struct wp_stack *stack)
{
    static const char *const caches[] = {[WP_CACHE_NONE] = "none",
                                         [WP_CACHE_TOLD_NONE] = "told_none",
                                         [WP_CACHE_UNKNOWN] = "unknown",
                                         [WP_CACHE_VOLATILE] = "volatile",
                                         [WP_CACHE_MEMORY] = "memory"};

    for (const struct wp_device *device = stack->devices; device < stack->devices + stack->count;
         device++) {
        wp_append(to, WP_LINE_MAX, "%s%s%s%s", device > stack->devices ? " " : "",
                  device->above >= 0 ? stack->devices[device->above].name : "",
                  device->above >= 0 ? "/" : "", device->name);
        if (device->label[0] != '\0')
            wp_append(to, WP_LINE_MAX, "(%s)", device->label);
        if (device->watched)
            wp_append(to, WP_LINE_MAX, "=%s", caches[device->cache]);
        /* On these kernels and disks, every cache comes with a count of its flushes. */
        if (device->watched && device->cache == WP_CACHE_VOLATILE && !device->counts_flushes)
            wp_append(to, WP_LINE_MAX, ",uncounted");
    }
}

static struct expected {
    const char *stack;
    const char *cut; /* the layer that drops flushes */
    const char *devices;
    bool needs_search; /* it has a device that nothing names */
} stacks[] = {
    {"virtio-nocache", "", "vde=none", false},
    {"virtio-flushes-off", "vda", "vda=volatile", false},
    {"scsi-flushes-off", "sda", "sda=volatile", false},
    {"nvme-flushes-off", "nvme0n1", "nvme0n1=volatile", false},
    {"tune2fs-nobarrier", "vda", "vda=volatile", false},
    {"nvme-multipath", "", "nvme1n1=volatile nvme1n1/nvme1c1n1 nvme1n1/nvme1c2n1", false},
    {"multipath-two-paths", "", "dm-0(paths)=volatile dm-0/sda dm-0/sdb", false},
    {"lvm-stripe", "", "dm-0(vg-lv) dm-0/vda=volatile dm-0/vdb=volatile", false},
    {"lvm-thin", "",
     "dm-4(vg-lv) dm-4/dm-2(vg-pool-tpool) dm-2/dm-0(vg-pool_tmeta) dm-2/dm-1(vg-pool_tdata) "
     "dm-0/vda=volatile",
     false},
    {"lvm-on-crypt", "", "dm-1(lv) dm-1/dm-0(crypt) dm-0/vda=volatile", false},
    {"md-raid1-one-leg-off", "vdb", "md0(raid1) md0/vda=volatile md0/vdb=volatile", false},
    {"md-device-flushes-off", "md0", "md0(raid1) md0/vda=volatile md0/vdb=volatile", false},
    {"md-raid10-on-partitions", "",
     "md0(raid10) md0/vda=volatile md0/vdb=volatile md0/vdc=volatile md0/vdd=volatile", false},
    {"lvm-on-ram", "dm-0", "dm-0(vg-lv) dm-0/ram0=memory", false},
    {"md-on-zram", "zram0", "md0(raid1) md0/zram0=memory md0/zram1=memory", false},
    {"loop-on-tmpfs", "", "loop0=volatile loop0/tmpfs=memory", false},
    {"loop-on-nobarrier", "vda", "loop0=volatile loop0/vda=volatile", false},
    {"loop-on-lvm-on-raid1", "",
     "loop0=volatile loop0/dm-0(vg-lv) dm-0/md0(raid1) md0/vda=volatile md0/vdb=volatile", false},
    {"btrfs-second-disk-off", "vdb", "vda=volatile vdb=volatile", false},
    {"ext4-extjournal", "", "vda=volatile", true},
    {"ext4-extjournal-data", "", "vda=volatile", true},
    {"xfs-extlog-flushes-off", "vdb", "vda=volatile vdb=volatile", false},
    {"xfs-realtime", "", "vda=volatile vdb=volatile", false},
};

static void the_stack_is_seen_as_it_was_built(void **state)
{
    static struct wp_evidence evidence;
    const struct expected *expected = *state;
    const struct wp_stack *stack = &evidence.stack;
    char devices[WP_LINE_MAX] = "";
    int cut;

    observe_capture(expected->stack, &evidence);
    describe_stack(devices, stack);
    cut = wp_find_cut(stack, ~(wp_device_set)0);
    assert_string_equal(devices, expected->devices);
    assert_string_equal(cut >= 0 ? stack->devices[cut].name : "", expected->cut);
    assert_int_equal(stack->has_unnamed, expected->needs_search);
    assert_false(stack->partial);
    assert_int_equal(stack->devices[0].behind_journal,
                     strcmp(expected->stack, "ext4-extjournal-data") == 0);
}

int main(void)
{
    struct CMUnitTest tests[WP_COUNT(stacks)];

    for (size_t i = 0; i < WP_COUNT(stacks); i++)
        tests[i] = (struct CMUnitTest){stacks[i].stack, the_stack_is_seen_as_it_was_built,
                                       .initial_state = &stacks[i]};
    return RUN_AS_TAP(tests);
}
