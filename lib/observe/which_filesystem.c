/* Which filesystem holds the directory, and what do its options promise? */
#include "observe.h"

/* An overlay with many layers has a long line, and a container host has many lines. */
enum { MOUNT_LINE_MAX = 64 * 1024 };

struct mount_entry {
    char type[WP_NAME_MAX], source[WP_PATH_MAX], upper[WP_PATH_MAX];
    char options[2 * WP_LINE_MAX];
};

static const char *const memory_filesystems[] = {"tmpfs", "ramfs", "devtmpfs", "rootfs", "mfs"};
/* By prefix. Behind these, a server or daemon decides what a sync means. */
static const char *const remote_filesystems[] = {
    "fuse",   "macfuse", "nfs",      "cifs",   "smb",    "9p",    "ceph", "afs",
    "lustre", "gpfs",    "virtiofs", "vboxsf", "beegfs", "pvfs2", "coda", "hostfs",
};

/* mountinfo writes a blank, a comma or a backslash as \ooo. */
static void unescape_octal(char *text)
{
    char *to = text;

    for (; *text != '\0'; to++) {
        if (text[0] == '\\' && strspn(text + 1, "01234567") >= 3) {
            *to = (char)((text[1] - '0') * 64 + (text[2] - '0') * 8 + (text[3] - '0'));
            text += 4;
        } else {
            *to = *text++;
        }
    }
    *to = '\0';
}

/* Keeps the options but an overlay's paths, which differ from one mount to the next. */
static void take_options(struct mount_entry *entry, const char *list)
{
    char option[WP_PATH_MAX];

    while (wp_next_field(&list, ',', option, sizeof option)) {
        if (wp_starts_with(option, "upperdir=")) {
            WP_SET(entry->upper, "%s", option + strlen("upperdir="));
            unescape_octal(entry->upper);
        } else if (strstr(option, "dir=") == NULL && strstr(option, "dir+=") == NULL) {
            WP_ADD(entry->options, "%s%s", entry->options[0] != '\0' ? "," : "", option);
        }
    }
}

/* A line is: id parent major:minor root point options [tags] - type source options */
static bool take_mount_line(struct mount_entry *entry, const char *line, int key_field,
                            const char *key)
{
    const char *tail = strstr(line, " - ");
    char field[WP_NAME_MAX] = "";

    for (int i = 0; i <= key_field; i++)
        wp_next_field(&line, ' ', field, sizeof field);
    if (tail == NULL || strcmp(field, key) != 0)
        return false;
    tail += strlen(" - ");
    wp_next_field(&tail, ' ', entry->type, sizeof entry->type);
    wp_next_field(&tail, ' ', entry->source, sizeof entry->source);
    unescape_octal(entry->source);
    take_options(entry, tail);
    return true;
}

static bool find_mount(const struct wp_os *os, struct mount_entry *entry, int key_field,
                       const char *key)
{
    int fd = os->open_path(os, "/proc/self/mountinfo", O_RDONLY);
    char *buffer = malloc(MOUNT_LINE_MAX);
    size_t held = 0;
    bool found = false;

    for (uint64_t at = 0; fd >= 0 && buffer != NULL && !found;) {
        int count = wp_read_all(os, fd, buffer + held, MOUNT_LINE_MAX - 1 - held, at);
        char *line = buffer;
        char *end;

        if (count <= 0)
            break;
        at += (uint64_t)count;
        buffer[held + (size_t)count] = '\0';
        for (; !found && (end = strchr(line, '\n')) != NULL; line = end + 1) {
            *end = '\0';
            found = take_mount_line(entry, line, key_field, key);
        }
        held = line == buffer ? 0 : strlen(line); /* a line that fills the buffer is skipped */
        memmove(buffer, line, held);
    }
    free(buffer);
    wp_close(os, &fd);
    return found;
}

/* By mount id where the kernel gives it, since a btrfs subvolume has a device number of its own. */
static void describe_mount(const struct wp_os *os, int dir, struct mount_entry *entry,
                           struct wp_stat *status)
{
    char path[WP_NAME_MAX];
    char text[WP_LINE_MAX];
    char key[WP_NAME_MAX];
    const char *id;
    struct wp_volume volume;

