#include "methods.h"
#include "../util/text.h"

static const struct wp_choice_info choice_table[WP_CHOICES] = {
    {"sync_method", "sync-method", "SYNC", "make a commit durable"},
    {"prealloc_method", "prealloc-method", "PREALLOC", "create a log segment"},
    {"extend_method", "extend-method", "EXTEND", "extend a data file"},
    {"tree_sync_method", "tree-sync-method", "TREE_SYNC", "sync many new files"},
};

/* clang-format off */
#define WP_ROW(choice, value) WALPROBE_CHOICE_##choice, WALPROBE_##choice##_##value
static const struct wp_method method_table[] = {
    {WP_ROW(SYNC, FDATASYNC), "fdatasync", WP_FDATASYNC, WP_NEEDS_FDATASYNC, NULL},
    {WP_ROW(SYNC, FSYNC), "fsync", WP_FSYNC, WP_NEEDS_NOTHING, NULL},
    {WP_ROW(SYNC, OPEN_DATASYNC), "open_datasync", WP_OPEN_DATASYNC, WP_NEEDS_O_DSYNC, NULL},
    {WP_ROW(SYNC, OPEN_SYNC), "open_sync", WP_OPEN_SYNC, WP_NEEDS_NOTHING, NULL},
    {WP_ROW(SYNC, FSYNC_WRITETHROUGH), "fsync_writethrough", WP_FSYNC_WRITETHROUGH,
     WP_NEEDS_FULL_FSYNC, NULL},

    {WP_ROW(PREALLOC, WRITE_ZEROS), "write_zeros", WP_NO_SUBJECT, WP_NEEDS_NOTHING, NULL},
    {WP_ROW(PREALLOC, POSIX_FALLOCATE), "posix_fallocate", WP_POSIX_FALLOCATE,
     WP_NEEDS_POSIX_FALLOCATE, NULL},
    {WP_ROW(PREALLOC, FALLOCATE_ZEROES), "fallocate_zeroes", WP_FALLOCATE_ZEROES,
     WP_NEEDS_FALLOCATE, "it has not passed a power-cut test"},
    {WP_ROW(PREALLOC, SPARSE), "sparse", WP_NO_SUBJECT, WP_NEEDS_NOTHING,
     "a full disk would fail a commit"},

    {WP_ROW(EXTEND, POSIX_FALLOCATE), "posix_fallocate", WP_POSIX_FALLOCATE,
     WP_NEEDS_POSIX_FALLOCATE, NULL},
    {WP_ROW(EXTEND, WRITE_ZEROS), "write_zeros", WP_NO_SUBJECT, WP_NEEDS_NOTHING, NULL},

    {WP_ROW(TREE_SYNC, HINTED), "hinted", WP_NO_SUBJECT, WP_NEEDS_NOTHING, NULL},
    {WP_ROW(TREE_SYNC, FSYNC_EACH), "fsync_each", WP_NO_SUBJECT, WP_NEEDS_NOTHING, NULL},
    {WP_ROW(TREE_SYNC, DEFERRED), "deferred", WP_NO_SUBJECT, WP_NEEDS_NOTHING, NULL},
    {WP_ROW(TREE_SYNC, SYNCFS), "syncfs", WP_NO_SUBJECT, WP_NEEDS_SYNCFS,
     "it waits for other programs' data"},
};
/* clang-format on */

const struct wp_choice_info *wp_choice_info(int choice)
{
    return &choice_table[choice - 1];
}

int wp_choice_named(const char *name)
{
    for (int choice = 1; choice <= WP_CHOICES; choice++)
        if (strcmp(wp_choice_info(choice)->name, name) == 0)
            return choice;
    return 0;
}

const struct wp_method *wp_method(int choice, int value)
{
    for (size_t i = 0; i < WP_COUNT(method_table); i++)
        if (method_table[i].choice == choice && method_table[i].value == value)
            return &method_table[i];
    return NULL;
}

int wp_method_named(int choice, const char *name)
{
    for (size_t i = 0; i < WP_COUNT(method_table); i++)
        if (method_table[i].choice == choice && strcmp(method_table[i].name, name) == 0)
            return method_table[i].value;
    return 0;
}

const struct wp_method *wp_subject_method(enum wp_subject subject)
{
    const struct wp_method *method = method_table;

    while (method->subject != subject)
        method++;
    return method;
}

enum wp_subject wp_subject_named(const char *name)
{
    for (size_t i = 0; i < WP_COUNT(method_table); i++)
        if (strcmp(method_table[i].name, name) == 0)
            return method_table[i].subject;
    return WP_NO_SUBJECT;
}

const char *wp_method_names(char *to, int choice)
{
    const struct wp_method *method;

    to[0] = '\0';
    for (int value = 1; (method = wp_method(choice, value)) != NULL; value++)
        wp_append(to, WP_NAME_MAX, "%s%s", value > 1 ? ", " : "", method->name);
    return to;
}

bool wp_is_open_flag(int sync_method)
{
    return sync_method == WALPROBE_SYNC_OPEN_DATASYNC || sync_method == WALPROBE_SYNC_OPEN_SYNC;
}

bool wp_method_exists(const struct wp_traits *traits, const struct wp_method *method)
{
    const bool offered[] = {
        [WP_NEEDS_NOTHING] = true,
        [WP_NEEDS_FDATASYNC] = traits->has_fdatasync,
        [WP_NEEDS_O_DSYNC] = traits->o_dsync != 0,
        [WP_NEEDS_FULL_FSYNC] = traits->has_full_fsync,
        [WP_NEEDS_POSIX_FALLOCATE] = traits->has_posix_fallocate,
        [WP_NEEDS_FALLOCATE] = traits->has_fallocate,
        [WP_NEEDS_SYNCFS] = traits->has_syncfs,
    };

    return offered[method->need];
}

/* The first method that exists; but where F_FULLFSYNC exists, no other sync reaches the drive. */
int wp_platform_default(const struct wp_traits *traits, int choice)
{
    int value = 1;

    if (choice == WALPROBE_CHOICE_SYNC && traits->has_full_fsync)
        return WALPROBE_SYNC_FSYNC_WRITETHROUGH;
    while (!wp_method_exists(traits, wp_method(choice, value)))
        value++;
    return value;
}
