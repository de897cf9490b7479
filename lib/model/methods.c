/* These rows are the one source of the names of choices and methods. Options, help, reports, the
 * header and the build systems' tables all follow from them. */
#include "methods.h"
#include "../util/text.h"

static const struct wp_choice choice_table[] = {
    [WALPROBE_CHOICE_SYNC] = {.stem = "SYNC",
                              .name = "sync_method",
                              .option = "wal-sync-method",
                              .purpose = "make a commit durable"},
    [WALPROBE_CHOICE_PREALLOC] = {.stem = "PREALLOC",
                                  .name = "prealloc_method",
                                  .option = "wal-prealloc-method",
                                  .purpose = "create a log segment"},
    [WALPROBE_CHOICE_EXTEND] = {.stem = "EXTEND",
                                .name = "extend_method",
                                .option = "file-extend-method",
                                .purpose = "extend a data file"},
    [WALPROBE_CHOICE_TREE_SYNC] = {.stem = "TREE_SYNC",
                                   .name = "tree_sync_method",
                                   .option = "tree-sync-method",
                                   .purpose = "sync many new files"},
    [WALPROBE_CHOICE_WRITE] = {.stem = "WRITE",
                               .name = "write_method",
                               .option = "wal-write-method",
                               .purpose = "write to the log"},
};

static const struct wp_method method_table[] = {
    {.choice = WALPROBE_CHOICE_SYNC,
     .value = WALPROBE_SYNC_FDATASYNC,
     .name = "fdatasync",
     .needs = WP_HAS_FDATASYNC},
    {.choice = WALPROBE_CHOICE_SYNC, .value = WALPROBE_SYNC_FSYNC, .name = "fsync"},
    {.choice = WALPROBE_CHOICE_SYNC,
     .value = WALPROBE_SYNC_OPEN_DATASYNC,
     .name = "open_datasync",
     .needs = WP_HAS_DSYNC_FLAG,
     .traits = WP_BY_FLAG},
    {.choice = WALPROBE_CHOICE_SYNC,
     .value = WALPROBE_SYNC_OPEN_SYNC,
     .name = "open_sync",
     .traits = WP_BY_FLAG},
    {.choice = WALPROBE_CHOICE_SYNC,
     .value = WALPROBE_SYNC_FSYNC_WRITETHROUGH,
     .name = "fsync_writethrough",
     .needs = WP_HAS_FULL_FSYNC,
     .traits = WP_PREFERRED},

    {.choice = WALPROBE_CHOICE_PREALLOC,
     .value = WALPROBE_PREALLOC_WRITE_ZEROS,
     .name = "write_zeros",
     .traits = WP_WRITES},
    {.choice = WALPROBE_CHOICE_PREALLOC,
     .value = WALPROBE_PREALLOC_POSIX_FALLOCATE,
     .name = "posix_fallocate",
     .needs = WP_HAS_POSIX_FALLOCATE,
     .traits = WP_RESERVES},
    {.choice = WALPROBE_CHOICE_PREALLOC,
     .value = WALPROBE_PREALLOC_FALLOCATE_ZEROES,
     .name = "fallocate_zeroes",
     .needs = WP_HAS_LINUX,
     .traits = WP_RESERVES,
     .caveat = "it has not passed a power-cut test"},
    {.choice = WALPROBE_CHOICE_PREALLOC,
     .value = WALPROBE_PREALLOC_SPARSE,
     .name = "sparse",
     .traits = WP_IF_OFFERED | WP_IN_EVERY_HEADER,
     .caveat = "a full disk would fail a commit"},
    {.choice = WALPROBE_CHOICE_PREALLOC,
     .value = WALPROBE_PREALLOC_NONE,
     .name = "none",
     .traits = WP_IF_OFFERED},
    {.choice = WALPROBE_CHOICE_PREALLOC,
     .value = WALPROBE_PREALLOC_RECYCLE,
     .name = "recycle",
     .traits = WP_IF_OFFERED | WP_WRITES},

    {.choice = WALPROBE_CHOICE_EXTEND,
     .value = WALPROBE_EXTEND_POSIX_FALLOCATE,
     .name = "posix_fallocate",
     .needs = WP_HAS_POSIX_FALLOCATE,
     .traits = WP_RESERVES},
    {.choice = WALPROBE_CHOICE_EXTEND,
     .value = WALPROBE_EXTEND_WRITE_ZEROS,
     .name = "write_zeros",
     .traits = WP_WRITES},

    {.choice = WALPROBE_CHOICE_TREE_SYNC, .value = WALPROBE_TREE_SYNC_HINTED, .name = "hinted"},
    {.choice = WALPROBE_CHOICE_TREE_SYNC,
     .value = WALPROBE_TREE_SYNC_FSYNC_EACH,
     .name = "fsync_each"},
    {.choice = WALPROBE_CHOICE_TREE_SYNC, .value = WALPROBE_TREE_SYNC_DEFERRED, .name = "deferred"},
    {.choice = WALPROBE_CHOICE_TREE_SYNC,
     .value = WALPROBE_TREE_SYNC_SYNCFS,
     .name = "syncfs",
     .needs = WP_HAS_LINUX,
     .traits = WP_WHOLE_FILESYSTEM,
     .caveat = "it waits for other programs' data"},

    {.choice = WALPROBE_CHOICE_WRITE, .value = WALPROBE_WRITE_BUFFERED, .name = "buffered"},
    {.choice = WALPROBE_CHOICE_WRITE,
     .value = WALPROBE_WRITE_DIRECT,
     .name = "direct",
     .needs = WP_HAS_DIRECT_FLAG},
};