    memset(entry, 0, sizeof *entry);
    if (os->stat_fd(os, dir, status) < 0)
        memset(status, 0, sizeof *status);
    WP_SET(path, "/proc/self/fdinfo/%d", dir);
    (void)wp_read_text(os, path, text, sizeof text);
    id = strstr(text, "mnt_id:\t");
    if (id != NULL) {
        id += strlen("mnt_id:\t");
        wp_next_field(&id, '\n', key, sizeof key);
        if (find_mount(os, entry, 0, key))
            return;
    }
    WP_SET(key, "%u:%u", status->major, status->minor);
    if (!find_mount(os, entry, 2, key) && os->volume(os, dir, &volume) == 0)
        WP_SET(entry->type, "%s", volume.type);
}

/* The value of an option: "" if it has none, NULL if it is absent. */
static const char *option_value(const char *options, const char *name, char *value)
{
    size_t length = strlen(name);

    while (wp_next_field(&options, ',', value, WP_NAME_MAX))
        if (wp_starts_with(value, name) && (value[length] == '=' || value[length] == '\0'))
            return value + length + (value[length] == '=');
    return NULL;
}

static bool has_option(const char *options, const char *name, const char *wanted)
{
    char buffer[WP_NAME_MAX];
    const char *value = option_value(options, name, buffer);

    return value != NULL &&
           (wanted != NULL ? strcmp(value, wanted) == 0 : strcmp(value, "no") != 0);
}

static void read_promises(struct wp_workspace *work, const struct mount_entry *entry)
{
    struct wp_mount *mount = &work->evidence->mount;
    struct wp_system *system = &work->evidence->system;
    const char *options = entry->options;

    for (size_t i = 0; i < WP_COUNT(memory_filesystems); i++)
        mount->in_memory |= strcmp(entry->type, memory_filesystems[i]) == 0;
    for (size_t i = 0; i < WP_COUNT(remote_filesystems); i++)
        mount->remote |= wp_starts_with(entry->type, remote_filesystems[i]);
    mount->is_volatile |=
        has_option(options, "volatile", "") || has_option(options, "fsync", "volatile");
    mount->no_barrier |=
        has_option(options, "nobarrier", "") || has_option(options, "barrier", "0") ||
        has_option(options, "barrier", "none") || has_option(options, "fsync_mode", "nobarrier");
    mount->journals_data |= has_option(options, "data", "journal");
    if (strcmp(entry->type, "btrfs") == 0) {
        system->compressed =
            has_option(options, "compress", NULL) || has_option(options, "compress-force", NULL);
        system->copy_on_write = !has_option(options, "nodatacow", "");
    }
    system->copy_on_write |= strcmp(entry->type, "zfs") == 0 || strcmp(entry->type, "apfs") == 0 ||
                             strcmp(entry->type, "bcachefs") == 0;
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

static void read_attributes(struct wp_workspace *work, int dir)
{
    struct wp_system *system = &work->evidence->system;
    struct wp_attributes attributes;

    if (!system->copy_on_write || work->os->attributes(work->os, dir, &attributes) < 0)
        return;
    system->compressed =
        (system->compressed || attributes.compressed) && !attributes.no_copy_on_write;
    system->copy_on_write = !attributes.no_copy_on_write;
}

void wp_which_filesystem(struct wp_workspace *work, int dir)
{
    const struct wp_os *os = work->os;
    struct wp_system *system = &work->evidence->system;
    struct mount_entry entry;
    struct wp_stat status;
    struct wp_stat source;
    int upper;

    describe_mount(os, dir, &entry, &status);
    read_promises(work, &entry);
    WP_SET(system->filesystem, "%s", entry.type);
    WP_SET(system->mount_options, "%s", entry.options);
    upper = open_upper_layer(os, dir, entry.upper);
    if (upper >= 0) {
        describe_mount(os, upper, &entry, &status);
        read_promises(work, &entry);
        WP_ADD(system->mount_options, "; on %s: %s", entry.type, entry.options);
        wp_close(os, &upper);
    }
    read_attributes(work, dir);
    /* btrfs numbers itself anonymously, and names its device only as the mount's source. */
    if (status.major == 0 && strcmp(entry.type, "btrfs") == 0 &&
        os->stat_at(os, AT_FDCWD, entry.source, 0, &source) == 0 &&
        source.kind == WP_FILE_BLOCK_DEVICE)
        status = source;
    work->evidence->mount.major = status.major;
    work->evidence->mount.minor = status.minor;
}
