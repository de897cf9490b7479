/* Which filesystem holds a file, and what do its options promise? The mount table tells. */
#include "linux.h"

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

    wp_know_filesystem(mount);
    mount->is_volatile |=
        has_option(options, "volatile", "") || has_option(options, "fsync", "volatile");
    mount->no_barrier |=
        has_option(options, "nobarrier", "") || has_option(options, "barrier", "0") ||
        has_option(options, "barrier", "none") || has_option(options, "fsync_mode", "nobarrier");
    mount->journals_data |= has_option(options, "data", "journal");
    /* SMB's client is soft unless it is told otherwise, and lists that too. */
    mount->gives_up |= has_option(options, "soft", "") || has_option(options, "softerr", "");
    mount->spares_server |= has_option(options, "nostrictsync", "");
}

/* By mount id where the kernel gives it, since a btrfs subvolume has a device number of its own. */
static void describe_open_mount(const struct wp_survey *survey, int fd, struct wp_filesystem *found)
{
    const struct wp_os *os = survey->os;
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
        line = find_mount(survey->mount_table, MOUNT_ID, key, found->text);
    }
    if (line == NULL)
        line = find_mount(survey->mount_table, MOUNT_DEVICE, found->device, found->text);
    if (line == NULL && os->volume(os, fd, &volume) == 0)
        WP_SET(found->mount.type, "%s", volume.type);
    read_mount_line(found, line);
    read_promises(found);
}

void wp_which_filesystem_holds(const struct wp_survey *survey, const char *path,
                               struct wp_filesystem *found)
{
    read_mount_line(found, find_mount(survey->mount_table, MOUNT_POINT, path, found->text));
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

static void find_copy_on_write(struct wp_survey *survey, int dir, const struct wp_filesystem *found)
{
    bool is_btrfs = strcmp(found->mount.type, "btrfs") == 0;
    struct wp_attributes attributes;

    survey->compressed = is_btrfs && (has_option(found->options, "compress", NULL) ||
                                      has_option(found->options, "compress-force", NULL));
    survey->copy_on_write = (is_btrfs && !has_option(found->options, "nodatacow", "")) ||
                            wp_is_copy_on_write(found->mount.type);
    if (!survey->copy_on_write || survey->os->attributes(survey->os, dir, &attributes) < 0)
        return;
    survey->compressed =
        (survey->compressed || attributes.compressed) && !attributes.no_copy_on_write;
    survey->copy_on_write = !attributes.no_copy_on_write;
}

void wp_which_filesystem_is(struct wp_survey *survey, int dir, struct wp_filesystem *found)
{
    int upper;

    survey->mount_table = wp_read_file(survey->os, "/proc/self/mountinfo");
    describe_open_mount(survey, dir, found);
    WP_SET(survey->filesystem, "%s", found->mount.type);
    WP_SET(survey->options, "%s", found->options);
    upper = open_upper_layer(survey->os, dir, found->upper);
    if (upper >= 0) {
        describe_open_mount(survey, upper, found);
        WP_ADD(survey->options, "; on %s: %s", found->mount.type, found->options);
        wp_close(survey->os, &upper);
    }
    find_copy_on_write(survey, dir, found);
}