/* What gets a verdict besides the sync methods. */
static const struct {
    const char *name;
} check_table[WP_CHECKS_END] = {
    [WP_POSIX_FALLOCATE] = {.name = "posix_fallocate"},
    [WP_FALLOCATE_ZEROES] = {.name = "fallocate_zeroes"},
    [WP_DIRECTORY_SYNC] = {.name = "directory_sync"},
};

const struct wp_choice *wp_choice(int choice)
{
    return &choice_table[choice];
}

const struct wp_method *wp_method(int choice, int value)
{
    for (size_t i = 0; i < WP_COUNT(method_table); i++)
        if (method_table[i].choice == choice && method_table[i].value == value)
            return &method_table[i];
    return NULL;
}

const char *wp_check_name(int check)
{
    if (check > WP_SYNC_METHODS)
        return check_table[check].name;
    return check > 0 ? wp_method(WALPROBE_CHOICE_SYNC, check)->name : "";
}

int wp_method_named(int choice, const char *name)
{
    for (size_t i = 0; i < WP_COUNT(method_table); i++)
        if (method_table[i].choice == choice && strcmp(method_table[i].name, name) == 0)
            return method_table[i].value;
    return 0;
}

int wp_check_named(const char *name)
{
    int check = WP_CHECKS_END - 1;

    while (check > 0 && strcmp(wp_check_name(check), name) != 0)
        check--;
    return check;
}

const char *wp_method_names(char *to, int choice)
{
    const struct wp_method *method;

    to[0] = '\0';
    for (int value = 1; (method = wp_method(choice, value)) != NULL; value++)
        wp_append(to, WP_NAME_MAX, "%s%s", value > 1 ? ", " : "", method->name);
    return to;
}

bool wp_method_is(int choice, int value, enum wp_trait trait)
{
    const struct wp_method *method = wp_method(choice, value);

    return method != NULL && (method->traits & trait) != 0;
}

int wp_platform_default(const struct wp_platform *platform, int choice)
{
    const struct wp_method *method;
    int found = 0;

    for (int value = 1; (method = wp_method(choice, value)) != NULL; value++)
        if (platform->has[method->needs] && (found == 0 || (method->traits & WP_PREFERRED) != 0))
            found = value;
    return found;
}

int wp_full_sync_method(const struct wp_platform *platform)
{
    return platform->has[WP_HAS_FULL_FSYNC] ? WALPROBE_SYNC_FSYNC_WRITETHROUGH
                                            : WALPROBE_SYNC_FSYNC;
}
