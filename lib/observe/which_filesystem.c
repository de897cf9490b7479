/* Which filesystem holds a file, and what do its options promise? */
#include "observe.h"

static const char *const memory_filesystems[] = {"tmpfs", "ramfs", "devtmpfs", "rootfs", "mfs"};
/* By prefix. Behind these, a server or daemon decides what a sync means. */
static const char *const remote_filesystems[] = {
    "fuse",   "macfuse", "nfs",      "cifs",   "smb",    "9p",    "ceph", "afs",
    "lustre", "gpfs",    "virtiofs", "vboxsf", "beegfs", "pvfs2", "coda", "hostfs",
};

/* A line of mountinfo is: id parent major:minor root point options [tags] - type source options */
enum mount_field { MOUNT_ID, MOUNT_DEVICE = 2, MOUNT_POINT = 4 };

/* Copies the next field, in which mountinfo has written a blank, comma or backslash as \ooo. */
static bool next_mount_field(const char **cursor, char separator, char *to, size_t size)
{
    bool found = wp_next_field(cursor, separator, to, size);

    for (char *at = to; found && (at = strchr(at, '\\')) != NULL; at++) {
        if (strspn(at + 1, "01234567") < 3)
            continue;
        *at = (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0'));
        memmove(at + 1, at + 4, strlen(at + 4) + 1);
    }
    return found;
}

/* The line whose FIELD is KEY, or whose mount point KEY lies under. Later mounts cover earlier. */
static const char *find_mount(const char *table, enum mount_field field, const char *key,
                              char *text)
{
    const char *found = NULL;

    for (const char *line = table; line != NULL; line = wp_next_line(line)) {
        const char *cursor = line;
        size_t length;

        for (unsigned i = 0; i <= field; i++)
            next_mount_field(&cursor, ' ', text, WP_PATH_MAX);
        length = strlen(text);
        if (field != MOUNT_POINT ? strcmp(text, key) == 0
                                 : wp_starts_with(key, text) && (length == 1 || key[length] == '/'))
            found = line;
    }
    return found;
}

/* Keeps the options but an overlay's paths, which differ from one mount to the next. */
static void read_mount_line(struct wp_filesystem *found, const char *line)
{
    char *copy = line != NULL ? strndup(line, strcspn(line, "\n")) : NULL;
    const char *tail = copy != NULL ? strstr(copy, " - ") : NULL;

    if (tail != NULL) {
        for (unsigned i = 0; i <= MOUNT_DEVICE; i++)
            wp_next_field(&line, ' ', found->device, sizeof found->device);
        tail += strlen(" - ");
        next_mount_field(&tail, ' ', found->mount.type, sizeof found->mount.type);
        next_mount_field(&tail, ' ', found->source, sizeof found->source);
    }
    while (next_mount_field(&tail, ',', found->text, sizeof found->text)) {
        if (wp_starts_with(found->text, "upperdir="))
            WP_SET(found->upper, "%s", found->text + strlen("upperdir="));
        else if (strstr(found->text, "dir=") == NULL && strstr(found->text, "dir+=") == NULL)
            WP_ADD(found->options, "%s%s", found->options[0] != '\0' ? "," : "", found->text);
    }
    free(copy);
}

const char *wp_mount_option(const char *options, const char *name, char *value)
{
    size_t length = strlen(name);

    while (wp_next_field(&options, ',', value, WP_NAME_MAX))
        if (wp_starts_with(value, name) && (value[length] == '=' || value[length] == '\0'))
            return value + length + (value[length] == '=');
    return NULL;
}

/* With WANTED as its value, or if that is NULL, with any but "no". */
static bool has_option(const char *options, const char *name, const char *wanted)
{
    char buffer[WP_NAME_MAX];
    const char *value = wp_mount_option(options, name, buffer);

    return value != NULL &&
           (wanted != NULL ? strcmp(value, wanted) == 0 : strcmp(value, "no") != 0);
}

static void read_promises(struct wp_filesystem *found)
{
    struct wp_mount *mount = &found->mount;
    const char *options = found->options;

    for (size_t i = 0; i < WP_COUNT(memory_filesystems); i++)
        mount->in_memory |= strcmp(found->mount.type, memory_filesystems[i]) == 0;
    for (size_t i = 0; i < WP_COUNT(remote_filesystems); i++)
        mount->remote |= wp_starts_with(found->mount.type, remote_filesystems[i]);
    mount->is_volatile |=
        has_option(options, "volatile", "") || has_option(options, "fsync", "volatile");
    mount->no_barrier |=
        has_option(options, "nobarrier", "") || has_option(options, "barrier", "0") ||
        has_option(options, "barrier", "none") || has_option(options, "fsync_mode", "nobarrier");
    mount->journals_data |= has_option(options, "data", "journal");
}

/* By mount id where the kernel gives it, since a btrfs subvolume has a device number of its own. */
static void describe_open_mount(const struct wp_workspace *work, int fd,
                                struct wp_filesystem *found)
{
    const struct wp_os *os = work->os;
    const char *line = NULL;
    const char *id;
    char key[WP_NAME_MAX];
    struct wp_volume volume;
    struct wp_stat status;

    *found = (struct wp_filesystem){.mount = found->mount};
    if (os->stat_fd(os, fd, &status) == 0)
        WP_SET(found->device, "%u:%u", status.major, status.minor);
    WP_SET(key, "/proc/self/fdinfo/%d", fd);
    (void)wp_read_text(os, key, found->text, sizeof found->text);
    if ((id = strstr(found->text, "mnt_id:\t")) != NULL) {
        WP_SET(key, "%lu", strtoul(id + strlen("mnt_id:\t"), NULL, 10));
        line = find_mount(work->mounts, MOUNT_ID, key, found->text);
    }
    if (line == NULL)
        line = find_mount(work->mounts, MOUNT_DEVICE, found->device, found->text);
    if (line == NULL && os->volume(os, fd, &volume) == 0)
        WP_SET(found->mount.type, "%s", volume.type);
    read_mount_line(found, line);
    read_promises(found);
}

void wp_which_filesystem_holds(const struct wp_workspace *work, const char *path,
                               struct wp_filesystem *found)
{
    read_mount_line(found, find_mount(work->mounts, MOUNT_POINT, path, found->text));
    read_promises(found);
}

/* The path of an overlay's upper layer was given in the mounter's namespace. It is believed only
 * if it leads to a filesystem of the size that the overlay reports, which is its upper layer's. */
static int open_upper_layer(const struct wp_os *os, int overlay, const char *path)
{
    int upper = path[0] == '/' ? os->open_path(os, path, O_RDONLY | O_DIRECTORY) : -1;
    struct wp_volume above;
    struct wp_volume below;

    if (upper >= 0 && (os->volume(os, overlay, &above) < 0 || os->volume(os, upper, &below) < 0 ||
                       above.total != below.total || strcmp(below.type, "overlay") == 0))
        wp_close(os, &upper);
    return upper;
}

static void find_copy_on_write(struct wp_workspace *work, int dir,
                               const struct wp_filesystem *found)
{
    struct wp_system *system = &work->evidence->system;
    bool is_btrfs = strcmp(found->mount.type, "btrfs") == 0;
    struct wp_attributes attributes;

    system->compressed = is_btrfs && (has_option(found->options, "compress", NULL) ||
                                      has_option(found->options, "compress-force", NULL));
    system->copy_on_write = (is_btrfs && !has_option(found->options, "nodatacow", "")) ||
                            strcmp(found->mount.type, "zfs") == 0 ||
                            strcmp(found->mount.type, "apfs") == 0 ||
                            strcmp(found->mount.type, "bcachefs") == 0;
    if (!system->copy_on_write || work->os->attributes(work->os, dir, &attributes) < 0)
        return;
    system->compressed =
        (system->compressed || attributes.compressed) && !attributes.no_copy_on_write;
    system->copy_on_write = !attributes.no_copy_on_write;
}

void wp_which_filesystem(struct wp_workspace *work, int dir)
{
    struct wp_system *system = &work->evidence->system;
    struct wp_filesystem *found = calloc(1, sizeof *found);
    int upper;

    if (found == NULL)
        return;
    work->mounts = wp_read_file(work->os, "/proc/self/mountinfo");
    describe_open_mount(work, dir, found);
    WP_SET(system->filesystem, "%s", found->mount.type);
    WP_SET(system->mount_options, "%s", found->options);
    upper = open_upper_layer(work->os, dir, found->upper);
    if (upper >= 0) {
        describe_open_mount(work, upper, found);
        WP_ADD(system->mount_options, "; on %s: %s", found->mount.type, found->options);
        wp_close(work->os, &upper);
    }
    find_copy_on_write(work, dir, found);
    wp_which_devices(work, found);
    work->evidence->mount = found->mount;
    free(found);
}
